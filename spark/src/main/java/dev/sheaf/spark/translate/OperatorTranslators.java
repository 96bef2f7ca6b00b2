package dev.sheaf.spark.translate;

import dev.sheaf.expression.Expr;
import dev.sheaf.expression.Exprs;
import dev.sheaf.expression.Symbol;
import dev.sheaf.expression.kernel.NormalizedKeys;
import dev.sheaf.operators.sort.SortKey;
import dev.sheaf.planner.plan.LogicalPlan;
import dev.sheaf.planner.plan.ProjectionBuilder;
import dev.sheaf.spark.convert.FallbackException;
import dev.sheaf.spark.convert.ScalaConverters;
import dev.sheaf.spark.expression.ExpressionTranslator;
import dev.sheaf.spark.expression.SparkOrderKey;
import java.util.List;
import java.util.function.BiFunction;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.NamedExpression;
import org.apache.spark.sql.catalyst.expressions.NullsFirst$;
import org.apache.spark.sql.catalyst.expressions.SortOrder;
import org.apache.spark.sql.execution.ExpandExec;
import org.apache.spark.sql.execution.FilterExec;
import org.apache.spark.sql.execution.GenerateExec;
import org.apache.spark.sql.execution.GlobalLimitExec;
import org.apache.spark.sql.execution.LocalLimitExec;
import org.apache.spark.sql.execution.ProjectExec;
import org.apache.spark.sql.execution.SortExec;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.TakeOrderedAndProjectExec;
import org.apache.spark.sql.execution.aggregate.HashAggregateExec;
import org.apache.spark.sql.execution.aggregate.ObjectHashAggregateExec;
import org.apache.spark.sql.execution.aggregate.SortAggregateExec;
import org.apache.spark.sql.execution.joins.BroadcastHashJoinExec;
import org.apache.spark.sql.execution.joins.BroadcastNestedLoopJoinExec;
import org.apache.spark.sql.execution.joins.ShuffledHashJoinExec;
import org.apache.spark.sql.execution.joins.SortMergeJoinExec;
import org.apache.spark.sql.execution.window.WindowExec;
import org.apache.spark.sql.execution.window.WindowGroupLimitExec;
import scala.collection.immutable.Seq;

/** Translation rules, by class, for the non-leaf Spark operators that run within a task. */
public final class OperatorTranslators {
    /** Above this limit, a spillable sort is used instead of a top-N. */
    private static final int MAX_TOP_N_ROWS = 1 << 20;

    /** @param note for docs/spark.md: the supported forms, or empty if all are */
    public record OperatorRule<P extends SparkPlan>(
            Class<P> type, String note, BiFunction<P, List<TranslatedPlan>, TranslatedPlan> translation) {
        public TranslatedPlan apply(SparkPlan node, List<TranslatedPlan> inputs) {
            return translation.apply(type.cast(node), inputs);
        }
    }

    private static final String HASH_AGGREGATE_NOTE = "as a hash aggregate";

    public static final List<OperatorRule<?>> RULES = List.of(
            createUnaryRule(
                    FilterExec.class,
                    "",
                    (node, input) -> input.filter(input.createTranslator().translateFilter(node.condition()))),
            createUnaryRule(ProjectExec.class, "", (node, input) -> translateProject(node.projectList(), node, input)),
            createUnaryRule(ExpandExec.class, "", OperatorTranslators::translateExpand),
            createUnaryRule(
                    GenerateExec.class,
                    "`explode`, `posexplode`, `inline` and their outer forms",
                    GenerateTranslator::translate),
            createUnaryRule(HashAggregateExec.class, "", AggregateTranslator::translate),
            createUnaryRule(SortAggregateExec.class, HASH_AGGREGATE_NOTE, AggregateTranslator::translate),
            createUnaryRule(ObjectHashAggregateExec.class, HASH_AGGREGATE_NOTE, AggregateTranslator::translate),
            new OperatorRule<>(BroadcastHashJoinExec.class, "", JoinTranslator::translateBroadcastHashJoin),
            new OperatorRule<>(
                    BroadcastNestedLoopJoinExec.class,
                    "unless it gives unmatched rows of the broadcast side",
                    JoinTranslator::translateNestedLoopJoin),
            new OperatorRule<>(ShuffledHashJoinExec.class, "", JoinTranslator::translateShuffledHashJoin),
            new OperatorRule<>(
                    SortMergeJoinExec.class,
                    "as a hash join that builds on the smaller side",
                    JoinTranslator::translateSortMergeJoin),
            createUnaryRule(SortExec.class, "", (node, input) -> translateSort(node.sortOrder(), input)),
            createUnaryRule(
                    TakeOrderedAndProjectExec.class,
                    "",
                    (node, input) -> translateProject(
                            node.projectList(),
                            node,
                            translateLimit(node.offset(), node.limit(), translateSort(node.sortOrder(), input)))),
            createUnaryRule(LocalLimitExec.class, "", (node, input) -> translateLimit(0, node.limit(), input)),
            createUnaryRule(
                    GlobalLimitExec.class, "", (node, input) -> translateLimit(node.offset(), node.limit(), input)),
            createUnaryRule(
                    WindowExec.class, "`RANGE` offsets only over integers and dates", WindowTranslator::translate),
            createUnaryRule(WindowGroupLimitExec.class, "", WindowTranslator::translateGroupLimit));

