package dev.sheaf.planner.optimizer;

import dev.sheaf.expression.Comparison;
import dev.sheaf.expression.Expr;
import dev.sheaf.expression.Exprs;
import dev.sheaf.expression.Symbol;
import dev.sheaf.expression.aggregate.AggregateCall;
import dev.sheaf.expression.cast.Casts;
import dev.sheaf.expression.registry.AggregateFunctionRegistry;
import dev.sheaf.planner.plan.LogicalPlan;
import dev.sheaf.planner.plan.Plans;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Whether any row with a given key satisfies an inequality depends only on that key's minimum or maximum value and on
 * whether it has a null. A semi, anti or mark join therefore needs only those aggregates, not all pairs.
 */
final class RewriteInequalitySemiJoinToMinMax implements OptimizerRule {
    /** With fewer rows per key, testing all pairs is as fast as aggregating. */
    private static final int MIN_ROWS_PER_KEY = 4;

    @Override
    public LogicalPlan apply(LogicalPlan root) {
        CardinalityEstimator estimator = new CardinalityEstimator();
        if (Plans.contains(root, LogicalPlan.MaterializedCte.class::isInstance)) {
            // The estimate of a CTE scan comes from its definition.
            estimator.estimateRowCount(root);
        }
        return Plans.rewriteBottomUp(
                root,
                plan -> plan instanceof LogicalPlan.Join join
                                && isExistenceJoin(join)
                                && !hasFewRowsPerKey(join, estimator)
                        ? rewrite(join)
                        : plan);
    }

    private static boolean isExistenceJoin(LogicalPlan.Join join) {
        return join.joinType().outputsLeft()
                && !join.joinType().outputsRight()
                && join.conditions().size() == 1;
    }

    private static boolean hasFewRowsPerKey(LogicalPlan.Join join, CardinalityEstimator estimator) {
        double rowCount = estimator.estimateRowCount(join.right());
        return join.keys().isEmpty()
                ? rowCount < MIN_ROWS_PER_KEY
                : join.keys().stream()
                        .map(key -> estimator.estimateColumn(key.right(), rowCount))
                        .anyMatch(key -> !key.isDefaultEstimate()
                                && key.tableRowCount() < MIN_ROWS_PER_KEY * key.distinctCount());
    }

    /** The term with a value of {@code rightColumns} on its right and none of them on its left, or null. */
    private static Expr.@Nullable Compare asInequality(Expr term, Set<Symbol> rightColumns) {
        if (!(term instanceof Expr.Compare compare)
                || !(compare.comparison().isOrdering() || compare.comparison() == Comparison.NOT_EQUAL)) {
            return null;
        }
        Expr.Compare mirrored =
                new Expr.Compare(compare.comparison().flip(), /* left= */ compare.right(), /* right= */ compare.left());
        for (Expr.Compare candidate : List.of(compare, mirrored)) {
            Set<Symbol> valueColumns = Exprs.getSymbols(candidate.right());
            if (!valueColumns.isEmpty()
                    && rightColumns.containsAll(valueColumns)
                    && Collections.disjoint(Exprs.getSymbols(candidate.left()), rightColumns)) {
                return candidate;
            }
        }
        return null;
    }

    /** For a semi, anti or mark join with one condition. If that is not an inequality or an OR of them, the join stays as it is. */
    static LogicalPlan.Join rewrite(LogicalPlan.Join join) {
        Expr condition = join.conditions().getFirst();
        boolean isNotFalseTest = condition instanceof Expr.Compare(Comparison outerComparison, var _, Expr other)
                && outerComparison == Comparison.DISTINCT
                && other.equals(Expr.FALSE);
        Expr predicate = isNotFalseTest ? Exprs.getChildren(condition).getFirst() : condition;
        Set<Symbol> rightColumns = Set.copyOf(join.right().output());
        List<Expr.Compare> inequalities = new ArrayList<>();
        for (Expr term : predicate instanceof Expr.Or or ? or.terms() : List.of(predicate)) {
            Expr.Compare inequality = asInequality(term, rightColumns);
            // The value is now also evaluated for unmatched rows, and for rows that an earlier term accepts.
            if (inequality == null
                    || ((!join.keys().isEmpty() || !inequalities.isEmpty()) && Casts.canFail(inequality.right()))) {
                return join;
            }
            inequalities.add(inequality);
        }
        List<LogicalPlan.Assignment<Expr>> groupBy = new ArrayList<>();
        List<LogicalPlan.JoinKey> keys = new ArrayList<>();
        for (LogicalPlan.JoinKey key : join.keys()) {
            groupBy.add(key.createRightColumn());
            keys.add(new LogicalPlan.JoinKey(key.left(), groupBy.getLast().symbol(), key.nullsMatch()));
        }
        List<LogicalPlan.Assignment<AggregateCall>> minMaxCalls = new ArrayList<>();
        List<Expr> comparisons = new ArrayList<>();
        for (Expr.Compare inequality : inequalities) {
            Comparison comparison = inequality.comparison();
            Expr value = inequality.right();
            if (isNotFalseTest || join.joinType().isNullAware()) {
                groupBy.add(LogicalPlan.Assignment.withNewSymbol("is_null", new Expr.IsNull(value)));
            }
            for (String functionName :
                    comparison.isOrdering() ? List.of(comparison.isLess() ? "max" : "min") : List.of("min", "max")) {
                minMaxCalls.add(new LogicalPlan.Assignment<>(
                        Symbol.create(functionName, value.type()),
                        AggregateFunctionRegistry.bindCall(functionName, List.of(value))));
                comparisons.add(new Expr.Compare(
                        comparison, inequality.left(), minMaxCalls.getLast().symbol()));
            }
        }
        return new LogicalPlan.Join(
                join.joinType(),
                join.left(),
                new LogicalPlan.Aggregate(
                        LogicalPlan.Project.appendColumns(join.right(), groupBy),
                        LogicalPlan.Assignment.getSymbols(groupBy),
                        minMaxCalls),
                keys,
                List.of(
                        isNotFalseTest
                                ? new Expr.Compare(Comparison.DISTINCT, Exprs.or(comparisons), Expr.FALSE)
                                : Exprs.or(comparisons)),
                join.mark());
    }
}
