package dev.sheaf.engine;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** The golden tables of delta-io/delta-kernel-rs, each against the rows that are published with it. */
class DeltaGoldenTablesTest {
    private static final Path TABLES_DIRECTORY = Path.of("../../shared/data/delta");

    @AutoClose
    private static DuckDbComparator oracle;

    @BeforeAll
    static void openOracle() throws SQLException {
        oracle = new DuckDbComparator();
    }

    /** Instants are compared in UTC, as the expected files store them without a time zone. */
    private static String formatColumn(String name, String type) {
        return type.equals("TIMESTAMP WITH TIME ZONE") ? "epoch_us(\"" + name + "\")" : "\"" + name + "\"::VARCHAR";
    }

    static List<String> listTables() throws IOException {
        if (!Files.isDirectory(TABLES_DIRECTORY)) {
            return List.of("absent");
        }
        try (Stream<Path> tables = Files.list(TABLES_DIRECTORY)) {
            return tables.map(table -> table.getFileName().toString()).sorted().toList();
        }
    }

    @ParameterizedTest
    @MethodSource("listTables")
    void readsTheExpectedRows(String name) throws SQLException {
        Path expectedDirectory = TABLES_DIRECTORY.resolve(name).resolve("expected");
        assumeTrue(Files.isDirectory(expectedDirectory), "the expected rows are not in ../shared/data/delta");
        // Timestamp partition values have no zone, so use the one in which the expected rows were produced.
        oracle.executeInSheaf(
                name.equals("data-reader-partition-values")
                        ? "SET TimeZone = 'America/Los_Angeles'"
                        : "SET TimeZone = 'UTC'");
        String table = "delta_scan('" + TABLES_DIRECTORY.resolve(name).resolve("delta") + "')";

        String columns = oracle.queryRows("DESCRIBE SELECT * FROM " + table).stream()
                .skip(1)
                .map(row -> row.split("\\|", -1))
                .map(cells -> formatColumn(cells[0], cells[1]))
                .collect(Collectors.joining(", "));
        assertThat(oracle.queryRows("SELECT " + columns + " FROM " + table))
                .isEqualTo(oracle.queryDuckDbRows("SELECT " + columns + " FROM '" + expectedDirectory + "/*.parquet'"));
    }
}
