package dev.sheaf.spark.execution;

import dev.sheaf.columnar.statistics.ScanMetrics;
import dev.sheaf.planner.execution.QueryProfiler;
import java.io.Serializable;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.spark.SparkContext;
import org.apache.spark.sql.execution.metric.SQLMetric;
import org.apache.spark.sql.execution.metric.SQLMetrics;

/** The SQL metrics of a Sheaf node, as shown in the Spark UI. */
@SuppressWarnings("serial") // The map is serializable.
public record NodeMetrics(Map<String, SQLMetric> byName) implements Serializable {
    public static final String OUTPUT_ROWS = "numOutputRows";
    static final String FILES_READ_BY_SPARK = "files read by Spark";
    public static final String LINES_PARSED_BY_SPARK = "lines parsed by Spark";

    private static final String TIME = "time in Sheaf";
    private static final String PEAK_MEMORY = "peak memory";
    private static final String SPILL_SIZE = "spill size";
    private static final List<ScanMetrics.ScanCounter> SCAN_COUNTERS =
            List.of(ScanMetrics.ScanCounter.ROW_GROUPS_READ, ScanMetrics.ScanCounter.ROW_GROUPS_SKIPPED);

    public static SQLMetric createRowCountMetric(SparkContext sparkContext) {
        return SQLMetrics.createMetric(sparkContext, "number of output rows");
    }

    /** @param buffersRows whether the node buffers rows in memory */
    public static NodeMetrics of(SparkContext sparkContext, boolean isScan, boolean buffersRows) {
        Map<String, SQLMetric> metrics = new HashMap<>();
        metrics.put(OUTPUT_ROWS, createRowCountMetric(sparkContext));
        metrics.put(TIME, SQLMetrics.createNanoTimingMetric(sparkContext, TIME, -1));
        if (buffersRows) {
            Stream.of(PEAK_MEMORY, SPILL_SIZE)
                    .forEach(name -> metrics.put(name, SQLMetrics.createSizeMetric(sparkContext, name, -1)));
        }
        if (isScan) {
            Stream.concat(
                            SCAN_COUNTERS.stream().map(String::valueOf),
                            Stream.of(FILES_READ_BY_SPARK, LINES_PARSED_BY_SPARK))
                    .forEach(name -> metrics.put(name, SQLMetrics.createMetric(sparkContext, name)));
        }
        return new NodeMetrics(metrics);
    }

    public void add(String name, long value) {
        if (byName.get(name) instanceof SQLMetric metric) {
            metric.add(value);
        }
    }

    /** Adds {@code stats}, except the row count, of one of the Sheaf plan nodes that implement this Spark node. */
    void addOperatorStats(QueryProfiler.OperatorStats stats) {
        add(TIME, stats.getNanos());
        add(PEAK_MEMORY, stats.getPeakBytes());
        add(SPILL_SIZE, stats.getSpilledBytes());
        SCAN_COUNTERS.forEach(counter -> add(counter.toString(), stats.getCounter(counter)));
    }
}
