package dev.sheaf.expression.function.datetime;

import dev.sheaf.columnar.error.SheafException;
import dev.sheaf.columnar.memory.Memory;
import dev.sheaf.columnar.memory.QueryScope;
import dev.sheaf.columnar.type.Interval;
import dev.sheaf.columnar.type.ValueFormatter;
import dev.sheaf.expression.kernel.TextKernels;
import dev.sheaf.expression.time.DateMath;
import dev.sheaf.expression.time.TemporalTypes;
import dev.sheaf.expression.time.ZoneIds;
import dev.sheaf.expression.time.ZoneOffsets;
import java.nio.charset.StandardCharsets;
import java.time.DateTimeException;
import java.time.DayOfWeek;
import java.time.LocalDate;
import java.time.LocalTime;
import java.time.Month;
import java.time.ZoneId;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A {@code strftime} or {@code strptime} format, compiled to tokens: each is a specifier or a literal byte. */
public final class StrftimeFormat {
    private static final String DATE_SPECIFIERS = "aAwudbBmyYGVjUW";
    private static final String SPECIFIERS = DATE_SPECIFIERS + "HIpMSfgnzZ";
    private static final int LITERAL = 0x100;
    private static final int UNPADDED = 0x200;
    private static final long MICROS_PER_DAY = Interval.MICROS_PER_DAY;
    static final List<String> MONTHS = toDisplayNames(Month.values());
    static final List<String> WEEKDAYS = toDisplayNames(DayOfWeek.values());

    private final String format;
    private final int[] tokens;

    public StrftimeFormat(String format) {
        // A specifier such as %c expands to several tokens, which are copied once.
        QueryScope.checkHeapAllocation(64L * format.length(), "a time format");
        this.format = format;
        IntStream.Builder tokenBuilder = IntStream.builder();
        parseTokens(format, tokenBuilder);
        tokens = tokenBuilder.build().toArray();
    }

    /** Avoids loading locale data, which would dominate the run time of a short process. */
    private static List<String> toDisplayNames(Enum<?>[] constants) {
        return Stream.of(constants)
                .map(constant ->
                        constant.name().charAt(0) + constant.name().substring(1).toLowerCase(Locale.ROOT))
                .toList();
    }

    private void parseTokens(String text, IntStream.Builder tokenBuilder) {
        byte[] bytes = text.getBytes(StandardCharsets.UTF_8);
        for (int i = 0; i < bytes.length; i++) {
            boolean specifier = bytes[i] == '%';
            boolean unpadded = specifier && i + 1 < bytes.length && bytes[i + 1] == '-';
            i += unpadded ? 2 : specifier ? 1 : 0;
            int next = i < bytes.length ? bytes[i] & 0xFF : 0;
            if (!specifier || next == '%') {
                tokenBuilder.add(LITERAL | next);
            } else if ("cxXTFh".indexOf(next) >= 0) {
                parseTokens(
                        List.of("%Y-%m-%d %H:%M:%S", "%Y-%m-%d", "%H:%M:%S", "%H:%M:%S", "%Y-%m-%d", "%b")
                                .get("cxXTFh".indexOf(next)),
                        tokenBuilder);
            } else if (SPECIFIERS.indexOf(next) >= 0) {
                tokenBuilder.add(next | (unpadded ? UNPADDED : 0));
            } else {
                throw SheafException.data("the format '" + format + "' has a % without a valid specifier");
            }
        }
    }

    @Override
    public String toString() {
        return format;
    }

    boolean hasSpecifier(char specifier) {
        return Arrays.stream(tokens).anyMatch(token -> token == specifier);
    }

    boolean hasTimeZone() {
        return hasSpecifier('z') || hasSpecifier('Z');
    }

    boolean hasTimeSpecifier() {
        return Arrays.stream(tokens)
                .anyMatch(token -> (token & LITERAL) == 0 && DATE_SPECIFIERS.indexOf(token & ~UNPADDED) < 0);
    }

    int getMaxByteLength() {
        return TextKernels.checkLength(10.0 * tokens.length);
    }

