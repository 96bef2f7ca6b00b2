package dev.sheaf.spark.expression;

import dev.sheaf.columnar.memory.Memory;
import dev.sheaf.columnar.type.Interval;
import dev.sheaf.expression.cast.NumberCodec;
import dev.sheaf.expression.time.DateMath;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * A Spark datetime pattern that consists of fixed-width numeric fields and literal characters. It formats and parses
 * local times in the years 1000 to 9999.
 *
 * @param template the text of a value, with {@code 0} for each digit
 */
record DateTimePattern(String template, List<PatternField> fields) {
    private static final Pattern TOKEN = Pattern.compile("(y+|M+|d+|H+|m+|s+|S+)|([-/:., _])|'([TZ])'(?!')");
    private static final Pattern SUPPORTED_FIELD = Pattern.compile("yyyy|MM|dd|HH|mm|ss|S{1,6}");

    /** The field letters, from the most significant. */
    private static final String LETTERS = "yMdHmsS";

    private static final long MIN_MICROS = DateMath.getFirstDayOfMonth(12 * 1000) * Interval.MICROS_PER_DAY;
    private static final long END_MICROS = DateMath.getFirstDayOfMonth(12 * 10_000) * Interval.MICROS_PER_DAY;
    private static final int[] MICROS_PER_FRACTION_UNIT = {1_000_000, 100_000, 10_000, 1000, 100, 10, 1};

    record PatternField(char letter, int offset, int width) {}

    /** Returns null if {@code pattern} has any other element. */
    static @Nullable DateTimePattern compile(String pattern) {
        StringBuilder template = new StringBuilder();
        List<PatternField> fields = new ArrayList<>();
        Matcher token = TOKEN.matcher(pattern);
        for (int position = 0; position < pattern.length(); position = token.end()) {
            if (!token.region(position, pattern.length()).lookingAt()) {
                return null;
            }
            String field = token.group(1);
            if (field == null) {
                template.append(token.group(token.group(2) != null ? 2 : 3));
            } else if (SUPPORTED_FIELD.matcher(field).matches()) {
                fields.add(new PatternField(field.charAt(0), template.length(), field.length()));
                template.repeat('0', field.length());
            } else {
                return null;
            }
        }
        return fields.isEmpty() ? null : new DateTimePattern(template.toString(), List.copyOf(fields));
    }

    /** Returns {@code localMicros}, or throws if its year does not have four digits. */
    static long checkYear(long localMicros) {
        if (localMicros < MIN_MICROS || localMicros >= END_MICROS) {
            throw new ArithmeticException("the year is not between 1000 and 9999");
        }
        return localMicros;
    }

    /**
     * Whether the pattern has a whole date, no gap among its time fields, and each field once. Spark parses a fraction
     * with a variable width, so that must follow a point and precede no digit.
     */
    boolean supportsParsing() {
        return fields.size() >= 3
                && fields.size() <= LETTERS.length()
                && LETTERS.chars()
                        .limit(fields.size())
                        .allMatch(letter -> fields.stream().anyMatch(field -> field.letter == letter))
                && (fields.size() < LETTERS.length()
                        || (fields.getLast().letter == 'S' && template.charAt(fields.getLast().offset - 1) == '.'));
    }

    /** Writes {@code template.length()} bytes. */
    void format(long localMicros, long outputAddress) {
        long days = Math.floorDiv(checkYear(localMicros), Interval.MICROS_PER_DAY);
        long microsOfDay = localMicros - days * Interval.MICROS_PER_DAY;
        int seconds = (int) (microsOfDay / TimestampRules.MICROS_PER_SECOND);
        for (int i = 0; i < template.length(); i++) {
            Memory.setByte(outputAddress, i, (byte) template.charAt(i));
        }
        for (PatternField field : fields) {
            int value = switch (field.letter) {
                case 'y' -> (int) DateMath.getYear(days);
                case 'M' -> (int) DateMath.getMonth(days);
                case 'd' -> (int) DateMath.getDayOfMonth(days);
                case 'H' -> seconds / 3600;
                case 'm' -> seconds / 60 % 60;
                case 's' -> seconds % 60;
                default ->
                    (int) (microsOfDay % TimestampRules.MICROS_PER_SECOND) / MICROS_PER_FRACTION_UNIT[field.width];
            };
            for (int i = field.offset + field.width - 1; i >= field.offset; i--, value /= 10) {
                Memory.setByte(outputAddress, i, (byte) ('0' + value % 10));
            }
        }
    }

    /** Returns the local time in microseconds, or {@link NumberCodec#NOT_PARSED} unless the text is a valid one. */
    long parse(long dataAddress, int length) {
        if (length != template.length()) {
            return NumberCodec.NOT_PARSED;
        }
        for (int i = 0; i < length; i++) {
            if (template.charAt(i) != '0' && Memory.getByte(dataAddress, i) != template.charAt(i)) {
                return NumberCodec.NOT_PARSED;
            }
        }
        long months = 0;
        long dayIndex = 0;
        long microsOfDay = 0;
        for (PatternField field : fields) {
            long value = NumberCodec.parseDigits(dataAddress + field.offset, field.width);
            if (!isInRange(field.letter, value)) {
                return NumberCodec.NOT_PARSED;
            }
            switch (field.letter) {
                case 'y' -> months += 12 * value;
                case 'M' -> months += value - 1;
                case 'd' -> dayIndex = value - 1;
                case 'H' -> microsOfDay += 3600 * TimestampRules.MICROS_PER_SECOND * value;
                case 'm' -> microsOfDay += 60 * TimestampRules.MICROS_PER_SECOND * value;
                case 's' -> microsOfDay += TimestampRules.MICROS_PER_SECOND * value;
                default -> microsOfDay += MICROS_PER_FRACTION_UNIT[field.width] * value;
            }
        }
        long days = DateMath.getFirstDayOfMonth(months) + dayIndex;
        return days < DateMath.getFirstDayOfMonth(months + 1)
                ? days * Interval.MICROS_PER_DAY + microsOfDay
                : NumberCodec.NOT_PARSED;
    }

    private static boolean isInRange(char letter, long value) {
        return switch (letter) {
            case 'y' -> value >= 1000;
            case 'M' -> value >= 1 && value <= 12;
            case 'd' -> value >= 1;
            case 'H' -> value >= 0 && value < 24;
            case 'm', 's' -> value >= 0 && value < 60;
            default -> value >= 0;
        };
    }
}