    private OperatorTranslators() {}

    private static <P extends SparkPlan> OperatorRule<P> createUnaryRule(
            Class<P> type, String note, BiFunction<P, TranslatedPlan, TranslatedPlan> translation) {
        return new OperatorRule<>(type, note, (node, inputs) -> translation.apply(node, inputs.getFirst()));
    }

    public static OperatorRule<?> getRule(SparkPlan node) {
        return RULES.stream()
                .filter(rule -> rule.type == node.getClass())
                .findFirst()
                .orElseThrow(() -> new FallbackException("Sheaf has no such operator"));
    }

    /** @throws FallbackException if {@code node} must run in Spark */
    public static TranslatedPlan translate(SparkPlan node, List<TranslatedPlan> inputs) {
        return getRule(node).apply(node, inputs);
    }

    public static NormalizedKeys.SortTerm translateSortOrder(SortOrder key, ExpressionTranslator translator) {
        return new NormalizedKeys.SortTerm(
                SparkOrderKey.createCall(translator.translate(key.child())),
                !key.isAscending(),
                key.nullOrdering() instanceof NullsFirst$);
    }

    /** Adds the value of each key to {@code projection}. */
    static List<SortKey> translateSortKeys(
            Seq<SortOrder> order, ExpressionTranslator translator, ProjectionBuilder projection) {
        return ScalaConverters.toList(order).stream()
                .map(key -> translateSortOrder(key, translator))
                .map(term -> new SortKey(projection.addColumn(term.value()), term.descending(), term.nullsFirst()))
                .toList();
    }

    static Seq<Expression> toExpressions(Seq<NamedExpression> named) {
        return ScalaConverters.toSeq(ScalaConverters.toList(named).stream()
                .map(Expression.class::cast)
                .toList());
    }

    private static TranslatedPlan translateProject(Seq<NamedExpression> values, SparkPlan node, TranslatedPlan input) {
        return input.project(node.output(), input.createTranslator().translateAll(toExpressions(values)));
    }

    private static TranslatedPlan translateExpand(ExpandExec node, TranslatedPlan input) {
        List<Attribute> attributes = ScalaConverters.toList(node.output());
        List<Symbol> symbols = TranslatedPlan.createSymbols(attributes);
        List<List<Expr>> projections = ScalaConverters.toList(node.projections()).stream()
                .map(input.createTranslator()::translateAll)
                .toList();
        LogicalPlan prunedInput = LogicalPlan.Project.of(
                input.plan(),
                List.copyOf(Exprs.getSymbols(
                        projections.stream().flatMap(List::stream).toList())));
        return new TranslatedPlan(
                new LogicalPlan.Expand(prunedInput, symbols, projections), attributes, symbols, input.listener());
    }

    private static TranslatedPlan translateSort(Seq<SortOrder> order, TranslatedPlan input) {
        ProjectionBuilder projection = new ProjectionBuilder();
        List<SortKey> keys = translateSortKeys(order, input.createTranslator(), projection);
        return input.withPlan(new LogicalPlan.Sort(projection.build(input.plan()), keys));
    }

    /** @param end the exclusive end row, which includes {@code offset}; negative for no limit */
    private static TranslatedPlan translateLimit(int offset, int end, TranslatedPlan input) {
        LogicalPlan limitInput = input.plan() instanceof LogicalPlan.Sort sort && end > 0 && end <= MAX_TOP_N_ROWS
                ? new LogicalPlan.TopN(sort.input(), sort.keys(), end)
                : input.plan();
        return input.withPlan(
                new LogicalPlan.Limit(limitInput, offset, end < 0 ? Long.MAX_VALUE : Math.max(end - offset, 0)));
    }
}
