package dev.sheaf.spark.expression;

import dev.sheaf.columnar.type.PhysicalType;
import dev.sheaf.columnar.type.Type;
import dev.sheaf.expression.Expr;
import dev.sheaf.expression.cast.Casts;
import dev.sheaf.expression.function.math.DecimalArithmetic;
import dev.sheaf.expression.kernel.PrimitiveKernel;
import dev.sheaf.expression.registry.ScalarFunctionRegistry;
import dev.sheaf.spark.convert.SparkTypeConverter;
import java.math.MathContext;
import java.util.List;
import java.util.function.DoubleBinaryOperator;
import java.util.function.LongBinaryOperator;
import org.apache.spark.sql.catalyst.expressions.Abs;
import org.apache.spark.sql.catalyst.expressions.Add;
import org.apache.spark.sql.catalyst.expressions.BinaryArithmetic;
import org.apache.spark.sql.catalyst.expressions.BitwiseAnd;
import org.apache.spark.sql.catalyst.expressions.BitwiseNot;
import org.apache.spark.sql.catalyst.expressions.BitwiseOr;
import org.apache.spark.sql.catalyst.expressions.BitwiseXor;
import org.apache.spark.sql.catalyst.expressions.Ceil;
import org.apache.spark.sql.catalyst.expressions.CheckOverflowInSum;
import org.apache.spark.sql.catalyst.expressions.Cos;
import org.apache.spark.sql.catalyst.expressions.DecimalDivideWithOverflowCheck;
import org.apache.spark.sql.catalyst.expressions.Divide;
import org.apache.spark.sql.catalyst.expressions.Exp;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.Floor;
import org.apache.spark.sql.catalyst.expressions.IntegralDivide;
import org.apache.spark.sql.catalyst.expressions.IsNaN;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.expressions.Log;
import org.apache.spark.sql.catalyst.expressions.Log10;
import org.apache.spark.sql.catalyst.expressions.MakeDecimal;
import org.apache.spark.sql.catalyst.expressions.Multiply;
import org.apache.spark.sql.catalyst.expressions.Pmod;
import org.apache.spark.sql.catalyst.expressions.Pow;
import org.apache.spark.sql.catalyst.expressions.Remainder;
import org.apache.spark.sql.catalyst.expressions.Round;
import org.apache.spark.sql.catalyst.expressions.ShiftLeft;
import org.apache.spark.sql.catalyst.expressions.ShiftRight;
import org.apache.spark.sql.catalyst.expressions.Sin;
import org.apache.spark.sql.catalyst.expressions.Sqrt;
import org.apache.spark.sql.catalyst.expressions.Subtract;
import org.apache.spark.sql.catalyst.expressions.ToRadians;
import org.apache.spark.sql.catalyst.expressions.UnaryExpression;
import org.apache.spark.sql.catalyst.expressions.UnaryMinus;
import org.apache.spark.sql.catalyst.expressions.UnscaledValue;
import org.apache.spark.sql.catalyst.optimizer.NormalizeNaNAndZero;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.DecimalType;
import org.apache.spark.sql.types.IntegralType;
import org.jspecify.annotations.Nullable;

