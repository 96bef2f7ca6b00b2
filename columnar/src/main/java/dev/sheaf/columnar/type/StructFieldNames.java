package dev.sheaf.columnar.type;

import java.util.ArrayList;
import java.util.List;

/** Gives each field of a struct in a file a distinct name, by which it is matched and selected. */
public final class StructFieldNames {
    private StructFieldNames() {}

    /** Unnamed fields, as of {@code row(1, 2)}, become {@code element1} and {@code element2}. Repeated names get a suffix. */
    public static List<Field> getNamedFields(List<Field> fields) {
        List<Field> namedFields = new ArrayList<>();
        for (Field field : fields) {
            namedFields.add(
                    field.name().isEmpty() ? new Field("element" + (namedFields.size() + 1), field.type()) : field);
        }
        return Field.withDistinctNames(namedFields);
    }
}
