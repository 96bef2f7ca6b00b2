package dev.sheaf.columnar.simd;

import static dev.sheaf.columnar.simd.SimdSpecies.BYTE_ORDER;
import static dev.sheaf.columnar.simd.SimdSpecies.HALF_INTS;
import static dev.sheaf.columnar.simd.SimdSpecies.INTS;
import static dev.sheaf.columnar.simd.SimdSpecies.LONGS;
import static dev.sheaf.columnar.simd.SimdSpecies.VECTOR_BYTES;

import dev.sheaf.columnar.memory.Memory;
import java.util.function.IntConsumer;
import jdk.incubator.vector.IntVector;
import jdk.incubator.vector.LongVector;
import jdk.incubator.vector.VectorOperators;

/** The loops of a window. Positions have 32 bits. Each method processes a prefix of the rows, and returns its length. */
public final class SimdWindow {
    /** The number of 64-bit lanes in the widest species. */
    public static final int MAX_LANE_COUNT = 32;

    public static final int FRAME_BLOCK_SIZE = 64;

    private SimdWindow() {}

    /**
     * Writes the index, start and end of each row's run. It may overwrite the values after those, and the padding.
     *
     * @param runStartsAddress the first position of each run, followed by the total row count
     * @param firstRun the run that contains {@code firstPosition}
     */
    public static int fillSpans(
            long runStartsAddress,
            int firstRun,
            int firstPosition,
            int count,
            long runsAddress,
            long startsAddress,
            long endsAddress) {
        return SimdKernel.RUN_SPANS.run(
                count,
                rowLimit -> fillSpanVectors(
                        runStartsAddress, firstRun, firstPosition, rowLimit, runsAddress, startsAddress, endsAddress));
    }

    private static int fillSpanVectors(
            long runStartsAddress,
            int firstRun,
            int firstPosition,
            int count,
            long runsAddress,
            long startsAddress,
            long endsAddress) {
        for (int run = firstRun, from = 0; from < count; run++) {
            int start = Memory.getInt(runStartsAddress, run);
            int end = Memory.getInt(runStartsAddress, run + 1);
            int to = Math.min(end - firstPosition, count);
            for (int i = from; i < to; i += INTS.length()) {
                IntVector.broadcast(INTS, run)
                        .intoMemorySegment(Memory.ALL, Memory.span(runsAddress, 4 * i, VECTOR_BYTES), BYTE_ORDER);
                IntVector.broadcast(INTS, start)
                        .intoMemorySegment(Memory.ALL, Memory.span(startsAddress, 4 * i, VECTOR_BYTES), BYTE_ORDER);
                IntVector.broadcast(INTS, end)
                        .intoMemorySegment(Memory.ALL, Memory.span(endsAddress, 4 * i, VECTOR_BYTES), BYTE_ORDER);
            }
            from = to;
        }
        return count;
    }

    /** Writes {@code firstPosition + i + offset}, clamped to the row's start and end. */
    public static int clampOffsets(
            int firstPosition, int offset, long startsAddress, long endsAddress, int count, long outputAddress) {
        return SimdKernel.FRAME_BOUNDS.run(
                count,
                rowLimit -> clampVectors(
                        firstPosition, offset, startsAddress, endsAddress, INTS.loopBound(rowLimit), outputAddress));
    }

    /** The offset is clamped before it is added, so that the sum cannot overflow. */
    private static int clampVectors(
            int firstPosition, int offset, long startsAddress, long endsAddress, int count, long outputAddress) {
        IntVector positions =
                IntVector.fromArray(INTS, SimdIndexes.LANE_INDEXES, 0).add(firstPosition);
        for (int i = 0; i < count; i += INTS.length()) {
            IntVector.fromMemorySegment(INTS, Memory.ALL, Memory.span(endsAddress, 4 * i, VECTOR_BYTES), BYTE_ORDER)
                    .sub(positions)
                    .min(offset)
                    .add(positions)
                    .max(IntVector.fromMemorySegment(
                            INTS, Memory.ALL, Memory.span(startsAddress, 4 * i, VECTOR_BYTES), BYTE_ORDER))
                    .intoMemorySegment(Memory.ALL, Memory.span(outputAddress, 4 * i, VECTOR_BYTES), BYTE_ORDER);
            positions = positions.add(INTS.length());
        }
        return count;
    }

