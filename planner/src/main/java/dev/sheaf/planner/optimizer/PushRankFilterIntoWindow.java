package dev.sheaf.planner.optimizer;

import dev.sheaf.columnar.type.Type;
import dev.sheaf.expression.Comparison;
import dev.sheaf.expression.Expr;
import dev.sheaf.expression.Exprs;
import dev.sheaf.expression.Symbol;
import dev.sheaf.expression.kernel.NormalizedKeys;
import dev.sheaf.operators.window.WindowCall;
import dev.sheaf.planner.plan.LogicalPlan;
import dev.sheaf.planner.plan.Plans;
import java.util.List;

/**
 * Adds a top-N prefilter below a window of ranking functions, if a filter above retains only the first ranks of each
 * partition.
 */
final class PushRankFilterIntoWindow implements OptimizerRule {
    private static final int MAX_RANK = 100;

    /** If a partition is known to have fewer rows than this per retained row, sorting it is as fast. */
    private static final int MIN_ROWS_PER_RETAINED_ROW = 16;

    @Override
    public LogicalPlan apply(LogicalPlan root) {
        return Plans.rewriteBottomUp(
                root,
                plan -> plan instanceof LogicalPlan.Filter(LogicalPlan.Window window, Expr predicate)
                                && hasOnlyRankingFunctions(window)
                        ? Plans.mapInputs(plan, _ -> addPrefilter(window, predicate))
                        : plan);
    }

    private static boolean hasOnlyRankingFunctions(LogicalPlan.Window window) {
        return !window.order().isEmpty()
                && LogicalPlan.Assignment.getValues(window.calls()).stream()
                        .allMatch(call -> call instanceof WindowCall.Positional positional
                                && (positional.function() == WindowCall.PositionalFunction.ROW_NUMBER
                                        || positional.function() == WindowCall.PositionalFunction.RANK));
    }

    private static LogicalPlan addPrefilter(LogicalPlan.Window window, Expr predicate) {
        List<Symbol> ranks = LogicalPlan.Assignment.getSymbols(window.calls());
        long maxRank = Exprs.extractConjuncts(predicate).stream()
                .mapToLong(term -> getMaxRank(term, ranks))
                .min()
                .orElse(Long.MAX_VALUE);
        Type keyType = window.order().getFirst().symbol().type();
        return maxRank < 1
                        || maxRank > MAX_RANK
                        || NormalizedKeys.isNeeded(keyType)
                        || hasSmallPartitions(window, maxRank)
                ? window
                : Plans.mapInputs(
                        window,
                        input -> new LogicalPlan.GroupedTopNPrefilter(
                                input, window.partition(), window.order().getFirst(), (int) maxRank));
    }

    private static boolean hasSmallPartitions(LogicalPlan.Window window, long maxRank) {
        CardinalityEstimator estimator = new CardinalityEstimator();
        double rowCount = estimator.estimateRowCount(window.input());
        return window.partition().stream()
                .map(key -> estimator.estimateColumn(key, rowCount))
                .anyMatch(key -> !key.isDefaultEstimate()
                        && key.distinctCount() < rowCount
                        && rowCount < MIN_ROWS_PER_RETAINED_ROW * maxRank * key.distinctCount());
    }

    private static long getMaxRank(Expr term, List<Symbol> ranks) {
        return term instanceof Expr.Compare(Comparison comparison, Symbol rank, Expr.Literal(var _, Long bound))
                        && ranks.contains(rank)
                ? switch (comparison) {
                    case EQUAL, LESS_OR_EQUAL -> bound;
                    case LESS -> bound - 1;
                    default -> Long.MAX_VALUE;
                }
                : Long.MAX_VALUE;
    }
}
