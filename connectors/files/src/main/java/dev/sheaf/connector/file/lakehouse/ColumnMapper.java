package dev.sheaf.connector.file.lakehouse;

import dev.sheaf.columnar.type.Field;
import dev.sheaf.columnar.type.PhysicalType;
import dev.sheaf.columnar.type.Type;
import dev.sheaf.parquet.metadata.FileColumn;
import dev.sheaf.parquet.metadata.ParquetField;
import dev.sheaf.parquet.metadata.ParquetMetadata;
import dev.sheaf.parquet.metadata.ValueReadOptions;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.parquet.format.SchemaElement;
import org.jspecify.annotations.Nullable;

/** Renames the columns of a data file to the table's logical names, and hides those that the table does not read. */
public final class ColumnMapper {
    private final List<MappedField> columns;
    private final ValueReadOptions.Utf8Policy utf8Policy;
    private final Map<Integer, String> physicalNamesById = new HashMap<>();

    public ColumnMapper(List<MappedField> columns, ValueReadOptions.Utf8Policy utf8Policy) {
        this.columns = columns;
        this.utf8Policy = utf8Policy;
        for (MappedField column : columns) {
            column.forEachPath(List.of(), (_, field) -> physicalNamesById.put(field.id(), field.physicalName()));
        }
    }

    public static boolean hasFieldIds(ParquetMetadata metadata) {
        return metadata.getSchema().stream().anyMatch(SchemaElement::isSetField_id);
    }

    /**
     * @param schemaWithIds null if fields are matched by physical name in any letter case
     * @param partition its values override the stored columns
     */
    public ParquetMetadata apply(
            ParquetMetadata physicalMetadata, @Nullable List<SchemaElement> schemaWithIds, FilePartition partition) {
        // The copy does not share the cached bounds of text columns.
        ParquetMetadata metadata = utf8Policy.isRepairing()
                ? physicalMetadata.withOptions(
                        new ValueReadOptions(utf8Policy, ValueReadOptions.WideDecimalPolicy.DECIMAL))
                : physicalMetadata;
        List<FileColumn> mappedColumns = new ArrayList<>();
        for (FileColumn stored : schemaWithIds != null
                ? metadata.getColumnsForSchema(
                        schemaWithIds.stream().map(this::renameById).toList())
                : metadata.getColumns()) {
            if (findField(columns, stored.name()) instanceof MappedField column && !partition.hasValue(column)) {
                mappedColumns.add(new FileColumn(column.name(), mapField(stored.parquetField(), column)));
            }
        }
        return metadata.withColumns(mappedColumns);
    }

    private SchemaElement renameById(SchemaElement element) {
        return element.isSetField_id()
                ? new SchemaElement(element)
                        .setName(physicalNamesById.getOrDefault(element.field_id, createDroppedName(element.field_id)))
                : element;
    }

    /** A name that no column of a table can have. */
    private static String createDroppedName(int id) {
        return "\0" + id;
    }

    private static @Nullable MappedField findField(List<MappedField> fields, String physicalName) {
        for (MappedField field : fields) {
            if (field.type() != Type.Primitive.NULL && field.physicalName().equalsIgnoreCase(physicalName)) {
                return field;
            }
        }
        return null;
    }

    private ParquetField mapField(ParquetField stored, MappedField field) {
        Type type = field.type();
        return switch (stored) {
            // Old writers store strings without an annotation, and a cast between text and BLOB would escape bytes.
            case ParquetField.PrimitiveField leaf
            when leaf.type().layout() == PhysicalType.STRING
                    && (type == Type.Primitive.VARCHAR || type == Type.Primitive.BLOB) ->
                new ParquetField.PrimitiveField(
                        leaf.mapping().reinterpretBytes(type, utf8Policy),
                        leaf.chunkIndex(),
                        leaf.definitionLevel(),
                        leaf.repetitionLevel());
            case ParquetField.RepeatedField list
            when type instanceof Type.ListType -> {
                ParquetField element = mapField(list.element(), field.children().getFirst());
                yield new ParquetField.RepeatedField(
                        new Type.ListType(element.type()), list.definitionLevel(), list.repetitionLevel(), element);
            }
            case ParquetField.RepeatedField(
                    Type.MapType _,
                    int definitionLevel,
                    int repetitionLevel,
                    ParquetField.GroupField entry)
            when type instanceof Type.MapType -> {
                ParquetField key =
                        mapField(entry.fields().getFirst(), field.children().getFirst());
                ParquetField value =
                        mapField(entry.fields().getLast(), field.children().getLast());
                Type.MapType mapType = new Type.MapType(key.type(), value.type());
                yield new ParquetField.RepeatedField(
                        mapType,
                        definitionLevel,
                        repetitionLevel,
                        new ParquetField.GroupField(
                                mapType.children().getFirst(), entry.definitionLevel(), List.of(key, value)));
            }
            case ParquetField.GroupField group
            when type instanceof Type.Struct && group.type() instanceof Type.Struct storedType ->
                mapStruct(group, storedType, field.children());
            // Spark 4.0 writes a variant without its annotation.
            case ParquetField.GroupField group
            when type instanceof Type.VariantType && group.type() instanceof Type.Struct ->
                ParquetField.GroupField.ofVariant(group);
            default -> stored;
        };
    }

    private ParquetField mapStruct(ParquetField.GroupField group, Type.Struct storedType, List<MappedField> members) {
        List<Field> renamedFields = new ArrayList<>();
        List<ParquetField> children = new ArrayList<>();
        for (ParquetField stored : group.fields()) {
            int index = children.size();
            MappedField member =
                    findField(members, storedType.fields().get(index).name());
            children.add(member == null ? stored : mapField(stored, member));
            renamedFields.add(new Field(
                    member == null ? createDroppedName(index) : member.name(),
                    children.getLast().type()));
        }
        // A cast between structs needs a common field, even if every stored field was dropped.
        String firstName = members.getFirst().name();
        if (new Type.Struct(renamedFields).indexOf(firstName) < 0) {
            renamedFields.add(new Field(firstName, Type.Primitive.NULL));
        }
        return new ParquetField.GroupField(new Type.Struct(renamedFields), group.definitionLevel(), children);
    }
}
