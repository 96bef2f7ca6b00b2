package dev.sheaf.columnar.memory;

import dev.sheaf.columnar.error.FaultInjector;
import dev.sheaf.columnar.error.SheafException;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/**
 * Owns an engine's off-heap memory, as a few {@link Slab}s.
 *
 * <p>Untouched memory costs a page fault every 4 KB. So the oldest slab with free space is used first, and slabs are
 * retained between queries. They are returned to the system once the pool has been idle for {@link #IDLE_SECONDS}.
 *
 * <p>An allocation locks only a slab. On a machine with many processors, threads take small buffers from different
 * stripes of slabs. The pool's own monitor guards adding and releasing slabs, and the cache.
 */
public final class MemoryPool implements MemoryBudget, AutoCloseable {
    private static final long MIN_SLAB_BYTES = 2L << 20;

    /** The C library may retain a smaller block after it is freed, and the process would exceed its limit. */
    private static final long LARGE_SLAB_BYTES = 32L << 20;

    /** Larger buffers are rare, and share one stripe so that their memory is reused. */
    private static final long MAX_STRIPED_BYTES = 2L << 20;

    private static final int PROCESSORS_PER_STRIPE = 8;
    private static final int ANY_STRIPE = -1;
    private static final int GROWTH_FACTOR = 64;
    private static final int IDLE_SECONDS = 30;

    private static final MemoryPool PROCESS_POOL = new MemoryPool();

    private final MemoryConfig config = new MemoryConfig();
    private final MappedSpillAllocator mappedAllocator = new MappedSpillAllocator();
    private final int stripeCount;

    /** In order of age. */
    private final List<Slab> slabs = new CopyOnWriteArrayList<>();

    private final AtomicLong usedBytes = new AtomicLong();
    private final AtomicLong peakBytes = new AtomicLong();
    private long reservedBytes;
    private volatile boolean usedSinceTrim;
    private boolean trimScheduled;
    private volatile boolean closed;
    private volatile @Nullable BufferCache cache;

    public MemoryPool() {
        this(Math.ceilDiv(Runtime.getRuntime().availableProcessors(), PROCESSORS_PER_STRIPE));
    }

    MemoryPool(int stripeCount) {
        this.stripeCount = stripeCount;
    }

    public MemoryConfig getConfig() {
        return config;
    }

    /** 0 empties and disables the cache. */
    public synchronized void setCacheCapacity(long byteCount) {
        BufferCache currentCache = cache == null ? new BufferCache(this) : cache;
        currentCache.setCapacity(byteCount);
        cache = currentCache;
    }

    @Nullable
    BufferCache findCache() {
        BufferCache currentCache = cache;
        return currentCache != null && currentCache.isEnabled() ? currentCache : null;
    }

    MappedSpillAllocator getMappedAllocator() {
        return mappedAllocator;
    }

    @Override
    public long getFreeBytes() {
        BufferCache currentCache = cache;
        return getLimit() - getUsedBytes() + (currentCache == null ? 0 : currentCache.getEvictableBytes());
    }

    @Override
    public long getLimit() {
        return config.getLimit(getUsedBytes());
    }

    /** A temporary allocator, charged to the current {@link QueryScope}. Outside a query it has the default limit. */
    public static Allocator createScratchAllocator() {
        return QueryScope.getCurrentAllocator() instanceof Allocator queryAllocator
                ? queryAllocator.child("planning")
                : createProcessAllocator();
    }

    /** An allocator outside any engine. */
    static Allocator createProcessAllocator() {
        return PROCESS_POOL.createAllocator("planning");
    }

    /** A new root allocator. {@code owner} is its name in error messages. */
    public Allocator createAllocator(String owner) {
        return createAllocator(owner, this);
    }

    /** A new root allocator that is limited by {@code budget}. */
    public Allocator createAllocator(String owner, MemoryBudget budget) {
        return new Allocator(this, budget, null, owner, false);
    }

    public long getUsedBytes() {
        return usedBytes.get();
    }

    public long getPeakBytes() {
        return peakBytes.get();
    }

    long allocate(long requestedBytes, String owner) {
        requireOpen();
        if (requestedBytes < 0 || FaultInjector.ALLOCATION.shouldFail()) {
            throw createLimitException(owner, requestedBytes);
        }
        long byteCount = computeFootprint(requestedBytes);
        while (!tryAddUsedBytes(byteCount)) {
            if (!evictCachedBytes(byteCount)) {
                throw createLimitException(owner, requestedBytes);
            }
        }
        int stripe = byteCount > MAX_STRIPED_BYTES
                ? 0
                : (int) (Thread.currentThread().threadId() % stripeCount);
        long address = 0;
        try {
            address = allocateInStripe(stripe, byteCount);
            if (address == 0) {
                address = allocateInNewSlab(stripe, byteCount, owner);
            }
        } finally {
            if (address == 0) {
                subtractUsedBytes(byteCount);
            }
        }
        if (!usedSinceTrim) {
            usedSinceTrim = true;
        }
        AllocationTracker.recordAllocation(address, requestedBytes);
        return address;
    }

    private void requireOpen() {
        if (closed) {
            throw new SheafException(SheafException.Code.CLOSED, "the engine is closed");
        }
    }

