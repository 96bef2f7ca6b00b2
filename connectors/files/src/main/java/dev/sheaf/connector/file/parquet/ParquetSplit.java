package dev.sheaf.connector.file.parquet;

import dev.sheaf.columnar.type.Field;
import dev.sheaf.connector.Table;
import dev.sheaf.connector.file.DeleteFilter;
import dev.sheaf.connector.file.FileSplit;
import dev.sheaf.connector.file.FileTable;
import dev.sheaf.parquet.metadata.ParquetMetadata;
import dev.sheaf.parquet.metadata.ValueReadOptions;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * The row groups of a file whose midpoints lie in {@code [startOffset, endOffset)}, which is how Hadoop splits a file.
 *
 * @param constants the values of fields that are not stored in the file, by field index
 * @param deletedRowNumbers of the whole file, in ascending order
 */
@SuppressWarnings("ArrayRecordComponent") // Splits are not compared.
public record ParquetSplit(
        ParquetMetadata metadata,
        long startOffset,
        long endOffset,
        Map<Integer, @Nullable Object> constants,
        long[] deletedRowNumbers) {
    /** Strings are not validated as UTF-8, because Spark strings may contain arbitrary bytes. Spark truncates INT96. */
    public static final ValueReadOptions READ_OPTIONS = new ValueReadOptions(
                    ValueReadOptions.Utf8Policy.UNCHECKED, ValueReadOptions.WideDecimalPolicy.DECIMAL)
            .withNanoseconds(/* truncates= */ true, /* int96AsNanos= */ false);

    /**
     * Creates one table from {@code splits}.
     *
     * @param storedFieldCount how many of the leading fields are resolved in the files, by case-insensitive name
     * @param rowNumberFieldIndex the one of those that numbers the rows of each file instead, or -1
     * @param pruningEnabled whether statistics, Bloom filters, page indexes and dictionaries may be used for pruning
     */
    public static Table createTable(
            String name,
            List<Field> fields,
            int storedFieldCount,
            int rowNumberFieldIndex,
            List<ParquetSplit> splits,
            boolean pruningEnabled) {
        List<FileSplit> fileSplits = new ArrayList<>();
        for (ParquetSplit split : splits) {
            fileSplits.add(FileSplit.of(fileSplits.size(), split.constants)
                    .withRange(split.startOffset, split.endOffset)
                    .withDeleteFilter(split.createDeleteFilter()));
        }
        ParquetFormatReader reader = ParquetFormatReader.withSchema(
                fields.subList(0, storedFieldCount),
                fileIndexes -> fileIndexes.stream()
                        .map(fileIndex -> splits.get(fileIndex).metadata)
                        .toList());
        if (rowNumberFieldIndex >= 0) {
            reader.setRowNumberField(rowNumberFieldIndex);
        }
        return FileTable.fromSplits(name, fields, fileSplits, reader, pruningEnabled);
    }

    /** Leaves out the deleted rows of other splits, so that the table's row count is exact. */
    private DeleteFilter createDeleteFilter() {
        if (deletedRowNumbers.length == 0) {
            return DeleteFilter.NONE;
        }
        long[] rowNumbers = IntStream.range(0, metadata.getRowGroupCount())
                .filter(rowGroup -> metadata.getMidpointOffset(rowGroup) >= startOffset
                        && metadata.getMidpointOffset(rowGroup) < endOffset)
                .boxed()
                .flatMapToLong(rowGroup -> Arrays.stream(
                        deletedRowNumbers,
                        countDeletedRowsBefore(metadata.getFirstRow(rowGroup)),
                        countDeletedRowsBefore(metadata.getFirstRow(rowGroup + 1))))
                .toArray();
        return new DeleteFilter(rowNumbers.length, () -> rowNumbers);
    }

    private int countDeletedRowsBefore(long rowNumber) {
        int index = Arrays.binarySearch(deletedRowNumbers, rowNumber);
        return index >= 0 ? index : ~index;
    }
}
