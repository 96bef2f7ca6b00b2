package dev.sheaf.planner.optimizer;

import dev.sheaf.expression.Exprs;
import dev.sheaf.operators.join.JoinType;
import dev.sheaf.planner.plan.LogicalPlan;
import dev.sheaf.planner.plan.Plans;
import java.util.List;

/**
 * The subset of {@link PushDownFilter} that a join needs to execute when the optimizer is disabled: key extraction,
 * including from the WHERE clause of a comma join, and the normal form of a null-aware join.
 */
final class ExtractJoinKeys implements OptimizerRule {
    @Override
    public LogicalPlan apply(LogicalPlan root) {
        return Plans.rewriteBottomUp(root, plan -> switch (plan) {
            case LogicalPlan.Filter(LogicalPlan.Join join, var _)
            when join.joinType() == JoinType.INNER && join.getPredicates().isEmpty() ->
                PushDownFilter.push(plan, List.of());
            case LogicalPlan.Join join when join.joinType().isNullAware() -> PushDownFilter.push(plan, List.of());
            case LogicalPlan.Join join ->
                JoinPredicates.createJoin(
                        join.joinType(),
                        join.left(),
                        join.right(),
                        Exprs.extractConjuncts(Exprs.and(join.getPredicates())),
                        join.mark());
            default -> plan;
        });
    }
}
