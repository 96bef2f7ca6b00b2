package dev.sheaf.engine.interop;

import java.sql.Time;
import java.sql.Timestamp;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.Calendar;
import java.util.GregorianCalendar;
import java.util.Locale;
import java.util.TimeZone;
import org.jspecify.annotations.Nullable;

/**
 * Converts between {@code java.sql}'s date classes and {@code java.time}'s, field by field. A conversion through an instant
 * would shift old dates: the legacy classes use the Julian calendar before 1582, and no local mean time before 1900.
 *
 * <p>A null {@code calendar} stands for the JVM's time zone.
 */
@SuppressWarnings({"JavaUtilDate", "JavaLocalDateTimeGetNano"}) // JDBC requires the legacy date classes.
public final class LegacyDates {
    private static final int NANOS_PER_MILLI = 1_000_000;

    /** 1583-01-02 UTC. Later values need no era, and can use the faster methods of the legacy classes. */
    private static final long GREGORIAN_START_MILLIS = -12_212_467_200_000L;

    private static final int GREGORIAN_START_YEAR = 1583;

    private LegacyDates() {}

    /** A timestamp whose local time does not exist in the JVM's zone and calendar, as in a daylight-saving gap. */
    private static final class GapTimestamp extends Timestamp {
        private static final long serialVersionUID = 1L;
        private static final DateTimeFormatter FORMAT = DateTimeFormatter.ofPattern("yyyy-MM-dd HH:mm:ss", Locale.ROOT);

        private final LocalDateTime local;
        private final Instant original;

        GapTimestamp(Timestamp shifted, LocalDateTime local) {
            super(shifted.getTime());
            setNanos(shifted.getNanos());
            this.local = local;
            original = shifted.toInstant();
        }

        @Override
        public LocalDateTime toLocalDateTime() {
            return toInstant().equals(original) ? local : super.toLocalDateTime();
        }

        @Override
        public String toString() {
            String text = super.toString();
            return FORMAT.format(toLocalDateTime()) + text.substring(text.indexOf('.'));
        }

        /** Serializes as the standard class. */
        private Object writeReplace() {
            return Timestamp.from(toInstant());
        }
    }

    public static Timestamp toTimestamp(LocalDateTime local, @Nullable Calendar calendar) {
        if (TemporalValues.isInfinite(local)) {
            return Timestamp.from(local.toInstant(ZoneOffset.UTC));
        }
        Timestamp timestamp = calendar == null && local.getYear() > GREGORIAN_START_YEAR
                ? Timestamp.valueOf(local)
                : new Timestamp(toMillis(local, calendar));
        timestamp.setNanos(local.getNano());
        return calendar != null || toLocalDateTime(timestamp, null).equals(local)
                ? timestamp
                : new GapTimestamp(timestamp, local);
    }

    public static java.sql.Date toDate(LocalDate date, @Nullable Calendar calendar) {
        return calendar == null && date.getYear() > GREGORIAN_START_YEAR
                ? java.sql.Date.valueOf(date)
                : new java.sql.Date(toMillis(date.atStartOfDay(), calendar));
    }

    /** Keeps milliseconds, which {@link Time#valueOf} drops. */
    public static Time toTime(LocalTime time, @Nullable Calendar calendar) {
        return new Time(toMillis(time.atDate(LocalDate.EPOCH), calendar));
    }

    public static LocalDateTime toLocalDateTime(java.util.Date value, @Nullable Calendar calendar) {
        if (value instanceof Timestamp timestamp) {
            if (TemporalValues.isInfinite(timestamp.toInstant())) {
                return TemporalValues.getInfinity(value.getTime() > 0);
            }
            if (calendar == null && (value.getTime() >= GREGORIAN_START_MILLIS || value instanceof GapTimestamp)) {
                return timestamp.toLocalDateTime();
            }
        }
        Calendar fields = createCalendar(calendar);
        fields.setTimeInMillis(value.getTime());
        int year = fields.get(Calendar.YEAR);
        return LocalDate.of(
                        fields.get(Calendar.ERA) == GregorianCalendar.AD ? year : 1 - year,
                        fields.get(Calendar.MONTH) + 1,
                        1)
                .plusDays(fields.get(Calendar.DAY_OF_MONTH) - 1L)
                .atTime(
                        fields.get(Calendar.HOUR_OF_DAY),
                        fields.get(Calendar.MINUTE),
                        fields.get(Calendar.SECOND),
                        value instanceof Timestamp timestamp
                                ? timestamp.getNanos()
                                : fields.get(Calendar.MILLISECOND) * NANOS_PER_MILLI);
    }

    private static long toMillis(LocalDateTime local, @Nullable Calendar calendar) {
        Calendar fields = createCalendar(calendar);
        fields.clear();
        int year = local.getYear();
        fields.set(Calendar.ERA, year > 0 ? GregorianCalendar.AD : GregorianCalendar.BC);
        fields.set(
                year > 0 ? year : 1 - year,
                local.getMonthValue() - 1,
                local.getDayOfMonth(),
                local.getHour(),
                local.getMinute(),
                local.getSecond());
        return fields.getTimeInMillis() + local.getNano() / NANOS_PER_MILLI;
    }

    /** A Gregorian calendar with the zone and cutover date of {@code template}, which is not modified. */
    private static Calendar createCalendar(@Nullable Calendar template) {
        GregorianCalendar calendar =
                new GregorianCalendar(template == null ? TimeZone.getDefault() : template.getTimeZone(), Locale.ROOT);
        if (template instanceof GregorianCalendar gregorian) {
            calendar.setGregorianChange(gregorian.getGregorianChange());
        }
        return calendar;
    }
}
