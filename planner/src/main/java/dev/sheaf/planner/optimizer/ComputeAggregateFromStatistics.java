package dev.sheaf.planner.optimizer;

import dev.sheaf.columnar.statistics.ColumnStatistics;
import dev.sheaf.expression.Expr;
import dev.sheaf.expression.aggregate.AggregateCall;
import dev.sheaf.expression.aggregate.Count;
import dev.sheaf.expression.aggregate.MinMaxFunction;
import dev.sheaf.planner.plan.LogicalPlan;
import dev.sheaf.planner.plan.Plans;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Computes a global count, min or max over an unfiltered scan from table statistics, without reading data. */
final class ComputeAggregateFromStatistics implements OptimizerRule {
    @Override
    public LogicalPlan apply(LogicalPlan root) {
        return Plans.rewriteBottomUp(
                root,
                plan -> plan instanceof LogicalPlan.Aggregate aggregate
                                && aggregate.keys().isEmpty()
                                && aggregate.input() instanceof LogicalPlan.Scan scan
                                && scan.filters().isEmpty()
                                && scan.table().isRowCountExact()
                        ? rewriteAggregate(aggregate, scan)
                        : plan);
    }

    private static LogicalPlan rewriteAggregate(LogicalPlan.Aggregate aggregate, LogicalPlan.Scan scan) {
        List<Expr> row = new ArrayList<>();
        for (AggregateCall call : LogicalPlan.Assignment.getValues(aggregate.calls())) {
            Expr result =
                    call.distinct() || !call.filter().equals(Expr.TRUE) ? null : evaluateFromStatistics(call, scan);
            if (result == null) {
                return aggregate;
            }
            row.add(result);
        }
        return new LogicalPlan.Values(aggregate.output(), List.of(row));
    }

    private static @Nullable Expr evaluateFromStatistics(AggregateCall call, LogicalPlan.Scan scan) {
        if (call.arguments().isEmpty()) {
            return call.function() == Count.FUNCTION
                    ? new Expr.Literal(call.type(), scan.table().getRowCount())
                    : null;
        }
        int index = LogicalPlan.Assignment.getSymbols(scan.columns())
                .indexOf(call.arguments().getFirst());
        if (index < 0) {
            return null;
        }
        ColumnStatistics statistics =
                scan.table().getStatistics(scan.columns().get(index).value());
        if (call.function() == Count.FUNCTION) {
            return statistics.nullCount() < 0
                    ? null
                    : new Expr.Literal(call.type(), statistics.rowCount() - statistics.nullCount());
        }
        return call.function() instanceof MinMaxFunction && statistics.exact()
                ? new Expr.Literal(
                        call.type(), call.function() == MinMaxFunction.MIN ? statistics.min() : statistics.max())
                : null;
    }
}
