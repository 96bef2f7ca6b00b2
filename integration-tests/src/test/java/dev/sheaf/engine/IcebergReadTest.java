package dev.sheaf.engine;

import static org.apache.iceberg.types.Types.NestedField.optional;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.apache.iceberg.BaseTable;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DataFiles;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.StaticTableOperations;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.mapping.MappingUtil;
import org.apache.iceberg.mapping.NameMappingParser;
import org.apache.iceberg.types.Types;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Reads tables that other engines or Iceberg's own classes wrote. */
@Tag("large")
class IcebergReadTest extends AbstractIcebergCatalogTest {
    private static final Path PUBLISHED_TABLES =
            Path.of("../../shared/data/iceberg").toAbsolutePath().normalize();
    private static final Schema SCHEMA = new Schema(
            optional(1, "id", Types.IntegerType.get()),
            optional(2, "part", Types.StringType.get()),
            optional(3, "amount", Types.DoubleType.get()));

    /** Maps the paths at which the published tables were written to their present ones. */
    @SuppressWarnings("serial")
    private static final class RelocatingFileIo implements FileIO {
        @Override
        public org.apache.iceberg.io.InputFile newInputFile(String path) {
            return org.apache.iceberg.Files.localInput(
                    path.replaceFirst("^data/persistent", PUBLISHED_TABLES.toString())
                            .replace(
                                    "/tmp/old_location/default/deletion_vectors",
                                    PUBLISHED_TABLES + "/moved_deletion_vector_path"));
        }

        @Override
        public org.apache.iceberg.io.OutputFile newOutputFile(String path) {
            throw new UnsupportedOperationException();
        }

        @Override
        public void deleteFile(String path) {
            throw new UnsupportedOperationException();
        }
    }

    private static Path getPublishedTable(String name) {
        assumeTrue(Files.isDirectory(PUBLISHED_TABLES), "the tables in " + PUBLISHED_TABLES + " are absent");
        return PUBLISHED_TABLES.resolve(name);
    }

    @ParameterizedTest
    @CsvSource({
        "add_columns_with_defaults/default.db/add_columns_with_defaults, 00003-3f1801a5-7dfb-4072-b14a-39cd12f9279b",
        "equality_deletes/warehouse/mydb/mytable, v7",
        "equality_deletes/warehouse/mydb/mytable_partitioned, v6",
        "hive_partitioned_table, v4",
        "iceberg_v1_deprecated/default/legacy_v1, v2",
        "moved_deletion_vector_path, v2",
        "null_stats/default/test_nulls, 00003-9d6a621e-8a72-4190-a880-f6ca02e32b86",
        "partition_decimal_bigint, v2",
        "partition_integer, v2",
        "partition_timestamptz/default.db/partition_timestamptz, 00001-ffeadb58-2a9e-46ba-8b4f-f363f05de68c",
        "utf8_trunc_bounds, 00001-19739cda-f528-4429-84cc-377ffdd24c75"
    })
    void readsPublishedTableAsTheReferenceDoes(String name, String version) throws IOException, SQLException {
        Path table = getPublishedTable(name);
        Table reference = new BaseTable(
                new StaticTableOperations(table + "/metadata/" + version + ".metadata.json", new RelocatingFileIo()),
                name);
        try (Connection sheaf = DriverManager.getConnection("jdbc:sheaf:")) {
            IcebergReference.assertSameRowsInEverySnapshot(reference, "'" + table + "'", sheaf);
        }
    }

    /** The reference reader ignores name mappings. */
    @Test
    void readsPublishedTablesWithNameMappings() throws SQLException {
        Path mapped = getPublishedTable("column_mapping/warehouse/default.db/my_table");
        Path renamed = getPublishedTable("name_mapping/warehouse_1/mydb/t1");
        assertThat(queryValues("FROM '" + mapped + "' ORDER BY id"))
                .containsExactly(
                        "1|Alice|25|{height=5.5, weight=130}|[85, 90]|{'email': alice@example.com, 'verified': true}",
                        "2|Bob|30|{height=6.0, weight=180}|[78, 82, 88]|{'email': bob@example.com, 'verified': false}",
                        "3|Charlie|35|{height=5.8, weight=160}|[92]|{'email': charlie@example.com, 'verified': true}");
        // The name b is mapped to the id of a column that was added after the first snapshot, whose own b is therefore
        // null.
        assertThat(queryValues("FROM iceberg_scan('" + renamed + "', snapshot_from_id = 6597550917742534971)"))
                .hasSize(10_000)
                .isEqualTo(queryValues("SELECT a, NULL FROM '" + renamed
                        + "/data/data-6c6593a3-9e37-4bc5-bc45-4d2b43d4b3dc.parquet'"));
        assertThat(queryValues("FROM '" + renamed + "'"))
                .hasSize(10_000)
                .isEqualTo(queryValues(
                        "SELECT a, b FROM '" + renamed + "/data/data-6af1f294-06df-4b0e-b9d9-beb11bb7b164.parquet'"));
    }

