package dev.sheaf.parquet.column;

import dev.sheaf.columnar.Bitmaps;
import dev.sheaf.columnar.Column;
import dev.sheaf.columnar.Columns;
import dev.sheaf.columnar.memory.ArenaAllocator;
import dev.sheaf.columnar.memory.Memory;
import dev.sheaf.columnar.type.PhysicalType;
import dev.sheaf.filesystem.CorruptFileException;
import dev.sheaf.parquet.encoding.LevelDecoder;
import dev.sheaf.parquet.metadata.ParquetField;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.ToLongFunction;
import org.jspecify.annotations.Nullable;

/** Reads complete rows of one leaf of a nested column, with their levels. A row may span pages. */
final class NestedLeafReader {
    /** The entries of a row range: one byte of each level per entry, and a value per slot. */
    record LeafEntries(
            int entryCount, long definitionsAddress, long repetitionsAddress, Column values, int slotCount) {}

    private final ColumnChunkPageReader pageReader;
    private final ParquetField.PrimitiveField leaf;
    private final int slotLevel;
    private @Nullable DataPage page;
    /** The next row, and its first entry and slot in the page. */
    private int nextRow;

    private int entryIndex;
    private int slotIndex;

    NestedLeafReader(ColumnChunkPageReader pageReader, ParquetField.PrimitiveField leaf, int slotLevel) {
        this.pageReader = pageReader;
        this.leaf = leaf;
        this.slotLevel = slotLevel;
    }

    LeafEntries read(int firstRow, int rowCount, ArenaAllocator arena) throws IOException {
        if (firstRow > nextRow) {
            skipTo(firstRow, arena);
        }
        List<LeafEntries> parts = new ArrayList<>();
        advance(rowCount, parts, arena);
        if (parts.size() == 1) {
            return parts.getFirst();
        }
        int[] entryCounts = parts.stream().mapToInt(LeafEntries::entryCount).toArray();
        int[] slotCounts = parts.stream().mapToInt(LeafEntries::slotCount).toArray();
        return new LeafEntries(
                Columns.checkRowCount(Arrays.stream(entryCounts).asLongStream().sum()),
                concatLevels(parts, LeafEntries::definitionsAddress, entryCounts, arena),
                concatLevels(parts, LeafEntries::repetitionsAddress, entryCounts, arena),
                pageReader.concat(parts.stream().map(LeafEntries::values).toList(), slotCounts, arena),
                Arrays.stream(slotCounts).sum());
    }

    private static long concatLevels(
            List<LeafEntries> parts,
            ToLongFunction<LeafEntries> levelsGetter,
            int[] entryCounts,
            ArenaAllocator arena) {
        return Columns.concat(
                        parts.stream()
                                .map(part -> new Column.Flat(PhysicalType.I8, levelsGetter.applyAsLong(part), 0))
                                .toList(),
                        entryCounts,
                        arena)
                .valuesAddress();
    }

    private void skipTo(int firstRow, ArenaAllocator arena) throws IOException {
        if (leaf.repetitionLevel() == 0) {
            page = pageReader.seekToRow(firstRow);
            entryIndex = firstRow - pageReader.getStartEntry();
            slotIndex = entryIndex;
            nextRow = firstRow;
            return;
        }
        int pageFirstRow = pageReader.skipWithOffsetIndex(firstRow);
        if (pageFirstRow >= 0) {
            page = null;
            nextRow = pageFirstRow;
        }
        advance(firstRow - nextRow, null, arena);
    }

    /** Advances by {@code rowCount} rows. If {@code parts} is not null, adds their entries in each page to it. */
    private void advance(int rowCount, @Nullable List<LeafEntries> parts, ArenaAllocator arena) throws IOException {
        int remainingRows = rowCount;
        while (true) {
            if (page == null || entryIndex == page.getEntryCount()) {
                if (remainingRows == 0 && leaf.repetitionLevel() == 0) {
                    break;
                }
                if (parts != null && !parts.isEmpty()) {
                    parts.add(detach(parts.removeLast(), arena));
                }
                page = pageReader.next();
                entryIndex = 0;
                slotIndex = 0;
                if (page == null) {
                    break;
                }
            }
            long repetitionsAddress = page.getRepetitionsAddress() + entryIndex;
            int remainingEntries = page.getEntryCount() - entryIndex;
            long packedCounts = leaf.repetitionLevel() == 0
                    ? Math.min(remainingRows, remainingEntries) * 0x1_0000_0001L
                    : countRowEntries(repetitionsAddress, remainingEntries, remainingRows);
            int entryCount = (int) packedCounts;
            remainingRows -= (int) (packedCounts >>> 32);
            long definitionsAddress = page.getDefinitionsAddress() + entryIndex;
            int slotCount = slotLevel == 0
                    ? entryCount
                    : Bitmaps.countSetBits(
                            LevelDecoder.selectAtLeast(definitionsAddress, slotLevel, entryCount, arena), entryCount);
            if (parts != null && entryCount > 0) {
                parts.add(new LeafEntries(
                        entryCount,
                        definitionsAddress,
                        repetitionsAddress,
                        pageReader.read(slotIndex, slotCount, 0, slotCount, arena),
                        slotCount));
            }
            entryIndex += entryCount;
            slotIndex += slotCount;
            if (entryCount < remainingEntries) {
                break;
            }
        }
        CorruptFileException.require(
                remainingRows == 0, "it has fewer rows than its row group: at least %d are missing", remainingRows);
        nextRow += rowCount;
    }

    /**
     * Returns the entry count of the next {@code rowCount} rows in the low 32 bits, and the number of rows that start
     * in those entries in the high 32 bits.
     */
    private static long countRowEntries(long repetitionsAddress, int entryCount, int rowCount) {
        int consumedEntries = 0;
        int startedRows = 0;
        for (; consumedEntries + 8 <= entryCount && startedRows + 8 <= rowCount; consumedEntries += 8) {
            startedRows += LevelDecoder.countZeroLevels(Memory.readLong(repetitionsAddress, consumedEntries));
        }
        for (;
                consumedEntries < entryCount
                        && (Memory.getByte(repetitionsAddress, consumedEntries) != 0 || startedRows < rowCount);
                consumedEntries++) {
            startedRows += Memory.getByte(repetitionsAddress, consumedEntries) == 0 ? 1 : 0;
        }
        return (long) startedRows << 32 | consumedEntries;
    }

    private static LeafEntries detach(LeafEntries part, ArenaAllocator arena) {
        int[] entryCounts = {part.entryCount};
        return new LeafEntries(
                part.entryCount,
                concatLevels(List.of(part), LeafEntries::definitionsAddress, entryCounts, arena),
                concatLevels(List.of(part), LeafEntries::repetitionsAddress, entryCounts, arena),
                ColumnChunkPageReader.detach(part.values, part.slotCount, arena),
                part.slotCount);
    }
}
