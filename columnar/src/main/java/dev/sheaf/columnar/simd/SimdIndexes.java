package dev.sheaf.columnar.simd;

import static dev.sheaf.columnar.simd.SimdSpecies.BYTE_ORDER;
import static dev.sheaf.columnar.simd.SimdSpecies.HALF_INTS;
import static dev.sheaf.columnar.simd.SimdSpecies.INTS;
import static dev.sheaf.columnar.simd.SimdSpecies.LONGS;
import static dev.sheaf.columnar.simd.SimdSpecies.VECTOR_BYTES;

import dev.sheaf.columnar.memory.Memory;
import java.util.stream.IntStream;
import jdk.incubator.vector.IntVector;
import jdk.incubator.vector.LongVector;
import jdk.incubator.vector.VectorMask;
import jdk.incubator.vector.VectorOperators;

/** Loops that write 32-bit indexes. Each method processes a prefix that fills complete vectors, and returns its length. */
public final class SimdIndexes {
    /** Each lane's own index, for the widest species. */
    static final int[] LANE_INDEXES = IntStream.range(0, 64).toArray();

    private SimdIndexes() {}

    /** Writes {@code firstIndex + step * i}. */
    public static int writeSequence(int firstIndex, int step, int count, long indexesAddress) {
        return SimdKernel.INDEX_SEQUENCE.run(
                count, rowLimit -> writeSequenceVectors(firstIndex, step, INTS.loopBound(rowLimit), indexesAddress));
    }

    private static int writeSequenceVectors(int firstIndex, int step, int count, long indexesAddress) {
        IntVector offsets = IntVector.fromArray(INTS, LANE_INDEXES, 0).mul(step);
        // C2 may not know the class of a vector that the loop carries, and then does not compile its store.
        for (int i = 0; i < count; i += INTS.length()) {
            offsets.add(firstIndex + step * i)
                    .intoMemorySegment(Memory.ALL, Memory.span(indexesAddress, 4 * i, VECTOR_BYTES), BYTE_ORDER);
        }
        return count;
    }

    /** Writes {@code (int) word - base & mask} for each 64-bit word. */
    public static int narrow(long wordsAddress, int count, int base, int mask, long indexesAddress) {
        return SimdKernel.INDEX_NARROWING.run(
                count, rowLimit -> narrowVectors(wordsAddress, LONGS.loopBound(rowLimit), base, mask, indexesAddress));
    }

    private static int narrowVectors(long wordsAddress, int count, int base, int mask, long indexesAddress) {
        for (int i = 0; i < count; i += LONGS.length()) {
            ((IntVector) LongVector.fromMemorySegment(
                                    LONGS, Memory.ALL, Memory.span(wordsAddress, 8 * i, VECTOR_BYTES), BYTE_ORDER)
                            .convertShape(VectorOperators.L2I, HALF_INTS, 0))
                    .sub(base)
                    .and(mask)
                    .intoMemorySegment(Memory.ALL, Memory.span(indexesAddress, 4 * i, VECTOR_BYTES / 2), BYTE_ORDER);
        }
        return count;
    }

    /**
     * Compacts the non-negative ranks in place, and writes their rows to {@code rowsAddress}.
     *
     * @param matchCount receives their count
     */
    public static int compactMatches(long ranksAddress, int count, long rowsAddress, int[] matchCount) {
        return SimdKernel.MATCH_COMPACTION.run(count, rowLimit -> {
            int end = INTS.loopBound(rowLimit);
            matchCount[0] = compressVectors(ranksAddress, end, rowsAddress);
            return end;
        });
    }

    private static int compressVectors(long ranksAddress, int count, long rowsAddress) {
        int matchCount = 0;
        for (int i = 0; i < count; i += INTS.length()) {
            IntVector ranks = IntVector.fromMemorySegment(
                    INTS, Memory.ALL, Memory.span(ranksAddress, 4 * i, VECTOR_BYTES), BYTE_ORDER);
            VectorMask<Integer> matches = ranks.compare(VectorOperators.GT, -1);
            ranks.compress(matches)
                    .intoMemorySegment(Memory.ALL, Memory.span(ranksAddress, 4 * matchCount, VECTOR_BYTES), BYTE_ORDER);
            IntVector.fromArray(INTS, LANE_INDEXES, 0)
                    .add(i)
                    .compress(matches)
                    .intoMemorySegment(Memory.ALL, Memory.span(rowsAddress, 4 * matchCount, VECTOR_BYTES), BYTE_ORDER);
            matchCount += matches.trueCount();
        }
        return matchCount;
    }
}
