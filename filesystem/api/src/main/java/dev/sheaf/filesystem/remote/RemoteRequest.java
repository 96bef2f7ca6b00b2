package dev.sheaf.filesystem.remote;

import dev.sheaf.columnar.error.SheafException;
import dev.sheaf.columnar.memory.QueryScope;
import dev.sheaf.columnar.memory.RemoteIoMetrics;
import dev.sheaf.columnar.scheduler.TaskGroup;
import dev.sheaf.filesystem.FileOperationException;
import dev.sheaf.filesystem.Location;
import dev.sheaf.filesystem.StorageSettings;
import java.io.IOException;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.jspecify.annotations.Nullable;

/**
 * One operation on a store, with its retries, on a virtual thread of its own. Interrupting a virtual thread closes the
 * socket that it is blocked on, which is how a timeout or a cancellation ends a stalled request.
 */
final class RemoteRequest<T extends @Nullable Object> {
    static final ThreadFactory THREADS = Thread.ofVirtual()
            .name("sheaf-io")
            .inheritInheritableThreadLocals(false)
            .factory();
    private static final int POLL_MILLIS = 10;
    private static final long MAX_BACKOFF_MILLIS = 20_000;

    interface RemoteOperation<T extends @Nullable Object> {
        /** @param reportProgress restarts the timeout */
        T run(Runnable reportProgress) throws IOException;
    }

    private final StorageSettings settings;
    private final Location location;
    private final RemoteIoMetrics metrics = QueryScope.getCurrentRemoteIoMetrics();
    private final CompletableFuture<T> result = new CompletableFuture<>();
    private final Thread thread;
    private volatile long progressNanos;
    private volatile boolean cancelled;
    private boolean isInAttempt;
    private boolean timedOut;

    /** Starts {@code operation}. */
    RemoteRequest(StorageSettings settings, Location location, RemoteOperation<T> operation) {
        this.settings = settings;
        this.location = location;
        thread = THREADS.newThread(QueryScope.propagate(() -> {
            try {
                result.complete(runAttempts(operation));
            } catch (IOException | InterruptedException | RuntimeException | Error e) {
                result.completeExceptionally(e);
            }
        }));
        thread.start();
    }

    private T runAttempts(RemoteOperation<T> operation) throws IOException, InterruptedException {
        for (int retryCount = 0; ; retryCount++) {
            metrics.requestCount().increment();
            startAttempt();
            try {
                return operation.run(() -> progressNanos = System.nanoTime());
            } catch (FileOperationException permanent) {
                throw permanent;
            } catch (IOException e) {
                String reason = endAttempt()
                        ? "no response within the http_timeout of " + settings.getTimeoutSeconds() + " s"
                        : e instanceof java.net.UnknownHostException
                                ? "unknown host " + e.getMessage()
                                : Objects.requireNonNullElse(e.getMessage(), e.toString());
                if (cancelled || retryCount >= settings.getRetryCount()) {
                    throw new FileOperationException.RequestFailed(
                            location.toString(),
                            "the request failed " + (retryCount + 1) + " times, last with: " + reason,
                            e);
                }
            }
            metrics.retryCount().increment();
            long backoffMillis =
                    Math.min(MAX_BACKOFF_MILLIS, (long) settings.getRetryWaitMillis() << Math.min(retryCount, 20));
            Thread.sleep(ThreadLocalRandom.current().nextLong(backoffMillis / 2, backoffMillis + 1));
        }
    }

    private synchronized void startAttempt() {
        progressNanos = System.nanoTime();
        isInAttempt = true;
        timedOut = false;
    }

    /** Returns whether the attempt timed out, and clears the interrupt that ended it. */
    private synchronized boolean endAttempt() {
        isInAttempt = false;
        return Thread.interrupted() && timedOut;
    }

    private synchronized void checkTimeout() {
        if (isInAttempt && System.nanoTime() - progressNanos > TimeUnit.SECONDS.toNanos(settings.getTimeoutSeconds())) {
            timedOut = true;
            thread.interrupt();
        }
    }

    /**
     * Waits for the result, and enforces the timeout meanwhile. Another task may use the processor. Cancels the request if
     * the query is cancelled.
     */
    T await() throws IOException {
        return result.isDone() ? pollResult() : TaskGroup.callBlocking(this::pollResult);
    }

    private T pollResult() throws IOException {
        long startNanos = System.nanoTime();
        try {
            while (true) {
                try {
                    return result.get(POLL_MILLIS, TimeUnit.MILLISECONDS);
                } catch (TimeoutException pending) {
                    QueryScope.checkCancelled();
                    checkTimeout();
                }
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw SheafException.cancelled();
        } catch (ExecutionException e) {
            throw rethrow(Objects.requireNonNull(e.getCause()));
        } finally {
            metrics.waitNanos().add(System.nanoTime() - startNanos);
            cancel();
        }
    }

    /** Throws {@code failure} if it is unchecked, and otherwise returns it as an {@link IOException}. */
    static IOException rethrow(Throwable failure) {
        return switch (failure) {
            case IOException exception -> exception;
            case RuntimeException exception -> throw exception;
            case Error error -> throw error;
            default -> throw SheafException.cancelled();
        };
    }

    /** Does not wait for the thread. */
    synchronized void cancel() {
        if (!result.isDone()) {
            cancelled = true;
            thread.interrupt();
        }
    }

    /** Waits until the operation has returned or thrown. */
    void join() {
        result.handle((_, _) -> true).join();
    }
}
