package dev.sheaf.spark;

import static dev.sheaf.spark.SparkTestSession.SPARK;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.zip.GZIPOutputStream;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.junit.jupiter.api.Test;

/** Compares scans of seeded JSON and CSV files, with unusual and damaged lines, with Spark's. */
class TextScanTest {
    private static final int LINE_COUNT = Integer.getInteger("text.lines", 3000);

    /** The first value of each column is one that Sheaf parses itself. */
    private record TestColumn(String name, String type, boolean isJsonString, List<String> values) {
        TestColumn(String name, String type, boolean isJsonString, String values) {
            this(name, type, isJsonString, List.of(values.split("\\|", -1)));
        }
    }

    private static final String NUMBERS =
            "12|-0|0|-7|007|+3|1.0|1e2|1E-3|127|128|-128|-129|2147483648|9223372036854775807"
                    + "|-9223372036854775808|9223372036854775808|0.1|-0.0|.5|5.|1.005|99999.99|100000|1e400|1e-50|NaN|Inf|1d| 4|-|1e"
                    + "|1.00000005960464478|16777217|0.30000000000000004|123456789012345678901234567890|1,000";
    private static final String TIMES =
            "2024-02-29T10:11:12|2024-02-29|2023-02-29|1582-10-10|0000-01-01|2024-1-2|20240102"
                    + "|2024-03-10 02:30:00|2024-11-03 01:30:00|1800-01-01T00:00:00|2024-01-02T03:04:05.678Z|2024-01-02T03:04:05.1234567"
                    + "|2024-01-02T03:04:05+05:30|2024-01-02 03:04:05.5-08:00|2024-01-02T24:00:00|2024-01-02T03:04:05.|2024-01-02T03:04"
                    + "|2024-01-02T03:04:05+19:00|2024-01-02T03:04:05 UTC|";

    private static final List<TestColumn> COLUMNS = List.of(
            new TestColumn("tiny", "TINYINT", false, NUMBERS),
            new TestColumn("i", "INT", false, NUMBERS),
            new TestColumn("big", "BIGINT", false, NUMBERS),
            new TestColumn("f", "FLOAT", false, NUMBERS),
            new TestColumn("d", "DOUBLE", false, NUMBERS),
            new TestColumn("price", "DECIMAL(7,2)", false, NUMBERS),
            new TestColumn("wide", "DECIMAL(38,6)", false, NUMBERS),
            new TestColumn("flag", "BOOLEAN", false, "true|false|TRUE|1|truex|fals"),
            new TestColumn("day", "DATE", true, "2020-01-31|" + TIMES),
            new TestColumn("ts", "TIMESTAMP", true, TIMES),
            new TestColumn("ntz", "TIMESTAMP_NTZ", true, TIMES),
            new TestColumn(
                    "text",
                    "STRING",
                    true,
                    "a longer value é 😀|| |NA|a,b|a;b|a\tb|\\\"|\\\"a\\\"b\\\"|\"\"|a\"\"b|\\\\|a\\\\\\\"|\\n\\/|\\u00e9\\u0000"
                            + "|\\ud83d\\ude00|\\ud83d|\\x|\\u12|#"));

    private static final List<String> NESTED_VALUES = List.of(
            "{\"a\": [1, null, 3], \"m\": {\"k\": {\"x\": 1.5}, \"\\u006b2\": null}, \"other\": [{\"y\": []}]}",
            "{}",
            "{\"a\": [], \"m\": {}}",
            "{\"a\": [1, \"x\"]}",
            "{\"m\": {\"k\": {}, \"k\": {\"x\": 2}}}",
            "{\"a\": 1, \"m\": [1]}",
            "{\"a\": [1], \"a\": [2]}",
            "{\"A\": [1]}",
            "{\"a\": [1,]}",
            "[]");

    private final Random random = new Random(Long.getLong("text.seed", 1));

