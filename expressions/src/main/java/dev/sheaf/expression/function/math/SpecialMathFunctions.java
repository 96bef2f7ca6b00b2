package dev.sheaf.expression.function.math;

import dev.sheaf.columnar.error.SheafException;
import dev.sheaf.columnar.type.NumericTypes;
import dev.sheaf.columnar.type.Type;
import dev.sheaf.expression.Expr;
import dev.sheaf.expression.Symbol;
import dev.sheaf.expression.cast.TypeCoercion;
import dev.sheaf.expression.function.ScalarFunctionDefinition;
import dev.sheaf.expression.kernel.BoxedKernel;
import dev.sheaf.expression.kernel.BuiltinScalarFunction;
import dev.sheaf.expression.kernel.FunctionProperties;
import dev.sheaf.expression.kernel.PrimitiveKernel;
import java.lang.foreign.ValueLayout;
import java.lang.invoke.MethodHandle;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.List;
import java.util.function.DoubleBinaryOperator;
import org.jspecify.annotations.Nullable;

/** Inverse hyperbolic and gamma functions, and operations on the representation of doubles. */
public final class SpecialMathFunctions {
    private SpecialMathFunctions() {}

    /** The functions of the C library that {@link Math} lacks. They are linked on first use. */
    private static final class LibmHandles {
        static final MethodHandle ACOSH = NativeMath.linkFunction("acosh", ValueLayout.JAVA_DOUBLE);
        static final MethodHandle ASINH = NativeMath.linkFunction("asinh", ValueLayout.JAVA_DOUBLE);
        static final MethodHandle ATANH = NativeMath.linkFunction("atanh", ValueLayout.JAVA_DOUBLE);
        static final MethodHandle GAMMA = NativeMath.linkFunction("tgamma", ValueLayout.JAVA_DOUBLE);
        static final MethodHandle LOG_GAMMA = NativeMath.linkFunction("lgamma", ValueLayout.JAVA_DOUBLE);
    }

    public static List<ScalarFunctionDefinition> getDefinitions() {
        return List.of(
                MathFunctions.defineDoubleFunction(
                        "acosh(x)",
                        "The inverse hyperbolic cosine.",
                        (x, _) -> NativeMath.invoke(LibmHandles.ACOSH, x)),
                MathFunctions.defineDoubleFunction(
                        "asinh(x)", "The inverse hyperbolic sine.", (x, _) -> NativeMath.invoke(LibmHandles.ASINH, x)),
                MathFunctions.defineDoubleFunction(
                        "atanh(x)",
                        "The inverse hyperbolic tangent.",
                        (x, _) -> NativeMath.invoke(LibmHandles.ATANH, x)),
                MathFunctions.defineDoubleFunction(
                        "gamma(x)", "The gamma function.", (x, _) -> NativeMath.invoke(LibmHandles.GAMMA, x)),
                MathFunctions.defineDoubleFunction(
                        "lgamma(x)",
                        "The logarithm of the gamma function.",
                        (x, _) -> NativeMath.invoke(LibmHandles.LOG_GAMMA, x)),
                MathFunctions.defineDoubleFunction(
                        "fmod(x, y)", "The remainder with the sign of y.", (x, y) -> x - y * Math.floor(x / y)),
                new ScalarFunctionDefinition(
                        "nextafter(x, y)",
                        "The floating-point number next to x, toward y.",
                        SpecialMathFunctions::bindNextAfter),
                ScalarFunctionDefinition.of(
                        "binom(integer, count)",
                        "The binomial coefficient.",
                        List.of(Type.Primitive.BIGINT, Type.Primitive.BIGINT),
                        Type.Primitive.HUGEINT,
                        FunctionProperties.FALLIBLE,
                        call -> new PrimitiveKernel(
                                call.type(),
                                SpecialMathFunctions::computeBinomial,
                                0,
                                new BoxedKernel(
                                        Symbol.getTypes(call.arguments()),
                                        call.type(),
                                        false,
                                        values -> computeWideBinomial((Long) values.get(0), (Long) values.get(1))))),
                MathFunctions.definePredicate("signbit(x)", "Whether the sign bit is set.", (bits, _) -> bits >>> 63));
    }

    /** Throws {@link ArithmeticException} for the arguments that {@link #computeWideBinomial} must handle. */
    private static long computeBinomial(long total, long count) {
        if (total < 0 || count < 0) {
            throw new ArithmeticException("negative argument");
        }
        long result = count > total ? 0 : 1;
        for (long i = 0; i < Math.min(count, total - count); i++) {
            result = Math.multiplyExact(result, total - i) / (i + 1);
        }
        return result;
    }

    private static Object computeWideBinomial(long total, long count) {
        if (total < 0 || count < 0) {
            throw SheafException.data("binom(" + total + ", " + count + ") is undefined for negative numbers");
        }
        BigInteger result = count > total ? BigInteger.ZERO : BigInteger.ONE;
        for (long i = 0; i < Math.min(count, total - count) && result.bitLength() < 2 * Long.SIZE; i++) {
            result = result.multiply(BigInteger.valueOf(total - i)).divide(BigInteger.valueOf(i + 1));
        }
        return NumericTypes.toPhysicalValue(new BigDecimal(result), Type.Primitive.HUGEINT);
    }

    private static @Nullable Expr bindNextAfter(List<Expr> arguments) {
        boolean isFloat = TypeCoercion.findCommonType(arguments) == Type.Primitive.FLOAT;
        Type type = isFloat ? Type.Primitive.FLOAT : Type.Primitive.DOUBLE;
        DoubleBinaryOperator operation = isFloat ? (x, y) -> Math.nextAfter((float) x, y) : Math::nextAfter;
        return arguments.size() == 2
                        && TypeCoercion.coerceArguments(arguments, List.of(type, type)) instanceof List<Expr> converted
                ? BuiltinScalarFunction.createCall(
                        "nextafter",
                        FunctionProperties.INFALLIBLE,
                        converted,
                        type,
                        PrimitiveKernel.of(new PrimitiveKernel.DoubleOperation(operation)))
                : null;
    }
}
