package dev.sheaf.planner.optimizer;

import dev.sheaf.columnar.SortKeyEncoder;
import dev.sheaf.columnar.type.PhysicalType;
import dev.sheaf.expression.Expr;
import dev.sheaf.expression.Exprs;
import dev.sheaf.expression.Symbol;
import dev.sheaf.expression.aggregate.AggregateCall;
import dev.sheaf.expression.aggregate.AggregateFunction;
import dev.sheaf.expression.aggregate.Count;
import dev.sheaf.expression.cast.Casts;
import dev.sheaf.operators.join.JoinType;
import dev.sheaf.planner.plan.LogicalPlan;
import dev.sheaf.planner.plan.PartialAggregation;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Pre-aggregates the join input that the aggregate calls read, if the join multiplies rows, adds high-cardinality
 * string grouping keys, or looks up the same few build rows for many probe rows.
 */
final class PushAggregationThroughJoin implements CostBasedRule {
    /**
     * The join must multiply its input row count by this factor, and the pre-aggregation must reduce it by this factor.
     */
    private static final double MIN_REDUCTION_FACTOR = 2;

    /** With fewer distinct strings, grouping by dictionary index is cheap. */
    private static final double MIN_DISTINCT_STRING_COUNT = 2000;

    /** Each state of a group costs about as much as this many lookups of a build row, since it is merged and aggregated again. */
    private static final double MIN_ROWS_PER_LOOKUP_GROUP = 32;

    /** With more groups, the pre-aggregation's table would no longer fit in the CPU cache. */
    private static final double MAX_LOOKUP_GROUP_COUNT = 1 << 17;

    /** With fewer lookups, the setup of another aggregation is not repaid. */
    private static final double MIN_LOOKUP_COUNT = 1 << 18;

    @Override
    public LogicalPlan rewrite(LogicalPlan node, CardinalityEstimator estimator) {
        return node instanceof LogicalPlan.Aggregate aggregate ? pushDown(aggregate, estimator) : node;
    }

    private static LogicalPlan pushDown(LogicalPlan.Aggregate aggregate, CardinalityEstimator estimator) {
        Map<Symbol, Expr> values = new HashMap<>();
        LogicalPlan input = aggregate.input();
        if (input instanceof LogicalPlan.Project project) {
            project.assignments().forEach(assignment -> values.put(assignment.symbol(), assignment.value()));
            input = project.input();
        }
        if (!(input instanceof LogicalPlan.Join join)
                || !(join.joinType() == JoinType.INNER
                        || join.joinType() == JoinType.LEFT
                        || join.joinType() == JoinType.RIGHT)
                || !(PartialAggregation.of(aggregate.calls().stream()
                                .map(call -> call.value().mapExpressions(value -> Exprs.substitute(value, values)))
                                .toList())
                        instanceof PartialAggregation partialAggregation)) {
            return aggregate;
        }
        List<LogicalPlan.Assignment<Expr>> keys = aggregate.keys().stream()
                .map(key -> new LogicalPlan.Assignment<>(key, values.getOrDefault(key, key)))
                .toList();
        AggregateOverJoin match = new AggregateOverJoin(aggregate, keys, join, partialAggregation, estimator);
        boolean isExpanding = join.joinType() == JoinType.INNER && match.isExpandingJoin();
        boolean alwaysPays = isExpanding || match.hasHighCardinalityStringKey();
        if ((alwaysPays || estimator.estimateRowCount(join) >= MIN_LOOKUP_COUNT)
                && match.split(join.left(), join.right()) instanceof SplitAggregate left
                && (alwaysPays || match.savesLookups(left))) {
            return match.joinAndCombine(left, join.right());
        }
        return isExpanding && match.split(join.right(), join.left()) instanceof SplitAggregate right
                ? match.joinAndCombine(right, join.left())
                : aggregate;
    }

    /**
     * Returns an expression that equals {@code result} for a matched row, and the value of {@code call} over one row of
     * nulls for a null-padded row, in which {@code result} is null. Returns null if that value is unknown.
     */
    private static @Nullable Expr extendToPaddedRows(AggregateCall call, AggregateFunction combiner, Expr result) {
        if (call.equals(Count.of(List.of()))) {
            return new Expr.Coalesce(List.of(result, new Expr.Literal(call.type(), 1L)));
        }
        return call.function().skipsNullRows()
                        && combiner.skipsNullRows()
                        && call.arguments().stream().anyMatch(Symbol.class::isInstance)
                ? result
                : null;
    }

    /**
     * @param partialResults for each partial call, its result over the join of {@code aggregate} and the other input
     * @param hasSplitCondition see {@link ConditionalCallSplitter}
     */
    private record SplitAggregate(
            LogicalPlan.Aggregate aggregate, List<Expr> partialResults, boolean hasSplitCondition) {}

