package dev.sheaf.columnar.scheduler;

import java.util.Objects;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** One thread's permission to run. The {@link Scheduler}'s monitor guards all writes but those of {@link #renewalNanos}. */
final class ProcessorLease {
    static final ScopedValue<ProcessorLease> CURRENT = ScopedValue.newInstance();

    final Thread thread;

    /** Null for an idle worker. */
    @Nullable
    TaskGroup group;

    /** What a worker thread runs. */
    @Nullable
    ParallelJob job;

    long grantNanos;
    volatile long renewalNanos;
    volatile boolean isHeld;

    /** Only the thread that created a worker sees true, because no other can be granted its lease before it starts. */
    private boolean needsStart;

    /** For the current thread, which belongs to the host. */
    ProcessorLease(TaskGroup group) {
        this.group = group;
        thread = Thread.currentThread();
    }

    /** For a new worker thread, which is not started yet. */
    ProcessorLease(Thread.Builder threadBuilder, Consumer<ProcessorLease> workerLoop) {
        thread = threadBuilder.unstarted(() -> ScopedValue.where(CURRENT, this).run(() -> workerLoop.accept(this)));
        needsStart = true;
    }

    /** The current thread's lease, or null unless it holds one. */
    static @Nullable ProcessorLease findHeld() {
        return CURRENT.isBound() && CURRENT.get().isHeld ? CURRENT.get() : null;
    }

    TaskGroup getGroup() {
        return Objects.requireNonNull(group);
    }

    /** Returns true once for a new worker thread. */
    boolean claimStart() {
        boolean isNew = needsStart;
        needsStart = false;
        return isNew;
    }
}
