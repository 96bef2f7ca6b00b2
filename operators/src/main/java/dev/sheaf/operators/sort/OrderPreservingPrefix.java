package dev.sheaf.operators.sort;

import dev.sheaf.columnar.Column;
import dev.sheaf.columnar.StringViews;
import dev.sheaf.columnar.memory.ArenaAllocator;
import dev.sheaf.columnar.memory.Memory;
import dev.sheaf.columnar.type.Int128;
import dev.sheaf.columnar.type.NumericTypes;
import dev.sheaf.columnar.type.PhysicalType;

/**
 * Maps values to longs monotonically. Strings with the same first 8 bytes tie, as do 128-bit values that overflow a
 * long.
 */
public final class OrderPreservingPrefix {
    private OrderPreservingPrefix() {}

    /**
     * @param nullsHigh whether null maps to the maximum or the minimum
     * @param flipMask XORed with each result
     */
    public static long of(Column.Flat column, int count, boolean nullsHigh, long flipMask, ArenaAllocator arena) {
        long wordsAddress = arena.allocate(8L * count);
        PhysicalType physicalType = column.layout();
        int width = physicalType.getWidth();
        long valuesAddress = column.valuesAddress();
        for (int i = 0; i < count; i++) {
            long word;
            if (column.isNull(i)) {
                word = nullsHigh ? Long.MAX_VALUE : Long.MIN_VALUE;
            } else if (physicalType == PhysicalType.STRING) {
                word = Long.reverseBytes(Memory.getLong(StringViews.getDataAddress(valuesAddress, i), 0)
                                & StringViews.getLowBytesMask(Math.min(StringViews.getLength(valuesAddress, i), 8)))
                        ^ Long.MIN_VALUE;
            } else if (physicalType == PhysicalType.I128) {
                word = Int128.getHigh(valuesAddress, i) == Int128.getLow(valuesAddress, i) >> 63
                        ? Int128.getLow(valuesAddress, i)
                        : Int128.getHigh(valuesAddress, i) >> 63 ^ Long.MAX_VALUE;
            } else {
                word = NumericTypes.toSortableLong(physicalType, width, valuesAddress, i);
            }
            Memory.setLong(wordsAddress, i, word ^ flipMask);
        }
        return wordsAddress;
    }
}
