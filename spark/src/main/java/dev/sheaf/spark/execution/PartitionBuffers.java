package dev.sheaf.spark.execution;

import dev.sheaf.columnar.Batch;
import dev.sheaf.columnar.Bitmaps;
import dev.sheaf.columnar.Column;
import dev.sheaf.columnar.Columns;
import dev.sheaf.columnar.Gather;
import dev.sheaf.columnar.SelectionVectors;
import dev.sheaf.columnar.StringViews;
import dev.sheaf.columnar.memory.Allocator;
import dev.sheaf.columnar.memory.ArenaAllocator;
import dev.sheaf.columnar.memory.Buffer;
import dev.sheaf.columnar.memory.Memory;
import dev.sheaf.columnar.type.PhysicalType;
import dev.sheaf.columnar.type.Type;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Buffers rows until their partition has a full block. Each column is one buffer with {@code capacity} slots per
 * partition, so a value is copied once and there is one sequential write stream per partition. A nested column is instead
 * appended to a {@link GrowableColumn} in input order, and its slots hold row indexes in that.
 */
final class PartitionBuffers {
    private final int capacity;
    private final int[] rowCounts;
    private final Column.Flat[] columns;
    private final Map<Integer, GrowableColumn> nestedColumns = new HashMap<>();
    private final boolean[] hasNulls;
    private final ArenaAllocator stringArena;
    private final ArenaAllocator outputArena;
    private Buffer targetIndexes;
    private long bufferedRowCount;
    private long variableBytes;

    /** @param budgetBytes the approximate total size of the buffers, excluding {@link #getVariableBytes} */
    PartitionBuffers(List<Type> types, int partitionCount, long budgetBytes, Allocator allocator) {
        List<PhysicalType> layouts = types.stream()
                .map(type -> type.layout().isNested() ? PhysicalType.I32 : type.layout())
                .toList();
        long rowWidth = 1L + layouts.stream().mapToInt(PhysicalType::getWidth).sum();
        // An odd number of bitmap words, so that the partitions do not all map to the same cache sets.
        capacity =
                64 * ((int) Math.min(budgetBytes / rowWidth / partitionCount / 64, Batch.DEFAULT_ROW_COUNT / 64) | 1);
        int rowCount = Columns.checkRowCount((long) capacity * partitionCount);
        rowCounts = new int[partitionCount];
        ArenaAllocator arena = allocator.region();
        columns = layouts.stream()
                .map(layout -> new Column.Flat(
                        layout,
                        arena.allocate(layout.getByteCount(rowCount)),
                        Bitmaps.allocateFilled(rowCount, true, arena)))
                .toArray(Column.Flat[]::new);
        for (int c = 0; c < columns.length; c++) {
            if (types.get(c).layout().isNested()) {
                nestedColumns.put(c, new GrowableColumn(types.get(c), allocator));
            }
        }
        hasNulls = new boolean[columns.length];
        stringArena = allocator.region();
        outputArena = allocator.region();
        targetIndexes = allocator.allocate(0);
    }

    int getRowCount(int partition) {
        return rowCounts[partition];
    }

    boolean isFull(int partition) {
        return rowCounts[partition] == capacity;
    }

    boolean isEmpty() {
        return bufferedRowCount == 0;
    }

    /** The size of the nested values and the non-inlined string data, which are freed only when all partitions are empty. */
    long getVariableBytes() {
        return bufferedRowCount == 0 ? 0 : variableBytes;
    }

