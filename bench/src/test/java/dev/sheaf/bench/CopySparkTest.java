package dev.sheaf.bench;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sheaf.bench.engines.BenchmarkEngine;
import dev.sheaf.bench.engines.JdbcRunner;
import dev.sheaf.bench.engines.SparkRunner;
import dev.sheaf.bench.suites.DataFiles;
import dev.sheaf.bench.suites.Suite;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.List;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Unmodified Spark reads the files that {@code COPY} writes. {@code ./sheaf test spark} lays out Spark's jars. */
@Tag("server")
@EnabledIfSystemProperty(named = "sheaf.home", matches = ".+")
class CopySparkTest {
    @TempDir
    static Path outputDirectory;

    private static Connection sheaf;
    private static SparkRunner spark;

    @BeforeAll
    static void startEngines() throws IOException, SQLException {
        sheaf = DriverManager.getConnection("jdbc:sheaf:");
        spark = new SparkRunner(
                BenchmarkEngine.SPARK,
                new Suite("copy", List.of(), List.of()),
                2,
                List.of(
                        "-XX:TieredStopAtLevel=1",
                        "-XX:+UseSerialGC",
                        "spark.sql.shuffle.partitions=2",
                        "spark.sql.codegen.wholeStage=false"));
    }

    @AfterAll
    static void stopEngines() throws SQLException {
        sheaf.close();
        spark.close();
    }

    /** Writes the result of {@code query} with Sheaf, and returns the name by which Spark reads it. */
    private static String writeParquet(String name, String query, String options) throws SQLException {
        Path path = outputDirectory.resolve(name);
        DataFiles.execute(
                sheaf, "COPY (%s) TO '%s' (FORMAT parquet%s)".formatted(query, DataFiles.escapePath(path), options));
        return "parquet.`" + path + "`";
    }

    /** Spark has no empty partition value: it reads a null for those that it writes itself too. */
    @Test
    void readsPartitionValues() throws IOException, SQLException {
        String query = "FROM (VALUES (1, 'Zürich'), (2, ''), (3, NULL), (4, 'a b/c=%41+😀')) v(id, city)";
        String table = writeParquet("cities", query, ", PARTITION_BY (city)");
        assertThat(spark.sendCommand("SELECT id, city FROM " + table + " ORDER BY id")
                        .toString())
                .isEqualTo("[[1, Zürich], [2, null], [3, null], [4, a b/c=%41+😀]]");
        assertThat(spark.sendCommand("SELECT id FROM " + table + " WHERE city = 'Zürich'"))
                .containsExactly(List.of(1));
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void readsVariants(boolean isShredded) throws IOException, SQLException {
        String table = writeParquet("variants-" + isShredded + ".parquet", """
                SELECT range AS id, (CASE range WHEN 0 THEN NULL WHEN 1 THEN '[1, "é", null]' WHEN 2 THEN '{"a": "text", "other": true}'
                    ELSE '{"a": ' || range || ', "b": {"c": ["x", "y"], "d": null}}' END)::JSON::VARIANT AS v FROM range(100)""", ", VARIANT_SHREDDING " + isShredded);
        assertThat(spark.sendCommand("SELECT to_json(v) FROM " + table + " WHERE id < 4 ORDER BY id")
                        .toString())
                .isEqualTo("""
                        [[null], [[1,"é",null]], [{"a":"text","other":true}], [{"a":3,"b":{"c":["x","y"],"d":null}}]]""");
        assertThat(spark.sendCommand(
                                "SELECT sum(try_variant_get(v, '$.a', 'int')), max(v:b.c[1]::STRING) FROM " + table)
                        .toString())
                .isEqualTo("[[4947, y]]");
    }

    @ParameterizedTest
    @ValueSource(strings = {"both", "v1"})
    void readsGeometries(String version) throws IOException, SQLException {
        String query = """
                SELECT id, wkt::GEOMETRY AS shape FROM (VALUES (1, 'POINT (8.5 47.4)'), (2, NULL), (3, 'POLYGON ((0 0, 1 0, 1 1, 0 0))'),
                    (4, 'LINESTRING Z (0 0 1, 2 2 3)'), (5, 'POINT EMPTY')) v(id, wkt)""";
        String table = writeParquet("shapes-" + version + ".parquet", query, ", GEOPARQUET_VERSION '" + version + "'");
        // Without the logical type, the column is binary to Spark.
        String bytes = version.equals("v1") ? "shape" : "st_asbinary(shape)";
        assertThat(spark.sendCommand("SELECT id, hex(" + bytes + ") FROM " + table + " ORDER BY id")
                        .toString())
                .isEqualTo(JdbcRunner.fetchRows(sheaf, "SELECT id, hex(ST_AsWKB(shape)) FROM (" + query + ")")
                        .toString());
    }
}
