package dev.sheaf.bench.suites;

import java.util.List;
import java.util.function.IntFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Large machine-generated queries over a small table, so that planning dominates their time. */
final class PlanningSuite {
    private PlanningSuite() {}

    static Suite createSuite() {
        return new Suite(
                "large",
                List.of("CREATE TABLE t AS SELECT range AS k, range % 7 AS v FROM range(100)"),
                List.of(
                        createQuery(
                                "join_30",
                                "SELECT count(*) FROM t t0 "
                                        + repeat(
                                                29,
                                                " ",
                                                i -> "JOIN t t%d ON t%d.k = t%d.k + t%d.v"
                                                        .formatted(i + 1, i + 1, i / 2, i / 2))),
                        createQuery(
                                "in_10000",
                                "SELECT count(*) FROM t WHERE k IN (" + repeat(10_000, ", ", i -> String.valueOf(3 * i))
                                        + ")"),
                        createQuery(
                                "case_1000",
                                "SELECT sum(CASE "
                                        + repeat(1000, " ", i -> "WHEN k + v = %d THEN %d".formatted(i, 2 * i))
                                        + " END) FROM t"),
                        createQuery(
                                "union_all_1000",
                                repeat(
                                        1000,
                                        " UNION ALL ",
                                        i -> "SELECT v + %d FROM t WHERE k = %d".formatted(i, i % 100))),
                        createQuery(
                                "union_1000",
                                repeat(
                                        1000,
                                        " UNION ",
                                        i -> "SELECT v + %d FROM t WHERE k = %d".formatted(i, i % 100)))));
    }

    private static Suite.BenchmarkQuery createQuery(String name, String sql) {
        return new Suite.BenchmarkQuery(name, sql, false);
    }

    private static String repeat(int count, String delimiter, IntFunction<String> generator) {
        return IntStream.range(0, count).mapToObj(generator).collect(Collectors.joining(delimiter));
    }
}
