package dev.sheaf.bench.suites;

import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Objects;

/** Generates benchmark files with other writers, so that Sheaf does not choose their layout. */
public final class DataFiles {
    /** Writes one file. {@code path} is escaped for use inside an SQL string literal. */
    public interface DuckDbWriter {
        void write(Connection duckdb, String path) throws SQLException;
    }

    private DataFiles() {}

    interface PathWriter {
        void write(Path file) throws IOException, SQLException;
    }

    /** Has DuckDB write the file if it is missing. */
    public static void ensureWithDuckDb(Path file, DuckDbWriter writer) throws IOException, SQLException {
        ensureFile(file, temporaryFile -> {
            try (Connection duckdb = DriverManager.getConnection("jdbc:duckdb:")) {
                writer.write(duckdb, escapePath(temporaryFile));
            }
        });
    }

    /** Writes {@code file} atomically if it is missing. */
    static void ensureFile(Path file, PathWriter writer) throws IOException, SQLException {
        if (Files.exists(file)) {
            return;
        }
        System.err.println("writing " + file);
        Files.createDirectories(file.getParent());
        Path temporaryFile = file.resolveSibling("." + ProcessHandle.current().pid() + "." + file.getFileName());
        try {
            writer.write(temporaryFile);
            Files.move(temporaryFile, file, StandardCopyOption.ATOMIC_MOVE);
        } finally {
            Files.deleteIfExists(temporaryFile);
        }
    }

    public static String escapePath(Path path) {
        return path.toString().replace("'", "''");
    }

    public static void execute(Connection connection, String sql) throws SQLException {
        try (Statement statement = connection.createStatement()) {
            statement.execute(sql);
        }
    }

    static String readResource(String name) throws IOException {
        try (InputStream in = DataFiles.class.getResourceAsStream(name)) {
            return new String(Objects.requireNonNull(in, name).readAllBytes(), StandardCharsets.UTF_8);
        }
    }
}
