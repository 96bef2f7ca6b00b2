package dev.sheaf.parquet.encoding.simd;

import dev.sheaf.columnar.jit.SimdWarmupThrottle;
import dev.sheaf.columnar.memory.Memory;
import dev.sheaf.columnar.simd.SimdSpecies;
import dev.sheaf.columnar.type.Int128;
import jdk.incubator.vector.ByteVector;
import jdk.incubator.vector.IntVector;
import jdk.incubator.vector.VectorOperators;
import jdk.incubator.vector.VectorSpecies;

/**
 * Unpacks groups of eight values: a shuffle moves each value's bytes into its lane, followed by a shift and a mask. One
 * table-driven loop serves all bit widths, so it is compiled once. It uses 128-bit vectors, the widest for which every
 * host has a single-instruction byte shuffle.
 */
public final class SimdBitUnpacker {
    /** A value must fit four bytes wherever in a byte it starts. */
    public static final int MAX_BIT_WIDTH = 25;

    /** The size of an entry in a list of runs. */
    public static final int RUN_BYTES = 16;

    public static final SimdWarmupThrottle THROTTLE = new SimdWarmupThrottle();

    private static final VectorSpecies<Byte> BYTE_SPECIES = ByteVector.SPECIES_128;
    private static final VectorSpecies<Integer> INT_SPECIES = IntVector.SPECIES_128;

    /** For each width and each of the eight values: its four source bytes, counted from its half of the group. */
    private static final byte[] SHUFFLE_INDICES = new byte[32 * (MAX_BIT_WIDTH + 1)];

    private static final int[] SHIFTS = new int[8 * (MAX_BIT_WIDTH + 1)];

    static {
        for (int i = 0; i < SHUFFLE_INDICES.length; i++) {
            int bitWidth = i / 32;
            int valueIndex = i / 4 % 8;
            SHUFFLE_INDICES[i] = (byte) (valueIndex * bitWidth / 8 - (valueIndex < 4 ? 0 : bitWidth / 2) + i % 4);
            SHIFTS[i / 4] = valueIndex * bitWidth % 8;
        }
    }

    private SimdBitUnpacker() {}

    /**
     * Records a run of {@code groupCount} contiguous groups, whose values are written from output index
     * {@code firstIndex}.
     */
    public static void setRun(long runsAddress, int runIndex, long packedAddress, int firstIndex, int groupCount) {
        Int128.set(runsAddress, runIndex, packedAddress, firstIndex | (long) groupCount << 32);
    }

    /** Unpacks {@code runCount} runs, and returns the largest value. It may read 16 bytes past each. */
    public static int unpack(int bitWidth, long runsAddress, int runCount, long valuesAddress) {
        ByteVector lowBytes = ByteVector.fromArray(BYTE_SPECIES, SHUFFLE_INDICES, 32 * bitWidth);
        ByteVector highBytes = ByteVector.fromArray(BYTE_SPECIES, SHUFFLE_INDICES, 32 * bitWidth + 16);
        IntVector lowShifts = IntVector.fromArray(INT_SPECIES, SHIFTS, 8 * bitWidth);
        IntVector highShifts = IntVector.fromArray(INT_SPECIES, SHIFTS, 8 * bitWidth + 4);
        IntVector mask = IntVector.broadcast(INT_SPECIES, (1 << bitWidth) - 1);
        IntVector maxValues = IntVector.broadcast(INT_SPECIES, 0);
        for (int runIndex = 0; runIndex < runCount; runIndex++) {
            long packedAddress = Int128.getLow(runsAddress, runIndex);
            long indexAndGroupCount = Int128.getHigh(runsAddress, runIndex);
            long outputAddress = valuesAddress + 4L * (int) indexAndGroupCount;
            for (long endAddress = outputAddress + 32 * (indexAndGroupCount >>> 32);
                    outputAddress < endAddress;
                    outputAddress += 32, packedAddress += bitWidth) {
                IntVector low = lowBytes.selectFrom(ByteVector.fromMemorySegment(
                                BYTE_SPECIES, Memory.ALL, Memory.span(packedAddress, 0, 16), SimdSpecies.BYTE_ORDER))
                        .reinterpretAsInts()
                        .lanewise(VectorOperators.LSHR, lowShifts)
                        .and(mask);
                IntVector high = highBytes
                        .selectFrom(ByteVector.fromMemorySegment(
                                BYTE_SPECIES,
                                Memory.ALL,
                                Memory.span(packedAddress, bitWidth / 2, 16),
                                SimdSpecies.BYTE_ORDER))
                        .reinterpretAsInts()
                        .lanewise(VectorOperators.LSHR, highShifts)
                        .and(mask);
                low.intoMemorySegment(Memory.ALL, Memory.span(outputAddress, 0, 16), SimdSpecies.BYTE_ORDER);
                high.intoMemorySegment(Memory.ALL, Memory.span(outputAddress, 16, 16), SimdSpecies.BYTE_ORDER);
                maxValues = maxValues.max(low.max(high));
            }
        }
        return maxValues.reduceLanes(VectorOperators.MAX);
    }
}
