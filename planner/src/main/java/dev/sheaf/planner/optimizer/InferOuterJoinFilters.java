package dev.sheaf.planner.optimizer;

import dev.sheaf.planner.plan.LogicalPlan;
import dev.sheaf.planner.plan.Plans;

/**
 * Copies filters on a join key from the preserved side of a join to the other side. Runs before {@link ReorderJoins},
 * so that the joins below benefit from the inferred filters.
 */
final class InferOuterJoinFilters implements OptimizerRule {
    @Override
    public LogicalPlan apply(LogicalPlan root) {
        return Plans.rewriteBottomUp(
                root,
                plan -> plan instanceof LogicalPlan.Join join
                                && join.joinType().keepsUnmatchedLeft()
                                        != join.joinType().keepsUnmatchedRight()
                                && !join.joinType().isNullAware()
                        ? KeyPredicates.inferPredicates(join)
                        : plan);
    }
}
