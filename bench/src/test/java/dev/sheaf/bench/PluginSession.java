package dev.sheaf.bench;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sheaf.bench.engines.BenchmarkEngine;
import dev.sheaf.bench.engines.OperatorCoverage;
import dev.sheaf.bench.engines.SparkRunner;
import dev.sheaf.bench.suites.Suite;
import java.io.IOException;
import java.sql.SQLException;
import java.util.List;
import java.util.stream.Stream;

/** A Spark process with the packaged plugin, which is turned off to get the expected results. */
final class PluginSession implements AutoCloseable {
    private static final List<String> FAST_STARTUP_SETTINGS = List.of(
            "-XX:TieredStopAtLevel=1",
            "-XX:+UseSerialGC",
            "spark.sql.shuffle.partitions=2",
            "spark.sql.codegen.wholeStage=false");

    private final SparkRunner spark;

    PluginSession(String host, Suite suite, List<String> settings) throws IOException, SQLException {
        spark = new SparkRunner(
                BenchmarkEngine.SHEAF_IN_SPARK,
                host,
                suite,
                2,
                Stream.concat(FAST_STARTUP_SETTINGS.stream(), settings.stream()).toList());
    }

    /** Returns the rows as text, sorted. */
    List<String> execute(String sql) throws IOException, SQLException {
        return spark.fetch(new Suite.BenchmarkQuery("test", sql, false)).stream()
                .map(Object::toString)
                .sorted()
                .toList();
    }

    List<String> executeWithoutSheaf(String sql) throws IOException, SQLException {
        execute("SET spark.sheaf.enabled = false");
        List<String> rows = execute(sql);
        execute("SET spark.sheaf.enabled = true");
        return rows;
    }

    /** Of the last statement. */
    OperatorCoverage getCoverage() throws IOException, SQLException {
        return spark.getCoverage();
    }

    /** Asserts that {@code sql} gives Spark's rows, with at least {@code minFraction} of its operators in Sheaf. */
    void assertMatchesSpark(String sql, double minFraction) throws IOException, SQLException {
        List<String> expected = executeWithoutSheaf(sql);
        assertThat(execute(sql)).as(sql).isEqualTo(expected);
        OperatorCoverage coverage = getCoverage();
        assertThat(coverage.getSheafFraction()).as("%s: %s", sql, coverage).isGreaterThanOrEqualTo(minFraction);
    }

    @Override
    public void close() throws SQLException {
        spark.close();
    }
}
