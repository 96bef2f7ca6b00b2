package dev.sheaf.expression.function.math;

import dev.sheaf.columnar.Column;
import dev.sheaf.columnar.error.SheafException;
import dev.sheaf.columnar.jit.SimdSupport;
import dev.sheaf.columnar.type.NumericTypes;
import dev.sheaf.columnar.type.PhysicalType;
import dev.sheaf.columnar.type.Type;
import dev.sheaf.columnar.type.ValueFormatter;
import dev.sheaf.expression.ArithmeticOperator;
import dev.sheaf.expression.Expr;
import dev.sheaf.expression.Kernel;
import dev.sheaf.expression.Symbol;
import dev.sheaf.expression.cast.TypeCoercion;
import dev.sheaf.expression.function.ScalarFunctionDefinition;
import dev.sheaf.expression.kernel.BoxedKernel;
import dev.sheaf.expression.kernel.BuiltinScalarFunction;
import dev.sheaf.expression.kernel.FunctionProperties;
import dev.sheaf.expression.kernel.PrimitiveKernel;
import dev.sheaf.expression.kernel.simd.SimdArithmetic;
import java.math.BigInteger;
import java.util.List;
import java.util.function.BinaryOperator;
import java.util.function.DoubleBinaryOperator;
import java.util.function.LongBinaryOperator;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The arithmetic operators on numbers. Integers and decimals are checked for overflow. */
public final class Arithmetic {
    public static final ScalarFunctionDefinition ADD = new ScalarFunctionDefinition(
            "+(number, number)",
            "The sum.",
            new Arithmetic(ArithmeticOperator.ADD, Math::addExact, BigInteger::add, Double::sum)::bind);

    public static final ScalarFunctionDefinition SUBTRACT = new ScalarFunctionDefinition(
            "-(number, number)",
            "The difference.",
            new Arithmetic(ArithmeticOperator.SUBTRACT, Math::subtractExact, BigInteger::subtract, (a, b) -> a - b)
                    ::bind);

    public static final ScalarFunctionDefinition MULTIPLY = new ScalarFunctionDefinition(
            "*(number, number)",
            "The product.",
            new Arithmetic(ArithmeticOperator.MULTIPLY, Math::multiplyExact, BigInteger::multiply, (a, b) -> a * b)
                    ::bind);

    public static final ScalarFunctionDefinition INTEGER_DIVIDE = new ScalarFunctionDefinition(
            "//(number, number)",
            "The quotient. For integers it is rounded toward zero.",
            new Arithmetic(
                            ArithmeticOperator.INTEGER_DIVIDE,
                            Math::divideExact,
                            BigInteger::divide,
                            Arithmetic::divideChecked)::bind);

    public static final ScalarFunctionDefinition MODULO = new ScalarFunctionDefinition(
            "%, mod(number, number)",
            "The remainder, with the sign of the first number.",
            new Arithmetic(ArithmeticOperator.MODULO, (a, b) -> a % b, BigInteger::remainder, (a, b) -> a % b)::bind);

    private final ArithmeticOperator operator;
    private final LongBinaryOperator longOperation;
    private final BinaryOperator<BigInteger> bigIntegerOperation;
    private final LongBinaryOperator doubleOperation;

    private Arithmetic(
            ArithmeticOperator operator,
            LongBinaryOperator longOperation,
            BinaryOperator<BigInteger> bigIntegerOperation,
            DoubleBinaryOperator doubleOperation) {
        this.operator = operator;
        this.longOperation = longOperation;
        this.bigIntegerOperation = bigIntegerOperation;
        this.doubleOperation = new PrimitiveKernel.DoubleOperation(doubleOperation);
    }

    public static List<ScalarFunctionDefinition> getDefinitions() {
        return List.of(
                ADD,
                SUBTRACT,
                MULTIPLY,
                new ScalarFunctionDefinition(
                        "/(number, number)",
                        "The quotient, in floating point.",
                        new Arithmetic(
                                        ArithmeticOperator.DIVIDE,
                                        Math::divideExact,
                                        BigInteger::divide,
                                        (a, b) -> a / b)::bind),
                INTEGER_DIVIDE,
                MODULO,
                new ScalarFunctionDefinition("-(number)", "The negation.", Arithmetic::bindNegate));
    }

