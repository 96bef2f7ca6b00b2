package dev.sheaf.bench;

import dev.sheaf.bench.comparison.ApiBenchmark;
import dev.sheaf.bench.comparison.EmbeddingBenchmark;
import dev.sheaf.bench.comparison.PairedBenchmark;
import dev.sheaf.bench.comparison.ScalingBenchmark;
import dev.sheaf.bench.comparison.WriteBenchmark;
import dev.sheaf.bench.lakehouse.LakehouseBenchmark;
import dev.sheaf.bench.operator.OperatorBenchmarkRunner;
import dev.sheaf.bench.operator.OperatorBenchmarkRunner.SweepDepth;
import dev.sheaf.bench.operator.OperatorSuite;
import dev.sheaf.bench.parallelism.ParallelismBenchmark;
import dev.sheaf.bench.results.BenchmarkRun;
import dev.sheaf.bench.results.HtmlReport;
import dev.sheaf.bench.results.LoadMonitor;
import dev.sheaf.bench.results.MachineInfo;
import dev.sheaf.bench.results.Measurement;
import dev.sheaf.bench.spatial.SpatialJoinBenchmark;
import dev.sheaf.bench.storage.S3QueryCommand;
import dev.sheaf.bench.storage.StorageBenchmark;
import dev.sheaf.bench.suites.Suite;
import dev.sheaf.bench.suites.Suites;
import java.io.File;
import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.Callable;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.openjdk.jmh.runner.RunnerException;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.ScopeType;

/** The command {@code ./sheaf bench}. */
@Command(
        name = "sheaf bench",
        showDefaultValues = true,
        subcommands = {
            SpatialJoinBenchmark.class,
            ParallelismBenchmark.class,
            LakehouseBenchmark.class,
            StorageBenchmark.class,
            S3QueryCommand.class
        },
        description = {
            "Times Sheaf's operators beside a row-at-a-time engine, and its queries beside DuckDB.",
            "Without a suite, it runs a quick subset."
        })
public final class Bench implements Callable<Integer> {
    private static final double QUICK_SCALE = 0.1;

    @Mixin
    BenchOptions options = new BenchOptions();

    @Option(
            names = {"-h", "--help"},
            usageHelp = true,
            scope = ScopeType.INHERIT,
            description = "show this help")
    boolean help;

    public static void main(String[] arguments) {
        System.exit(new CommandLine(new Bench())
                .setCaseInsensitiveEnumValuesAllowed(true)
                .setExecutionExceptionHandler((failure, _, _) -> {
                    System.err.println("Error: " + failure.getMessage());
                    Stream.ofNullable(failure instanceof RunnerException ? failure.getCause() : null)
                            .flatMap(cause -> Arrays.stream(cause.getSuppressed()))
                            .forEach(cause -> System.err.println("  " + cause));
                    return 1;
                })
                .execute(arguments));
    }

    @Command(description = "Compares two saved runs, and reports which differences exceed the measurement error.")
    void compare(@Parameters(paramLabel = "A.json") Path a, @Parameters(paramLabel = "B.json") Path b)
            throws IOException {
        BenchmarkRun.read(a).compare(BenchmarkRun.read(b)).forEach(System.out::println);
    }

