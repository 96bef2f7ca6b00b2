package dev.sheaf.columnar.type;

/**
 * The 64-bit representation of a {@code TIMETZ} value. Signed comparison orders values by their time in UTC, and equal
 * times by descending offset, as DuckDB does.
 *
 * <p>The low 24 bits hold {@code MAX_OFFSET_SECONDS - offsetSeconds}. The bits above hold the local microseconds plus
 * that many seconds, which is the time in UTC with a bias that keeps it positive.
 */
public final class TimeWithOffset {
    /** The largest absolute offset: 15:59:59. */
    public static final int MAX_OFFSET_SECONDS = 16 * 60 * 60 - 1;

    private static final int OFFSET_BITS = 24;

    private TimeWithOffset() {}

    /** @param offsetSeconds east of UTC, at most {@link #MAX_OFFSET_SECONDS} in absolute value */
    public static long encode(long localMicros, int offsetSeconds) {
        long biasedOffset = (long) MAX_OFFSET_SECONDS - offsetSeconds;
        return (localMicros + biasedOffset * 1_000_000) << OFFSET_BITS | biasedOffset;
    }

    /** Microseconds since local midnight. */
    public static long getLocalMicros(long encoded) {
        return (encoded >> OFFSET_BITS) - getBiasedOffset(encoded) * 1_000_000;
    }

    public static int getOffsetSeconds(long encoded) {
        return (int) (MAX_OFFSET_SECONDS - getBiasedOffset(encoded));
    }

    private static long getBiasedOffset(long encoded) {
        return encoded & ((1L << OFFSET_BITS) - 1);
    }
}
