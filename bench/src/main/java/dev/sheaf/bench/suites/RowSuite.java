package dev.sheaf.bench.suites;

import dev.sheaf.bench.rowengine.RowQueries;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The complete queries for which the row engine has plans. */
final class RowSuite {
    private RowSuite() {}

    static Suite of(Suite tpch, Suite sales, Path dataDirectory) {
        Map<String, Supplier<List<List<@Nullable Object>>>> plans = Map.of(
                "q1", () -> RowQueries.runTpchQ1(dataDirectory.resolve("tpch")),
                "q3", () -> RowQueries.runTpchQ3(dataDirectory.resolve("tpch")),
                "q6", () -> RowQueries.runTpchQ6(dataDirectory.resolve("tpch")),
                "weekly revenue", () -> RowQueries.runWeeklyRevenue(dataDirectory.resolve("sales")));
        return new Suite(
                "queries",
                Stream.concat(tpch.views().stream(), sales.views().stream()).toList(),
                Stream.concat(tpch.queries().stream(), sales.queries().stream())
                        .filter(query -> plans.containsKey(query.name()))
                        .map(query -> new Suite.BenchmarkQuery(
                                query.name(), query.sql(), query.ordered(), null, plans.get(query.name())))
                        .toList());
    }
}
