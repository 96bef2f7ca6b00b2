package dev.sheaf;

import dev.sheaf.columnar.type.NumericTypes;
import dev.sheaf.columnar.type.Type;
import dev.sheaf.engine.interop.HeapColumn;
import org.jspecify.annotations.Nullable;

/** The output column of a function, for the rows of a batch. */
public final class Results {
    private final HeapColumn column;

    Results(HeapColumn column) {
        this.column = column;
    }

    public int size() {
        return column.getRowCount();
    }

    /** The array to fill, for an integer result. */
    public long[] longs() {
        return requireLongs(column);
    }

    /** The array to fill, for a {@code double} result. */
    public double[] doubles() {
        return requireDoubles(column);
    }

    public void set(int row, @Nullable Object value) {
        column.set(row, value);
    }

    static long[] requireLongs(HeapColumn values) {
        if (!NumericTypes.isInteger(values.getType())
                || !values.getType().layout().fitsLong()) {
            throw new IllegalStateException("cannot access a column of type " + values.getType() + " as long[]");
        }
        return values.getLongs();
    }

    static double[] requireDoubles(HeapColumn values) {
        if (values.getType() != Type.Primitive.DOUBLE) {
            throw new IllegalStateException("cannot access a column of type " + values.getType() + " as double[]");
        }
        return values.getDoubles();
    }
}
