package dev.sheaf.parquet.column;

import dev.sheaf.columnar.Column;
import dev.sheaf.columnar.Dictionary;
import dev.sheaf.columnar.SelectionVectors;
import dev.sheaf.columnar.memory.ArenaAllocator;
import dev.sheaf.columnar.memory.Memory;
import dev.sheaf.columnar.type.PhysicalType;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Decodes a non-repeated leaf. Only the pages that contain a selected row are read. */
record FlatDecoder(ColumnChunkPageReader pageReader) implements ColumnDecoder {
    /** Fewer strings than this are copied out of a page that ends within a batch, which is not worth retaining for them. */
    private static final int MIN_RETAINED_ROW_COUNT = 256;

    @Override
    public Column read(int firstRow, int rowCount, long selectionAddress, int selectedCount, ArenaAllocator arena)
            throws IOException {
        pageReader.seekToRow(firstRow + (selectionAddress == 0 ? 0 : Memory.getInt(selectionAddress, 0)));
        if (firstRow >= pageReader.getStartEntry() && firstRow + rowCount <= pageReader.getEndEntry()) {
            return pageReader.read(
                    firstRow - pageReader.getStartEntry(), rowCount, selectionAddress, selectedCount, arena);
        }
        List<Column> parts = new ArrayList<>();
        IntStream.Builder partRowCounts = IntStream.builder();
        for (int decodedCount = 0, retainedPageCount = 0; decodedCount < selectedCount; ) {
            int rowOffset = selectionAddress == 0 ? decodedCount : Memory.getInt(selectionAddress, decodedCount);
            pageReader.seekToRow(firstRow + rowOffset);
            int spanRowCount = Math.min(rowCount, pageReader.getEndEntry() - firstRow) - rowOffset;
            int partRowCount = selectionAddress == 0
                    ? spanRowCount
                    : SelectionVectors.countBelow(
                            selectionAddress + 4L * decodedCount,
                            selectedCount - decodedCount,
                            rowOffset + spanRowCount);
            long partSelectionAddress = partRowCount == spanRowCount
                    ? 0
                    : SelectionVectors.addOffset(selectionAddress + 4L * decodedCount, partRowCount, -rowOffset, arena);
            Column part = pageReader.read(
                    firstRow + rowOffset - pageReader.getStartEntry(),
                    spanRowCount,
                    partSelectionAddress,
                    partRowCount,
                    arena);
            decodedCount += partRowCount;
            if (decodedCount == selectedCount) {
                parts.add(part);
            } else if (partRowCount >= MIN_RETAINED_ROW_COUNT
                    && part instanceof Column.Flat flat
                    && flat.layout() == PhysicalType.STRING
                    && retainedPageCount < ColumnChunkPageReader.MAX_RETAINED_PAGE_COUNT
                    && pageReader.tryRetainPage()) {
                retainedPageCount++;
                parts.add(part);
            } else {
                parts.add(ColumnChunkPageReader.detach(part, partRowCount, arena));
            }
            partRowCounts.add(partRowCount);
        }
        return pageReader.concat(parts, partRowCounts.build().toArray(), arena);
    }

    @Override
    public void loadPage(int row) throws IOException {
        pageReader.seekToRow(row);
    }

    @Override
    public @Nullable Dictionary getCompleteDictionary() throws IOException {
        return pageReader.getCompleteDictionary();
    }
}
