package dev.sheaf.expression.cast;

import dev.sheaf.columnar.error.SheafException;
import dev.sheaf.columnar.type.ByteString;
import dev.sheaf.columnar.type.GeometryValues;
import dev.sheaf.columnar.type.NumericTypes;
import dev.sheaf.columnar.type.Type;
import dev.sheaf.expression.Comparison;
import dev.sheaf.expression.Expr;
import dev.sheaf.expression.time.TemporalTypes;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** DuckDB's implicit cast rules. */
public final class TypeCoercion {
    private TypeCoercion() {}

    public static Expr cast(Expr value, Type type) {
        return cast(value, type, false);
    }

    public static Expr cast(Expr value, Type type, boolean lenient) {
        if (value.type().equals(type)) {
            return value;
        }
        if (value instanceof Expr.Call(OversizedInteger _, List<Expr> digits, var _)
                && (lenient || type.isText() || type.layout().isFloat())) {
            return cast(digits.getFirst(), type, lenient);
        }
        if (!Casts.canCast(value.type(), type)) {
            throw SheafException.semantic("cannot convert " + value.type() + " to " + type);
        }
        return new Expr.Cast(value, type, lenient);
    }

    /** Returns a VARIANT as a DOUBLE, for a function of numbers, and any other value unchanged. */
    public static Expr castVariantToDouble(Expr value) {
        return value.type() instanceof Type.VariantType ? cast(value, Type.Primitive.DOUBLE) : value;
    }

    /** The narrowest type that represents all values of both, or null if there is none. */
    public static @Nullable Type findCommonType(Type left, Type right) {
        if (left.equals(right) || left == Type.Primitive.NULL || right == Type.Primitive.NULL) {
            return left == Type.Primitive.NULL ? right : left;
        }
        if (left instanceof Type.VariantType || right instanceof Type.VariantType) {
            return left instanceof Type.VariantType ? left : right;
        }
        if (left == Type.Primitive.JSON || right == Type.Primitive.JSON) {
            return Type.Primitive.JSON;
        }
        if (left.layout().isNested()) {
            return NestedCasts.findCommonType(left, right, TypeCoercion::findCommonType);
        }
        if (left instanceof Type.EnumType || right instanceof Type.EnumType) {
            return isVarcharOrEnum(left) && isVarcharOrEnum(right) ? Type.Primitive.VARCHAR : null;
        }
        if (left instanceof Type.GeometryType leftGeometry && right instanceof Type.GeometryType rightGeometry) {
            return GeometryValues.getCommonType(leftGeometry, rightGeometry);
        }
        if (left.isTimeOfDay() && right.isTimeOfDay()) {
            return left == Type.Primitive.TIME ? right : right == Type.Primitive.TIME ? left : null;
        }
        if (TemporalTypes.isDateOrTimestamp(left) && TemporalTypes.isDateOrTimestamp(right)) {
            Type finer = left == Type.Primitive.DATE
                            || (right != Type.Primitive.DATE && right.getFractionDigits() > left.getFractionDigits())
                    ? right
                    : left;
            if (!left.isInstant() && !right.isInstant()) {
                return finer;
            }
            return finer.getFractionDigits() == 9 ? Type.Primitive.TIMESTAMPTZ_NS : Type.Primitive.TIMESTAMPTZ;
        }
        if (left == Type.Primitive.BOOLEAN || right == Type.Primitive.BOOLEAN) {
            return NumericTypes.isInteger(left) ? left : NumericTypes.isInteger(right) ? right : null;
        }
        if (!NumericTypes.isNumeric(left) || !NumericTypes.isNumeric(right)) {
            return null;
        }
        if (!NumericTypes.isExact(left) || !NumericTypes.isExact(right)) {
            return left == Type.Primitive.DOUBLE || right == Type.Primitive.DOUBLE
                    ? Type.Primitive.DOUBLE
                    : Type.Primitive.FLOAT;
        }
        if (NumericTypes.isInteger(left) && NumericTypes.isInteger(right)) {
            return NumericTypes.INTEGERS.stream()
                    .filter(type -> containsRange(type, left) && containsRange(type, right))
                    .findFirst()
                    .orElseThrow();
        }
        Type.Decimal a = NumericTypes.asDecimal(left);
        Type.Decimal b = NumericTypes.asDecimal(right);
        int scale = Math.max(a.scale(), b.scale());
        int integerDigits = Math.max(a.precision() - a.scale(), b.precision() - b.scale());
        return new Type.Decimal(Math.min(integerDigits + scale, Type.Decimal.MAX_PRECISION), scale);
    }

