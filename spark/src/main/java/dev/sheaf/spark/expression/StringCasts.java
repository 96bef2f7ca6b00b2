package dev.sheaf.spark.expression;

import dev.sheaf.columnar.StringViews;
import dev.sheaf.columnar.memory.Memory;
import dev.sheaf.columnar.type.Interval;
import dev.sheaf.columnar.type.NumericTypes;
import dev.sheaf.columnar.type.Type;
import dev.sheaf.expression.Expr;
import dev.sheaf.expression.cast.IsoDateTimeCodec;
import dev.sheaf.expression.cast.NumberCodec;
import dev.sheaf.expression.cast.TypeCoercion;
import dev.sheaf.expression.kernel.BuiltinScalarFunction;
import dev.sheaf.expression.kernel.FunctionProperties;
import dev.sheaf.expression.kernel.RowCursor;
import dev.sheaf.expression.registry.ScalarFunctionRegistry;
import dev.sheaf.expression.time.TemporalTypes;
import dev.sheaf.expression.time.ZoneOffsets;
import dev.sheaf.spark.expression.TextParseFunction.FastParser;
import java.util.List;
import org.apache.spark.sql.catalyst.expressions.Cast;
import org.jspecify.annotations.Nullable;

/** Translates casts from and to strings. */
final class StringCasts {
    private static final long NOT_PARSED = NumberCodec.NOT_PARSED;
    private static final int DATE_LENGTH = "yyyy-MM-dd".length();
    private static final int DATE_TIME_LENGTH = "yyyy-MM-dd HH:mm:ss".length();
    private static final int OFFSET_LENGTH = "+HH:mm".length();

    /** At a greater scale, typical values need more than the 18 digits that the fast parser returns. */
    private static final int MAX_PARSED_SCALE = 10;

    /** At a greater scale, Spark may format a decimal in scientific notation. */
    private static final int MAX_FORMATTED_SCALE = 6;

    private static final long TRUE_BYTES = 0x6575_7274L;
    private static final long FALSE_BYTES = 0x65_736C_6166L;

    private StringCasts() {}

    static @Nullable Expr translateFromString(Cast cast, Type targetType, ExpressionTranslator translator) {
        if (targetType == Type.Primitive.BLOB) {
            return ReinterpretCast.createCall(translator.translate(cast.child()), targetType);
        }
        FastParser parser = findParser(cast, targetType);
        return parser == null ? null : TextParseFunction.createCall(cast, translator, parser);
    }

    private static @Nullable FastParser findParser(Cast cast, Type type) {
        if (NumericTypes.isInteger(type)) {
            return createRangeCheck(type, NumberCodec::parseLong);
        }
        return switch (type) {
            case Type.Decimal decimal
            when decimal.scale() <= MAX_PARSED_SCALE ->
                createRangeCheck(
                        type, (dataAddress, length) -> NumberCodec.parseDecimal(dataAddress, length, decimal.scale()));
            case Type.Primitive.DOUBLE -> StringCasts::parseDouble;
            case Type.Primitive.BOOLEAN -> StringCasts::parseBoolean;
            case Type.Primitive.DATE -> StringCasts::parseDate;
            case Type.Primitive.TIMESTAMP ->
                (dataAddress, length) -> IsoDateTimeCodec.parseTimestamp(dataAddress, length, 6);
            case Type.Primitive.TIMESTAMPTZ -> {
                ZoneOffsets offsets = TimestampRules.getCastOffsets(cast);
                yield (dataAddress, length) -> parseInstant(dataAddress, length, offsets);
            }
            default -> null;
        };
    }

    private static FastParser createRangeCheck(Type type, FastParser parser) {
        long max = type.layout().fitsLong() ? NumericTypes.getMaxValue(type).longValue() : Long.MAX_VALUE;
        return (dataAddress, length) -> {
            long value = parser.parse(dataAddress, length);
            return value >= -max && value <= max ? value : NOT_PARSED;
        };
    }

    private static long parseDouble(long dataAddress, int length) {
        double value = NumberCodec.parseDouble(dataAddress, length);
        return Double.isNaN(value) ? NOT_PARSED : Double.doubleToRawLongBits(value);
    }

