package dev.sheaf.connector.file;

import dev.sheaf.columnar.Batch;
import dev.sheaf.columnar.Column;
import dev.sheaf.columnar.ScalarValues;
import dev.sheaf.columnar.memory.ArenaAllocator;
import dev.sheaf.columnar.memory.Memory;
import dev.sheaf.connector.ScanRequest;
import dev.sheaf.operators.Source;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Iterator;
import java.util.List;

/** Adds partition values and filters to the batches of a {@link SequentialFormatReader}. */
final class SequentialSplitReader implements SplitReader {
    private final SequentialFormatReader reader;
    private final FileTableSchema schema;
    private final List<FileSplit> splits;
    private final int[] fileIndexes;

    SequentialSplitReader(SequentialFormatReader reader, FileTableSchema schema, List<FileSplit> splits) {
        this.reader = reader;
        this.schema = schema;
        this.splits = splits;
        fileIndexes = new int[splits.size()];
        for (int i = 0; i < fileIndexes.length; i++) {
            FileSplit split = splits.get(i);
            if (!split.coversEntireFile() || split.deleteFilter().deletedRowCount() > 0) {
                throw new IllegalArgumentException("split " + i + " has a byte range or deleted rows: " + split);
            }
            fileIndexes[i] = split.fileIndex();
        }
    }

    @Override
    public long getRowCount() {
        return reader.estimateRowCount(fileIndexes);
    }

    @Override
    public boolean isRowCountExact() {
        return false;
    }

    @Override
    public Source scan(ScanRequest request) {
        List<Integer> fieldIndexes = request.spec().fieldIndexes();
        Source source = reader.scan(
                fileIndexes,
                fieldIndexes.stream()
                        .filter(fieldIndex -> !schema.isPartitionField(fieldIndex))
                        .mapToInt(Integer::intValue)
                        .toArray(),
                request.context(),
                request.allocator(),
                request.counters().apply(ScanRequest.BYTES_READ));
        return request.applyFiltersAndProjection(source.addOperator(input -> {
            ArenaAllocator arena = request.allocator().region();
            return input.map(batch -> addPartitionValues(batch, fieldIndexes, arena));
        }));
    }

    private Batch addPartitionValues(Batch batch, List<Integer> fieldIndexes, ArenaAllocator arena) {
        arena.reset();
        int fileIndex = Memory.getInt(batch.columns().getLast().base().valuesAddress(), 0);
        FileSplit split = splits.get(Arrays.binarySearch(fileIndexes, fileIndex));
        Iterator<Column> storedColumns = batch.columns().iterator();
        List<Column> columns = new ArrayList<>(fieldIndexes.size());
        for (int fieldIndex : fieldIndexes) {
            columns.add(
                    schema.isPartitionField(fieldIndex)
                            ? ScalarValues.toConstantColumn(
                                    schema.fields().get(fieldIndex).type(),
                                    split.partitionValues().get(fieldIndex),
                                    arena)
                            : storedColumns.next());
        }
        return batch.withColumns(columns);
    }
}
