package dev.sheaf.planner.optimizer;

import dev.sheaf.planner.plan.LogicalPlan;

/**
 * One rewrite of a logical plan. To add a rule, implement this interface, list the class in {@link Optimizer}, and
 * write a test class that has its name followed by {@code Test}.
 *
 * <p><b>Output symbols.</b> The rewritten plan outputs every symbol that the original does, with the same values. It
 * may output them in another order and may output others; {@link Optimizer} restores the root's columns after the last
 * rule. The inputs of a {@link LogicalPlan.Union} are matched by position, so a rule preserves their columns exactly.
 * A row order that the query defines is preserved, and an expression that can fail is not moved before a predicate
 * that may guard it.
 *
 * <p><b>Order.</b> Rules run once each time that they are listed, in list order, with no iteration to a fixed point.
 * No {@link LogicalPlan.Apply} remains after {@link DecorrelateSubqueries}, and joins have keys only after
 * {@link PushDownFilter} or {@link ExtractJoinKeys}. A rule's Javadoc names any other rule that it depends on.
 *
 * <p><b>Threading.</b> One instance serves all queries concurrently, so a rule is immutable.
 */
interface OptimizerRule {
    /**
     * Returns a plan equivalent to {@code root}, or an equal plan if the rule does not apply.
     *
     * @throws dev.sheaf.columnar.error.SheafException if the query is cancelled or table metadata cannot be read. An
     *     error in a constant expression is deferred to execution.
     */
    LogicalPlan apply(LogicalPlan root);
}
