package dev.sheaf.expression.kernel.simd;

import dev.sheaf.columnar.jit.KernelSpecializer;
import dev.sheaf.columnar.memory.Memory;
import dev.sheaf.columnar.simd.SimdSpecies;
import dev.sheaf.columnar.type.PhysicalType;
import dev.sheaf.expression.Comparison;
import java.lang.invoke.MethodHandles;
import java.lang.reflect.Array;
import jdk.incubator.vector.Vector;
import jdk.incubator.vector.VectorOperators;
import jdk.incubator.vector.VectorSpecies;

/**
 * The template of {@link SimdComparison}. Turning a mask into bits is slow on NEON, so each lane keeps its row's power of two
 * where the comparison holds, and the lanes are added up once for as many rows as the type can count exactly.
 */
final class SimdComparisonTemplate extends SimdComparison {
    private static final SimdComparisonSpecification SPECIFICATION =
            KernelSpecializer.getSpecification(MethodHandles.lookup(), SimdComparisonSpecification.class);
    private static final int WIDTH = SPECIFICATION.physicalType().getWidth();
    private static final VectorSpecies<Number> SPECIES = SimdSpecies.getSpecies(SPECIFICATION.physicalType());
    private static final int GROUP_ROW_COUNT = (SPECIFICATION.physicalType().isFloat() ? 4 : 8) * WIDTH;
    private static final Object POWERS_OF_TWO = createPowersOfTwo();
    private static final VectorOperators.Comparison OPERATOR = SPECIFICATION.comparison() == Comparison.EQUAL
            ? VectorOperators.EQ
            : SPECIFICATION.comparison() == Comparison.LESS ? VectorOperators.LT : VectorOperators.LE;

    /** Returns a primitive array of the lane type. */
    private static Object createPowersOfTwo() {
        Object powers = Array.newInstance(SPECIES.elementType(), GROUP_ROW_COUNT);
        for (int i = 0; i < GROUP_ROW_COUNT; i++) {
            Array.set(
                    powers,
                    i,
                    SPECIFICATION.physicalType() == PhysicalType.I32 ? (Object) (1 << i) : (Object) (1L << i));
        }
        return powers;
    }

    @Override
    void run(long leftAddress, long rightAddress, long outputAddress, int rowCount) {
        for (int group = 0; group < rowCount / GROUP_ROW_COUNT; group++) {
            long offset = (long) group * GROUP_ROW_COUNT * WIDTH;
            Memory.setInteger(
                    outputAddress,
                    group,
                    GROUP_ROW_COUNT / Byte.SIZE,
                    compareGroup(leftAddress + offset, rightAddress + (offset & SPECIFICATION.rightOffsetMask())));
        }
    }

    private static long compareGroup(long leftAddress, long rightAddress) {
        Vector<Number> matchBits = SPECIES.broadcast(0);
        Vector<Number> constant = SPECIES.fromMemorySegment(
                Memory.ALL, Memory.span(rightAddress, 0, SimdSpecies.VECTOR_BYTES), SimdSpecies.BYTE_ORDER);
        for (int offset = 0; offset < GROUP_ROW_COUNT * WIDTH; offset += SimdSpecies.VECTOR_BYTES) {
            Vector<Number> a = SPECIES.fromMemorySegment(
                    Memory.ALL, Memory.span(leftAddress, offset, SimdSpecies.VECTOR_BYTES), SimdSpecies.BYTE_ORDER);
            Vector<Number> b = SPECIFICATION.rightOffsetMask() == 0
                    ? constant
                    : SPECIES.fromMemorySegment(
                            Memory.ALL,
                            Memory.span(rightAddress, offset, SimdSpecies.VECTOR_BYTES),
                            SimdSpecies.BYTE_ORDER);
            matchBits = SPECIES.zero()
                    .blend(SPECIES.fromArray(POWERS_OF_TWO, offset / WIDTH), a.compare(OPERATOR, b))
                    .add(matchBits);
        }
        return matchBits.reduceLanesToLong(VectorOperators.ADD);
    }
}
