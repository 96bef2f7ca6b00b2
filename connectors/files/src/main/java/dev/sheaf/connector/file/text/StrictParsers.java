package dev.sheaf.connector.file.text;

import dev.sheaf.columnar.Bitmaps;
import dev.sheaf.columnar.StringViews;
import dev.sheaf.columnar.memory.Memory;
import dev.sheaf.columnar.type.Int128;
import dev.sheaf.columnar.type.Type;
import dev.sheaf.expression.cast.NumberCodec;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.math.RoundingMode;
import java.nio.charset.StandardCharsets;
import java.util.HexFormat;
import java.util.Locale;
import java.util.regex.Pattern;
import java.util.stream.DoubleStream;

/** The value parsers for numbers and booleans. They reject text whose conversion would be lossy. */
final class StrictParsers {
    /** A longer number after a plus sign is probably a telephone number. */
    private static final int MAX_LENGTH_WITH_PLUS_SIGN = 7;

    private static final Pattern HUGE_INTEGER = Pattern.compile("-?(0|[1-9]\\d{0,37})");

    /** A number of up to 15 digits and a point survives conversion to a double. */
    private static final int MAX_ALWAYS_EXACT_LENGTH = 16;

    /** The powers of ten that are exact as doubles. */
    private static final double[] POWERS_OF_TEN =
            DoubleStream.iterate(1, power -> 10 * power).limit(23).toArray();

    private StrictParsers() {}

    /** Stores the result of a {@link NumberCodec} parser, and returns whether parsing succeeded. */
    static boolean store(long value, long valuesAddress, int row) {
        Memory.setLong(valuesAddress, row, value);
        return value != NumberCodec.NOT_PARSED;
    }

    private static String decodeShortString(long dataAddress, int length) {
        return length > 40 ? "" : new String(Memory.toArray(dataAddress, length), StandardCharsets.ISO_8859_1);
    }

    /** Whether digits start with a zero that only pads them, as in a postal code. */
    private static boolean hasLeadingZero(long dataAddress, int length) {
        int sign = NumberCodec.getSignLength(dataAddress);
        int pair = Memory.readInt(dataAddress, sign);
        return ((pair & 0xF0FF) ^ 0x3030) + ((length - sign - 2) >>> 31) == 0;
    }

    static boolean parseBoolean(long dataAddress, int length, long valuesAddress, int row) {
        long word =
                (Memory.getLong(dataAddress, 0) | 0x20_2020_2020L) & StringViews.getLowBytesMask(Math.min(length, 8));
        if (word == 0x6575_7274L) {
            Bitmaps.set(valuesAddress, row);
        }
        return word == 0x6575_7274L || word == 0x65_736C_6166L;
    }

    static boolean parseInteger(long dataAddress, int length, long valuesAddress, int row) {
        long value = NumberCodec.parseLong(dataAddress, length);
        if (value != NumberCodec.NOT_PARSED) {
            return store(value, valuesAddress, row) && !hasLeadingZero(dataAddress, length);
        }
        if (length > 1 && length <= MAX_LENGTH_WITH_PLUS_SIGN && Memory.getByte(dataAddress, 0) == '+') {
            return store(NumberCodec.parseDigits(dataAddress + 1, length - 1), valuesAddress, row)
                    && !hasLeadingZero(dataAddress + 1, length - 1);
        }
        return !store(value, valuesAddress, row)
                && length == 20
                && decodeShortString(dataAddress, length).equals(Long.toString(Long.MIN_VALUE));
    }

    static boolean parseHugeInteger(long dataAddress, int length, long valuesAddress, int row) {
        if (parseInteger(dataAddress, length, valuesAddress, 2 * row)) {
            Memory.setLong(valuesAddress, 2 * row + 1, Int128.getLow(valuesAddress, row) >> 63);
            return true;
        }
        boolean fits =
                HUGE_INTEGER.matcher(decodeShortString(dataAddress, length)).matches();
        if (fits) {
            Int128.set(valuesAddress, row, new BigInteger(decodeShortString(dataAddress, length)));
        }
        return fits;
    }

    static boolean parseDouble(long dataAddress, int length, long valuesAddress, int row) {
        double value = NumberCodec.parseDouble(dataAddress, length);
        Memory.setDouble(valuesAddress, row, value);
        if (Math.abs(value) < 0x1p53 && Memory.getByte(dataAddress, 0) != '+') {
            return !hasLeadingZero(dataAddress, length);
        }
        String text = decodeShortString(dataAddress, length).toLowerCase(Locale.ROOT);
        if (Double.isFinite(value)) {
            return NumberCodec.findDecimalPoint(dataAddress, length) < length
                    || text.contains("e")
                    || (length <= MAX_LENGTH_WITH_PLUS_SIGN
                            && parseInteger(dataAddress, length, valuesAddress, row)
                            && storeDouble(value, valuesAddress, row));
        }
        return text.matches("[+-]?(nan|inf|infinity)")
                && storeDouble(
                        text.endsWith("nan")
                                ? Double.NaN
                                : text.startsWith("-") ? Double.NEGATIVE_INFINITY : Double.POSITIVE_INFINITY,
                        valuesAddress,
                        row);
    }

