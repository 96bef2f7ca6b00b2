package dev.sheaf.engine;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.sheaf.Sheaf;
import dev.sheaf.columnar.error.SheafException;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.RootAllocator;
import org.apache.arrow.vector.Decimal256Vector;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.Float2Vector;
import org.apache.arrow.vector.IntVector;
import org.apache.arrow.vector.IntervalDayVector;
import org.apache.arrow.vector.IntervalYearVector;
import org.apache.arrow.vector.NullVector;
import org.apache.arrow.vector.ValueVector;
import org.apache.arrow.vector.VarCharVector;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.complex.DenseUnionVector;
import org.apache.arrow.vector.complex.ListViewVector;
import org.apache.arrow.vector.complex.RunEndEncodedVector;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.apache.arrow.vector.ipc.ArrowStreamWriter;
import org.apache.arrow.vector.types.UnionMode;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.FieldType;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Every Arrow type, through IPC files, {@code toArrow} and {@code load}. */
class ArrowTypesTest extends AbstractFileTest {
    private static final Path SHARED_FILES = Path.of("../../shared/faults/files");
    private static final String ROUND_TRIP_QUERY =
            "SELECT TIMETZ '01:02:03+05' AS t, '{\"a\": 1}'::JSON AS j, [{t: TIMETZ '23:00:00-03:30', j: '[1]'::JSON}, NULL] AS nested, [NULL] AS nulls, MAP {{key: NULL::INT}: 1} AS m";

    private static List<String> querySchemaAndRows(Sheaf sheaf, String sql) {
        List<String> rows = new ArrayList<>();
        sheaf.query("DESCRIBE " + sql).forEach(row -> rows.add(row.toString()));
        sheaf.query(sql).forEach(row -> rows.add(row.toString()));
        return rows;
    }

    private void writeFile(VectorSchemaRoot batch) throws IOException {
        try (ArrowStreamWriter writer =
                new ArrowStreamWriter(batch, null, Files.newOutputStream(directory.resolve("a.arrows")))) {
            writer.writeBatch();
        }
    }

    /** Checks the text of the column {@code x}, both from a file and from {@code load}. */
    private void assertValues(FieldVector vector, String expected) throws IOException {
        try (Sheaf sheaf = Sheaf.open();
                VectorSchemaRoot batch = VectorSchemaRoot.of(vector)) {
            writeFile(batch);
            sheaf.load("loaded", batch);
            for (String table : List.of("loaded", substituteDirectory("'$/a.arrows'"))) {
                List<String> values = new ArrayList<>();
                sheaf.query("SELECT coalesce(x::VARCHAR, 'NULL') AS text FROM " + table)
                        .forEach(row -> values.add(row.getString(0)));
                assertThat(String.join("; ", values)).isEqualTo(expected);
            }
        }
    }

    private static Field createField(String name, ArrowType type, Field... children) {
        return new Field(name, new FieldType(!name.equals("run_ends"), type, null), List.of(children));
    }

    private static Field createIntField(String name) {
        return createField(name, new ArrowType.Int(32, true));
    }

    private static void fillInts(ValueVector vector, int... values) {
        for (int index = 0; index < values.length; index++) {
            ((IntVector) vector).setSafe(index, values[index]);
        }
        vector.setValueCount(values.length);
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = ';',
            value = {
                "half;FLOAT|1.5",
                "dec64;DECIMAL(10,2)|1.50",
                "dec256;DECIMAL(10,2)|1.50",
                "listview;INTEGER[]|[1]",
                "ree;BIGINT|1"
            })
    void readsFilesWrittenByPyArrow(String name, String expected) throws SQLException {
        Path file = SHARED_FILES.resolve(name + ".arrow");
        assumeTrue(Files.exists(file), name + ".arrow is not in ../shared/faults/files");
        assertThat(queryRows("SELECT typeof(x), x::VARCHAR FROM '" + file + "'"))
                .endsWith(expected);
    }

    @Test
    void readsFixedWidthTypes() throws IOException {
        try (BufferAllocator allocator = new RootAllocator()) {
            Float2Vector halves = new Float2Vector("x", allocator);
            halves.setSafe(0, Float.floatToFloat16(-1.5f));
            halves.setValueCount(2);
            assertValues(halves, "-1.5; NULL");
            Decimal256Vector decimals = new Decimal256Vector("x", allocator, 50, 2);
            decimals.setSafe(0, new BigDecimal("-123456789012345678901234567890.25"));
            decimals.setValueCount(1);
            assertValues(decimals, "-123456789012345678901234567890.25");
            IntervalYearVector months = new IntervalYearVector("x", allocator);
            months.setSafe(0, -14);
            months.setValueCount(1);
            assertValues(months, "-1 year -2 months");
            IntervalDayVector days = new IntervalDayVector("x", allocator);
            days.setSafe(0, -3, 1500);
            days.setValueCount(1);
            assertValues(days, "-3 days 00:00:01.5");
            assertValues(new NullVector("x", 2), "NULL; NULL");
        }
    }

    @ParameterizedTest
    @ValueSource(ints = {4, 1000})
    void readsListViewsInAnyOrder(int elementCount) throws IOException {
        try (BufferAllocator allocator = new RootAllocator()) {
            ListViewVector lists =
                    (ListViewVector) createField("x", ArrowType.ListView.INSTANCE, createIntField("item"))
                            .createVector(allocator);
            lists.allocateNew();
            fillInts(lists.getDataVector(), IntStream.range(0, elementCount).toArray());
            int[] offsets = {elementCount - 2, 0, 1};
            for (int row = 0; row < offsets.length; row++) {
                lists.setOffset(row, offsets[row]);
                lists.setSize(row, 2);
                lists.setValidity(row, 1);
            }
            lists.setValueCount(4);
            assertValues(lists, List.of(elementCount - 2, elementCount - 1) + "; [0, 1]; [1, 2]; NULL");
        }
    }

