package dev.sheaf.engine;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Runs the files in {@code sql/} over {@link TestTables}. A statement is one line. The indented lines after it are its
 * types and rows, the row count and digest for a large result, or "error". {@code -Drecord=true} records those from
 * DuckDB's results, and {@code -Dsql.files=a.sql,b.sql} selects files.
 */
class SqlFilesTest {
    private static final Path SQL_DIRECTORY = Path.of("src/test/resources/sql");
    private static final String INDENT = "    ";
    private static final int MAX_LISTED_ROW_COUNT = 12;
    private static final List<String> SETTINGS = List.of(
            "SET threads = 1",
            "SET threads = 3; SET batch_rows = 61",
            "SET threads = 64; SET batch_rows = 300",
            "SET optimizer = false; SET skipping = false",
            "SET threads = 3; SET batch_rows = 700; SET debug_force_external = true",
            "SET threads = 3; SET batch_rows = 500; SET aggregate_strategy = swiss; SET join_strategy = chained; SET sort_strategy = merge");

    private interface QueryFunction {
        List<String> queryRows(String sql) throws SQLException;
    }

    static List<String> listFileNames() throws IOException {
        String selected = System.getProperty("sql.files");
        if (selected != null) {
            return List.of(selected.split(","));
        }
        try (Stream<Path> files = Files.list(SQL_DIRECTORY)) {
            return files.map(file -> file.getFileName().toString()).sorted().toList();
        }
    }

    @ParameterizedTest
    @MethodSource("listFileNames")
    void returnsExpectedRows(String name, @TempDir Path directory) throws IOException, SQLException {
        Path file = SQL_DIRECTORY.resolve(name);
        for (String settings : SETTINGS) {
            try (DuckDbComparator oracle = new DuckDbComparator()) {
                TestTables.createViews(oracle, directory);
                if (Boolean.getBoolean("record") && settings.equals(SETTINGS.getFirst())) {
                    oracle.executeInDuckDb("SET threads = 1");
                    Files.write(
                            file,
                            readBlocks(file).stream()
                                    .flatMap(block ->
                                            executeBlock(block.getFirst(), oracle::queryDuckDbRows, new ArrayList<>())
                                                    .stream())
                                    .toList());
                }
                oracle.executeInSheaf(settings);
                List<String> failures = new ArrayList<>();
                for (List<String> block : readBlocks(file)) {
                    List<String> errors = new ArrayList<>();
                    List<String> actual = executeBlock(block.getFirst(), oracle::queryRows, errors);
                    if (!actual.equals(block)) {
                        failures.add("\n" + block.getFirst() + "\nexpected " + subtractLines(block, actual)
                                + "\nbut got  " + subtractLines(actual, block) + errors);
                    }
                }
                assertThat(failures).as(settings).isEmpty();
            }
        }
    }

    private static List<String> subtractLines(List<String> lines, List<String> others) {
        return lines.stream()
                .filter(line -> !others.contains(line))
                .map(String::strip)
                .toList();
    }

    private static List<List<String>> readBlocks(Path file) throws IOException {
        List<List<String>> blocks = new ArrayList<>();
        for (String line : Files.readAllLines(file)) {
            if (!line.startsWith(INDENT)) {
                blocks.add(new ArrayList<>());
            }
            blocks.getLast().add(line);
        }
        return blocks;
    }

    /** Executes {@code line}, and returns it followed by its result lines in the file's format. */
    private static List<String> executeBlock(String line, QueryFunction queryFunction, List<String> errors) {
        List<String> rows;
        try {
            rows = line.isEmpty() || line.startsWith("--") ? List.of() : queryFunction.queryRows(line);
        } catch (SQLException e) {
            errors.add(e.getMessage().lines().findFirst().orElse(""));
            rows = List.of("error");
        } catch (RuntimeException e) {
            throw new AssertionError(line, e);
        }
        List<String> listedRows = rows.size() <= MAX_LISTED_ROW_COUNT + 1
                ? rows
                : List.of(rows.getFirst(), (rows.size() - 1) + " rows, " + DuckDbComparator.computeDigest(rows));
        return Stream.concat(Stream.of(line), listedRows.stream().map(row -> INDENT + row.replace("\n", "\\n") + "|"))
                .toList();
    }
}
