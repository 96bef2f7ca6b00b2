package dev.sheaf.bench.suites;

import io.trino.tpcds.Results;
import io.trino.tpcds.Session;
import io.trino.tpcds.Table;
import io.trino.tpcds.column.Column;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.stream.Collectors;
import org.duckdb.DuckDBAppender;
import org.duckdb.DuckDBConnection;

/** TPC-DS: the data of Trino's generator, and the 103 queries in the wording of Spark's tests. */
final class Tpcds {
    private static final Set<Integer> TWO_PART_QUERIES = Set.of(14, 23, 24, 39);

    private Tpcds() {}

    static Suite load(Path dataDirectory, double scale) throws IOException, SQLException {
        List<String> views = new ArrayList<>();
        for (Table table : Table.getBaseTables()) {
            if (table != Table.DBGEN_VERSION) {
                Path file = dataDirectory.resolve("tpcds").resolve(toSqlName(table.getName()) + ".parquet");
                DataFiles.ensureWithDuckDb(file, (duckdb, path) -> writeTable(table, scale, duckdb, path));
                views.add("CREATE VIEW " + toSqlName(table.getName()) + " AS SELECT * FROM '"
                        + DataFiles.escapePath(file) + "'");
            }
        }
        List<Suite.BenchmarkQuery> queries = new ArrayList<>();
        for (int number = 1; number <= 99; number++) {
            for (String part : TWO_PART_QUERIES.contains(number) ? List.of("a", "b") : List.of("")) {
                queries.add(new Suite.BenchmarkQuery("q" + number + part, readQuery("q" + number + part), true));
            }
        }
        return new Suite("tpcds", views, queries, true);
    }

    /** Spark quotes with backticks, has another name for one column, and lets an alias be "at". */
    private static String readQuery(String name) throws IOException {
        return DataFiles.readResource("/tpcds/" + name + ".sql")
                .replace('`', '"')
                .replaceAll("\\bc_last_review_date\\b", "c_last_review_date_sk")
                .replaceAll("\\bat,", "\"at\",");
    }

    /** The generator converts names to lower case in the default locale, which in Turkish turns I into a dotless i. */
    private static String toSqlName(String generatorName) {
        return generatorName.toUpperCase(Locale.ROOT).toLowerCase(Locale.ROOT);
    }

    private static String getSqlType(Column column) {
        return switch (column.getType().getBase()) {
            case IDENTIFIER, INTEGER -> "INTEGER";
            case DECIMAL ->
                "DECIMAL(" + column.getType().getPrecision().orElseThrow() + ","
                        + column.getType().getScale().orElseThrow() + ")";
            case DATE -> "DATE";
            case VARCHAR, CHAR, TIME -> "VARCHAR";
        };
    }

    /** The generator produces text, which COPY casts to the column types. */
    private static void writeTable(Table table, double scale, Connection duckdb, String path) throws SQLException {
        List<Column> columns = List.of(table.getColumns());
        DataFiles.execute(
                duckdb,
                columns.stream()
                        .map(column -> toSqlName(column.getName()) + " VARCHAR")
                        .collect(Collectors.joining(", ", "CREATE TABLE staged (", ")")));
        try (DuckDBAppender appender = duckdb.unwrap(DuckDBConnection.class).createAppender("staged")) {
            for (List<List<String>> rows : Results.constructResults(
                    table, Session.getDefaultSession().withScale(scale).withTable(table))) {
                for (List<String> row : rows) {
                    appender.beginRow();
                    for (String value : row) {
                        appender.append(value);
                    }
                    appender.endRow();
                }
            }
        }
        String converted = columns.stream()
                .map(column -> "%1$s::%2$s AS %1$s".formatted(toSqlName(column.getName()), getSqlType(column)))
                .collect(Collectors.joining(", "));
        DataFiles.execute(duckdb, "COPY (SELECT " + converted + " FROM staged) TO '" + path + "'");
    }
}
