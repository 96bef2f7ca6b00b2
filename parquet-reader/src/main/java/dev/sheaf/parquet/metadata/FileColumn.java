package dev.sheaf.parquet.metadata;

import dev.sheaf.columnar.type.Field;
import dev.sheaf.columnar.type.Type;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A column of a file, or a member of a struct that is in no list. */
public record FileColumn(String name, ParquetField parquetField) {
    public Field toField() {
        return new Field(name, parquetField.type());
    }

    /** The member with this name in any letter case, if this is a struct that has one. */
    public @Nullable FileColumn findMember(String memberName) {
        if (parquetField
                instanceof ParquetField.GroupField(Type.Struct struct, var _, List<ParquetField> memberFields)) {
            int index = struct.indexOf(memberName);
            return index < 0 || index >= memberFields.size()
                    ? null
                    : new FileColumn(name + "." + memberName, memberFields.get(index));
        }
        return null;
    }
}
