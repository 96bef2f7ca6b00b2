package dev.sheaf.spark.expression;

import dev.sheaf.columnar.type.NumericTypes;
import dev.sheaf.columnar.type.PhysicalType;
import dev.sheaf.columnar.type.Type;
import dev.sheaf.expression.Expr;
import dev.sheaf.expression.cast.Casts;
import dev.sheaf.expression.registry.ScalarFunctionRegistry;
import dev.sheaf.expression.time.TemporalTypes;
import dev.sheaf.spark.convert.SparkTypeConverter;
import java.util.List;
import org.apache.spark.sql.catalyst.expressions.Cast;
import org.jspecify.annotations.Nullable;

/** Translates the casts for which Sheaf and Spark agree whenever the result is in range. */
final class CastRule {
    static final ExpressionRule<Cast> RULE = new ExpressionRule<>(
            Cast.class,
            "between numbers, except to a float from 64 bits; between dates and timestamps; between integers and timestamps; from and to text",
            CastRule::translate);

    /** A double represents every integer up to this value, so a single division rounds a decimal correctly. */
    private static final long MAX_EXACT_DOUBLE_INTEGER = 1L << 53;

    private CastRule() {}

    private static @Nullable Expr translate(Cast cast, ExpressionTranslator translator) {
        Type sourceType = SparkTypeConverter.of(cast.child().dataType());
        Type targetType = SparkTypeConverter.of(cast.dataType());
        if (isBuiltinCastCompatible(sourceType, targetType)) {
            return translator.translate(cast.child());
        }
        if (sourceType == Type.Primitive.VARCHAR) {
            return StringCasts.translateFromString(cast, targetType, translator);
        }
        if (targetType == Type.Primitive.VARCHAR) {
            return StringCasts.translateToString(cast, sourceType, translator);
        }
        if (TemporalTypes.isDateOrTimestamp(sourceType) || TemporalTypes.isDateOrTimestamp(targetType)) {
            return TimestampRules.translateCast(cast, sourceType, targetType, translator);
        }
        if (sourceType == Type.Primitive.DOUBLE
                && targetType instanceof Type.Decimal decimal
                && decimal.layout() == PhysicalType.I64
                && decimal.scale() <= DoubleRounding.MAX_SCALE) {
            return ScalarFunctionRegistry.createPrimitiveCall(
                    "spark_cast",
                    List.of(translator.translate(cast.child()), new Expr.Literal(Type.Primitive.BIGINT, (long)
                            decimal.scale())),
                    targetType,
                    DoubleRounding::toUnscaledDecimal);
        }
        if (sourceType.layout().isFloat() && NumericTypes.isInteger(targetType)) {
            return NumberRules.createPrimitiveCall(
                    cast, translator, (bits, _) -> Casts.toLong(Double.longBitsToDouble(bits)));
        }
        if (!(sourceType instanceof Type.Decimal(var _, int scale))
                || scale > Type.Decimal.MAX_LONG_PRECISION
                || !(NumericTypes.isInteger(targetType) || targetType == Type.Primitive.DOUBLE)) {
            return null;
        }
        return ScalarFunctionRegistry.createPrimitiveCall(
                "spark_cast",
                List.of(
                        translator.translate(cast.child()),
                        new Expr.Literal(Type.Primitive.BIGINT, Math.powExact(10L, scale))),
                targetType,
                targetType == Type.Primitive.DOUBLE ? CastRule::toDouble : (value, scaleFactor) -> value / scaleFactor);
    }

    private static boolean isBuiltinCastCompatible(Type sourceType, Type targetType) {
        if (NumericTypes.isInteger(sourceType)) {
            return NumericTypes.isNumeric(targetType)
                    && (targetType != Type.Primitive.FLOAT || sourceType != Type.Primitive.BIGINT);
        }
        return sourceType.equals(targetType)
                || (sourceType instanceof Type.Decimal && targetType instanceof Type.Decimal)
                || (sourceType == Type.Primitive.BOOLEAN && NumericTypes.isInteger(targetType))
                || (sourceType == Type.Primitive.FLOAT && targetType == Type.Primitive.DOUBLE)
                || (sourceType == Type.Primitive.DOUBLE && targetType == Type.Primitive.FLOAT);
    }

    private static long toDouble(long value, long scaleFactor) {
        if (Math.absExact(value) > MAX_EXACT_DOUBLE_INTEGER) {
            throw new ArithmeticException();
        }
        return Double.doubleToRawLongBits((double) value / (double) scaleFactor);
    }
}
