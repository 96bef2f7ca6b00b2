package dev.sheaf.operators;

import dev.sheaf.columnar.Batch;
import dev.sheaf.columnar.TaskRunner;
import dev.sheaf.columnar.error.SheafException;
import dev.sheaf.columnar.memory.Allocator;
import dev.sheaf.columnar.memory.QueryScope;
import dev.sheaf.columnar.scheduler.ExecutionTracer;
import dev.sheaf.columnar.scheduler.ParallelJob;
import dev.sheaf.columnar.scheduler.TaskGroup;
import java.util.Objects;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.locks.Lock;
import java.util.function.IntConsumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The threads and cancellation state of one running query. The calling thread always participates, so a query makes
 * progress even if no worker thread is free, and a single-threaded query runs entirely on the caller.
 */
public final class ExecutionContext implements TaskRunner {
    private final @Nullable TaskGroup taskGroup;
    private final int threadCount;
    private final int batchRowCount;
    private final Strategies strategies;

    /** The cancellation check of the enclosing context. */
    private final @Nullable Runnable parentCancellationCheck;

    private final AtomicReference<@Nullable Throwable> failure = new AtomicReference<>();

    private final Runnable cancellationCheck = this::throwIfCancelled;

    /** Creates a context that runs on the calling thread only. */
    public ExecutionContext(int batchRowCount) {
        this(null, batchRowCount, Strategies.DEFAULTS, null);
    }

    /**
     * @param taskGroup null to run on the calling thread only, outside any scheduler
     * @param parentCancellationCheck throws once the enclosing context has been cancelled
     */
    public ExecutionContext(
            @Nullable TaskGroup taskGroup,
            int batchRowCount,
            Strategies strategies,
            @Nullable Runnable parentCancellationCheck) {
        this(
                taskGroup,
                taskGroup == null ? 1 : taskGroup.getThreadCount(),
                batchRowCount,
                strategies,
                parentCancellationCheck);
    }

    private ExecutionContext(
            @Nullable TaskGroup taskGroup,
            int threadCount,
            int batchRowCount,
            Strategies strategies,
            @Nullable Runnable parentCancellationCheck) {
        this.strategies = strategies;
        this.parentCancellationCheck = parentCancellationCheck;
        this.taskGroup = taskGroup;
        this.threadCount = threadCount;
        this.batchRowCount = batchRowCount;
    }

    /** Creates a child context that can be cancelled independently, such as the input of a satisfied LIMIT. */
    public ExecutionContext createChild() {
        return withStrategies(strategies);
    }

    /** Creates a child context that uses {@code newStrategies}. */
    public ExecutionContext withStrategies(Strategies newStrategies) {
        return new ExecutionContext(taskGroup, threadCount, batchRowCount, newStrategies, cancellationCheck);
    }

    public Strategies getStrategies() {
        return strategies;
    }

    /** Creates a child context that runs on the calling thread only, for worker-local work. */
    public ExecutionContext createSingleThreadedChild() {
        return new ExecutionContext(taskGroup, 1, batchRowCount, strategies, cancellationCheck);
    }

    /** Creates a single-threaded context that is cancelled with {@code allocator}. */
    public static ExecutionContext fromAllocator(Allocator allocator) {
        return new ExecutionContext(null, Batch.DEFAULT_ROW_COUNT, Strategies.DEFAULTS, allocator::checkCancelled);
    }

    @Override
    public int getThreadCount() {
        return threadCount;
    }

    /** The number of rows that a source should put in a batch. Operators accept batches of any size. */
    public int getBatchRowCount() {
        return batchRowCount;
    }

    /** Makes the query stop at its next check. Any thread may call it. */
    public void cancel() {
        fail(SheafException.cancelled());
    }

    /** Also lets other queries run, if the current thread has used its quantum. */
    @Override
    public void checkCancelled() {
        throwIfCancelled();
        if (taskGroup != null) {
            taskGroup.checkpoint(cancellationCheck);
        }
    }

    /** A source calls this before it claims each morsel. It includes {@link #checkCancelled}. */
    public void startMorsel() {
        if (findTracer() instanceof ExecutionTracer tracer) {
            tracer.startMorsel();
        }
        checkCancelled();
    }

    public @Nullable ExecutionTracer findTracer() {
        return taskGroup == null ? null : taskGroup.findTracer();
    }

    /** Runs {@code task} on the calling thread, which the scheduler counts as one of the query's meanwhile. */
    public <T extends @Nullable Object> T call(Supplier<T> task) {
        return taskGroup == null ? task.get() : taskGroup.call(task);
    }

    /** Unlike {@link #checkCancelled}, it never waits, and so may be called while holding a lock. */
    void throwIfCancelled() {
        if (parentCancellationCheck != null) {
            parentCancellationCheck.run();
        }
        if (Thread.currentThread().isInterrupted()) {
            cancel();
        }
        switch (failure.get()) {
            case null -> {}
            case RuntimeException exception -> throw exception;
            case Error error -> throw error;
            case Throwable other -> throw new IllegalStateException(other);
        }
    }

    /** Waits for a lock, unless the query is cancelled first. */
    public void acquire(Lock lock) {
        try {
            do {
                checkCancelled();
            } while (!lock.tryLock(10, TimeUnit.MILLISECONDS));
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw SheafException.cancelled();
        }
    }

    @Override
    public void forEach(int count, IntConsumer task) {
        ExecutionTracer.TracedJob tracedJob = startTracedJob(count);
        AtomicInteger nextIndex = new AtomicInteger();
        Semaphore completedTasks = new Semaphore(0);
        Runnable worker = () -> {
            for (int index = nextIndex.getAndIncrement(); index < count; index = nextIndex.getAndIncrement()) {
                try {
                    checkCancelled();
                    int taskIndex = index;
                    if (tracedJob == null) {
                        task.accept(taskIndex);
                    } else {
                        tracedJob.runTask(taskIndex, () -> task.accept(taskIndex));
                    }
                } catch (RuntimeException | Error e) {
                    fail(e);
                } finally {
                    completedTasks.release();
                }
            }
        };
        int helperCount = Math.min(threadCount, count) - 1;
        ParallelJob job =
                taskGroup != null && helperCount > 0 ? taskGroup.fork(helperCount, QueryScope.propagate(worker)) : null;
        worker.run();
        if (job != null) {
            job.withdraw();
            if (!completedTasks.tryAcquire(count)) {
                TaskGroup.runBlocking(() -> completedTasks.acquireUninterruptibly(count));
            }
        }
        checkCancelled();
    }

    ExecutionTracer.@Nullable TracedJob startTracedJob(int taskCount) {
        return findTracer() instanceof ExecutionTracer tracer
                ? tracer.startJob(Math.min(threadCount, taskCount))
                : null;
    }

    /** Runs the pipeline into the sink, frees the pipeline's memory, and finishes the sink. */
    public <R> R drain(Pipeline pipeline, Sink<R> sink) {
        try (pipeline) {
            new SinkDriver(this, sink).consume(pipeline);
        }
        return sink.finish();
    }

    int getWorkerCount(Source source) {
        return Math.min(threadCount, source.morselCount());
    }

    /** Requires more than one thread. The task may never start, so the caller must be able to do its work. */
    void submit(Runnable task) {
        Objects.requireNonNull(taskGroup).submit(QueryScope.propagate(task));
    }

    void fail(Throwable cause) {
        failure.compareAndSet(null, cause);
    }
}
