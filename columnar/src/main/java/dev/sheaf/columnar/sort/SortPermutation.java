package dev.sheaf.columnar.sort;

import dev.sheaf.columnar.Column;
import dev.sheaf.columnar.IntegerRange;
import dev.sheaf.columnar.SelectionVectors;
import dev.sheaf.columnar.SortKeyEncoder;
import dev.sheaf.columnar.TaskRunner;
import dev.sheaf.columnar.jit.NoInline;
import dev.sheaf.columnar.memory.Allocator;
import dev.sheaf.columnar.memory.ArenaAllocator;
import dev.sheaf.columnar.memory.Memory;
import dev.sheaf.columnar.type.PhysicalType;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Deque;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/**
 * The permutation that sorts a batch, and the positions at which its keys change.
 *
 * <p>Each row is one 64-bit entry: a {@link SortKeyPrefix} above the row index. Large ranges are radix-partitioned in
 * parallel by their top bits, and each small range is sorted in cache by one thread. Ties are then sorted by the next
 * prefix, so later keys are read only for the rows that need them. The sort is stable.
 */
public final class SortPermutation {
    /** The row's keys differ from those of the row before, though not the leading ones. */
    public static final byte NEW_PEERS = 1;

    /** The row's leading keys differ from those of the row before. */
    public static final byte NEW_PARTITION = 2;

    /** The partition key count of a caller that does not read the boundary flags. */
    public static final int NO_BOUNDARIES = -1;

    private static final int MIN_TASK_ROW_COUNT = 1 << 13;
    private static final int TIE_BLOCK_ROW_COUNT = 256;

    /** The maximum number of rows sorted between two cancellation checks. */
    private static final int MAX_TASK_ROW_COUNT = 1 << 20;

    /** A range of entries that tie so far. If {@code loaded}, they already hold {@code prefix}. */
    private record SortRange(int from, int to, SortKeyPrefix prefix, boolean loaded) {}

    private final TaskRunner taskRunner;
    private final int partitionKeyCount;

    /** False with a custom sorter, which must receive presorted input too. */
    private final boolean detectsPresortedInput;

    private final int rowBits;
    private final long rowMask;
    private final int rowCount;
    private final long boundaryFlagsAddress;
    private final long permutationAddress;
    private final @Nullable SortKeyPrefix firstPrefix;

    /** A radix pass over all rows swaps these two, between parallel steps. */
    private long entriesAddress;

    private long scratchAddress;

    /**
     * @param partitionKeyCount the number of leading keys that define a partition, or {@link #NO_BOUNDARIES}
     * @param sorterFactory null for {@link RadixSort}
     */
    public SortPermutation(
            List<SortColumn> keys,
            int rowCount,
            int partitionKeyCount,
            RangeSorter.@Nullable Factory sorterFactory,
            TaskRunner taskRunner,
            Allocator allocator) {
        this.taskRunner = taskRunner;
        this.rowCount = rowCount;
        this.partitionKeyCount = partitionKeyCount;
        detectsPresortedInput = sorterFactory == null;
        rowBits = Integer.SIZE - Integer.numberOfLeadingZeros(rowCount);
        rowMask = (1L << rowBits) - 1;
        boundaryFlagsAddress = allocator.allocate(rowCount).getAddress();
        try (ArenaAllocator arena = allocator.region()) {
            List<Column.Flat> columns = keys.stream()
                    .map(key -> SortKeyEncoder.toKeyColumn(key.type(), key.values(), rowCount, arena)
                            .base())
                    .toList();
            int rowStep = partitionKeyCount == NO_BOUNDARIES && detectsPresortedInput ? findRowStep(keys, columns) : 0;
            if (rowStep != 0) {
                firstPrefix = null;
                permutationAddress = allocator.allocate(4L * rowCount).getAddress();
                taskRunner.forEachRange(rowCount, (_, from, to) -> writeRowSequence(rowStep, from, to));
                return;
            }
            entriesAddress = arena.allocate(8L * rowCount);
            scratchAddress = arena.allocate(8L * rowCount);
            taskRunner.forEachRange(rowCount, (_, from, to) -> Memory.fill(boundaryFlagsAddress + from, to - from, 0));
            Memory.setByte(boundaryFlagsAddress, 0, NEW_PARTITION);
            firstPrefix = rowCount < 2 ? null : SortKeyPrefixPlanner.of(keys, columns, rowCount, rowBits, taskRunner);
            if (firstPrefix != null) {
                sort(new SortRange(0, rowCount, firstPrefix, false), sorterFactory);
            } else {
                taskRunner.forEachRange(rowCount, (_, from, to) -> initializeEntries(from, to));
            }
            permutationAddress = allocator.allocate(4L * rowCount).getAddress();
            taskRunner.forEachRange(
                    rowCount,
                    (_, from, to) -> SelectionVectors.narrow(
                            entriesAddress + 8L * from, to - from, 0, (int) rowMask, permutationAddress + 4L * from));
        }
    }

