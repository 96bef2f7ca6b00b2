package dev.sheaf.columnar;

import dev.sheaf.columnar.jit.SimdSupport;
import dev.sheaf.columnar.memory.Memory;
import dev.sheaf.columnar.simd.SimdMinMax;
import dev.sheaf.columnar.type.PhysicalType;

/** The closed interval {@code [min, max]}. */
public record IntegerRange(long min, long max) {
    public static final IntegerRange EMPTY = new IntegerRange(Long.MAX_VALUE, Long.MIN_VALUE);

    /** The minimum and maximum of {@code rowCount} integers of up to 8 bytes. */
    public static IntegerRange of(PhysicalType layout, long valuesAddress, int rowCount) {
        long[] minMax = {EMPTY.min, EMPTY.max};
        int simdRowCount = SimdSupport.shouldVectorize(rowCount)
                ? SimdMinMax.computeMinMax(layout, valuesAddress, rowCount, minMax)
                : 0;
        long min = minMax[0];
        long max = minMax[1];
        int width = layout.getWidth();
        for (int i = simdRowCount; i < rowCount; i++) {
            long value = Memory.getInteger(valuesAddress, i, width);
            min = Math.min(min, value);
            max = Math.max(max, value);
        }
        return new IntegerRange(min, max);
    }

    public boolean isEmpty() {
        return min > max;
    }

    public IntegerRange union(IntegerRange other) {
        return new IntegerRange(Math.min(min, other.min), Math.max(max, other.max));
    }

    /** The number of bits needed for {@code value - min}. */
    public int getBitWidth() {
        return isEmpty() ? 0 : Long.SIZE - Long.numberOfLeadingZeros(max - min);
    }

    /** Whether the values at indexes {@code [from, to)} are in non-decreasing order. */
    public static boolean isNonDecreasing(PhysicalType layout, long valuesAddress, int from, int to) {
        int width = layout.getWidth();
        for (int i = from + 1; i < to; i++) {
            if (Memory.getInteger(valuesAddress, i - 1, width) > Memory.getInteger(valuesAddress, i, width)) {
                return false;
            }
        }
        return true;
    }
}
