package dev.sheaf.operators.window;

import dev.sheaf.columnar.Column;
import dev.sheaf.columnar.memory.ArenaAllocator;

/** A window function over {@link WindowInput}. Workers share it, and may request any range of positions. */
interface WindowFunction {
    /** Computes the values of {@code count} positions starting at {@code from}. */
    Column compute(int from, int count, PartitionBoundaries.RowSpans partitions, ArenaAllocator arena);

    /** Whether memory grows with the sizes of the frames, so that {@link #limitBatchRows} must be consulted. */
    default boolean materializesFrames() {
        return false;
    }

    /** How many of these {@code count} rows to compute at a time. */
    default int limitBatchRows(int from, int count, PartitionBoundaries.RowSpans partitions, ArenaAllocator scratch) {
        return count;
    }

    /** Returns the minimum efficient row count per {@link #compute} call. */
    default int getMinBatchRowCount() {
        return 0;
    }
}
