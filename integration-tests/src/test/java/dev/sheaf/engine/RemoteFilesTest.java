package dev.sheaf.engine;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import dev.sheaf.Rows;
import dev.sheaf.Sheaf;
import dev.sheaf.columnar.error.SheafException;
import dev.sheaf.parquet.ParquetReader;
import dev.sheaf.parquet.Where;
import java.io.File;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** HTTP servers, a host's object store, secrets and the page cache. */
@Tag("large")
class RemoteFilesTest {
    private static final String ROWS =
            "SELECT range AS i, 'v' || range % 100 AS s, CASE WHEN range % 3 > 0 THEN range * 0.5 END AS d FROM range(100000)";
    private static final String CHECKSUM = "SELECT sum(i), max(s), count(d) FROM ";
    private static final String EXPECTED = "4999950000,v99,66666";

    @TempDir
    Path directory;

    private final Sheaf sheaf = Sheaf.open(Map.of("http_retry_wait_ms", "1"));
    private final List<HttpServer> servers = new ArrayList<>();

    /** The port and the Authorization header of each request. */
    private final List<String> requests = new CopyOnWriteArrayList<>();

    @AfterEach
    void stop() {
        sheaf.close();
        servers.forEach(server -> server.stop(0));
    }

    private String query(String sql) {
        try (Rows rows = sheaf.query(sql)) {
            int columnCount = rows.columns().size();
            return rows.stream()
                    .map(row -> IntStream.range(0, columnCount)
                            .mapToObj(index -> String.valueOf(row.get(index)))
                            .collect(Collectors.joining(",")))
                    .collect(Collectors.joining(" "));
        }
    }

    /** Serves {@link #directory} below {@code /ranges}, {@code /whole} and {@code /chunked}. Returns the server's URL. */
    private String startServer() throws IOException {
        HttpServer server = HttpServer.create(
                new InetSocketAddress(InetAddress.ofLiteral("127.0.0.1"), 0), 0, "/", this::serveRequest);
        server.start();
        servers.add(server);
        return "http://127.0.0.1:" + server.getAddress().getPort();
    }

    private void serveRequest(HttpExchange exchange) throws IOException {
        try (exchange) {
            requests.add(exchange.getLocalAddress().getPort() + " "
                    + exchange.getRequestHeaders().getFirst("Authorization"));
            String[] names = exchange.getRequestURI().getPath().split("/", -1);
            if (names[1].equals("redirect")) {
                exchange.getResponseHeaders()
                        .set("Location", exchange.getRequestURI().getQuery());
                exchange.sendResponseHeaders(302, -1);
                return;
            }
            if (!Files.exists(directory.resolve(names[2]))) {
                exchange.sendResponseHeaders(404, -1);
                return;
            }
            byte[] content = Files.readAllBytes(directory.resolve(names[2]));
            Matcher range = Pattern.compile("bytes=(\\d+)-(\\d+)")
                    .matcher(String.valueOf(exchange.getRequestHeaders().getFirst("Range")));
            if (names[1].equals("ranges") && range.matches()) {
                exchange.getResponseHeaders().set("ETag", "\"" + Arrays.hashCode(content) + "\"");
                exchange.getResponseHeaders()
                        .set("Content-Range", "bytes " + range.group(1) + "-" + range.group(2) + "/" + content.length);
                content = Arrays.copyOfRange(
                        content, Integer.parseInt(range.group(1)), Integer.parseInt(range.group(2)) + 1);
                exchange.sendResponseHeaders(206, content.length);
            } else {
                exchange.sendResponseHeaders(200, names[1].equals("chunked") ? 0 : content.length);
            }
            exchange.getResponseBody().write(content);
        }
    }

    @Test
    void serversWithAndWithoutRangesAreRead() throws IOException {
        String url = startServer();
        for (String name : List.of("a.parquet", "a b.csv", "a.json.gz", "a.arrow")) {
            sheaf.execute("COPY (" + ROWS + ") TO '" + directory.resolve(name) + "'");
            for (String mode : List.of("ranges", "whole", "chunked")) {
                assertThat(query(CHECKSUM + "'" + url + "/" + mode + "/" + name + "?token=hunter2'"))
                        .as(mode + name)
                        .isEqualTo(EXPECTED);
            }
            assertThat(query(CHECKSUM + "'" + directory.resolve(name).toUri() + "'"))
                    .isEqualTo(EXPECTED);
        }
        assertThat(query("EXPLAIN FROM '" + url + "/ranges/a.parquet?token=hunter2'"))
                .contains("a.parquet")
                .doesNotContain("hunter2");
        assertThatThrownBy(() -> query("FROM '" + url + "/ranges/absent.csv?token=hunter2'"))
                .hasMessageContaining("no file matches")
                .hasMessageNotContaining("hunter2");
        assertThatThrownBy(() -> query("COPY (SELECT 1) TO '" + url + "/ranges/b.csv'"))
                .hasMessageContaining("read-only");
        assertThat(query("FROM sheaf_queries()")).doesNotContain("hunter2");
    }

