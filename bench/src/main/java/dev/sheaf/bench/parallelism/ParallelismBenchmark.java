package dev.sheaf.bench.parallelism;

import dev.sheaf.bench.engines.JdbcRunner;
import dev.sheaf.bench.results.MachineInfo;
import dev.sheaf.bench.suites.DataFiles;
import dev.sheaf.bench.suites.Suite;
import dev.sheaf.bench.suites.Suites;
import dev.sheaf.engine.jdbc.SheafDriver;
import dev.sheaf.engine.session.Engine;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.Driver;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Properties;
import java.util.concurrent.Callable;
import java.util.stream.LongStream;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** The command {@code ./sheaf bench parallelism}. */
@Command(
        name = "parallelism",
        showDefaultValues = true,
        description =
                "Records a suite's tasks, replays them for each number of workers, and counts the time under each lock.")
public final class ParallelismBenchmark implements Callable<Integer> {
    private static final int LISTED_MONITOR_COUNT = 8;

    @Parameters(paramLabel = "SUITE", description = "a suite of queries")
    String suiteName = "tpch";

    @Option(names = "--scale", description = "the scale factor")
    double scale = 1;

    @Option(
            names = "--workers",
            split = ",",
            description = "the worker counts, beside 1. Those that the machine has are also measured")
    List<Integer> workerCounts = List.of(2, 16, 64);

    @Option(names = "--warmup", description = "untimed passes")
    int warmupPassCount = 4;

    @Option(names = "--rounds", description = "recorded passes for each worker count; each query's median is used")
    int roundCount = 3;

    @Option(names = "--wake-micros", description = "the assumed time to wake a thread")
    int wakeMicros = 50;

    @Option(names = "--queries", description = "also print each query's replayed time")
    boolean printsQueries;

    @Option(names = "--no-locks", description = "leave out the time under locks, which needs a warm-up of its own")
    boolean skipsLocks;

    @Option(names = "--data", description = "the directory for generated files")
    Path dataDirectory = MachineInfo.PROJECT_ROOT.resolve("bench/data");

    private record QueryTimes(long measuredNanos, long replayedNanos, long processorNanos) {}

    @Override
    public Integer call() throws IOException, SQLException, ReflectiveOperationException {
        Suite suite = Suites.load(suiteName, dataDirectory, scale);
        try (Engine engine = new Engine();
                Connection connection = SheafDriver.connect(engine)) {
            warmUp(connection, suite);
            System.out.printf(
                    Locale.ROOT,
                    "%8s%14s%14s%14s%10s%n",
                    "workers",
                    "CPU ms",
                    "measured ms",
                    "replayed ms",
                    "speed-up");
            List<QueryTimes> baseline = recordSuite(engine, connection, suite, 1);
            printTotals(1, baseline, baseline);
            for (int workerCount : workerCounts) {
                List<QueryTimes> times = recordSuite(engine, connection, suite, workerCount);
                printTotals(workerCount, times, baseline);
                for (int q = 0; printsQueries && q < times.size(); q++) {
                    System.out.printf(
                            Locale.ROOT,
                            "%8s%14.1f%14s%14.1f%9.2fx%n",
                            suite.queries().get(q).name(),
                            times.get(q).processorNanos / 1e6,
                            "",
                            times.get(q).replayedNanos / 1e6,
                            (double) baseline.get(q).measuredNanos / times.get(q).replayedNanos);
                }
            }
        }
        if (!skipsLocks) {
            printMonitorTimes(suite);
        }
        return 0;
    }

    private void warmUp(Connection connection, Suite suite) throws SQLException {
        for (String sql : suite.views()) {
            DataFiles.execute(connection, sql);
        }
        for (int pass = 0; pass < warmupPassCount; pass++) {
            runPass(connection, suite);
        }
    }

    private static void runPass(Connection connection, Suite suite) {
        suite.queries().forEach(query -> runQuery(connection, query));
    }

