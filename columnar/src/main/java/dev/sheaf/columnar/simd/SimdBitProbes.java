package dev.sheaf.columnar.simd;

import static dev.sheaf.columnar.simd.SimdSpecies.BYTE_ORDER;
import static dev.sheaf.columnar.simd.SimdSpecies.HALF_INTS;
import static dev.sheaf.columnar.simd.SimdSpecies.INTS;
import static dev.sheaf.columnar.simd.SimdSpecies.LONGS;
import static dev.sheaf.columnar.simd.SimdSpecies.VECTOR_BYTES;

import dev.sheaf.columnar.jit.NoInline;
import dev.sheaf.columnar.jit.SimdWarmupThrottle;
import dev.sheaf.columnar.memory.Memory;
import dev.sheaf.columnar.type.PhysicalType;
import java.util.function.IntConsumer;
import java.util.function.IntUnaryOperator;
import jdk.incubator.vector.IntVector;
import jdk.incubator.vector.LongVector;
import jdk.incubator.vector.VectorOperators;

/**
 * Probes of Bloom filters and bitmaps. The Vector API gathers only from heap arrays, so the caller loads the words, and
 * the vectors compute their indexes and test their bits. Each method writes complete words of a bitmap, and returns the
 * number of rows that they cover.
 */
public final class SimdBitProbes {
    private static final SimdWarmupThrottle INT_KEY_THROTTLE = new SimdWarmupThrottle();

    private SimdBitProbes() {}

    /**
     * Marks the rows whose filter words have all four bits of their patterns, as {@code JoinKeyBloomFilter} defines them.
     *
     * @param loadWords writes the filter words of as many leading rows as its argument to {@code wordsAddress}
     */
    public static int probeBloomFilter(
            IntConsumer loadWords,
            long wordsAddress,
            long hashesAddress,
            int rowCount,
            int patternFactor,
            long resultAddress) {
        return SimdKernel.JOIN_BLOOM_PROBE.run(rowCount, rowLimit -> {
            loadWords.accept(rowLimit & -Long.SIZE);
            return testPatterns(wordsAddress, hashesAddress, rowLimit / Long.SIZE, patternFactor, resultAddress);
        });
    }

    /** The pattern's index is in the lower half of a hash, so that a multiplication of 32-bit lanes suffices. */
    private static int testPatterns(
            long wordsAddress, long hashesAddress, int wordCount, int patternFactor, long resultAddress) {
        for (int word = 0; word < wordCount; word++) {
            long offset = 8L * Long.SIZE * word;
            LongVector bits = LongVector.broadcast(LONGS, 0);
            for (int i = 0; i < Long.SIZE; i += LONGS.length()) {
                LongVector fields = IntVector.fromMemorySegment(
                                INTS, Memory.ALL, Memory.span(hashesAddress + offset, 8 * i, VECTOR_BYTES), BYTE_ORDER)
                        .lanewise(VectorOperators.LSHR, 22)
                        .mul(patternFactor)
                        .reinterpretAsLongs();
                LongVector lower = LongVector.fromMemorySegment(
                        LONGS, Memory.ALL, Memory.span(wordsAddress + offset, 8 * i, VECTOR_BYTES), BYTE_ORDER);
                LongVector upper = lower.lanewise(VectorOperators.LSHR, 31);
                LongVector isPresent = lower.lanewise(
                                VectorOperators.LSHR,
                                fields.lanewise(VectorOperators.LSHR, 12).and(31))
                        .and(upper.lanewise(
                                VectorOperators.LSHR,
                                fields.lanewise(VectorOperators.LSHR, 17).and(31)))
                        .and(lower.lanewise(
                                VectorOperators.LSHR,
                                fields.lanewise(VectorOperators.LSHR, 22).and(31)))
                        .and(upper.lanewise(
                                VectorOperators.LSHR,
                                fields.lanewise(VectorOperators.LSHR, 27).and(31)))
                        .and(1);
                bits = bits.or(isPresent.neg().and(LongVector.fromArray(LONGS, SimdProbes.ROW_BITS, i)));
            }
            Memory.setLong(resultAddress, word, bits.reduceLanes(VectorOperators.ADD));
        }
        return Long.SIZE * wordCount;
    }

