package dev.sheaf.columnar.memory;

import java.lang.ref.Cleaner;

/** The process's one {@link Cleaner}, for off-heap memory whose owner was never closed. */
public final class ResourceCleaner {
    private static final Cleaner CLEANER = Cleaner.create();

    private ResourceCleaner() {}

    /** Runs {@code action} at most once: on {@code clean}, or when {@code owner} is unreachable. It must not refer to {@code owner}. */
    public static Cleaner.Cleanable register(Object owner, Runnable action) {
        return CLEANER.register(owner, action);
    }
}
