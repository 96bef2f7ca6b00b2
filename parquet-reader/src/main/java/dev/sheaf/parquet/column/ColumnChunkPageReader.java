package dev.sheaf.parquet.column;

import dev.sheaf.columnar.Column;
import dev.sheaf.columnar.Columns;
import dev.sheaf.columnar.Dictionary;
import dev.sheaf.columnar.memory.Allocator;
import dev.sheaf.columnar.memory.ArenaAllocator;
import dev.sheaf.columnar.statistics.ScanMetrics;
import dev.sheaf.columnar.type.PhysicalType;
import dev.sheaf.filesystem.CorruptFileException;
import dev.sheaf.filesystem.RandomAccessInput;
import dev.sheaf.parquet.encoding.ByteCursor;
import dev.sheaf.parquet.encoding.PreviousPageValue;
import dev.sheaf.parquet.encoding.ValueDecoder;
import dev.sheaf.parquet.metadata.ColumnChunkMetadata;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.apache.parquet.format.Encoding;
import org.apache.parquet.format.PageHeader;
import org.apache.parquet.format.PageLocation;
import org.apache.parquet.format.PageType;
import org.jspecify.annotations.Nullable;

/** Iterates over the data pages of one column chunk, and holds its dictionary. */
final class ColumnChunkPageReader {
    private static final int MAX_PAGE_ENTRIES = 1 << 28;

    /** The number of pages that may precede the current one in a batch without their strings being copied. */
    static final int MAX_RETAINED_PAGE_COUNT = 2;

    /** The arenas of the read buffer, the latest pages and the dictionary. They are reused across chunks. */
    record ChunkArenas(ArenaAllocator window, List<ArenaAllocator> pages, ArenaAllocator dictionary) {
        ChunkArenas(Allocator allocator) {
            this(
                    allocator.region(),
                    List.of(allocator.region(), allocator.region(), allocator.region()),
                    allocator.region());
        }
    }

    private final RandomAccessInput file;
    private final ColumnChunkMetadata chunk;
    private final int slotLevel;
    private final ChunkArenas arenas;
    private final ScanMetrics metrics;
    private final PageReader pageReader;

    /** Not null if each page depends on the previous one, so that none can be skipped. */
    private final @Nullable PreviousPageValue previousValue;

    private @Nullable List<PageLocation> pageLocations;
    private PageReader.@Nullable RawPage dictionaryPage;
    private PageReader.@Nullable RawPage peekedPage;
    private @Nullable Dictionary dictionary;
    private int nullCode;
    private @Nullable DataPage page;
    /**
     * The number of data pages consumed. After a page-index skip in a repeated column, {@code startEntry} and
     * {@code endEntry} undercount their entries.
     */
    private int consumedPageCount;

    private int startEntry;
    private int endEntry;
    private long pageOffset;
    private int pageArenaIndex;

    /** @param slotLevel see {@link DataPage} */
    ColumnChunkPageReader(
            RandomAccessInput file,
            ColumnChunkMetadata chunk,
            int slotLevel,
            ChunkArenas arenas,
            ScanMetrics metrics,
            @Nullable ChunkPageCache cache) {
        this.file = file;
        this.chunk = chunk;
        this.slotLevel = slotLevel;
        this.arenas = arenas;
        this.metrics = metrics;
        pageReader = new PageReader(file, chunk, arenas.window, cache);
        previousValue = chunk.requiresSequentialRead() ? new PreviousPageValue() : null;
    }

    /** The first entry of the current page. */
    int getStartEntry() {
        return startEntry;
    }

    int getEndEntry() {
        return endEntry;
    }

    /** The next data page's header, without consuming it. */
    private PageReader.RawPage peekPage() throws IOException {
        while (peekedPage == null) {
            PageReader.RawPage nextPage = pageReader.next();
            if (nextPage.header().type == PageType.DICTIONARY_PAGE) {
                CorruptFileException.require(
                        dictionaryPage == null,
                        "column chunk has a second dictionary page at offset %d",
                        nextPage.offset());
                dictionaryPage = nextPage;
            } else if (nextPage.header().type != PageType.INDEX_PAGE) {
                peekedPage = nextPage;
            }
        }
        return peekedPage;
    }

