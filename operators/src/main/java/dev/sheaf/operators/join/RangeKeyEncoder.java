package dev.sheaf.operators.join;

import dev.sheaf.columnar.Batch;
import dev.sheaf.columnar.Column;
import dev.sheaf.columnar.Gather;
import dev.sheaf.columnar.StringViews;
import dev.sheaf.columnar.memory.Allocator;
import dev.sheaf.columnar.memory.ArenaAllocator;
import dev.sheaf.columnar.memory.Memory;
import dev.sheaf.columnar.memory.QueryScope;
import dev.sheaf.columnar.type.Int128;
import dev.sheaf.columnar.type.PhysicalType;
import dev.sheaf.expression.Symbol;
import dev.sheaf.operators.ExecutionContext;
import dev.sheaf.operators.sort.BatchSorter;
import dev.sheaf.operators.sort.OrderPreservingPrefix;
import dev.sheaf.operators.sort.SortKey;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Encodes both sides of a join's inequality as longs that compare exactly as a probe value does with a build value. A null
 * is {@code Long.MIN_VALUE} or {@code Long.MAX_VALUE}. Values wider than a long are encoded by their rank among the
 * build values, as a prefix would tie for most of them.
 */
final class RangeKeyEncoder {

    /** The non-null build values in ascending order, or null if the values are their own encoding. */
    private final Column.@Nullable Flat sortedValues;

    private final int valueCount;

    RangeKeyEncoder(
            Symbol symbol, Column.Flat buildValues, int rowCount, ExecutionContext context, Allocator allocator) {
        if (fitsLong(buildValues, rowCount)) {
            sortedValues = null;
            valueCount = 0;
            return;
        }
        try (Allocator temporaryAllocator = allocator.child("range join")) {
            Batch batch = new Batch(rowCount, List.of(buildValues), 0);
            List<SortKey> keys = List.of(new SortKey(symbol, false, false));
            long orderAddress = BatchSorter.sortRows(batch, List.of(symbol), keys, context, temporaryAllocator);
            int count = rowCount;
            while (count > 0 && buildValues.isNull(Memory.getInt(orderAddress, count - 1))) {
                count--;
            }
            valueCount = count;
            sortedValues = Gather.gatherRows(buildValues.withValidity(0), orderAddress, count, allocator.region());
        }
    }

    /** A 128-bit probe value is clamped to a long, so the build values must lie strictly inside that range. */
    private static boolean fitsLong(Column.Flat column, int rowCount) {
        for (int row = 0; column.layout() == PhysicalType.I128 && row < rowCount; row++) {
            long low = Int128.getLow(column.valuesAddress(), row);
            if (!column.isNull(row)
                    && (Int128.getHigh(column.valuesAddress(), row) != low >> 63
                            || low == Long.MIN_VALUE
                            || low == Long.MAX_VALUE)) {
                return false;
            }
        }
        return column.layout() != PhysicalType.STRING;
    }

    /** Returns the address of one long for each row, XORed with {@code flipMask}. */
    long encode(Column.Flat column, int rowCount, boolean nullsHigh, long flipMask, ArenaAllocator arena) {
        if (sortedValues == null) {
            return OrderPreservingPrefix.of(column, rowCount, nullsHigh, flipMask, arena);
        }
        long address = arena.allocate(8L * rowCount);
        for (int row = 0; row < rowCount; row++) {
            QueryScope.checkCancelledAt(row);
            long nullCode = nullsHigh ? Long.MAX_VALUE : Long.MIN_VALUE;
            Memory.setLong(
                    address,
                    row,
                    (column.isNull(row) ? nullCode : findRank(sortedValues, column.valuesAddress(), row)) ^ flipMask);
        }
        return address;
    }

    /** Twice the number of smaller build values, plus one if a build value is equal. */
    private long findRank(Column.Flat sorted, long valuesAddress, int row) {
        int low = 0;
        int high = valueCount;
        boolean found = false;
        while (low < high) {
            int middle = (low + high) >>> 1;
            int order = sorted.layout() == PhysicalType.STRING
                    ? StringViews.compare(sorted.valuesAddress(), middle, valuesAddress, row)
                    : Int128.compare(
                            Int128.getLow(sorted.valuesAddress(), middle),
                            Int128.getHigh(sorted.valuesAddress(), middle),
                            Int128.getLow(valuesAddress, row),
                            Int128.getHigh(valuesAddress, row));
            found |= order == 0;
            if (order < 0) {
                low = middle + 1;
            } else {
                high = middle;
            }
        }
        return 2L * low + (found ? 1 : 0);
    }
}
