package dev.sheaf.engine;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sheaf.columnar.Batch;
import dev.sheaf.columnar.Column;
import dev.sheaf.columnar.ScalarValues;
import dev.sheaf.columnar.memory.Allocator;
import dev.sheaf.columnar.memory.MemoryPool;
import dev.sheaf.columnar.type.ByteString;
import dev.sheaf.columnar.type.Field;
import dev.sheaf.columnar.type.Type;
import dev.sheaf.connector.FormatOptions;
import dev.sheaf.connector.file.PositionOutputStream;
import dev.sheaf.connector.file.parquet.ParquetConstraints;
import dev.sheaf.connector.file.parquet.ParquetWriter;
import java.io.IOException;
import java.nio.channels.Channels;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.sql.SQLException;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import org.apache.parquet.filter2.compat.FilterCompat;
import org.junit.jupiter.api.Test;

class ParquetWriterTest extends AbstractFileTest {
    private static final String COLUMNS =
            "SELECT range AS sorted, range % 7 AS repeated, range::VARCHAR AS text, [range::INT] AS nested FROM range(10000)";
    private static final Type STRUCT = new Type.Struct(List.of(new Field("member", Type.Primitive.BIGINT)));
    private static final List<Field> FIELDS = List.of(
            new Field("id", Type.Primitive.BIGINT),
            new Field("s", STRUCT),
            new Field("l", new Type.ListType(Type.Primitive.BIGINT)),
            new Field("optional", STRUCT));
    private static final ParquetConstraints REQUIRED = new ParquetConstraints(
            Set.of(
                    List.of("id"),
                    List.of("s"),
                    List.of("s", "member"),
                    List.of("l"),
                    List.of("l", "list", "element"),
                    List.of("optional", "member")),
            true);

    private void writeRows(List<Field> fields, ParquetConstraints constraints, List<List<?>> rows) throws IOException {
        ParquetWriter writer = new ParquetWriter(
                fields, List.of(), new FormatOptions(Map.of(), _ -> Type.Primitive.NULL), constraints);
        try (Allocator allocator = MemoryPool.createScratchAllocator();
                PositionOutputStream file = new PositionOutputStream(
                        Channels.newChannel(Files.newOutputStream(directory.resolve("a.parquet"))))) {
            List<Column> columns = IntStream.range(0, fields.size())
                    .<Column>mapToObj(index -> ScalarValues.toColumn(
                            fields.get(index).type(),
                            rows.stream().map(row -> row.get(index)).toList(),
                            allocator.region()))
                    .toList();
            var appender = writer.beginFile(file, allocator);
            appender.append(writer.encode(List.of(new Batch(rows.size(), columns, 0)), allocator));
            appender.finish();
        }
    }

    private List<String> getEncodings(String options) throws SQLException {
        executeSql("COPY (" + COLUMNS + ") TO '$/a.parquet' (" + options + ")");
        assertMatchesDuckDb("SELECT sum(sorted), sum(repeated), max(text), sum(nested[1]) FROM '$/a.parquet'");
        return queryRows("SELECT DISTINCT unnest(string_split(encodings, ', ')) FROM parquet_metadata('$/a.parquet')");
    }

    @Test
    void usesV2EncodingsOnlyOnRequest() throws SQLException {
        assertThat(getEncodings("FORMAT parquet")).containsExactly("VARCHAR", "PLAIN", "PLAIN_DICTIONARY", "RLE");
        assertThat(getEncodings("PARQUET_VERSION v2")).contains("DELTA_BINARY_PACKED", "RLE_DICTIONARY");
        assertQueryFails("COPY (SELECT 1) TO '$/b.parquet' (PARQUET_VERSION v3)", "parquet_version");
    }

