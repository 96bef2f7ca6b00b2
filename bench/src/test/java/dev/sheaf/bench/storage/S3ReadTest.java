package dev.sheaf.bench.storage;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sheaf.bench.storage.FaultProxy.Fault;
import dev.sheaf.columnar.error.SheafException;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.List;
import java.util.Random;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

@Tag("server")
class S3ReadTest extends AbstractS3Test {
    private static final String ROWS =
            "SELECT range AS id, range * 2654435761 % 1000000007 * 8191 AS h, 'text ' || range % 1000 AS s, [range, 1] AS l FROM range(600000)";
    private static final String CHECKSUM = "SELECT count(*), bit_xor(h), max(s), sum(l[1]) FROM ";

    private String writeLargeFile(String name) {
        execute("COPY (" + ROWS + ") TO '$/" + name + "' (ROW_GROUP_SIZE 30000)");
        return query(CHECKSUM + "(" + ROWS + ")");
    }

    @Test
    void everyFormatReadsBack() {
        for (String name : List.of("a.parquet", "a b+c%20é.csv", "a.csv.gz", "a.json", "a.arrow")) {
            execute("COPY (SELECT range AS i, 'v' || range AS s FROM range(50000)) TO '$/formats/" + name + "'");
            assertThat(query("SELECT sum(i), max(s) FROM '$/formats/" + name + "'"))
                    .as(name)
                    .isEqualTo("1249975000,v9999");
        }
        assertThat(query("SELECT count(*) FROM read_csv('$/formats/a*.csv*')")).isEqualTo("100000");
        assertThat(query("SELECT count(*) FROM read_csv(['$/formats/a.csv.gz', 's3a://sheaf/form?ts/[a-b] *'])"))
                .isEqualTo("100000");
        assertThat(query("SELECT count(*) FROM glob('$/formats/**')")).isEqualTo("5");
        assertThatThrownBy(() -> query("FROM '$/formats/absent.csv'")).hasMessageContaining("no file matches");
        assertThatThrownBy(() -> query("FROM 's3://absent/a.csv'")).hasMessageContaining("bucket does not exist");
    }

    @Test
    void requestsAreFewAndPruned() {
        String checksum = writeLargeFile("sorted.parquet");
        assertThat(recordRequests(
                        "SELECT * EXCLUDE (h) FROM '$/sorted.parquet' WHERE id = 345678",
                        "345678,text 678,[345678, 1]"))
                .hasSize(2);
        // The version check, and one request for each row group.
        assertThat(recordRequests(CHECKSUM + "'$/sorted.parquet'", checksum)).hasSize(1 + 20);
        assertThat(query("EXPLAIN ANALYZE FROM '$/sorted.parquet' WHERE id = 5"))
                .contains("2 requests", "ms waiting");
    }

    @Test
    void textAndArrowFilesTakeFewRequests() {
        for (String name : List.of("wide.arrow", "wide.csv")) {
            execute(
                    "COPY (SELECT range AS a, range AS b, range AS c, range AS d, 'v' || range AS e FROM range(300000)) TO '$/"
                            + name + "'");
            assertThat(recordRequests("SELECT sum(a + b + c + d), max(e) FROM '$/" + name + "'", "179999400000,v99999"))
                    .as(name)
                    .hasSizeLessThan(25);
        }
    }

    @Test
    void deltaTableIsWrittenAndRead() {
        execute("ATTACH '$/lake' AS lake (TYPE delta)");
        execute("CREATE TABLE lake.main.t PARTITIONED BY (p) AS SELECT range % 3 AS p, range AS v FROM range(101)");
        execute("UPDATE lake.main.t SET p = 7 WHERE v = 100");
        assertThat(query("SELECT count(*), sum(v) FROM '$/lake/main/t'")).isEqualTo("101,5050");
        assertThat(recordRequests("SELECT v FROM delta_scan('$/lake/main/t') WHERE p = 7", "100"))
                .noneMatch(request -> request.matches(".*p(=|%3D)[012]/.*"));
    }

    @Test
    void rowGroupOverTheMemoryBudgetIsStreamed() {
        execute("COPY (" + ROWS + ") TO '$/one-group.parquet' (ROW_GROUP_SIZE 600000)");
        String checksum = query(CHECKSUM + "(" + ROWS + ")");
        execute("SET memory_limit = '16MB'");
        assertThat(query(CHECKSUM + "'$/one-group.parquet'")).isEqualTo(checksum);
        assertThat(query("SELECT s FROM '$/one-group.parquet' WHERE id = 599001"))
                .isEqualTo("text 1");
    }

    @Test
    void diskCacheServesOnlyTheCurrentVersionToThoseWhoMayRead(@TempDir Path cache) {
        String checksum = writeLargeFile("cached.parquet");
        execute("SET cache_directory = '" + cache + "'");
        assertThat(query(CHECKSUM + "'$/cached.parquet'")).isEqualTo(checksum);
        sheaf.close();
        sheaf = openEngine();
        execute("SET cache_directory = '" + cache + "'");
        assertThat(recordRequests(CHECKSUM + "'$/cached.parquet'", checksum))
                .containsExactly("HEAD /sheaf/cached.parquet");
        assertThat(recordRequests(CHECKSUM + "'$/cached.p*'", checksum))
                .filteredOn(request -> request.contains("/cached.parquet"))
                .containsExactly("HEAD /sheaf/cached.parquet");

        execute(S3Server.formatCreateSecret(proxy.getPort()).replace(S3Server.SECRET, "wrong"));
        assertThatThrownBy(() -> query(CHECKSUM + "'$/cached.parquet'")).hasMessageContaining("permission denied");
        execute(S3Server.formatCreateSecret(proxy.getPort()));
        execute("COPY (SELECT 7 AS id) TO '$/cached.parquet'");
        assertThat(query("FROM '$/cached.parquet'")).isEqualTo("7");
    }

