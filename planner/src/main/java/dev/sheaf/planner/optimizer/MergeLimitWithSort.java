package dev.sheaf.planner.optimizer;

import dev.sheaf.planner.plan.LogicalPlan;
import dev.sheaf.planner.plan.Plans;

/** Rewrites a limit over a sort to a top-N. */
final class MergeLimitWithSort implements OptimizerRule {
    private static final int MAX_ROW_COUNT = 1 << 20;

    @Override
    public LogicalPlan apply(LogicalPlan root) {
        return Plans.rewriteBottomUp(root, plan -> {
            if (!(plan instanceof LogicalPlan.Limit(LogicalPlan input, long offset, long count))
                    || count == 0
                    || count > MAX_ROW_COUNT - offset) {
                return plan;
            }
            return input instanceof LogicalPlan.Sort sort
                    ? applyOffset(
                            new LogicalPlan.TopN(sort.input(), sort.keys(), (int) (offset + count)), offset, count)
                    : plan;
        });
    }

    private static LogicalPlan applyOffset(LogicalPlan input, long offset, long count) {
        return offset == 0 ? input : new LogicalPlan.Limit(input, offset, count);
    }
}
