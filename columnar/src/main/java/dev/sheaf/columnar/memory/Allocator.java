package dev.sheaf.columnar.memory;

import dev.sheaf.columnar.error.SheafException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/**
 * A memory account in a {@link MemoryPool}. Allocators form a tree (query, then operator), and closing one frees
 * everything that it and its children still hold, so a failure cannot leak. Thread-safe.
 */
public final class Allocator implements AutoCloseable {
    /**
     * The fraction of the memory not used by others at which an operator spills, and at which its buffers become
     * file-backed.
     */
    private static final double SPILL_FRACTION = 0.6;

    private static final double FILE_BACKING_FRACTION = 0.8;
    private static final long MIN_FILE_BACKED_BYTES = 128 << 10;
    private static final long MIN_DEFERRED_RELEASE_BYTES = 64 << 20;
    private static final long FORCED_SPILL_BUDGET_BYTES = 48 << 10;

    private final MemoryPool pool;
    private final MemoryBudget budget;

    /** The allocator of the enclosing operator, if that operator can spill. */
    private final @Nullable Allocator operatorAllocator;

    private final List<SpillFile> spillFiles = new ArrayList<>();
    private volatile @Nullable Allocator parent;
    private final String owner;
    private final Set<Buffer> buffers = new HashSet<>();
    private final Set<Allocator> children = new HashSet<>();
    private final AtomicLong usedBytes = new AtomicLong();
    private final AtomicLong peakBytes = new AtomicLong();
    private final AtomicLong spilledBytes = new AtomicLong();
    private boolean closed;
    private volatile @Nullable Runnable closeListener;
    private volatile Runnable cancelCheck;

    Allocator(MemoryPool pool, MemoryBudget budget, @Nullable Allocator parent, String owner, boolean spillable) {
        this.cancelCheck = parent == null ? () -> {} : parent.cancelCheck;
        this.operatorAllocator = spillable ? this : parent == null ? null : parent.operatorAllocator;
        this.pool = pool;
        this.budget = budget;
        this.parent = parent;
        this.owner = owner;
    }

    /** Sets the check that throws once the query is cancelled. Children created afterwards inherit it. */
    public void cancelBy(Runnable check) {
        cancelCheck = check;
    }

    /**
     * Sets an action that {@link #close} runs before it frees any buffer, such as ending the I/O into them. It may run
     * more than once.
     */
    public void setCloseListener(Runnable listener) {
        closeListener = listener;
    }

    /** The pool's cache, or null if it is disabled. */
    public @Nullable BufferCache findCache() {
        return pool.findCache();
    }

    /** For long loops whose only reference to their query is this allocator. */
    public void checkCancelled() {
        cancelCheck.run();
    }

    /** The pool's limit, as it would be with {@code byteCount} more bytes in use. */
    long getLimitFor(long byteCount) {
        return pool.getConfig().getLimit(pool.getUsedBytes() + byteCount);
    }

    /** The allocator's name in error messages. */
    public String owner() {
        return owner;
    }

    public Allocator child(String childOwner) {
        return child(childOwner, false);
    }

    /**
     * A child for an operator that buffers its input. Its large buffers come from {@link MappedSpillAllocator} when the
     * pool is nearly full.
     */
    public Allocator spilling(String childOwner) {
        return child(childOwner, true);
    }

    private synchronized Allocator child(String childOwner, boolean spillable) {
        requireOpen();
        Allocator child = new Allocator(pool, budget, this, childOwner, spillable);
        children.add(child);
        return child;
    }

    /**
     * A buffer with unspecified contents. This takes a lock: use an {@link ArenaAllocator} for small or short-lived
     * allocations.
     */
    public synchronized Buffer allocate(long byteCount) {
        requireOpen();
        boolean fileBacked = shouldBeFileBacked(byteCount) || !budget.tryReserve(byteCount);
        Buffer buffer = new Buffer(
                this,
                fileBacked ? allocateFileBacked(byteCount) : pool.allocate(byteCount, owner),
                byteCount,
                fileBacked);
        buffers.add(buffer);
        addUsedBytes(fileBacked ? 0 : byteCount);
        return buffer;
    }

    /** Reserves the last of the pool for scans and batches, which cannot spill. */
    private boolean shouldBeFileBacked(long byteCount) {
        return operatorAllocator != null
                && (byteCount >= MIN_FILE_BACKED_BYTES
                        ? operatorAllocator.usedBytes() + byteCount
                                > operatorAllocator.computeOperatorLimit(FILE_BACKING_FRACTION)
                        : budget.getFreeBytes() < budget.getLimit() / 8)
                && pool.getMappedAllocator().hasCapacity();
    }

