package dev.sheaf.spark.expression;

import dev.sheaf.columnar.type.Interval;
import dev.sheaf.columnar.type.NumericTypes;
import dev.sheaf.columnar.type.Type;
import dev.sheaf.expression.Expr;
import dev.sheaf.expression.registry.ScalarFunctionRegistry;
import dev.sheaf.expression.time.TemporalTypes;
import dev.sheaf.expression.time.ZoneOffsets;
import dev.sheaf.spark.expression.ZoneOperation.AddDayTime;
import dev.sheaf.spark.expression.ZoneOperation.InstantToLocal;
import dev.sheaf.spark.expression.ZoneOperation.LocalToInstant;
import dev.sheaf.spark.expression.ZoneOperation.StartOfDay;
import dev.sheaf.spark.expression.ZoneOperation.TruncateLocalTime;
import java.time.DateTimeException;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Locale;
import java.util.function.Function;
import java.util.function.LongBinaryOperator;
import org.apache.spark.sql.catalyst.expressions.BinaryExpression;
import org.apache.spark.sql.catalyst.expressions.Cast;
import org.apache.spark.sql.catalyst.expressions.FromUTCTimestamp;
import org.apache.spark.sql.catalyst.expressions.Hour;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.expressions.MicrosToTimestamp;
import org.apache.spark.sql.catalyst.expressions.MillisToTimestamp;
import org.apache.spark.sql.catalyst.expressions.Minute;
import org.apache.spark.sql.catalyst.expressions.Second;
import org.apache.spark.sql.catalyst.expressions.SecondsToTimestamp;
import org.apache.spark.sql.catalyst.expressions.TimeZoneAwareExpression;
import org.apache.spark.sql.catalyst.expressions.TimestampAddInterval;
import org.apache.spark.sql.catalyst.expressions.ToUTCTimestamp;
import org.apache.spark.sql.catalyst.expressions.TruncTimestamp;
import org.apache.spark.sql.catalyst.expressions.UnaryExpression;
import org.apache.spark.sql.catalyst.expressions.UnixMicros;
import org.apache.spark.sql.catalyst.expressions.UnixMillis;
import org.apache.spark.sql.catalyst.expressions.UnixSeconds;
import org.apache.spark.sql.catalyst.util.DateTimeUtils;
import org.apache.spark.sql.types.DayTimeIntervalType;
import org.apache.spark.sql.types.IntegralType;
import org.apache.spark.sql.types.TimestampType;
import org.apache.spark.unsafe.types.UTF8String;
import org.jspecify.annotations.Nullable;

/** Translation rules for timestamps, in the time zone that Catalyst resolved for each expression. */
final class TimestampRules {
    static final long MICROS_PER_SECOND = 1_000_000;

    private static final String CONSTANT_ZONE_NOTE = "a constant zone";
    private static final String INTEGERS_NOTE = "of integers";

    static final List<ExpressionRule<?>> RULES = List.of(
            createTimeFieldRule(Hour.class, "hour"),
            createTimeFieldRule(Minute.class, "minute"),
            createTimeFieldRule(Second.class, "second"),
            new ExpressionRule<>(TruncTimestamp.class, DateRules.CONSTANT_UNIT_NOTE, TimestampRules::translateTrunc),
            new ExpressionRule<>(
                    TimestampAddInterval.class, "a constant day-time interval", TimestampRules::translateAddInterval),
            createUtcConversionRule(FromUTCTimestamp.class, InstantToLocal::new),
            createUtcConversionRule(ToUTCTimestamp.class, LocalToInstant::new),
            createEpochRule(UnixSeconds.class, "", (micros, _) -> Math.floorDiv(micros, MICROS_PER_SECOND)),
            createEpochRule(UnixMillis.class, "", (micros, _) -> Math.floorDiv(micros, 1000)),
            createEpochRule(UnixMicros.class, "", (micros, _) -> micros),
            createEpochRule(
                    SecondsToTimestamp.class,
                    INTEGERS_NOTE,
                    (seconds, _) -> Math.multiplyExact(seconds, MICROS_PER_SECOND)),
            createEpochRule(MillisToTimestamp.class, "", (millis, _) -> Math.multiplyExact(millis, 1000)),
            createEpochRule(MicrosToTimestamp.class, "", (micros, _) -> micros));

    private TimestampRules() {}

    static ZoneOffsets getOffsets(TimeZoneAwareExpression expression) {
        return ZoneOffsets.of(expression.zoneId());
    }

    /** Converts a date or a timestamp of either type to a {@code timestamp_ntz}. */
    static Expr toLocalTime(Expr value, ZoneOffsets offsets) {
        return switch (value.type()) {
            case Type.Primitive.TIMESTAMPTZ -> new InstantToLocal(offsets).createCall(Type.Primitive.TIMESTAMP, value);
            // Sheaf's own casts map its infinite date and timestamp to each other. To Spark those are ordinary values.
            case Type.Primitive.DATE ->
                ScalarFunctionRegistry.createPrimitiveCall(
                        "spark_midnight",
                        List.of(value),
                        Type.Primitive.TIMESTAMP,
                        (days, _) -> Math.multiplyExact(days, Interval.MICROS_PER_DAY));
            default -> value;
        };
    }

    private static Expr toDate(Expr timestamp, ZoneOffsets offsets) {
        return ScalarFunctionRegistry.createPrimitiveCall(
                "spark_date",
                List.of(toLocalTime(timestamp, offsets)),
                Type.Primitive.DATE,
                (micros, _) -> Math.floorDiv(micros, Interval.MICROS_PER_DAY));
    }

