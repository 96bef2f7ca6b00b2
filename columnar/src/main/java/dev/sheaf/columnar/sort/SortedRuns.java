package dev.sheaf.columnar.sort;

import dev.sheaf.columnar.Batch;
import dev.sheaf.columnar.TaskRunner;
import dev.sheaf.columnar.jit.SimdSupport;
import dev.sheaf.columnar.memory.Memory;
import dev.sheaf.columnar.simd.SimdSort;
import dev.sheaf.columnar.type.PhysicalType;
import java.util.concurrent.atomic.AtomicBoolean;

/** Finds and merges ascending runs. A descent is a value that exceeds its successor. */
public final class SortedRuns {
    private static final int SAMPLE_PAIR_COUNT = 16;

    private SortedRuns() {}

    /** Counts the descents at indexes {@code [from, to)} after an XOR with {@code flipMask}. It also reads index {@code to}. */
    public static int countDescents(PhysicalType layout, long valuesAddress, int from, int to, long flipMask) {
        int[] simdDescentCount = {0};
        int simdCount = layout == PhysicalType.I64 && SimdSupport.shouldVectorize(to - from)
                ? SimdSort.countDescents(valuesAddress + 8L * from, to - from, flipMask, simdDescentCount)
                : 0;
        int width = layout.getWidth();
        int descentCount = simdDescentCount[0];
        long previous = Memory.getInteger(valuesAddress, from + simdCount, width) ^ flipMask;
        for (int i = from + simdCount; i < to; i++) {
            long value = Memory.getInteger(valuesAddress, i + 1, width) ^ flipMask;
            descentCount += previous > value ? 1 : 0;
            previous = value;
        }
        return descentCount;
    }

    /**
     * Whether {@code count} values, of which there is at least one, are in order after an XOR with {@code flipMask}.
     *
     * @param descending true to test for strictly descending order, false for non-decreasing order
     */
    static boolean isMonotonic(
            PhysicalType layout,
            long valuesAddress,
            int count,
            long flipMask,
            boolean descending,
            TaskRunner taskRunner) {
        int sampleCount = Math.min(count - 1, SAMPLE_PAIR_COUNT);
        if (countDescents(layout, valuesAddress, 0, sampleCount, flipMask) != (descending ? sampleCount : 0)) {
            return false;
        }
        AtomicBoolean isMonotonic = new AtomicBoolean(true);
        taskRunner.forEachRange(count - 1, (_, from, to) -> {
            for (int start = from, end; start < to && isMonotonic.get(); start = end) {
                end = start + Math.min(Batch.DEFAULT_ROW_COUNT, to - start);
                if (countDescents(layout, valuesAddress, start, end, flipMask) != (descending ? end - start : 0)) {
                    isMonotonic.set(false);
                }
            }
        });
        return isMonotonic.get();
    }

    /** Returns the end of the ascending run of entries that starts at {@code from}, at most {@code to}. */
    static int findRunEnd(long entriesAddress, int from, int to) {
        for (int i = from + 1; i < to; i++) {
            if (Memory.getLong(entriesAddress, i - 1) > Memory.getLong(entriesAddress, i)) {
                return i;
            }
        }
        return to;
    }

    /** Returns the index of the first entry in the ascending range {@code [from, to)} that exceeds {@code limit}, or {@code to}. */
    static int findFirstAbove(long entriesAddress, int from, int to, long limit) {
        int low = from;
        for (int high = to; low < high; ) {
            int middle = (low + high) >>> 1;
            if (Memory.getLong(entriesAddress, middle) <= limit) {
                low = middle + 1;
            } else {
                high = middle;
            }
        }
        return low;
    }

    /**
     * Merges the runs {@code [from, middle)} and {@code [middle, to)} of distinct, non-negative entries in place. Neither run
     * is empty. Only the entries in which they overlap move, through the same range of the scratch array.
     */
    public static void merge(long entriesAddress, long scratchAddress, int from, int middle, int to) {
        int start = findFirstAbove(entriesAddress, from, middle, Memory.getLong(entriesAddress, middle));
        int end = findFirstAbove(entriesAddress, middle, to, Memory.getLong(entriesAddress, middle - 1));
        int simdCount = SimdSupport.shouldVectorize(end - start)
                ? SimdSort.merge(
                        entriesAddress + 8L * start,
                        middle - start,
                        entriesAddress + 8L * middle,
                        end - middle,
                        scratchAddress + 8L * start)
                : 0;
        int position = start + simdCount;
        int left = simdCount == 0
                ? start
                : findFirstAbove(entriesAddress, start, middle, Memory.getLong(scratchAddress, position - 1));
        // The left run ends with the largest entry, so the right run is exhausted first.
        for (int right = middle + position - left; right < end; position++) {
            long leftEntry = Memory.getLong(entriesAddress, left);
            long rightEntry = Memory.getLong(entriesAddress, right);
            int takesLeft = (int) ((leftEntry - rightEntry) >>> 63);
            Memory.setLong(scratchAddress, position, Math.min(leftEntry, rightEntry));
            left += takesLeft;
            right += 1 - takesLeft;
        }
        Memory.copy(entriesAddress + 8L * left, entriesAddress + 8L * position, 8L * (middle - left));
        Memory.copy(scratchAddress + 8L * start, entriesAddress + 8L * start, 8L * (position - start));
    }
}
