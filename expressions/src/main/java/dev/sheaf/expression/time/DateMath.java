package dev.sheaf.expression.time;

import dev.sheaf.columnar.type.Interval;

/** The proleptic Gregorian calendar in integer arithmetic, on eras of 400 years whose years start in March. */
public final class DateMath {
    private static final int DAYS_PER_ERA = 146_097;

    /** The days from 0000-03-01 to 1970-01-01. */
    private static final int EPOCH_OFFSET_DAYS = 719_468;

    /** Days are biased by this number of eras, so that they are never negative. */
    private static final long ERA_BIAS = 1 << 20;

    /** From 1901 until 2100, the calendar repeats every four years. */
    private static final int DAYS_PER_CYCLE = 1461;

    private static final long TABLE_START_DAY = getFirstDayOfMonth(12 * 1901);
    private static final long TABLE_DAY_COUNT = getFirstDayOfMonth(12 * 2100) - TABLE_START_DAY;
    private static final int YEAR_SHIFT = 18;
    private static final int[] CYCLE_FIELDS = new int[DAYS_PER_CYCLE];

    static {
        for (int day = 0; day < DAYS_PER_CYCLE; day++) {
            CYCLE_FIELDS[day] = (int) computeFields(TABLE_START_DAY + day);
        }
    }

    private DateMath() {}

    /**
     * From the most significant bits: the year, the day of the year (9 bits), the month (4) and the day (5). The last
     * three are 1-based.
     */
    private static long getFields(long days) {
        long dayOffset = days - TABLE_START_DAY;
        if (dayOffset < 0 || dayOffset >= TABLE_DAY_COUNT) {
            return computeFields(days);
        }
        int cycles = (int) dayOffset / DAYS_PER_CYCLE;
        return CYCLE_FIELDS[(int) dayOffset - cycles * DAYS_PER_CYCLE] + ((4L * cycles) << YEAR_SHIFT);
    }

    /** The multipliers are from Neri and Schneider, "Euclidean affine functions and their application to calendar algorithms". */
    private static long computeFields(long days) {
        long quarterDays = 4 * (days + EPOCH_OFFSET_DAYS + ERA_BIAS * DAYS_PER_ERA) + 3;
        long century = quarterDays / DAYS_PER_ERA;
        long years = 2_939_745 * ((quarterDays - century * DAYS_PER_ERA) | 3);
        long months = 2141 * ((years & 0xFFFF_FFFFL) / (4 * 2_939_745)) + 197_913;
        // January and February were computed as months 13 and 14 of the previous year.
        long yearCarry = (12 - (months >>> 16)) >>> 63;
        long year = 100 * century + (years >>> 32) - 400 * ERA_BIAS + yearCarry;
        return year << YEAR_SHIFT
                | (days - getFirstDayOfMonth(12 * year) + 1) << 9
                | ((months >>> 16) - 12 * yearCarry) << 5
                | ((months & 0xFFFF) / 2141 + 1);
    }

    public static long getYear(long days) {
        return getFields(days) >> YEAR_SHIFT;
    }

    public static long getDayOfYear(long days) {
        return getFields(days) >> 9 & 511;
    }

    public static long getMonth(long days) {
        return getFields(days) >> 5 & 15;
    }

    public static long getDayOfMonth(long days) {
        return getFields(days) & 31;
    }

    /** The months since January of the year 0. */
    public static long getProlepticMonth(long days) {
        long fields = getFields(days);
        return 12 * (fields >> YEAR_SHIFT) + (fields >> 5 & 15) - 1;
    }

    /** The first day of a month that is counted as by {@link #getProlepticMonth}. */
    public static long getFirstDayOfMonth(long months) {
        long sinceMarch = months - 2 + 4800 * ERA_BIAS;
        long year = sinceMarch / 12;
        long century = year / 100;
        long dayOfYear = (979 * (sinceMarch - 12 * year) + 18) >> 5;
        return ((1461 * year) >> 2)
                - century
                + (century >> 2)
                + dayOfYear
                - EPOCH_OFFSET_DAYS
                - ERA_BIAS * DAYS_PER_ERA;
    }

    /** Monday is 0. */
    public static long getDayOfWeek(long days) {
        return Math.floorMod(days + 3, 7);
    }

    /** The ISO week belongs to the year of its Thursday. */
    public static long getThursdayOfWeek(long days) {
        return days - getDayOfWeek(days) + 3;
    }

    /** Adds {@code interval} to a timestamp: first its months, then its days and microseconds. */
    public static long addInterval(long micros, Interval interval) {
        long days = addMonths(Math.floorDiv(micros, Interval.MICROS_PER_DAY), interval.months()) + interval.days();
        long time = Math.floorMod(micros, Interval.MICROS_PER_DAY) + interval.micros() % Interval.MICROS_PER_DAY;
        return toTimestamp(days + interval.micros() / Interval.MICROS_PER_DAY, time);
    }

    /** Midnight of {@code days} plus {@code micros}. Throws {@link ArithmeticException} unless that is a finite timestamp. */
    public static long toTimestamp(long days, long micros) {
        return TemporalTypes.checkTimestamp(Math.addExact(Math.multiplyExact(days, Interval.MICROS_PER_DAY), micros));
    }

    /** The day is clamped to the last day of the resulting month. */
    public static long addMonths(long days, long monthCount) {
        if (monthCount == 0) {
            return days;
        }
        long month = getProlepticMonth(days) + monthCount;
        long day = getFirstDayOfMonth(month) + getDayOfMonth(days) - 1;
        return getDayOfMonth(days) <= 28 ? day : Math.min(day, getFirstDayOfMonth(month + 1) - 1);
    }

    public static Interval multiply(Interval a, long count) {
        return new Interval(
                Math.toIntExact(Math.multiplyExact(count, a.months())),
                Math.toIntExact(Math.multiplyExact(count, a.days())),
                Math.multiplyExact(a.micros(), count));
    }
}
