package dev.sheaf.expression.cast;

import dev.sheaf.columnar.StringViews;
import dev.sheaf.columnar.memory.Memory;
import dev.sheaf.columnar.type.Interval;
import dev.sheaf.expression.time.DateMath;

/**
 * Parses and formats ISO 8601 dates and times without allocation. Any other text parses as
 * {@link NumberCodec#NOT_PARSED}.
 */
public final class IsoDateTimeCodec {
    private static final long NOT_PARSED = NumberCodec.NOT_PARSED;
    private static final int DATE_BYTES = 10;

    private IsoDateTimeCodec() {}

    public static long parseDate(long dataAddress, int length) {
        long yearMonthPairs =
                parseDigitPairs(Memory.getLong(dataAddress, 0), 0x2D30_302D_3030_3030L, 0xFF00_00FF_0000_0000L);
        long day = parseDigitPairs(Memory.readLong(dataAddress, 8) & 0xFFFF, 0x3030, 0);
        long year = (yearMonthPairs & 0xFF) * 100 + (yearMonthPairs >>> 16 & 0xFF);
        long month = yearMonthPairs >>> 40 & 0xFF;
        day = day < 0 ? 0 : day & 0xFF;
        if (length != DATE_BYTES || yearMonthPairs < 0 || month < 1 || month > 12 || day < 1) {
            return NOT_PARSED;
        }
        long days = DateMath.getFirstDayOfMonth(12 * year + month - 1) + day - 1;
        return day <= 28 || days < DateMath.getFirstDayOfMonth(12 * year + month) ? days : NOT_PARSED;
    }

    /**
     * Each byte of the result is the two-digit number that starts at that byte. The result is negative unless
     * {@code word} matches.
     *
     * @param pattern has {@code '0'} at each digit position
     * @param separatorMask the bytes that must equal those of {@code pattern}
     */
    private static long parseDigitPairs(long word, long pattern, long separatorMask) {
        long digits = word ^ pattern;
        long invalidBits =
                (((digits + 0x7676_7676_7676_7676L) | digits) & 0x8080_8080_8080_8080L) | (digits & separatorMask);
        return invalidBits != 0 ? NOT_PARSED : digits * 10 + (digits >>> 8);
    }

    /** Parses a time of day, in ticks of {@code 10^-fractionDigits} seconds. */
    public static long parseTime(long dataAddress, int length, int fractionDigits) {
        if (length != 5
                && length != 8
                && (length < 10 || length > 9 + fractionDigits || Memory.getByte(dataAddress, 8) != '.')) {
            return NOT_PARSED;
        }
        long lengthMask = StringViews.getLowBytesMask(Math.min(length, 8));
        long timePairs = parseDigitPairs(
                Memory.getLong(dataAddress, 0) & lengthMask,
                0x3030_3A30_303A_3030L & lengthMask,
                0x0000_FF00_00FF_0000L);
        long hours = timePairs & 0xFF;
        long minutes = timePairs >>> 24 & 0xFF;
        long seconds = timePairs >>> 48 & 0xFF;
        long fraction = length <= 8 ? 0 : NumberCodec.parseDigits(dataAddress + 9, length - 9);
        if ((timePairs | fraction) < 0 || hours > 23 || minutes > 59 || seconds > 59) {
            return NOT_PARSED;
        }
        return ((hours * 60 + minutes) * 60 + seconds) * NumberCodec.getPowerOfTen(fractionDigits)
                + fraction * NumberCodec.getPowerOfTen(fractionDigits - Math.max(length - 9, 0));
    }

    /** A date, with or without a time, in ticks as for {@link #parseTime}. */
    public static long parseTimestamp(long dataAddress, int length, int fractionDigits) {
        long days = parseDate(dataAddress, Math.min(length, DATE_BYTES));
        byte separator = Memory.getByte(dataAddress, DATE_BYTES);
        long ticks = length == DATE_BYTES
                ? 0
                : separator == ' ' || separator == 'T'
                        ? parseTime(dataAddress + DATE_BYTES + 1, length - DATE_BYTES - 1, fractionDigits)
                        : NOT_PARSED;
        long ticksPerDay = 86_400 * NumberCodec.getPowerOfTen(fractionDigits);
        return days == NOT_PARSED || ticks == NOT_PARSED || Math.multiplyHigh(Math.abs(days) + 1, 2 * ticksPerDay) != 0
                ? NOT_PARSED
                : days * ticksPerDay + ticks;
    }

    /** A timestamp that ends in {@code Z} or an offset, in microseconds. */
    public static long parseInstant(long dataAddress, int length) {
        if (length < DATE_BYTES + 7) {
            return NOT_PARSED;
        }
        if (Memory.getByte(dataAddress, length - 1) == 'Z') {
            return parseTimestamp(dataAddress, length - 1, 6);
        }
        int zoneIndex = length
                - (Memory.getByte(dataAddress, length - 3) == ':'
                        ? 6
                        : Memory.getByte(dataAddress, length - 3) < '0' ? 3 : 5);
        int offsetSign = ',' - Memory.getByte(dataAddress, zoneIndex);
        long hours = NumberCodec.parseDigits(dataAddress + zoneIndex + 1, 2);
        long minutes = zoneIndex == length - 3 ? 0 : NumberCodec.parseDigits(dataAddress + length - 2, 2);
        long localMicros = parseTimestamp(dataAddress, zoneIndex, 6);
        return Math.abs(offsetSign) != 1 || (hours | minutes) < 0 || localMicros == NOT_PARSED
                ? NOT_PARSED
                : localMicros - offsetSign * (hours * 60 + minutes) * 60_000_000;
    }

    /**
     * Writes backward from {@code endAddress}, and returns the start address of the text, or 0 if the year does not
     * have four digits.
     */
    static long writeDate(long days, long endAddress) {
        long months = DateMath.getProlepticMonth(days);
        if (months < 12 * 1000 || months >= 12 * 10_000) {
            return 0;
        }
        long startAddress = NumberCodec.writeDecimal(
                months / 12 * 1_000_000 + (months % 12 + 1) * 1000 + DateMath.getDayOfMonth(days), 0, endAddress);
        Memory.setByte(startAddress, 4, (byte) '-');
        Memory.setByte(startAddress, 7, (byte) '-');
        return startAddress;
    }

    /** Like {@link #writeDate}. */
    static long writeTimestamp(long micros, long endAddress) {
        long microsOfDay = Math.floorMod(micros, Interval.MICROS_PER_DAY);
        long fraction = microsOfDay % 1_000_000;
        int scale = fraction == 0 ? 0 : 6;
        for (; scale > 0 && fraction % 10 == 0; scale--) {
            fraction /= 10;
        }
        // A leading 1 preserves the hour's leading zero, and is then overwritten by the space.
        long seconds = microsOfDay / 1_000_000;
        long timeAddress = NumberCodec.writeDecimal(
                ((100 + seconds / 3600) * 1_000_000 + seconds / 60 % 60 * 1000 + seconds % 60)
                                * NumberCodec.getPowerOfTen(scale)
                        + fraction,
                scale,
                endAddress);
        Memory.setByte(timeAddress, 0, (byte) ' ');
        Memory.setByte(timeAddress, 3, (byte) ':');
        Memory.setByte(timeAddress, 6, (byte) ':');
        return writeDate(Math.floorDiv(micros, Interval.MICROS_PER_DAY), timeAddress);
    }
}
