package dev.sheaf.engine;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.function.Consumer;
import org.apache.parquet.format.ColumnChunk;
import org.apache.parquet.format.ColumnMetaData;
import org.apache.parquet.format.ColumnOrder;
import org.apache.parquet.format.CompressionCodec;
import org.apache.parquet.format.ConvertedType;
import org.apache.parquet.format.DataPageHeader;
import org.apache.parquet.format.Encoding;
import org.apache.parquet.format.FieldRepetitionType;
import org.apache.parquet.format.FileMetaData;
import org.apache.parquet.format.IEEE754TotalOrder;
import org.apache.parquet.format.PageHeader;
import org.apache.parquet.format.PageType;
import org.apache.parquet.format.RowGroup;
import org.apache.parquet.format.SchemaElement;
import org.apache.parquet.format.Statistics;
import org.apache.parquet.format.Util;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Parquet files with newer features, writer defects, or values that no SQL type holds as they are stored. */
class ParquetCompatibilityTest extends AbstractFileTest {
    private static final Path SHARED_FILES = Path.of("../../shared/faults/files");

    private static String getSharedFile(String name) {
        assumeTrue(Files.exists(SHARED_FILES.resolve(name)), name + " is not in ../shared/faults/files");
        return "'" + SHARED_FILES.resolve(name) + "'";
    }

    /** Writes the result of {@code query} to a.parquet, and then edits its footer. */
    private void writeWithFooter(String query, Consumer<FileMetaData> editor) throws IOException, SQLException {
        executeSql("COPY (" + query + ") TO '$/source.parquet' (COMPRESSION uncompressed)");
        byte[] source = Files.readAllBytes(directory.resolve("source.parquet"));
        int footerSize = ByteBuffer.wrap(source).order(ByteOrder.LITTLE_ENDIAN).getInt(source.length - 8);
        int footerOffset = source.length - 8 - footerSize;
        FileMetaData metadata = Util.readFileMetaData(new ByteArrayInputStream(source, footerOffset, footerSize));
        editor.accept(metadata);
        writeFile(Arrays.copyOf(source, footerOffset), metadata);
    }

    private void writeFile(byte[] body, FileMetaData metadata) throws IOException {
        ByteArrayOutputStream file = new ByteArrayOutputStream();
        file.write(body);
        Util.writeFileMetaData(metadata, file);
        file.write(ByteBuffer.allocate(4)
                .order(ByteOrder.LITTLE_ENDIAN)
                .putInt(file.size() - body.length)
                .array());
        file.write(body, 0, 4);
        Files.write(directory.resolve("a.parquet"), file.toByteArray());
    }

    /** Writes a.parquet with one required binary column {@code x}, and one value in each page. */
    private void writePages(
            String createdBy, CompressionCodec codec, Encoding encoding, int pageSize, String... hexPages)
            throws IOException {
        ByteArrayOutputStream body = new ByteArrayOutputStream();
        body.write("PAR1".getBytes(StandardCharsets.US_ASCII));
        for (String hex : hexPages) {
            byte[] page = HexFormat.of().parseHex(hex.replace(" ", ""));
            Util.writePageHeader(
                    new PageHeader(PageType.DATA_PAGE, pageSize, page.length)
                            .setData_page_header(new DataPageHeader(1, encoding, Encoding.RLE, Encoding.RLE)),
                    body);
            body.write(page);
        }
        var physical = org.apache.parquet.format.Type.BYTE_ARRAY;
        ColumnChunk chunk = new ColumnChunk(0)
                .setMeta_data(new ColumnMetaData(
                        physical,
                        List.of(encoding),
                        List.of("x"),
                        codec,
                        hexPages.length,
                        body.size() - 4,
                        body.size() - 4,
                        4));
        List<SchemaElement> schema = List.of(
                new SchemaElement("root").setNum_children(1),
                new SchemaElement("x").setType(physical).setRepetition_type(FieldRepetitionType.REQUIRED));
        writeFile(
                body.toByteArray(),
                new FileMetaData(1, schema, hexPages.length, List.of(new RowGroup(List.of(chunk), 0, hexPages.length)))
                        .setCreated_by(createdBy));
    }

