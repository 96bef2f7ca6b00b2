package dev.sheaf.engine;

import static org.assertj.core.api.Assertions.assertThat;

import java.sql.SQLException;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Variant and spatial columns, and row changes under a small memory limit, in both table formats. */
@Tag("large")
class LakehouseTypesTest extends AbstractFileTest {
    private static final String ROWS =
            "SELECT range AS id, CASE WHEN range % 7 > 0 THEN {n: range, tags: ['a', NULL]}::VARIANT END AS v, "
                    + "CASE WHEN range % 5 > 0 THEN ST_Point(range, -range) END AS g, ST_Point(range, 1)::GEOMETRY('EPSG:3857') AS projected, "
                    + "'POINT(1 2)'::GEOGRAPHY AS sphere, {shapes: [ST_MakeEnvelope(0, 0, range + 1, 1)]} AS nested FROM range(200)";
    private static final String VALUES =
            "SELECT id, v::JSON, v.n::BIGINT, g::VARCHAR, projected::VARCHAR, sphere::VARCHAR, ST_Area(nested.shapes[1]) FROM %s ORDER BY id";
    private static final String CHANGES =
            "UPDATE %1$s SET v = 'text'::VARIANT, g = ST_Point(0, 0) WHERE v.n = 3; DELETE FROM %1$s WHERE ST_Within(g, ST_MakeEnvelope(10, -20, 20, -10)); "
                    + "INSERT INTO %1$s SELECT * REPLACE (id + 1000 AS id) FROM %1$s WHERE id > 190";

    private void createTable(String format, String query) throws SQLException {
        executeSql("ATTACH '$/lake' AS lake (TYPE " + format + "); CREATE TABLE lake.main.t "
                + (format.equals("iceberg") ? "WITH ('format-version' = 3)" : "") + " AS " + query);
    }

    @ParameterizedTest
    @ValueSource(strings = {"delta", "iceberg"})
    void keepsVariantsAndGeometriesThroughChanges(String format) throws SQLException {
        createTable(format, ROWS);
        executeSql("CREATE TABLE expected AS " + ROWS + "; " + CHANGES.formatted("expected") + "; "
                + CHANGES.formatted("lake.main.t"));
        assertThat(queryRows(VALUES.formatted("lake.main.t"))).isEqualTo(queryRows(VALUES.formatted("expected")));
        executeSql("OPTIMIZE lake.main.t");
        assertThat(queryRows(VALUES.formatted("'$/lake/main/t'"))).isEqualTo(queryRows(VALUES.formatted("expected")));
        assertThat(queryRows("SELECT projected, sphere FROM '$/lake/main/t' LIMIT 0"))
                .containsExactly("GEOMETRY('EPSG:3857')|GEOGRAPHY('OGC:CRS84')");
        assertQueryFails("SELECT ST_Intersects(g, projected) FROM lake.main.t", "EPSG:3857");
    }

    @ParameterizedTest
    @ValueSource(strings = {"delta", "iceberg"})
    void changesRowsThatExceedTheMemoryLimit(String format) throws SQLException {
        executeSql("SET threads = 2; SET memory_limit = '32MB'");
        String rows = "SELECT range AS id, 0 AS n, repeat('x', 200) || range AS s FROM range(%d, %d)";
        createTable(format, rows.formatted(0, 200_000));
        executeSql(
                "MERGE INTO lake.main.t t USING (" + rows.formatted(50_000, 250_000)
                        + ") c ON t.s = c.s WHEN MATCHED THEN UPDATE SET n = 1 WHEN NOT MATCHED THEN INSERT; "
                        + "UPDATE lake.main.t SET n = n + 10 WHERE id % 2 = 0; DELETE FROM lake.main.t WHERE id % 10 = 1; OPTIMIZE lake.main.t ZORDER BY (id, n)");
        assertThat(queryRows("SELECT count(*), sum(n) FROM lake.main.t")).endsWith("225000|1385000");
    }
}
