package dev.sheaf.connector.file;

import dev.sheaf.columnar.Batch;
import dev.sheaf.columnar.Column;
import dev.sheaf.columnar.ScalarValues;
import dev.sheaf.columnar.memory.Allocator;
import dev.sheaf.columnar.memory.ArenaAllocator;
import dev.sheaf.columnar.type.Type;
import dev.sheaf.operators.ExecutionContext;
import dev.sheaf.operators.Source;
import java.util.List;
import java.util.concurrent.atomic.LongAdder;
import java.util.stream.Stream;

/**
 * A reader that returns every row of each file that it scans. Partition values and filters are applied to its batches
 * afterwards. It supports only splits of whole files without deleted rows.
 */
public interface SequentialFormatReader extends FormatReader {
    long estimateRowCount(int[] fileIndexes);

    /**
     * Whether the schema was inferred from a sample at the start of each file. A scan then fails with a {@code DATA}
     * error at the first value that the schema cannot represent exactly.
     */
    default boolean isSchemaSampled() {
        return false;
    }

    /**
     * Scans the fields {@code fieldIndexes} of the files {@code fileIndexes}, which are in ascending order. Each batch
     * must be created by {@link #createBatch}.
     */
    Source scan(
            int[] fileIndexes, int[] fieldIndexes, ExecutionContext context, Allocator allocator, LongAdder bytesRead);

    @Override
    default SplitReader createSplitReader(FileTableSchema schema, List<FileSplit> splits, boolean pruningEnabled) {
        return new SequentialSplitReader(this, schema, splits);
    }

    /** Creates a batch of {@code columns} followed by a constant column with {@code fileIndex}. */
    static Batch createBatch(List<Column> columns, int rowCount, int fileIndex, long ordinal, ArenaAllocator arena) {
        return new Batch(
                rowCount,
                Stream.concat(
                                columns.stream(),
                                Stream.of(
                                        ScalarValues.toConstantColumn(Type.Primitive.INTEGER, (long) fileIndex, arena)))
                        .toList(),
                ordinal);
    }
}
