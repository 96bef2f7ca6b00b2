package dev.sheaf.expression.function.nested;

import dev.sheaf.columnar.Bitmaps;
import dev.sheaf.columnar.Column;
import dev.sheaf.columnar.Columns;
import dev.sheaf.columnar.Gather;
import dev.sheaf.columnar.ListColumns;
import dev.sheaf.columnar.SelectionVectors;
import dev.sheaf.columnar.error.SheafException;
import dev.sheaf.columnar.jit.NoInline;
import dev.sheaf.columnar.memory.ArenaAllocator;
import dev.sheaf.columnar.memory.Memory;
import dev.sheaf.columnar.memory.QueryScope;
import dev.sheaf.columnar.type.PhysicalType;
import dev.sheaf.columnar.type.Type;
import java.util.List;
import java.util.function.IntBinaryOperator;
import java.util.function.IntToLongFunction;

/** Builds a batch of packed lists in two steps: their lengths, and then the source of each element. */
final class ElementSelector {
    private final Type elementType;
    private final int rowCount;
    private final long validityAddress;
    private final ArenaAllocator arena;
    private final long rangesAddress;
    private int elementCount;

    ElementSelector(Type elementType, int rowCount, long validityAddress, ArenaAllocator arena) {
        this.elementType = elementType;
        this.rowCount = rowCount;
        this.validityAddress = validityAddress;
        this.arena = arena;
        rangesAddress = arena.allocate(8L * rowCount);
    }

    int getRowCount() {
        return rowCount;
    }

    /** @param lengths is called only for rows that are not null */
    void allocateLists(IntToLongFunction lengths) {
        for (int row = 0; row < rowCount; row++) {
            long length = Bitmaps.isValid(validityAddress, row) ? lengths.applyAsLong(row) : 0;
            if (length < 0) {
                throw SheafException.data("the length of a list must not be negative, but is " + length);
            }
            ListColumns.set(rangesAddress, row, elementCount, Columns.checkRowCount(length));
            elementCount = Columns.checkRowCount(elementCount + length);
        }
    }

    /** @param sourceIndexes maps a row and an index in its list to an index in the child of {@code sourceLists}, or to -1 for null */
    Column.Flat selectElements(Type type, Column.Flat sourceLists, IntBinaryOperator sourceIndexes) {
        long indexesAddress = SelectionVectors.allocate(elementCount, arena);
        for (int row = 0, element = 0; row < rowCount; row++) {
            for (int index = 0, length = ListColumns.getLength(rangesAddress, row); index < length; index++) {
                QueryScope.checkCancelledAt(element);
                Memory.setInt(indexesAddress, element++, sourceIndexes.applyAsInt(row, index));
            }
        }
        return Gather.gatherRowsOrNull(type, sourceLists.children().getFirst(), indexesAddress, elementCount, arena);
    }

    Column.Flat selectLists(Column.Flat sourceLists, IntBinaryOperator sourceIndexes) {
        return buildLists(selectElements(elementType, sourceLists, sourceIndexes));
    }

    Column.Flat buildLists(Column.Flat elements) {
        return new Column.Flat(PhysicalType.LIST, rangesAddress, validityAddress, List.of(elements));
    }

    /** Selects the elements of {@code lists} at which the packed {@code masks}, which have no null element, are true. */
    @NoInline
    Column.Flat selectMasked(Column.Flat lists, Column.Flat masks) {
        long maskBitsAddress = masks.children().getFirst().valuesAddress();
        long maskRangesAddress = masks.valuesAddress();
        long indexesAddress =
                SelectionVectors.allocate(ListColumns.getMaxEndOffset(maskRangesAddress, rowCount) + 1, arena);
        int count = 0;
        for (int row = 0; row < rowCount; row++) {
            int start = count;
            int offset = ListColumns.getOffset(lists.valuesAddress(), row);
            int length = ListColumns.getElementCount(lists, row);
            int maskOffset = ListColumns.getOffset(maskRangesAddress, row);
            for (int index = 0, maskLength = ListColumns.getLength(maskRangesAddress, row);
                    index < maskLength;
                    index++) {
                Memory.setInt(indexesAddress, count, index < length ? offset + index : -1);
                count += (int) Bitmaps.getBit(maskBitsAddress, maskOffset + index);
            }
            ListColumns.set(rangesAddress, row, start, count - start);
        }
        return buildLists(
                Gather.gatherRowsOrNull(elementType, lists.children().getFirst(), indexesAddress, count, arena));
    }

    /** The lists of the non-null result rows, packed. */
    Column.Flat packValidRows(Column.Flat lists) {
        return ListColumns.pack(lists.withValidity(validityAddress), rowCount, arena);
    }
}
