package dev.sheaf.bench.suites;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Reads a suite from a script of blocks, each headed {@code -- KIND: NAME}. docs/benchmarks.md has the format. */
final class SuiteLoader {
    private static final Pattern BLOCK = Pattern.compile("(?ms)^-- (\\w+): ([^\\n]+)\\n(.*?)(?=^-- \\w+: |\\z)");
    private static final Pattern RANGE_CALL = Pattern.compile("range\\((?:(\\d+), )?(\\d+)\\)");

    private SuiteLoader() {}

    /** Writes the script's missing files, with {@code scale} times the rows of each {@code range}. */
    static Suite load(String name, String text, Path dataDirectory, double scale) throws IOException, SQLException {
        List<String> views = new ArrayList<>();
        List<Suite.BenchmarkQuery> queries = new ArrayList<>();
        for (Matcher block = BLOCK.matcher(text); block.find(); ) {
            String title = block.group(2).strip();
            String sql = block.group(3)
                    .replace("${data}", DataFiles.escapePath(dataDirectory))
                    .strip();
            switch (block.group(1)) {
                case "file", "pyarrow", "spark" ->
                    ensureFiles(block.group(1), title, scaleRanges(block.group(3), scale), dataDirectory);
                case "view" -> views.add(sql);
                case "rows", "ordered" ->
                    queries.add(
                            new Suite.BenchmarkQuery(title, sql, block.group(1).equals("ordered")));
                default ->
                    throw new IOException(name + ": a block is a file, pyarrow, spark, view, rows or ordered, not \""
                            + block.group(1) + "\"");
            }
        }
        return new Suite(name, views, queries);
    }

    /** DuckDB runs {@code copySql}, and the writer that {@code kind} names then writes its files again. */
    private static void ensureFiles(String kind, String title, String copySql, Path dataDirectory)
            throws IOException, SQLException {
        DataFiles.ensureFile(dataDirectory.resolve(title), output -> {
            try (Connection duckdb = DriverManager.getConnection("jdbc:duckdb:")) {
                DataFiles.execute(
                        duckdb,
                        copySql.replace("${data}/" + title, DataFiles.escapePath(output))
                                .replace("${data}", DataFiles.escapePath(dataDirectory)));
            }
            if (kind.equals("pyarrow")) {
                Pyarrow.install(dataDirectory.resolveSibling("peers")).rewriteFiles(listFiles(output));
            } else if (kind.equals("spark")) {
                SparkLayout.rewriteFiles(output, listFiles(output));
            }
        });
    }

    private static List<Path> listFiles(Path fileOrDirectory) throws IOException {
        try (Stream<Path> paths = Files.walk(fileOrDirectory)) {
            return paths.filter(Files::isRegularFile).sorted().toList();
        }
    }

    private static String scaleRanges(String sql, double scale) {
        return RANGE_CALL.matcher(sql).replaceAll(range -> {
            long first = range.group(1) == null ? 0 : Long.parseLong(range.group(1));
            return "range(" + Math.round(first * scale) + ", " + Math.round(Long.parseLong(range.group(2)) * scale)
                    + ")";
        });
    }
}
