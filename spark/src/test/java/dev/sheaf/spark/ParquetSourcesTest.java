package dev.sheaf.spark;

import static dev.sheaf.spark.SparkTestSession.SPARK;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Map;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.functions;
import org.apache.spark.sql.types.Metadata;
import org.apache.spark.sql.types.MetadataBuilder;
import org.apache.spark.sql.types.StructType;
import org.junit.jupiter.api.Test;

/** Metadata columns, field IDs and DataSource V2. */
class ParquetSourcesTest {
    private static Dataset<Row> assertRunsInSheaf(String sql, int filesReadBySpark) {
        Dataset<Row> query = SparkTestSession.assertMatchesSpark(sql);
        assertThat(Coverage.of(query).fallbacks()).as(sql).isEmpty();
        assertThat(SparkTestSession.sumMetric(query, "Sheaf", "files read by Spark"))
                .as(sql)
                .isEqualTo(filesReadBySpark);
        return query;
    }

    @Test
    void readsMetadataColumnsOfSplitFiles() {
        String path = SparkTestSession.runWithSettings(
                Map.of("parquet.block.size", "8192"),
                () -> SparkTestSession.createTable(
                        "located",
                        "SELECT id, xxhash64(id) AS file_size, concat('a %', id % 2) AS p FROM range(0, 9000, 1, 1)",
                        "p"));
        SparkTestSession.runWithSettings(Map.of("spark.sql.files.maxPartitionBytes", "20001"), () -> {
            for (String select : List.of(
                    "_metadata, * FROM $",
                    "id, _metadata.row_index FROM $ WHERE id % 7 = 0 AND id > 5000 AND _metadata.row_index < 4000",
                    "count(*) FROM $ WHERE _metadata.file_path LIKE '%1/%'",
                    "input_file_name(), input_file_block_start(), input_file_block_length(), count(*) FROM $ WHERE id > 9 GROUP BY ALL",
                    "id FROM $ WHERE input_file_block_start() > 0")) {
                assertRunsInSheaf("SELECT " + select.replace("$", "parquet.`" + path + "`"), 0);
            }
            return path;
        });
    }

    @Test
    void sparkReaderSuppliesMetadataColumns() {
        String path = SparkTestSession.runWithSettings(
                Map.of("spark.sql.parquet.datetimeRebaseModeInWrite", "LEGACY"),
                () -> SparkTestSession.createTable("julian", "SELECT DATE '1000-03-01' AS day"));
        assertRunsInSheaf(
                "SELECT day, input_file_name(), input_file_block_length(), _metadata.row_index, _metadata.file_name FROM parquet.`"
                        + path + "`",
                1);
    }

    @Test
    void readsDataSourceV2() {
        SparkTestSession.runWithSettings(Map.of("spark.sql.sources.useV1SourceList", ""), () -> {
            SparkTestSession.createTable("v2", "SELECT id, s, k, flag FROM t WHERE k < 3", "k", "flag");
            Dataset<Row> query = assertRunsInSheaf(
                    "SELECT flag, us, max(s), sum(id) FROM v2 JOIN u ON id = ref OR k = uk WHERE k > 0 GROUP BY ALL",
                    0);
            assertThat(SparkTestSession.getPlanText(query)).contains("SheafBatchScan");
            return assertRunsInSheaf("SELECT * FROM v2 a JOIN v2 b USING (id) WHERE a.k = 1 AND id < 500", 0);
        });
    }

    private static Metadata createFieldId(int id) {
        return new MetadataBuilder().putLong("parquet.field.id", id).build();
    }

    @Test
    void matchesColumnsByFieldId() {
        String path = SparkTestSession.DIRECTORY.resolve("identified").toString();
        SPARK.range(9)
                .select(
                        functions.col("id").as("a", createFieldId(1)),
                        functions.expr("-id").as("b", createFieldId(2)))
                .write()
                .parquet(path);
        SPARK.read()
                .schema(new StructType()
                        .add("a", "long", true, createFieldId(2))
                        .add("c", "long", true, createFieldId(1))
                        .add("b", "long", true, createFieldId(3)))
                .parquet(path)
                .createOrReplaceTempView("identified");
        // Spark pushes a filter down by name, and so loses every row if it is on a, which the file has under another
        // ID.
        SparkTestSession.runWithSettings(
                Map.of("spark.sql.parquet.fieldId.read.enabled", "true"),
                () -> assertRunsInSheaf("SELECT * FROM identified WHERE abs(c) > 2", 0));
    }
}
