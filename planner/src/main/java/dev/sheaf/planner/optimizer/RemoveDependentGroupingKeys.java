package dev.sheaf.planner.optimizer;

import dev.sheaf.columnar.SortKeyEncoder;
import dev.sheaf.expression.Expr;
import dev.sheaf.expression.Exprs;
import dev.sheaf.expression.Symbol;
import dev.sheaf.planner.plan.LogicalPlan;
import dev.sheaf.planner.plan.Plans;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Removes a grouping key that is a function of other keys, and computes it once per group instead. */
final class RemoveDependentGroupingKeys implements OptimizerRule {
    @Override
    public LogicalPlan apply(LogicalPlan root) {
        return Plans.rewriteBottomUp(
                root,
                plan -> plan instanceof LogicalPlan.Aggregate aggregate
                                && aggregate.input() instanceof LogicalPlan.Project project
                        ? removeDependentKeys(aggregate, project)
                        : plan);
    }

    private static LogicalPlan removeDependentKeys(LogicalPlan.Aggregate aggregate, LogicalPlan.Project project) {
        List<LogicalPlan.Assignment<Expr>> keys = project.assignments().stream()
                .filter(assignment -> aggregate.keys().contains(assignment.symbol()))
                .toList();
        Map<Symbol, Symbol> columnKeys = new HashMap<>();
        for (LogicalPlan.Assignment<Expr> key : keys) {
            // A function can distinguish floats or intervals that compare equal.
            if (key.value() instanceof Symbol column && SortKeyEncoder.isAlwaysLossless(column.type())) {
                columnKeys.put(column, key.symbol());
            }
        }
        List<LogicalPlan.Assignment<Expr>> dependent = keys.stream()
                .filter(key -> !(key.value() instanceof Symbol)
                        && columnKeys.keySet().containsAll(Exprs.getSymbols(key.value())))
                .map(key -> new LogicalPlan.Assignment<>(key.symbol(), Exprs.substitute(key.value(), columnKeys)))
                .toList();
        List<Symbol> removedKeys = LogicalPlan.Assignment.getSymbols(dependent);
        List<Symbol> retainedKeys = aggregate.keys().stream()
                .filter(key -> !removedKeys.contains(key))
                .toList();
        // Without keys, empty input would produce one row.
        if (removedKeys.isEmpty()
                || retainedKeys.isEmpty()
                || aggregate.calls().stream()
                        .anyMatch(call -> !Collections.disjoint(
                                removedKeys, Exprs.getSymbols(call.value().getExpressions())))) {
            return aggregate;
        }
        LogicalPlan input = new LogicalPlan.Project(
                project.input(),
                project.assignments().stream()
                        .filter(assignment -> !removedKeys.contains(assignment.symbol()))
                        .toList());
        return LogicalPlan.Project.of(
                LogicalPlan.Project.appendColumns(
                        new LogicalPlan.Aggregate(input, retainedKeys, aggregate.calls()), dependent),
                aggregate.output());
    }
}
