package dev.sheaf.expression.time;

import dev.sheaf.columnar.type.Interval;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.zone.ZoneOffsetTransition;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** A zone's offsets from UTC, cached per six-day bucket unless a transition is near the bucket. Thread-safe. */
public final class ZoneOffsets {
    private static final Map<ZoneId, ZoneOffsets> CACHE = new ConcurrentHashMap<>();
    private static final int BUCKET_BITS = 19;

    /** The buckets cover 1901 to 2106. */
    private static final long FIRST_SECOND = Integer.MIN_VALUE;

    private static final int HAS_TRANSITION = 2;

    private final ZoneId zone;

    /**
     * Twice the offset plus 1, or {@link #HAS_TRANSITION}, or 0 if not loaded yet. Racing threads write the same value.
     */
    private final int[] cachedOffsets = new int[3 << (31 - BUCKET_BITS)];

    private ZoneOffsets(ZoneId zone) {
        this.zone = zone;
    }

    public static ZoneOffsets of(ZoneId zone) {
        return CACHE.computeIfAbsent(zone, ZoneOffsets::new);
    }

    public ZoneId getZone() {
        return zone;
    }

    /**
     * The offset in seconds at an instant or a local time. A local time in an overlap resolves to the later offset, and
     * one in a gap is shifted forward by the length of the gap.
     */
    private long getOffsetSeconds(long seconds, boolean isInstant) {
        long bucket = (seconds - FIRST_SECOND) >> BUCKET_BITS;
        int entry = bucket < 0 || bucket >= cachedOffsets.length ? HAS_TRANSITION : cachedOffsets[(int) bucket];
        entry = entry == 0 ? loadBucket((int) bucket) : entry;
        if (entry != HAS_TRANSITION) {
            return entry >> 1;
        }
        return isInstant
                ? zone.getRules().getOffset(Instant.ofEpochSecond(seconds)).getTotalSeconds()
                : seconds
                        - LocalDateTime.ofEpochSecond(seconds, 0, ZoneOffset.UTC)
                                .atZone(zone)
                                .withLaterOffsetAtOverlap()
                                .toEpochSecond();
    }

    /** The local time at {@code instant}, both in microseconds. An infinite value is unchanged. */
    public long toLocal(long instant) {
        return convert(instant, 1_000_000, true);
    }

    /** The inverse of {@link #toLocal}. */
    public long toInstant(long local) {
        return convert(local, 1_000_000, false);
    }

    /** Like {@link #toInstant}, but a local time that occurs twice resolves to its first occurrence. */
    public long toEarliestInstant(long local) {
        long latest = toInstant(local);
        // No overlap is longer than a day.
        long earliest = local - 1_000_000 * getOffsetSeconds(Math.floorDiv(latest, 1_000_000) - 86_401, true);
        return earliest < latest && toLocal(earliest) == local ? earliest : latest;
    }

    /** {@link #toLocal} or {@link #toInstant} for a timestamp in any unit. */
    public long convert(long ticks, long ticksPerSecond, boolean toLocal) {
        if (TemporalTypes.isInfiniteTimestamp(ticks)) {
            return ticks;
        }
        long offsetTicks = getOffsetSeconds(Math.floorDiv(ticks, ticksPerSecond), toLocal) * ticksPerSecond;
        return TemporalTypes.checkTimestamp(Math.addExact(ticks, toLocal ? offsetTicks : -offsetTicks));
    }

    private int loadBucket(int bucket) {
        long firstSecond = FIRST_SECOND + ((long) bucket << BUCKET_BITS);
        long margin = ZoneOffset.MAX.getTotalSeconds();
        Instant start = Instant.ofEpochSecond(firstSecond - margin);
        ZoneOffsetTransition nextTransition = zone.getRules().nextTransition(start);
        int entry =
                nextTransition != null && nextTransition.toEpochSecond() <= firstSecond + (1 << BUCKET_BITS) + margin
                        ? HAS_TRANSITION
                        : 2 * zone.getRules().getOffset(start).getTotalSeconds() + 1;
        cachedOffsets[bucket] = entry;
        return entry;
    }

    @Override
    public String toString() {
        return zone.toString();
    }

    /** The instant at which the clock of {@code zone} shows {@code localMicros}. */
    public static long fromLocal(long localMicros, ZoneId zone) {
        return of(zone).toInstant(localMicros);
    }

    /** With a negative field the elapsed time goes first, so that subtracting an interval undoes adding it. */
    public long addInterval(long instant, Interval interval) {
        boolean isNegative = interval.months() < 0 || interval.days() < 0 || interval.micros() < 0;
        long resultMicros =
                isNegative ? TemporalTypes.checkTimestamp(Math.addExact(instant, interval.micros())) : instant;
        if (interval.months() != 0) {
            resultMicros =
                    toInstant(DateMath.addInterval(toLocal(resultMicros), new Interval(interval.months(), 0, 0)));
        }
        resultMicros = addDays(resultMicros, interval.days());
        return isNegative ? resultMicros : TemporalTypes.checkTimestamp(Math.addExact(resultMicros, interval.micros()));
    }

    /** Keeps the local time. Where that occurs twice, it also keeps the offset. */
    public long addDays(long instant, long dayCount) {
        if (dayCount == 0) {
            return instant;
        }
        long withSameOffset = DateMath.toTimestamp(dayCount, instant);
        long local = DateMath.toTimestamp(dayCount, toLocal(instant));
        return toLocal(withSameOffset) == local ? withSameOffset : toInstant(local);
    }
}
