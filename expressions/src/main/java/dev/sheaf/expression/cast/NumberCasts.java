package dev.sheaf.expression.cast;

import dev.sheaf.columnar.Column;
import dev.sheaf.columnar.Columns;
import dev.sheaf.columnar.error.SheafException;
import dev.sheaf.columnar.jit.NoInline;
import dev.sheaf.columnar.memory.ArenaAllocator;
import dev.sheaf.columnar.memory.Memory;
import dev.sheaf.columnar.type.Int128;
import dev.sheaf.columnar.type.NumericTypes;
import dev.sheaf.columnar.type.PhysicalType;
import dev.sheaf.columnar.type.Type;
import dev.sheaf.columnar.type.ValueFormatter;
import dev.sheaf.expression.Kernel;
import dev.sheaf.expression.kernel.BoxedKernel;
import dev.sheaf.expression.kernel.PrimitiveKernel;
import java.math.BigDecimal;
import java.util.function.LongBinaryOperator;

/** Casts between numeric types and BOOLEAN. */
final class NumberCasts {
    private static final int FLOAT_EXPONENT_MASK = 0x7F80_0000;

    private NumberCasts() {}

    /** @param fallback converts the rows that 64-bit arithmetic cannot, or raises their error */
    static Kernel createKernel(Type from, Type to, BoxedKernel fallback) {
        int scaleDifference = NumericTypes.getScale(to) - NumericTypes.getScale(from);
        if (Math.abs(scaleDifference) > Type.Decimal.MAX_LONG_PRECISION) {
            return fallback;
        }
        if (to == Type.Primitive.DOUBLE && from.layout() == PhysicalType.I128 && scaleDifference == 0) {
            return (arguments, rowCount, validityAddress, arena) -> new Column.Flat(
                    PhysicalType.F64,
                    convertToDoubles(
                            Columns.flatten(arguments.getFirst(), rowCount, arena)
                                    .valuesAddress(),
                            rowCount,
                            arena),
                    validityAddress);
        }
        PrimitiveKernel kernel = new PrimitiveKernel(
                to, getOperation(from, to, scaleDifference), Math.powExact(10L, Math.abs(scaleDifference)), fallback);
        if (from == Type.Primitive.DOUBLE && to == Type.Primitive.FLOAT) {
            return checkFloatRange(kernel, fallback);
        }
        return NumericTypes.isExact(from) && scaleDifference >= 0 ? kernel.withInt128Operator("*", to) : kernel;
    }

    @NoInline
    private static long convertToDoubles(long integersAddress, int count, ArenaAllocator arena) {
        long doublesAddress = arena.allocate(8L * count);
        for (int i = 0; i < count; i++) {
            Memory.setDouble(
                    doublesAddress, i, toDouble(Int128.getLow(integersAddress, i), Int128.getHigh(integersAddress, i)));
        }
        return doublesAddress;
    }

    /** The double nearest to a 128-bit integer. Its top 62 bits are rounded to odd, so that only the conversion rounds. */
    private static double toDouble(long low, long high) {
        if (high == low >> 63) {
            return (double) low;
        }
        int shift = Long.SIZE + 2 - Long.numberOfLeadingZeros(high ^ high >> 63);
        long top = shift >= Long.SIZE ? high >> shift : high << -shift | low >>> shift;
        boolean isInexact = shift >= Long.SIZE ? (low | (high & ~(-1L << shift))) != 0 : low << -shift != 0;
        return Math.scalb((double) (top | (isInexact ? 1 : 0)), shift);
    }

    /** Keeps the conversion loop free of branches: only a batch with an infinite or NaN result is converted again. */
    private static Kernel checkFloatRange(Kernel unchecked, BoxedKernel fallback) {
        Kernel checked = new PrimitiveKernel(Type.Primitive.FLOAT, NumberCasts::requireFloatRange, 0, fallback);
        return (arguments, rowCount, validityAddress, arena) -> {
            Column result = unchecked.apply(arguments, rowCount, validityAddress, arena);
            return areFinite(result.base().valuesAddress(), rowCount)
                    ? result
                    : checked.apply(arguments, rowCount, validityAddress, arena);
        };
    }

