package dev.sheaf.operators;

import dev.sheaf.columnar.Batch;

/**
 * A pipeline breaker: an operator that needs all its input. It consumes batches on every worker, then finishes.
 *
 * @param <R> the result, usually the {@link Source} of the next pipeline
 */
public interface Sink<R> {
    /** Consumes one worker's portion of the input. */
    interface LocalSink {
        void accept(Batch batch);

        /** Called on the worker after its last batch. */
        default void finish() {}
    }

    /** Called once per worker, possibly concurrently. */
    LocalSink createLocalSink();

    /** Called once, after all local sinks have finished. There may be none. */
    R finish();

    /** Returns a short description of the algorithm used. Valid after {@link #finish}. */
    default String describeStrategy() {
        return "";
    }
}
