package dev.sheaf.connector.file;

import dev.sheaf.columnar.statistics.ColumnStatistics;
import java.util.Map;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;

/**
 * A data file of a {@link FileTable}, or a byte range of one.
 *
 * @param fileIndex the index of the file among those of the table's {@link FormatReader}
 * @param startOffset with {@code endOffset}, the byte range that contains the midpoints of this split's row groups
 * @param partitionValues the values of the fields that are not read from the file, by field index, in the
 *     representation of {@code ScalarValues}
 * @param statistics by field index, the statistics that are available without opening the file, or null if there are
 *     none
 */
public record FileSplit(
        int fileIndex,
        long startOffset,
        long endOffset,
        Map<Integer, @Nullable Object> partitionValues,
        @Nullable IntFunction<ColumnStatistics> statistics,
        DeleteFilter deleteFilter) {
    /** Creates a split of a whole file, without statistics or deleted rows. */
    public static FileSplit of(int fileIndex, Map<Integer, @Nullable Object> partitionValues) {
        return new FileSplit(fileIndex, 0, Long.MAX_VALUE, partitionValues, null, DeleteFilter.NONE);
    }

    public FileSplit withRange(long newStartOffset, long newEndOffset) {
        return new FileSplit(fileIndex, newStartOffset, newEndOffset, partitionValues, statistics, deleteFilter);
    }

    public FileSplit withStatistics(IntFunction<ColumnStatistics> newStatistics) {
        return new FileSplit(fileIndex, startOffset, endOffset, partitionValues, newStatistics, deleteFilter);
    }

    public FileSplit withDeleteFilter(DeleteFilter newDeleteFilter) {
        return new FileSplit(fileIndex, startOffset, endOffset, partitionValues, statistics, newDeleteFilter);
    }

    public boolean coversEntireFile() {
        return startOffset == 0 && endOffset == Long.MAX_VALUE;
    }

    ColumnStatistics getStatistics(int fieldIndex) {
        if (partitionValues.containsKey(fieldIndex)) {
            return ColumnStatistics.ofConstant(1, partitionValues.get(fieldIndex));
        }
        return statistics == null ? ColumnStatistics.ofUnknown(1) : statistics.apply(fieldIndex);
    }
}