    /** Writes a local time that is {@code offsetMicros} ahead of UTC, and returns the end address of the text. */
    long write(long micros, int nanos, long offsetMicros, long startAddress) {
        long days = Math.floorDiv(micros, MICROS_PER_DAY);
        long time = Math.floorMod(micros, MICROS_PER_DAY);
        long months = DateMath.getProlepticMonth(days);
        long address = startAddress;
        for (int token : tokens) {
            int pad = (token & UNPADDED) == 0 ? 1 : 0;
            address = switch (token & ~UNPADDED) {
                case 'a', 'A' -> writeWord(WEEKDAYS.get((int) DateMath.getDayOfWeek(days)), token == 'a', address);
                case 'b', 'B' -> writeWord(MONTHS.get(Math.floorMod(months, 12)), token == 'b', address);
                case 'p' -> writeWord(time < MICROS_PER_DAY / 2 ? "AM" : "PM", false, address);
                case 'w' -> writeNumber((DateMath.getDayOfWeek(days) + 1) % 7, 1, address);
                case 'u' -> writeNumber(DateMath.getDayOfWeek(days) + 1, 1, address);
                case 'd' -> writeNumber(DateMath.getDayOfMonth(days), 2 * pad, address);
                case 'm' -> writeNumber(Math.floorMod(months, 12) + 1, 2 * pad, address);
                case 'y' -> writeNumber(Math.abs(Math.floorDiv(months, 12)) % 100, 2 * pad, address);
                case 'Y' -> writeYear(Math.floorDiv(months, 12), address);
                case 'G' -> writeYear(DateMath.getYear(DateMath.getThursdayOfWeek(days)), address);
                case 'V' -> writeNumber((DateMath.getDayOfYear(DateMath.getThursdayOfWeek(days)) + 6) / 7, 2, address);
                case 'U', 'W' ->
                    writeNumber(
                            (DateMath.getDayOfYear(days)
                                            + 6
                                            - (DateMath.getDayOfWeek(days) + (token == 'U' ? 1 : 0)) % 7)
                                    / 7,
                            2,
                            address);
                case 'j' -> writeNumber(DateMath.getDayOfYear(days), 3 * pad, address);
                case 'H' -> writeNumber(time / 3_600_000_000L, 2 * pad, address);
                case 'I' -> writeNumber((time / 3_600_000_000L + 11) % 12 + 1, 2 * pad, address);
                case 'M' -> writeNumber(time / 60_000_000 % 60, 2 * pad, address);
                case 'S' -> writeNumber(time / 1_000_000 % 60, 2 * pad, address);
                case 'f' -> writeNumber(time % 1_000_000, 6, address);
                case 'g' -> writeNumber(time / 1000 % 1000, 3, address);
                case 'n' -> writeNumber(time % 1_000_000 * 1000 + nanos, 9, address);
                case 'z' -> writeWord(ValueFormatter.formatOffset((int) (offsetMicros / 1_000_000)), false, address);
                case 'Z' -> address;
                default -> {
                    Memory.setByte(address, 0, (byte) token);
                    yield address + 1;
                }
            };
        }
        return address;
    }

    private static long writeYear(long year, long address) {
        return writeNumber(year, year < 0 ? 0 : 4, address);
    }

    private static long writeWord(String word, boolean abbreviated, long address) {
        int length = abbreviated ? 3 : word.length();
        for (int i = 0; i < length; i++) {
            Memory.setByte(address, i, (byte) word.charAt(i));
        }
        return address + length;
    }

    private static long writeNumber(long value, int minDigits, long startAddress) {
        if (minDigits == 2 && value >= 0 && value < 100) {
            Memory.setInt(startAddress, 0, (int) (value / 10 | value % 10 << 8) + 0x3030);
            return startAddress + 2;
        }
        long address = value < 0 ? writeWord("-", false, startAddress) : startAddress;
        int digits = 1;
        for (long remaining = Math.abs(value); remaining >= 10; remaining /= 10) {
            digits++;
        }
        digits = Math.max(digits, minDigits);
        for (long i = digits - 1L, remaining = Math.abs(value); i >= 0; i--, remaining /= 10) {
            Memory.setByte(address + i, 0, (byte) ('0' + remaining % 10));
        }
        return address + digits;
    }

    /**
     * Parses a timestamp, in UTC if {@code text} has an offset or zone. Returns null if it does not match the format.
     */
    public @Nullable Long parse(byte[] text) {
        return parse(text, false);
    }