    /** The table's snapshot id exceeds 64 bits, so Iceberg's own parser rejects it too. */
    @Test
    void rejectsInvalidMetadataAsTheReferenceDoes() {
        Path table = getPublishedTable("equality_delete_cross_partition/warehouse/ns/t");
        assertThatThrownBy(() -> new StaticTableOperations(
                                table + "/metadata/vfinal.metadata.json", new RelocatingFileIo())
                        .current())
                .hasMessageContaining("current-snapshot-id");
        assertQueryFails("FROM '" + table + "'", "current-snapshot-id");
    }

    private Table createTable(PartitionSpec spec, Map<String, String> properties) {
        return IcebergReference.TABLES.create(
                SCHEMA, spec, properties, directory.resolve("main/t").toString());
    }

    private static DataFile appendRange(Table table, int firstId, String part) throws IOException {
        return IcebergReference.appendRows(
                table,
                FileFormat.PARQUET,
                IntStream.range(firstId, firstId + 5)
                        .mapToObj(id -> IcebergReference.createRecord(
                                table.schema(), id == 3 ? null : id, part, id == 4 ? Double.NaN : id))
                        .toList());
    }

    @Test
    void appliesDeletesOnlyToTheirPartitionsAndToEarlierRows() throws IOException, SQLException {
        Table table = createTable(PartitionSpec.unpartitioned(), Map.of());
        PartitionSpec unpartitioned = table.spec();
        Schema keySchema = table.schema().select("id");
        Function<Integer, List<Record>> toKeys = id -> List.of(IcebergReference.createRecord(keySchema, id));
        appendRange(table, 0, "a");
        table.updateSpec().addField("part").commit();
        List<DataFile> files = List.of(appendRange(table, 0, "a"), appendRange(table, 5, "a"));
        appendRange(table, 0, "b");
        IcebergReference.deleteKeys(table, table.spec(), files.getFirst().partition(), keySchema, toKeys.apply(1));
        IcebergReference.deleteKeys(table, unpartitioned, null, keySchema, toKeys.apply(null));
        appendRange(table, 0, "a");
        IcebergReference.deleteKeys(table, unpartitioned, null, keySchema, toKeys.apply(2));
        IcebergReference.deletePosition(table, files, 0);
        assertThat(queryValues("SELECT count(*), count(*) FILTER (id = 1), count(*) FILTER (id IS NULL) FROM t"))
                .containsExactly("15|3|1");

        executeSql(
                "DELETE FROM t WHERE id = 6; ALTER TABLE t SET TBLPROPERTIES ('format-version' = 3); UPDATE t SET amount = 0 WHERE id IN (4, 7)");
        assertReferenceReadsEverySnapshot("t");
        executeSql("ALTER TABLE t DROP COLUMN id");
        assertThat(queryValues("SELECT count(part) FROM t")).containsExactly("14");
        executeSql("OPTIMIZE t");
        assertThat(queryValues("SELECT count(part) FROM t")).containsExactly("14");
    }

    @Test
    void appliesEqualityDeletesThatExceedTheMemoryLimit() throws IOException, SQLException {
        executeSql(
                "CREATE TABLE t WITH ('format-version' = 2) AS SELECT CASE WHEN range % 1000 > 0 THEN {'id': range} END AS s, 'a long text that is not inlined ' || range AS name FROM range(0, 600000, 5)");
        Table table = loadTable("t");
        Schema keySchema = table.schema();
        Schema structSchema = new Schema(keySchema.findType("s").asStructType().fields());
        IcebergReference.deleteKeys(
                table,
                table.spec(),
                null,
                keySchema,
                LongStream.range(0, 300_000)
                        .mapToObj(index -> 2 * index)
                        .map(id -> IcebergReference.createRecord(
                                keySchema,
                                IcebergReference.createRecord(structSchema, id % 1000 > 0 ? id : null),
                                "a long text that is not inlined " + id))
                        .toList());
        executeSql("SET memory_limit = '24MB'");
        assertThat(queryValues("SELECT count(*), count(*) FILTER (s.id % 2 = 1) FROM t"))
                .containsExactly("60000|60000");
    }

    @Test
    void keepsNanAndMatchesColumnsById() throws IOException, SQLException {
        Table table = createTable(PartitionSpec.unpartitioned(), Map.of());
        appendRange(table, 0, "a");
        assertThat(queryValues("SELECT id FROM t WHERE amount > 100")).containsExactly("4");
        table.updateSchema()
                .deleteColumn("part")
                .renameColumn("id", "key")
                .updateColumn("id", Types.LongType.get())
                .commit();
        table.updateSchema().addColumn("part", Types.StringType.get()).commit();
        assertThat(queryRows("FROM t WHERE key = 2")).containsExactly("BIGINT|DOUBLE|VARCHAR", "2|2|NULL");
    }