    private static void runQuery(Connection connection, Suite.BenchmarkQuery query) {
        try {
            JdbcRunner.fetchRows(connection, query.sql());
        } catch (SQLException e) {
            throw new IllegalStateException(query.name() + ": " + e.getMessage(), e);
        }
    }

    /** Records with as many threads as are replayed, so that the splits and the workers' own states are those of such a run. */
    private List<QueryTimes> recordSuite(Engine engine, Connection connection, Suite suite, int workerCount)
            throws SQLException {
        DataFiles.execute(connection, "SET threads = " + workerCount);
        TraceRecorder recorder = new TraceRecorder();
        engine.getScheduler().setTracer(recorder);
        List<QueryTimes> medians = new ArrayList<>();
        for (Suite.BenchmarkQuery query : suite.queries()) {
            List<QueryTimes> samples = new ArrayList<>();
            for (int round = 0; round < roundCount; round++) {
                long startNanos = System.nanoTime();
                List<TraceStep> trace = recorder.recordQuery(() -> runQuery(connection, query));
                samples.add(new QueryTimes(
                        System.nanoTime() - startNanos,
                        TraceReplay.computeElapsedNanos(trace, workerCount, 1000L * wakeMicros),
                        TraceReplay.computeElapsedNanos(trace, 1, 0)));
            }
            medians.add(new QueryTimes(
                    computeMedian(samples.stream().mapToLong(QueryTimes::measuredNanos)),
                    computeMedian(samples.stream().mapToLong(QueryTimes::replayedNanos)),
                    computeMedian(samples.stream().mapToLong(QueryTimes::processorNanos))));
        }
        return medians;
    }

    private long computeMedian(LongStream samples) {
        return samples.sorted().toArray()[(roundCount - 1) / 2];
    }

    private static void printTotals(int workerCount, List<QueryTimes> times, List<QueryTimes> baseline) {
        boolean isMeasured = workerCount <= Runtime.getRuntime().availableProcessors();
        double measuredMillis =
                times.stream().mapToLong(QueryTimes::measuredNanos).sum() / 1e6;
        double replayedMillis =
                times.stream().mapToLong(QueryTimes::replayedNanos).sum() / 1e6;
        System.out.printf(
                Locale.ROOT,
                "%8d%14.0f%14s%14.0f%9.2fx%s%n",
                workerCount,
                times.stream().mapToLong(QueryTimes::processorNanos).sum() / 1e6,
                isMeasured ? Long.toString(Math.round(measuredMillis)) : "",
                replayedMillis,
                baseline.stream().mapToLong(QueryTimes::measuredNanos).sum()
                        / 1e6
                        / (isMeasured ? measuredMillis : replayedMillis),
                isMeasured ? "" : " (projected)");
    }

    private void printMonitorTimes(Suite suite) throws ReflectiveOperationException, SQLException {
        Driver driver = MonitorTimingClassLoader.createDriver();
        try (Connection connection = driver.connect("jdbc:sheaf:", new Properties())) {
            warmUp(connection, suite);
            MonitorTimer.TOTALS.clear();
            long startNanos = System.nanoTime();
            runPass(connection, suite);
            System.out.printf(
                    Locale.ROOT,
                    "%nTime under each class's monitors, in a pass of %.0f ms on %d threads. It includes nested monitors and the timer.%n",
                    (System.nanoTime() - startNanos) / 1e6,
                    Runtime.getRuntime().availableProcessors());
        }
        MonitorTimer.TOTALS.entrySet().stream()
                .sorted(Map.Entry.comparingByValue(
                        Comparator.comparingLong(totals -> -totals.nanos().sum())))
                .limit(LISTED_MONITOR_COUNT)
                .forEach(entry -> System.out.printf(
                        Locale.ROOT,
                        "%-30s%,10d entries%10.1f ms%n",
                        entry.getKey(),
                        entry.getValue().entryCount().sum(),
                        entry.getValue().nanos().sum() / 1e6));
    }
}
