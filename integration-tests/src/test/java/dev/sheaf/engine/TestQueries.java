package dev.sheaf.engine;

import dev.sheaf.engine.session.Engine;
import dev.sheaf.engine.session.Session;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Properties;
import java.util.stream.Stream;

/** Queries over {@link TestTables} that together cover every operator, and DuckDB's results for them. */
final class TestQueries {
    static final List<String> QUERIES = List.of(
            "SELECT w, a, count(*), sum(m), min(s), median(big), count(DISTINCT b), list(id ORDER BY id) FROM t WHERE id % 5 > 0 GROUP BY ALL",
            "SELECT median(x), string_agg(s, '' ORDER BY id), count(*) FROM t",
            "SELECT t.id, u.w, v.s FROM t FULL JOIN u ON t.w = u.w LEFT JOIN v ON v.id = t.b",
            "SELECT id FROM t WHERE big NOT IN (SELECT big FROM t WHERE id < 2500 AND big IS NOT NULL) OR EXISTS (FROM v WHERE v.big > t.big + 1900000000)",
            "SELECT w, id, [s, w] FROM t ORDER BY w DESC, id",
            "SELECT id, s FROM t ORDER BY s, id DESC LIMIT 9 OFFSET 2",
            "SELECT id, rank() OVER (PARTITION BY a ORDER BY w), sum(b) OVER (ORDER BY id ROWS 9 PRECEDING) FROM t",
            "WITH g AS (SELECT w, sum(b) AS n FROM t GROUP BY w) SELECT w, n FROM g UNION ALL SELECT w, n * 2 FROM g",
            "SELECT a, s, count(*) FROM (SELECT a, unnest([s, 'x']) AS s FROM u) GROUP BY ROLLUP (a, s)",
            "WITH RECURSIVE r(n) AS (SELECT 1 UNION SELECT n + id FROM r, v WHERE n < 20) SELECT count(*) FROM (FROM r LIMIT 25)");

    final List<List<String>> expectedResults = new ArrayList<>();
    private final Path directory;

    TestQueries(Path directory) throws SQLException {
        this.directory = directory;
        try (DuckDbComparator oracle = new DuckDbComparator()) {
            TestTables.createViews(oracle, directory);
            for (String query : QUERIES) {
                expectedResults.add(oracle.queryDuckDbRows(query));
            }
        }
    }

    /** Opens a connection and creates the views. {@code settings} alternates names and values. */
    Connection connect(String... settings) throws SQLException {
        Properties properties = new Properties();
        for (int i = 0; i < settings.length; i += 2) {
            properties.setProperty(settings[i], settings[i + 1]);
        }
        Connection connection = DriverManager.getConnection("jdbc:sheaf:", properties);
        try (java.sql.Statement statement = connection.createStatement()) {
            for (String name : List.of("t", "u", "v")) {
                statement.execute("CREATE VIEW " + name + " AS FROM '" + directory.resolve(name + ".parquet") + "'");
            }
        }
        return connection;
    }

    static Engine getEngine(Connection connection) throws SQLException {
        return connection.unwrap(Session.class).getEngine();
    }

    /** The spill files under {@code directory}, and on Linux the files there that this process has open or mapped. */
    static List<String> listFilesInUse(Path directory) throws IOException {
        List<String> files = new ArrayList<>();
        if (Files.isDirectory(Path.of("/proc/self/fd"))) {
            files.addAll(Files.readAllLines(Path.of("/proc/self/maps")));
            try (Stream<Path> descriptors = Files.list(Path.of("/proc/self/fd"))) {
                for (Path link : descriptors.toList()) {
                    try {
                        files.add(Files.readSymbolicLink(link).toString());
                    } catch (IOException closed) {
                        // It was closed after it was listed.
                    }
                }
            }
        }
        try (Stream<Path> paths = Files.walk(directory)) {
            paths.map(Path::toString).filter(name -> name.endsWith(".spill")).forEach(files::add);
        }
        return files.stream()
                .filter(name -> name.contains(directory.toString()))
                .toList();
    }
}
