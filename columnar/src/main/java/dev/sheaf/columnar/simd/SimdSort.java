package dev.sheaf.columnar.simd;

import static dev.sheaf.columnar.simd.SimdSpecies.BYTE_ORDER;
import static dev.sheaf.columnar.simd.SimdSpecies.LONGS;
import static dev.sheaf.columnar.simd.SimdSpecies.VECTOR_BYTES;

import dev.sheaf.columnar.memory.Memory;
import java.util.stream.LongStream;
import jdk.incubator.vector.LongVector;
import jdk.incubator.vector.VectorMask;
import jdk.incubator.vector.VectorOperators;

/** Loops over 64-bit sort entries. Each method processes a prefix of the entries, and returns its length. */
public final class SimdSort {
    /** Nonzero in the lanes that hold the second entry of a pair. */
    private static final long[] ODD_LANES =
            LongStream.range(0, 32).map(lane -> lane & 1).toArray();

    /** The lowest bit of each byte of a word. */
    private static final long[] BYTE_BITS =
            LongStream.range(0, Long.BYTES).map(index -> 1L << (8 * index)).toArray();

    private static final long[] LANE_INDEXES = LongStream.range(0, 32).toArray();

    private static final int MERGE_STAGE_COUNT = Integer.numberOfTrailingZeros(LONGS.length());

    private SimdSort() {}

    /**
     * Copies entries through three stages of an odd-even transposition network, and overwrites the source. If the source
     * consists of buckets that are in order, each entry stays in its bucket, and those of up to three entries are sorted.
     */
    public static int applyNetwork(long sourceAddress, long targetAddress, int count) {
        return SimdKernel.SORT_NETWORK.run(count, rowLimit -> {
            for (int stage = 0; stage < 3; stage++) {
                boolean isOdd = stage == 1;
                applyStage(
                        isOdd ? targetAddress : sourceAddress, isOdd ? sourceAddress : targetAddress, rowLimit, isOdd);
            }
            return rowLimit;
        });
    }

    /** Orders the pairs that start at even or at odd indexes. The vector loop reads one entry on either side of its range. */
    private static void applyStage(long sourceAddress, long targetAddress, int count, boolean isOdd) {
        int first = Math.min(isOdd ? 1 : 2, count);
        int end = first + LONGS.loopBound(Math.max(count - first - 1, 0));
        exchangePairs(sourceAddress, targetAddress, 0, first);
        exchangeVectors(sourceAddress + 8L * (first - 1), targetAddress + 8L * first, end - first);
        exchangePairs(sourceAddress, targetAddress, end, count);
    }

    /** An entry without a partner is paired with itself. */
    private static void exchangePairs(long sourceAddress, long targetAddress, int from, int to) {
        for (int i = from; i < to; i += 2) {
            int partner = Math.min(i + 1, to - 1);
            long left = Memory.getLong(sourceAddress, i);
            long right = Memory.getLong(sourceAddress, partner);
            Memory.setLong(targetAddress, i, Math.min(left, right));
            Memory.setLong(targetAddress, partner, Math.max(left, right));
        }
    }

    /** Overlapping loads supply each lane's partner, as a shuffle of 64-bit lanes takes several instructions on NEON. */
    private static void exchangeVectors(long precedingAddress, long targetAddress, int count) {
        for (int i = 0; i < count; i += LONGS.length()) {
            VectorMask<Long> isSecond =
                    LongVector.fromArray(LONGS, ODD_LANES, 0).compare(VectorOperators.GT, 0);
            long address = Memory.span(precedingAddress, 8 * i, VECTOR_BYTES + 16);
            LongVector entries = LongVector.fromMemorySegment(LONGS, Memory.ALL, address + 8, BYTE_ORDER);
            LongVector partners = LongVector.fromMemorySegment(LONGS, Memory.ALL, address + 16, BYTE_ORDER)
                    .blend(LongVector.fromMemorySegment(LONGS, Memory.ALL, address, BYTE_ORDER), isSecond);
            entries.blend(
                            partners,
                            entries.compare(VectorOperators.GT, partners).xor(isSecond))
                    .intoMemorySegment(Memory.ALL, Memory.span(targetAddress, 8 * i, VECTOR_BYTES), BYTE_ORDER);
        }
    }

    /**
     * Compares each entry with the next, and writes one byte: 1 if they differ in {@code keyMask}, plus 1 if they differ in
     * {@code partitionMask}. It reads {@code count + 1} entries.
     */
    public static int markBoundaries(
            long entriesAddress, int count, long keyMask, long partitionMask, long flagsAddress) {
        return LONGS.length() > Long.BYTES
                ? 0
                : SimdKernel.SORT_BOUNDARIES.run(
                        count,
                        rowLimit -> compareNeighbors(
                                entriesAddress, rowLimit / Long.BYTES, keyMask, partitionMask, flagsAddress));
    }

