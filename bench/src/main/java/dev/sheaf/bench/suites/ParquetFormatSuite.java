package dev.sheaf.bench.suites;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.SplittableRandom;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import org.apache.parquet.column.ParquetProperties;
import org.apache.parquet.example.data.Group;
import org.apache.parquet.example.data.simple.SimpleGroupFactory;
import org.apache.parquet.hadoop.example.ExampleParquetWriter;
import org.apache.parquet.hadoop.metadata.CompressionCodecName;
import org.apache.parquet.io.LocalOutputFile;
import org.apache.parquet.io.api.Binary;
import org.apache.parquet.schema.MessageType;
import org.apache.parquet.schema.MessageTypeParser;

/**
 * Files from parquet-java: a scan of each encoding, codec, type and nesting, and look-ups in a sorted file. Unless a case
 * says otherwise, it has the writer's defaults and Snappy.
 */
final class ParquetFormatSuite {
    private static final int ROW_COUNT = 4_000_000;
    private static final String SUM_QUERY = "SELECT count(c), sum(c) FROM $";
    private static final String LENGTH_QUERY = "SELECT count(c), sum(strlen(c)) FROM $";
    private static final String LIST_SCHEMA = " (LIST) { repeated group list { optional ";

    /** Adds the values of row {@code rowIndex}. */
    private interface RowGenerator {
        void fill(Group row, int rowIndex, SplittableRandom random);
    }

    private record FormatCase(
            String name,
            String fields,
            String query,
            UnaryOperator<ExampleParquetWriter.Builder> settings,
            RowGenerator generator) {}

    private ParquetFormatSuite() {}

    private static String createCountAboveQuery(String literal) {
        return "SELECT count(c), count(*) FILTER (WHERE c > '" + literal + "') FROM $";
    }

    private static String generateUrl(SplittableRandom random, int distinctCount) {
        int number = random.nextInt(distinctCount);
        return "https://example.org/" + "item/".repeat(number % 3) + number;
    }

    private static Binary toFixedBytes(int width, long high, long low) {
        return Binary.fromConstantByteArray(
                ByteBuffer.allocate(16).putLong(high).putLong(low).array(), 16 - width, width);
    }

    private static RowGenerator withNulls(double nullFraction, RowGenerator generator) {
        return (row, rowIndex, random) -> {
            if (random.nextDouble() >= nullFraction) {
                generator.fill(row, rowIndex, random);
            }
        };
    }

    private static RowGenerator listOf(String name, RowGenerator element) {
        return (row, rowIndex, random) -> {
            Group list = row.addGroup(name);
            IntStream.range(0, random.nextInt(6)).forEach(_ -> element.fill(list.addGroup(0), rowIndex, random));
        };
    }

