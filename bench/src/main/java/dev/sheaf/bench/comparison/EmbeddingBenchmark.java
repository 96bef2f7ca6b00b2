package dev.sheaf.bench.comparison;

import dev.sheaf.Rows;
import dev.sheaf.Sheaf;
import dev.sheaf.bench.suites.DataFiles;
import dev.sheaf.bench.suites.Suite;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.Locale;

/** Times the overhead of embedding the engine: result getters, prepared statements, UDFs and opening a connection. */
public final class EmbeddingBenchmark {
    private static final int POINT_QUERY_COUNT = 2000;

    private final PairedBenchmark pairedBenchmark;

    public EmbeddingBenchmark(PairedBenchmark pairedBenchmark) {
        this.pairedBenchmark = pairedBenchmark;
    }

    /** @param groupsSuite the suite whose view {@code facts} is read */
    public void print(Suite groupsSuite, int threadCount) throws SQLException {
        try (Sheaf engine = Sheaf.open();
                Connection sheaf = engine.connect();
                Connection duckdb = DriverManager.getConnection("jdbc:duckdb:")) {
            for (Connection connection : List.of(sheaf, duckdb)) {
                DataFiles.execute(
                        connection,
                        "SET threads = " + threadCount + ";" + String.join("\n", groupsSuite.views())
                                + "CREATE TABLE small AS SELECT range AS id, 'name ' || range AS name FROM range(1000)");
            }
            String numericSql = "SELECT large, medium, z FROM facts";
            String mixedSql = "SELECT large, medium, z, name FROM facts";
            pairedBenchmark.print(
                    "getters, three numbers",
                    "DuckDB",
                    () -> readRows(sheaf, numericSql, false),
                    () -> readRows(duckdb, numericSql, false));
            pairedBenchmark.print(
                    "getters, and a string",
                    "DuckDB",
                    () -> readRows(sheaf, mixedSql, true),
                    () -> readRows(duckdb, mixedSql, true));
            pairedBenchmark.print(
                    POINT_QUERY_COUNT + " prepared point queries",
                    "DuckDB",
                    () -> runPointQueries(sheaf),
                    () -> runPointQueries(duckdb));

            engine.addLongFunction("own_abs", a -> Math.abs(a));
            engine.addDoubleFunction("own_sqrt", a -> Math.sqrt(a));
            engine.addFunction("own_upper", String.class, String.class, text -> text.toUpperCase(Locale.ROOT));
            for (String call : List.of("abs(large)", "sqrt(z)", "upper(name) > 'NAME0005'")) {
                pairedBenchmark.print(
                        "a lambda for " + call.substring(0, call.indexOf('(')),
                        "built in",
                        () -> querySum(engine, "own_" + call),
                        () -> querySum(engine, call));
            }
        }
        pairedBenchmark.print(
                "open, SELECT 1, close",
                "DuckDB",
                () -> openAndQuery("jdbc:sheaf:"),
                () -> openAndQuery("jdbc:duckdb:"));
    }

    private static double readRows(Connection connection, String sql, boolean readString) throws SQLException {
        double sum = 0;
        try (Statement statement = connection.createStatement();
                ResultSet rows = statement.executeQuery(sql)) {
            while (rows.next()) {
                sum += rows.getLong(1)
                        + rows.getInt(2)
                        + (readString ? rows.getString(4).length() : 0)
                        + rows.getDouble(3);
            }
        }
        return sum;
    }

    private static double runPointQueries(Connection connection) throws SQLException {
        double sum = 0;
        try (PreparedStatement statement = connection.prepareStatement("SELECT name FROM small WHERE id = ?")) {
            for (int i = 0; i < POINT_QUERY_COUNT; i++) {
                statement.setLong(1, i * 37L % 1000);
                try (ResultSet rows = statement.executeQuery()) {
                    sum += rows.next() ? rows.getString(1).hashCode() : 0;
                }
            }
        }
        return sum;
    }

    private static double querySum(Sheaf engine, String expression) {
        try (Rows rows = engine.query("SELECT sum(" + expression + ") FROM facts")) {
            return rows.iterator().next().getDouble(0);
        }
    }

    private static double openAndQuery(String url) throws SQLException {
        try (Connection connection = DriverManager.getConnection(url);
                Statement statement = connection.createStatement();
                ResultSet rows = statement.executeQuery("SELECT 1")) {
            return rows.next() ? rows.getInt(1) : 0;
        }
    }
}