    private static double divideChecked(double dividend, double divisor) {
        if (divisor == 0) {
            throw new ArithmeticException("division by zero");
        }
        return dividend / divisor;
    }

    private static @Nullable Expr bindNegate(List<Expr> arguments) {
        return MathFunctions.bindTypePreserving(
                "negate",
                FunctionProperties::asMonotonic,
                arguments,
                (value, _) -> Math.negateExact(value),
                BigInteger::negate,
                (value, _) -> -value);
    }

    private @Nullable Expr bind(List<Expr> arguments) {
        Type commonType = arguments.size() == 2 ? TypeCoercion.findCommonType(arguments) : null;
        Type type = commonType == Type.Primitive.NULL ? Type.Primitive.INTEGER : commonType;
        if (type == null || !NumericTypes.isNumeric(type)) {
            return null;
        }
        if ((operator == ArithmeticOperator.DIVIDE && NumericTypes.isExact(type))
                || (operator == ArithmeticOperator.INTEGER_DIVIDE && type instanceof Type.Decimal)) {
            type = Type.Primitive.DOUBLE;
        }
        if (type instanceof Type.Decimal) {
            if (arguments.stream().anyMatch(argument -> argument.type() == Type.Primitive.NULL)) {
                return new Expr.Literal(Type.Primitive.NULL, null);
            }
            if (arguments.stream().allMatch(argument -> NumericTypes.isExact(argument.type()))) {
                return bindDecimal(arguments.get(0), arguments.get(1));
            }
            // A string literal would be rounded to the other operand's scale.
            type = Type.Primitive.DOUBLE;
        }
        return createCall(TypeCoercion.cast(arguments.get(0), type), TypeCoercion.cast(arguments.get(1), type), type);
    }

    /** Result types are DuckDB's. Only a product of two 64-bit operands is capped at 64 bits, and then checked. */
    private Expr bindDecimal(Expr left, Expr right) {
        Type.Decimal leftType = NumericTypes.asDecimal(left.type());
        Type.Decimal rightType = NumericTypes.asDecimal(right.type());
        if (operator == ArithmeticOperator.MULTIPLY) {
            return createCall(
                    TypeCoercion.cast(left, leftType),
                    TypeCoercion.cast(right, rightType),
                    getProductType(leftType, rightType));
        }
        int scale = Math.max(leftType.scale(), rightType.scale());
        int precision =
                Math.max(leftType.precision() - leftType.scale(), rightType.precision() - rightType.scale()) + scale;
        if (operator == ArithmeticOperator.MODULO) {
            Type type =
                    precision > Type.Decimal.MAX_PRECISION ? Type.Primitive.DOUBLE : new Type.Decimal(precision, scale);
            return createCall(TypeCoercion.cast(left, type), TypeCoercion.cast(right, type), type);
        }
        Type resultType = new Type.Decimal(Math.min(precision + 1, Type.Decimal.MAX_PRECISION), scale);
        // The kernel widens as it stores, so the carry digit alone does not make the operands 128 bits wide.
        Type operandType =
                precision == Type.Decimal.MAX_LONG_PRECISION ? new Type.Decimal(precision, scale) : resultType;
        return createCall(TypeCoercion.cast(left, operandType), TypeCoercion.cast(right, operandType), resultType);
    }

    private static Type.Decimal getProductType(Type.Decimal left, Type.Decimal right) {
        int scale = left.scale() + right.scale();
        if (scale > Type.Decimal.MAX_PRECISION) {
            throw SheafException.semantic(
                    "the product needs " + scale + " decimal places, and the limit is 38. Cast to DOUBLE");
        }
        boolean fitsLong = Math.max(left.precision(), right.precision()) <= Type.Decimal.MAX_LONG_PRECISION
                && scale < Type.Decimal.MAX_LONG_PRECISION;
        int maxPrecision = fitsLong ? Type.Decimal.MAX_LONG_PRECISION : Type.Decimal.MAX_PRECISION;
        return new Type.Decimal(Math.min(left.precision() + right.precision(), maxPrecision), scale);
    }