    /**
     * The type of a column of a set operation: the common type, if there is one. Otherwise a boolean becomes a number, VARCHAR
     * is parsed as a BLOB, a UUID or a nested type, and any other pair becomes VARCHAR. The same holds for each nested part.
     */
    public static Type findSetOperationType(Type left, Type right) {
        Type type = left.layout().isNested() && right.layout().isNested()
                ? NestedCasts.findCommonType(left, right, TypeCoercion::findSetOperationType)
                : findCommonType(left, right);
        if (type != null) {
            return type;
        }
        return takesPrecedence(left, right) ? left : takesPrecedence(right, left) ? right : Type.Primitive.VARCHAR;
    }

    private static boolean isVarcharOrEnum(Type type) {
        return type == Type.Primitive.VARCHAR || type instanceof Type.EnumType;
    }

    private static boolean takesPrecedence(Type type, Type other) {
        return other == Type.Primitive.BOOLEAN
                ? NumericTypes.isNumeric(type)
                : other == Type.Primitive.VARCHAR
                        && (type == Type.Primitive.BLOB
                                || type == Type.Primitive.UUID
                                || type instanceof Type.GeometryType
                                || type.layout().isNested());
    }

    /**
     * Like {@link #findCommonType(Type, Type)}, for stored data. A FLOAT would round the other type's values, so it becomes a DOUBLE,
     * and VARCHAR need not be valid JSON, so it stays VARCHAR.
     */
    public static @Nullable Type findLosslessCommonType(Type left, Type right) {
        if (left.layout().isNested() && right != Type.Primitive.NULL && !left.equals(right)) {
            return NestedCasts.findCommonType(left, right, TypeCoercion::findLosslessCommonType);
        }
        if (left.isText() && right.isText() && !left.equals(right)) {
            return Type.Primitive.VARCHAR;
        }
        Type commonType = findCommonType(left, right);
        return commonType == Type.Primitive.FLOAT && !left.equals(right) ? Type.Primitive.DOUBLE : commonType;
    }

    private static boolean containsRange(Type outer, Type inner) {
        return NumericTypes.fits(NumericTypes.getMinValue(inner), outer)
                && NumericTypes.fits(NumericTypes.getMaxValue(inner), outer);
    }

    /**
     * The common type of {@code values}. A string literal coerces to any type, and an integer literal to any integer
     * type whose range contains it.
     */
    public static @Nullable Type findCommonType(List<Expr> values) {
        Type type = Type.Primitive.NULL;
        for (Expr value : values.stream()
                .sorted(Comparator.comparingInt(TypeCoercion::getCoercionRank))
                .toList()) {
            type = type == null || isCoercibleLiteral(value, type) ? type : findCommonType(type, value.type());
        }
        return type;
    }

    private static int getCoercionRank(Expr value) {
        return value instanceof Expr.Literal ? (value.type() == Type.Primitive.VARCHAR ? 2 : 1) : 0;
    }

    private static boolean isCoercibleLiteral(Expr value, Type type) {
        return value instanceof Expr.Literal(Type literalType, Object literal)
                && literal != null
                && type != Type.Primitive.NULL
                && ((literalType == Type.Primitive.VARCHAR && !(type instanceof Type.EnumType))
                        || (NumericTypes.isInteger(literalType)
                                && NumericTypes.isInteger(type)
                                && NumericTypes.fits(NumericTypes.toUnscaled(literal), type)));
    }

