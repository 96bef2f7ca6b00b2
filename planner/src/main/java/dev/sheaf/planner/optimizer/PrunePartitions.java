package dev.sheaf.planner.optimizer;

import dev.sheaf.planner.plan.LogicalPlan;
import dev.sheaf.planner.plan.Plans;

/** Removes from each scan's table the partitions that its filters exclude, so that later estimates do not count them. */
final class PrunePartitions implements OptimizerRule {
    @Override
    public LogicalPlan apply(LogicalPlan root) {
        return Plans.rewriteBottomUp(
                root,
                plan -> plan instanceof LogicalPlan.Scan scan
                        ? new LogicalPlan.Scan(
                                scan.table().prunePartitions(scan.toSpec()),
                                scan.columns(),
                                scan.filters(),
                                scan.output())
                        : plan);
    }
}