    @Test
    void readsFilesWithoutFieldIdsThroughTheNameMapping() throws IOException, SQLException {
        executeSql(
                "CREATE TABLE t (id INTEGER, items STRUCT(a INTEGER, b VARCHAR)[]); COPY (SELECT [{b: 'x', a: 1}] AS items, 5 AS id, 6 AS key) TO '$/plain.parquet'");
        Table table = loadTable("t");
        table.updateProperties()
                .set(TableProperties.DEFAULT_NAME_MAPPING, NameMappingParser.toJson(MappingUtil.create(table.schema())))
                .commit();
        Path file = directory.resolve("plain.parquet");
        table.newAppend()
                .appendFile(DataFiles.builder(table.spec())
                        .withPath(file.toString())
                        .withFileSizeInBytes(Files.size(file))
                        .withRecordCount(1)
                        .build())
                .commit();
        table.updateSchema()
                .renameColumn("id", "number")
                .renameColumn("items.a", "c")
                .commit();
        assertThat(queryValues("SELECT number, items[1].c, items[1].b FROM t")).containsExactly("5|1|x");
    }

    @Test
    void refusesByNameWhatItCannotRead() throws IOException, SQLException {
        Table table = createTable(PartitionSpec.unpartitioned(), Map.of());
        IcebergReference.appendRows(
                table, FileFormat.AVRO, List.of(IcebergReference.createRecord(table.schema(), 1, "a", 1.0)));
        assertQueryFails("FROM t", "the format AVRO");
        table.updateSchema().addColumn("fixed", Types.FixedType.ofLength(2)).commit();
        List<String> files = listFiles();
        assertQueryFails("INSERT INTO t (id) VALUES (1)", "fixed[2]");
        assertThat(listFiles()).isEqualTo(files);
        assertQueryFails("FROM iceberg_scan('$/main')", "not an Iceberg table");
    }

    @ParameterizedTest
    @ValueSource(strings = {"-m0.avro", "snap-", ".puffin", "v2.metadata.json"})
    void reportsATruncatedFile(String namePart) throws IOException, SQLException {
        executeSql("CREATE TABLE t AS FROM range(10); DELETE FROM t WHERE range = 1");
        for (String name :
                listFiles().stream().filter(name -> name.contains(namePart)).toList()) {
            byte[] content = Files.readAllBytes(directory.resolve(name));
            Files.write(
                    directory.resolve(name),
                    Arrays.copyOf(content, namePart.equals(".puffin") ? 10 : content.length - 20));
        }
        try (Connection other = DriverManager.getConnection("jdbc:sheaf:")) {
            org.assertj.core.api.Assertions.assertThatThrownBy(
                            () -> DuckDbComparator.queryRows(other, substituteDirectory("FROM '$/main/t'")))
                    .hasMessageContainingAll("cannot read", directory.toString());
        }
    }

    @Test
    void readsAndChangesOnlyItsOwnFilesAfterAMove() throws IOException, SQLException {
        executeSql("CREATE TABLE t AS FROM range(10); DELETE FROM t WHERE range = 1");
        Files.move(directory.resolve("main/t"), directory.resolve("main/moved"));
        executeSql("UPDATE moved SET range = 100 WHERE range = 2");
        assertThat(queryValues("SELECT sum(range) FROM moved")).containsExactly("142");
        assertThat(queryValues("SELECT sum(range) FROM iceberg_scan('$/main/moved/metadata/v1.metadata.json')"))
                .containsExactly("45");
        assertThat(directory.resolve("main/t")).doesNotExist();
    }

    @Test
    void readsAMetadataFileOutsideItsTable() throws IOException, SQLException {
        executeSql("CREATE TABLE t AS FROM range(10)");
        Files.copy(
                directory.resolve("main/t/metadata/v1.metadata.json"), directory.resolve("main/saved.metadata.json"));
        assertThat(queryValues("SELECT sum(range) FROM iceberg_scan('$/main/saved.metadata.json')"))
                .containsExactly("45");
    }

    @Test
    void findsTheLatestVersionWithAStaleOrMissingHint() throws IOException, SQLException {
        executeSql("CREATE TABLE t AS SELECT 1 AS id; INSERT INTO t VALUES (2); INSERT INTO t VALUES (3)");
        for (String hint : List.of("1", "", "99", "../x")) {
            writeTextFile("main/t/metadata/version-hint.text", hint);
            assertThat(queryValues("SELECT sum(id) FROM t")).containsExactly("6");
        }
        Path metadata = directory.resolve("main/t/metadata");
        Files.move(metadata.resolve("v3.metadata.json"), metadata.resolve("00003-a.metadata.json"));
        assertQueryFails("INSERT INTO t VALUES (4)", "without its catalog");
        Files.copy(metadata.resolve("v2.metadata.json"), metadata.resolve("00003-b.metadata.json"));
        assertQueryFails("FROM t", "00003-a", "00003-b");
    }
}
