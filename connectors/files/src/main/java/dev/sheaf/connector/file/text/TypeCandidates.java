package dev.sheaf.connector.file.text;

import dev.sheaf.columnar.error.SheafException;
import dev.sheaf.columnar.memory.Memory;
import dev.sheaf.columnar.type.Interval;
import dev.sheaf.columnar.type.NumericTypes;
import dev.sheaf.columnar.type.Type;
import dev.sheaf.connector.FormatOptions;
import dev.sheaf.expression.cast.IsoDateTimeCodec;
import dev.sheaf.expression.cast.NumberCodec;
import dev.sheaf.expression.function.datetime.StrftimeFormat;
import dev.sheaf.expression.time.ZoneOffsets;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The candidate parsers for a column under the format options, in order of preference. */
public final class TypeCandidates {
    private static final FieldParser.ValueParser DATES = (dataAddress, length, valuesAddress, row) -> {
        long days = IsoDateTimeCodec.parseDate(dataAddress, length);
        Memory.setInt(valuesAddress, row, (int) days);
        return days != NumberCodec.NOT_PARSED;
    };
    private static final FieldParser.ValueParser TIMESTAMPS = (dataAddress, length, valuesAddress, row) ->
            StrictParsers.store(IsoDateTimeCodec.parseTimestamp(dataAddress, length, 6), valuesAddress, row);
    private static final int UTC_SUFFIX = ' ' | 'U' << 8 | 'T' << 16 | 'C' << 24;
    private static final FieldParser UUIDS = new FieldParser(Type.Primitive.UUID, null, StrictParsers::parseUuid);

    /** File-level evidence for the decimal separator, apart from the values of one column. */
    public enum SeparatorHint {
        NONE,
        /** Fields are separated by commas, so a comma in a number is likely a thousands separator. */
        POINT,
        COMMA
    }

    private final ZoneId zone;
    private final @Nullable NumberFormatSymbols numberSymbols;
    private final List<FieldParser> unquotedCandidates = new ArrayList<>();
    private final List<FieldParser> temporalCandidates = new ArrayList<>();
    private final List<FieldParser> formatCandidates = new ArrayList<>();

    public TypeCandidates(FormatOptions options) {
        Optional<Byte> point = options.getCharacter("decimal_separator");
        Optional<Byte> thousands = options.getCharacter("thousands");
        byte decimalSeparator = point.orElse((byte) (thousands.orElse((byte) 0) == '.' ? ',' : '.'));
        numberSymbols = point.isEmpty() && thousands.isEmpty()
                ? null
                : new NumberFormatSymbols(
                        decimalSeparator, thousands.orElse((byte) (decimalSeparator == ',' ? '.' : 0)), false);
        zone = options.getZone();
        unquotedCandidates.add(new FieldParser(Type.Primitive.BOOLEAN, null, StrictParsers::parseBoolean));
        unquotedCandidates.addAll(NumberCandidates.of(numberSymbols).toList());
        options.getString("dateformat", "date_format")
                .filter(format -> !format.equalsIgnoreCase("auto"))
                .ifPresent(format -> formatCandidates.add(createFormatParser(Type.Primitive.DATE, format)));
        options.getString("timestampformat", "timestamp_format")
                .filter(format -> !format.equalsIgnoreCase("auto"))
                .ifPresent(format -> formatCandidates.add(createFormatParser(
                        format.matches(".*%[zZ].*") ? Type.Primitive.TIMESTAMPTZ : Type.Primitive.TIMESTAMP, format)));
        temporalCandidates.addAll(formatCandidates);
        temporalCandidates.add(new FieldParser(Type.Primitive.DATE, null, DATES));
        temporalCandidates.add(new FieldParser(Type.Primitive.TIMESTAMP, null, TIMESTAMPS));
        temporalCandidates.add(new FieldParser(
                Type.Primitive.TIMESTAMP_NS,
                null,
                (dataAddress, length, valuesAddress, row) -> StrictParsers.store(
                        IsoDateTimeCodec.parseTimestamp(dataAddress, length, 9), valuesAddress, row)));
        temporalCandidates.add(new FieldParser(
                Type.Primitive.TIMESTAMPTZ,
                null,
                (dataAddress, length, valuesAddress, row) ->
                        StrictParsers.store(parseInstant(dataAddress, length), valuesAddress, row)));
        temporalCandidates.add(new FieldParser(
                Type.Primitive.TIME,
                null,
                (dataAddress, length, valuesAddress, row) ->
                        StrictParsers.store(IsoDateTimeCodec.parseTime(dataAddress, length, 6), valuesAddress, row)));
        for (DateFormatPattern normalizer : DateFormatPattern.values()) {
            temporalCandidates.add(new FieldParser(Type.Primitive.DATE, normalizer, DATES));
            temporalCandidates.add(new FieldParser(Type.Primitive.TIMESTAMP, normalizer, TIMESTAMPS));
        }
    }

