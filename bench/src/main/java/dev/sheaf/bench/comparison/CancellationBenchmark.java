package dev.sheaf.bench.comparison;

import dev.sheaf.bench.suites.DataFiles;
import dev.sheaf.bench.suites.Suite;
import dev.sheaf.columnar.error.SheafException;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Locale;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;

/** Measures the latency from cancellation until the query has failed and released its memory. */
public final class CancellationBenchmark {
    private CancellationBenchmark() {}

    /** Cancels each query at {@code cancelPointCount} times, evenly spaced over its duration. */
    public static void print(Suite suite, int threadCount, int warmupRounds, int cancelPointCount) throws SQLException {
        try (Connection sheaf = DriverManager.getConnection("jdbc:sheaf:")) {
            DataFiles.execute(sheaf, "SET threads = " + threadCount + ";" + String.join(";\n", suite.views()));
            for (Suite.BenchmarkQuery query : suite.queries()) {
                long durationNanos = 0;
                for (int round = 0; round <= warmupRounds; round++) {
                    durationNanos = runWithCancellation(sheaf, query, Long.MAX_VALUE);
                }
                long maxLatencyNanos = 0;
                for (int point = 0; point < cancelPointCount; point++) {
                    long delayNanos = durationNanos * (2L * point + 1) / (2L * cancelPointCount);
                    maxLatencyNanos =
                            Math.max(maxLatencyNanos, runWithCancellation(sheaf, query, delayNanos) - delayNanos);
                }
                System.out.printf(
                        Locale.ROOT,
                        "%-34s runs %8.1f ms, stops within %6.1f ms%n",
                        query.name(),
                        durationNanos / 1e6,
                        maxLatencyNanos / 1e6);
            }
        }
    }

    /** Returns the elapsed nanoseconds of {@code query}, which is cancelled after {@code delayNanos}. */
    private static long runWithCancellation(Connection sheaf, Suite.BenchmarkQuery query, long delayNanos)
            throws SQLException {
        long start = System.nanoTime();
        CompletableFuture<Boolean> completion = new CompletableFuture<>();
        try (Statement statement = sheaf.createStatement()) {
            var _ = completion
                    .completeOnTimeout(false, delayNanos, TimeUnit.NANOSECONDS)
                    .thenAccept(completedInTime -> {
                        try {
                            if (!completedInTime) {
                                statement.cancel();
                            }
                        } catch (SQLException e) {
                            throw new IllegalStateException(e);
                        }
                    });
            for (ResultSet rows = statement.executeQuery(query.sql()); rows.next(); ) {
                // Rows are discarded; only the elapsed time is measured.
            }
        } catch (SQLException e) {
            if (!SheafException.Code.CANCELLED.sqlState().equals(e.getSQLState())) {
                throw e;
            }
        } finally {
            completion.complete(true);
        }
        return System.nanoTime() - start;
    }
}
