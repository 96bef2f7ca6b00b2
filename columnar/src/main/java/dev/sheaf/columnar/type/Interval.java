package dev.sheaf.columnar.type;

import java.math.BigInteger;

/**
 * A duration whose months, days and microseconds have no fixed ratio on a calendar. In a column the low word holds the
 * months and then the days, and the high word the microseconds.
 */
public record Interval(int months, int days, long micros) implements Comparable<Interval> {
    public static final long MICROS_PER_DAY = 86_400_000_000L;
    public static final int DAYS_PER_MONTH = 30;

    public static Interval of(long low, long high) {
        return new Interval((int) low, (int) (low >> 32), high);
    }

    public long getLowWord() {
        return Integer.toUnsignedLong(months) | (long) days << 32;
    }

    /** The length in microseconds, by which intervals are compared. */
    public BigInteger getTotalMicros() {
        return BigInteger.valueOf((long) months * DAYS_PER_MONTH + days)
                .multiply(BigInteger.valueOf(MICROS_PER_DAY))
                .add(BigInteger.valueOf(micros));
    }

    @Override
    public int compareTo(Interval other) {
        return getTotalMicros().compareTo(other.getTotalMicros());
    }
}
