package dev.sheaf.connector.memory;

import dev.sheaf.columnar.Batch;
import dev.sheaf.columnar.Column;
import dev.sheaf.columnar.Columns;
import dev.sheaf.columnar.Gather;
import dev.sheaf.columnar.ScalarValues;
import dev.sheaf.columnar.SelectionVectors;
import dev.sheaf.columnar.memory.ArenaAllocator;
import dev.sheaf.columnar.memory.Memory;
import dev.sheaf.columnar.statistics.ColumnStatistics;
import dev.sheaf.columnar.type.Type;
import java.util.Arrays;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * An immutable range of a table's rows: a base block, and a delta of the few rows deleted or updated since it was written.
 * A position is a row index in the base block, so positions include deleted rows.
 */
final class Segment {
    static final int MAX_ROW_COUNT = 1 << 16;

    private static final int[] NO_POSITIONS = {};

    private final ColumnBlock base;

    /** Ascending. */
    private final int[] deletedPositions;

    /** Ascending. Row {@code i} of {@link #updates} replaces the row at {@code updatedPositions[i]}. */
    private final int[] updatedPositions;

    private final @Nullable ColumnBlock updates;

    /** The columns in which {@link #updates} can differ from {@link #base}. */
    private final Set<Integer> updatedColumns;

    Segment(ColumnBlock base) {
        this(base, NO_POSITIONS, NO_POSITIONS, null, Set.of());
    }

    private Segment(
            ColumnBlock base,
            int[] deletedPositions,
            int[] updatedPositions,
            @Nullable ColumnBlock updates,
            Set<Integer> updatedColumns) {
        this.base = base;
        this.deletedPositions = deletedPositions;
        this.updatedPositions = updatedPositions;
        this.updates = updates;
        this.updatedColumns = updatedColumns;
    }

    int getPositionCount() {
        return base.getRowCount();
    }

    int getRowCount() {
        return base.getRowCount() - deletedPositions.length;
    }

    void forEachBlock(Consumer<ColumnBlock> action) {
        action.accept(base);
        if (updates != null) {
            action.accept(updates);
        }
    }

    /** Each change copies the delta, and a full delta causes a rewrite. A limit of the square root balances the two costs. */
    boolean hasDeltaCapacity(int changeCount) {
        long deltaSize = (long) deletedPositions.length + updatedPositions.length + changeCount;
        return deltaSize * deltaSize < base.getRowCount();
    }

    Segment withDeletes(Collection<Integer> positions) {
        return new Segment(
                base, mergePositions(deletedPositions, positions), updatedPositions, updates, updatedColumns);
    }

    /** The positions that {@link #withUpdates} needs rows for, in order to update {@code positions}. */
    int[] getUpdatedPositionsWith(Collection<Integer> positions) {
        return mergePositions(updatedPositions, positions);
    }

    Segment withUpdates(int[] positions, ColumnBlock rows, List<Integer> columns) {
        Set<Integer> allColumns = new HashSet<>(updatedColumns);
        allColumns.addAll(columns);
        return new Segment(base, deletedPositions, positions, rows, allColumns);
    }

    private static int[] mergePositions(int[] existing, Collection<Integer> added) {
        int[] merged = Arrays.copyOf(existing, existing.length + added.size());
        int count = existing.length;
        for (int position : added) {
            if (Arrays.binarySearch(existing, position) < 0) {
                merged[count++] = position;
            }
        }
        Arrays.sort(merged, 0, count);
        return Arrays.copyOf(merged, count);
    }

    /** With a delta, the bounds enclose the values but need not be among them. */
    ColumnStatistics getStatistics(int field) {
        ColumnStatistics stored = base.getStatistics(field);
        if (updates != null && updatedColumns.contains(field)) {
            stored = stored.union(updates.getStatistics(field));
        } else if (deletedPositions.length == 0) {
            return stored;
        }
        long nullCount = stored.isAllNull() ? getRowCount() : stored.nullCount() == 0 ? 0 : -1;
        return new ColumnStatistics(getRowCount(), stored.min(), stored.max(), false, nullCount, 0);
    }

