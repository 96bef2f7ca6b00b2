package dev.sheaf.bench;

import dev.sheaf.bench.comparison.CancellationBenchmark;
import dev.sheaf.bench.comparison.ColdStartBenchmark;
import dev.sheaf.bench.comparison.ConcurrencyBenchmark;
import dev.sheaf.bench.comparison.ConsoleReport;
import dev.sheaf.bench.comparison.SuiteRunner;
import dev.sheaf.bench.comparison.Timings;
import dev.sheaf.bench.engines.BenchmarkEngine;
import dev.sheaf.bench.engines.SparkRunner;
import dev.sheaf.bench.firstrun.FirstRunBenchmark;
import dev.sheaf.bench.firstrun.Scenario;
import dev.sheaf.bench.operator.FlameGraph;
import dev.sheaf.bench.results.LoadMonitor;
import dev.sheaf.bench.results.Measurement;
import dev.sheaf.bench.suites.DataFiles;
import dev.sheaf.bench.suites.Suite;
import dev.sheaf.bench.suites.Suites;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Measures the scenarios that the options select for suites of queries. */
final class QuerySuiteBenchmark {
    private static final Duration LATENCY_TIMEOUT = Duration.ofSeconds(30);

    private final BenchOptions options;
    private final LoadMonitor loadMonitor;
    private final boolean isQuickRun;
    private final boolean inSpark;
    private final int warmupRounds;
    private final int rounds;
    private final List<String> summaryLines = new ArrayList<>();

    QuerySuiteBenchmark(
            BenchOptions options,
            LoadMonitor loadMonitor,
            boolean isQuickRun,
            boolean inSpark,
            int warmupRounds,
            int rounds) {
        this.options = options;
        this.loadMonitor = loadMonitor;
        this.isQuickRun = isQuickRun;
        this.inSpark = inSpark;
        this.warmupRounds = warmupRounds;
        this.rounds = rounds;
    }

    /** Prints a line for each scenario of each suite that has run. */
    void printSummary() {
        summaryLines.forEach(System.out::println);
    }

    List<Measurement> runSuite(Suite fullSuite, double scaleFactor, @Nullable Path flameGraphDirectory)
            throws IOException, SQLException {
        Suite suite = fullSuite.withQueries(fullSuite.queries().stream()
                .filter(query -> options.nameFilters.isEmpty()
                        || options.nameFilters.stream()
                                .anyMatch(name -> query.name().equals(name)
                                        || query.name().endsWith(", " + name)
                                        || query.name().startsWith(name + "(")))
                .map(query -> options.explain
                        ? new Suite.BenchmarkQuery(query.name(), "EXPLAIN " + query.sql(), false)
                        : query)
                .toList());
        if (suite.queries().isEmpty() || rounds < 1) {
            throw new IllegalArgumentException("nothing to time in " + suite.name() + ": check --only and --rounds");
        }
        int threadCount =
                BenchmarkEngine.getSupportedEngines(suite).contains(BenchmarkEngine.ROWS) ? 1 : options.threads;
        List<String> setupStatements = new ArrayList<>(suite.views());
        if (options.memoryLimit != null) {
            setupStatements.add("SET memory_limit = '" + options.memoryLimit.replace("'", "''") + "'");
            setupStatements.add(
                    "SET temp_directory = '" + DataFiles.escapePath(options.dataDirectory.resolve("spill")) + "'");
        }
        Suite configuredSuite = new Suite(suite.name(), setupStatements, suite.queries(), suite.hasOrderTies());
        if (options.cancel) {
            CancellationBenchmark.print(configuredSuite, threadCount, warmupRounds, rounds);
            return List.of();
        }
        if (options.cold) {
            ColdStartBenchmark.print(configuredSuite, threadCount, rounds);
            return List.of();
        }
        List<BenchmarkEngine> selectedEngines = !options.engines.isEmpty()
                ? options.engines
                : inSpark ? BenchmarkEngine.SPARK_ENGINES : BenchmarkEngine.getSupportedEngines(suite);
        List<Scenario> scenarios = new ArrayList<>(selectScenarios(suite));
        boolean includesSteadyState = scenarios.remove(Scenario.STEADY) || options.clientCount != null;
        List<Measurement> results = new ArrayList<>();
        Map<Scenario, Timings> timingsByScenario = new EnumMap<>(Scenario.class);
        if (!scenarios.isEmpty()) {
            timingsByScenario.putAll(
                    measureInNewJvms(configuredSuite, scaleFactor, scenarios, selectedEngines, threadCount));
        }
        if (includesSteadyState) {
            Timings timings =
                    measureSteadyState(configuredSuite, scaleFactor, selectedEngines, threadCount, flameGraphDirectory);
            timingsByScenario.put(Scenario.STEADY, timings);
            if (options.clientCount != null) {
                new ConcurrencyBenchmark(configuredSuite, threadCount, options.clientCount, options.settings)
                        .print(timings.computeMedians().values().iterator().next(), LATENCY_TIMEOUT);
            }
        }
        timingsByScenario.forEach((scenario, timings) -> {
            String title = suite.name() + ", " + scenario.title;
            summaryLines.add(ConsoleReport.formatSummary(title, timings));
            results.addAll(timings.toMeasurements(suite, scenario == Scenario.STEADY ? suite.name() : title));
        });
        return List.copyOf(results);
    }

