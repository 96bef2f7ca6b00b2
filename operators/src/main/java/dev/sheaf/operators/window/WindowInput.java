package dev.sheaf.operators.window;

import dev.sheaf.columnar.Batch;
import dev.sheaf.columnar.Bitmaps;
import dev.sheaf.columnar.Column;
import dev.sheaf.columnar.Columns;
import dev.sheaf.columnar.Gather;
import dev.sheaf.columnar.IntegerRange;
import dev.sheaf.columnar.ScalarValues;
import dev.sheaf.columnar.SortKeyEncoder;
import dev.sheaf.columnar.memory.Allocator;
import dev.sheaf.columnar.memory.ArenaAllocator;
import dev.sheaf.columnar.memory.Memory;
import dev.sheaf.columnar.sort.SortPermutation;
import dev.sheaf.columnar.type.PhysicalType;
import dev.sheaf.expression.Expr;
import dev.sheaf.expression.Symbol;
import dev.sheaf.operators.ExecutionContext;
import dev.sheaf.operators.sort.BatchSorter;
import dev.sheaf.operators.sort.SortKey;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/** The input of a window, ordered by partition and sort keys. A position is a row's index in that order. */
final class WindowInput {
    private final Batch batch;
    private final List<Symbol> inputSymbols;
    private final List<SortKey> sortKeys;
    private final SortPermutation permutation;
    private final ExecutionContext context;
    private final Allocator allocator;
    private final ArenaAllocator arena;
    private final PartitionBoundaries partitions;
    private @Nullable PartitionBoundaries peers;

    /** Whether the input is in the window's order, as a log is by time. The sort is stable, so it then needs only the partition's keys. */
    private final boolean presorted;

    WindowInput(
            Batch batch,
            List<Symbol> inputSymbols,
            List<Symbol> partitionKeys,
            List<SortKey> sortKeys,
            ExecutionContext context,
            Allocator allocator) {
        this.batch = batch;
        this.inputSymbols = inputSymbols;
        this.sortKeys = sortKeys;
        this.context = context;
        this.allocator = allocator;
        arena = allocator.region();
        presorted = sortKeys.size() == 1
                && !sortKeys.getFirst().descending()
                && isAscending(getColumn(sortKeys.getFirst().symbol()).base());
        permutation = BatchSorter.sort(
                batch,
                inputSymbols,
                WindowOperator.createSortKeys(partitionKeys, presorted ? List.of() : sortKeys),
                partitionKeys.size(),
                context,
                allocator);
        partitions = new PartitionBoundaries(
                permutation.getBoundaryFlagsAddress(),
                batch.rowCount(),
                SortPermutation.NEW_PARTITION,
                context,
                allocator);
    }

    private boolean isAscending(Column.Flat key) {
        if (key.layout() != PhysicalType.I64 && key.layout() != PhysicalType.I32) {
            return false;
        }
        AtomicBoolean ascending = new AtomicBoolean(
                !key.mayHaveNulls() || Bitmaps.countSetBits(key.validityAddress(), getRowCount()) == getRowCount());
        context.forEachRange(getRowCount(), (_, from, to) -> {
            if (ascending.get()
                    && !IntegerRange.isNonDecreasing(key.layout(), key.valuesAddress(), Math.max(from - 1, 0), to)) {
                ascending.set(false);
            }
        });
        return ascending.get();
    }

    /** The sort omitted the presorted key, so its peer boundaries are marked here. */
    private void markPeers() {
        Column.Flat key = copySorted(getFirstSortKey().symbol());
        int width = key.layout().getWidth();
        long changesAddress = permutation.getBoundaryFlagsAddress();
        context.forEachRange(getRowCount(), (_, from, to) -> {
            for (int position = Math.max(from, 1); position < to; position++) {
                long difference = Memory.getInteger(key.valuesAddress(), position, width)
                        ^ Memory.getInteger(key.valuesAddress(), position - 1, width);
                Memory.setByte(changesAddress, position, (byte) Math.max(
                        Memory.getByte(changesAddress, position), difference != 0 ? SortPermutation.NEW_PEERS : 0));
            }
        });
    }

    int getRowCount() {
        return batch.rowCount();
    }

    SortKey getFirstSortKey() {
        return sortKeys.getFirst();
    }

    /** Returns the address of the 32-bit row indexes, starting at {@code position}. */
    long getRowsAddress(int position) {
        return permutation.getRowsAddress() + 4L * position;
    }

    /** A symbol's or literal's values, by row number. */
    Column getColumn(Expr value) {
        return value instanceof Expr.Literal literal
                ? ScalarValues.toConstantColumn(literal.type(), literal.value(), arena)
                : batch.getColumn(inputSymbols.indexOf((Symbol) value));
    }

    /** Returns a view of {@code column} in sorted order, starting at position {@code from}. */
    Column getSortedView(Column column, int from, ArenaAllocator arena) {
        return new Batch(getRowCount(), List.of(column), 0)
                .select(getRowsAddress(from), 0, arena)
                .getColumn(0);
    }

    /** Copies {@code value} in sorted order, for reading contiguous ranges. */
    Column.Flat copySorted(Expr value) {
        Column column = getColumn(value);
        PhysicalType type = column.layout();
        if (type == PhysicalType.BIT || type.isNested() || column instanceof Column.Constant) {
            return Columns.flatten(getSortedView(column, 0, arena), getRowCount(), arena);
        }
        long valuesAddress = arena.allocate(type.getByteCount(getRowCount()));
        context.forEachRange(
                getRowCount(),
                (_, from, to) -> Gather.gatherValues(
                        type.getWidth(),
                        column.base().valuesAddress(),
                        getRowsAddress(from),
                        valuesAddress + type.getByteCount(from),
                        to - from));
        return new Column.Flat(type, valuesAddress, getSortedValidity(value));
    }

    /** A {@link #copySorted} whose bits can be compared. */
    Column.Flat copyComparable(Expr value) {
        return SortKeyEncoder.toKeyColumn(value.type(), copySorted(value), getRowCount(), arena)
                .base();
    }

    /** Returns the validity bitmap of {@code value} in sorted order, or 0 if it has no nulls. */
    long getSortedValidity(Expr value) {
        return Columns.getValidity(getSortedView(getColumn(value), 0, arena), getRowCount(), arena);
    }

    /** Finds the groups of peers, if that has not been done. It must be called before any worker asks for them. */
    PartitionBoundaries getOrComputePeers() {
        if (peers == null) {
            if (presorted) {
                markPeers();
            }
            peers = new PartitionBoundaries(
                    permutation.getBoundaryFlagsAddress(),
                    getRowCount(),
                    SortPermutation.NEW_PEERS,
                    context,
                    allocator);
        }
        return peers;
    }

    PartitionBoundaries.RowSpans getPartitionSpans(int from, int count, ArenaAllocator arena) {
        return partitions.computeSpans(
                permutation.getBoundaryFlagsAddress(), SortPermutation.NEW_PARTITION, from, count, arena);
    }

    PartitionBoundaries.RowSpans getPeerSpans(int from, int count, ArenaAllocator arena) {
        return getOrComputePeers()
                .computeSpans(permutation.getBoundaryFlagsAddress(), SortPermutation.NEW_PEERS, from, count, arena);
    }
}
