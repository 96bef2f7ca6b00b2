package dev.sheaf.planner.optimizer;

import dev.sheaf.planner.plan.LogicalPlan;
import dev.sheaf.planner.plan.Plans;

/**
 * Copies filters on a join key from the probe side of an inner or semi join to its build side. The probe side receives
 * dynamic filters at run time. Runs after {@link ReorderJoins}, whose estimates would count a filter twice.
 */
final class InferBuildSideFilters implements OptimizerRule {
    @Override
    public LogicalPlan apply(LogicalPlan root) {
        return Plans.rewriteBottomUp(
                root,
                plan -> plan instanceof LogicalPlan.Join join
                                && !join.joinType().keepsUnmatchedLeft()
                                && !join.joinType().keepsUnmatchedRight()
                        ? KeyPredicates.inferPredicates(join)
                        : plan);
    }
}
