package dev.sheaf.engine;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Path;
import java.sql.SQLException;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@Tag("large")
class MemoryLimitTest {
    /** Half the rows have one key. */
    private static final String CREATE_SKEWED_VIEW =
            "CREATE VIEW s AS SELECT range AS id, CASE WHEN range % 2 = 0 THEN 0 ELSE range * 7919 % 100003 END AS k,"
                    + " 'a string that is not inlined ' || range * 31 % 200003 AS w FROM range(300000)";

    @ParameterizedTest
    @ValueSource(
            strings = {
                "SELECT count(*), sum(n * m), max(w) FROM (SELECT w, count(*) AS n, max(id) AS m FROM s GROUP BY w)",
                "SELECT sum(m), sum(len(l) * l[1]), sum(d) FROM (SELECT median(id) AS m, list(id ORDER BY w, id) AS l, count(DISTINCT w) AS d FROM s GROUP BY k)",
                "SELECT count(*), count(b.w), sum(a.id * b.id), max(a.w) FROM s a FULL JOIN s b ON a.id = b.k",
                "SELECT count(*) FROM s WHERE w NOT IN (SELECT w FROM s WHERE id % 3 > 0)",
                "SELECT count(*) FROM s WHERE w NOT IN (SELECT nullif(w, 'a string that is not inlined 31') FROM s WHERE id % 3 > 0)",
                "SELECT id, w FROM s ORDER BY k DESC, w, id OFFSET 299000",
                "SELECT sum(r * id), max(p) FROM (SELECT id, rank() OVER o AS r, lag(w) OVER o AS p FROM s WINDOW o AS (PARTITION BY k ORDER BY w, id))",
                "SELECT sum(n * id) FROM (SELECT id, sum(k) OVER (ORDER BY w, id) AS n FROM s)",
                "WITH g AS (SELECT DISTINCT id, w FROM s) SELECT (SELECT max(w || id) FROM g), (SELECT min(w || id) FROM g)"
            })
    void spillsAboveMemoryLimit(String query, @TempDir Path directory) throws SQLException, IOException {
        try (DuckDbComparator oracle = new DuckDbComparator()) {
            oracle.executeInDuckDb(CREATE_SKEWED_VIEW);
            oracle.executeInSheaf(CREATE_SKEWED_VIEW + "; SET memory_limit = '12MB'; SET temp_directory = '"
                    + directory.resolve("made") + "'");
            assertThat(oracle.compareResults(query)).isTrue();
            assertThat(directory.resolve("made")).isEmptyDirectory();
            assertThat(TestQueries.listFilesInUse(directory)).isEmpty();
        }
    }

    @Test
    void nonSpillableStatementFailsAtomically() throws SQLException {
        try (DuckDbComparator oracle = new DuckDbComparator()) {
            oracle.executeInSheaf(CREATE_SKEWED_VIEW + "; SET memory_limit = '8MB'");
            assertThatThrownBy(() -> oracle.executeInSheaf("CREATE TABLE kept AS FROM s"))
                    .hasMessageMatching("out of memory: .* memory_limit of 8,000,000");
            assertThat(oracle.queryRows("SHOW TABLES")).containsExactly("VARCHAR", "s");
            assertThatThrownBy(() -> oracle.executeInSheaf("SET memory_limit = 'lots'"))
                    .hasMessageContaining("such as '512MB'");
        }
    }
}
