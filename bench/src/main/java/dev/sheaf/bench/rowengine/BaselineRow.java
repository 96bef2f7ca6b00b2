package dev.sheaf.bench.rowengine;

import org.apache.parquet.io.api.Binary;

/** One row. Integers, dates, unscaled decimals and the bits of doubles are stored as longs. Strings stay UTF-8. */
public final class BaselineRow {
    private static final Binary[] NO_STRINGS = {};

    final long[] values;
    final Binary[] strings;

    /** A bit for each column that is null. */
    long nullMask;

    BaselineRow(int columnCount, boolean hasText) {
        values = new long[columnCount];
        strings = hasText ? new Binary[columnCount] : NO_STRINGS;
    }

    public long getLong(int column) {
        return values[column];
    }

    public double getDouble(int column) {
        return Double.longBitsToDouble(values[column]);
    }

    public Binary getString(int column) {
        return strings[column];
    }

    boolean hasText() {
        return strings.length > 0;
    }

    /** Overwrites the columns starting at {@code firstColumn}. */
    void set(int firstColumn, BaselineRow source) {
        for (int c = 0; c < source.values.length; c++) {
            values[firstColumn + c] = source.values[c];
        }
        for (int c = 0; c < source.strings.length; c++) {
            strings[firstColumn + c] = source.strings[c];
        }
        nullMask = (nullMask & ((1L << firstColumn) - 1)) | source.nullMask << firstColumn;
    }

    BaselineRow copy() {
        BaselineRow copy = new BaselineRow(values.length, hasText());
        copy.set(0, this);
        return copy;
    }
}
