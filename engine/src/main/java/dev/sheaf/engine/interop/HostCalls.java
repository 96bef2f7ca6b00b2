package dev.sheaf.engine.interop;

import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Tracks the threads that are running a user-defined function or table source, for deadlock detection. */
public final class HostCalls {
    private static final Map<Thread, StatementScope> ACTIVE = new ConcurrentHashMap<>();

    /** One wait without a timeout. Two samples are equal only if the thread has the same {@code blocker}. */
    public record ThreadWait(Thread thread, @Nullable Object blocker) {}

    private HostCalls() {}

    static <T> T track(Supplier<T> hostCode) {
        StatementScope scope = StatementScope.getCurrent();
        if (scope == null) {
            return hostCode.get();
        }
        Thread thread = Thread.currentThread();
        StatementScope enclosing = ACTIVE.put(thread, scope);
        try {
            return hostCode.get();
        } finally {
            ACTIVE.compute(thread, (_, _) -> enclosing);
        }
    }

    /** Returns a wait in host code that runs inside a scope of {@code owner}, or null if there currently is none. */
    public static @Nullable ThreadWait findWait(Object owner) {
        return ACTIVE.entrySet().stream()
                .filter(call -> call.getKey().getState() == Thread.State.WAITING
                        && call.getValue().hasOwner(owner::equals))
                .map(call -> new ThreadWait(call.getKey(), LockSupport.getBlocker(call.getKey())))
                .findFirst()
                .orElse(null);
    }
}
