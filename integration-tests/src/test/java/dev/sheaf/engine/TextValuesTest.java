package dev.sheaf.engine;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.sql.SQLException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The types and values that CSV fields and JSON values are read as. */
class TextValuesTest extends AbstractFileTest {
    @ParameterizedTest
    @CsvSource(
            delimiter = '~',
            quoteCharacter = '`',
            value = {
                ", ~ \"1,234.50\"|19.99 ~ DOUBLE ~ 1234.5|19.99",
                ", ~ \"-1,234,567\"|12 ~ BIGINT ~ -1234567|12",
                ", ~ \"1.234,50\"|\"19,99\" ~ DOUBLE ~ 1234.5|19.99",
                ", ~ \"1,2\"|\"3,45\" ~ VARCHAR ~ 1,2|3,45",
                ", ~ 192.168.100.200 ~ VARCHAR ~ 192.168.100.200",
                ", ~ 123 456 ~ VARCHAR ~ 123 456",
                ", ~ 1'234.50|2 ~ DOUBLE ~ 1234.5|2.0",
                "; ~ 1\u00A0234,50|19,99 ~ DOUBLE ~ 1234.5|19.99",
                "; ~ 1\u202F234|7 ~ BIGINT ~ 1234|7",
                "; ~ 1 234,50|1,5E3 ~ DOUBLE ~ 1234.5|1500.0",
                "; ~ 1,234.50|19.99 ~ DOUBLE ~ 1234.5|19.99",
                "; ~ 2,5|3,5|4.250 ~ VARCHAR ~ 2,5|3,5|4.250",
                "; ~ 1.002,5|4.250 ~ DOUBLE ~ 1002.5|4250.0",
                "; ~ 12.345.678.901.234.567,89 ~ DECIMAL(38,2) ~ 12345678901234567.89",
                ", ~ 0.30000000000000004|0.10000000000000001 ~ DOUBLE ~ 0.30000000000000004|0.1",
                ", ~ 1.10000000000000000000 ~ DOUBLE ~ 1.1",
                ", ~ 0.12345678901234567890123|1e3 ~ DOUBLE ~ 0.12345678901234568|1000.0",
                ", ~ 25-12-92|01-02-93 ~ DATE ~ 1992-12-25|1993-02-01",
                ", ~ 92.12.25|93.02.01 ~ DATE ~ 1992-12-25|1993-02-01",
                ", ~ 01-01-90|02-02-91 ~ DATE ~ 1990-01-01|1991-02-02",
                ", ~ \u22127.25|\"(1,000.50)\"|2.5- ~ DOUBLE ~ -7.25|-1000.5|-2.5",
                ", ~ (1)|2 ~ VARCHAR ~ (1)|2",
                "; ~ 31.01.26 ~ DATE ~ 2026-01-31"
            })
    void readsLocalizedNumbersAndDates(String delimiter, String values, String type, String expected)
            throws IOException, SQLException {
        writeTextFile("a.csv", "k" + delimiter + "v\nx" + delimiter + values.replace("|", "\nx" + delimiter));
        assertThat(queryRows("SELECT typeof(any_value(v)), string_agg(v::VARCHAR, '|') FROM '$/a.csv'"))
                .endsWith(type + "|" + expected);
    }

    @Test
    void rejectsAmbiguousValues() throws IOException {
        writeTextFile("a.csv", "a;b\n1;2,5\n2;3,5\n3;4.250\n");
        assertQueryFails("FROM read_csv('$/a.csv', types = {b: 'DECIMAL'})", "a.csv", "'2,5'");
        writeTextFile("b.csv", "a\n25-12-26\n");
        assertQueryFails("FROM '$/b.csv'", "dateformat");
    }

    @ParameterizedTest
    @ValueSource(strings = {"csv", "json"})
    void keepsDigitsThatADoubleWouldLose(String extension) throws SQLException {
        for (String value : new String[] {
            "12345678901234567.89",
            "-99999999999999.99",
            "1.000000000000000001",
            "0.12345678901234567890123456789012345678"
        }) {
            executeSql("COPY (SELECT '" + value + "'::DECIMAL(38, " + (value.length() - value.indexOf('.') - 1)
                    + ") AS v) TO '$/a." + extension + "'");
            assertThat(queryRows("SELECT typeof(v)[:7], v FROM '$/a." + extension + "'"))
                    .endsWith("DECIMAL|" + value);
        }
        executeSql(
                "COPY (SELECT (i * i * 7919 % 1000000007) / 1000000007 * 10.0 ** (i % 24 - 8) AS v FROM range(30000) t(i)) TO '$/b."
                        + extension + "'");
        assertThat(queryRows("SELECT v FROM '$/b." + extension + "' ORDER BY v LIMIT 1"))
                .startsWith("DOUBLE");
    }