    private static Statistics getStatistics(FileMetaData metadata) {
        return metadata.row_groups.getFirst().columns.getFirst().meta_data.statistics;
    }

    @Test
    void decodesAlp() throws SQLException {
        String file = getSharedFile("alp_extended.zstd.parquet");
        for (String type : List.of("float", "double")) {
            for (int vectorSize : new int[] {32, 1024, 4096}) {
                assertThat(queryRows("SELECT count(*) FROM " + file + " WHERE " + type
                                + "_plain::VARCHAR IS NOT DISTINCT FROM " + type + "_alp_" + vectorSize + "::VARCHAR"))
                        .endsWith("9032");
            }
        }
    }

    @Test
    void rejectsAnUnknownEncodingOnlyInAColumnThatIsRead() throws IOException, SQLException {
        executeSql("COPY (SELECT 1 AS a, 2 AS b) TO '$/a.parquet' (COMPRESSION uncompressed)");
        // Thrift's compact form of DataPageHeader(num_values = 1, encoding = PLAIN); the encoding becomes 50.
        String hex = HexFormat.of().formatHex(Files.readAllBytes(directory.resolve("a.parquet")));
        Files.write(
                directory.resolve("a.parquet"),
                HexFormat.of().parseHex(hex.replaceFirst("1502150015061506", "1502156415061506")));
        assertThat(queryRows("SELECT b FROM '$/a.parquet'")).endsWith("2");
        assertQueryFails("FROM '$/a.parquet'", "column \"a\"", "encoding number 50");
    }

    @Test
    void ignoresTheBoundsOfAnAnnotationThatIsIgnored() throws SQLException {
        String file = getSharedFile("flba12_timestamp.parquet");
        String value = "'\\xE8\\x03" + "\\x00".repeat(10) + "'::BLOB";
        assertThat(queryRows("SELECT count(*) FROM " + file + " WHERE timestamp_millis = " + value))
                .endsWith("1");
        assertThat(queryRows("SELECT min(timestamp_millis) FROM " + file)).endsWith("00".repeat(12));
    }

    @Test
    void ignoresBoundsInAnOrderThatDoesNotApply() throws IOException, SQLException {
        writeWithFooter("SELECT range::INT AS x FROM range(5)", metadata -> {
            metadata.setColumn_orders(List.of(ColumnOrder.IEEE_754_TOTAL_ORDER(new IEEE754TotalOrder())));
            getStatistics(metadata).setMax_value(new byte[4]);
        });
        assertThat(queryRows("SELECT max(x) FROM '$/a.parquet'")).endsWith("4");
        assertThat(queryRows("SELECT count(*) FROM '$/a.parquet' WHERE x = 3")).endsWith("1");
    }

    @Test
    void ignoresBoundsOutsideTheRangeOfTheType() throws IOException, SQLException {
        writeWithFooter(
                "SELECT unnest([-1, 0, 255]) AS x",
                metadata -> metadata.schema
                        .getLast()
                        .setConverted_type(ConvertedType.UINT_8)
                        .unsetLogicalType());
        assertThat(queryRows("SELECT min(x), max(x) FROM '$/a.parquet'")).endsWith("0|255");
        assertThat(queryRows("SELECT sum(x) FROM '$/a.parquet'")).endsWith("510");
    }

    @Test
    void ignoresTheNullCountsOfOldArrowWriters() throws IOException, SQLException {
        writeWithFooter(
                "SELECT unnest(['a', NULL]) AS x",
                metadata -> getStatistics(metadata.setCreated_by("parquet-cpp-arrow version 4.0.1"))
                        .setNull_count(0));
        assertThat(queryRows("SELECT count(x) FROM '$/a.parquet'")).endsWith("1");
        assertThat(queryRows("SELECT count(*) FROM '$/a.parquet' WHERE x IS NULL"))
                .endsWith("1");
    }

