package dev.sheaf.columnar.type;

import dev.sheaf.columnar.memory.Memory;
import java.math.BigInteger;
import java.nio.ByteBuffer;

/** Access to 128-bit integers in a column. */
public final class Int128 {
    private Int128() {}

    public static long getLow(long valuesAddress, int row) {
        return Memory.getWord(valuesAddress, row, 2, 0);
    }

    public static long getHigh(long valuesAddress, int row) {
        return Memory.getWord(valuesAddress, row, 2, 1);
    }

    public static void set(long valuesAddress, int row, long low, long high) {
        Memory.setWord(valuesAddress, row, 2, 0, low);
        Memory.setWord(valuesAddress, row, 2, 1, high);
    }

    public static BigInteger get(long valuesAddress, int row) {
        return toBigInteger(getLow(valuesAddress, row), getHigh(valuesAddress, row));
    }

    /** Stores the low 128 bits of {@code value}. */
    public static void set(long valuesAddress, int row, BigInteger value) {
        set(valuesAddress, row, value.longValue(), value.shiftRight(64).longValue());
    }

    public static BigInteger toBigInteger(long low, long high) {
        return high == low >> 63
                ? BigInteger.valueOf(low)
                : new BigInteger(
                        ByteBuffer.allocate(16).putLong(high).putLong(low).array());
    }

    public static int compare(long leftLow, long leftHigh, long rightLow, long rightHigh) {
        return leftHigh != rightHigh ? Long.compare(leftHigh, rightHigh) : Long.compareUnsigned(leftLow, rightLow);
    }

    /** 1 if the unsigned addition of two low words that gave {@code sum} carried, else 0. */
    public static long computeCarry(long left, long right, long sum) {
        return ((left & right) | ((left | right) & ~sum)) >>> 63;
    }
}