    @Test
    void widensALateLongFractionToDecimal() throws IOException, SQLException {
        writeTextFile("a.csv", "v\n" + "1.5\n".repeat(80_000) + "12345678901234567.89\n");
        assertThat(queryRows("SELECT sum(v) FROM '$/a.csv'")).containsExactly("DECIMAL(38,2)", "12345678901354567.89");
    }

    @Test
    void writesMixedJsonValuesUnchanged() throws IOException, SQLException {
        String records = "{\"id\":1,\"v\":{\"a\":[1.10,\"\\n \"]}}\n{\"id\":2,\"v\":\"x\"}\n{\"id\":3,\"v\":5}\n";
        writeTextFile("a.jsonl", records.replace("[", " [\n").replace("]", ", ]"));
        executeSql("COPY (FROM '$/a.jsonl') TO '$/b.jsonl'");
        assertThat(Files.readString(directory.resolve("b.jsonl"))).isEqualTo(records);
        assertThat(queryRows("FROM '$/b.jsonl'")).startsWith("BIGINT|JSON");
        executeSql("COPY (SELECT j, [j] AS l FROM (SELECT '[1,\n2]'::JSON AS j)) TO '$/c.jsonl'");
        assertThat(Files.readString(directory.resolve("c.jsonl"))).isEqualTo("{\"j\":[1, 2],\"l\":[[1,2]]}\n");
    }

    @ParameterizedTest
    @ValueSource(strings = {"csv", "json"})
    void readsWrittenJsonAndTimeWithOffsetColumns(String extension) throws SQLException {
        String query = "SELECT '{\"a\":[1,\"x\"]}'::JSON AS j, '\"s\"'::JSON AS s, '01:02:03+05:30'::TIMETZ AS t";
        executeSql("COPY (" + query + ") TO '$/a." + extension + "'");
        assertThat(queryRows("SELECT j, s, t::VARCHAR FROM read_" + extension + "('$/a." + extension
                        + "', columns = {j: 'JSON', s: 'JSON', t: 'TIMETZ'})"))
                .isEqualTo(queryRows("SELECT j, s, t::VARCHAR FROM (" + query + ")"));
    }

    @Test
    void writesAllDigitsOfNestedJsonValues() throws IOException, SQLException {
        String record = "{\"l\":[12345678901234567.89,\"x\"]}\n";
        writeTextFile("a.jsonl", record);
        executeSql("COPY (FROM '$/a.jsonl') TO '$/b.jsonl'");
        assertThat(Files.readString(directory.resolve("b.jsonl"))).isEqualTo(record);
    }

    @Test
    void infersJsonTypesAsDuckDbDoes() throws IOException {
        writeTextFile(
                "a.json",
                "{\"u\": \"f0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11\", \"n\": null, \"l\": [], \"m\": {\"1\": 2}}");
        assertMatchesDuckDb("SELECT u::VARCHAR, typeof(u), n IS NULL, typeof(n), typeof(l) FROM '$/a.json'");
        assertMatchesDuckDb("FROM read_json('$/a.json', columns = {m: 'MAP(INT, INT)'})");
    }

    @Test
    void readsGeoJsonFeaturesAsRows() throws IOException, SQLException {
        writeTextFile("a.geojson", """
                {"type": "FeatureCollection", "crs": {"features": [1]}, "features": [
                  {"type": "Feature", "id": 1, "properties": {"n": "a"}, "geometry": {"type": "Point", "coordinates": [1, 2]}},
                  {"type": "Feature", "id": 2, "properties": null, "geometry": null}
                ], "bbox": [0, 0, 1, 2]}
                """);
        assertThat(queryRows("SELECT id, n, geometry ->> 'type' FROM read_json('$/a.geojson')"))
                .containsExactly("BIGINT|VARCHAR|VARCHAR", "1|a|Point", "2|NULL|NULL");
    }

    @ParameterizedTest
    @ValueSource(strings = {"1-2", "01", "1.", "-", "[1.2.3]", "\"\\q\"", "{\"k\": \"\\u12\"}"})
    void rejectsInvalidJsonInUnusedColumn(String value) throws IOException {
        writeTextFile("a.json", "{\"a\":1,\"b\":2}\n{\"a\":1,\"b\":" + value + "}\n");
        assertQueryFails("FROM read_json('$/a.json', columns = {a: 'INT'})", "a.json", "line 2");
        writeTextFile(
                "b.json",
                "{\"a\":1,\"b\":2}\n".repeat(20_000) + "{\"a\":1,\"b\":"
                        + value.replace("01", "0 1").replace("1.", "1..") + "}\n");
        assertQueryFails("SELECT sum(a) FROM '$/b.json'", "b.json", "line 20001");
    }
}
