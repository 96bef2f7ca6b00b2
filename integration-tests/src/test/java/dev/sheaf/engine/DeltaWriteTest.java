package dev.sheaf.engine;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.FileTime;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

@Tag("large")
class DeltaWriteTest extends AbstractDeltaCatalogTest {
    private static final String ROWS =
            "SELECT range AS id, range % 2 AS part, 'row ' || range AS name FROM range(1000)";

    @Test
    void runsTheManualsPipeline() throws IOException, SQLException {
        executeSql("USE memory; DETACH lake");
        List<String> blocks = Pattern.compile("(?ms)^```sql\\n(.*?)^```")
                .matcher(Files.readString(Path.of("../docs/lakehouse.md")))
                .results()
                .map(block -> block.group(1)
                        .replace("'warehouse'", "'$/warehouse'")
                        .replace("'landing.csv'", "'$/landing.csv'"))
                .toList();
        for (String block : blocks) {
            executeSql(block);
        }
        assertThat(queryValues("SELECT id, amount FROM ("
                        + blocks.getLast().lines().toList().getLast().replace(";", ")")))
                .containsExactly("1|15", "2|25", "9|90");
        assertThat(queryValues("SELECT count(*) FROM lake.main.orders")).containsExactly("8");
    }

    @Test
    void deletesRowsWithVectorsAndRemovesEmptiedFiles() throws IOException, SQLException {
        executeSql("CREATE TABLE t PARTITIONED BY (part) AS " + ROWS);
        List<String> originalFiles = listDataFiles();
        executeSql("DELETE FROM t WHERE id = 4");
        assertThat(listDataFiles()).isEqualTo(originalFiles);
        executeSql("DELETE FROM t WHERE id % 3 = 0");
        assertThat(listDataFiles()).hasSize(3).containsAll(originalFiles).anyMatch(name -> name.endsWith(".bin"));
        executeSql("DELETE FROM t WHERE part = 1");
        assertThat(queryValues("SELECT metrics ->> 'numRemovedFiles' FROM (DESCRIBE HISTORY t) WHERE version = 3"))
                .containsExactly("1");
        assertThat(queryValues("SELECT count(*), min(id) FROM t")).containsExactly("332|2");
        assertKernelReadsEveryVersion(directory, "t");
    }

    @Test
    void rewritesFilesWithoutDeletionVectors() throws IOException, SQLException {
        executeSql("CREATE TABLE t PARTITIONED BY (part) WITH ('delta.enableDeletionVectors' = false) AS " + ROWS
                + "; UPDATE t SET part = 0, name = 'moved' WHERE id = 1; DELETE FROM t WHERE id >= 3");
        assertThat(queryValues("FROM t")).containsExactlyInAnyOrder("0|0|row 0", "1|0|moved", "2|0|row 2");
        assertThat(Files.readString(directory.resolve("main/t/_delta_log/00000000000000000000.json")))
                .contains("\"minReaderVersion\":1");
        assertKernelReadsEveryVersion(directory, "t");
    }

    @Test
    void altersColumnsWithoutRewritingFiles() throws IOException, SQLException {
        executeSql(
                "CREATE TABLE t PARTITIONED BY (part) WITH ('delta.enableTypeWidening' = true, 'delta.checkpointInterval' = 2) AS SELECT 1 AS id, 2 AS part, 'old' AS name");
        List<String> originalFiles = listDataFiles();
        executeSql("""
                ALTER TABLE t RENAME COLUMN part TO "the region"; ALTER TABLE t DROP COLUMN name; ALTER TABLE t ADD COLUMN name VARCHAR;
                ALTER TABLE t ALTER id TYPE BIGINT""");
        assertThat(listDataFiles()).isEqualTo(originalFiles);
        executeSql("INSERT INTO t VALUES (5000000000, 3, 'new'); ALTER TABLE t ALTER id TYPE VARCHAR");
        assertThat(queryRows("FROM t")).containsExactly("VARCHAR|INTEGER|VARCHAR", "1|2|NULL", "5000000000|3|new");
        executeSql("RESTORE t TO VERSION 0");
        assertThat(queryRows("FROM t")).containsExactly("INTEGER|INTEGER|VARCHAR", "1|2|old");
        assertKernelReadsEveryVersion(directory, "t");
    }

