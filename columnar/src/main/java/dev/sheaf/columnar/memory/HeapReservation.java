package dev.sheaf.columnar.memory;

import org.jspecify.annotations.Nullable;

/**
 * Charges Java heap objects, such as a library's, to the current query's memory limit. It holds pool memory that is never
 * written, so the memory is not resident. Not thread-safe.
 */
public final class HeapReservation implements AutoCloseable {
    /** Smaller totals are not charged, and larger ones in steps of at least this size. */
    private static final long MIN_STEP_BYTES = 64 << 10;

    private final String description;
    private @Nullable Allocator allocator;
    private long unchargedBytes;

    /** @param description what needs the memory, for the error message */
    public HeapReservation(String description) {
        this.description = description;
    }

    /** Call it before building the objects. Throws a LIMIT error if they do not fit. */
    public void grow(long byteCount) {
        unchargedBytes += byteCount;
        if (unchargedBytes >= MIN_STEP_BYTES && QueryScope.getCurrentAllocator() instanceof Allocator queryAllocator) {
            QueryScope.checkHeapAllocation(byteCount, description);
            if (allocator == null) {
                allocator = queryAllocator.child(description);
            }
            var _ = allocator.allocate(unchargedBytes);
            unchargedBytes = 0;
        }
    }

    /** Whether it holds over {@code 1 / divisor} of the memory that it could have. */
    public boolean exceedsShare(int divisor) {
        return allocator != null && allocator.usedBytes() > allocator.budget() / divisor;
    }

    /** Releases the memory. The reservation can grow again. */
    @Override
    public void close() {
        if (allocator != null) {
            allocator.close();
            allocator = null;
        }
        unchargedBytes = 0;
    }
}
