package dev.sheaf.spark;

import static dev.sheaf.spark.SparkTestSession.SPARK;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sheaf.spark.execution.SheafTaskContext;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.apache.spark.SparkEnv;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class MemoryTest {
    @BeforeAll
    static void writeTable() {
        SPARK.sql("SELECT id, xxhash64(id) AS v, concat(repeat('x', 250), id) AS s FROM range(0, 300000, 1, 2)")
                .write()
                .parquet(SparkTestSession.DIRECTORY.resolve("big").toString());
        SPARK.read()
                .parquet(SparkTestSession.DIRECTORY.resolve("big").toString())
                .createOrReplaceTempView("big");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "SELECT count(*), sum(n) FROM (SELECT s, count(*) AS n FROM big GROUP BY s)",
                "SELECT /*+ MERGE(a) */ count(*), count_if(a.s = b.s) FROM big a JOIN big b ON a.v = b.v",
                "SELECT count(*), count_if(before < v OR before IS NULL AND s > '') FROM (SELECT v, s, lag(v) OVER (ORDER BY v) AS before FROM big)"
            })
    void spillsWhenSparkMemoryPoolIsExceeded(String sql) {
        Dataset<Row> query = SparkTestSession.runWithSettings(
                Map.of("spark.sql.shuffle.partitions", "1"),
                () -> SparkTestSession.assertMatchesSpark(sql, List.of("300000|300000")));
        assertThat(SparkTestSession.sumMetric(query, "Sheaf", "spill size")).isPositive();
        assertThat(SparkEnv.get().memoryManager().executionMemoryUsed()).isZero();
    }

    @Test
    void killedTaskReleasesAllMemory() throws InterruptedException {
        CompletableFuture<Object> longRunningQuery = CompletableFuture.supplyAsync(() -> SPARK.sql(
                        "SELECT /*+ BROADCAST(b) */ max(a.v ^ b.v) FROM big a, big b WHERE a.v % (b.id + 1) > 0")
                .collect());
        while (SparkEnv.get().memoryManager().executionMemoryUsed() < 12 << 20
                || SheafTaskContext.getUsedBytes() < 4 << 20) {
            assertThat(longRunningQuery).isNotDone();
            Thread.sleep(10);
        }
        SPARK.sparkContext().cancelAllJobs();
        assertThatThrownBy(longRunningQuery::join).hasMessageContaining("cancel");
        for (int attempt = 0;
                attempt < 6000
                        && SheafTaskContext.getUsedBytes()
                                        + SparkEnv.get().memoryManager().executionMemoryUsed()
                                > 0;
                attempt++) {
            Thread.sleep(10);
        }
        assertThat(SheafTaskContext.getUsedBytes()).isZero();
        assertThat(SparkEnv.get().memoryManager().executionMemoryUsed()).isZero();
    }
}
