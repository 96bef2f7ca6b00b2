package dev.sheaf.columnar.simd;

import static dev.sheaf.columnar.simd.SimdSpecies.BYTE_ORDER;
import static dev.sheaf.columnar.simd.SimdSpecies.HALF_INTS;
import static dev.sheaf.columnar.simd.SimdSpecies.INTS;
import static dev.sheaf.columnar.simd.SimdSpecies.LONGS;
import static dev.sheaf.columnar.simd.SimdSpecies.VECTOR_BYTES;

import dev.sheaf.columnar.jit.SimdWarmupThrottle;
import dev.sheaf.columnar.memory.Memory;
import jdk.incubator.vector.IntVector;
import jdk.incubator.vector.LongVector;
import jdk.incubator.vector.VectorOperators;

/**
 * Sums and counts for few groups, with a pass for each group that accumulates its rows in lanes. Group IDs start at 1. Each
 * method processes a prefix of the rows, writes a 64-bit total for each group, and returns the length of the prefix.
 */
public final class SimdGroupSums {
    private static final SimdWarmupThrottle COUNT_THROTTLE = new SimdWarmupThrottle();

    private SimdGroupSums() {}

    /** With more groups than lanes, the passes take longer than one scalar pass. */
    public static boolean isApplicable(int groupCount) {
        return groupCount <= LONGS.length() && SimdKernel.GROUP_LANE_SUMS.isEnabled();
    }

    /** The sums wrap around on overflow. */
    public static int sum(long valuesAddress, long groupsAddress, int rowCount, int groupCount, long totalsAddress) {
        return SimdKernel.GROUP_LANE_SUMS.run(rowCount, rowLimit -> {
            int end = LONGS.loopBound(rowLimit);
            for (int group = 1; group <= groupCount; group++) {
                Memory.setLong(totalsAddress, group - 1, sumGroup(valuesAddress, groupsAddress, end, group));
            }
            return end;
        });
    }

    private static long sumGroup(long valuesAddress, long groupsAddress, int rowCount, long group) {
        LongVector sums = LongVector.broadcast(LONGS, 0);
        for (int i = 0; i < rowCount; i += LONGS.length()) {
            LongVector groups = (LongVector) IntVector.fromMemorySegment(
                            HALF_INTS, Memory.ALL, Memory.span(groupsAddress, 4 * i, VECTOR_BYTES / 2), BYTE_ORDER)
                    .convertShape(VectorOperators.I2L, LONGS, 0);
            sums = sums.add(LongVector.broadcast(LONGS, 0)
                    .blend(
                            LongVector.fromMemorySegment(
                                    LONGS, Memory.ALL, Memory.span(valuesAddress, 8 * i, VECTOR_BYTES), BYTE_ORDER),
                            groups.compare(VectorOperators.EQ, group)));
        }
        return sums.reduceLanes(VectorOperators.ADD);
    }

    public static int count(long groupsAddress, int rowCount, int groupCount, long totalsAddress) {
        return SimdKernel.GROUP_LANE_SUMS.run(COUNT_THROTTLE, rowCount, rowLimit -> {
            int end = INTS.loopBound(rowLimit);
            for (int group = 1; group <= groupCount; group++) {
                Memory.setLong(totalsAddress, group - 1, countGroup(groupsAddress, end, group));
            }
            return end;
        });
    }

    private static int countGroup(long groupsAddress, int rowCount, int group) {
        IntVector counts = IntVector.broadcast(INTS, 0);
        for (int i = 0; i < rowCount; i += INTS.length()) {
            counts = counts.add(IntVector.broadcast(INTS, 0)
                    .blend(
                            1,
                            IntVector.fromMemorySegment(
                                            INTS,
                                            Memory.ALL,
                                            Memory.span(groupsAddress, 4 * i, VECTOR_BYTES),
                                            BYTE_ORDER)
                                    .compare(VectorOperators.EQ, group)));
        }
        return counts.reduceLanes(VectorOperators.ADD);
    }
}
