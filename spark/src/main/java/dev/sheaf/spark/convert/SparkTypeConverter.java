package dev.sheaf.spark.convert;

import dev.sheaf.columnar.ScalarValues;
import dev.sheaf.columnar.memory.Allocator;
import dev.sheaf.columnar.memory.MemoryPool;
import dev.sheaf.columnar.type.ByteString;
import dev.sheaf.columnar.type.Field;
import dev.sheaf.columnar.type.NumericTypes;
import dev.sheaf.columnar.type.Type;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.Decimal;
import org.apache.spark.sql.types.DecimalType;
import org.apache.spark.sql.types.MapType;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.types.VariantType;
import org.apache.spark.unsafe.types.UTF8String;
import org.jspecify.annotations.Nullable;

/** Converts Spark types and values to Sheaf's. */
public final class SparkTypeConverter {
    /**
     * The supported types other than decimals. A string type with a collation or a length does not equal
     * {@code StringType}.
     */
    public static final Map<DataType, Type> SIMPLE_TYPES = Map.ofEntries(
            Map.entry(DataTypes.BooleanType, Type.Primitive.BOOLEAN),
            Map.entry(DataTypes.ByteType, Type.Primitive.TINYINT),
            Map.entry(DataTypes.ShortType, Type.Primitive.SMALLINT),
            Map.entry(DataTypes.IntegerType, Type.Primitive.INTEGER),
            Map.entry(DataTypes.LongType, Type.Primitive.BIGINT),
            Map.entry(DataTypes.FloatType, Type.Primitive.FLOAT),
            Map.entry(DataTypes.DoubleType, Type.Primitive.DOUBLE),
            Map.entry(DataTypes.DateType, Type.Primitive.DATE),
            Map.entry(DataTypes.TimestampType, Type.Primitive.TIMESTAMPTZ),
            Map.entry(DataTypes.TimestampNTZType, Type.Primitive.TIMESTAMP),
            Map.entry(DataTypes.StringType, Type.Primitive.VARCHAR),
            Map.entry(DataTypes.BinaryType, Type.Primitive.BLOB));

    /**
     * Spark's variant, as its two byte strings. Sheaf's VARIANT cannot hold it, because there a variant null at the root is
     * SQL's null, and keys have another order. A struct with these fields is not supported, so the type is unambiguous.
     */
    public static final Type.Struct VARIANT = new Type.Struct(List.of(
            new Field("variant:value", Type.Primitive.BLOB), new Field("variant:metadata", Type.Primitive.BLOB)));

    private SparkTypeConverter() {}

    /** Whether {@code type} is a supported type that is not nested. */
    public static boolean isSupported(DataType type) {
        return type instanceof DecimalType decimal
                ? decimal.scale() >= 0 && decimal.precision() > 0
                : SIMPLE_TYPES.containsKey(type);
    }

    public static boolean isNested(DataType type) {
        return type instanceof StructType
                || type instanceof ArrayType
                || type instanceof MapType
                || type instanceof VariantType;
    }

    /** Whether {@link #of(DataType)} accepts {@code type}. */
    public static boolean isConvertible(DataType type) {
        if (!isNested(type)) {
            return isSupported(type);
        }
        return !(type instanceof StructType struct
                        && (struct.isEmpty()
                                || struct.fields()[0]
                                        .name()
                                        .equals(VARIANT.fields().getFirst().name())))
                && getChildTypes(type).stream().allMatch(SparkTypeConverter::isConvertible);
    }

    /** The types of the children of a Spark {@code ColumnVector} of {@code type}. */
    static List<DataType> getChildTypes(DataType type) {
        return switch (type) {
            case StructType struct ->
                Stream.of(struct.fields()).map(StructField::dataType).toList();
            case ArrayType array -> List.of(array.elementType());
            case MapType map -> List.of(map.keyType(), map.valueType());
            case VariantType _ -> List.of(DataTypes.BinaryType, DataTypes.BinaryType);
            default -> List.of();
        };
    }

    /** A struct's field gets a suffix if its name equals an earlier one in any letter case. */
    public static Type of(DataType type) {
        if (!isConvertible(type)) {
            throw new FallbackException("the type " + type.catalogString());
        }
        return convertType(type);
    }

    private static Type convertType(DataType type) {
        return switch (type) {
            case DecimalType decimal -> new Type.Decimal(decimal.precision(), decimal.scale());
            case StructType struct ->
                new Type.Struct(Field.withDistinctNames(Stream.of(struct.fields())
                        .map(field -> new Field(field.name(), convertType(field.dataType())))
                        .toList()));
            case ArrayType array -> new Type.ListType(convertType(array.elementType()));
            case MapType map -> new Type.MapType(convertType(map.keyType()), convertType(map.valueType()));
            case VariantType _ -> VARIANT;
            default -> Objects.requireNonNull(SIMPLE_TYPES.get(type));
        };
    }

    public static List<Type> of(List<? extends Expression> values) {
        return values.stream().map(value -> of(value.dataType())).toList();
    }

    /** Converts a Catalyst value to the representation that {@link ScalarValues} describes. */
    public static @Nullable Object convertValue(@Nullable Object value, Type type) {
        if (value != null && type.layout().isNested()) {
            try (Allocator allocator = MemoryPool.createScratchAllocator()) {
                ColumnBuilder column = new ColumnBuilder(type, 1, allocator.region());
                column.add(new GenericInternalRow(new Object[] {value}), 0);
                return ScalarValues.get(type, column.build(), 0);
            }
        }
        return switch (value) {
            case null -> null;
            case Decimal decimal -> NumericTypes.toPhysicalValue(decimal.toJavaBigDecimal(), type);
            case UTF8String text -> new ByteString(text.getBytes());
            case byte[] bytes -> new ByteString(bytes);
            case Number number when type.layout().isFloat() -> number.doubleValue();
            case Number number -> number.longValue();
            default -> (Boolean) value;
        };
    }
}
