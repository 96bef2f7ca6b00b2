package dev.sheaf.columnar;

import dev.sheaf.columnar.memory.ArenaAllocator;
import dev.sheaf.columnar.memory.Memory;

/**
 * Bitmaps for validity and booleans, least significant bit first. Their size is a multiple of 64 bits, and the bits
 * after the last row are unspecified.
 */
public final class Bitmaps {
    private Bitmaps() {}

    public static int getWordCount(int bitCount) {
        return (bitCount + 63) >>> 6;
    }

    public static long allocate(int bitCount, ArenaAllocator arena) {
        return arena.allocate(8L * getWordCount(bitCount));
    }

    public static long allocateFilled(int bitCount, boolean value, ArenaAllocator arena) {
        long bitmapAddress = allocate(bitCount, arena);
        Memory.fill(bitmapAddress, 8L * getWordCount(bitCount), value ? 0xFF : 0);
        return bitmapAddress;
    }

    /** The bit as 0 or 1. */
    public static long getBit(long bitmapAddress, int index) {
        return Memory.getLong(bitmapAddress, index >>> 6) >>> index & 1;
    }

    public static boolean get(long bitmapAddress, int index) {
        return getBit(bitmapAddress, index) != 0;
    }

    /** Like {@link #get}, but address 0 means that all bits are set. */
    public static boolean isValid(long validityAddress, int row) {
        return validityAddress == 0 || get(validityAddress, row);
    }

    public static void set(long bitmapAddress, int index) {
        Memory.setLong(bitmapAddress, index >>> 6, Memory.getLong(bitmapAddress, index >>> 6) | 1L << index);
    }

    public static void clear(long bitmapAddress, int index) {
        Memory.setLong(bitmapAddress, index >>> 6, Memory.getLong(bitmapAddress, index >>> 6) & ~(1L << index));
    }

    /** A word of the bitmap, with the bits past the end cleared. */
    public static long getWord(long bitmapAddress, int wordIndex, int bitCount) {
        int remainingBits = bitCount - (wordIndex << 6);
        return Memory.getLong(bitmapAddress, wordIndex) & (remainingBits >= 64 ? -1L : (1L << remainingBits) - 1);
    }

    /** Like {@link #getWord}, but address 0 means that all bits are set. */
    public static long getValidityWord(long validityAddress, int wordIndex, int bitCount) {
        return validityAddress != 0
                ? getWord(validityAddress, wordIndex, bitCount)
                : -1L >>> Math.max(64 * (wordIndex + 1) - bitCount, 0);
    }

    public static int countSetBits(long bitmapAddress, int bitCount) {
        int count = (bitCount & 63) == 0 ? 0 : Long.bitCount(getWord(bitmapAddress, bitCount >>> 6, bitCount));
        for (int w = 0; w < bitCount >>> 6; w++) {
            count += Long.bitCount(Memory.getLong(bitmapAddress, w));
        }
        return count;
    }

    /** The index of the first set bit in {@code [from, to)}, or -1. */
    public static int findFirstSetBit(long bitmapAddress, int from, int to) {
        int index = from;
        int zeroCount;
        do {
            zeroCount =
                    Long.numberOfTrailingZeros(Memory.readLong(bitmapAddress, index >>> 3) >>> (index & 7) | 1L << 56);
            index += zeroCount;
        } while (zeroCount == 56 && index < to);
        return index | (to - 1 - index) >> 31;
    }

    /** Bitwise AND. Address 0 means that all bits are set, and the result may be one of the arguments. */
    public static long and(long leftAddress, long rightAddress, int bitCount, ArenaAllocator arena) {
        if (leftAddress == 0 || rightAddress == 0 || leftAddress == rightAddress) {
            return leftAddress == 0 ? rightAddress : leftAddress;
        }
        long resultAddress = allocate(bitCount, arena);
        for (int w = 0; w < getWordCount(bitCount); w++) {
            Memory.setLong(resultAddress, w, Memory.getLong(leftAddress, w) & Memory.getLong(rightAddress, w));
        }
        return resultAddress;
    }

    public static long or(long leftAddress, long rightAddress, int bitCount, ArenaAllocator arena) {
        long resultAddress = allocate(bitCount, arena);
        for (int w = 0; w < getWordCount(bitCount); w++) {
            Memory.setLong(resultAddress, w, Memory.getLong(leftAddress, w) | Memory.getLong(rightAddress, w));
        }
        return resultAddress;
    }

    public static long not(long bitmapAddress, int bitCount, ArenaAllocator arena) {
        long resultAddress = allocate(bitCount, arena);
        for (int w = 0; w < getWordCount(bitCount); w++) {
            Memory.setLong(resultAddress, w, ~Memory.getLong(bitmapAddress, w));
        }
        return resultAddress;
    }

    /**
     * Copies {@code bitCount} bits and preserves the target's other bits. A {@code sourceAddress} of 0 means that all
     * bits are set.
     */
    public static void copy(long sourceAddress, int sourceOffset, long targetAddress, int targetOffset, int bitCount) {
        for (int copiedBits = 0; copiedBits < bitCount; ) {
            int sourceBit = sourceOffset + copiedBits;
            int targetBit = targetOffset + copiedBits;
            int runLength = Math.min(bitCount - copiedBits, 64 - Math.max(sourceBit & 63, targetBit & 63));
            long mask = -1L >>> -runLength << targetBit;
            long run = sourceAddress == 0
                    ? -1L
                    : Memory.getLong(sourceAddress, sourceBit >>> 6) >>> sourceBit << targetBit;
            Memory.setLong(
                    targetAddress,
                    targetBit >>> 6,
                    (Memory.getLong(targetAddress, targetBit >>> 6) & ~mask) | (run & mask));
            copiedBits += runLength;
        }
    }

    /** The bits starting at {@code from}. They are copied only if {@code from} is not word-aligned. */
    public static long slice(long bitmapAddress, int from, int bitCount, ArenaAllocator arena) {
        if (bitmapAddress == 0 || (from & 63) == 0) {
            return bitmapAddress == 0 ? 0 : bitmapAddress + (from >>> 3);
        }
        long resultAddress = allocate(bitCount, arena);
        copy(bitmapAddress, from, resultAddress, 0, bitCount);
        return resultAddress;
    }
}
