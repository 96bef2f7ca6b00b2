package dev.sheaf.engine;

import static org.assertj.core.api.Assertions.assertThat;

import java.sql.SQLException;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Subqueries and set operations that must not compare every pair of rows. Both tables have nulls in every column. */
class JoinScalingTest {
    @AutoClose
    private static DuckDbComparator oracle;

    @BeforeAll
    static void createTables() throws SQLException {
        oracle = new DuckDbComparator();
        oracle.executeInBoth("CREATE TABLE l AS SELECT range i, nullif(range % 13, 4) a, nullif(range % 7, 1) x,"
                + " nullif(range % 11, 2) g FROM range(600)");
        oracle.executeInBoth("CREATE TABLE r AS SELECT range j, nullif(range % 17, 6) b, nullif(range % 5, 1) y,"
                + " nullif(range % 9, 3) h FROM range(90)");
    }

    private static String explainQuery(String query) throws SQLException {
        return oracle.queryRows("EXPLAIN " + query).get(1);
    }

    /** Compares {@code predicate} as a value and as a negated filter with the three-valued OR of {@code comparison}. */
    private static void assertMatchesDefinition(String predicate, String comparison, String filter)
            throws SQLException {
        String exists = "EXISTS (FROM r WHERE " + filter + " AND (" + comparison + ") IS ";
        String definition = "CASE WHEN " + exists + "TRUE) THEN true WHEN " + exists + "NULL) THEN NULL ELSE false END";
        for (String query : List.of("SELECT i, $T FROM l", "SELECT i FROM l WHERE NOT ($T)")) {
            assertThat(oracle.queryRows(query.replace("$T", predicate)))
                    .as(predicate)
                    .isEqualTo(oracle.queryDuckDbRows(query.replace("$T", definition)));
            assertThat(explainQuery(query.replace("$T", predicate)))
                    .doesNotContainPattern("Nested loop (anti|mark|null|right)(?!.*(min|max))");
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"true", "j < 0", "j < 6", "j % 4 = 2", "h = g", "h = g AND j > i // 8", "b > 8 AND y > 0"})
    void multiColumnInUsesHashTables(String filter) throws SQLException {
        String subquerySuffix = " FROM r WHERE " + filter + ")";
        assertMatchesDefinition("a IN (SELECT b" + subquerySuffix, "a = b", filter);
        assertMatchesDefinition("(a, 0) IN (SELECT b, 0" + subquerySuffix, "a = b", filter);
        assertMatchesDefinition("(a, x, g) IN (SELECT b, y, h" + subquerySuffix, "a = b AND x = y AND g = h", filter);
        assertMatchesDefinition(
                "(a::VARCHAR, x / 2) IN (SELECT b::VARCHAR, y / 2" + subquerySuffix, "a = b AND x = y", filter);
    }

    @ParameterizedTest
    @ValueSource(strings = {"true", "j < 0", "j = 6", "b = 2", "h = g", "h = g AND b = 3"})
    void multiColumnInequalityUsesMinMax(String filter) throws SQLException {
        String subquerySuffix = " FROM r WHERE " + filter + ")";
        assertMatchesDefinition("(a, x) <> ANY (SELECT b, y" + subquerySuffix, "a <> b OR x <> y", filter);
        assertMatchesDefinition("NOT ((a, 0) = ALL (SELECT b, 0" + subquerySuffix + ")", "a <> b", filter);
        assertMatchesDefinition("(a, x) < ANY (SELECT b, y" + subquerySuffix, "{p: a, q: x} < {p: b, q: y}", filter);
    }

    @Test
    void correlatedNotInSpills() throws SQLException {
        oracle.executeInSheaf("SET debug_force_external = true; SET batch_rows = 16");
        try {
            assertMatchesDefinition(
                    "(a + 1, x) IN (SELECT b, y FROM r, range(40) WHERE h = g)", "a + 1 = b AND x = y", "h = g");
        } finally {
            oracle.executeInSheaf("RESET debug_force_external; RESET batch_rows");
        }
    }

    @Test
    void recursiveIterationsDrawNewRandomNumbers() throws SQLException {
        assertThat(
                        oracle.queryRows(
                                "WITH RECURSIVE t(n, v) AS (SELECT 1, random() UNION ALL SELECT n + 1, random() FROM t WHERE n < 5) SELECT count(DISTINCT v) FROM t"))
                .containsExactly("BIGINT", "5");
    }

    @Test
    void rowComparisonWithNullIsNull() throws SQLException {
        assertThat(oracle.queryRows("SELECT (3, 4) <> ANY (SELECT 3, NULL::INT), (3, 4) = ALL (SELECT 3, NULL::INT),"
                        + " (2, 4) <> ANY (SELECT 3, NULL::INT)"))
                .last()
                .isEqualTo("NULL|NULL|true");
    }

    @Test
    void notInHandlesMoreNullMasksThanTables() throws SQLException {
        List<Integer> primes = List.of(3, 5, 7, 11, 13, 17, 19, 23);
        String columns = primes.stream()
                .map(prime -> "CASE WHEN $ * $ % 101 % " + prime + " > " + prime / 5 + " THEN $ % " + prime + " END")
                .collect(Collectors.joining(", "));
        String comparison = IntStream.range(0, primes.size())
                .mapToObj(index -> columns.split(", ", -1)[index])
                .map(column -> column.replace("$", "i") + " = " + column.replace("$", "(j * 3 + 50)"))
                .collect(Collectors.joining(" AND "));
        assertMatchesDefinition(
                "(" + columns.replace("$", "i") + ") IN (SELECT " + columns.replace("$", "(j * 3 + 50)") + " FROM r)",
                comparison,
                "true");
    }

    @Test
    void nestedNullAwareSubqueriesAreNotCopied() throws SQLException {
        String query = "SELECT b, y FROM r";
        for (int depth = 0; depth < 12; depth++) {
            query = "SELECT b, y FROM r WHERE ((b, y) IN (" + query + ")) IS NOT NULL AND j > " + depth;
        }
        assertThat(explainQuery(query).split("Scan r ", -1)).hasSizeLessThan(20);
        assertThat(oracle.queryRows(query)).hasSizeGreaterThan(1);
    }

    @ParameterizedTest
    @ValueSource(strings = {"INTERSECT", "INTERSECT ALL", "EXCEPT", "EXCEPT ALL", "UNION", "UNION ALL"})
    void filterReachesBothOperands(String operator) throws SQLException {
        for (String filter : List.of("p = q", "p = q + 1 AND q IS NOT NULL", "p * 2 = q AND p % 2 = 0")) {
            String query = "FROM (SELECT a p, b q FROM l, r " + operator + " SELECT x, y FROM l, r) WHERE " + filter;
            assertThat(oracle.compareResults(query)).isTrue();
            assertThat(explainQuery(query)).doesNotContain("Nested loop");
        }
    }

    @Test
    void filterIsNotCopiedWhereItCouldFailOrDiffer() throws SQLException {
        assertThat(oracle.queryRows("FROM (SELECT '1' s INTERSECT FROM (VALUES ('1'), ('a'))) WHERE s::INT = 1"))
                .containsExactly("VARCHAR", "1");
        assertThat(oracle.queryRows("FROM (SELECT 0::DOUBLE d INTERSECT SELECT '-0'::DOUBLE) WHERE d::VARCHAR = '0.0'"))
                .hasSize(2);
    }
}
