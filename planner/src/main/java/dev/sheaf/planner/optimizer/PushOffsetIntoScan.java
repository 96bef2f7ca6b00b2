package dev.sheaf.planner.optimizer;

import dev.sheaf.connector.Table;
import dev.sheaf.expression.Comparison;
import dev.sheaf.expression.Expr;
import dev.sheaf.expression.Symbol;
import dev.sheaf.planner.plan.LogicalPlan;
import dev.sheaf.planner.plan.Plans;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Rewrites OFFSET over an unfiltered table to a filter on the row number, so that the skipped rows are not read. */
final class PushOffsetIntoScan implements OptimizerRule {
    @Override
    public LogicalPlan apply(LogicalPlan root) {
        return Plans.rewriteBottomUp(
                root,
                plan -> plan instanceof LogicalPlan.Limit limit
                                && limit.offset() > 0
                                && restrictRowRange(limit.input(), limit.offset(), limit.getEndOffset())
                                        instanceof LogicalPlan restricted
                        ? new LogicalPlan.Limit(restricted, 0, limit.count())
                        : plan);
    }

    private static @Nullable LogicalPlan restrictRowRange(LogicalPlan plan, long startRow, long endRow) {
        if (plan instanceof LogicalPlan.Project project
                && restrictRowRange(project.input(), startRow, endRow) instanceof LogicalPlan restricted) {
            return new LogicalPlan.Project(restricted, project.assignments());
        }
        if (!(plan instanceof LogicalPlan.Scan scan)
                || !scan.filters().isEmpty()
                || !hasContiguousRowNumbers(scan.table())) {
            return null;
        }
        LogicalPlan.Scan numbered = scan.withRowNumber();
        Symbol rowNumber = numbered.output().getLast();
        return new LogicalPlan.Scan(
                scan.table(),
                numbered.columns(),
                List.of(
                        new Expr.Compare(
                                Comparison.GREATER_OR_EQUAL, rowNumber, new Expr.Literal(rowNumber.type(), startRow)),
                        new Expr.Compare(Comparison.LESS, rowNumber, new Expr.Literal(rowNumber.type(), endRow))),
                scan.output());
    }

    /** A deleted row leaves a gap. */
    private static boolean hasContiguousRowNumbers(Table table) {
        return table.getRowNumberFieldIndex() >= 0
                && table.getStatistics(table.getRowNumberFieldIndex()).max() instanceof Long maxRowNumber
                && maxRowNumber == table.getRowCount() - 1;
    }
}
