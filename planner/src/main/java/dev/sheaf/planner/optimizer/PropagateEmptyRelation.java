package dev.sheaf.planner.optimizer;

import dev.sheaf.expression.Expr;
import dev.sheaf.planner.plan.LogicalPlan;
import dev.sheaf.planner.plan.Plans;
import java.util.List;

/** Removes subplans that produce no rows, such as the branches of a union whose constant tag a filter rejects. */
final class PropagateEmptyRelation implements OptimizerRule {
    @Override
    public LogicalPlan apply(LogicalPlan root) {
        return Plans.rewriteBottomUp(root, plan -> {
            if (producesNoRows(plan)) {
                return new LogicalPlan.Values(plan.output(), List.of());
            }
            return plan instanceof LogicalPlan.Union union
                            && union.inputs().stream().anyMatch(PropagateEmptyRelation::isEmpty)
                    ? new LogicalPlan.Union(
                            union.inputs().stream()
                                    .filter(input -> !isEmpty(input))
                                    .toList(),
                            union.output())
                    : plan;
        });
    }

    private static boolean isEmpty(LogicalPlan plan) {
        return plan instanceof LogicalPlan.Values values && values.rows().isEmpty();
    }

    private static boolean producesNoRows(LogicalPlan plan) {
        return switch (plan) {
            case LogicalPlan.Scan scan -> scan.filters().contains(Expr.FALSE);
            case LogicalPlan.Filter filter -> filter.predicate().equals(Expr.FALSE) || isEmpty(filter.input());
            case LogicalPlan.Aggregate aggregate -> !aggregate.keys().isEmpty() && isEmpty(aggregate.input());
            case LogicalPlan.Limit limit -> limit.count() == 0 || isEmpty(limit.input());
            case LogicalPlan.Unary unary -> isEmpty(unary.input());
            case LogicalPlan.Union union -> union.inputs().stream().allMatch(PropagateEmptyRelation::isEmpty);
            case LogicalPlan.Join join ->
                (isEmpty(join.left()) && !join.joinType().keepsUnmatchedRight())
                        || (isEmpty(join.right()) && !join.joinType().keepsUnmatchedLeft());
            default -> false;
        };
    }
}
