package dev.sheaf.engine.session;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sheaf.columnar.ScalarValues;
import dev.sheaf.columnar.error.SheafException;
import dev.sheaf.engine.interop.ParameterValue;
import dev.sheaf.sql.parser.Parser;
import java.math.BigDecimal;
import java.time.LocalDate;
import java.util.List;
import java.util.Random;
import java.util.function.IntFunction;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** A plan that is reused for other parameter values gives the results of a new plan. */
@Tag("large")
class GenericPlanTest {
    private static final int RUN_COUNT = 40;
    private static final Engine ENGINE = new Engine();
    private static final Session SESSION = ENGINE.connect();

    /** @param isGeneric whether most runs reuse one plan */
    record PreparedCase(String sql, boolean isGeneric, IntFunction<List<Object>> parameters) {
        @Override
        public String toString() {
            return sql;
        }
    }

    @BeforeAll
    static void createTables() {
        SESSION.execute("""
                CREATE TABLE f AS SELECT range::INT AS id, (range % 50)::TINYINT AS k, nullif(range % 900, 3) AS n, 'v' || range % 700 AS s,
                    DATE '2020-01-01' + range::INT % 900 AS d, (range / 7)::DECIMAL(9, 2) AS m FROM range(900);
                CREATE TABLE g AS SELECT range::INT AS id, range % 7 AS c FROM range(600);
                CREATE TABLE large AS SELECT range AS id FROM range(100000);
                SET TimeZone = 'Asia/Tokyo'""").finish();
    }

    @AfterAll
    static void closeEngine() {
        ENGINE.close();
    }

    static Stream<PreparedCase> listCases() {
        LocalDate start = LocalDate.of(2020, 1, 1);
        return Stream.of(
                new PreparedCase("SELECT max(s) FROM f WHERE id = ?", true, n -> List.of((long) n)),
                new PreparedCase("SELECT count(*) FROM f WHERE ? < n AND s <> ?", true, n -> List.of(n, "v" + n)),
                new PreparedCase(
                        "SELECT sum(id) FROM f WHERE d BETWEEN $1 AND $1 + 30", true, n -> List.of(start.plusDays(n))),
                new PreparedCase(
                        "SELECT sum(id) FROM f WHERE d >= ?::DATE",
                        true,
                        n -> List.of(start.plusDays(n).toString())),
                new PreparedCase(
                        "SELECT sum(id) FROM f WHERE d::TIMESTAMPTZ >= ?::TIMESTAMPTZ",
                        true,
                        n -> List.of(start.plusDays(n) + " 00:00")),
                new PreparedCase(
                        "SELECT sum(c + n) FROM f JOIN g USING (id) WHERE id = ?", true, n -> List.of((long) n)),
                new PreparedCase("SELECT sum(n) FROM f WHERE id IN (SELECT id FROM g WHERE id > ?)", true, List::of),
                new PreparedCase("SELECT count(*) FILTER (n > ?) FROM f", true, List::of),
                // Some values do not fit the column, or do not convert.
                new PreparedCase("SELECT count(*) FROM f WHERE k < ?", false, n -> List.of(n - 300)),
                new PreparedCase(
                        "SELECT count(*) FROM f WHERE n < ?::INT", false, n -> List.of(n % 3 == 0 ? "x" : "" + n)),
                new PreparedCase(
                        "SELECT count(*) FROM f WHERE m < ?", false, n -> List.of(BigDecimal.valueOf(n, n % 4))),
                new PreparedCase("SELECT count(*) FROM f WHERE coalesce(n, 500) > ?", false, List::of),
                new PreparedCase("SELECT count(*) FROM f WHERE id < ?", false, n -> List.of(n / 2.0)),
                // The plan depends on the value.
                new PreparedCase("SELECT count(*) FROM (FROM f WHERE id >= $1 LIMIT $1)", false, List::of),
                new PreparedCase("SELECT sum(id + $1) FROM f WHERE id > $1", false, List::of),
                new PreparedCase("SELECT count(*) FROM f WHERE s LIKE ?", false, n -> List.of("v" + n / 10 + "%")),
                new PreparedCase(
                        "SELECT sum(len(list_filter([id], lambda x: x > $1 + 9))) FROM f WHERE id > $1",
                        false,
                        List::of),
                new PreparedCase(
                        "SELECT count(*) FROM f WHERE id IN (?, 5) OR (? > 300) = (n > 100)",
                        false,
                        n -> List.of(n, n)));
    }

    private static Object queryValue(String sql, List<Object> parameters, PlanCache cache) {
        try (QueryResult result =
                SESSION.execute(Parser.parse(sql), ParameterValue.ofAll(parameters.toArray()), _ -> {}, cache)) {
            return result.read(
                    batch -> ScalarValues.get(result.getFields().getFirst().type(), batch.getColumn(0), 0));
        } catch (SheafException e) {
            assertThat(e.code()).isEqualTo(SheafException.Code.DATA);
            return e.getMessage();
        }
    }

    @ParameterizedTest
    @MethodSource("listCases")
    void givesTheResultsOfANewPlan(PreparedCase prepared) {
        PlanCache cache = new PlanCache();
        for (int n : new Random(1).ints(0, 900).distinct().limit(RUN_COUNT).toArray()) {
            List<Object> parameters = prepared.parameters.apply(n);
            assertThat(queryValue(prepared.sql, parameters, cache))
                    .as("%s", parameters)
                    .isEqualTo(queryValue(prepared.sql, parameters, new PlanCache()));
        }
        if (prepared.isGeneric) {
            assertThat(cache.getHitCount()).isGreaterThanOrEqualTo(RUN_COUNT - 4);
        }
    }

    @Test
    void ordersTheJoinsAgainForAnotherSelectivity() {
        PlanCache cache = new PlanCache();
        String sql = "SELECT count(*) FROM large a JOIN large b ON a.id = b.id + 1 WHERE a.id < ?";
        for (long limit : List.of(10L, 20L, 30L, 90_000L)) {
            assertThat(queryValue(sql, List.of(limit), cache)).isEqualTo(limit - 1);
        }
        assertThat(cache.getHitCount()).isEqualTo(1);
    }
}
