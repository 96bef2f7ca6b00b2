package dev.sheaf.bench.engines;

import dev.sheaf.bench.results.MachineInfo;
import dev.sheaf.bench.suites.Suite;
import java.io.File;
import java.io.IOException;
import java.io.ObjectInputStream;
import java.io.ObjectOutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Runs a Spark application in a separate JVM, from the jars that the launcher script installed. */
public final class SparkRunner implements QueryRunner {
    /** Each engine has twice this in total: unmodified Spark all on-heap, and the others half off-heap. */
    private static final int HALF_MEMORY_GIGABYTES = 3;

    private static final Pattern FILE_VIEW = Pattern.compile("CREATE VIEW (\\w+) AS SELECT \\* FROM ('.*');?");

    public static final List<String> DELTA_SETTINGS = List.of(
            "spark.sql.extensions=io.delta.sql.DeltaSparkSessionExtension",
            "spark.sql.catalog.spark_catalog=org.apache.spark.sql.delta.catalog.DeltaCatalog");

    private final Process process;
    private final ObjectOutputStream commands;
    private final ObjectInputStream responses;
    private final Path logFile;

    /** The default warehouse, which holds what the suite writes until {@link #close}. */
    private final Path outputDirectory;

    /** @param settings Spark's, each as {@code name=value} */
    public SparkRunner(BenchmarkEngine engine, Suite suite, int threadCount, List<String> settings)
            throws IOException, SQLException {
        this(
                engine,
                engine == BenchmarkEngine.COMET ? "comet" : (usesDelta(suite) ? "delta" : "spark") + getHostSuffix(),
                suite,
                threadCount,
                settings);
    }

    /** @param host the directory in {@code spark/target/hosts} that has Spark's jars */
    public SparkRunner(BenchmarkEngine engine, String host, Suite suite, int threadCount, List<String> settings)
            throws IOException, SQLException {
        Path module = MachineInfo.PROJECT_ROOT.resolve("spark").toAbsolutePath();
        Path home = module.resolve("target/hosts/" + host);
        Path plugin = module.resolve("target/sheaf-spark.jar");
        outputDirectory = Files.createTempDirectory(home, "warehouse");
        List<String> properties = new ArrayList<>(List.of(
                "spark.master=local[" + threadCount + "]",
                "spark.app.name=bench",
                "spark.ui.enabled=false",
                "spark.sql.ansi.doubleQuotedIdentifiers=true",
                "spark.sql.warehouse.dir=" + outputDirectory,
                "log4j2.configurationFile=" + module.resolve("hosts/log4j2.properties")));
        if (engine != BenchmarkEngine.SPARK) {
            properties.addAll(List.of(
                    "spark.memory.offHeap.enabled=true", "spark.memory.offHeap.size=" + HALF_MEMORY_GIGABYTES + "g"));
            properties.addAll(
                    engine == BenchmarkEngine.COMET
                            ? List.of(
                                    "spark.plugins=org.apache.spark.CometPlugin",
                                    "spark.shuffle.manager=org.apache.spark.sql.comet.execution.shuffle.CometShuffleManager")
                            : List.of("spark.plugins=dev.sheaf.spark.SheafPlugin", "spark.jars=" + plugin.toUri()));
        }
        if (usesDelta(suite)) {
            properties.addAll(DELTA_SETTINGS);
        }
        properties.addAll(settings);
        List<String> command = new ArrayList<>(List.of(
                engine == BenchmarkEngine.COMET
                        ? getCometJavaExecutable()
                        : Path.of(System.getProperty("java.home"), "bin", "java")
                                .toString(),
                "@" + module.resolve("hosts/java.options"),
                "-Xmx" + (engine == BenchmarkEngine.SPARK ? 2 : 1) * HALF_MEMORY_GIGABYTES + "g",
                "-cp",
                home.resolve("jars") + "/*"
                        + (engine == BenchmarkEngine.SHEAF_IN_SPARK ? File.pathSeparator + plugin : "")));
        properties.forEach(setting ->
                command.add(setting.startsWith("-") ? setting : "-D" + setting.replaceFirst("\\s*=\\s*", "=")));
        command.add(
                module.resolve("src/test/java/dev/sheaf/spark/BenchWorker.java").toString());
        logFile = home.resolve(engine.name().toLowerCase(Locale.ROOT) + "-"
                + Path.of(suite.name()).getFileName() + ".log");
        ProcessBuilder builder = new ProcessBuilder(command).redirectError(logFile.toFile());
        builder.environment()
                .putAll(Map.of(
                        "SPARK_HOME", home.toString(), "SPARK_SCALA_VERSION", "2.13", "SPARK_LOCAL_IP", "127.0.0.1"));
        process = builder.start();
        try {
            commands = new ObjectOutputStream(process.getOutputStream());
            responses = new ObjectInputStream(process.getInputStream());
        } catch (IOException e) {
            throw new IOException(engine.title + " did not start. See " + logFile, e);
        }
        for (String view : suite.views()) {
            sendCommand(FILE_VIEW
                    .matcher(view)
                    .replaceFirst("CREATE VIEW $1 USING parquet OPTIONS (path $2)")
                    .replaceFirst("(?i)\\bVIEW\\b", "TEMPORARY VIEW"));
        }
    }

