package dev.sheaf.bench.comparison;

import dev.sheaf.bench.engines.BenchmarkEngine;
import dev.sheaf.bench.engines.QueryRunner;
import dev.sheaf.bench.suites.DataFiles;
import dev.sheaf.bench.suites.Suite;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Times each query as the only query of a new CLI process, against a warm DuckDB. */
public final class ColdStartBenchmark {
    private static final Pattern CREATE_VIEW = Pattern.compile("(?i)\\s*CREATE (?:OR REPLACE )?VIEW (\\w+)");

    private interface TimedAction {
        void run() throws SQLException, IOException;
    }

    private ColdStartBenchmark() {}

    public static void print(Suite suite, int threadCount, int rounds) throws SQLException, IOException {
        double startupMillis = measureMedianMillis(rounds, () -> Launcher.run("SELECT 1"));
        System.out.printf(Locale.ROOT, "Start-up, as SELECT 1: %.0f ms%n", startupMillis);
        System.out.printf(
                "%-34s%10s%16s%22s%22s%n",
                "query", "cold ms", "warm DuckDB ms", "cold/(warm+start-up)", "(cold-start-up)/warm");
        try (QueryRunner duckdb = BenchmarkEngine.DUCKDB.open(suite, threadCount, List.of())) {
            for (Suite.BenchmarkQuery query : suite.queries()) {
                String script = "SET threads = " + threadCount + ";" + prependViews(suite, query.sql());
                if (!suite.hasOrderTies()) {
                    verifyOutput(duckdb, query, Launcher.run(script));
                }
                double coldMillis = measureMedianMillis(rounds, () -> Launcher.run(script));
                double warmMillis = measureMedianMillis(rounds, () -> duckdb.fetch(query));
                System.out.printf(
                        Locale.ROOT,
                        "%-34s%10.0f%16.0f%21.2fx%21.2fx%n",
                        query.name(),
                        coldMillis,
                        warmMillis,
                        coldMillis / (warmMillis + startupMillis),
                        (coldMillis - startupMillis) / warmMillis);
            }
        }
    }

    /**
     * Prepends the suite's setup statements to {@code query}, omitting unreferenced views, whose files it would never
     * open.
     */
    private static String prependViews(Suite suite, String query) {
        String script = query;
        for (String statement : suite.views().reversed()) {
            Matcher view = CREATE_VIEW.matcher(statement);
            if (!view.lookingAt()
                    || Pattern.compile("(?i)\\b" + view.group(1) + "\\b")
                            .matcher(script)
                            .find()) {
                script = statement + ";\n" + script;
            }
        }
        return script;
    }

    /** DuckDB parses the CSV {@code output} with the column types of its own result. */
    private static void verifyOutput(QueryRunner duckdb, Suite.BenchmarkQuery query, String output)
            throws SQLException, IOException {
        Path file = Files.createTempFile("answer", ".csv");
        try {
            Files.writeString(file, output);
            fetch(duckdb, "CREATE OR REPLACE TABLE printed AS FROM (" + query.sql() + "\n) LIMIT 0");
            fetch(duckdb, "COPY printed FROM '" + DataFiles.escapePath(file) + "' (HEADER, ALLOW_QUOTED_NULLS false)");
            String difference = ResultComparator.findMismatch(
                    fetch(duckdb, query.sql()), fetch(duckdb, "FROM printed"), query.ordered());
            if (difference != null) {
                throw new IllegalStateException("the results differ\n" + query.name() + ": " + difference);
            }
        } finally {
            Files.delete(file);
        }
    }

    private static List<List<@Nullable Object>> fetch(QueryRunner runner, String sql) throws SQLException, IOException {
        return Objects.requireNonNull(runner.fetch(new Suite.BenchmarkQuery(sql, sql, true)));
    }

    /** Runs {@code action} once for warm-up before the timed rounds. */
    private static double measureMedianMillis(int rounds, TimedAction action) throws SQLException, IOException {
        action.run();
        double[] times = new double[rounds];
        for (int round = 0; round < rounds; round++) {
            long start = System.nanoTime();
            action.run();
            times[round] = (System.nanoTime() - start) / 1e6;
        }
        return Timings.computeMedian(times);
    }
}