    /**
     * Marks the keys whose bits are set in a bitmap of the {@code span} values from {@code min}, whose bit {@code span} is zero.
     *
     * @param loadWords replaces as many leading indexes at {@code wordsAddress} as its argument with those 32-bit words of the bitmap
     * @param offsetsAddress scratch memory for a 32-bit value for each row
     */
    public static int probeBitmap(
            PhysicalType layout,
            long keysAddress,
            int rowCount,
            long min,
            int span,
            IntConsumer loadWords,
            long wordsAddress,
            long offsetsAddress,
            long resultAddress) {
        IntUnaryOperator loop = rowLimit -> {
            int end = rowLimit & -Long.SIZE;
            if (layout == PhysicalType.I64) {
                clampLongOffsets(keysAddress, end, min, span, offsetsAddress, wordsAddress);
            } else {
                clampIntOffsets(keysAddress, end, (int) min, span, offsetsAddress, wordsAddress);
            }
            loadWords.accept(end);
            testBits(wordsAddress, offsetsAddress, end / Integer.SIZE, resultAddress);
            return end;
        };
        return layout == PhysicalType.I64
                ? SimdKernel.JOIN_BITMAP_PROBE.run(rowCount, loop)
                : layout == PhysicalType.I32 ? SimdKernel.JOIN_BITMAP_PROBE.run(INT_KEY_THROTTLE, rowCount, loop) : 0;
    }

    /** With their sign bits flipped, the signed minimum of two offsets is the unsigned one. */
    @NoInline
    private static void clampLongOffsets(
            long keysAddress, int count, long min, long span, long offsetsAddress, long indexesAddress) {
        for (int i = 0; i < count; i += LONGS.length()) {
            IntVector offsets = (IntVector) LongVector.fromMemorySegment(
                            LONGS, Memory.ALL, Memory.span(keysAddress, 8 * i, VECTOR_BYTES), BYTE_ORDER)
                    .sub(min ^ Long.MIN_VALUE)
                    .min(span ^ Long.MIN_VALUE)
                    .convertShape(VectorOperators.L2I, HALF_INTS, 0);
            offsets.intoMemorySegment(Memory.ALL, Memory.span(offsetsAddress, 4 * i, VECTOR_BYTES / 2), BYTE_ORDER);
            offsets.lanewise(VectorOperators.LSHR, 5)
                    .intoMemorySegment(Memory.ALL, Memory.span(indexesAddress, 4 * i, VECTOR_BYTES / 2), BYTE_ORDER);
        }
    }

    @NoInline
    private static void clampIntOffsets(
            long keysAddress, int count, int min, int span, long offsetsAddress, long indexesAddress) {
        for (int i = 0; i < count; i += INTS.length()) {
            IntVector offsets = IntVector.fromMemorySegment(
                            INTS, Memory.ALL, Memory.span(keysAddress, 4 * i, VECTOR_BYTES), BYTE_ORDER)
                    .sub(min ^ Integer.MIN_VALUE)
                    .min(span ^ Integer.MIN_VALUE)
                    .and(Integer.MAX_VALUE);
            offsets.intoMemorySegment(Memory.ALL, Memory.span(offsetsAddress, 4 * i, VECTOR_BYTES), BYTE_ORDER);
            offsets.lanewise(VectorOperators.LSHR, 5)
                    .intoMemorySegment(Memory.ALL, Memory.span(indexesAddress, 4 * i, VECTOR_BYTES), BYTE_ORDER);
        }
    }

    @NoInline
    private static void testBits(long wordsAddress, long offsetsAddress, int halfWordCount, long resultAddress) {
        for (int halfWord = 0; halfWord < halfWordCount; halfWord++) {
            long offset = 4L * Integer.SIZE * halfWord;
            IntVector bits = IntVector.broadcast(INTS, 0);
            for (int i = 0; i < Integer.SIZE; i += INTS.length()) {
                bits = bits.or(IntVector.fromMemorySegment(
                                INTS, Memory.ALL, Memory.span(wordsAddress + offset, 4 * i, VECTOR_BYTES), BYTE_ORDER)
                        .lanewise(
                                VectorOperators.LSHR,
                                IntVector.fromMemorySegment(
                                        INTS,
                                        Memory.ALL,
                                        Memory.span(offsetsAddress + offset, 4 * i, VECTOR_BYTES),
                                        BYTE_ORDER))
                        .and(1)
                        .neg()
                        .and(IntVector.fromArray(INTS, SimdProbes.INT_ROW_BITS, i)));
            }
            Memory.setInt(resultAddress, halfWord, bits.reduceLanes(VectorOperators.ADD));
        }
    }
}
