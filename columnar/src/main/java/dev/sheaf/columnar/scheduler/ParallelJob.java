package dev.sheaf.columnar.scheduler;

/**
 * A request for worker threads, each of which runs the same task. The task returns when no work is left to claim, which
 * withdraws the request. No thread is guaranteed, so the submitter must be able to do all the work itself.
 */
public final class ParallelJob {
    final TaskGroup group;
    final Runnable task;

    /** Guarded by the scheduler's monitor. */
    int remainingThreadCount;

    ParallelJob(TaskGroup group, Runnable task, int threadCount) {
        this.group = group;
        this.task = task;
        remainingThreadCount = threadCount;
    }

    /** Starts no more threads. Does not wait for those that have started. */
    public void withdraw() {
        group.scheduler.withdraw(this);
    }
}
