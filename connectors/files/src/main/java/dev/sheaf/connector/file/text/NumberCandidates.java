package dev.sheaf.connector.file.text;

import dev.sheaf.columnar.type.Type;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The numeric candidate parsers for one number format.
 *
 * @param exactDouble rejects a number that would lose digits as a double
 * @param decimal measures digit counts, from which {@link ColumnTypeInferrer} derives the scale
 * @param roundedDouble for the numbers that no {@code DECIMAL} holds either
 */
record NumberCandidates(
        FieldParser integer,
        FieldParser hugeInteger,
        FieldParser exactDouble,
        FieldParser decimal,
        FieldParser roundedDouble) {
    private static final FieldParser.ValueParser INTEGERS = StrictParsers::parseInteger;
    private static final FieldParser.ValueParser HUGE_INTEGERS = StrictParsers::parseHugeInteger;
    private static final FieldParser.ValueParser EXACT_DOUBLES = StrictParsers::parseExactDouble;
    private static final FieldParser.ValueParser ROUNDED_DOUBLES = StrictParsers::parseDouble;
    static final FieldParser.ValueParser DIGIT_COUNTS = StrictParsers::countDigits;

    static final NumberCandidates CANONICAL = of(null);
    static final NumberCandidates GROUPED_POINT = of(new NumberFormatSymbols('.', ','));
    static final NumberCandidates COMMA = of(new NumberFormatSymbols(',', '\0'));
    static final NumberCandidates GROUPED_COMMA = of(new NumberFormatSymbols(',', '.'));

    /**
     * Never chosen. While it remains a candidate, no value has had a second separator that disambiguates points and
     * commas.
     */
    static final FieldParser SINGLE_SEPARATOR = new FieldParser(
            Type.Primitive.DOUBLE, new NumberFormatSymbols((byte) ',', (byte) '.', true), ROUNDED_DOUBLES);

    static NumberCandidates of(@Nullable NumberFormatSymbols symbols) {
        return new NumberCandidates(
                new FieldParser(Type.Primitive.BIGINT, symbols, INTEGERS),
                new FieldParser(Type.Primitive.HUGEINT, symbols, HUGE_INTEGERS),
                new FieldParser(Type.Primitive.DOUBLE, symbols, EXACT_DOUBLES),
                new FieldParser(Type.Primitive.BIGINT, symbols, DIGIT_COUNTS),
                new FieldParser(Type.Primitive.DOUBLE, symbols, ROUNDED_DOUBLES));
    }

    /** In order of preference. */
    List<FieldParser> toList() {
        return List.of(integer, hugeInteger, exactDouble, decimal, roundedDouble);
    }

    boolean hasAnyCandidate(ColumnTypeInferrer inferrer) {
        return toList().stream().anyMatch(inferrer::hasCandidate);
    }

    /** Whether {@code fieldParser} must succeed because an earlier candidate does, so that it need not be run. */
    @SuppressWarnings("ReferenceEquality")
    static boolean isImplied(FieldParser fieldParser, ColumnTypeInferrer inferrer) {
        FieldParser.ValueParser parser = fieldParser.parser();
        if (parser == HUGE_INTEGERS || parser == ROUNDED_DOUBLES) {
            if (inferrer.hasCandidate(new FieldParser(
                    parser == HUGE_INTEGERS ? Type.Primitive.BIGINT : Type.Primitive.DOUBLE,
                    fieldParser.normalizer(),
                    parser == HUGE_INTEGERS ? INTEGERS : EXACT_DOUBLES))) {
                return true;
            }
        }
        return fieldParser.normalizer() instanceof NumberFormatSymbols symbols
                && (symbols.decimalSeparator() == '.' || inferrer.hasCandidate(CANONICAL.integer))
                && inferrer.hasCandidate(new FieldParser(fieldParser.type(), null, parser));
    }
}
