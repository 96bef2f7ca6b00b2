package dev.sheaf.connector.delta;

import dev.sheaf.columnar.error.SheafException;
import dev.sheaf.columnar.geometry.CoordinateSystems;
import dev.sheaf.columnar.type.Type;
import dev.sheaf.connector.file.lakehouse.MappedField;
import dev.sheaf.filesystem.CorruptFileException;
import io.delta.kernel.internal.util.ColumnMapping;
import io.delta.kernel.types.ArrayType;
import io.delta.kernel.types.BinaryType;
import io.delta.kernel.types.BooleanType;
import io.delta.kernel.types.ByteType;
import io.delta.kernel.types.DataType;
import io.delta.kernel.types.DateType;
import io.delta.kernel.types.DecimalType;
import io.delta.kernel.types.DoubleType;
import io.delta.kernel.types.FloatType;
import io.delta.kernel.types.GeographyType;
import io.delta.kernel.types.GeometryType;
import io.delta.kernel.types.IntegerType;
import io.delta.kernel.types.LongType;
import io.delta.kernel.types.MapType;
import io.delta.kernel.types.ShortType;
import io.delta.kernel.types.StringType;
import io.delta.kernel.types.StructField;
import io.delta.kernel.types.StructType;
import io.delta.kernel.types.TimestampNTZType;
import io.delta.kernel.types.TimestampType;
import io.delta.kernel.types.VariantType;
import io.delta.kernel.types.VoidType;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Converts between fields and Delta Kernel's schemas. */
final class DeltaSchema {
    private static final Map<DataType, Type> SCALAR_TYPES = Map.ofEntries(
            Map.entry(VoidType.VOID, Type.Primitive.NULL),
            Map.entry(BooleanType.BOOLEAN, Type.Primitive.BOOLEAN),
            Map.entry(ByteType.BYTE, Type.Primitive.TINYINT),
            Map.entry(ShortType.SHORT, Type.Primitive.SMALLINT),
            Map.entry(IntegerType.INTEGER, Type.Primitive.INTEGER),
            Map.entry(LongType.LONG, Type.Primitive.BIGINT),
            Map.entry(FloatType.FLOAT, Type.Primitive.FLOAT),
            Map.entry(DoubleType.DOUBLE, Type.Primitive.DOUBLE),
            Map.entry(DateType.DATE, Type.Primitive.DATE),
            Map.entry(TimestampType.TIMESTAMP, Type.Primitive.TIMESTAMPTZ),
            Map.entry(TimestampNTZType.TIMESTAMP_NTZ, Type.Primitive.TIMESTAMP),
            Map.entry(VariantType.VARIANT, new Type.VariantType()),
            Map.entry(StringType.STRING, Type.Primitive.VARCHAR),
            Map.entry(BinaryType.BINARY, Type.Primitive.BLOB));

    /** The types that Delta lacks, and that are stored as another. The cast keeps a value or fails. */
    private static final Map<Type, DataType> SUBSTITUTES = Map.of(
            Type.Primitive.NULL, IntegerType.INTEGER,
            Type.Primitive.UTINYINT, ShortType.SHORT,
            Type.Primitive.USMALLINT, IntegerType.INTEGER,
            Type.Primitive.UINTEGER, LongType.LONG,
            Type.Primitive.UBIGINT, new DecimalType(20, 0),
            Type.Primitive.HUGEINT, new DecimalType(38, 0),
            Type.Primitive.TIMESTAMP_S, TimestampNTZType.TIMESTAMP_NTZ,
            Type.Primitive.TIMESTAMP_MS, TimestampNTZType.TIMESTAMP_NTZ,
            Type.Primitive.UUID, StringType.STRING,
            Type.Primitive.JSON, StringType.STRING);

    private DeltaSchema() {}