    /**
     * Like {@link #parseDouble}, but rejects a number in positional notation whose digits the double does not
     * reproduce.
     */
    static boolean parseExactDouble(long dataAddress, int length, long valuesAddress, int row) {
        return parseDouble(dataAddress, length, valuesAddress, row)
                && (length <= MAX_ALWAYS_EXACT_LENGTH
                        || reproducesDigits(Math.abs(Memory.getDouble(valuesAddress, row)), dataAddress, length));
    }

    /** The double is within 500 units of the last of 18 digits, so comparing the last three compares all. */
    private static boolean reproducesDigits(double magnitude, long dataAddress, int length) {
        int scale = length - 1 - NumberCodec.findDecimalPoint(dataAddress, length);
        if (scale >= 3 && scale < POWERS_OF_TEN.length) {
            double product = magnitude * POWERS_OF_TEN[scale];
            long integerPart = (long) product;
            double remainder = Math.fma(magnitude, POWERS_OF_TEN[scale], -product) + (product - (double) integerPart);
            if (product < 4e18
                    && (integerPart + (long) Math.rint(remainder)) % 1000
                            == NumberCodec.parseDigits(dataAddress + length - 3, 3)) {
                return true;
            }
        }
        return reproducesAnyDigits(magnitude, dataAddress, length);
    }

    private static boolean reproducesAnyDigits(double magnitude, long dataAddress, int length) {
        int point = NumberCodec.findDecimalPoint(dataAddress, length);
        int end = length;
        while (end > point + 1 && Memory.getByte(dataAddress, end - 1) == '0') {
            end--;
        }
        if (end <= MAX_ALWAYS_EXACT_LENGTH) {
            return true;
        }
        if (!hasOnlyDigits(dataAddress, point + 1, length) || point == length) {
            // Scientific notation states an approximate value.
            return true;
        }
        String text = decodeShortString(dataAddress, end);
        if (text.isEmpty()) {
            return false;
        }
        BigDecimal number = new BigDecimal(text).abs();
        return new BigDecimal(magnitude)
                                .setScale(number.scale(), RoundingMode.HALF_EVEN)
                                .compareTo(number)
                        == 0
                || BigDecimal.valueOf(magnitude).compareTo(number) == 0;
    }

    private static boolean hasOnlyDigits(long dataAddress, int from, int to) {
        for (int index = from; index < to; index += 8) {
            if (NumberCodec.parseDigits(dataAddress + index, Math.min(8, to - index)) < 0) {
                return false;
            }
        }
        return true;
    }

    /** Stores two ints for a number in positional notation: its counts of integer digits and of fraction digits. */
    static boolean countDigits(long dataAddress, int length, long valuesAddress, int row) {
        int sign = NumberCodec.getSignLength(dataAddress);
        int point = NumberCodec.findDecimalPoint(dataAddress, length);
        Memory.setInt(
                valuesAddress,
                2 * row,
                point - sign == 1 && Memory.getByte(dataAddress, sign) == '0' ? 0 : point - sign);
        Memory.setInt(valuesAddress, 2 * row + 1, Math.max(length - point - 1, 0));
        return length > sign + (point < length ? 1 : 0)
                && hasOnlyDigits(dataAddress, sign, point)
                && hasOnlyDigits(dataAddress, point + 1, length)
                && !hasLeadingZero(dataAddress, length);
    }

    /** Stores a number that needs no rounding as a {@code DECIMAL} of the largest precision. */
    static boolean parseDecimal(long dataAddress, int length, int scale, long valuesAddress, int row) {
        if (!countDigits(dataAddress, length, valuesAddress, 2 * row)
                || Memory.getInt(valuesAddress, 4 * row) > Type.Decimal.MAX_PRECISION - scale
                || Memory.getInt(valuesAddress, 4 * row + 1) > scale) {
            return false;
        }
        String text = new String(Memory.toArray(dataAddress, length), StandardCharsets.ISO_8859_1);
        Int128.set(valuesAddress, row, new BigDecimal(text).setScale(scale).unscaledValue());
        return true;
    }

    /** Stores a UUID that is written with its four hyphens. */
    static boolean parseUuid(long dataAddress, int length, long valuesAddress, int row) {
        if (length != 36) {
            return false;
        }
        long high = 0;
        long low = 0;
        for (int index = 0; index < length; index++) {
            int next = Memory.getByte(dataAddress, index);
            boolean hyphen = index == 8 || index == 13 || index == 18 || index == 23;
            if (hyphen ? next != '-' : !HexFormat.isHexDigit(next)) {
                return false;
            }
            if (!hyphen) {
                high = high << 4 | low >>> 60;
                low = low << 4 | HexFormat.fromHexDigit(next);
            }
        }
        Int128.set(valuesAddress, row, low, high ^ Long.MIN_VALUE);
        return true;
    }

    private static boolean storeDouble(double value, long valuesAddress, int row) {
        Memory.setDouble(valuesAddress, row, value);
        return true;
    }
}
