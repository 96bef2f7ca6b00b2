package dev.sheaf.connector.file;

import dev.sheaf.columnar.Batch;
import dev.sheaf.columnar.memory.Allocator;
import java.io.IOException;
import java.util.List;

/**
 * Writes rows of one schema in one file format. A file consists of chunks, which are encoded on any thread and appended
 * in order.
 */
public interface FormatWriter<P> {
    /** Returns the row count of a chunk. The memory budget may force smaller chunks. */
    int getChunkRowCount();

    /** Returns the file name extension. */
    String getExtension();

    /** Whether {@link #encode} also accepts dictionary-encoded columns. */
    default boolean acceptsDictionaryColumns() {
        return false;
    }

    /** Encodes batches of flat columns. The chunk is valid until {@code allocator} is closed. */
    P encode(List<Batch> batches, Allocator allocator) throws IOException;

    /** Starts a file. */
    FileAppender<P> beginFile(PositionOutputStream file, Allocator allocator) throws IOException;

    /** Appends encoded chunks to one file. */
    interface FileAppender<P> {
        void append(P chunk) throws IOException;

        default void finish() throws IOException {}
    }
}
