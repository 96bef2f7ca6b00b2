package dev.sheaf.expression.function.math;

import dev.sheaf.columnar.error.SheafException;
import dev.sheaf.columnar.type.NumericTypes;
import dev.sheaf.columnar.type.Type;
import dev.sheaf.expression.ArithmeticOperator;
import dev.sheaf.expression.Expr;
import dev.sheaf.expression.function.ScalarFunctionDefinition;
import dev.sheaf.expression.kernel.BoxedKernel;
import dev.sheaf.expression.kernel.BuiltinScalarFunction;
import dev.sheaf.expression.kernel.FunctionProperties;
import dev.sheaf.expression.kernel.PrimitiveKernel;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.List;
import java.util.function.DoubleBinaryOperator;
import java.util.function.LongBinaryOperator;
import java.util.function.UnaryOperator;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/** Signs, powers, logarithms, trigonometry and integer functions. */
public final class MathFunctions {
    private static final Type DOUBLE = Type.Primitive.DOUBLE;
    private static final Type BIGINT = Type.Primitive.BIGINT;

    private static final double LOG2_OF_E = 1 / Math.log(2);

    public static final ScalarFunctionDefinition SIGN = ScalarFunctionDefinition.of(
            "sign(number)",
            "-1, 0 or 1.",
            List.of(DOUBLE),
            Type.Primitive.TINYINT,
            FunctionProperties.INFALLIBLE,
            PrimitiveKernel.of((bits, _) -> (long) Math.signum(Double.longBitsToDouble(bits))));

    public static final ScalarFunctionDefinition IS_FINITE = definePredicate(
            "isfinite(number)",
            "Whether it is neither infinite nor NaN.",
            (bits, _) -> Double.isFinite(Double.longBitsToDouble(bits)) ? 1 : 0);

    private MathFunctions() {}

    public static List<ScalarFunctionDefinition> getDefinitions() {
        return List.of(
                new ScalarFunctionDefinition(
                        "abs(number)",
                        "The absolute value.",
                        arguments -> bindTypePreserving(
                                "abs",
                                properties -> properties.withOperator(ArithmeticOperator.ABS),
                                arguments,
                                (x, _) -> Math.absExact(x),
                                BigInteger::abs,
                                (x, _) -> Math.abs(x))),
                SIGN,
                definePredicate(
                        "isnan(number)",
                        "Whether it is NaN.",
                        (bits, _) -> Double.isNaN(Double.longBitsToDouble(bits)) ? 1 : 0),
                definePredicate(
                        "isinf(number)",
                        "Whether it is infinite.",
                        (bits, _) -> Double.isInfinite(Double.longBitsToDouble(bits)) ? 1 : 0),
                IS_FINITE,
                defineDoubleFunction("sqrt(x)", "The square root.", (x, _) -> Math.sqrt(x)),
                defineDoubleFunction("cbrt(x)", "The cube root.", (x, _) -> Math.cbrt(x)),
                defineDoubleFunction("pow, power(x, y)", "x to the power of y.", NativeMath::pow),
                defineDoubleFunction("exp(x)", "e to the power of x.", (x, _) -> Math.exp(x)),
                defineDoubleFunction("ln(x)", "The natural logarithm.", (x, _) -> Math.log(x)),
                defineDoubleFunction("log10, log(x)", "The logarithm to base 10.", (x, _) -> Math.log10(x)),
                defineDoubleFunction("log2(x)", "The logarithm to base 2.", (x, _) -> log2(x)),
                defineDoubleFunction(
                        "log(base, x)", "The logarithm to a base.", (base, x) -> Math.log10(x) / Math.log10(base)),
                defineDoubleFunction(
                        "even(x)",
                        "Rounds away from zero to an even number.",
                        (x, _) -> Math.copySign(2 * Math.ceil(Math.abs(x) / 2), x)),
                ScalarFunctionDefinition.of(
                        "gcd, greatest_common_divisor(integer, integer)",
                        "The greatest common divisor.",
                        List.of(BIGINT, BIGINT),
                        BIGINT,
                        FunctionProperties.FALLIBLE,
                        PrimitiveKernel.of(MathFunctions::gcd)),
                ScalarFunctionDefinition.of(
                        "lcm, least_common_multiple(integer, integer)",
                        "The least common multiple.",
                        List.of(BIGINT, BIGINT),
                        BIGINT,
                        FunctionProperties.FALLIBLE,
                        PrimitiveKernel.of((a, b) ->
                                a == 0 || b == 0 ? 0 : Math.absExact(Math.multiplyExact(a / gcd(a, b), b)))),
                ScalarFunctionDefinition.ofBoxed(
                        "factorial(integer)",
                        "The product of the numbers up to it.",
                        List.of(Type.Primitive.INTEGER),
                        Type.Primitive.HUGEINT,
                        values -> computeFactorial((Long) values.getFirst())),
                new ScalarFunctionDefinition("random()", "A number from 0 up to 1, another for each row.", _ -> null),
                defineDoubleFunction("sinh(x)", "The hyperbolic sine.", (x, _) -> Math.sinh(x)),
                defineDoubleFunction("cosh(x)", "The hyperbolic cosine.", (x, _) -> NativeMath.cosh(x)),
                defineDoubleFunction("tanh(x)", "The hyperbolic tangent.", (x, _) -> Math.tanh(x)),
                defineDoubleFunction("cot(x)", "The cotangent.", (x, _) -> 1 / Math.tan(x)),
                defineDoubleFunction("sin(x)", "The sine.", (x, _) -> Math.sin(x)),
                defineDoubleFunction("cos(x)", "The cosine.", (x, _) -> Math.cos(x)),
                defineDoubleFunction("tan(x)", "The tangent.", (x, _) -> Math.tan(x)),
                defineDoubleFunction("asin(x)", "The arc sine.", (x, _) -> Math.asin(x)),
                defineDoubleFunction("acos(x)", "The arc cosine.", (x, _) -> Math.acos(x)),
                defineDoubleFunction("atan(x)", "The arc tangent.", (x, _) -> NativeMath.atan(x)),
                defineDoubleFunction("atan2(y, x)", "The angle of the point (x, y).", Math::atan2),
                defineDoubleFunction("radians(x)", "Degrees as radians.", (x, _) -> Math.toRadians(x)),
                defineDoubleFunction("degrees(x)", "Radians as degrees.", (x, _) -> Math.toDegrees(x)),
                new ScalarFunctionDefinition(
                        "pi()",
                        "The number pi.",
                        arguments -> arguments.isEmpty() ? new Expr.Literal(DOUBLE, Math.PI) : null));
    }

