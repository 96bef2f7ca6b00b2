package dev.sheaf.expression.function.nested;

import dev.sheaf.columnar.Bitmaps;
import dev.sheaf.columnar.Column;
import dev.sheaf.columnar.Columns;
import dev.sheaf.columnar.Gather;
import dev.sheaf.columnar.ListColumns;
import dev.sheaf.columnar.SelectionVectors;
import dev.sheaf.columnar.memory.ArenaAllocator;
import dev.sheaf.columnar.memory.Memory;
import dev.sheaf.columnar.type.Type;
import dev.sheaf.expression.Comparison;
import dev.sheaf.expression.Kernel;
import dev.sheaf.expression.kernel.ComparisonKernels;
import java.util.List;

/** Selects one element of each list, or one value of each map. */
final class ElementAtKernels {
    private ElementAtKernels() {}

    /** Takes a list, and a position that counts from 1 or back from -1. */
    static Kernel createListSubscriptKernel(Type elementType) {
        return (columns, rowCount, _, arena) -> {
            Column.Flat lists = Columns.flatten(columns.get(0), rowCount, arena);
            Column.Flat positions = Columns.flatten(columns.get(1), rowCount, arena);
            long indexesAddress = SelectionVectors.allocate(rowCount, arena);
            for (int row = 0; row < rowCount; row++) {
                int length = positions.isNull(row) ? 0 : ListColumns.getElementCount(lists, row);
                long position = Memory.getLong(positions.valuesAddress(), row);
                long index = position < 0 ? length + position : position - 1;
                Memory.setInt(
                        indexesAddress,
                        row,
                        index < 0 || index >= length
                                ? -1
                                : ListColumns.getOffset(lists.valuesAddress(), row) + (int) index);
            }
            return Gather.gatherRowsOrNull(elementType, lists.children().getFirst(), indexesAddress, rowCount, arena);
        };
    }

    /** Takes a map and a key. */
    static Kernel createMapSubscriptKernel(Type.MapType type) {
        Kernel equalityKernel = ComparisonKernels.createKernel(Comparison.NOT_DISTINCT, type.key());
        return (columns, rowCount, _, arena) -> {
            Column.Flat maps = ListColumns.pack(columns.get(0), rowCount, arena);
            List<Column.Flat> entries = maps.children().getFirst().children();
            return Gather.gatherRowsOrNull(
                    type.value(),
                    entries.get(1),
                    findFirstMatches(maps, entries.get(0), columns.get(1), equalityKernel, rowCount, arena),
                    rowCount,
                    arena);
        };
    }

    /**
     * For each packed list, the index of the first element that equals the row's value in {@code searchValues}, or -1.
     */
    static long findFirstMatches(
            Column.Flat lists,
            Column.Flat elements,
            Column searchValues,
            Kernel equalityKernel,
            int rowCount,
            ArenaAllocator arena) {
        int elementCount = ListColumns.getMaxEndOffset(lists.valuesAddress(), rowCount);
        Column repeatedValues = searchValues instanceof Column.Flat flat
                ? Gather.gatherRows(
                        flat,
                        ListColumns.computeParentRows(lists.valuesAddress(), rowCount, elementCount, arena),
                        elementCount,
                        arena)
                : searchValues;
        long matchesAddress = equalityKernel
                .apply(List.of(elements, repeatedValues), elementCount, 0, arena)
                .base()
                .valuesAddress();
        long indexesAddress = SelectionVectors.allocate(rowCount, arena);
        for (int row = 0; row < rowCount; row++) {
            int startIndex = ListColumns.getOffset(lists.valuesAddress(), row);
            Memory.setInt(
                    indexesAddress,
                    row,
                    Bitmaps.findFirstSetBit(
                            matchesAddress,
                            startIndex,
                            startIndex + ListColumns.getLength(lists.valuesAddress(), row)));
        }
        return indexesAddress;
    }
}
