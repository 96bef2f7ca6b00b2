package dev.sheaf.operators;

import dev.sheaf.columnar.Batch;
import dev.sheaf.columnar.OwnedBatch;
import dev.sheaf.columnar.memory.Allocator;
import dev.sheaf.columnar.memory.ArenaAllocator;
import dev.sheaf.columnar.scheduler.ExecutionTracer;
import dev.sheaf.columnar.scheduler.TaskGroup;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Runs a pipeline on multiple threads and delivers its batches to one reader in source order.
 *
 * <p>Each worker has an operator chain and a bounded queue. A worker whose queue is full is suspended without blocking
 * a thread, so a slow reader applies backpressure. While waiting, the reader runs a worker itself.
 */
public final class OrderPreservingExchange implements Operator {
    private static final int MAX_QUEUED_ROW_COUNT = 1 << 17;
    private static final int MAX_QUEUED_BATCH_COUNT = 64;

    private record QueuedBatch(Batch batch, ArenaAllocator arena) {}

    /**
     * {@code operator} is owned by the thread that set {@code running}. The other fields are guarded by the exchange's
     * monitor.
     */
    private static final class WorkerQueue {
        final int index;
        final Deque<QueuedBatch> batches = new ArrayDeque<>();

        @Nullable
        Operator operator;

        /**
         * A lower bound on the ordinals of this worker's future batches. {@code Long.MAX_VALUE} until the worker
         * starts.
         */
        long minNextOrdinal = Long.MAX_VALUE;

        int queuedRowCount;
        long queuedBytes;
        boolean running;
        boolean finished;

        WorkerQueue(int index) {
            this.index = index;
        }
    }

    private final Pipeline pipeline;
    private final ExecutionContext context;
    private final Allocator allocator;
    private final List<WorkerQueue> workers = new ArrayList<>();
    private final Deque<ArenaAllocator> freeArenas = new ArrayDeque<>();
    private final Pipeline.StageIterator stages;
    private @Nullable Source stage;
    private ExecutionTracer.@Nullable TracedJob tracedJob;
    private long maxOrdinal;
    private int poolTaskCount;
    private boolean closed;
    private boolean preservesDictionaries;
    private @Nullable ArenaAllocator currentArena;
    private @Nullable Runnable endListener;

    /** Closing the exchange cancels {@code context}, which must be the context that the pipeline was built with. */
    public OrderPreservingExchange(Pipeline pipeline, ExecutionContext context, Allocator allocator) {
        this.pipeline = pipeline;
        stages = pipeline.iterateStages();
        this.context = context;
        this.allocator = allocator;
    }

    /** Preserves the dictionary encoding of strings in copied batches. Call it before the first {@link #next}. */
    public void preserveDictionaries() {
        preservesDictionaries = true;
    }

    /** {@code listener} runs once, on the reader's thread, before {@link #next} first returns null. It may throw. */
    public void setEndListener(@Nullable Runnable listener) {
        endListener = listener;
    }

    private Batch copy(Batch batch, ArenaAllocator arena) {
        arena.reset();
        return preservesDictionaries ? batch.copyPreservingDictionaries(arena) : batch.copy(arena);
    }

    @Override
    public @Nullable Batch next() {
        while (true) {
            context.checkCancelled();
            Batch batch = workers.size() == 1
                    ? getOrCreateOperator(workers.getFirst()).next()
                    : nextInOrder();
            if (batch != null) {
                return new Batch(batch.rowCount(), batch.columns(), 0);
            }
            if (!startNextStage()) {
                if (endListener instanceof Runnable listener) {
                    endListener = null;
                    listener.run();
                }
                return null;
            }
        }
    }

    private boolean startNextStage() {
        closeOperators();
        Source next = stages.next();
        synchronized (this) {
            stage = next;
            maxOrdinal = -1;
            for (int i = next == null ? 0 : context.getWorkerCount(next); i > 0; i--) {
                workers.add(new WorkerQueue(workers.size()));
            }
            tracedJob = workers.size() > 1 ? context.startTracedJob(workers.size()) : null;
        }
        return next != null;
    }

    private Operator getOrCreateOperator(WorkerQueue worker) {
        if (worker.operator == null) {
            worker.operator = Objects.requireNonNull(stage).operatorFactory().get();
        }
        return worker.operator;
    }

    private @Nullable Batch nextInOrder() {
        while (true) {
            WorkerQueue claimedWorker;
            synchronized (this) {
                context.throwIfCancelled();
                WorkerQueue first = findNextInOrder();
                if (first == null) {
                    return null;
                }
                if (!first.batches.isEmpty()) {
                    return dequeueBatch(first);
                }
                claimedWorker = claimWorker();
                schedulePoolTasks();
                if (claimedWorker == null) {
                    awaitProgress();
                }
            }
            if (claimedWorker != null) {
                produceBatch(claimedWorker);
            }
        }
    }

    /** Returns the worker that has or will produce the next batch, or null if all have ended. */
    private @Nullable WorkerQueue findNextInOrder() {
        WorkerQueue first = null;
        for (WorkerQueue worker : workers) {
            if ((!worker.finished || !worker.batches.isEmpty())
                    && (first == null
                            || getNextOrdinal(worker) < getNextOrdinal(first)
                            || (getNextOrdinal(worker) == getNextOrdinal(first) && first.batches.isEmpty()))) {
                first = worker;
            }
        }
        return first;
    }

