package dev.sheaf.expression.aggregate;

import dev.sheaf.columnar.Bitmaps;
import dev.sheaf.columnar.Column;
import dev.sheaf.columnar.SortKeyEncoder;
import dev.sheaf.columnar.StringViews;
import dev.sheaf.columnar.memory.ArenaAllocator;
import dev.sheaf.columnar.memory.Memory;
import dev.sheaf.columnar.type.Int128;
import dev.sheaf.columnar.type.PhysicalType;
import dev.sheaf.columnar.type.Type;
import java.util.function.IntToLongFunction;

/**
 * A state that stores one value of any type: 16 value bytes; a word that is 0 if empty, -1 for null, and otherwise the
 * string buffer's capacity plus 1; and that buffer's address. The buffer is reused, as sorted input would otherwise
 * allocate a copy of every value. A nested value is stored as a {@link SortKeyEncoder} string.
 */
record ValueState(Type type, boolean isString) {
    static final int STATE_BYTES = 32;
    private static final int CAPACITY_INDEX = 2;
    private static final int BUFFER_INDEX = 3;

    ValueState(Type type) {
        this(type, type.layout() == PhysicalType.STRING || type.layout().isNested());
    }

    static boolean isEmpty(long stateAddress) {
        return Memory.getLong(stateAddress, CAPACITY_INDEX) == 0;
    }

    /** Converts {@code column} to the physical type that the state stores. */
    Column.Flat encode(Column.Flat column, int rowCount, ArenaAllocator scratch) {
        if (!type.layout().isNested()) {
            return column;
        }
        SortKeyEncoder encoder = new SortKeyEncoder(true);
        long viewsAddress = scratch.allocate(16L * rowCount);
        for (int row = 0; row < rowCount; row++) {
            encoder.add(type, column, row);
            encoder.flush(viewsAddress, row, scratch);
        }
        return new Column.Flat(PhysicalType.STRING, viewsAddress, column.validityAddress());
    }

    /** Stores a row of a column that {@link #encode} returned. */
    void set(long stateAddress, Column.Flat column, int row, ArenaAllocator stateArena) {
        PhysicalType physicalType = column.layout();
        if (column.isNull(row)) {
            Memory.setLong(stateAddress, CAPACITY_INDEX, -1);
        } else if (physicalType.getWidth() == 16) {
            set128Bits(stateAddress, column.valuesAddress() + 16L * row, stateArena);
        } else {
            setLong(
                    stateAddress,
                    physicalType == PhysicalType.BIT
                            ? Bitmaps.getBit(column.valuesAddress(), row)
                            : Memory.getInteger(column.valuesAddress(), row, physicalType.getWidth()));
        }
    }

    static void setLong(long stateAddress, long word) {
        Memory.setLong(stateAddress, 0, word);
        Memory.setLong(stateAddress, CAPACITY_INDEX, 1);
    }

    /** Copies the value of the state at {@code sourceAddress}. */
    void copy(long stateAddress, long sourceAddress, ArenaAllocator stateArena) {
        if (Memory.getLong(sourceAddress, CAPACITY_INDEX) < 0) {
            Memory.setLong(stateAddress, CAPACITY_INDEX, -1);
        } else {
            set128Bits(stateAddress, sourceAddress, stateArena);
        }
    }

    void set128Bits(long stateAddress, long valueAddress, ArenaAllocator stateArena) {
        long capacity = Math.max(Memory.getLong(stateAddress, CAPACITY_INDEX) - 1, 0);
        long high = Int128.getHigh(valueAddress, 0);
        int length = isString() ? StringViews.getLength(valueAddress, 0) : 0;
        if (length > StringViews.INLINE_BYTES) {
            if (length > capacity) {
                capacity = Math.max(length, 2 * capacity);
                Memory.setLong(stateAddress, BUFFER_INDEX, stateArena.allocatePacked(capacity));
            }
            Memory.copy(high, Memory.getLong(stateAddress, BUFFER_INDEX), length);
            high = Memory.getLong(stateAddress, BUFFER_INDEX);
        }
        Int128.set(stateAddress, 0, Int128.getLow(valueAddress, 0), high);
        Memory.setLong(stateAddress, CAPACITY_INDEX, capacity + 1);
    }

    /** Compares two 16-byte values. */
    int compare128Bits(long leftAddress, long rightAddress) {
        return isString()
                ? StringViews.compare(leftAddress, 0, rightAddress, 0)
                : Int128.compare(
                        Int128.getLow(leftAddress, 0),
                        Int128.getHigh(leftAddress, 0),
                        Int128.getLow(rightAddress, 0),
                        Int128.getHigh(rightAddress, 0));
    }

    /** Compares a row of a column of 16-byte values or longs with the stored value. Neither may be null. */
    int compare(Column.Flat column, int row, long stateAddress) {
        return column.layout().getWidth() == 16
                ? compare128Bits(column.valuesAddress() + 16L * row, stateAddress)
                : Long.compare(Memory.getLong(column.valuesAddress(), row), Memory.getLong(stateAddress, 0));
    }

    /** Returns the stored values as a column. An empty state gives null. */
    Column.Flat toColumn(IntToLongFunction stateAddresses, int stateCount, ArenaAllocator arena) {
        PhysicalType physicalType = isString() ? PhysicalType.STRING : type.layout();
        long valuesAddress = arena.allocateZeroed(physicalType.getByteCount(stateCount));
        long validityAddress = Bitmaps.allocateFilled(stateCount, true, arena);

        for (int i = 0; i < stateCount; i++) {
            long stateAddress = stateAddresses.applyAsLong(i);
            if (Memory.getLong(stateAddress, CAPACITY_INDEX) <= 0) {
                Bitmaps.clear(validityAddress, i);
            } else if (physicalType.getWidth() == 16) {
                Int128.set(valuesAddress, i, Int128.getLow(stateAddress, 0), Int128.getHigh(stateAddress, 0));
                if (physicalType == PhysicalType.STRING) {
                    StringViews.retain(valuesAddress, i, arena);
                }
            } else if (physicalType == PhysicalType.BIT) {
                Bitmaps.copy(stateAddress, 0, valuesAddress, i, 1);
            } else {
                Memory.setInteger(valuesAddress, i, physicalType.getWidth(), Memory.getLong(stateAddress, 0));
            }
        }
        return decode(valuesAddress, validityAddress, stateCount, arena);
    }

    /** The reverse of {@link #encode}. */
    Column.Flat decode(long valuesAddress, long validityAddress, int stateCount, ArenaAllocator arena) {
        return type.layout().isNested()
                ? SortKeyEncoder.decode(type, valuesAddress, validityAddress, stateCount, arena)
                : new Column.Flat(
                        type.layout(),
                        valuesAddress,
                        Bitmaps.countSetBits(validityAddress, stateCount) == stateCount ? 0 : validityAddress);
    }
}