    /** Converts a date or a timestamp of either type to a {@code timestamp}. */
    static Expr toInstant(Expr value, ZoneOffsets offsets) {
        return switch (value.type()) {
            case Type.Primitive.DATE -> new StartOfDay(offsets).createCall(Type.Primitive.TIMESTAMPTZ, value);
            case Type.Primitive.TIMESTAMP -> new LocalToInstant(offsets).createCall(Type.Primitive.TIMESTAMPTZ, value);
            default -> value;
        };
    }

    static Expr fromEpochSeconds(Expr seconds) {
        return ScalarFunctionRegistry.createPrimitiveCall(
                "spark_from_seconds",
                List.of(seconds),
                Type.Primitive.TIMESTAMPTZ,
                (value, _) -> Math.multiplyExact(value, MICROS_PER_SECOND));
    }

    /** Translates a cast between different types, of which at least one is a date or a timestamp, and neither is text. */
    static @Nullable Expr translateCast(Cast cast, Type sourceType, Type targetType, ExpressionTranslator translator) {
        if (NumericTypes.isInteger(sourceType) && targetType == Type.Primitive.TIMESTAMPTZ) {
            return fromEpochSeconds(translator.translate(cast.child()));
        }
        if (sourceType == Type.Primitive.TIMESTAMPTZ && NumericTypes.isInteger(targetType)) {
            return NumberRules.createPrimitiveCall(
                    cast, translator, (micros, _) -> Math.floorDiv(micros, MICROS_PER_SECOND));
        }
        if (!TemporalTypes.isDateOrTimestamp(sourceType) || !TemporalTypes.isDateOrTimestamp(targetType)) {
            return null;
        }
        Expr value = translator.translate(cast.child());
        ZoneOffsets offsets = getCastOffsets(cast);
        return switch (targetType) {
            case Type.Primitive.DATE -> toDate(value, offsets);
            case Type.Primitive.TIMESTAMP -> toLocalTime(value, offsets);
            default -> toInstant(value, offsets);
        };
    }

    /** A cast that needs no time zone may have none. */
    static ZoneOffsets getCastOffsets(Cast cast) {
        return ZoneOffsets.of(cast.timeZoneId().isDefined() ? cast.zoneId() : ZoneOffset.UTC);
    }

    private static <E extends UnaryExpression> ExpressionRule<E> createTimeFieldRule(
            Class<E> type, String functionName) {
        return ExpressionRule.of(
                type,
                (call, translator) -> ScalarFunctionRegistry.bindCall(
                        functionName,
                        List.of(toLocalTime(
                                translator.translate(call.child()), getOffsets((TimeZoneAwareExpression) call)))));
    }

    private static <E extends UnaryExpression> ExpressionRule<E> createEpochRule(
            Class<E> type, String note, LongBinaryOperator operation) {
        return new ExpressionRule<>(
                type,
                note,
                (call, translator) -> call.child().dataType() instanceof IntegralType
                                || call.child().dataType() instanceof TimestampType
                        ? NumberRules.createPrimitiveCall(call, translator, operation)
                        : null);
    }

    private static <E extends BinaryExpression> ExpressionRule<E> createUtcConversionRule(
            Class<E> type, Function<ZoneOffsets, ZoneOperation> operationFactory) {
        return new ExpressionRule<>(type, CONSTANT_ZONE_NOTE, (call, translator) -> {
            String zoneName = TextRules.findConstantText(call.right());
            if (zoneName == null || !(call.dataType() instanceof TimestampType)) {
                return null;
            }
            ZoneId zone;
            try {
                zone = DateTimeUtils.getZoneId(zoneName);
            } catch (DateTimeException reportedBySpark) {
                return null;
            }
            return operationFactory
                    .apply(ZoneOffsets.of(zone))
                    .createCall(Type.Primitive.TIMESTAMPTZ, translator.translate(call.left()));
        });
    }

    private static @Nullable Expr translateTrunc(TruncTimestamp call, ExpressionTranslator translator) {
        String unit = TextRules.findConstantText(call.format());
        if (unit == null || !(call.dataType() instanceof TimestampType)) {
            return null;
        }
        Expr instant = translator.translate(call.timestamp());
        ZoneOffsets offsets = getOffsets(call);
        long unitMicros = switch (unit.toUpperCase(Locale.ROOT)) {
            case "SECOND" -> MICROS_PER_SECOND;
            case "MINUTE" -> 60 * MICROS_PER_SECOND;
            case "HOUR" -> 3600 * MICROS_PER_SECOND;
            case "DAY", "DD" -> Interval.MICROS_PER_DAY;
            default -> 0;
        };
        if (unitMicros > 0) {
            return new TruncateLocalTime(
                            offsets, unitMicros, DateTimeUtils.parseTruncLevel(UTF8String.fromString(unit)))
                    .createCall(Type.Primitive.TIMESTAMPTZ, instant);
        }
        Expr date = DateRules.truncateDate(toDate(instant, offsets), unit);
        return date == null ? null : toInstant(date, offsets);
    }

    private static @Nullable Expr translateAddInterval(TimestampAddInterval call, ExpressionTranslator translator) {
        if (!(call.right() instanceof Literal interval
                && interval.dataType() instanceof DayTimeIntervalType
                && interval.value() instanceof Long micros)) {
            return null;
        }
        Expr timestamp = translator.translate(call.left());
        return new AddDayTime(ZoneOffsets.of(call.zoneIdForType(call.left().dataType())))
                .createCall(timestamp.type(), timestamp, new Expr.Literal(Type.Primitive.BIGINT, micros));
    }
}
