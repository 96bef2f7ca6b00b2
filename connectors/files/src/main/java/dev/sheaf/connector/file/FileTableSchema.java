package dev.sheaf.connector.file;

import dev.sheaf.columnar.type.Field;
import java.util.List;
import java.util.Set;

/**
 * The columns of a {@link FileTable}: those of its {@link FormatReader}, followed by those derived from paths.
 *
 * @param storedFieldCount how many of the leading fields come from the {@link FormatReader}
 * @param overriddenFieldIndexes those of the leading fields whose type and values come from partition directories
 */
public record FileTableSchema(List<Field> fields, int storedFieldCount, Set<Integer> overriddenFieldIndexes) {
    /** Whether the values of {@code fieldIndex} come from {@link FileSplit#partitionValues} for every split. */
    public boolean isPartitionField(int fieldIndex) {
        return (fieldIndex >= storedFieldCount && fieldIndex < fields.size())
                || overriddenFieldIndexes.contains(fieldIndex);
    }
}
