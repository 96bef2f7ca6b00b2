package dev.sheaf.columnar.memory;

import java.util.Map;
import java.util.TreeMap;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/**
 * A block from {@link NativeAllocator}, allocated in pages by best fit. Its end is used last, and so may never be
 * resident. Thread-safe.
 */
final class Slab {
    static final long PAGE_BYTES = 1L << AllocationTracker.PAGE_BITS;

    private record FreeExtent(long address, long byteCount) implements Comparable<FreeExtent> {
        @Override
        public int compareTo(FreeExtent other) {
            return byteCount != other.byteCount
                    ? Long.compare(byteCount, other.byteCount)
                    : Long.compare(address, other.address);
        }
    }

    private final long blockAddress;
    private final FreeExtent fullExtent;
    private final TreeSet<FreeExtent> freeExtentsBySize = new TreeSet<>();
    private final TreeMap<Long, FreeExtent> freeExtentsByAddress = new TreeMap<>();

    private final int stripe;
    private volatile boolean closed;

    private Slab(long blockAddress, long byteCount, int stripe) {
        this.stripe = stripe;
        this.blockAddress = blockAddress;
        fullExtent = new FreeExtent((blockAddress + PAGE_BYTES - 1) & -PAGE_BYTES, byteCount);
        add(fullExtent);
    }

    /** Returns null if the native allocation fails. */
    static @Nullable Slab of(long byteCount, int stripe) {
        long blockAddress = NativeAllocator.allocate(byteCount + PAGE_BYTES);
        return blockAddress == 0 ? null : new Slab(blockAddress, byteCount, stripe);
    }

    long getByteCount() {
        return fullExtent.byteCount;
    }

    int getStripe() {
        return stripe;
    }

    /** The address of {@code byteCount} bytes, or 0 if no free extent is large enough. */
    synchronized long allocate(long byteCount) {
        FreeExtent extent = freeExtentsBySize.ceiling(new FreeExtent(0, byteCount));
        if (extent == null) {
            return 0;
        }
        remove(extent);
        if (extent.byteCount > byteCount) {
            add(new FreeExtent(extent.address + byteCount, extent.byteCount - byteCount));
        }
        return extent.address;
    }

    /** Returns false if the address belongs to another slab, which may have been given a closed slab's addresses. */
    boolean tryFree(long address, long byteCount) {
        if (closed || address < fullExtent.address || address >= fullExtent.address + fullExtent.byteCount) {
            return false;
        }
        free(address, byteCount);
        return true;
    }

    private synchronized void free(long address, long byteCount) {
        long startAddress = address;
        long endAddress = address + byteCount;
        Map.Entry<Long, FreeExtent> previous = freeExtentsByAddress.lowerEntry(startAddress);
        if (previous != null && previous.getKey() + previous.getValue().byteCount == startAddress) {
            startAddress = previous.getKey();
            remove(previous.getValue());
        }
        FreeExtent next = freeExtentsByAddress.get(endAddress);
        if (next != null) {
            endAddress += next.byteCount;
            remove(next);
        }
        add(new FreeExtent(startAddress, endAddress - startAddress));
    }

    private void add(FreeExtent extent) {
        freeExtentsBySize.add(extent);
        freeExtentsByAddress.put(extent.address, extent);
    }

    private void remove(FreeExtent extent) {
        freeExtentsBySize.remove(extent);
        freeExtentsByAddress.remove(extent.address);
    }

    /** Returns the block to the system if none of it is in use. Later allocations then fail. */
    synchronized boolean closeIfEmpty() {
        if (freeExtentsBySize.contains(fullExtent)) {
            remove(fullExtent);
            closed = true;
            NativeAllocator.free(blockAddress);
        }
        return closed;
    }
}
