package dev.sheaf.engine;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The cases of macros, sequences and query syntax that {@code friendly_syntax.sql} cannot express. */
@Tag("large")
class FriendlySyntaxTest {
    private final Connection connection = DriverManager.getConnection("jdbc:sheaf:");

    FriendlySyntaxTest() throws SQLException {}

    @AfterEach
    void closeConnection() throws SQLException {
        connection.close();
    }

    private void executeScript(String sql) throws SQLException {
        try (Statement statement = connection.createStatement()) {
            statement.execute(sql);
        }
    }

    private static String queryValue(PreparedStatement statement) throws SQLException {
        try (ResultSet result = statement.executeQuery()) {
            assertThat(result.next()).isTrue();
            return result.getString(1);
        }
    }

    private String queryValue(String sql) throws SQLException {
        try (PreparedStatement statement = connection.prepareStatement(sql)) {
            return queryValue(statement);
        }
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
        FROM range(1) a JOIN BY (TYPE SEMI) range(1) b ON true | JOIN BY
        FROM range(1) a JOIN range(1) b NEAREST 2 BY DISTANCE 1 | NEAREST
        SELECT 1::UNION(a INTEGER) | UNION
        SELECT 1::BIGNUM | BIGNUM
        PRAGMA database_size | PRAGMA database_size
        EXPORT DATABASE 'x' | EXPORT DATABASE
        COMMENT ON TABLE t IS 'x' | COMMENT ON
        WITH d AS (DELETE FROM t) FROM d | DELETE inside a query
        CREATE TABLE t(a INTEGER, b AS (a + 1)) | GENERATED
        SELECT 'a' COLLATE de = 'b' | the collation de
        SELECT 'a' COLLATE NOCASE UNION SELECT 'A' | COLLATE
        SELECT list(s) FROM (SELECT 'a' COLLATE NOCASE AS s) | COLLATE
        """)
    void refusesByName(String sql, String feature) {
        assertThatThrownBy(() -> executeScript(sql))
                .isInstanceOfSatisfying(
                        SQLException.class, e -> assertThat(e.getSQLState()).isEqualTo("0A000"))
                .satisfies(e -> assertThat(e.getMessage().lines().findFirst().orElseThrow())
                        .contains(feature));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
        CREATE MACRO f(x) AS f(x); SELECT f(1) | nest more than
        CREATE MACRO f(x) AS TABLE FROM f(x); FROM f(1) | nest more than
        SET VARIABLE q = 'FROM query(getvariable(''q''))'; FROM query(getvariable('q')) | nest more than
        CREATE SEQUENCE s START 9223372036854775807; SELECT nextval('s') FROM range(2) | has reached its maximum
        CREATE SEQUENCE s; SELECT currval('s') | no current value
        SELECT $a + $1 | cannot be mixed
        SELECT 1 FROM range(1) WHERE 1 = 1 1 | expected the end of the statement
        """)
    void reportsTheCause(String sql, String expectedMessage) {
        assertThatThrownBy(() -> executeScript(sql))
                .isInstanceOf(SQLException.class)
                .hasMessageContaining(expectedMessage);
    }

    @Test
    void resolvesMacroArgumentsAtTheCall() throws SQLException {
        executeScript("""
            CREATE MACRO count_below(n) AS (SELECT count(*) FROM range(10) r(x) WHERE x < n);
            CREATE MACRO shift(l, y) AS list_transform(l, lambda x: x + y)""");
        assertThat(queryValue("SELECT count_below(x) || ' ' || shift([1], x)[1] FROM (VALUES (3)) t(x)"))
                .isEqualTo("3 4");
    }

    @Test
    void replansAfterAMacroOrVariableChanges() throws SQLException {
        try (PreparedStatement statement = connection.prepareStatement("SELECT abs($n) + $n")) {
            statement.setInt(1, -1);
            for (List<String> step : List.of(
                    List.of("SET VARIABLE v = 10", "0"),
                    List.of("CREATE MACRO abs(x) AS 5", "4"),
                    List.of("CREATE OR REPLACE MACRO abs(x) AS abs(x) + getvariable('v')", "10"),
                    List.of("SET VARIABLE v = 20", "20"),
                    List.of("DROP MACRO abs", "0"))) {
                executeScript(step.getFirst());
                for (int execution = 0; execution < 3; execution++) {
                    assertThat(queryValue(statement)).as(step.getFirst()).isEqualTo(step.getLast());
                }
            }
        }
    }

    @Test
    void generatesUniqueSequenceValuesInParallel() throws SQLException {
        executeScript("""
            SET threads = 4; CREATE SEQUENCE s; CREATE TABLE t(id BIGINT DEFAULT nextval('s'), x BIGINT);
            INSERT INTO t(x) FROM range(300000);
            PREPARE add_row AS INSERT INTO t(x) VALUES (?); EXECUTE add_row('7')""");
        assertThat(queryValue("SELECT count(DISTINCT id) || ' ' || max(id) FROM t"))
                .isEqualTo("300001 300001");
    }

    @Test
    void appliesTheTimeZoneInsideTry() throws SQLException {
        executeScript("SET TimeZone = 'Asia/Tokyo'");
        assertThat(
                        queryValue(
                                "SELECT list(TRY(hour(s::TIMESTAMPTZ)))::VARCHAR FROM (VALUES ('2026-01-01 00:00:00+00'), ('x')) t(s)"))
                .isEqualTo("[9, NULL]");
    }

    @Test
    void ordersWindowFramesAsDuckDbDoes() throws SQLException {
        Random random = new Random(31);
        List<String> calls = List.of(
                "row_number(ORDER BY u)",
                "rank(ORDER BY x)",
                "percent_rank(ORDER BY x DESC)",
                "cume_dist(ORDER BY x)",
                "ntile(3 ORDER BY u)",
                "lead(i, 2 ORDER BY u)",
                "lag(i, 1, -1 ORDER BY u DESC)",
                "first_value(x ORDER BY u IGNORE NULLS)",
                "last_value(i ORDER BY u)",
                "nth_value(i, 2 ORDER BY u)");
        try (DuckDbComparator comparator = new DuckDbComparator()) {
            comparator.executeInBoth(
                    "CREATE TABLE t AS SELECT i, i * 37 % 61 AS u, nullif(i * 7 % 5, 0) AS x FROM range(60) r(i)");
            for (String call : calls) {
                for (String frame : List.of(
                        "UNBOUNDED PRECEDING AND UNBOUNDED FOLLOWING",
                        random.nextInt(6) + " PRECEDING AND " + random.nextInt(6) + " FOLLOWING")) {
                    String sql = "SELECT i, " + call + " OVER (PARTITION BY i % 3 ORDER BY i ROWS BETWEEN " + frame
                            + ") FROM t ORDER BY i";
                    assertThat(comparator.compareResults(sql)).as(sql).isTrue();
                }
            }
        }
    }
}
