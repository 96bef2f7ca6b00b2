package dev.sheaf.spark;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sheaf.spark.convert.ScalaConverters;
import dev.sheaf.spark.execution.SheafTaskContext;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.spark.SparkThrowable;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.adaptive.AdaptiveSparkPlanExec;
import org.apache.spark.sql.execution.adaptive.QueryStageExec;
import scala.jdk.javaapi.CollectionConverters;

/**
 * The Spark application shared by all tests. It has the plugin, a small memory pool, and a table of edge-case values.
 */
final class SparkTestSession {
    static final Path DIRECTORY = createTempDirectory();

    static final SparkSession SPARK = SparkSession.builder()
            .master("local[2]")
            .config("spark.plugins", SheafPlugin.class.getName())
            .config("spark.ui.enabled", false)
            .config("spark.driver.host", "127.0.0.1")
            .config("spark.memory.offHeap.enabled", true)
            .config("spark.memory.offHeap.size", "96m")
            .config("spark.buffer.pageSize", "1m")
            .config("spark.unsafe.exceptionOnMemoryLeak", true)
            .config("spark.sql.shuffle.partitions", 5)
            .config("spark.sql.codegen.wholeStage", false)
            .config("spark.sql.warehouse.dir", DIRECTORY.resolve("warehouse").toString())
            .getOrCreate();

    static {
        SPARK.sparkContext().setLogLevel("OFF");
        createTable("t", """
                SELECT id, CAST(nullif(id % 13, 5) AS INT) AS k, CAST(id % 200 - 100 AS TINYINT) AS tiny,
                       nullif(xxhash64(id) % 1000, 7) AS v, nullif(concat('name ', repeat('é', id % 11), id % 37), 'name 0') AS s,
                       CAST(nullif(id % 97, 3) * 1.25 AS DECIMAL(9,2)) AS price, CAST(xxhash64(id, 1) / 7 AS DECIMAL(30,4)) AS wide,
                       element_at(array(0.0D, -0.0D, double('NaN'), 1.5D, NULL, -2D), CAST(id % 6 + 1 AS INT)) AS f,
                       id % 64 / 4 AS d, date_add(DATE '2020-02-20', CAST(id % 40 AS INT)) AS day,
                       timestamp_seconds(1600000000 + id * 3000) AS ts, id % 3 = 0 AS flag, CAST(string(id % 5) AS BINARY) AS bytes
                FROM range(0, 9000, 1, 3)""");
        createTable(
                "u",
                "SELECT id AS uid, CAST(nullif(id % 17, 2) AS INT) AS uk, concat('u', id % 7) AS us, id * 37 % 9100 AS ref FROM range(0, 60, 1, 2)");
    }

    private SparkTestSession() {}

    private static Path createTempDirectory() {
        try {
            return Files.createTempDirectory(Files.createDirectories(Path.of("target")), "tables ")
                    .toAbsolutePath();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /**
     * Writes the result of {@code sql} with Sheaf disabled, registers the files as the view {@code name}, and returns
     * their path.
     */
    static String createTable(String name, String sql, String... partitionBy) {
        String path = DIRECTORY.resolve(name).toString();
        runWithoutSheaf(() -> {
            SPARK.sql(sql).write().mode("overwrite").partitionBy(partitionBy).parquet(path);
            return path;
        });
        SPARK.read().parquet(path).createOrReplaceTempView(name);
        return path;
    }

    static <T> T runWithoutSheaf(Supplier<T> action) {
        return runWithSettings(Map.of("spark.sheaf.enabled", "false"), action);
    }

    static <T> T runWithSettings(Map<String, String> settings, Supplier<T> action) {
        Map<String, String> previousSettings =
                CollectionConverters.asJava(SPARK.conf().getAll());
        settings.forEach(SPARK.conf()::set);
        try {
            return action.get();
        } finally {
            for (String name : settings.keySet()) {
                if (previousSettings.get(name) instanceof String value) {
                    SPARK.conf().set(name, value);
                } else {
                    SPARK.conf().unset(name);
                }
            }
        }
    }

    /** The rows as text, with doubles rounded to nine significant digits. They are sorted unless {@code ordered}. */
    static List<String> collectRows(Dataset<Row> query, boolean ordered) {
        Stream<String> rows = query.collectAsList().stream()
                .map(row -> CollectionConverters.asJava(row.toSeq()).stream()
                        .map(value -> value instanceof Double doubleValue
                                ? String.format(Locale.ROOT, "%.9g", doubleValue + 0.0)
                                : value instanceof byte[] bytes ? Arrays.toString(bytes) : String.valueOf(value))
                        .collect(Collectors.joining("|")));
        return (ordered ? rows : rows.sorted()).toList();
    }

    static boolean isOrdered(String sql) {
        return sql.matches("(?s).*(ORDER|SORT) BY [^()]*");
    }

    /**
     * Asserts that {@code sql} returns the same rows as with Sheaf disabled and leaks no memory. Returns the executed
     * query.
     */
    static Dataset<Row> assertMatchesSpark(String sql) {
        return assertMatchesSpark(sql, runWithoutSheaf(() -> collectRows(SPARK.sql(sql), isOrdered(sql))));
    }

    static Dataset<Row> assertMatchesSpark(String sql, List<String> expected) {
        Dataset<Row> query = SPARK.sql(sql);
        assertThat(collectRows(query, isOrdered(sql)))
                .as(() -> sql + "\n" + getPlanText(query))
                .isEqualTo(expected);
        assertThat(SheafTaskContext.getUsedBytes()).isZero();
        return query;
    }

    static String getPlanText(Dataset<?> query) {
        return query.queryExecution().executedPlan().toString().replaceAll("(?s)== Initial Plan ==.*", "");
    }

    /** The sum of a metric over the nodes of a query that has run. */
    static long sumMetric(Dataset<?> query, String nodeNamePrefix, String metricName) {
        return streamNodes(query.queryExecution().executedPlan())
                .filter(planNode -> planNode.nodeName().startsWith(nodeNamePrefix)
                        && planNode.metrics().contains(metricName))
                .mapToLong(planNode -> planNode.longMetric(metricName).value())
                .sum();
    }

    private static Stream<SparkPlan> streamNodes(SparkPlan plan) {
        return switch (plan) {
            case AdaptiveSparkPlanExec adaptive -> streamNodes(adaptive.executedPlan());
            case QueryStageExec stage -> streamNodes(stage.plan());
            default ->
                Stream.concat(
                        Stream.of(plan),
                        ScalaConverters.toList(plan.children()).stream().flatMap(SparkTestSession::streamNodes));
        };
    }

    /** The innermost Spark error condition in the cause chain of {@code failure}, or else its string form. */
    static String getErrorCondition(Throwable failure) {
        String condition = failure.toString();
        for (Throwable cause = failure; cause != null; cause = cause.getCause()) {
            condition = cause instanceof SparkThrowable sparkError && sparkError.getCondition() != null
                    ? sparkError.getCondition()
                    : condition;
        }
        return condition;
    }
}
