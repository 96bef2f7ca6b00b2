package dev.sheaf.columnar;

import dev.sheaf.columnar.memory.ArenaAllocator;
import dev.sheaf.columnar.memory.Memory;
import dev.sheaf.columnar.memory.QueryScope;
import dev.sheaf.columnar.type.Int128;
import dev.sheaf.columnar.type.NumericTypes;
import dev.sheaf.columnar.type.PhysicalType;
import dev.sheaf.columnar.type.Type;
import java.util.List;
import java.util.stream.Stream;

/**
 * Decodes the lossless encodings of {@link SortKeyEncoder} into one column, with a decoder for each of its children. A first
 * pass counts the rows of each, and a second writes them.
 */
final class SortKeyDecoder {
    private static final int ESCAPE = 1;

    private final PhysicalType layout;
    private final SortKeyDecoder[] children;
    private final ArenaAllocator arena;
    private boolean isWriting;
    private boolean hasNulls;
    private long valuesAddress;
    private long validityAddress;
    private int rowCount;

    private SortKeyDecoder(Type type, ArenaAllocator arena) {
        this.arena = arena;
        layout = type.layout();
        children = type.children().stream()
                .map(child -> new SortKeyDecoder(child, arena))
                .toArray(SortKeyDecoder[]::new);
    }

    static Column.Flat decode(Type type, long viewsAddress, long validityAddress, int rowCount, ArenaAllocator arena) {
        SortKeyDecoder decoder = new SortKeyDecoder(type, arena);
        decoder.readKeys(viewsAddress, validityAddress, rowCount);
        decoder.startWriting();
        decoder.readKeys(viewsAddress, validityAddress, rowCount);
        return decoder.toColumn();
    }

    private void readKeys(long viewsAddress, long keyValidityAddress, int keyCount) {
        for (int key = 0; key < keyCount; key++) {
            if (Bitmaps.isValid(keyValidityAddress, key)) {
                readValue(StringViews.getDataAddress(viewsAddress, key));
            } else {
                addNull();
            }
        }
    }

    private void startWriting() {
        valuesAddress = arena.allocateZeroed(layout.getByteCount(rowCount));
        validityAddress = hasNulls ? Bitmaps.allocateFilled(rowCount, true, arena) : 0;
        isWriting = true;
        rowCount = 0;
        for (SortKeyDecoder child : children) {
            child.startWriting();
        }
    }

    private Column.Flat toColumn() {
        List<Column.Flat> childColumns =
                Stream.of(children).map(SortKeyDecoder::toColumn).toList();
        return new Column.Flat(layout, valuesAddress, validityAddress, childColumns);
    }

    private int addRow() {
        QueryScope.checkCancelledAt(rowCount);
        rowCount = Columns.checkRowCount(rowCount + 1L);
        return rowCount - 1;
    }

    private void addNull() {
        int row = addRow();
        hasNulls = true;
        if (isWriting) {
            Bitmaps.clear(validityAddress, row);
        }
        for (int c = 0; layout == PhysicalType.STRUCT && c < children.length; c++) {
            children[c].addNull();
        }
    }

    /** Returns the address after the value whose null marker is at {@code markerAddress}. */
    private long readValue(long markerAddress) {
        long address = markerAddress + 1;
        if (Memory.getByte(markerAddress, 0) == SortKeyEncoder.NULL_MARKER) {
            addNull();
            return address;
        }
        int row = addRow();
        return switch (layout) {
            case STRING -> readString(address, row);
            case LIST -> readList(address, row);
            case STRUCT -> {
                for (SortKeyDecoder field : children) {
                    address = field.readValue(address);
                }
                yield address;
            }
            case BIT, I8, I16, I32, I64, I128, F32, F64 -> {
                if (isWriting) {
                    writeFixedWidth(address, row);
                }
                yield address + (layout.isFloat() ? Long.BYTES : Math.max(layout.getWidth(), 1));
            }
        };
    }

    private void writeFixedWidth(long address, int row) {
        long word = Long.reverseBytes(Memory.readLong(address, 0)) ^ Long.MIN_VALUE;
        if (layout.fitsLong()) {
            Memory.setInteger(valuesAddress, row, layout.getWidth(), word >> (-8 * layout.getWidth()));
        } else if (layout == PhysicalType.I128) {
            Int128.set(valuesAddress, row, Long.reverseBytes(Memory.readLong(address, Long.BYTES)), word);
        } else if (layout == PhysicalType.F64) {
            Memory.setDouble(valuesAddress, row, NumericTypes.fromSortableLong(word));
        } else if (layout == PhysicalType.F32) {
            Memory.setFloat(valuesAddress, row, (float) NumericTypes.fromSortableLong(word));
        } else if (Memory.getByte(address, 0) != 0) {
            Bitmaps.set(valuesAddress, row);
        }
    }

    private long readList(long startAddress, int row) {
        SortKeyDecoder elements = children[0];
        int offset = elements.rowCount;
        long address = startAddress;
        while (Memory.getByte(address, 0) != SortKeyEncoder.TERMINATOR) {
            address = elements.readValue(address);
        }
        if (isWriting) {
            ListColumns.set(valuesAddress, row, offset, elements.rowCount - offset);
        }
        return address + 1;
    }

    private long readString(long address, int row) {
        int encodedLength = 0;
        int length = 0;
        for (; Memory.getByte(address, encodedLength) != SortKeyEncoder.TERMINATOR; length++) {
            encodedLength += Memory.getByte(address, encodedLength) == ESCAPE ? 2 : 1;
        }
        if (isWriting) {
            StringViews.set(
                    valuesAddress, row, length == encodedLength ? address : removeEscapes(address, length), length);
        }
        return address + encodedLength + 1;
    }

    private long removeEscapes(long encodedAddress, int length) {
        long bytesAddress = arena.allocatePacked(length);
        for (int i = 0, position = 0; i < length; i++, position++) {
            position += Memory.getByte(encodedAddress, position) == ESCAPE ? 1 : 0;
            Memory.setByte(bytesAddress, i, Memory.getByte(encodedAddress, position));
        }
        return bytesAddress;
    }
}
