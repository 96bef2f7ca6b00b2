package dev.sheaf.columnar.simd;

import static dev.sheaf.columnar.simd.SimdSpecies.BYTE_ORDER;
import static dev.sheaf.columnar.simd.SimdSpecies.INTS;
import static dev.sheaf.columnar.simd.SimdSpecies.LONGS;
import static dev.sheaf.columnar.simd.SimdSpecies.VECTOR_BYTES;

import dev.sheaf.columnar.jit.SimdWarmupThrottle;
import dev.sheaf.columnar.memory.Memory;
import dev.sheaf.columnar.type.PhysicalType;
import java.util.function.IntConsumer;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import jdk.incubator.vector.IntVector;
import jdk.incubator.vector.LongVector;
import jdk.incubator.vector.VectorOperators;

/**
 * The comparisons of hash table probes. Each method writes complete words of a bitmap, and returns the number of rows
 * that they cover. Converting a mask to bits is slow on NEON, so each lane selects its row's bit instead, and the lanes
 * are reduced once for each word.
 */
public final class SimdProbes {
    static final long[] ROW_BITS =
            LongStream.range(0, Long.SIZE).map(row -> 1L << row).toArray();
    static final int[] INT_ROW_BITS =
            IntStream.range(0, Integer.SIZE).map(row -> 1 << row).toArray();

    private static final SimdWarmupThrottle INT_RANGE_THROTTLE = new SimdWarmupThrottle();

    private SimdProbes() {}

    /**
     * Marks the rows whose 64-bit difference is not zero.
     *
     * @param computeDifferences writes the differences of as many leading rows as its argument
     */
    public static int markKeyDifferences(
            IntConsumer computeDifferences, long differencesAddress, int rowCount, long bitmapAddress) {
        return SimdKernel.GROUP_KEY_COMPARE.run(rowCount, rowLimit -> {
            computeDifferences.accept(rowLimit & -Long.SIZE);
            return markNonZero(differencesAddress, rowLimit / Long.SIZE, bitmapAddress);
        });
    }

    private static int markNonZero(long valuesAddress, int wordCount, long bitmapAddress) {
        for (int word = 0; word < wordCount; word++) {
            long blockAddress = valuesAddress + 8L * Long.SIZE * word;
            LongVector bits = LongVector.broadcast(LONGS, 0);
            for (int i = 0; i < Long.SIZE; i += LONGS.length()) {
                bits = bits.or(LongVector.fromArray(LONGS, ROW_BITS, i)
                        .blend(
                                0,
                                LongVector.fromMemorySegment(
                                                LONGS,
                                                Memory.ALL,
                                                Memory.span(blockAddress, 8 * i, VECTOR_BYTES),
                                                BYTE_ORDER)
                                        .compare(VectorOperators.EQ, 0)));
            }
            Memory.setLong(bitmapAddress, word, bits.reduceLanes(VectorOperators.ADD));
        }
        return Long.SIZE * wordCount;
    }

    /** Marks the 32-bit values in {@code [1, groupLimit)}: the entries whose tags were cancelled by an XOR with their rows' tags. */
    public static int markTagMatches(long groupsAddress, int rowCount, int groupLimit, long bitmapAddress) {
        return SimdKernel.GROUP_TAG_COMPARE.run(
                rowCount,
                rowLimit -> compareIntOffsets(
                        groupsAddress,
                        rowLimit / Long.SIZE,
                        1 ^ Integer.MIN_VALUE,
                        (groupLimit - 1) ^ Integer.MIN_VALUE,
                        bitmapAddress));
    }

    /** Marks the entries that are not zero, and whose upper half differs from the lower half of the row's hash. */
    public static int markCollisions(long entriesAddress, long hashesAddress, int rowCount, long bitmapAddress) {
        return SimdKernel.JOIN_TAG_COMPARE.run(
                rowCount, rowLimit -> compareTags(entriesAddress, hashesAddress, rowLimit / Long.SIZE, bitmapAddress));
    }

    private static int compareTags(long entriesAddress, long hashesAddress, int wordCount, long bitmapAddress) {
        for (int word = 0; word < wordCount; word++) {
            long offset = 8L * Long.SIZE * word;
            LongVector bits = LongVector.broadcast(LONGS, 0);
            for (int i = 0; i < Long.SIZE; i += LONGS.length()) {
                LongVector entries = LongVector.fromMemorySegment(
                        LONGS, Memory.ALL, Memory.span(entriesAddress + offset, 8 * i, VECTOR_BYTES), BYTE_ORDER);
                LongVector tags = LongVector.fromMemorySegment(
                                LONGS, Memory.ALL, Memory.span(hashesAddress + offset, 8 * i, VECTOR_BYTES), BYTE_ORDER)
                        .and(0xFFFF_FFFFL);
                bits = bits.or(LongVector.fromArray(LONGS, ROW_BITS, i)
                        .blend(
                                0,
                                entries.lanewise(VectorOperators.LSHR, 32)
                                        .eq(tags)
                                        .or(entries.compare(VectorOperators.EQ, 0))));
            }
            Memory.setLong(bitmapAddress, word, bits.reduceLanes(VectorOperators.ADD));
        }
        return Long.SIZE * wordCount;
    }

