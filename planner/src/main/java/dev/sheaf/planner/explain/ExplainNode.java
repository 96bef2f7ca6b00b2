package dev.sheaf.planner.explain;

import dev.sheaf.connector.ScanRequest;
import dev.sheaf.planner.execution.QueryProfiler;
import dev.sheaf.planner.optimizer.CardinalityEstimator;
import dev.sheaf.planner.plan.LogicalPlan;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One operator of a plan.
 *
 * @param stats null if the query has not run or did not reach this operator
 */
public record ExplainNode(
        LogicalPlan node,
        String title,
        double estimatedRows,
        QueryProfiler.@Nullable OperatorStats stats,
        List<ExplainNode> inputs) {
    public static ExplainNode of(LogicalPlan plan, QueryProfiler profiler) {
        return of(plan, new CardinalityEstimator(), profiler);
    }

    private static ExplainNode of(LogicalPlan plan, CardinalityEstimator estimator, QueryProfiler profiler) {
        return new ExplainNode(
                plan,
                PlanNodeFormatter.format(plan),
                estimator.estimateRowCount(plan),
                profiler.getStats(plan),
                plan.inputs().stream()
                        .map(input -> of(input, estimator, profiler))
                        .toList());
    }

    /** Returns this node and all its descendants, in preorder. */
    public Stream<ExplainNode> flatten() {
        return Stream.concat(Stream.of(this), inputs.stream().flatMap(ExplainNode::flatten));
    }

    public long getRowCount() {
        return stats == null ? 0 : stats.getRowCount();
    }

    /** Returns the time summed over threads, excluding the time of the inputs. */
    public long getNanos() {
        return stats == null ? 0 : stats.getNanos();
    }

    /** Formats the runtime statistics, omitting zero values. */
    public List<String> formatStats() {
        if (stats == null) {
            return List.of("never executed");
        }
        List<String> entries = new ArrayList<>(
                List.of(String.format(Locale.ROOT, "%,d rows in %.2f ms", getRowCount(), getNanos() / 1e6)));
        if (!stats.getStrategy().isEmpty()) {
            entries.add("strategy: " + stats.getStrategy());
        }
        if (stats.getPeakBytes() > 0) {
            entries.add("peak memory: " + formatBytes(stats.getPeakBytes()));
        }
        if (stats.getSpilledBytes() > 0) {
            entries.add("spilled: " + formatBytes(stats.getSpilledBytes()));
        }
        if (stats.getThreadCount() > 1) {
            entries.add(
                    String.format(Locale.ROOT, "skew: %.2f on %d threads", stats.getSkew(), stats.getThreadCount()));
        }
        stats.getCounters().forEach((name, count) -> {
            if (count > 0 && !name.equals(ScanRequest.ROWS_SCANNED)) {
                entries.add(String.format(Locale.ROOT, "%s: %,d", name, count));
            }
        });
        return List.copyOf(entries);
    }

    static String formatBytes(long bytes) {
        return bytes < 1_000_000
                ? String.format(Locale.ROOT, "%.0f kB", bytes / 1e3)
                : String.format(Locale.ROOT, "%,.1f MB", bytes / 1e6);
    }

    /** Formats an indented tree, with each node above its inputs. */
    public String toText(boolean includeStats) {
        StringBuilder text = new StringBuilder();
        append("", includeStats, text);
        return text.toString();
    }

    private void append(String indent, boolean includeStats, StringBuilder text) {
        text.append(indent)
                .append(title)
                .append(String.format(Locale.ROOT, "  (estimated rows: %,.0f)\n", estimatedRows));
        if (includeStats) {
            text.append(indent)
                    .append("| ")
                    .append(String.join(", ", formatStats()))
                    .append('\n');
        }
        inputs.forEach(input -> input.append(indent + "  ", includeStats, text));
    }
}
