package dev.sheaf.columnar.sort;

import dev.sheaf.columnar.IntegerRange;
import dev.sheaf.columnar.TaskRunner;
import dev.sheaf.columnar.memory.Memory;
import dev.sheaf.columnar.type.PhysicalType;
import java.util.ArrayList;
import java.util.List;

/**
 * Sorts a large range of entries without a radix pass over all of it, if its keys are nearly ascending or descending. The
 * minimum and maximum of each block, which the radix pass needs anyway, rule out other input.
 *
 * @param from the index of the first entry of the range
 * @param to the index after its last entry
 */
record PresortedEntries(
        long entriesAddress, long scratchAddress, int from, int to, int rowBits, TaskRunner taskRunner) {
    static final int BLOCK_ROW_COUNT = 1 << RadixSort.MAX_DIGIT_BITS;

    /** Entries of equal keys must be in row order. Returns false, with the entries unchanged, if the range is not presorted. */
    boolean trySort(IntegerRange[] blockRanges) {
        if (overlapsOnlyAdjacentBlocks(blockRanges)) {
            sortBlocks(blockRanges.length);
            return true;
        }
        if (!SortedRuns.isMonotonic(
                PhysicalType.I64,
                entriesAddress + 8L * from,
                to - from,
                ~getRowMask() & Long.MAX_VALUE,
                false,
                taskRunner)) {
            return false;
        }
        taskRunner.forEachRange(
                (to - from) / 2, (_, start, end) -> swapEntries(from + start, to - 1 - start, end - start));
        List<Integer> bounds = splitAtKeyChanges();
        taskRunner.forEach(bounds.size() - 1, index -> reverseTies(bounds.get(index), bounds.get(index + 1)));
        return true;
    }

    /** Returns the bounds of consecutive parts of the sorted range. Each has at most a block's rows or only one key, and no two share a key. */
    List<Integer> splitAtKeyChanges() {
        List<Integer> bounds = new ArrayList<>(List.of(from));
        for (int start = from, end; start < to; start = end) {
            end = to - start <= BLOCK_ROW_COUNT
                    ? to
                    : SortedRuns.findFirstAbove(
                            entriesAddress,
                            start,
                            start + BLOCK_ROW_COUNT,
                            (Memory.getLong(entriesAddress, start + BLOCK_ROW_COUNT) & ~getRowMask()) - 1);
            if (end == start) {
                end = SortedRuns.findFirstAbove(
                        entriesAddress, start, to, Memory.getLong(entriesAddress, start) | getRowMask());
            }
            bounds.add(end);
        }
        return bounds;
    }

    /** Returns the index of the first entry of {@code block}, or the end of the range if it has no such block. */
    int getBlockStart(int block) {
        return (int) Math.min(to, from + (long) BLOCK_ROW_COUNT * block);
    }

    private long getRowMask() {
        return (1L << rowBits) - 1;
    }

    private static boolean overlapsOnlyAdjacentBlocks(IntegerRange[] blockRanges) {
        long max = Long.MIN_VALUE;
        for (int block = 2; block < blockRanges.length; block++) {
            max = Math.max(max, blockRanges[block - 2].max());
            if (max > blockRanges[block].min()) {
                return false;
            }
        }
        return true;
    }

    /** A block is merged with both of its neighbors. Tasks start at even blocks, so two rounds keep concurrent merges disjoint. */
    private void sortBlocks(int blockCount) {
        int taskCount = TaskRunner.computeRangeCount(to - from);
        taskRunner.forEachRange(blockCount, taskCount, (_, firstBlock, endBlock) -> {
            RadixSort sorter = new RadixSort(entriesAddress, scratchAddress, rowBits);
            for (int block = firstBlock; block < endBlock; block++) {
                sorter.sort(getBlockStart(block), getBlockStart(block + 1));
                if (block % 2 == 1) {
                    mergeWithPrevious(block);
                }
            }
        });
        taskRunner.forEachRange(blockCount, taskCount, (_, firstBlock, endBlock) -> {
            for (int block = Math.max(firstBlock, 2); block < endBlock; block += 2) {
                mergeWithPrevious(block);
            }
        });
    }

    private void mergeWithPrevious(int block) {
        SortedRuns.merge(
                entriesAddress,
                scratchAddress,
                getBlockStart(block - 1),
                getBlockStart(block),
                getBlockStart(block + 1));
    }

    /** Swaps {@code count} entries from {@code first} upwards with those from {@code last} downwards. */
    private void swapEntries(int first, int last, int count) {
        for (int i = 0; i < count; i++) {
            long entry = Memory.getLong(entriesAddress, first + i);
            Memory.setLong(entriesAddress, first + i, Memory.getLong(entriesAddress, last - i));
            Memory.setLong(entriesAddress, last - i, entry);
        }
    }

    /** Restores the row order of equal keys, which are the only descents of a reversed range. */
    private void reverseTies(int start, int end) {
        for (int tieEnd = start; tieEnd < end; ) {
            tieEnd = SortedRuns.findRunEnd(entriesAddress, tieEnd, end);
            int tieStart = tieEnd - 1;
            while (tieEnd < end
                    && Memory.getLong(entriesAddress, tieEnd - 1) > Memory.getLong(entriesAddress, tieEnd)) {
                tieEnd++;
            }
            swapEntries(tieStart, tieEnd - 1, (tieEnd - tieStart) / 2);
        }
    }
}
