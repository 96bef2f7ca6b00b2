package dev.sheaf.parquet.scan;

import dev.sheaf.columnar.Batch;
import java.util.function.IntConsumer;

/**
 * The execution environment of a {@link RowGroupScanner}, which calls it on the scanning thread. The defaults describe
 * a single-threaded scan that cannot be cancelled.
 */
public interface ScanContext {
    /** The target row count of an output batch. */
    default int getBatchRowCount() {
        return Batch.DEFAULT_ROW_COUNT;
    }

    /** Throws if the scan is cancelled. Called before each batch, including those that the filters reject. */
    default void checkCancelled() {}

    /** Whether {@link #forEach} is likely to run its tasks in parallel. */
    default boolean mayHaveIdleThreads() {
        return false;
    }

    /** Runs {@code task} for each index below {@code count}. When this returns or throws, no task is still running. */
    default void forEach(int count, IntConsumer task) {
        for (int index = 0; index < count; index++) {
            task.accept(index);
        }
    }
}
