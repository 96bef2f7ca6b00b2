package dev.sheaf.connector.file.json;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sheaf.columnar.error.SheafException;
import dev.sheaf.connector.Table;
import dev.sheaf.connector.file.AbstractFileFormatTest;
import dev.sheaf.connector.file.FileTableBuilder;
import dev.sheaf.connector.file.FormatReader;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class JsonFormatTest extends AbstractFileFormatTest {
    private final JsonFormat format = new JsonFormat();

    /** Apostrophes in {@code text} stand for double quotes. */
    private Table openJson(String text, Map<String, Object> options) throws IOException {
        return openTable(format, options, writeText("a.json", text.replace('\'', '"')));
    }

    private Table openJson(String text) throws IOException {
        return openJson(text, Map.of());
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            1            | -2           | BIGINT
            1            | 2.5          | DOUBLE
            true         | null         | BOOLEAN
            '2024-01-31' | '2024-02-01' | DATE
            '2024-01-31' | 'x'          | VARCHAR
            1            | {'a': 1}     | JSON
            []           | [1, null]    | BIGINT[]
            {'a': 1}     | {'b': 'x'}   | STRUCT(a BIGINT, b VARCHAR)
            """)
    void infersTypeOfAllValues(String first, String second, String expectedType) throws IOException {
        Table table = openJson("{'v': " + first + "}\n{'v': " + second + "}\n");
        assertThat(describeFields(table.getFields())).containsExactly("v " + expectedType);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "{'a': 1, 'b': 'x'}\n{'b': 'y', 'a': 2}\n{}",
                "[{'a': 1, 'b': 'x'},\n {'b': 'y', 'a': 2}, {'a': null}]",
                "{\n 'a': 1,\n 'b': 'x'\n}\n{\n 'a': 2,\n 'b': 'y'\n}\n{\n}\n"
            })
    void readsLinesArraysAndMultilineRecords(String text) throws IOException {
        assertThat(readRows(openJson(text)))
                .containsExactly(createRow(1, "x"), createRow(2, "y"), createRow(null, null));
    }

    @Test
    void decodesEscapesAndIgnoresBracketsInStrings() throws IOException {
        assertThat(readRows(openJson("{'a': '}\\'[\\n\\u00e9\\ud83d\\ude00\\\\'}")))
                .containsExactly(createRow("}\"[\n\u00e9\ud83d\ude00\\"));
    }

    @Test
    void readsNestedValues() throws IOException {
        assertThat(readRows(openJson("{'s': {'l': [1, 2], 't': 'x'}}\n{'s': {'l': []}}")))
                .containsExactly(createRow(createRow(createRow(1, 2), "x")), createRow(createRow(List.of(), null)));
    }

    @Test
    void readsScalarRecordsAsOneColumn() throws IOException {
        Table table = openJson("[1, 2]");
        assertThat(describeFields(table.getFields())).containsExactly("json BIGINT");
        assertThat(readRows(table)).containsExactly(createRow(1), createRow(2));
    }

    @Test
    void readsOnlyDeclaredColumns() throws IOException {
        assertThat(readRows(openJson("{'a': [{'x': 1}], 'b': 2}", Map.of("columns", Map.of("b", "DOUBLE")))))
                .containsExactly(createRow(2.0));
    }

    @Test
    void failsScanForKeyMissingFromSample() throws IOException {
        Path path = writeText("a.json", "{\"a\": 1234567890123}\n".repeat(15_000) + "{\"b\": 1}\n");
        FormatReader sampled = openReader(format, Map.of(), true, path);

        assertThat(describeFields(sampled.getFields())).containsExactly("a BIGINT");
        assertThatThrownBy(() -> readRows(new FileTableBuilder(sampled, 1).build("t", true)))
                .isInstanceOfSatisfying(
                        SheafException.class, e -> assertThat(e.code()).isEqualTo(SheafException.Code.DATA))
                .hasMessageContaining("'b' to a known key");
        assertThat(describeFields(openTable(format, Map.of(), path).getFields()))
                .containsExactly("a BIGINT", "b BIGINT");
    }

    @Test
    void reportsPositionOfSyntaxError() {
        assertThatThrownBy(() -> readRows(openJson("{'a': 1}\n{'a' 2}\n")))
                .hasMessageContainingAll("a.json", "line 2, column 6");
    }
}
