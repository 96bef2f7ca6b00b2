package dev.sheaf.connector.file;

import dev.sheaf.columnar.type.Field;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A column whose value is derived from each file's path.
 *
 * @param values one for each file, in the representation of {@code ScalarValues}
 * @param overridesStoredColumn whether every path has the key, so that it replaces a stored column of that name
 */
public record PartitionColumn(Field field, List<@Nullable Object> values, boolean overridesStoredColumn) {}
