package dev.sheaf.spark.translate;

import dev.sheaf.columnar.type.NumericTypes;
import dev.sheaf.columnar.type.Type;
import dev.sheaf.expression.Comparison;
import dev.sheaf.expression.Expr;
import dev.sheaf.expression.Symbol;
import dev.sheaf.expression.cast.TypeCoercion;
import dev.sheaf.expression.eval.ConstantFolder;
import dev.sheaf.expression.registry.ScalarFunctionRegistry;
import dev.sheaf.operators.sort.SortKey;
import dev.sheaf.operators.window.WindowCall;
import dev.sheaf.operators.window.WindowFrame;
import dev.sheaf.planner.plan.LogicalPlan;
import dev.sheaf.planner.plan.ProjectionBuilder;
import dev.sheaf.spark.convert.FallbackException;
import dev.sheaf.spark.convert.ScalaConverters;
import dev.sheaf.spark.convert.SparkTypeConverter;
import dev.sheaf.spark.expression.ExpressionTranslator;
import dev.sheaf.spark.expression.ReinterpretCast;
import dev.sheaf.spark.expression.SparkOrderKey;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.spark.sql.catalyst.expressions.Alias;
import org.apache.spark.sql.catalyst.expressions.CumeDist;
import org.apache.spark.sql.catalyst.expressions.CurrentRow$;
import org.apache.spark.sql.catalyst.expressions.DenseRank;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.FrameLessOffsetWindowFunction;
import org.apache.spark.sql.catalyst.expressions.Lag;
import org.apache.spark.sql.catalyst.expressions.Lead;
import org.apache.spark.sql.catalyst.expressions.NTile;
import org.apache.spark.sql.catalyst.expressions.NamedExpression;
import org.apache.spark.sql.catalyst.expressions.NthValue;
import org.apache.spark.sql.catalyst.expressions.PercentRank;
import org.apache.spark.sql.catalyst.expressions.Rank;
import org.apache.spark.sql.catalyst.expressions.RowFrame$;
import org.apache.spark.sql.catalyst.expressions.RowNumber;
import org.apache.spark.sql.catalyst.expressions.SortOrder;
import org.apache.spark.sql.catalyst.expressions.SpecialFrameBoundary;
import org.apache.spark.sql.catalyst.expressions.SpecifiedWindowFrame;
import org.apache.spark.sql.catalyst.expressions.UnboundedPreceding$;
import org.apache.spark.sql.catalyst.expressions.WindowExpression;
import org.apache.spark.sql.catalyst.expressions.aggregate.AggregateExpression;
import org.apache.spark.sql.catalyst.expressions.aggregate.First;
import org.apache.spark.sql.catalyst.expressions.aggregate.Last;
import org.apache.spark.sql.catalyst.expressions.aggregate.TypedImperativeAggregate;
import org.apache.spark.sql.execution.window.WindowExec;
import org.apache.spark.sql.execution.window.WindowGroupLimitExec;
import org.apache.spark.sql.types.IntegralType;
import org.apache.spark.sql.types.NullType;
import scala.collection.immutable.Seq;

/** Translates window functions. Sheaf's window operator sorts its own input. */
public final class WindowTranslator {
    private static final Map<Class<?>, WindowCall.PositionalFunction> RANKING_FUNCTIONS = Map.of(
            RowNumber.class, WindowCall.PositionalFunction.ROW_NUMBER,
            Rank.class, WindowCall.PositionalFunction.RANK,
            DenseRank.class, WindowCall.PositionalFunction.DENSE_RANK,
            PercentRank.class, WindowCall.PositionalFunction.PERCENT_RANK,
            CumeDist.class, WindowCall.PositionalFunction.CUME_DIST);

    private static final int MAX_LISTED_FRAME_OFFSET = 100;

    private final TranslatedPlan input;
    private final ExpressionTranslator translator;
    private final ProjectionBuilder inputProjection = new ProjectionBuilder();
    private final ProjectionBuilder stateProjection = new ProjectionBuilder();
    private final List<Symbol> partitionKeys;
    private final List<SortKey> sortKeys;
    private final Map<WindowCall, Symbol> calls = new LinkedHashMap<>();

    private WindowTranslator(Seq<Expression> partitionBy, Seq<SortOrder> orderBy, TranslatedPlan input) {
        this.input = input;
        translator = input.createTranslator();
        partitionKeys = translator.translateAll(partitionBy).stream()
                .map(SparkOrderKey::createCall)
                .map(inputProjection::addColumn)
                .toList();
        sortKeys = new ArrayList<>(OperatorTranslators.translateSortKeys(orderBy, translator, inputProjection));
    }