    private static List<FormatCase> createCases() {
        UnaryOperator<ExampleParquetWriter.Builder> defaults = writer -> writer;
        UnaryOperator<ExampleParquetWriter.Builder> plain = writer -> writer.withDictionaryEncoding(false);
        UnaryOperator<ExampleParquetWriter.Builder> v2 =
                writer -> plain.apply(writer).withWriterVersion(ParquetProperties.WriterVersion.PARQUET_2_0);
        UnaryOperator<ExampleParquetWriter.Builder> split =
                writer -> plain.apply(writer).withByteStreamSplitEncoding(true);
        RowGenerator longs = (row, _, random) -> row.add(0, random.nextLong(1L << 24));
        RowGenerator lowCardinalityLongs = (row, _, random) -> row.add(0, random.nextLong(1000) * 7919);
        RowGenerator doubles = (row, _, random) -> row.add(0, random.nextInt(1_000_000) / 64.0);
        RowGenerator strings = (row, _, random) -> row.add(0, generateUrl(random, 1 << 30));
        RowGenerator lowCardinalityStrings = (row, _, random) -> row.add(0, generateUrl(random, 1000));
        String int64 = "required int64 c;";
        String string = "required binary c (STRING);";
        List<FormatCase> cases = new ArrayList<>(List.of(
                new FormatCase(
                        "plain int32",
                        "required int32 c;",
                        SUM_QUERY,
                        plain,
                        (row, _, random) -> row.add(0, random.nextInt())),
                new FormatCase("plain double", "required double c;", SUM_QUERY, plain, doubles),
                new FormatCase("plain string", string, LENGTH_QUERY, plain, strings),
                new FormatCase(
                        "plain boolean",
                        "required boolean c;",
                        "SELECT count(c), count_if(c) FROM $",
                        plain,
                        (row, _, random) -> row.add(0, random.nextBoolean())),
                new FormatCase(
                        "RLE boolean",
                        "required boolean c;",
                        "SELECT count(c), count_if(c) FROM $",
                        v2,
                        (row, _, random) -> row.add(0, random.nextInt(20) == 0)),
                new FormatCase("dictionary int64", int64, SUM_QUERY, defaults, lowCardinalityLongs),
                new FormatCase(
                        "dictionary runs",
                        int64,
                        SUM_QUERY,
                        defaults,
                        (row, rowIndex, _) -> row.add(0, rowIndex / 300L)),
                new FormatCase("dictionary string", string, LENGTH_QUERY, defaults, lowCardinalityStrings),
                new FormatCase(
                        "dictionary fallback",
                        string,
                        LENGTH_QUERY,
                        defaults,
                        (row, rowIndex, random) ->
                                row.add(0, generateUrl(random, rowIndex % 500_000 < 250_000 ? 1000 : 1 << 30))),
                new FormatCase(
                        "delta int32",
                        "required int32 c;",
                        SUM_QUERY,
                        v2,
                        (row, _, random) -> row.add(0, random.nextInt(100_000))),
                new FormatCase(
                        "delta int64",
                        int64,
                        SUM_QUERY,
                        v2,
                        (row, rowIndex, random) -> row.add(0, 1000L * rowIndex + random.nextInt(1000))),
                new FormatCase("delta byte array", string, LENGTH_QUERY, v2, strings),
                new FormatCase(
                        "byte stream split float",
                        "required float c;",
                        SUM_QUERY,
                        split,
                        (row, _, random) -> row.add(0, random.nextInt(100_000) / 64f)),
                new FormatCase("byte stream split double", "required double c;", SUM_QUERY, split, doubles),
                new FormatCase(
                        "uint16",
                        "required int32 c (INTEGER(16,false));",
                        SUM_QUERY,
                        plain,
                        (row, _, random) -> row.add(0, random.nextInt(1 << 16))),
                new FormatCase(
                        "decimal in int32",
                        "required int32 c (DECIMAL(9,2));",
                        SUM_QUERY,
                        plain,
                        (row, _, random) -> row.add(0, random.nextInt(1 << 24))),
                new FormatCase(
                        "decimal in 7 bytes",
                        "required fixed_len_byte_array(7) c (DECIMAL(15,2));",
                        SUM_QUERY,
                        plain,
                        (row, _, random) -> row.add(0, toFixedBytes(7, 0, random.nextInt(1 << 30)))),
                new FormatCase(
                        "decimal in 16 bytes",
                        "required fixed_len_byte_array(16) c (DECIMAL(38,4));",
                        SUM_QUERY,
                        plain,
                        (row, _, random) -> row.add(0, toFixedBytes(16, 0, random.nextLong(1L << 40)))),
                new FormatCase(
                        "float16",
                        "required fixed_len_byte_array(2) c (FLOAT16);",
                        SUM_QUERY,
                        plain,
                        (row, _, random) -> row.add(
                                0, toFixedBytes(2, 0, Short.reverseBytes(Float.floatToFloat16(random.nextInt(2000)))))),
                new FormatCase(
                        "date",
                        "required int32 c (DATE);",
                        createCountAboveQuery("1975-01-01"),
                        defaults,
                        (row, _, random) -> row.add(0, random.nextInt(3650))),
                new FormatCase(
                        "timestamp in ms",
                        "required int64 c (TIMESTAMP(MILLIS,false));",
                        createCountAboveQuery("1971-01-01"),
                        plain,
                        (row, _, random) -> row.add(0, random.nextLong(1L << 36))),
                new FormatCase(
                        "INT96",
                        "required int96 c;",
                        createCountAboveQuery("1971-01-01"),
                        plain,
                        (row, _, random) -> row.add(
                                0,
                                Binary.fromConstantByteArray(ByteBuffer.allocate(12)
                                        .order(ByteOrder.LITTLE_ENDIAN)
                                        .putLong(random.nextLong(86_400_000) * 1_000_000)
                                        .putInt(2_440_588 + random.nextInt(800))
                                        .array()))),
                new FormatCase(
                        "UUID",
                        "required fixed_len_byte_array(16) c (UUID);",
                        createCountAboveQuery("80000000-0000-0000-0000-000000000000"),
                        plain,
                        (row, _, random) -> row.add(0, toFixedBytes(16, random.nextLong(), random.nextLong()))),
                new FormatCase("10% null int64", "optional int64 c;", SUM_QUERY, plain, withNulls(0.1, longs)),
                new FormatCase(
                        "50% null dictionary",
                        "optional int64 c;", SUM_QUERY, defaults, withNulls(0.5, lowCardinalityLongs)),
                new FormatCase(
                        "10% null string", "optional binary c (STRING);", LENGTH_QUERY, plain, withNulls(0.1, strings)),
                new FormatCase(
                        "struct",
                        "optional group s { optional int64 a; optional binary b (STRING); }",
                        "SELECT count(s.a) + count(s.b), sum(s.a), sum(strlen(s.b)) FROM $",
                        defaults,
                        withNulls(
                                0.1,
                                (row, _, random) -> row.addGroup(0)
                                        .append("a", random.nextLong(1000))
                                        .append("b", generateUrl(random, 1000)))),
                new FormatCase(
                        "list of int64",
                        "optional group l" + LIST_SCHEMA + "int64 element; }}",
                        SUM_QUERY.replace("$", "(SELECT unnest(l) c FROM $)"),
                        plain,
                        withNulls(0.1, listOf("l", withNulls(0.05, longs)))),
                new FormatCase(
                        "list of string",
                        "optional group l" + LIST_SCHEMA + "binary element (STRING); }}",
                        LENGTH_QUERY.replace("$", "(SELECT unnest(l) c FROM $)"),
                        defaults,
                        listOf("l", lowCardinalityStrings)),
                new FormatCase(
                        "list of lists",
                        "optional group l" + LIST_SCHEMA + "group element" + LIST_SCHEMA + "int64 element; }}}}",
                        SUM_QUERY.replace("$", "(SELECT unnest(l, recursive := true) c FROM $)"),
                        defaults,
                        listOf("l", listOf("element", lowCardinalityLongs))),
                new FormatCase(
                        "map",
                        "optional group m (MAP) { repeated group key_value { required binary key (STRING); optional int64 value; }}",
                        "SELECT (2 * sum(cardinality(m)))::BIGINT, sum(m['k1']) FROM $",
                        defaults,
                        (row, _, random) -> {
                            Group map = row.addGroup(0);
                            IntStream.range(0, random.nextInt(5))
                                    .forEach(key -> map.addGroup(0)
                                            .append("key", "k" + key)
                                            .append("value", random.nextLong(1000)));
                        })));
        for (String codec : List.of("UNCOMPRESSED", "SNAPPY", "ZSTD", "GZIP", "LZ4_RAW")) {
            cases.add(new FormatCase(
                    "plain int64, " + codec.toLowerCase(Locale.ROOT),
                    int64,
                    SUM_QUERY,
                    writer -> plain.apply(writer).withCompressionCodec(CompressionCodecName.valueOf(codec)),
                    longs));
        }
        return cases;
    }