    private PageReader.RawPage consumePage() throws IOException {
        PageReader.RawPage nextPage = peekPage();
        PageHeader header = nextPage.header();
        int entryCount = header.isSetData_page_header_v2()
                ? header.data_page_header_v2.num_values
                : header.data_page_header.num_values;
        CorruptFileException.require(
                entryCount >= 0
                        && entryCount <= Math.min(MAX_PAGE_ENTRIES, chunk.getColumnMetadata().num_values - endEntry),
                "page at offset %d has an invalid value count of %d",
                nextPage.offset(),
                entryCount);
        peekedPage = null;
        consumedPageCount++;
        startEntry = endEntry;
        endEntry += entryCount;
        return nextPage;
    }

    /** The page that contains {@code row}. The leaf must not be repeated. */
    DataPage seekToRow(int row) throws IOException {
        while (page == null || row >= endEntry) {
            PageReader.RawPage nextPage = consumePage();
            page = row < endEntry || previousValue != null ? loadPage(nextPage) : null;
            if (page == null) {
                metrics.add(ScanMetrics.ScanCounter.PAGES_SKIPPED, 1);
                endEntry = Math.max(endEntry, skipWithOffsetIndex(row));
            }
        }
        return page;
    }

    /** The next page, or null at the chunk's end. */
    @Nullable
    DataPage next() throws IOException {
        boolean hasMorePages = endEntry < chunk.getColumnMetadata().num_values
                && (pageLocations == null || pageLocations.isEmpty() || consumedPageCount < pageLocations.size());
        page = hasMorePages ? loadPage(consumePage()) : null;
        return page;
    }

    /**
     * Skips to the page that contains {@code row}, if the offset index shows that it is ahead. Returns its first row,
     * or -1.
     */
    int skipWithOffsetIndex(int row) throws IOException {
        if (previousValue != null) {
            return -1;
        }
        if (pageLocations == null) {
            pageLocations = chunk.readPageLocations(file);
        }
        int targetPageIndex = consumedPageCount - 1;
        while (targetPageIndex + 1 < pageLocations.size()
                && pageLocations.get(targetPageIndex + 1).first_row_index <= row) {
            targetPageIndex++;
        }
        if (targetPageIndex < consumedPageCount) {
            return -1;
        }
        if (targetPageIndex > consumedPageCount) {
            if (consumedPageCount == 0) {
                // The dictionary comes before the first page.
                peekPage();
            }
            peekedPage = null;
            pageReader.seek(pageLocations.get(targetPageIndex).offset);
            metrics.add(ScanMetrics.ScanCounter.PAGES_SKIPPED, targetPageIndex - consumedPageCount);
            consumedPageCount = targetPageIndex;
        }
        return (int) pageLocations.get(targetPageIndex).first_row_index;
    }

    /**
     * The dictionary is loaded first, because an uncompressed page stays in the read buffer, which loading the
     * dictionary would overwrite.
     */
    private DataPage loadPage(PageReader.RawPage rawPage) throws IOException {
        loadDictionary();
        ArenaAllocator pageArena = arenas.pages.get(pageArenaIndex);
        pageArena.reset();
        metrics.add(ScanMetrics.ScanCounter.PAGES_READ, 1);
        ByteCursor body = pageReader.readBody(rawPage, pageArena);
        pageOffset = rawPage.offset();
        DataPage dataPage;
        try {
            dataPage = new DataPage(
                    rawPage, body, endEntry - startEntry, chunk.leaf(), slotLevel, nullCode, previousValue, pageArena);
        } catch (CorruptFileException e) {
            throw PageReader.addPageOffset(e, pageOffset);
        }
        if (dataPage.isDictionaryEncoded() && (dataPage.hasNulls() || dictionary == null)) {
            addNullEntry();
        }
        return dataPage;
    }

