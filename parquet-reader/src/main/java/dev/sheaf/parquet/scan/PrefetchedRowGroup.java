package dev.sheaf.parquet.scan;

import dev.sheaf.columnar.memory.Allocator;
import dev.sheaf.columnar.scheduler.TaskGroup;
import dev.sheaf.columnar.statistics.PruningPredicate;
import dev.sheaf.columnar.statistics.PruningStatistics;
import dev.sheaf.columnar.statistics.RowRanges;
import dev.sheaf.columnar.statistics.ScanMetrics;
import dev.sheaf.filesystem.CoalescingInput.ByteRange;
import dev.sheaf.filesystem.CorruptFileException;
import dev.sheaf.filesystem.FileExceptions;
import dev.sheaf.filesystem.remote.RangeCoalescer;
import dev.sheaf.parquet.column.RemoteRowGroupInput;
import dev.sheaf.parquet.column.RemoteRowGroupInput.PrefetchMode;
import dev.sheaf.parquet.metadata.ColumnChunkMetadata;
import dev.sheaf.parquet.metadata.FileColumn;
import dev.sheaf.parquet.metadata.ParquetField;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.IntStream;

/**
 * A remote row group in the window of a {@link RowGroupPrefetcher}. Its requests have up to three stages, each of which
 * can exclude rows from the next. Any worker may advance it.
 */
final class PrefetchedRowGroup {
    /** What was requested last. */
    enum FetchStage {
        INDEXES,
        FILTER_COLUMNS,
        ALL_COLUMNS,
        /** No row matches, and the input is closed. */
        REJECTED
    }

    private final ScanMorsel morsel;
    private final RemoteRowGroupInput input;
    private final PrefetchPolicy.FilterChunks filterChunks;
    private final PrefetchPolicy policy;
    private final int rowGroupCount;
    private final long budgetBytes;
    private final long byteCount;
    private final ReentrantLock lock = new ReentrantLock();
    private volatile FetchStage stage = FetchStage.INDEXES;
    private RowRanges candidateRows;
    private boolean isProbed;

    /**
     * Starts the first requests.
     *
     * @param filters those that cannot fail, and that statistics do not decide
     * @param rowGroupCount a lower bound of the number of row groups that the scan reads
     * @param budgetBytes the memory that this row group may take
     */
    <C> PrefetchedRowGroup(
            ScanMorsel morsel,
            List<ScanFilter<C>> filters,
            boolean usesIndexes,
            PrefetchPolicy policy,
            int rowGroupCount,
            long budgetBytes,
            Allocator allocator)
            throws IOException {
        this.morsel = morsel;
        this.policy = policy;
        this.rowGroupCount = rowGroupCount;
        this.budgetBytes = budgetBytes;
        candidateRows = RowRanges.of(0, morsel.metadata().getRowCount(morsel.rowGroup()));
        filterChunks = new PrefetchPolicy.FilterChunks(
                findChunks(filters, _ -> true),
                findChunks(filters, operator -> operator == PruningPredicate.ComparisonOperator.IN));
        input = new RemoteRowGroupInput(
                morsel.metadata(),
                morsel.rowGroup(),
                getStoredColumns(filters.stream().flatMapToInt(filter -> IntStream.of(filter.getColumnIndexes()))),
                getStoredColumns(IntStream.range(0, morsel.columns().size())),
                allocator);

        List<ByteRange> indexRanges =
                usesIndexes && !input.isCached() ? policy.selectIndexes(input, filterChunks, rowGroupCount) : List.of();
        byteCount = input.getRequestBytes() + ByteRange.sumLengths(RangeCoalescer.coalesce(indexRanges));
        if (indexRanges.isEmpty()) {
            requestColumns();
        } else {
            input.requestIndexes(indexRanges, isLookup());
        }
    }

    private List<FileColumn> getStoredColumns(IntStream columnIndexes) {
        return columnIndexes
                .mapToObj(morsel.columns()::get)
                .<FileColumn>mapMulti((column, consumer) -> {
                    if (column instanceof ScanColumn.Stored stored) {
                        consumer.accept(stored.column());
                    }
                })
                .toList();
    }

    /** The flat chunks of the filters that have a comparison with one of {@code operators}. */
    private <C> List<ColumnChunkMetadata> findChunks(
            List<ScanFilter<C>> filters, Predicate<PruningPredicate.ComparisonOperator> operators) {
        return getStoredColumns(filters.stream()
                        .filter(filter -> hasComparison(filter.getPruningPredicate(), operators))
                        .flatMapToInt(filter -> IntStream.of(filter.getColumnIndexes())))
                .stream()
                .<ColumnChunkMetadata>mapMulti((column, consumer) -> {
                    if (column.parquetField() instanceof ParquetField.PrimitiveField leaf) {
                        consumer.accept(new ColumnChunkMetadata(morsel.metadata(), morsel.rowGroup(), leaf));
                    }
                })
                .toList();
    }

