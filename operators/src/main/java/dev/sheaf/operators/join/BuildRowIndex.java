package dev.sheaf.operators.join;

import dev.sheaf.columnar.TaskRunner;
import dev.sheaf.columnar.memory.Allocator;
import dev.sheaf.columnar.memory.Buffer;
import dev.sheaf.columnar.memory.Memory;
import dev.sheaf.operators.ExecutionContext;

/**
 * The build rows of each key, stored contiguously instead of chained, as in Birler et al., "Simple, Efficient, and
 * Robust Hash Tables for Join Processing".
 *
 * @param startsAddress the start position of each rank's rows, plus an end entry; 0 if each rank has one row
 * @param rowsAddress the row indexes; 0 for the identity mapping
 */
record BuildRowIndex(long startsAddress, long rowsAddress) {
    private static final int BLOCK_ROW_COUNT = 256;
    private static final int MIN_ROWS_PER_PRIVATE_COUNTER = 32;

    /** All rows under rank 0: a join without keys. */
    static BuildRowIndex ofSingleKey(int count, Allocator allocator) {
        long startsAddress = allocator.allocateZeroed(8).getAddress();
        Memory.setInt(startsAddress, 1, count);
        return new BuildRowIndex(count == 1 ? 0 : startsAddress, 0);
    }

    /** @param ranksAddress the result of {@link KeyIndex#rankOfRows} */
    static BuildRowIndex of(
            KeyIndex index, long ranksAddress, int count, ExecutionContext context, Allocator allocator) {
        if (ranksAddress == 0) {
            return new BuildRowIndex(0, 0);
        }
        long rowsAddress = allocator
                .allocate(4L * (index.isUnique() ? index.ranks() : count))
                .getAddress();
        if (index.isUnique()) {
            context.forEachRange(count, (_, from, to) -> invertRanks(ranksAddress, from, to, rowsAddress));
            return new BuildRowIndex(0, rowsAddress);
        }
        long startsAddress = allocator.allocateZeroed(4 * (index.ranks() + 1L)).getAddress();
        try (Buffer offsets = allocator.allocate(4L * count)) {
            BuildRowIndex result = new BuildRowIndex(startsAddress, rowsAddress);
            boolean concurrent = context.getThreadCount() > 1 && TaskRunner.computeRangeCount(count) > 1;
            if (concurrent
                    && (long) index.ranks() * TaskRunner.computeRangeCount(count)
                            <= count / MIN_ROWS_PER_PRIVATE_COUNTER) {
                result.fillWithPrivateCounters(
                        ranksAddress, index.ranks(), count, offsets.getAddress(), context, allocator);
            } else {
                result.fillWithSharedCounters(
                        ranksAddress, index.ranks(), count, offsets.getAddress(), concurrent, context);
            }
            return result;
        }
    }

    private void fillWithSharedCounters(
            long ranksAddress,
            int rankCount,
            int rowCount,
            long offsetsAddress,
            boolean concurrent,
            ExecutionContext context) {
        context.forEachRange(rowCount, (_, from, to) -> {
            for (int first = from; first < to; first += BLOCK_ROW_COUNT) {
                int end = Math.min(to, first + BLOCK_ROW_COUNT);
                prefetch(ranksAddress, first, end, startsAddress, offsetsAddress);
                countRowsByRank(ranksAddress, first, end, startsAddress, offsetsAddress, concurrent);
            }
        });
        PrefixSums.computeInPlace(startsAddress, rankCount + 1, context);
        context.forEachRange(
                rowCount,
                (_, from, to) -> scatterRows(ranksAddress, from, to, startsAddress, offsetsAddress, rowsAddress));
    }

    /** With few ranks, threads would contend for shared counters, so each range of rows has a separate set. */
    private void fillWithPrivateCounters(
            long ranksAddress,
            int rankCount,
            int rowCount,
            long offsetsAddress,
            ExecutionContext context,
            Allocator allocator) {
        int rangeCount = TaskRunner.computeRangeCount(rowCount);
        // The padding separates the ranges' cache lines.
        long stride = 4L * rankCount + 128;
        try (Buffer counters = allocator.allocateZeroed(stride * rangeCount)) {
            long countersAddress = counters.getAddress();
            context.forEachRange(
                    rowCount,
                    (range, from, to) -> countRowsByRank(
                            ranksAddress, from, to, countersAddress + stride * range, offsetsAddress, false));
            int position = 0;
            for (int rank = 0; rank < rankCount; rank++) {
                for (int range = 0; range < rangeCount; range++) {
                    int count = Memory.getInt(countersAddress + stride * range, rank);
                    Memory.setInt(countersAddress + stride * range, rank, position);
                    position += count;
                }
                Memory.setInt(startsAddress, rank + 1, position);
            }
            context.forEachRange(
                    rowCount,
                    (range, from, to) -> scatterRows(
                            ranksAddress, from, to, countersAddress + stride * range, offsetsAddress, rowsAddress));
        }
    }

    private static void invertRanks(long ranksAddress, int from, int to, long rowsAddress) {
        for (int row = from; row < to; row++) {
            int rank = Memory.getInt(ranksAddress, row);
            if (rank >= 0) {
                Memory.setInt(rowsAddress, rank, row);
            }
        }
    }

    /** An atomic operation stalls on its cache miss, so ordinary loads prefetch the lines with overlapping misses. */
    private static void prefetch(long ranksAddress, int from, int to, long countsAddress, long scratchAddress) {
        for (int row = from; row < to; row++) {
            Memory.setInt(
                    scratchAddress, row, Memory.getInt(countsAddress, Math.max(Memory.getInt(ranksAddress, row), 0)));
        }
    }

    /**
     * Counts the rows of each rank, and records each row's offset within its rank. A run of equal ranks needs one
     * update.
     */
    private static void countRowsByRank(
            long ranksAddress, int from, int to, long countsAddress, long offsetsAddress, boolean concurrent) {
        for (int row = from; row < to; ) {
            int rank = Memory.getInt(ranksAddress, row);
            int end = row + 1;
            while (end < to && Memory.getInt(ranksAddress, end) == rank) {
                end++;
            }
            int offset = 0;
            if (rank >= 0 && concurrent) {
                offset = Memory.getAndAddInt(countsAddress, rank, end - row);
            } else if (rank >= 0) {
                offset = Memory.getInt(countsAddress, rank);
                Memory.setInt(countsAddress, rank, offset + end - row);
            }
            while (row < end) {
                Memory.setInt(offsetsAddress, row++, offset++);
            }
        }
    }

    private static void scatterRows(
            long ranksAddress, int from, int to, long startsAddress, long offsetsAddress, long rowsAddress) {
        for (int row = from; row < to; row++) {
            int rank = Memory.getInt(ranksAddress, row);
            if (rank >= 0) {
                Memory.setInt(
                        rowsAddress, Memory.getInt(startsAddress, rank) + Memory.getInt(offsetsAddress, row), row);
            }
        }
    }

    int getStartPosition(int rank) {
        return startsAddress == 0 ? rank : Memory.getInt(startsAddress, rank);
    }

    int getRow(int position) {
        return rowsAddress == 0 ? position : Memory.getInt(rowsAddress, position);
    }
}
