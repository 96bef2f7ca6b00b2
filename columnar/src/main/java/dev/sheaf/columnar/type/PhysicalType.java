package dev.sheaf.columnar.type;

import dev.sheaf.columnar.error.SheafException;

/** The in-memory representation of a column's values. Kernels use only these; SQL types belong to the plan. */
public enum PhysicalType {
    /** One bit per row, least significant first. */
    BIT(0),
    I8(1),
    I16(2),
    I32(4),
    I64(8),
    /** Two's complement, low word first. */
    I128(16),
    F32(4),
    F64(8),
    /** A 16-byte view: see {@code StringViews}. */
    STRING(16),
    /**
     * Two 32-bit integers, the offset and length of a range in the one child column. Ranges may overlap or be out of
     * order.
     */
    LIST(8),
    /** No values, and one child column for each field. */
    STRUCT(0);

    private final int width;

    PhysicalType(int width) {
        this.width = width;
    }

    /** Bytes per row, or 0 for {@link #BIT} and {@link #STRUCT}. */
    public int getWidth() {
        return width;
    }

    /** Bytes that hold the values of {@code rowCount} rows. */
    public long getByteCount(int rowCount) {
        return this == BIT ? (rowCount + 63L) / 64 * 8 : (long) rowCount * width;
    }

    /** Whether the values are integers that a {@code long} holds. */
    public boolean fitsLong() {
        return this == I8 || this == I16 || this == I32 || this == I64;
    }

    public boolean isFloat() {
        return this == F32 || this == F64;
    }

    /** Throws an UNSUPPORTED error that names {@code action} if this type is nested. */
    public void requireNonNested(String action) {
        if (isNested()) {
            throw SheafException.unsupported(action + " a whole struct, list or map");
        }
    }

    public boolean isNested() {
        return this == LIST || this == STRUCT;
    }
}