    @Test
    void pageCacheNeedsOnlyTheVersionCheck() {
        String checksum = writeLargeFile("pages.parquet");
        execute("SET page_cache_size = '100MB'");
        assertThat(query(CHECKSUM + "'$/pages.parquet'")).isEqualTo(checksum);
        assertThat(recordRequests(CHECKSUM + "'$/pages.parquet'", checksum)).hasSize(1);
    }

    @Test
    void objectReplacedDuringAQueryIsAnError() {
        var _ = writeLargeFile("replaced.parquet");
        AtomicInteger getCount = new AtomicInteger();
        proxy.faultSelector = request -> {
            if (request.startsWith("GET") && getCount.incrementAndGet() == 2) {
                execute("COPY (SELECT 2 AS i) TO '$/replaced.parquet'");
            }
            return Fault.NONE;
        };
        assertThatThrownBy(() -> query("FROM '$/replaced.parquet'")).hasMessageContaining("changed during the query");
    }

    @Test
    void stalledRequestEndsOnCancelAndOnTimeout() throws Exception {
        execute("COPY (SELECT 1 AS i) TO '$/stalled.csv'");
        for (String method : List.of("HEAD", "GET", "PUT")) {
            proxy.faultCount.set(0);
            proxy.faultSelector = request -> request.startsWith(method) ? Fault.STALL : Fault.NONE;
            try (java.sql.Connection connection = sheaf.connect();
                    java.sql.Statement statement = connection.createStatement();
                    ExecutorService executor = Executors.newSingleThreadExecutor()) {
                Future<Boolean> result = executor.submit(
                        () -> statement.execute("COPY (FROM 's3://sheaf/stalled.csv') TO 's3://sheaf/copy.csv'"));
                waitUntil(() -> proxy.faultCount.get() > 0);
                statement.cancel();
                assertThatThrownBy(result::get).hasMessageContaining("cancelled");
                waitUntil(() -> proxy.openConnectionCount.get() == 0);
            }
        }
        execute("SET http_timeout = 1; SET http_retries = 1");
        proxy.faultSelector = _ -> Fault.STALL;
        assertThatThrownBy(() -> query("FROM '$/stalled.csv'"))
                .hasMessageContainingAll("failed 2 times", "http_timeout");
    }

    @Test
    void credentialChainSuppliesKeys() {
        execute("COPY (SELECT 1 AS i) TO '$/chain.csv'");
        System.setProperty("aws.accessKeyId", S3Server.KEY_ID);
        System.setProperty("aws.secretAccessKey", S3Server.SECRET);
        try {
            execute(S3Server.formatCreateSecret(proxy.getPort())
                    .replaceFirst("KEY_ID.*REGION", "PROVIDER credential_chain, REGION"));
            assertThat(query("FROM '$/chain.csv'")).isEqualTo("1");
        } finally {
            System.clearProperty("aws.accessKeyId");
            System.clearProperty("aws.secretAccessKey");
        }
    }

    @Test
    void allowedDirectoriesCoverUrls() {
        execute("COPY (SELECT 1 AS i) TO '$/public/a.csv'; COPY (SELECT 2 AS i) TO '$/public-not/a.csv'");
        execute("SET allowed_directories = ['$/public']");
        assertThat(query("FROM '$/public/*.csv'")).isEqualTo("1");
        proxy.requests.clear();
        for (String sql : List.of(
                "FROM '$/public-not/a.csv'",
                "FROM '$/public/../public-not/a.csv'",
                "FROM '$/pub*/a.csv'",
                "COPY (SELECT 1) TO '$/a.csv'")) {
            assertThatThrownBy(() -> query(sql)).as(sql).hasMessageContaining("allowed_directories");
        }
        assertThat(proxy.requests).isEmpty();
    }

    /** {@code -Dstorage.queries=1000} runs a longer round. */
    @Test
    void injectedFaultsGiveTheRightRowsOrAnError() throws SQLException {
        execute(
                "COPY (SELECT range % 3 AS p, range AS i FROM range(30000)) TO '$/faults/t' (FORMAT parquet, PARTITION_BY (p), ROW_GROUP_SIZE 5000)");
        execute("COPY (SELECT range AS i FROM range(30000)) TO '$/faults/a.csv'; SET http_retries = 2");
        // A query that leaked its buffers would exhaust this limit.
        execute("SET memory_limit = '32MB'");
        Random random = new Random(29);
        List<Fault> faults = List.of(Fault.STATUS_500, Fault.STATUS_503, Fault.SLOW, Fault.CUT_OFF, Fault.LOST);
        proxy.faultSelector = _ -> random.nextInt(4) == 0 ? faults.get(random.nextInt(faults.size())) : Fault.NONE;
        int queryCount = Integer.getInteger("storage.queries", 60);
        int successCount = 0;
        for (int index = 0; index < queryCount; index++) {
            try {
                String source = List.of("'$/faults/t'", "'$/faults/a.csv'", "'$/faults/b.parquet'")
                        .get(index % 3);
                if (index % 3 == 2) {
                    execute("COPY (FROM '$/faults/a.csv') TO " + source);
                }
                assertThat(query("SELECT count(*), sum(i) FROM " + source)).isEqualTo("30000,449985000");
                successCount++;
            } catch (SheafException e) {
                assertThat(e).hasMessageContainingAll("s3://sheaf/faults/", "the request failed 3 times");
            }
        }
        assertThat(successCount).isGreaterThan(queryCount / 2);
        assertThat(proxy.faultCount).hasValueGreaterThan(queryCount / 2);
    }
}
