package dev.sheaf.engine;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.sheaf.Sheaf;
import dev.sheaf.columnar.error.FaultInjector;
import dev.sheaf.filesystem.local.LocalInputFile;
import dev.sheaf.parquet.metadata.ParquetMetadata;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.AnnotatedElementContext;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.io.TempDirFactory;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class CopyTest extends AbstractFileTest {
    private static final String ALL_TYPES_QUERY = """
            SELECT range AS i, range % 3 = 0 AS b, (range % 200)::UTINYINT AS u, range * 1.25 AS d, range / 7 AS x, (range * 99999999999)::DECIMAL(30,4) AS w,
                   DATE '2020-01-01' + (range % 900)::INT AS day, make_timestamp(range * 1000001) AS moment, make_timestamp(range * 7)::TIMESTAMPTZ AS instant,
                   make_timestamp(range * 1001)::TIME AS clock, to_days((range % 50)::INT) AS span, md5(range::VARCHAR) AS id,
                   ('00000000-0000-0000-0000-' || lpad(range::VARCHAR, 12, '0'))::UUID AS uuid, nullif(range % 5, 0)::VARCHAR::BLOB AS bytes,
                   'a "b", ' || chr(10) || repeat('é', (range % 90)::INT) AS s, CASE WHEN range % 4 > 0 THEN [{a: range, b: ['x', NULL]}] END AS l
            FROM range(50000)""";

    @Tag("large")
    @Test
    void roundTripsAllTypesAcrossPages() throws SQLException {
        executeSql("COPY (" + ALL_TYPES_QUERY + ") TO '$/t.parquet' (COMPRESSION zstd); COPY (" + ALL_TYPES_QUERY
                + ") TO '$/t.arrow'");
        List<String> expected = queryRows(ALL_TYPES_QUERY);
        assertThat(oracle.queryDuckDbRows(substituteDirectory("FROM '$/t.parquet'")))
                .isEqualTo(expected);
        assertThat(queryRows("FROM '$/t.parquet'")).isEqualTo(expected);
        assertThat(queryRows("FROM '$/t.arrow'")).isEqualTo(expected);
        for (String predicate : List.of(
                "id = md5('77')",
                "uuid = '00000000-0000-0000-0000-000000041234'",
                "s > 'a \"b\", ' || chr(10) || repeat('é', 88)")) {
            assertThat(oracle.queryDuckDbRows(substituteDirectory("SELECT i FROM '$/t.parquet' WHERE " + predicate)))
                    .hasSizeGreaterThan(1)
                    .isEqualTo(queryRows("SELECT i FROM (" + ALL_TYPES_QUERY + ") WHERE " + predicate));
        }
        assertThat(queryRows("EXPLAIN ANALYZE FROM '$/t.parquet' WHERE id = md5('x')")
                        .getLast())
                .contains("by Bloom filter: 1");
        assertThat(queryRows("EXPLAIN ANALYZE FROM '$/t.parquet' WHERE i = 7").getLast())
                .contains("rows skipped by page index: 29,520");
    }

    @Tag("large")
    @ParameterizedTest
    @ValueSource(strings = {"csv", "tsv", "csv.gz", "jsonl", "json.zst"})
    void textOutputMatchesDuckDb(String extension) throws SQLException {
        String format = extension.startsWith("j") ? " (FORMAT json)" : "";
        executeSql("COPY (" + ALL_TYPES_QUERY + ") TO '$/own." + extension + "'");
        oracle.executeInDuckDb(
                substituteDirectory("COPY (" + ALL_TYPES_QUERY + ") TO '$/other." + extension + "'" + format));
        assertThat(oracle.queryDuckDbRows(substituteDirectory("FROM '$/own." + extension + "'")))
                .isEqualTo(oracle.queryDuckDbRows(substituteDirectory("FROM '$/other." + extension + "'")));
        // In JSON, DuckDB infers VARCHAR for a timestamp column if only some values have fractional seconds.
        assertMatchesDuckDb(
                "SELECT i, b, d, x, day, moment::TIMESTAMP AS moment, instant, s FROM '$/own." + extension + "'");
    }

    /** The source's dictionary has values that the filter drops, and values of both partitions. */
    @Test
    void dictionaryOmitsUnreferencedValues() throws SQLException, IOException {
        oracle.executeInDuckDb(
                substituteDirectory(
                        "COPY (SELECT range AS i, range // 5000 AS p, nullif('value ' || range // 5000 || ' ' || range % 9, 'value 0 4') AS s FROM range(10000)) TO '$/in.parquet'"));
        executeSql(
                "COPY (FROM '$/in.parquet' WHERE s IS DISTINCT FROM 'value 0 3') TO '$/out.parquet' (COMPRESSION uncompressed, ROW_GROUP_SIZE 4000)");
        assertThat(oracle.queryDuckDbRows(substituteDirectory("FROM '$/out.parquet'")))
                .isEqualTo(queryRows("FROM '$/in.parquet' WHERE s IS DISTINCT FROM 'value 0 3'"));
        assertThat(
                        oracle.queryDuckDbRows(
                                substituteDirectory(
                                        "SELECT stats_distinct_count FROM parquet_metadata('$/out.parquet') WHERE path_in_schema = 's' ORDER BY row_group_id")))
                .containsExactly("BIGINT", "7", "16", "9");
        assertThat(Files.readString(Path.of(substituteDirectory("$/out.parquet")), StandardCharsets.ISO_8859_1))
                .contains("value 0 2")
                .doesNotContain("value 0 3");
    }

    @Test
    void rejectsEmptyPath() {
        assertThatThrownBy(() -> queryRows("FROM read_parquet('')")).hasMessageContaining("the path is empty");
    }

    @Test
    void preservesOrderAndWritesSortingColumns() throws SQLException, IOException {
        executeSql(
                "SET debug_force_external = true; COPY (SELECT range * 7919 % 100003 AS k, range % 3 AS p FROM range(100000) ORDER BY k DESC) TO '$/s.parquet' (ROW_GROUP_SIZE 30000)");
        executeSql("COPY (SELECT k, p FROM '$/s.parquet' ORDER BY -k) TO '$/parts' (FORMAT parquet, PARTITION_BY p)");
        assertThat(
                        queryRows(
                                "SELECT count(*) FROM (SELECT k, lag(k) OVER (PARTITION BY filename ORDER BY file_row_number) AS before FROM read_parquet(['$/s.parquet', '$/parts'], filename = true, file_row_number = true)) WHERE k < before"))
                .endsWith("199996");
        ParquetMetadata metadata = ParquetMetadata.read(LocalInputFile.of(directory.resolve("s.parquet")));
        assertThat(IntStream.range(0, metadata.getRowGroupCount()).map(metadata::getRowCount))
                .containsExactly(30000, 30000, 30000, 10000);
        assertThat(metadata.getRowGroup(0).sorting_columns)
                .containsExactly(new org.apache.parquet.format.SortingColumn(0, true, false));
    }

    @Test
    void failedCopyPreservesExistingFiles() throws SQLException, IOException {
        executeSql(
                "COPY (FROM range(200000) t(i)) TO '$/a.parquet' (ROW_GROUP_SIZE 1000); COPY (SELECT 1 AS p, 2 AS v) TO '$/p' (FORMAT csv, PARTITION_BY (p))");
        assertQueryFails(
                "COPY (SELECT 1 // (i - 199999) FROM '$/a.parquet') TO '$/a.parquet' (ROW_GROUP_SIZE 1000)",
                "division by zero");
        assertQueryFails(
                "COPY (SELECT i % 3 AS p, INTERVAL (i - 9) DAY FROM '$/a.parquet') TO '$/p' (FORMAT parquet, PARTITION_BY (p), OVERWRITE)",
                "cannot hold an interval");
        FaultInjector.SPILL_WRITE.failAt(20);
        assertQueryFails("COPY '$/a.parquet' TO '$/a.parquet' (ROW_GROUP_SIZE 1000)", "cannot write", "No space left");
        assertThat(listFiles()).containsExactly("a.parquet", "p/p=1/data_0.csv");
        executeSql("COPY (SELECT i + 1 AS i FROM '$/a.parquet') TO '$/a.parquet'");
        assertThat(queryRows("SELECT min(i), count(*) FROM '$/a.parquet'")).endsWith("1|200000");
    }

    @Test
    void nonEmptyDirectoryRequiresOverwriteOrAppend() throws SQLException, IOException {
        String copy =
                "COPY (SELECT range %% 2 AS p, %d AS v FROM range(%d)) TO '$/t' (FORMAT parquet, PARTITION_BY (p)%s)";
        executeSql(copy.formatted(1, 2, ""));
        assertQueryFails(copy.formatted(2, 2, ""), "not empty", "OVERWRITE or APPEND");
        executeSql(copy.formatted(3, 1, ", APPEND"));
        assertThat(queryRows("FROM '$/t'")).containsExactly("INTEGER|BIGINT", "1|0", "1|1", "3|0");
        executeSql(copy.formatted(4, 1, ", OVERWRITE"));
        assertThat(listFiles()).containsExactly("t/p=0/data_0.parquet");
        writeTextFile("t/notes.txt", "mine");
        assertQueryFails(copy.formatted(5, 1, ", OVERWRITE"), "would delete", "notes.txt");
        assertQueryFails("COPY (SELECT 1) TO '$/t'", "it is a directory");
        assertQueryFails("COPY (SELECT 1) TO '$/none/a.csv'", "does not exist");
        assertQueryFails("COPY (SELECT 1) TO '$/a.csv' (COLOUR red)", "\"colour\"", "header");
    }

    @Test
    void overwriteNamesTheForeignFilesThatItWouldDelete() throws SQLException, IOException {
        for (String format : List.of("parquet", "csv", "json")) {
            String copy =
                    "COPY (SELECT 1 AS p, 2 AS v) TO '$/" + format + "' (FORMAT " + format + ", PARTITION_BY (p), ";
            executeSql(copy + "OVERWRITE)");
            for (String name : List.of("config.json", "ledger.csv", "p=1/notes.txt", "docs/a." + format)) {
                writeTextFile(format + "/" + name, "1");
            }
            List<String> expected = listFiles();
            assertQueryFails(copy + "OVERWRITE)", "\"config.json\", \"docs\", \"ledger.csv\", \"p=1/notes.txt\"");
            assertQueryFails(copy + "OVERWRITE_PARTITIONS)", "files: \"p=1/notes.txt\"");
            assertThat(listFiles()).isEqualTo(expected);
        }
    }

    @Test
    void overwriteReplacesTheOutputOfOtherEngines() throws SQLException, IOException {
        for (String name : List.of(
                "_SUCCESS",
                "p=1/part-00000-ab.c000.snappy.parquet",
                "p=1/.part-00000.crc",
                "p=2/000000_0",
                "p=3/data_0.csv")) {
            writeTextFile("t/" + name, "1");
        }
        executeSql("COPY (SELECT 1 AS p, 2 AS v) TO '$/t' (FORMAT parquet, PARTITION_BY (p), OVERWRITE)");
        assertThat(listFiles()).containsExactly("t/p=1/data_0.parquet");
        assertThat(directory.resolve("t/p=2")).doesNotExist();
    }

    @Test
    void overwritePartitionsReplacesExactlyThePartitionsWritten() throws SQLException, IOException {
        String copy = "COPY (SELECT unnest(%s) AS p, %s AS v) TO '$/t' (FORMAT parquet, PARTITION_BY (p), %s)";
        String query = "SELECT string_agg(coalesce(p, 'null') || v, ' ' ORDER BY p, v) FROM '$/t'";
        // DuckDB encodes these partitions as p= and p=Z%C3%BCrich.
        oracle.executeInDuckDb(substituteDirectory(copy.formatted("['', 'Zürich', 'a', NULL]", 1, "OVERWRITE")));
        executeSql(copy.formatted("['', 'Zürich']", 2, "OVERWRITE_OR_IGNORE"));
        executeSql(copy.formatted("['', 'Zürich', 'a', NULL]", 3, "APPEND"));
        assertThat(queryRows(query)).endsWith("2 3 Zürich2 Zürich3 a1 a3 null1 null3");
        executeSql(copy.formatted("['', 'Zürich', 'b']", 4, "OVERWRITE_PARTITIONS"));
        executeSql(copy.formatted("[]::VARCHAR[]", 5, "OVERWRITE_PARTITIONS"));
        assertThat(queryRows(query)).endsWith("4 Zürich4 a1 a3 b4 null1 null3");
        assertThat(oracle.queryDuckDbRows(substituteDirectory("SELECT count(*) FROM read_parquet('$/t/**')")))
                .endsWith("7");
        assertQueryFails(
                "COPY (SELECT 1 AS q, 2 AS v) TO '$/t' (PARTITION_BY (q), OVERWRITE_PARTITIONS)", "partitioned by (q)");
        assertQueryFails("COPY (SELECT 1) TO '$/a.csv' (OVERWRITE_PARTITIONS)", "needs PARTITION_BY");
        assertQueryFails(copy.formatted("[1]", 1, "APPEND, OVERWRITE_PARTITIONS"), "exclude each other");
    }

    /** Spark rejects an empty value, and decodes each escape as one character. */
    @Test
    void partitionNamesAreThoseThatSparkAndDuckDbRead() throws SQLException, IOException {
        String values =
                "FROM (VALUES ('Zürich', '', 1), ('東京 😀', NULL, 2), ('', 'a%41:b', 3), ('', '', 4)) t(a, b, v)";
        executeSql("COPY (" + values + ") TO '$/t' (FORMAT parquet, PARTITION_BY (a, b))");
        assertThat(oracle.queryDuckDbRows(substituteDirectory("SELECT a, b, v FROM '$/t/**/*.parquet'")))
                .isEqualTo(queryRows("SELECT nullif(a, ''), nullif(b, ''), v FROM (" + values + ")"));
        assertThat(queryRows("SELECT a, b, v FROM '$/t'")).isEqualTo(queryRows(values));
        assertThat(listFiles()).hasSize(4).noneMatch(name -> name.matches(".*(=/|%[89A-F]).*"));
    }

    @Test
    void partitionValueMustBeUtf8() throws SQLException, IOException {
        executeSql("COPY (SELECT unnest(['Z1rich', 'Z2rich']) AS city, 1 AS v) TO '$/a.arrow'");
        Path file = directory.resolve("a.arrow");
        Files.writeString(
                file,
                Files.readString(file, StandardCharsets.ISO_8859_1)
                        .replace("Z1r", "Zür")
                        .replace("Z2r", "Zär"),
                StandardCharsets.ISO_8859_1);
        assertQueryFails("COPY '$/a.arrow' TO '$/t' (PARTITION_BY (city))", "UTF-8");
        assertThat(directory.resolve("t")).doesNotExist();
        Path latin1 = Path.of("../../shared/faults/files/latin1.parquet");
        assumeTrue(Files.exists(latin1), latin1 + " is absent");
        assertQueryFails(
                "COPY (SELECT s AS city, 1 AS v FROM '" + latin1 + "') TO '$/t' (PARTITION_BY (city))", "UTF-8");
    }

    @Test
    void flippedBitInZstdTextIsAnError() throws SQLException, IOException {
        String query = "SELECT md5(range::VARCHAR) AS s FROM range(200)";
        executeSql("COPY (" + query + ") TO '$/a.csv.zst'");
        byte[] bytes = Files.readAllBytes(directory.resolve("a.csv.zst"));
        for (int offset = 300; offset < bytes.length; offset += 200) {
            bytes[offset] ^= 4;
            Files.write(directory.resolve("b.csv.zst"), bytes);
            bytes[offset] ^= 4;
            assertQueryFails("FROM '$/b.csv.zst'", "cannot read", "b.csv.zst");
        }
    }

    @Test
    void escapesPathTraversalInPartitionValues() throws SQLException, IOException {
        String values =
                "SELECT unnest(['../../up', '/etc', 'a\\b', '..', '', 'NULL', NULL, '__HIVE_DEFAULT_PARTITION__', 'a=b %41+', 'é']) AS \"../k\", 1 AS v";
        executeSql("COPY (" + values + ") TO '$/t' (FORMAT parquet, PARTITION_BY (\"../k\"))");
        assertThat(listFiles())
                .hasSize(10)
                .allMatch(name -> name.matches("t/%2E\\.%2Fk=[^/]+/data_0(.empty1)?.parquet"));
        assertThat(queryRows("SELECT \"../k\", v FROM '$/t'")).isEqualTo(queryRows(values));
    }

    /** Uses Linux's tmpfs if it has room, because deleting thousands of synced directories from a disk is slow. */
    static final class TmpfsFactory implements TempDirFactory {
        private static final long MIN_USABLE_BYTES = 1 << 30;

        @Override
        public Path createTempDirectory(AnnotatedElementContext element, ExtensionContext extension)
                throws IOException {
            Path tmpfs = Path.of("/dev/shm");
            return Files.isWritable(tmpfs) && Files.getFileStore(tmpfs).getUsableSpace() > MIN_USABLE_BYTES
                    ? Files.createTempDirectory(tmpfs, "junit")
                    : Files.createTempDirectory("junit");
        }
    }

    @Test
    @Tag("large")
    void writesTenThousandPartitionsWithinMemoryLimit(@TempDir(factory = TmpfsFactory.class) Path outputDirectory)
            throws SQLException {
        executeSql("SET memory_limit = '64MB'; COPY (SELECT range % 10000 AS p, range AS v FROM range(300000)) TO '"
                + outputDirectory + "' (FORMAT csv, PARTITION_BY (p))");
        assertThat(queryRows("SELECT count(DISTINCT p), sum(v), count(*) FILTER (WHERE v % 10000 <> p) FROM read_csv('"
                        + outputDirectory + "')"))
                .endsWith("10000|44999850000|0");
    }

    @Test
    void emptyResultPreservesSchema() throws SQLException {
        for (String name : List.of("e.parquet", "e.arrow", "e.csv.gz")) {
            executeSql("COPY (SELECT 'a' AS s WHERE false) TO '$/" + name + "'");
            assertThat(queryRows("SELECT s FROM '$/" + name + "'")).containsExactly("VARCHAR");
        }
    }

    @Test
    void allowedDirectoriesMayNameASingleFile() throws SQLException {
        executeSql("SET allowed_directories = ['$/a.csv']; COPY (SELECT 1 AS v) TO '$/a.csv'");
        assertThat(queryRows("FROM '$/a.csv'")).endsWith("1");
        assertQueryFails("COPY (SELECT 1) TO '$/b.csv'", "outside the directories");
    }

    @Test
    void settingsForbidWriting() throws SQLException {
        executeSql("SET allowed_directories = ['$/in']");
        assertQueryFails("COPY (SELECT 1) TO '$/in/../a.csv'", "outside the directories");
        executeSql("RESET allowed_directories; SET access_mode = 'read_only'");
        assertQueryFails("COPY (SELECT 1) TO '$/a.csv'", "read_only");
    }

    @Test
    void importsAndExportsTablesAndFrames() throws SQLException, IOException {
        writeTextFile("in.csv", "n;price\n1;0.10\n;\n2;12345678901234567.89\n");
        executeSql(
                "CREATE TABLE t (n INT, price DECIMAL(20,2)); COPY t FROM '$/in.csv'; INSERT INTO t VALUES (NULL, NULL); COPY t TO '$/out.csv'");
        assertThat(Files.readString(directory.resolve("out.csv")))
                .isEqualTo("n,price\n1,0.10\n2,12345678901234567.89\n\"\",\n");
        try (Sheaf sheaf = Sheaf.open()) {
            assertThat(sheaf.scan(substituteDirectory("$/out.csv"))
                            .select("n, '=1+1' AS f")
                            .write(substituteDirectory("$/f.csv"), "HEADER false, ESCAPE_FORMULAS"))
                    .isEqualTo(3);
        }
        assertThat(Files.readString(directory.resolve("f.csv"))).startsWith("1,\"'=1+1\"\n");
    }
}
