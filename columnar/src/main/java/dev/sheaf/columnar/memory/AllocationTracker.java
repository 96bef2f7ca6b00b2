package dev.sheaf.columnar.memory;

import org.jspecify.annotations.Nullable;

/** The map of live memory behind {@link Memory#CHECKED}: for each page, the end of the buffer that owns it. */
final class AllocationTracker {
    static final int PAGE_BITS = 12;
    static final int POISON = 0xA5;

    private static final int LEAF_BITS = 18;
    private static final long[] @Nullable [] END_ADDRESSES = new long[1 << LEAF_BITS][];

    private AllocationTracker() {}

    static void checkAccess(long address, long byteCount) {
        if (byteCount == 0) {
            return;
        }
        long page = address >>> PAGE_BITS;
        long[] leaf = page >>> LEAF_BITS < END_ADDRESSES.length ? END_ADDRESSES[(int) (page >>> LEAF_BITS)] : null;
        if (leaf == null || byteCount < 0 || address + byteCount > leaf[getIndexInLeaf(page)]) {
            throw new AssertionError(
                    "access to %d bytes at 0x%x is outside every live buffer".formatted(byteCount, address));
        }
    }

    static void recordAllocation(long address, long byteCount) {
        if (Memory.CHECKED) {
            markPages(address, byteCount + Memory.PADDING, true);
            // Unlike Memory.fill, this cannot throw on cancellation, which would leak the buffer.
            Memory.segment(address, byteCount + Memory.PADDING).fill((byte) POISON);
        }
    }

    static void recordFree(long address, long byteCount) {
        if (Memory.CHECKED) {
            markPages(address, byteCount + Memory.PADDING, false);
        }
    }

    private static synchronized void markPages(long address, long byteCount, boolean live) {
        for (long page = address >>> PAGE_BITS; page << PAGE_BITS < address + byteCount; page++) {
            long[] leaf = END_ADDRESSES[(int) (page >>> LEAF_BITS)];
            if (leaf == null) {
                leaf = new long[1 << LEAF_BITS];
                END_ADDRESSES[(int) (page >>> LEAF_BITS)] = leaf;
            }
            leaf[getIndexInLeaf(page)] = live ? address + byteCount : 0;
        }
    }

    private static int getIndexInLeaf(long page) {
        return (int) page & ((1 << LEAF_BITS) - 1);
    }
}
