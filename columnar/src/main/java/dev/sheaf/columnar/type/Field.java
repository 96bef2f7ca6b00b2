package dev.sheaf.columnar.type;

import dev.sheaf.columnar.error.SheafException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;

/** A named column of a table or result, or a member of a struct. */
public record Field(String name, Type type) {
    /** The name in lower case, for case-insensitive comparison. */
    public String foldedName() {
        return name.toLowerCase(Locale.ROOT);
    }

    /** The index of the first field named {@code name}, ignoring case. Throws if there is none. */
    public static int indexOf(List<Field> fields, String name) {
        for (int i = 0; i < fields.size(); i++) {
            if (fields.get(i).name.equalsIgnoreCase(name)) {
                return i;
            }
        }
        throw SheafException.semantic("no column \"" + name + "\" among "
                + fields.stream().map(Field::name).toList());
    }

    /** The fields, with a numeric suffix added to each name that duplicates an earlier one, ignoring case. */
    public static List<Field> withDistinctNames(List<Field> fields) {
        Set<String> seenNames = HashSet.newHashSet(fields.size());
        List<Field> distinct = new ArrayList<>();
        for (Field field : fields) {
            Field renamed = field;
            for (int suffix = 1; !seenNames.add(renamed.foldedName()); suffix++) {
                renamed = new Field(field.name + "_" + suffix, field.type);
            }
            distinct.add(renamed);
        }
        return distinct;
    }
}
