package dev.sheaf.connector;

import dev.sheaf.columnar.type.Type;
import java.util.List;

/**
 * A table's list of structs, whose elements have only some of their members.
 *
 * @param fieldIndex the field of the complete list
 * @param memberIndexes the members that remain, ascending; at least one
 */
public record ElementProjection(int fieldIndex, List<Integer> memberIndexes) {
    /** Returns the projection's type, given that of the complete list. */
    public Type.ListType projectType(Type listType) {
        Type.Struct element = (Type.Struct) listType.children().getFirst();
        return new Type.ListType(new Type.Struct(
                memberIndexes.stream().map(element.fields()::get).toList()));
    }
}