    /** Intersects two ranges for each row. An empty result ends at its start. */
    public static int intersect(
            long leftStartsAddress,
            long leftEndsAddress,
            long rightStartsAddress,
            long rightEndsAddress,
            int count,
            long startsAddress,
            long endsAddress) {
        return SimdKernel.FRAME_INTERSECTION.run(
                count,
                rowLimit -> intersectVectors(
                        leftStartsAddress,
                        leftEndsAddress,
                        rightStartsAddress,
                        rightEndsAddress,
                        INTS.loopBound(rowLimit),
                        startsAddress,
                        endsAddress));
    }

    private static int intersectVectors(
            long leftStartsAddress,
            long leftEndsAddress,
            long rightStartsAddress,
            long rightEndsAddress,
            int count,
            long startsAddress,
            long endsAddress) {
        for (int i = 0; i < count; i += INTS.length()) {
            IntVector starts = IntVector.fromMemorySegment(
                            INTS, Memory.ALL, Memory.span(leftStartsAddress, 4 * i, VECTOR_BYTES), BYTE_ORDER)
                    .max(IntVector.fromMemorySegment(
                            INTS, Memory.ALL, Memory.span(rightStartsAddress, 4 * i, VECTOR_BYTES), BYTE_ORDER));
            starts.intoMemorySegment(Memory.ALL, Memory.span(startsAddress, 4 * i, VECTOR_BYTES), BYTE_ORDER);
            IntVector.fromMemorySegment(INTS, Memory.ALL, Memory.span(leftEndsAddress, 4 * i, VECTOR_BYTES), BYTE_ORDER)
                    .min(IntVector.fromMemorySegment(
                            INTS, Memory.ALL, Memory.span(rightEndsAddress, 4 * i, VECTOR_BYTES), BYTE_ORDER))
                    .max(starts)
                    .intoMemorySegment(Memory.ALL, Memory.span(endsAddress, 4 * i, VECTOR_BYTES), BYTE_ORDER);
        }
        return count;
    }

    /** Writes the larger of each 64-bit value and the one {@code distance} after it. */
    public static int computePairMaximums(long valuesAddress, int distance, int count, long outputAddress) {
        return SimdKernel.SLIDING_EXTREMES.run(
                count,
                rowLimit -> maxVectors(
                        valuesAddress, valuesAddress + 8L * distance, LONGS.loopBound(rowLimit), outputAddress));
    }

    private static int maxVectors(long leftAddress, long rightAddress, int count, long outputAddress) {
        for (int i = 0; i < count; i += LONGS.length()) {
            LongVector.fromMemorySegment(LONGS, Memory.ALL, Memory.span(leftAddress, 8 * i, VECTOR_BYTES), BYTE_ORDER)
                    .max(LongVector.fromMemorySegment(
                            LONGS, Memory.ALL, Memory.span(rightAddress, 8 * i, VECTOR_BYTES), BYTE_ORDER))
                    .intoMemorySegment(Memory.ALL, Memory.span(outputAddress, 8 * i, VECTOR_BYTES), BYTE_ORDER);
        }
        return count;
    }

    /** Writes {@code left - right + addend} as 64-bit values. */
    public static int subtract(long leftAddress, long rightAddress, int addend, int count, long outputAddress) {
        return SimdKernel.POSITION_DIFFERENCE.run(
                count,
                rowLimit ->
                        subtractVectors(leftAddress, rightAddress, addend, LONGS.loopBound(rowLimit), outputAddress));
    }

    private static int subtractVectors(long leftAddress, long rightAddress, int addend, int count, long outputAddress) {
        for (int i = 0; i < count; i += LONGS.length()) {
            IntVector.fromMemorySegment(
                            HALF_INTS, Memory.ALL, Memory.span(leftAddress, 4 * i, VECTOR_BYTES / 2), BYTE_ORDER)
                    .sub(IntVector.fromMemorySegment(
                            HALF_INTS, Memory.ALL, Memory.span(rightAddress, 4 * i, VECTOR_BYTES / 2), BYTE_ORDER))
                    .add(addend)
                    .convertShape(VectorOperators.I2L, LONGS, 0)
                    .intoMemorySegment(Memory.ALL, Memory.span(outputAddress, 8 * i, VECTOR_BYTES), BYTE_ORDER);
        }
        return count;
    }

    /** Writes the wrapping sum up to each value. The {@link #MAX_LANE_COUNT} values before the first, and their sums, must precede them. */
    public static int computePrefixSums(long valuesAddress, int count, long sumsAddress) {
        return SimdKernel.PREFIX_SUMS.run(
                count, rowLimit -> addPrefixVectors(valuesAddress, LONGS.loopBound(rowLimit), sumsAddress));
    }

