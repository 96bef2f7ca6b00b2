package dev.sheaf.spark;

import static dev.sheaf.spark.SparkTestSession.SPARK;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.spark.MapOutputTrackerMaster;
import org.apache.spark.ShuffleDependency;
import org.apache.spark.SparkEnv;
import org.apache.spark.TaskContext;
import org.apache.spark.api.java.function.MapPartitionsFunction;
import org.apache.spark.rdd.RDD;
import org.apache.spark.shuffle.FetchFailedException;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Encoders;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.api.java.UDF1;
import org.apache.spark.sql.functions;
import org.apache.spark.sql.types.DataTypes;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A shuffle's output is lost after some of the tasks that read it have finished. */
class StageRetryTest {
    private static final int ROW_COUNT = 40_000;

    private static final AtomicBoolean OUTPUT_LOST = new AtomicBoolean();
    private static final AtomicInteger FIRST_PARTITION_RUNS = new AtomicInteger();

    @BeforeAll
    static void createInput() {
        SPARK.udf()
                .register(
                        "reverse_on_retry",
                        (UDF1<Long, Long>) id -> OUTPUT_LOST.get() ? id ^ 7 : id,
                        DataTypes.LongType);
        SparkTestSession.createTable("retry_ids", "SELECT id FROM range(0, " + ROW_COUNT + ", 1, 4)");
        SPARK.table("retry_ids")
                .selectExpr("reverse_on_retry(id) AS id")
                .selectExpr("id", "repeat('x', id % 20) AS text", "array(id % 9, NULL) AS items")
                .createOrReplaceTempView("unstable_order");
    }

    @BeforeEach
    void resetCounters() {
        OUTPUT_LOST.set(false);
        FIRST_PARTITION_RUNS.set(0);
    }

    @ParameterizedTest
    @ValueSource(strings = {"key", "xxhash64(key)", "xxhash64(key) / 3", "CAST(xxhash64(key) AS DECIMAL(30, 2))"})
    void rerunsConsumersIfARetriedMapTaskGivesOtherRows(String key) {
        Dataset<Row> shuffled = SPARK.range(0, ROW_COUNT, 1, 4)
                .selectExpr("java_method('java.util.UUID', 'randomUUID') AS key")
                .groupBy(functions.expr(key))
                .count();
        assertThat(countWithLostOutput(shuffled)).isEqualTo(ROW_COUNT);
        assertThat(FIRST_PARTITION_RUNS).hasValue(2);
    }

    @Test
    void keepsFinishedConsumersIfARetriedMapTaskGivesTheSameRowsInAnotherOrder() {
        Dataset<Row> shuffled = SPARK.range(0, ROW_COUNT, 1, 4)
                .selectExpr("reverse_on_retry(id) AS id")
                .selectExpr("id", "repeat('x', id % 20) AS text", "nullif(id % 3, 0) = 1 AS flag", "id / 7 AS ratio")
                .distinct();
        assertThat(countWithLostOutput(shuffled)).isEqualTo(ROW_COUNT);
        assertThat(FIRST_PARTITION_RUNS).hasValue(1);
    }

    /** Each kind of shuffle reads rows that a retry produces in another order. No row may be lost or repeated. */
    @ParameterizedTest
    @ValueSource(
            strings = {
                "REPARTITION(5)",
                "REPARTITION(5, text)",
                "REPARTITION(5, items)",
                "REPARTITION_BY_RANGE(5, text, id)"
            })
    void givesEachRowOnceAfterAMapOutputIsLost(String hint) {
        assertEachRowIsReadOnce(SPARK.sql("SELECT /*+ " + hint + " */ * FROM unstable_order"));
        assertThat(FIRST_PARTITION_RUNS).hasValue(1);
    }

    @Test
    void givesEachRowOnceAfterTheInputOfASinglePartitionIsLost() {
        assertEachRowIsReadOnce(SPARK.table("unstable_order").repartition(1));
    }

