package dev.sheaf.columnar.scheduler;

/** Observes how a query divides its work, so that the run can be replayed for another number of processors. */
public interface ExecutionTracer {
    /**
     * Called by a task that starts a parallel job, and needs it to end before going on.
     *
     * @param taskCount the maximum number of the job's tasks that can run at once
     */
    TracedJob startJob(int taskCount);

    /** The current task claims another morsel, which any other task of its job could have taken. */
    void startMorsel();

    /** The current task has completed {@code pipeline}. */
    void recordCompletion(Object pipeline);

    /** The current task cannot go on before {@code pipeline} is complete. */
    void recordDependency(Object pipeline);

    interface TracedJob {
        /** Runs {@code task}. Calls with the same {@code taskIndex} continue one task. */
        void runTask(int taskIndex, Runnable task);
    }
}
