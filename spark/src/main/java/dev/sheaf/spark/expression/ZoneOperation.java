package dev.sheaf.spark.expression;

import dev.sheaf.columnar.type.Interval;
import dev.sheaf.columnar.type.Type;
import dev.sheaf.expression.Expr;
import dev.sheaf.expression.registry.ScalarFunctionRegistry;
import dev.sheaf.expression.time.DateMath;
import dev.sheaf.expression.time.ZoneOffsets;
import java.util.List;
import java.util.function.LongBinaryOperator;
import org.apache.spark.sql.catalyst.util.DateTimeUtils;

/**
 * An operation on timestamps in microseconds that depends on a time zone. The offsets are cached, and Spark's code
 * resolves the few values next to a transition. Equal operations share a specialized loop.
 */
sealed interface ZoneOperation extends LongBinaryOperator {
    ZoneOffsets offsets();

    default Expr createCall(Type resultType, Expr... arguments) {
        // Functions are compared by name, so the name includes the zone.
        return ScalarFunctionRegistry.createPrimitiveCall("spark_" + this, List.of(arguments), resultType, this);
    }

    /** The local time at an instant. */
    record InstantToLocal(ZoneOffsets offsets) implements ZoneOperation {
        @Override
        public long applyAsLong(long instant, long unused) {
            return offsets.toLocal(instant);
        }
    }

    /** The instant of a local time. One that occurs twice resolves to its first occurrence. */
    record LocalToInstant(ZoneOffsets offsets) implements ZoneOperation {
        @Override
        public long applyAsLong(long local, long unused) {
            return offsets.toEarliestInstant(local);
        }
    }

    /** The first instant of a date. */
    record StartOfDay(ZoneOffsets offsets) implements ZoneOperation {
        @Override
        public long applyAsLong(long days, long unused) {
            long midnight = DateMath.toTimestamp(days, 0);
            long instant = offsets.toEarliestInstant(midnight);
            return offsets.toLocal(instant) == midnight
                    ? instant
                    : DateTimeUtils.daysToMicros((int) days, offsets.getZone());
        }
    }

    /** Truncates the local time to a unit of at most a day. {@code level} is Spark's code for that unit. */
    record TruncateLocalTime(ZoneOffsets offsets, long unitMicros, int level) implements ZoneOperation {
        @Override
        public long applyAsLong(long instant, long unused) {
            long local = offsets.toLocal(instant);
            long remainder = Math.floorMod(local, unitMicros);
            long truncated = Math.subtractExact(instant, remainder);
            return offsets.toLocal(truncated) == local - remainder
                    ? truncated
                    : DateTimeUtils.truncTimestamp(instant, level, offsets.getZone());
        }
    }

    /** Adds a day-time interval: its whole days to the local date, and the rest as elapsed time. */
    record AddDayTime(ZoneOffsets offsets) implements ZoneOperation {
        @Override
        public long applyAsLong(long instant, long intervalMicros) {
            long wholeDayMicros = intervalMicros - intervalMicros % Interval.MICROS_PER_DAY;
            long shifted = Math.addExact(instant, wholeDayMicros);
            return offsets.toLocal(shifted) - shifted == offsets.toLocal(instant) - instant
                    ? Math.addExact(instant, intervalMicros)
                    : DateTimeUtils.timestampAddDayTime(instant, intervalMicros, offsets.getZone());
        }
    }
}