/** Translation rules for arithmetic, using the result types that Catalyst resolved. */
final class NumberRules {
    static final List<ExpressionRule<?>> RULES = List.of(
            createOperatorRule(Add.class, "+"),
            createOperatorRule(Subtract.class, "-"),
            createOperatorRule(Multiply.class, "*"),
            ExpressionRule.of(Divide.class, NumberRules::translateDivide),
            ExpressionRule.of(
                    DecimalDivideWithOverflowCheck.class,
                    (division, translator) -> DecimalArithmetic.bindDivide(
                            CompatibilityGuard.NOT_NULL.wrap(translator.translate(division.left())),
                            translator.translate(division.right()),
                            getDecimalType(division))),
            ExpressionRule.of(
                    CheckOverflowInSum.class,
                    (check, translator) -> CompatibilityGuard.NOT_NULL.wrap(translator.translate(check.child()))),
            createIntegerRule(IntegralDivide.class, Math::divideExact),
            createIntegerRule(Remainder.class, (a, b) -> a % b),
            new ExpressionRule<>(Pmod.class, "of integers", NumberRules::translatePmod),
            createIntegerRule(BitwiseAnd.class, (a, b) -> a & b),
            createIntegerRule(BitwiseOr.class, (a, b) -> a | b),
            createIntegerRule(BitwiseXor.class, (a, b) -> a ^ b),
            ExpressionRule.of(
                    ShiftRight.class,
                    (shift, translator) -> createPrimitiveCall(
                            shift,
                            translator,
                            shift.dataType().equals(DataTypes.LongType) ? (a, b) -> a >> b : (a, b) -> a >> (b & 31))),
            createSignRule(UnaryMinus.class, "-"),
            createSignRule(Abs.class, "abs"),
            ExpressionRule.of(
                    UnscaledValue.class,
                    (value, translator) ->
                            ReinterpretCast.createCall(translator.translate(value.child()), Type.Primitive.BIGINT)),
            new ExpressionRule<>(
                    MakeDecimal.class,
                    "up to 18 digits",
                    (makeDecimal, translator) -> getDecimalType(makeDecimal).layout() == PhysicalType.I64
                            ? createPrimitiveCall(makeDecimal, translator, (value, _) -> value)
                            : null),
            new ExpressionRule<>(
                    Round.class, "of decimals and doubles, to 0 or more places", NumberRules::translateRound),
            ExpressionRule.of(
                    ShiftLeft.class,
                    (shift, translator) -> createPrimitiveCall(
                            shift,
                            translator,
                            shift.dataType().equals(DataTypes.LongType)
                                    ? (a, b) -> a << b
                                    : (a, b) -> (long) ((int) a << (int) b))),
            ExpressionRule.of(
                    BitwiseNot.class, (not, translator) -> createPrimitiveCall(not, translator, (a, _) -> ~a)),
            ExpressionRule.of(
                    IsNaN.class,
                    (test, translator) -> new Expr.Coalesce(List.of(
                            ScalarFunctionRegistry.bindCall("isnan", translator.translateChildren(test)),
                            new Expr.Literal(Type.Primitive.BOOLEAN, false)))),
            createMathRule(Exp.class, (x, _) -> StrictMath.exp(x)),
            createMathRule(Log.class, (x, _) -> StrictMath.log(requirePositive(x))),
            createMathRule(Log10.class, (x, _) -> StrictMath.log10(requirePositive(x))),
            createMathRule(Pow.class, StrictMath::pow),
            createMathRule(Sin.class, (x, _) -> Math.sin(x)),
            createMathRule(Cos.class, (x, _) -> Math.cos(x)),
            createMathRule(ToRadians.class, (x, _) -> Math.toRadians(x)),
            createDoubleRule(Floor.class, (bits, _) -> Casts.toLong(Math.floor(Double.longBitsToDouble(bits)))),
            createDoubleRule(Ceil.class, (bits, _) -> Casts.toLong(Math.ceil(Double.longBitsToDouble(bits)))),
            createDoubleRule(
                    Sqrt.class, (bits, _) -> Double.doubleToRawLongBits(Math.sqrt(Double.longBitsToDouble(bits)))),
            ExpressionRule.of(
                    NormalizeNaNAndZero.class,
                    (value, translator) -> createPrimitiveCall(
                            value,
                            translator,
                            (bits, _) -> Double.doubleToLongBits(Double.longBitsToDouble(bits) + 0.0))));

    private NumberRules() {}

    private static Type.Decimal getDecimalType(Expression value) {
        return (Type.Decimal) SparkTypeConverter.of(value.dataType());
    }

    static Expr createPrimitiveCall(Expression call, ExpressionTranslator translator, LongBinaryOperator operation) {
        return ScalarFunctionRegistry.createPrimitiveCall(
                "spark_" + call.getClass().getSimpleName(),
                translator.translateChildren(call),
                SparkTypeConverter.of(call.dataType()),
                operation);
    }

