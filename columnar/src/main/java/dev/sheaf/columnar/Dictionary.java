package dev.sheaf.columnar;

/**
 * The entries that a {@link Column.DictionaryEncoded} column refers to. They need not be distinct, and some may be
 * unreferenced.
 *
 * <p>Object identity identifies the dictionary: while batches arrive with the same object, its entries are unchanged
 * and valid, so results computed from them can be cached.
 */
public final class Dictionary {
    private final Column.Flat entries;
    private final int size;
    private final boolean shared;

    private Dictionary(Column.Flat entries, int size, boolean shared) {
        this.entries = entries;
        this.size = size;
        this.shared = shared;
    }

    /** A dictionary that many batches will share. */
    public static Dictionary ofShared(Column.Flat entries, int size) {
        return new Dictionary(entries, size, true);
    }

    /** The rows of one batch under a selection vector. Evaluating the unselected entries would be wasted work. */
    public static Dictionary ofBatch(Column.Flat entries, int size) {
        return new Dictionary(entries, size, false);
    }

    public Column.Flat getEntries() {
        return entries;
    }

    public int size() {
        return size;
    }

    public boolean isShared() {
        return shared;
    }
}
