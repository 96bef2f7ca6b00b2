package dev.sheaf.engine;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sheaf.columnar.Batch;
import dev.sheaf.engine.session.Engine;
import dev.sheaf.engine.session.QueryResult;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.sql.SQLException;
import java.time.LocalDate;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import org.apache.parquet.example.data.simple.SimpleGroupFactory;
import org.apache.parquet.hadoop.example.ExampleParquetWriter;
import org.apache.parquet.io.LocalOutputFile;
import org.apache.parquet.schema.MessageType;
import org.apache.parquet.schema.MessageTypeParser;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Checks how much each pruning method skips, using the metrics of EXPLAIN ANALYZE. */
class PruningTest {
    private static final MessageType SCHEMA = MessageTypeParser.parseMessageType("""
            message m { required int64 id; required int32 day (DATE); required binary name (STRING); required int64 token;
              required binary shop (STRING); optional group s { optional int64 n; required binary wide (STRING); } }""");

    @TempDir
    static Path directory;

    /** Four row groups of ten pages. The token is scattered, and only the third row group has the shop "m". */
    @BeforeAll
    static void writeTestFile() throws IOException {
        try (var writer = ExampleParquetWriter.builder(new LocalOutputFile(directory.resolve("f.parquet")))
                .withType(SCHEMA)
                .withRowGroupRowCountLimit(10_000)
                .withPageRowCountLimit(1000)
                .withDictionaryEncoding(false)
                .withDictionaryEncoding("shop", true)
                .withBloomFilterEnabled("token", true)
                .withBloomFilterNDV("token", 100_000)
                .build()) {
            for (int id = 0; id < 40_000; id++) {
                var row = new SimpleGroupFactory(SCHEMA)
                        .newGroup()
                        .append("id", (long) id)
                        .append("day", id / 20)
                        .append("name", "n" + (100_000 + id))
                        .append("token", id * 7919L % 40_009)
                        .append("shop", id == 25_000 ? "m" : id % 2 == 0 ? "a" : "z");
                row.addGroup("s").append("n", (long) id).append("wide", "w".repeat(100));
                writer.write(row);
            }
        }
    }