    @Test
    void roundTripsPartitionValuesAndFindsRowsByTheirStatistics() throws SQLException {
        executeSql("""
                SET TimeZone = 'Asia/Kolkata';
                CREATE TABLE memory.main.source AS FROM (VALUES
                    (1, true, -1.5::FLOAT, 1e300::DOUBLE, 12345678901234567890.12, DATE '0001-01-01', TIMESTAMP '9999-12-31 23:59:59.999999', TIMESTAMPTZ '1969-12-31 23:59:59.000001+00', '../a=b %41:?#' || chr(10)),
                    (2, false, 'NaN', '-Infinity', -0.01, DATE '2026-01-01', TIMESTAMP '2026-01-01 00:00:00.000999', TIMESTAMPTZ '2026-01-01', repeat('é😀', 100)),
                    (3, NULL, NULL, NULL, NULL, NULL, NULL, NULL, '__HIVE_DEFAULT_PARTITION__')) v(id, b, f, d, n, day, t, z, s);
                CREATE TABLE partitioned PARTITIONED BY (b, f, d, n, day, t, z, s) AS FROM memory.main.source;
                CREATE TABLE plain AS FROM memory.main.source WHERE id = 1;
                INSERT INTO plain FROM memory.main.source WHERE id = 2;
                INSERT INTO plain FROM memory.main.source WHERE id = 3""");
        for (String table : List.of("partitioned", "plain")) {
            assertThat(queryRows("FROM " + table)).isEqualTo(queryRows("FROM memory.main.source"));
            for (String column : List.of("b", "f", "d", "n", "day", "t", "z", "s")) {
                for (int id = 1; id <= 3; id++) {
                    assertThat(queryValues(
                                    "SELECT id FROM %s WHERE %s IS NOT DISTINCT FROM (SELECT %2$s FROM memory.main.source WHERE id = %d)"
                                            .formatted(table, column, id)))
                            .as("%s.%s", table, column)
                            .containsExactly(Integer.toString(id));
                }
            }
        }
    }

    @Test
    void storesVariants() throws SQLException {
        executeSql(
                "CREATE TABLE t AS SELECT range AS id, {a: range}::VARIANT AS v FROM range(3); ALTER TABLE t RENAME COLUMN v TO w; UPDATE t SET id = 9 WHERE id = 1");
        assertThat(queryValues("SELECT id, w.a::BIGINT FROM t")).containsExactly("0|0", "2|2", "9|1");
    }

    @Test
    void opensOnlyTheFilesThatAJoinsKeysSelect() throws IOException, SQLException {
        executeSql(
                "CREATE TABLE t PARTITIONED BY (part) AS SELECT range AS id, range // 10 AS part, 0 AS amount FROM range(3000)");
        for (String file : listDataFiles()) {
            if (!file.contains("part=7/")) {
                Files.delete(directory.resolve(file));
            }
        }
        executeSql(
                "CREATE TABLE memory.main.s AS FROM (VALUES (71::BIGINT, 7::BIGINT, 5), (72, 7, 6)) v(id, part, amount)");
        executeSql(
                "MERGE INTO t USING memory.main.s ON t.id = s.id WHEN MATCHED THEN UPDATE WHEN NOT MATCHED THEN INSERT");
        executeSql("DELETE FROM t USING memory.main.s WHERE t.id = s.id AND s.amount = 6");
        assertThat(queryValues("SELECT count(*), sum(amount) FROM t WHERE part = 7"))
                .containsExactly("9|5");
    }

    @Test
    void rollsFilesOverAndCompactsThemOnce() throws IOException, SQLException {
        executeSql("CREATE TABLE t WITH ('delta.targetFileSize' = '1kb') AS SELECT range AS id FROM range(250000)");
        assertThat(listDataFiles()).hasSize(3);
        executeSql(
                "ALTER TABLE t SET TBLPROPERTIES ('delta.targetFileSize' = '1gb'); OPTIMIZE t; OPTIMIZE t; ALTER TABLE t CLUSTER BY (id); OPTIMIZE t; OPTIMIZE t");
        assertThat(
                        queryValues(
                                "SELECT version, metrics ->> 'numRemovedFiles' FROM (DESCRIBE HISTORY t) WHERE operation = 'OPTIMIZE'"))
                .containsExactlyInAnyOrder("2|3", "4|1");
        assertThat(queryValues("SELECT count(DISTINCT id) FROM t")).containsExactly("250000");
    }