    /** A timestamp without an offset is in the session's time zone. */
    private long parseInstant(long dataAddress, int length) {
        if (length > Integer.BYTES && Memory.getInt(dataAddress + length - Integer.BYTES, 0) == UTC_SUFFIX) {
            return IsoDateTimeCodec.parseTimestamp(dataAddress, length - Integer.BYTES, 6);
        }
        long instant = IsoDateTimeCodec.parseInstant(dataAddress, length);
        long local = instant == NumberCodec.NOT_PARSED
                ? IsoDateTimeCodec.parseTimestamp(dataAddress, length, 6)
                : NumberCodec.NOT_PARSED;
        return local == NumberCodec.NOT_PARSED ? instant : ZoneOffsets.fromLocal(local, zone);
    }

    private static FieldParser createFormatParser(Type type, String pattern) {
        StrftimeFormat format = new StrftimeFormat(pattern);
        long unit = type == Type.Primitive.DATE ? Interval.MICROS_PER_DAY : 1;
        return new FieldParser(type, null, (dataAddress, length, valuesAddress, row) -> {
            Long micros = format.parse(Memory.toArray(dataAddress, length));
            Memory.setInteger(
                    valuesAddress, row, type.layout().getWidth(), micros == null ? 0 : Math.floorDiv(micros, unit));
            return micros != null;
        });
    }

    /** Returns the candidates for booleans and numbers. */
    public List<FieldParser> getUnquotedCandidates() {
        return unquotedCandidates;
    }

    /** Returns the candidates for JSON strings: dates, times and UUIDs. */
    public List<FieldParser> getStringCandidates() {
        return Stream.concat(temporalCandidates.stream(), Stream.of(UUIDS)).toList();
    }

    /** Returns the candidates for CSV fields. */
    public List<FieldParser> getFieldCandidates() {
        List<FieldParser> candidates = new ArrayList<>(unquotedCandidates);
        candidates.addAll(temporalCandidates);
        if (numberSymbols == null) {
            Stream.of(NumberCandidates.GROUPED_POINT, NumberCandidates.COMMA, NumberCandidates.GROUPED_COMMA)
                    .forEach(candidate -> candidates.addAll(candidate.toList()));
            candidates.add(NumberCandidates.SINGLE_SEPARATOR);
        }
        return candidates;
    }

    public static boolean acceptsDecimalPoint(ColumnTypeInferrer inferrer) {
        return NumberCandidates.CANONICAL.hasAnyCandidate(inferrer);
    }

    /** Whether only decimal commas fit a column. */
    public static boolean requiresDecimalComma(ColumnTypeInferrer inferrer) {
        return (NumberCandidates.COMMA.hasAnyCandidate(inferrer)
                        || (NumberCandidates.GROUPED_COMMA.hasAnyCandidate(inferrer)
                                && !inferrer.hasCandidate(NumberCandidates.SINGLE_SEPARATOR)
                                && !inferrer.hasCandidate(NumberCandidates.GROUPED_COMMA.hugeInteger())))
                && !NumberCandidates.GROUPED_POINT.hasAnyCandidate(inferrer);
    }

    /** Returns the parser for a column with a specified {@code type}. Its text format is still inferred. */
    public FieldParser createParser(
            Type type, String column, ColumnTypeInferrer inferrer, boolean isSampled, SeparatorHint hint) {
        if (type == Type.Primitive.VARCHAR) {
            return FieldParser.TEXT;
        }
        boolean isNumeric = NumericTypes.isNumeric(type);
        Optional<FieldParser> withFormat = formatCandidates.stream()
                .filter(candidate -> candidate.type().equals(type))
                .findFirst();
        if (withFormat.isPresent()) {
            return withFormat.get();
        }
        FieldParser inferred = isNumeric || type == Type.Primitive.DATE || type == Type.Primitive.TIMESTAMP
                ? chooseParser(column, inferrer, isSampled, hint)
                : FieldParser.TEXT;
        return new FieldParser(
                type,
                isNumeric && numberSymbols != null
                        ? numberSymbols
                        : NumericTypes.isNumeric(inferred.type()) == isNumeric ? inferred.normalizer() : null,
                null,
                zone);
    }

