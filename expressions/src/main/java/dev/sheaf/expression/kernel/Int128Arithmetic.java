package dev.sheaf.expression.kernel;

import dev.sheaf.columnar.Bitmaps;
import dev.sheaf.columnar.Column;
import dev.sheaf.columnar.memory.Memory;
import dev.sheaf.columnar.type.Int128;
import dev.sheaf.columnar.type.NumericTypes;
import dev.sheaf.columnar.type.PhysicalType;
import dev.sheaf.columnar.type.Type;
import java.math.BigInteger;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Arithmetic with 128-bit results. Multiplication requires one factor that fits in 64 bits, and division two operands
 * that both fit in a signed or both in an unsigned word.
 */
final class Int128Arithmetic {
    private final char operator;
    private final BigInteger max;
    private final boolean isUnsigned;

    /** @param operator {@code +}, {@code -}, {@code *}, {@code %}, or {@code /} for integer division */
    private Int128Arithmetic(char operator, Type resultType) {
        this.operator = operator;
        max = NumericTypes.getMaxValue(resultType);
        isUnsigned = NumericTypes.isUnsigned(resultType);
    }

    /** Returns null unless {@code resultType} has 128 bits and {@code operator} is supported. */
    static @Nullable Int128Arithmetic of(String operator, Type resultType) {
        return resultType.layout() == PhysicalType.I128
                        && List.of("+", "-", "*", "//", "%").contains(operator)
                ? new Int128Arithmetic(operator.charAt(0), resultType)
                : null;
    }

    private static long getLowWord(long valuesAddress, int width, int row) {
        return width == 16 ? Int128.getLow(valuesAddress, row) : Memory.getInteger(valuesAddress, row, width);
    }

    private static long getHighWord(long valuesAddress, int width, int row, long low) {
        return width == 16 ? Int128.getHigh(valuesAddress, row) : low >> 63;
    }

    /**
     * Returns the first row that needs the fallback, or {@code to}. A result of the maximum magnitude also needs the
     * fallback.
     */
    int run(Column left, Column right, long outputAddress, int from, int to, long validityAddress) {
        long maxLow = max.longValue();
        long maxHigh = max.shiftRight(64).longValue();
        long leftAddress = left.base().valuesAddress();
        long rightAddress = right.base().valuesAddress();
        int leftWidth = left.layout().getWidth();
        int rightWidth = right.layout().getWidth();
        int leftIndexMask = left instanceof Column.Constant ? 0 : -1;
        int rightIndexMask = right instanceof Column.Constant ? 0 : -1;
        for (int row = from; row < to; row++) {
            long a = getLowWord(leftAddress, leftWidth, row & leftIndexMask);
            long b = getLowWord(rightAddress, rightWidth, row & rightIndexMask);
            long aHigh = getHighWord(leftAddress, leftWidth, row & leftIndexMask, a);
            long bHigh = getHighWord(rightAddress, rightWidth, row & rightIndexMask, b);
            boolean exact = (operator == '/' || operator == '%')
                    ? divide(a, aHigh, b, bHigh, outputAddress, row)
                    : operator != '*'
                            ? add(a, aHigh, b, bHigh, outputAddress, row)
                            : bHigh == b >> 63
                                    ? multiply(a, aHigh, b, outputAddress, row)
                                    : aHigh == a >> 63 && multiply(b, bHigh, a, outputAddress, row);
            long sign = Int128.getHigh(outputAddress, row) >> 63;
            if ((!exact
                            || (isUnsigned && sign != 0)
                            || Int128.compare(
                                            Int128.getLow(outputAddress, row) ^ sign,
                                            Int128.getHigh(outputAddress, row) ^ sign,
                                            maxLow,
                                            maxHigh)
                                    >= 0)
                    && Bitmaps.isValid(validityAddress, row)) {
                return row;
            }
        }
        return to;
    }

    private boolean add(long a, long aHigh, long b, long bHigh, long outputAddress, int row) {
        long negationMask = operator == '-' ? -1 : 0;
        long low = a + (b ^ negationMask) - negationMask;
        long high = aHigh + (bHigh ^ negationMask) + Int128.computeCarry(a, b ^ negationMask, low);
        Int128.set(outputAddress, row, low, high);
        return ((aHigh ^ high) & (bHigh ^ negationMask ^ high)) >= 0;
    }

    private boolean divide(long a, long aHigh, long b, long bHigh, long outputAddress, int row) {
        if (b != 0 && (aHigh | bHigh) == 0) {
            Int128.set(
                    outputAddress, row, operator == '/' ? Long.divideUnsigned(a, b) : Long.remainderUnsigned(a, b), 0);
            return true;
        }
        if (b == 0 || a == Long.MIN_VALUE || aHigh != a >> 63 || bHigh != b >> 63) {
            return false;
        }
        long result = operator == '/' ? a / b : a % b;
        Int128.set(outputAddress, row, result, result >> 63);
        return true;
    }

    private static boolean multiply(long low, long high, long factor, long outputAddress, int row) {
        long carry = Math.multiplyHigh(low, factor) + (low >> 63 & factor);
        long highProduct = high * factor;
        long sum = highProduct + carry;
        Int128.set(outputAddress, row, low * factor, sum);
        return Math.multiplyHigh(high, factor) == highProduct >> 63 && ((highProduct ^ sum) & (carry ^ sum)) >= 0;
    }
}
