package dev.sheaf.connector.file.parquet;

import dev.sheaf.columnar.type.Field;
import dev.sheaf.columnar.type.Type;
import dev.sheaf.connector.file.FileTableSchema;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The field indexes that a Parquet scan accepts: the table's columns, then their struct members at any depth, then the
 * hidden row number and row id.
 */
final class ParquetTableSchema {
    record StructMember(int parentFieldIndex, Field field) {}

    private final FileTableSchema tableSchema;
    private final List<Field> fields;
    private final List<StructMember> members = new ArrayList<>();
    private final int rowNumberFieldIndex;
    private final ElementProjections elementProjections;

    /** @param rowNumberFieldIndex the index of {@code file_row_number}, or -1 */
    ParquetTableSchema(FileTableSchema tableSchema, int rowNumberFieldIndex, ElementProjections elementProjections) {
        this.elementProjections = elementProjections;
        this.tableSchema = tableSchema;
        this.rowNumberFieldIndex = rowNumberFieldIndex;
        fields = tableSchema.fields();
        for (int fieldIndex = 0; fieldIndex < fields.size() + members.size(); fieldIndex++) {
            for (Field member :
                    getType(fieldIndex) instanceof Type.Struct struct ? struct.fields() : List.<Field>of()) {
                members.add(new StructMember(fieldIndex, member));
            }
        }
    }

    /** Shared with the schemas of pruned tables, so that a field index stays valid. */
    ElementProjections getElementProjections() {
        return elementProjections;
    }

    FileTableSchema getTableSchema() {
        return tableSchema;
    }

    Type getType(int fieldIndex) {
        return fieldIndex < fields.size()
                ? fields.get(fieldIndex).type()
                : members.get(fieldIndex - fields.size()).field.type();
    }

    @Nullable
    StructMember findMember(int fieldIndex) {
        return fieldIndex < fields.size() || fieldIndex >= getTableRowNumberFieldIndex()
                ? null
                : members.get(fieldIndex - fields.size());
    }

    int getMemberFieldIndex(int structFieldIndex, int memberIndex) {
        return fields.size()
                + members.indexOf(new StructMember(
                        structFieldIndex,
                        ((Type.Struct) getType(structFieldIndex)).fields().get(memberIndex)));
    }

    /** The index of the hidden field that numbers rows across all files. No query can reference it. */
    int getTableRowNumberFieldIndex() {
        return fields.size() + members.size();
    }

    /** The index of the hidden field that has the split's file index in its upper 32 bits, and the row's position in the file below. */
    int getRowIdFieldIndex() {
        return getTableRowNumberFieldIndex() + 1;
    }

    boolean isRowNumber(int fieldIndex) {
        return fieldIndex == rowNumberFieldIndex && !tableSchema.isPartitionField(fieldIndex);
    }
}
