package dev.sheaf.columnar.arrow;

import dev.sheaf.columnar.Bitmaps;
import dev.sheaf.columnar.Column;
import dev.sheaf.columnar.Columns;
import dev.sheaf.columnar.Gather;
import dev.sheaf.columnar.ListColumns;
import dev.sheaf.columnar.SelectionVectors;
import dev.sheaf.columnar.error.SheafException;
import dev.sheaf.columnar.memory.ArenaAllocator;
import dev.sheaf.columnar.memory.Memory;
import dev.sheaf.columnar.type.PhysicalType;
import dev.sheaf.columnar.type.Type;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.apache.arrow.vector.types.UnionMode;
import org.apache.arrow.vector.types.pojo.ArrowType;

/** Reads the Arrow layouts whose rows are indexes into their children: run-end encoding, unions and list views. */
record ArrowIndirectReader(
        ArrowArrayImporter array, Type type, ArrowArrayImporter.DictionaryLookup dictionaries, ArenaAllocator arena) {
    /** List views are copied as one range of their child if at least one in this many of its elements is used. */
    private static final int MAX_SPARSENESS = 16;

    Column.Flat readRuns(int from, int rowCount) {
        int firstRun = findRun(from);
        long indexesAddress = SelectionVectors.allocate(rowCount, arena);
        int run = firstRun;
        for (int row = 0; ; run++) {
            long endRow = Math.min(getRunEnd(run) - from, rowCount);
            if (endRow <= row) {
                throw SheafException.data(
                        "the run ends of the Arrow field \"" + array.field().getName() + "\" do not ascend: run " + run
                                + " ends at row " + getRunEnd(run) + " but starts at row " + (from + row));
            }
            for (; row < endRow; row++) {
                Memory.setInt(indexesAddress, row, run - firstRun);
            }
            if (row == rowCount) {
                return Gather.gatherRows(
                        array.children().getLast().read(type, firstRun, run - firstRun + 1, dictionaries, arena),
                        indexesAddress,
                        rowCount,
                        arena);
            }
        }
    }

    /** The index of the first run that ends after {@code row}. */
    private int findRun(int row) {
        int low = 0;
        int high = array.children().getFirst().node().getLength();
        while (low < high) {
            int middle = (low + high) >>> 1;
            if (getRunEnd(middle) > row) {
                high = middle;
            } else {
                low = middle + 1;
            }
        }
        return low;
    }

    private long getRunEnd(int run) {
        ArrowArrayImporter runEnds = array.children().getFirst();
        int width = ((ArrowType.Int) runEnds.field().getType()).getBitWidth() / Byte.SIZE;
        long index = Objects.checkIndex(run, runEnds.node().getLength());
        return ArrowFixedWidthReader.readInteger(runEnds.buffers().get(1).get(), index * width, width);
    }

    /** A struct with a field for each member, of which only the row's own is set. It is null if that member is. */
    Column.Flat readUnion(ArrowType.Union union, int from, int rowCount) {
        long typeIdsAddress = array.copyBuffer(0, from, rowCount, arena);
        long offsetsAddress = union.getMode() == UnionMode.Dense
                ? array.copyBuffer(1, 4L * from, 4L * rowCount, arena)
                : SelectionVectors.createSequence(from, rowCount, arena);
        List<Column.Flat> members = new ArrayList<>();
        long validityAddress = Bitmaps.allocateFilled(rowCount, false, arena);
        long matchCount = 0;
        for (int member = 0; member < array.children().size(); member++) {
            int typeId =
                    union.getTypeIds() == null || union.getTypeIds().length == 0 ? member : union.getTypeIds()[member];
            ArrowArrayImporter child = array.children().get(member);
            int start = child.node().getLength();
            int end = 0;
            for (int row = 0; row < rowCount; row++) {
                if (Memory.getByte(typeIdsAddress, row) == typeId) {
                    int offset = Objects.checkIndex(
                            Memory.getInt(offsetsAddress, row), child.node().getLength());
                    start = Math.min(start, offset);
                    end = Math.max(end, offset + 1);
                    matchCount++;
                }
            }
            long indexesAddress = SelectionVectors.allocate(rowCount, arena);
            for (int row = 0; row < rowCount; row++) {
                Memory.setInt(
                        indexesAddress,
                        row,
                        Memory.getByte(typeIdsAddress, row) == typeId
                                ? Memory.getInt(offsetsAddress, row) - start
                                : -1);
            }
            Type memberType = type.children().get(member);
            Column.Flat values = child.read(memberType, start, Math.max(end - start, 0), dictionaries, arena);
            Column.Flat selected = Gather.gatherRowsOrNull(memberType, values, indexesAddress, rowCount, arena);
            members.add(selected);
            validityAddress = Bitmaps.or(
                    validityAddress,
                    selected.mayHaveNulls()
                            ? selected.validityAddress()
                            : Bitmaps.allocateFilled(rowCount, true, arena),
                    rowCount,
                    arena);
        }
        if (matchCount != rowCount) {
            throw SheafException.data(
                    "the Arrow union \"" + array.field().getName() + "\" has an unknown or repeated type ID: the "
                            + rowCount + " rows at offset " + from + " match its members " + matchCount + " times");
        }
        return new Column.Flat(PhysicalType.STRUCT, 0, validityAddress, members);
    }

    /** @param width the bytes of an offset or a size */
    Column.Flat readListViews(int width, int from, int rowCount) {
        long validityAddress = array.readValidity(from, rowCount, arena);
        long offsetsAddress = array.copyBuffer(1, (long) from * width, (long) rowCount * width, arena);
        long sizesAddress = array.copyBuffer(2, (long) from * width, (long) rowCount * width, arena);
        ArrowArrayImporter child = array.children().getFirst();
        long listsAddress = arena.allocateZeroed(PhysicalType.LIST.getByteCount(rowCount));
        int start = child.node().getLength();
        int end = 0;
        long elementCount = 0;
        for (int row = 0; row < rowCount; row++) {
            long size = Bitmaps.isValid(validityAddress, row) ? Memory.getInteger(sizesAddress, row, width) : 0;
            if (size != 0) {
                int offset = (int) Objects.checkFromIndexSize(
                        Memory.getInteger(offsetsAddress, row, width),
                        size,
                        child.node().getLength());
                ListColumns.set(listsAddress, row, offset, (int) size);
                start = Math.min(start, offset);
                end = Math.max(end, offset + (int) size);
                elementCount += size;
            }
        }
        Column.Flat elements = end - start <= MAX_SPARSENESS * elementCount
                ? readElementRange(listsAddress, rowCount, start, Math.max(end - start, 0))
                : readElementsByList(listsAddress, rowCount);
        return new Column.Flat(PhysicalType.LIST, listsAddress, validityAddress, List.of(elements));
    }

    /** Reads {@code count} elements from {@code start}, and makes the lists' offsets relative to them. */
    private Column.Flat readElementRange(long listsAddress, int rowCount, int start, int count) {
        for (int row = 0; row < rowCount; row++) {
            ListColumns.set(
                    listsAddress,
                    row,
                    Math.max(ListColumns.getOffset(listsAddress, row) - start, 0),
                    ListColumns.getLength(listsAddress, row));
        }
        return readElements(start, count);
    }

    /** Reads only the elements that the lists use, and makes the lists' offsets relative to them. */
    private Column.Flat readElementsByList(long listsAddress, int rowCount) {
        List<Column.Flat> parts = new ArrayList<>();
        int[] sizes = new int[rowCount];
        for (int row = 0, offset = 0; row < rowCount; offset += sizes[row++]) {
            sizes[row] = ListColumns.getLength(listsAddress, row);
            parts.add(readElements(ListColumns.getOffset(listsAddress, row), sizes[row]));
            ListColumns.set(listsAddress, row, offset, sizes[row]);
        }
        return Columns.concat(parts, sizes, arena);
    }

    private Column.Flat readElements(int start, int count) {
        return array.children().getFirst().read(type.children().getFirst(), start, count, dictionaries, arena);
    }
}
