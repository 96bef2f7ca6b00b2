package dev.sheaf.columnar.sort;

/** Sorts ranges of an array of distinct 64-bit entries. An instance is used by one thread. */
public interface RangeSorter {
    /** Sorts the entries in {@code [from, to)} in ascending order. It may overwrite the same range of the scratch array. */
    void sort(int from, int to);

    /** Creates one sorter for each thread, and is called concurrently. */
    interface Factory {
        /** @param rowBits the number of low bits that hold the row index, which already ascends among equal keys */
        RangeSorter open(long entriesAddress, long scratchAddress, int rowBits);
    }
}
