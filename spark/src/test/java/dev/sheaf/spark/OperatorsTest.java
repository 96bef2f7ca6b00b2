package dev.sheaf.spark;

import static dev.sheaf.spark.SparkTestSession.SPARK;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.execution.ExplainMode;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Each query returns the same rows as unmodified Spark, with all operators in Sheaf, under each planner configuration.
 */
class OperatorsTest {
    private static final List<Map<String, String>> SETTINGS = List.of(
            Map.of(),
            Map.of(
                    "spark.sql.autoBroadcastJoinThreshold",
                    "-1",
                    "spark.sql.adaptive.coalescePartitions.enabled",
                    "false"),
            Map.of("spark.sql.adaptive.enabled", "false", "spark.sql.ansi.enabled", "false"));

    static Stream<String> queries() {
        return """
                SELECT * FROM t WHERE v > 500 AND s LIKE '%é1%' OR k IS NULL
                SELECT count(*), count(k, v), sum(v), sum(price), sum(wide), avg(price), avg(wide), avg(k), avg(d), min(s), max(f), min(ts) FROM t
                SELECT count(*), sum(v), sum(wide), avg(wide), min(s), stddev(d), first(k) FROM t WHERE id * 2 = 1
                SELECT k, f, count(*), sum(price) FILTER (WHERE flag), max(s), min(bytes), max(flag), stddev(d), var_pop(v) FROM t GROUP BY k, f
                SELECT k, count(DISTINCT s), sum(wide), avg(v), var_samp(d) FROM t GROUP BY k
                SELECT day, count(DISTINCT s), sum(DISTINCT k), count(*) FROM t GROUP BY day
                SELECT k, flag, grouping(k), sum(v) FROM t GROUP BY ROLLUP (k, flag)
                SELECT id, first(s), last(v, true), first(k, true) FROM t GROUP BY id
                SELECT DISTINCT wide % 1 = 0, bytes, ts < TIMESTAMP '2020-10-01', k, k FROM t
                SELECT id, uid FROM t JOIN u ON k = uk AND v > uid * 15
                SELECT id, uid, us FROM t LEFT JOIN u ON id = ref AND k < uk
                SELECT id, uid, s FROM u LEFT JOIN t ON id = ref AND k < uk
                SELECT id, uid FROM t FULL JOIN u ON id = ref AND flag
                SELECT /*+ SHUFFLE_HASH(u) */ id, uid FROM u FULL JOIN t ON id = ref AND k <=> uk
                SELECT uid FROM u WHERE EXISTS (SELECT * FROM t WHERE k = uk AND id < uid)
                SELECT uid FROM u WHERE NOT EXISTS (SELECT * FROM t WHERE k = uk AND id < uid)
                SELECT id FROM t WHERE k NOT IN (SELECT uk FROM u WHERE uk > 6)
                SELECT id FROM t WHERE k NOT IN (SELECT uk FROM u) OR id < 3
                SELECT id FROM t WHERE v < -990 OR EXISTS (SELECT * FROM u WHERE ref = id)
                SELECT /*+ BROADCAST(u) */ id, uid FROM t LEFT JOIN u ON id < uid AND k > uk WHERE id < 200
                SELECT a.id, b.id FROM t a JOIN t b ON a.f = b.f AND a.s = b.s AND a.price = b.price
                SELECT k, s FROM t WHERE flag UNION ALL SELECT uk, us FROM u UNION ALL SELECT max(uk), min(us) FROM u
                SELECT k, count(*) FROM (SELECT k FROM t GROUP BY k UNION ALL SELECT uk FROM u GROUP BY uk) GROUP BY k
                SELECT k FROM t INTERSECT SELECT uk FROM u
                SELECT s, f, id FROM t ORDER BY s DESC NULLS FIRST, f, id
                SELECT wide, id FROM t ORDER BY wide DESC LIMIT 20 OFFSET 5
                SELECT sum(v) FROM (SELECT v FROM t ORDER BY v * 2, id LIMIT 100)
                SELECT count(*) FROM (SELECT * FROM t LIMIT 5000 OFFSET 4500)
                SELECT id FROM t WHERE v > (SELECT avg(v) + 900 FROM t) AND k = (SELECT max(uk) - 9 FROM u)
                SELECT id, rank() OVER w, dense_rank() OVER w, percent_rank() OVER w, cume_dist() OVER w, sum(price) OVER w, avg(wide) OVER w FROM t WINDOW w AS (PARTITION BY k ORDER BY f DESC)
                SELECT id, row_number() OVER w, ntile(7) OVER w, lag(s, 2, 'x') OVER w, lead(v) OVER w, lag(k, -1) OVER w, lag(k) IGNORE NULLS OVER w, nth_value(v, 3) OVER w FROM t WINDOW w AS (PARTITION BY day ORDER BY id)
                SELECT id, max(s) OVER w, count(v) OVER w, first(k, true) OVER w, last(k) OVER w, stddev(v) OVER w FROM t WINDOW w AS (PARTITION BY flag ORDER BY id ROWS BETWEEN 3 PRECEDING AND 1 PRECEDING)
                SELECT id, sum(v) OVER (ORDER BY k DESC RANGE BETWEEN 2 PRECEDING AND 1 FOLLOWING), count(*) OVER (PARTITION BY k ORDER BY day RANGE 3 PRECEDING), min(v) OVER () FROM t WHERE id < 500
                SELECT * FROM (SELECT k, v, rank() OVER (PARTITION BY k ORDER BY v) AS r FROM t) WHERE r <= 3
                SELECT spark_key, count(*) FROM (SELECT /*+ REPARTITION_BY_RANGE(3, s) */ s AS spark_key FROM t) GROUP BY 1
                """.lines();
    }

