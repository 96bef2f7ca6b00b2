package dev.sheaf.parquet.encoding.simd;

import dev.sheaf.columnar.jit.SimdWarmupThrottle;
import dev.sheaf.columnar.memory.Memory;
import dev.sheaf.columnar.simd.SimdSpecies;
import java.util.Arrays;
import jdk.incubator.vector.ByteVector;
import jdk.incubator.vector.IntVector;
import jdk.incubator.vector.VectorSpecies;

/**
 * Expands dense 4-byte values, with one shuffle for each validity pattern of four rows. Like {@link SimdBitUnpacker},
 * it uses 128-bit vectors. Those hold only two 8-byte values, for which the scalar loop is faster.
 */
public final class SimdNullExpander {
    private static final VectorSpecies<Byte> BYTE_SPECIES = ByteVector.SPECIES_128;

    /** For each pattern, the source of each of 16 bytes, or -1 under a null. */
    private static final byte[] SHUFFLE_INDICES = new byte[16 * 16];

    /** For each pattern, the input bytes that it consumes. */
    private static final byte[] CONSUMED_BYTES = new byte[16];

    static {
        Arrays.fill(SHUFFLE_INDICES, (byte) -1);
        for (int i = 0; i < SHUFFLE_INDICES.length; i++) {
            int pattern = i / 16;
            if ((pattern >> (i % 16 / 4) & 1) != 0) {
                SHUFFLE_INDICES[i] = CONSUMED_BYTES[pattern]++;
            }
        }
    }

    private static final SimdWarmupThrottle THROTTLE = new SimdWarmupThrottle();

    private SimdNullExpander() {}

    /** Processes all rows or a leading multiple of 64, and returns their count. A null row gets {@code nullValue}. */
    public static int expand(
            long valuesAddress, long validityAddress, int rowCount, int nullValue, long outputAddress) {
        return THROTTLE.run(
                rowCount, rowLimit -> expandRows(valuesAddress, validityAddress, rowLimit, nullValue, outputAddress));
    }

    /** Processes eight rows per iteration, and may write into the padding. */
    private static int expandRows(
            long valuesAddress, long validityAddress, int rowCount, int nullValue, long outputAddress) {
        ByteVector nullValues =
                IntVector.broadcast(IntVector.SPECIES_128, nullValue).reinterpretAsBytes();
        long sourceAddress = valuesAddress;
        long targetAddress = outputAddress;
        for (int row = 0; row < rowCount; row += 8, targetAddress += 32) {
            int validityBits = Memory.getByte(validityAddress, row >>> 3);
            int lowPattern = validityBits & 15;
            int highPattern = validityBits >> 4 & 15;
            ByteVector low = ByteVector.fromArray(BYTE_SPECIES, SHUFFLE_INDICES, 16 * lowPattern);
            ByteVector high = ByteVector.fromArray(BYTE_SPECIES, SHUFFLE_INDICES, 16 * highPattern);
            low.selectFrom(ByteVector.fromMemorySegment(
                            BYTE_SPECIES, Memory.ALL, Memory.span(sourceAddress, 0, 16), SimdSpecies.BYTE_ORDER))
                    .blend(nullValues, low.lt((byte) 0))
                    .intoMemorySegment(Memory.ALL, Memory.span(targetAddress, 0, 16), SimdSpecies.BYTE_ORDER);
            sourceAddress += CONSUMED_BYTES[lowPattern];
            high.selectFrom(ByteVector.fromMemorySegment(
                            BYTE_SPECIES, Memory.ALL, Memory.span(sourceAddress, 0, 16), SimdSpecies.BYTE_ORDER))
                    .blend(nullValues, high.lt((byte) 0))
                    .intoMemorySegment(Memory.ALL, Memory.span(targetAddress, 16, 16), SimdSpecies.BYTE_ORDER);
            sourceAddress += CONSUMED_BYTES[highPattern];
        }
        return rowCount;
    }
}
