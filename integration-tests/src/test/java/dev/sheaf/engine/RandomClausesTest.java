package dev.sheaf.engine;

import static org.assertj.core.api.Assertions.assertThat;

import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;

/**
 * Seeded random combinations of subqueries, {@code unnest}, windows, aggregates and aliases in every clause, valid or
 * not. None may throw an unchecked exception, and results must match where both engines succeed. {@code -Dqueries=N}
 * sets the query count and {@code -Dseed=N} the seed.
 */
class RandomClausesTest {
    /** {@code $E} is any expression, and {@code $S} one without an aggregate, window or {@code unnest}. */
    private static final Pattern PLACEHOLDER = Pattern.compile("\\$[ES]");

    private static final List<String> SCALAR_FORMS = List.of(
            "($S + $S)",
            "($S IN (SELECT c FROM u))::INT",
            "($S >= ALL (SELECT d FROM u WHERE c <> $S))::INT",
            "(SELECT max(c) FROM u WHERE d > $S)",
            "(SELECT $S)",
            "(EXISTS (FROM u WHERE c = $S))::INT",
            "CASE $S WHEN 1 THEN $S WHEN 2 THEN 7 END",
            "list_transform([1], lambda p: p + $S)[1]",
            "(SELECT c + $S FROM u ORDER BY c LIMIT 1)",
            "len(ARRAY(SELECT DISTINCT d FROM u WHERE c <= $S))");
    private static final List<String> OTHER_FORMS = List.of(
            "unnest([$E, 1])",
            "rank() OVER (ORDER BY $E)",
            "sum($E) OVER (PARTITION BY $S)::INT",
            "sum($S)::INT",
            "max($E) FILTER ($S > 1)",
            "grouping(a)",
            "($E IN (SELECT c FROM u))::INT",
            "(SELECT $E)");

    private final Random random = new Random(Long.getLong("seed", 1));

    @Test
    void executesOrRejectsEveryCombination() throws SQLException {
        int queryCount = Integer.getInteger("queries", 300);
        int comparedCount = 0;
        try (DuckDbComparator oracle = new DuckDbComparator()) {
            oracle.executeInBoth(
                    "CREATE TABLE t AS FROM (VALUES (1, 1), (2, 1), (2, 3), (3, NULL), (NULL, 2)) t(a, b)");
            oracle.executeInBoth("CREATE TABLE u AS FROM (VALUES (1, 2), (2, 2), (4, NULL)) u(c, d)");
            for (int q = 0; q < queryCount; q++) {
                String sql = createQuery();
                try {
                    List<String> actual = oracle.queryRows(sql);
                    List<String> expected = oracle.queryDuckDbRows(sql);
                    assertThat(actual.subList(1, actual.size()))
                            .as(sql)
                            .isEqualTo(expected.subList(1, expected.size()));
                    comparedCount++;
                } catch (SQLException rejected) {
                    assertThat(rejected.getMessage()).as(sql).doesNotContain("Symbol[");
                } catch (RuntimeException e) {
                    throw new AssertionError(sql, e);
                }
            }
        }
        assertThat(comparedCount).isGreaterThan(queryCount / 5);
    }

    private String createQuery() {
        List<String> leaves = new ArrayList<>(List.of("a", "b", "(1 + 1)"));
        String first = expandTemplate("$E", 2, leaves);
        leaves.add("k");
        String remainingClauses = ", $E FROM t" + pickClause(" WHERE $S > 0", " WHERE $E > 0")
                + pickClause(
                        " GROUP BY a, b",
                        " GROUP BY a, b, k",
                        " GROUP BY ROLLUP (a, b)",
                        " GROUP BY a, b HAVING $E > 0",
                        " GROUP BY a, b, $E + 0",
                        " GROUP BY 1")
                + pickClause(" QUALIFY rank() OVER (ORDER BY $S) <= $E")
                + pickClause(" ORDER BY k", " ORDER BY $E + 0");
        return "FROM (SELECT " + first + " AS k" + expandTemplate(remainingClauses, 1, leaves) + ")";
    }

    /** One of {@code clauses}, or none. */
    private String pickClause(String... clauses) {
        return random.nextInt(clauses.length + 2) < 2 ? "" : pickItem(List.of(clauses));
    }

    private String pickItem(List<String> items) {
        return items.get(random.nextInt(items.size()));
    }

    private String expandTemplate(String template, int depth, List<String> leaves) {
        return PLACEHOLDER.matcher(template).replaceAll(match -> {
            List<String> forms = match.group().equals("$E") && random.nextInt(3) == 0 ? OTHER_FORMS : SCALAR_FORMS;
            return Matcher.quoteReplacement(
                    depth == 0 || random.nextInt(4) == 0
                            ? pickItem(leaves)
                            : expandTemplate(pickItem(forms), depth - 1, leaves));
        });
    }
}
