package dev.sheaf.engine;

import java.nio.file.Path;
import java.sql.SQLException;
import java.util.Map;

/** Small Parquet tables with nulls, extremes, long strings, dictionary and plain pages, and several row groups. */
final class TestTables {
    private TestTables() {}

    /**
     * Creates the views {@code t} (5,000 rows), {@code u} (300), {@code v} (12) and {@code e} (none) in both engines.
     */
    static void createViews(DuckDbComparator oracle, Path directory) throws SQLException {
        for (Map.Entry<String, Integer> table :
                Map.of("t", 5000, "u", 300, "v", 12, "e", 0).entrySet()) {
            Path file = directory.resolve(table.getKey() + ".parquet");
            oracle.executeInDuckDb(
                    """
                    COPY (SELECT n::INT AS id,
                      CASE WHEN h % 11 > 0 THEN (h // 11 % 7)::INT - 2 END AS a,
                      (h // 77 % 40)::SMALLINT AS b,
                      CASE WHEN h % 13 > 0 THEN (h // 13 % 3000)::BIGINT * 1000003 - 999999999 END AS big,
                      CASE WHEN h % 17 > 0 THEN ((h // 17 % 20000)::INT * 0.01 - 50)::DECIMAL(9,2) END AS m,
                      CASE h % 29 WHEN 0 THEN NULL WHEN 1 THEN -0.0::DOUBLE WHEN 2 THEN 0 ELSE (h // 29 % 800)::INT / 8 - 20 END AS x,
                      CASE WHEN h % 7 > 0 THEN ['', 'a', 'ab', 'Жук', 'a rather long string', 'a rather long strinG'][1 + (h // 7 % 6)::INT] END AS s,
                      CASE WHEN h % 19 > 0 THEN 'é' || left(md5((h % 1500)::VARCHAR), (h % 1500 % 30)::INT) END AS w,
                      CASE WHEN h % 23 > 0 THEN DATE '1969-06-01' + (n // 3 + h % 5)::INT END AS d,
                      CASE WHEN h % 5 > 0 THEN h // 5 % 2 = 0 END AS f
                    FROM (SELECT range AS n, hash(range + $rows) AS h FROM range($rows))) TO '$file' (ROW_GROUP_SIZE 2048)
                    """.replace("$rows", table.getValue().toString()).replace("$file", file.toString()));
            String view = "CREATE VIEW " + table.getKey() + " AS FROM '" + file + "'";
            oracle.executeInBoth(view);
        }
    }
}
