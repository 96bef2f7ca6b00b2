package dev.sheaf.expression.function.math;

import dev.sheaf.columnar.StringViews;
import dev.sheaf.columnar.type.NumericTypes;
import dev.sheaf.columnar.type.Type;
import dev.sheaf.expression.Expr;
import dev.sheaf.expression.Kernel;
import dev.sheaf.expression.cast.TypeCoercion;
import dev.sheaf.expression.function.ScalarFunctionDefinition;
import dev.sheaf.expression.kernel.BoxedKernel;
import dev.sheaf.expression.kernel.BuiltinScalarFunction;
import dev.sheaf.expression.kernel.FunctionProperties;
import dev.sheaf.expression.kernel.PrimitiveKernel;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.List;
import java.util.function.Function;
import java.util.function.LongBinaryOperator;
import org.jspecify.annotations.Nullable;

/** Bitwise operators on integers. */
public final class BitwiseFunctions {
    private static final ScalarFunctionDefinition XOR = defineBitwiseFunction(
            "xor(integer, integer)", "Bitwise exclusive OR.", _ -> (a, b) -> a ^ b, _ -> Int128BitwiseKernel.XOR);

    private BitwiseFunctions() {}

    public static List<ScalarFunctionDefinition> getDefinitions() {
        return List.of(
                defineBitwiseFunction(
                        "&(integer, integer)", "Bitwise AND.", _ -> (a, b) -> a & b, _ -> Int128BitwiseKernel.AND),
                defineBitwiseFunction(
                        "|(integer, integer)", "Bitwise OR.", _ -> (a, b) -> a | b, _ -> Int128BitwiseKernel.OR),
                new ScalarFunctionDefinition(
                        "~(integer)",
                        "Bitwise NOT.",
                        arguments -> arguments.size() != 1
                                        || !NumericTypes.isInteger(
                                                arguments.getFirst().type())
                                ? null
                                : XOR.bindCall(List.of(
                                        arguments.getFirst(),
                                        createAllOnes(arguments.getFirst().type())))),
                new ScalarFunctionDefinition(
                        "bit_count(integer)", "The number of bits that are set.", BitwiseFunctions::bindBitCount),
                XOR,
                defineBitwiseFunction(
                        ">>(integer, integer)",
                        "Shifts right. A count outside the type's bits gives 0.",
                        type -> new RightShift(Byte.SIZE * type.layout().getWidth()),
                        _ -> Int128BitwiseKernel.SHIFT_RIGHT),
                defineBitwiseFunction(
                        "<<(integer, integer)",
                        "Shifts left.",
                        _ -> BitwiseFunctions::shiftLeft,
                        call -> BoxedKernel.of(values -> shiftLeftWide(values, call.type()))
                                .apply(call)));
    }

    private static Expr createAllOnes(Type type) {
        BigInteger allOnes = NumericTypes.isUnsigned(type) ? NumericTypes.getMaxValue(type) : BigInteger.ONE.negate();
        return new Expr.Literal(type, NumericTypes.toPhysicalValue(new BigDecimal(allOnes), type));
    }

    private static Object shiftLeftWide(List<Object> arguments, Type type) {
        BigInteger value = NumericTypes.toUnscaled(arguments.get(0));
        BigInteger count = NumericTypes.toUnscaled(arguments.get(1));
        if (count.signum() < 0 || (value.signum() != 0 && count.compareTo(BigInteger.valueOf(2 * Long.SIZE)) >= 0)) {
            throw new ArithmeticException();
        }
        return NumericTypes.toPhysicalValue(
                new BigDecimal(value.signum() == 0 ? value : value.shiftLeft(count.intValue())), type);
    }

    /** A negative number has as many bits as its type. */
    private static @Nullable Expr bindBitCount(List<Expr> arguments) {
        Type type = arguments.size() == 1 ? arguments.getFirst().type() : Type.Primitive.DOUBLE;
        if (!NumericTypes.isInteger(type) || !type.layout().fitsLong()) {
            return null;
        }
        Expr mask = new Expr.Literal(
                Type.Primitive.BIGINT, StringViews.getLowBytesMask(type.layout().getWidth()));
        return BuiltinScalarFunction.createCall(
                "bit_count",
                FunctionProperties.INFALLIBLE,
                List.of(arguments.getFirst(), mask),
                Type.Primitive.TINYINT,
                PrimitiveKernel.of((value, bits) -> Long.bitCount(value & bits)));
    }

    private static long shiftLeft(long value, long bits) {
        if (bits < 0 || (bits > 62 && value != 0) || value << bits >> bits != value) {
            throw new ArithmeticException();
        }
        return value << bits;
    }

    private record RightShift(int bitCount) implements LongBinaryOperator {
        @Override
        public long applyAsLong(long value, long count) {
            return count < 0 || count >= bitCount ? 0 : value >> count;
        }
    }

    /** @param wideKernelFactory for the types of 128 bits */
    private static ScalarFunctionDefinition defineBitwiseFunction(
            String signature,
            String description,
            Function<Type, LongBinaryOperator> operationForType,
            Function<Expr.Call, Kernel> wideKernelFactory) {
        return new ScalarFunctionDefinition(signature, description, arguments -> {
            Type type = arguments.size() == 2 ? TypeCoercion.findCommonType(arguments) : null;
            return type == null || !NumericTypes.isInteger(type)
                    ? null
                    : BuiltinScalarFunction.createCall(
                            signature.substring(0, signature.indexOf('(')),
                            FunctionProperties.FALLIBLE,
                            TypeCoercion.unify(arguments),
                            type,
                            type.layout().fitsLong()
                                    ? PrimitiveKernel.of(operationForType.apply(type))
                                    : wideKernelFactory);
        });
    }
}