    @ParameterizedTest
    @CsvSource(delimiter = ';', quoteCharacter = '"', textBlock = """
            sum(id) FROM f WHERE id = 15500             ; 15500   ; groups read: 1, row groups skipped: 3, by statistics: 3,.*page index: 9,000, pages read: 1,
            sum(id) FROM f WHERE NOT (id > 1 AND id < 39999) ; 40000 ; by statistics: 2,.*pages read: 2,
            sum(n) FROM (SELECT id + 1 n FROM f LIMIT 2 OFFSET 29999) ; 60001 ; by statistics: 2,
            sum(id) FROM (FROM f OFFSET 39998)          ; 79997   ; by statistics: 3,
            sum(id) FROM (FROM f WHERE id > 9 LIMIT 1 OFFSET 5) ; 15 ; Limit 1 offset 5
            sum(id) FROM f WHERE (day, id) > ('1975-06-23', 39997) ; 79997 ; by statistics: 3,
            sum(id) FROM f WHERE (name, id) <= ('n100002', 1) ; 1 ; by statistics: 3,
            sum(id) FROM f WHERE id = coalesce(NULL, 70, id) AND CASE WHEN 1 = 2 THEN false ELSE id > 3 END ; 70 ; by statistics: 3,
            sum(id) FROM f WHERE CASE WHEN 7 IS NULL THEN true WHEN true THEN id = 7 END ; 7 ; by statistics: 3,
            sum(id) FROM f WHERE coalesce(id, 0) BETWEEN 5 AND 6 ; 11 ; by statistics: 3,
            count(*) FROM (SELECT id, day, max(token) FROM f GROUP BY id, ROLLUP (day, shop)) WHERE id = 7 ; 3 ; by statistics: 3,
            count(*) FROM (FROM f ORDER BY token LIMIT 0) ; 0 ; ^(?!.*Scan)
            count(*) FROM f WHERE name LIKE 'n1200%'    ; 100     ; by statistics: 3,.*pages read: 1,
            count(*) FROM f WHERE year(day) = 1971      ; 7300    ; by statistics: 2,
            count(*) FROM f WHERE month(day) = 2        ; 3380    ; page index: 27,000,
            count(*) FROM f WHERE quarter(day) IN (1, 4) ; 20020  ; page index: 1\\d,000,
            count(*) FROM f WHERE 5 - id > 0            ; 5       ; by statistics: 3,.*pages read: 1,
            sum(id) FROM f WHERE token = 7919           ; 1       ; by Bloom filter: 3,
            sum(id) FROM f WHERE shop LIKE '%m%'        ; 25000   ; by dictionary: 3,.*pages skipped: 5,
            sum(s.n) FROM f WHERE s.n IN (7, 39000)     ; 39007   ; by statistics: 2,.*pages read: 2,.*bytes read: \\d\\d,\\d{3}\\n
            sum(id) FROM f JOIN (VALUES (7919), (15838)) v(t) ON token = t ; 3 ; by Bloom filter: 3,
            id FROM f ORDER BY id LIMIT 1               ; 0       ; by statistics: 3,
            id FROM f ORDER BY id DESC LIMIT 1          ; 39999   ; by statistics: 3,
            count(*) FROM f WHERE id > (SELECT max(token) - 20 FROM f WHERE shop <> 'm') ; 11 ; by statistics: 3,
            EXISTS (FROM f WHERE token % 2 = 0)::INT    ; 1       ; groups read: 1,
            count(*) FROM (SELECT DISTINCT token FROM f LIMIT 5) ; 5 ; groups read: 1,
            count(*) FROM f LEFT JOIN (SELECT token, max(name) FROM f GROUP BY 1) USING (token) ; 40000 ; ^(?!.*Scan)
            count(*) + count(s.n) + max(id) FROM f      ; 119999  ; ^(?!.*Scan)

            """)
    void prunesExpectedRowGroupsAndPages(String query, String expectedResult, String expectedMetricsPattern)
            throws SQLException {
        try (DuckDbComparator oracle = new DuckDbComparator()) {
            oracle.executeInSheaf("SET threads = 1; CREATE VIEW f AS FROM '" + directory + "/f.parquet'");
            assertThat(oracle.queryRows("SELECT " + query)).endsWith(expectedResult);
            assertThat(oracle.queryRows("EXPLAIN ANALYZE SELECT " + query).get(1))
                    .containsPattern("(?s)" + expectedMetricsPattern);
        }
    }

    @Test
    void withoutUnionByNameAPrunedFileIsNotOpened(@TempDir Path table) throws IOException, SQLException {
        try (DuckDbComparator oracle = new DuckDbComparator()) {
            oracle.executeInDuckDb("COPY (SELECT n, n % 3 AS k FROM range(9) r(n)) TO '" + table
                    + "' (FORMAT parquet, PARTITION_BY (k))");
            Files.writeString(table.resolve("k=2/data_0.parquet"), "not Parquet");
            String query = "SELECT sum(n) FROM read_parquet('" + table + "', union_by_name = %s) WHERE %s";
            assertThat(oracle.queryRows(query.formatted(false, "k % 2 = 1"))).endsWith("12");
            assertThatThrownBy(() -> oracle.queryRows(query.formatted(true, "k = 1")))
                    .hasMessageContaining("k=2");
            oracle.executeInDuckDb("COPY (SELECT 1.5 n) TO '" + table + "/k=2/data_0.parquet'");
            assertThatThrownBy(() -> oracle.queryRows(query.formatted(false, "true")))
                    .hasMessageContainingAll("k=0", "k=2");
        }
    }