    /** The 32-bit row numbers, in order. */
    public long getRowsAddress() {
        return permutationAddress;
    }

    /** Returns the address of one byte per sorted position: {@link #NEW_PARTITION}, {@link #NEW_PEERS} or 0. */
    public long getBoundaryFlagsAddress() {
        return boundaryFlagsAddress;
    }

    /** Returns 1 if one integer key shows that the rows are in order, -1 if they are in reverse order without ties, and otherwise 0. */
    private int findRowStep(List<SortColumn> keys, List<Column.Flat> columns) {
        if (rowCount < 2 || keys.isEmpty()) {
            return 0;
        }
        Column.Flat column = columns.getFirst();
        if (column.mayHaveNulls() || (column.layout() != PhysicalType.I64 && column.layout() != PhysicalType.I32)) {
            return 0;
        }
        long flipMask = keys.getFirst().descending() ? -1 : 0;
        if (keys.size() == 1
                && SortedRuns.isMonotonic(
                        column.layout(), column.valuesAddress(), rowCount, flipMask, false, taskRunner)) {
            return 1;
        }
        return SortedRuns.isMonotonic(column.layout(), column.valuesAddress(), rowCount, flipMask, true, taskRunner)
                ? -1
                : 0;
    }

    private void writeRowSequence(int rowStep, int from, int to) {
        SelectionVectors.writeSequence(
                rowStep > 0 ? from : rowCount - 1 - from, rowStep, to - from, permutationAddress + 4L * from);
    }

    private void initializeEntries(int from, int to) {
        for (int row = from; row < to; row++) {
            Memory.setLong(entriesAddress, row, row);
        }
    }

    private void sort(SortRange fullRange, RangeSorter.@Nullable Factory sorterFactory) {
        // A custom sorter receives the largest ranges that still keep every thread busy.
        int rowsPerThread = (fullRange.to - fullRange.from) / taskRunner.getThreadCount();
        int splitThreshold = sorterFactory == null
                ? Math.clamp(rowsPerThread / 16, MIN_TASK_ROW_COUNT, MAX_TASK_ROW_COUNT)
                : Math.max(rowsPerThread, MIN_TASK_ROW_COUNT);
        Deque<SortRange> pendingRanges = new ArrayDeque<>(List.of(fullRange));
        List<SortRange> smallRanges = new ArrayList<>();
        while (!pendingRanges.isEmpty()) {
            SortRange range = pendingRanges.pop();
            if (range.to - range.from > splitThreshold) {
                partitionRange(range, pendingRanges);
            } else {
                smallRanges.add(range);
            }
        }
        AtomicInteger nextIndex = new AtomicInteger();
        taskRunner.forEach(Math.min(taskRunner.getThreadCount(), smallRanges.size()), _ -> {
            RangeSorter sorter = sorterFactory == null
                    ? new RadixSort(entriesAddress, scratchAddress, rowBits)
                    : sorterFactory.open(entriesAddress, scratchAddress, rowBits);
            for (int r = nextIndex.getAndIncrement(); r < smallRanges.size(); r = nextIndex.getAndIncrement()) {
                taskRunner.checkCancelled();
                sortRange(smallRanges.get(r), sorter);
            }
        });
    }

    /** The first prefix is loaded once, before any entry has moved, and initializes the entries while they are in the cache. */
    @SuppressWarnings("ReferenceEquality")
    @NoInline
    private void loadPrefix(SortKeyPrefix prefix, int from, int to) {
        if (prefix == firstPrefix) {
            initializeEntries(from, to);
            prefix.loadInRowOrder(entriesAddress, from, to, rowMask);
            return;
        }
        for (int i = from; i < to; i++) {
            Memory.setLong(entriesAddress, i, Memory.getLong(entriesAddress, i) & rowMask);
        }
        prefix.load(entriesAddress, from, to, rowMask);
    }

