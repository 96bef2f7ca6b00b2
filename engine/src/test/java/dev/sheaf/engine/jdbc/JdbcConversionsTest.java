package dev.sheaf.engine.jdbc;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sheaf.Column;
import dev.sheaf.Row;
import dev.sheaf.Sheaf;
import dev.sheaf.TableSource;
import java.io.StringReader;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.charset.StandardCharsets;
import java.sql.Array;
import java.sql.Connection;
import java.sql.Date;
import java.sql.JDBCType;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Struct;
import java.sql.Time;
import java.sql.Timestamp;
import java.sql.Types;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.OffsetDateTime;
import java.time.OffsetTime;
import java.util.Arrays;
import java.util.Calendar;
import java.util.GregorianCalendar;
import java.util.List;
import java.util.Map;
import java.util.TimeZone;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Isolated;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Conversions between SQL values and Java objects, in a JVM whose time zone is New York. */
@Isolated
class JdbcConversionsTest {
    private final TimeZone originalZone = TimeZone.getDefault();
    private final Sheaf sheaf = Sheaf.open();
    private final Connection connection = sheaf.connect();

    @BeforeEach
    void setDefaultZone() {
        TimeZone.setDefault(TimeZone.getTimeZone("America/New_York"));
    }

    @AfterEach
    void restoreDefaultZone() {
        TimeZone.setDefault(originalZone);
        sheaf.close();
    }

    private PreparedStatement prepare(String sql, Object... parameters) throws SQLException {
        PreparedStatement statement = connection.prepareStatement(sql);
        for (int i = 0; i < parameters.length; i++) {
            statement.setObject(i + 1, parameters[i]);
        }
        return statement;
    }

    private static ResultSet fetchRow(PreparedStatement statement) throws SQLException {
        ResultSet resultSet = statement.executeQuery();
        assertThat(resultSet.next()).isTrue();
        return resultSet;
    }

    private ResultSet queryRow(String sql, Object... parameters) throws SQLException {
        return fetchRow(prepare(sql, parameters));
    }

    private String queryText(String sql, Object... parameters) throws SQLException {
        return queryRow(sql, parameters).getString(1);
    }

    private static Calendar createCalendar(String zone) {
        return new GregorianCalendar(TimeZone.getTimeZone(zone));
    }