    @Test
    void fileTruncatedDuringQueryIsAnError(@TempDir Path tempDirectory) throws IOException {
        Path file = Files.copy(directory.resolve("f.parquet"), tempDirectory.resolve("shrinks.parquet"));
        try (Engine engine = new Engine();
                QueryResult result = engine.connect().execute("SET threads = 1; FROM '" + file + "'")) {
            assertThat(result.read(Batch::rowCount)).isPositive();
            try (FileChannel channel = FileChannel.open(file, StandardOpenOption.WRITE)) {
                channel.truncate(100);
            }
            assertThatThrownBy(() -> IntStream.range(0, 20).forEach(_ -> result.read(Batch::rowCount)))
                    .hasMessageContainingAll(file.toString(), "ends too soon");
        }
    }

    @Test
    void corruptIndexIsReadOrRejectedWithFilePath(@TempDir Path tempDirectory) throws IOException, SQLException {
        Random random = new Random(1);
        byte[] originalBytes = Files.readAllBytes(directory.resolve("f.parquet"));
        int rejectedCount = 0;
        try (DuckDbComparator oracle = new DuckDbComparator()) {
            int start = Integer.parseInt(oracle.queryRows(
                            "SELECT min(column_index_offset) FROM parquet_metadata('" + directory + "/f.parquet')")
                    .get(1));
            int end = Integer.parseInt(oracle.queryRows(
                            "SELECT min(bloom_filter_offset) FROM parquet_metadata('" + directory + "/f.parquet')")
                    .get(1));
            for (int round = 0; round < 60; round++) {
                byte[] bytes = originalBytes.clone();
                random.ints(60, start, end + 20).forEach(offset -> bytes[offset] = (byte) random.nextInt());
                Path file = Files.write(tempDirectory.resolve(round + ".parquet"), bytes);
                try {
                    oracle.queryRows("SELECT name, s::VARCHAR FROM '" + file + "' WHERE id = 8500 OR token = 7919");
                } catch (SQLException e) {
                    assertThat(e.getMessage()).contains(file.toString());
                    rejectedCount++;
                }
                Files.delete(file);
            }
        }
        assertThat(rejectedCount).isGreaterThan(10);
    }

    /** The values are 1001-01-01, and 01:02:03 on that day in Los Angeles, as Spark's legacy calendar counts them. */
    @ParameterizedTest
    @CsvSource({
        "2.4.8, none, 1001-01-01|1001-01-01 08:55:01+00",
        "3.5.0, legacyDateTime, 1001-01-01|1001-01-01 08:55:01+00",
        "3.5.0, none, 1001-01-07|1001-01-07 09:02:03+00"
    })
    void sparksLegacyCalendarIsRebased(String version, String marker, String expected, @TempDir Path tempDirectory)
            throws IOException, SQLException {
        MessageType schema = MessageTypeParser.parseMessageType(
                "message m { required int32 d (DATE); required int64 t (TIMESTAMP(MICROS,true)); }");
        Path file = tempDirectory.resolve("spark.parquet");
        try (var writer = ExampleParquetWriter.builder(new LocalOutputFile(file))
                .withType(schema)
                .withExtraMetaData(Map.of(
                        "org.apache.spark.version",
                        version,
                        "org.apache.spark." + marker,
                        "",
                        "org.apache.spark.timeZone",
                        "America/Los_Angeles"))
                .build()) {
            long day = LocalDate.of(1001, 1, 7).toEpochDay();
            writer.write(new SimpleGroupFactory(schema)
                    .newGroup()
                    .append("d", (int) day)
                    .append("t", (day * 86_400 + 32_523) * 1_000_000));
        }
        try (DuckDbComparator oracle = new DuckDbComparator()) {
            assertThat(oracle.queryRows("SELECT d::VARCHAR, t::VARCHAR FROM '" + file + "' WHERE d = '"
                            + expected.substring(0, 10) + "'"))
                    .endsWith(expected);
        }
    }
}