    private static long parseBoolean(long dataAddress, int length) {
        long bytes = Memory.getLong(dataAddress, 0) & StringViews.getLowBytesMask(Math.min(length, 8));
        return length == 4 && bytes == TRUE_BYTES ? 1 : length == 5 && bytes == FALSE_BYTES ? 0 : NOT_PARSED;
    }

    /** Spark ignores whatever follows a space or a {@code T} after the date. */
    private static long parseDate(long dataAddress, int length) {
        boolean hasTime = length > DATE_LENGTH
                && (Memory.getByte(dataAddress, DATE_LENGTH) == ' ' || Memory.getByte(dataAddress, DATE_LENGTH) == 'T');
        return IsoDateTimeCodec.parseDate(dataAddress, hasTime ? DATE_LENGTH : length);
    }

    private static long parseInstant(long dataAddress, int length, ZoneOffsets sessionOffsets) {
        long local = IsoDateTimeCodec.parseTimestamp(dataAddress, length, 6);
        if (local != NOT_PARSED) {
            return sessionOffsets.toEarliestInstant(local);
        }
        return hasValidOffset(dataAddress, length) ? IsoDateTimeCodec.parseInstant(dataAddress, length) : NOT_PARSED;
    }

    /** Whether a time with seconds is followed by {@code Z}, or by an offset of under 18 hours that has a colon. */
    private static boolean hasValidOffset(long dataAddress, int length) {
        if (length <= DATE_TIME_LENGTH || Memory.getByte(dataAddress, DATE_TIME_LENGTH - 3) != ':') {
            return false;
        }
        return Memory.getByte(dataAddress, length - 1) == 'Z'
                || (length >= DATE_TIME_LENGTH + OFFSET_LENGTH
                        && Memory.getByte(dataAddress, length - 3) == ':'
                        && NumberCodec.parseDigits(dataAddress + length - 5, 2) < 18
                        && NumberCodec.parseDigits(dataAddress + length - 2, 2) < 60);
    }

    /** The result may still need Sheaf's own cast to text, where that has Spark's format. */
    static @Nullable Expr translateToString(Cast cast, Type sourceType, ExpressionTranslator translator) {
        if (TemporalTypes.isDateOrTimestamp(sourceType)) {
            return DateTimeTextRules.usesLegacyFormatters()
                    ? null
                    : checkYear(cast, translator.translate(cast.child()));
        }
        if (sourceType.layout().isFloat()) {
            return BuiltinScalarFunction.createCall(
                    "spark_format " + sourceType,
                    FunctionProperties.INFALLIBLE,
                    List.of(TypeCoercion.cast(translator.translate(cast.child()), Type.Primitive.DOUBLE)),
                    Type.Primitive.VARCHAR,
                    sourceType == Type.Primitive.DOUBLE
                            ? RowCursor.createKernelFactory(row -> row.setText(Double.toString(row.getDouble(0))))
                            : RowCursor.createKernelFactory(
                                    row -> row.setText(Float.toString((float) row.getDouble(0)))));
        }
        boolean hasSameFormat = NumericTypes.isInteger(sourceType)
                || sourceType == Type.Primitive.BOOLEAN
                || (sourceType instanceof Type.Decimal(int precision, int scale)
                        && scale < precision
                        && scale <= MAX_FORMATTED_SCALE);
        return hasSameFormat ? translator.translate(cast.child()) : null;
    }

    /** Returns the date or the local time. The engines format it alike if its year has four digits. */
    private static Expr checkYear(Cast cast, Expr value) {
        return value.type() == Type.Primitive.DATE
                ? ScalarFunctionRegistry.createPrimitiveCall(
                        "spark_check_date", List.of(value), value.type(), (days, _) -> {
                            DateTimePattern.checkYear(Math.multiplyExact(days, Interval.MICROS_PER_DAY));
                            return days;
                        })
                : ScalarFunctionRegistry.createPrimitiveCall(
                        "spark_check_timestamp",
                        List.of(TimestampRules.toLocalTime(value, TimestampRules.getCastOffsets(cast))),
                        Type.Primitive.TIMESTAMP,
                        (micros, _) -> DateTimePattern.checkYear(micros));
    }
}
