package dev.sheaf.connector.file;

import java.util.function.Supplier;

/**
 * The rows of a data file that are no longer part of the table.
 *
 * @param rowNumberLoader reads their zero-based row numbers within the file, in ascending order. It is called on a
 *     worker thread, and only if the file is scanned.
 */
public record DeleteFilter(long deletedRowCount, Supplier<long[]> rowNumberLoader) {
    public static final DeleteFilter NONE = new DeleteFilter(0, () -> new long[0]);
}
