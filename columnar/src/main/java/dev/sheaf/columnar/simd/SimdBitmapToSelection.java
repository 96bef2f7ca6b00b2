package dev.sheaf.columnar.simd;

import dev.sheaf.columnar.jit.SimdWarmupThrottle;
import dev.sheaf.columnar.memory.Memory;
import jdk.incubator.vector.IntVector;
import jdk.incubator.vector.VectorSpecies;

/** Converts set bits to row indices through a lookup table, because {@code compress} is slow on NEON. */
public final class SimdBitmapToSelection {
    private static final SimdWarmupThrottle THROTTLE = new SimdWarmupThrottle();

    private static final VectorSpecies<Integer> INT_SPECIES =
            SimdSpecies.VECTOR_BYTES > 16 ? IntVector.SPECIES_256 : IntVector.SPECIES_128;

    /** For each byte, the positions of its set bits, padded to eight. */
    private static final int[] POSITIONS = new int[256 * 8];

    /** On ARM, a load is cheaper than {@link Integer#bitCount}, which goes through a vector register. */
    private static final byte[] BIT_COUNTS = new byte[256];

    static {
        for (int pattern = 0; pattern < 256; pattern++) {
            BIT_COUNTS[pattern] = (byte) Integer.bitCount(pattern);
            for (int remainingBits = pattern, i = 0; remainingBits != 0; remainingBits &= remainingBits - 1, i++) {
                POSITIONS[8 * pattern + i] = Integer.numberOfTrailingZeros(remainingBits);
            }
        }
    }

    private SimdBitmapToSelection() {}

    /**
     * Writes the indices of the set bits in leading words of the bitmap, and up to eight more values after them. Returns the
     * number of bits that it has read.
     *
     * @param indexCount receives the number of indices
     */
    public static int convert(long bitmapAddress, int bitCount, long indicesAddress, int[] indexCount) {
        return THROTTLE.run(bitCount, bitLimit -> {
            indexCount[0] = convertWords(bitmapAddress, bitLimit / Long.SIZE, indicesAddress);
            return bitLimit & -Long.SIZE;
        });
    }

    private static int convertWords(long bitmapAddress, int wordCount, long indicesAddress) {
        long outputAddress = indicesAddress;
        for (int w = 0; w < wordCount; w++) {
            long word = Memory.getLong(bitmapAddress, w);
            for (int shift = 0; shift < Long.SIZE; shift += Byte.SIZE) {
                int pattern = (int) (word >>> shift) & 0xFF;
                for (int lane = 0; lane < 8; lane += INT_SPECIES.length()) {
                    IntVector.fromArray(INT_SPECIES, POSITIONS, 8 * pattern + lane)
                            .add(Long.SIZE * w + shift)
                            .intoMemorySegment(
                                    Memory.ALL,
                                    Memory.span(outputAddress, 4 * lane, INT_SPECIES.vectorByteSize()),
                                    SimdSpecies.BYTE_ORDER);
                }
                outputAddress += 4 * BIT_COUNTS[pattern];
            }
        }
        return (int) ((outputAddress - indicesAddress) / 4);
    }
}
