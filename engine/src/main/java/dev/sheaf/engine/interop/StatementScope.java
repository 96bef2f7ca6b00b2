package dev.sheaf.engine.interop;

import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The statements on whose behalf the current thread runs, innermost first. A statement's worker threads inherit its scope,
 * so a call from a user-defined function or table source back into the engine is recognized on any of them.
 *
 * @param owner what is executing: a statement, the holder of a write lock, or a JDBC object
 * @param zone the time zone of the innermost statement's session
 */
public record StatementScope(
        Object owner, ZoneId zone, @Nullable StatementScope parent) {
    private static final ScopedValue<StatementScope> CURRENT = ScopedValue.newInstance();

    public static @Nullable StatementScope getCurrent() {
        return CURRENT.isBound() ? CURRENT.get() : null;
    }

    /** The current statement's time zone, or UTC outside a statement. */
    public static ZoneId getCurrentZone() {
        return getCurrent() instanceof StatementScope scope ? scope.zone : ZoneOffset.UTC;
    }

    /** Runs {@code task} in a scope of {@code owner}, nested in the current scope. */
    public static <T extends @Nullable Object> T call(Object owner, ZoneId zone, Supplier<T> task) {
        return ScopedValue.where(CURRENT, new StatementScope(owner, zone, getCurrent()))
                .call(task::get);
    }

    /** Returns a task that runs {@code task} in the current scope, on any thread. */
    public static Runnable propagate(Runnable task) {
        StatementScope scope = getCurrent();
        return scope == null ? task : () -> ScopedValue.where(CURRENT, scope).run(task);
    }

    /** Whether the current thread is inside a scope whose owner matches {@code predicate}. */
    public static boolean isInside(Predicate<Object> predicate) {
        return getCurrent() instanceof StatementScope scope && scope.hasOwner(predicate);
    }

    public boolean hasOwner(Predicate<Object> predicate) {
        for (StatementScope scope = this; scope != null; scope = scope.parent) {
            if (predicate.test(scope.owner)) {
                return true;
            }
        }
        return false;
    }
}
