package dev.sheaf.expression.cast;

import static dev.sheaf.columnar.type.Interval.MICROS_PER_DAY;

import dev.sheaf.columnar.error.SheafException;
import dev.sheaf.columnar.type.TimeWithOffset;
import dev.sheaf.columnar.type.Type;
import dev.sheaf.columnar.type.ValueFormatter;
import dev.sheaf.expression.Kernel;
import dev.sheaf.expression.kernel.BoxedKernel;
import dev.sheaf.expression.kernel.PrimitiveKernel;
import dev.sheaf.expression.time.TemporalTypes;
import dev.sheaf.expression.time.ZoneOffsets;
import java.time.Instant;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.function.LongBinaryOperator;

/** Casts between dates, timestamps and times. An infinite date or timestamp stays infinite, and has no time of day. */
final class TemporalCasts {
    static final long INFINITE_DATE = Integer.MAX_VALUE;
    static final long INFINITE_TIMESTAMP = Long.MAX_VALUE;

    private TemporalCasts() {}

    static boolean canCast(Type from, Type to) {
        return to.isTimeOfDay()
                ? from.isTimeOfDay() || from.isTimestamp()
                : TemporalTypes.isDateOrTimestamp(from) && TemporalTypes.isDateOrTimestamp(to);
    }

    static Kernel createKernel(Type from, Type to, ZoneId zone, BoxedKernel fallback) {
        if (to == Type.Primitive.TIMETZ && (!from.isInstant() || zone.equals(ZoneOffset.UTC))) {
            int offsetSeconds = from.isTimeOfDay() ? getOffsetSeconds(zone, Instant.now()) : 0;
            return new PrimitiveKernel(to, new AttachOffset(getOperation(from, to)), offsetSeconds, fallback);
        }
        if (!zone.equals(ZoneOffset.UTC) && ZonedCast.dependsOnZone(from, to)) {
            return fallback;
        }
        return !to.isTimeOfDay() && getTicksPerDay(from) == getTicksPerDay(to)
                ? (arguments, _, _, _) -> arguments.getFirst()
                : new PrimitiveKernel(to, getOperation(from, to), 0, fallback);
    }

    static long convert(long value, Type from, Type to, ZoneId zone) {
        try {
            boolean toLocal = from.isInstant() && !to.isInstant();
            long ticksPerSecond = TemporalTypes.getTicksPerSecond(from);
            long localTicks = toLocal ? ZoneOffsets.of(zone).convert(value, ticksPerSecond, true) : value;
            long resultTicks = getOperation(from, to).applyAsLong(localTicks, 0);
            if (to == Type.Primitive.TIMETZ) {
                return TimeWithOffset.encode(
                        resultTicks,
                        from.isTimeOfDay()
                                ? getOffsetSeconds(zone, Instant.now())
                                : (int) ((localTicks - value) / ticksPerSecond));
            }
            return to.isInstant() && !from.isInstant()
                    ? ZoneOffsets.of(zone).convert(resultTicks, TemporalTypes.getTicksPerSecond(to), false)
                    : resultTicks;
        } catch (ArithmeticException e) {
            throw new SheafException(
                    SheafException.Code.DATA,
                    ValueFormatter.format(from, value, zone) + " is out of range for " + to,
                    e);
        }
    }

    static int getOffsetSeconds(ZoneId zone, Instant instant) {
        return zone.getRules().getOffset(instant).getTotalSeconds();
    }

    /** The conversion in UTC. For a TIMETZ target it gives the local time. */
    private static LongBinaryOperator getOperation(Type from, Type to) {
        long ticksPerDay = getTicksPerDay(to);
        if (from == Type.Primitive.DATE) {
            return new DateToTimestamp(ticksPerDay);
        }
        if (to == Type.Primitive.DATE && from == Type.Primitive.TIMESTAMPTZ_NS) {
            // Only a timestamp without a zone is rounded to microseconds first, as in DuckDB.
            return (nanos, _) -> isInfinite(nanos)
                    ? Long.signum(nanos) * INFINITE_DATE
                    : Math.floorDiv(nanos, 1000 * MICROS_PER_DAY);
        }
        if (to == Type.Primitive.DATE) {
            return new TimestampToDate(UnitConversion.of(getTicksPerDay(from), MICROS_PER_DAY));
        }
        UnitConversion units = UnitConversion.of(getTicksPerDay(from), ticksPerDay);
        if (from == Type.Primitive.TIMETZ) {
            return new DropOffset(units);
        }
        return to.isTimeOfDay() && !from.isTimeOfDay() ? new TimestampToTime(units, ticksPerDay) : units;
    }

    /** At least one of the factors is 1. Halves round away from zero. */
    private record UnitConversion(long multiplier, long divisor) implements LongBinaryOperator {
        static UnitConversion of(long sourceTicksPerDay, long targetTicksPerDay) {
            return new UnitConversion(
                    Math.max(targetTicksPerDay / sourceTicksPerDay, 1),
                    Math.max(sourceTicksPerDay / targetTicksPerDay, 1));
        }

        @Override
        public long applyAsLong(long ticks, long unused) {
            if ((multiplier == 1 && divisor == 1) || isInfinite(ticks)) {
                return ticks;
            }
            return divisor == 1
                    ? Math.multiplyExact(ticks, multiplier)
                    : ticks / divisor + ticks % divisor / (divisor / 2);
        }
    }

    private record DateToTimestamp(long ticksPerDay) implements LongBinaryOperator {
        @Override
        public long applyAsLong(long days, long unused) {
            if (Math.abs(days) == INFINITE_DATE) {
                return Long.signum(days) * INFINITE_TIMESTAMP;
            }
            if (ticksPerDay < MICROS_PER_DAY && Math.abs(days) > Long.MAX_VALUE / MICROS_PER_DAY) {
                throw new ArithmeticException("timestamp overflow");
            }
            return Math.multiplyExact(days, ticksPerDay);
        }
    }

    private record TimestampToDate(UnitConversion toMicros) implements LongBinaryOperator {
        @Override
        public long applyAsLong(long ticks, long unused) {
            return isInfinite(ticks)
                    ? Long.signum(ticks) * INFINITE_DATE
                    : Math.floorDiv(toMicros.applyAsLong(ticks, 0), MICROS_PER_DAY);
        }
    }

    private record TimestampToTime(UnitConversion units, long ticksPerDay) implements LongBinaryOperator {
        @Override
        public long applyAsLong(long ticks, long unused) {
            if (isInfinite(ticks)) {
                throw new ArithmeticException("an infinite timestamp has no time of day");
            }
            return units.divisor == 1
                    ? Math.floorMod(ticks, ticksPerDay / units.multiplier) * units.multiplier
                    : Math.floorMod(units.applyAsLong(ticks, 0), ticksPerDay);
        }
    }

    private record AttachOffset(LongBinaryOperator toLocalTime) implements LongBinaryOperator {
        @Override
        public long applyAsLong(long ticks, long offsetSeconds) {
            return TimeWithOffset.encode(toLocalTime.applyAsLong(ticks, 0), (int) offsetSeconds);
        }
    }

    private record DropOffset(UnitConversion units) implements LongBinaryOperator {
        @Override
        public long applyAsLong(long time, long unused) {
            return units.applyAsLong(TimeWithOffset.getLocalMicros(time), 0);
        }
    }

    static boolean isInfinite(long timestamp) {
        return TemporalTypes.isInfiniteTimestamp(timestamp);
    }

    private static long getTicksPerDay(Type type) {
        return type == Type.Primitive.DATE ? 1 : 86_400 * TemporalTypes.getTicksPerSecond(type);
    }
}
