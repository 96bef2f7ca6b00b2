package dev.sheaf.expression.aggregate;

import dev.sheaf.columnar.Batch;
import dev.sheaf.columnar.IntegerRange;
import dev.sheaf.columnar.jit.NoInline;
import dev.sheaf.columnar.memory.Allocator;
import dev.sheaf.columnar.memory.Memory;
import dev.sheaf.columnar.type.PhysicalType;
import java.util.concurrent.ThreadLocalRandom;

/**
 * Selects the long at one index in ascending order, and optionally the next, among a state's entries. For a large input
 * it copies only the entries between two sampled bounds, as in Floyd and Rivest's SELECT.
 */
final class QuickSelect {
    private static final int MIN_COUNT_FOR_SAMPLING = 1024;
    private static final int MAX_SORTING_NETWORK_COUNT = 8;

    private final ChunkedListState entries;
    private final long stateAddress;
    private final long valuesAddress;
    private final Allocator allocator;

    /**
     * The number of entries copied to {@link #valuesAddress}. {@link #skippedCount} counts those below the lower bound.
     */
    private int copiedCount;

    private int skippedCount;

    /** @param valuesAddress a buffer with capacity for all entries */
    QuickSelect(ChunkedListState entries, long stateAddress, long valuesAddress, Allocator allocator) {
        this.entries = entries;
        this.stateAddress = stateAddress;
        this.valuesAddress = valuesAddress;
        this.allocator = allocator;
    }

    long get(int index) {
        if (copiedCount > 0) {
            // After a selection, the next value is the minimum of those that follow the selected index.
            return IntegerRange.of(
                            PhysicalType.I64,
                            valuesAddress + 8L * (index - skippedCount),
                            copiedCount + skippedCount - index)
                    .min();
        }
        int entryCount = (int) ChunkedListState.getEntryCount(stateAddress);
        if (entryCount < MIN_COUNT_FOR_SAMPLING || !copyCandidates(index, entryCount)) {
            copyRange(Long.MIN_VALUE, Long.MAX_VALUE);
        }
        return select(index - skippedCount);
    }

    /** Returns whether the value at the index, and the next, are among those copied. */
    private boolean copyCandidates(int index, int entryCount) {
        int sampleStride = (int) Math.sqrt(entryCount) / 4;
        entries.forEach(stateAddress, (chunkAddress, usedCount, newerCount) -> {
            for (long i = (long) copiedCount * sampleStride - newerCount; i < usedCount; i += sampleStride) {
                Memory.setLong(valuesAddress, copiedCount++, Memory.getLong(chunkAddress, (int) i));
            }
        });
        // This is at least three standard deviations of a rank in the sample.
        int margin = (int) (1.5 * Math.sqrt(copiedCount));
        int sampleIndex = index / sampleStride;
        copyRange(
                sampleIndex < margin ? Long.MIN_VALUE : select(sampleIndex - margin),
                sampleIndex + margin >= copiedCount ? Long.MAX_VALUE : select(sampleIndex + margin));
        return skippedCount <= index && Math.min(index + 1, entryCount - 1) < skippedCount + copiedCount;
    }

    private void copyRange(long low, long high) {
        copiedCount = 0;
        skippedCount = 0;
        entries.forEach(stateAddress, (chunkAddress, usedCount, _) -> copyRange(chunkAddress, usedCount, low, high));
    }

    @NoInline
    private void copyRange(long chunkAddress, int count, long low, long high) {
        int end = copiedCount;
        int belowCount = 0;
        for (int i = 0; i < count; i++) {
            long value = Memory.getLong(chunkAddress, i);
            Memory.setLong(valuesAddress, end, value);
            belowCount += lessThanBit(value, low);
            end += 1 - lessThanBit(value, low) - lessThanBit(high, value);
        }
        copiedCount = end;
        skippedCount += belowCount;
    }

    /** Quickselect. Afterwards no value past {@code index} is smaller than the one there. */
    @NoInline
    private long select(int index) {
        for (int from = 0, to = copiedCount; ; ) {
            if (to - from <= MAX_SORTING_NETWORK_COUNT) {
                sortShortRange(valuesAddress, from, to);
                return Memory.getLong(valuesAddress, index);
            }
            if (to - from > Batch.DEFAULT_ROW_COUNT) {
                allocator.checkCancelled();
            }
            long pivot =
                    Memory.getLong(valuesAddress, ThreadLocalRandom.current().nextInt(from, to));
            int partitionEnd = partition(valuesAddress, from, to, pivot);
            if (index < partitionEnd) {
                to = partitionEnd;
            } else if (partitionEnd > from) {
                from = partitionEnd;
            } else if (pivot == Long.MAX_VALUE || (from = partition(valuesAddress, from, to, pivot + 1)) > index) {
                return pivot;
            }
        }
    }

    /** An insertion network, whose branches do not depend on the values. */
    private static void sortShortRange(long valuesAddress, int from, int to) {
        for (int end = from + 1; end < to; end++) {
            long carried = Memory.getLong(valuesAddress, end);
            for (int i = end; i > from; i--) {
                long previous = Memory.getLong(valuesAddress, i - 1);
                long swapBits = (carried ^ previous) & -lessThanBit(carried, previous);
                Memory.setLong(valuesAddress, i, carried ^ swapBits);
                carried = previous ^ swapBits;
            }
            Memory.setLong(valuesAddress, from, carried);
        }
    }

    /** Moves the values below the pivot to the front, and returns where they end. */
    private static int partition(long valuesAddress, int from, int to, long pivot) {
        int end = from;
        for (int i = from; i < to; i++) {
            long value = Memory.getLong(valuesAddress, i);
            Memory.setLong(valuesAddress, i, Memory.getLong(valuesAddress, end));
            Memory.setLong(valuesAddress, end, value);
            end += lessThanBit(value, pivot);
        }
        return end;
    }

    /** 1 or 0, without a branch. */
    private static int lessThanBit(long left, long right) {
        long difference = left - right;
        return (int) ((difference ^ ((left ^ right) & (difference ^ left))) >>> 63);
    }
}
