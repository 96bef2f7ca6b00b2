package dev.sheaf.parquet.scan;

import dev.sheaf.columnar.Batch;
import dev.sheaf.columnar.SelectionVectors;
import dev.sheaf.columnar.memory.Allocator;
import dev.sheaf.columnar.memory.ArenaAllocator;
import dev.sheaf.columnar.statistics.PruningPredicate;
import dev.sheaf.columnar.statistics.PruningResult;
import dev.sheaf.columnar.statistics.PruningStatistics;
import dev.sheaf.columnar.statistics.RowRanges;
import dev.sheaf.columnar.statistics.ScanMetrics;
import dev.sheaf.filesystem.RandomAccessInput;
import dev.sheaf.parquet.pruning.RowGroupPruner;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Deque;
import java.util.IdentityHashMap;
import java.util.Iterator;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Scans a sequence of morsels on one thread: call {@link #start}, then {@link #next} until it returns null, and repeat.
 *
 * <p>Rows are pruned by min/max statistics, Bloom filters, the page index and dictionaries, in that order. The filters
 * then run on the remaining rows in order of cost per rejected row, and each column is decoded only for the rows still
 * selected when it is first needed.
 *
 * @param <C> the operand type of the filters' pruning predicates
 */
public final class RowGroupScanner<C> implements AutoCloseable {
    /**
     * With selective filters, up to this multiple of the batch size is scanned at once, so that output batches stay
     * large.
     */
    private static final int MAX_BATCH_MULTIPLIER = 8;

    private final int[] outputColumnIndexes;
    private final boolean pruningEnabled;
    private final ScanContext context;
    private final LazyColumnLoader columnLoader;
    private final ArenaAllocator arena;
    private final RowGroupPruner pruner = new RowGroupPruner();
    private final IdentityHashMap<ScanFilter<C>, AdaptiveScanFilter<C>> adaptiveFilters = new IdentityHashMap<>();
    private final List<AdaptiveScanFilter<C>> activeFilters = new ArrayList<>();
    private final Deque<RowRanges.RowRange> ranges = new ArrayDeque<>();
    private int position;
    private int rangeEnd;
    private int batchMultiplier = 1;

    /** Whether the current morsel has not produced any rows yet. */
    private boolean isFirstBatch;

    /**
     * @param columnCount the number of columns of each morsel
     * @param outputColumnIndexes the indexes in {@link ScanMorsel#columns} of the columns to return
     * @param pruningEnabled whether statistics, indexes and dictionaries are used for pruning
     */
    public RowGroupScanner(
            int columnCount,
            int[] outputColumnIndexes,
            boolean pruningEnabled,
            ScanContext context,
            Allocator allocator) {
        this.outputColumnIndexes = outputColumnIndexes;
        this.pruningEnabled = pruningEnabled;
        this.context = context;
        columnLoader = new LazyColumnLoader(columnCount, allocator);
        arena = allocator.region();
    }

    public ScanMetrics getMetrics() {
        return columnLoader.getMetrics();
    }

    /** The statistics of a column in the row group of the current morsel. */
    public PruningStatistics getPruningStatistics(int columnIndex) {
        return columnLoader.getPruningStatistics(columnIndex);
    }

    /**
     * Starts {@code morsel}, and returns false if its whole row group is pruned.
     *
     * @param filters a filter that the previous morsel also had keeps its observed selectivity
     * @param statisticsProvider derives an operand's statistics from {@link #getPruningStatistics}
     */
    public boolean start(
            ScanMorsel morsel, List<ScanFilter<C>> filters, Function<C, PruningStatistics> statisticsProvider) {
        return start(morsel, filters, statisticsProvider, null, getMetrics());
    }

    /**
     * @param prefetchedInput the bytes of a remote row group, which the caller closes
     * @param pruningMetrics receives the counts of row groups and of skipped rows
     */
    boolean start(
            ScanMorsel morsel,
            List<ScanFilter<C>> filters,
            Function<C, PruningStatistics> statisticsProvider,
            @Nullable RandomAccessInput prefetchedInput,
            ScanMetrics pruningMetrics) {
        // A row group that is split into several morsels is counted only by the scanner that has the first.
        ScanMetrics metrics = morsel.startRow() == 0 ? pruningMetrics : new ScanMetrics();
        RowRanges candidateRanges = findCandidateRows(morsel, filters, statisticsProvider, prefetchedInput, metrics);
        if (!candidateRanges.ranges().isEmpty() && isRejectedByDictionary()) {
            metrics.add(ScanMetrics.ScanCounter.BY_DICTIONARY, 1);
            candidateRanges = RowRanges.NONE;
        }
        boolean isPruned = candidateRanges.ranges().isEmpty();
        metrics.add(isPruned ? ScanMetrics.ScanCounter.ROW_GROUPS_SKIPPED : ScanMetrics.ScanCounter.ROW_GROUPS_READ, 1);
        ranges.addAll(
                candidateRanges.intersect(morsel.startRow(), morsel.endRow()).ranges());
        return !isPruned;
    }

    /** The rows of the row group that statistics and indexes do not exclude. No page is read, and {@link #next} returns null. */
    RowRanges findCandidateRows(
            ScanMorsel morsel,
            List<ScanFilter<C>> filters,
            Function<C, PruningStatistics> statisticsProvider,
            @Nullable RandomAccessInput prefetchedInput,
            ScanMetrics metrics) {
        columnLoader.startMorsel(morsel, prefetchedInput);
        isFirstBatch = true;
        retainRows(RowRanges.NONE);
        activateFilters(filters);
        return pruneRowGroup(morsel.metadata().getRowCount(morsel.rowGroup()), statisticsProvider, metrics);
    }

    /** Skips the rows of the current morsel that are not in {@code rows}, and the rest of the current range. */
    void retainRows(RowRanges rows) {
        position = rangeEnd;
        if (ranges.isEmpty()) {
            return;
        }
        List<RowRanges.RowRange> both = new ArrayList<>(ranges);
        both.addAll(rows.ranges());
        ranges.clear();
        ranges.addAll(RowRanges.fromOverlaps(both, 2).ranges());
    }

    /** Evaluates only the filters, and returns the first row of the first batch with a match, or -1. This ends the morsel. */
    int findFirstMatch() {
        while (position < rangeEnd || advanceRange()) {
            context.checkCancelled();
            int firstRow = position;
            position += Math.min(rangeEnd - position, MAX_BATCH_MULTIPLIER * context.getBatchRowCount());
            if (applyFilters(firstRow, position - firstRow)) {
                retainRows(RowRanges.NONE);
                return firstRow;
            }
        }
        return -1;
    }

    /** Whether the current morsel has produced a row. */
    boolean hasMatched() {
        return !isFirstBatch;
    }

    private void activateFilters(List<ScanFilter<C>> filters) {
        adaptiveFilters.keySet().retainAll(filters);
        activeFilters.clear();
        for (ScanFilter<C> filter : filters) {
            activeFilters.add(adaptiveFilters.computeIfAbsent(filter, AdaptiveScanFilter::new));
        }
    }

    /**
     * Removes the filters that statistics prove true from {@link #activeFilters}, sorts the others, and returns the row
     * ranges to evaluate them on.
     */
    private RowRanges pruneRowGroup(
            int rowCount, Function<C, PruningStatistics> statisticsProvider, ScanMetrics metrics) {
        for (Iterator<AdaptiveScanFilter<C>> iterator = activeFilters.iterator(); iterator.hasNext(); ) {
            AdaptiveScanFilter<C> scanFilter = iterator.next();
            scanFilter.decayStatistics();
            PruningResult result = pruningEnabled
                    ? scanFilter.getPruningPredicate().evaluateBounds(statisticsProvider)
                    : PruningResult.MAYBE;
            if (result == PruningResult.NEVER) {
                metrics.add(ScanMetrics.ScanCounter.BY_STATISTICS, 1);
                return RowRanges.NONE;
            }
            if (result == PruningResult.ALWAYS) {
                iterator.remove();
            }
        }
        activeFilters.sort(Comparator.comparingDouble(
                scanFilter -> scanFilter.computeRank(columnLoader.estimateCostPerRow(scanFilter.getColumnIndexes()))));
        if (!pruningEnabled || activeFilters.isEmpty()) {
            return RowRanges.of(0, rowCount);
        }
        return pruner.prune(
                PruningPredicate.and(activeFilters.stream()
                        .map(AdaptiveScanFilter::getPruningPredicate)
                        .toList()),
                statisticsProvider,
                rowCount,
                metrics);
    }

    private boolean isRejectedByDictionary() {
        if (!pruningEnabled || activeFilters.isEmpty()) {
            return false;
        }
        arena.reset();
        return activeFilters.stream()
                .anyMatch(scanFilter -> scanFilter.rejectsDictionary(columnLoader::getCompleteDictionary, arena));
    }

    /** The next non-empty batch of the current morsel, or null at its end. It is valid until the next call. */
    public @Nullable Batch next() {
        while (position < rangeEnd || advanceRange()) {
            context.checkCancelled();
            int batchSize = context.getBatchRowCount();
            int rowCount = Math.min(rangeEnd - position, batchMultiplier * batchSize);
            Batch batch = readBatch(position, rowCount);
            position += rowCount;
            long outputRowCount = batch == null ? 0 : batch.rowCount();
            batchMultiplier = outputRowCount > batchSize
                    ? 1
                    : outputRowCount < batchSize / 4
                            ? Math.min(2 * batchMultiplier, MAX_BATCH_MULTIPLIER)
                            : batchMultiplier;
            if (batch != null) {
                return batch;
            }
        }
        return null;
    }

    private boolean advanceRange() {
        if (ranges.isEmpty()) {
            return false;
        }
        position = ranges.getFirst().from();
        rangeEnd = ranges.removeFirst().to();
        return true;
    }

    /** Returns whether any row is left. */
    private boolean applyFilters(int firstRow, int rowCount) {
        arena.reset();
        if (!columnLoader.startBatch(firstRow, rowCount, arena)) {
            return false;
        }
        for (AdaptiveScanFilter<C> scanFilter : activeFilters) {
            if (scanFilter.shouldEvaluate()) {
                Batch input = columnLoader.loadBatch(scanFilter.getColumnIndexes(), arena);
                long selectionAddress = SelectionVectors.allocate(input.rowCount(), arena);
                int selectedCount = scanFilter.select(input, selectionAddress, arena);
                if (selectedCount == 0) {
                    return false;
                }
                columnLoader.applySelection(selectionAddress, selectedCount, arena);
            }
        }
        return true;
    }

    private @Nullable Batch readBatch(int firstRow, int rowCount) {
        if (!applyFilters(firstRow, rowCount)) {
            return null;
        }
        if (isFirstBatch && context.mayHaveIdleThreads()) {
            columnLoader.preloadPages(outputColumnIndexes, context);
        }
        isFirstBatch = false;
        return columnLoader.loadBatch(outputColumnIndexes, arena);
    }

    /** Closes the current file. The memory is released with the allocator. */
    @Override
    public void close() {
        columnLoader.close();
    }
}
