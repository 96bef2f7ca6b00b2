package dev.sheaf.bench.rowengine;

import java.util.Arrays;
import java.util.Comparator;
import org.apache.parquet.io.api.Binary;

/** The physical type of a {@link BaselineRow} column. */
public enum RowColumnType {
    LONG,
    DOUBLE,
    STRING;

    /** The ascending order of a column that has no nulls. */
    public Comparator<BaselineRow> createComparator(int column) {
        return switch (this) {
            case LONG -> (a, b) -> Long.compare(a.getLong(column), b.getLong(column));
            case DOUBLE -> (a, b) -> Double.compare(a.getDouble(column), b.getDouble(column));
            case STRING -> (a, b) -> compare(a.getString(column), b.getString(column));
        };
    }

    /** A retained string has its own array, which is compared without a copy. */
    static int compare(Binary a, Binary b) {
        return Arrays.compareUnsigned(a.getBytesUnsafe(), b.getBytesUnsafe());
    }
}
