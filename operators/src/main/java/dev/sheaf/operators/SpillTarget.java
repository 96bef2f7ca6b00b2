package dev.sheaf.operators;

import dev.sheaf.columnar.Batch;
import java.util.List;

/**
 * Receives the rows of a {@link MaterializingSink} that exceeds its memory budget. Once spilling starts, all rows are
 * spilled.
 */
public interface SpillTarget {
    /** Returns the bytes that a worker buffers per write, given its limit {@code maxBytes}. */
    long getChunkBytes(long maxBytes);

    /**
     * Spills some of one worker's batches of flat columns. Called concurrently.
     *
     * @param bytes the approximate size of {@code batches}
     */
    void write(List<Batch> batches, long bytes);

    /** Whether any rows have been written. */
    boolean hasSpilled();
}
