package dev.sheaf.columnar.simd;

import dev.sheaf.columnar.jit.SimdWarmupThrottle;
import dev.sheaf.columnar.memory.Memory;
import jdk.incubator.vector.ByteVector;
import jdk.incubator.vector.VectorOperators;
import jdk.incubator.vector.VectorSpecies;

/** Validates UTF-8 against table 3-7 of the Unicode standard. Each byte is checked against the three before it. */
public final class SimdUtf8Validator {
    private static final VectorSpecies<Byte> BYTE_SPECIES = VectorSpecies.of(byte.class, SimdSpecies.SHAPE);
    private static final int BLOCK_BYTES = 64;

    private static final SimdWarmupThrottle THROTTLE = new SimdWarmupThrottle();

    private SimdUtf8Validator() {}

    /**
     * Skips bytes that are valid after their three predecessors, and returns the offset at which it stopped, which is
     * before any invalid byte. The three bytes before {@code from} must be readable.
     */
    public static int skipValid(long dataAddress, int from, int to) {
        return from
                + Long.BYTES
                        * THROTTLE.run(
                                (to - from) / Long.BYTES, wordCount -> countValidWords(dataAddress + from, wordCount));
    }

    private static int countValidWords(long dataAddress, int wordCount) {
        int offset = 0;
        while (offset + BLOCK_BYTES <= Long.BYTES * wordCount
                && (isAscii(dataAddress + offset) || isValid(dataAddress + offset))) {
            offset += BLOCK_BYTES;
        }
        return offset / Long.BYTES;
    }

    private static boolean isAscii(long blockAddress) {
        long segmentOffset = Memory.span(blockAddress - 3, 0, BLOCK_BYTES + 3);
        ByteVector bits = ByteVector.fromMemorySegment(BYTE_SPECIES, Memory.ALL, segmentOffset, SimdSpecies.BYTE_ORDER);
        for (int i = 0; i < BLOCK_BYTES; i += SimdSpecies.VECTOR_BYTES) {
            bits = bits.or(ByteVector.fromMemorySegment(
                    BYTE_SPECIES, Memory.ALL, segmentOffset + 3 + i, SimdSpecies.BYTE_ORDER));
        }
        return !bits.lt((byte) 0).anyTrue();
    }

    private static boolean isValid(long blockAddress) {
        for (int i = 0; i < BLOCK_BYTES; i += SimdSpecies.VECTOR_BYTES) {
            long segmentOffset = Memory.span(blockAddress - 3, i, SimdSpecies.VECTOR_BYTES + 3);
            ByteVector previous3 =
                    ByteVector.fromMemorySegment(BYTE_SPECIES, Memory.ALL, segmentOffset, SimdSpecies.BYTE_ORDER);
            ByteVector previous2 =
                    ByteVector.fromMemorySegment(BYTE_SPECIES, Memory.ALL, segmentOffset + 1, SimdSpecies.BYTE_ORDER);
            ByteVector previous1 =
                    ByteVector.fromMemorySegment(BYTE_SPECIES, Memory.ALL, segmentOffset + 2, SimdSpecies.BYTE_ORDER);
            ByteVector current =
                    ByteVector.fromMemorySegment(BYTE_SPECIES, Memory.ALL, segmentOffset + 3, SimdSpecies.BYTE_ORDER);
            // As signed bytes, continuations are the smallest.
            if (previous1
                    .compare(VectorOperators.UGE, (byte) 0xC0)
                    .or(previous2.compare(VectorOperators.UGE, (byte) 0xE0))
                    .or(previous3.compare(VectorOperators.UGE, (byte) 0xF0))
                    .xor(current.lt((byte) 0xC0))
                    .or(previous1.and((byte) 0xFE).eq((byte) 0xC0))
                    .or(previous1.compare(VectorOperators.UGE, (byte) 0xF5))
                    .or(previous1.eq(ByteVector.broadcast(BYTE_SPECIES, (byte) 0xED)
                            .blend((byte) 0xE0, current.lt((byte) 0xA0))))
                    .or(previous1.eq(ByteVector.broadcast(BYTE_SPECIES, (byte) 0xF4)
                            .blend((byte) 0xF0, current.lt((byte) 0x90))))
                    .anyTrue()) {
                return false;
            }
        }
        return true;
    }
}
