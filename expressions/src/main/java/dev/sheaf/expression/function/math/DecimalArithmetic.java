package dev.sheaf.expression.function.math;

import dev.sheaf.columnar.type.NumericTypes;
import dev.sheaf.columnar.type.Type;
import dev.sheaf.expression.ArithmeticOperator;
import dev.sheaf.expression.Expr;
import dev.sheaf.expression.Kernel;
import dev.sheaf.expression.ScalarFunction;
import dev.sheaf.expression.cast.TypeCoercion;
import dev.sheaf.expression.kernel.BoxedKernel;
import dev.sheaf.expression.kernel.BuiltinScalarFunction;
import dev.sheaf.expression.kernel.FunctionProperties;
import dev.sheaf.expression.kernel.PrimitiveKernel;
import java.math.RoundingMode;
import java.util.List;
import java.util.function.LongBinaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * Decimal arithmetic with a caller-specified result type, for host engines whose precision rules differ from DuckDB's.
 * The exact result is rounded half away from zero; a result that is out of range is an error.
 */
public final class DecimalArithmetic {
    private DecimalArithmetic() {}

    /** An operator whose operands' types prove that it cannot overflow. */
    private record NonOverflowingOperator(ScalarFunction function) implements ScalarFunction {
        @Override
        public String name() {
            return function.name();
        }

        @Override
        public Kernel createKernel(Expr.Call call) {
            return function.createKernel(call);
        }

        @Override
        public boolean canFail() {
            return false;
        }

        @Override
        public @Nullable ArithmeticOperator getOperator() {
            return function.getOperator();
        }
    }

    private record ScaledDivision(int scaleShift) implements LongBinaryOperator {
        @Override
        public long applyAsLong(long dividend, long divisor) {
            long scaled = Math.multiplyExact(dividend, Math.powExact(10L, scaleShift));
            long remainder = Math.abs(scaled % divisor);
            return Math.divideExact(scaled, divisor)
                    + (remainder >= Math.absExact(divisor) - remainder
                            ? Long.signum(scaled) * Long.signum(divisor)
                            : 0);
        }
    }

    /** {@code +}, {@code -} or {@code *} of two decimals, or null if the exact result has too many decimal places. */
    public static @Nullable Expr bindOperator(String operator, Expr left, Expr right, Type.Decimal result) {
        Type.Decimal a = (Type.Decimal) left.type();
        Type.Decimal b = (Type.Decimal) right.type();
        boolean isProduct = operator.equals("*");
        int scale = isProduct ? a.scale() + b.scale() : Math.max(a.scale(), b.scale());
        int precision = isProduct
                ? a.precision() + b.precision()
                : Math.max(a.precision() - a.scale(), b.precision() - b.scale()) + scale + 1;
        if (scale > Type.Decimal.MAX_PRECISION) {
            return null;
        }
        Type exactType = new Type.Decimal(Math.min(precision, Type.Decimal.MAX_PRECISION), scale);
        ScalarFunction function = ((Expr.Call)
                        (isProduct ? Arithmetic.MULTIPLY : operator.equals("+") ? Arithmetic.ADD : Arithmetic.SUBTRACT)
                                .bindCall(List.of(left, right)))
                .function();
        return TypeCoercion.cast(
                new Expr.Call(
                        precision <= Type.Decimal.MAX_PRECISION ? new NonOverflowingOperator(function) : function,
                        isProduct
                                ? List.of(left, right)
                                : List.of(TypeCoercion.cast(left, exactType), TypeCoercion.cast(right, exactType)),
                        exactType),
                result);
    }

    /** Division by zero is an error. */
    public static Expr bindDivide(Expr dividend, Expr divisor, Type.Decimal result) {
        BoxedKernel fallback = new BoxedKernel(
                List.of(dividend.type(), divisor.type()),
                result,
                false,
                values -> NumericTypes.toPhysicalValue(
                        NumericTypes.toBigDecimal(dividend.type(), values.get(0))
                                .divide(
                                        NumericTypes.toBigDecimal(divisor.type(), values.get(1)),
                                        result.scale(),
                                        RoundingMode.HALF_UP),
                        result));
        int scaleShift =
                result.scale() + NumericTypes.getScale(divisor.type()) - NumericTypes.getScale(dividend.type());
        return BuiltinScalarFunction.createCall(
                "decimal_divide",
                FunctionProperties.FALLIBLE,
                List.of(dividend, divisor),
                result,
                _ -> scaleShift < 0 || scaleShift > Type.Decimal.MAX_LONG_PRECISION
                        ? fallback
                        : new PrimitiveKernel(result, new ScaledDivision(scaleShift), 0, fallback));
    }
}
