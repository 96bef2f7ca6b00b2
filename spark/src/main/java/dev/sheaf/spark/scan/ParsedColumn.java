package dev.sheaf.spark.scan;

import dev.sheaf.columnar.Bitmaps;
import dev.sheaf.columnar.Column;
import dev.sheaf.columnar.Columns;
import dev.sheaf.columnar.memory.ArenaAllocator;
import dev.sheaf.columnar.memory.Memory;
import dev.sheaf.columnar.type.PhysicalType;
import java.util.List;

/** The buffers of a column that a text parser fills, one batch at a time. A row that is not set is null. */
final class ParsedColumn {
    private static final int MIN_CAPACITY = 64;

    private final PhysicalType layout;
    private final ArenaAllocator arena;
    private int expectedRowCount = MIN_CAPACITY;
    private int capacity;
    private long valuesAddress;
    private long validityAddress;

    /** @param arena may be reset after each {@link #finish} */
    ParsedColumn(PhysicalType layout, ArenaAllocator arena) {
        this.layout = layout;
        this.arena = arena;
    }

    /** Marks {@code row} as not null, and returns the address of the values, which is valid until the next call. */
    long setValid(int row) {
        if (row >= capacity) {
            grow(2L * row);
        }
        Bitmaps.set(validityAddress, row);
        return valuesAddress;
    }

    private void grow(long rowCount) {
        int newCapacity = (Math.max(Columns.checkRowCount(rowCount), expectedRowCount) + 63) & -64;
        long newValuesAddress = arena.allocateZeroed(layout.getByteCount(newCapacity));
        long newValidityAddress = Bitmaps.allocateFilled(newCapacity, false, arena);
        Memory.copy(valuesAddress, newValuesAddress, layout.getByteCount(capacity));
        Memory.copy(validityAddress, newValidityAddress, capacity / Byte.SIZE);
        valuesAddress = newValuesAddress;
        validityAddress = newValidityAddress;
        capacity = newCapacity;
    }

    /** Returns the column, and starts the next batch's. */
    Column.Flat finish(int rowCount, List<Column.Flat> children) {
        expectedRowCount = rowCount + rowCount / 8 + 1;
        if (rowCount >= capacity) {
            grow(rowCount);
        }
        capacity = 0;
        return new Column.Flat(
                layout,
                valuesAddress,
                Bitmaps.countSetBits(validityAddress, rowCount) == rowCount ? 0 : validityAddress,
                children);
    }
}
