package dev.sheaf.expression.kernel.simd;

import dev.sheaf.columnar.jit.KernelSpecializer;
import dev.sheaf.columnar.memory.Memory;
import dev.sheaf.columnar.simd.SimdSpecies;
import java.lang.invoke.MethodHandles;
import jdk.incubator.vector.Vector;
import jdk.incubator.vector.VectorOperators;
import jdk.incubator.vector.VectorSpecies;

/** The template of {@link SimdFusedArithmetic}. The JIT removes the leaves and steps that a specialization does not have. */
final class SimdFusedArithmeticTemplate extends SimdFusedArithmetic {
    private static final FormulaSpecification SPECIFICATION =
            KernelSpecializer.getSpecification(MethodHandles.lookup(), FormulaSpecification.class);
    private static final VectorSpecies<Number> SPECIES = SimdSpecies.getSpecies(SPECIFICATION.layout());
    private static final boolean IS_INTEGER = !SPECIFICATION.layout().isFloat();
    private static final int SIGN_SHIFT = SPECIES.elementSize() - 1;
    private static final int LEAF_COUNT = SPECIFICATION.offsetMasks().size();
    private static final int STEP_COUNT = SPECIFICATION.steps().size();
    private static final int A_OFFSET_MASK = getOffsetMask(0);
    private static final int B_OFFSET_MASK = getOffsetMask(1);
    private static final int C_OFFSET_MASK = getOffsetMask(2);
    private static final int D_OFFSET_MASK = getOffsetMask(3);
    private static final int E_OFFSET_MASK = getOffsetMask(4);
    private static final FormulaStep FIRST = getStep(0);
    private static final FormulaStep SECOND = getStep(1);
    private static final FormulaStep THIRD = getStep(2);
    private static final FormulaStep FOURTH = getStep(3);

    private static int getOffsetMask(int leaf) {
        return leaf < LEAF_COUNT ? SPECIFICATION.offsetMasks().get(leaf) : 0;
    }

    private static FormulaStep getStep(int index) {
        return SPECIFICATION.steps().get(Math.min(index, STEP_COUNT - 1));
    }

    private static Vector<Number> load(long valuesAddress, int offset) {
        return SPECIES.fromMemorySegment(
                Memory.ALL, Memory.span(valuesAddress, offset, SimdSpecies.VECTOR_BYTES), SimdSpecies.BYTE_ORDER);
    }

    private static Vector<Number> addMagnitude(Vector<Number> magnitudes, Vector<Number> values) {
        return magnitudes.lanewise(
                VectorOperators.OR,
                SPECIFICATION.signed()
                        ? values.lanewise(VectorOperators.XOR, values.lanewise(VectorOperators.ASHR, SIGN_SHIFT))
                        : values);
    }

    private static Vector<Number> selectOperand(
            int operand,
            Vector<Number> a,
            Vector<Number> b,
            Vector<Number> c,
            Vector<Number> d,
            Vector<Number> e,
            Vector<Number> x,
            Vector<Number> y,
            Vector<Number> z) {
        return operand < 4
                ? (operand < 2 ? (operand == 0 ? a : b) : operand == 2 ? c : d)
                : operand < 6 ? (operand == 4 ? e : x) : operand == 6 ? y : z;
    }

    private static Vector<Number> applyStep(
            FormulaStep step,
            Vector<Number> a,
            Vector<Number> b,
            Vector<Number> c,
            Vector<Number> d,
            Vector<Number> e,
            Vector<Number> x,
            Vector<Number> y,
            Vector<Number> z) {
        Vector<Number> left = selectOperand(step.left(), a, b, c, d, e, x, y, z);
        Vector<Number> right = selectOperand(step.right(), a, b, c, d, e, x, y, z);
        char operator = step.operator();
        return operator == '+'
                ? left.add(right)
                : operator == '-' ? left.sub(right) : operator == '*' ? multiply(left, right) : left.div(right);
    }

    private static Vector<Number> multiply(Vector<Number> left, Vector<Number> right) {
        return SPECIFICATION.hasIntResult()
                ? left.reinterpretAsInts().mul(right.reinterpretAsInts()).reinterpretShape(SPECIES, 0)
                : left.mul(right);
    }

    @Override
    void run(long[] leafAddresses, long outputAddress, int byteCount, long[] magnitudeBits) {
        long aAddress = leafAddresses[0];
        long bAddress = leafAddresses[1];
        long cAddress = leafAddresses[2];
        long dAddress = leafAddresses[3];
        long eAddress = leafAddresses[4];
        Vector<Number> zero = SPECIES.broadcast(0);
        Vector<Number> magnitudeA = zero;
        Vector<Number> magnitudeB = zero;
        Vector<Number> magnitudeC = zero;
        Vector<Number> magnitudeD = zero;
        Vector<Number> magnitudeE = zero;
        for (int offset = 0; offset < byteCount; offset += SimdSpecies.VECTOR_BYTES) {
            Vector<Number> a = load(aAddress, offset & A_OFFSET_MASK);
            Vector<Number> b = LEAF_COUNT > 1 ? load(bAddress, offset & B_OFFSET_MASK) : a;
            Vector<Number> c = LEAF_COUNT > 2 ? load(cAddress, offset & C_OFFSET_MASK) : a;
            Vector<Number> d = LEAF_COUNT > 3 ? load(dAddress, offset & D_OFFSET_MASK) : a;
            Vector<Number> e = LEAF_COUNT > 4 ? load(eAddress, offset & E_OFFSET_MASK) : a;
            if (IS_INTEGER) {
                magnitudeA = addMagnitude(magnitudeA, a);
                magnitudeB = LEAF_COUNT > 1 ? addMagnitude(magnitudeB, b) : zero;
                magnitudeC = LEAF_COUNT > 2 ? addMagnitude(magnitudeC, c) : zero;
                magnitudeD = LEAF_COUNT > 3 ? addMagnitude(magnitudeD, d) : zero;
                magnitudeE = LEAF_COUNT > 4 ? addMagnitude(magnitudeE, e) : zero;
            }
            Vector<Number> x = applyStep(FIRST, a, b, c, d, e, a, a, a);
            Vector<Number> y = STEP_COUNT > 1 ? applyStep(SECOND, a, b, c, d, e, x, x, x) : x;
            Vector<Number> z = STEP_COUNT > 2 ? applyStep(THIRD, a, b, c, d, e, x, y, y) : y;
            Vector<Number> result = STEP_COUNT > 3 ? applyStep(FOURTH, a, b, c, d, e, x, y, z) : z;
            if (SPECIFICATION.hasIntResult()) {
                result = result.lanewise(VectorOperators.LSHL, Integer.SIZE)
                        .lanewise(VectorOperators.ASHR, Integer.SIZE);
            }
            result.intoMemorySegment(
                    Memory.ALL, Memory.span(outputAddress, offset, SimdSpecies.VECTOR_BYTES), SimdSpecies.BYTE_ORDER);
        }
        if (IS_INTEGER) {
            magnitudeBits[0] = magnitudeA.reduceLanesToLong(VectorOperators.OR);
            magnitudeBits[1] = magnitudeB.reduceLanesToLong(VectorOperators.OR);
            magnitudeBits[2] = magnitudeC.reduceLanesToLong(VectorOperators.OR);
            magnitudeBits[3] = magnitudeD.reduceLanesToLong(VectorOperators.OR);
            magnitudeBits[4] = magnitudeE.reduceLanesToLong(VectorOperators.OR);
        }
    }
}
