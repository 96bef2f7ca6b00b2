package dev.sheaf.columnar;

import dev.sheaf.columnar.error.SheafException;
import dev.sheaf.columnar.memory.ArenaAllocator;
import dev.sheaf.columnar.memory.Memory;
import dev.sheaf.columnar.type.PhysicalType;
import dev.sheaf.columnar.type.Type;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;

/** Flattens, slices, copies and concatenates columns of any physical type. */
public final class Columns {
    /** The maximum rows per column, so that the index of each 32-bit part of a 16-byte value fits an unsigned int. */
    public static final int MAX_ROW_COUNT = 1 << 30;

    private Columns() {}

    public static int checkRowCount(long rowCount) {
        if (rowCount > MAX_ROW_COUNT) {
            throw new SheafException(
                    SheafException.Code.LIMIT,
                    "one operator would hold %,d rows, and the limit is %,d".formatted(rowCount, MAX_ROW_COUNT));
        }
        return (int) rowCount;
    }

    /** The column with one value per row. It may share memory with the argument. */
    public static Column.Flat flatten(Column column, int rowCount, ArenaAllocator arena) {
        return switch (column) {
            case Column.Flat flat -> flat;
            case Column.DictionaryEncoded encoded ->
                Gather.gatherRows(encoded.base(), encoded.codesAddress(), rowCount, arena);
            case Column.Constant constant ->
                Gather.gatherRows(constant.base(), arena.allocateZeroed(4L * rowCount), rowCount, arena);
        };
    }

    /** The address of a per-row validity bitmap, or 0 if no row is null. */
    public static long getValidity(Column column, int rowCount, ArenaAllocator arena) {
        if (!column.mayHaveNulls()) {
            return 0;
        }
        return switch (column) {
            case Column.Flat flat -> flat.validityAddress();
            case Column.DictionaryEncoded encoded ->
                Gather.gatherBits(encoded.base().validityAddress(), encoded.codesAddress(), rowCount, arena);
            case Column.Constant _ -> Bitmaps.allocateFilled(rowCount, false, arena);
        };
    }

    public static Column.Flat createNulls(Type type, int rowCount, ArenaAllocator arena) {
        int childRowCount = type.layout() == PhysicalType.STRUCT ? rowCount : 0;
        List<Column.Flat> children = type.children().stream()
                .map(child -> createNulls(child, childRowCount, arena))
                .toList();
        long valuesAddress = arena.allocateZeroed(type.layout().getByteCount(rowCount));
        return new Column.Flat(type.layout(), valuesAddress, Bitmaps.allocateFilled(rowCount, false, arena), children);
    }

    /**
     * The column with its validity ANDed with {@code validityAddress} (0 means all valid). A struct's fields are null
     * wherever the struct is.
     */
    public static Column.Flat withNulls(Column.Flat column, long validityAddress, int rowCount, ArenaAllocator arena) {
        return new Column.Flat(
                column.layout(),
                column.valuesAddress(),
                Bitmaps.and(validityAddress, column.validityAddress(), rowCount, arena),
                column.layout() == PhysicalType.STRUCT
                        ? column.children().stream()
                                .map(field -> withNulls(field, validityAddress, rowCount, arena))
                                .toList()
                        : column.children());
    }

    /** The non-null values, compacted. */
    public static Column.Flat withoutNulls(Column.Flat column, int rowCount, ArenaAllocator arena) {
        if (!column.mayHaveNulls() || Bitmaps.countSetBits(column.validityAddress(), rowCount) == rowCount) {
            return column.withValidity(0);
        }
        long selectionAddress = SelectionVectors.allocate(rowCount, arena);
        return Gather.gatherRows(
                column.withValidity(0),
                selectionAddress,
                SelectionVectors.fromBitmap(column.validityAddress(), rowCount, selectionAddress),
                arena);
    }

    /** 64-bit integers from {@code first} on, {@code step} apart. */
    public static Column.Flat createSequence(long first, long step, int rowCount, ArenaAllocator arena) {
        long valuesAddress = arena.allocate(8L * rowCount);
        for (int row = 0; row < rowCount; row++) {
            Memory.setLong(valuesAddress, row, first + row * step);
        }
        return new Column.Flat(PhysicalType.I64, valuesAddress, 0);
    }

    public static Column slice(Column column, int from, int count, ArenaAllocator arena) {
        return switch (column) {
            case Column.Flat flat -> slice(flat, from, count, arena);
            case Column.DictionaryEncoded encoded ->
                new Column.DictionaryEncoded(encoded.dictionary(), encoded.codesAddress() + 4L * from);
            case Column.Constant constant -> constant;
        };
    }

