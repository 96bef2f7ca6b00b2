package dev.sheaf.columnar.type;

import dev.sheaf.columnar.error.SheafException;
import dev.sheaf.columnar.memory.Memory;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.math.RoundingMode;
import java.util.List;
import java.util.stream.IntStream;

/** Properties of the exact numeric types: each is a range of integers with a scale. */
public final class NumericTypes {
    /** The integer types, each before any that can hold it. */
    public static final List<Type.Primitive> INTEGERS = List.of(
            Type.Primitive.TINYINT,
            Type.Primitive.UTINYINT,
            Type.Primitive.SMALLINT,
            Type.Primitive.USMALLINT,
            Type.Primitive.INTEGER,
            Type.Primitive.UINTEGER,
            Type.Primitive.BIGINT,
            Type.Primitive.UBIGINT,
            Type.Primitive.HUGEINT);

    private static final List<BigInteger> MAX_UNSCALED_BY_PRECISION = IntStream.rangeClosed(
                    0, Type.Decimal.MAX_PRECISION)
            .mapToObj(digits -> BigInteger.TEN.pow(digits).subtract(BigInteger.ONE))
            .toList();

    /** For each number of bits, the largest value that they hold. */
    private static final List<BigInteger> MAX_UNSIGNED_BY_BIT_WIDTH = IntStream.range(0, 128)
            .mapToObj(bits -> BigInteger.ONE.shiftLeft(bits).subtract(BigInteger.ONE))
            .toList();

    private NumericTypes() {}

    public static boolean isInteger(Type type) {
        return INTEGERS.contains(type);
    }

    public static boolean isExact(Type type) {
        return type instanceof Type.Decimal || isInteger(type);
    }

    public static boolean isNumeric(Type type) {
        return isExact(type) || type.layout().isFloat();
    }

    public static boolean isUnsigned(Type type) {
        return INTEGERS.indexOf(type) % 2 == 1;
    }

    public static int getScale(Type type) {
        return type instanceof Type.Decimal decimal ? decimal.scale() : 0;
    }

    /** The maximum unscaled value of a type whose physical type is an integer. */
    public static BigInteger getMaxValue(Type type) {
        int bits = Byte.SIZE * type.layout().getWidth();
        return type instanceof Type.Decimal decimal
                ? MAX_UNSCALED_BY_PRECISION.get(decimal.precision())
                : MAX_UNSIGNED_BY_BIT_WIDTH.get(isUnsigned(type) ? bits / 2 : bits - 1);
    }

    public static BigInteger getMinValue(Type type) {
        return isUnsigned(type)
                ? BigInteger.ZERO
                : type instanceof Type.Decimal
                        ? getMaxValue(type).negate()
                        : getMaxValue(type).not();
    }

    public static boolean fits(BigInteger unscaledValue, Type type) {
        return unscaledValue.compareTo(getMinValue(type)) >= 0 && unscaledValue.compareTo(getMaxValue(type)) <= 0;
    }

    /** The narrowest decimal for the values of an exact type. */
    public static Type.Decimal asDecimal(Type type) {
        return type instanceof Type.Decimal decimal
                ? decimal
                : new Type.Decimal(Math.min(getMaxValue(type).toString().length(), Type.Decimal.MAX_PRECISION), 0);
    }

    /** The unscaled value of an exact type, or a boolean as 0 or 1. */
    public static BigInteger toUnscaled(Object value) {
        return switch (value) {
            case Boolean booleanValue -> booleanValue ? BigInteger.ONE : BigInteger.ZERO;
            case Long longValue -> BigInteger.valueOf(longValue);
            default -> (BigInteger) value;
        };
    }

    public static BigDecimal toBigDecimal(Type type, Object value) {
        return new BigDecimal(toUnscaled(value), getScale(type));
    }

    /** A long that sorts as the double does, with NaN last. -0.0 comes before 0.0, unless 0.0 is added first. */
    public static long toSortableLong(double value) {
        long bits = Double.doubleToLongBits(value);
        return bits ^ (bits >> 63 >>> 1);
    }

    /**
     * A long that sorts as a value of up to 8 bytes does in SQL. With a constant layout and width, the branches are
     * constant-folded.
     */
    public static long toSortableLong(PhysicalType layout, int width, long valuesAddress, int row) {
        if (layout == PhysicalType.F64 || layout == PhysicalType.F32) {
            return toSortableLong((layout == PhysicalType.F64
                            ? Memory.getDouble(valuesAddress, row)
                            : Memory.getFloat(valuesAddress, row))
                    + 0.0);
        }
        return layout == PhysicalType.BIT
                ? Memory.getLong(valuesAddress, row >>> 6) >>> row & 1
                : Memory.getInteger(valuesAddress, row, width);
    }

    public static double fromSortableLong(long sortableBits) {
        return Double.longBitsToDouble(sortableBits ^ (sortableBits >> 63 >>> 1));
    }

    /**
     * The physical value of {@code number} in {@code type}, with ties rounded away from zero. Throws if it is out of
     * range.
     */
    public static Object toPhysicalValue(BigDecimal number, Type type) {
        boolean overflows =
                number.signum() != 0 && (long) number.precision() - number.scale() > 2 * Type.Decimal.MAX_PRECISION;
        boolean roundsToZero =
                number.signum() == 0 || (long) number.scale() - number.precision() > 2 * Type.Decimal.MAX_PRECISION;
        BigInteger unscaledValue = overflows || roundsToZero
                ? BigInteger.ZERO
                : number.setScale(getScale(type), RoundingMode.HALF_UP).unscaledValue();
        if (overflows || !fits(unscaledValue, type)) {
            throw SheafException.data(number + " is out of range for " + type);
        }
        return type.layout() == PhysicalType.I128 ? unscaledValue : (Object) unscaledValue.longValue();
    }
}
