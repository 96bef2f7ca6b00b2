package dev.sheaf.columnar.memory;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;

/**
 * Allocates buffers that are memory-mapped spill files: the fallback for state that an operator cannot partition, such
 * as one group's values or one key's rows. Their pages are evicted from the process many times a second, so that only
 * those in use are resident.
 */
final class MappedSpillAllocator {
    private static final int EVICTION_MILLISECONDS = 2;
    private static final int ZERO_BUFFER_BYTES = 256 << 10;

    /** Well below the system's per-process limit, because the JVM crashes if it cannot create mappings itself. */
    private static final int MAX_MAPPING_COUNT = 16 << 10;

    private record FileMapping(Arena arena, MemorySegment segment) {}

    private final Map<Long, FileMapping> mappings = new HashMap<>();
    private boolean evictionScheduled;

    synchronized boolean hasCapacity() {
        return mappings.size() < MAX_MAPPING_COUNT;
    }

    /**
     * The file is zero-filled first, because a full disk is an exception on a write, but a memory fault once the file
     * is mapped.
     */
    @SuppressWarnings("MustBeClosedChecker") // The mapping keeps its arena until it is freed.
    long allocate(long requestedBytes, SpillFile file) {
        long byteCount = requestedBytes + Memory.PADDING;
        try (Allocator scratch = MemoryPool.createProcessAllocator()) {
            long zerosAddress = scratch.allocateZeroed(Math.min(byteCount, ZERO_BUFFER_BYTES))
                    .getAddress();
            for (long writtenBytes = 0; writtenBytes < byteCount; writtenBytes += ZERO_BUFFER_BYTES) {
                QueryScope.checkCancelled();
                file.append(zerosAddress, Math.min(byteCount - writtenBytes, ZERO_BUFFER_BYTES));
            }
        }
        Arena arena = Arena.ofShared();
        MemorySegment mapped = file.map(arena);
        AllocationTracker.recordAllocation(mapped.address(), requestedBytes);
        synchronized (this) {
            mappings.put(mapped.address(), new FileMapping(arena, mapped));
            scheduleEviction();
        }
        return mapped.address();
    }

    void free(long address, long requestedBytes, Executor releaseExecutor) {
        AllocationTracker.recordFree(address, requestedBytes);
        Arena arena;
        synchronized (this) {
            arena = Objects.requireNonNull(mappings.remove(address)).arena;
        }
        releaseExecutor.execute(arena::close);
    }

    private void scheduleEviction() {
        if (!evictionScheduled && !mappings.isEmpty()) {
            evictionScheduled = true;
            CompletableFuture.delayedExecutor(EVICTION_MILLISECONDS, TimeUnit.MILLISECONDS, Runnable::run)
                    .execute(this::evict);
        }
    }

    /** The lock is released between mappings, so that {@link #free} does not wait for all of them. */
    private void evict() {
        List<Long> addresses;
        synchronized (this) {
            addresses = List.copyOf(mappings.keySet());
        }
        addresses.forEach(this::unloadMapping);
        synchronized (this) {
            evictionScheduled = false;
            scheduleEviction();
        }
    }

    private synchronized void unloadMapping(long address) {
        if (mappings.get(address) instanceof FileMapping mapping) {
            mapping.segment.unload();
        }
    }
}
