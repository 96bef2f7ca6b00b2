package dev.sheaf.bench.storage;

import dev.sheaf.bench.comparison.ResultComparator;
import dev.sheaf.bench.comparison.Timings;
import dev.sheaf.bench.engines.JdbcRunner;
import dev.sheaf.bench.results.MachineInfo;
import dev.sheaf.bench.suites.DataFiles;
import dev.sheaf.bench.suites.Suite;
import dev.sheaf.bench.suites.Suites;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import software.amazon.awssdk.auth.credentials.AwsBasicCredentials;
import software.amazon.awssdk.auth.credentials.StaticCredentialsProvider;
import software.amazon.awssdk.core.checksums.RequestChecksumCalculation;
import software.amazon.awssdk.core.sync.RequestBody;
import software.amazon.awssdk.http.urlconnection.UrlConnectionHttpClient;
import software.amazon.awssdk.regions.Region;
import software.amazon.awssdk.services.s3.S3Client;

/** The command {@code ./sheaf bench storage}. */
@Command(
        name = "storage",
        showDefaultValues = true,
        description = "Times scans from a local S3 server beside Polars and pyarrow, and TPC-H from the caches.")
public final class StorageBenchmark implements Callable<Integer> {
    private static final String BUCKET_URL = "s3://" + S3Server.BUCKET;
    private static final int GET_BYTES = 8 << 20;
    private static final int GET_THREAD_COUNT = 16;

    /** About 1 GB at scale 1. */
    private static final int SORTED_ROW_COUNT = 36_000_000;

    /** The same queries as in the scripts of {@link StoragePeers}. */
    private static final Map<String, String> FILTERED_SCANS = new TreeMap<>(Map.of(
            "one month",
                    "SELECT l_orderkey, l_extendedprice FROM '%s/lineitem.parquet' WHERE l_shipdate >= DATE '1995-03-01' AND l_shipdate < DATE '1995-04-01'",
            "one part", "SELECT l_orderkey, l_quantity, l_comment FROM '%s/lineitem.parquet' WHERE l_partkey = 777",
            "key range",
                    "SELECT l_partkey, l_shipdate, l_comment FROM '%s/lineitem.parquet' WHERE l_orderkey >= 100000 AND l_orderkey < 500000",
            "one row", "SELECT id, a, b, c FROM '%s/sorted.parquet' WHERE id = 1234567"));

    @Option(names = "--scale", description = "the TPC-H scale factor")
    double scale = 1;

    @Option(names = "--latency", description = "the milliseconds that the server adds to each request")
    int latencyMillis = 30;

    @Option(names = "--rounds", description = "the number of timed rounds")
    int roundCount = 3;

    @Option(names = "--no-peers", description = "leave out Polars and pyarrow, which npm and micromamba install")
    boolean omitsPeers;

    @Option(names = "--data", description = "the directory for generated files")
    Path dataDirectory = MachineInfo.PROJECT_ROOT.resolve("bench/data");

    @Option(names = "--only", split = ",", description = "the parts to run, of ${COMPLETION-CANDIDATES}")
    List<BenchmarkPart> parts = List.of(BenchmarkPart.values());

    @Option(names = "--warmup", description = "the number of untimed rounds, for each engine")
    int warmupCount = 5;

    private int port;

    enum BenchmarkPart {
        TPCH,
        PAGE_CACHE,
        FULL_SCAN,
        FILTERED_SCANS;

        @Override
        public String toString() {
            return name().toLowerCase(Locale.ROOT).replace('_', '-');
        }
    }

