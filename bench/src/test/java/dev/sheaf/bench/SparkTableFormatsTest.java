package dev.sheaf.bench;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sheaf.bench.engines.SparkRunner;
import dev.sheaf.bench.lakehouse.TableFormat;
import dev.sheaf.bench.suites.Suite;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;

/** The packaged plugin on Delta and Iceberg tables. {@code ./sheaf test spark} builds the prerequisites. */
@Tag("server")
@EnabledIfSystemProperty(named = "sheaf.home", matches = ".+")
@Execution(ExecutionMode.CONCURRENT)
class SparkTableFormatsTest {
    private static final Suite NO_TABLES = new Suite("formats", List.of(), List.of());
    private static final String ROWS = """
            SELECT id, id * 2 AS amount, concat('r %', nullif(id % 3, 2)) AS region,
              named_struct('size', id % 7, 'tags', array(string(id))) AS detail FROM range(0, 3000, 1, 1)""";

    /** A change, and the same change as a query of the rows before it. */
    private record TableChange(String statement, String expectedRows) {}

    private static final List<TableChange> CHANGES = List.of(
            new TableChange("DELETE FROM $ WHERE id % 5 = 1", "SELECT id, amount, region FROM $ WHERE id % 5 <> 1"),
            new TableChange(
                    "UPDATE $ SET amount = -1 WHERE id % 7 = 0",
                    "SELECT id, if(id % 7 = 0, -1, amount), region FROM $"),
            new TableChange("""
                    MERGE INTO $ t USING (SELECT id * 40 + 1 + id % 2 AS id FROM range(100)) s ON t.id = s.id
                    WHEN MATCHED THEN UPDATE SET amount = 0 WHEN NOT MATCHED THEN INSERT (id, amount, region) VALUES (s.id, 0, 'new')""", """
                    SELECT id, if(s, 0, amount), if(amount IS NULL, 'new', region) FROM $
                    FULL JOIN (SELECT id * 40 + 1 + id % 2 AS id, true AS s FROM range(100)) USING (id)"""));

    private static void assertChangesAndScansMatch(PluginSession session, String table, String locationColumns)
            throws IOException, SQLException {
        for (TableChange change : CHANGES) {
            List<String> expected = session.executeWithoutSheaf(change.expectedRows.replace("$", table));
            session.execute(change.statement.replace("$", table));
            assertThat(session.execute("SELECT id, amount, region FROM " + table))
                    .as(change.statement)
                    .isEqualTo(expected);
        }
        session.execute("ALTER TABLE " + table + " RENAME COLUMN detail.size TO total");
        session.execute("ALTER TABLE " + table + " DROP COLUMN amount");
        session.execute("ALTER TABLE " + table + " ADD COLUMN amount STRING");
        for (String query : List.of(
                "SELECT *, " + locationColumns + " FROM $",
                "SELECT region, count(*), sum(detail.total) FROM $ WHERE id BETWEEN 1000 AND 2500 GROUP BY region")) {
            session.assertMatchesSpark(query.replace("$", table), 1);
        }
    }

    @Test
    void deltaWithDeletionVectorsAndColumnMapping() throws IOException, SQLException {
        List<String> settings = Stream.concat(
                        SparkRunner.DELTA_SETTINGS.stream(),
                        Stream.of(
                                "spark.databricks.delta.snapshotPartitions=1",
                                "spark.hadoop.parquet.block.size=4096",
                                "spark.sql.files.maxPartitionBytes=20000"))
                .toList();
        try (PluginSession session =
                new PluginSession(System.getProperty("delta.host", "delta"), NO_TABLES, settings)) {
            session.execute("CREATE TABLE orders USING delta PARTITIONED BY (region) TBLPROPERTIES ("
                    + "'delta.enableDeletionVectors' = true, 'delta.columnMapping.mode' = '"
                    + System.getProperty("delta.columnMapping", "name") + "') AS " + ROWS);
            assertChangesAndScansMatch(session, "orders", "_metadata.row_index, _metadata.file_path");
            // parquet-java fails under this setting, so the rows cannot come from Spark's reader.
            List<String> expected = session.execute("SELECT * FROM orders");
            session.execute("SET parquet.crypto.factory.class = MissingFactory");
            assertThat(session.execute("SELECT * FROM orders")).isEqualTo(expected);
            assertThatThrownBy(() -> session.executeWithoutSheaf("SELECT * FROM orders"))
                    .hasMessageContaining("FAILED_READ_FILE");
        }
    }

    @Test
    void icebergWithPositionDeletesAndEvolvedSchema(@TempDir Path warehouse) throws IOException, SQLException {
        List<String> settings = TableFormat.ICEBERG.getSparkSettings(warehouse);
        try (PluginSession session = new PluginSession("iceberg", NO_TABLES, settings)) {
            session.execute("CREATE TABLE lake.main.orders PARTITIONED BY (region) TBLPROPERTIES ('format-version' = "
                    + Integer.getInteger("iceberg.formatVersion", 3)
                    + ", 'write.parquet.row-group-size-bytes' = 4096, 'read.split.target-size' = 8192) AS " + ROWS);
            assertChangesAndScansMatch(session, "lake.main.orders", "_file, _pos, _spec_id");
            session.assertMatchesSpark("SELECT record_count FROM lake.main.orders.files", 0);
        }
    }
}
