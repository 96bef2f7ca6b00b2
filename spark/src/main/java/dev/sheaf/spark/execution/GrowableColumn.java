package dev.sheaf.spark.execution;

import dev.sheaf.columnar.Bitmaps;
import dev.sheaf.columnar.Column;
import dev.sheaf.columnar.Columns;
import dev.sheaf.columnar.ListColumns;
import dev.sheaf.columnar.StringViews;
import dev.sheaf.columnar.memory.Allocator;
import dev.sheaf.columnar.memory.ArenaAllocator;
import dev.sheaf.columnar.memory.Buffer;
import dev.sheaf.columnar.memory.Memory;
import dev.sheaf.columnar.type.PhysicalType;
import dev.sheaf.columnar.type.Type;
import java.util.List;

/** An append-only column of any type, whose buffers are reused after {@link #clear}. */
final class GrowableColumn {
    private final PhysicalType layout;
    private final List<GrowableColumn> children;
    private Buffer values;
    private Buffer validity;
    private boolean hasNulls;
    private int rowCount;

    GrowableColumn(Type type, Allocator allocator) {
        layout = type.layout();
        children = type.children().stream()
                .map(child -> new GrowableColumn(child, allocator))
                .toList();
        values = allocator.allocate(0);
        validity = allocator.allocate(0);
    }

    int getRowCount() {
        return rowCount;
    }

    void clear() {
        rowCount = 0;
        hasNulls = false;
        children.forEach(GrowableColumn::clear);
    }

    /** Copies {@code count} rows, with their string data in {@code stringArena}, and returns their size in bytes. */
    long append(Column.Flat column, int count, ArenaAllocator stringArena, ArenaAllocator scratch) {
        Column.Flat source = layout == PhysicalType.LIST ? ListColumns.pack(column, count, scratch) : column;
        int firstRow = rowCount;
        rowCount = Columns.checkRowCount((long) firstRow + count);
        values = values.ensureCapacity(layout.getByteCount(rowCount), layout.getByteCount(firstRow));
        validity = validity.ensureCapacity(
                PhysicalType.BIT.getByteCount(rowCount), PhysicalType.BIT.getByteCount(firstRow));
        hasNulls |= source.mayHaveNulls();
        Bitmaps.copy(source.validityAddress(), 0, validity.getAddress(), firstRow, count);
        long byteCount = layout.getByteCount(count);
        long targetAddress = values.getAddress() + layout.getByteCount(firstRow);
        if (layout == PhysicalType.BIT) {
            Bitmaps.copy(source.valuesAddress(), 0, values.getAddress(), firstRow, count);
        } else if (layout == PhysicalType.LIST) {
            rebaseRanges(source.valuesAddress(), targetAddress, count, children.getFirst().rowCount);
        } else {
            Memory.copy(source.valuesAddress(), targetAddress, byteCount);
        }
        if (layout == PhysicalType.STRING) {
            byteCount += StringViews.getTotalLength(targetAddress, count);
            for (int row = 0; row < count; row++) {
                StringViews.retain(targetAddress, row, stringArena);
            }
        }
        int childCount =
                layout == PhysicalType.LIST ? ListColumns.getMaxEndOffset(source.valuesAddress(), count) : count;
        for (int c = 0; c < children.size(); c++) {
            byteCount += children.get(c).append(source.children().get(c), childCount, stringArena, scratch);
        }
        return byteCount;
    }

    private static void rebaseRanges(long sourceAddress, long targetAddress, int count, int firstElement) {
        for (int row = 0; row < count; row++) {
            ListColumns.set(
                    targetAddress,
                    row,
                    firstElement + ListColumns.getOffset(sourceAddress, row),
                    ListColumns.getLength(sourceAddress, row));
        }
    }

    /** The rows appended so far. The result is valid until the next call of {@link #append}. */
    Column.Flat toColumn() {
        return new Column.Flat(
                layout,
                values.getAddress(),
                hasNulls ? validity.getAddress() : 0,
                children.stream().map(GrowableColumn::toColumn).toList());
    }
}
