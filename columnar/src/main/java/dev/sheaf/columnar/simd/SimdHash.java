package dev.sheaf.columnar.simd;

import static dev.sheaf.columnar.simd.SimdSpecies.BYTE_ORDER;
import static dev.sheaf.columnar.simd.SimdSpecies.HALF_INTS;
import static dev.sheaf.columnar.simd.SimdSpecies.INTS;
import static dev.sheaf.columnar.simd.SimdSpecies.LONGS;
import static dev.sheaf.columnar.simd.SimdSpecies.VECTOR_BYTES;

import dev.sheaf.columnar.memory.Memory;
import jdk.incubator.vector.IntVector;
import jdk.incubator.vector.LongVector;
import jdk.incubator.vector.VectorOperators;

/** Hashes one-word keys. */
public final class SimdHash {
    private SimdHash() {}

    /** Hashes as many leading words as fill whole vectors, and returns their number. */
    public static int mix(long wordsAddress, long hashesAddress, int count, long firstFactor, long secondFactor) {
        return SimdKernel.HASH.run(
                count, rowLimit -> mixVectors(wordsAddress, hashesAddress, rowLimit, firstFactor, secondFactor));
    }

    private static int mixVectors(
            long wordsAddress, long hashesAddress, int count, long firstFactor, long secondFactor) {
        int end = LONGS.loopBound(count);
        for (int i = 0; i < end; i += LONGS.length()) {
            LongVector hash = LongVector.fromMemorySegment(
                            LONGS,
                            Memory.ALL,
                            Memory.span(wordsAddress, 8 * i, SimdSpecies.VECTOR_BYTES),
                            SimdSpecies.BYTE_ORDER)
                    .mul(firstFactor);
            hash.lanewise(VectorOperators.XOR, hash.lanewise(VectorOperators.LSHR, 32))
                    .mul(secondFactor)
                    .intoMemorySegment(
                            Memory.ALL,
                            Memory.span(hashesAddress, 8 * i, SimdSpecies.VECTOR_BYTES),
                            SimdSpecies.BYTE_ORDER);
        }
        return end;
    }

    /** Writes {@code Hashes.mixToInt(word) >>> shift} for as many leading words as fill whole vectors, and returns their number. */
    public static int mixToInts(
            long wordsAddress,
            int count,
            int lowFactor,
            int highFactor,
            int finalFactor,
            int shift,
            long hashesAddress) {
        return SimdKernel.JOIN_HASH.run(count, rowLimit -> {
            int end = INTS.loopBound(rowLimit);
            foldHalves(wordsAddress, end, (long) highFactor << 32 | Integer.toUnsignedLong(lowFactor), hashesAddress);
            finishHashes(hashesAddress, end, finalFactor, shift);
            return end;
        });
    }

    /** One multiplication of 32-bit lanes takes both halves of each word. */
    private static void foldHalves(long wordsAddress, int count, long factorPair, long hashesAddress) {
        IntVector factors = LongVector.broadcast(LONGS, factorPair).reinterpretAsInts();
        for (int i = 0; i < count; i += LONGS.length()) {
            LongVector products = IntVector.fromMemorySegment(
                            INTS, Memory.ALL, Memory.span(wordsAddress, 8 * i, VECTOR_BYTES), BYTE_ORDER)
                    .mul(factors)
                    .reinterpretAsLongs();
            products.add(products.lanewise(VectorOperators.LSHR, 32))
                    .convertShape(VectorOperators.L2I, HALF_INTS, 0)
                    .intoMemorySegment(Memory.ALL, Memory.span(hashesAddress, 4 * i, VECTOR_BYTES / 2), BYTE_ORDER);
        }
    }

    private static void finishHashes(long hashesAddress, int count, int factor, int shift) {
        for (int i = 0; i < count; i += INTS.length()) {
            IntVector hashes = IntVector.fromMemorySegment(
                    INTS, Memory.ALL, Memory.span(hashesAddress, 4 * i, VECTOR_BYTES), BYTE_ORDER);
            hashes.lanewise(VectorOperators.XOR, hashes.lanewise(VectorOperators.LSHR, 15))
                    .mul(factor)
                    .lanewise(VectorOperators.LSHR, shift)
                    .intoMemorySegment(Memory.ALL, Memory.span(hashesAddress, 4 * i, VECTOR_BYTES), BYTE_ORDER);
        }
    }
}
