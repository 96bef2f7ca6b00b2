package dev.sheaf.expression.cast;

import ch.randelshofer.fastdoubleparser.JavaDoubleParser;
import dev.sheaf.columnar.StringViews;
import dev.sheaf.columnar.memory.Memory;
import java.util.stream.LongStream;

/**
 * Parses and formats the common notations of numbers without allocation. Input text must be followed by readable
 * padding.
 */
public final class NumberCodec {
    /** Returned by the integer parsers for text that needs the generic parser. */
    public static final long NOT_PARSED = Long.MIN_VALUE;

    private static final long BYTE_ONES = 0x0101_0101_0101_0101L;
    private static final long[] POWERS_OF_TEN =
            LongStream.iterate(1, power -> 10 * power).limit(19).toArray();

    private NumberCodec() {}

    static long getPowerOfTen(int exponent) {
        return POWERS_OF_TEN[exponent];
    }

    /** Parses one to eight digits. The result is negative if a byte is not a digit. */
    private static long parseWord(long dataAddress, int length) {
        return combineDigits((Memory.getLong(dataAddress, 0) ^ BYTE_ONES * '0') << (-8 * length));
    }

    /**
     * Combines one digit per byte, most significant in the lowest byte, in groups of two and then four (SWAR). The
     * result is negative if a byte is not a digit.
     */
    private static long combineDigits(long digits) {
        long pairs = (digits * 10 + (digits >>> 8)) & 0x00FF_00FF_00FF_00FFL;
        long quads = ((pairs * (100 << 16 | 1)) >>> 16) & 0x0000_FFFF_0000_FFFFL;
        return (((digits + BYTE_ONES * 0x76) | digits) & BYTE_ONES << 7) != 0
                ? NOT_PARSED
                : (quads * (10_000L << 32 | 1)) >>> 32;
    }

    /** Parses unsigned digits, up to {@code Long.MAX_VALUE}. */
    public static long parseDigits(long dataAddress, int length) {
        if (length <= 8) {
            return length <= 0 ? NOT_PARSED : parseWord(dataAddress, length);
        }
        if (length > 19) {
            return NOT_PARSED;
        }
        // A double has 15 to 18 digits, so those lengths share one branch.
        int highDigitCount = Math.max(length - 16, 0);
        long high = length > 14
                ? combineDigits((Memory.getLong(dataAddress, 0) ^ BYTE_ONES * '0') << 8 << (56 - 8 * highDigitCount))
                : 0;
        long middle = parseWord(dataAddress + highDigitCount, length - 8 - highDigitCount);
        long low = parseWord(dataAddress + length - 8, 8);
        long value = (high * POWERS_OF_TEN[8] + middle) * POWERS_OF_TEN[8] + low;
        return (high | middle | low | value) < 0 ? NOT_PARSED : value;
    }

    /** 1 if the text starts with a minus sign, else 0. */
    public static int getSignLength(long dataAddress) {
        return (((Memory.getByte(dataAddress, 0) & 0xFF) ^ '-') - 1) >>> 31;
    }

    public static long parseLong(long dataAddress, int length) {
        int signLength = getSignLength(dataAddress);
        return (parseDigits(dataAddress + signLength, length - signLength) ^ -signLength) + signLength;
    }

    /** The index of the first decimal point, or {@code length}. */
    public static int findDecimalPoint(long dataAddress, int length) {
        for (int offset = 0; offset < length; offset += 8) {
            long differences = Memory.readLong(dataAddress, offset) ^ BYTE_ONES * '.';
            long matchBits = (differences - BYTE_ONES) & ~differences & BYTE_ONES << 7;
            if (matchBits != 0) {
                return Math.min(offset + (Long.numberOfTrailingZeros(matchBits) >>> 3), length);
            }
        }
        return length;
    }

    /** The digits on both sides of the point as one integer, if there are at most 18. */
    private static long parseUnscaled(long dataAddress, int point, int length) {
        if (point == length) {
            return parseDigits(dataAddress, length);
        }
        if (length <= 9 && point > 0 && point < length - 1) {
            long integerMask = StringViews.getLowBytesMask(point);
            long joined =
                    (Memory.getLong(dataAddress, 0) & integerMask) | (Memory.readLong(dataAddress, 1) & ~integerMask);
            return combineDigits((joined ^ BYTE_ONES * '0') << (-8 * (length - 1)));
        }
        long integerPart = parseDigits(dataAddress, point);
        long fraction = length > 19 ? NOT_PARSED : parseDigits(dataAddress + point + 1, length - point - 1);
        return (integerPart | fraction) < 0 ? NOT_PARSED : integerPart * POWERS_OF_TEN[length - point - 1] + fraction;
    }