    private String pickValue(List<String> values) {
        return values.get(random.nextInt(8) == 0 ? random.nextInt(values.size()) : 0);
    }

    private String createJsonLine() {
        List<String> members = new ArrayList<>(List.of("\"nested\":" + pickValue(NESTED_VALUES)));
        for (TestColumn column : COLUMNS) {
            String value = pickValue(column.values);
            boolean isQuoted = column.isJsonString != (random.nextInt(200) == 0);
            members.add("\"" + column.name + "\":"
                    + (random.nextInt(20) == 0 ? " null " : isQuoted ? '"' + value + '"' : value));
        }
        Collections.shuffle(members, random);
        String line = "{" + String.join(",", members.subList(random.nextInt(3), members.size())) + "}";
        return random.nextInt(100) == 0 ? "[" + line + "," + line + "]" : line;
    }

    private String createCsvLine(String delimiter) {
        return COLUMNS.stream()
                .map(column -> random.nextInt(20) == 0 ? "" : pickValue(column.values))
                .map(value -> random.nextInt(3) == 0 ? '"' + value + '"' : value)
                .collect(Collectors.joining(delimiter));
    }

    /** Writes a plain and a compressed file in two partitions, and damages some lines. */
    private Path writeFiles(String name, String header, Supplier<String> lines) throws IOException {
        Path directory = SparkTestSession.DIRECTORY.resolve(name);
        byte[] noise = "\"\\,{}[]:' \t\0\r#e".getBytes(StandardCharsets.US_ASCII);
        for (String fileName : List.of("part=1/a.txt", "part=2/b.txt.gz")) {
            ByteArrayOutputStream text = new ByteArrayOutputStream();
            text.writeBytes(header.getBytes(StandardCharsets.UTF_8));
            for (int index = 0; index < LINE_COUNT / 2; index++) {
                byte[] line = lines.get().getBytes(StandardCharsets.UTF_8);
                if (random.nextInt(10) == 0) {
                    line[random.nextInt(line.length)] =
                            random.nextInt(9) == 0 ? (byte) 0xC3 : noise[random.nextInt(noise.length)];
                }
                text.write(
                        line,
                        0,
                        random.nextInt(40) == 0
                                ? random.nextInt(line.length) / (1 + 99 * random.nextInt(2))
                                : line.length);
                text.writeBytes((random.nextInt(9) == 0 ? "\r\n" : "\n").getBytes(StandardCharsets.US_ASCII));
            }
            Path file = directory.resolve(fileName);
            Files.createDirectories(file.getParent());
            try (OutputStream stream = Files.newOutputStream(file);
                    OutputStream target = fileName.endsWith(".gz") ? new GZIPOutputStream(stream) : stream) {
                text.writeTo(target);
            }
        }
        return directory;
    }

    private static String getSchema() {
        return COLUMNS.stream().map(column -> column.name + " " + column.type).collect(Collectors.joining(", "))
                + ", _corrupt_record STRING";
    }

    /** Returns the number of lines that Spark's parser read. Rows are compared in order. */
    private static long assertScanMatches(Supplier<Dataset<Row>> scan, String... columns) {
        Supplier<Dataset<Row>> select = () -> scan.get().selectExpr(columns);
        return SparkTestSession.runWithSettings(Map.of("spark.sql.files.maxPartitionBytes", "200001"), () -> {
            List<String> expected = SparkTestSession.runWithoutSheaf(() -> formatRows(select.get()));
            Dataset<Row> query = select.get();
            List<String> actual = formatRows(query);
            for (int row = 0; row < Math.min(expected.size(), actual.size()); row++) {
                assertThat(actual.get(row)).isEqualTo(expected.get(row));
            }
            assertThat(actual).isNotEmpty().hasSameSizeAs(expected);
            assertThat(Coverage.of(query).fallbacks()).isEmpty();
            return SparkTestSession.sumMetric(query, "SheafScan", "lines parsed by Spark");
        });
    }

