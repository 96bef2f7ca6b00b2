package dev.sheaf.spark.scan;

import static dev.sheaf.expression.cast.NumberCodec.NOT_PARSED;

import dev.sheaf.columnar.memory.Memory;
import dev.sheaf.expression.cast.NumberCodec;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.Month;
import java.time.Year;
import java.time.ZoneId;
import java.time.ZoneOffset;
import org.jspecify.annotations.Nullable;

/** Parses {@code yyyy-MM-dd} and {@code yyyy-MM-dd[T ]HH:mm:ss[.SSSSSS][Z|+HH:mm]}. Any other text gives {@code NOT_PARSED}. */
final class IsoDateTimeParser {
    static final int DATE_LENGTH = 10;

    private static final int DATE_TIME_LENGTH = 19;
    private static final int OFFSET_LENGTH = 6;
    private static final int MAX_FRACTION_DIGITS = 6;
    private static final int MAX_OFFSET_HOURS = 17;

    private IsoDateTimeParser() {}

    /** Reads {@link #DATE_LENGTH} bytes, and returns the days since the epoch. */
    static long parseDays(long textAddress) {
        long year = NumberCodec.parseDigits(textAddress, 4);
        int month = parseField(textAddress + 4, '-', 12);
        int day = parseField(textAddress + 7, '-', 31);
        return year < 1 || month < 1 || day < 1 || day > Month.of(month).length(Year.isLeap(year))
                ? NOT_PARSED
                : LocalDate.of((int) year, month, day).toEpochDay();
    }

    /** @param zone of text without an offset; null for a timestamp without a time zone, which cannot have one */
    static long parseMicros(long textAddress, int length, @Nullable ZoneId zone) {
        if (length < DATE_TIME_LENGTH) {
            return NOT_PARSED;
        }
        long days = parseDays(textAddress);
        int hour = parseField(textAddress + 10, Memory.getByte(textAddress, 10) == ' ' ? ' ' : 'T', 23);
        int minute = parseField(textAddress + 13, ':', 59);
        int second = parseField(textAddress + 16, ':', 59);
        int position = DATE_TIME_LENGTH;
        long micros = 0;
        if (position < length && Memory.getByte(textAddress, position) == '.') {
            int start = ++position;
            while (position < length && Character.isDigit(Memory.getByte(textAddress, position))) {
                position++;
            }
            int digitCount = position - start;
            micros = digitCount == 0 || digitCount > MAX_FRACTION_DIGITS
                    ? -1
                    : NumberCodec.parseDigits(textAddress + start, digitCount)
                            * Math.powExact(10, MAX_FRACTION_DIGITS - digitCount);
        }
        if (days == NOT_PARSED || (hour | minute | second | micros) < 0) {
            return NOT_PARSED;
        }
        long localSeconds = ((days * 24 + hour) * 60 + minute) * 60 + second;
        long seconds;
        if (position < length) {
            long offsetSeconds =
                    zone == null ? NOT_PARSED : parseOffsetSeconds(textAddress + position, length - position);
            if (offsetSeconds == NOT_PARSED) {
                return NOT_PARSED;
            }
            seconds = localSeconds - offsetSeconds;
        } else if (zone instanceof ZoneOffset offset) {
            seconds = localSeconds - offset.getTotalSeconds();
        } else {
            seconds = zone == null
                    ? localSeconds
                    : LocalDateTime.ofEpochSecond(localSeconds, 0, ZoneOffset.UTC)
                            .atZone(zone)
                            .toEpochSecond();
        }
        return seconds * 1_000_000 + micros;
    }

    private static long parseOffsetSeconds(long textAddress, int length) {
        if (length != OFFSET_LENGTH) {
            return length == 1 && Memory.getByte(textAddress, 0) == 'Z' ? 0 : NOT_PARSED;
        }
        boolean isNegative = Memory.getByte(textAddress, 0) == '-';
        int hours = parseField(textAddress, isNegative ? '-' : '+', MAX_OFFSET_HOURS);
        int minutes = parseField(textAddress + 3, ':', 59);
        return (hours | minutes) < 0 ? NOT_PARSED : (isNegative ? -60L : 60L) * (hours * 60L + minutes);
    }

    /** Parses {@code separator} and two digits. Returns -1 for other text, or for a value over {@code maxValue}. */
    private static int parseField(long textAddress, char separator, int maxValue) {
        long value = NumberCodec.parseDigits(textAddress + 1, 2);
        return Memory.getByte(textAddress, 0) != separator || value < 0 || value > maxValue ? -1 : (int) value;
    }
}
