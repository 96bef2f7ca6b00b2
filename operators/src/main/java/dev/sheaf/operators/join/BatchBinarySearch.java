package dev.sheaf.operators.join;

import dev.sheaf.columnar.TaskRunner;
import dev.sheaf.columnar.memory.ArenaAllocator;
import dev.sheaf.columnar.memory.Memory;

/**
 * Binary search of many bounds at once, in an array of longs that consists of ascending runs.
 *
 * <p>One search is a chain of dependent loads. Here each pass advances every search of a block by one step, so their
 * latencies and cache misses overlap. Each level above the array samples every 16th key of the level below, as the inner
 * nodes of a B+ tree do, so the upper levels stay in the cache and a search reads two or three lines of the array.
 */
final class BatchBinarySearch {
    static final int BLOCK_SIZE = 256;
    private static final int FANOUT_BITS = 4;

    /** The length of the prefix that {@link Block#gallop} tests. */
    private static final int GALLOP_DISTANCE = 4;

    /** Ascending bounds are merged with the keys if that scans at most this many keys for each. */
    private static final int MAX_MERGED_KEYS_PER_BOUND = 8;

    /** Element {@code i} of level {@code n} is the key at position {@code i << n * FANOUT_BITS}. */
    private final long[] levelAddresses;

    /** @param keysAddress {@code keyCount} keys, followed by one readable element */
    BatchBinarySearch(long keysAddress, int keyCount, int maxRunLength, TaskRunner taskRunner, ArenaAllocator arena) {
        levelAddresses = new long[Math.max(1, (31 - Integer.numberOfLeadingZeros(maxRunLength)) / FANOUT_BITS)];
        levelAddresses[0] = keysAddress;
        for (int level = 1; level < levelAddresses.length; level++) {
            int sampleCount = Math.ceilDiv(keyCount, 1 << (level * FANOUT_BITS));
            long sourceAddress = levelAddresses[level - 1];
            long samplesAddress = arena.allocate(8 * (sampleCount + 1L));
            taskRunner.forEachRange(sampleCount, (_, from, to) -> {
                for (int i = from; i < to; i++) {
                    Memory.setLong(samplesAddress, i, Memory.getLong(sourceAddress, i << FANOUT_BITS));
                }
            });
            levelAddresses[level] = samplesAddress;
        }
    }

    /** Returns all ones if the key at {@code index} is at most {@code bound}, and otherwise 0. Branch-free. */
    private static int computeAtMostMask(long keysAddress, int index, long bound) {
        long excess = Math.max(Memory.getLong(keysAddress, index), bound) ^ bound;
        return ~(int) ((excess | -excess) >> 63);
    }

    /** Up to {@link #BLOCK_SIZE} searches. An instance is used by one thread, and can be reused. */
    final class Block {
        private final int[] starts = new int[BLOCK_SIZE];
        private final int[] ends = new int[BLOCK_SIZE];
        private final long[] bounds = new long[BLOCK_SIZE];

        /** Each search's remaining interval in the current level. */
        private final int[] lows = new int[BLOCK_SIZE];

        private final int[] sizes = new int[BLOCK_SIZE];

        /** Defines search {@code index}: for the first key above {@code bound} in {@code [from, to)}, within one run. */
        void set(int index, int from, int to, long bound) {
            starts[index] = from;
            ends[index] = to;
            bounds[index] = bound;
        }

        /** After {@link #search}, the position that search {@code index} found, or the end of its interval. */
        int getResult(int index) {
            return starts[index];
        }

        /** Shortens each interval whose result is among its first few positions, as the end of a narrow band is. */
        private void gallop(int count) {
            long keysAddress = levelAddresses[0];
            for (int i = 0; i < count; i++) {
                int limit = starts[i] + Math.min(GALLOP_DISTANCE, ends[i] - starts[i]);
                ends[i] = limit + (ends[i] - limit & computeAtMostMask(keysAddress, limit, bounds[i]));
            }
        }

        /**
         * Runs the first {@code count} searches, of which there is at least one.
         *
         * @param likelyNearStart whether results are likely to be close to the starts of their intervals
         */
        void search(int count, boolean likelyNearStart) {
            if (tryMerge(count)) {
                return;
            }
            if (likelyNearStart) {
                gallop(count);
            }
            for (int level = levelAddresses.length - 1; level >= 0; level--) {
                int shift = level * FANOUT_BITS;
                int maxSize = enterLevel(shift, count);
                if (maxSize > (level == 0 ? 0 : 1)) {
                    for (; maxSize > 1; maxSize -= maxSize >>> 1) {
                        halveIntervals(levelAddresses[level], lows, sizes, bounds, count);
                    }
                    leaveLevel(levelAddresses[level], shift, count);
                }
            }
        }

        /** Returns false, with no effect, unless the searches ascend densely through one run, as a sorted input's do. */
        private boolean tryMerge(int count) {
            int end = ends[0];
            for (int i = 1; i < count; i++) {
                if (ends[i] != end || starts[i] < starts[i - 1] || bounds[i] < bounds[i - 1]) {
                    return false;
                }
            }
            long keysAddress = levelAddresses[0];
            int position = starts[0];
            for (int size = end - position; size > 1; size -= size >>> 1) {
                position += size >>> 1 & computeAtMostMask(keysAddress, position + (size >>> 1), bounds[0]);
            }
            int maxScanLength = MAX_MERGED_KEYS_PER_BOUND * count;
            if (end - position > maxScanLength
                    && Memory.getLong(keysAddress, position + maxScanLength) <= bounds[count - 1]) {
                return false;
            }
            for (int i = 0; i < count; i++) {
                position = Math.max(position, starts[i]);
                while (position < end && Memory.getLong(keysAddress, position) <= bounds[i]) {
                    position++;
                }
                starts[i] = position;
            }
            return true;
        }

        /** Finds the samples that lie in each interval, and returns their maximum count. */
        private int enterLevel(int shift, int count) {
            int roundUp = (1 << shift) - 1;
            int maxSize = 0;
            for (int i = 0; i < count; i++) {
                lows[i] = (starts[i] + roundUp) >>> shift;
                sizes[i] = ((ends[i] + roundUp) >>> shift) - lows[i];
                maxSize = Math.max(maxSize, sizes[i]);
            }
            return maxSize;
        }

        private static void halveIntervals(long keysAddress, int[] lows, int[] sizes, long[] bounds, int count) {
            for (int i = 0; i < count; i++) {
                int low = lows[i];
                int size = sizes[i];
                int half = size >>> 1;
                lows[i] = low + (half & computeAtMostMask(keysAddress, low + half, bounds[i]));
                sizes[i] = size - half;
            }
        }

        /** Narrows each interval to the positions between the first sample above its bound and the sample before. */
        private void leaveLevel(long keysAddress, int shift, int count) {
            for (int i = 0; i < count; i++) {
                long sample = (long) lows[i] + (sizes[i] & computeAtMostMask(keysAddress, lows[i], bounds[i]));
                starts[i] = Math.max(starts[i], (int) ((sample - 1) << shift) + 1);
                ends[i] = (int) Math.min(ends[i], sample << shift);
            }
        }
    }
}
