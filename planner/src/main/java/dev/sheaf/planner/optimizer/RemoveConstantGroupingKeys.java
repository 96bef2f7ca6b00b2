package dev.sheaf.planner.optimizer;

import dev.sheaf.expression.Expr;
import dev.sheaf.expression.Symbol;
import dev.sheaf.planner.plan.LogicalPlan;
import dev.sheaf.planner.plan.Plans;
import java.util.ArrayList;
import java.util.List;

/**
 * Removes a grouping key that a filter restricts to one constant, and projects the constant instead. Runs after the
 * rules that look for such filters below an aggregation, such as {@link RemoveConstantJoinKeys}.
 */
final class RemoveConstantGroupingKeys implements OptimizerRule {
    @Override
    public LogicalPlan apply(LogicalPlan root) {
        return switch (root) {
            case LogicalPlan.Aggregate aggregate
            when aggregate.keys().size() > 1 -> Plans.mapInputs(removeKeys(aggregate), this::apply);
            // A DISTINCT stops early only directly below its limit.
            case LogicalPlan.Limit(LogicalPlan.Aggregate distinct, var _, var _)
            when distinct.calls().isEmpty() -> Plans.mapInputs(root, input -> Plans.mapInputs(input, this::apply));
            default -> Plans.mapInputs(root, this::apply);
        };
    }

    private static LogicalPlan removeKeys(LogicalPlan.Aggregate aggregate) {
        List<Symbol> keys = new ArrayList<>();
        List<Expr> values = new ArrayList<>();
        for (Symbol key : aggregate.keys()) {
            Expr constant = KeyPredicates.findConstant(aggregate.input(), key);
            if (constant == null) {
                keys.add(key);
            }
            values.add(constant == null ? key : constant);
        }
        // Without keys, empty input would produce one row.
        if (keys.isEmpty() || keys.size() == aggregate.keys().size()) {
            return aggregate;
        }
        values.addAll(LogicalPlan.Assignment.getSymbols(aggregate.calls()));
        return new LogicalPlan.Project(
                new LogicalPlan.Aggregate(aggregate.input(), keys, aggregate.calls()),
                LogicalPlan.Assignment.zip(aggregate.output(), values));
    }
}
