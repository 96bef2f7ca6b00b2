package dev.sheaf.expression.aggregate.simd;

import dev.sheaf.columnar.jit.SimdWarmupThrottle;
import dev.sheaf.columnar.memory.Memory;
import dev.sheaf.columnar.simd.SimdSpecies;
import dev.sheaf.columnar.type.PhysicalType;
import jdk.incubator.vector.DoubleVector;
import jdk.incubator.vector.IntVector;
import jdk.incubator.vector.LongVector;
import jdk.incubator.vector.VectorOperators;
import jdk.incubator.vector.VectorSpecies;

/** Sums the longest prefix of the rows that fills complete vectors. Each method returns the number of rows summed. */
public final class SimdSum {
    private static final VectorSpecies<Integer> INTS = VectorSpecies.of(int.class, SimdSpecies.SHAPE);
    private static final VectorSpecies<Long> LONGS = VectorSpecies.of(long.class, SimdSpecies.SHAPE);
    private static final VectorSpecies<Double> DOUBLES = VectorSpecies.of(double.class, SimdSpecies.SHAPE);

    /** The row limit under which sums of 16-bit halves, and byte offsets, fit an int. */
    private static final int MAX_ROWS = 1 << 15;

    private static final SimdWarmupThrottle INT_THROTTLE = new SimdWarmupThrottle();
    private static final SimdWarmupThrottle LONG_THROTTLE = new SimdWarmupThrottle();
    private static final SimdWarmupThrottle DOUBLE_THROTTLE = new SimdWarmupThrottle();

    private SimdSum() {}

    /** Sets {@code partialSums} so that the sum is {@code halves[0] + halves[1] * 2^32}. */
    public static int sumIntegers(PhysicalType physicalType, long valuesAddress, int rowCount, long[] partialSums) {
        int count = Math.min(rowCount, MAX_ROWS);
        if (physicalType == PhysicalType.I64) {
            return LONG_THROTTLE.run(count, allowedCount -> sumLongs(valuesAddress, allowedCount, partialSums));
        }
        // The upper half of an int has weight 2^16. For a pair of shorts read as an int, it has weight 1.
        return physicalType == PhysicalType.I32
                ? INT_THROTTLE.run(count, allowedCount -> sumInts(valuesAddress, allowedCount, partialSums, 0xFFFF, 16))
                : physicalType == PhysicalType.I16
                        ? 2
                                * INT_THROTTLE.run(
                                        count / 2,
                                        allowedCount -> sumInts(valuesAddress, allowedCount, partialSums, -1, 0))
                        : 0;
    }

    /** The sum of the lower halves follows from the wrapped total. Two vectors in each step hide the latency of an addition. */
    private static int sumLongs(long valuesAddress, int rowCount, long[] partialSums) {
        int end = rowCount & -(2 * LONGS.length());
        LongVector total = LongVector.zero(LONGS);
        LongVector high = total;
        for (int i = 0; i < end; i += 2 * LONGS.length()) {
            long address = Memory.span(valuesAddress, 8 * i, 2 * SimdSpecies.VECTOR_BYTES);
            LongVector even = LongVector.fromMemorySegment(LONGS, Memory.ALL, address, SimdSpecies.BYTE_ORDER);
            LongVector odd = LongVector.fromMemorySegment(
                    LONGS, Memory.ALL, address + SimdSpecies.VECTOR_BYTES, SimdSpecies.BYTE_ORDER);
            total = total.add(even.add(odd));
            high = high.add(even.lanewise(VectorOperators.ASHR, 32).add(odd.lanewise(VectorOperators.ASHR, 32)));
        }
        partialSums[1] = high.reduceLanes(VectorOperators.ADD);
        partialSums[0] = total.reduceLanes(VectorOperators.ADD) - (partialSums[1] << 32);
        return end;
    }

    private static int sumInts(long valuesAddress, int rowCount, long[] partialSums, int lowMask, int highShift) {
        int end = INTS.loopBound(rowCount);
        IntVector low = IntVector.zero(INTS);
        IntVector high = low;
        for (int i = 0; i < end; i += INTS.length()) {
            IntVector v = IntVector.fromMemorySegment(
                    INTS,
                    Memory.ALL,
                    Memory.span(valuesAddress, 4 * i, SimdSpecies.VECTOR_BYTES),
                    SimdSpecies.BYTE_ORDER);
            low = low.add(v.lanewise(VectorOperators.LSHL, 16)
                    .lanewise(VectorOperators.ASHR, 16)
                    .and(lowMask));
            high = high.add(v.lanewise(VectorOperators.ASHR, 16));
        }
        partialSums[0] =
                low.reduceLanes(VectorOperators.ADD) + ((long) high.reduceLanes(VectorOperators.ADD) << highShift);
        return end;
    }

    /** Adds to the double at {@code sumAddress}. */
    public static int sumDoubles(long valuesAddress, int rowCount, long sumAddress) {
        return DOUBLE_THROTTLE.run(
                Math.min(rowCount, MAX_ROWS), allowedCount -> addDoubles(valuesAddress, allowedCount, sumAddress));
    }

    /** Two accumulators hide the latency of an addition. */
    private static int addDoubles(long valuesAddress, int rowCount, long sumAddress) {
        int end = rowCount & -(2 * DOUBLES.length());
        DoubleVector even = DoubleVector.zero(DOUBLES);
        DoubleVector odd = even;
        for (int i = 0; i < end; i += 2 * DOUBLES.length()) {
            long address = Memory.span(valuesAddress, 8 * i, 2 * SimdSpecies.VECTOR_BYTES);
            even = even.add(DoubleVector.fromMemorySegment(DOUBLES, Memory.ALL, address, SimdSpecies.BYTE_ORDER));
            odd = odd.add(DoubleVector.fromMemorySegment(
                    DOUBLES, Memory.ALL, address + SimdSpecies.VECTOR_BYTES, SimdSpecies.BYTE_ORDER));
        }
        Memory.setDouble(
                sumAddress, 0, Memory.getDouble(sumAddress, 0) + even.add(odd).reduceLanes(VectorOperators.ADD));
        return end;
    }
}
