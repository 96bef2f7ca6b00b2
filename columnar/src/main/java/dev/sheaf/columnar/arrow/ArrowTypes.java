package dev.sheaf.columnar.arrow;

import dev.sheaf.columnar.error.SheafException;
import dev.sheaf.columnar.logging.Slf4jFallback;
import dev.sheaf.columnar.type.Field;
import dev.sheaf.columnar.type.NumericTypes;
import dev.sheaf.columnar.type.StructFieldNames;
import dev.sheaf.columnar.type.Type;
import dev.sheaf.columnar.type.WideDecimals;
import dev.sheaf.columnar.variant.column.VariantStorage;
import java.util.List;
import java.util.Objects;
import java.util.UUID;
import org.apache.arrow.vector.types.DateUnit;
import org.apache.arrow.vector.types.FloatingPointPrecision;
import org.apache.arrow.vector.types.IntervalUnit;
import org.apache.arrow.vector.types.TimeUnit;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.FieldType;
import org.apache.arrow.vector.types.pojo.Schema;

/** Converts between Sheaf types and Arrow types. */
public final class ArrowTypes {
    static {
        // Arrow's Field has a logger.
        Slf4jFallback.selectIfNoProvider();
    }

    private ArrowTypes() {}

    public static Schema toArrowSchema(List<Field> fields) {
        return new Schema(fields.stream()
                .map(field -> toArrowField(field.name(), field.type(), true))
                .toList());
    }

    private static org.apache.arrow.vector.types.pojo.Field toArrowField(String name, Type type, boolean nullable) {
        List<org.apache.arrow.vector.types.pojo.Field> children = switch (type) {
            case Type.Struct struct ->
                StructFieldNames.getNamedFields(struct.fields()).stream()
                        .map(field -> toArrowField(field.name(), field.type(), true))
                        .toList();
            case Type.MapType map ->
                List.of(createEntriesField(getEntryType(map).children()));
            case Type.ListType list -> List.of(toArrowField("item", list.element(), true));
            case Type.FixedSizeArray array -> List.of(toArrowField("item", array.element(), true));
            case Type.VariantType _ ->
                List.of(
                        toArrowField(VariantStorage.METADATA, Type.Primitive.BLOB, false),
                        toArrowField(VariantStorage.VALUE, Type.Primitive.BLOB, true));
            case Type.Primitive _, Type.Decimal _, Type.EnumType _, Type.BinaryEncoded _ -> List.of();
        };
        return new org.apache.arrow.vector.types.pojo.Field(
                name, new FieldType(nullable, toArrowType(type), null, ArrowExtension.getMetadata(type)), children);
    }

    /** A map's entries and their keys cannot be null. */
    private static org.apache.arrow.vector.types.pojo.Field createEntriesField(List<Type> keyAndValue) {
        return new org.apache.arrow.vector.types.pojo.Field(
                "entries",
                FieldType.notNullable(ArrowType.Struct.INSTANCE),
                List.of(
                        toArrowField("key", keyAndValue.getFirst(), false),
                        toArrowField("value", keyAndValue.getLast(), true)));
    }

    /** The struct of a map's key and value as it is written. Arrow does not allow the null type for a key. */
    static Type getEntryType(Type.MapType map) {
        return (map.key() == Type.Primitive.NULL ? new Type.MapType(Type.Primitive.INTEGER, map.value()) : map)
                .children()
                .getFirst();
    }

    private static ArrowType toArrowType(Type type) {
        return switch (type) {
            case Type.Primitive primitive -> toArrowPrimitive(primitive);
            case Type.Decimal decimal -> new ArrowType.Decimal(decimal.precision(), decimal.scale(), 128);
            case Type.Struct _, Type.VariantType _ -> ArrowType.Struct.INSTANCE;
            case Type.MapType _ -> new ArrowType.Map(false);
            case Type.ListType _ -> ArrowType.List.INSTANCE;
            case Type.FixedSizeArray array -> new ArrowType.FixedSizeList(array.size());
            case Type.EnumType _ -> ArrowType.Utf8.INSTANCE;
            case Type.GeometryType _ -> ArrowType.Binary.INSTANCE;
        };
    }

    private static ArrowType toArrowPrimitive(Type.Primitive type) {
        return switch (type) {
            case HUGEINT -> toArrowType(NumericTypes.asDecimal(type));
            case BOOLEAN -> ArrowType.Bool.INSTANCE;
            case FLOAT -> new ArrowType.FloatingPoint(FloatingPointPrecision.SINGLE);
            case DOUBLE -> new ArrowType.FloatingPoint(FloatingPointPrecision.DOUBLE);
            case DATE -> new ArrowType.Date(DateUnit.DAY);
            case TIME, TIME_NS -> new ArrowType.Time(getTimeUnit(type), 64);
            case TIMESTAMP, TIMESTAMP_S, TIMESTAMP_MS, TIMESTAMP_NS, TIMESTAMPTZ, TIMESTAMPTZ_NS ->
                new ArrowType.Timestamp(getTimeUnit(type), type.isInstant() ? "UTC" : null);
            case INTERVAL -> new ArrowType.Interval(IntervalUnit.MONTH_DAY_NANO);
            case UUID, TIMETZ -> new ArrowType.FixedSizeBinary(type.layout().getWidth());
            case NULL -> ArrowType.Null.INSTANCE;
            case VARCHAR, JSON -> ArrowType.Utf8.INSTANCE;
            case BLOB -> ArrowType.Binary.INSTANCE;
            case TINYINT, SMALLINT, INTEGER, BIGINT, UTINYINT, USMALLINT, UINTEGER, UBIGINT ->
                new ArrowType.Int(
                        (NumericTypes.isUnsigned(type) ? 4 : 8) * type.layout().getWidth(),
                        !NumericTypes.isUnsigned(type));
        };
    }

