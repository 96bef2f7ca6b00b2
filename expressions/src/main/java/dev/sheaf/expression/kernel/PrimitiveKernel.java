package dev.sheaf.expression.kernel;

import dev.sheaf.columnar.Column;
import dev.sheaf.columnar.error.SheafException;
import dev.sheaf.columnar.jit.KernelSpecializer;
import dev.sheaf.columnar.memory.ArenaAllocator;
import dev.sheaf.columnar.memory.Memory;
import dev.sheaf.columnar.type.NumericTypes;
import dev.sheaf.columnar.type.PhysicalType;
import dev.sheaf.columnar.type.Type;
import dev.sheaf.expression.Expr;
import dev.sheaf.expression.Kernel;
import dev.sheaf.expression.Symbol;
import dev.sheaf.expression.time.TemporalTypes;
import java.lang.invoke.MethodHandles;
import java.util.List;
import java.util.function.DoubleBinaryOperator;
import java.util.function.Function;
import java.util.function.LongBinaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * A function of one or two values that each fit in a 64-bit word; a double is passed as its raw bits. The loop is
 * specialized with the operation as a constant, so a lambda is as fast as a dedicated loop.
 *
 * <p>At a row that does not fit in a word, or whose result is out of range, {@link Int128Arithmetic} continues if it
 * applies. Otherwise the boxed fallback evaluates a few rows, and produces the 128-bit result or the error.
 */
public final class PrimitiveKernel implements Kernel {
    private static final KernelSpecializer<PrimitiveSpecification, PrimitiveLoop> LOOPS = createSpecializer();

    private static final int FALLBACK_ROW_COUNT = 32;

    /** The cache key of a loop. {@code operation} must be equal across calls, as a non-capturing lambda is. */
    record PrimitiveSpecification(
            PhysicalType leftType,
            boolean leftConstant,
            PhysicalType rightType,
            boolean rightConstant,
            PhysicalType resultPhysicalType,
            boolean nullable,
            LongBinaryOperator operation) {}

    interface PrimitiveLoop {
        /** Returns the first row that needs the fallback, or {@code to}. */
        int run(
                long leftAddress,
                long rightAddress,
                long outputAddress,
                int from,
                int to,
                long validityAddress,
                long min,
                long max);
    }

    /** An operation on doubles. */
    public record DoubleOperation(DoubleBinaryOperator operation) implements LongBinaryOperator {
        @Override
        public long applyAsLong(long left, long right) {
            return Double.doubleToRawLongBits(
                    operation.applyAsDouble(Double.longBitsToDouble(left), Double.longBitsToDouble(right)));
        }
    }

    private final KernelSpecializer<PrimitiveSpecification, PrimitiveLoop> specializer;
    private final PhysicalType resultPhysicalType;
    private final LongBinaryOperator operation;
    private final long parameter;
    private final BoxedKernel fallback;
    private long min;
    private long max;
    private @Nullable Int128Arithmetic int128Arithmetic;

    /** Whether {@link #int128Arithmetic} has been needed. If so, the 64-bit loop is skipped. */
    private boolean usesInt128;

    /** @param parameter the right operand of a unary function */
    public PrimitiveKernel(Type resultType, LongBinaryOperator operation, long parameter, BoxedKernel fallback) {
        this(resultType, operation, parameter, fallback, LOOPS);
    }

    public PrimitiveKernel(
            Type resultType,
            LongBinaryOperator operation,
            long parameter,
            BoxedKernel fallback,
            KernelSpecializer<PrimitiveSpecification, PrimitiveLoop> specializer) {
        this.specializer = specializer;
        this.resultPhysicalType = resultType.layout();
        this.operation = operation;
        this.parameter = parameter;
        this.fallback = fallback;
        boolean bounded = this.resultPhysicalType.fitsLong();
        min = bounded || NumericTypes.isUnsigned(resultType)
                ? NumericTypes.getMinValue(resultType).longValue()
                : Long.MIN_VALUE;
        max = bounded ? NumericTypes.getMaxValue(resultType).longValue() : Long.MAX_VALUE;
    }

