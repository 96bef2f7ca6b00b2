package dev.sheaf.columnar.memory;

import java.util.ArrayList;
import java.util.List;

/**
 * A single-threaded bump allocator. An operator writes each output batch into an arena and resets it before the next,
 * so kernels own no buffers and every batch reuses the same cache lines. An arena that is never reset holds operator
 * state.
 */
public final class ArenaAllocator implements AutoCloseable {
    private static final long MIN_CHUNK_BYTES = 32 << 10;

    private final Allocator allocator;
    private final long maxChunkBytes;
    private final List<Buffer> chunks = new ArrayList<>();
    private int usedChunkCount;
    private long capacity;
    private long nextAddress;
    private long endAddress;

    ArenaAllocator(Allocator allocator, long maxChunkBytes) {
        this.allocator = allocator;
        this.maxChunkBytes = Math.max(maxChunkBytes, MIN_CHUNK_BYTES);
    }

    /** The parent allocator, for memory that an arena cannot provide. */
    public Allocator getAllocator() {
        return allocator;
    }

    /** Uninitialized bytes, aligned to 16 and followed by {@link Memory#PADDING} that no other allocation uses. */
    public long allocate(long byteCount) {
        return (allocatePacked(byteCount + Memory.PADDING + 15) + 15) & -16L;
    }

    public long allocateZeroed(long byteCount) {
        long address = allocate(byteCount);
        Memory.fill(address, byteCount, 0);
        return address;
    }

    /**
     * Bytes right after the previous allocation, for strings and rows. Padding may be read, but written only until the
     * next allocation.
     */
    public long allocatePacked(long byteCount) {
        if (byteCount >= endAddress - nextAddress) {
            advanceChunk(byteCount);
        }
        long address = nextAddress;
        nextAddress += byteCount;
        return address;
    }

    /** Invalidates all allocations, and retains the memory for reuse. */
    public void reset() {
        if (Memory.CHECKED) {
            for (Buffer chunk : chunks.subList(0, usedChunkCount)) {
                long usedBytes = endAddress == chunk.getAddress() + chunk.getByteCount()
                        ? nextAddress - chunk.getAddress()
                        : chunk.getByteCount();
                Memory.fill(chunk.getAddress(), usedBytes, AllocationTracker.POISON);
            }
        }
        usedChunkCount = 0;
        nextAddress = 0;
        endAddress = 0;
    }

    /** Bytes held, whether in use or not. */
    public long getCapacity() {
        return capacity;
    }

    /** Bytes allocated since the arena was last closed, if it has not been reset. */
    public long getUsedBytes() {
        return capacity - (endAddress - nextAddress);
    }

    /** Returns the memory to the pool. The arena can be used again. */
    @Override
    public void close() {
        chunks.forEach(Buffer::close);
        chunks.clear();
        capacity = 0;
        usedChunkCount = 0;
        nextAddress = 0;
        endAddress = 0;
    }

    private void advanceChunk(long byteCount) {
        if (usedChunkCount < chunks.size() && chunks.get(usedChunkCount).getByteCount() < byteCount) {
            Buffer undersizedChunk = chunks.remove(usedChunkCount);
            capacity -= undersizedChunk.getByteCount();
            undersizedChunk.close();
        }
        if (usedChunkCount == chunks.size() || chunks.get(usedChunkCount).getByteCount() < byteCount) {
            long defaultChunkBytes =
                    Math.clamp(2 * capacity, Math.min(MIN_CHUNK_BYTES, maxChunkBytes / 8), maxChunkBytes)
                            - Memory.PADDING;
            Buffer newChunk = allocator.allocate(Math.max(byteCount, defaultChunkBytes));
            chunks.add(usedChunkCount, newChunk);
            capacity += newChunk.getByteCount();
        }
        Buffer chunk = chunks.get(usedChunkCount++);
        nextAddress = chunk.getAddress();
        endAddress = nextAddress + chunk.getByteCount();
    }
}
