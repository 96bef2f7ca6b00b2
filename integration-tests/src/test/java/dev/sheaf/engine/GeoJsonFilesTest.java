package dev.sheaf.engine;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.sql.SQLException;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag("large")
class GeoJsonFilesTest extends AbstractFileTest {
    private static final String PLACES =
            "SELECT range AS id, 'n' || nullif(range % 3, 0) AS name, CASE WHEN range % 5 > 0 THEN ('POINT(' || range || ' 2)')::GEOMETRY END AS geom FROM range(40000)";

    @Test
    void writesTheSameFeaturesAsDuckDb() throws SQLException, IOException {
        for (String options : List.of(
                "FORMAT geojson",
                "FORMAT geojsonl",
                "FORMAT geojson, ARRAY false, ID_COLUMN name",
                "FORMAT geojsonl, GEOMETRY_COLUMN NULL, ID_COLUMN NULL")) {
            String copy = "COPY (" + PLACES + " WHERE range IN (1, 2, 5)) TO '$/%s' (" + options + ")";
            executeSql(copy.replace("%s", "own"));
            oracle.executeInDuckDb(substituteDirectory(copy.replace("%s", "other")));
            assertThat(Files.readString(directory.resolve("own")))
                    .as(options)
                    .isEqualToIgnoringWhitespace(Files.readString(directory.resolve("other")));
        }
    }

    @Test
    void roundTripsFeaturesAcrossChunks() throws SQLException {
        executeSql("COPY (" + PLACES + ") TO '$/a.geojson'; COPY (FROM '$/a.geojson') TO '$/b.geojsonl.gz'");
        List<String> expected = queryRows("SELECT id, name, st_astext(geom) FROM (" + PLACES + ")");
        for (String file : List.of("a.geojson", "b.geojsonl.gz")) {
            assertThat(queryRows("SELECT id, name, st_astext(geometry) FROM '$/" + file + "'"))
                    .isEqualTo(expected);
            executeSql(
                    "CREATE OR REPLACE TABLE places (name VARCHAR, geometry GEOMETRY, id BIGINT); COPY places FROM '$/"
                            + file + "'");
            assertThat(queryRows("SELECT id, name, st_astext(geometry) FROM places"))
                    .isEqualTo(expected);
        }
    }

    @Test
    void rejectsColumnsThatFormNoFeature() {
        assertQueryFails("COPY (SELECT 1 AS a) TO '$/a.geojson'", "GEOMETRY_COLUMN NULL");
        assertQueryFails("COPY (" + PLACES + ") TO '$/a.geojson' (ID_COLUMN geom)", "id_column");
        assertQueryFails(
                "COPY (SELECT geom, [geom] AS l FROM (" + PLACES + ")) TO '$/a.geojson'", "\"l\" is not supported");
    }
}
