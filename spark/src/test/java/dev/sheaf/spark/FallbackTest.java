package dev.sheaf.spark;

import static dev.sheaf.spark.SparkTestSession.SPARK;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sheaf.spark.convert.ScalaConverters;
import java.util.List;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.catalyst.expressions.objects.StaticInvoke;
import org.apache.spark.sql.types.DataTypes;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import scala.Option;

public class FallbackTest {
    private static final String UNSUPPORTED_REASON = "the user's function FallbackTest";

    /** Unlike a UDF, a static method of the user's cannot be called inside a Sheaf operator. */
    @BeforeAll
    static void registerUnsupportedFunction() {
        SPARK.sessionState()
                .functionRegistry()
                .createOrReplaceTempFunction(
                        "same",
                        arguments -> new StaticInvoke(
                                FallbackTest.class,
                                DataTypes.LongType,
                                "identity",
                                arguments,
                                ScalaConverters.toSeq(List.of()),
                                true,
                                false,
                                true,
                                Option.empty()),
                        "java_udf");
    }

    public static long identity(long value) {
        return value;
    }

    @Test
    void onlyTheUnsupportedOperatorFallsBack() {

        Dataset<Row> query = SparkTestSession.assertMatchesSpark(
                "SELECT uk, sum(v) FROM t JOIN u ON k = uk WHERE same(id) < 100 AND id > 3 GROUP BY uk");
        Coverage coverage = Coverage.of(query);
        assertThat(coverage.fallbacks()).contains(new Coverage.Fallback("Filter", UNSUPPORTED_REASON));
        assertThat(coverage.inSheaf()).contains("SheafScan parquet", "SheafBroadcastHashJoin", "SheafHashAggregate");
        assertThat(coverage.share()).isBetween(0.7, 0.99);
        assertThat(SparkTestSession.sumMetric(query, "SheafScan", "row groups read"))
                .isPositive();
    }

    @Test
    void sparkJoinsAndAggregatesReadSheafExchanges() {

        for (String hint : List.of("BROADCAST", "MERGE")) {
            Dataset<Row> query = SparkTestSession.assertMatchesSpark(
                    "SELECT /*+ " + hint + "(u) */ id, us FROM t JOIN u ON k = uk AND same(id + uid) < 50");
            assertThat(SparkTestSession.getPlanText(query))
                    .containsPattern("Sheaf\\w*Exchange")
                    .containsPattern("\\) \\w+Join|- (Broadcast|Sort)\\w+Join");
        }
        assertThat(Coverage.of(SparkTestSession.assertMatchesSpark(
                                "SELECT k, same(sum(v)), sum(wide), avg(price), stddev(d), last(k) FROM t GROUP BY k"))
                        .fallbacks())
                .hasSize(1);
        assertThat(Coverage.of(SparkTestSession.assertMatchesSpark(
                                "SELECT k, sum(same(id)), sum(wide), avg(price), stddev(d), last(k) FROM t GROUP BY k"))
                        .inSheaf())
                .contains("SheafHashAggregate");
    }

    @Test
    void reportsFallbackExpressions() {
        Coverage coverage = Coverage.of(
                SparkTestSession.assertMatchesSpark("SELECT initcap(s),  regexp_extract(s, '(\\\\d+)$') FROM t"));
        assertThat(coverage.fallbacks()).isEmpty();
        assertThat(coverage.toString()).contains("Spark's code computes: initcap, regexp_extract");
    }

    @Test
    void simpleRegexesRunInSheaf() {
        String text = "concat(us, ' ', lower(hex(ref * 977)), '.', uk)";
        for (String arguments :
                List.of("'([a-f]+)[0-9]', 1", "'^u(3|[^ 4]*) (\\\\d)|b', 2", "'(\\\\w?)\\\\.(1)|(a*)', 0")) {
            Dataset<Row> query = SparkTestSession.assertMatchesSpark(
                    "SELECT uid, regexp_extract(" + text + ", " + arguments + ") FROM u");
            assertThat(Coverage.of(query).toString()).doesNotContain("regexp_extract");
        }
    }

    @Test
    void estimatesCoverageBeforeExecution() {
        assertThat(Coverage.of(SPARK.sql("SELECT k, mode(v) FROM t GROUP BY k")).toString())
                .startsWith("1 of 4 operators")
                .contains("ObjectHashAggregate runs in Spark: the aggregate mode");
    }

    @Test
    void canBeDisabled() {
        Dataset<Row> query = SPARK.sql("SELECT k, sum(v) FROM t GROUP BY k");
        SparkTestSession.runWithoutSheaf(query::collectAsList);
        assertThat(SparkTestSession.getPlanText(query)).doesNotContain("Sheaf");
        assertThat(Coverage.of(query).toString()).startsWith("0 of").contains("spark.sheaf.enabled is false");
    }

    @Test
    void cachedRelationsAndFileMetadataFallBack() {
        Dataset<Row> cached =
                SPARK.sql("SELECT k, sum(v) AS total FROM t GROUP BY k").cache();
        cached.createOrReplaceTempView("cached");
        SparkTestSession.assertMatchesSpark("SELECT us, sum(total) FROM cached JOIN u ON k = uk GROUP BY us");
        cached.unpersist();
        SparkTestSession.assertMatchesSpark("SELECT input_file_name(), count(*) FROM t GROUP BY 1");
        SparkTestSession.assertMatchesSpark("SELECT _metadata.row_index, _metadata.file_name FROM parquet.`"
                + SparkTestSession.DIRECTORY.resolve("u") + "`");
    }
}