    static TimeUnit getTimeUnit(Type type) {
        return TimeUnit.values()[type.getFractionDigits() / 3];
    }

    /** The type of a field's values, without any extension. */
    static ArrowType getStorageType(org.apache.arrow.vector.types.pojo.Field field) {
        return field.getType() instanceof ArrowType.ExtensionType extension ? extension.storageType() : field.getType();
    }

    /**
     * A field that has a dictionary has the type of its entries, as in Arrow's messages. A field without an SQL type is a BLOB
     * that raises an error when it is read, so that the other columns stay readable.
     */
    public static Field toField(org.apache.arrow.vector.types.pojo.Field field) {
        List<Field> children =
                field.getChildren().stream().map(ArrowTypes::toField).toList();
        Type type = ArrowExtension.findType(field.getMetadata(), getStorageType(field));
        if (type == null) {
            type = isSupported(field) ? mapType(getStorageType(field), children) : Type.Primitive.BLOB;
        }
        return new Field(Objects.requireNonNullElse(field.getName(), ""), type);
    }

    /** Whether the field itself has an SQL type, whatever the types of its children. */
    static boolean isSupported(org.apache.arrow.vector.types.pojo.Field field) {
        var children = field.getChildren();
        return switch (getStorageType(field)) {
            case ArrowType.Int integer -> List.of(8, 16, 32, 64).contains(integer.getBitWidth());
            case ArrowType.Time time -> time.getBitWidth() == 32 || time.getBitWidth() == 64;
            case ArrowType.Decimal decimal ->
                List.of(32, 64, 128, 256).contains(decimal.getBitWidth())
                        && decimal.getPrecision() > 0
                        && Math.abs((long) decimal.getScale()) <= WideDecimals.MAX_SCALE;
            case ArrowType.Struct _, ArrowType.Union _ -> !children.isEmpty();
            case ArrowType.List _,
                    ArrowType.LargeList _,
                    ArrowType.FixedSizeList _,
                    ArrowType.ListView _,
                    ArrowType.LargeListView _ -> children.size() == 1;
            case ArrowType.Map _ ->
                children.size() == 1
                        && children.getFirst().getType() instanceof ArrowType.Struct
                        && children.getFirst().getChildren().size() == 2;
            case ArrowType.RunEndEncoded _ ->
                children.size() == 2
                        && children.getFirst().getType() instanceof ArrowType.Int
                        && children.getFirst().getDictionary() == null
                        && isSupported(children.getFirst());
            default -> true;
        };
    }

    private static Type mapType(ArrowType storageType, List<Field> children) {
        return switch (storageType) {
            case ArrowType.Null _ -> Type.Primitive.NULL;
            case ArrowType.Bool _ -> Type.Primitive.BOOLEAN;
            case ArrowType.Int integer ->
                NumericTypes.INTEGERS.get(
                        2 * Integer.numberOfTrailingZeros(integer.getBitWidth() / 8) + (integer.getIsSigned() ? 0 : 1));
            case ArrowType.FloatingPoint floatingPoint ->
                floatingPoint.getPrecision() == FloatingPointPrecision.DOUBLE
                        ? Type.Primitive.DOUBLE
                        : Type.Primitive.FLOAT;
            case ArrowType.Decimal decimal -> WideDecimals.getType(decimal.getPrecision(), decimal.getScale());
            case ArrowType.Utf8 _, ArrowType.LargeUtf8 _, ArrowType.Utf8View _ -> Type.Primitive.VARCHAR;
            case ArrowType.Binary _, ArrowType.LargeBinary _, ArrowType.BinaryView _, ArrowType.FixedSizeBinary _ ->
                Type.Primitive.BLOB;
            case ArrowType.Date _ -> Type.Primitive.DATE;
            case ArrowType.Time time ->
                time.getUnit() == TimeUnit.NANOSECOND ? Type.Primitive.TIME_NS : Type.Primitive.TIME;
            case ArrowType.Timestamp timestamp
            when timestamp.getTimezone() != null ->
                timestamp.getUnit() == TimeUnit.NANOSECOND ? Type.Primitive.TIMESTAMPTZ_NS : Type.Primitive.TIMESTAMPTZ;
            case ArrowType.Timestamp timestamp ->
                switch (timestamp.getUnit()) {
                    case SECOND -> Type.Primitive.TIMESTAMP_S;
                    case MILLISECOND -> Type.Primitive.TIMESTAMP_MS;
                    case MICROSECOND -> Type.Primitive.TIMESTAMP;
                    case NANOSECOND -> Type.Primitive.TIMESTAMP_NS;
                };
            case ArrowType.FixedSizeList list
            when list.getListSize() >= 1 && list.getListSize() <= Type.FixedSizeArray.MAX_SIZE ->
                new Type.FixedSizeArray(children.getFirst().type(), list.getListSize());
            case ArrowType.Duration _, ArrowType.Interval _ -> Type.Primitive.INTERVAL;
            case ArrowType.Struct _, ArrowType.Union _ -> new Type.Struct(StructFieldNames.getNamedFields(children));
            case ArrowType.RunEndEncoded _ -> children.getLast().type();
            case ArrowType.List _,
                    ArrowType.LargeList _,
                    ArrowType.FixedSizeList _,
                    ArrowType.ListView _,
                    ArrowType.LargeListView _ ->
                new Type.ListType(children.getFirst().type());
            case ArrowType.Map _ ->
                new Type.MapType(
                        children.getFirst().type().children().getFirst(),
                        children.getFirst().type().children().getLast());
            default -> throw SheafException.unsupported("the Arrow type " + storageType);
        };
    }
}
