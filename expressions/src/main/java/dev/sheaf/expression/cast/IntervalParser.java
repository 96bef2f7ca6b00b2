package dev.sheaf.expression.cast;

import dev.sheaf.columnar.type.Interval;
import dev.sheaf.expression.time.TimeUnits;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Parses an interval such as {@code 1 year 2.5 days 03:04:05 ago}. Integer counts are added exactly. */
final class IntervalParser {
    private static final Pattern TERM = Pattern.compile("\\G\\s*+(?<sign>[+-]?)(?<count>\\d++)(?:"
            + TemporalParser.MINUTES_AND_SECONDS
            + "(?!\\S)|(?<countFraction>\\.\\d*+)?\\s*+(?<unit>[a-z]*+))");
    private static final long MICROS_PER_HOUR = 3_600_000_000L;

    private long months;
    private long days;
    private long micros;

    private IntervalParser() {}

    /**
     * @param text trimmed, in lower case
     * @return null if the text is not an interval
     * @throws ArithmeticException if a field of the interval overflows
     */
    static @Nullable Interval parse(String text) {
        boolean negated = text.endsWith("ago");
        String terms = text.substring(text.startsWith("@") ? 1 : 0, text.length() - (negated ? "ago".length() : 0))
                .stripTrailing();
        IntervalParser parser = new IntervalParser();
        int end = 0;
        for (Matcher term = TERM.matcher(terms); term.find(); end = term.end()) {
            String unit = term.group("unit");
            if (unit == null) {
                parser.addTime(term);
            } else if (!unit.isEmpty() || (end == 0 && term.end() == text.length())) {
                parser.addUnits(term, unit.isEmpty() ? TimeUnits.SECOND : TimeUnits.fromName(unit));
            } else {
                return null;
            }
        }
        int sign = negated ? -1 : 1;
        return end == 0 || end < terms.length()
                ? null
                : new Interval(
                        Math.toIntExact(Math.multiplyExact(parser.months, sign)),
                        Math.toIntExact(Math.multiplyExact(parser.days, sign)),
                        Math.multiplyExact(parser.micros, sign));
    }

    private static long getCount(MatchResult term) {
        return Long.parseLong(term.group("sign") + term.group("count"));
    }

    private static int getSign(MatchResult term) {
        return term.group("sign").equals("-") ? -1 : 1;
    }

    private void addTime(MatchResult term) {
        micros = addProduct(micros, getCount(term), MICROS_PER_HOUR);
        micros = addProduct(micros, getSign(term), TemporalParser.getNanosOfHour(term) / 1000);
    }

    private void addUnits(MatchResult term, TimeUnits unit) {
        Interval length = unit.toInterval(1);
        long count = getCount(term);
        months = addProduct(months, count, length.months());
        days = addProduct(days, count, length.days());
        micros = addProduct(micros, count, length.micros());
        if (term.group("countFraction") instanceof String digits && unit != TimeUnits.MICROSECOND) {
            addFraction(getSign(term) * Double.parseDouble("0" + digits), unit, length);
        }
    }

    /** A fraction of a year or more is rounded to months, one of a quarter to days, and any other to microseconds. */
    private void addFraction(double fraction, TimeUnits unit, Interval length) {
        double fractionMonths = fraction * length.months();
        if (length.months() >= 12) {
            months = Math.addExact(months, (long) Casts.roundHalfUp(fractionMonths));
            return;
        }
        double fractionDays = fraction * length.days() + fractionMonths % 1 * Interval.DAYS_PER_MONTH;
        fractionDays = unit == TimeUnits.QUARTER ? Casts.roundHalfUp(fractionDays) : fractionDays;
        double fractionMicros = fraction * (double) length.micros() + fractionDays % 1 * Interval.MICROS_PER_DAY;
        months = Math.addExact(months, (long) fractionMonths);
        days = Math.addExact(days, (long) fractionDays);
        micros = Math.addExact(micros, (long) Casts.roundHalfUp(fractionMicros));
    }

    private static long addProduct(long total, long count, long unit) {
        return Math.addExact(total, Math.multiplyExact(count, unit));
    }
}
