package dev.sheaf.parquet.scan;

import dev.sheaf.columnar.memory.Allocator;
import dev.sheaf.columnar.statistics.PruningResult;
import dev.sheaf.columnar.statistics.PruningStatistics;
import dev.sheaf.filesystem.CorruptFileException;
import dev.sheaf.filesystem.FileExceptions;
import dev.sheaf.parquet.scan.PrefetchedRowGroup.FetchStage;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Requests the next row groups of a scan of remote files while the workers decode earlier ones. The window grows with
 * each morsel that is taken, so a scan that ends early fetches little. Workers evaluate the indexes and filters of row
 * groups ahead of their own, so that the round trips of successive stages overlap. Thread-safe.
 */
public final class RowGroupPrefetcher {
    private static final int FIRST_WINDOW_SIZE = 4;
    private static final int FIRST_FILTERED_WINDOW_SIZE = 16;
    private static final int MAX_WINDOW_SIZE = 48;
    private static final long MAX_WINDOW_BYTES = 256 << 20;

    private final int morselCount;
    private final int workerCount;
    private final Allocator allocator;
    private final PrefetchPolicy policy = new PrefetchPolicy();
    private final NavigableMap<Integer, PrefetchedRowGroup> window = new TreeMap<>();
    private int windowSize;
    private int nextIndex;

    /** The number of row groups that statistics do not prune, up to the first window's size. */
    private int rowGroupCount;

    /** @param allocator closing it cancels the requests */
    public RowGroupPrefetcher(int morselCount, int workerCount, Allocator allocator) {
        this.morselCount = morselCount;
        this.workerCount = workerCount;
        this.allocator = allocator;
    }

    /** One worker's access to the prefetcher. */
    public final class PrefetchCursor<C> {
        private final RowGroupScanner<C> scanner;
        private final IntFunction<ScanMorsel> morsels;
        private final Function<C, PruningStatistics> statisticsProvider;
        private final @Nullable Function<ScanMorsel, Function<C, PruningStatistics>> footerStatistics;
        private @Nullable PrefetchedRowGroup current;

        /**
         * @param morsels gives the morsel with an index
         * @param statisticsProvider as for {@link RowGroupScanner#start}
         * @param footerStatistics gives the statistics of the filters' operands in any morsel; null disables pruning
         */
        public PrefetchCursor(
                RowGroupScanner<C> scanner,
                IntFunction<ScanMorsel> morsels,
                Function<C, PruningStatistics> statisticsProvider,
                @Nullable Function<ScanMorsel, Function<C, PruningStatistics>> footerStatistics) {
            this.scanner = scanner;
            this.morsels = morsels;
            this.statisticsProvider = statisticsProvider;
            this.footerStatistics = footerStatistics;
        }

        /** Starts the scanner on the morsel with {@code index}, and returns false if it is pruned. */
        public boolean start(int index, List<ScanFilter<C>> filters) {
            if (current != null) {
                current.close(scanner.hasMatched());
            }
            current = take(index, this, filters);
            if (current == null) {
                return scanner.start(morsels.apply(index), filters, statisticsProvider);
            }
            List<PrefetchedRowGroup> rowGroups = new ArrayList<>(List.of(current));
            boolean isLastWindow = copyWindow(rowGroups);
            // Those at the window's end were just requested, and would make this worker wait.
            advanceAll(
                    rowGroups.subList(0, isLastWindow ? rowGroups.size() : Math.ceilDiv(2 * rowGroups.size(), 3)),
                    FetchStage.INDEXES,
                    filters);
            advanceAll(
                    rowGroups.subList(0, isLastWindow ? rowGroups.size() : Math.ceilDiv(rowGroups.size(), 2)),
                    FetchStage.FILTER_COLUMNS,
                    filters);
            return rowGroups.getFirst().startScan(scanner, filters, statisticsProvider);
        }

        private void advanceAll(List<PrefetchedRowGroup> rowGroups, FetchStage stage, List<ScanFilter<C>> filters) {
            for (PrefetchedRowGroup rowGroup : rowGroups) {
                if (rowGroup.getStage() == stage) {
                    rowGroup.tryAdvance(stage, scanner, filters, statisticsProvider);
                }
            }
        }

        /** Returns the filters that cannot fail and that statistics do not decide, or null if the morsel needs no request. */
        private @Nullable List<ScanFilter<C>> findOpenFilters(ScanMorsel morsel, List<ScanFilter<C>> filters) {
            if (!morsel.metadata().getFile().isRemote() || morsel.startRow() == morsel.endRow()) {
                return null;
            }
            List<ScanFilter<C>> openFilters = new ArrayList<>();
            Function<C, PruningStatistics> statistics =
                    footerStatistics == null ? null : footerStatistics.apply(morsel);
            for (ScanFilter<C> filter : filters) {
                PruningResult result = statistics == null
                        ? PruningResult.MAYBE
                        : filter.getPruningPredicate().evaluateBounds(statistics);
                if (result == PruningResult.NEVER) {
                    return null;
                }
                if (result == PruningResult.MAYBE && !filter.canFail()) {
                    openFilters.add(filter);
                }
            }
            return openFilters;
        }
    }

    /** Adds the window to {@code rowGroups}, and returns whether it reaches the scan's end. */
    private synchronized boolean copyWindow(List<PrefetchedRowGroup> rowGroups) {
        rowGroups.addAll(window.values());
        return nextIndex == morselCount;
    }

    /** Refills the window. Returns null if the morsel with {@code index} is local, or is pruned by statistics. */
    private synchronized <C> @Nullable PrefetchedRowGroup take(
            int index, PrefetchCursor<C> cursor, List<ScanFilter<C>> filters) {
        if (windowSize == 0) {
            windowSize = filters.isEmpty() ? FIRST_WINDOW_SIZE : FIRST_FILTERED_WINDOW_SIZE;
            rowGroupCount = (int) Math.max(
                    1,
                    IntStream.range(0, morselCount)
                            .filter(candidate ->
                                    cursor.findOpenFilters(cursor.morsels.apply(candidate), filters) != null)
                            .limit(FIRST_FILTERED_WINDOW_SIZE)
                            .count());
        }
        long budgetBytes = allocator.budget() / 4;
        long windowBytes = nextIndex == morselCount
                ? 0
                : window.values().stream()
                        .filter(rowGroup -> rowGroup.getStage() != FetchStage.REJECTED)
                        .mapToLong(PrefetchedRowGroup::getByteCount)
                        .sum();
        while (nextIndex <= index
                || (nextIndex < morselCount
                        && window.size() <= windowSize
                        && windowBytes < Math.min(MAX_WINDOW_BYTES, budgetBytes))) {
            ScanMorsel morsel = cursor.morsels.apply(nextIndex);
            List<ScanFilter<C>> openFilters = cursor.findOpenFilters(morsel, filters);
            try {
                if (openFilters != null) {
                    PrefetchedRowGroup rowGroup = new PrefetchedRowGroup(
                            morsel,
                            openFilters,
                            cursor.footerStatistics != null,
                            policy,
                            rowGroupCount,
                            budgetBytes / workerCount,
                            allocator);
                    window.put(nextIndex, rowGroup);
                    windowBytes += rowGroup.getByteCount();
                }
            } catch (IOException | CorruptFileException e) {
                throw FileExceptions.of("\"" + morsel.metadata().getFile().getName() + "\"", e);
            }
            nextIndex++;
        }
        PrefetchedRowGroup rowGroup = window.remove(index);
        if (rowGroup != null) {
            windowSize = Math.min(MAX_WINDOW_SIZE, 2 * windowSize);
        }
        return rowGroup;
    }
}
