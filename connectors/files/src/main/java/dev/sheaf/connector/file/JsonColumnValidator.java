package dev.sheaf.connector.file;

import dev.sheaf.columnar.Batch;
import dev.sheaf.columnar.Column;
import dev.sheaf.columnar.Columns;
import dev.sheaf.columnar.ListColumns;
import dev.sheaf.columnar.memory.ArenaAllocator;
import dev.sheaf.columnar.type.Field;
import dev.sheaf.columnar.type.PhysicalType;
import dev.sheaf.columnar.type.Type;
import dev.sheaf.expression.cast.Casts;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Checks that the values which a file declares as JSON are valid JSON, as the SQL type promises. */
public final class JsonColumnValidator {
    private JsonColumnValidator() {}

    /** Throws a data error for the first invalid JSON value at any depth of {@code column}. */
    public static void validate(Type type, Column column, int rowCount, ArenaAllocator scratch) {
        if (!containsJson(type)) {
            return;
        }
        if (type.layout() == PhysicalType.LIST) {
            Column.Flat lists = ListColumns.pack(column, rowCount, scratch);
            validate(
                    type.children().getFirst(),
                    lists.children().getFirst(),
                    ListColumns.getMaxEndOffset(lists.valuesAddress(), rowCount),
                    scratch);
            return;
        }
        Column.Flat values = Columns.flatten(column, rowCount, scratch);
        if (type == Type.Primitive.JSON) {
            var _ = Casts.createKernel(Type.Primitive.VARCHAR, type, false)
                    .apply(List.of(values), rowCount, values.validityAddress(), scratch);
        }
        for (int index = 0; index < type.children().size(); index++) {
            validate(type.children().get(index), values.children().get(index), rowCount, scratch);
        }
    }

    /** Validates each column of {@code batch}, if it is not null, and returns it. */
    public static @Nullable Batch validateBatch(List<Field> fields, @Nullable Batch batch, ArenaAllocator scratch) {
        for (int index = 0; batch != null && index < fields.size(); index++) {
            validate(fields.get(index).type(), batch.getColumn(index), batch.rowCount(), scratch);
        }
        return batch;
    }

    public static boolean containsJson(Type type) {
        for (Type child : type.children()) {
            if (containsJson(child)) {
                return true;
            }
        }
        return type == Type.Primitive.JSON;
    }
}
