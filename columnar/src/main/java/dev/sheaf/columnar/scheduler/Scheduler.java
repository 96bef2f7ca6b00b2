package dev.sheaf.columnar.scheduler;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * Decides which threads of an engine run. Thread-safe.
 *
 * <p>A thread that works for a query holds a {@link ProcessorLease}. It gives the lease up while it blocks, and offers it
 * after each quantum if others are waiting. Three leases in four go to the query that has run least, counting up to
 * {@link TaskGroup#MAX_PRIORITY_NANOS}, and the fourth to the thread that has waited longest, so nothing starves.
 *
 * <p>A thread waits only at a {@link TaskGroup#checkpoint}, and a lease that is not renewed there expires. A holder that is
 * blocked on a monitor or in the host's code therefore cannot cause a deadlock.
 */
public final class Scheduler implements AutoCloseable {
    static final long QUANTUM_NANOS = TimeUnit.MILLISECONDS.toNanos(5);
    static final long LEASE_NANOS = TimeUnit.MILLISECONDS.toNanos(20);
    private static final long IDLE_TIMEOUT_NANOS = TimeUnit.SECONDS.toNanos(10);
    private static final int FIFO_GRANT_INTERVAL = 4;

    /** Each thread that is woken wakes this many more, so that 64 start in logarithmic time. */
    private static final int WAKE_FAN_OUT = 2;

    /** Independent of the host's {@code -Xss}. Only the pages in use are resident. */
    private static final long WORKER_STACK_BYTES = 8 << 20;

    private final int processorCount;
    private final Thread.Builder threadBuilder = Thread.ofPlatform()
            .daemon()
            .name("sheaf-worker-", 1)
            .stackSize(WORKER_STACK_BYTES)
            .inheritInheritableThreadLocals(false);

    private final List<ProcessorLease> heldLeases = new ArrayList<>();

    /** In order of arrival. */
    private final List<ProcessorLease> preemptedLeases = new ArrayList<>();

    /** The jobs that can use another thread. Of equal priorities the last is served first. */
    private final List<ParallelJob> openJobs = new ArrayList<>();

    private final Deque<ProcessorLease> idleWorkers = new ArrayDeque<>();
    private int grantCount;

    /** The number of leases by which groups exceed their thread counts. */
    private int excessLeaseCount;

    private volatile boolean hasRequests;
    private volatile boolean isContended;
    private volatile boolean isClosed;
    private volatile @Nullable ExecutionTracer tracer;

    /** A group whose thread count exceeds {@code processorCount} may run that many threads. */
    public Scheduler(int processorCount) {
        this.processorCount = processorCount;
    }

    /** @param taskDecorator is applied on the submitting thread to each task that a worker thread may run */
    public TaskGroup createGroup(int threadCount, UnaryOperator<Runnable> taskDecorator) {
        return new TaskGroup(this, threadCount, taskDecorator, tracer);
    }

    /** Applies to the groups that are created afterwards. */
    public void setTracer(@Nullable ExecutionTracer newTracer) {
        tracer = newTracer;
    }

    boolean isContended() {
        return isContended;
    }

    /**
     * @param isNested whether the job is part of the task that submits it. It then precedes its group's earlier jobs, so
     *     that a running pipeline gets threads before another starts.
     */
    void submit(ParallelJob job, boolean isNested) {
        synchronized (this) {
            openJobs.add(isNested ? openJobs.size() : 0, job);
            updateFlags();
        }
        dispatch();
    }

    synchronized void withdraw(ParallelJob job) {
        openJobs.remove(job);
        updateFlags();
    }

    /** Never waits. Any excess of running threads is corrected at their next checkpoints. */
    synchronized void acquire(ProcessorLease lease) {
        if (!lease.isHeld) {
            preemptedLeases.remove(lease);
            grant(lease, System.nanoTime());
        }
    }

    void release(ProcessorLease lease) {
        synchronized (this) {
            revoke(lease);
        }
        dispatch();
    }

    /** Offers {@code lease} to others, and waits for its turn. Stops waiting if {@code cancellationCheck} throws. */
    void endQuantum(ProcessorLease lease, Runnable cancellationCheck) {
        synchronized (this) {
            preemptedLeases.add(lease);
            revoke(lease);
        }
        try {
            dispatch();
            while (!lease.isHeld) {
                LockSupport.parkNanos(this, LEASE_NANOS);
                cancellationCheck.run();
                dispatch();
            }
        } finally {
            if (!lease.isHeld) {
                acquire(lease);
            }
        }
    }

    private void grant(ProcessorLease lease, long nowNanos) {
        TaskGroup group = lease.getGroup();
        if (++group.heldLeaseCount > group.getThreadCount()) {
            excessLeaseCount++;
        }
        heldLeases.add(lease);
        lease.grantNanos = nowNanos;
        lease.renewalNanos = nowNanos;
        lease.isHeld = true;
        updateFlags();
    }

    private void revoke(ProcessorLease lease) {
        TaskGroup group = lease.getGroup();
        if (group.heldLeaseCount-- > group.getThreadCount()) {
            excessLeaseCount--;
        }
        group.usedNanos += System.nanoTime() - lease.grantNanos;
        heldLeases.remove(lease);
        lease.isHeld = false;
        updateFlags();
    }

    private void updateFlags() {
        hasRequests = !preemptedLeases.isEmpty() || !openJobs.isEmpty();
        isContended = excessLeaseCount > 0
                || !preemptedLeases.isEmpty()
                || heldLeases.size() + (openJobs.isEmpty() ? 0 : 1) > processorCount;
    }

    private void dispatch() {
        for (int count = 0;
                count < WAKE_FAN_OUT && hasRequests && grantNext() instanceof ProcessorLease lease;
                count++) {
            if (lease.claimStart()) {
                startWorker(lease);
            } else if (!lease.thread.equals(Thread.currentThread())) {
                LockSupport.unpark(lease.thread);
            }
        }
    }

    private void startWorker(ProcessorLease lease) {
        try {
            lease.thread.start();
        } catch (OutOfMemoryError e) {
            // The system has no more threads. The submitter of a job does whatever work remains.
            synchronized (this) {
                revoke(lease);
            }
        }
    }

    /** Grants a lease to the request that is next in turn. Returns null if none may run. */
    private synchronized @Nullable ProcessorLease grantNext() {
        long nowNanos = System.nanoTime();
        int activeCount = countActiveLeases(null, nowNanos);
        boolean isFifoTurn = grantCount % FIFO_GRANT_INTERVAL == 0;
        ProcessorLease bestLease = null;
        for (ProcessorLease lease : preemptedLeases) {
            TaskGroup group = lease.getGroup();
            if ((bestLease == null || (!isFifoTurn && group.precedes(bestLease.getGroup())))
                    && activeCount < Math.max(processorCount, group.getThreadCount())
                    && countActiveLeases(group, nowNanos) < group.getThreadCount()) {
                bestLease = lease;
            }
        }
        ParallelJob bestJob = null;
        for (ParallelJob job : openJobs) {
            TaskGroup group = job.group;
            if ((bestJob == null || !bestJob.group.precedes(group))
                    && activeCount < Math.max(processorCount, group.getThreadCount())
                    && group.heldLeaseCount < group.getThreadCount()) {
                bestJob = job;
            }
        }
        if (bestJob != null
                && !isClosed
                && (bestLease == null || (!isFifoTurn && bestJob.group.precedes(bestLease.getGroup())))) {
            bestLease = assignWorker(bestJob);
        } else if (bestLease != null) {
            preemptedLeases.remove(bestLease);
        } else {
            return null;
        }
        grantCount++;
        grant(bestLease, nowNanos);
        return bestLease;
    }

    /** Counts the leases that have not expired, of {@code group} or, if that is null, of all groups. */
    private int countActiveLeases(@Nullable TaskGroup group, long nowNanos) {
        int count = 0;
        for (ProcessorLease lease : heldLeases) {
            if (nowNanos - lease.renewalNanos < LEASE_NANOS && (group == null || group.equals(lease.getGroup()))) {
                count++;
            }
        }
        return count;
    }

    private ProcessorLease assignWorker(ParallelJob job) {
        if (--job.remainingThreadCount == 0) {
            openJobs.remove(job);
        }
        ProcessorLease lease =
                idleWorkers.isEmpty() ? new ProcessorLease(threadBuilder, this::runWorker) : idleWorkers.pop();
        lease.job = job;
        lease.group = job.group;
        return lease;
    }

    private void runWorker(ProcessorLease lease) {
        do {
            dispatch();
            runJob(lease);
            dispatch();
        } while (awaitJob(lease));
    }

    /** A separate frame, so that an idle thread keeps no query reachable. */
    private void runJob(ProcessorLease lease) {
        ParallelJob job = Objects.requireNonNull(lease.job);
        boolean hasReturned = false;
        try {
            job.task.run();
            hasReturned = true;
        } finally {
            synchronized (this) {
                openJobs.remove(job);
                revoke(lease);
                lease.job = null;
                lease.group = null;
                if (hasReturned) {
                    idleWorkers.push(lease);
                }
            }
        }
    }

    /** Returns false if the thread should exit. */
    private boolean awaitJob(ProcessorLease lease) {
        long deadlineNanos = System.nanoTime() + IDLE_TIMEOUT_NANOS;
        // A task may have left the interrupt flag set.
        var _ = Thread.interrupted();
        while (!lease.isHeld) {
            long remainingNanos = deadlineNanos - System.nanoTime();
            if (remainingNanos <= 0 || isClosed || Thread.interrupted()) {
                synchronized (this) {
                    return !idleWorkers.remove(lease);
                }
            }
            LockSupport.parkNanos(this, remainingNanos);
        }
        return true;
    }

    public boolean isClosed() {
        return isClosed;
    }

    /** Starts no more jobs. Each worker thread exits when it is idle. */
    @Override
    public synchronized void close() {
        isClosed = true;
        idleWorkers.forEach(lease -> LockSupport.unpark(lease.thread));
    }
}