    @Override
    public Integer call() throws IOException, SQLException, RunnerException {
        if (options.classPath != null) {
            extendClassPath(options.classPath);
        }
        boolean inSpark = options.suites.remove("spark");
        int warmupRounds = Objects.requireNonNullElse(options.warmupOption, inSpark ? 1 : 10);
        int rounds = Objects.requireNonNullElse(options.roundsOption, inSpark ? 1 : 5);
        if (!inSpark && options.suites.contains("etl")) {
            throw new IllegalArgumentException("the suite etl runs only in Spark: sheaf bench spark etl");
        }
        boolean useDefaultSparkSuites = inSpark && options.suites.isEmpty();
        if (useDefaultSparkSuites) {
            options.suites.addAll(List.of("tpch", "sales", "tpcds", "etl"));
        }
        if (options.summary && options.suites.isEmpty()) {
            options.suites.addAll(List.of("filter", "projection", "aggregate", "join", "sort", "window"));
        }
        boolean isQuickRun = options.suites.isEmpty() && !options.full;
        double scaleFactor = Objects.requireNonNullElse(options.scale, isQuickRun ? QUICK_SCALE : 1);
        List<OperatorSuite> operators = Arrays.stream(OperatorSuite.values())
                .filter(operator -> options.suites.isEmpty() || options.suites.contains(operator.getTitle()))
                .toList();
        List<String> names = new ArrayList<>(options.suites.isEmpty() ? List.of("queries", "tpch") : options.suites);
        operators.forEach(operator -> names.remove(operator.getTitle()));
        PairedBenchmark pairedBenchmark = new PairedBenchmark(warmupRounds, Math.max(rounds, 1));
        if (names.remove("embedding")) {
            new EmbeddingBenchmark(pairedBenchmark)
                    .print(Suites.load("groups", options.dataDirectory, scaleFactor), options.threads);
        }
        if (!inSpark && (names.remove("interfaces") || (names.contains("breadth") && options.nameFilters.isEmpty()))) {
            new ApiBenchmark(pairedBenchmark)
                    .print(Suites.load("interfaces", options.dataDirectory, scaleFactor), options.threads);
        }
        if (names.remove("scaling")) {
            new ScalingBenchmark(pairedBenchmark, options.dataDirectory).print(options.threads);
        }
        if (names.remove("writes")) {
            new WriteBenchmark(pairedBenchmark, options.dataDirectory.resolve("writes"))
                    .print(
                            Stream.concat(
                                            Suites.load("tpch", options.dataDirectory, scaleFactor).views().stream(),
                                            Suites.load("weblog", options.dataDirectory, scaleFactor).views().stream())
                                    .toList(),
                            options.threads);
        }
        Map<Suite, Double> scalesBySuite = new LinkedHashMap<>();
        for (String name : names) {
            double suiteScale =
                    useDefaultSparkSuites && options.scale == null && name.equals("tpch") ? 10 : scaleFactor;
            scalesBySuite.put(Suites.load(name, options.dataDirectory, suiteScale), suiteScale);
        }

        Path reportDirectory =
                options.outputDirectory.toAbsolutePath().normalize().resolve("report");
        Path flameGraphDirectory = options.profile ? reportDirectory.resolve("profiles") : null;
        LoadMonitor loadMonitor = new LoadMonitor();
        QuerySuiteBenchmark queryBenchmark =
                new QuerySuiteBenchmark(options, loadMonitor, isQuickRun, inSpark, warmupRounds, rounds);
        List<Measurement> results = new ArrayList<>();
        for (Map.Entry<Suite, Double> suite : scalesBySuite.entrySet()) {
            results.addAll(queryBenchmark.runSuite(suite.getKey(), suite.getValue(), flameGraphDirectory));
        }
        // Measuring memory bandwidth allocates large buffers, so it runs after the peak RSS is read.
        Path status = Path.of("/proc/self/status");
        if (options.engines.size() == 1 && !inSpark && Files.exists(status)) {
            System.out.println(
                    Files.readString(status).replaceAll("(?s).*VmHWM:\\s*([^\n]*).*", "Peak resident memory: $1"));
        }
        MachineInfo machine = MachineInfo.measure();
        System.out.println(machine.describe());
        SweepDepth depth = options.full
                ? SweepDepth.FULL
                : options.summary ? SweepDepth.SUMMARY : isQuickRun ? SweepDepth.QUICK : SweepDepth.SWEEPS;
        results.addAll(
                0,
                new OperatorBenchmarkRunner(
                                depth,
                                Objects.requireNonNullElse(
                                        options.forkCount, options.profile ? 1 : depth.defaultForkCount),
                                options.dataDirectory.toAbsolutePath(),
                                machine,
                                loadMonitor,
                                flameGraphDirectory)
                        .run(operators, options.nameFilters));
        BenchmarkRun run = new BenchmarkRun(
                machine,
                Instant.now().truncatedTo(ChronoUnit.SECONDS).toString(),
                "scale " + scaleFactor + ", " + options.threads + " threads" + (inSpark ? ", in Spark" : "")
                        + (options.explain ? ", EXPLAIN" : "")
                        + (options.memoryLimit == null ? "" : ", " + options.memoryLimit)
                        + options.settings.stream()
                                .map(setting -> ", " + setting)
                                .collect(Collectors.joining())
                        + options.jvmOptions.stream()
                                .map(option -> ", " + option)
                                .collect(Collectors.joining())
                        + loadMonitor
                                .getWarning()
                                .map(warning -> ". " + warning)
                                .orElse(""),
                results);
        run.formatOperatorSummary().forEach(System.out::println);
        queryBenchmark.printSummary();
        loadMonitor.getWarning().ifPresent(System.out::println);
        Path resultsFile =
                reportDirectory.resolveSibling("results").resolve(run.time().replace(':', '-') + ".json");
        run.write(resultsFile);
        HtmlReport.write(
                run,
                operators.stream().collect(Collectors.toMap(OperatorSuite::getTitle, OperatorSuite::getSweeps)),
                reportDirectory);
        System.out.println("Results: " + resultsFile + "\nReport: " + reportDirectory.resolve("index.html")
                + (options.profile ? "\nFlame graphs: " + flameGraphDirectory : ""));
        return 0;
    }

    /** Adds {@code entries} for the service loader of this JVM, and to the class path of the JVMs that it starts. */
    private static void extendClassPath(String entries) throws IOException {
        List<URL> urls = new ArrayList<>();
        for (String entry : entries.split(File.pathSeparator, -1)) {
            if (!Files.exists(Path.of(entry))) {
                throw new IOException("the --classpath entry \"" + entry + "\" does not exist");
            }
            urls.add(Path.of(entry).toUri().toURL());
        }
        Thread.currentThread()
                .setContextClassLoader(new URLClassLoader(urls.toArray(URL[]::new), Bench.class.getClassLoader()));
        System.setProperty("java.class.path", System.getProperty("java.class.path") + File.pathSeparator + entries);
    }
}
