package dev.sheaf.engine;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.sql.SQLException;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag("large")
class CopyOptionExpressionsTest extends AbstractFileTest {
    @Test
    void evaluatesOptionValues() throws SQLException, IOException {
        executeSql(
                "SET VARIABLE d = ';'; COPY (SELECT 1 AS a, 'x#y' AS b) TO '$/t' (FORMAT 'c' || 'sv', DELIMITER getvariable('d'), HEADER (1 = 2))");
        assertThat(Files.readString(directory.resolve("t"))).isEqualTo("1;\"x#y\"\n");
        executeSql("CREATE TABLE t (a INT, b VARCHAR); COPY t FROM '$/t' (DELIMITER getvariable('d'), HEADER false)");
        assertThat(queryRows("FROM t")).isEqualTo(queryRows("SELECT 1, 'x#y'"));
        assertQueryFails("COPY t TO '$/u' (DELIMITER getvariable('unset'))", "delimiter cannot be NULL");
        assertQueryFails("COPY t TO '$/u' (PARTITION_BY (abs(a)))", "PARTITION_BY is not supported");
    }

    @Test
    void sortsEachPartition() throws SQLException, IOException {
        executeSql(
                "COPY (SELECT range AS i, range % 2 AS p FROM range(5)) TO '$/t' (PARTITIONED BY (p), ORDER_BY (i DESC), HEADER false)");
        assertThat(Files.readString(directory.resolve("t/p=0/data_0.csv"))).isEqualTo("4\n2\n0\n");
    }

    @Test
    void omitsEmptyFileAndBloomFilters() throws SQLException, IOException {
        executeSql("COPY (FROM range(0)) TO '$/empty.parquet' (WRITE_EMPTY_FILE false)");
        assertThat(listFiles()).isEmpty();
        assertMatchesDuckDb("FROM read_parquet('$/*.parquet', allow_empty = true)");
        for (boolean writesFilter : List.of(true, false)) {
            executeSql(
                    "COPY (SELECT md5(range::VARCHAR) AS id FROM range(2000)) TO '$/t.parquet' (DICTIONARY_SIZE_LIMIT 10, WRITE_BLOOM_FILTER "
                            + writesFilter + ")");
            assertThat(oracle.queryDuckDbRows(substituteDirectory(
                            "SELECT bloom_filter_offset IS NOT NULL FROM parquet_metadata('$/t.parquet')")))
                    .isEqualTo(queryRows("SELECT " + writesFilter));
        }
        assertMatchesDuckDb(
                "SELECT count(*) FROM read_parquet(['$/missing.parquet', '$/t.parquet'], allow_empty = true)");
    }
}
