package dev.sheaf.spark.translate;

import dev.sheaf.columnar.SortKeyEncoder;
import dev.sheaf.columnar.type.NumericTypes;
import dev.sheaf.columnar.type.Type;
import dev.sheaf.expression.Comparison;
import dev.sheaf.expression.Expr;
import dev.sheaf.expression.Exprs;
import dev.sheaf.expression.Symbol;
import dev.sheaf.expression.aggregate.AggregateCall;
import dev.sheaf.expression.aggregate.Count;
import dev.sheaf.expression.aggregate.SumOrZeroFunction;
import dev.sheaf.expression.cast.Casts;
import dev.sheaf.expression.cast.TypeCoercion;
import dev.sheaf.expression.function.nested.StructExtract;
import dev.sheaf.expression.registry.AggregateFunctionRegistry;
import dev.sheaf.expression.registry.ScalarFunctionRegistry;
import dev.sheaf.planner.plan.ProjectionBuilder;
import dev.sheaf.spark.convert.FallbackException;
import dev.sheaf.spark.convert.ScalaConverters;
import dev.sheaf.spark.convert.SparkTypeConverter;
import dev.sheaf.spark.expression.ExpressionTranslator;
import dev.sheaf.spark.expression.SparkOrderKey;
import java.util.List;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.apache.spark.sql.catalyst.expressions.EvalMode;
import org.apache.spark.sql.catalyst.expressions.XxHash64;
import org.apache.spark.sql.catalyst.expressions.aggregate.AggregateFunction;
import org.apache.spark.sql.catalyst.expressions.aggregate.ApproximatePercentile;
import org.apache.spark.sql.catalyst.expressions.aggregate.Average;
import org.apache.spark.sql.catalyst.expressions.aggregate.CentralMomentAgg;
import org.apache.spark.sql.catalyst.expressions.aggregate.Collect;
import org.apache.spark.sql.catalyst.expressions.aggregate.CollectList;
import org.apache.spark.sql.catalyst.expressions.aggregate.CollectSet;
import org.apache.spark.sql.catalyst.expressions.aggregate.DeclarativeAggregate;
import org.apache.spark.sql.catalyst.expressions.aggregate.First;
import org.apache.spark.sql.catalyst.expressions.aggregate.HyperLogLogPlusPlus;
import org.apache.spark.sql.catalyst.expressions.aggregate.Last;
import org.apache.spark.sql.catalyst.expressions.aggregate.Max;
import org.apache.spark.sql.catalyst.expressions.aggregate.MaxBy;
import org.apache.spark.sql.catalyst.expressions.aggregate.MaxMinBy;
import org.apache.spark.sql.catalyst.expressions.aggregate.Min;
import org.apache.spark.sql.catalyst.expressions.aggregate.Percentile;
import org.apache.spark.sql.catalyst.expressions.aggregate.PercentileDisc;
import org.apache.spark.sql.catalyst.expressions.aggregate.StddevPop;
import org.apache.spark.sql.catalyst.expressions.aggregate.StddevSamp;
import org.apache.spark.sql.catalyst.expressions.aggregate.Sum;
import org.apache.spark.sql.catalyst.expressions.aggregate.TypedImperativeAggregate;
import org.apache.spark.sql.catalyst.expressions.aggregate.VariancePop;
import org.apache.spark.sql.catalyst.expressions.aggregate.VarianceSamp;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.VariantType;

/**
 * Translates the aggregation buffer of a Spark aggregate function to expressions over Sheaf aggregates.
 *
 * @param filter selects the rows to aggregate
 * @param callRegistry registers an aggregate call and returns its output column
 */
