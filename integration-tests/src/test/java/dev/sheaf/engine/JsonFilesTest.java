package dev.sheaf.engine;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class JsonFilesTest extends AbstractFileTest {
    private static final String FIRST_RECORD =
            "{\"id\": 1, \"who\": {\"name\": \"Zo\\u00eb \\ud834\\udd1e\\n\", \"born\": \"2001-02-03\"}, \"tags\": [[1, 2.5], [], null]}";
    private static final String SECOND_RECORD =
            "{\"tags\": null, \"ok\": true, \"id\": 3, \"who\": {\"name\": \"{[\\\"\\\\\"}}";

    @ParameterizedTest
    @ValueSource(strings = {"1\n2\n", "\uFEFF1\r\n\r\n2", "[1,2]", " [\n  1,\n  2\n]\n\n", "1 2"})
    void readsNdjsonAndArraysIdentically(String layout) throws IOException, SQLException {
        writeTextFile("clean.json", FIRST_RECORD + "\n" + SECOND_RECORD);
        writeTextFile(
                "a.json",
                layout.replace("2", "\0")
                        .replace("1", FIRST_RECORD)
                        .replace("\0", SECOND_RECORD.replace(", ", ",\n\t")));
        assertMatchesDuckDb("FROM '$/clean.json'");
        assertThat(queryRows("FROM '$/a.json'")).isEqualTo(queryRows("FROM '$/clean.json'"));
        assertMatchesDuckDb("SELECT who.born, count(*) FROM '$/clean.json' GROUP BY ALL");
    }

    @Test
    void preservesNonObjectRecordsAndMixedTypes() throws IOException, SQLException {
        writeTextFile("lists.json", "[1, 2]\n[3]\n");
        assertMatchesDuckDb("SELECT json FROM '$/lists.json'");
        writeTextFile(
                "mixed.json", "{\"a\": 1, \"n\": \"NA\", \"z\": \"007\"}\n{\"a\": [\"s\"], \"n\": 2, \"z\": \"1\"}\n");
        assertThat(queryRows("FROM '$/mixed.json'"))
                .containsExactly("JSON|BIGINT|VARCHAR", "1|NULL|007", "[\"s\"]|2|1");
        writeTextFile(
                "map.json",
                IntStream.range(0, 300)
                        .mapToObj(i -> "{\"m\": {\"k" + i + "\": " + i + "}}\n")
                        .collect(Collectors.joining()));
        assertMatchesDuckDb("SELECT sum(m['k299']), count(m) FROM '$/map.json'");
        assertMatchesDuckDb("FROM read_json('$/mixed.json', columns = {z: 'VARCHAR', gone: 'DATE'})");
    }

    /** The reader's fast path assumes that a record has the same key order and whitespace as the previous one. */
    @Test
    void handlesKeyOrderChangesBetweenRecords() throws IOException {
        Random random = new Random(1);
        List<String> keys =
                new ArrayList<>(List.of("a", "ab", "a".repeat(12), "a".repeat(13), "a".repeat(30), "a".repeat(70)));
        List<String> numbers = List.of("0", "-7", "12345678", "-0.125", "1234567.890123456", "1e3", "2.5E-1", "null");
        StringBuilder text = new StringBuilder();
        for (int record = 0; record < 5000; record++) {
            if (random.nextInt(20) == 0) {
                Collections.shuffle(keys, random);
            }
            text.append("{\"id\":").append(record);
            for (String key : keys.subList(random.nextInt(10) == 0 ? 1 : 0, keys.size())) {
                List<String> tokens = List.of(",", '"' + key + '"', ":", numbers.get(random.nextInt(numbers.size())));
                tokens.forEach(token -> text.append(token).append(random.nextInt(50) == 0 ? " " : ""));
            }
            text.append("}\n");
        }
        writeTextFile("a.json", text.toString());
        assertMatchesDuckDb("SELECT id, " + String.join(", ", keys) + " FROM '$/a.json'");
        assertMatchesDuckDb("SELECT id, ab FROM '$/a.json'");
    }

    @Test
    void keyOrValueBeyondSampleChangesSchema() throws IOException, SQLException {
        writeTextFile(
                "a.json",
                "[" + "{\"n\": 1, \"l\": []},\n".repeat(100_000) + "{\"n\": 0.5, \"l\": [7], \"late\": \"x\"}]");
        assertThat(queryRows("SELECT sum(n), max(late), max(l[1]) FROM '$/a.json'"))
                .containsExactly("DOUBLE|VARCHAR|BIGINT", "100000.5|x|7");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "{\"a\": 1",
                "{\"a\" 1}",
                "{\"a\": tru}",
                "{\"a\": \"x}",
                "{\"a\": 1}}",
                "{\"a\": 1, \"a\": 2}",
                "{\"a\": 1x}",
                "{\"a\": 1-2}",
                "{\"a\": /1}",
                "{a: 1}",
                "{\"a\": \"\\q\"}"
            })
    void malformedRecordErrorReportsLineAndColumn(String malformedRecord) throws IOException {
        String validRows = "{\"a\": 1}\n".repeat(100_000);
        writeTextFile("a.json", validRows + malformedRecord + "\n" + validRows + validRows);
        assertThatThrownBy(() -> queryRows("SELECT count(a) FROM '$/a.json'"))
                .hasMessageMatching("(?s).*a.json\": line 10000[12], column \\d+: .*");
    }

    @Test
    void rejectsTruncatedOrTooDeeplyNestedInput() throws IOException {
        writeTextFile("cut.json", "[{\"a\": 1},\n{\"a\": 2}\n");
        assertQueryFails("FROM '$/cut.json'", "cut.json", "expected ']'");
        writeTextFile("deep.json", "{\"a\": " + "[".repeat(100_000) + "]".repeat(100_000) + "}");
        assertQueryFails("FROM '$/deep.json'", "100 levels");
    }
}