    private static boolean hasComparison(
            PruningPredicate<?> predicate, Predicate<PruningPredicate.ComparisonOperator> operators) {
        return switch (predicate) {
            case PruningPredicate.ComparisonPredicate<?> comparison -> operators.test(comparison.operator());
            case PruningPredicate.Junction<?> junction ->
                junction.terms().stream().anyMatch(term -> hasComparison(term, operators));
            case PruningPredicate.UnknownPredicate<?> _ -> false;
        };
    }

    /** Whether statistics have narrowed an equality on a key to this row group. */
    private boolean isLookup() {
        return rowGroupCount == 1 && filterChunks.equalityChunks().stream().anyMatch(PrefetchPolicy::isSelective);
    }

    private void requestColumns() throws IOException {
        input.requestColumns(
                candidateRows,
                isLookup()
                        ? PrefetchMode.LOOKUP
                        : policy.shouldDeferOutput(input, filterChunks, rowGroupCount)
                                ? PrefetchMode.FILTER_COLUMNS
                                : PrefetchMode.ALL_COLUMNS,
                budgetBytes);
        stage = input.hasDeferredColumns() ? FetchStage.FILTER_COLUMNS : FetchStage.ALL_COLUMNS;
    }

    FetchStage getStage() {
        return stage;
    }

    long getByteCount() {
        return byteCount;
    }

    /** If {@code expectedStage} is current and no other worker is at it, waits for its bytes, evaluates them and starts the next stage. */
    <C> void tryAdvance(
            FetchStage expectedStage,
            RowGroupScanner<C> scanner,
            List<ScanFilter<C>> filters,
            Function<C, PruningStatistics> statisticsProvider) {
        if (!lock.tryLock()) {
            return;
        }
        try {
            if (stage == expectedStage) {
                ScanMetrics metrics = new ScanMetrics();
                List<ScanFilter<C>> infallibleFilters =
                        filters.stream().filter(filter -> !filter.canFail()).toList();
                if (stage == FetchStage.INDEXES) {
                    evaluateIndexes(
                            scanner.findCandidateRows(morsel, infallibleFilters, statisticsProvider, input, metrics),
                            metrics);
                } else {
                    var _ = scanner.start(morsel, infallibleFilters, statisticsProvider, input, metrics);
                    scanner.retainRows(candidateRows);
                    evaluateFirstMatch(scanner.findFirstMatch());
                }
                if (candidateRows.ranges().isEmpty()) {
                    stage = FetchStage.REJECTED;
                    input.close();
                    for (ScanMetrics.ScanCounter counter : ScanMetrics.ScanCounter.values()) {
                        scanner.getMetrics().add(counter, metrics.get(counter));
                    }
                }
            }
        } catch (IOException | CorruptFileException e) {
            throw FileExceptions.of("\"" + morsel.metadata().getFile().getName() + "\"", e);
        } finally {
            lock.unlock();
        }
    }

    private void evaluateIndexes(RowRanges remainingRows, ScanMetrics metrics) throws IOException {
        if (remainingRows.getRowCount() <= candidateRows.getRowCount() / 2) {
            policy.recordIndexHit();
        }
        candidateRows = remainingRows;
        if (remainingRows.ranges().isEmpty()) {
            metrics.add(ScanMetrics.ScanCounter.ROW_GROUPS_SKIPPED, 1);
        } else {
            requestColumns();
        }
    }

    private void evaluateFirstMatch(int firstRow) throws IOException {
        isProbed = true;
        policy.recordMatch(firstRow >= 0);
        candidateRows = firstRow < 0 ? RowRanges.NONE : candidateRows.intersect(firstRow, Integer.MAX_VALUE);
        if (firstRow >= 0) {
            input.requestOutputColumns();
            stage = FetchStage.ALL_COLUMNS;
        }
    }

    /** Completes the stages, and starts {@code scanner} on the rows that are left. Returns false if it has none. */
    <C> boolean startScan(
            RowGroupScanner<C> scanner,
            List<ScanFilter<C>> filters,
            Function<C, PruningStatistics> statisticsProvider) {
        if (!lock.tryLock()) {
            TaskGroup.runBlocking(lock::lock);
        }
        try {
            tryAdvance(FetchStage.INDEXES, scanner, filters, statisticsProvider);

            if (stage == FetchStage.REJECTED) {
                return false;
            }
            boolean isStarted = scanner.start(morsel, filters, statisticsProvider, input, scanner.getMetrics());
            scanner.retainRows(candidateRows);
            return isStarted;
        } finally {
            lock.unlock();
        }
    }

    /** @param hasMatch whether the scan produced a row */
    void close(boolean hasMatch) {
        if (!isProbed && stage != FetchStage.REJECTED) {
            policy.recordMatch(hasMatch);
        }
        input.close();
    }
}