    /** Marks the entries for which {@code (entry & keyMask) + min} is the row's key, and in a second bitmap the other negative entries. */
    public static int markPackedMatches(
            long entriesAddress,
            long keysAddress,
            int rowCount,
            long keyMask,
            long min,
            long matchesAddress,
            long displacedAddress) {
        return SimdKernel.JOIN_KEY_COMPARE.run(
                rowCount,
                rowLimit -> comparePackedKeys(
                        entriesAddress,
                        keysAddress,
                        rowLimit / Long.SIZE,
                        keyMask,
                        min,
                        matchesAddress,
                        displacedAddress));
    }

    private static int comparePackedKeys(
            long entriesAddress,
            long keysAddress,
            int wordCount,
            long keyMask,
            long min,
            long matchesAddress,
            long displacedAddress) {
        for (int word = 0; word < wordCount; word++) {
            long offset = 8L * Long.SIZE * word;
            LongVector matchBits = LongVector.broadcast(LONGS, 0);
            LongVector signBits = LongVector.broadcast(LONGS, 0);
            for (int i = 0; i < Long.SIZE; i += LONGS.length()) {
                LongVector entries = LongVector.fromMemorySegment(
                        LONGS, Memory.ALL, Memory.span(entriesAddress + offset, 8 * i, VECTOR_BYTES), BYTE_ORDER);
                LongVector rowBits = LongVector.fromArray(LONGS, ROW_BITS, i);
                matchBits = matchBits.or(LongVector.broadcast(LONGS, 0)
                        .blend(
                                rowBits,
                                entries.and(keyMask)
                                        .add(min)
                                        .eq(LongVector.fromMemorySegment(
                                                LONGS,
                                                Memory.ALL,
                                                Memory.span(keysAddress + offset, 8 * i, VECTOR_BYTES),
                                                BYTE_ORDER))));
                signBits =
                        signBits.or(entries.lanewise(VectorOperators.ASHR, 63).and(rowBits));
            }
            long matches = matchBits.reduceLanes(VectorOperators.ADD);
            Memory.setLong(matchesAddress, word, matches);
            Memory.setLong(displacedAddress, word, signBits.reduceLanes(VectorOperators.ADD) & ~matches);
        }
        return Long.SIZE * wordCount;
    }

    /** Marks the keys in the {@code span} values from {@code min}, all of which are in the range of the layout. */
    public static int markInRange(
            PhysicalType layout, long keysAddress, int rowCount, long min, long span, long bitmapAddress) {
        // With their sign bits flipped, a signed comparison orders the offsets as unsigned.
        if (layout == PhysicalType.I64) {
            return SimdKernel.JOIN_RANGE_PROBE.run(
                    rowCount,
                    rowLimit -> compareLongOffsets(
                            keysAddress,
                            rowLimit / Long.SIZE,
                            min ^ Long.MIN_VALUE,
                            span ^ Long.MIN_VALUE,
                            bitmapAddress));
        }
        return layout != PhysicalType.I32
                ? 0
                : SimdKernel.JOIN_RANGE_PROBE.run(
                        INT_RANGE_THROTTLE,
                        rowCount,
                        rowLimit -> compareIntOffsets(
                                keysAddress,
                                rowLimit / Long.SIZE,
                                (int) min ^ Integer.MIN_VALUE,
                                (int) span ^ Integer.MIN_VALUE,
                                bitmapAddress));
    }

    private static int compareLongOffsets(long keysAddress, int wordCount, long base, long limit, long bitmapAddress) {
        for (int word = 0; word < wordCount; word++) {
            long blockAddress = keysAddress + 8L * Long.SIZE * word;
            LongVector bits = LongVector.broadcast(LONGS, 0);
            for (int i = 0; i < Long.SIZE; i += LONGS.length()) {
                bits = bits.or(LongVector.fromArray(LONGS, ROW_BITS, i)
                        .blend(
                                0,
                                LongVector.fromMemorySegment(
                                                LONGS,
                                                Memory.ALL,
                                                Memory.span(blockAddress, 8 * i, VECTOR_BYTES),
                                                BYTE_ORDER)
                                        .sub(base)
                                        .compare(VectorOperators.GE, limit)));
            }
            Memory.setLong(bitmapAddress, word, bits.reduceLanes(VectorOperators.ADD));
        }
        return Long.SIZE * wordCount;
    }

    private static int compareIntOffsets(long keysAddress, int wordCount, int base, int limit, long bitmapAddress) {
        for (int halfWord = 0; halfWord < 2 * wordCount; halfWord++) {
            long blockAddress = keysAddress + 4L * Integer.SIZE * halfWord;
            IntVector bits = IntVector.broadcast(INTS, 0);
            for (int i = 0; i < Integer.SIZE; i += INTS.length()) {
                bits = bits.or(IntVector.fromArray(INTS, INT_ROW_BITS, i)
                        .blend(
                                0,
                                IntVector.fromMemorySegment(
                                                INTS,
                                                Memory.ALL,
                                                Memory.span(blockAddress, 4 * i, VECTOR_BYTES),
                                                BYTE_ORDER)
                                        .sub(base)
                                        .compare(VectorOperators.GE, limit)));
            }
            Memory.setInt(bitmapAddress, halfWord, bits.reduceLanes(VectorOperators.ADD));
        }
        return Long.SIZE * wordCount;
    }
}
