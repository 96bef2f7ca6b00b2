package dev.sheaf.parquet.scan;

import dev.sheaf.columnar.Batch;
import dev.sheaf.columnar.Column;
import dev.sheaf.columnar.Dictionary;
import dev.sheaf.columnar.SelectionVectors;
import dev.sheaf.columnar.memory.ArenaAllocator;
import dev.sheaf.columnar.statistics.PruningPredicate;
import dev.sheaf.parquet.pruning.PruningBackoff;
import java.util.List;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;

/** A filter, with the selectivity that one scanner has observed. */
final class AdaptiveScanFilter<C> {
    private static final int MIN_SAMPLE_ROW_COUNT = 8192;
    private static final double MAX_USEFUL_PASS_RATIO = 0.7;

    private final ScanFilter<C> filter;
    private final PruningBackoff dictionaryBackoff = new PruningBackoff();
    private final boolean isOptional;
    private final boolean canFail;
    private final int[] columnIndexes;
    private double inputRowCount = 2;
    private double outputRowCount = 1;

    AdaptiveScanFilter(ScanFilter<C> filter) {
        this.filter = filter;
        isOptional = filter.isOptional();
        canFail = filter.canFail();
        columnIndexes = filter.getColumnIndexes();
    }

    PruningPredicate<C> getPruningPredicate() {
        return filter.getPruningPredicate();
    }

    /** Whether the filter has a single column and rejects every value in that column's dictionary. */
    boolean rejectsDictionary(IntFunction<@Nullable Dictionary> dictionaryProvider, ArenaAllocator scratch) {
        return columnIndexes.length == 1
                && !canFail
                && shouldEvaluate()
                && dictionaryBackoff.tryPrune(() -> {
                    Dictionary dictionary = dictionaryProvider.apply(columnIndexes[0]);
                    if (dictionary == null || dictionary.size() == 0) {
                        return false;
                    }
                    Batch dictionaryBatch = new Batch(
                            dictionary.size(),
                            List.of(new Column.DictionaryEncoded(
                                    dictionary, SelectionVectors.createSequence(0, dictionary.size(), scratch))),
                            0);
                    return filter.select(
                                    dictionaryBatch, SelectionVectors.allocate(dictionary.size(), scratch), scratch)
                            == 0;
                });
    }

    /** The indexes of the scan columns that {@link #select} expects, in order. */
    int[] getColumnIndexes() {
        return columnIndexes;
    }

    int select(Batch batch, long selectionAddress, ArenaAllocator scratch) {
        int selectedCount = filter.select(batch, selectionAddress, scratch);
        inputRowCount += batch.rowCount();
        outputRowCount += selectedCount;
        return selectedCount;
    }

    boolean shouldEvaluate() {
        return !isOptional
                || inputRowCount < MIN_SAMPLE_ROW_COUNT
                || outputRowCount < MAX_USEFUL_PASS_RATIO * inputRowCount;
    }

    /** Decays the observed row counts, so that a disabled optional filter is periodically re-evaluated. */
    void decayStatistics() {
        inputRowCount = 2 + inputRowCount * 0.9;
        outputRowCount = 1 + outputRowCount * 0.9;
    }

    /**
     * The cost per rejected row; filters run in ascending order. One that can throw runs last, so it sees no rows that
     * earlier predicates reject.
     */
    double computeRank(double costPerRow) {
        return canFail ? Double.POSITIVE_INFINITY : costPerRow / (1.001 - outputRowCount / inputRowCount);
    }
}
