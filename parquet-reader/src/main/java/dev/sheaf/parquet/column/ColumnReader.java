package dev.sheaf.parquet.column;

import dev.sheaf.columnar.Column;
import dev.sheaf.columnar.Dictionary;
import dev.sheaf.columnar.memory.ArenaAllocator;
import dev.sheaf.parquet.metadata.FileColumn;
import dev.sheaf.parquet.metadata.ParquetMetadata;
import org.jspecify.annotations.Nullable;

/**
 * Reads one column of one row group sequentially. Pages are read and decompressed lazily. Dictionary-encoded pages
 * produce dictionary-encoded columns, and PLAIN pages are not copied where possible.
 */
public final class ColumnReader {
    private final ParquetMetadata metadata;
    private final FileColumn column;
    private final ColumnDecoder decoder;

    ColumnReader(ParquetMetadata metadata, FileColumn column, ColumnDecoder decoder) {
        this.metadata = metadata;
        this.column = column;
        this.decoder = decoder;
    }

    /**
     * Reads selected rows of the {@code rowCount} rows from {@code firstRow}, which must follow all rows read before.
     * The result is valid until the next call.
     *
     * @param selectionAddress {@code selectedCount} ascending row indices, relative to {@code firstRow}; 0 selects all
     *     rows
     */
    public Column read(int firstRow, int rowCount, long selectionAddress, int selectedCount, ArenaAllocator arena) {
        return metadata.runWithErrorContext(
                column, () -> decoder.read(firstRow, rowCount, selectionAddress, selectedCount, arena));
    }

    /**
     * Decompresses the page of the next row to be read, if the column is flat. A row group's columns may do so
     * concurrently.
     */
    public void loadPage(int row) {
        var _ = metadata.runWithErrorContext(column, () -> {
            decoder.loadPage(row);
            return row;
        });
    }

    /** The chunk's dictionary, if it is known to contain every value. Call this before {@link #read}. */
    public @Nullable Dictionary getCompleteDictionary() {
        return metadata.<@Nullable Dictionary>runWithErrorContext(column, decoder::getCompleteDictionary);
    }
}