    private static int compareNeighbors(
            long entriesAddress, int wordCount, long keyMask, long partitionMask, long flagsAddress) {
        for (int word = 0; word < wordCount; word++) {
            LongVector flags = LongVector.broadcast(LONGS, 0);
            for (int i = 0; i < Long.BYTES; i += LONGS.length()) {
                long address = Memory.span(entriesAddress + 64L * word, 8 * i, VECTOR_BYTES + 8);
                LongVector differences = LongVector.fromMemorySegment(LONGS, Memory.ALL, address, BYTE_ORDER)
                        .lanewise(
                                VectorOperators.XOR,
                                LongVector.fromMemorySegment(LONGS, Memory.ALL, address + 8, BYTE_ORDER));
                LongVector ones = LongVector.fromArray(LONGS, BYTE_BITS, i);
                flags = flags.add(ones.blend(0, differences.and(keyMask).compare(VectorOperators.EQ, 0))
                        .add(ones.blend(0, differences.and(partitionMask).compare(VectorOperators.EQ, 0))));
            }
            Memory.setLong(flagsAddress, word, flags.reduceLanes(VectorOperators.ADD));
        }
        return Long.BYTES * wordCount;
    }

    /** Adds to {@code descentCount} the values that exceed their successors, after an XOR with {@code flipMask}. It reads {@code count + 1} values. */
    public static int countDescents(long valuesAddress, int count, long flipMask, int[] descentCount) {
        return SimdKernel.SORT_RUN_DETECTION.run(count, rowLimit -> {
            int end = LONGS.loopBound(rowLimit);
            descentCount[0] += countDescentVectors(valuesAddress, end, flipMask);
            return end;
        });
    }

    private static int countDescentVectors(long valuesAddress, int count, long flipMask) {
        LongVector counts = LongVector.broadcast(LONGS, 0);
        for (int i = 0; i < count; i += LONGS.length()) {
            counts = counts.add(LongVector.broadcast(LONGS, 0)
                    .blend(
                            1,
                            LongVector.fromMemorySegment(
                                            LONGS,
                                            Memory.ALL,
                                            Memory.span(valuesAddress, 8 * i, VECTOR_BYTES),
                                            BYTE_ORDER)
                                    .lanewise(VectorOperators.XOR, flipMask)
                                    .compare(
                                            VectorOperators.GT,
                                            LongVector.fromMemorySegment(
                                                            LONGS,
                                                            Memory.ALL,
                                                            Memory.span(valuesAddress + 8, 8 * i, VECTOR_BYTES),
                                                            BYTE_ORDER)
                                                    .lanewise(VectorOperators.XOR, flipMask))));
        }
        return (int) counts.reduceLanes(VectorOperators.ADD);
    }

    /** Writes a prefix of the merge of two ascending runs, with a bitonic network (Inoue et al., "AA-Sort"), and returns its length. */
    public static int merge(long leftAddress, int leftCount, long rightAddress, int rightCount, long outputAddress) {
        return Math.min(leftCount, rightCount) < 2 * LONGS.length()
                ? 0
                : SimdKernel.SORT_MERGE.run(
                        leftCount + rightCount,
                        rowLimit -> mergeVectors(
                                leftAddress, leftCount, rightAddress, rightCount, rowLimit, outputAddress));
    }

    /** {@code high} holds the largest entries that have been read. The next vector comes from the run with the smaller head. */
    private static int mergeVectors(
            long leftAddress, int leftCount, long rightAddress, int rightCount, int rowLimit, long outputAddress) {
        LongVector laneIndexes = LongVector.fromArray(LONGS, LANE_INDEXES, 0);
        LongVector high = LongVector.fromMemorySegment(
                LONGS, Memory.ALL, Memory.span(leftAddress, 8 * 0, VECTOR_BYTES), BYTE_ORDER);
        int left = LONGS.length();
        int right = 0;
        int count = 0;
        while (count + LONGS.length() <= rowLimit
                && left + LONGS.length() <= leftCount
                && right + LONGS.length() <= rightCount) {
            long leftMask = (Memory.getLong(leftAddress, left) - Memory.getLong(rightAddress, right)) >> 63;
            long nextAddress = ((leftAddress + 8L * left) & leftMask) | ((rightAddress + 8L * right) & ~leftMask);
            left += LONGS.length() & (int) leftMask;
            right += LONGS.length() & (int) ~leftMask;
            LongVector reversed = laneIndexes
                    .lanewise(VectorOperators.XOR, LONGS.length() - 1)
                    .selectFrom(LongVector.fromMemorySegment(
                            LONGS, Memory.ALL, Memory.span(nextAddress, 8 * 0, VECTOR_BYTES), BYTE_ORDER));
            LongVector low = high.min(reversed);
            high = high.max(reversed);
            for (int stage = 1; stage <= MERGE_STAGE_COUNT; stage++) {
                int distance = LONGS.length() >> stage;
                LongVector partnerIndexes = laneIndexes.lanewise(VectorOperators.XOR, distance);
                VectorMask<Long> isSecond = laneIndexes.compare(VectorOperators.GT, partnerIndexes);
                LongVector lowPartners = partnerIndexes.selectFrom(low);
                LongVector highPartners = partnerIndexes.selectFrom(high);
                low = low.blend(
                        lowPartners,
                        low.compare(VectorOperators.GT, lowPartners).xor(isSecond));
                high = high.blend(
                        highPartners,
                        high.compare(VectorOperators.GT, highPartners).xor(isSecond));
            }
            low.intoMemorySegment(Memory.ALL, Memory.span(outputAddress, 8 * count, VECTOR_BYTES), BYTE_ORDER);
            count += LONGS.length();
        }
        return count;
    }
}
