package dev.sheaf.bench.comparison;

import dev.sheaf.bench.suites.DataFiles;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.Locale;

/** Times COPY of two tables from Parquet to Parquet. DuckDB then reads both files, which must hold the same rows. */
public record WriteBenchmark(PairedBenchmark pairedBenchmark, Path directory) {
    /** @param views statements that make {@code lineitem} and {@code events} */
    public void print(List<String> views, int threadCount) throws SQLException, IOException {
        Files.createDirectories(directory);
        Path sheafFile = directory.resolve("sheaf.parquet");
        Path duckdbFile = directory.resolve("duckdb.parquet");
        try (Connection sheaf = DriverManager.getConnection("jdbc:sheaf:");
                Connection duckdb = DriverManager.getConnection("jdbc:duckdb:")) {
            for (Connection connection : List.of(sheaf, duckdb)) {
                DataFiles.execute(connection, "SET threads = " + threadCount + ";" + String.join(";\n", views));
            }
            for (String table : List.of("lineitem", "events")) {
                for (String codec : List.of("snappy", "zstd")) {
                    pairedBenchmark.print(
                            table + ", " + codec,
                            "DuckDB",
                            () -> copyTable(sheaf, table, sheafFile, codec),
                            () -> copyTable(duckdb, table, duckdbFile, codec));
                    if (!computeDigest(duckdb, sheafFile).equals(computeDigest(duckdb, duckdbFile))) {
                        throw new IllegalStateException(table + ": the files differ");
                    }
                    System.out.printf(
                            Locale.ROOT,
                            "%-30s %9.1f MB  %-8s %9.1f MB %7.2f of its size%n",
                            "",
                            Files.size(sheafFile) / 1e6,
                            "",
                            Files.size(duckdbFile) / 1e6,
                            (double) Files.size(sheafFile) / Files.size(duckdbFile));
                }
            }
        } finally {
            Files.deleteIfExists(sheafFile);
            Files.deleteIfExists(duckdbFile);
        }
    }

    /** Each run writes a new file, so that neither engine pays for replacing one. */
    private static double copyTable(Connection engine, String table, Path file, String codec) throws SQLException {
        boolean _ = file.toFile().delete();
        try (Statement statement = engine.createStatement()) {
            return statement.executeUpdate(
                    "COPY %s TO '%s' (COMPRESSION %s)".formatted(table, DataFiles.escapePath(file), codec));
        }
    }

    /** The digest depends on every value and its row number. */
    private static String computeDigest(Connection duckdb, Path file) throws SQLException {
        try (Statement statement = duckdb.createStatement();
                ResultSet sum = statement.executeQuery("SELECT sum(hash(t)) FROM read_parquet('"
                        + DataFiles.escapePath(file) + "', file_row_number = true) t")) {
            return sum.next() ? sum.getString(1) : "";
        }
    }
}