    /**
     * Adds the rows of {@code batch}, whose columns must be flat, starting at {@code from} until a partition is full.
     * Returns the index of the first row not added.
     */
    int add(Batch batch, long partitionIdsAddress, int from) {
        if (bufferedRowCount == 0) {
            stringArena.reset();
            nestedColumns.values().forEach(GrowableColumn::clear);
            variableBytes = 0;
        }
        targetIndexes = targetIndexes.ensureCapacity(4L * batch.rowCount(), 0);
        int to = assignTargetIndexes(partitionIdsAddress, from, batch.rowCount());
        bufferedRowCount += to - from;
        for (int c = 0; c < columns.length; c++) {
            Column.Flat source = batch.getColumn(c).base();
            long targetAddress = columns[c].valuesAddress();
            if (nestedColumns.get(c) instanceof GrowableColumn nested) {
                addNested(source, nested, targetAddress, from, to);
                continue;
            }
            if (source.layout() == PhysicalType.BIT) {
                scatterBits(source.valuesAddress(), targetAddress, from, to);
            } else {
                int width = source.layout().getWidth();
                Gather.scatter(
                        width,
                        source.valuesAddress() + (long) width * from,
                        targetIndexes.getAddress() + 4L * from,
                        targetAddress,
                        to - from);
            }
            if (source.layout() == PhysicalType.STRING) {
                retainStrings(source.valuesAddress(), targetAddress, from, to);
            }
            if (source.mayHaveNulls()) {
                markNulls(source.validityAddress(), c, from, to);
            }
        }
        return to;
    }

    private void addNested(Column.Flat source, GrowableColumn nested, long targetAddress, int from, int to) {
        int count = to - from;
        outputArena.reset();
        long rowsAddress = SelectionVectors.createSequence(nested.getRowCount(), count, outputArena);
        Gather.scatter(4, rowsAddress, targetIndexes.getAddress() + 4L * from, targetAddress, count);
        variableBytes +=
                nested.append(Columns.slice(source, from, count, outputArena), count, stringArena, outputArena);
    }

    private int assignTargetIndexes(long partitionIdsAddress, int from, int rowCount) {
        long targetIndexesAddress = targetIndexes.getAddress();
        for (int row = from; row < rowCount; row++) {
            int partition = Memory.getInt(partitionIdsAddress, row);
            int count = rowCounts[partition]++;
            Memory.setInt(targetIndexesAddress, row, partition * capacity + count);
            if (count + 1 == capacity) {
                return row + 1;
            }
        }
        return rowCount;
    }

    private void scatterBits(long sourceAddress, long targetAddress, int from, int to) {
        for (int row = from; row < to; row++) {
            int targetIndex = Memory.getInt(targetIndexes.getAddress(), row);
            Memory.setLong(
                    targetAddress,
                    targetIndex >>> 6,
                    (Memory.getLong(targetAddress, targetIndex >>> 6) & ~(1L << targetIndex))
                            | Bitmaps.getBit(sourceAddress, row) << targetIndex);
        }
    }

    private void retainStrings(long sourceAddress, long targetAddress, int from, int to) {
        for (int row = from; row < to; row++) {
            if (StringViews.getLength(sourceAddress, row) > StringViews.INLINE_BYTES) {
                StringViews.retain(targetAddress, Memory.getInt(targetIndexes.getAddress(), row), stringArena);
                variableBytes += StringViews.getLength(sourceAddress, row);
            }
        }
    }

    private void markNulls(long validityAddress, int column, int from, int to) {
        for (int row = from; row < to; row++) {
            if (!Bitmaps.get(validityAddress, row)) {
                Bitmaps.clear(columns[column].validityAddress(), Memory.getInt(targetIndexes.getAddress(), row));
                hasNulls[column] = true;
            }
        }
    }

    /**
     * Removes and returns the rows of {@code partition}. They are valid until the next call of this method or
     * {@link #add}.
     */
    Batch drainPartition(int partition) {
        int rowCount = rowCounts[partition];
        rowCounts[partition] = 0;
        bufferedRowCount -= rowCount;
        outputArena.reset();
        List<Column> slices = new ArrayList<>();
        for (int c = 0; c < columns.length; c++) {
            Column.Flat slice = Columns.slice(columns[c], partition * capacity, rowCount, outputArena);
            long validityAddress = 0;
            if (hasNulls[c]) {
                validityAddress = Bitmaps.allocate(rowCount, outputArena);
                Memory.copy(slice.validityAddress(), validityAddress, PhysicalType.BIT.getByteCount(rowCount));
                Memory.fill(slice.validityAddress(), PhysicalType.BIT.getByteCount(rowCount), 0xFF);
            }
            slices.add(
                    nestedColumns.get(c) instanceof GrowableColumn nested
                            ? Gather.gatherRows(nested.toColumn(), slice.valuesAddress(), rowCount, outputArena)
                            : slice.withValidity(validityAddress));
        }
        return new Batch(rowCount, slices, 0);
    }
}