    /** @param inNanos whether the result is in nanoseconds, not microseconds. A result that is out of range is null. */
    @Nullable
    Long parse(byte[] text, boolean inNanos) {
        try {
            TimestampParser parser = new TimestampParser(text);
            long micros = parser.parseTimestamp();
            return inNanos
                    ? TemporalTypes.checkTimestamp(Math.addExact(Math.multiplyExact(micros, 1000), parser.nanos % 1000))
                    : micros;
        } catch (DateTimeException | ArithmeticException mismatch) {
            return null;
        }
    }

    private final class TimestampParser {
        private final byte[] text;
        private int position;
        private int leadingSpaceCount;
        private int year = 1900;
        private int month = 1;
        private int day = 1;
        private int dayOfYear;
        private int isoYear = -1;
        private int isoWeek = -1;
        private int week = -1;

        /** From 0 for Monday, or -1 if the format has none. */
        private int weekday = -1;

        /** The {@link #weekday} on which {@link #week} starts. */
        private int firstWeekday;

        private int hour;
        private int minute;
        private int second;
        private int nanos;
        private int amPmIndex = -1;
        private boolean hasMonthOrDayNumber;
        private int offsetSeconds;
        private @Nullable ZoneId zone;

        TimestampParser(byte[] text) {
            this.text = text;
        }

        long parseTimestamp() {
            skipSpaces();
            leadingSpaceCount = position;
            for (int token : tokens) {
                readToken(token & ~UNPADDED);
            }
            skipSpaces();
            requireMatch(position == text.length && (amPmIndex < 0 || hour <= 12));
            long micros = resolveEpochDay() * MICROS_PER_DAY
                    + LocalTime.of(amPmIndex < 0 ? hour : hour % 12 + 12 * amPmIndex, minute, second, nanos)
                                    .toNanoOfDay()
                            / 1000;
            return zone == null ? micros - 1_000_000L * offsetSeconds : ZoneOffsets.fromLocal(micros, zone);
        }

        /** A month or a day of the month takes precedence over the other ways to name a day. */
        private long resolveEpochDay() {
            if (hasMonthOrDayNumber || (dayOfYear == 0 && week < 0 && isoYear < 0 && isoWeek < 0)) {
                return LocalDate.of(isoYear < 0 ? year : isoYear, month, day).toEpochDay();
            }
            if (dayOfYear > 0) {
                requireMatch(isoYear < 0 && isoWeek < 0);
                return LocalDate.ofYearDay(year, dayOfYear).toEpochDay();
            }
            if (week < 0) {
                long firstMonday = DateMath.getThursdayOfWeek(
                                LocalDate.of(isoYear < 0 ? year : isoYear, 1, 4).toEpochDay())
                        - 3;
                return firstMonday + 7L * (Math.max(isoWeek, 1) - 1) + Math.max(weekday, 0);
            }
            long newYearsDay = LocalDate.of(year, 1, 1).toEpochDay();
            long firstWeekStart = newYearsDay + Math.floorMod(firstWeekday - DateMath.getDayOfWeek(newYearsDay), 7);
            return firstWeekStart + 7L * (week - 1) + (weekday < 0 ? 0 : Math.floorMod(weekday - firstWeekday, 7));
        }

