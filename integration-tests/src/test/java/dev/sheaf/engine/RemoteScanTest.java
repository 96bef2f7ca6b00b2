package dev.sheaf.engine;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sheaf.Rows;
import dev.sheaf.Sheaf;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.Phaser;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.io.TempDir;

/** The requests and bytes of scans of remote Parquet files, whose rows must be those of the same files on disk. */
@Tag("large")
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class RemoteScanTest {
    private static final int ROW_COUNT = 600_000;
    private static final String ROWS =
            "SELECT range AS id, range * 2654435761 % 1000000007 AS k, range // 5000 * 7919 % 120 * 100000 + range % 500 * 7 AS sparse, "
                    + "CASE WHEN range % 7 > 0 THEN md5(range::VARCHAR) END AS s, range % 10 AS low, [range, range % 3] AS l, {'a': range % 1000} AS t FROM range("
                    + ROW_COUNT + ")";
    private static final List<String> FILE_NAMES =
            List.of("groups.parquet", "single.parquet", "duckdb-groups.parquet", "duckdb-single.parquet");

    private final MemoryObjectStore store = new MemoryObjectStore();
    private Path directory;

    @BeforeAll
    void writeFiles(@TempDir Path temporaryDirectory) throws IOException, SQLException {
        directory = temporaryDirectory;
        for (String name : FILE_NAMES) {
            try (Connection connection =
                            DriverManager.getConnection(name.startsWith("duckdb") ? "jdbc:duckdb:" : "jdbc:sheaf:");
                    Statement statement = connection.createStatement()) {
                statement.execute("COPY ("
                        + (name.equals(FILE_NAMES.getFirst())
                                ? ROWS
                                : "FROM '" + directory.resolve(FILE_NAMES.getFirst()) + "'")
                        + ") TO '" + directory.resolve(name) + "' (ROW_GROUP_SIZE "
                        + (name.contains("single") ? 2 * ROW_COUNT : 20_480) + ")");
            }
            store.objects.put(name, Files.readAllBytes(directory.resolve(name)));
        }
    }

    private Sheaf openEngine(String memoryLimit) {
        Sheaf sheaf = Sheaf.open(Map.of("threads", "3", "memory_limit", memoryLimit));
        sheaf.addObjectStore("mem", store);
        return sheaf;
    }

    /** Compares the remote rows with the local ones. The store then has the counts of this query. */
    private void checkQuery(Sheaf sheaf, String name, String sql) {
        store.requestCount.set(0);
        store.byteCount.set(0);
        assertThat(fetchRows(sheaf, sql.replace("$", "'mem://b/" + name + "'")))
                .as(name + ": " + sql)
                .isEqualTo(fetchRows(sheaf, sql.replace("$", "'" + directory.resolve(name) + "'")));
    }

    private static List<String> fetchRows(Sheaf sheaf, String sql) {
        try (Rows rows = sheaf.query("SELECT q::VARCHAR FROM (" + sql + ") q")) {
            return rows.stream().map(row -> String.valueOf(row.get(0))).toList();
        }
    }

    private double getFetchedFraction(String name) {
        return (double) store.byteCount.get() / store.objects.get(name).length;
    }

    @Test
    void lookupTakesAtMostFourRequests() {
        for (String name : FILE_NAMES) {
            try (Sheaf sheaf = openEngine("1GB")) {
                for (int id : List.of(345_678, 0, ROW_COUNT - 1)) {
                    checkQuery(sheaf, name, "FROM $ WHERE id = " + id);
                    assertThat(store.requestCount.get()).as(name).isLessThanOrEqualTo(name.contains("single") ? 4 : 2);
                }
            }
        }
    }

    @Test
    void operandsOfAJoinAreLookedUpConcurrentlyAndOnce() {
        Phaser lookUps = new Phaser(3);
        Runnable barrier = () -> {
            try {
                lookUps.awaitAdvanceInterruptibly(lookUps.arrive(), 30, TimeUnit.SECONDS);
            } catch (InterruptedException | TimeoutException e) {
                throw new AssertionError("the look-ups do not overlap", e);
            }
        };
        try (Sheaf sheaf = openEngine("1GB")) {
            sheaf.execute("COPY (SELECT 1 AS a) TO 'mem://b/a.parquet'");
            sheaf.execute("COPY (SELECT 2 AS b) TO 'mem://b/b.parquet'");
            sheaf.execute("COPY (SELECT 3 AS c) TO 'mem://b/c.parquet'");
            sheaf.execute("CREATE VIEW c AS FROM 'mem://b/c.parquet'");
            store.tailListener = barrier;
            store.requestCount.set(0);

            assertThat(fetchRows(sheaf, "FROM 'mem://b/a.parquet' x, read_parquet('mem://b/b.parquet'), c"))
                    .containsExactly("{'a': 1, 'b': 2, 'c': 3}");
            assertThat(store.requestCount).hasValue(3);
            store.tailListener = () -> {};
            assertThatThrownBy(() -> fetchRows(sheaf, "FROM 'mem://b/a.parquet', 'mem://b/absent.parquet'"))
                    .hasMessageContaining("no file matches \"mem://b/absent.parquet\"");
        } finally {
            store.tailListener = () -> {};
        }
    }

    @Test
    void urlThatAMacroTakesAsTextIsNotRequested() {
        try (Sheaf sheaf = openEngine("1GB")) {
            sheaf.execute("CREATE MACRO measure(url) AS TABLE SELECT length(url) AS n");
            store.requestCount.set(0);

            assertThat(
                            fetchRows(
                                    sheaf,
                                    "SELECT x.n + y.n AS n FROM measure('mem://b/groups.parquet') x, measure('mem://b/single.parquet') y"))
                    .containsExactly("{'n': 44}");
            assertThat(store.requestCount).hasValue(0);
        }
    }

    @Test
    void pageIndexLimitsTheBytesOfARange() {
        try (Sheaf sheaf = openEngine("1GB")) {
            checkQuery(sheaf, "single.parquet", "SELECT id, k, s FROM $ WHERE id BETWEEN 300000 AND 300100");
            assertThat(getFetchedFraction("single.parquet")).isLessThan(0.15);
            assertThat(store.requestCount.get()).isLessThanOrEqualTo(8);
        }
    }

    @Test
    void outputColumnsAreFetchedOnlyForRowGroupsWithAMatch() {
        for (String name : List.of("groups.parquet", "duckdb-groups.parquet")) {
            try (Sheaf sheaf = openEngine("1GB")) {
                checkQuery(sheaf, name, "FROM $ WHERE k = " + 345_678 * 2654435761L % 1000000007);
                assertThat(getFetchedFraction(name)).as(name).isLessThan(0.25);
                assertThat(store.requestCount.get()).as(name).isLessThan(40);
            }
        }
    }

    @Test
    void bloomFilterSavesTheFilterColumn() {
        try (Sheaf sheaf = openEngine("1GB")) {
            checkQuery(sheaf, "duckdb-groups.parquet", "FROM $ WHERE sparse = 6000001");
            assertThat(store.requestCount.get()).isLessThanOrEqualTo(3);
        }
    }

    @Test
    void smallMemoryLimitCoversTheGapsBetweenColumns() {
        try (Sheaf sheaf = openEngine("16MB")) {
            checkQuery(sheaf, "duckdb-groups.parquet", "SELECT sum(id), sum(sparse), sum(low), sum(t.a) FROM $");
        }
    }

    @Test
    void randomFiltersGiveTheLocalRows() {
        Random random = new Random(Long.getLong("storage.seed", 29));
        for (String memoryLimit : List.of("1GB", "48MB")) {
            try (Sheaf sheaf = openEngine(memoryLimit)) {
                for (int index = 0; index < Integer.getInteger("storage.queries", 12); index++) {
                    long id = random.nextInt(ROW_COUNT);
                    List<String> filters = List.of(
                            "id = " + id,
                            "id BETWEEN " + id + " AND " + (id + random.nextInt(30_000)),
                            "(id < 10 OR id IN (" + id + ", " + id / 2 + "))",
                            "k = " + id * 2654435761L % 1000000007,
                            "k < 20000",
                            "s = md5('" + id + "')",
                            "sparse = " + (id / 5000 * 7919 % 120 * 100000 + id % 500 * 7),
                            "id % 50000 = 7 AND 10 // (id % 2) > 0",
                            "id IN (SELECT range * 70001 FROM range(5))");
                    String filter = filters.get(random.nextInt(filters.size()))
                            + List.of("", " AND low < 9", " AND s IS NOT NULL").get(random.nextInt(3));
                    String name = FILE_NAMES.get(random.nextInt(memoryLimit.equals("1GB") ? 4 : 3));
                    checkQuery(
                            sheaf,
                            name,
                            "SELECT " + List.of("*", "id, s", "id, l, t.a").get(random.nextInt(3)) + " FROM $ WHERE "
                                    + filter + " ORDER BY id LIMIT 100");
                    assertThat(store.requestCount.get())
                            .as(name + ": " + filter)
                            .isLessThan(200);
                }
            }
        }
    }
}