    @Test
    void readsRunsThatSpanBatches() throws IOException {
        try (BufferAllocator allocator = new RootAllocator()) {
            RunEndEncodedVector runs = (RunEndEncodedVector) createField(
                            "x", ArrowType.RunEndEncoded.INSTANCE, createIntField("run_ends"), createIntField("values"))
                    .createVector(allocator);
            fillInts(runs.getRunEndsVector(), 1, 5000, 5001);
            fillInts(runs.getValuesVector(), 7, 8, 9);
            runs.setValueCount(5001);
            assertValues(runs, "7; " + "8; ".repeat(4999) + "9");
        }
    }

    @Test
    void readsAUnionAsAStruct() throws IOException {
        try (BufferAllocator allocator = new RootAllocator()) {
            ArrowType type = new ArrowType.Union(UnionMode.Dense, new int[] {0, 1});
            DenseUnionVector union = (DenseUnionVector) createField("x", type, createIntField("a"), createIntField("b"))
                    .createVector(allocator);
            union.allocateNew();
            for (byte typeId = 0; typeId < 2; typeId++) {
                fillInts(union.getVectorByType(typeId), 7 + typeId);
                union.setTypeId(typeId, typeId);
                union.setOffset(typeId, 0);
            }
            union.setValueCount(2);
            assertValues(union, "{'a': 7, 'b': NULL}; {'a': NULL, 'b': 8}");
        }
    }

    @Test
    void rejectsAColumnOnlyWhenItIsRead() throws IOException, SQLException {
        try (BufferAllocator allocator = new RootAllocator();
                IntVector ids = new IntVector("id", allocator);
                FieldVector empty =
                        createField("empty", ArrowType.Struct.INSTANCE).createVector(allocator);
                VarCharVector text = new VarCharVector("text", allocator);
                Decimal256Vector wide = new Decimal256Vector("wide", allocator, 50, 0);
                VarCharVector json = new VarCharVector(
                        "json",
                        new FieldType(
                                true, ArrowType.Utf8.INSTANCE, null, Map.of("ARROW:extension:name", "arrow.json")),
                        allocator);
                VectorSchemaRoot batch = VectorSchemaRoot.of(ids, empty, text, wide, json)) {
            ids.setSafe(0, 7);
            text.setSafe(0, "café".getBytes(StandardCharsets.ISO_8859_1));
            wide.setSafe(0, new BigDecimal("1".repeat(45)));
            json.setSafe(0, "{oops".getBytes(StandardCharsets.UTF_8));
            batch.setRowCount(1);
            writeFile(batch);
        }
        assertThat(queryRows("SELECT id FROM '$/a.arrows'")).endsWith("7");
        assertQueryFails("SELECT empty FROM '$/a.arrows'", "a.arrows", "\"empty\"", "not supported");
        assertQueryFails("SELECT text FROM '$/a.arrows'", "a.arrows", "\"text\"", "UTF-8");
        assertQueryFails("SELECT wide FROM '$/a.arrows'", "a.arrows", "\"wide\"", "DECIMAL(38,0)");
        assertQueryFails("SELECT json FROM '$/a.arrows'", "a.arrows", "{oops");
    }

    @Test
    void preservesJsonTimeWithOffsetAndNullType() throws IOException, SQLException {
        try (Sheaf sheaf = Sheaf.open();
                BufferAllocator allocator = new RootAllocator()) {
            List<String> expected = querySchemaAndRows(sheaf, ROUND_TRIP_QUERY);
            try (ArrowReader reader = sheaf.query(ROUND_TRIP_QUERY).toArrow(allocator)) {
                sheaf.load("loaded", reader);
            }
            assertThat(querySchemaAndRows(sheaf, "SELECT * FROM loaded")).isEqualTo(expected);
            executeSql("COPY (" + ROUND_TRIP_QUERY + ") TO '$/a.arrow'");
            assertThat(querySchemaAndRows(sheaf, substituteDirectory("SELECT * FROM '$/a.arrow'")))
                    .isEqualTo(expected);
        }
    }

    @Test
    void exportsAnUnnamedStruct() throws IOException {
        try (Sheaf sheaf = Sheaf.open();
                BufferAllocator allocator = new RootAllocator();
                ArrowReader reader = sheaf.query("SELECT row(1, 2) AS r").toArrow(allocator)) {
            assertThat(reader.loadNextBatch()).isTrue();
            assertThat(reader.getVectorSchemaRoot().getVector("r").getObject(0))
                    .isEqualTo(Map.of("element1", 1, "element2", 2));
        }
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "170141183460469231731687303715884105727::HUGEINT",
                "[{a: -100000000000000000000000000000000000000::HUGEINT}]",
                "MAP {1: to_hours(3000000)}",
                "TIME '24:00:00'"
            })
    void rejectsAValueThatArrowCannotHold(String value) throws IOException {
        String query = "SELECT " + value + " AS x";
        assertQueryFails("COPY (" + query + ") TO '$/a.arrow'", "column \"x\"", "Arrow cannot hold");
        assertThat(listFiles()).isEmpty();
        try (Sheaf sheaf = Sheaf.open();
                BufferAllocator allocator = new RootAllocator();
                ArrowReader reader = sheaf.query(query).toArrow(allocator)) {
            assertThatThrownBy(reader::loadNextBatch)
                    .isInstanceOf(SheafException.class)
                    .hasMessageContaining("Arrow cannot hold");
        }
    }
}
