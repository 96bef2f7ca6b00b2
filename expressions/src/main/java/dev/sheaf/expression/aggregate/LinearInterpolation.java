package dev.sheaf.expression.aggregate;

import dev.sheaf.columnar.error.SheafException;
import dev.sheaf.columnar.type.Interval;
import dev.sheaf.columnar.type.TimeWithOffset;
import dev.sheaf.columnar.type.Type;
import dev.sheaf.expression.cast.Casts;
import dev.sheaf.expression.time.TemporalTypes;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.math.RoundingMode;

/** Interpolates between two values of {@code type}, in the representation of {@code ScalarValues}. */
final class LinearInterpolation {
    /** Every integer of smaller magnitude is exactly representable as a double. */
    private static final long MAX_EXACT_DOUBLE = 1L << 53;

    private LinearInterpolation() {}

    /**
     * A decimal result is truncated toward zero, and a temporal one is rounded.
     *
     * @param weight the share of {@code end}, strictly between 0 and 1
     */
    static Object interpolate(Type type, Object start, Object end, double weight) {
        if (start instanceof Interval interval) {
            return interpolateIntervals(interval, (Interval) end, weight);
        }
        if (start.equals(end)) {
            return start;
        }
        return switch (start) {
            case Double number -> (Object) (number * (1 - weight) + (Double) end * weight);
            case BigInteger unscaled ->
                unscaled.add(scaleDifference(unscaled, (BigInteger) end, weight).toBigInteger());
            case Long unscaled
            when type instanceof Type.Decimal -> (Object) interpolateDecimals(unscaled, (Long) end, weight);
            case Long encoded
            when type == Type.Primitive.TIMETZ ->
                (Object) TimeWithOffset.encode(
                        Math.floorMod(
                                interpolateTicks(toUtcMicros(encoded), toUtcMicros((Long) end), weight),
                                Interval.MICROS_PER_DAY),
                        0);
            default -> (Object) interpolateTicks((Long) start, (Long) end, weight);
        };
    }

    private static long toUtcMicros(long encodedTime) {
        return TimeWithOffset.getLocalMicros(encodedTime) - 1_000_000L * TimeWithOffset.getOffsetSeconds(encodedTime);
    }

    private static long interpolateDecimals(long start, long end, double weight) {
        return fitsDouble(start) && fitsDouble(end)
                ? (long) ((double) start + (double) (end - start) * weight)
                : interpolateExactly(start, end, weight, RoundingMode.DOWN);
    }

    private static long interpolateTicks(long start, long end, double weight) {
        if (TemporalTypes.isInfiniteTimestamp(start) || TemporalTypes.isInfiniteTimestamp(end)) {
            return TemporalTypes.isInfiniteTimestamp(start) ? start : end;
        }
        return fitsDouble(start) && fitsDouble(end)
                ? start + (long) Casts.roundHalfUp((double) (end - start) * weight)
                : interpolateExactly(start, end, weight, RoundingMode.HALF_UP);
    }

    private static boolean fitsDouble(long value) {
        return value > -MAX_EXACT_DOUBLE && value < MAX_EXACT_DOUBLE;
    }

    private static long interpolateExactly(long start, long end, double weight, RoundingMode mode) {
        return scaleDifference(BigInteger.valueOf(start), BigInteger.valueOf(end), weight)
                .add(BigDecimal.valueOf(start))
                .setScale(0, mode)
                .longValueExact();
    }

    private static BigDecimal scaleDifference(BigInteger start, BigInteger end, double weight) {
        return new BigDecimal(end.subtract(start)).multiply(BigDecimal.valueOf(weight));
    }

    /** The result has days and microseconds only. A month counts as 30 days. */
    private static Interval interpolateIntervals(Interval start, Interval end, double weight) {
        BigInteger micros = start.getTotalMicros()
                .add(scaleDifference(start.getTotalMicros(), end.getTotalMicros(), weight)
                        .setScale(0, RoundingMode.HALF_UP)
                        .toBigInteger());
        BigInteger[] daysAndMicros = micros.divideAndRemainder(BigInteger.valueOf(Interval.MICROS_PER_DAY));
        if (daysAndMicros[0].bitLength() >= Integer.SIZE) {
            throw SheafException.data("a quantile of " + daysAndMicros[0] + " days is out of range for INTERVAL");
        }
        return new Interval(0, daysAndMicros[0].intValue(), daysAndMicros[1].longValue());
    }
}