    @Test
    void writesRequiredFields() throws IOException, SQLException {
        writeRows(
                FIELDS,
                REQUIRED,
                List.of(
                        List.of(1L, List.of(2L), List.of(3L, 4L), List.of(5L)),
                        Arrays.asList(6L, List.of(7L), List.of(), null)));
        assertThat(queryRows("SELECT id, s.member, l::VARCHAR, optional::VARCHAR FROM '$/a.parquet'"))
                .endsWith("1|2|[3, 4]|{'member': 5}", "6|7|[]|NULL");
        assertMatchesDuckDb("FROM '$/a.parquet'");
        assertThat(ParquetJavaReader.readRows(directory.resolve("a.parquet"), FilterCompat.NOOP))
                .hasSize(2);
        assertThat(queryRows("SELECT name FROM parquet_schema('$/a.parquet') WHERE repetition_type = 'OPTIONAL'"))
                .containsExactly("VARCHAR", "optional");
    }

    @Test
    void rejectsNullInRequiredField() {
        assertThatThrownBy(
                        () -> writeRows(FIELDS, REQUIRED, List.of(Arrays.asList(null, List.of(2L), List.of(), null))))
                .hasMessageContaining("required Parquet field \"id\"");
        assertThatThrownBy(() -> writeRows(
                        FIELDS, REQUIRED, List.of(Arrays.asList(1L, List.of(2L), Arrays.asList(3L, null), null))))
                .hasMessageContaining("\"l.list.element\"");
    }

    @Test
    void rejectsInvalidUtf8() {
        List<Field> fields = List.of(new Field("names", new Type.ListType(Type.Primitive.VARCHAR)));
        ByteString latin1 = new ByteString("café".getBytes(StandardCharsets.ISO_8859_1));
        for (int copyCount : new int[] {1, 100}) {
            assertThatThrownBy(() -> writeRows(
                            fields,
                            ParquetConstraints.DEFAULT,
                            List.of(List.of(Collections.nCopies(copyCount, latin1)))))
                    .hasMessageContainingAll("caf\\xE9", "UTF-8", "names");
        }
    }

    @Test
    void namesTheFieldsOfAnUnnamedStruct() throws SQLException {
        executeSql("COPY (SELECT [row(1, 'a')] AS r) TO '$/a.parquet'");
        assertThat(queryRows("SELECT r::VARCHAR FROM '$/a.parquet'")).endsWith("[{'element1': 1, 'element2': a}]");
    }

    @Test
    void writesJsonTimeWithOffsetAndNullTypeAsDuckDbDoes() throws SQLException {
        String query =
                "SELECT t, '{\"a\": 1}'::JSON AS j, [{t: t, j: '[1]'::JSON}] AS nested, NULL AS n, [NULL] AS nulls FROM (SELECT unnest([TIMETZ '01:02:03+05', TIMETZ '12:00:00+00', NULL]) AS t), range(20)";
        executeSql("COPY (" + query + ") TO '$/own.parquet'");
        oracle.executeInDuckDb(substituteDirectory("COPY (" + query + ") TO '$/reference.parquet'"));
        String select =
                "SELECT t::VARCHAR, typeof(t), typeof(j), nested::VARCHAR, typeof(nested), n IS NULL, typeof(n), typeof(nulls) FROM ";
        List<String> expected = oracle.queryDuckDbRows(substituteDirectory(select + "'$/reference.parquet'"));
        assertThat(expected).anyMatch(row -> row.startsWith("20:02:03+00|TIME WITH TIME ZONE|JSON|"));
        assertThat(queryRows(select + "'$/reference.parquet'")).isEqualTo(expected);
        assertThat(queryRows(select + "'$/own.parquet'")).isEqualTo(expected);
        assertThat(oracle.queryDuckDbRows(substituteDirectory(select + "'$/own.parquet'")))
                .isEqualTo(expected);
        assertThat(oracle.queryDuckDbRows(
                        substituteDirectory("SELECT count(*) FROM '$/own.parquet' WHERE t = TIMETZ '20:02:03+00'")))
                .endsWith("20");
    }
}