    private record AggregateOverJoin(
            LogicalPlan.Aggregate aggregate,
            List<LogicalPlan.Assignment<Expr>> keys,
            LogicalPlan.Join join,
            PartialAggregation partialAggregation,
            CardinalityEstimator estimator) {
        private boolean isExpandingJoin() {
            return estimator.estimateRowCount(join)
                    >= MIN_REDUCTION_FACTOR
                            * Math.max(
                                    estimator.estimateRowCount(join.left()), estimator.estimateRowCount(join.right()));
        }

        /** Whether a grouping key is a build-side string with a high distinct count. */
        private boolean hasHighCardinalityStringKey() {
            double buildRowCount = estimator.estimateRowCount(join.right());
            return buildRowCount >= MIN_DISTINCT_STRING_COUNT
                    && LogicalPlan.Assignment.getValues(keys).stream()
                            .anyMatch(key -> key.type().layout() == PhysicalType.STRING
                                    && join.right().output().containsAll(Exprs.getSymbols(key))
                                    && !(key instanceof Expr.Literal)
                                    && estimator
                                                    .estimateColumn(key, buildRowCount)
                                                    .distinctCount()
                                            >= MIN_DISTINCT_STRING_COUNT);
        }

        /**
         * Groups {@code side} by the columns that the join and the keys reference. Returns null if that is invalid or not
         * beneficial.
         */
        private @Nullable SplitAggregate split(LogicalPlan side, LogicalPlan other) {
            ConditionalCallSplitter splitter = new ConditionalCallSplitter(other.output());
            List<Expr> partialResults = new ArrayList<>();
            for (LogicalPlan.Assignment<AggregateCall> call : partialAggregation.partialCalls()) {
                AggregateFunction combiner = partialAggregation.combiners().get(partialResults.size());
                Expr result = splitter.split(call.value(), combiner);
                if (join.joinType() == JoinType.RIGHT) {
                    result = extendToPaddedRows(call.value(), combiner, result);
                }
                if (result == null) {
                    return null;
                }
                partialResults.add(result);
            }
            Set<Symbol> referencedSymbols =
                    Exprs.unionSymbols(Exprs.getSymbols(LogicalPlan.Assignment.getValues(keys)), join.getPredicates());
            LogicalPlan.Aggregate partialAggregate = new LogicalPlan.Aggregate(
                    side,
                    side.output().stream().filter(referencedSymbols::contains).toList(),
                    splitter.getCalls());
            List<Expr> arguments = LogicalPlan.Assignment.getValues(partialAggregate.calls()).stream()
                    .flatMap(partialCall -> partialCall.getExpressions().stream())
                    .toList();
            // The arguments are now also evaluated for unmatched rows, and a join without keys would receive a group
            // for
            // empty input.
            return side.output().containsAll(Exprs.getSymbols(arguments))
                            && arguments.stream().noneMatch(Casts::canFail)
                            && !partialAggregate.keys().isEmpty()
                            && partialAggregate.keys().stream()
                                    .allMatch(key -> SortKeyEncoder.isAlwaysLossless(key.type()))
                            && MIN_REDUCTION_FACTOR * estimator.estimateRowCount(partialAggregate)
                                    < estimator.estimateRowCount(side)
                    ? new SplitAggregate(partialAggregate, partialResults, splitter.hasSplitCondition())
                    : null;
        }

        /** Whether {@code probe} has so few groups that reading build columns once for each group is cheaper than for each row. */
        private boolean savesLookups(SplitAggregate probe) {
            double groupCount = estimator.estimateRowCount(probe.aggregate);
            // A split condition is saved for each call, but a lookup only once.
            int costFactor = probe.hasSplitCondition
                    ? 1
                    : Math.max(probe.aggregate.calls().size(), 1);
            return groupCount <= MAX_LOOKUP_GROUP_COUNT
                    && MIN_ROWS_PER_LOOKUP_GROUP * costFactor * groupCount <= estimator.estimateRowCount(join.left())
                    && (probe.hasSplitCondition
                            || !Collections.disjoint(
                                    join.right().output(), Exprs.getSymbols(LogicalPlan.Assignment.getValues(keys))));
        }

        private LogicalPlan joinAndCombine(SplitAggregate split, LogicalPlan other) {
            LogicalPlan.Aggregate partialAggregate = split.aggregate;
            LogicalPlan grouped =
                    new ReplaceGroupingKeyWithBuildKey().rewrite(pushDown(partialAggregate, estimator), estimator);
            // Otherwise the aggregate stays on the probe side, where dynamic filters may reduce its scan.
            boolean isSmaller = join.joinType() == JoinType.INNER
                    && isExpandingJoin()
                    && estimator.estimateRowCount(partialAggregate) <= estimator.estimateRowCount(other);
            LogicalPlan newJoin = JoinPredicates.createJoin(
                    join.joinType(),
                    isSmaller ? other : grouped,
                    isSmaller ? grouped : other,
                    join.getPredicates(),
                    null);
            List<Symbol> partialSymbols = LogicalPlan.Assignment.getSymbols(partialAggregation.partialCalls());
            List<LogicalPlan.Assignment<Expr>> columns = new ArrayList<>(keys);
            columns.addAll(LogicalPlan.Assignment.zip(partialSymbols, split.partialResults));
            LogicalPlan finalAggregate =
                    partialAggregation.combine(new LogicalPlan.Project(newJoin, columns), aggregate.keys());
            List<Expr> values = new ArrayList<>(aggregate.keys());
            values.addAll(partialAggregation.getResultExpressions(finalAggregate));
            return new LogicalPlan.Project(finalAggregate, LogicalPlan.Assignment.zip(aggregate.output(), values));
        }
    }
}
