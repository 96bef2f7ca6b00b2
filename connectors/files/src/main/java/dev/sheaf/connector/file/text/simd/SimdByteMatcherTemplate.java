package dev.sheaf.connector.file.text.simd;

import dev.sheaf.columnar.jit.KernelSpecializer;
import dev.sheaf.columnar.memory.Memory;
import dev.sheaf.columnar.simd.SimdSpecies;
import java.lang.invoke.MethodHandles;
import jdk.incubator.vector.ByteVector;
import jdk.incubator.vector.LongVector;
import jdk.incubator.vector.VectorOperators;
import jdk.incubator.vector.VectorShuffle;
import jdk.incubator.vector.VectorSpecies;

/** The template of {@link SimdByteMatcher}. */
final class SimdByteMatcherTemplate extends SimdByteMatcher {
    private static final boolean MATCHES_TWO_BYTES =
            KernelSpecializer.getSpecification(MethodHandles.lookup(), Boolean.class);
    private static final VectorSpecies<Byte> BYTES = VectorSpecies.of(byte.class, SimdSpecies.SHAPE);

    /** Byte {@code i} of the two words of a vector, side by side. */
    private static final VectorShuffle<Byte> INTERLEAVE = createInterleaveShuffle();

    private static VectorShuffle<Byte> createInterleaveShuffle() {
        int[] sources = new int[SimdSpecies.VECTOR_BYTES];
        for (int i = 0; i < sources.length; i++) {
            sources[i] = i % 2 * 8 + i / 2 % 8;
        }
        return VectorShuffle.fromValues(BYTES, sources);
    }

    @Override
    void run(long dataAddress, int wordCount, byte first, byte second, long bitmapAddress) {
        for (int w = 0; SimdSpecies.VECTOR_BYTES == 16 && w < wordCount; w += 2) {
            matchEightVectors(dataAddress + 64L * w, first, second, bitmapAddress + 8L * w);
        }
        for (int w = 0; SimdSpecies.VECTOR_BYTES > 16 && w < wordCount; w++) {
            long bits = 0;
            for (int i = 0; i < 64; i += SimdSpecies.VECTOR_BYTES) {
                ByteVector bytes = ByteVector.fromMemorySegment(
                        BYTES,
                        Memory.ALL,
                        Memory.span(dataAddress + 64L * w, i, SimdSpecies.VECTOR_BYTES),
                        SimdSpecies.BYTE_ORDER);
                bits |= (MATCHES_TWO_BYTES ? bytes.eq(first).or(bytes.eq(second)) : bytes.eq(first)).toLong() << i;
            }
            Memory.setLong(bitmapAddress, w, bits);
        }
    }

    /**
     * NEON has no instruction that turns a mask into bits. So each of eight vectors sets its own bit in one vector's bytes, and
     * each word of that is transposed as a matrix of 8 by 8 bits.
     */
    private static void matchEightVectors(long dataAddress, byte first, byte second, long bitmapAddress) {
        long sourceOffset = Memory.span(dataAddress, 0, 128);
        long targetOffset = Memory.span(bitmapAddress, 0, 16);
        ByteVector matchBits = ByteVector.zero(BYTES);
        for (int i = 0; i < 8; i++) {
            ByteVector bytes =
                    ByteVector.fromMemorySegment(BYTES, Memory.ALL, sourceOffset + 16L * i, SimdSpecies.BYTE_ORDER);
            matchBits = matchBits.lanewise(
                    VectorOperators.OR,
                    (byte) (1 << i),
                    MATCHES_TWO_BYTES ? bytes.eq(first).or(bytes.eq(second)) : bytes.eq(first));
        }
        LongVector matrix = matchBits.reinterpretAsLongs();
        LongVector swap = matrix.lanewise(VectorOperators.XOR, matrix.lanewise(VectorOperators.LSHR, 7))
                .and(0x00AA_00AA_00AA_00AAL);
        matrix = matrix.lanewise(VectorOperators.XOR, swap.or(swap.lanewise(VectorOperators.LSHL, 7)));
        swap = matrix.lanewise(VectorOperators.XOR, matrix.lanewise(VectorOperators.LSHR, 14))
                .and(0x0000_CCCC_0000_CCCCL);
        matrix = matrix.lanewise(VectorOperators.XOR, swap.or(swap.lanewise(VectorOperators.LSHL, 14)));
        swap = matrix.lanewise(VectorOperators.XOR, matrix.lanewise(VectorOperators.LSHR, 28))
                .and(0x0000_0000_F0F0_F0F0L);
        matrix = matrix.lanewise(VectorOperators.XOR, swap.or(swap.lanewise(VectorOperators.LSHL, 28)));
        matrix.reinterpretAsBytes()
                .rearrange(INTERLEAVE)
                .intoMemorySegment(Memory.ALL, targetOffset, SimdSpecies.BYTE_ORDER);
    }
}
