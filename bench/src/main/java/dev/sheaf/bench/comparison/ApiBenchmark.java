package dev.sheaf.bench.comparison;

import dev.sheaf.Rows;
import dev.sheaf.Sheaf;
import dev.sheaf.bench.suites.ApiSuite;
import dev.sheaf.bench.suites.DataFiles;
import dev.sheaf.bench.suites.Suite;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;

/** Times the {@link ApiSuite} through each of Sheaf's APIs, against DuckDB's JDBC driver. */
public record ApiBenchmark(PairedBenchmark pairedBenchmark) {
    public void print(Suite suite, int threadCount) throws SQLException {
        String setupSql = "SET threads = " + threadCount + ";" + suite.views().getFirst();
        try (Sheaf engine = Sheaf.open();
                Connection sheaf = engine.connect();
                Connection duckdb = DriverManager.getConnection("jdbc:duckdb:")) {
            DataFiles.execute(sheaf, setupSql);
            DataFiles.execute(duckdb, setupSql);
            for (ApiSuite.ApiQuery query : ApiSuite.QUERIES) {
                PairedBenchmark.ChecksumTask baseline = () -> fetchDouble(duckdb, query.toSql());
                pairedBenchmark.print(
                        query.name() + ", JDBC", "DuckDB", () -> fetchDouble(sheaf, query.toSql()), baseline);
                pairedBenchmark.print(
                        query.name() + ", Java API",
                        "DuckDB",
                        () -> fetchDouble(engine.query(query.toSql())),
                        baseline);
                pairedBenchmark.print(
                        query.name() + ", builder",
                        "DuckDB",
                        () -> fetchDouble(query.build(engine).run()),
                        baseline);
                // Each run is a new process, so the one warm-up round only triggers the build.
                new PairedBenchmark(1, 1)
                        .print(
                                query.name() + ", command line",
                                "DuckDB",
                                () -> runCli(setupSql + ";" + query.toSql()),
                                baseline);
            }
        }
    }

    private static double fetchDouble(Connection connection, String sql) throws SQLException {
        try (Statement statement = connection.createStatement();
                ResultSet result = statement.executeQuery(sql)) {
            return result.next() ? result.getDouble(1) : 0;
        }
    }

    private static double fetchDouble(Rows rows) {
        try (rows) {
            return rows.iterator().next().getDouble(0);
        }
    }

    private static double runCli(String sql) throws SQLException {
        return Double.parseDouble(Launcher.run(sql).lines().toList().getLast());
    }
}