    @Test
    void rerunsConsumersOfAnUnsortedRoundRobinShuffle() {
        SparkTestSession.runWithSettings(Map.of("spark.sql.execution.sortBeforeRepartition", "false"), () -> {
            assertEachRowIsReadOnce(SPARK.table("unstable_order").repartition(5));
            return true;
        });
        assertThat(FIRST_PARTITION_RUNS).hasValue(2);
    }

    @Test
    void roundRobinPartitionsHaveSparksSizes() {
        for (String query : List.of("* FROM t", "flag FROM t", "1 FROM u", "map(k, array(f)) FROM t WHERE k = 1")) {
            Dataset<Row> sizes = SparkTestSession.assertMatchesSpark(
                    "SELECT spark_partition_id(), count(*) FROM (SELECT /*+ REPARTITION(7) */ " + query
                            + ") GROUP BY 1");
            assertThat(SparkTestSession.getPlanText(sizes)).contains("SheafExchange RoundRobinPartitioning(7)");
        }
        SparkTestSession.assertMatchesSpark("SELECT /*+ REPARTITION(3) */ *, map(id, array(f)) FROM t");
    }

    private static void assertEachRowIsReadOnce(Dataset<Row> shuffled) {
        Row totals = readWithLostOutput(shuffled, "count(*)", "count(DISTINCT value)");
        assertThat(List.of(totals.getLong(0), totals.getLong(1))).containsOnly((long) ROW_COUNT);
    }

    private static long countWithLostOutput(Dataset<Row> shuffled) {
        return readWithLostOutput(shuffled, "count(*)").getLong(0);
    }

    /** Computes {@code aggregates} over {@code value}, which is the text of the first column of {@code shuffled}. */
    private static Row readWithLostOutput(Dataset<Row> shuffled, String... aggregates) {
        return SparkTestSession.runWithSettings(Map.of("spark.sql.adaptive.enabled", "false"), () -> {
            assertThat(SparkTestSession.getPlanText(shuffled))
                    .contains("SheafExchange")
                    .doesNotContain("- Exchange");
            RDD<Row> rows = shuffled.rdd();
            int shuffleId = findShuffleId(rows);
            int lastPartition = rows.getNumPartitions() - 1;
            Row result = SPARK.createDataFrame(rows, shuffled.schema())
                    .mapPartitions(
                            (MapPartitionsFunction<Row, String>)
                                    partition -> readRows(partition, shuffleId, lastPartition),
                            Encoders.STRING())
                    .selectExpr(aggregates)
                    .collectAsList()
                    .getFirst();
            assertThat(OUTPUT_LOST).isTrue();
            return result;
        });
    }

    private static int findShuffleId(RDD<?> rdd) {
        return rdd.dependencies().head() instanceof ShuffleDependency<?, ?, ?> shuffle
                ? shuffle.shuffleId()
                : findShuffleId(rdd.dependencies().head().rdd());
    }

    private static Iterator<String> readRows(Iterator<Row> rows, int shuffleId, int lastPartition)
            throws FetchFailedException {
        int partition = TaskContext.getPartitionId();
        if (partition == lastPartition && OUTPUT_LOST.compareAndSet(false, true)) {
            // A failure that names the executor would also drop the consumers' own output, and so rerun them in any
            // case.
            ((MapOutputTrackerMaster) SparkEnv.get().mapOutputTracker())
                    .unregisterMapOutput(
                            shuffleId, 0, SparkEnv.get().blockManager().shuffleServerId());
            throw new FetchFailedException(null, shuffleId, 0, 0, partition, "injected", null);
        }
        if (partition == 0) {
            FIRST_PARTITION_RUNS.incrementAndGet();
        }
        List<String> values = new ArrayList<>();
        rows.forEachRemaining(row -> values.add(String.valueOf(row.get(0))));
        return values.iterator();
    }
}
