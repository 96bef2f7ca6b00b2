package dev.sheaf.columnar.memory;

/** Limits an allocator's use of its pool. A host application that manages memory itself provides an implementation. */
public interface MemoryBudget {
    /** The maximum bytes in use. It can change at any time, and operators spill to stay below it. */
    long getLimit();

    /** The limit minus the bytes in use. */
    long getFreeBytes();

    /** Reserves {@code byteCount} bytes. Returns false if they are not available. */
    default boolean tryReserve(long byteCount) {
        return true;
    }

    default void release(long byteCount) {}
}
