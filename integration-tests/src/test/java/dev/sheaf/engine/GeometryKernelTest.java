package dev.sheaf.engine;

import static org.assertj.core.api.Assertions.assertThat;

import java.sql.SQLException;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** The vector loops of geometry against plain arithmetic, and the memory that JTS takes. */
class GeometryKernelTest extends AbstractFileTest {
    private static final String POINTS =
            "CREATE TABLE p AS SELECT id, x, y, CASE id % 11 WHEN 0 THEN NULL WHEN 1 THEN ST_MakeEnvelope(x, y, x, y)::VARCHAR WHEN 2 THEN 'POINT EMPTY' "
                    + "ELSE ST_Point(x, y)::VARCHAR END::GEOMETRY AS g FROM (SELECT range AS id, (hash(range) % 100)::DOUBLE AS x, (hash(range, 1) % 100)::DOUBLE - 50 AS y FROM range(6000))";

    @Test
    void pointsAreTestedAgainstConstants() throws SQLException {
        executeSql(POINTS);
        Map<String, String> conditionsByPredicate = Map.of(
                "ST_Intersects_Extent(g, ST_MakeEnvelope(10, -5, 60, 20))",
                        "x BETWEEN 10 AND 60 AND y BETWEEN -5 AND 20",
                "ST_Contains(ST_MakeEnvelope(10, -5, 60, 20), g)", "x > 10 AND x < 60 AND y > -5 AND y < 20",
                "ST_DWithin(g, ST_Point(30, 0), 5)", "(x - 30) * (x - 30) + y * y <= 25");
        for (Map.Entry<String, String> entry : conditionsByPredicate.entrySet()) {
            assertThat(queryRows(
                            "SELECT count(*) FILTER (id % 11 <> 1 AND matches IS DISTINCT FROM CASE id % 11 WHEN 0 THEN NULL WHEN 2 THEN false ELSE "
                                    + entry.getValue() + " END), bool_or(matches) FROM (SELECT *, " + entry.getKey()
                                    + " AS matches FROM p)"))
                    .as(entry.getKey())
                    .endsWith("0|true");
        }
    }

    @Test
    void boundsOfLongLinesAreThoseOfTheirVertices() throws SQLException {
        assertThat(
                        queryRows(
                                "SELECT count(*) FILTER (bounds = [ST_XMin(line), ST_YMin(line), ST_XMax(line), ST_YMax(line)]) FROM ("
                                        + "SELECT [min(x), min(y), max(x), max(y)] AS bounds, ST_MakeLine(list(ST_Point(x, y))) AS line "
                                        + "FROM (SELECT range, (hash(range) % 100000)::DOUBLE AS x, -(hash(range, 1) % 100000)::DOUBLE AS y FROM range(6000)) GROUP BY floor(sqrt(range / 20)))"))
                .endsWith("18");
    }

    @Test
    void jtsObjectsCountTowardTheMemoryLimit() throws SQLException {
        executeSql(
                "CREATE TABLE t AS SELECT ST_MakeLine(list(ST_Point(range, range % 2) ORDER BY range)) AS g FROM range(50000); "
                        + "CREATE TABLE filler AS FROM range(2500000); SET memory_limit = '32MB'");
        String sql = "SELECT ST_NPoints(ST_ConvexHull(g)) FROM t";
        assertQueryFails(sql, "st_convexhull");
        executeSql("DROP TABLE filler");
        assertThat(queryRows(sql)).endsWith("5");
    }
}