    static TranslatedPlan translate(WindowExec node, TranslatedPlan input) {
        WindowTranslator windowTranslator = new WindowTranslator(node.partitionSpec(), node.orderSpec(), input);
        List<Expr> values = new ArrayList<>(input.symbols());
        for (NamedExpression named : ScalaConverters.toList(node.windowExpression())) {
            if (!(named instanceof Alias alias && alias.child() instanceof WindowExpression call)) {
                throw new FallbackException("an expression around a window function");
            }
            values.add(TypeCoercion.cast(windowTranslator.translateCall(call), SparkTypeConverter.of(call.dataType())));
        }
        return input.withPlan(windowTranslator.buildPlan()).project(node.output(), values);
    }

    /** The limit is applied again above the window, so it is only worth applying before a shuffle. */
    static TranslatedPlan translateGroupLimit(WindowGroupLimitExec node, TranslatedPlan input) {
        if (!(node.mode() instanceof org.apache.spark.sql.execution.window.Partial$)) {
            return input;
        }
        WindowTranslator windowTranslator = new WindowTranslator(node.partitionSpec(), node.orderSpec(), input);
        Expr rank = windowTranslator.translateRanking(node.rankLikeFunction());
        return input.withPlan(windowTranslator.buildPlan())
                .filter(new Expr.Compare(
                        Comparison.LESS_OR_EQUAL, rank, new Expr.Literal(Type.Primitive.BIGINT, (long) node.limit())));
    }

    private LogicalPlan buildPlan() {
        return stateProjection.build(new LogicalPlan.Window(
                inputProjection.build(input.plan()),
                partitionKeys,
                sortKeys,
                LogicalPlan.Assignment.zip(List.copyOf(calls.values()), List.copyOf(calls.keySet()))));
    }

    private Expr addCall(WindowCall call) {
        return calls.computeIfAbsent(call, _ -> Symbol.create("window", call.type()));
    }

    private Expr addPositionalCall(
            WindowCall.PositionalFunction function, WindowFrame frame, boolean ignoreNulls, Expr... arguments) {
        return addCall(new WindowCall.Positional(function, List.of(arguments), frame, ignoreNulls));
    }

    private Expr evaluateBigint(Expression number) {
        return ConstantFolder.evaluate(TypeCoercion.cast(translator.translate(number), Type.Primitive.BIGINT));
    }

    private Expr translateRanking(Expression function) {
        return addPositionalCall(
                Optional.ofNullable(RANKING_FUNCTIONS.get(function.getClass()))
                        .orElseThrow(() -> new FallbackException("the window function " + function.prettyName())),
                WindowFrame.DEFAULT,
                false);
    }

    private Expr translateCall(WindowExpression call) {
        return switch (call.windowFunction()) {
            case NTile tile ->
                addPositionalCall(
                        WindowCall.PositionalFunction.NTILE,
                        WindowFrame.DEFAULT,
                        false,
                        evaluateBigint(tile.buckets()));
            case Lag lag -> translateOffsetFunction(WindowCall.PositionalFunction.LAG, lag, lag.inputOffset());
            case Lead lead -> translateOffsetFunction(WindowCall.PositionalFunction.LEAD, lead, lead.offset());
            case NthValue nth ->
                addPositionalCall(
                        WindowCall.PositionalFunction.NTH_VALUE,
                        translateFrame(call),
                        nth.ignoreNulls(),
                        translator.translate(nth.input()),
                        evaluateBigint(nth.offset()));
            case AggregateExpression aggregate -> translateAggregate(aggregate, translateFrame(call));
            default -> translateRanking(call.windowFunction());
        };
    }

    /**
     * The children of {@code call} are the value, the offset and the default. Spark's accessor {@code default} is a
     * Java keyword.
     */
    private Expr translateOffsetFunction(
            WindowCall.PositionalFunction function, FrameLessOffsetWindowFunction call, Expression offset) {
        Expr value = translator.translate(call.input());
        Expression defaultValue = call.children().last();
        return addPositionalCall(
                function,
                WindowFrame.DEFAULT,
                call.ignoreNulls(),
                value,
                evaluateBigint(offset),
                defaultValue.dataType() instanceof NullType
                        ? new Expr.Literal(value.type(), null)
                        : TypeCoercion.cast(translator.translate(defaultValue), value.type()));
    }

