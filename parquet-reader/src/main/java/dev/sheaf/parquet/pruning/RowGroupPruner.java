package dev.sheaf.parquet.pruning;

import dev.sheaf.columnar.statistics.ColumnStatistics;
import dev.sheaf.columnar.statistics.PruningPredicate;
import dev.sheaf.columnar.statistics.PruningResult;
import dev.sheaf.columnar.statistics.PruningStatistics;
import dev.sheaf.columnar.statistics.RowRanges;
import dev.sheaf.columnar.statistics.ScanMetrics;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;

/**
 * Prunes row groups by their Bloom filters and page indexes, for one thread. It is conservative: it never drops a row
 * that may match.
 */
public final class RowGroupPruner {
    /** Each value costs a read, and so many would seldom all be absent. */
    private static final int MAX_BLOOM_FILTER_VALUES = 64;

    private final PruningBackoff bloomFilterBackoff = new PruningBackoff();
    private final PruningBackoff pageIndexBackoff = new PruningBackoff();
    private RowRanges matchingRanges = RowRanges.NONE;

    /** The rows of a row group for which {@code predicate} may be true. */
    public <C> RowRanges prune(
            PruningPredicate<C> predicate,
            Function<C, PruningStatistics> statisticsProvider,
            int rowCount,
            ScanMetrics metrics) {
        if (bloomFilterBackoff.tryPrune(() -> predicate.evaluateWith(
                        comparison -> evaluateBloomFilter(comparison, statisticsProvider.apply(comparison.operand())))
                == PruningResult.NEVER)) {
            metrics.add(ScanMetrics.ScanCounter.BY_BLOOM_FILTER, 1);
            return RowRanges.NONE;
        }
        RowRanges allRows = RowRanges.of(0, rowCount);
        Map<C, List<ColumnStatistics>> pageStatistics = new HashMap<>();
        Function<C, List<ColumnStatistics>> cachedPageStatistics = operand -> pageStatistics.computeIfAbsent(
                operand, _ -> statisticsProvider.apply(operand).getPageStatistics());
        if (!pageIndexBackoff.tryPrune(() -> {
            matchingRanges = pruneByPageIndex(predicate, cachedPageStatistics, allRows);
            return !matchingRanges.equals(allRows);
        })) {
            return allRows;
        }
        metrics.add(ScanMetrics.ScanCounter.ROWS_SKIPPED, allRows.getRowCount() - matchingRanges.getRowCount());
        metrics.add(ScanMetrics.ScanCounter.BY_PAGE_INDEX, matchingRanges.getRowCount() == 0 ? 1 : 0);
        return matchingRanges;
    }

    private static PruningResult evaluateBloomFilter(
            PruningPredicate.ComparisonPredicate<?> comparison, PruningStatistics column) {
        ColumnStatistics chunkStatistics = column.getChunkStatistics();
        PruningResult result = comparison.evaluate(chunkStatistics);
        if (result != PruningResult.MAYBE || comparison.operator() != PruningPredicate.ComparisonOperator.IN) {
            return result;
        }
        Set<Object> values = chunkStatistics.min() == null
                ? comparison.values()
                : comparison.values().subSet(chunkStatistics.min(), true, chunkStatistics.max(), true);
        return values.size() > MAX_BLOOM_FILTER_VALUES || column.mayContain(values)
                ? PruningResult.MAYBE
                : PruningResult.NEVER;
    }

    private static <C> RowRanges pruneByPageIndex(
            PruningPredicate<C> predicate, Function<C, List<ColumnStatistics>> pageStatistics, RowRanges allRows) {
        List<RowRanges.RowRange> ranges = new ArrayList<>();
        if (predicate instanceof PruningPredicate.Junction<C> junction
                && !junction.terms().isEmpty()) {
            junction.terms()
                    .forEach(term -> ranges.addAll(
                            pruneByPageIndex(term, pageStatistics, allRows).ranges()));
            return RowRanges.fromOverlaps(
                    ranges, junction.isConjunction() ? junction.terms().size() : 1);
        }
        if (!(predicate instanceof PruningPredicate.ComparisonPredicate<C> comparison)) {
            return predicate.evaluateWith(_ -> PruningResult.MAYBE) == PruningResult.NEVER ? RowRanges.NONE : allRows;
        }
        int firstRow = 0;
        for (ColumnStatistics page : pageStatistics.apply(comparison.operand())) {
            if (comparison.evaluate(page) != PruningResult.NEVER) {
                ranges.add(new RowRanges.RowRange(firstRow, firstRow + (int) page.rowCount()));
            }
            firstRow += (int) page.rowCount();
        }
        return RowRanges.fromOverlaps(ranges, 1);
    }
}