    @Override
    public Integer call() throws Exception {
        Suite tpch = Suites.load("tpch", dataDirectory, scale);
        Path directory = dataDirectory.resolve("storage-" + scale);
        Path sortedFile = directory.resolve("sorted.parquet");
        DataFiles.ensureWithDuckDb(
                sortedFile,
                (duckdb, path) -> DataFiles.execute(
                        duckdb,
                        "COPY (SELECT range AS id, (hash(range) >> 1)::BIGINT AS a, (hash(range, 1) >> 1)::BIGINT AS b, (hash(range, 2) >> 1)::BIGINT AS c FROM range("
                                + (long) (scale * SORTED_ROW_COUNT) + ")) TO '" + path + "' (FORMAT parquet)"));
        List<Path> files = new ArrayList<>(List.of(sortedFile));
        List<String> remoteViews = new ArrayList<>();
        for (String view : tpch.views()) {
            Matcher path = Pattern.compile("FROM '(.*\\.parquet)'").matcher(view);
            if (path.find()) {
                files.add(Path.of(path.group(1).replace("''", "'")));
            }
            remoteViews.add(path.replaceFirst(
                    "FROM '" + BUCKET_URL + "/" + files.getLast().getFileName() + "'"));
        }
        if (parts.contains(BenchmarkPart.PAGE_CACHE)) {
            comparePageCache(tpch);
        }
        if (parts.equals(List.of(BenchmarkPart.PAGE_CACHE))) {
            return 0;
        }
        try (S3Server server = new S3Server(MachineInfo.PROJECT_ROOT, directory, latencyMillis);
                S3Client client = createClient(server.getPort())) {
            port = server.getPort();
            uploadFiles(client, files);
            if (parts.contains(BenchmarkPart.TPCH)) {
                compareTpch(tpch, remoteViews, directory.resolve("cache"));
            }
            if (parts.contains(BenchmarkPart.FULL_SCAN)) {
                compareThroughput(client, Files.size(sortedFile));
            }
            if (parts.contains(BenchmarkPart.FILTERED_SCANS)) {
                compareFilteredScans();
            }
        }
        return 0;
    }

    static S3Client createClient(int serverPort) {
        return S3Client.builder()
                .httpClientBuilder(UrlConnectionHttpClient.builder().socketTimeout(Duration.ofMinutes(5)))
                .endpointOverride(URI.create("http://127.0.0.1:" + serverPort))
                .forcePathStyle(true)
                .region(Region.US_EAST_1)
                .requestChecksumCalculation(RequestChecksumCalculation.WHEN_REQUIRED)
                .credentialsProvider(
                        StaticCredentialsProvider.create(AwsBasicCredentials.create(S3Server.KEY_ID, S3Server.SECRET)))
                .build();
    }

    private static void uploadFiles(S3Client client, List<Path> files) throws IOException {
        Map<String, Long> sizesByKey = new HashMap<>();
        client.listObjectsV2(request -> request.bucket(S3Server.BUCKET))
                .contents()
                .forEach(object -> sizesByKey.put(object.key(), object.size()));
        for (Path file : files) {
            String key = file.getFileName().toString();
            if (sizesByKey.getOrDefault(key, -1L) != Files.size(file)) {
                client.putObject(request -> request.bucket(S3Server.BUCKET).key(key), RequestBody.fromFile(file));
            }
        }
    }

    private Connection connectToServer(List<String> statements) throws SQLException {
        return connect(
                "jdbc:sheaf:",
                Stream.concat(Stream.of(S3Server.formatCreateSecret(port)), statements.stream())
                        .toList());
    }

    private static Connection connect(String url, List<String> statements) throws SQLException {
        Connection connection = DriverManager.getConnection(url);
        for (String sql : statements) {
            DataFiles.execute(connection, sql);
        }
        return connection;
    }