    /** Each lane adds the values since its previous sum. Overlapping loads supply those, so that only one addition waits for the previous iteration. */
    private static int addPrefixVectors(long valuesAddress, int count, long sumsAddress) {
        LongVector sums = LongVector.fromMemorySegment(
                LONGS, Memory.ALL, Memory.span(sumsAddress - VECTOR_BYTES, 8 * 0, VECTOR_BYTES), BYTE_ORDER);
        for (int i = 0; i < count; i += LONGS.length()) {
            LongVector increments = LongVector.fromMemorySegment(
                    LONGS, Memory.ALL, Memory.span(valuesAddress, 8 * i, VECTOR_BYTES), BYTE_ORDER);
            for (int distance = 1; distance < LONGS.length(); distance++) {
                increments = increments.add(LongVector.fromMemorySegment(
                        LONGS,
                        Memory.ALL,
                        Memory.span(valuesAddress - 8L * distance, 8 * i, VECTOR_BYTES),
                        BYTE_ORDER));
            }
            sums = sums.add(increments);
            sums.intoMemorySegment(Memory.ALL, Memory.span(sumsAddress, 8 * i, VECTOR_BYTES), BYTE_ORDER);
        }
        return count;
    }

    /**
     * Writes {@code prefixSums[ends[i]] - prefixSums[starts[i]]}, for blocks of {@link #FRAME_BLOCK_SIZE} frames. It needs no
     * gather for a block whose ends are consecutive, and whose starts are consecutive or equal.
     *
     * @param sumIrregularBlock computes any other block, given the index of its first frame
     */
    public static int sumFrames(
            long prefixSumsAddress,
            long startsAddress,
            long endsAddress,
            int count,
            long outputAddress,
            IntConsumer sumIrregularBlock) {
        return SimdKernel.SLIDING_SUMS.run(count, rowLimit -> {
            int end = rowLimit & -FRAME_BLOCK_SIZE;
            for (int first = 0; first < end; first += FRAME_BLOCK_SIZE) {
                if (!sumRegularBlock(
                        prefixSumsAddress,
                        startsAddress + 4L * first,
                        endsAddress + 4L * first,
                        outputAddress + 8L * first)) {
                    sumIrregularBlock.accept(first);
                }
            }
            return end;
        });
    }

    private static boolean sumRegularBlock(
            long prefixSumsAddress, long startsAddress, long endsAddress, long outputAddress) {
        int start = Memory.getInt(startsAddress, 0);
        int end = Memory.getInt(endsAddress, 0);
        // All ones if the starts advance, and zero if they are equal.
        int slideMask = -((Memory.getInt(startsAddress, 1) - start) & 1);
        IntVector deviations = IntVector.broadcast(INTS, 0);
        for (int i = 0; i < FRAME_BLOCK_SIZE; i += INTS.length()) {
            IntVector indexes = IntVector.fromArray(INTS, SimdIndexes.LANE_INDEXES, i);
            deviations = deviations.or(IntVector.fromMemorySegment(
                            INTS, Memory.ALL, Memory.span(startsAddress, 4 * i, VECTOR_BYTES), BYTE_ORDER)
                    .sub(indexes.and(slideMask))
                    .sub(start)
                    .or(IntVector.fromMemorySegment(
                                    INTS, Memory.ALL, Memory.span(endsAddress, 4 * i, VECTOR_BYTES), BYTE_ORDER)
                            .sub(indexes)
                            .sub(end)));
        }
        if (deviations.reduceLanes(VectorOperators.OR) != 0) {
            return false;
        }
        long fixedSum = Memory.getLong(prefixSumsAddress, start) & ~slideMask;
        for (int i = 0; i < FRAME_BLOCK_SIZE; i += LONGS.length()) {
            LongVector.fromMemorySegment(
                            LONGS,
                            Memory.ALL,
                            Memory.span(prefixSumsAddress + 8L * end, 8 * i, VECTOR_BYTES),
                            BYTE_ORDER)
                    .sub(LongVector.fromMemorySegment(
                                    LONGS,
                                    Memory.ALL,
                                    Memory.span(prefixSumsAddress + 8L * start, 8 * (i & slideMask), VECTOR_BYTES),
                                    BYTE_ORDER)
                            .and(slideMask)
                            .or(fixedSum))
                    .intoMemorySegment(Memory.ALL, Memory.span(outputAddress, 8 * i, VECTOR_BYTES), BYTE_ORDER);
        }
        return true;
    }
}
