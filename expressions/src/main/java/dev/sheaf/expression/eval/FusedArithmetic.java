package dev.sheaf.expression.eval;

import dev.sheaf.columnar.type.NumericTypes;
import dev.sheaf.columnar.type.Type;
import dev.sheaf.expression.ArithmeticOperator;
import dev.sheaf.expression.Expr;
import dev.sheaf.expression.Exprs;
import dev.sheaf.expression.cast.Casts;
import dev.sheaf.expression.kernel.simd.FormulaStep;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A few arithmetic operations on integers, decimals or doubles, evaluated in one pass.
 *
 * @param leaves the operands, which are evaluated separately
 * @param steps in evaluation order; the last produces the result
 */
record FusedArithmetic(List<Expr> leaves, List<ArithmeticStep> steps) {
    static final int MAX_LEAF_COUNT = FormulaStep.FIRST_STEP_OPERAND;
    static final int MAX_STEP_COUNT = 4;

    /**
     * An operand is the number of a leaf, or {@link #MAX_LEAF_COUNT} plus that of an earlier step.
     *
     * @param maxBits the magnitude, as a power of two, up to which an integer result is surely in range
     */
    record ArithmeticStep(char operator, int left, int right, int maxBits) implements FormulaStep {}

    /**
     * Fuses as much of {@code expr} as fits the limits. Returns null if nothing can be fused, or a single vector loop
     * is as fast.
     */
    static @Nullable FusedArithmetic of(Expr expr) {
        for (int depth = MAX_STEP_COUNT; depth > 0 && getOperator(expr) != 0; depth--) {
            FusedArithmetic arithmetic = new FusedArithmetic(new ArrayList<>(), new ArrayList<>());
            arithmetic.add(expr, depth);
            if (arithmetic.leaves.size() <= MAX_LEAF_COUNT && arithmetic.steps.size() <= MAX_STEP_COUNT) {
                return arithmetic.steps.size() > 1
                                || (getOperator(expr) == '*'
                                        && expr.type().layout().fitsLong())
                        ? arithmetic
                        : null;
            }
        }
        return null;
    }

    private static boolean isSigned(Type type) {
        return type.layout().fitsLong() && NumericTypes.isExact(type) && !NumericTypes.isUnsigned(type);
    }

    /** The operator of a call that can be a step, or 0. */
    private static char getOperator(Expr expr) {
        return expr instanceof Expr.Call(var function, List<Expr> operands, Type type)
                        && operands.size() == 2
                        && function.getOperator() instanceof ArithmeticOperator operator
                        && (type == Type.Primitive.DOUBLE
                                ? operator.isExact() || operator == ArithmeticOperator.DIVIDE
                                : operator.isExact() && isSigned(type))
                        && operands.stream()
                                .allMatch(operand -> type == Type.Primitive.DOUBLE
                                        ? operand.type().equals(type)
                                        : isSigned(operand.type()))
                ? operator.getSymbol().charAt(0)
                : 0;
    }

    private int add(Expr expr, int depth) {
        // Every step is on 64 bits, so widening costs nothing.
        if (expr instanceof Expr.Cast(Expr input, Type type, var _)
                && isSigned(type)
                && isSigned(input.type())
                && NumericTypes.getScale(type) == NumericTypes.getScale(input.type())
                && Casts.isLossless(input.type(), type)) {
            return add(input, depth);
        }
        if (depth > 0 && getOperator(expr) != 0) {
            int left = add(Exprs.getChildren(expr).getFirst(), depth - 1);
            int right = add(Exprs.getChildren(expr).getLast(), depth - 1);
            steps.add(new ArithmeticStep(
                    getOperator(expr),
                    left,
                    right,
                    isSigned(expr.type())
                            ? NumericTypes.getMaxValue(expr.type()).bitLength() - 1
                            : 0));
            return MAX_LEAF_COUNT + steps.size() - 1;
        }
        if (!leaves.contains(expr)) {
            leaves.add(expr);
        }
        return leaves.indexOf(expr);
    }

    /**
     * Returns the bit count of the result's magnitude, or -1 if a step can be out of range, given that each leaf's
     * magnitude has no bits but those in {@code magnitudeBits}.
     */
    int computeResultBits(long[] magnitudeBits) {
        int[] bits = new int[MAX_LEAF_COUNT + MAX_STEP_COUNT];
        for (int leaf = 0; leaf < leaves.size(); leaf++) {
            bits[leaf] = Long.SIZE - Long.numberOfLeadingZeros(magnitudeBits[leaf]);
        }
        for (int s = 0; s < steps.size(); s++) {
            ArithmeticStep step = steps.get(s);
            bits[MAX_LEAF_COUNT + s] = step.operator == '*'
                    ? bits[step.left] + bits[step.right]
                    : Math.max(bits[step.left], bits[step.right]) + 1;
            if (bits[MAX_LEAF_COUNT + s] > step.maxBits) {
                return -1;
            }
        }
        return bits[MAX_LEAF_COUNT + steps.size() - 1];
    }
}