    private static List<String> formatRows(Dataset<Row> query) {
        return query.collectAsList().stream().map(Row::toString).toList();
    }

    @Test
    void jsonMatchesSpark() throws IOException {
        String directory = writeFiles("json", "\uFEFF", this::createJsonLine).toString();
        String schema = getSchema() + ", nested STRUCT<a: ARRAY<INT>, m: MAP<STRING, STRUCT<x: DOUBLE>>>";
        for (Map<String, String> options : List.of(
                Map.<String, String>of(),
                Map.of("mode", "DROPMALFORMED", "timeZone", "UTC", "dateFormat", "yyyy-M-d", "locale", "de"))) {
            Supplier<Dataset<Row>> scan =
                    () -> SPARK.read().schema(schema).options(options).json(directory);
            assertThat(assertScanMatches(scan, "*", "_metadata.file_name")).isBetween(1L, LINE_COUNT * 4L / 5);
            assertScanMatches(scan, "text", "nested.m", "part");
            assertScanMatches(() -> scan.get().where("i > 5"), "d", "input_file_block_start()");
        }
        assertScanMatches(() -> SPARK.read().schema(schema).json(directory), "part");
        assertScanMatches(() -> SPARK.read().json(directory), "*");
        assertFailsAsSpark(
                () -> SPARK.read().schema(schema).option("mode", "FAILFAST").json(directory));
    }

    @Test
    void csvMatchesSpark() throws IOException {
        for (Map<String, String> options : List.of(
                Map.of("sep", ","),
                Map.of("sep", ";", "header", "true", "escape", "\"", "nullValue", "NA", "comment", "#"),
                Map.of(
                        "sep",
                        "\t",
                        "mode",
                        "DROPMALFORMED",
                        "timestampFormat",
                        "yyyy-MM-dd'T'HH:mm:ss",
                        "emptyValue",
                        "?"))) {
            String directory = writeFiles(
                            "csv" + options.hashCode(), "\n#\nheader\n", () -> createCsvLine(options.get("sep")))
                    .toString();
            Supplier<Dataset<Row>> scan =
                    () -> SPARK.read().schema(getSchema()).options(options).csv(directory);
            assertThat(assertScanMatches(scan, "*")).isBetween(1L, LINE_COUNT * 4L / 5);
            assertScanMatches(scan, "text", "tiny");
            assertScanMatches(scan, "part");
            assertFailsAsSpark(() -> SPARK.read()
                    .schema(getSchema())
                    .options(options)
                    .option("mode", "FAILFAST")
                    .csv(directory));
        }
    }

    private static void assertFailsAsSpark(Supplier<Dataset<Row>> scan) {
        Supplier<String> condition = () -> SparkTestSession.getErrorCondition(
                catchThrowable(() -> scan.get().where("part = 2").collectAsList()));
        assertThat(condition.get()).isEqualTo(SparkTestSession.runWithoutSheaf(condition));
    }

    @Test
    void parsesAllThatSparkWrites() {
        Dataset<Row> rows = SPARK.table("t").drop("f");
        for (String format : List.of("json", "csv")) {
            String directory =
                    SparkTestSession.DIRECTORY.resolve("written_" + format).toString();
            rows.drop("bytes").write().format(format).option("header", true).save(directory);
            assertThat(assertScanMatches(
                            () -> SPARK.read()
                                    .format(format)
                                    .option("header", true)
                                    .schema(rows.drop("bytes").schema())
                                    .load(directory),
                            "*"))
                    .isZero();
            assertThat(Coverage.of(SPARK.read()
                                    .format(format)
                                    .option("multiLine", true)
                                    .schema("id INT")
                                    .load(directory))
                            .fallbacks())
                    .singleElement()
                    .extracting(Coverage.Fallback::reason)
                    .isEqualTo("the option multiLine");
        }
    }
}