    private static boolean usesDelta(Suite suite) {
        return Stream.concat(suite.views().stream(), suite.queries().stream().map(Suite.BenchmarkQuery::sql))
                .anyMatch(sql -> sql.contains("USING delta"));
    }

    /** The launcher lays out an older release's jars if {@code SPARK_RELEASE} names one, and otherwise unsets it. */
    private static String getHostSuffix() {
        return System.getenv("SPARK_RELEASE") instanceof String release ? "-" + release : "";
    }

    /** Returns {@code suite} with each of its Parquet views copied into a Delta table. */
    public static Suite copyToDeltaTables(Suite suite) {
        List<String> statements = suite.views().stream()
                .map(FILE_VIEW::matcher)
                .flatMap(view -> view.matches()
                        ? Stream.of(
                                view.replaceFirst("CREATE VIEW $1_files AS SELECT * FROM $2"),
                                view.replaceFirst("CREATE TABLE $1 USING delta AS SELECT * FROM $1_files"))
                        : Stream.of(view.replaceFirst("$0")))
                .toList();
        return new Suite(suite.name(), statements, suite.queries(), suite.hasOrderTies());
    }

    /** Comet's Spark does not run on Java 25. */
    private static String getCometJavaExecutable() {
        String home = System.getenv("COMET_JAVA_HOME");
        if (home == null) {
            throw new IllegalArgumentException(
                    "Comet needs JDK 17 or 21. Install one, set COMET_JAVA_HOME, or pass --engine sheaf_in_spark,spark");
        }
        return home + "/bin/java";
    }

    @Override
    public List<List<@Nullable Object>> fetch(Suite.BenchmarkQuery query) throws SQLException, IOException {
        // Spark has no typed decimal literal, and parses a number with a decimal point as a decimal.
        return sendCommand(query.sql().replaceAll("(?i)\\bdecimal '([\\d.]+)'", "$1"));
    }

    /** Sends an SQL statement or a worker command, and returns the response. */
    @SuppressWarnings({"unchecked", "BanSerializableRead"}) // The peer is a child process of this benchmark.
    public List<List<@Nullable Object>> sendCommand(String command) throws SQLException, IOException {
        Object response;
        try {
            commands.writeObject(command);
            commands.flush();
            response = responses.readObject();
        } catch (IOException | ClassNotFoundException e) {
            throw new IOException("Spark has stopped. See " + logFile, e);
        }
        if (response instanceof String error) {
            throw new SQLException(error);
        }
        return (List<List<@Nullable Object>>) response;
    }

    @Override
    public OperatorCoverage getCoverage() throws SQLException, IOException {
        return sendCommand("coverage").stream()
                .map(row -> new OperatorCoverage(
                        (Integer) Objects.requireNonNull(row.get(0)),
                        (Integer) Objects.requireNonNull(row.get(1)),
                        String.valueOf(row.get(2)).lines().skip(1).toList()))
                .reduce(OperatorCoverage.NONE, OperatorCoverage::plus);
    }

    @Override
    public void close() throws SQLException {
        try {
            commands.close();
            process.onExit().join();
            try (Stream<Path> paths = Files.walk(outputDirectory)) {
                for (Path path : paths.sorted(Comparator.reverseOrder()).toList()) {
                    Files.delete(path);
                }
            }
        } catch (IOException e) {
            throw new SQLException(e);
        }
    }
}