    /** Returns false if that would exceed the limit. */
    private boolean tryAddUsedBytes(long byteCount) {
        long oldBytes;
        do {
            oldBytes = usedBytes.get();
            if (byteCount < 0 || byteCount > config.getLimit(oldBytes + byteCount) - oldBytes) {
                return false;
            }
        } while (!usedBytes.compareAndSet(oldBytes, oldBytes + byteCount));
        raisePeak(peakBytes, oldBytes + byteCount);
        return true;
    }

    /** Writes only a new maximum, so that threads can share the cache line. */
    static void raisePeak(AtomicLong peak, long value) {
        if (value > peak.get()) {
            peak.accumulateAndGet(value, Math::max);
        }
    }

    /** Makes room for {@code byteCount} more bytes. Returns false if nothing is evictable. */
    private synchronized boolean evictCachedBytes(long byteCount) {
        BufferCache currentCache = cache;
        if (currentCache == null || currentCache.getEvictableBytes() == 0) {
            return false;
        }
        long requiredBytes = getUsedBytes() + byteCount;
        currentCache.evict(Math.max(1, requiredBytes - config.getLimit(requiredBytes)));
        return true;
    }

    /** Returns 0 if no slab of {@code stripe} has room. */
    private long allocateInStripe(int stripe, long byteCount) {
        for (Slab slab : slabs) {
            long address = stripe == ANY_STRIPE || slab.getStripe() == stripe ? slab.allocate(byteCount) : 0;
            if (address != 0) {
                return address;
            }
        }
        return 0;
    }

    /** Another thread may just have added a slab. Near the limit, the other stripes are used first. */
    private synchronized long allocateInNewSlab(int stripe, long byteCount, String owner) {
        requireOpen();
        long address = allocateInStripe(2 * reservedBytes > getLimit() ? ANY_STRIPE : stripe, byteCount);
        if (address == 0) {
            Slab slab = createSlab(stripe, byteCount, owner);
            address = slab.allocate(byteCount);
            slabs.add(slab);
            reservedBytes += slab.getByteCount();
        }
        return address;
    }

    void free(long address, long requestedBytes) {
        AllocationTracker.recordFree(address, requestedBytes);
        long byteCount = computeFootprint(requestedBytes);
        for (Slab slab : slabs) {
            if (slab.tryFree(address, byteCount)) {
                subtractUsedBytes(byteCount);
                return;
            }
        }
        throw new IllegalStateException("no slab contains address " + address);
    }

    private void subtractUsedBytes(long byteCount) {
        if (usedBytes.addAndGet(-byteCount) == 0) {
            synchronized (this) {
                if (closed) {
                    releaseEmptySlabs();
                } else {
                    scheduleTrim();
                }
            }
        }
    }

    /** Rejects further allocations. Memory that is still in use stays valid until its owner frees it. */
    @Override
    public synchronized void close() {
        closed = true;
        if (cache != null) {
            cache.setCapacity(0);
        }
        releaseEmptySlabs();
    }

    private static long computeFootprint(long requestedBytes) {
        return (requestedBytes + Memory.PADDING + Slab.PAGE_BYTES - 1) & -Slab.PAGE_BYTES;
    }

    private Slab createSlab(int stripe, long minBytes, String owner) {
        long limit = getLimit();
        // Slabs grow fast, because fewer slabs mean less fragmentation for large buffers, and untouched pages cost
        // nothing.
        long defaultBytes = reservedBytes == 0
                ? 0
                : Math.max(
                        limit < 4 * LARGE_SLAB_BYTES ? 0 : LARGE_SLAB_BYTES,
                        Math.min(GROWTH_FACTOR * reservedBytes, limit / 16 / stripeCount));
        long byteCount = Math.max(minBytes, Math.max(MIN_SLAB_BYTES, defaultBytes & -Slab.PAGE_BYTES));
        if (reservedBytes + byteCount
                > Math.min(limit, 2 * Math.max(getPeakBytes(), getUsedBytes() - minBytes + byteCount))) {
            releaseEmptySlabs();
        }
        Slab slab = Slab.of(byteCount, stripe);
        if (slab == null) {
            throw createOutOfMemoryException(owner, minBytes, "no more available from the operating system");
        }
        return slab;
    }

    private SheafException createLimitException(String owner, long byteCount) {
        return createOutOfMemoryException(
                owner, byteCount, String.format(Locale.ROOT, "a memory_limit of %,d", getLimit()));
    }

    private SheafException createOutOfMemoryException(String owner, long byteCount, String limitDescription) {
        return new SheafException(
                SheafException.Code.LIMIT,
                String.format(
                        Locale.ROOT,
                        "out of memory: %s needs %,d more bytes, with %,d in use and %s",
                        owner,
                        byteCount,
                        getUsedBytes(),
                        limitDescription));
    }

    private void scheduleTrim() {
        if (!trimScheduled) {
            trimScheduled = true;
            usedSinceTrim = false;
            CompletableFuture.delayedExecutor(IDLE_SECONDS, TimeUnit.SECONDS).execute(this::trim);
        }
    }

    private synchronized void trim() {
        trimScheduled = false;
        if (!usedSinceTrim) {
            releaseEmptySlabs();
        } else if (getUsedBytes() == 0) {
            scheduleTrim();
        }
    }

    private void releaseEmptySlabs() {
        for (Slab slab : List.copyOf(slabs)) {
            if (slab.closeIfEmpty()) {
                slabs.remove(slab);
                reservedBytes -= slab.getByteCount();
            }
        }
    }
}
