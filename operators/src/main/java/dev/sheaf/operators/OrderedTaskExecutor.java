package dev.sheaf.operators;

import dev.sheaf.columnar.scheduler.TaskGroup;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Iterator;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;

/**
 * Runs a bounded number of tasks concurrently on a query's threads, and runs their continuations in submission order on
 * the calling thread.
 */
public final class OrderedTaskExecutor implements AutoCloseable {
    /** The parallel part of a task. It returns the continuation that must run in order. */
    public interface OrderedTask {
        Runnable run();
    }

    private record PendingTask(OrderedTask task, AtomicBoolean claimed, CompletableFuture<Runnable> result) {}

    private final ExecutionContext context;
    private final Deque<PendingTask> pendingTasks = new ArrayDeque<>();

    public OrderedTaskExecutor(ExecutionContext context) {
        this.context = context;
    }

    /** Submits {@code task}. While too many tasks are pending, the caller runs them. */
    public void add(OrderedTask task) {
        PendingTask pendingTask = new PendingTask(task, new AtomicBoolean(), new CompletableFuture<>());
        pendingTasks.addLast(pendingTask);
        if (context.getThreadCount() > 1) {
            context.submit(() -> run(pendingTask));
        }
        while (pendingTasks.size() > (context.getThreadCount() > 1 ? context.getThreadCount() : 0)
                || (!pendingTasks.isEmpty() && pendingTasks.getFirst().result.isDone())) {
            completeFirst();
        }
    }

    public void finish() {
        while (!pendingTasks.isEmpty()) {
            completeFirst();
        }
    }

    private void run(PendingTask pendingTask) {
        if (!pendingTask.claimed.getAndSet(true)) {
            Runnable continuation = () -> {};
            try {
                context.checkCancelled();
                continuation = pendingTask.task.run();
            } catch (RuntimeException | Error e) {
                context.fail(e);
            } finally {
                pendingTask.result.complete(continuation);
            }
        }
    }

    private void completeFirst() {
        for (Iterator<PendingTask> iterator = pendingTasks.iterator();
                iterator.hasNext() && !pendingTasks.getFirst().result.isDone(); ) {
            run(iterator.next());
        }
        CompletableFuture<Runnable> result = pendingTasks.removeFirst().result;
        Runnable continuation = result.isDone() ? result.join() : TaskGroup.callBlocking(result::join);
        context.checkCancelled();
        continuation.run();
    }

    /** Drops the tasks that have not started, and waits for the others. */
    @Override
    public void close() {
        pendingTasks.removeIf(pendingTask -> !pendingTask.claimed.getAndSet(true));
        pendingTasks.forEach(pendingTask -> pendingTask.result.join());
        pendingTasks.clear();
    }
}
