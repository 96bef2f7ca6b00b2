package dev.sheaf.connector.file;

import dev.sheaf.columnar.type.Field;
import java.util.List;

/**
 * A list of files in one format, at the versions that were opened, with their merged schema. Implementations must be
 * thread-safe. A format without statistics or filter pushdown implements {@link SequentialFormatReader}.
 */
public interface FormatReader {
    /** The columns that the files provide. They are the leading fields of the table. */
    List<Field> getFields();

    /** If false, a partition key named {@code columnName} may supply the column's value for this file. */
    default boolean mayHaveColumn(int fileIndex, String columnName) {
        return true;
    }

    /**
     * Creates a reader of {@code splits}. Must not perform I/O, because the optimizer may prune the splits further.
     *
     * @param pruningEnabled whether statistics and indexes within the files may be used
     */
    SplitReader createSplitReader(FileTableSchema schema, List<FileSplit> splits, boolean pruningEnabled);
}
