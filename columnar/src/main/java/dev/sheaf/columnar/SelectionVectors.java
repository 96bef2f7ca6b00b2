package dev.sheaf.columnar;

import dev.sheaf.columnar.jit.NoInline;
import dev.sheaf.columnar.jit.SimdSupport;
import dev.sheaf.columnar.memory.ArenaAllocator;
import dev.sheaf.columnar.memory.Memory;
import dev.sheaf.columnar.simd.SimdBitmapToSelection;
import dev.sheaf.columnar.simd.SimdIndexes;

/** Selection vectors: arrays of 32-bit row indices. */
public final class SelectionVectors {
    /** If fewer than one bit in this many is set, the scalar loop is faster than the vector loop, whose cost is fixed. */
    private static final int SPARSE_BITMAP_RATIO = 8;

    private SelectionVectors() {}

    public static long allocate(int rowCount, ArenaAllocator arena) {
        return arena.allocate(4L * rowCount);
    }

    /** {@code firstIndex}, {@code firstIndex + 1} and so on. */
    public static long createSequence(int firstIndex, int count, ArenaAllocator arena) {
        long indicesAddress = allocate(count, arena);
        writeSequence(firstIndex, 1, count, indicesAddress);
        return indicesAddress;
    }

    /** Writes {@code firstIndex + step * i} for each {@code i} below {@code count}. */
    public static void writeSequence(int firstIndex, int step, int count, long indicesAddress) {
        int simdCount = SimdSupport.shouldVectorize(count)
                ? SimdIndexes.writeSequence(firstIndex, step, count, indicesAddress)
                : 0;
        for (int i = simdCount, index = firstIndex + step * simdCount; i < count; i++, index += step) {
            Memory.setInt(indicesAddress, i, index);
        }
    }

    /** Writes {@code (int) word - base & mask} for each of {@code count} 64-bit words. */
    public static void narrow(long wordsAddress, int count, int base, int mask, long indicesAddress) {
        int simdCount = SimdSupport.shouldVectorize(count)
                ? SimdIndexes.narrow(wordsAddress, count, base, mask, indicesAddress)
                : 0;
        for (int i = simdCount; i < count; i++) {
            Memory.setInt(indicesAddress, i, ((int) Memory.getLong(wordsAddress, i) - base) & mask);
        }
    }

    /**
     * Writes the indices of the set bits to {@code indicesAddress} and returns their count. It may overwrite the
     * padding.
     */
    public static int fromBitmap(long bitmapAddress, int bitCount, long indicesAddress) {
        int[] count = {0};
        int simdBitCount = SimdSupport.shouldVectorize(bitCount)
                        && Bitmaps.countSetBits(bitmapAddress, bitCount) > bitCount / SPARSE_BITMAP_RATIO
                ? SimdBitmapToSelection.convert(bitmapAddress, bitCount, indicesAddress, count)
                : 0;
        return count[0] + convertWords(bitmapAddress, simdBitCount, bitCount, indicesAddress + 4L * count[0]);
    }

    /** {@code from} is a multiple of 64. */
    @NoInline
    private static int convertWords(long bitmapAddress, int from, int to, long indicesAddress) {
        int count = 0;
        for (int w = from >>> 6; w < Bitmaps.getWordCount(to); w++) {
            long word = Bitmaps.getWord(bitmapAddress, w, to);
            writeSetBitIndices(word, w << 6, indicesAddress + 4L * count);
            count += Long.bitCount(word);
        }
        return count;
    }

    /** The number of row indices below {@code limit}. The indices must ascend. */
    public static int countBelow(long rowsAddress, int count, int limit) {
        int low = 0;
        for (int high = count; low < high; ) {
            int middle = (low + high) >>> 1;
            if (Memory.getInt(rowsAddress, middle) < limit) {
                low = middle + 1;
            } else {
                high = middle;
            }
        }
        return low;
    }

    /**
     * Writes, for each of {@code count} positions in a bitmap, the number of set bits before it. Returns the total
     * number of set bits.
     */
    public static int computeRanks(
            long bitmapAddress,
            int bitCount,
            long positionsAddress,
            int count,
            long ranksAddress,
            ArenaAllocator scratch) {
        long prefixCountsAddress = allocate(Bitmaps.getWordCount(bitCount), scratch);
        int setBitCount = 0;
        for (int w = 0; w < Bitmaps.getWordCount(bitCount); w++) {
            Memory.setInt(prefixCountsAddress, w, setBitCount);
            setBitCount += Long.bitCount(Bitmaps.getWord(bitmapAddress, w, bitCount));
        }
        for (int i = 0; i < count; i++) {
            int position = Memory.getInt(positionsAddress, i);
            Memory.setInt(
                    ranksAddress,
                    i,
                    Memory.getInt(prefixCountsAddress, position >>> 6)
                            + Long.bitCount(Memory.getLong(bitmapAddress, position >>> 6) & ~(-1L << position)));
        }
        return setBitCount;
    }

    /** A copy with {@code offset} added to each index. */
    public static long addOffset(long rowsAddress, int count, int offset, ArenaAllocator arena) {
        long resultAddress = allocate(count, arena);
        for (int i = 0; i < count; i++) {
            Memory.setInt(resultAddress, i, Memory.getInt(rowsAddress, i) + offset);
        }
        return resultAddress;
    }

    /**
     * Compacts, in place, the rows whose bits are set and the corresponding entries of {@code pairedRowsAddress}.
     * Returns their count.
     */
    public static int retain(long bitmapAddress, long rowsAddress, long pairedRowsAddress, int count) {
        int retainedCount = 0;
        for (int i = 0; i < count; i++) {
            int row = Memory.getInt(rowsAddress, i);
            Memory.setInt(rowsAddress, retainedCount, row);
            Memory.setInt(pairedRowsAddress, retainedCount, Memory.getInt(pairedRowsAddress, i));
            retainedCount += (int) Bitmaps.getBit(bitmapAddress, row);
        }
        return retainedCount;
    }

    /** Writes four indices per iteration even if fewer bits remain, so that the loop's exit branch is predictable. */
    private static void writeSetBitIndices(long bits, int firstIndex, long indicesAddress) {
        long word = bits;
        long outputAddress = indicesAddress;
        do {
            for (int i = 0; i < 4; i++) {
                Memory.setInt(outputAddress, i, firstIndex + Long.numberOfTrailingZeros(word));
                word &= word - 1;
            }
            outputAddress += 16;
        } while (word != 0);
    }
}