    @Test
    void parquetReaderTakesAUrl() throws IOException {
        sheaf.execute("COPY (" + ROWS + ") TO '" + directory.resolve("a.parquet") + "' (ROW_GROUP_SIZE 10000)");
        String url = startServer();
        for (String mode : List.of("/ranges", "/whole")) {
            try (var allocator = Sheaf.newArrowAllocator();
                    var batches = ParquetReader.open(url + mode + "/a.parquet")
                            .columns("s")
                            .where(Where.equal("i", 54321L))
                            .read(allocator)) {
                assertThat(batches.loadNextBatch()).isTrue();
                assertThat(batches.getVectorSchemaRoot().contentToTSVString()).isEqualTo("s\nv21\n");
            }
        }
    }

    @Test
    void redirectIsCheckedAndGetsNoToken() throws IOException {
        Files.writeString(directory.resolve("a.csv"), "v\n1\n");
        String first = startServer();
        String second = startServer();
        sheaf.execute("CREATE SECRET (TYPE http, BEARER_TOKEN 'hunter2', SCOPE ['" + first + "', '" + second + "'])");
        String redirected = "FROM '" + first + "/redirect/a.csv?" + second + "/ranges/a.csv'";
        assertThat(query(redirected)).isEqualTo("1");
        assertThat(Set.copyOf(requests))
                .containsExactlyInAnyOrder(
                        URI.create(first).getPort() + " Bearer hunter2",
                        URI.create(second).getPort() + " null");

        sheaf.execute("SET allowed_directories = ['" + first + "/redirect']");
        requests.clear();
        for (String sql : List.of(
                redirected,
                "FROM '" + first + "/redirect/%2e%2e/ranges/a.csv'",
                "FROM '" + second + "/redirect/a.csv'")) {
            assertThatThrownBy(() -> query(sql)).as(sql).hasMessageContaining("allowed_directories");
        }
        sheaf.execute("RESET allowed_directories; SET enable_external_access = false");
        assertThatThrownBy(() -> query(redirected)).hasMessageContaining("allowed_directories");
        assertThat(requests).hasSize(1);
        try (Sheaf confined = Sheaf.open(Map.of(
                "allowed_directories",
                String.join(File.pathSeparator, directory.toString(), second + "/ranges", first)))) {
            confined.execute(redirected + "; FROM '" + directory + "/a.csv'");
        }
    }

    @Test
    void secretsAreListedAndNeverShown() {
        sheaf.execute(
                "CREATE SECRET a (TYPE s3, KEY_ID 'id', SECRET 'hunter2', SESSION_TOKEN 'hunter2', SCOPE 's3://a')");
        sheaf.execute("CREATE SECRET IF NOT EXISTS a (TYPE s3); CREATE TEMPORARY SECRET (TYPE S3, REGION 'eu-west-1')");
        assertThat(query("SELECT name, scope[1] FROM duckdb_secrets()")).isEqualTo("__default_s3,s3:// a,s3://a");
        for (String sql : List.of(
                "CREATE SECRET a (TYPE s3, KEY_ID 'id', SECRET 'hunter2')",
                "CREATE SECRET b (TYPE s3, KEY_ID 'id' 'hunter2')",
                "CREATE SECRET b (TYPE s3, SECRET 'hunter2",
                "CREAT SECRET b (TYPE s3, SECRET 'hunter2')",
                "CREATE SECRET b (TYPE s3, KEY_ID 'id', SECRET 'hunter2\n')",
                "CREATE SECRET b (TYPE http, BEARER_TOKEN 'hunter2')",
                "CREATE SECRET b (TYPE s3, KEY_ID 'id', SECRET 'x;hunter2'); SELECT absent",
                "DROP SECRET absent")) {
            assertThatThrownBy(() -> sheaf.execute(sql))
                    .as(sql)
                    .isInstanceOf(SheafException.class)
                    .hasMessageNotContaining("hunter2");
        }
        assertThat(query("FROM duckdb_secrets()") + query("FROM sheaf_queries()"))
                .contains("secret=redacted")
                .doesNotContain("hunter2");
        sheaf.execute("DROP SECRET a; DROP SECRET IF EXISTS a; SET lock_configuration = true");
        assertThatThrownBy(() -> sheaf.execute("CREATE SECRET c (TYPE s3)")).hasMessageContaining("lock_configuration");
    }

    @Test
    void hostRegistersAnObjectStore() {
        sheaf.addObjectStore("mem", new MemoryObjectStore());
        for (String format : List.of("parquet", "csv")) {
            for (int round = 0; round < 2; round++) {
                sheaf.execute("COPY (SELECT *, i % 4 AS p FROM (" + ROWS + ")) TO 'mem://b/" + format + "' (FORMAT "
                        + format + ", PARTITION_BY (p), OVERWRITE)");
            }
            assertThat(query(CHECKSUM + "'mem://b/" + format + "/*/*." + format + "'"))
                    .isEqualTo(EXPECTED);
        }
        assertThatThrownBy(() -> query("FROM 'other://b/a.csv'")).hasMessageContaining("no file system");
    }