    private List<Scenario> selectScenarios(Suite suite) {
        if (options.scenariosOption != null) {
            return options.scenariosOption.stream().distinct().toList();
        }
        boolean isSteadyStateOnly = isQuickRun
                || inSpark
                || options.explain
                || options.profile
                || options.clientCount != null
                || !options.engines.isEmpty()
                || List.of("breadth", "queries").contains(suite.name());
        return isSteadyStateOnly ? List.of(Scenario.STEADY) : List.of(Scenario.FIRST, Scenario.USED, Scenario.STEADY);
    }

    private Map<Scenario, Timings> measureInNewJvms(
            Suite suite,
            double scaleFactor,
            List<Scenario> scenarios,
            List<BenchmarkEngine> selectedEngines,
            int threadCount)
            throws IOException, SQLException {
        List<BenchmarkEngine> jdbcEngines = Stream.of(BenchmarkEngine.SHEAF, BenchmarkEngine.DUCKDB)
                .filter(selectedEngines::contains)
                .toList();
        if (jdbcEngines.isEmpty() || options.jvmCount < 1 || options.explain) {
            throw new IllegalArgumentException(
                    "scenarios other than steady need the engine sheaf or duckdb, --jvms of at least 1, and no --explain");
        }
        List<Suite> priorSuites = new ArrayList<>();
        if (scenarios.contains(Scenario.USED)) {
            for (String name : suite.name().equals("tpcds") ? List.of("tpch", "weblog") : List.of("tpcds")) {
                priorSuites.add(Suites.load(name, options.dataDirectory, Math.min(scaleFactor, 1)));
            }
        }
        return new FirstRunBenchmark(suite, priorSuites, threadCount, options.settings, options.jvmOptions)
                .run(scenarios, jdbcEngines, options.jvmCount, loadMonitor);
    }

    private Timings measureSteadyState(
            Suite suite,
            double scaleFactor,
            List<BenchmarkEngine> selectedEngines,
            int threadCount,
            @Nullable Path flameGraphDirectory)
            throws IOException, SQLException {
        loadMonitor.sampleWhileIdle();
        try (SuiteRunner suiteRunner = new SuiteRunner(
                inSpark && options.delta ? SparkRunner.copyToDeltaTables(suite) : suite,
                selectedEngines,
                threadCount,
                options.settings)) {
            boolean comparesResults = selectedEngines.size() > 1
                    && (selectedEngines.contains(BenchmarkEngine.DUCKDB)
                            || selectedEngines.contains(BenchmarkEngine.SPARK))
                    && !options.explain;
            List<String> mismatches = comparesResults ? suiteRunner.findMismatches() : List.of();
            if (!mismatches.isEmpty()) {
                throw new IllegalStateException("the results differ\n" + String.join("\n", mismatches));
            }
            if (suiteRunner.getCoverage().inSheaf() > 0) {
                System.out.println(suite.name() + ": " + suiteRunner.getCoverage());
            }
            suiteRunner.measure("warming up", Math.max(0, comparesResults ? warmupRounds - 1 : warmupRounds));
            Optional<FlameGraph> graph = Optional.ofNullable(flameGraphDirectory)
                    .map(directory -> new FlameGraph(
                            FlameGraph.resolveFile(directory, suite.name()).toString()));
            graph.ifPresent(FlameGraph::start);
            loadMonitor.startSample();
            Timings timings = suiteRunner.measure("timing", rounds);
            if (!inSpark) {
                loadMonitor.endSample();
            }
            graph.ifPresent(FlameGraph::stop);
            System.out.printf(
                    Locale.ROOT,
                    "%s, steady state, scale %s, %d threads, median of %d%n",
                    suite.name(),
                    scaleFactor,
                    threadCount,
                    rounds);
            ConsoleReport.print(suite, timings.computeMedians());
            return timings;
        }
    }
}