    /** The values, converted to their common type. */
    public static List<Expr> unify(List<Expr> values) {
        Type type = findCommonType(values);
        if (type == null) {
            String types = values.stream()
                    .map(value -> value.type().toString())
                    .distinct()
                    .collect(Collectors.joining(" and "));
            throw SheafException.semantic("cannot mix " + types + ". Add a cast");
        }
        return castAll(values, type);
    }

    /**
     * The operands of a comparison or of IN, converted to one type. JSON is read as the scalar type that it is compared with,
     * and so is VARCHAR in a test for {@code equality}. A TIMETZ that is compared with a TIME loses its offset.
     */
    public static List<Expr> unifyForComparison(List<Expr> operands, boolean equality) {
        Type type = findCommonType(operands);

        if (type == Type.Primitive.VARCHAR && equality && findEnumOfLabels(operands) instanceof Type enumType) {
            return castAll(operands, enumType);
        }
        if (type == Type.Primitive.TIMETZ
                && operands.stream().anyMatch(operand -> operand.type() == Type.Primitive.TIME)) {
            return castAll(operands, Type.Primitive.TIME);
        }
        if (type == Type.Primitive.JSON || (type == null && equality)) {
            Type other = findCommonType(operands.stream()
                    .filter(operand -> !operand.type().isText())
                    .toList());
            if (other != null
                    && other != Type.Primitive.NULL
                    && (type == null || !other.layout().isNested())) {
                return castAll(operands, other);
            }
        }
        if (type == null && equality) {
            Type fallbackType =
                    operands.stream().map(Expr::type).reduce(Type.Primitive.NULL, TypeCoercion::findSetOperationType);
            if (NumericTypes.isNumeric(fallbackType)) {
                return castAll(operands, fallbackType);
            }
        }
        return unify(operands);
    }

    /** The ENUM type of the first operand if all others are literals with its labels, so that codes can be compared. */
    private static @Nullable Type findEnumOfLabels(List<Expr> operands) {
        return operands.getFirst().type() instanceof Type.EnumType type
                        && operands.stream()
                                .skip(1)
                                .allMatch(operand -> operand instanceof Expr.Literal(var _, ByteString label)
                                        && type.labels().indexOf(label) >= 0)
                ? type
                : null;
    }

    private static List<Expr> castAll(List<Expr> values, Type type) {
        return values.stream().map(value -> cast(value, type)).toList();
    }

    public static Expr bindComparison(Comparison comparison, Expr left, Expr right) {
        List<Expr> operands = unifyForComparison(List.of(left, right), comparison == comparison.flip());
        return new Expr.Compare(comparison, operands.get(0), operands.get(1));
    }

    /** Whether {@code argument} converts to {@code parameter} without an explicit cast. */
    private static boolean isImplicitlyCastable(Type parameter, Type argument) {
        if (parameter instanceof Type.ListType(Type expected)
                && ArrayCasts.toListType(argument) instanceof Type.ListType(Type elementType)) {
            return isImplicitlyCastable(expected, elementType);
        }
        return (parameter == Type.Primitive.VARCHAR && argument == Type.Primitive.JSON)
                || argument instanceof Type.VariantType
                || (parameter == Type.Primitive.TIME && argument == Type.Primitive.TIMETZ)
                || parameter.equals(findCommonType(argument, parameter));
    }

    /** Casts {@code arguments} to the leading {@code parameterTypes}. Returns null if one has no implicit cast. */
    public static @Nullable List<Expr> coerceArguments(List<Expr> arguments, List<Type> parameterTypes) {
        List<Expr> converted = new ArrayList<>();
        for (int i = 0; i < arguments.size(); i++) {
            Expr argument = arguments.get(i);
            if (i == parameterTypes.size()
                    || !(isCoercibleLiteral(argument, parameterTypes.get(i))
                            || isImplicitlyCastable(parameterTypes.get(i), argument.type()))) {
                return null;
            }
            converted.add(cast(argument, parameterTypes.get(i)));
        }
        return converted;
    }
}
