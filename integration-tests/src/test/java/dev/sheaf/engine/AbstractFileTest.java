package dev.sheaf.engine;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.io.TempDir;

/** Base class for tests that use a temporary directory. In SQL, {@code $} is replaced with its path. */
abstract class AbstractFileTest {
    @TempDir
    Path directory;

    DuckDbComparator oracle;

    @BeforeEach
    void openOracle() throws SQLException {
        oracle = new DuckDbComparator();
        oracle.executeInSheaf("SET threads = 3");
    }

    @AfterEach
    void closeOracle() throws SQLException, IOException {
        oracle.close();
        assertThat(TestQueries.listFilesInUse(directory)).isEmpty();
    }

    String substituteDirectory(String sql) {
        return sql.replace("$", directory.toString());
    }

    void executeSql(String sql) throws SQLException {
        oracle.executeInSheaf(substituteDirectory(sql));
    }

    /** Returns the column types, followed by the rows. */
    List<String> queryRows(String sql) throws SQLException {
        return oracle.queryRows(substituteDirectory(sql));
    }

    void assertMatchesDuckDb(String sql) {
        assertThat(oracle.compareResults(substituteDirectory(sql))).as(sql).isTrue();
    }

    void assertQueryFails(String sql, String... expectedMessageParts) {
        assertThatThrownBy(() -> queryRows(sql))
                .isInstanceOf(SQLException.class)
                .hasMessageContainingAll(expectedMessageParts);
    }

    void writeTextFile(String name, String content) throws IOException {
        Files.createDirectories(directory.resolve(name).getParent());
        Files.writeString(directory.resolve(name), content);
    }

    /** The relative paths of all files under the directory, sorted. */
    List<String> listFiles() throws IOException {
        try (Stream<Path> paths = Files.walk(directory)) {
            return paths.filter(Files::isRegularFile)
                    .map(file -> directory.relativize(file).toString())
                    .sorted()
                    .toList();
        }
    }
}