    @ParameterizedTest
    @MethodSource("queries")
    void runsInSheaf(String sql) {
        List<String> expected = SparkTestSession.runWithoutSheaf(
                () -> SparkTestSession.collectRows(SPARK.sql(sql), SparkTestSession.isOrdered(sql)));
        assertThat(expected).isNotEmpty();
        for (Map<String, String> settings : SETTINGS) {
            Coverage coverage = SparkTestSession.runWithSettings(
                    settings, () -> Coverage.of(SparkTestSession.assertMatchesSpark(sql, expected)));
            assertThat(coverage.fallbacks()).as("%s with %s", sql, settings).isEmpty();
        }
    }

    @Test
    void hashPartitioningMatchesSpark() {
        SparkTestSession.assertMatchesSpark(
                "SELECT id, spark_partition_id() FROM (SELECT /*+ REPARTITION(7, k, s, wide, f, price, tiny, flag, ts) */ * FROM t)");
    }

    @Test
    void preservesRequiredOutputOrdering() {
        Dataset<Row> query = SparkTestSession.runWithSettings(
                Map.of("spark.sql.adaptive.enabled", "false"),
                () -> SparkTestSession.assertMatchesSpark(
                        "SELECT /*+ MERGE(u) */ k FROM t JOIN u ON k = uk SORT BY k"));
        assertThat(SparkTestSession.getPlanText(query))
                .contains("SheafSortMergeJoin")
                .containsOnlyOnce("SheafSort ");
        SparkTestSession.assertMatchesSpark(
                "SELECT /*+ MERGE(u) */ k, max_by(id, id), collect_set(flag)[0] IS NULL FROM t JOIN u ON k = uk GROUP BY k");
    }

    @Test
    void aSkewedPartitionIsSplit() {
        SparkTestSession.createTable(
                "skewed", "SELECT if(id % 10 = 0, id % 17, 1) AS k, xxhash64(id) AS v FROM range(0, 40000, 1, 4)");
        Map<String, String> settings = Map.of(
                "spark.sql.autoBroadcastJoinThreshold", "-1",
                "spark.sql.files.maxPartitionBytes", "100k",
                "spark.sql.adaptive.skewJoin.skewedPartitionThresholdInBytes", "10k",
                "spark.sql.adaptive.advisoryPartitionSizeInBytes", "10k");
        Dataset<Row> query = SparkTestSession.runWithSettings(
                settings,
                () -> SparkTestSession.assertMatchesSpark(
                        "SELECT count(*), sum(v % 100), sum(uid) FROM skewed LEFT JOIN u ON k = uk"));
        assertThat(SparkTestSession.getPlanText(query)).contains("SheafSortMergeJoin(skew=true)");
    }

    @Test
    void sumOverflowMatchesSpark() {
        SparkTestSession.createTable(
                "huge",
                "SELECT 9223372036854775807 - id AS n, CAST(repeat('9', 38) AS DECIMAL(38,0)) AS d, id % 2 AS k FROM range(0, 8, 1, 2)");
        SparkTestSession.runWithSettings(
                Map.of("spark.sql.ansi.enabled", "false"),
                () -> SparkTestSession.assertMatchesSpark(
                        "SELECT k, sum(n), sum(d), avg(d), max(n + 9) FROM huge GROUP BY k"));
        for (String call : List.of("sum(n)", "sum(d)", "avg(d)", "max(n + 9)", "max(n / k)")) {
            Supplier<String> error =
                    () -> SparkTestSession.getErrorCondition(org.assertj.core.api.Assertions.catchThrowable(
                            () -> SPARK.sql("SELECT " + call + " FROM huge").collect()));
            assertThat(error.get())
                    .as(call)
                    .isEqualTo(SparkTestSession.runWithoutSheaf(error))
                    .matches("[A-Z_.]+");
        }
    }

    @Test
    void nodesReportRowCountMetrics() {
        Dataset<Row> query = SparkTestSession.assertMatchesSpark(
                "SELECT uk, count(*) FROM t JOIN u ON id = ref WHERE id < 3000 GROUP BY uk");
        assertThat(SparkTestSession.sumMetric(query, "SheafBroadcastHashJoin", "numOutputRows"))
                .isEqualTo(60);
        assertThat(SparkTestSession.sumMetric(query, "SheafScan", "row groups skipped"))
                .isEqualTo(2);
        assertThat(query.queryExecution().explainString(ExplainMode.fromString("formatted")))
                .contains(") SheafBroadcastHashJoin", "Left keys");
    }
}