    /** The exponent is extracted first, so that a power of two has an exact integer result. */
    private static double log2(double value) {
        int exponent = value >= Double.MIN_NORMAL && value < 0x1p1000 ? Math.getExponent(value * 1.4) : 0;
        return exponent + Math.log(value * Double.longBitsToDouble((1023L - exponent) << 52)) * LOG2_OF_E;
    }

    private static long gcd(long a, long b) {
        return b == 0 ? Math.absExact(a) : gcd(b, a % b);
    }

    static ScalarFunctionDefinition defineDoubleFunction(
            String signature, String description, DoubleBinaryOperator operation) {
        List<Type> parameters = signature.endsWith("(x)") ? List.of(DOUBLE) : List.of(DOUBLE, DOUBLE);
        return ScalarFunctionDefinition.of(
                signature,
                description,
                parameters,
                DOUBLE,
                FunctionProperties.INFALLIBLE,
                PrimitiveKernel.of(new PrimitiveKernel.DoubleOperation(operation)));
    }

    static ScalarFunctionDefinition definePredicate(
            String signature, String description, LongBinaryOperator operation) {
        return ScalarFunctionDefinition.of(
                signature,
                description,
                List.of(DOUBLE),
                Type.Primitive.BOOLEAN,
                FunctionProperties.INFALLIBLE,
                PrimitiveKernel.of(operation));
    }

    /** A function from a number to one of the same type. */
    static @Nullable Expr bindTypePreserving(
            String name,
            UnaryOperator<FunctionProperties> addProperties,
            List<Expr> arguments,
            LongBinaryOperator longOperation,
            UnaryOperator<BigInteger> bigIntegerOperation,
            DoubleBinaryOperator doubleOperation) {
        Type type = arguments.size() == 1 ? arguments.getFirst().type() : Type.Primitive.VARCHAR;
        if (type == Type.Primitive.NULL || !NumericTypes.isNumeric(type)) {
            return type == Type.Primitive.NULL ? new Expr.Literal(Type.Primitive.BIGINT, null) : null;
        }
        return type.layout().isFloat()
                ? BuiltinScalarFunction.createCall(
                        name,
                        addProperties.apply(FunctionProperties.INFALLIBLE),
                        arguments,
                        type,
                        PrimitiveKernel.of(new PrimitiveKernel.DoubleOperation(doubleOperation)))
                : BuiltinScalarFunction.createCall(
                        name,
                        addProperties.apply(FunctionProperties.FALLIBLE),
                        arguments,
                        type,
                        _ -> new PrimitiveKernel(
                                type,
                                longOperation,
                                0,
                                new BoxedKernel(
                                        List.of(type),
                                        type,
                                        false,
                                        values -> NumericTypes.toPhysicalValue(
                                                new BigDecimal(
                                                        bigIntegerOperation.apply(
                                                                NumericTypes.toUnscaled(values.getFirst())),
                                                        NumericTypes.getScale(type)),
                                                type))));
    }

    private static Object computeFactorial(long count) {
        if (count < 0) {
            throw SheafException.data("the factorial of the negative number " + count + " is undefined");
        }
        // 34! already overflows HUGEINT.
        return NumericTypes.toPhysicalValue(
                LongStream.rangeClosed(2, Math.min(count, 34))
                        .mapToObj(BigDecimal::valueOf)
                        .reduce(BigDecimal.ONE, BigDecimal::multiply),
                Type.Primitive.HUGEINT);
    }
}
