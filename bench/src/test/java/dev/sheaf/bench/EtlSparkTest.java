package dev.sheaf.bench;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sheaf.bench.comparison.SuiteRunner;
import dev.sheaf.bench.engines.BenchmarkEngine;
import dev.sheaf.bench.engines.SparkRunner;
import dev.sheaf.bench.suites.Suite;
import dev.sheaf.bench.suites.Suites;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;

/** Runs the ETL workload with the packaged plugin. {@code ./sheaf test spark} builds the prerequisites. */
@EnabledIfSystemProperty(named = "sheaf.home", matches = ".+")
class EtlSparkTest {
    private static final List<String> SETTINGS = List.of(
            "-XX:TieredStopAtLevel=1",
            "-XX:+UseSerialGC",
            "spark.sql.shuffle.partitions=4",
            "spark.sql.codegen.wholeStage=false",
            "spark.databricks.delta.snapshotPartitions=1");

    @Test
    void resultsMatchSpark() throws IOException, SQLException {
        Suite suite = Suites.load("etl", Path.of("target/spark-data"), 0.01);
        try (SuiteRunner suiteRunner = new SuiteRunner(
                suite,
                Map.of(
                        BenchmarkEngine.SPARK,
                        new SparkRunner(BenchmarkEngine.SPARK, suite, 2, SETTINGS),
                        BenchmarkEngine.SHEAF_IN_SPARK,
                        new SparkRunner(BenchmarkEngine.SHEAF_IN_SPARK, suite, 2, SETTINGS)))) {
            assertThat(suiteRunner.findMismatches()).isEmpty();
            assertThat(suiteRunner.getCoverage().getSheafFraction())
                    .as("%s", suiteRunner.getCoverage())
                    .isGreaterThanOrEqualTo(0.9);
        }
    }
}
