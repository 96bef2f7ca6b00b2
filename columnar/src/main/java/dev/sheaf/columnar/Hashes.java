package dev.sheaf.columnar;

import dev.sheaf.columnar.jit.SimdSupport;
import dev.sheaf.columnar.memory.ArenaAllocator;
import dev.sheaf.columnar.memory.Memory;
import dev.sheaf.columnar.simd.SimdHash;
import dev.sheaf.columnar.type.Int128;
import dev.sheaf.columnar.type.PhysicalType;

/** Hash functions for keys. The upper bits are the best distributed, so tables and partitions use those. */
public final class Hashes {
    public static final long FIRST_FACTOR = 0x9E37_79B9_7F4A_7C15L;
    public static final long SECOND_FACTOR = 0xD6E8_FEB8_6659_FD93L;

    private static final int LOW_HALF_FACTOR = 0x9E37_79B1;
    private static final int HIGH_HALF_FACTOR = 0x85EB_CA77;
    private static final int FINAL_FACTOR = 0xC2B2_AE3D;

    /** For tests: with {@code -Dsheaf.collide=true} there are only 16 hashes. */
    private static final boolean COLLIDE = Boolean.getBoolean("sheaf.collide");

    private Hashes() {}

    /** A permutation of the longs. One multiplication would cluster keys of some strides. */
    public static long mix(long word) {
        long hash = word * FIRST_FACTOR;
        return (hash ^ hash >>> 32) * SECOND_FACTOR & (COLLIDE ? 3L << 62 | 1L << 32 | 1L << 24 : -1);
    }

    /** Mixes each of {@code count} words. */
    public static void mixAll(long wordsAddress, long hashesAddress, int count) {
        int processedCount = !COLLIDE && SimdSupport.shouldVectorize(count)
                ? SimdHash.mix(wordsAddress, hashesAddress, count, FIRST_FACTOR, SECOND_FACTOR)
                : 0;
        for (int i = processedCount; i < count; i++) {
            Memory.setLong(hashesAddress, i, mix(Memory.getLong(wordsAddress, i)));
        }
    }

    /** A 32-bit hash that needs only 32-bit multiplications, as NEON has. On the words below 2^32 it is a permutation. */
    public static int mixToInt(long word) {
        int hash = (int) word * LOW_HALF_FACTOR + (int) (word >>> 32) * HIGH_HALF_FACTOR;
        return (hash ^ hash >>> 15) * FINAL_FACTOR;
    }

    /** Writes the element of a table of 64-bit slots at index {@code mixToInt(word) >>> shift}, for each of {@code count} words. */
    public static void loadSlots(
            long wordsAddress, int count, int shift, long slotsAddress, long outputAddress, ArenaAllocator scratch) {
        int simdCount = 0;
        if (SimdSupport.shouldVectorize(count)) {
            long indexesAddress = SelectionVectors.allocate(count, scratch);
            simdCount = SimdHash.mixToInts(
                    wordsAddress, count, LOW_HALF_FACTOR, HIGH_HALF_FACTOR, FINAL_FACTOR, shift, indexesAddress);
            Gather.gatherValues(8, slotsAddress, indexesAddress, outputAddress, simdCount);
        }
        for (int i = simdCount; i < count; i++) {
            Memory.setLong(
                    outputAddress,
                    i,
                    Memory.getLong(slotsAddress, mixToInt(Memory.getLong(wordsAddress, i)) >>> shift));
        }
    }

    /** Adds the string at {@code viewAddress} to a hash. */
    public static long hashString(long hash, long viewAddress) {
        long head = Int128.getLow(viewAddress, 0);
        long tail = Int128.getHigh(viewAddress, 0);
        int length = (int) head;
        if (length <= StringViews.INLINE_BYTES) {
            return mixWords(hash, head, tail);
        }
        long state = hash + length;
        for (int offset = 0; length - offset > 16; offset += 16) {
            state = mixWords(state, Memory.readLong(tail, offset), Memory.readLong(tail, offset + 8));
        }
        return mixWords(state, Memory.readLong(tail, Math.max(length - 16, 0)), Memory.readLong(tail, length - 8));
    }

    /** Returns the address of one hash for each value. {@code column} is not nested, and its validity is ignored. */
    public static long hashValues(Column.Flat column, int rowCount, ArenaAllocator arena) {
        PhysicalType type = column.layout();
        long valuesAddress = column.valuesAddress();
        long hashesAddress = arena.allocate(8L * rowCount);
        if (type == PhysicalType.STRING) {
            for (int row = 0; row < rowCount; row++) {
                Memory.setLong(hashesAddress, row, hashString(0, valuesAddress + 16L * row));
            }
        } else if (type == PhysicalType.I128) {
            for (int row = 0; row < rowCount; row++) {
                Memory.setLong(
                        hashesAddress,
                        row,
                        mix(Int128.getLow(valuesAddress, row)) + Int128.getHigh(valuesAddress, row));
            }
        } else if (type != PhysicalType.I64) {
            int width = type.getWidth();
            long mask = -1L >>> (Long.SIZE - 8 * width);
            for (int row = 0; row < rowCount; row++) {
                Memory.setLong(hashesAddress, row, readNormalizedBits(type, width, valuesAddress, row) & mask);
            }
        }
        mixAll(type == PhysicalType.I64 ? valuesAddress : hashesAddress, hashesAddress, rowCount);
        return hashesAddress;
    }

    /**
     * Reads a value of up to 8 bytes so that equal values have equal bits: adding zero turns -0.0 into 0.0, and the
     * conversion gives every NaN the same bits. With a constant type and width, the branches are constant-folded.
     */
    public static long readNormalizedBits(PhysicalType type, int width, long valuesAddress, int row) {
        if (type == PhysicalType.F64) {
            return Double.doubleToLongBits(Memory.getDouble(valuesAddress, row) + 0.0);
        }
        if (type == PhysicalType.F32) {
            return Float.floatToIntBits(Memory.getFloat(valuesAddress, row) + 0.0f);
        }
        return type == PhysicalType.BIT
                ? Bitmaps.getBit(valuesAddress, row)
                : Memory.getInteger(valuesAddress, row, width);
    }

    private static long mixWords(long state, long first, long second) {
        return multiplyFold(state ^ first, FIRST_FACTOR) + multiplyFold(second, SECOND_FACTOR);
    }

    /** XORs the two halves of the 128-bit product. */
    private static long multiplyFold(long word, long factor) {
        return word * factor ^ Math.unsignedMultiplyHigh(word, factor);
    }
}