    /** @param usesMapping whether the fields have ids and physical names */
    static List<MappedField> toFields(StructType struct, boolean usesMapping) {
        CorruptFileException.require(struct.length() > 0, "its schema has a struct without fields");
        List<MappedField> fields = new ArrayList<>();
        for (StructField field : struct.fields()) {
            MappedField value =
                    toField(field.getName(), field.getDataType(), field.isNullable(), field.getName(), usesMapping);
            if (usesMapping) {
                for (String key :
                        List.of(ColumnMapping.COLUMN_MAPPING_PHYSICAL_NAME_KEY, ColumnMapping.COLUMN_MAPPING_ID_KEY)) {
                    CorruptFileException.require(
                            field.getMetadata().contains(key),
                            "it has column mapping, but the field \"" + field.getName() + "\" has no " + key);
                }
                value = new MappedField(
                        value.name(),
                        ColumnMapping.getPhysicalName(field),
                        ColumnMapping.getColumnId(field),
                        value.type(),
                        value.required(),
                        value.children(),
                        null);
            }
            fields.add(value);
        }
        return List.copyOf(fields);
    }

    private static MappedField toField(
            String name, DataType dataType, boolean isNullable, String columnName, boolean usesMapping) {
        List<MappedField> children = switch (dataType) {
            case StructType struct -> toFields(struct, usesMapping);
            case ArrayType array ->
                List.of(toField("element", array.getElementType(), array.containsNull(), columnName, usesMapping));
            case MapType map ->
                List.of(
                        toField("key", map.getKeyType(), false, columnName, usesMapping),
                        toField("value", map.getValueType(), map.isValueContainsNull(), columnName, usesMapping));
            default -> List.of();
        };
        Type type = switch (dataType) {
            case StructType _ -> new Type.Struct(MappedField.toFields(children));
            case ArrayType _ -> new Type.ListType(children.getFirst().type());
            case MapType _ ->
                new Type.MapType(children.getFirst().type(), children.getLast().type());
            case GeometryType geometry -> new Type.GeometryType(false, geometry.getCRS());
            case GeographyType geography
            when geography.getAlgorithm().equals(GeographyType.DEFAULT_ALGORITHM) ->
                new Type.GeometryType(true, geography.getCRS());
            case DecimalType decimal -> new Type.Decimal(decimal.getPrecision(), decimal.getScale());
            default ->
                SCALAR_TYPES.entrySet().stream()
                        .filter(entry -> entry.getKey().equals(dataType))
                        .map(Map.Entry::getValue)
                        .findAny()
                        .orElseThrow(() ->
                                SheafException.unsupported("the type " + dataType + " of \"" + columnName + "\""));
        };
        return new MappedField(name, name, MappedField.NO_ID, type, !isNullable, children, null);
    }

    /** Nested values are nullable. */
    static DataType toDataType(Type type, String columnName) {
        return switch (type) {
            case Type.Struct struct
            when !struct.isRow() ->
                new StructType(struct.fields().stream()
                        .map(field -> new StructField(field.name(), toDataType(field.type(), columnName), true))
                        .toList());
            case Type.ListType _, Type.FixedSizeArray _ ->
                new ArrayType(toDataType(type.children().getFirst(), columnName), true);
            case Type.MapType(Type key, Type value) ->
                new MapType(toDataType(key, columnName), toDataType(value, columnName), true);
            case Type.Decimal(int precision, int scale) -> new DecimalType(precision, scale);
            case Type.GeometryType(boolean isGeography, String crs) -> {
                String identifier = crs == null ? CoordinateSystems.DEFAULT : CoordinateSystems.getIdentifier(crs);
                yield KernelErrors.<DataType>validateMetadata(
                        () -> isGeography ? GeographyType.ofCRS(identifier) : GeometryType.ofCRS(identifier));
            }
            case Type.EnumType _ -> StringType.STRING;
            default ->
                Optional.ofNullable(SUBSTITUTES.get(type))
                        .or(() -> SCALAR_TYPES.entrySet().stream()
                                .filter(entry -> entry.getValue().equals(type))
                                .map(Map.Entry::getKey)
                                .findAny())
                        .orElseThrow(() -> SheafException.unsupported(
                                "the type " + type + " of \"" + columnName + "\" in a Delta table"));
        };
    }
}
