package dev.sheaf.spark;

import static dev.sheaf.spark.SparkTestSession.SPARK;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.apache.hadoop.fs.FSDataInputStream;
import org.apache.hadoop.fs.RawLocalFileSystem;
import org.apache.parquet.hadoop.ParquetFileReader;
import org.apache.parquet.io.LocalInputFile;
import org.apache.spark.sql.DataFrameWriter;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class FilesTest {
    /** A file system that is registered only in the Hadoop configuration. */
    public static final class CountingFileSystem extends RawLocalFileSystem {
        static final AtomicInteger SHEAF_OPEN_COUNT = new AtomicInteger();

        @Override
        public java.net.URI getUri() {
            return java.net.URI.create("elsewhere:///");
        }

        @Override
        public FSDataInputStream open(org.apache.hadoop.fs.Path path, int bufferSize) throws IOException {
            if (Thread.currentThread().getName().equals("sheaf-io")) {
                SHEAF_OPEN_COUNT.incrementAndGet();
            }
            return super.open(path, bufferSize);
        }
    }

    @Test
    void readsThroughHadoopFileSystems() {
        SPARK.read()
                .option("fs.elsewhere.impl", CountingFileSystem.class.getName())
                .parquet("elsewhere://" + SparkTestSession.DIRECTORY.resolve("t"))
                .createOrReplaceTempView("far");
        assertThat(SparkTestSession.sumMetric(
                        SparkTestSession.assertMatchesSpark("SELECT s, sum(v) FROM far GROUP BY s"),
                        "SheafScan",
                        "row groups read"))
                .isEqualTo(3);
        // Each file takes a request for its footer, and one for the chunks of both columns.
        assertThat(CountingFileSystem.SHEAF_OPEN_COUNT).hasValueBetween(3, 6);
    }

    @Test
    void splitsPartitionTheRowGroups() {
        SparkTestSession.runWithSettings(
                Map.of("parquet.block.size", "8192"),
                () -> SparkTestSession.createTable(
                        "groups", "SELECT id, xxhash64(id) AS v FROM range(0, 20000, 1, 1)"));
        Dataset<Row> query = SparkTestSession.runWithSettings(
                Map.of("spark.sql.files.maxPartitionBytes", "20001"),
                () -> SparkTestSession.assertMatchesSpark("SELECT id, spark_partition_id() FROM groups"));
        assertThat(SparkTestSession.sumMetric(query, "SheafScan", "row groups read"))
                .isGreaterThan(20);
    }

    @ParameterizedTest
    @ValueSource(strings = {"true", "false"})
    void appliesDynamicPartitionPruning(String adaptive) {
        SparkTestSession.createTable("parted", "SELECT id, v, k, day FROM t WHERE day < '2020-02-22'", "k", "day");
        Dataset<Row> query = SparkTestSession.runWithSettings(
                Map.of("spark.sql.adaptive.enabled", adaptive),
                () -> SparkTestSession.assertMatchesSpark(
                        "SELECT /*+ BROADCAST(u) */ k, day, sum(v) FROM parted JOIN u ON k = uk WHERE uid IN (3, 4) GROUP BY k, day"));
        assertThat(Coverage.of(query).fallbacks()).isEmpty();
        assertThat(SparkTestSession.sumMetric(query, "SheafScan", "numPartitions"))
                .isEqualTo(4);
        SparkTestSession.assertMatchesSpark("SELECT k, day, count(*) FROM parted GROUP BY k, day");
    }

    @Test
    void bucketsAreJoinedWithoutAShuffle() {
        SPARK.table("t")
                .select("id", "k")
                .write()
                .bucketBy(3, "id")
                .sortBy("id")
                .saveAsTable("bucketed");
        Dataset<Row> query = SparkTestSession.assertMatchesSpark(
                "SELECT /*+ MERGE(a) */ a.id, b.k FROM bucketed a JOIN bucketed b ON a.id = b.id");
        assertThat(SparkTestSession.getPlanText(query))
                .contains("SheafSortMergeJoin")
                .doesNotContain("Exchange");
        assertThat(query.count()).isEqualTo(9000);
    }

    @Test
    void unsupportedFilesAreReadBySpark() {
        SparkTestSession.runWithSettings(
                Map.of(
                        "spark.sql.parquet.datetimeRebaseModeInWrite",
                        "LEGACY",
                        "spark.sql.parquet.int96RebaseModeInWrite",
                        "LEGACY"),
                () -> SparkTestSession.createTable(
                        "old", "SELECT DATE '1000-03-01' AS day, TIMESTAMP '1500-02-28 10:00:00' AS ts, 1 AS n"));
        assertThat(SparkTestSession.sumMetric(
                        SparkTestSession.assertMatchesSpark("SELECT string(day), string(ts) FROM old"),
                        "SheafScan",
                        "files read by Spark"))
                .isOne();
        SPARK.read()
                .schema("N BIGINT, absent STRING")
                .parquet(SparkTestSession.DIRECTORY.resolve("old").toString())
                .createOrReplaceTempView("evolved");
        assertThat(SparkTestSession.sumMetric(
                        SparkTestSession.assertMatchesSpark("SELECT * FROM evolved"), "SheafScan", "row groups read"))
                .isOne();
        assertThatThrownBy(() -> SPARK.read()
                        .schema("n STRING")
                        .parquet(SparkTestSession.DIRECTORY.resolve("old").toString())
                        .collect())
                .hasMessageContaining("PARQUET_COLUMN_DATA_TYPE_MISMATCH");
    }

    @Test
    void sparkReadsFilesWrittenBySheaf() throws IOException {
        List<UnaryOperator<DataFrameWriter<Row>>> configurers = List.of(
                writer -> writer,
                writer -> writer.option("maxRecordsPerFile", 700).option("compression", "zstd"),
                writer -> writer.partitionBy("flag", "k").option("compression", "gzip"));
        Dataset<Row> rows = SPARK.table("t");
        List<String> expected = SparkTestSession.runWithoutSheaf(
                () -> SparkTestSession.collectRows(SPARK.sql("SELECT * FROM t"), false));
        Path directory = SparkTestSession.DIRECTORY.resolve("written");
        for (UnaryOperator<DataFrameWriter<Row>> configurer : configurers) {
            SparkTestSession.runWithSettings(
                    Map.of("spark.sql.parquet.outputTimestampType", "TIMESTAMP_MICROS"), () -> {
                        configurer.apply(rows.write().mode("overwrite")).parquet(directory.toString());
                        return directory;
                    });
            assertThat(SparkTestSession.runWithoutSheaf(() -> SparkTestSession.collectRows(
                            SPARK.read()
                                    .schema(rows.schema())
                                    .parquet(directory.toString())
                                    .selectExpr(rows.columns()),
                            false)))
                    .isEqualTo(expected);
            assertThat(directory.resolve("_SUCCESS")).exists();
            assertThat(getWrittenBySheafFlags(directory)).containsOnly(true);
        }
        rows.write()
                .mode("overwrite")
                .option("parquet.bloom.filter.enabled", true)
                .parquet(directory.toString());
        assertThat(getWrittenBySheafFlags(directory)).containsOnly(false);
    }

    @Test
    void writesTheEncodingsAndNullabilityThatSparkWrites() throws IOException {
        String sql = "SELECT id, nullif(id, 3) AS optional_id, string(id) AS text FROM range(0, 10000, 1, 1)";
        Path sparkDirectory = Path.of(SparkTestSession.createTable("by_spark", sql));
        Path sheafDirectory = SparkTestSession.DIRECTORY.resolve("by_sheaf");
        SPARK.sql(sql).write().parquet(sheafDirectory.toString());
        assertThat(getWrittenBySheafFlags(sheafDirectory)).containsOnly(true);
        assertThat(describeColumns(sheafDirectory))
                .isEqualTo(describeColumns(sparkDirectory))
                .containsExactly("REQUIRED [PLAIN]", "OPTIONAL [PLAIN]", "REQUIRED [PLAIN]");
    }

    /** The repetition and data page encodings of each column of the one file in {@code directory}. */
    private static List<String> describeColumns(Path directory) throws IOException {
        try (ParquetFileReader reader = ParquetFileReader.open(new LocalInputFile(findDataFile(directory)))) {
            return reader.getRowGroups().getFirst().getColumns().stream()
                    .map(chunk -> reader.getFileMetaData()
                                    .getSchema()
                                    .getType(chunk.getPath().toArray())
                                    .getRepetition()
                            + " " + chunk.getEncodingStats().getDataEncodings())
                    .toList();
        }
    }

    private static Path findDataFile(Path directory) throws IOException {
        try (Stream<Path> files = Files.list(directory)) {
            return files.filter(file -> file.toString().endsWith(".parquet"))
                    .findFirst()
                    .orElseThrow();
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"spark.sql.parquet.filterPushdown", "parquet.filter.stats.enabled"})
    void ignoresWrongStatisticsIfPushdownIsOff(String setting) throws IOException {
        Path directory = Path.of(
                SparkTestSession.createTable("wrong_statistics", "SELECT id + 1000 AS id FROM range(0, 5, 1, 1)"));
        Path file = findDataFile(directory);
        ByteBuffer bytes = ByteBuffer.wrap(Files.readAllBytes(file)).order(ByteOrder.LITTLE_ENDIAN);
        int footerEnd = bytes.limit() - 8;
        for (int offset = footerEnd - bytes.getInt(footerEnd); offset < footerEnd; offset++) {
            if (bytes.getLong(offset) == 1000 || bytes.getLong(offset) == 1004) {
                bytes.putLong(offset, 7);
            }
        }
        Files.write(file, bytes.array());
        Files.delete(file.resolveSibling("." + file.getFileName() + ".crc"));
        String sql = "SELECT id FROM wrong_statistics WHERE id >= 1000";
        assertThat(SparkTestSession.runWithoutSheaf(() -> SPARK.sql(sql).collectAsList()))
                .isEmpty();
        Dataset<Row> query = SparkTestSession.runWithSettings(
                Map.of(setting, "false"),
                () -> SparkTestSession.assertMatchesSpark(sql, List.of("1000", "1001", "1002", "1003", "1004")));
        assertThat(SparkTestSession.sumMetric(query, "SheafScan", "row groups read"))
                .isOne();
    }

    @Test
    void countsTheCharactersOfInvalidUtf8AsSparkDoes() {
        SparkTestSession.createTable(
                "invalid_text",
                "SELECT CAST(unhex(hex) AS STRING) AS s FROM VALUES ('5AFC72696368'), ('80806162'), ('E261C3A9'), ('61') t(hex)");
        Dataset<Row> query = SparkTestSession.assertMatchesSpark(
                "SELECT hex(s), length(s), hex(substring(s, 2, 2)), instr(s, 'b'), s LIKE '_a%' FROM invalid_text");
        assertThat(Coverage.of(query).fallbacks()).isEmpty();
    }

    /** For each file, whether Sheaf wrote it. */
    private static List<Boolean> getWrittenBySheafFlags(Path directory) throws IOException {
        List<Boolean> writtenBySheaf = new ArrayList<>();
        try (Stream<Path> files = Files.walk(directory)) {
            for (Path file :
                    files.filter(path -> path.toString().endsWith(".parquet")).toList()) {
                writtenBySheaf.add(
                        Files.readString(file, StandardCharsets.ISO_8859_1).contains("sheaf version"));
            }
        }
        return writtenBySheaf;
    }

    @Test
    void failedWriteCommitsNothing() {
        Path directory = SparkTestSession.DIRECTORY.resolve("failed");
        assertThatThrownBy(() ->
                        SPARK.sql("SELECT 1 / (id - 8000) AS x FROM t").write().parquet(directory.toString()))
                .hasStackTraceContaining("DIVIDE_BY_ZERO");
        assertThat(directory.toFile().list()).noneMatch(name -> name.endsWith(".parquet") || name.equals("_SUCCESS"));
    }
}