        private void readToken(int token) {
            switch (token) {
                case 'a', 'A' -> readName(WEEKDAYS, token == 'a');
                case 'b', 'B' -> month = readName(MONTHS, token == 'b') + 1;
                case 'p' -> amPmIndex = readName(List.of("AM", "PM"), false);
                case 'd' -> {
                    day = readNumber(2);
                    hasMonthOrDayNumber = true;
                }
                case 'm' -> {
                    month = readNumber(2);
                    hasMonthOrDayNumber = true;
                }
                case 'y' -> year = 1969 + (readNumber(2) + 31) % 100;
                case 'Y' -> year = readNumber(4);
                case 'j' -> dayOfYear = readOrdinal(3, 366);
                case 'H' -> hour = readNumber(2);
                case 'I' -> hour = readOrdinal(2, 12);
                case 'M' -> minute = readNumber(2);
                case 'S' -> second = readNumber(2);
                case 'f', 'g', 'n' -> {
                    int start = position;
                    nanos = readNumber(token == 'g' ? 3 : token == 'f' ? 6 : 9)
                            * Math.powExact(10, 9 - (position - start));
                }
                case 'z' -> offsetSeconds = readOffsetSeconds();
                case 'Z' -> zone = readZone();
                case 'G' -> {
                    requireMatch(isoYear < 0);
                    isoYear = readNumber(4);
                }
                case 'V' -> {
                    requireMatch(isoWeek < 0);
                    isoWeek = readOrdinal(2, 53);
                }
                case 'u' -> {
                    requireMatch(weekday < 0);
                    weekday = readOrdinal(1, 7) - 1;
                }
                case 'w' -> {
                    int sundayBased = readNumber(1);
                    requireMatch(sundayBased <= 6);
                    weekday = (sundayBased + 6) % 7;
                }
                case 'U', 'W' -> {
                    week = readNumber(2);
                    requireMatch(week <= 53 && isoYear < 0 && isoWeek < 0);
                    firstWeekday = token == 'U' ? 6 : 0;
                }
                default -> {
                    if (Character.isWhitespace((byte) token)) {
                        // A run of whitespace in the format matches any non-empty run in the text.
                        skipSpaces();
                        requireMatch(position > leadingSpaceCount && Character.isWhitespace(text[position - 1]));
                    } else {
                        requireMatch(skipByte((byte) token));
                    }
                }
            }
        }

        private boolean skipByte(int expected) {
            boolean matches = position < text.length && text[position] == expected;
            position += matches ? 1 : 0;
            return matches;
        }

        private int readOrdinal(int maxDigits, int maxValue) {
            int value = readNumber(maxDigits);
            requireMatch(value >= 1 && value <= maxValue);
            return value;
        }

        private int readTwoDigits() {
            int start = position;
            int value = readNumber(2);
            requireMatch(position == start + 2);
            return value;
        }

        /** Reads {@code Z}, or a sign and {@code HH}, {@code HHMM}, {@code HH:MM} or {@code HH:MM:SS}. */
        private int readOffsetSeconds() {
            if (skipByte('Z')) {
                return 0;
            }
            boolean negative = skipByte('-');
            requireMatch(negative || skipByte('+'));
            int seconds = 3600 * readTwoDigits();
            if (skipByte(':')) {
                seconds += 60 * readTwoDigits();
                seconds += skipByte(':') ? readTwoDigits() : 0;
            } else if (position + 1 < text.length
                    && Character.isDigit(text[position])
                    && Character.isDigit(text[position + 1])) {
                seconds += 60 * readTwoDigits();
            }
            return negative ? -seconds : seconds;
        }

        private ZoneId readZone() {
            skipSpaces();
            String name = readWhile("/_+-ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz");
            try {
                return ZoneIds.getZone(name);
            } catch (SheafException e) {
                throw new DateTimeException("unknown time zone " + name, e);
            }
        }

        private static void requireMatch(boolean matches) {
            if (!matches) {
                throw new DateTimeException("no match");
            }
        }

        private void skipSpaces() {
            while (position < text.length && Character.isWhitespace(text[position])) {
                position++;
            }
        }

        private int readNumber(int maxDigits) {
            int value = 0;
            int start = position;
            for (;
                    position < Math.min(text.length, start + maxDigits) && Character.isDigit(text[position]);
                    position++) {
                value = 10 * value + text[position] - '0';
            }
            requireMatch(position > start);
            return value;
        }

        /** Reads a sequence of digits and {@code characters}. */
        private String readWhile(String characters) {
            int start = position;
            while (position < text.length
                    && (Character.isDigit(text[position]) || characters.indexOf(text[position]) >= 0)) {
                position++;
            }
            return new String(text, start, position - start, StandardCharsets.US_ASCII);
        }

        private int readName(List<String> names, boolean abbreviated) {
            String remaining =
                    new String(text, position, Math.min(text.length - position, 9), StandardCharsets.ISO_8859_1);
            int index = 0;
            while (index < names.size()
                    && !remaining.regionMatches(
                            true,
                            0,
                            names.get(index),
                            0,
                            abbreviated ? 3 : names.get(index).length())) {
                index++;
            }
            requireMatch(index < names.size());
            position += abbreviated ? 3 : names.get(index).length();
            return index;
        }
    }
}
