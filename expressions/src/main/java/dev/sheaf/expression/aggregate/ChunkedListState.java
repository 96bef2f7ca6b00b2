package dev.sheaf.expression.aggregate;

import dev.sheaf.columnar.memory.ArenaAllocator;
import dev.sheaf.columnar.memory.Memory;
import dev.sheaf.columnar.type.Int128;
import java.util.Arrays;

/**
 * A state that stores fixed-size entries in a linked list of chunks that double in capacity. The state is the entry
 * count, the addresses of the newest and oldest chunks, and the free entry count of the newest, which is filled from
 * its end. A chunk's header is the previous chunk's address, its capacity, and its free entry count once it is no
 * longer the newest.
 */
record ChunkedListState(int entryBytes) {
    static final int STATE_BYTES = 32;

    private static final int NEWEST_CHUNK_INDEX = 1;
    private static final int OLDEST_CHUNK_INDEX = 2;
    private static final int FREE_COUNT_INDEX = 3;
    private static final int HEADER_BYTES = 24;
    private static final int PREFETCH_STATE_COUNT = 128;
    private static final int PREFETCH_CHUNK_COUNT = 16;

    static long getEntryCount(long stateAddress) {
        return Memory.getLong(stateAddress, 0);
    }

    /** Allocates an entry and returns its address. */
    long allocateEntry(long stateAddress, ArenaAllocator stateArena) {
        long freeCount = Memory.getLong(stateAddress, FREE_COUNT_INDEX);
        freeCount = (freeCount == 0 ? addChunk(stateAddress, stateArena) : freeCount) - 1;
        Memory.setLong(stateAddress, FREE_COUNT_INDEX, freeCount);
        Memory.setLong(stateAddress, 0, getEntryCount(stateAddress) + 1);
        return Memory.getLong(stateAddress, NEWEST_CHUNK_INDEX) + HEADER_BYTES + freeCount * entryBytes;
    }

    private int addChunk(long stateAddress, ArenaAllocator stateArena) {
        int capacity = Math.clamp(getEntryCount(stateAddress), Math.ceilDiv(32, entryBytes), 4096);
        long chunkAddress = stateArena.allocatePacked(HEADER_BYTES + (long) entryBytes * capacity);
        Int128.set(chunkAddress, 0, 0, capacity);
        Memory.setLong(chunkAddress, 2, 0);
        prependChunks(stateAddress, chunkAddress, chunkAddress, capacity);
        return capacity;
    }

    /** Prepends a list of chunks to the state's list. */
    private static void prependChunks(long stateAddress, long newestAddress, long oldestAddress, long freeCount) {
        long headAddress = Memory.getLong(stateAddress, NEWEST_CHUNK_INDEX);
        Memory.setLong(oldestAddress, 0, headAddress);
        if (headAddress == 0) {
            Memory.setLong(stateAddress, OLDEST_CHUNK_INDEX, oldestAddress);
        } else if (Memory.getLong(stateAddress, FREE_COUNT_INDEX) != 0) {
            Memory.setLong(headAddress, 2, Memory.getLong(stateAddress, FREE_COUNT_INDEX));
        }
        Memory.setLong(stateAddress, NEWEST_CHUNK_INDEX, newestAddress);
        Memory.setLong(stateAddress, FREE_COUNT_INDEX, freeCount);
    }

    /** As {@link Accumulator#merge}. The target states take ownership of the source states' chunks. */
    static void merge(
            StateVector targetStates,
            long targetIndexesAddress,
            StateVector sourceStates,
            long sourceIndexesAddress,
            int stateCount) {
        for (int i = 0; i < stateCount; i++) {
            long targetAddress = targetStates.getAddress(Memory.getInt(targetIndexesAddress, i));
            long sourceAddress = sourceStates.getAddress(Memory.getInt(sourceIndexesAddress, i));
            if (getEntryCount(sourceAddress) != 0) {
                prependChunks(
                        targetAddress,
                        Memory.getLong(sourceAddress, NEWEST_CHUNK_INDEX),
                        Memory.getLong(sourceAddress, OLDEST_CHUNK_INDEX),
                        Memory.getLong(sourceAddress, FREE_COUNT_INDEX));
                Memory.setLong(targetAddress, 0, getEntryCount(targetAddress) + getEntryCount(sourceAddress));
            }
        }
    }

    /**
     * Prefetches the first entry of each chunk of several states. It traverses their lists interleaved, so that cache
     * misses overlap. Call it for every {@code index} in order: it acts once per {@link #PREFETCH_STATE_COUNT} states.
     */
    void prefetch(StateVector states, int index, int stateCount) {
        if (index % PREFETCH_STATE_COUNT != 0) {
            return;
        }
        long[] chunkAddresses = new long[Math.min(PREFETCH_STATE_COUNT, stateCount - index)];
        Arrays.setAll(chunkAddresses, i -> Memory.getLong(states.getAddress(index + i), NEWEST_CHUNK_INDEX));
        for (int activeCount = chunkAddresses.length, depth = 0;
                activeCount > 0 && depth < PREFETCH_CHUNK_COUNT;
                depth++) {
            int remainingCount = 0;
            for (int i = 0; i < activeCount; i++) {
                if (chunkAddresses[i] != 0) {
                    Memory.touch(chunkAddresses[i] + HEADER_BYTES + entryBytes - 1, 1);
                    chunkAddresses[remainingCount++] = Memory.getLong(chunkAddresses[i], 0);
                }
            }
            activeCount = remainingCount;
        }
    }

    /** Receives the contiguous entries of one chunk, newest first. */
    interface ChunkReader {
        /** @param newerCount the number of newer entries */
        void read(long entriesAddress, int entryCount, int newerCount);
    }

    void forEach(long stateAddress, ChunkReader reader) {
        int visitedCount = 0;
        for (long chunkAddress = Memory.getLong(stateAddress, NEWEST_CHUNK_INDEX);
                chunkAddress != 0;
                chunkAddress = Memory.getLong(chunkAddress, 0)) {
            long freeCount = visitedCount == 0
                    ? Memory.getLong(stateAddress, FREE_COUNT_INDEX)
                    : Memory.getLong(chunkAddress, 2);
            int usedCount = (int) (Memory.getLong(chunkAddress, 1) - freeCount);
            reader.read(chunkAddress + HEADER_BYTES + entryBytes * freeCount, usedCount, visitedCount);
            visitedCount += usedCount;
        }
    }
}
