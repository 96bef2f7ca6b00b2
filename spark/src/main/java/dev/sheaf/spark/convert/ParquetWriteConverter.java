package dev.sheaf.spark.convert;

import dev.sheaf.columnar.Column;
import dev.sheaf.columnar.Columns;
import dev.sheaf.columnar.ListColumns;
import dev.sheaf.columnar.StringViews;
import dev.sheaf.columnar.memory.ArenaAllocator;
import dev.sheaf.columnar.memory.Memory;
import dev.sheaf.columnar.type.Field;
import dev.sheaf.columnar.type.PhysicalType;
import dev.sheaf.columnar.type.Type;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.MapType;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.types.VariantType;

/** Converts Spark's schemas and columns to those that Sheaf's Parquet writer takes. */
public final class ParquetWriteConverter {
    private ParquetWriteConverter() {}

    /** Like {@link SparkTypeConverter#of(DataType)}, but a variant is a VARIANT and no field is renamed. */
    private static Type toWriterType(DataType type) {
        return switch (type) {
            case VariantType _ -> new Type.VariantType();
            case StructType struct -> new Type.Struct(toWriterFields(struct));
            case ArrayType array -> new Type.ListType(toWriterType(array.elementType()));
            case MapType map -> new Type.MapType(toWriterType(map.keyType()), toWriterType(map.valueType()));
            default -> SparkTypeConverter.of(type);
        };
    }

    public static List<Field> toWriterFields(StructType schema) {
        return Stream.of(schema.fields())
                .map(field -> new Field(field.name(), toWriterType(field.dataType())))
                .toList();
    }

    /** The Parquet paths of the columns, fields, elements and map values that are not nullable. */
    public static Set<List<String>> findRequiredPaths(StructType schema) {
        Set<List<String>> requiredPaths = new HashSet<>();
        addRequiredPaths(schema, true, List.of(), requiredPaths);
        return requiredPaths;
    }

    private static void addRequiredPaths(
            DataType type, boolean isNullable, List<String> path, Set<List<String>> requiredPaths) {
        if (!isNullable) {
            requiredPaths.add(path);
        }
        switch (type) {
            case StructType struct -> {
                for (StructField field : struct.fields()) {
                    addRequiredPaths(field.dataType(), field.nullable(), appendPath(path, field.name()), requiredPaths);
                }
            }
            case ArrayType array ->
                addRequiredPaths(
                        array.elementType(), array.containsNull(), appendPath(path, "list", "element"), requiredPaths);
            case MapType map -> {
                addRequiredPaths(map.keyType(), false, appendPath(path, "key_value", "key"), requiredPaths);
                addRequiredPaths(
                        map.valueType(),
                        map.valueContainsNull(),
                        appendPath(path, "key_value", "value"),
                        requiredPaths);
            }
            default -> {}
        }
    }

    private static List<String> appendPath(List<String> path, String... names) {
        return Stream.concat(path.stream(), Stream.of(names)).toList();
    }

    /** Converts each {@link SparkTypeConverter#VARIANT} within {@code column} to the VARIANT that {@code writerType} has there. */
    public static Column convertVariants(Type writerType, Column column, int rowCount, ArenaAllocator arena) {
        if (!containsVariant(writerType)) {
            return column;
        }
        boolean isList = column.layout() == PhysicalType.LIST;
        Column.Flat flat =
                isList ? ListColumns.pack(column, rowCount, arena) : Columns.flatten(column, rowCount, arena);
        if (writerType instanceof Type.VariantType) {
            return joinMetadataAndValues(flat, rowCount, arena);
        }
        int childRowCount = isList ? ListColumns.getMaxEndOffset(flat.valuesAddress(), rowCount) : rowCount;
        List<Column.Flat> children = new ArrayList<>();
        for (Type childType : writerType.children()) {
            children.add(convertVariants(childType, flat.children().get(children.size()), childRowCount, arena)
                    .base());
        }
        return new Column.Flat(flat.layout(), flat.valuesAddress(), flat.validityAddress(), children);
    }

    private static boolean containsVariant(Type type) {
        return type instanceof Type.VariantType
                || type.children().stream().anyMatch(ParquetWriteConverter::containsVariant);
    }

    /** A variant null stays a value, which the writer stores as such. */
    private static Column.Flat joinMetadataAndValues(Column.Flat variants, int rowCount, ArenaAllocator arena) {
        long valuesAddress = variants.children().getFirst().valuesAddress();
        long metadataAddress = variants.children().getLast().valuesAddress();
        long viewsAddress = arena.allocateZeroed(16L * rowCount);
        for (int row = 0; row < rowCount; row++) {
            if (!variants.isNull(row)) {
                int metadataLength = StringViews.getLength(metadataAddress, row);
                int valueLength = StringViews.getLength(valuesAddress, row);
                long bytesAddress = arena.allocatePacked(metadataLength + (long) valueLength);
                Memory.copy(StringViews.getDataAddress(metadataAddress, row), bytesAddress, metadataLength);
                Memory.copy(StringViews.getDataAddress(valuesAddress, row), bytesAddress + metadataLength, valueLength);
                StringViews.set(viewsAddress, row, bytesAddress, Math.addExact(metadataLength, valueLength));
            }
        }
        return new Column.Flat(PhysicalType.STRING, viewsAddress, variants.validityAddress());
    }
}