    @ParameterizedTest
    @ValueSource(strings = {"UTC", "Asia/Tokyo", "America/New_York"})
    void timestampParameterIsAnInstantForTimestamptz(String sessionZone) throws SQLException {
        prepare("SET TimeZone = '" + sessionZone + "'").execute();
        for (String text : List.of(
                "2026-01-01 12:00:00.123456+00",
                "2021-11-07 05:30:00+00",
                "2021-11-07 06:30:00+00",
                "1880-01-01 00:00:00+00",
                "1500-03-01 00:00:00+00",
                "infinity",
                "-infinity")) {
            prepare("CREATE OR REPLACE TABLE t AS SELECT TIMESTAMPTZ '" + text + "' AS ts")
                    .execute();
            Timestamp value = queryRow("FROM t").getTimestamp(1);
            for (String sql : List.of(
                    "INSERT INTO t VALUES ($1), ($1)",
                    "INSERT INTO t SELECT $1",
                    "INSERT INTO t WITH p AS (SELECT $1 AS v) SELECT v FROM p",
                    "UPDATE t SET ts = $1 WHERE ts = $1")) {
                assertThat(prepare(sql, value).executeUpdate()).as(sql).isPositive();
            }
            PreparedStatement insert = prepare("INSERT INTO t VALUES (?)");
            insert.setTimestamp(1, value, createCalendar("Asia/Kolkata"));
            insert.execute();
            for (String filter : List.of(
                    "ts = $1",
                    "ts BETWEEN $1 AND $1",
                    "ts IN ($1, NULL)",
                    "ts = $1::TIMESTAMPTZ",
                    "ts = (SELECT $1)",
                    "ts IN (SELECT $1)",
                    "coalesce($1, ts) = ts",
                    "ts = TIMESTAMPTZ '" + text + "' AND $1 IS NOT NULL")) {
                assertThat(queryText("SELECT count(*) FROM t WHERE " + filter, value))
                        .as("%s for %s", filter, text)
                        .isEqualTo("6");
            }
            assertThat(sheaf.scan("t")
                            .filter("ts = ?", value)
                            .select("count(*)")
                            .run()
                            .iterator()
                            .next()
                            .getLong(0))
                    .isEqualTo(6);
        }
        Timestamp noon = Timestamp.from(Instant.parse("2026-01-01T12:00:00Z"));
        assertThat(queryText("SELECT TIMESTAMPTZ '2026-01-01 11:00:00+00' = ? - INTERVAL 1 HOUR", noon))
                .isEqualTo("true");
        assertThat(queryText(
                        "SELECT count(*) FROM (VALUES ($1), ($1)) v(x) WHERE x = TIMESTAMPTZ '2026-01-01 12:00:00+00'",
                        noon))
                .isEqualTo("2");
        assertThat(queryText(
                        "SELECT ?::TIMESTAMPTZ < ?::TIMESTAMPTZ",
                        Timestamp.from(Instant.parse("2021-11-07T05:30:00Z")),
                        Timestamp.from(Instant.parse("2021-11-07T06:30:00Z"))))
                .isEqualTo("true");
        assertThat(queryText(
                        "SELECT TIMESTAMPTZ '2026-01-01 12:00:00+00' = ANY(?)",
                        connection.createArrayOf("TIMESTAMPTZ", new Object[] {noon})))
                .isEqualTo("true");
        assertThat(queryText("SELECT ?", noon)).isEqualTo("2026-01-01 07:00:00");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "2026-07-01 10:11:12.123456",
                "2021-03-14 02:30:00",
                "1880-01-01 00:00:00",
                "1582-10-10 00:00:00",
                "1500-03-01 00:00:00",
                "0044-03-15 (BC) 12:00:00",
                "9999-12-31 23:59:59.999999",
                "infinity",
                "-infinity"
            })
    void timestampsAndDatesRoundTrip(String text) throws SQLException {
        ResultSet row = queryRow("SELECT $1::TIMESTAMP, $1::TIMESTAMP::DATE", text);
        String date = row.getString(2);
        for (Class<?> type : List.of(Object.class, LocalDateTime.class, Instant.class, OffsetDateTime.class)) {
            assertThat(queryText("SELECT ?::TIMESTAMP", row.getObject(1, type)))
                    .as(type.getName())
                    .isEqualTo(text);
        }
        assertThat(queryText("SELECT ?", row.getObject(2))).isEqualTo(date);
        if (text.startsWith("1582")) {
            return; // The ten days that the calendar reform skipped do not exist in java.sql.Date.
        }
        assertThat(queryText("SELECT ?", row.getDate(2))).isEqualTo(date);
        for (String zone : List.of("UTC", "Asia/Tokyo")) {
            Calendar calendar = createCalendar(zone);
            PreparedStatement echo = prepare("SELECT ?, ?");
            echo.setTimestamp(1, row.getTimestamp(1, calendar), calendar);
            echo.setDate(2, row.getDate(2, calendar), calendar);
            ResultSet echoed = fetchRow(echo);
            assertThat(List.of(echoed.getString(1), echoed.getString(2))).containsExactly(text, date);
        }
    }

    @Test
    void calendarGettersKeepOldDates() throws SQLException {
        for (String date : List.of("1880-01-01", "1500-03-01", "0001-01-01")) {
            ResultSet row = queryRow("SELECT ?::DATE", date);
            assertThat(row.getDate(1, Calendar.getInstance())).isEqualTo(Date.valueOf(date));
            assertThat(row.getTimestamp(1, Calendar.getInstance())).isEqualTo(Timestamp.valueOf(date + " 00:00:00"));
        }
        assertThat(queryRow("SELECT TIMESTAMP '2021-03-14 02:30:00'").getTimestamp(1))
                .hasToString("2021-03-14 02:30:00.0");
    }

    @Test
    void gettersUseTheSessionZone() throws SQLException {
        String sql =
                "SELECT TIMESTAMPTZ '2026-01-01 20:00:00.25+00' AS ts, TIMESTAMP '2026-01-02 05:00:00.25', [ts], '2026-01-02 05:00:00.25'";
        Instant instant = Instant.parse("2026-01-01T20:00:00.25Z");
        LocalDateTime local = LocalDateTime.parse("2026-01-02T05:00:00.25");
        prepare("SET TimeZone = 'Asia/Tokyo'").execute();
        ResultSet row = queryRow(sql);
        assertThat(row.getDate(1)).isEqualTo(Date.valueOf("2026-01-02"));
        assertThat(row.getDate(1, createCalendar("UTC")).getTime())
                .isEqualTo(Instant.parse("2026-01-02T00:00:00Z").toEpochMilli());
        assertThat(row.getTime(1).getTime()).isEqualTo(Time.valueOf("05:00:00").getTime() + 250);
        assertThat(row.getObject(1, LocalDateTime.class)).isEqualTo(local);
        assertThat(row.getObject(1, OffsetTime.class)).isEqualTo(OffsetTime.parse("05:00:00.25+09:00"));
        assertThat(row.getTimestamp(1, createCalendar("UTC")).toInstant()).isEqualTo(instant);
        assertThat(List.of(row.getObject(2, Instant.class), row.getObject(4, Instant.class)))
                .containsOnly(instant);
        assertThat(row.getArray(3)).hasToString(row.getString(3));

        sheaf.execute("SET TimeZone = 'Asia/Tokyo'");
        Row apiRow = sheaf.query(sql).iterator().next();
        assertThat(apiRow.get(0, LocalDateTime.class)).isEqualTo(local);
        assertThat(apiRow.getString(0)).isEqualTo("2026-01-02 05:00:00.25+09");
        record Event(LocalDate ts) {}
        assertThat(sheaf.query(sql).toList(Event.class)).containsExactly(new Event(local.toLocalDate()));
    }

    @Test
    void nanosecondsCountOnlyForTimestampNs() throws SQLException {
        LocalDateTime value = LocalDateTime.parse("2026-01-01T00:00:00.123456789");
        prepare("CREATE TABLE t (valid_to TIMESTAMP, exact TIMESTAMP_NS)").execute();
        for (Object parameter : List.of(value, Timestamp.valueOf(value))) {
            prepare("DELETE FROM t").execute();
            prepare("INSERT INTO t VALUES ('9999-12-31', ?)", parameter).execute();
            prepare("INSERT INTO t SELECT '9999-12-31', ?", parameter).execute();
            assertThat(queryText(
                            "SELECT count(*) FROM t WHERE valid_to > $1 AND valid_to::DATE > $1 AND exact = $1",
                            parameter))
                    .isEqualTo("2");
            assertThat(queryRow("SELECT exact FROM t").getObject(1, LocalDateTime.class))
                    .isEqualTo(value);
        }
        assertThat(queryText(
                        "SELECT [?, ?, ?, ?]::VARCHAR[]",
                        LocalDate.MAX,
                        LocalDateTime.MIN,
                        OffsetDateTime.MAX,
                        Instant.MIN))
                .isEqualTo("[infinity, -infinity, infinity, -infinity]");
        assertThatThrownBy(() -> prepare("SELECT ?", value.withYear(300_000))).isInstanceOf(SQLException.class);
    }

    @Test
    void timesKeepFractionsAndOffsets() throws SQLException {
        Time time = new Time(Time.valueOf("10:11:12").getTime() + 345);
        ResultSet row = queryRow("SELECT ?, ?, TIME '24:00:00'", time, OffsetTime.parse("10:00+02:00"));
        assertThat(row.getString(1)).isEqualTo("10:11:12.345");
        assertThat(row.getTime(1)).isEqualTo(time);
        assertThat(row.getTimestamp(1)).hasToString("1970-01-01 10:11:12.345");
        assertThat(row.getMetaData().getColumnType(2)).isEqualTo(Types.TIME_WITH_TIMEZONE);
        assertThat(row.getObject(2)).isEqualTo(OffsetTime.parse("10:00+02:00"));
        assertThat(row.getTime(2).getTime()).isEqualTo(Duration.ofHours(8).toMillis());
        assertThat(row.getObject(3)).isEqualTo(LocalTime.MAX);
        assertThat(queryText("SELECT ?", row.getObject(3))).isEqualTo("24:00:00");
    }

    @Test
    void integerGettersTruncate() throws SQLException {
        ResultSet row = queryRow(
                "SELECT 1.7, 1.7::DOUBLE, 1.7::FLOAT, '1.7', -1.7, 0.1::FLOAT, 1e30, 'x', 'é\\', 'nan'::DOUBLE, '1e999999999'");
        for (int column = 1; column <= 4; column++) {
            assertThat(List.of(
                            row.getByte(column),
                            row.getShort(column),
                            row.getInt(column),
                            row.getLong(column),
                            row.getObject(column, BigInteger.class),
                            row.getObject(column, int.class)))
                    .extracting(Object::toString)
                    .containsOnly("1");
        }
        assertThat(row.getInt(5)).isEqualTo(-1);
        assertThat(row.getBigDecimal(6)).isEqualTo(new BigDecimal("0.1"));
        assertThat(row.getBytes(9)).isEqualTo("é\\".getBytes(StandardCharsets.UTF_8));
        Map.of(7, "22003", 8, "22018", 10, "22003", 11, "22018")
                .forEach((column, state) -> assertThatThrownBy(() -> row.getLong(column))
                        .isInstanceOfSatisfying(
                                SQLException.class,
                                error -> assertThat(error.getSQLState()).isEqualTo(state)));
    }

    @Test
    void setObjectConvertsToTheTargetType() throws SQLException {
        record ConversionCase(Object value, JDBCType target, String expected) {}
        Timestamp timestamp = Timestamp.valueOf("2026-01-01 22:00:00");
        for (ConversionCase testCase : List.of(
                new ConversionCase("10", JDBCType.INTEGER, "INTEGER 10"),
                new ConversionCase(1.7, JDBCType.BIGINT, "BIGINT 1"),
                new ConversionCase(10, JDBCType.VARCHAR, "VARCHAR 10"),
                new ConversionCase("1.50", JDBCType.NUMERIC, "DECIMAL(3,2) 1.50"),
                new ConversionCase(1, JDBCType.BOOLEAN, "BOOLEAN true"),
                new ConversionCase("0.5", JDBCType.REAL, "FLOAT 0.5"),
                new ConversionCase("2026-01-01", JDBCType.DATE, "DATE 2026-01-01"),
                new ConversionCase(timestamp, JDBCType.DATE, "DATE 2026-01-01"),
                new ConversionCase(
                        java.util.Date.from(timestamp.toInstant()),
                        JDBCType.TIMESTAMP,
                        "TIMESTAMP 2026-01-01 22:00:00"),
                new ConversionCase(
                        timestamp, JDBCType.TIMESTAMP_WITH_TIMEZONE, "TIMESTAMP WITH TIME ZONE 2026-01-02 03:00:00+00"),
                new ConversionCase(timestamp.toInstant(), JDBCType.TIMESTAMP, "TIMESTAMP 2026-01-02 03:00:00"),
                new ConversionCase(new StringReader("text"), JDBCType.LONGVARCHAR, "VARCHAR text"),
                new ConversionCase(
                        new BigDecimal("0." + "3".repeat(50)), JDBCType.OTHER, "DECIMAL(38,38) 0." + "3".repeat(38)),
                new ConversionCase(new BigDecimal("1e50"), JDBCType.OTHER, "DOUBLE 1e+50"))) {
            PreparedStatement statement = prepare("SELECT ?");
            statement.setObject(1, testCase.value, testCase.target);
            ResultSet row = fetchRow(statement);
            assertThat(row.getMetaData().getColumnTypeName(1) + " "
                            + row.getString(1).replaceFirst("^\\.", "0."))
                    .isEqualTo(testCase.expected);
        }
        PreparedStatement statement = prepare("SELECT ?");
        statement.setObject(1, 1.255, Types.DECIMAL, 2);
        assertThat(fetchRow(statement).getString(1)).isEqualTo("1.26");
        assertThatThrownBy(() -> statement.setObject(1, "ten", Types.INTEGER)).isInstanceOf(SQLException.class);
    }

    @Test
    void nestedValuesHaveOneInterfaceAndRoundTrip() throws SQLException {
        ResultSet row = queryRow("SELECT [1, 2, 3], {a: 1, b: ['x']}, MAP {'k': [1]}, []::DATE[]");
        assertThat(row.getObject(1)).isInstanceOf(Array.class).isNotInstanceOf(Struct.class);
        assertThat(row.getObject(2)).isInstanceOf(Struct.class).isNotInstanceOf(Array.class);
        assertThat((Object[]) row.getArray(1).getArray(2, 5)).containsExactly(2, 3);
        for (int column = 1; column <= 4; column++) {
            assertThat(queryText("SELECT ?", row.getObject(column))).isEqualTo(row.getString(column));
        }
    }

    @Test
    void jsonIsAString() throws SQLException {
        prepare("CREATE TABLE t (j JSON)").execute();
        prepare("INSERT INTO t VALUES (?)", "{\"a\": \"é\"}").execute();
        ResultSet row = queryRow("SELECT j, j -> 'a', [j], '12'::JSON FROM t");
        assertThat(List.of(
                        row.getObject(1),
                        row.getString(2),
                        ((Object[]) row.getArray(3).getArray())[0],
                        row.getInt(4)))
                .containsExactly("{\"a\": \"é\"}", "\"é\"", "{\"a\": \"é\"}", 12);
        assertThat(row.getMetaData().getColumnClassName(1)).isEqualTo(String.class.getName());
        sheaf.addFunction("count_chars", String.class, Integer.class, String::length);
        assertThat(queryText("SELECT count_chars(j) FROM t")).isEqualTo("10");
    }

    private void addSource(List<String> types, Object... values) {
        sheaf.addTable("source", new TableSource() {
            @Override
            public List<Column> columns() {
                return Stream.iterate(0, i -> i + 1)
                        .limit(types.size())
                        .map(i -> new Column("c" + i, types.get(i)))
                        .toList();
            }

            @Override
            public Stream<? extends List<?>> scan(List<String> columns, List<Filter> filters) {
                return Stream.of(Arrays.asList(values));
            }
        });
    }

    @Test
    void sourcesAndFunctionsConvertAsParametersDo() throws SQLException {
        prepare("SET TimeZone = 'Asia/Tokyo'").execute();
        LocalDateTime local = LocalDateTime.parse("2026-01-02T05:00:00.123456789");
        Instant instant = Instant.parse("2026-01-01T20:00:00.123456789Z");
        addSource(
                List.of("TIMESTAMPTZ", "TIMESTAMPTZ", "TIMESTAMP", "TIMESTAMP[]", "DATE", "DATE", "TIMETZ", "JSON"),
                local,
                Timestamp.from(instant),
                instant,
                List.of(local),
                Date.valueOf("1880-01-01"),
                LocalDate.MAX,
                OffsetTime.parse("10:00+02:00"),
                "[1]");
        assertThat(queryText("SELECT concat_ws('|', c0, c1, c2, c3[1], c4, c5, c6, c7) FROM source"))
                .isEqualTo("2026-01-02 05:00:00.123456+09|".repeat(2) + "2026-01-02 05:00:00.123456|".repeat(2)
                        + "1880-01-01|infinity|10:00:00+02|[1]");
        addSource(List.of("JSON"), "{broken");
        assertThatThrownBy(() -> queryText("FROM source"))
                .isInstanceOf(SQLException.class)
                .hasMessageContaining("JSON");

        sheaf.addFunction("add_nano", Instant.class, Instant.class, value -> value.plusNanos(1));
        sheaf.addFunction("next_hour", OffsetTime.class, OffsetTime.class, value -> value.plusHours(1));
        sheaf.addBatchFunction(
                "local_day",
                List.of(Instant.class),
                LocalDate.class,
                (arguments, results) -> results.set(0, arguments.getFirst().get(0, LocalDate.class)));
        assertThat(queryText(
                        "SELECT concat_ws('|', add_nano($1), next_hour(TIMETZ '10:00:00+02'), local_day($1))", instant))
                .isEqualTo("2026-01-02 05:00:00.123456+09|11:00:00+02|2026-01-02");
    }
}
