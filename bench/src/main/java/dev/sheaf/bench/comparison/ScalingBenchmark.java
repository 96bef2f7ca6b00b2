package dev.sheaf.bench.comparison;

import dev.sheaf.bench.suites.DataFiles;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;

/** Times jobs whose naive plans are quadratic, beside DuckDB, at one size and at ten times that size. */
public record ScalingBenchmark(PairedBenchmark pairedBenchmark, Path dataDirectory) {
    private static final String ASOF_JOIN = """
            SELECT sum(q.t) FROM (SELECT i % 40 AS k, i * 7919 % $N AS t FROM range($N) r(i)) p
            ASOF JOIN (SELECT i % 40 AS k, i * 104729 % $N AS t FROM range($N) r(i)) q ON p.k = q.k AND p.t >= q.t""";

    private static final String ROW_NOT_IN =
            "SELECT count(*) FROM range($N) p(x) WHERE (x, 0) NOT IN (SELECT 2 * y, 0 FROM range($N) q(y))";

    private static final String FILTERED_INTERSECT = """
            SELECT count(*) FROM (SELECT x, y FROM range($N) p(x), range($N) q(y)
                                  INTERSECT SELECT x, y FROM range($N) p(x), range($N) q(y)) WHERE x = 7""";

    private interface Workload {
        /** Returns a sum by which the engines' results are compared. */
        double run(Connection engine) throws SQLException;
    }

    public void print(int threadCount) throws SQLException, IOException {
        Path csvFile = Files.createDirectories(dataDirectory).resolve("blank-lines.csv");
        try (Connection sheaf = DriverManager.getConnection("jdbc:sheaf:");
                Connection duckdb = DriverManager.getConnection("jdbc:duckdb:")) {
            List<Connection> engines = List.of(sheaf, duckdb);
            for (Connection engine : engines) {
                DataFiles.execute(engine, "SET threads = " + threadCount);
            }
            for (int factor : List.of(1, 10)) {
                compareQuery(engines, "ASOF JOIN", ASOF_JOIN, 1_000_000 * factor);
                compareQuery(engines, "row NOT IN", ROW_NOT_IN, 100_000 * factor);
                compareQuery(engines, "filtered INTERSECT", FILTERED_INTERSECT, 5_000 * factor);
                Files.writeString(csvFile, "n\n7\n" + "\n".repeat(40_000 * factor));
                compareQuery(
                        engines,
                        "blank CSV lines",
                        "SELECT count(*) FROM '" + DataFiles.escapePath(csvFile) + "'",
                        40_000 * factor);
                int rowCount = 2_000 * factor;
                compare(engines, "inserts by key, " + rowCount, engine -> insertRows(engine, rowCount));
                compare(engines, "updates by key, " + rowCount, engine -> updateRows(engine, rowCount));
            }
        } finally {
            Files.deleteIfExists(csvFile);
        }
    }

    private void compareQuery(List<Connection> engines, String name, String template, int size) throws SQLException {
        String sql = template.replace("$N", Integer.toString(size));
        compare(engines, name + ", " + size, engine -> queryNumber(engine, sql));
    }

    private void compare(List<Connection> engines, String name, Workload workload) throws SQLException {
        pairedBenchmark.print(
                name, "DuckDB", () -> workload.run(engines.getFirst()), () -> workload.run(engines.getLast()));
    }

    private static double insertRows(Connection engine, int rowCount) throws SQLException {
        DataFiles.execute(engine, "CREATE OR REPLACE TABLE accounts (id BIGINT PRIMARY KEY, balance BIGINT)");
        return executeForEachKey(engine, "INSERT INTO accounts VALUES (?, 1)", rowCount);
    }

    private static double updateRows(Connection engine, int rowCount) throws SQLException {
        return executeForEachKey(engine, "UPDATE accounts SET balance = balance + 1 WHERE id = ?", rowCount);
    }

    private static double executeForEachKey(Connection engine, String sql, int keyCount) throws SQLException {
        try (PreparedStatement statement = engine.prepareStatement(sql)) {
            for (long index = 0; index < keyCount; index++) {
                // An odd multiplier permutes the longs, so the keys are distinct and in no order.
                statement.setLong(1, index * 0x9E37_79B9_7F4A_7C15L);
                statement.executeUpdate();
            }
        }
        return queryNumber(engine, "SELECT sum(balance) FROM accounts");
    }

    private static double queryNumber(Connection engine, String sql) throws SQLException {
        try (Statement statement = engine.createStatement();
                ResultSet result = statement.executeQuery(sql)) {
            result.next();
            return result.getDouble(1);
        }
    }
}
