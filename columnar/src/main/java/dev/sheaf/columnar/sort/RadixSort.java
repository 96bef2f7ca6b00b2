package dev.sheaf.columnar.sort;

import dev.sheaf.columnar.IntegerRange;
import dev.sheaf.columnar.jit.SimdSupport;
import dev.sheaf.columnar.memory.Memory;
import dev.sheaf.columnar.simd.SimdSort;
import dev.sheaf.columnar.type.PhysicalType;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** Sorts 64-bit entries by their bits above the row number, most significant first. Equal entries keep their order. */
public final class RadixSort implements RangeSorter {
    static final int MAX_DIGIT_BITS = 11;
    private static final int INSERTION_LIMIT = 20;

    /** A range of at least this many entries is merged if it consists of two runs. */
    private static final int MIN_MERGE_COUNT = 256;

    private final long entriesAddress;
    private final long scratchAddress;
    private final int rowBits;
    private final List<int[]> countsByDepth = new ArrayList<>();

    /** For one thread. {@code scratchAddress} is as long as {@code entriesAddress}. */
    RadixSort(long entriesAddress, long scratchAddress, int rowBits) {
        this.entriesAddress = entriesAddress;
        this.scratchAddress = scratchAddress;
        this.rowBits = rowBits;
    }

    @Override
    public void sort(int from, int to) {
        sort(from, to, 0);
    }

    /** Splits into about as many buckets as there are entries, so that one insertion sort can finish them all. */
    private void sort(int from, int to, int depth) {
        if (to - from > INSERTION_LIMIT) {
            int runEnd = SortedRuns.findRunEnd(entriesAddress, from, to);
            if (runEnd == to) {
                return;
            }
            if (to - from >= MIN_MERGE_COUNT && SortedRuns.findRunEnd(entriesAddress, runEnd, to) == to) {
                SortedRuns.merge(entriesAddress, scratchAddress, from, runEnd, to);
                return;
            }
            IntegerRange range = IntegerRange.of(PhysicalType.I64, entriesAddress + 8L * from, to - from);
            long base = range.min() >>> rowBits << rowBits;
            int shift = computeShift(
                    range, rowBits, Math.min(MAX_DIGIT_BITS, Integer.SIZE - Integer.numberOfLeadingZeros(to - from)));
            int bucketCount = (int) ((range.max() - base) >>> shift) + 1;
            if (bucketCount == 1) {
                return;
            }
            if (depth == countsByDepth.size()) {
                countsByDepth.add(new int[1 << MAX_DIGIT_BITS]);
            }
            int[] ends = countsByDepth.get(depth);
            Arrays.fill(ends, 0, bucketCount, 0);
            computeHistogram(entriesAddress, from, to, base, shift, ends);
            int maxBucketSize = 0;
            for (int b = 0, start = from; b < bucketCount; b++) {
                maxBucketSize = Math.max(maxBucketSize, ends[b]);
                start += ends[b];
                ends[b] = start - ends[b];
            }
            scatter(entriesAddress, from, to, base, shift, ends, scratchAddress);
            // The network removes most inversions without branches, each of which the insertion sort would mispredict.
            int copiedEnd = from
                    + (shift > rowBits
                                    && maxBucketSize > 1
                                    && maxBucketSize <= INSERTION_LIMIT
                                    && SimdSupport.shouldVectorize(to - from)
                            ? SimdSort.applyNetwork(scratchAddress + 8L * from, entriesAddress + 8L * from, to - from)
                            : 0);
            Memory.copy(scratchAddress + 8L * copiedEnd, entriesAddress + 8L * copiedEnd, 8L * (to - copiedEnd));
            if (shift == rowBits) {
                return;
            }
            for (int b = 0, start = from; b < bucketCount && maxBucketSize > INSERTION_LIMIT; start = ends[b++]) {
                if (ends[b] - start > INSERTION_LIMIT) {
                    sort(start, ends[b], depth + 1);
                }
            }
        }
        insertionSort(entriesAddress, from, to);
    }

    /** Returns the shift that leaves at most {@code bits} bits of an entry's offset from the minimum. */
    static int computeShift(IntegerRange range, int rowBits, int bits) {
        return rowBits
                + Math.max(0, new IntegerRange(range.min() >>> rowBits, range.max() >>> rowBits).getBitWidth() - bits);
    }

    static void computeHistogram(long entriesAddress, int from, int to, long base, int shift, int[] counts) {
        for (int i = from; i < to; i++) {
            counts[(int) ((Memory.getLong(entriesAddress, i) - base) >>> shift)]++;
        }
    }

    static void scatter(
            long entriesAddress, int from, int to, long base, int shift, int[] nextPositions, long outputAddress) {
        for (int i = from; i < to; i++) {
            long entry = Memory.getLong(entriesAddress, i);
            Memory.setLong(outputAddress, nextPositions[(int) ((entry - base) >>> shift)]++, entry);
        }
    }

    public static void insertionSort(long entriesAddress, int from, int to) {
        long max = Long.MIN_VALUE;
        for (int i = from; i < to; i++) {
            long entry = Memory.getLong(entriesAddress, i);
            if (entry >= max) {
                max = entry;
                continue;
            }
            int index = i;
            for (long previous;
                    index > from && (previous = Memory.getLong(entriesAddress, index - 1)) > entry;
                    index--) {
                Memory.setLong(entriesAddress, index, previous);
            }
            Memory.setLong(entriesAddress, index, entry);
        }
    }
}