    private static Path ensureFile(FormatCase formatCase, Path dataDirectory, int rowCount)
            throws IOException, SQLException {
        Path file = dataDirectory.resolve("formats").resolve(formatCase.name.replaceAll("\\W+", "-") + ".parquet");
        DataFiles.ensureFile(file, temporaryFile -> {
            MessageType schema = MessageTypeParser.parseMessageType("message m {" + formatCase.fields + "}");
            SplittableRandom random = new SplittableRandom(1);
            var builder = ExampleParquetWriter.builder(new LocalOutputFile(temporaryFile))
                    .withType(schema)
                    .withCompressionCodec(CompressionCodecName.SNAPPY)
                    .withRowGroupRowCountLimit(500_000);
            try (var writer = formatCase.settings.apply(builder).build()) {
                for (int rowIndex = 0; rowIndex < rowCount; rowIndex++) {
                    Group row = new SimpleGroupFactory(schema).newGroup();
                    formatCase.generator.fill(row, rowIndex, random);
                    writer.write(row);
                }
            }
        });
        return file;
    }

    private static Suite.BenchmarkQuery createScanQuery(String name, String query, Path file) {
        return new Suite.BenchmarkQuery(name, query.replace("$", "'" + DataFiles.escapePath(file) + "'"), true, file);
    }