    private void compareTpch(Suite tpch, List<String> remoteViews, Path cacheDirectory) throws Exception {
        try (Connection duckdb = connect("jdbc:duckdb:", tpch.views());
                Connection local = connect("jdbc:sheaf:", tpch.views());
                Connection remote = connectToServer(remoteViews)) {
            List<List<List<@Nullable Object>>> expected = runQueries(duckdb, tpch);
            Callable<List<List<List<@Nullable Object>>>> checkedRemoteRun =
                    () -> requireMatch(expected, runQueries(remote, tpch));

            double localMillis = measureMillis(() -> runQueries(local, tpch));
            printMetric("TPC-H from local files", localMillis, "ms");
            printMetric("TPC-H from S3 without a cache, with DuckDB's answers", measureOnce(checkedRemoteRun), "ms");

            DataFiles.execute(remote, "SET cache_directory = '" + DataFiles.escapePath(cacheDirectory) + "'");
            double cachedMillis = measureMillis(checkedRemoteRun);
            long requestCount = 0;
            for (Suite.BenchmarkQuery query : tpch.queries()) {
                requestCount +=
                        Long.parseLong(findRemoteTotals(remote, query.sql()).group(1));
            }
            printMetric("TPC-H from a warm disk cache", cachedMillis, "ms");
            printMetric("  requests", (double) requestCount, "");
            printMetric(
                    "  relative to local files plus each request's latency",
                    cachedMillis / (localMillis + (double) requestCount * latencyMillis),
                    "x");
        }
    }

    private void comparePageCache(Suite tpch) throws Exception {
        List<String> tables = tpch.views().stream()
                .map(view -> view.contains(".parquet'") ? view.replace("CREATE VIEW", "CREATE TABLE") : view)
                .toList();
        try (Connection duckdb = connect("jdbc:duckdb:", tables);
                Connection local = connect("jdbc:sheaf:", tpch.views())) {
            DataFiles.execute(local, "SET page_cache_size = '" + (long) Math.max(100, 2000 * scale) + "MB'");
            var _ = runQueries(local, tpch);
            var _ = requireMatch(runQueries(duckdb, tpch), runQueries(local, tpch));
            double pageCacheMillis = measureMillis(() -> runQueries(local, tpch));
            double duckdbMillis = measureMillis(() -> runQueries(duckdb, tpch));
            printMetric("TPC-H from local files with a warm page cache", pageCacheMillis, "ms");
            printMetric("TPC-H on DuckDB's own tables", duckdbMillis, "ms");
            printMetric("  speedup", duckdbMillis / pageCacheMillis, "x");
        }
    }

    private static List<List<List<@Nullable Object>>> runQueries(Connection connection, Suite suite)
            throws SQLException {
        List<List<List<@Nullable Object>>> results = new ArrayList<>();
        for (Suite.BenchmarkQuery query : suite.queries()) {
            results.add(JdbcRunner.fetchRows(connection, query.sql()));
        }
        return results;
    }

    private static List<List<List<@Nullable Object>>> requireMatch(
            List<List<List<@Nullable Object>>> expected, List<List<List<@Nullable Object>>> actual)
            throws SQLException {
        for (int index = 0; index < expected.size(); index++) {
            if (ResultComparator.findMismatch(expected.get(index), actual.get(index), false)
                    instanceof String mismatch) {
                throw new SQLException("query " + (index + 1) + " differs from DuckDB: " + mismatch);
            }
        }
        return actual;
    }

    /** Group 1 of the result is the number of requests that {@code sql} makes, and group 2 their bytes. */
    private static Matcher findRemoteTotals(Connection connection, String sql) throws SQLException {
        String profile =
                JdbcRunner.fetchRows(connection, "EXPLAIN ANALYZE " + sql).toString();
        Matcher totals = Pattern.compile("(\\d+) requests.*?(\\d+) bytes").matcher(profile);
        if (!totals.find()) {
            throw new SQLException("the profile has no remote totals: " + profile);
        }
        return totals;
    }

