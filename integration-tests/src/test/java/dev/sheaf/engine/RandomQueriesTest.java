package dev.sheaf.engine;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Seeded random queries against DuckDB. {@code -Dqueries=N} sets the query count and {@code -Dseed=N} the seed. */
class RandomQueriesTest {
    private final Random random = new Random(Long.getLong("seed", 1));

    @Test
    void matchesDuckDb(@TempDir Path directory) throws SQLException {
        int queryCount = Integer.getInteger("queries", 250);
        int successCount = 0;
        List<String> failures = new ArrayList<>();
        try (DuckDbComparator oracle = new DuckDbComparator()) {
            TestTables.createViews(oracle, directory);
            for (int q = 0; q < queryCount && failures.size() < 8; q++) {
                oracle.executeInSheaf("SET threads = " + chooseRandom("1", "3") + "; SET batch_rows = "
                        + chooseRandom("50", "700", "4096"));
                try {
                    successCount += oracle.compareResults(generateQuery()) ? 1 : 0;
                } catch (AssertionError e) {
                    failures.add(e.toString());
                }
            }
        }
        assertThat(failures).isEmpty();
        assertThat(successCount).isGreaterThan(queryCount * 9 / 10);
    }

    private String chooseRandom(String... choices) {
        return choices[random.nextInt(choices.length)];
    }

    /**
     * Expands a template: N is a number, S a string, P a predicate and K a key, each over the tables in
     * {@code tableAliases}.
     */
    private String expandTemplate(String template, String tableAliases, int depth) {
        StringBuilder text = new StringBuilder();
        for (int i = 0; i < template.length(); i++) {
            if (template.charAt(i) != '$') {
                text.append(template.charAt(i));
                continue;
            }
            String table = tableAliases.charAt(random.nextInt(tableAliases.length())) + ".";
            boolean leaf = depth <= 0 || random.nextInt(3) == 0;
            text.append(expandTemplate(
                    switch (template.charAt(++i)) {
                        case 'N' ->
                            leaf
                                    ? chooseRandom(
                                            table + "a",
                                            table + "b",
                                            table + "id",
                                            table + "m",
                                            table + "x",
                                            "(" + table + "big // 7)::INT")
                                    : chooseRandom(
                                            "($N + $C)",
                                            "($N - $N)",
                                            "abs($N)",
                                            "greatest($N, $N)",
                                            "coalesce($N, $C)",
                                            "CASE WHEN $P THEN $N ELSE $N END",
                                            "length($S)",
                                            "month(" + table + "d)");
                        // DuckDB 2.0 can compare decimals of over 18 digits wrongly, so those stay out of predicates.
                        case 'W' -> chooseRandom("$N", "($N - " + table + "big)");
                        case 'C' -> chooseRandom("0", "1", "3", "17", "2.5", "-4", "2500");
                        case 'S' ->
                            leaf
                                    ? chooseRandom(table + "s", table + "w")
                                    : chooseRandom(
                                            "upper($S)",
                                            "substring($S, 2, 3)",
                                            "($S || 'x')",
                                            "concat($S, " + table + "a)",
                                            "coalesce($S, 'none')",
                                            "nullif($S, 'a')");
                        case 'O' -> chooseRandom("=", "<>", "<", "<=", ">", ">=", "IS DISTINCT FROM");
                        case 'P' ->
                            leaf
                                    ? chooseRandom(
                                            "$N $O $C",
                                            "$N $O $N",
                                            "coalesce($N, $C) $O $C",
                                            "$S $O 'ab'",
                                            "$S LIKE '%a_%'",
                                            "$K IS NULL",
                                            table + "big $O " + chooseRandom("0", "1011006034", table + "id"),
                                            table + "f",
                                            table + "d $O '1971-03-01'",
                                            "$N IN (1, 3, NULL)",
                                            "$N BETWEEN $C AND $C")
                                    : chooseRandom("($P AND $P)", "($P OR $P)", "(NOT ($P))");
                        case 'K' -> table + chooseRandom("a", "b", "s", "w", "d", "f", "m", "big", "id");
                        case 'D' -> chooseRandom("", " DESC", " NULLS FIRST", " DESC NULLS FIRST");
                        default ->
                            chooseRandom(
                                    "count(*)",
                                    "count($K)",
                                    "sum($W)",
                                    "min($K)",
                                    "max($S)",
                                    "count(DISTINCT $K)",
                                    "sum($N) FILTER (WHERE $P)",
                                    "max($N)",
                                    "min([$K])",
                                    "max({k: $K, s: $S})");
                    },
                    tableAliases,
                    depth - 1));
        }
        return text.toString();
    }

    private String generateEquality(String left, String right) {
        String column = chooseRandom("a", "b", "s", "w", "id", "big", "d", "m", "x");
        return left + "." + column + chooseRandom(" = ", " = ", " IS NOT DISTINCT FROM ") + right + "." + column;
    }

