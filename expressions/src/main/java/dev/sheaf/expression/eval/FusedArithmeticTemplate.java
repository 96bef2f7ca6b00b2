package dev.sheaf.expression.eval;

import dev.sheaf.columnar.jit.KernelSpecializer;
import dev.sheaf.columnar.memory.Memory;
import java.lang.invoke.MethodHandles;

/** The template of {@link FusedArithmeticEvaluator}. The JIT removes the leaves and steps that a clone does not have. A double is its bits. */
final class FusedArithmeticTemplate implements FusedArithmeticEvaluator.ArithmeticKernel {
    private static final FusedArithmeticEvaluator.ArithmeticSpecialization SPECIALIZATION =
            KernelSpecializer.getSpecification(
                    MethodHandles.lookup(), FusedArithmeticEvaluator.ArithmeticSpecialization.class);
    private static final boolean FLOATING_POINT = SPECIALIZATION.result().isFloat();
    private static final int WIDTH = SPECIALIZATION.result().getWidth();
    private static final int STEP_COUNT = SPECIALIZATION.steps().size();
    private static final FusedArithmeticEvaluator.LeafFormat A = getLeaf(0);
    private static final FusedArithmeticEvaluator.LeafFormat B = getLeaf(1);
    private static final FusedArithmeticEvaluator.LeafFormat C = getLeaf(2);
    private static final FusedArithmeticEvaluator.LeafFormat D = getLeaf(3);
    private static final FusedArithmeticEvaluator.LeafFormat E = getLeaf(4);
    private static final FusedArithmetic.ArithmeticStep FIRST = getStep(0);
    private static final FusedArithmetic.ArithmeticStep SECOND = getStep(1);
    private static final FusedArithmetic.ArithmeticStep THIRD = getStep(2);
    private static final FusedArithmetic.ArithmeticStep FOURTH = getStep(3);

    private static FusedArithmeticEvaluator.LeafFormat getLeaf(int index) {
        return index < SPECIALIZATION.leaves().size()
                ? SPECIALIZATION.leaves().get(index)
                : FusedArithmeticEvaluator.LeafFormat.NONE;
    }

    private static FusedArithmetic.ArithmeticStep getStep(int index) {
        return SPECIALIZATION.steps().get(Math.min(index, STEP_COUNT - 1));
    }

    /** The value of a constant, or else the address of the values. */
    private static long getConstantOrAddress(FusedArithmeticEvaluator.LeafFormat leaf, long valuesAddress) {
        return leaf.constant() && leaf.width() > 0 ? Memory.getInteger(valuesAddress, 0, leaf.width()) : valuesAddress;
    }

    private static long load(
            FusedArithmeticEvaluator.LeafFormat leaf, long constantOrAddress, long indicesAddress, int row) {
        return leaf.constant()
                ? constantOrAddress
                : Memory.getInteger(
                        constantOrAddress,
                        leaf.dictionaryEncoded() ? Memory.getInt(indicesAddress, row) : row,
                        leaf.width());
    }

    private static long getMagnitude(FusedArithmeticEvaluator.LeafFormat leaf, long value) {
        return FLOATING_POINT || leaf.width() == 0 ? 0 : SPECIALIZATION.signed() ? value ^ value >> 63 : value;
    }

    private static long selectOperand(int operand, long a, long b, long c, long d, long e, long x, long y, long z) {
        return operand < 4
                ? (operand < 2 ? (operand == 0 ? a : b) : operand == 2 ? c : d)
                : operand < 6 ? (operand == 4 ? e : x) : operand == 6 ? y : z;
    }

    private static long apply(
            FusedArithmetic.ArithmeticStep step, long a, long b, long c, long d, long e, long x, long y, long z) {
        long left = selectOperand(step.left(), a, b, c, d, e, x, y, z);
        long right = selectOperand(step.right(), a, b, c, d, e, x, y, z);
        char operator = step.operator();
        if (!FLOATING_POINT) {
            return operator == '+' ? left + right : operator == '-' ? left - right : left * right;
        }
        double p = Double.longBitsToDouble(left);
        double q = Double.longBitsToDouble(right);
        return Double.doubleToRawLongBits(
                operator == '+' ? p + q : operator == '-' ? p - q : operator == '*' ? p * q : p / q);
    }

    @Override
    public void run(
            long[] valueAddresses, long[] indexAddresses, long outputAddress, int rowCount, long[] magnitudeBits) {
        long fromA = getConstantOrAddress(A, valueAddresses[0]);
        long fromB = getConstantOrAddress(B, valueAddresses[1]);
        long fromC = getConstantOrAddress(C, valueAddresses[2]);
        long fromD = getConstantOrAddress(D, valueAddresses[3]);
        long fromE = getConstantOrAddress(E, valueAddresses[4]);
        long magnitudeA = 0;
        long magnitudeB = 0;
        long magnitudeC = 0;
        long magnitudeD = 0;
        long magnitudeE = 0;
        for (int row = 0; row < rowCount; row++) {
            long a = load(A, fromA, indexAddresses[0], row);
            long b = load(B, fromB, indexAddresses[1], row);
            long c = load(C, fromC, indexAddresses[2], row);
            long d = load(D, fromD, indexAddresses[3], row);
            long e = load(E, fromE, indexAddresses[4], row);
            magnitudeA |= getMagnitude(A, a);
            magnitudeB |= getMagnitude(B, b);
            magnitudeC |= getMagnitude(C, c);
            magnitudeD |= getMagnitude(D, d);
            magnitudeE |= getMagnitude(E, e);
            long x = apply(FIRST, a, b, c, d, e, 0, 0, 0);
            long y = STEP_COUNT > 1 ? apply(SECOND, a, b, c, d, e, x, 0, 0) : x;
            long z = STEP_COUNT > 2 ? apply(THIRD, a, b, c, d, e, x, y, 0) : y;
            Memory.setInteger(outputAddress, row, WIDTH, STEP_COUNT > 3 ? apply(FOURTH, a, b, c, d, e, x, y, z) : z);
        }
        magnitudeBits[0] = magnitudeA;
        magnitudeBits[1] = magnitudeB;
        magnitudeBits[2] = magnitudeC;
        magnitudeBits[3] = magnitudeD;
        magnitudeBits[4] = magnitudeE;
    }
}