    /**
     * Returns the first candidate that accepts all observed values. Throws if two candidates give different values, or
     * if only unread values can decide.
     *
     * @param isSampled whether the column has unread values
     */
    public FieldParser chooseParser(String column, ColumnTypeInferrer inferrer, boolean isSampled, SeparatorHint hint) {
        if (!inferrer.hasValue()) {
            return isSampled ? FieldParser.NULL_ONLY : FieldParser.TEXT;
        }
        FieldParser first = findFirst(inferrer.getCandidates(), inferrer);
        if (first.normalizer() instanceof DateFormatPattern) {
            requireOneDateOrder(column, inferrer, first);
        }
        if (numberSymbols != null
                || !NumericTypes.isNumeric(first.type())
                || !NumberCandidates.GROUPED_COMMA.hasAnyCandidate(inferrer)) {
            return first;
        }
        if (first.normalizer() == null) {
            if (hint == SeparatorHint.COMMA && !NumericTypes.isInteger(first.type())) {
                throw createSeparatorError(column, inferrer);
            }
            return first;
        }
        return chooseSeparators(column, inferrer, isSampled, hint);
    }

    private static FieldParser findFirst(List<FieldParser> candidates, ColumnTypeInferrer inferrer) {
        return candidates.stream()
                .filter(candidate ->
                        inferrer.hasCandidate(candidate) && !candidate.equals(NumberCandidates.SINGLE_SEPARATOR))
                .map(inferrer::resolveCandidate)
                .filter(Objects::nonNull)
                .findFirst()
                .orElse(FieldParser.TEXT);
    }

    /** Chooses for a column that decimal commas fit, and that has a comma or a thousands separator. */
    private static FieldParser chooseSeparators(
            String column, ColumnTypeInferrer inferrer, boolean isSampled, SeparatorHint hint) {
        if (NumberCandidates.GROUPED_POINT.hasAnyCandidate(inferrer)) {
            // Integers match both formats only if they have neither a point nor a comma.
            if (hint == SeparatorHint.NONE && !inferrer.hasCandidate(NumberCandidates.COMMA.hugeInteger())) {
                throw createSeparatorError(column, inferrer);
            }
            if (hint != SeparatorHint.COMMA) {
                return findFirst(NumberCandidates.GROUPED_POINT.toList(), inferrer);
            }
        }
        boolean twoSeparators = !inferrer.hasCandidate(NumberCandidates.SINGLE_SEPARATOR);
        if (NumberCandidates.COMMA.hasAnyCandidate(inferrer)) {
            if (hint != SeparatorHint.POINT || twoSeparators) {
                return findFirst(NumberCandidates.COMMA.toList(), inferrer);
            }
        } else if (twoSeparators
                && (hint == SeparatorHint.COMMA
                        || !inferrer.hasCandidate(NumberCandidates.GROUPED_COMMA.hugeInteger()))) {
            return findFirst(NumberCandidates.GROUPED_COMMA.toList(), inferrer);
        }
        if (isSampled) {
            throw createSeparatorError(column, inferrer);
        }
        return FieldParser.TEXT;
    }

    private static void requireOneDateOrder(String column, ColumnTypeInferrer inferrer, FieldParser first) {
        boolean monthFirst =
                inferrer.hasCandidate(new FieldParser(first.type(), DateFormatPattern.MONTH_FIRST, first.parser()));
        // Only hyphens commonly follow a year of two digits.
        boolean yearFirst =
                inferrer.hasCandidate(new FieldParser(first.type(), DateFormatPattern.SHORT_YEAR_FIRST, first.parser()))
                        && String.valueOf(inferrer.getExample()).strip().startsWith("-", 2);
        if (first.normalizer() == DateFormatPattern.DAY_FIRST
                ? monthFirst || yearFirst
                : first.normalizer() != DateFormatPattern.SHORT_YEAR_FIRST && yearFirst) {
            String option = first.type() == Type.Primitive.DATE
                    ? "dateformat = '%d/%m/%Y' or '%m/%d/%Y'"
                    : "timestampformat = '%d/%m/%Y %H:%M' or '%m/%d/%Y %H:%M'";
            throw createAmbiguityError(
                    column,
                    inferrer,
                    "have the day" + (yearFirst ? ", the month or the year" : " or the month")
                            + " first. Give a format such as " + option);
        }
    }

    private static SheafException createSeparatorError(String column, ColumnTypeInferrer inferrer) {
        return createAmbiguityError(
                column, inferrer, "be fractions or thousands. Give decimal_separator = ',' or '.', or thousands = ','");
    }

    private static SheafException createAmbiguityError(
            String column, ColumnTypeInferrer inferrer, String alternatives) {
        return SheafException.data("the values of column \"" + column + "\", such as '" + inferrer.getExample()
                + "', could " + alternatives);
    }
}
