package dev.sheaf.connector.file.arrow;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sheaf.columnar.type.Field;
import dev.sheaf.columnar.type.Type;
import dev.sheaf.connector.Table;
import dev.sheaf.connector.file.AbstractFileFormatTest;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ArrowFormatTest extends AbstractFileFormatTest {
    private static final List<Field> ID = List.of(new Field("id", Type.Primitive.INTEGER));

    private final ArrowFormat format = new ArrowFormat();

    @ParameterizedTest
    @ValueSource(strings = {"a.arrow", "a.arrows"})
    void roundTripsFileAndStream(String fileName) throws IOException {
        List<Field> fields = List.of(
                new Field("flag", Type.Primitive.BOOLEAN),
                new Field("number", Type.Primitive.DOUBLE),
                new Field("day", Type.Primitive.DATE),
                new Field("price", new Type.Decimal(10, 2)),
                new Field("text", Type.Primitive.VARCHAR),
                new Field("list", new Type.ListType(Type.Primitive.BIGINT)),
                new Field("struct", new Type.Struct(ID)));
        List<List<Object>> rows = IntStream.range(0, 200)
                .mapToObj(i -> i % 7 == 0
                        ? createRow(new Object[fields.size()])
                        : createRow(i % 2 == 0, i / 4.0, i, -i, "x".repeat(i % 20), createRow(i, null), createRow(i)))
                .toList();
        Table table = openTable(
                format,
                Map.of(),
                writeFile(format, fileName, fields, List.of(rows.subList(0, 150), rows.subList(150, 200))));

        assertThat(table.getFields()).isEqualTo(fields);
        assertThat(table.getRowCount()).isEqualTo(rows.size());
        assertThat(readRows(table)).isEqualTo(rows);
    }

    @Test
    void roundTripsSchemaWithoutRows() throws IOException {
        Table table = openTable(format, Map.of(), writeFile(format, "a.arrow", ID, List.of()));
        assertThat(table.getFields()).isEqualTo(ID);
        assertThat(readRows(table)).isEmpty();
    }

    @Test
    void mergesAndWidensColumnsOfFiles() throws IOException {
        List<Field> wideFields =
                List.of(new Field("name", Type.Primitive.VARCHAR), new Field("ID", Type.Primitive.BIGINT));
        Table table = openTable(
                format,
                Map.of(),
                writeFile(format, "a.arrow", ID, List.of(List.of(createRow(1)))),
                writeFile(format, "b.arrow", wideFields, List.of(List.of(createRow("x", 1L << 40)))));

        assertThat(describeFields(table.getFields())).containsExactly("id BIGINT", "name VARCHAR");
        assertThat(readRows(table)).containsExactly(createRow(1, null), createRow(1L << 40, "x"));
    }

    @Test
    void reportsOffsetInTruncatedStream() throws IOException {
        Path path = writeFile(format, "a.arrows", ID, List.of(List.of(createRow(1))));
        Files.write(path, Arrays.copyOf(Files.readAllBytes(path), 20));

        assertThatThrownBy(() -> openTable(format, Map.of(), path))
                .hasMessageContainingAll("a.arrows", "at offset 8 with length", "file size 20");
    }
}
