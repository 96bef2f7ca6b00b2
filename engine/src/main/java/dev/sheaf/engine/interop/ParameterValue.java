package dev.sheaf.engine.interop;

import dev.sheaf.columnar.type.Type;
import dev.sheaf.expression.Expr;
import dev.sheaf.expression.cast.TypeCoercion;
import java.sql.Timestamp;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.OffsetDateTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import java.time.temporal.ChronoField;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Calendar;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A statement parameter. A Java timestamp can hold more than its {@code TIMESTAMP} literal does, and {@link
 * TimestampParameters} uses that where the statement converts the literal to another timestamp type.
 *
 * @param nanosecondValue the time or timestamp with its nanoseconds, if it has any below a microsecond
 * @param instants those of the {@code java.sql.Timestamp}s in the value
 * @param instantLiteral the value with each {@code java.sql.Timestamp} as a {@code TIMESTAMPTZ}, if it has any
 * @param zone the zone in which {@code instants} have the local times in {@code literal}
 */
public record ParameterValue(
        Expr.Literal literal,
        @Nullable Object nanosecondValue,
        List<Instant> instants,
        Expr.@Nullable Literal instantLiteral,
        @Nullable ZoneId zone) {
    public static ParameterValue of(@Nullable Object value) {
        return switch (value) {
            case ParameterValue parameter -> parameter;
            case Timestamp timestamp -> of(timestamp, null);
            case LocalDateTime local -> of(local, null, null);
            case OffsetDateTime dateTime -> of(dateTime.toInstant());
            case ZonedDateTime dateTime -> of(dateTime.toInstant());
            case Instant instant when instant.get(ChronoField.NANO_OF_SECOND) % 1000 != 0 -> ofNanoseconds(instant);
            case LocalTime time when time.get(ChronoField.NANO_OF_SECOND) % 1000 != 0 -> ofNanoseconds(time);
            case null, default -> {
                List<Instant> instants = new ArrayList<>();
                Expr.Literal literal = JavaTypeConverter.toLiteral(value);
                Object withInstants = literal.type().layout().isNested() ? replaceTimestamps(value, instants) : null;
                yield instants.isEmpty()
                        ? new ParameterValue(literal, null, List.of(), null, null)
                        : new ParameterValue(
                                literal,
                                null,
                                instants,
                                JavaTypeConverter.toLiteral(withInstants),
                                ZoneId.systemDefault());
            }
        };
    }

    private static ParameterValue ofNanoseconds(Object value) {
        return new ParameterValue(JavaTypeConverter.toLiteral(value), value, List.of(), null, null);
    }

    /** Replaces each {@code Timestamp} in a collection, array or map by its instant, which it adds to {@code instants}. */
    private static @Nullable Object replaceTimestamps(@Nullable Object value, List<Instant> instants) {
        return switch (value) {
            case Timestamp timestamp -> {
                instants.add(timestamp.toInstant().truncatedTo(ChronoUnit.MICROS));
                yield instants.getLast();
            }
            case Object[] items -> replaceTimestamps(Arrays.asList(items), instants);
            case Collection<?> items ->
                items.stream().map(item -> replaceTimestamps(item, instants)).toList();
            case Map<?, ?> map -> {
                Map<@Nullable Object, @Nullable Object> entries = new LinkedHashMap<>();
                map.forEach((key, item) ->
                        entries.put(replaceTimestamps(key, instants), replaceTimestamps(item, instants)));
                yield entries;
            }
            case null, default -> value;
        };
    }

    /** @param calendar gives the local time of {@code timestamp}. Null stands for the JVM's time zone. */
    public static ParameterValue of(Timestamp timestamp, @Nullable Calendar calendar) {
        return of(
                LegacyDates.toLocalDateTime(timestamp, calendar),
                timestamp.toInstant(),
                calendar == null
                        ? ZoneId.systemDefault()
                        : calendar.getTimeZone().toZoneId());
    }

    public static ParameterValue of(LocalDateTime local, @Nullable Instant instant, @Nullable ZoneId zone) {
        return new ParameterValue(
                JavaTypeConverter.toLiteral(local),
                local.equals(local.truncatedTo(ChronoUnit.MICROS)) ? null : local,
                instant == null ? List.of() : List.of(instant.truncatedTo(ChronoUnit.MICROS)),
                instant == null ? null : JavaTypeConverter.toLiteral(instant.truncatedTo(ChronoUnit.MICROS)),
                zone);
    }

    /** A null array is treated as a single null parameter, as in {@code query(sql, null)}. */
    public static List<ParameterValue> ofAll(@Nullable Object @Nullable [] values) {
        return values == null
                ? List.of(of(null))
                : Arrays.stream(values).map(ParameterValue::of).toList();
    }

    public static List<Expr.Literal> getLiterals(List<ParameterValue> parameters) {
        return parameters.stream().map(ParameterValue::literal).toList();
    }

    public boolean hasAlternatives() {
        return nanosecondValue != null || instantLiteral != null;
    }

    /** The value as {@code type}, or null if a cast of {@link #literal} loses nothing. */
    @Nullable
    Expr findAlternative(Type type) {
        if (instantLiteral != null && instantLiteral.type().equals(type)) {
            return instantLiteral;
        }
        Object value = nanosecondValue;
        if (type == Type.Primitive.TIMESTAMPTZ_NS
                && instantLiteral != null
                && instantLiteral.type().isInstant()) {
            value = instants.getFirst()
                    .plusNanos(value instanceof LocalDateTime local ? local.get(ChronoField.NANO_OF_SECOND) % 1000 : 0);
        }
        if (value == null || type.getFractionDigits() != 9) {
            return null;
        }
        Type valueType = value instanceof Instant
                ? Type.Primitive.TIMESTAMPTZ_NS
                : value instanceof LocalTime ? Type.Primitive.TIME_NS : Type.Primitive.TIMESTAMP_NS;
        return TypeCoercion.cast(
                new Expr.Literal(valueType, JavaTypeConverter.toPhysicalValue(value, valueType, ZoneOffset.UTC)), type);
    }
}