public record AggregateBufferTranslator(
        AggregateFunction function, Expr filter, Function<AggregateCall, Expr> callRegistry) {
    /** Listed in docs/spark.md. */
    public static final List<String> SUPPORTED_FUNCTIONS = List.of(
            "count",
            "sum",
            "avg",
            "min",
            "max",
            "first",
            "last",
            "stddev_samp",
            "stddev_pop",
            "var_samp",
            "var_pop",
            "min_by",
            "max_by",
            "approx_count_distinct");

    /** The aggregates whose Spark buffer is a Java object. Listed in docs/spark.md. */
    public static final List<String> OBJECT_BUFFER_FUNCTIONS = List.of(
            "collect_list",
            "collect_set",
            "percentile",
            "percentile_cont",
            "percentile_disc",
            "median",
            "approx_percentile");

    /** Up to this input precision, overflowing a 38-digit sum requires more rows than a task can have. */
    private static final int SAFE_PRECISION = 28;

    private static final Expr ZERO = new Expr.Literal(Type.Primitive.BIGINT, 0L);
    private static final Expr DOUBLE_ZERO = new Expr.Literal(Type.Primitive.DOUBLE, 0.0);

    /** Translates Spark's {@code evaluateExpression} of {@code function} over {@code buffer}. */
    static Expr translateResult(
            AggregateFunction function,
            List<Expr> buffer,
            ProjectionBuilder projection,
            ExpressionTranslator.TranslationListener listener) {
        if (buffer.getFirst() instanceof Expr.Call call
                && call.function() instanceof ObjectBufferFunction bufferFunction) {
            return bufferFunction.createResultCall(call.arguments().getFirst());
        }
        if (function instanceof HyperLogLogPlusPlus sketch) {
            return SparkHyperLogLog.createEstimate(sketch.relativeSD(), buffer);
        }
        return new ExpressionTranslator(
                        ScalaConverters.toList(function.aggBufferAttributes()),
                        buffer.stream().map(projection::addColumn).toList(),
                        listener)
                .translate(((DeclarativeAggregate) function).evaluateExpression());
    }

    /** Returns the buffer fields computed from input rows. */
    List<Expr> translateUpdate(ExpressionTranslator translator) {
        checkSupported();
        List<Expr> arguments = translator.translateAll(function.children()).stream()
                .map(this::restrictToFilter)
                .toList();
        Expr value = arguments.getFirst();
        return switch (function) {
            case Sum sum when isDecimal() -> List.of(sumDecimal(value), createIsZero(countNonNull(value)));
            case Sum sum -> List.of(translateSum(sum, value));
            case Average _ -> List.of(isDecimal() ? sumDecimal(value) : sumAsDouble(value), countNonNull(value));
            case Min _, Max _ -> List.of(translateExtreme(function instanceof Max, value));
            case MaxMinBy _ -> translateMinMaxBy(value, arguments.getLast());
            case HyperLogLogPlusPlus _ ->
                translateSketch(
                        false,
                        List.of(restrictToFilter(translator.translate(new XxHash64(function.children())))),
                        Exprs.isNotNull(value));
            case TypedImperativeAggregate<?> typed ->
                List.of(ObjectBufferFunction.createBufferCall(typed, false, collectInput(value)));
            case First first ->
                translateFirstOrLast("first", value, first.ignoreNulls() ? Exprs.isNotNull(value) : Expr.TRUE);
            case Last last ->
                translateFirstOrLast("last", value, last.ignoreNulls() ? Exprs.isNotNull(value) : Expr.TRUE);
            case CentralMomentAgg _ ->
                List.of(
                        TypeCoercion.cast(countNonNull(value), Type.Primitive.DOUBLE),
                        new Expr.Coalesce(List.of(addAggregate("avg", value, Expr.TRUE), DOUBLE_ZERO)),
                        addAggregate(
                                AggregateFunctionRegistry.createPooledSquaredDeviations(
                                        new Expr.Literal(Type.Primitive.DOUBLE, 1.0), value, DOUBLE_ZERO),
                                Expr.TRUE));
            default ->
                List.of(
                        arguments.size() > 1
                                ? countRows(Exprs.and(
                                        arguments.stream().map(Exprs::isNotNull).toList()))
                                : countNonNull(value));
        };
    }

    /** Returns the buffer fields computed by merging partial buffers. */
    List<Expr> translateMerge(List<Symbol> buffer) {
        checkSupported();
        Expr value = buffer.getFirst();
        return switch (function) {
            case Sum sum
            when isDecimal() ->
                List.of(mergeDecimalSums(value), createIsZero(countRows(new Expr.Not(buffer.getLast()))));
            case Sum sum -> List.of(translateSum(sum, value));
            case Average _ ->
                List.of(isDecimal() ? mergeDecimalSums(value) : sumAsDouble(value), sumCounts(buffer.getLast()));
            case Min _, Max _ -> List.of(translateExtreme(function instanceof Max, value));
            case MaxMinBy _ -> translateMinMaxBy(value, buffer.getLast());
            case HyperLogLogPlusPlus _ -> translateSketch(true, buffer, Expr.TRUE);
            case TypedImperativeAggregate<?> typed ->
                List.of(ObjectBufferFunction.createBufferCall(typed, true, addAggregate("list", value, Expr.TRUE)));
            case First _ -> translateFirstOrLast("first", value, buffer.getLast());
            case Last _ -> translateFirstOrLast("last", value, buffer.getLast());
            case CentralMomentAgg _ -> {
                Expr rowCount = sumAsDouble(value);
                Expr mean = ScalarFunctionRegistry.bindCall(
                        "/",
                        List.of(
                                sumAsDouble(ScalarFunctionRegistry.bindCall("*", List.of(value, buffer.get(1)))),
                                rowCount));
                yield List.of(
                        rowCount,
                        new Expr.Case(
                                List.of(new Expr.When(
                                        new Expr.Compare(Comparison.GREATER, rowCount, DOUBLE_ZERO), mean)),
                                DOUBLE_ZERO),
                        addAggregate(
                                AggregateFunctionRegistry.createPooledSquaredDeviations(
                                        value, buffer.get(1), buffer.get(2)),
                                Expr.TRUE));
            }
            default -> List.of(sumCounts(value));
        };
    }

    /** Spark does not evaluate an argument for the rows that {@code FILTER} excludes, so they raise no error. */
    private Expr restrictToFilter(Expr argument) {
        return filter.equals(Expr.TRUE) || !Casts.canFail(argument)
                ? argument
                : new Expr.Case(List.of(new Expr.When(filter, argument)), new Expr.Literal(argument.type(), null));
    }

    private void checkSupported() {
        boolean supported = switch (function) {
            case Sum sum -> !sum.evalContext().evalMode().equals(EvalMode.TRY());
            case Average average -> !average.evalMode().equals(EvalMode.TRY());
            case Min _, Max _, First _, Last _, StddevSamp _, StddevPop _, VarianceSamp _, VariancePop _ -> true;
            case MaxMinBy _, CollectList _, CollectSet _, PercentileDisc _, ApproximatePercentile _ -> true;
            case Percentile percentile -> percentile.frequencyExpression().foldable();
            case HyperLogLogPlusPlus sketch ->
                sketch.aggBufferAttributes().size() <= SparkHyperLogLog.MAX_WORD_COUNT
                        && !sketch.child().dataType().existsRecursively(VariantType.class::isInstance);
            default ->
                function instanceof org.apache.spark.sql.catalyst.expressions.aggregate.Count
                        && !function.children().isEmpty();
        };
        FallbackException.throwIf(!supported, "the aggregate " + function.prettyName());
        SparkTypeConverter.of(function.dataType());
    }

    private Type getStateType() {
        return SparkTypeConverter.of(function.aggBufferAttributes().head().dataType());
    }

    private boolean isDecimal() {
        return getStateType() instanceof Type.Decimal;
    }

    private Expr addAggregate(AggregateCall call, Expr condition) {
        return callRegistry.apply(call.withModifiers(
                call.distinct(), Exprs.and(Exprs.extractConjuncts(new Expr.And(List.of(filter, condition))))));
    }

    private Expr addAggregate(String name, Expr value, Expr condition) {
        return addAggregate(AggregateFunctionRegistry.bindCall(name, List.of(value)), condition);
    }

    private Expr countNonNull(Expr value) {
        return addAggregate("count", value, Expr.TRUE);
    }

    private Expr countRows(Expr condition) {
        return addAggregate(Count.of(List.of()), condition);
    }

    private static Expr createIsZero(Expr count) {
        return new Expr.Compare(Comparison.EQUAL, count, ZERO);
    }

    private List<Expr> translateFirstOrLast(String name, Expr value, Expr condition) {
        return List.of(addAggregate(name, value, condition), new Expr.Not(createIsZero(countRows(condition))));
    }

    private Expr translateExtreme(boolean isMax, Expr value) {
        String name = isMax ? "max" : "min";
        return value.type().layout().isNested()
                ? addAggregate(
                        AggregateFunctionRegistry.bindCall(
                                name + "_by", List.of(value, SparkOrderKey.createCall(value))),
                        Expr.TRUE)
                : addAggregate(name, value, Expr.TRUE);
    }

    private List<Expr> translateMinMaxBy(Expr value, Expr key) {
        boolean isMax = function instanceof MaxBy;
        return List.of(
                addAggregate(new SparkMinMaxBy(isMax).createCall(value, key), Exprs.isNotNull(key)),
                translateExtreme(isMax, key));
    }

    private List<Expr> translateSketch(boolean mergesBuffers, List<? extends Expr> arguments, Expr condition) {
        int wordCount = function.aggBufferAttributes().size();
        Expr words = addAggregate(new SparkHyperLogLog(wordCount, mergesBuffers).createCall(arguments), condition);
        return IntStream.range(0, wordCount)
                .mapToObj(word -> StructExtract.of(words, word))
                .toList();
    }

    /** The list of the values that an aggregate with an object buffer needs, in input order. */
    private Expr collectInput(Expr value) {
        boolean keepsNulls = function instanceof Collect<?> && ((ArrayType) function.dataType()).containsNull();
        boolean isDistinct = function instanceof CollectSet && SortKeyEncoder.isAlwaysLossless(value.type());
        return addAggregate(
                AggregateFunctionRegistry.bindCall("list", List.of(value)).withModifiers(isDistinct, Expr.TRUE),
                keepsNulls ? Expr.TRUE : Exprs.isNotNull(value));
    }

    private Expr addSumOrZero(SumOrZeroFunction total, Expr value, Type type) {
        return addAggregate(new AggregateCall(total, List.of(value), type), Expr.TRUE);
    }

    private Expr sumCounts(Expr count) {
        return addSumOrZero(SumOrZeroFunction.FUNCTION, count, Type.Primitive.BIGINT);
    }

    private Expr translateSum(Sum sum, Expr value) {
        Expr exactSum = addAggregate("sum", value, Expr.TRUE);
        return exactSum.type() == Type.Primitive.DOUBLE
                ? exactSum
                : new Expr.Call(
                        new LongSum(sum.evalContext().evalMode().equals(EvalMode.ANSI())),
                        List.of(exactSum),
                        Type.Primitive.BIGINT);
    }

    private Expr sumAsDouble(Expr value) {
        return NumericTypes.isInteger(value.type())
                ? TypeCoercion.cast(
                        addSumOrZero(SumOrZeroFunction.FUNCTION, value, Type.Primitive.HUGEINT), Type.Primitive.DOUBLE)
                : addSumOrZero(
                        SumOrZeroFunction.FUNCTION,
                        TypeCoercion.cast(value, Type.Primitive.DOUBLE),
                        Type.Primitive.DOUBLE);
    }

    /** The result is null on overflow. */
    private Expr sumDecimal(Expr value) {
        Type.Decimal type = (Type.Decimal) value.type();
        SumOrZeroFunction total =
                type.precision() <= SAFE_PRECISION ? SumOrZeroFunction.FUNCTION : SumOrZeroFunction.OR_NULL;
        return TypeCoercion.cast(
                addSumOrZero(total, value, new Type.Decimal(Type.Decimal.MAX_PRECISION, type.scale())),
                getStateType(),
                true);
    }

    private Expr mergeDecimalSums(Expr sum) {
        return new Expr.Case(
                List.of(new Expr.When(
                        new Expr.Compare(Comparison.EQUAL, countNonNull(sum), countRows(Expr.TRUE)), sumDecimal(sum))),
                new Expr.Literal(getStateType(), null));
    }
}