    private void loadDictionary() throws IOException {
        if (dictionary == null && dictionaryPage != null) {
            arenas.dictionary.reset();
            metrics.add(ScanMetrics.ScanCounter.PAGES_READ, 1);
            nullCode = dictionaryPage.header().dictionary_page_header.num_values;
            CorruptFileException.require(
                    nullCode >= 0,
                    "dictionary page at offset %d has a negative value count of %d",
                    dictionaryPage.offset(),
                    nullCode);
            ByteCursor body = pageReader.readBody(dictionaryPage, arenas.dictionary);
            try {
                ValueDecoder decoder = chunk.leaf()
                        .mapping()
                        .createDecoder(Encoding.PLAIN.getValue(), body, nullCode, null, arenas.dictionary);
                dictionary = Dictionary.ofShared(decoder.read(nullCode, arenas.dictionary), nullCode);
            } catch (CorruptFileException e) {
                throw PageReader.addPageOffset(e, dictionaryPage.offset());
            }
        }
    }

    private void addNullEntry() {
        if (dictionary == null || dictionary.size() == nullCode) {
            Column.Flat nullEntry = Columns.createNulls(chunk.leaf().type(), 1, arenas.dictionary);
            List<Column.Flat> parts = List.of(dictionary == null ? nullEntry : dictionary.getEntries(), nullEntry);
            dictionary = Dictionary.ofShared(
                    Columns.concat(parts, new int[] {nullCode, 1}, arenas.dictionary), nullCode + 1);
        }
    }

    /**
     * The dictionary, with a null entry if needed, if it is known to contain every value of the chunk. Otherwise null.
     */
    @Nullable
    Dictionary getCompleteDictionary() throws IOException {
        if (consumedPageCount > 0 || !chunk.isFullyDictionaryEncoded()) {
            return null;
        }
        peekPage();
        loadDictionary();
        if (dictionary != null
                && chunk.fileMetadata()
                                .getStatistics(chunk.rowGroupIndex(), chunk.leaf())
                                .nullCount()
                        != 0) {
            addNullEntry();
        }
        return dictionary;
    }

    /** Like {@link DataPage#read} on the current page, but returns dictionary codes as a dictionary-encoded column. */
    Column read(int firstSlot, int slotCount, long selectionAddress, int selectedCount, ArenaAllocator arena) {
        DataPage currentPage = Objects.requireNonNull(page);
        Column.Flat values;
        try {
            values = currentPage.read(firstSlot, slotCount, selectionAddress, selectedCount, nullCode, arena);
        } catch (CorruptFileException e) {
            throw PageReader.addPageOffset(e, pageOffset);
        }
        return currentPage.isDictionaryEncoded()
                ? new Column.DictionaryEncoded(Objects.requireNonNull(dictionary), values.valuesAddress())
                : values;
    }

    /**
     * Concatenates parts from several pages. The result is dictionary-encoded unless the chunk has fallen back to PLAIN
     * pages.
     */
    Column concat(List<Column> parts, int[] rowCounts, ArenaAllocator arena) {
        if (parts.size() == 1) {
            return parts.getFirst();
        }
        boolean allEncoded = parts.stream().allMatch(Column.DictionaryEncoded.class::isInstance);
        List<Column.Flat> flatParts = new ArrayList<>();
        for (Column part : parts) {
            flatParts.add(
                    allEncoded
                            ? new Column.Flat(PhysicalType.I32, ((Column.DictionaryEncoded) part).codesAddress(), 0)
                            : Columns.flatten(part, rowCounts[flatParts.size()], arena));
        }
        Column.Flat concatenated = Columns.concat(flatParts, rowCounts, arena);
        return allEncoded
                ? new Column.DictionaryEncoded(Objects.requireNonNull(dictionary), concatenated.valuesAddress())
                : concatenated;
    }

    /**
     * Has the next page loaded into another arena, so that the values read from the current one stay valid until this
     * method has succeeded {@link #MAX_RETAINED_PAGE_COUNT} more times. Returns false if they are in the read buffer.
     */
    boolean tryRetainPage() {
        if (pageReader.isLastBodyInReadBuffer()) {
            return false;
        }
        pageArenaIndex = (pageArenaIndex + 1) % arenas.pages.size();
        return true;
    }

    /** Copies {@code part} if it refers to its page's memory, which the next page reuses. */
    static Column detach(Column part, int rowCount, ArenaAllocator arena) {
        return part instanceof Column.DictionaryEncoded ? part : Columns.copy(part, rowCount, arena);
    }
}