    public static Column.Flat slice(Column.Flat column, int from, int count, ArenaAllocator arena) {
        PhysicalType layout = column.layout();
        long valuesAddress = layout == PhysicalType.BIT
                ? Bitmaps.slice(column.valuesAddress(), from, count, arena)
                : column.valuesAddress() + layout.getByteCount(from);
        List<Column.Flat> children = layout == PhysicalType.STRUCT
                ? column.children().stream()
                        .map(field -> slice(field, from, count, arena))
                        .toList()
                : column.children();
        return new Column.Flat(
                layout, valuesAddress, Bitmaps.slice(column.validityAddress(), from, count, arena), children);
    }

    /** A copy that shares nothing with the argument. */
    public static Column.Flat copy(Column column, int rowCount, ArenaAllocator arena) {
        return copy(column, rowCount, arena, arena);
    }

    /** A copy whose string bytes are allocated in {@code stringArena}, so that they can outlive {@code arena}. */
    public static Column.Flat copy(Column column, int rowCount, ArenaAllocator arena, ArenaAllocator stringArena) {
        Column.Flat shallowCopy = column instanceof Column.Flat flat
                ? concat(List.of(flat), new int[] {rowCount}, arena)
                : flatten(column, rowCount, arena);
        return copyReferencedData(shallowCopy, rowCount, arena, stringArena);
    }

    /** A dictionary-encoded copy. Unless the dictionary is small, only the referenced entries are copied. */
    public static Column.DictionaryEncoded copyDictionaryEncoded(
            Column.DictionaryEncoded column, int rowCount, ArenaAllocator arena) {
        int dictionarySize = column.dictionary().size();
        long codesAddress = SelectionVectors.allocate(rowCount, arena);
        if (dictionarySize <= rowCount / 8
                && column.layout() == PhysicalType.STRING
                && StringViews.getTotalLength(column.base().valuesAddress(), dictionarySize) <= 4L * rowCount) {
            Memory.copy(column.codesAddress(), codesAddress, 4L * rowCount);
            return new Column.DictionaryEncoded(
                    Dictionary.ofBatch(copy(column.base(), dictionarySize, arena), dictionarySize), codesAddress);
        }
        long usedBitmapAddress = Bitmaps.allocateFilled(dictionarySize, false, arena);
        for (int row = 0; row < rowCount; row++) {
            Bitmaps.set(usedBitmapAddress, Memory.getInt(column.codesAddress(), row));
        }
        int usedCount = SelectionVectors.computeRanks(
                usedBitmapAddress, dictionarySize, column.codesAddress(), rowCount, codesAddress, arena);
        long usedIndicesAddress = SelectionVectors.allocate(usedCount, arena);
        SelectionVectors.fromBitmap(usedBitmapAddress, dictionarySize, usedIndicesAddress);
        return new Column.DictionaryEncoded(
                Dictionary.ofBatch(
                        copy(new Column.DictionaryEncoded(column.dictionary(), usedIndicesAddress), usedCount, arena),
                        usedCount),
                codesAddress);
    }

    /**
     * Like {@link #concat}, for flat and dictionary-encoded parts. If any part is dictionary-encoded, so is the result,
     * with all entries in one dictionary.
     */
    public static Column concatDictionaryEncoded(List<Column> parts, int[] rowCounts, ArenaAllocator arena) {
        int[] entryCounts = IntStream.range(0, rowCounts.length)
                .map(p -> parts.get(p) instanceof Column.DictionaryEncoded encoded
                        ? encoded.dictionary().size()
                        : rowCounts[p])
                .toArray();
        Column.Flat allEntries = concat(parts.stream().map(Column::base).toList(), entryCounts, arena);
        if (parts.stream().allMatch(Column.Flat.class::isInstance)) {
            return allEntries;
        }
        long codesAddress = SelectionVectors.allocate(IntStream.of(rowCounts).sum(), arena);
        int entryOffset = 0;
        for (int p = 0, rowOffset = 0;
                p < rowCounts.length;
                rowOffset += rowCounts[p], entryOffset += entryCounts[p++]) {
            long partCodesAddress = parts.get(p) instanceof Column.DictionaryEncoded encoded
                    ? encoded.codesAddress()
                    : SelectionVectors.createSequence(0, rowCounts[p], arena);
            for (int row = 0, size = rowCounts[p]; row < size; row++) {
                Memory.setInt(codesAddress + 4L * rowOffset, row, Memory.getInt(partCodesAddress, row) + entryOffset);
            }
        }
        return new Column.DictionaryEncoded(Dictionary.ofBatch(allEntries, entryOffset), codesAddress);
    }

