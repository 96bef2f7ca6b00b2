package dev.sheaf.engine;

import java.io.IOException;
import java.sql.SQLException;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag("large")
class VirtualColumnsTest extends AbstractFileTest {
    @Test
    void suppliesFileNamesAndRowNumbers() throws SQLException {
        for (String format : List.of("parquet", "csv", "json")) {
            executeSql("COPY (SELECT range AS i, range % 2 AS p FROM range(7)) TO '$/" + format + "' (FORMAT " + format
                    + ", PARTITION_BY p)");
            String glob = "'$/" + format + "/*/*." + format + "'";
            assertMatchesDuckDb("SELECT filename, * FROM " + glob + " ORDER BY i");
            assertMatchesDuckDb("SELECT t.filename, sum(a) FROM read_" + format + "(" + glob
                    + ") t(a) WHERE filename LIKE '%p=1%' GROUP BY ALL");
            assertMatchesDuckDb(
                    "SELECT *, 1 AS filename FROM read_" + format + "(" + glob + ", filename = 'source') ORDER BY i");
        }
        assertMatchesDuckDb("SELECT file_row_number, filename, * FROM '$/parquet/*/*.parquet' WHERE i > 1 ORDER BY i");
        assertQueryFails("SELECT filename FROM (FROM '$/csv/*/*.csv')", "no column \"filename\"");
        assertQueryFails("SELECT file_index FROM '$/csv/*/*.csv'", "file_index is not supported");
    }

    @Test
    void prefersStoredColumn() throws IOException {
        writeTextFile("a.csv", "FileName,n\nx,1\n");
        assertMatchesDuckDb("SELECT filename, * FROM '$/a.csv'");
    }

    @Test
    void convertsPartitionValuesToSpecifiedTypes() throws IOException {
        writeTextFile("a=1/b=2026-01-02/x.csv", "n\n1\n");
        assertMatchesDuckDb("FROM read_csv('$/*/*/x.csv', hive_types = {'a': 'DECIMAL(4,1)'})");
        assertMatchesDuckDb("FROM read_csv('$/*/*/x.csv', hive_types = {'b': TIMESTAMP}, hive_types_autocast = false)");
        assertQueryFails("FROM read_csv('$/*/*/x.csv', hive_types = {'c': 'INT'})", "no column \"c\"");
        assertQueryFails("FROM read_csv('$/*/*/x.csv', hive_types = {'b': 'INT'})", "2026-01-02");
    }
}
