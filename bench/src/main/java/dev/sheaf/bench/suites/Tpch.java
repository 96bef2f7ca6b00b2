package dev.sheaf.bench.suites;

import io.trino.tpch.TpchColumn;
import io.trino.tpch.TpchEntity;
import io.trino.tpch.TpchTable;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import org.duckdb.DuckDBAppender;
import org.duckdb.DuckDBConnection;

/** TPC-H: the data and queries of Trino's generator, with money as DECIMAL(15,2). */
final class Tpch {
    private Tpch() {}

    static Suite load(Path dataDirectory, double scale) throws IOException, SQLException {
        List<String> views = new ArrayList<>();
        for (TpchTable<?> table : TpchTable.getTables()) {
            Path file = dataDirectory.resolve("tpch").resolve(table.getTableName() + ".parquet");
            DataFiles.ensureWithDuckDb(file, (duckdb, path) -> writeTable(table, scale, duckdb, path));
            views.add("CREATE VIEW " + table.getTableName() + " AS SELECT * FROM '" + DataFiles.escapePath(file) + "'");
        }
        List<Suite.BenchmarkQuery> queries = new ArrayList<>();
        for (int number = 1; number <= 22; number++) {
            String text = DataFiles.readResource("/io/trino/tpch/queries/q" + number + ".sql");
            for (String statement : text.replaceAll("(?m)^--.*$", "").split(";", -1)) {
                String sql = statement.strip();
                if (sql.regionMatches(true, 0, "CREATE", 0, 6)) {
                    views.add(sql);
                } else if (sql.regionMatches(true, 0, "SELECT", 0, 6)) {
                    queries.add(new Suite.BenchmarkQuery("q" + number, sql, true));
                }
            }
        }
        return new Suite("tpch", views, queries);
    }

    /** Dates and money are appended as days and cents, and converted by COPY. */
    private static <E extends TpchEntity> void writeTable(
            TpchTable<E> table, double scale, Connection duckdb, String path) throws SQLException {
        List<String> staged = new ArrayList<>();
        List<String> converted = new ArrayList<>();
        for (TpchColumn<E> column : table.getColumns()) {
            String name = column.getColumnName();
            staged.add(name
                    + switch (column.getType().getBase()) {
                        case VARCHAR -> " VARCHAR";
                        case IDENTIFIER, DOUBLE -> " BIGINT";
                        case INTEGER, DATE -> " INTEGER";
                    });
            converted.add(
                    switch (column.getType().getBase()) {
                        case DOUBLE -> "(" + name + " * 0.01)::DECIMAL(15,2) AS " + name;
                        case DATE -> "DATE '1970-01-01' + " + name + " AS " + name;
                        default -> name;
                    });
        }
        DataFiles.execute(duckdb, "CREATE TABLE staged (" + String.join(", ", staged) + ")");
        try (DuckDBAppender appender = duckdb.unwrap(DuckDBConnection.class).createAppender("staged")) {
            for (E row : table.createGenerator(scale, 1, 1)) {
                appender.beginRow();
                for (TpchColumn<E> column : table.getColumns()) {
                    switch (column.getType().getBase()) {
                        case VARCHAR -> appender.append(column.getString(row));
                        case IDENTIFIER -> appender.append(column.getIdentifier(row));
                        case DOUBLE -> appender.append(Math.round(100 * column.getDouble(row)));
                        case INTEGER -> appender.append(column.getInteger(row));
                        case DATE -> appender.append(column.getDate(row));
                    }
                }
                appender.endRow();
            }
        }
        DataFiles.execute(duckdb, "COPY (SELECT " + String.join(", ", converted) + " FROM staged) TO '" + path + "'");
    }
}
