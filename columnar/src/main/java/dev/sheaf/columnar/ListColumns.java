package dev.sheaf.columnar;

import dev.sheaf.columnar.jit.NoInline;
import dev.sheaf.columnar.memory.ArenaAllocator;
import dev.sheaf.columnar.memory.Memory;
import dev.sheaf.columnar.type.PhysicalType;
import java.util.List;

/** The ranges of a list column: for each row, an offset and a length in its child column. */
public final class ListColumns {
    /** A load of 8 bytes has this many bits of a bitmap at any bit offset. */
    private static final int BITS_PER_LOAD = 56;

    private ListColumns() {}

    public static int getOffset(long rangesAddress, int row) {
        return Memory.getInt(rangesAddress, 2 * row);
    }

    public static int getLength(long rangesAddress, int row) {
        return Memory.getInt(rangesAddress, 2 * row + 1);
    }

    /** The number of elements, which is 0 for null. */
    public static int getElementCount(Column.Flat list, int row) {
        return list.validityAddress() == 0
                ? getLength(list.valuesAddress(), row)
                : getLength(list.valuesAddress(), row) & -(int) Bitmaps.getBit(list.validityAddress(), row);
    }

    public static void set(long rangesAddress, int row, int offset, int length) {
        Memory.setLong(rangesAddress, row, offset | (long) length << 32);
    }

    /** The maximum of offset plus length over all rows. */
    public static int getMaxEndOffset(long rangesAddress, int rowCount) {
        int maxEndOffset = 0;
        for (int row = 0; row < rowCount; row++) {
            maxEndOffset = Math.max(maxEndOffset, getOffset(rangesAddress, row) + getLength(rangesAddress, row));
        }
        return maxEndOffset;
    }

    /** Filters the elements of packed lists by a bitmap. */
    public static Column.Flat filter(Column.Flat lists, int rowCount, long bitmapAddress, ArenaAllocator arena) {
        int elementCount = getMaxEndOffset(lists.valuesAddress(), rowCount);
        long selectionAddress = SelectionVectors.allocate(elementCount, arena);
        int selectedCount = SelectionVectors.fromBitmap(bitmapAddress, elementCount, selectionAddress);
        long rangesAddress = arena.allocate(8L * rowCount);
        filterRanges(lists.valuesAddress(), rowCount, bitmapAddress, rangesAddress);
        return new Column.Flat(
                PhysicalType.LIST,
                rangesAddress,
                lists.validityAddress(),
                List.of(Gather.gatherRows(lists.children().getFirst(), selectionAddress, selectedCount, arena)));
    }

    /** Counts the set bits of each packed range, a word at a time. */
    @NoInline
    private static void filterRanges(long rangesAddress, int rowCount, long bitmapAddress, long resultRangesAddress) {
        for (int row = 0, resultOffset = 0; row < rowCount; row++) {
            int index = getOffset(rangesAddress, row);
            int selectedCount = 0;
            for (int remainingCount = getLength(rangesAddress, row);
                    remainingCount > 0;
                    remainingCount -= BITS_PER_LOAD, index += BITS_PER_LOAD) {
                long bits = Memory.readLong(bitmapAddress, index >>> 3) >>> (index & 7);
                selectedCount += Long.bitCount(bits << -Math.min(remainingCount, BITS_PER_LOAD));
            }
            set(resultRangesAddress, row, resultOffset, selectedCount);
            resultOffset += selectedCount;
        }
    }

    /** For each of the {@code count} elements of packed lists, the row that it belongs to. */
    public static long computeParentRows(long rangesAddress, int rowCount, int count, ArenaAllocator arena) {
        long parentRowsAddress = arena.allocateZeroed(4 * (count + 1L));
        for (int row = 0; row < rowCount; row++) {
            Memory.setInt(parentRowsAddress, getOffset(rangesAddress, row), row);
        }
        for (int i = 0, row = 0; i < count; i++) {
            row = Math.max(row, Memory.getInt(parentRowsAddress, i));
            Memory.setInt(parentRowsAddress, i, row);
        }
        return parentRowsAddress;
    }

    /** The same lists, with their elements contiguous in row order from offset 0. A null list has no elements. */
    public static Column.Flat pack(Column lists, int rowCount, ArenaAllocator arena) {
        Column.Flat list = Columns.flatten(lists, rowCount, arena);
        int firstOffset = rowCount == 0 ? 0 : getOffset(list.valuesAddress(), 0);
        int offsetMismatchBits = 0;
        long rangesAddress = arena.allocate(8L * rowCount);
        long totalLength = 0;
        for (int row = 0; row < rowCount; row++) {
            int length = getElementCount(list, row);
            set(rangesAddress, row, (int) totalLength, length);
            offsetMismatchBits |= getOffset(list.valuesAddress(), row) - firstOffset - (int) totalLength;
            totalLength += length;
        }
        int count = Columns.checkRowCount(totalLength);
        if (offsetMismatchBits == 0) {
            return new Column.Flat(
                    PhysicalType.LIST,
                    rangesAddress,
                    list.validityAddress(),
                    List.of(Columns.slice(list.children().getFirst(), firstOffset, count, arena)));
        }
        long indicesAddress = SelectionVectors.allocate(count, arena);
        for (int row = 0; row < rowCount; row++) {
            for (int i = 0; i < getLength(rangesAddress, row); i++) {
                Memory.setInt(
                        indicesAddress, getOffset(rangesAddress, row) + i, getOffset(list.valuesAddress(), row) + i);
            }
        }
        Column.Flat elements = Gather.gatherRows(list.children().getFirst(), indicesAddress, count, arena);
        return new Column.Flat(PhysicalType.LIST, rangesAddress, list.validityAddress(), List.of(elements));
    }
}