    private void compareThroughput(S3Client client, long fileBytes) throws Exception {
        double getMillis = measureMillis(() -> {
            List<Future<Long>> ranges = new ArrayList<>();
            try (ExecutorService executor = Executors.newFixedThreadPool(GET_THREAD_COUNT)) {
                for (long offset = 0; offset < fileBytes; offset += GET_BYTES) {
                    String range = "bytes=" + offset + "-" + (Math.min(fileBytes, offset + GET_BYTES) - 1);
                    ranges.add(executor.submit(() -> {
                        try (InputStream body = client.getObject(request -> request.bucket(S3Server.BUCKET)
                                .key("sorted.parquet")
                                .range(range))) {
                            return body.transferTo(OutputStream.nullOutputStream());
                        }
                    }));
                }
            }
            return ranges.stream().mapToLong(Future::resultNow).sum();
        });
        double scanMillis =
                measureUncached("SELECT sum(id), sum(a), sum(b), sum(c) FROM '" + BUCKET_URL + "/sorted.parquet'");
        printMetric("Parallel GETs", fileBytes / getMillis / 1000, "MB/s");
        printMetric("Full scan", fileBytes / scanMillis / 1000, "MB/s");
        printMetric("  relative to parallel GETs", 100 * getMillis / scanMillis, "%");
    }

    /** Each round has a new engine, so that no footer is cached. Its client is created before the clock starts. */
    private double measureUncached(String sql) throws Exception {
        double[] roundMillis = new double[warmupCount + roundCount];
        for (int round = 0; round < roundMillis.length; round++) {
            try (Connection connection = connectToServer(List.of("FROM '" + BUCKET_URL + "/region.parquet'"))) {
                roundMillis[round] = measureOnce(() -> JdbcRunner.fetchRows(connection, sql));
            }
        }
        return Timings.computeMedian(Arrays.copyOfRange(roundMillis, warmupCount, roundMillis.length));
    }

    private void compareFilteredScans() throws Exception {
        List<StoragePeers.PeerResult> peerResults = omitsPeers
                ? List.of()
                : new StoragePeers(dataDirectory.resolve("peers").toAbsolutePath(), port, warmupCount, roundCount)
                        .runScans();
        for (Map.Entry<String, String> scan : FILTERED_SCANS.entrySet()) {
            String sql = scan.getValue().formatted(BUCKET_URL);
            // Like the peers, it keeps the rows as columns.
            double millis = measureUncached("CREATE TABLE result AS " + sql);
            printMetric("Scan of " + scan.getKey(), millis, "ms");
            try (Connection connection = connectToServer(List.of())) {
                Matcher totals = findRemoteTotals(connection, sql);
                printMetric("  requests", Double.parseDouble(totals.group(1)), "");
                printMetric("  received", Double.parseDouble(totals.group(2)) / 1e6, "MB");
                int rowCount = JdbcRunner.fetchRows(connection, sql).size();
                for (StoragePeers.PeerResult peer : peerResults.stream()
                        .filter(result -> result.query().equals(scan.getKey()))
                        .toList()) {
                    if (peer.rowCount() != rowCount) {
                        throw new SQLException(
                                peer.engine() + " returned " + peer.rowCount() + " rows instead of " + rowCount);
                    }
                    printMetric("  speedup over " + peer.engine(), peer.millis() / millis, "x");
                }
            }
        }
    }

    /** The median of the rounds after the warm-up. */
    private double measureMillis(Callable<?> task) throws Exception {
        for (int round = 0; round < warmupCount; round++) {
            var _ = task.call();
        }
        double[] roundMillis = new double[roundCount];
        for (int round = 0; round < roundCount; round++) {
            roundMillis[round] = measureOnce(task);
        }
        return Timings.computeMedian(roundMillis);
    }

    private static double measureOnce(Callable<?> task) throws Exception {
        long startNanos = System.nanoTime();
        var _ = task.call();
        return (System.nanoTime() - startNanos) / 1e6;
    }

    private static void printMetric(String name, double value, String unit) {
        System.out.printf(Locale.ROOT, "%-56s %10.2f %s%n", name, value, unit);
    }
}
