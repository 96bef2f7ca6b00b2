package dev.sheaf.columnar.scheduler;

import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** The tasks of one query, which share a thread limit and a priority in the {@link Scheduler}. Thread-safe. */
public final class TaskGroup {
    /** Groups that have run longer have equal priority, and take turns. */
    static final long MAX_PRIORITY_NANOS = TimeUnit.MILLISECONDS.toNanos(100);

    final Scheduler scheduler;

    /** Guarded by the scheduler's monitor, as is {@link #usedNanos}. */
    int heldLeaseCount;

    long usedNanos;

    private final int threadCount;
    private final UnaryOperator<Runnable> taskDecorator;
    private final @Nullable ExecutionTracer tracer;

    TaskGroup(
            Scheduler scheduler,
            int threadCount,
            UnaryOperator<Runnable> taskDecorator,
            @Nullable ExecutionTracer tracer) {
        this.scheduler = scheduler;
        this.threadCount = threadCount;
        this.taskDecorator = taskDecorator;
        this.tracer = tracer;
    }

    /** The maximum number of threads that run at once, including the caller's. */
    public int getThreadCount() {
        return threadCount;
    }

    public @Nullable ExecutionTracer findTracer() {
        return tracer;
    }

    boolean precedes(TaskGroup other) {
        return usedNanos < Math.min(other.usedNanos, MAX_PRIORITY_NANOS);
    }

    /** Runs {@code task} on the calling thread, which counts as one of the group's threads meanwhile. */
    public <T extends @Nullable Object> T call(Supplier<T> task) {
        if (ProcessorLease.findHeld() instanceof ProcessorLease held && equals(held.group)) {
            return task.get();
        }
        ProcessorLease lease = new ProcessorLease(this);
        scheduler.acquire(lease);
        try {
            return ScopedValue.where(ProcessorLease.CURRENT, lease).call(task::get);
        } finally {
            scheduler.release(lease);
        }
    }

    /** Asks for up to {@code workerCount} threads to help the caller with {@code task}. */
    public ParallelJob fork(int workerCount, Runnable task) {
        ParallelJob job = new ParallelJob(this, taskDecorator.apply(task), workerCount);
        scheduler.submit(job, true);
        return job;
    }

    /** Asks for one thread to run {@code task}, after the group's other jobs. */
    public void submit(Runnable task) {
        scheduler.submit(new ParallelJob(this, taskDecorator.apply(task), 1), false);
    }

    /**
     * Lets other threads run, if the current one has used its quantum. It is one volatile read while none is waiting.
     *
     * @param cancellationCheck ends the wait by throwing
     */
    public void checkpoint(Runnable cancellationCheck) {
        if (scheduler.isContended()
                && ProcessorLease.findHeld() instanceof ProcessorLease lease
                && equals(lease.group)) {
            long nowNanos = System.nanoTime();
            lease.renewalNanos = nowNanos;
            if (nowNanos - lease.grantNanos >= Scheduler.QUANTUM_NANOS) {
                scheduler.endQuantum(lease, cancellationCheck);
            }
        }
    }

    /** Runs {@code operation}, which waits for I/O or for other threads. Another task may use the processor meanwhile. */
    public static <T extends @Nullable Object, E extends Throwable> T callBlocking(
            ScopedValue.CallableOp<T, E> operation) throws E {
        if (!(ProcessorLease.findHeld() instanceof ProcessorLease lease)) {
            return operation.call();
        }
        Scheduler scheduler = lease.getGroup().scheduler;
        scheduler.release(lease);
        try {
            return operation.call();
        } finally {
            scheduler.acquire(lease);
        }
    }

    /** See {@link #callBlocking}. */
    public static void runBlocking(Runnable operation) {
        var _ = callBlocking(() -> {
            operation.run();
            return operation;
        });
    }
}