    /** Parses a decimal that needs no rounding at {@code scale}. */
    public static long parseDecimal(long dataAddress, int length, int scale) {
        int signLength = getSignLength(dataAddress);
        int point = findDecimalPoint(dataAddress + signLength, length - signLength);
        int paddingDigits = scale - Math.max(length - signLength - point - 1, 0);
        long digits = paddingDigits < 0 || point + scale > 18
                ? NOT_PARSED
                : parseUnscaled(dataAddress + signLength, point, length - signLength);
        return digits < 0 ? NOT_PARSED : (digits * POWERS_OF_TEN[paddingDigits] ^ -signLength) + signLength;
    }

    /** Parses digits with an optional decimal point and exponent. Returns NaN for other text. */
    public static double parseDouble(long dataAddress, int length) {
        int signLength = getSignLength(dataAddress);
        int point = findDecimalPoint(dataAddress + signLength, length - signLength);
        long digits = parseUnscaled(dataAddress + signLength, point, length - signLength);
        double value = digits >>> 62 != 0
                ? Double.NaN
                : divideToDouble(digits, (double) POWERS_OF_TEN[Math.max(length - signLength - point - 1, 0)]);
        if (Double.isNaN(value)) {
            return parseDoubleSlow(dataAddress, length, digits >= 0);
        }
        return Double.longBitsToDouble(Double.doubleToRawLongBits(value) | (long) signLength << 63);
    }

    /** The nearest double to the quotient, or NaN if it is too close to halfway between two. */
    private static double divideToDouble(long digits, double power) {
        double rounded = (double) digits;
        double quotient = rounded / power;
        if (digits >>> 53 == 0) {
            return quotient;
        }
        // The FMA remainder is exact, so the error of the correction is far below the margin.
        double correction = (Math.fma(-quotient, power, rounded) + (double) (digits - (long) rounded)) / power;
        double value = quotient + correction * (1 + 0x1p-40);
        return value == quotient + correction * (1 - 0x1p-40) ? value : Double.NaN;
    }

    private static double parseDoubleSlow(long dataAddress, int length, boolean isValidated) {
        byte[] text = Memory.toArray(dataAddress, length);
        // The library also accepts Java's literal syntax, which always contains some other character.
        for (int i = 0; !isValidated && i < length; i++) {
            if ((text[i] < '+' || text[i] > '9') && (text[i] | 0x20) != 'e') {
                return Double.NaN;
            }
        }
        try {
            return length == 0 ? Double.NaN : JavaDoubleParser.parseDouble(text);
        } catch (NumberFormatException e) {
            return Double.NaN;
        }
    }

    /**
     * Writes backward from {@code endAddress}, and returns the start address of the text. May overwrite the 8 bytes
     * before it.
     */
    static long writeDecimal(long unscaled, int scale, long endAddress) {
        long integerPart = scale == 0 ? unscaled : unscaled / POWERS_OF_TEN[scale];
        long pointAddress = endAddress;
        if (scale > 0) {
            writeDigits(unscaled - integerPart * POWERS_OF_TEN[scale], scale, endAddress);
            pointAddress = endAddress - scale - 1;
            Memory.setByte(pointAddress, 0, (byte) '.');
        }
        long startAddress = writeDigits(integerPart, 1, pointAddress);
        Memory.setByte(startAddress - 1, 0, (byte) '-');
        return startAddress + (unscaled >> 63);
    }

    /**
     * Writes at least {@code minDigitCount} digits of the magnitude, eight at a time, and returns the address of the
     * first significant digit.
     */
    private static long writeDigits(long value, int minDigitCount, long endAddress) {
        long address = endAddress;
        for (long remaining = value; ; ) {
            long upper = remaining / 100_000_000;
            long digits = splitEightDigits(Math.abs(remaining - upper * 100_000_000));
            address -= 8;
            Memory.setLong(address, 0, digits + BYTE_ONES * '0');
            if (upper == 0 && endAddress - address >= minDigitCount) {
                return address + (Long.numberOfTrailingZeros(digits | 1L << 56) >>> 3);
            }
            remaining = upper;
        }
    }

    /**
     * Returns one digit per byte, most significant in the lowest byte. Splits into groups of four and then two, by
     * reciprocal multiplication.
     */
    private static long splitEightDigits(long value) {
        long upper = (value * 109_951_163) >>> 40;
        long quads = upper | (value - upper * 10_000) << 32;
        long hundreds = ((quads * 10_486) >>> 20) & 0x7F_0000_007FL;
        long pairs = hundreds | (quads - hundreds * 100) << 16;
        long tens = ((pairs * 103) >>> 10) & 0x000F_000F_000F_000FL;
        return tens | (pairs - tens * 10) << 8;
    }
}