    private Expr createCall(Expr left, Expr right, Type type) {
        FunctionProperties properties = type.layout().isFloat() && operator != ArithmeticOperator.INTEGER_DIVIDE
                ? FunctionProperties.INFALLIBLE
                : FunctionProperties.FALLIBLE;
        return BuiltinScalarFunction.createOperatorCall(
                operator, properties, List.of(left, right), type, this::createKernel);
    }

    private Kernel createKernel(Expr.Call call) {
        Type type = call.type();
        PhysicalType physicalType = type.layout();
        if ((physicalType == PhysicalType.I32 || physicalType == PhysicalType.I64)
                && (operator == ArithmeticOperator.INTEGER_DIVIDE || operator == ArithmeticOperator.MODULO)
                && call.arguments().getLast() instanceof Expr.Literal(var _, Long divisor)
                && divisor > 0) {
            return new ConstantDivision(divisor, operator == ArithmeticOperator.MODULO);
        }
        PrimitiveKernel scalarKernel = new PrimitiveKernel(
                        type,
                        physicalType.isFloat() ? doubleOperation : longOperation,
                        0,
                        new BoxedKernel(
                                Symbol.getTypes(call.arguments()), type, false, values -> computeExact(call, values)))
                .withInt128Operator(operator.getSymbol(), type);
        boolean isSignedAddOrSubtract = NumericTypes.isInteger(type)
                && !NumericTypes.isUnsigned(type)
                && physicalType.fitsLong()
                && operator.isAdditive();
        boolean supportsSimd = isSignedAddOrSubtract
                || (physicalType.isFloat()
                        && operator != ArithmeticOperator.MODULO
                        && (operator != ArithmeticOperator.INTEGER_DIVIDE
                                || (call.arguments().getLast() instanceof Expr.Literal(var _, Double constant)
                                        && constant != 0)));

        return (arguments, rowCount, validityAddress, arena) -> {
            long valuesAddress = arena.allocate(physicalType.getByteCount(rowCount));
            int simdRowCount = supportsSimd && SimdSupport.shouldVectorize(rowCount)
                    ? SimdArithmetic.apply(
                            operator.getSymbol().charAt(0),
                            arguments.get(0),
                            arguments.get(1),
                            valuesAddress,
                            rowCount,
                            arena)
                    : 0;

            return simdRowCount == rowCount
                    ? new Column.Flat(physicalType, valuesAddress, validityAddress)
                    : scalarKernel.computeRemainingRows(
                            arguments, valuesAddress, simdRowCount, rowCount, validityAddress, arena);
        };
    }

    private Object computeExact(Expr.Call call, List<Object> values) {

        Supplier<String> expressionText =
                () -> ValueFormatter.format(call.arguments().get(0).type(), values.get(0)) + " " + operator.getSymbol()
                        + " " + ValueFormatter.format(call.arguments().get(1).type(), values.get(1));
        if (((Number) values.get(1)).doubleValue() == 0
                && (operator == ArithmeticOperator.INTEGER_DIVIDE || operator == ArithmeticOperator.MODULO)) {
            throw SheafException.data("division by zero in " + expressionText.get());
        }
        if (values.get(0) instanceof Double dividend) {
            // In floating point, only "//" has a fallback.
            return dividend / (Double) values.get(1);
        }
        BigInteger result = bigIntegerOperation.apply(
                NumericTypes.toUnscaled(values.get(0)), NumericTypes.toUnscaled(values.get(1)));
        if (!NumericTypes.fits(result, call.type())) {
            throw SheafException.data("overflow: " + expressionText.get() + " is out of range for " + call.type()
                    + ". Cast an operand to a wider type");
        }
        return call.type().layout() == PhysicalType.I128 ? result : (Object) result.longValue();
    }
}
