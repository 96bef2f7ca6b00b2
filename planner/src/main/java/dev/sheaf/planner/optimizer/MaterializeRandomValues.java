package dev.sheaf.planner.optimizer;

import dev.sheaf.planner.plan.LogicalPlan;

/**
 * Computes a repeated {@link LogicalPlan.Random} once, so that every reference to a view or CTE reads the same values.
 * Runs before {@link PushDownFilter}, which would make the occurrences differ.
 */
final class MaterializeRandomValues implements OptimizerRule {
    @Override
    public LogicalPlan apply(LogicalPlan root) {
        return SubplanDeduplicator.deduplicate(root, LogicalPlan.Random.class::isInstance);
    }
}