    private static <E extends BinaryArithmetic> ExpressionRule<E> createOperatorRule(
            Class<E> type, String functionName) {
        return ExpressionRule.of(
                type,
                (call, translator) -> call.dataType() instanceof DecimalType
                        ? DecimalArithmetic.bindOperator(
                                functionName,
                                translator.translate(call.left()),
                                translator.translate(call.right()),
                                getDecimalType(call))
                        : ScalarFunctionRegistry.bindCall(functionName, translator.translateChildren(call)));
    }

    private static <E extends BinaryArithmetic> ExpressionRule<E> createIntegerRule(
            Class<E> type, LongBinaryOperator operation) {
        return new ExpressionRule<>(
                type,
                "of integers",
                (call, translator) -> call.left().dataType() instanceof IntegralType
                        ? createPrimitiveCall(call, translator, operation)
                        : null);
    }

    /** Spark rounds a decimal of more than 34 digits when it negates it. */
    private static <E extends UnaryExpression> ExpressionRule<E> createSignRule(Class<E> type, String functionName) {
        return new ExpressionRule<>(
                type,
                "up to 34 digits",
                (call, translator) -> call.dataType() instanceof DecimalType decimal
                                && decimal.precision() > MathContext.DECIMAL128.getPrecision()
                        ? null
                        : ScalarFunctionRegistry.bindCall(functionName, translator.translateChildren(call)));
    }

    private static <E extends UnaryExpression> ExpressionRule<E> createDoubleRule(
            Class<E> type, LongBinaryOperator operation) {
        return new ExpressionRule<>(
                type,
                "of doubles",
                (call, translator) -> call.child().dataType().equals(DataTypes.DoubleType)
                        ? createPrimitiveCall(call, translator, operation)
                        : null);
    }

    /** {@code operation} calls the method that Spark does, so that the last bit agrees. */
    private static <E extends Expression> ExpressionRule<E> createMathRule(
            Class<E> type, DoubleBinaryOperator operation) {
        LongBinaryOperator onBits = new PrimitiveKernel.DoubleOperation(operation);
        return ExpressionRule.of(type, (call, translator) -> createPrimitiveCall(call, translator, onBits));
    }

    /** Spark's logarithm of any other value is null. */
    private static double requirePositive(double value) {
        if (value <= 0) {
            throw new ArithmeticException("the argument of a logarithm is not positive");
        }
        return value;
    }

    private static @Nullable Expr translateRound(Round round, ExpressionTranslator translator) {
        if (!(round.scale() instanceof Literal literal && literal.value() instanceof Integer scale) || scale < 0) {
            return null;
        }
        if (round.dataType() instanceof DecimalType) {
            return translator.translate(round.child());
        }
        return round.dataType().equals(DataTypes.DoubleType) && scale <= DoubleRounding.MAX_SCALE
                ? createPrimitiveCall(round, translator, DoubleRounding::round)
                : null;
    }

    /** Hash partitioning evaluates the constant-divisor form for every shuffled row. */
    private static @Nullable Expr translatePmod(Pmod call, ExpressionTranslator translator) {
        if (call.right() instanceof Literal literal && literal.value() instanceof Integer divisor && divisor > 0) {
            return new Expr.Call(
                    new ConstantPmod(divisor), List.of(translator.translate(call.left())), Type.Primitive.INTEGER);
        }
        return call.dataType() instanceof IntegralType
                ? createPrimitiveCall(call, translator, (a, b) -> Math.floorMod(a, Math.max(b, 0)))
                : null;
    }

    private static Expr translateDivide(Divide division, ExpressionTranslator translator) {
        return division.dataType() instanceof DecimalType
                ? DecimalArithmetic.bindDivide(
                        translator.translate(division.left()),
                        translator.translate(division.right()),
                        getDecimalType(division))
                : createPrimitiveCall(division, translator, (a, b) -> {
                    if (Double.longBitsToDouble(b) == 0) {
                        throw new ArithmeticException();
                    }
                    return Double.doubleToRawLongBits(Double.longBitsToDouble(a) / Double.longBitsToDouble(b));
                });
    }
}
