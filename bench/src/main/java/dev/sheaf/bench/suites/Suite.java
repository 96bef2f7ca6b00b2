package dev.sheaf.bench.suites;

import java.nio.file.Path;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Queries, and the views that they need.
 *
 * @param views statements to run on each engine first
 * @param hasOrderTies whether ORDER BY may leave ties, so that results are compared with tie-breaking keys added
 */
public record Suite(String name, List<String> views, List<BenchmarkQuery> queries, boolean hasOrderTies) {
    public Suite(String name, List<String> views, List<BenchmarkQuery> queries) {
        this(name, views, queries, false);
    }

    public Suite withQueries(List<BenchmarkQuery> newQueries) {
        return new Suite(name, views, newQueries, hasOrderTies);
    }

    /**
     * @param ordered whether the rows must match in order
     * @param scannedFile the file, if the query is a full scan of one file and its first result is the count of
     *     non-null values
     */
    public record BenchmarkQuery(
            String name,
            String sql,
            boolean ordered,
            @Nullable Path scannedFile,
            @Nullable Supplier<List<List<@Nullable Object>>> rowPlan) {
        public BenchmarkQuery(String name, String sql, boolean ordered) {
            this(name, sql, ordered, null);
        }

        public BenchmarkQuery(String name, String sql, boolean ordered, @Nullable Path scannedFile) {
            this(name, sql, ordered, scannedFile, null);
        }

        /** The query with all its columns added to its ORDER BY. */
        public BenchmarkQuery withTieBreakers(int columnCount) {
            String tail = sql.substring(Math.max(sql.lastIndexOf("ORDER BY"), 0));
            boolean hasOrderBy = tail.startsWith("ORDER BY")
                    && tail.replace("(", "").length() == tail.replace(")", "").length();
            String keys = IntStream.rangeClosed(1, columnCount)
                    .mapToObj(Integer::toString)
                    .collect(Collectors.joining(", "));
            return new BenchmarkQuery(
                    name,
                    sql.strip().replaceFirst("(\\s+LIMIT \\d+)?$", (hasOrderBy ? "\n, " : "\nORDER BY ") + keys + "$1"),
                    true);
        }
    }
}
