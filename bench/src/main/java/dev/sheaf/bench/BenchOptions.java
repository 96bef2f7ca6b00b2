package dev.sheaf.bench;

import dev.sheaf.bench.engines.BenchmarkEngine;
import dev.sheaf.bench.firstrun.Scenario;
import dev.sheaf.bench.results.MachineInfo;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** The parameters and options of {@link Bench}. */
final class BenchOptions {
    @Parameters(
            paramLabel = "SUITE",
            description = {
                "Operators: scan, filter, projection, aggregate, join, sort, topn, window.",
                "Queries: tpch, tpcds, ssb, clicks, sales, groups, weblog, trips, analysis, claims, games, papers, traces, text, variant, formats, lookups, files, large, breadth, queries, or the path of a script.",
                "spark: the suites of queries run in Spark, with Sheaf, plain and with Comet. Alone, it is tpch at scale 10, sales, tpcds and etl, which runs only there.",
                "Writing Parquet: writes. Growth with the input: scaling. The cost of the interfaces: embedding, and interfaces, which breadth includes and which also runs in Spark."
            })
    List<String> suites = new ArrayList<>();

    @Option(
            names = "--full",
            description = "every point of each sweep in every variant; without a suite, all operators")
    boolean full;

    @Option(
            names = "--summary",
            description =
                    "only the variants that each operator's geometric means need, in one short fork; without a suite, all operators but scan and topn")
    boolean summary;

    @Option(
            names = "--forks",
            description =
                    "JVMs for each operator variant (default: 3; 1 with --summary or --profile, or without a suite)")
    @Nullable
    Integer forkCount;

    @Option(names = "--profile", description = "write a flame graph of each measurement")
    boolean profile;

    @Option(
            names = "--scale",
            description =
                    "the scale factor of TPC-H or TPC-DS, or the fraction of a script's rows (default: 1, and 0.1 without a suite)")
    @Nullable
    Double scale;

    @Option(names = "--threads", description = "for each engine's queries")
    int threads = Runtime.getRuntime().availableProcessors();

    @Option(
            names = "--warmup",
            description =
                    "untimed rounds before the steady state, the first of which compares the results (default: 10, and 1 in Spark)")
    @Nullable
    Integer warmupOption;

    @Option(names = "--rounds", description = "rounds of queries that are timed (default: 5, and 1 in Spark)")
    @Nullable
    Integer roundsOption;

    @Option(
            names = "--scenarios",
            split = ",",
            paramLabel = "SCENARIO",
            description = {
                "first: a new JVM. used: a JVM that has run other suites twice. warmed: after Sheaf.warmUp(). third: after two passes of the suite. steady: both engines in one JVM, after --warmup rounds.",
                "(default: first, used and steady; only steady without a suite, for breadth and queries, and with --engine, --explain, --profile or --clients)"
            })
    @Nullable
    List<Scenario> scenariosOption;

    @Option(names = "--jvms", description = "new JVMs for each engine and each scenario but steady")
    int jvmCount = 5;

    @Option(names = "--jvm-option", description = "an option of those JVMs, which otherwise have none; may be repeated")
    List<String> jvmOptions = new ArrayList<>();

    @Option(
            names = "--clients",
            description =
                    "after the steady state, measure throughput and tail latency with this many concurrent clients")
    @Nullable
    Integer clientCount;

    @Option(names = "--classpath", description = "jars and directories with additional strategies")
    @Nullable
    String classPath;

    @Option(
            names = "--only",
            description = "the query or point with this name, or in breadth a function or a shape; may be repeated")
    List<String> nameFilters = new ArrayList<>();

    @Option(
            names = "--engine",
            split = ",",
            description =
                    "only these of sheaf and duckdb, or of sheaf_in_spark, spark and comet; results are not compared for a single engine")
    List<BenchmarkEngine> engines = new ArrayList<>();

    @Option(
            names = "--delta",
            description =
                    "in Spark, copy the tables into Delta tables first. SPARK_RELEASE=4.1 or 4.2 in the environment selects an older Spark")
    boolean delta;

    @Option(names = "--explain", description = "time EXPLAIN of each query, which parses and plans it")
    boolean explain;

    @Option(
            names = "--cancel",
            description = "time how long each query takes to stop, when it is cancelled at some points")
    boolean cancel;

    @Option(names = "--cold", description = "time each query in a new CLI process, against a warm DuckDB")
    boolean cold;

    @Option(
            names = "--set",
            paramLabel = "NAME = VALUE",
            description = "a setting for Sheaf's queries; may be repeated")
    List<String> settings = new ArrayList<>();

    @Option(
            names = "--memory",
            paramLabel = "SIZE",
            description = "the memory_limit of both SQL engines, such as 512MB")
    @Nullable
    String memoryLimit;

    @Option(names = "--data", description = "the directory for generated files")
    Path dataDirectory = MachineInfo.PROJECT_ROOT.resolve("bench/data");

    @Option(names = "--out", description = "the directory under which results and the report are saved")
    Path outputDirectory = MachineInfo.PROJECT_ROOT.resolve("bench/target");
}