    /**
     * Declares that the operation is {@code operator}, which enables the 128-bit path. A unary call uses
     * {@code parameter} as its right operand.
     */
    public PrimitiveKernel withInt128Operator(String operator, Type type) {
        int128Arithmetic = Int128Arithmetic.of(operator, type);
        return this;
    }

    /** Narrows the result range to the finite values of a date or timestamp type. */
    public PrimitiveKernel excludeInfinity(Type resultType) {
        max = TemporalTypes.getInfinity(resultType) - 1;
        min = -max;
        return this;
    }

    public static KernelSpecializer<PrimitiveSpecification, PrimitiveLoop> createSpecializer() {
        return new KernelSpecializer<>(MethodHandles.lookup(), PrimitiveLoop.class, PrimitiveKernelTemplate.class);
    }

    /** Returns a kernel factory for {@code operation}. A result that is out of range is an error. */
    public static Function<Expr.Call, Kernel> of(LongBinaryOperator operation) {
        return call -> createKernel(call, operation);
    }

    /** Like {@link #of}. A date or timestamp result that reaches an infinite value is also an error. */
    public static Function<Expr.Call, Kernel> ofFinite(LongBinaryOperator operation) {
        return call -> createKernel(call, operation).excludeInfinity(call.type());
    }

    private static PrimitiveKernel createKernel(Expr.Call call, LongBinaryOperator operation) {
        return new PrimitiveKernel(
                call.type(), operation, 0, new BoxedKernel(Symbol.getTypes(call.arguments()), call.type(), false, _ -> {
                    throw SheafException.data(
                            "the result of " + call.function().name() + " is out of range for " + call.type());
                }));
    }

    @Override
    public Column apply(List<Column> arguments, int rowCount, long validityAddress, ArenaAllocator arena) {
        return computeRemainingRows(
                arguments,
                arena.allocate(resultPhysicalType.getByteCount(rowCount)),
                0,
                rowCount,
                validityAddress,
                arena);
    }

    /** Computes the rows starting at {@code from} into {@code valuesAddress}. */
    public Column computeRemainingRows(
            List<Column> arguments,
            long valuesAddress,
            int from,
            int rowCount,
            long validityAddress,
            ArenaAllocator arena) {
        Column left = arguments.getFirst();
        Column right = arguments.size() > 1 ? arguments.get(1) : createParameterColumn(arena);
        PrimitiveSpecification specification = new PrimitiveSpecification(
                left.layout(),
                left instanceof Column.Constant,
                right.layout(),
                right instanceof Column.Constant,
                resultPhysicalType,
                validityAddress != 0,
                operation);
        PrimitiveLoop loop = specializer.get(specification);
        long resultValidityAddress = validityAddress;
        for (int row = from; row < rowCount; ) {
            row = usesInt128
                    ? row
                    : loop.run(
                            left.base().valuesAddress(),
                            right.base().valuesAddress(),
                            valuesAddress,
                            row,
                            rowCount,
                            validityAddress,
                            min,
                            max);
            if (int128Arithmetic != null && row < rowCount) {
                usesInt128 = true;
                row = int128Arithmetic.run(left, right, valuesAddress, row, rowCount, validityAddress);
            }
            for (int end = Math.min(row + FALLBACK_ROW_COUNT, rowCount); row < end; row++) {
                resultValidityAddress = fallback.computeRow(
                        arguments, row, valuesAddress, rowCount, validityAddress, resultValidityAddress, arena);
            }
        }
        return new Column.Flat(resultPhysicalType, valuesAddress, resultValidityAddress);
    }

    private Column createParameterColumn(ArenaAllocator arena) {
        long parameterAddress = arena.allocate(8);
        Memory.setLong(parameterAddress, 0, parameter);
        return new Column.Constant(new Column.Flat(PhysicalType.I64, parameterAddress, 0));
    }
}
