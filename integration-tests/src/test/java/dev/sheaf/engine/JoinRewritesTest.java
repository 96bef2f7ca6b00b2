package dev.sheaf.engine;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sheaf.expression.Expr;
import dev.sheaf.expression.Exprs;
import dev.sheaf.expression.Symbol;
import dev.sheaf.operators.join.JoinType;
import dev.sheaf.planner.plan.LogicalPlan;
import java.sql.SQLException;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Filters that are pushed across a join, or change its type. Both tables have null keys and unmatched keys. */
class JoinRewritesTest {
    private static final String CORRELATED_SUBQUERY = "(SELECT n FROM many WHERE m = a AND n < 99 ORDER BY n LIMIT 1)";

    @AutoClose
    private static DuckDbComparator oracle;

    @BeforeAll
    static void createTables() throws SQLException {
        oracle = new DuckDbComparator();
        for (String table : List.of(
                "l AS SELECT nullif(range % 12, 4) a, nullif(range % 5, 1) x FROM range(90)",
                "r AS SELECT nullif(range % 11 + 2, 6) b, nullif(range % 3, 1) y FROM range(25)",
                "many AS SELECT nullif(range % 11 + 2, 6) m, range n, [range % 7] ms FROM range(20000)")) {
            oracle.executeInBoth("CREATE TABLE " + table);
        }
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "FROM $L JOIN $R ON a = b",
                "FROM $L LEFT JOIN $R ON a = b",
                "FROM $L RIGHT JOIN $R ON a = b",
                "FROM $L FULL JOIN $R ON a = b",
                "FROM $L SEMI JOIN $R ON a = b",
                "FROM $L ANTI JOIN $R ON a = b",
                "FROM $R ANTI JOIN $L ON a = b",
                "FROM $L LEFT JOIN $R ON a IS NOT DISTINCT FROM b",
                "FROM $L WHERE a NOT IN (SELECT b FROM $R)",
                "SELECT a, a IN (SELECT b FROM $R), EXISTS (FROM $R WHERE a = b), (SELECT sum(y) FROM $R WHERE a = b) FROM $L",
                "FROM (SELECT a, count(*) FROM $L GROUP BY ROLLUP (a)) LEFT JOIN $R ON a IS NOT DISTINCT FROM b",
                "FROM (SELECT a FROM $R LEFT JOIN $L ON x = y + 2) LEFT JOIN r ON a IS NOT DISTINCT FROM b",
                "FROM $L LEFT JOIN (FROM $R ORDER BY b, y LIMIT 9) ON a = b"
            })
    void inferredKeyPredicatePreservesResults(String query) throws SQLException {
        for (String predicate : List.of("> 5", "IN (1, 3, 6)", "NOT IN (3, 9)", "IS DISTINCT FROM 3")) {
            assertThat(oracle.compareResults(query.replace("$L", "(FROM l WHERE a " + predicate + ")")
                            .replace("$R", "r")))
                    .isTrue();
            assertThat(oracle.compareResults(
                            query.replace("$L", "l").replace("$R", "(FROM r WHERE b " + predicate + ")")))
                    .isTrue();
        }
    }

    @ParameterizedTest
    @CsvSource(delimiter = ';', textBlock = """
            FROM l LEFT JOIN (SELECT b, sum(y) FROM r GROUP BY b) ON a = b WHERE a > 5 ; b
            FROM l RIGHT JOIN r ON a = b WHERE b > 5                                   ; a
            FROM l JOIN r ON a = b WHERE a > 2                                         ; b
            """)
    void copiesKeyPredicateToOppositeInput(String query, String expectedColumn) throws SQLException {
        assertThat(countScansFilteredOn(compareAndProfile(query), expectedColumn))
                .isEqualTo(1);
    }

    @ParameterizedTest
    @CsvSource(delimiter = ';', textBlock = """
            FROM l LEFT JOIN r ON a = b WHERE b IS NULL                      ; ANTI
            FROM l RIGHT JOIN r ON a = b AND x < y WHERE x IS NULL AND y > 0 ; ANTI
            FROM l LEFT JOIN r ON a = b WHERE y IS NULL                      ; LEFT
            FROM l LEFT JOIN r ON a = b WHERE a IS NULL                      ; RIGHT
            FROM l LEFT JOIN r ON a IS NOT DISTINCT FROM b WHERE b IS NULL   ; LEFT
            FROM l LEFT JOIN r ON a = b OR x = y WHERE b IS NULL             ; LEFT
            FROM l LEFT JOIN r ON a = coalesce(b, 0) WHERE b IS NULL         ; LEFT
            FROM l FULL JOIN r ON a = b WHERE b IS NULL                      ; FULL
            """)
    void rewritesOuterJoinToAntiJoinOnlyWhenSound(String query, JoinType expectedType) throws SQLException {
        assertThat(compareAndProfile(query).getJoinTypes()).containsExactly(expectedType);
    }

    @Test
    void contradictoryNullTestsRemoveOuterJoin() throws SQLException {
        assertThat(compareAndProfile("FROM l LEFT JOIN r ON a = b WHERE b IS NULL AND y IS NOT NULL")
                        .getJoinTypes())
                .isSubsetOf(JoinType.ANTI, JoinType.RIGHT_ANTI);
    }

    @Test
    void conditionOverBothInputsIsNotKey() throws SQLException {
        String query = "FROM l FULL JOIN (FROM many WHERE n BETWEEN 50 AND 99) ON coalesce(x, m) < n AND a > n";
        assertThat(hasNestedLoopJoin(compareAndProfile(query))).isTrue();
    }

    /** The expected join types are in preorder. */
    @ParameterizedTest
    @CsvSource(delimiter = ';', textBlock = """
            many JOIN l ON m = a WHERE NOT EXISTS (FROM r WHERE y = x AND b > 3) ; INNER ANTI
            many JOIN l ON m = a WHERE x IN (SELECT y FROM r) AND a NOT IN (SELECT y FROM r WHERE y > 0) ; INNER NULL_AWARE_ANTI SEMI
            many RIGHT JOIN l ON m = a WHERE NOT EXISTS (FROM r WHERE y = x)     ; RIGHT ANTI
            many LEFT JOIN l ON m = a WHERE NOT EXISTS (FROM r WHERE y = x)      ; ANTI LEFT
            many FULL JOIN l ON m = a WHERE NOT EXISTS (FROM r WHERE y = x)      ; ANTI FULL
            many JOIN l ON m = a WHERE EXISTS (FROM r WHERE y = x AND b > n)     ; SEMI INNER
            """)
    void pushesSemiJoinBelowJoin(String fromClause, String expectedTypes) throws SQLException {
        assertThat(compareAndProfile("SELECT a, x, count(*), sum(n) FROM " + fromClause + " GROUP BY ALL")
                        .getJoinTypes())
                .extracting(JoinType::name)
                .containsExactly(expectedTypes.split(" "));
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "n",
                "(n / 10)::DECIMAL(9,1)",
                "n / 10",
                "(n / 10)::FLOAT",
                "9007199254740993 * 512 + n",
                "CASE n % 9 WHEN 0 THEN 'nan'::DOUBLE WHEN 1 THEN 'inf' WHEN 2 THEN '-inf' WHEN 3 THEN NULL ELSE n / 3 END"
            })
    void bandJoinMatchesBoundaryValues(String value) throws SQLException {
        String withClause = "WITH v AS MATERIALIZED (SELECT n, " + value + " AS v FROM many WHERE n < 300) ";
        for (String band : List.of("<= 1", "< 3", "<= 0", "< -1")) {
            for (String joinType : List.of("", "FULL", "ANTI")) {
                assertThat(oracle.compareResults(withClause + "SELECT p.n, count(*) FROM v p " + joinType
                                + " JOIN v q ON p.n <> q.n AND abs(p.v - q.v) " + band + " GROUP BY 1"))
                        .isTrue();
            }
        }
        assertThat(ExecutedPlan.of(oracle, withClause + "FROM v p JOIN v q ON abs(p.v - q.v) < 2")
                        .getJoinStrategies())
                .containsExactly("nested loop with range index");
    }

    /** The filters pass every row, but are estimated to pass fewer than 25. */
    @ParameterizedTest
    @ValueSource(
            strings = {
                "SELECT a, x, count(*), sum(n) FROM l JOIN $M ON a = m GROUP BY ALL",
                "SELECT a, x, count(*), sum(n) FROM l LEFT JOIN $M ON a = m AND n % 5 < x GROUP BY ALL",
                "SELECT a, m, count(*), sum(n) FROM l RIGHT JOIN $M ON a + 1 = m * 2 GROUP BY ALL",
                "SELECT a, m, count(*), sum(x) FROM l FULL JOIN $M ON a = m AND x = n % 4 GROUP BY ALL",
                "SELECT a, count(*) FROM l JOIN $M ON a IS NOT DISTINCT FROM m AND [x] = ms GROUP BY ALL",
                "FROM l SEMI JOIN $M ON a = m AND n + x = 3",
                "FROM l ANTI JOIN $M ON a = m",
                "SELECT m, sum(n) FROM $M SEMI JOIN l ON a = m GROUP BY m",
                "SELECT m, sum(n) FROM $M ANTI JOIN l ON a = m GROUP BY m",
                "SELECT a, n FROM l JOIN $M ON a = m ORDER BY n DESC, a LIMIT 5"
            })
    void swapsSidesWhenBuildSideIsLarger(String template) throws SQLException {
        String query = template.replace("$M", "(FROM many WHERE abs(n) = n AND n // 1 = n AND n % 99999 = n)");
        assertThat(compareAndProfile(query).getJoinStrategies())
                .singleElement()
                .asString()
                .endsWith("build and probe sides swapped");
    }

    @ParameterizedTest
    @CsvSource(delimiter = ';', textBlock = """
        FROM l, LATERAL $S WHERE x = 3                                                ; 2
        FROM l LEFT JOIN LATERAL $S ON true WHERE x = 3 AND n IS NULL                 ; 2
        FROM (SELECT x + 1 z, $S s FROM l) WHERE z = 4                                ; 2
        FROM r JOIN (FROM l, LATERAL $S) ON a = b WHERE x = 3                         ; 2
        FROM r LEFT JOIN (FROM l, LATERAL $S) ON a = b WHERE x IS NULL                ; 1
        FROM (FROM l, LATERAL $S) FULL JOIN r ON a = b WHERE x IS NULL                ; 1
        FROM (FROM l, LATERAL $S ORDER BY ALL LIMIT 9) WHERE x = 3                    ; 1
        FROM (SELECT x, sum(n) OVER () FROM l, LATERAL $S) WHERE x = 3                ; 1
        """)
    void pushesOuterFilterIntoCorrelatedSubquery(String template, int expectedFilterCount) throws SQLException {
        ExecutedPlan plan = compareAndProfile(template.replace("$S", CORRELATED_SUBQUERY));
        assertThat(plan.getExpressions(Expr.Condition.class))
                .filteredOn(condition -> Exprs.getSymbols(condition).stream()
                        .map(Symbol::name)
                        .toList()
                        .equals(List.of("x")))
                .hasSize(expectedFilterCount);
    }

    @Test
    void pushesOuterJoinConditionIntoCorrelatedSubquery() throws SQLException {
        String query = "FROM l, r WHERE a = b AND x < y AND y > (SELECT count(*) FROM " + CORRELATED_SUBQUERY + ")";
        assertThat(compareAndProfile(query).getNodes(LogicalPlan.Join.class))
                .filteredOn(join -> join.keys().size() == 1
                        && Exprs.getSymbols(join.getPredicates().getFirst()).stream()
                                .map(Symbol::name)
                                .sorted()
                                .toList()
                                .equals(List.of("a", "b")))
                .hasSize(2);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "FROM r WHERE EXISTS (FROM $L WHERE a = b AND x ? y)",
                "FROM r WHERE NOT EXISTS (FROM $L WHERE a IS NOT DISTINCT FROM b AND y + 2 ? x)",
                "SELECT b, y, EXISTS (FROM $L WHERE a = b AND x::VARCHAR ? y::VARCHAR) FROM r",
                "FROM r WHERE NOT EXISTS (FROM $L WHERE x ? y)",
                "SELECT b, y FROM r LEFT JOIN $L ON a = b AND x ? y WHERE a IS NULL",
                "FROM r WHERE y ? ANY (SELECT x FROM $L WHERE a = b)",
                "SELECT b, y, y ? ANY (SELECT x FROM $L WHERE a = b) FROM r",
                "SELECT b, y, y ? ANY (SELECT x FROM $L) FROM r",
                "FROM r WHERE NOT (y ? ANY (SELECT x FROM $L WHERE a = b))"
            })
    void rewritesInequalitySemiJoinToMinMax(String template) throws SQLException {
        for (String comparison : List.of("<", "<=", ">", ">=", "<>")) {
            for (String filter : List.of("true", "x = 2", "x IS NULL OR x = a % 3", "x > a - 6", "x > 9")) {
                assertThat(oracle.compareResults(
                                template.replace("?", comparison).replace("$L", "(FROM l WHERE " + filter + ")")))
                        .isTrue();
            }
            ExecutedPlan plan =
                    ExecutedPlan.of(oracle, template.replace("?", comparison).replace("$L", "l"));
            assertThat(plan.getNodes(LogicalPlan.Join.class))
                    .flatExtracting(join -> Exprs.getSymbols(join.getPredicates()))
                    .extracting(Symbol::name)
                    .containsAnyOf("min", "max");
        }
    }

    @ParameterizedTest
    @CsvSource(delimiter = ';', textBlock = """
        a = m OR x = n                                  ; false
        m IN (a, x)                                     ; false
        (a = m AND x = n) OR (x = m AND n < a) OR a = n ; false
        ([x] = ms OR a = m) AND n % 3 <> x              ; false
        a = m OR x > n                                  ; true
        a IS NOT DISTINCT FROM m OR x = n               ; true
        """)
    void disjunctiveJoinEmitsNoDuplicatePairs(String condition, boolean expectedNestedLoop) throws SQLException {
        for (String template : List.of(
                "SELECT a, x, m, n FROM l JOIN $M ON $C",
                "SELECT a, x, m, n FROM $M LEFT JOIN l ON $C",
                "SELECT a, x, m, count(*), sum(n) FROM (FROM l UNION ALL FROM l UNION ALL FROM l) LEFT JOIN $M ON $C GROUP BY ALL",
                "FROM (FROM l UNION ALL FROM l UNION ALL FROM l) SEMI JOIN $M ON $C",
                "FROM (FROM l UNION ALL FROM l UNION ALL FROM l) ANTI JOIN $M ON $C",
                "FROM $M SEMI JOIN l ON $C",
                "FROM $M ANTI JOIN l ON $C",
                "SELECT m, n, EXISTS (FROM l WHERE $C) FROM $M")) {
            String query = template.replace("$M", "(FROM many WHERE n < 300)").replace("$C", condition);
            assertThat(hasNestedLoopJoin(compareAndProfile(query))).as(query).isEqualTo(expectedNestedLoop);
        }
    }

    private static ExecutedPlan compareAndProfile(String query) throws SQLException {
        assertThat(oracle.compareResults(query)).isTrue();
        return ExecutedPlan.of(oracle, query);
    }

    private static boolean hasNestedLoopJoin(ExecutedPlan plan) {
        return plan.getNodes(LogicalPlan.Join.class).stream()
                .anyMatch(join -> join.keys().isEmpty());
    }

    private static long countScansFilteredOn(ExecutedPlan plan, String column) {
        return plan.getNodes(LogicalPlan.Scan.class).stream()
                .filter(scan -> Exprs.getSymbols(scan.filters()).stream()
                        .anyMatch(symbol -> symbol.name().equals(column)))
                .count();
    }
}
