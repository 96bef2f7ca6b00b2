package dev.sheaf.spark;

import static dev.sheaf.spark.SparkTestSession.SPARK;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.concurrent.TimeoutException;
import java.util.stream.Stream;
import org.apache.spark.sql.execution.streaming.runtime.StreamingQueryWrapper;
import org.apache.spark.sql.streaming.StreamingQuery;
import org.apache.spark.sql.streaming.StreamingQueryException;
import org.apache.spark.sql.streaming.StreamingQueryProgress;
import org.apache.spark.sql.streaming.Trigger;
import org.junit.jupiter.api.Test;

/** Micro-batches over the three files of the table {@code t}, one file in each. */
class StreamingTest {
    private record StreamResult(List<String> rows, List<Long> inputRowCounts, Coverage coverage) {}

    @Test
    void runsStatelessMicroBatchesInSheaf() {
        Coverage coverage = assertMatchesSpark(
                "stateless",
                "SELECT id, upper(s), date_trunc('day', ts), us FROM arrivals JOIN u ON id = ref WHERE k > 3",
                "append");
        assertThat(coverage.inSheaf()).contains("SheafScan parquet", "SheafFilter", "SheafBroadcastHashJoin");
        assertThat(coverage.fallbacks()).extracting(Coverage.Fallback::operator).containsOnly("WriteToDataSourceV2");
    }

    @Test
    void statefulOperatorsReadSheafsOutput() {
        Coverage coverage = assertMatchesSpark(
                "stateful", "SELECT k, count(*), sum(price) FROM arrivals WHERE flag GROUP BY k", "complete");
        assertThat(coverage.inSheaf()).contains("SheafScan parquet");
        assertThat(coverage.fallbacks()).contains(new Coverage.Fallback("HashAggregate", "a streaming aggregate"));
    }

    private static Coverage assertMatchesSpark(String name, String sql, String outputMode) {
        SPARK.readStream()
                .schema(SPARK.table("t").schema())
                .option("maxFilesPerTrigger", 1)
                .parquet(SparkTestSession.DIRECTORY.resolve("t").toString())
                .createOrReplaceTempView("arrivals");
        StreamResult expected = SparkTestSession.runWithoutSheaf(() -> runStream(name + "_expected", sql, outputMode));
        StreamResult actual = runStream(name + "_actual", sql, outputMode);
        assertThat(actual.rows()).isNotEmpty().isEqualTo(expected.rows());
        assertThat(actual.inputRowCounts()).containsExactly(3000L, 3000L, 3000L).isEqualTo(expected.inputRowCounts());
        return actual.coverage();
    }

    private static StreamResult runStream(String name, String sql, String outputMode) {
        try {
            StreamingQuery query = SPARK.sql(sql)
                    .writeStream()
                    .format("memory")
                    .queryName(name)
                    .outputMode(outputMode)
                    .option(
                            "checkpointLocation",
                            SparkTestSession.DIRECTORY.resolve(name).toString())
                    .trigger(Trigger.AvailableNow())
                    .start();
            query.awaitTermination();
            return new StreamResult(
                    SparkTestSession.collectRows(SPARK.table(name), false),
                    Stream.of(query.recentProgress())
                            .map(StreamingQueryProgress::numInputRows)
                            .toList(),
                    Coverage.of(((StreamingQueryWrapper) query)
                            .streamingQuery()
                            .lastExecution()
                            .executedPlan()));
        } catch (TimeoutException | StreamingQueryException e) {
            throw new AssertionError("the stream " + name + " failed", e);
        }
    }
}