    static Suite loadScans(Path dataDirectory, double scale) throws IOException, SQLException {
        List<Suite.BenchmarkQuery> queries = new ArrayList<>();
        int rowCount = (int) (ROW_COUNT * scale);
        for (FormatCase formatCase : createCases()) {
            queries.add(createScanQuery(
                    formatCase.name, formatCase.query, ensureFile(formatCase, dataDirectory, rowCount)));
        }
        // parquet-java can write neither of these.
        for (List<String> duckdbCase : List.of(
                List.of("plain int64, brotli", SUM_QUERY, "(hash(range) >> 40)::BIGINT", "COMPRESSION brotli"),
                List.of(
                        "delta length byte array",
                        LENGTH_QUERY,
                        "'https://example.org/' || (hash(range) >> 34)",
                        "PARQUET_VERSION v2"))) {
            Path file = dataDirectory
                    .resolve("formats")
                    .resolve(duckdbCase.getFirst().replaceAll("\\W+", "-") + ".parquet");
            DataFiles.ensureWithDuckDb(
                    file,
                    (duckdb, path) -> DataFiles.execute(
                            duckdb,
                            "COPY (SELECT %s c FROM range(%d)) TO '%s' (%s)"
                                    .formatted(duckdbCase.get(2), rowCount, path, duckdbCase.get(3))));
            queries.add(createScanQuery(duckdbCase.getFirst(), duckdbCase.get(1), file));
        }
        return new Suite("formats", List.of(), queries);
    }

    /** Each query finds one row, with all its columns, in row groups of the writer's default size. */
    static Suite loadLookups(Path dataDirectory, double scale) throws IOException, SQLException {
        int rowCount = (int) (2.5 * ROW_COUNT * scale);
        FormatCase sorted = new FormatCase(
                "sorted",
                "required int64 id; required binary code (STRING); required double amount; required binary url (STRING); required int32 kind;",
                "",
                writer -> writer.withRowGroupRowCountLimit(Integer.MAX_VALUE),
                (row, rowIndex, random) -> row.append("id", 3L * rowIndex)
                        .append("code", "c" + (100_000_000 + rowIndex))
                        .append("amount", random.nextDouble())
                        .append("url", generateUrl(random, 1 << 30))
                        .append("kind", random.nextInt(50)));
        String from = "FROM '" + DataFiles.escapePath(ensureFile(sorted, dataDirectory, rowCount)) + "' WHERE ";
        List<Suite.BenchmarkQuery> queries = new ArrayList<>();
        new SplittableRandom(2).ints(4, 0, rowCount).forEach(rowIndex -> {
            queries.add(new Suite.BenchmarkQuery("id of row " + rowIndex, from + "id = " + 3L * rowIndex, true));
            queries.add(new Suite.BenchmarkQuery(
                    "code of row " + rowIndex, from + "code = 'c" + (100_000_000 + rowIndex) + "'", true));
        });
        return new Suite("lookups", List.of(), queries);
    }
}