    @Test
    void readsAChunkWhoseSizeOmitsTheDictionaryHeader() {
        assertMatchesDuckDb("FROM " + getSharedFile("nation.dict-malformed.parquet"));
    }

    @Test
    void readsPrefixesThatAreSharedAcrossPages() throws IOException, SQLException {
        // Each page has its prefix length and its suffix length as delta blocks, and then the suffix.
        String[] pages = {"8001040100 8001040104 6162", "8001040104 8001040104 6364", "8001040106 8001040104 6566"};
        writePages(
                "parquet-mr version 1.7.0 (build 1)",
                CompressionCodec.UNCOMPRESSED,
                Encoding.DELTA_BYTE_ARRAY,
                12,
                pages);
        assertThat(queryRows("SELECT x::VARCHAR FROM '$/a.parquet'")).endsWith("ab", "abcd", "abcef");
        assertThat(
                        queryRows(
                                "SELECT x::VARCHAR FROM read_parquet('$/a.parquet', file_row_number = true) WHERE file_row_number = 2"))
                .endsWith("abcef");
        writePages(
                "parquet-mr version 1.12.0 (build 1)",
                CompressionCodec.UNCOMPRESSED,
                Encoding.DELTA_BYTE_ARRAY,
                12,
                pages);
        assertQueryFails("FROM '$/a.parquet'", "prefix");
    }

    @Test
    void readsAHadoopLz4FrameOfSeveralBlocks() throws IOException, SQLException {
        writePages(
                "test",
                CompressionCodec.LZ4,
                Encoding.PLAIN,
                6,
                "00000006 00000005 4002000000 00000003 206162 00000000");
        assertThat(queryRows("SELECT x::VARCHAR FROM '$/a.parquet'")).endsWith("ab");
    }

    @Test
    void omitsAGroupWithoutLeaves() throws IOException, SQLException {
        writeWithFooter("SELECT 7 AS x", metadata -> {
            metadata.schema.getFirst().setNum_children(2);
            metadata.schema.add(new SchemaElement("empty").setNum_children(0));
        });
        assertThat(queryRows("FROM '$/a.parquet'")).containsExactly("INTEGER", "7");
        assertThat(queryRows("SELECT count(*) FROM parquet_schema('$/a.parquet')"))
                .endsWith("3");
    }

    @ParameterizedTest
    @ValueSource(ints = {2, 100})
    void rejectsOrRepairsInvalidUtf8(int rowCount) throws IOException, SQLException {
        writeWithFooter(
                "SELECT (CASE range WHEN 0 THEN 'caf\\xE9s' ELSE '\\xC3\\xA9' END)::BLOB AS x, 1 AS y FROM range("
                        + rowCount + ")",
                metadata -> metadata.schema.get(1).setConverted_type(ConvertedType.UTF8));
        assertQueryFails("FROM '$/a.parquet'", "a.parquet", "column \"x\"", "caf\\xE9s", "UTF-8");
        assertQueryFails("SELECT min(x) FROM '$/a.parquet'", "UTF-8");
        assertQueryFails("COPY '$/a.parquet' TO '$/partitions' (FORMAT parquet, PARTITION_BY x)", "UTF-8");
        assertThat(queryRows(
                        "SELECT x FROM read_parquet('$/a.parquet', utf8_validation = 'replace') WHERE x = 'caf?s'"))
                .endsWith("caf?s");
        assertThat(queryRows("SELECT DISTINCT x FROM read_parquet('$/a.parquet', utf8_validation = 'ignore')"))
                .endsWith("cafs", "é");
    }

