package dev.sheaf.columnar;

import dev.sheaf.columnar.memory.Memory;
import dev.sheaf.columnar.type.PhysicalType;
import java.util.List;

/**
 * The values of one column of a batch, in one of three encodings. A column is a view: it owns no memory and does not
 * store its length. The value of a null row is unspecified, except that a string or list is well formed and a
 * dictionary code is in range, so a kernel may process it without a null check.
 */
public sealed interface Column {
    PhysicalType layout();

    /** False only if no row is null. */
    boolean mayHaveNulls();

    /** The flat column that holds the values. With {@link #getBaseIndex}, this reads any encoding one row at a time. */
    Flat base();

    /** The index in {@link #base} of the value of {@code row}. */
    int getBaseIndex(int row);

    default boolean isNull(int row) {
        return !Bitmaps.isValid(base().validityAddress(), getBaseIndex(row));
    }

    /**
     * One value per row.
     *
     * @param validityAddress a bitmap with a bit set for each non-null row, or 0 if no row is null
     * @param children the fields of a struct, which are null wherever the struct is, or the elements of a list
     */
    record Flat(PhysicalType layout, long valuesAddress, long validityAddress, List<Flat> children) implements Column {
        public Flat(PhysicalType layout, long valuesAddress, long validityAddress) {
            this(layout, valuesAddress, validityAddress, List.of());
        }

        public Flat withValidity(long bitmapAddress) {
            return new Flat(layout, valuesAddress, bitmapAddress, children);
        }

        @Override
        public boolean mayHaveNulls() {
            return validityAddress != 0;
        }

        @Override
        public Flat base() {
            return this;
        }

        @Override
        public int getBaseIndex(int row) {
            return row;
        }
    }

    /** The first value of {@code base}, in every row. */
    record Constant(Flat base) implements Column {
        @Override
        public PhysicalType layout() {
            return base.layout();
        }

        @Override
        public boolean mayHaveNulls() {
            return isNull(0);
        }

        @Override
        public int getBaseIndex(int row) {
            return 0;
        }
    }

    /**
     * For each row, the 32-bit code of a dictionary entry. A null is an ordinary entry. Besides Parquet dictionaries,
     * this encoding represents the rows that a filter selected and the rows that a join matched.
     */
    record DictionaryEncoded(Dictionary dictionary, long codesAddress) implements Column {
        @Override
        public PhysicalType layout() {
            return base().layout();
        }

        @Override
        public boolean mayHaveNulls() {
            return base().mayHaveNulls();
        }

        @Override
        public Flat base() {
            return dictionary.getEntries();
        }

        @Override
        public int getBaseIndex(int row) {
            return Memory.getInt(codesAddress, row);
        }
    }
}
