package dev.sheaf.parquet.metadata;

import dev.sheaf.columnar.Column;
import dev.sheaf.columnar.IntegerRange;
import dev.sheaf.columnar.memory.ArenaAllocator;
import dev.sheaf.columnar.memory.Memory;
import dev.sheaf.columnar.type.Interval;
import dev.sheaf.columnar.type.PhysicalType;
import dev.sheaf.columnar.type.Type;
import java.time.LocalDate;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.Calendar;
import java.util.GregorianCalendar;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.TimeZone;
import org.apache.parquet.format.KeyValue;
import org.apache.parquet.format.SchemaElement;
import org.jspecify.annotations.Nullable;

/**
 * Spark before 3.0, and later versions on request, write dates in the hybrid calendar, which is Julian until October
 * 1582. A value from such a file is rebased to the same local date and time in the proleptic Gregorian calendar.
 *
 * @param rebasesDateTimes whether dates and 64-bit timestamps need rebasing
 * @param zone the writer's time zone, or UTC if the file does not name it
 */
record DateTimeRebaser(boolean rebasesDateTimes, boolean rebasesInt96, String zone) {
    private static final long FIRST_GREGORIAN_DAY = -141_427;

    /** From 1900 on, Java's old and new libraries also agree on the offsets of time zones. */
    private static final long MICROS_AT_1900 = -2_208_988_800_000_000L;

    static DateTimeRebaser of(@Nullable List<KeyValue> metadata) {
        Map<String, String> properties = new HashMap<>();
        for (KeyValue entry : Objects.requireNonNullElse(metadata, List.<KeyValue>of())) {
            properties.put(entry.key, Objects.requireNonNullElse(entry.value, ""));
        }
        String version = properties.get("org.apache.spark.version");
        return new DateTimeRebaser(
                version != null
                        && (version.matches("[0-2]\\..*") || properties.containsKey("org.apache.spark.legacyDateTime")),
                version != null
                        && (version.matches("([0-2]|3\\.0)\\..*")
                                || properties.containsKey("org.apache.spark.legacyINT96")),
                properties.getOrDefault("org.apache.spark.timeZone", "UTC"));
    }

    /** The mapping, with rebasing added if needed. Spark never rebases a timestamp that is annotated as local. */
    PrimitiveTypeMapping rebase(PrimitiveTypeMapping mapping, SchemaElement element) {
        Type type = mapping.type();
        boolean isInstant =
                type == Type.Primitive.TIMESTAMPTZ || (type == Type.Primitive.TIMESTAMP && !element.isSetLogicalType());
        if (mapping.physicalType() == PhysicalType.STRING
                ? !(rebasesInt96 && isInstant)
                : !(rebasesDateTimes && (isInstant || type == Type.Primitive.DATE))) {
            return mapping;
        }
        return new PrimitiveTypeMapping(
                type,
                mapping.physicalType(),
                mapping.width(),
                (values, count, arena) -> rebase(mapping.converter().apply(values, count, arena), count, arena),
                mapping.hasOrderedBounds());
    }

    private Column.Flat rebase(Column.Flat column, int count, ArenaAllocator arena) {
        boolean isDate = column.layout() == PhysicalType.I32;
        long threshold = isDate ? FIRST_GREGORIAN_DAY : MICROS_AT_1900;
        if (IntegerRange.of(column.layout(), column.valuesAddress(), count).min() >= threshold) {
            return column;
        }
        ZoneId zoneId = isDate ? ZoneOffset.UTC : ZoneId.of(zone, ZoneId.SHORT_IDS);
        Calendar hybridCalendar = new GregorianCalendar(TimeZone.getTimeZone(zoneId), Locale.ROOT);
        long microsPerUnit = isDate ? Interval.MICROS_PER_DAY : 1;
        int width = column.layout().getWidth();
        long resultAddress = arena.allocate(column.layout().getByteCount(count));
        for (int i = 0; i < count; i++) {
            long value = Memory.getInteger(column.valuesAddress(), i, width);
            Memory.setInteger(
                    resultAddress,
                    i,
                    width,
                    value >= threshold
                            ? value
                            : rebaseMicros(Math.multiplyExact(value, microsPerUnit), hybridCalendar, zoneId)
                                    / microsPerUnit);
        }
        return new Column.Flat(column.layout(), resultAddress, 0);
    }

    /** A Julian 29 February that SQL's calendar lacks becomes 1 March. */
    private static long rebaseMicros(long micros, Calendar hybridCalendar, ZoneId zoneId) {
        hybridCalendar.setTimeInMillis(Math.floorDiv(micros, 1000));
        int year = hybridCalendar.get(Calendar.ERA) == GregorianCalendar.AD
                ? hybridCalendar.get(Calendar.YEAR)
                : 1 - hybridCalendar.get(Calendar.YEAR);
        long seconds = LocalDate.of(year, hybridCalendar.get(Calendar.MONTH) + 1, 1)
                .plusDays(hybridCalendar.get(Calendar.DAY_OF_MONTH) - 1)
                .atTime(
                        hybridCalendar.get(Calendar.HOUR_OF_DAY),
                        hybridCalendar.get(Calendar.MINUTE),
                        hybridCalendar.get(Calendar.SECOND))
                .atZone(zoneId)
                .withLaterOffsetAtOverlap()
                .toEpochSecond();
        return Math.multiplyExact(seconds, 1_000_000) + Math.floorMod(micros, 1_000_000);
    }
}
