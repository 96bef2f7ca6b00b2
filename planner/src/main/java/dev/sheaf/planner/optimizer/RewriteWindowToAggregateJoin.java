package dev.sheaf.planner.optimizer;

import dev.sheaf.expression.Exprs;
import dev.sheaf.expression.Symbol;
import dev.sheaf.expression.aggregate.AggregateCall;
import dev.sheaf.operators.join.JoinType;
import dev.sheaf.operators.window.WindowCall;
import dev.sheaf.operators.window.WindowFrame;
import dev.sheaf.planner.plan.LogicalPlan;
import dev.sheaf.planner.plan.Plans;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/**
 * Rewrites a window whose calls all aggregate entire partitions to an aggregation joined to its input, which avoids
 * sorting.
 */
final class RewriteWindowToAggregateJoin implements OptimizerRule {
    @Override
    public LogicalPlan apply(LogicalPlan root) {
        return Plans.rewriteBottomUp(root, plan -> plan instanceof LogicalPlan.Window window ? rewrite(window) : plan);
    }

    private static LogicalPlan rewrite(LogicalPlan.Window window) {
        List<LogicalPlan.Assignment<AggregateCall>> calls = new ArrayList<>();
        for (LogicalPlan.Assignment<WindowCall> call : window.calls()) {
            if (!(call.value() instanceof WindowCall.WindowAggregate(AggregateCall aggregate, WindowFrame frame))
                    || !frame.equals(WindowFrame.DEFAULT)
                    || !window.order().isEmpty()) {
                return window;
            }
            calls.add(new LogicalPlan.Assignment<>(call.symbol(), aggregate));
        }
        if (isCheapToRepeat(window.input())) {
            return joinWithAggregate(window.input(), window.partition(), calls);
        }
        LogicalPlan definition = Plans.copy(window.input(), new HashMap<>());
        long id = Symbol.newId();
        LogicalPlan input = new LogicalPlan.CteScan(
                id, LogicalPlan.Assignment.zip(window.input().output(), definition.output()));
        return new LogicalPlan.MaterializedCte(id, definition, joinWithAggregate(input, window.partition(), calls));
    }

    /** Rescanning some columns of a file is cheaper than materializing all of them. */
    private static boolean isCheapToRepeat(LogicalPlan plan) {
        return plan instanceof LogicalPlan.Project project
                ? isCheapToRepeat(project.input())
                : plan instanceof LogicalPlan.Scan scan
                        && scan.filters().isEmpty()
                        && scan.table().getRowNumberFieldIndex() >= 0;
    }

    private static LogicalPlan joinWithAggregate(
            LogicalPlan input, List<Symbol> partition, List<LogicalPlan.Assignment<AggregateCall>> calls) {
        Map<Symbol, Symbol> renamed = new HashMap<>();
        LogicalPlan inputCopy = Plans.copy(input, renamed);
        List<Symbol> keys = new ArrayList<>();
        List<LogicalPlan.JoinKey> joinKeys = new ArrayList<>();
        for (Symbol key : partition.stream().distinct().toList()) {
            keys.add(Objects.requireNonNull(renamed.get(key)));
            joinKeys.add(new LogicalPlan.JoinKey(key, keys.getLast(), true));
        }
        LogicalPlan aggregate = new LogicalPlan.Aggregate(
                inputCopy,
                keys,
                calls.stream()
                        .map(call -> new LogicalPlan.Assignment<>(
                                call.symbol(), call.value().mapExpressions(value -> Exprs.substitute(value, renamed))))
                        .toList());
        return new LogicalPlan.Join(JoinType.SINGLE, input, aggregate, joinKeys, List.of(), null);
    }
}
