package dev.sheaf.planner.optimizer;

import dev.sheaf.expression.Expr;
import dev.sheaf.planner.plan.LogicalPlan;
import dev.sheaf.planner.plan.Plans;
import java.util.ArrayList;
import java.util.List;

/**
 * Removes a join key that filters restrict to the same constant on both sides. A single remaining integer key can be
 * looked up without hashing. Runs after {@link InferBuildSideFilters}.
 */
final class RemoveConstantJoinKeys implements OptimizerRule {
    @Override
    public LogicalPlan apply(LogicalPlan root) {
        return Plans.rewriteBottomUp(
                root,
                plan -> plan instanceof LogicalPlan.Join join && join.keys().size() > 1 ? removeKeys(join) : plan);
    }

    private static LogicalPlan removeKeys(LogicalPlan.Join join) {
        List<LogicalPlan.JoinKey> keys = new ArrayList<>();
        for (LogicalPlan.JoinKey key : join.keys()) {
            Expr constant = KeyPredicates.findConstant(join.left(), key.left());
            if (constant == null || !constant.equals(KeyPredicates.findConstant(join.right(), key.right()))) {
                keys.add(key);
            }
        }
        // A join without keys cannot spill.
        return keys.isEmpty() || keys.size() == join.keys().size()
                ? join
                : new LogicalPlan.Join(
                        join.joinType(), join.left(), join.right(), keys, join.conditions(), join.mark());
    }
}
