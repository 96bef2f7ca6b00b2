package dev.sheaf.bench.firstrun;

import static java.util.Objects.requireNonNull;

import dev.sheaf.bench.comparison.ConsoleReport;
import dev.sheaf.bench.comparison.Progress;
import dev.sheaf.bench.comparison.ResultComparator;
import dev.sheaf.bench.comparison.SuiteRunner;
import dev.sheaf.bench.comparison.Timings;
import dev.sheaf.bench.engines.BenchmarkEngine;
import dev.sheaf.bench.engines.QueryRunner;
import dev.sheaf.bench.firstrun.PassProcess.PassResult;
import dev.sheaf.bench.results.LoadMonitor;
import dev.sheaf.bench.suites.Suite;
import java.io.IOException;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Measures the scenarios in which each engine runs alone in a new JVM, so that the JIT cannot work during the other
 * engine's turn. DuckDB's first pass is the baseline of all of them but {@link Scenario#THIRD}.
 */
public final class FirstRunBenchmark {
    private record ProcessKind(BenchmarkEngine engine, Scenario scenario) {}

    private final Suite suite;
    private final List<Suite> priorSuites;
    private final int threadCount;
    private final List<String> settings;
    private final List<String> jvmOptions;

    /**
     * @param priorSuites the suites that {@link Scenario#USED} runs twice before {@code suite}
     * @param settings Sheaf's settings, each as the text that follows SET
     */
    public FirstRunBenchmark(
            Suite suite, List<Suite> priorSuites, int threadCount, List<String> settings, List<String> jvmOptions) {
        this.suite = suite;
        this.priorSuites = priorSuites;
        this.threadCount = threadCount;
        this.settings = settings;
        this.jvmOptions = jvmOptions;
    }

    /**
     * Prints a table for each scenario, and returns its timings with one sample for each JVM.
     *
     * @throws IllegalStateException if both engines run and an answer differs
     */
    public Map<Scenario, Timings> run(
            List<Scenario> scenarios, List<BenchmarkEngine> engines, int jvmCount, LoadMonitor loadMonitor)
            throws IOException, SQLException {
        List<ProcessKind> kinds = engines.stream()
                .flatMap(engine -> scenarios.stream().map(scenario -> getProcessKind(engine, scenario)))
                .distinct()
                .toList();
        boolean comparesAnswers = engines.contains(BenchmarkEngine.SHEAF) && engines.contains(BenchmarkEngine.DUCKDB);
        if (comparesAnswers && suite.hasOrderTies()) {
            verifyWithTieBreakers();
        }
        Map<ProcessKind, List<PassResult>> resultsByKind = new HashMap<>();
        Progress progress = new Progress(suite.name() + ": new JVMs", jvmCount * kinds.size());
        for (int jvm = 0; jvm < jvmCount; jvm++) {
            Map<ProcessKind, PassResult> round = new HashMap<>();
            for (ProcessKind kind : jvm % 2 == 0 ? kinds : kinds.reversed()) {
                loadMonitor.sampleWhileIdle();
                round.put(kind, runProcess(kind, suite));
                progress.advance();
            }
            for (Scenario scenario : comparesAnswers ? scenarios : List.<Scenario>of()) {
                verifyAnswers(
                        suite,
                        scenario,
                        requireNonNull(round.get(getProcessKind(BenchmarkEngine.DUCKDB, scenario))),
                        requireNonNull(round.get(getProcessKind(BenchmarkEngine.SHEAF, scenario))));
            }
            round.forEach((kind, result) -> resultsByKind
                    .computeIfAbsent(kind, _ -> new ArrayList<>())
                    .add(new PassResult(result.setupMillis(), result.queryMillis(), List.of())));
        }
        progress.finish();
        Map<Scenario, Timings> timingsByScenario = new EnumMap<>(Scenario.class);
        for (Scenario scenario : scenarios) {
            Map<BenchmarkEngine, List<PassResult>> results = new EnumMap<>(BenchmarkEngine.class);
            engines.forEach(
                    engine -> results.put(engine, requireNonNull(resultsByKind.get(getProcessKind(engine, scenario)))));
            timingsByScenario.put(scenario, printScenario(scenario, results, jvmCount));
        }
        return timingsByScenario;
    }

    private static ProcessKind getProcessKind(BenchmarkEngine engine, Scenario scenario) {
        return new ProcessKind(engine, engine.isSheaf() || scenario == Scenario.THIRD ? scenario : Scenario.FIRST);
    }

    private PassResult runProcess(ProcessKind kind, Suite timedSuite) throws IOException {
        return new PassJob(kind.engine(), kind.scenario(), priorSuites, timedSuite, threadCount, settings)
                .run(jvmOptions);
    }

    /** Tie-breaking keys change the plans, so their answers are compared in an additional, untimed pair of JVMs. */
    private void verifyWithTieBreakers() throws IOException, SQLException {
        List<Suite.BenchmarkQuery> queries = new ArrayList<>();
        try (QueryRunner duckdb = BenchmarkEngine.DUCKDB.open(suite, threadCount, List.of())) {
            for (Suite.BenchmarkQuery query : suite.queries()) {
                queries.add(SuiteRunner.addTieBreakers(duckdb, query));
            }
        }
        Suite deterministicSuite = new Suite(suite.name(), suite.views(), queries);
        verifyAnswers(
                deterministicSuite,
                Scenario.FIRST,
                runProcess(new ProcessKind(BenchmarkEngine.DUCKDB, Scenario.FIRST), deterministicSuite),
                runProcess(new ProcessKind(BenchmarkEngine.SHEAF, Scenario.FIRST), deterministicSuite));
    }

    /** Where ORDER BY may leave ties, only the row counts are compared. */
    static void verifyAnswers(Suite suite, Scenario scenario, PassResult expected, PassResult actual) {
        for (int q = 0; q < suite.queries().size(); q++) {
            Suite.BenchmarkQuery query = suite.queries().get(q);
            List<List<@Nullable Object>> expectedRows = expected.answers().get(q);
            List<List<@Nullable Object>> actualRows = actual.answers().get(q);
            String mismatch = suite.hasOrderTies() && expectedRows.size() == actualRows.size()
                    ? null
                    : ResultComparator.findMismatch(expectedRows, actualRows, query.ordered());
            if (mismatch != null) {
                throw new IllegalStateException("the results differ\n" + suite.name() + " " + query.name() + ", "
                        + scenario.title + ": " + mismatch);
            }
        }
    }

    private Timings printScenario(Scenario scenario, Map<BenchmarkEngine, List<PassResult>> results, int jvmCount) {
        Map<BenchmarkEngine, double[][]> samples = new EnumMap<>(BenchmarkEngine.class);
        System.out.printf(
                Locale.ROOT,
                "%s, %s, %d threads, median of %d JVMs%n",
                suite.name(),
                scenario.title,
                threadCount,
                jvmCount);
        results.forEach((engine, passes) -> {
            samples.put(
                    engine,
                    IntStream.range(0, suite.queries().size())
                            .mapToObj(q -> passes.stream()
                                    .mapToDouble(pass -> pass.queryMillis()[q])
                                    .toArray())
                            .toArray(double[][]::new));
            System.out.printf(
                    Locale.ROOT,
                    "%s: %.0f ms to connect and create the views, which the table omits%n",
                    engine.title,
                    Timings.computeMedian(
                            passes.stream().mapToDouble(PassResult::setupMillis).toArray()));
        });
        Timings timings = new Timings(samples);
        ConsoleReport.print(suite, timings.computeMedians());
        return timings;
    }
}
