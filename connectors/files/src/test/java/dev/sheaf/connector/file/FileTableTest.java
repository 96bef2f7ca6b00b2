package dev.sheaf.connector.file;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sheaf.columnar.statistics.ColumnStatistics;
import dev.sheaf.columnar.type.ByteString;
import dev.sheaf.columnar.type.Field;
import dev.sheaf.columnar.type.Type;
import dev.sheaf.connector.ScanSpec;
import dev.sheaf.connector.Table;
import dev.sheaf.connector.file.arrow.ArrowFormat;
import dev.sheaf.connector.file.csv.CsvFormat;
import dev.sheaf.connector.file.json.JsonFormat;
import dev.sheaf.connector.file.parquet.ParquetFormat;
import dev.sheaf.connector.file.parquet.ParquetFormatReader;
import dev.sheaf.expression.Comparison;
import dev.sheaf.expression.Expr;
import dev.sheaf.parquet.metadata.ParquetMetadata;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class FileTableTest extends AbstractFileFormatTest {
    private static final List<Field> FIELDS = List.of(new Field("id", Type.Primitive.BIGINT));
    private static final Field PART = new Field("part", Type.Primitive.BIGINT);

    static List<FileFormat> listFormats() {
        return List.of(new ParquetFormat(), new CsvFormat(), new JsonFormat(), new ArrowFormat());
    }

    private Path getPath(FileFormat format, int fileIndex) {
        return directory.resolve(fileIndex + "." + format.getName());
    }

    /** Returns a builder over three files of two rows each, with the ids 10 to 15. */
    private FileTableBuilder createBuilder(FileFormat format) throws IOException {
        Path[] paths = new Path[3];
        for (int i = 0; i < paths.length; i++) {
            paths[i] = writeFile(
                    format,
                    i + "." + format.getName(),
                    FIELDS,
                    List.of(List.of(createRow(10 + 2 * i), createRow(11 + 2 * i))));
        }
        return new FileTableBuilder(openReader(format, Map.of(), false, paths), paths.length);
    }

    private Table createPartitionedTable(FileFormat format, boolean pruningEnabled) throws IOException {
        FileTableBuilder builder = createBuilder(format);
        builder.addPartitionColumn(new PartitionColumn(PART, createRow(1, 2, null), true));
        return builder.build("t", pruningEnabled);
    }

    private static ScanSpec createEqualitySpec(Table table, int fieldIndex, Object value) {
        return createScanSpec(
                table,
                symbols -> List.of(new Expr.Compare(
                        Comparison.EQUAL,
                        symbols.get(fieldIndex),
                        new Expr.Literal(symbols.get(fieldIndex).type(), value))));
    }

    @ParameterizedTest
    @MethodSource("listFormats")
    void doesNotOpenPrunedPartitions(FileFormat format) throws IOException {
        Table table = createPartitionedTable(format, true);
        Files.delete(getPath(format, 0));
        Files.delete(getPath(format, 2));
        ScanSpec spec = createEqualitySpec(table, 1, 2L);
        Table pruned = table.prunePartitions(spec);

        assertThat(pruned.getName()).isEqualTo("t (1 of 3 files)");
        assertThat(pruned.getRowCount()).isEqualTo(2);
        assertThat(readRows(pruned, spec)).containsExactly(createRow(12, 2), createRow(13, 2));
        assertThatThrownBy(() -> readRows(table)).hasMessageContaining("0." + format.getName());
    }

    @ParameterizedTest
    @MethodSource("listFormats")
    void prunesByNullPartitionValue(FileFormat format) throws IOException {
        Table table = createPartitionedTable(format, true);
        ScanSpec spec = createScanSpec(table, symbols -> List.of(new Expr.IsNull(symbols.get(1))));
        Table pruned = table.prunePartitions(spec);

        assertThat(pruned.getName()).isEqualTo("t (1 of 3 files)");
        assertThat(readRows(pruned, spec)).containsExactly(createRow(14, null), createRow(15, null));
    }

    @ParameterizedTest
    @MethodSource("listFormats")
    void prunesAllPartitions(FileFormat format) throws IOException {
        Table table = createPartitionedTable(format, true);
        ScanSpec spec = createEqualitySpec(table, 1, 3L);
        Table pruned = table.prunePartitions(spec);

        assertThat(pruned.getRowCount()).isZero();
        assertThat(readRows(pruned, spec)).isEmpty();
    }

    @ParameterizedTest
    @MethodSource("listFormats")
    void prunesByFilename(FileFormat format) throws IOException {
        FileTableBuilder builder = createBuilder(format);
        builder.addFilenameColumn("filename", List.of("a", "b", "c"));
        Table table = builder.build("t", true);

        assertThat(readRows(table.prunePartitions(createEqualitySpec(table, 1, ByteString.fromUtf8("c")))))
                .containsExactly(createRow(14, "c"), createRow(15, "c"));
    }

    @ParameterizedTest
    @MethodSource("listFormats")
    void keepsAllSplitsForFilterOnStoredColumn(FileFormat format) throws IOException {
        Table table = createPartitionedTable(format, true);
        ScanSpec spec = createEqualitySpec(table, 0, 11L);

        assertThat(table.prunePartitions(spec)).isSameAs(table);
        assertThat(readRows(table, spec)).containsExactly(createRow(11, 1));
    }

    @ParameterizedTest
    @MethodSource("listFormats")
    void overridesStoredColumnWithPartitionKey(FileFormat format) throws IOException {
        FileTableBuilder builder = createBuilder(format);
        builder.addPartitionColumn(
                new PartitionColumn(new Field("ID", Type.Primitive.VARCHAR), createRow("a", "b", "c"), true));
        Table table = builder.build("t", true);

        assertThat(describeFields(table.getFields())).containsExactly("id VARCHAR");
        assertThat(readRows(table.prunePartitions(createEqualitySpec(table, 0, ByteString.fromUtf8("b")))))
                .containsExactly(createRow("b"), createRow("b"));
    }

    @Test
    void keepsAllSplitsIfPruningIsDisabled() throws IOException {
        Table table = createPartitionedTable(new CsvFormat(), false);
        assertThat(table.prunePartitions(createEqualitySpec(table, 1, 2L))).isSameAs(table);
    }

    @Test
    void equalsTablePrunedToSameSplits() throws IOException {
        Table table = createPartitionedTable(new CsvFormat(), true);
        assertThat(table.prunePartitions(createEqualitySpec(table, 1, 2L)))
                .isEqualTo(table.prunePartitions(createEqualitySpec(table, 1, 2L)))
                .isNotEqualTo(table.prunePartitions(createEqualitySpec(table, 1, 1L)));
    }

    @Test
    void rejectsDuplicatePathColumn() throws IOException {
        FileTableBuilder builder = createBuilder(new CsvFormat());
        builder.addFilenameColumn("filename", List.of("a", "b", "c"));
        PartitionColumn column =
                new PartitionColumn(new Field("FileName", Type.Primitive.BIGINT), createRow(1, 2, 3), true);
        assertThatThrownBy(() -> builder.addPartitionColumn(column)).hasMessageContaining("\"FileName\" already");
    }

    @Test
    void prunesBySplitStatisticsAndAppliesDeleteFilter() throws IOException {
        Path path = writeFile(
                new ParquetFormat(), "a.parquet", FIELDS, List.of(List.of(createRow(7), createRow(8), createRow(9))));
        List<Integer> openedFileIndexes = new ArrayList<>();
        FormatReader reader = ParquetFormatReader.withSchema(
                FIELDS,
                fileIndex -> {
                    openedFileIndexes.add(fileIndex);
                    return ParquetMetadata.read(toInputFile(path));
                },
                context);
        List<FileSplit> splits = List.of(
                FileSplit.of(0, Map.of(1, 100L)).withStatistics(_ -> new ColumnStatistics(3, 1L, 3L, false, 0, 0)),
                FileSplit.of(1, Map.of(1, 200L))
                        .withStatistics(_ -> new ColumnStatistics(3, 7L, 9L, false, 0, 0))
                        .withDeleteFilter(new DeleteFilter(1, () -> new long[] {1})));
        Table table = FileTable.fromSplits("t", List.of(FIELDS.getFirst(), PART), splits, reader, true);
        Table pruned = table.prunePartitions(createEqualitySpec(table, 0, 9L));

        assertThat(pruned.getRowCount()).isEqualTo(2);
        assertThat(readRows(pruned)).containsExactly(createRow(7, 200), createRow(9, 200));
        assertThat(openedFileIndexes).containsExactly(1);
    }
}
