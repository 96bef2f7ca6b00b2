package dev.sheaf.operators.sort;

import dev.sheaf.columnar.sort.RangeSorter;
import dev.sheaf.operators.Strategy;

/**
 * The algorithm with which sorts and windows order 64-bit words. A word is a prefix of a row's key above the row index,
 * so no two are equal. Where prefixes tie, the next prefix is loaded and that range is sorted again.
 */
public interface SortStrategy extends Strategy, RangeSorter.Factory {
    /** Sorts ranges on one thread. */
    interface Sorter extends RangeSorter {}

    @Override
    Sorter open(long wordsAddress, long scratchAddress, int rowBits);
}