    private Expr translateAggregate(AggregateExpression call, WindowFrame frame) {
        FallbackException.throwIf(
                call.isDistinct() || call.filter().isDefined(), "DISTINCT or FILTER in a window function");
        // Each row of a batch would hold a list of its whole frame.
        FallbackException.throwIf(
                call.aggregateFunction() instanceof TypedImperativeAggregate<?> && !isShortFrame(frame),
                call.aggregateFunction().prettyName() + " over a frame that may exceed " + MAX_LISTED_FRAME_OFFSET
                        + " rows in either direction");
        return switch (call.aggregateFunction()) {
            case First first ->
                addPositionalCall(
                        WindowCall.PositionalFunction.FIRST_VALUE,
                        frame,
                        first.ignoreNulls(),
                        translator.translate(first.child()));
            case Last last ->
                addPositionalCall(
                        WindowCall.PositionalFunction.LAST_VALUE,
                        frame,
                        last.ignoreNulls(),
                        translator.translate(last.child()));
            default -> {
                List<Expr> buffer = new AggregateBufferTranslator(
                                call.aggregateFunction(),
                                Expr.TRUE,
                                aggregateCall -> addCall(new WindowCall.WindowAggregate(aggregateCall, frame)))
                        .translateUpdate(translator);
                yield AggregateBufferTranslator.translateResult(
                        call.aggregateFunction(), buffer, stateProjection, input.listener());
            }
        };
    }

    private static boolean isShortFrame(WindowFrame frame) {
        return frame.unit() == WindowFrame.FrameUnit.ROWS
                && Stream.of(frame.start(), frame.end())
                        .allMatch(bound -> bound.boundType() == WindowFrame.BoundType.CURRENT_ROW
                                || (bound.value() instanceof Expr.Literal(var _, Long offset)
                                        && offset <= MAX_LISTED_FRAME_OFFSET));
    }

    private WindowFrame translateFrame(WindowExpression call) {
        SpecifiedWindowFrame frame = (SpecifiedWindowFrame) call.windowSpec().frameSpecification();
        boolean isRowFrame = frame.frameType() instanceof RowFrame$;
        return new WindowFrame(
                isRowFrame ? WindowFrame.FrameUnit.ROWS : WindowFrame.FrameUnit.RANGE,
                translateBound(frame.lower(), isRowFrame),
                translateBound(frame.upper(), isRowFrame),
                WindowFrame.Exclusion.NONE);
    }

    private WindowFrame.FrameBound translateBound(Expression boundary, boolean isRowFrame) {
        if (boundary instanceof SpecialFrameBoundary) {
            return new WindowFrame.FrameBound(
                    boundary instanceof CurrentRow$
                            ? WindowFrame.BoundType.CURRENT_ROW
                            : boundary instanceof UnboundedPreceding$
                                    ? WindowFrame.BoundType.UNBOUNDED_PRECEDING
                                    : WindowFrame.BoundType.UNBOUNDED_FOLLOWING,
                    null);
        }
        FallbackException.throwIf(
                !(boundary.dataType() instanceof IntegralType) || boundary.eval(null) == null,
                "a RANGE offset that is not an integer");
        long offset = ((Number) boundary.eval(null)).longValue();
        return new WindowFrame.FrameBound(
                offset < 0 ? WindowFrame.BoundType.PRECEDING : WindowFrame.BoundType.FOLLOWING,
                isRowFrame ? new Expr.Literal(Type.Primitive.BIGINT, Math.abs(offset)) : createRangeBound(offset));
    }

    /**
     * Adds {@code offset} to the single sort key, in sort direction. The key is first widened to HUGEINT to prevent
     * overflow.
     */
    private Expr createRangeBound(long offset) {
        SortKey key = sortKeys.getFirst();
        Symbol widenedKey = key.symbol();
        if (widenedKey.type() != Type.Primitive.HUGEINT) {
            Expr value = inputProjection.getExpression(widenedKey);
            FallbackException.throwIf(
                    !NumericTypes.isInteger(value.type()) && value.type() != Type.Primitive.DATE,
                    "a RANGE offset over " + value.type());
            widenedKey = inputProjection.addColumn(TypeCoercion.cast(
                    value.type() == Type.Primitive.DATE
                            ? ReinterpretCast.createCall(value, Type.Primitive.INTEGER)
                            : value,
                    Type.Primitive.HUGEINT));
            sortKeys.set(0, new SortKey(widenedKey, key.descending(), key.nullsFirst()));
        }
        return ScalarFunctionRegistry.bindCall(
                key.descending() ? "-" : "+",
                List.of(widenedKey, new Expr.Literal(Type.Primitive.HUGEINT, BigInteger.valueOf(offset))));
    }
}