    private long allocateFileBacked(long byteCount) {
        if (!pool.getMappedAllocator().hasCapacity()) {
            throw new SheafException(
                    SheafException.Code.LIMIT,
                    String.format(Locale.ROOT, "out of memory: %s needs %,d more bytes", owner, byteCount));
        }
        try (SpillFile file = new SpillFile(pool.getConfig().getSpillDirectory(), owner, this::addSpilledBytes)) {
            return pool.getMappedAllocator().allocate(byteCount, file);
        }
    }

    /** The total bytes that this allocator's operator may hold. It shrinks as other operators and queries grow. */
    public long budget() {
        return Objects.requireNonNullElse(operatorAllocator, this).computeOperatorLimit(SPILL_FRACTION);
    }

    private long computeOperatorLimit(double fraction) {
        return pool.getConfig().isSpillingForced()
                ? FORCED_SPILL_BUDGET_BYTES
                : Math.max(
                        (long) (fraction * (budget.getFreeBytes() + usedBytes())),
                        Math.min(budget.getLimit() / 64, budget.getFreeBytes() / 8));
    }

    /** A file that is deleted when this allocator is closed. */
    public synchronized SpillFile spillFile() {
        requireOpen();
        spillFiles.add(new SpillFile(pool.getConfig().getSpillDirectory(), owner, this::addSpilledBytes));
        return spillFiles.getLast();
    }

    public Buffer allocateZeroed(long byteCount) {
        Buffer buffer = allocate(byteCount);
        Memory.fill(buffer.getAddress(), byteCount, 0);
        return buffer;
    }

    public ArenaAllocator region() {
        return region(1 << 20);
    }

    /** An arena that grows by at most {@code maxChunkBytes} at a time, for callers that create many arenas. */
    public ArenaAllocator region(long maxChunkBytes) {
        return new ArenaAllocator(this, maxChunkBytes);
    }

    /** Bytes held now, children included. */
    public long usedBytes() {
        return usedBytes.get();
    }

    /** Bytes written to disk, children included. */
    public long spilledBytes() {
        return spilledBytes.get();
    }

    private void addSpilledBytes(long byteCount) {
        for (Allocator ancestor = this; ancestor != null; ancestor = ancestor.parent) {
            ancestor.spilledBytes.addAndGet(byteCount);
        }
    }

    /** Removes this allocator from its parent, so that only closing it frees its memory. Returns this allocator. */
    public Allocator detach() {
        Allocator parentAllocator = parent;
        if (parentAllocator != null) {
            parentAllocator.removeChild(this);
            parentAllocator.addUsedBytes(-usedBytes());
            parent = null;
        }
        return this;
    }

    public long peakBytes() {
        return peakBytes.get();
    }

    @Override
    public void close() {
        if (closeListener instanceof Runnable listener) {
            listener.run();
        }
        List<Allocator> openChildren;
        synchronized (this) {
            closed = true;
            openChildren = List.copyOf(children);
            List.copyOf(buffers).forEach(this::free);
            spillFiles.forEach(file -> getReleaseExecutor().execute(file::close));
        }
        openChildren.forEach(Allocator::close);
        if (parent instanceof Allocator parentAllocator) {
            parentAllocator.removeChild(this);
        }
    }

    synchronized void free(Buffer buffer) {
        if (!buffers.remove(buffer)) {
            return;
        }
        if (buffer.isFileBacked()) {
            pool.getMappedAllocator().free(buffer.getAddress(), buffer.getByteCount(), getReleaseExecutor());
        } else {
            pool.free(buffer.getAddress(), buffer.getByteCount());
            budget.release(buffer.getByteCount());
            addUsedBytes(-buffer.getByteCount());
        }
    }

    /** Releasing spill files must not delay the end of a query that was cancelled or has failed. */
    private Executor getReleaseExecutor() {
        if (Objects.requireNonNullElse(operatorAllocator, this).spilledBytes() >= MIN_DEFERRED_RELEASE_BYTES) {
            try {
                checkCancelled();
            } catch (RuntimeException | Error e) {
                return DeferredRelease.EXECUTOR;
            }
        }
        return Runnable::run;
    }

    private synchronized void removeChild(Allocator child) {
        children.remove(child);
    }

    private void addUsedBytes(long byteCount) {
        for (Allocator ancestor = this; ancestor != null; ancestor = ancestor.parent) {
            MemoryPool.raisePeak(ancestor.peakBytes, ancestor.usedBytes.addAndGet(byteCount));
        }
    }

    private void requireOpen() {
        if (closed) {
            throw new SheafException(SheafException.Code.CLOSED, owner + " is closed");
        }
    }
}
