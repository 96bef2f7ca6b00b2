package dev.sheaf.bench.suites;

import java.io.IOException;
import java.math.BigDecimal;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.List;

/** Finds a suite of queries by its name, and writes the files that it lacks. */
public final class Suites {
    private static final List<String> WORKLOADS = List.of(
            "ssb",
            "clicks",
            "sales",
            "groups",
            "weblog",
            "trips",
            "analysis",
            "claims",
            "text",
            "files",
            "variant",
            "games",
            "papers",
            "traces",
            "etl");

    private Suites() {}

    public static Suite load(String name, Path dataDirectory, double scale) throws IOException, SQLException {
        Path directory = dataDirectory
                .toAbsolutePath()
                .resolve("scale-"
                        + BigDecimal.valueOf(scale).stripTrailingZeros().toPlainString());
        return switch (name) {
            case "tpch" -> Tpch.load(directory, scale);
            case "tpcds" -> Tpcds.load(directory, scale);
            case "breadth" -> FunctionCoverageSuite.load(directory, scale);
            case "interfaces" -> ApiSuite.load(directory, scale);
            case "large" -> PlanningSuite.createSuite();
            case "formats" -> ParquetFormatSuite.loadScans(directory, scale);
            case "lookups" -> ParquetFormatSuite.loadLookups(directory, scale);
            case "queries" ->
                RowSuite.of(load("tpch", dataDirectory, scale), load("sales", dataDirectory, scale), directory);
            default -> {
                if (!WORKLOADS.contains(name) && !Files.isRegularFile(Path.of(name))) {
                    throw new IOException("\"" + name + "\" is neither a script nor a suite. See sheaf bench --help");
                }
                yield SuiteLoader.load(
                        name,
                        WORKLOADS.contains(name)
                                ? DataFiles.readResource("/workloads/" + name + ".sql")
                                : Files.readString(Path.of(name)),
                        directory,
                        scale);
            }
        };
    }
}