    @Test
    void neverRoundsAWideDecimalByDefault() throws IOException, SQLException {
        writeWithFooter(
                "SELECT 123456789012345678901234567890.12 AS x",
                metadata -> metadata.schema.getLast().setPrecision(40).unsetLogicalType());
        assertThat(queryRows("SELECT x FROM '$/a.parquet' WHERE x > 0"))
                .containsExactly("DECIMAL(38,2)", "123456789012345678901234567890.12");
        writeWithFooter(
                "SELECT 12345::DECIMAL(38, 0) AS x",
                metadata ->
                        metadata.schema.getLast().setPrecision(76).setScale(20).unsetLogicalType());
        assertQueryFails("FROM '$/a.parquet'", "0.00000000000000012345", "DECIMAL(38,18)", "wide_decimals");
        assertThat(queryRows("FROM read_parquet('$/a.parquet', wide_decimals = 'varchar')"))
                .endsWith("0.00000000000000012345");
        assertThat(queryRows("FROM read_parquet('$/a.parquet', wide_decimals = 'double')"))
                .containsExactly("DOUBLE", "1.2345E-16");
    }

    @Test
    void rejectsATimeOutsideTheDay() throws IOException, SQLException {
        writeWithFooter(
                "SELECT -1::BIGINT AS x",
                metadata -> metadata.schema
                        .getLast()
                        .setConverted_type(ConvertedType.TIME_MICROS)
                        .unsetLogicalType());
        assertQueryFails("FROM '$/a.parquet'", "time is outside the range");
    }

    @Test
    void describesFilesAsDuckDbDoes() throws SQLException {
        oracle.executeInDuckDb(
                substituteDirectory(
                        "COPY (SELECT 1.5 AS d, TIMESTAMP '2020-01-02 03:04:05' AS t, [{a: 'x'}] AS l, MAP {'k': 1} AS m) TO '$/a.parquet'"));
        assertMatchesDuckDb("FROM parquet_schema('$/a.parquet')");
        assertMatchesDuckDb("FROM parquet_metadata('$/a.parquet')");
        for (String function : List.of("parquet_schema", "parquet_metadata")) {
            assertMatchesDuckDb("DESCRIBE SELECT * FROM " + function + "('$/a.parquet')");
        }
    }

    @Test
    void rejectsInvalidJson() throws IOException, SQLException {
        writeWithFooter(
                "SELECT ['1', '{oops'] AS x",
                metadata -> metadata.schema
                        .getLast()
                        .setConverted_type(ConvertedType.JSON)
                        .unsetLogicalType());
        assertQueryFails("FROM '$/a.parquet'", "a.parquet", "column \"x\"", "{oops");
    }

    @Test
    void distinguishesStructFieldsWithEqualOrEmptyNames() throws IOException, SQLException {
        writeWithFooter("SELECT {a: 1, b: 2, c: 3} AS s", metadata -> {
            metadata.schema.get(3).setName("A");
            metadata.schema.get(4).setName("");
        });
        assertThat(queryRows("SELECT s.a, s.A_1, s.element3 FROM '$/a.parquet'"))
                .endsWith("1|2|3");
    }

    @Test
    void ignoresNumericBoundsAfterUnionWithJson() throws SQLException {
        executeSql("COPY (SELECT unnest([9, 10, 100]) AS x) TO '$/a.parquet'");
        executeSql("COPY (SELECT '[]'::JSON AS x) TO '$/b.parquet'");
        assertThat(queryRows("SELECT x::VARCHAR FROM '$/*.parquet' WHERE x = '10'::JSON"))
                .endsWith("10");
    }

    @Test
    void namesAColumnWithAnEmptyName() throws IOException, SQLException {
        writeWithFooter(
                "SELECT 1 AS a, 2 AS b", metadata -> metadata.schema.getLast().setName(""));
        assertThat(queryRows("SELECT C1 FROM '$/a.parquet'")).endsWith("2");
    }
}
