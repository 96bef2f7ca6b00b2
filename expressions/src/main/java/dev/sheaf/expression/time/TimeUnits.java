package dev.sheaf.expression.time;

import dev.sheaf.columnar.error.SheafException;
import dev.sheaf.columnar.type.Interval;
import java.util.List;

/**
 * The units of intervals, {@code date_trunc} and {@code date_diff}. Each is a number of months, days or microseconds.
 */
public enum TimeUnits {
    MILLENNIUM(12_000, 0, 0, "millennia millenniums millenium mil mils"),
    CENTURY(1200, 0, 0, "centuries cent c"),
    DECADE(120, 0, 0, "decades dec decs"),
    YEAR(12, 0, 0, "years yr yrs y"),
    QUARTER(3, 0, 0, "quarters"),
    MONTH(1, 0, 0, "months mon mons"),
    WEEK(0, 7, 0, "weeks w weekofyear"),
    DAY(0, 1, 0, "days d dayofmonth"),
    HOUR(0, 0, 3_600_000_000L, "hours hr hrs h"),
    MINUTE(0, 0, 60_000_000, "minutes min mins m"),
    SECOND(0, 0, 1_000_000, "seconds sec secs s"),
    MILLISECOND(0, 0, 1000, "milliseconds ms msec msecs msecond mseconds"),
    MICROSECOND(0, 0, 1, "microseconds us usec usecs usecond useconds");

    public final int months;
    public final int days;
    public final long micros;
    private final String aliases;

    TimeUnits(int months, int days, long micros, String aliases) {
        this.months = months;
        this.days = days;
        this.micros = micros;
        this.aliases = aliases;
    }

    public static TimeUnits fromName(String name) {
        for (TimeUnits unit : values()) {
            if (unit.name().equalsIgnoreCase(name)
                    || List.of(unit.aliases.split(" ", -1)).contains(name)) {
                return unit;
            }
        }
        throw SheafException.data("'" + name + "' is not a unit of time, such as 'day' or 'hour'");
    }

    /** This unit's field of {@code interval}, as it is formatted. */
    public long extractField(Interval interval) {
        return switch (this) {
            case QUARTER -> interval.months() % 12 / 3 + 1;
            case MONTH -> interval.months() % 12;
            case WEEK, DAY -> interval.days() / days;
            case HOUR -> interval.micros() / micros;
            case MINUTE -> interval.micros() / micros % 60;
            case SECOND, MILLISECOND, MICROSECOND -> interval.micros() % MINUTE.micros / micros;
            default -> interval.months() / months;
        };
    }

    /** An interval of {@code count} units. Throws {@link ArithmeticException} on overflow. */
    public Interval toInterval(long count) {
        return DateMath.multiply(new Interval(months, days, micros), count);
    }
}