    /** One pass of the radix sort, on all threads. */
    private void partitionRange(SortRange range, Deque<SortRange> pendingRanges) {
        int first = range.from;
        int count = range.to - first;
        int taskCount = Math.min(
                TaskRunner.computeRangeCount(count),
                4 * taskRunner.getThreadCount() + count / (2 * MAX_TASK_ROW_COUNT));
        PresortedEntries entries =
                new PresortedEntries(entriesAddress, scratchAddress, first, range.to, rowBits, taskRunner);
        IntegerRange[] blockRanges = new IntegerRange[Math.ceilDiv(count, PresortedEntries.BLOCK_ROW_COUNT)];
        taskRunner.forEach(taskCount, taskIndex -> {
            int endBlock = (int) ((taskIndex + 1L) * blockRanges.length / taskCount);
            for (int block = (int) ((long) taskIndex * blockRanges.length / taskCount); block < endBlock; block++) {
                taskRunner.checkCancelled();
                int start = entries.getBlockStart(block);
                int end = entries.getBlockStart(block + 1);
                if (!range.loaded) {
                    loadPrefix(range.prefix, start, end);
                }
                blockRanges[block] = IntegerRange.of(PhysicalType.I64, entriesAddress + 8L * start, end - start);
            }
        });
        IntegerRange values = Arrays.stream(blockRanges).reduce(IntegerRange.EMPTY, IntegerRange::union);
        if ((values.min() ^ values.max()) >>> rowBits == 0) {
            Optional.ofNullable(range.prefix.next(values.min()))
                    .ifPresent(next -> pendingRanges.push(new SortRange(first, range.to, next, false)));
            return;
        }
        if (detectsPresortedInput && entries.trySort(blockRanges)) {
            if (needsBoundaries(range.prefix)) {
                pushSortedRanges(entries.splitAtKeyChanges(), range.prefix, pendingRanges);
            }
            return;
        }
        // Buckets are aligned, so that any entries of two of them first differ in the same bit.
        int shift = Math.max(
                rowBits, Long.SIZE - Long.numberOfLeadingZeros(values.min() ^ values.max()) - RadixSort.MAX_DIGIT_BITS);
        long base = values.min() >>> shift << shift;
        int[][] histograms = new int[taskCount][1 << RadixSort.MAX_DIGIT_BITS];
        taskRunner.forEachRange(
                count,
                taskCount,
                (taskIndex, from, to) -> RadixSort.computeHistogram(
                        entriesAddress, first + from, first + to, base, shift, histograms[taskIndex]));
        long partitionMask = range.prefix.getLeadingKeyMask(partitionKeyCount);
        long previous = -1;
        for (int bucket = 0, end = first; bucket < 1 << RadixSort.MAX_DIGIT_BITS; bucket++) {
            int start = end;
            for (int[] counts : histograms) {
                end += counts[bucket];
                counts[bucket] = end - counts[bucket];
            }
            if (end > start) {
                long bucketPrefix = base + ((long) bucket << shift);
                if (previous >= 0) {
                    markBoundary(start, previous ^ bucketPrefix, partitionMask);
                }
                previous = bucketPrefix;
                pendingRanges.push(new SortRange(start, end, range.prefix, true));
            }
        }
        if (SortedRuns.findRunEnd(entriesAddress, first, range.to) == range.to) {
            return;
        }
        taskRunner.forEachRange(count, taskCount, (taskIndex, from, to) -> {
            for (int start = first + from; start < first + to; start += MIN_TASK_ROW_COUNT) {
                taskRunner.checkCancelled();
                RadixSort.scatter(
                        entriesAddress,
                        start,
                        Math.min(start + MIN_TASK_ROW_COUNT, first + to),
                        base,
                        shift,
                        histograms[taskIndex],
                        scratchAddress);
            }
        });
        if (count == rowCount) {
            long scatteredAddress = scratchAddress;
            scratchAddress = entriesAddress;
            entriesAddress = scatteredAddress;
            return;
        }
        taskRunner.forEachRange(
                count,
                (_, from, to) -> Memory.copy(
                        scratchAddress + 8L * (first + from), entriesAddress + 8L * (first + from), 8L * (to - from)));
    }

    private void pushSortedRanges(List<Integer> bounds, SortKeyPrefix prefix, Deque<SortRange> pendingRanges) {
        long partitionMask = prefix.getLeadingKeyMask(partitionKeyCount);
        for (int index = 0; index + 1 < bounds.size(); index++) {
            int start = bounds.get(index);
            if (index > 0) {
                markBoundaries(start - 1, start + 1, partitionMask);
            }
            pendingRanges.push(new SortRange(start, bounds.get(index + 1), prefix, true));
        }
    }

