package dev.sheaf.bench.parallelism;

import java.util.List;

/** One step of a recorded task. A task is a list of steps. */
sealed interface TraceStep {
    /** Processor time. */
    record ComputeStep(long nanos) implements TraceStep {}

    /**
     * Runs {@code tasks}, and waits for them all.
     *
     * @param tasks in the order in which they are claimed
     */
    record ForkStep(int maxParallelism, List<List<TraceStep>> tasks) implements TraceStep {}

    record CompletionStep(Object pipeline) implements TraceStep {}

    /** Waits for the {@link CompletionStep} of {@code pipeline}. */
    record DependencyStep(Object pipeline) implements TraceStep {}
}
