package dev.sheaf.spark;

import static dev.sheaf.spark.SparkTestSession.SPARK;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.stream.Collectors;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.api.java.UDF1;
import org.apache.spark.sql.api.java.UDF2;
import org.apache.spark.sql.functions;
import org.apache.spark.sql.types.DataTypes;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** UDFs and non-deterministic expressions run in Sheaf's operators, on the rows on which Spark evaluates them. */
class UdfTest {
    private static final Queue<String> CALLS = new ConcurrentLinkedQueue<>();

    @BeforeAll
    static void registerFunctions() {
        UDF1<Object, Long> textLength = value -> {
            CALLS.add(String.valueOf(value));
            return value == null || value.hashCode() % 7 == 0
                    ? null
                    : Long.valueOf(value.toString().length());
        };
        SPARK.udf().register("traced", textLength, DataTypes.LongType);
        SPARK.udf()
                .register(
                        "traced_volatile",
                        functions.udf(textLength, DataTypes.LongType).asNondeterministic());
        SPARK.udf()
                .register(
                        "words",
                        (UDF1<String, List<String>>) text -> text == null ? null : List.of(text.split(" ", -1)),
                        DataTypes.createArrayType(DataTypes.StringType));
        SPARK.udf().register("inverse", (UDF1<Integer, Integer>) value -> 100 / value, DataTypes.IntegerType);
        SPARK.udf().register("joined", (UDF2<Object, Object, String>) (a, b) -> a + "é" + b, DataTypes.StringType);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "SELECT traced(s), traced_volatile(k), traced_volatile(k), traced_volatile('constant') FROM t WHERE k > 10",
                "SELECT traced(upper(s)) * price, v + traced(id), traced(d) / k, traced(traced(wide)) FROM t WHERE k <> 0",
                "SELECT CASE WHEN k < 3 THEN traced(s) WHEN traced(day) > 0 THEN traced_volatile(id) END FROM t",
                "SELECT coalesce(v, traced(k), traced(s), 0), coalesce(traced_volatile(id), traced(f)) FROM t",
                "SELECT flag OR traced(id) > 2, k > 4 AND traced(s) > 9, try_add(traced(v), 9223372036854775805) FROM t",
                "SELECT struct(id, traced(s)), transform(array(k, tiny), x -> traced(x)), traced(struct(id, s)) FROM t",
                "SELECT words(s)[0], size(words(s)), word FROM t LATERAL VIEW explode(words(s)) AS word WHERE traced(word) > 2",
                "SELECT id FROM t WHERE k > 9 AND traced(s) > 12",
                "SELECT id FROM t WHERE traced_volatile(id) > 3 AND k = 2",
                "SELECT traced(k), sum(traced(s)), max(traced(id)), count(*) FILTER (WHERE traced(v) > 3) FROM t GROUP BY 1",
                "SELECT id, uid FROM t JOIN u ON k = uk AND traced(id) < uid - 50",
                "SELECT /*+ MERGE(u) */ id, uid FROM t FULL JOIN u ON id = ref AND traced(s) > uid",
                "SELECT n, us FROM (SELECT id, traced_volatile(id) AS n FROM t) JOIN u ON id = ref",
                "SELECT joined(ts, price), joined(day, flag), joined(tiny, wide), joined(f, NULL), traced(id) FROM t"
            })
    void callsUdfsWithTheSameArgumentsAsSpark(String sql) {
        assertThat(Coverage.of(assertSameCalls(sql)).fallbacks()).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "SELECT traced(id) FROM t WHERE k = 1 LIMIT 5",
                "SELECT id FROM t WHERE traced(id) > 1 LIMIT 5",
                "SELECT uid FROM u LEFT SEMI JOIN t ON k = uk AND traced(uid + k) > 0",
                "SELECT k, count(v, traced(id)) FROM t GROUP BY k",
                "SELECT k, max(traced(id)) FILTER (WHERE flag) FROM t GROUP BY k"
            })
    void fallsBackWhereSparkSkipsCalls(String sql) {
        assertThat(Coverage.of(assertSameCalls(sql)).toString()).contains("calls of a UDF");
    }

    /** Sheaf makes the calls of Spark's generated code, which is Spark's default but not the test session's. */
    private static Dataset<Row> assertSameCalls(String sql) {
        return SparkTestSession.runWithSettings(
                Map.of("spark.sql.codegen.wholeStage", "true"), () -> compareCalls(sql));
    }

    private static Dataset<Row> compareCalls(String sql) {
        CALLS.clear();
        List<String> expectedRows =
                SparkTestSession.runWithoutSheaf(() -> SparkTestSession.collectRows(SPARK.sql(sql), false));
        Map<String, Long> expectedCalls = drainCallCounts();
        Dataset<Row> query = SparkTestSession.assertMatchesSpark(sql, expectedRows);
        Map<String, Long> actualCalls = drainCallCounts();
        assertThat(actualCalls.values().stream().mapToLong(Long::longValue).sum())
                .as(sql)
                .isEqualTo(expectedCalls.values().stream()
                        .mapToLong(Long::longValue)
                        .sum());
        assertThat(actualCalls).isNotEmpty().isEqualTo(expectedCalls);
        return query;
    }

    private static Map<String, Long> drainCallCounts() {
        Map<String, Long> counts = CALLS.stream().collect(Collectors.groupingBy(call -> call, Collectors.counting()));
        CALLS.clear();
        return counts;
    }

    @Test
    void checksForNullBeforeAUdfAsGeneratedCodeDoes() {
        assertSameCalls("SELECT id FROM t WHERE traced_volatile(k) > 1 AND k IS NOT NULL");
    }

    @Test
    void raisesSparksErrorOnlyForRowsThatReachTheUdf() {
        SparkTestSession.assertMatchesSpark(
                "SELECT inverse(k), if(tiny = 0, 0, inverse(int(tiny))) FROM t WHERE k > 0");
        Throwable failure = catchThrowable(
                () -> SPARK.sql("SELECT inverse(k) + 1 FROM t WHERE k < 3").collectAsList());
        assertThat(SparkTestSession.getErrorCondition(failure)).isEqualTo("FAILED_EXECUTE_UDF");
        assertThat(failure).hasRootCauseInstanceOf(ArithmeticException.class).hasMessageNotContaining("Sheaf");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "SELECT id, rand(1), randn(2) * 2, if(flag, rand(1), 0), monotonically_increasing_id(), spark_partition_id() FROM t",
                "SELECT id FROM t WHERE k > 2 AND rand(3) < 0.5 AND tiny > 0",
                "SELECT r, us FROM (SELECT id, rand(4) AS r FROM t) JOIN u ON id = ref",
                "SELECT monotonically_increasing_id(), id FROM t UNION ALL SELECT monotonically_increasing_id(), uid FROM u"
            })
    void nonDeterministicExpressionsGiveSparksSequences(String sql) {
        assertThat(Coverage.of(SparkTestSession.assertMatchesSpark(sql)).fallbacks())
                .isEmpty();
    }

    @Test
    void generatedIdsAreUniqueBelowACoalesce() {
        assertThat(SPARK.sql("SELECT monotonically_increasing_id() FROM t")
                        .coalesce(1)
                        .distinct()
                        .count())
                .isEqualTo(9000);
    }
}