    private static boolean areFinite(long floatsAddress, int count) {
        int carries = 0;
        for (int i = 0; i < count; i++) {
            // Incrementing the largest exponent carries into the sign bit.
            carries |=
                    (Memory.getInt(floatsAddress, i) & FLOAT_EXPONENT_MASK) + Integer.lowestOneBit(FLOAT_EXPONENT_MASK);
        }
        return carries >= 0;
    }

    /** An operation on the value and the power of ten between the two scales. */
    private static LongBinaryOperator getOperation(Type from, Type to, int scaleDifference) {
        if (to == Type.Primitive.BOOLEAN) {
            return from.layout().isFloat()
                    ? (bits, _) -> Long.signum(bits << 1) & 1
                    : (value, _) -> Long.signum(value) & 1;
        }
        if (from.layout().isFloat()) {
            return to.layout().isFloat()
                    ? (bits, _) -> bits
                    : to instanceof Type.Decimal
                            ? (bits, scaleFactor) -> Casts.toLong(
                                    Casts.roundHalfUp(Double.longBitsToDouble(bits) * (double) scaleFactor))
                            : (bits, _) -> Casts.toLong(Math.rint(Double.longBitsToDouble(bits)));
        }
        if (to == Type.Primitive.FLOAT && scaleDifference == 0) {
            // Going through a double would round twice.
            return (value, _) -> Double.doubleToRawLongBits((float) value);
        }
        if (to.layout().isFloat()) {
            return scaleDifference == 0
                    ? (value, _) -> Double.doubleToRawLongBits((double) value)
                    : (value, scaleFactor) -> Double.doubleToRawLongBits((double) value / (double) scaleFactor);
        }
        return scaleDifference == 0
                ? (value, _) -> value
                : scaleDifference > 0 ? Math::multiplyExact : Casts::divideHalfUp;
    }

    private static long requireFloatRange(long bits, long unused) {
        if (overflowsFloat(Double.longBitsToDouble(bits))) {
            throw new ArithmeticException();
        }
        return bits;
    }

    private static boolean overflowsFloat(double value) {
        return Float.isInfinite((float) value) && Double.isFinite(value);
    }

    static Object convert(Object value, Type from, Type to) {
        if (value instanceof Double doubleValue
                && (NumericTypes.isExact(to)
                        ? Double.isNaN(doubleValue) || Math.abs(doubleValue) >= getMagnitudeLimit(to)
                        : to == Type.Primitive.FLOAT && overflowsFloat(doubleValue))) {
            throw SheafException.data(ValueFormatter.format(from, value) + " is out of range for " + to);
        }
        if (NumericTypes.isExact(to) && value instanceof Double doubleValue) {
            boolean keepsFraction = to instanceof Type.Decimal && doubleValue != Math.rint(doubleValue);
            return NumericTypes.toPhysicalValue(
                    keepsFraction ? BigDecimal.valueOf(doubleValue) : new BigDecimal(Math.rint(doubleValue)), to);
        }
        if (NumericTypes.isExact(to)) {
            return NumericTypes.toPhysicalValue(NumericTypes.toBigDecimal(from, value), to);
        }
        if (to == Type.Primitive.FLOAT && NumericTypes.isInteger(from)) {
            return (double) NumericTypes.toUnscaled(value).floatValue();
        }
        double doubleValue = value instanceof Double boxedDouble
                ? boxedDouble
                : NumericTypes.toBigDecimal(from, value).doubleValue();
        return to == Type.Primitive.BOOLEAN
                ? (Object) (doubleValue != 0)
                : (Object) (to == Type.Primitive.FLOAT ? (float) doubleValue : doubleValue);
    }

    /** No double of this magnitude converts to the exact type, even if it lies just below the power of ten that it denotes. */
    private static double getMagnitudeLimit(Type type) {
        return type instanceof Type.Decimal(int precision, int scale)
                ? BigDecimal.TEN.pow(precision - scale).doubleValue()
                : 0x1p127;
    }
}
