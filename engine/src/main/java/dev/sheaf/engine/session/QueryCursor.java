package dev.sheaf.engine.session;

import dev.sheaf.columnar.Batch;
import dev.sheaf.columnar.error.SheafException;
import dev.sheaf.engine.interop.StatementScope;
import dev.sheaf.planner.execution.PlanExecution;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The running query behind a {@link QueryResult}. It has no reference to the result, so that an abandoned one becomes unreachable. */
final class QueryCursor {
    /** How long {@link #close} waits for other threads, which may be in a user-defined function that waits for the caller. */
    private static final int CLOSE_TIMEOUT_SECONDS = 3;

    private final @Nullable PlanExecution planExecution;
    private final QueryContext queryContext;
    private final Set<QueryCursor> openCursors;

    /** Held while reading and while releasing. */
    private final ReentrantLock lock = new ReentrantLock();

    private volatile boolean closed;
    private volatile boolean released;

    QueryCursor(@Nullable PlanExecution planExecution, QueryContext queryContext, Set<QueryCursor> openCursors) {
        this.planExecution = planExecution;
        this.queryContext = queryContext;
        this.openCursors = openCursors;
        openCursors.add(this);
    }

    /** See {@link QueryResult#read}. */
    <T> @Nullable T read(Function<Batch, T> reader) {
        requireOutsideQuery("read");
        if (closed || !lock.tryLock()) {
            throw closed
                    ? new SheafException(SheafException.Code.CLOSED, "the result is closed").withSqlState("24000")
                    : new SheafException(SheafException.Code.FORBIDDEN, "another thread is reading the result")
                            .withSqlState("24000");
        }
        boolean hasMore = false;
        try {
            if (released && closed) {
                throw SheafException.cancelled();
            }
            T value = released || planExecution == null
                    ? null
                    : queryContext.<@Nullable T>call(() -> {
                        Batch batch = planExecution.next();
                        queryContext.addRowCount(batch == null ? 0 : batch.rowCount());
                        return batch == null ? null : reader.apply(batch);
                    });
            hasMore = value != null;
            return value;
        } catch (RuntimeException | Error failure) {
            closed = true;
            queryContext.recordFailure(failure);
            throw failure;
        } finally {
            try {
                if (!hasMore) {
                    release();
                }
            } finally {
                lock.unlock();
            }
        }
    }

    private void requireOutsideQuery(String action) {
        if (StatementScope.isInside(queryContext::equals)) {
            throw SheafException.reentrantCall(action + " the result of the query that called it");
        }
    }

    /**
     * Cancels the query and frees its memory: immediately if no thread is working on it, and otherwise when they have
     * stopped.
     */
    void close() {
        if (released && StatementScope.isInside(queryContext::equals)) {
            return;
        }
        requireOutsideQuery("close");
        queryContext.getExecutionContext().cancel();
        closed = true;
        if (!queryContext.hasRunningWorkers() && lock.tryLock()) {
            try {
                release();
            } finally {
                lock.unlock();
            }
            return;
        }
        try {
            CompletableFuture.runAsync(
                            StatementScope.propagate(this::release),
                            Thread.ofPlatform().daemon().name("sheaf-close")::start)
                    .completeOnTimeout(null, CLOSE_TIMEOUT_SECONDS, TimeUnit.SECONDS)
                    .join();
        } catch (CompletionException e) {
            throw e.getCause() instanceof RuntimeException cause ? cause : e;
        }
    }

    void closeIfOpen() {
        if (!closed && !released) {
            close();
        }
    }

    boolean isReleased() {
        return released;
    }

    private void release() {
        lock.lock();
        try {
            if (!released) {
                released = true;
                openCursors.remove(this);
                try (queryContext) {
                    if (planExecution != null) {
                        queryContext.call(() -> {
                            planExecution.close();
                            return true;
                        });
                    }
                }
            }
        } finally {
            lock.unlock();
        }
    }
}
