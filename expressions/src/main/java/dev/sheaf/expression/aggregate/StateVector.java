package dev.sheaf.expression.aggregate;

import dev.sheaf.columnar.Bitmaps;
import dev.sheaf.columnar.memory.ArenaAllocator;
import dev.sheaf.columnar.memory.Memory;
import dev.sheaf.columnar.type.Type;
import dev.sheaf.expression.kernel.ComparisonKernels;

/**
 * The states of one aggregate. They are {@code stride} bytes apart, because each is stored in a row with the keys and
 * other states.
 */
public record StateVector(long baseAddress, int stride) {
    public long getAddress(int index) {
        return baseAddress + (index & 0xFFFF_FFFFL) * stride;
    }

    /** Copies the first 8 bytes of each state to a contiguous array, and returns its address. */
    long gatherFirstWords(int stateCount, ArenaAllocator arena) {
        long wordsAddress = arena.allocate(8L * stateCount);
        for (int i = 0; i < stateCount; i++) {
            Memory.setLong(wordsAddress, i, Memory.getLong(getAddress(i), 0));
        }
        return wordsAddress;
    }

    /** A bitmap of the states whose 8-byte word at {@code wordIndex} is nonzero, or 0 if all are nonzero. */
    long computeNonZeroBitmap(int wordIndex, int stateCount, ArenaAllocator arena) {
        long zeroBitmapAddress = ComparisonKernels.compareEqual(
                Type.Primitive.BIGINT,
                new StateVector(baseAddress + 8L * wordIndex, stride).gatherFirstWords(stateCount, arena),
                0,
                stateCount,
                arena);
        return Bitmaps.countSetBits(zeroBitmapAddress, stateCount) == 0
                ? 0
                : Bitmaps.not(zeroBitmapAddress, stateCount, arena);
    }
}
