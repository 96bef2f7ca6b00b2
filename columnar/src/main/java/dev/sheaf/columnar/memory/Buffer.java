package dev.sheaf.columnar.memory;

/** A contiguous range of off-heap bytes, followed by {@link Memory#PADDING}. Closing is idempotent. */
public final class Buffer implements AutoCloseable {
    private final Allocator allocator;
    private final long address;
    private final long byteCount;
    private final boolean fileBacked;

    Buffer(Allocator allocator, long address, long byteCount, boolean fileBacked) {
        this.fileBacked = fileBacked;
        this.allocator = allocator;
        this.address = address;
        this.byteCount = byteCount;
    }

    public long getAddress() {
        return address;
    }

    boolean isFileBacked() {
        return fileBacked;
    }

    public long getByteCount() {
        return byteCount;
    }

    /**
     * Returns this buffer if it holds {@code requiredBytes}. Otherwise copies the first {@code preservedBytes} to a
     * larger buffer, frees this one, and returns the larger.
     */
    public Buffer ensureCapacity(long requiredBytes, long preservedBytes) {
        return ensureCapacity(requiredBytes, preservedBytes, 2);
    }

    /** @param growthFactor the minimum ratio of the new size to the old, if the buffer grows */
    public Buffer ensureCapacity(long requiredBytes, long preservedBytes, double growthFactor) {
        if (requiredBytes <= byteCount) {
            return this;
        }
        Buffer larger = allocator.allocate(Math.max(requiredBytes, (long) (growthFactor * byteCount)));
        Memory.copy(address, larger.address, preservedBytes);
        close();
        return larger;
    }

    @Override
    public void close() {
        allocator.free(this);
    }
}