    /**
     * Copies the string bytes and list elements that {@code column} refers to. Its values and validity may be modified
     * in place.
     */
    private static Column.Flat copyReferencedData(
            Column.Flat column, int rowCount, ArenaAllocator arena, ArenaAllocator stringArena) {
        if (column.layout() == PhysicalType.STRING) {
            for (int row = 0; row < rowCount; row++) {
                StringViews.retain(column.valuesAddress(), row, stringArena);
            }
        }
        if (!column.layout().isNested()) {
            return column;
        }
        boolean isList = column.layout() == PhysicalType.LIST;
        Column.Flat packed = isList ? ListColumns.pack(column, rowCount, arena) : column;
        int childRowCount = isList ? ListColumns.getMaxEndOffset(packed.valuesAddress(), rowCount) : rowCount;
        List<Column.Flat> children = packed.children().stream()
                .map(child -> isList
                        ? copy(child, childRowCount, arena, stringArena)
                        : copyReferencedData(child, childRowCount, arena, stringArena))
                .toList();
        return new Column.Flat(packed.layout(), packed.valuesAddress(), packed.validityAddress(), children);
    }

    /** Concatenates one or more parts of {@code rowCounts} rows into new memory. String bytes are not copied. */
    public static Column.Flat concat(List<Column.Flat> parts, int[] rowCounts, ArenaAllocator arena) {
        PhysicalType layout = parts.getFirst().layout();
        long totalRowCount = 0;
        boolean nullable = false;
        for (int p = 0; p < rowCounts.length; p++) {
            totalRowCount += rowCounts[p];
            nullable |= parts.get(p).mayHaveNulls();
        }
        int rowCount = checkRowCount(totalRowCount);
        long valuesAddress = arena.allocate(layout.getByteCount(rowCount));
        long validityAddress = nullable ? Bitmaps.allocate(rowCount, arena) : 0;
        for (int p = 0, rowOffset = 0; p < rowCounts.length; rowOffset += rowCounts[p++]) {
            Column.Flat part = parts.get(p);
            if (layout == PhysicalType.BIT) {
                Bitmaps.copy(part.valuesAddress(), 0, valuesAddress, rowOffset, rowCounts[p]);
            } else {
                Memory.copy(
                        part.valuesAddress(),
                        valuesAddress + layout.getByteCount(rowOffset),
                        layout.getByteCount(rowCounts[p]));
            }
            if (nullable) {
                Bitmaps.copy(part.validityAddress(), 0, validityAddress, rowOffset, rowCounts[p]);
            }
        }
        List<Column.Flat> children = parts.getFirst().children();
        if (layout == PhysicalType.STRUCT) {
            children = concatChildren(parts, rowCounts, arena);
        } else if (layout == PhysicalType.LIST) {
            children = concatElements(parts, rowCounts, valuesAddress, arena);
        }
        return new Column.Flat(layout, valuesAddress, validityAddress, children);
    }

    private static List<Column.Flat> concatChildren(List<Column.Flat> parts, int[] rowCounts, ArenaAllocator arena) {
        return IntStream.range(0, parts.getFirst().children().size())
                .mapToObj(c -> concat(
                        parts.stream().map(part -> part.children().get(c)).toList(), rowCounts, arena))
                .toList();
    }

    /** Concatenates the elements of list columns, and writes their new offsets and lengths to {@code rangesAddress}. */
    private static List<Column.Flat> concatElements(
            List<Column.Flat> parts, int[] rowCounts, long rangesAddress, ArenaAllocator arena) {
        List<Column.Flat> packed = new ArrayList<>();
        int[] elementCounts = new int[rowCounts.length];
        long elementOffset = 0;
        for (int p = 0, rowOffset = 0; p < rowCounts.length; rowOffset += rowCounts[p++]) {
            Column.Flat part = ListColumns.pack(parts.get(p), rowCounts[p], arena);
            for (int row = 0; row < rowCounts[p]; row++) {
                int offset = checkRowCount(elementOffset + ListColumns.getOffset(part.valuesAddress(), row));
                ListColumns.set(
                        rangesAddress, rowOffset + row, offset, ListColumns.getLength(part.valuesAddress(), row));
            }
            packed.add(part);
            elementCounts[p] = ListColumns.getMaxEndOffset(part.valuesAddress(), rowCounts[p]);
            elementOffset += elementCounts[p];
        }
        return concatChildren(packed, elementCounts, arena);
    }

    /**
     * Selects the rows at {@code count} indices from a column of {@code rowCount} rows. No value is copied, and the
     * result refers to {@code indicesAddress}.
     */
    public static Column select(Column column, int rowCount, long indicesAddress, int count, ArenaAllocator arena) {
        if (column instanceof Column.DictionaryEncoded encoded) {
            long codesAddress = SelectionVectors.allocate(count, arena);
            Gather.gatherValues(4, encoded.codesAddress(), indicesAddress, codesAddress, count);
            return new Column.DictionaryEncoded(encoded.dictionary(), codesAddress);
        }
        return column instanceof Column.Flat flat
                ? new Column.DictionaryEncoded(Dictionary.ofBatch(flat, rowCount), indicesAddress)
                : column;
    }
}
