package dev.sheaf.parquet.scan;

import dev.sheaf.columnar.Batch;
import dev.sheaf.columnar.memory.ArenaAllocator;
import dev.sheaf.columnar.statistics.PruningPredicate;

/**
 * One conjunct of a scan's predicate. An instance is used by one {@link RowGroupScanner}, on one thread at a time.
 *
 * @param <C> the operand type of its pruning predicate
 */
public interface ScanFilter<C> {
    /** The indexes in {@link ScanMorsel#columns} of the columns that {@link #select} expects, in order. */
    int[] getColumnIndexes();

    /** The filter as a predicate on statistics. Where that is always true, {@link #select} is not called. */
    PruningPredicate<C> getPruningPredicate();

    /**
     * Writes the ascending indexes of the matching rows to {@code selectionAddress}, and returns their count. The
     * batch may also hold the entries of a dictionary. An exception ends the scan.
     */
    int select(Batch batch, long selectionAddress, ArenaAllocator scratch);

    /** Whether {@link #select} can throw. Such a filter runs last, and never on dictionary entries. */
    default boolean canFail() {
        return false;
    }

    /** Whether the scan may return rows that fail the filter, as it may for a dynamic filter. */
    default boolean isOptional() {
        return false;
    }
}
