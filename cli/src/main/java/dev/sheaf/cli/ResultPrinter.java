package dev.sheaf.cli;

import java.io.IOException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Prints one query result, whose values are already formatted as text. */
interface ResultPrinter {
    void printRow(List<@Nullable String> values) throws IOException;

    /**
     * Returns true if the display limit has been reached, in which case {@code rowCount} rows are counted as skipped.
     */
    default boolean trySkipRows(int rowCount) {
        return false;
    }

    default void finish() throws IOException {}
}
