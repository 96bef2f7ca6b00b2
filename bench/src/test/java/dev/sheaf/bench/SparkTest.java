package dev.sheaf.bench;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sheaf.bench.comparison.SuiteRunner;
import dev.sheaf.bench.engines.BenchmarkEngine;
import dev.sheaf.bench.engines.OperatorCoverage;
import dev.sheaf.bench.engines.QueryRunner;
import dev.sheaf.bench.engines.SparkRunner;
import dev.sheaf.bench.suites.Suite;
import dev.sheaf.bench.suites.Suites;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;

/** Compares the packaged plugin with unmodified Spark. {@code ./sheaf test spark} builds the prerequisites. */
@EnabledIfSystemProperty(named = "sheaf.home", matches = ".+")
@Execution(ExecutionMode.CONCURRENT)
class SparkTest {
    private static final double SCALE = 0.01;
    private static final Path DATA_DIRECTORY = Path.of("target/spark-data");

    /** The queries are short, so they run fastest with only the C1 compiler. */
    private static final List<String> FAST_STARTUP_SETTINGS =
            List.of("-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "spark.sql.shuffle.partitions=4");

    /** Disables whole-stage code generation, which takes longer than running these stages. */
    private static QueryRunner startBaselineSpark(Suite suite) throws IOException, SQLException {
        return new SparkRunner(BenchmarkEngine.SPARK, suite, 2, withFastStartup("spark.sql.codegen.wholeStage=false"));
    }

    /**
     * At this scale a ratio's denominator can be a count of 0. The error is then treated as the result, which both
     * engines must produce.
     */
    private record DivideByZeroTolerantRunner(QueryRunner delegate) implements QueryRunner {
        @Override
        public List<List<Object>> fetch(Suite.BenchmarkQuery query) throws SQLException, IOException {
            try {
                return delegate.fetch(query);
            } catch (SQLException e) {
                if (!e.getMessage().contains("[DIVIDE_BY_ZERO]")) {
                    throw e;
                }
                return List.of(List.of("DIVIDE_BY_ZERO"));
            }
        }

        @Override
        public OperatorCoverage getCoverage() throws SQLException, IOException {
            return delegate.getCoverage();
        }

        @Override
        public void close() throws SQLException {
            delegate.close();
        }
    }

    private static List<String> withFastStartup(String... settings) {
        return Stream.concat(FAST_STARTUP_SETTINGS.stream(), Stream.of(settings))
                .toList();
    }

    private static void assertResultsMatch(SuiteRunner suiteRunner) throws IOException, SQLException {
        assertThat(suiteRunner.findMismatches()).isEmpty();
        assertThat(suiteRunner.getCoverage().getSheafFraction())
                .as("%s", suiteRunner.getCoverage())
                .isGreaterThanOrEqualTo(0.95);
    }

    @Test
    void tpcdsResultsMatchSpark() throws IOException, SQLException {
        Suite suite = Suites.load("tpcds", DATA_DIRECTORY, SCALE);
        try (SuiteRunner suiteRunner = new SuiteRunner(
                suite,
                Map.of(
                        BenchmarkEngine.SPARK,
                        new DivideByZeroTolerantRunner(startBaselineSpark(suite)),
                        BenchmarkEngine.SHEAF_IN_SPARK,
                        new DivideByZeroTolerantRunner(
                                new SparkRunner(BenchmarkEngine.SHEAF_IN_SPARK, suite, 2, FAST_STARTUP_SETTINGS))))) {
            assertResultsMatch(suiteRunner);
        }
    }

    @Test
    void tpchResultsMatchSparkAfterExecutorLoss() throws IOException, SQLException {
        Suite suite = Suites.load("tpch", DATA_DIRECTORY, SCALE);
        SparkRunner cluster = new SparkRunner(
                BenchmarkEngine.SHEAF_IN_SPARK,
                suite,
                2,
                withFastStartup(
                        "spark.master=local-cluster[2,1,1024]",
                        "spark.memory.offHeap.enabled=false",
                        "spark.sql.autoBroadcastJoinThreshold=50k",
                        "spark.executor.extraJavaOptions=-XX:TieredStopAtLevel=1",
                        "spark.shuffle.io.maxRetries=0"));
        try (SuiteRunner suiteRunner = new SuiteRunner(
                suite,
                Map.of(BenchmarkEngine.SPARK, startBaselineSpark(suite), BenchmarkEngine.SHEAF_IN_SPARK, cluster))) {
            cluster.sendCommand("kill");
            assertResultsMatch(suiteRunner);
            assertThat(cluster.sendCommand("kills")).containsExactly(List.of(1));
        }
    }
}
