package dev.sheaf.engine;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.sql.SQLException;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Column types follow from whole files, from the target of a COPY, and from the session's time zone. */
class TextTypesTest extends AbstractFileTest {
    private static final String CODES = IntStream.rangeClosed(1, 100_000)
            .mapToObj(code -> code + "\n")
            .collect(Collectors.joining("", "code\n", "A7\n"));

    @ParameterizedTest
    @CsvSource(
            delimiter = '~',
            quoteCharacter = '`',
            value = {
                "SELECT code FROM '$/a.csv' WHERE code > '9' LIMIT 2 ~ VARCHAR;90;91",
                "SELECT typeof(code) FROM '$/a.csv' LIMIT 1 ~ VARCHAR;VARCHAR",
                "SELECT code FROM '$/a.csv' WHERE false ~ VARCHAR",
                "SELECT code FROM '$/a.csv' LIMIT 0 ~ VARCHAR",
                "SELECT code FROM '$/a.csv' JOIN range(0) ON code = range::VARCHAR ~ VARCHAR",
                "SELECT DISTINCT CASE WHEN false THEN code END FROM '$/a.csv' ~ VARCHAR;NULL"
            })
    void returnsOneAnswerHoweverMuchWasScanned(String query, String expected) throws IOException, SQLException {
        writeTextFile("a.csv", CODES);
        executeSql("SET threads = 1");
        assertThat(queryRows(query)).containsExactly(expected.split(";", -1));
        executeSql("SELECT max(code) FROM '$/a.csv'");
        assertThat(queryRows(query)).containsExactly(expected.split(";", -1));
    }

    @Test
    void verifiesTypesBeforeAWriteTakesEffect() throws IOException, SQLException {
        writeTextFile("a.csv", CODES);
        writeTextFile("b.csv", CODES);
        executeSql("SET threads = 1");
        executeSql("CREATE TABLE t AS FROM '$/a.csv' LIMIT 1");
        assertThat(queryRows("FROM t")).containsExactly("VARCHAR", "1");
        executeSql("COPY (FROM '$/b.csv' LIMIT 1) TO '$/b.parquet'");
        assertThat(queryRows("FROM '$/b.parquet'")).containsExactly("VARCHAR", "1");
    }

    @Test
    void findsALateJsonKeyDespiteALimit() throws IOException, SQLException {
        writeTextFile("a.json", "{\"a\":1,\"n\":null}\n".repeat(30_000) + "{\"a\":1,\"n\":2,\"late\":true}\n");
        assertThat(queryRows("FROM '$/a.json' LIMIT 1")).containsExactly("BIGINT|BIGINT|BOOLEAN", "1|NULL|NULL");
        writeTextFile("b.json", "{\"o\":{}}\n".repeat(40_000) + "{\"o\":{\"k\":null}}\n");
        assertThat(queryRows("SELECT typeof(o)[:6] FROM '$/b.json' LIMIT 1")).endsWith("STRUCT");
    }

    @Test
    void copiesCsvWithTheTargetTypes() throws IOException, SQLException {
        executeSql("CREATE TABLE t (list INT[], name VARCHAR, n INT)");
        writeTextFile("a.csv", "\"[1, 2]\",007\n");
        executeSql("COPY t (list, name) FROM '$/a.csv'");
        writeTextFile("b.csv", "list,name,n\n[3],\"\",\"\"\n");
        executeSql("COPY t FROM '$/b.csv'");
        assertThat(queryRows("FROM t")).endsWith("[1, 2]|007|NULL", "[3]||NULL");
        writeTextFile("c.csv", "[4],x,1\n\"[1, y]\",x,1\n");
        assertQueryFails("COPY t FROM '$/c.csv'", "c.csv", "line 2", "\"list\"");
        executeSql("CREATE TABLE u (s VARCHAR)");
        writeTextFile("d.csv", "\"\"\n");
        executeSql("COPY u FROM '$/d.csv' (HEADER false)");
        assertThat(queryRows("SELECT count(*) FROM u")).endsWith("1");
    }

    @Test
    void copiesJsonByKeyWithoutRewritingText() throws IOException, SQLException {
        executeSql("CREATE TABLE t (ID INT, moment VARCHAR, amount VARCHAR, day DATE)");
        writeTextFile(
                "a.json",
                "{\"amount\": 1.50, \"moment\": \"2020-01-01T10:00:00Z\", \"id\": 1, \"day\": \"31/01/2026\"}");
        executeSql("COPY t FROM '$/a.json'");
        assertThat(queryRows("FROM t")).endsWith("1|2020-01-01T10:00:00Z|1.50|2026-01-31");
        writeTextFile("b.json", "{\"other\": 1}");
        assertQueryFails("COPY t FROM '$/b.json'", "b.json", "no key");
    }

    @Test
    void readsTimestampsWithoutOffsetInTheSessionZone() throws IOException, SQLException {
        writeTextFile("t/a.csv", "t\n2020-01-01 10:00:00+02\n");
        writeTextFile("t/b.csv", "t\n2020-01-01 10:00:00\n");
        executeSql("SET TimeZone = 'Asia/Tokyo'");
        assertThat(queryRows("FROM '$/t/*.csv'"))
                .containsExactly("TIMESTAMP WITH TIME ZONE", "2020-01-01T01:00Z", "2020-01-01T08:00Z");
        executeSql("CREATE TABLE t (t TIMESTAMPTZ)");
        executeSql("COPY t FROM '$/t/b.csv'");
        assertThat(queryRows("FROM t")).endsWith("2020-01-01T01:00Z");
    }
}