    private void markBoundary(int position, long difference, long partitionMask) {
        Memory.setByte(boundaryFlagsAddress, position, (difference & partitionMask) != 0 ? NEW_PARTITION : NEW_PEERS);
    }

    /** Sorts a range and all its ties, on this thread. */
    private void sortRange(SortRange initialRange, RangeSorter sorter) {
        Deque<SortRange> pendingRanges = new ArrayDeque<>(List.of(initialRange));
        while (!pendingRanges.isEmpty()) {
            SortRange range = pendingRanges.pop();
            if (!range.loaded) {
                loadPrefix(range.prefix, range.from, range.to);
            }
            sorter.sort(range.from, range.to);
            if (!needsBoundaries(range.prefix)) {
                continue;
            }
            markBoundaries(range.from, range.to, range.prefix.getLeadingKeyMask(partitionKeyCount));
            // A block's keys stay in the cache from one prefix to the next.
            for (int from = range.from, to; from < range.to; from = to) {
                to = findEndOfTies(Math.min(from + TIE_BLOCK_ROW_COUNT, range.to) - 1, range.to);
                for (SortKeyPrefix prefix = range.prefix; prefix != null && mayHaveNext(prefix); ) {
                    prefix = breakTies(from, to, prefix, sorter, pendingRanges);
                }
            }
        }
    }

    private static boolean mayHaveNext(SortKeyPrefix prefix) {
        return prefix instanceof SortKeyPrefix.StringPrefix || prefix.next(0) != null;
    }

    /** Whether the caller or a later prefix reads the positions at which {@code prefix} changes. */
    private boolean needsBoundaries(SortKeyPrefix prefix) {
        return partitionKeyCount != NO_BOUNDARIES || mayHaveNext(prefix);
    }

    /**
     * If many rows tie and all need the same next prefix, loads it for the entire range so that cache misses overlap,
     * sorts each run of ties by it, and returns it. Otherwise pushes the runs to {@code pendingRanges} and returns
     * null.
     */
    private @Nullable SortKeyPrefix breakTies(
            int from, int to, SortKeyPrefix prefix, RangeSorter sorter, Deque<SortRange> pendingRanges) {
        int tieCount = to - from - 1 - BoundaryFlags.count(boundaryFlagsAddress, from + 1, to, NEW_PEERS);
        if (tieCount == 0) {
            return null;
        }
        if (8L * tieCount < to - from) {
            pushTies(from, to, prefix, pendingRanges);
            return null;
        }
        int continuedCount = 0;
        int lastTieIndex = from;
        for (int i = from + 1; i < to; i++) {
            int tie = (Memory.getByte(boundaryFlagsAddress, i) - 1) >>> 31;

            continuedCount += prefix.hasMoreBytes(Memory.getLong(entriesAddress, i)) ? tie : 0;
            lastTieIndex += (i - lastTieIndex) & -tie;
        }
        if (continuedCount > 0 && continuedCount < tieCount) {
            pushTies(from, to, prefix, pendingRanges);
            return null;
        }
        SortKeyPrefix next = prefix.next(Memory.getLong(entriesAddress, lastTieIndex));
        if (next != null) {
            taskRunner.checkCancelled();
            loadPrefix(next, from, to);
            long partitionMask = next.getLeadingKeyMask(partitionKeyCount);
            for (int start = from, end; start < to; start = end) {
                end = findEndOfTies(start, to);
                if (end - start > 1) {
                    sorter.sort(start, end);
                    markBoundaries(start, end, partitionMask);
                }
            }
        }
        return next;
    }

    private int findEndOfTies(int start, int to) {
        int end = start + 1;
        while (end < to && Memory.getByte(boundaryFlagsAddress, end) == 0) {
            end++;
        }
        return end;
    }

    private void markBoundaries(int from, int to, long partitionMask) {
        BoundaryFlags.mark(entriesAddress, from, to, rowBits, partitionMask, boundaryFlagsAddress);
    }

    private void pushTies(int from, int to, SortKeyPrefix prefix, Deque<SortRange> pendingRanges) {
        for (int start = from, end; start < to; start = end) {
            end = findEndOfTies(start, to);
            SortKeyPrefix next = end - start > 1 ? prefix.next(Memory.getLong(entriesAddress, start)) : null;
            if (next != null) {
                pendingRanges.push(new SortRange(start, end, next, false));
            }
        }
    }
}
