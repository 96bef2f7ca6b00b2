package dev.sheaf.parquet.column;

import dev.sheaf.columnar.Column;
import dev.sheaf.columnar.Dictionary;
import dev.sheaf.columnar.memory.ArenaAllocator;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** Decodes one column of one row group sequentially. */
interface ColumnDecoder {
    /** See {@link ColumnReader#read}. */
    Column read(int firstRow, int rowCount, long selectionAddress, int selectedCount, ArenaAllocator arena)
            throws IOException;

    /** See {@link ColumnReader#loadPage}. */
    default void loadPage(int row) throws IOException {}

    /** See {@link ColumnReader#getCompleteDictionary}. */
    default @Nullable Dictionary getCompleteDictionary() throws IOException {
        return null;
    }
}