    @Test
    void pageCacheServesRepeatedScansAndGivesWayToQueries() throws InterruptedException {
        String file = "'" + directory.resolve("a.parquet") + "'";
        sheaf.execute("SET memory_limit = '64MB'; SET page_cache_size = '64MB'");
        sheaf.execute("COPY (SELECT range AS i, repeat('x', 300) || range AS s FROM range(100000)) TO " + file
                + " (ROW_GROUP_SIZE 10000)");
        // A file is cached only once the clock has passed its change time.
        Thread.sleep(50);
        String bytesRead = "SELECT bytes_read FROM sheaf_queries() ORDER BY id DESC LIMIT 1";
        String scan = "SELECT sum(i), sum(length(s)) FROM " + file;
        assertThat(query(scan)).isEqualTo("4999950000,30488890");
        assertThat(query(scan)).isEqualTo("4999950000,30488890");
        assertThat(query(bytesRead)).isEqualTo("0");

        assertThat(query("SELECT len(list(range)) FROM range(2000000)")).isEqualTo("2000000");
        sheaf.execute("CREATE TABLE t AS SELECT range FROM range(4500000); DROP TABLE t");
        assertThat(query(scan)).isEqualTo("4999950000,30488890");
        assertThat(query(bytesRead)).isNotEqualTo("0");

        sheaf.execute("COPY (SELECT 1 AS i, 'x' AS s) TO " + file);
        assertThat(query(scan)).isEqualTo("1,1");
    }

    @Test
    void partitionHintsChangeNoResult() {
        sheaf.addObjectStore("mem", new MemoryObjectStore());
        sheaf.execute(
                "COPY (SELECT range AS v, range % 3 AS n, ['a', '5', '05', '', NULL, 'x y'][range % 7] AS s, DATE '2026-01-01' + (range % 2)::INT AS d FROM range(100))"
                        + " TO 'mem://b/t' (FORMAT parquet, PARTITION_BY (n, s, d))");
        for (String pattern : List.of("t", "t/", "t/*/*/*/*.parquet", "t/**/*.parquet", "t/n=[01]/*/*/*", "t/n=1")) {
            for (String filter : List.of(
                    "n = 1",
                    "2 = n",
                    "n = 9",
                    "n = 1 OR n = 2",
                    "n = 1 AND n = 2",
                    "s = 'a'",
                    "n = 1 AND s = '5'",
                    "n = 1 AND s = ''",
                    "n = 1.0 AND v = 4",
                    "n = '1' AND S = 'x y' AND d = DATE '2026-01-02'",
                    "NOT (n = 1)")) {
                String sql = "SELECT *, typeof(s) FROM read_parquet('mem://b/" + pattern
                        + "', union_by_name = %s) WHERE " + filter + " ORDER BY v";
                assertThat(query(sql.formatted(false))).as(sql).isEqualTo(query(sql.formatted(true)));
            }
        }
        assertThat(
                        query(
                                "EXPLAIN FROM read_parquet('mem://b/t', union_by_name = false) WHERE n = 1 AND s = 'a' AND d = DATE '2026-01-02'"))
                .doesNotContain(" files)");
    }

    @Test
    void laterWriterDeletesTheFilesOfAKilledOne() {
        MemoryObjectStore store = new MemoryObjectStore();
        sheaf.addObjectStore("mem", store);
        String copy =
                "COPY (SELECT unnest([1, 2]) AS p, %d AS v) TO 'mem://b/t' (FORMAT parquet, PARTITION_BY (p), %s)";
        for (int step = 0; step < 8; step++) {
            store.objects.clear();
            sheaf.execute(copy.formatted(1, "APPEND"));
            store.remainingChangeCount.set(step);
            boolean committed = true;
            try {
                sheaf.execute(copy.formatted(10, "OVERWRITE"));
            } catch (SheafException e) {
                committed = false;
            }
            store.remainingChangeCount.set(Integer.MAX_VALUE);
            // Makes the lease of each hidden file expire.
            store.objects.replaceAll((key, content) -> key.contains(".sheaf/")
                    ? new String(content, StandardCharsets.UTF_8)
                            .replaceAll(" \\d{13} ", " 0 ")
                            .getBytes(StandardCharsets.UTF_8)
                    : content);
            sheaf.execute(copy.formatted(100, "APPEND"));
            assertThat(query("SELECT sum(v) FROM 'mem://b/t'")).isEqualTo(committed ? "220" : "202");
            assertThat(store.objects.keySet())
                    .filteredOn(key -> key.endsWith(".parquet"))
                    .hasSize(4);
        }
    }
}
