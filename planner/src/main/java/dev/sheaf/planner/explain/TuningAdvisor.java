package dev.sheaf.planner.explain;

import dev.sheaf.columnar.statistics.ScanMetrics;
import dev.sheaf.expression.Expr;
import dev.sheaf.expression.Exprs;
import dev.sheaf.expression.Symbol;
import dev.sheaf.planner.execution.QueryProfiler;
import dev.sheaf.planner.plan.LogicalPlan;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;

/** Derives tuning advice from the statistics of one operator. */
final class TuningAdvisor {
    private static final int MIN_FILE_COUNT = 50;
    private static final long SMALL_FILE_ROW_COUNT = 50_000;
    private static final int MIN_ROW_GROUP_COUNT = 4;
    private static final long MIN_JOIN_ROW_COUNT = 10_000;

    private TuningAdvisor() {}

    static List<String> getAdvice(ExplainNode explainNode) {
        List<String> advice = new ArrayList<>();
        QueryProfiler.OperatorStats stats = explainNode.stats();
        if (stats == null) {
            return advice;
        }
        if (explainNode.node() instanceof LogicalPlan.Scan scan) {
            long rowCount = scan.table().getRowCount();
            long fileCount = stats.getCounter("files read");
            long rowGroupCount = stats.getCounter(ScanMetrics.ScanCounter.ROW_GROUPS_READ);
            List<String> columns = scan.filters().stream()
                    .filter(filter -> filter instanceof Expr.In
                            || (filter instanceof Expr.Compare compare && compare.right() instanceof Expr.Literal))
                    .flatMap(filter -> Exprs.getSymbols(filter).stream())
                    .map(Symbol::name)
                    .distinct()
                    .toList();
            if (!columns.isEmpty()
                    && rowGroupCount >= MIN_ROW_GROUP_COUNT
                    && 10 * explainNode.getRowCount() < rowCount
                    && 3 * explainNode.estimatedRows() < rowCount
                    && stats.getCounter(ScanMetrics.ScanCounter.ROW_GROUPS_SKIPPED)
                                    + stats.getCounter(ScanMetrics.ScanCounter.ROWS_SKIPPED)
                            == 0) {
                advice.add(formatMessage(
                        "The scan of %s returned %,d of %,d rows, but skipped none of its %,d row groups. Data sorted by %s would allow pruning.",
                        scan.table().getName(),
                        explainNode.getRowCount(),
                        rowCount,
                        rowGroupCount,
                        String.join(" or ", columns)));
            }
            if (fileCount >= MIN_FILE_COUNT
                    && rowCount / (fileCount + stats.getCounter(ScanMetrics.ScanCounter.ROW_GROUPS_SKIPPED))
                            < SMALL_FILE_ROW_COUNT) {
                advice.add(formatMessage(
                        "The scan of %s opened %,d small files. Compact them into files of at least 1,000,000 rows.",
                        scan.table().getName(), fileCount));
            }
        }
        long maxInputRowCount = explainNode.inputs().stream()
                .mapToLong(ExplainNode::getRowCount)
                .max()
                .orElse(0);
        if (explainNode.node() instanceof LogicalPlan.Join
                && explainNode.getRowCount() >= MIN_JOIN_ROW_COUNT
                && explainNode.getRowCount() > 4 * maxInputRowCount) {
            advice.add(formatMessage(
                    "%s produced %,d rows from inputs of at most %,d rows. Check for a missing join key, or aggregate one input before the join.",
                    explainNode.title(), explainNode.getRowCount(), maxInputRowCount));
        }
        if (stats.getSpilledBytes() > 0) {
            advice.add(formatMessage(
                    "%s spilled %s to disk. Increase memory_limit, or select fewer columns.",
                    explainNode.title(), ExplainNode.formatBytes(stats.getSpilledBytes())));
        }
        return advice;
    }

    @SuppressWarnings("AnnotateFormatMethod")
    private static String formatMessage(String format, Object... values) {
        return String.format(Locale.ROOT, format, values);
    }
}
