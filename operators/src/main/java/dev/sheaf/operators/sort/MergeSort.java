package dev.sheaf.operators.sort;

import dev.sheaf.columnar.memory.Memory;
import dev.sheaf.columnar.sort.RadixSort;

/** A comparison sort: short runs by insertion, then merges without branches, back and forth between the two arrays. */
public final class MergeSort implements SortStrategy {
    private static final int MAX_INSERTION_SORT_SIZE = 8;

    @Override
    public String name() {
        return "merge";
    }

    @Override
    public Sorter open(long wordsAddress, long scratchAddress, int rowBits) {
        return (from, to) -> sort(wordsAddress, scratchAddress, from, to, false);
    }

    /** The result is in {@code scratchAddress} if {@code resultInScratch}. */
    private static void sort(long wordsAddress, long scratchAddress, int from, int to, boolean resultInScratch) {
        if (to - from <= MAX_INSERTION_SORT_SIZE) {
            RadixSort.insertionSort(wordsAddress, from, to);
            for (int i = from; resultInScratch && i < to; i++) {
                Memory.setLong(scratchAddress, i, Memory.getLong(wordsAddress, i));
            }
            return;
        }
        int middle = (from + to) >>> 1;
        sort(wordsAddress, scratchAddress, from, middle, !resultInScratch);
        sort(wordsAddress, scratchAddress, middle, to, !resultInScratch);
        merge(
                resultInScratch ? wordsAddress : scratchAddress,
                from,
                middle,
                to,
                resultInScratch ? scratchAddress : wordsAddress);
    }

    /** Merges from both ends at once. The halves differ in length by at most one, so neither end can overrun. */
    private static void merge(long inputAddress, int from, int middle, int to, long outputAddress) {
        int left = from;
        int right = middle;
        int lastLeft = middle - 1;
        int lastRight = to - 1;
        for (int processedCount = 0; processedCount < middle - from; processedCount++) {
            long a = Memory.getLong(inputAddress, left);
            long b = Memory.getLong(inputAddress, right);
            int takesLeft = (int) ((a - b) >>> 63);
            Memory.setLong(outputAddress, from + processedCount, Math.min(a, b));
            left += takesLeft;
            right += 1 - takesLeft;
            long c = Memory.getLong(inputAddress, lastLeft);
            long d = Memory.getLong(inputAddress, lastRight);
            int takesRight = (int) ((c - d) >>> 63);
            Memory.setLong(outputAddress, to - 1 - processedCount, Math.max(c, d));
            lastRight -= takesRight;
            lastLeft -= 1 - takesRight;
        }
        if ((to - from) % 2 == 1) {
            Memory.setLong(outputAddress, middle, Memory.getLong(inputAddress, left <= lastLeft ? left : right));
        }
    }
}
