package dev.sheaf.connector.file.text;

import dev.sheaf.columnar.memory.Memory;
import dev.sheaf.expression.cast.NumberCodec;
import java.nio.charset.StandardCharsets;
import java.time.Month;
import java.util.List;
import java.util.Locale;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** The order of a date's three components. A time in 12-hour or 24-hour format may follow the date. */
enum DateFormatPattern implements FieldParser.TextNormalizer {
    /** The year comes first, or the month is an English name, so the order is unambiguous. */
    UNAMBIGUOUS,
    /** The day and the month have the same number, so that their order does not matter. */
    EQUAL_DAY_AND_MONTH,
    DAY_FIRST,
    MONTH_FIRST,
    /** A year of two digits comes first. */
    SHORT_YEAR_FIRST;

    private static final List<String> MONTHS = Stream.of(Month.values())
            .map(month -> month.name().toLowerCase(Locale.ROOT))
            .toList();

    /** As in POSIX, a year of two digits from this on is in the twentieth century. */
    private static final int CENTURY_PIVOT = 69;

    private static int skipRange(long dataAddress, int from, int length, char min, char max) {
        int position = from;
        while (position < length
                && (Memory.getByte(dataAddress, position) | 0x20) >= min
                && (Memory.getByte(dataAddress, position) | 0x20) <= max) {
            position++;
        }
        return position;
    }

    /** The end of a run of digits or of letters. */
    private static int findComponentEnd(long dataAddress, int from, int length) {
        return Math.max(skipRange(dataAddress, from, length, '0', '9'), skipRange(dataAddress, from, length, 'a', 'z'));
    }

    private static int skipSeparators(long dataAddress, int from, int length) {
        int position = from;
        while (position < Math.min(length, from + 2) && "/-., ".indexOf(Memory.getByte(dataAddress, position)) >= 0) {
            position++;
        }
        return position;
    }

    /**
     * Returns a number of up to four digits, the negated month number for a month name, or 10,000 for anything else.
     */
    private static int parseComponent(long dataAddress, int from, int to) {
        long number = to - from > 4 ? -1 : NumberCodec.parseDigits(dataAddress + from, to - from);
        if (number >= 0) {
            return (int) number;
        }
        String name = to - from < 3 || to - from > 9
                ? "?"
                : new String(Memory.toArray(dataAddress + from, to - from), StandardCharsets.ISO_8859_1)
                        .toLowerCase(Locale.ROOT);
        return IntStream.rangeClosed(1, 12)
                .filter(month -> MONTHS.get(month - 1).startsWith(name))
                .map(month -> -month)
                .findFirst()
                .orElse(10_000);
    }

    @Override
    public int normalize(long dataAddress, int length, long outputAddress) {
        int firstEnd = findComponentEnd(dataAddress, 0, length);
        int secondStart = skipSeparators(dataAddress, firstEnd, length);
        int secondEnd = findComponentEnd(dataAddress, secondStart, length);
        int thirdStart = skipSeparators(dataAddress, secondEnd, length);
        int end = skipRange(dataAddress, thirdStart, length, '0', '9');
        int first = parseComponent(dataAddress, 0, firstEnd);
        int second = parseComponent(dataAddress, secondStart, secondEnd);
        int third = parseComponent(dataAddress, thirdStart, end);
        boolean hasMonthName = first < 0 || second < 0;
        boolean yearFirst = firstEnd == 4 && first >= 0;
        byte separator = Memory.getByte(dataAddress, firstEnd);
        // With hyphens or points, only three parts of two digits are a date: 1.2.24 is a version number.
        boolean twoDigitParts = firstEnd == 2 && secondEnd == 5 && end == 8;
        boolean shortYear = !yearFirst && end - thirdStart == 2 && (hasMonthName || separator == '/' || twoDigitParts);
        boolean hasUniformSeparators = separator == Memory.getByte(dataAddress, secondEnd)
                && separator != ' '
                && separator != ','
                && secondStart == firstEnd + 1;
        if ((this == UNAMBIGUOUS) != (hasMonthName || yearFirst)
                || (this == EQUAL_DAY_AND_MONTH && first != second)
                || (this == SHORT_YEAR_FIRST && !twoDigitParts)
                || !(hasMonthName || hasUniformSeparators)
                || !(yearFirst || shortYear || end - thirdStart == 4)) {
            return -1;
        }
        boolean monthFirst = first < 0 || this == MONTH_FIRST;
        boolean dayLast = yearFirst || this == SHORT_YEAR_FIRST;
        int parsedYear = dayLast ? first : third;
        int year = parsedYear + (!shortYear ? 0 : parsedYear < CENTURY_PIVOT ? 2000 : 1900);
        int month = Math.abs(monthFirst ? first : second);
        int day = dayLast ? third : monthFirst ? second : first;
        if (year > 9999 || month > 12 || day < 0 || day > 31) {
            return -1;
        }
        writeTwoDigits(year / 100, outputAddress, 0);
        writeTwoDigits(year % 100, outputAddress, 2);
        Memory.setLong(outputAddress + 4, 0, '-' | '-' << 24);
        writeTwoDigits(month, outputAddress, 5);
        writeTwoDigits(day, outputAddress, 8);
        return end == length
                ? 10
                : normalizeTime(
                        dataAddress,
                        Memory.getByte(dataAddress, end) == 'T' ? end + 1 : skipSeparators(dataAddress, end, length),
                        length,
                        outputAddress);
    }

    private static int normalizeTime(long dataAddress, int from, int length, long outputAddress) {
        int colon = skipRange(dataAddress, from, length, '0', '9');
        int hour = parseComponent(dataAddress, from, colon);
        int meridiem = length - colon > 5 && (Memory.getByte(dataAddress, length - 1) | 0x20) == 'm'
                ? Memory.getByte(dataAddress, length - 2) | 0x20
                : 0;
        int end = meridiem == 0 ? length : Memory.getByte(dataAddress, length - 3) == ' ' ? length - 3 : length - 2;
        if (hour > (meridiem == 0 ? 23 : 12) || (meridiem != 0 && meridiem != 'a' && meridiem != 'p')) {
            return -1;
        }
        Memory.setByte(outputAddress, 10, (byte) ' ');
        writeTwoDigits(meridiem == 0 ? hour : hour % 12 + (meridiem == 'p' ? 12 : 0), outputAddress, 11);
        Memory.copyPadded(dataAddress + colon, outputAddress + 13, end - colon);
        return 13 + end - colon;
    }

    private static void writeTwoDigits(int twoDigits, long outputAddress, int position) {
        Memory.setInteger(outputAddress + position, 0, 2, '0' + twoDigits / 10 | ('0' + twoDigits % 10) << 8);
    }
}