    private String generateSubquery(String outer) {
        String where = " FROM " + chooseRandom("u", "v", "e") + " z WHERE "
                + chooseRandom(
                        generateEquality("z", outer),
                        "(z.id = " + outer + ".id OR " + generateEquality("z", outer) + ")",
                        "z.b < " + outer + ".a",
                        "true")
                + " AND "
                + chooseRandom(
                        expandTemplate("$P", chooseRandom("z", "z", "z" + outer), 1),
                        expandTemplate("$N $O ", "z", 0) + expandTemplate("$N", outer, 0));
        return chooseRandom(
                chooseRandom("", "NOT ") + "EXISTS (SELECT 1" + where + ")",
                expandTemplate("$N ", outer, 0) + chooseRandom("IN", "NOT IN", "> ALL", "<= ANY") + " (SELECT "
                        + expandTemplate("$N", "z", 0) + where + ")",
                expandTemplate("$N $O ", outer, 0) + "(SELECT z.b" + where + " ORDER BY z.b LIMIT 1)",
                expandTemplate("$N $O ", outer, 0) + "(SELECT "
                        + expandTemplate(chooseRandom("count(*)", "max($N)", "count($K) + 1"), "z", 0) + where + ")");
    }

    private String generateQuery() {
        boolean joined = random.nextBoolean();
        String tables = joined ? "pq" : "p";
        String from = !joined
                ? chooseRandom("t p", "u p")
                : chooseRandom("t p", "u p", "v p") + chooseRandom(" ", " LEFT ", " RIGHT ", " FULL ") + "JOIN "
                        + chooseRandom("v", "v", "e", "u", "(FROM u LIMIT 40)") + " q ON "
                        + chooseRandom(
                                generateEquality("p", "q"),
                                generateEquality("p", "q"),
                                "(p.id = q.id OR " + generateEquality("p", "q") + ")",
                                chooseRandom(
                                        "q.id BETWEEN p.a AND p.a + 2",
                                        "abs(q.id - p." + chooseRandom("a", "m", "x") + ") <= 1"))
                        + chooseRandom("", expandTemplate(" AND $P", tables, 1))
                        + chooseRandom(
                                "",
                                "",
                                chooseRandom(" ", " LEFT ", " SEMI ", " ANTI ") + "JOIN (FROM v LIMIT 9) r ON "
                                        + generateEquality("r", chooseRandom("p", "q")));
        String fromAndWhere = " FROM " + from
                + chooseRandom(
                        "",
                        expandTemplate(" WHERE $P", tables, 2),
                        " WHERE " + generateSubquery("p"),
                        " WHERE " + generateSubquery("p")
                                + expandTemplate(chooseRandom(" OR $P", " AND $P"), tables, 1));
        String frame = chooseRandom(
                "",
                " RANGE BETWEEN CURRENT ROW AND UNBOUNDED FOLLOWING",
                " RANGE BETWEEN 3 PRECEDING AND 1 FOLLOWING",
                " GROUPS BETWEEN 2 PRECEDING AND 1 FOLLOWING"
                        + chooseRandom("", " EXCLUDE GROUP", " EXCLUDE TIES", " EXCLUDE CURRENT ROW"));
        if (random.nextInt(12) == 0) {
            String key = chooseRandom("a", "b", "s", "w", "d", "m");
            return "SELECT p." + key + fromAndWhere + chooseRandom(" UNION", " INTERSECT", " EXCEPT")
                    + chooseRandom("", " ALL") + " SELECT z." + key + " FROM u z WHERE " + expandTemplate("$P", "z", 1);
        }
        if (random.nextInt(12) == 0) {
            return expandTemplate("SELECT $K, $K", tables, 0)
                    + fromAndWhere
                    + expandTemplate(
                            " QUALIFY rank() OVER (" + chooseRandom("", "PARTITION BY $K", "PARTITION BY $K, $K")
                                    + " ORDER BY $K$D" + chooseRandom("", ", $K$D") + ") "
                                    + chooseRandom("= 1", "< 4", "<= 20"),
                            tables,
                            0);
        }
        return expandTemplate(
                        chooseRandom(
                                "SELECT $W, $S, $P",
                                "SELECT $K, " + chooseRandom("sum($W)", "min($K)", "count(DISTINCT $K)") + " OVER ("
                                        + chooseRandom("", "PARTITION BY $K") + ") AS whole",
                                "SELECT $A, $A, $A",
                                "SELECT $K, $K, $A, $A",
                                "SELECT DISTINCT $K, $K",
                                "SELECT $K, rank() OVER (PARTITION BY $K ORDER BY $K$D, $K$D), "
                                        + chooseRandom(
                                                "sum($N)", "sum($W)", "min($K)", "count(DISTINCT $K)", "median(p.a)")
                                        + " OVER (PARTITION BY $K ORDER BY p.b$D" + frame + ")",
                                "SELECT $K AS i, $K AS j"),
                        tables,
                        2)
                .transform(select -> select.endsWith(" AS j")
                        ? select
                                + fromAndWhere
                                + expandTemplate(" ORDER BY i$D, j$D", tables, 0)
                                + chooseRandom("", " LIMIT 7", " LIMIT 30 OFFSET 5")
                        : select
                                + fromAndWhere
                                + (select.matches("SELECT \\w\\.\\w+, \\w\\.\\w+, (count|sum|min|max).*")
                                        ? chooseRandom(
                                                " GROUP BY 1, 2",
                                                " GROUP BY ALL",
                                                select.replaceFirst(
                                                        "SELECT ([^,]+, [^,]+),.*",
                                                        " GROUP BY " + chooseRandom("ROLLUP", "CUBE") + " ($1)"))
                                        : ""));
    }
}
