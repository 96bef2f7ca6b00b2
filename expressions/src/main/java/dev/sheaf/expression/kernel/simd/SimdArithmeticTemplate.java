package dev.sheaf.expression.kernel.simd;

import dev.sheaf.columnar.jit.KernelSpecializer;
import dev.sheaf.columnar.memory.Memory;
import dev.sheaf.columnar.simd.SimdSpecies;
import java.lang.invoke.MethodHandles;
import jdk.incubator.vector.Vector;
import jdk.incubator.vector.VectorOperators;
import jdk.incubator.vector.VectorSpecies;

/** The template of {@link SimdArithmetic}. */
final class SimdArithmeticTemplate extends SimdArithmetic {
    private static final ArithmeticSpecification SPECIFICATION =
            KernelSpecializer.getSpecification(MethodHandles.lookup(), ArithmeticSpecification.class);
    private static final VectorSpecies<Number> SPECIES = SimdSpecies.getSpecies(SPECIFICATION.physicalType());
    private static final boolean CHECKED = !SPECIFICATION.physicalType().isFloat();
    private static final VectorOperators.Binary OPERATOR = switch (SPECIFICATION.operator()) {
        case '+' -> VectorOperators.ADD;
        case '-' -> VectorOperators.SUB;
        case '*' -> VectorOperators.MUL;
        default -> VectorOperators.DIV;
    };

    @Override
    boolean run(long leftAddress, long rightAddress, long outputAddress, int byteCount) {
        Vector<Number> overflow = SPECIES.broadcast(0);
        for (int offset = 0; offset < byteCount; offset += SimdSpecies.VECTOR_BYTES) {
            Vector<Number> a = SPECIES.fromMemorySegment(
                    Memory.ALL,
                    Memory.span(leftAddress, offset & SPECIFICATION.leftOffsetMask(), SimdSpecies.VECTOR_BYTES),
                    SimdSpecies.BYTE_ORDER);
            Vector<Number> b = SPECIES.fromMemorySegment(
                    Memory.ALL,
                    Memory.span(rightAddress, offset & SPECIFICATION.rightOffsetMask(), SimdSpecies.VECTOR_BYTES),
                    SimdSpecies.BYTE_ORDER);
            Vector<Number> result = a.lanewise(OPERATOR, b);
            result.intoMemorySegment(
                    Memory.ALL, Memory.span(outputAddress, offset, SimdSpecies.VECTOR_BYTES), SimdSpecies.BYTE_ORDER);
            if (CHECKED) {
                // A sum overflows if its sign differs from both operands'; a difference, if the minuend's sign differs
                // from the subtrahend's and the result's.
                Vector<Number> signs = b.lanewise(VectorOperators.XOR, SPECIFICATION.operator() == '+' ? result : a);
                overflow = a.lanewise(VectorOperators.XOR, result)
                        .lanewise(VectorOperators.AND, signs)
                        .lanewise(VectorOperators.OR, overflow);
            }
        }
        return !CHECKED || overflow.reduceLanesToLong(VectorOperators.OR) >= 0;
    }
}
