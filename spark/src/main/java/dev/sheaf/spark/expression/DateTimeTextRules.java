package dev.sheaf.spark.expression;

import dev.sheaf.columnar.type.Type;
import dev.sheaf.expression.Expr;
import dev.sheaf.expression.cast.NumberCodec;
import dev.sheaf.expression.kernel.BuiltinScalarFunction;
import dev.sheaf.expression.kernel.FunctionProperties;
import dev.sheaf.expression.kernel.RowCursor;
import dev.sheaf.expression.registry.ScalarFunctionRegistry;
import dev.sheaf.expression.time.ZoneOffsets;
import java.util.List;
import org.apache.spark.sql.catalyst.expressions.DateFormatClass;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.FromUnixTime;
import org.apache.spark.sql.catalyst.expressions.GetTimestamp;
import org.apache.spark.sql.catalyst.expressions.TimeZoneAwareExpression;
import org.apache.spark.sql.catalyst.expressions.ToTimestamp;
import org.apache.spark.sql.catalyst.expressions.ToUnixTimestamp;
import org.apache.spark.sql.catalyst.expressions.UnixTimestamp;
import org.apache.spark.sql.internal.SQLConf;
import org.apache.spark.sql.types.LongType;
import org.apache.spark.sql.types.StringType;
import org.apache.spark.sql.types.TimestampNTZType;
import org.apache.spark.sql.types.TimestampType;
import org.jspecify.annotations.Nullable;

/** Translation rules for the functions that format or parse a timestamp by a pattern. */
final class DateTimeTextRules {
    private static final String PATTERN_NOTE =
            "a constant pattern of `yyyy`, `MM`, `dd`, `HH`, `mm`, `ss`, `S` and separators";

    static final List<ExpressionRule<?>> RULES = List.of(
            new ExpressionRule<>(
                    DateFormatClass.class,
                    PATTERN_NOTE,
                    (call, translator) -> call.left().dataType() instanceof TimestampType
                            ? createFormatCall(call, call.right(), translator.translate(call.left()))
                            : null),
            new ExpressionRule<>(
                    FromUnixTime.class,
                    PATTERN_NOTE,
                    (call, translator) -> createFormatCall(
                            call, call.format(), TimestampRules.fromEpochSeconds(translator.translate(call.sec())))),
            new ExpressionRule<>(GetTimestamp.class, PATTERN_NOTE, DateTimeTextRules::translateParse),
            new ExpressionRule<>(UnixTimestamp.class, PATTERN_NOTE, DateTimeTextRules::translateParse),
            new ExpressionRule<>(ToUnixTimestamp.class, PATTERN_NOTE, DateTimeTextRules::translateParse));

    private DateTimeTextRules() {}

    /** The legacy formatters have another calendar and other historical offsets. */
    static boolean usesLegacyFormatters() {
        return SQLConf.get().getConfString("spark.sql.legacy.timeParserPolicy").equalsIgnoreCase("LEGACY");
    }

    private static @Nullable DateTimePattern findPattern(Expression format) {
        return TextRules.findConstantText(format) instanceof String text && !usesLegacyFormatters()
                ? DateTimePattern.compile(text)
                : null;
    }

    private static @Nullable Expr createFormatCall(TimeZoneAwareExpression call, Expression format, Expr instant) {
        DateTimePattern pattern = findPattern(format);
        if (pattern == null) {
            return null;
        }
        int length = pattern.template().length();
        return BuiltinScalarFunction.createCall(
                "spark_format " + format,
                FunctionProperties.FALLIBLE,
                List.of(TimestampRules.toLocalTime(instant, TimestampRules.getOffsets(call))),
                Type.Primitive.VARCHAR,
                RowCursor.createKernelFactory(row -> {
                    long outputAddress = row.reserve(length);
                    pattern.format(row.getLong(0), outputAddress);
                    row.setText(outputAddress, length);
                }));
    }

    private static @Nullable Expr translateParse(ToTimestamp call, ExpressionTranslator translator) {
        DateTimePattern pattern = findPattern(call.right());
        if (pattern == null) {
            return null;
        }
        ZoneOffsets offsets = ZoneOffsets.of(call.zoneIdForType(call.dataType()));
        long microsPerUnit = call.downScaleFactor();
        if (!(call.left().dataType() instanceof StringType)) {
            return call.dataType() instanceof LongType && !(call.left().dataType() instanceof TimestampNTZType)
                    ? ScalarFunctionRegistry.createPrimitiveCall(
                            "spark_unix_timestamp",
                            List.of(TimestampRules.toInstant(translator.translate(call.left()), offsets)),
                            Type.Primitive.BIGINT,
                            (micros, _) -> convertMicros(micros, TimestampRules.MICROS_PER_SECOND))
                    : null;
        }
        return pattern.supportsParsing()
                ? TextParseFunction.createCall(call, translator, (dataAddress, length) -> {
                    long local = pattern.parse(dataAddress, length);
                    return local == NumberCodec.NOT_PARSED
                            ? local
                            : convertMicros(offsets.toEarliestInstant(local), microsPerUnit);
                })
                : null;
    }

    /** Throws for a negative value with a fraction of a unit, so that Spark chooses the direction of rounding. */
    private static long convertMicros(long micros, long microsPerUnit) {
        if (micros % microsPerUnit < 0) {
            throw new ArithmeticException("a timestamp before 1970 has a fraction of a second");
        }
        return micros / microsPerUnit;
    }
}
