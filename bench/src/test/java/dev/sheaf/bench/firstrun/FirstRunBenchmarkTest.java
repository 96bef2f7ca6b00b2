package dev.sheaf.bench.firstrun;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sheaf.bench.comparison.Timings;
import dev.sheaf.bench.engines.BenchmarkEngine;
import dev.sheaf.bench.results.LoadMonitor;
import dev.sheaf.bench.suites.Suite;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

@Tag("server")
class FirstRunBenchmarkTest {
    private static final List<BenchmarkEngine> ENGINES = List.of(BenchmarkEngine.SHEAF, BenchmarkEngine.DUCKDB);

    private static Suite createSuite(String sql, boolean hasOrderTies) {
        return new Suite(
                "test",
                List.of("CREATE VIEW t AS FROM range(10) r(i)"),
                List.of(new Suite.BenchmarkQuery("q", sql, true)),
                hasOrderTies);
    }

    private static Map<Scenario, Timings> runScenarios(Suite suite, Scenario... scenarios)
            throws IOException, SQLException {
        return new FirstRunBenchmark(suite, List.of(suite), 1, List.of(), List.of())
                .run(List.of(scenarios), ENGINES, 1, new LoadMonitor());
    }

    @Test
    void measuresEachScenarioOnBothEngines() throws IOException, SQLException {
        Suite suite = createSuite("SELECT i, [i], {'a': DATE '2020-01-01'}, 'é'::VARCHAR FROM t ORDER BY i", false);
        Map<Scenario, Timings> timings = runScenarios(suite, Scenario.USED, Scenario.THIRD);
        assertThat(timings).containsOnlyKeys(Scenario.USED, Scenario.THIRD);
        assertThat(timings.get(Scenario.USED).samples()).containsOnlyKeys(ENGINES);
    }

    @Test
    void reportsDifferentAnswers() {
        for (boolean hasOrderTies : new boolean[] {false, true}) {
            assertThatThrownBy(() -> runScenarios(createSuite("SELECT random() FROM t", hasOrderTies), Scenario.FIRST))
                    .hasMessageContaining("the results differ");
        }
    }

    @Test
    void reportsTheErrorOfAChildProcess() {
        assertThatThrownBy(() -> runScenarios(createSuite("SELECT missing_column FROM t", false), Scenario.FIRST))
                .hasMessageContaining("missing_column");
    }

    @Test
    void harnessLinksNoCallSiteAndLoadsOneDriver(@TempDir Path directory) throws IOException {
        Path log = directory.resolve("classes.log");
        new PassJob(BenchmarkEngine.SHEAF, Scenario.FIRST, List.of(), createSuite("FROM t", false), 1, List.of())
                .run(List.of("-Xlog:class+load:file=" + log));
        String loadedClasses = Files.readString(log);
        assertThat(loadedClasses).doesNotContain("org.duckdb.DuckDBDriver", "PassProcess$$", "JdbcRunner$$");
        assertThat(loadedClasses.substring(0, loadedClasses.indexOf("SheafDriver")))
                .doesNotContain("LambdaMetafactory", "StringConcatFactory", "SwitchBootstraps");
    }
}