    /** The positions in {@code [from, to)} that are not deleted, or null if that is all of them and none is updated. */
    int @Nullable [] selectPositions(int from, int to) {
        int deleted = findLowerBound(deletedPositions, from);
        int deletedCount = findLowerBound(deletedPositions, to) - deleted;
        if (deletedCount == 0 && findLowerBound(updatedPositions, from) == findLowerBound(updatedPositions, to)) {
            return null;
        }
        int[] positions = new int[to - from - deletedCount];
        for (int position = from, count = 0; position < to; position++) {
            if (deleted < deletedPositions.length && deletedPositions[deleted] == position) {
                deleted++;
            } else {
                positions[count++] = position;
            }
        }
        return positions;
    }

    private static int findLowerBound(int[] positions, int position) {
        int index = Arrays.binarySearch(positions, position);
        return index >= 0 ? index : -index - 1;
    }

    /** Reads a range for which {@link #selectPositions} returned null. */
    Column readRange(int field, int from, int count, ArenaAllocator arena) {
        return Columns.slice(base.getBatch().getColumn(field), from, count, arena);
    }

    /** Reads the current values at one or more ascending {@code positions}. */
    Column.Flat readColumn(int field, int[] positions, ArenaAllocator arena) {
        int count = positions.length;
        Column.Flat stored = base.getBatch().getColumn(field).base();
        Column.Flat values = positions[count - 1] - positions[0] == count - 1
                ? Columns.slice(stored, positions[0], count, arena)
                : Gather.gatherRows(stored, copyIndexes(positions, arena), count, arena);
        if (updates == null || !updatedColumns.contains(field)) {
            return values;
        }
        int first = findLowerBound(updatedPositions, positions[0]);
        int updateCount = findLowerBound(updatedPositions, positions[count - 1] + 1) - first;
        if (updateCount == 0) {
            return values;
        }
        long indexesAddress = SelectionVectors.createSequence(0, count, arena);
        for (int update = 0; update < updateCount; update++) {
            int index = Arrays.binarySearch(positions, updatedPositions[first + update]);
            if (index >= 0) {
                Memory.setInt(indexesAddress, index, count + update);
            }
        }
        Column.Flat newValues =
                Columns.slice(updates.getBatch().getColumn(field).base(), first, updateCount, arena);
        return Gather.gatherRows(
                Columns.concat(List.of(values, newValues), new int[] {count, updateCount}, arena),
                indexesAddress,
                count,
                arena);
    }

    static long copyIndexes(int[] indexes, ArenaAllocator arena) {
        long address = SelectionVectors.allocate(indexes.length, arena);
        for (int i = 0; i < indexes.length; i++) {
            Memory.setInt(address, i, indexes[i]);
        }
        return address;
    }

    /** Reads all columns at {@code positions}. Null stands for all positions of a segment that has no delta. */
    Batch readRows(int @Nullable [] positions, ArenaAllocator arena) {
        return positions == null
                ? base.getBatch()
                : new Batch(
                        positions.length,
                        IntStream.range(0, base.getBatch().columns().size())
                                .<Column>mapToObj(field -> readColumn(field, positions, arena))
                                .toList(),
                        0);
    }

    Batch readAllRows(ArenaAllocator arena) {
        return readRows(selectPositions(0, getPositionCount()), arena);
    }

    @Nullable
    Object getValue(int field, Type type, int position) {
        int update = Arrays.binarySearch(updatedPositions, position);
        return updates != null && update >= 0
                ? ScalarValues.get(type, updates.getBatch().getColumn(field), update)
                : ScalarValues.get(type, base.getBatch().getColumn(field), position);
    }

    /** See {@link BlockHashIndex#prepareForScan}. */
    boolean prepareIndexForScan(List<Integer> keyColumns) {
        return base.getIndex(keyColumns).prepareForScan();
    }

    /** Passes the position of each row whose {@code keyColumns} equal {@code key} to {@code visitor}, until that returns false. */
    boolean visitMatches(List<Integer> keyColumns, List<?> key, IntPredicate visitor) {
        IntPredicate skipDeleted =
                position -> Arrays.binarySearch(deletedPositions, position) >= 0 || visitor.test(position);
        BlockHashIndex index = base.getIndex(keyColumns);
        if (updates == null || keyColumns.stream().noneMatch(updatedColumns::contains)) {
            return index.visitMatches(key, skipDeleted);
        }
        return index.visitMatches(key, row -> Arrays.binarySearch(updatedPositions, row) >= 0 || skipDeleted.test(row))
                && updates.getIndex(keyColumns).visitMatches(key, row -> skipDeleted.test(updatedPositions[row]));
    }
}
