package dev.sheaf.operators.aggregate;

import dev.sheaf.columnar.Bitmaps;
import dev.sheaf.columnar.Hashes;
import dev.sheaf.columnar.SelectionVectors;
import dev.sheaf.columnar.jit.NoInline;
import dev.sheaf.columnar.jit.SimdSupport;
import dev.sheaf.columnar.memory.Allocator;
import dev.sheaf.columnar.memory.ArenaAllocator;
import dev.sheaf.columnar.memory.Buffer;
import dev.sheaf.columnar.memory.Memory;
import dev.sheaf.columnar.simd.SimdProbes;

/**
 * A direct-mapped cache of the groups of one-word keys, in front of an {@link AggregateHashTable} with few groups.
 * The keys must be in a window of 2^32 values, in which the hash of their lower halves is a permutation.
 * Its upper bits select a slot, which holds the other bits as a tag above the group
 * ID. An equal tag therefore proves an equal key, and a probe does not read the group's row. Not thread-safe.
 */
final class GroupTagCache implements AutoCloseable {
    static final int MAX_GROUP_COUNT = 1 << 12;
    private static final int MAX_SLOT_BITS = 16;

    /** The slot count is the group count rounded up to a power of two, shifted by this. */
    private static final int SPARE_SLOT_BITS = 4;

    private final long minKey;
    private Buffer slotBuffer;

    private int slotBits;

    /** @param sampleKey the middle of the window */
    GroupTagCache(long sampleKey, Allocator allocator) {
        minKey = sampleKey + Integer.MIN_VALUE;
        slotBuffer = allocator.allocate(0);
    }

    /**
     * Writes the group of each cached key, lists the other rows at {@code missesAddress}, and returns their count.
     * Returns -1 if a key is outside the window.
     *
     * @param groupCount the table's size, by which the cache grows
     */
    int probe(
            long keysAddress,
            int count,
            int groupCount,
            long groupsAddress,
            long missesAddress,
            ArenaAllocator scratch) {
        int requiredBits =
                Math.min(MAX_SLOT_BITS, Integer.SIZE - Integer.numberOfLeadingZeros(groupCount) + SPARE_SLOT_BITS);
        if (requiredBits > slotBits) {
            slotBuffer = slotBuffer.ensureCapacity(4L << requiredBits, 0);
            Memory.fill(slotBuffer.getAddress(), 4L << requiredBits, 0);
            slotBits = requiredBits;
        }
        if (!loadSlots(slotBuffer.getAddress(), slotBits, minKey, keysAddress, count, groupsAddress)) {
            return -1;
        }
        long matchesAddress = Bitmaps.allocate(count, scratch);
        int simdCount = SimdSupport.shouldVectorize(count)
                ? SimdProbes.markTagMatches(groupsAddress, count, 1 << slotBits, matchesAddress)
                : 0;
        markTagMatches(groupsAddress, simdCount, count, 1 << slotBits, matchesAddress);
        return SelectionVectors.fromBitmap(Bitmaps.not(matchesAddress, count, scratch), count, missesAddress);
    }

    /** Writes each row's slot XORed with its tag, which is its group ID if the tags are equal. Returns whether all keys are in the window. */
    @NoInline
    private static boolean loadSlots(
            long slotsAddress, int slotBits, long minKey, long keysAddress, int count, long groupsAddress) {
        long offsetBits = 0;
        for (int i = 0; i < count; i++) {
            long key = Memory.getLong(keysAddress, i);
            offsetBits |= key - minKey;
            int hash = hashKey(key);
            Memory.setInt(groupsAddress, i, Memory.getInt(slotsAddress, hash >>> -slotBits) ^ hash << slotBits);
        }
        return offsetBits >>> Integer.SIZE == 0;
    }

    /** The scalar form of {@link SimdProbes#markTagMatches}. {@code from} is a multiple of 64. */
    @NoInline
    private static void markTagMatches(long groupsAddress, int from, int to, int groupLimit, long matchesAddress) {
        for (int first = from; first < to; first += Long.SIZE) {
            long matchBits = 0;
            for (int i = Math.min(to, first + Long.SIZE) - 1; i >= first; i--) {
                matchBits = matchBits << 1
                        | (Integer.toUnsignedLong(Memory.getInt(groupsAddress, i) - 1) - (groupLimit - 1)) >>> 63;
            }
            Memory.setLong(matchesAddress, first >>> 6, matchBits);
        }
    }

    /** Caches the groups of the rows that {@link #probe} missed, where their slots are empty. */
    @NoInline
    void addGroups(long keysAddress, long missesAddress, int missCount, long groupsAddress) {
        long slotsAddress = slotBuffer.getAddress();
        for (int m = 0; m < missCount; m++) {
            int row = Memory.getInt(missesAddress, m);
            int hash = hashKey(Memory.getLong(keysAddress, row));
            int group = Memory.getInt(groupsAddress, row);
            if (Memory.getInt(slotsAddress, hash >>> -slotBits) == 0 && group < 1 << slotBits) {
                Memory.setInt(slotsAddress, hash >>> -slotBits, hash << slotBits | group);
            }
        }
    }

    private static int hashKey(long key) {
        return Hashes.mixToInt(key & 0xFFFF_FFFFL);
    }

    @Override
    public void close() {
        slotBuffer.close();
    }
}