    private static long getNextOrdinal(WorkerQueue worker) {
        return worker.batches.isEmpty()
                ? worker.minNextOrdinal
                : worker.batches.getFirst().batch.ordinal();
    }

    private Batch dequeueBatch(WorkerQueue worker) {
        QueuedBatch queuedBatch = worker.batches.removeFirst();
        worker.queuedRowCount -= queuedBatch.batch.rowCount();
        worker.queuedBytes -= queuedBatch.arena.getCapacity();
        if (currentArena != null) {
            freeArenas.push(currentArena);
        }
        currentArena = queuedBatch.arena;
        schedulePoolTasks();
        return queuedBatch.batch;
    }

    private boolean canRun(WorkerQueue worker) {
        return !closed
                && workers.size() > 1
                && !worker.running
                && !worker.finished
                && worker.queuedRowCount < MAX_QUEUED_ROW_COUNT
                && worker.batches.size() < MAX_QUEUED_BATCH_COUNT
                && (worker.batches.isEmpty() || worker.queuedBytes < allocator.budget() / (8L * workers.size()));
    }

    /** Claims the runnable worker whose output the reader needs first. */
    private synchronized @Nullable WorkerQueue claimWorker() {
        WorkerQueue worker = null;
        for (WorkerQueue candidate : workers) {
            if ((worker == null || candidate.minNextOrdinal < worker.minNextOrdinal) && canRun(candidate)) {
                worker = candidate;
            }
        }
        if (worker != null) {
            worker.running = true;
            worker.minNextOrdinal = worker.minNextOrdinal == Long.MAX_VALUE ? maxOrdinal + 1 : worker.minNextOrdinal;
        }
        return worker;
    }

    private void schedulePoolTasks() {
        for (int index = 0; index < workers.size() && poolTaskCount < workers.size() - 1; index++) {
            if (canRun(workers.get(index))) {
                poolTaskCount++;
                context.submit(this::runPoolTask);
            }
        }
    }

    private void runPoolTask() {
        for (WorkerQueue worker = claimWorker(); worker != null; worker = claimWorker()) {
            produceBatch(worker);
        }
        synchronized (this) {
            poolTaskCount--;
        }
    }

    private void produceBatch(WorkerQueue worker) {
        if (tracedJob == null) {
            enqueueNextBatch(worker);
        } else {
            tracedJob.runTask(worker.index, () -> enqueueNextBatch(worker));
        }
    }

    private void enqueueNextBatch(WorkerQueue worker) {
        QueuedBatch queuedBatch = null;
        try {
            context.checkCancelled();
            Batch batch = getOrCreateOperator(worker).next();
            if (batch != null) {
                ArenaAllocator arena = acquireArena();
                queuedBatch = new QueuedBatch(copy(batch, arena), arena);
            }
        } catch (RuntimeException | Error e) {
            context.fail(e);
        }
        synchronized (this) {
            worker.running = false;
            worker.finished = queuedBatch == null;
            if (queuedBatch != null) {
                worker.batches.addLast(queuedBatch);
                worker.queuedRowCount += queuedBatch.batch.rowCount();
                worker.queuedBytes += queuedBatch.arena.getCapacity();
                worker.minNextOrdinal = queuedBatch.batch.ordinal();
                maxOrdinal = Math.max(maxOrdinal, worker.minNextOrdinal);
            }
            notifyAll();
        }
    }

    private synchronized ArenaAllocator acquireArena() {
        return freeArenas.isEmpty() ? allocator.child("result buffer").region() : freeArenas.pop();
    }

    /**
     * Transfers ownership of the batch last returned, which stays valid until its allocator is closed. It is copied
     * unless it already has a dedicated arena.
     */
    public synchronized OwnedBatch retainBatch(Batch lastBatch) {
        ArenaAllocator arena = currentArena != null && workers.size() > 1 ? currentArena : acquireArena();
        Batch batch = lastBatch;
        if (arena.equals(currentArena)) {
            currentArena = null;
        } else {
            batch = copy(lastBatch, arena);
        }
        return new OwnedBatch(batch, arena.getAllocator());
    }

    /**
     * Waits for a {@link #produceBatch} call to complete. An interrupt cancels the query, and the interrupt flag is
     * restored.
     */
    @SuppressWarnings("WaitNotInLoop") // Both callers loop.
    private synchronized void awaitProgress() {
        try {
            var _ = TaskGroup.callBlocking(() -> {
                wait();
                return this;
            });
        } catch (InterruptedException e) {
            context.cancel();
            Thread.currentThread().interrupt();
        }
    }

    private synchronized void closeOperators() {
        for (WorkerQueue worker : workers) {
            if (worker.operator != null) {
                worker.operator.close();
            }
        }
        workers.clear();
    }

    /** Returns once no other thread is using the pipeline's memory. */
    @Override
    public synchronized void close() {
        closed = true;
        context.cancel();
        boolean interrupted = false;
        while (workers.stream().anyMatch(worker -> worker.running)) {
            interrupted |= Thread.interrupted();
            awaitProgress();
        }
        if (interrupted) {
            Thread.currentThread().interrupt();
        }
        closeOperators();
        pipeline.close();
    }
}