    @Test
    void vacuumsOnlyExpiredFiles() throws IOException, SQLException {
        executeSql("CREATE TABLE t WITH ('delta.checkpointInterval' = 1) AS " + ROWS
                + "; DELETE FROM t WHERE id % 2 = 0; OPTIMIZE t; INSERT INTO t (id) VALUES (-1)");
        List<String> keptNames =
                List.of("notes.txt", "_hidden/a.parquet", "nested/a.parquet", "nested/_delta_log/0.json");
        for (String name :
                Stream.concat(keptNames.stream(), Stream.of("orphan.parquet")).toList()) {
            writeTextFile("main/t/" + name, "");
        }
        for (String name : listDataFiles()) {
            Files.setLastModifiedTime(
                    directory.resolve(name), FileTime.from(Instant.now().minus(Duration.ofDays(30))));
        }
        writeTextFile("main/t/uncommitted.parquet", "");
        assertQueryFails("VACUUM t RETAIN 1 HOURS", "delta.deletedFileRetentionDuration");
        assertThat(queryValues("VACUUM t")).singleElement().asString().contains("orphan.parquet");
        assertThat(queryValues("SELECT count(name) FROM t AT (VERSION => 1)")).containsExactly("500");

        executeSql("ALTER TABLE t SET TBLPROPERTIES ('delta.deletedFileRetentionDuration' = 'interval 0 hours')");
        assertThat(queryValues("VACUUM t DRY RUN")).hasSize(2).isEqualTo(queryValues("VACUUM t"));
        assertThat(listFiles())
                .contains("main/t/uncommitted.parquet")
                .containsAll(keptNames.stream().map(name -> "main/t/" + name).toList());
        assertThat(queryValues("SELECT count(name), count(*) FROM t")).containsExactly("500|501");
        assertQueryFails("RESTORE t TO VERSION 1", "no longer exists");
    }

    @Test
    void refusesToRestoreFilesThatAVacuumIsAboutToDelete() throws IOException, SQLException {
        executeSql("CREATE TABLE t WITH ('delta.deletedFileRetentionDuration' = 'interval 0 hours') AS SELECT 1 AS id");
        Path file = directory.resolve(listDataFiles().getFirst());
        byte[] content = Files.readAllBytes(file);
        executeSql("DELETE FROM t; INSERT INTO t VALUES (2); VACUUM t");
        // The table's state between the commit of VACUUM and its deletions.
        Files.write(file, content, StandardOpenOption.CREATE_NEW);
        assertQueryFails("RESTORE t TO VERSION 0", "VACUUM has expired version 0");
        executeSql("DELETE FROM t; RESTORE t TO VERSION 2");
        assertThat(queryValues("FROM t")).containsExactly("2");
    }

    @Test
    void dropsAndRenamesDirectories() throws IOException, SQLException {
        executeSql("CREATE SCHEMA s; CREATE TABLE s.T AS " + ROWS + "; ALTER TABLE S.t RENAME TO \"../u\"");
        assertThat(queryValues("SELECT count(*) FROM s.\"../U\"")).containsExactly("1000");
        assertThat(listDataFiles()).singleElement().asString().startsWith("s/%2E.%2Fu/");
        executeSql(
                "DROP SCHEMA s CASCADE; CREATE TABLE t AS SELECT 1 AS a; DROP TABLE t; CREATE TABLE t AS SELECT 'new' AS b");
        assertThat(directory.resolve("s")).doesNotExist();
        assertThat(queryValues("FROM t AT (VERSION => 0)")).containsExactly("new");
        writeTextFile("main/occupied/data.parquet", "");
        assertQueryFails("CREATE TABLE occupied (i INTEGER)", "data.parquet");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            CREATE TABLE u (i INTEGER CHECK (i > 0))                                  | checkConstraints
            CREATE TABLE u (i INTEGER DEFAULT 1)                                      | allowColumnDefaults
            CREATE TABLE u (i INTEGER) WITH ('delta.appendOnly' = 'yes')              | true or false
            CREATE TABLE u (i INTERVAL)                                               | INTERVAL
            CREATE TABLE u WITH ('delta.enableRowTracking' = true) AS SELECT 1 AS i   | rowTracking
            CREATE TABLE u WITH ('delta.misspelled' = 1) AS SELECT 1 AS i             | delta.misspelled
            CREATE TABLE u (i INTEGER, d DATE) PARTITIONED BY (month(d))              | month
            CREATE TABLE u PARTITIONED BY (s) AS FROM (VALUES (1, ''), (2, 'a')) v(i, s) | empty string
            INSERT INTO t SELECT nullif(range, 200000) FROM range(200001)             | must not be null
            DELETE FROM t                                                             | delta.appendOnly
            """)
    void refusesAChangeAndLeavesNoFile(String sql, String expectedMessage) throws IOException, SQLException {
        executeSql("CREATE TABLE t (i BIGINT NOT NULL) WITH ('delta.appendOnly' = true, 'delta.targetFileSize' = 1)");
        List<String> files = listFiles();
        assertQueryFails(sql, expectedMessage);
        assertThat(listFiles()).isEqualTo(files);
    }
}
