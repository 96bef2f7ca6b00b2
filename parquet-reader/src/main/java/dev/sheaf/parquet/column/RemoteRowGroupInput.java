package dev.sheaf.parquet.column;

import dev.sheaf.columnar.memory.Allocator;
import dev.sheaf.columnar.memory.BufferCache;
import dev.sheaf.columnar.statistics.RowRanges;
import dev.sheaf.filesystem.CoalescingInput.ByteRange;
import dev.sheaf.filesystem.RandomAccessInput;
import dev.sheaf.filesystem.remote.PrefetchingInput;
import dev.sheaf.filesystem.remote.RangeCoalescer;
import dev.sheaf.filesystem.remote.RemoteInputFile;
import dev.sheaf.parquet.metadata.ColumnChunkMetadata;
import dev.sheaf.parquet.metadata.FileColumn;
import dev.sheaf.parquet.metadata.ParquetField;
import dev.sheaf.parquet.metadata.ParquetMetadata;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.parquet.format.PageLocation;

/**
 * The indexes and column chunks of one row group of a remote file. The pages that may be needed are fetched in coalesced
 * requests, unless they exceed the memory budget; then each chunk is streamed in blocks.
 */
public final class RemoteRowGroupInput implements RandomAccessInput {
    private static final long MAX_PREFETCHED_BYTES = 256 << 20;
    private static final int MIN_BLOCK_BYTES = 64 << 10;
    private static final int MAX_BLOCK_BYTES = 8 << 20;

    /** A streamed chunk holds the previous, the current and the next block. */
    private static final int BLOCKS_PER_CHUNK = 3;

    /** A reader parses the header of the page that follows the last one that it needs. */
    private static final int PAGE_HEADER_BYTES = 4 << 10;

    /** For the version, the footer, the indexes and the pages together. */
    private static final int MAX_LOOKUP_REQUEST_COUNT = 4;

    private static final int MAX_LOOKUP_GAP_BYTES = 16 << 20;

    /** When columns are requested. */
    public enum PrefetchMode {
        /** All of them, when the first is read. */
        ON_DEMAND,
        /** Those of filters at once, and the others on {@link #requestOutputColumns}. */
        FILTER_COLUMNS,
        ALL_COLUMNS,
        /** All at once, in the requests that are left of {@link #MAX_LOOKUP_REQUEST_COUNT}. */
        LOOKUP
    }

    private final ParquetMetadata metadata;
    private final RemoteInputFile file;
    private final Allocator allocator;
    private final PrefetchingInput input;
    private final List<ColumnChunkMetadata> filterChunks;
    private final List<ColumnChunkMetadata> outputChunks;
    private final Set<ColumnChunkMetadata> flatChunks = new HashSet<>();
    private List<ByteRange> deferredRanges = List.of();
    private boolean isStreamed;

    /**
     * @param filterColumns those that filters read, which are needed for every row
     * @param outputColumns the others, which are needed only if a row passes the filters
     */
    public RemoteRowGroupInput(
            ParquetMetadata metadata,
            int rowGroup,
            List<FileColumn> filterColumns,
            List<FileColumn> outputColumns,
            Allocator allocator) {
        this.metadata = metadata;
        this.allocator = allocator;
        file = (RemoteInputFile) metadata.getFile();
        filterChunks = collectChunks(rowGroup, filterColumns);
        outputChunks = collectChunks(rowGroup, outputColumns);
        outputChunks.removeAll(filterChunks);
        input = new PrefetchingInput(file, allocator);
    }

    /** For a scan without a prefetcher. */
    static RandomAccessInput planOnDemand(
            ParquetMetadata metadata, int rowGroup, List<FileColumn> columns, Allocator allocator) throws IOException {
        RemoteRowGroupInput input = new RemoteRowGroupInput(metadata, rowGroup, columns, List.of(), allocator);
        input.requestColumns(
                RowRanges.of(0, metadata.getRowCount(rowGroup)), PrefetchMode.ON_DEMAND, allocator.budget() / 8);
        return input;
    }

    private List<ColumnChunkMetadata> collectChunks(int rowGroup, List<FileColumn> columns) {
        Set<ColumnChunkMetadata> chunks = new LinkedHashSet<>();
        for (FileColumn column : columns) {
            for (ParquetField.PrimitiveField leaf : column.parquetField().getLeaves()) {
                ColumnChunkMetadata chunk = new ColumnChunkMetadata(metadata, rowGroup, leaf);
                chunks.add(chunk);
                if (column.parquetField() instanceof ParquetField.PrimitiveField && !chunk.requiresSequentialRead()) {
                    flatChunks.add(chunk);
                }
            }
        }
        return new ArrayList<>(chunks);
    }

    public long getFilterBytes() {
        return sumBytes(filterChunks);
    }

    public long getOutputBytes() {
        return sumBytes(outputChunks);
    }

    /** The size of the requests for all chunks, with the gaps between them. */
    public long getRequestBytes() {
        return ByteRange.sumLengths(RangeCoalescer.coalesce(
                getChunks().stream().map(ColumnChunkMetadata::getByteRange).toList()));
    }

    private static long sumBytes(List<ColumnChunkMetadata> chunks) {
        return chunks.stream()
                .mapToLong(chunk -> chunk.getByteRange().getLength())
                .sum();
    }

    /** Whether the caches hold every chunk, so that skipping saves no request. */
    public boolean isCached() throws IOException {
        for (ColumnChunkMetadata chunk : getChunks()) {
            if (!isCached(chunk)) {
                return false;
            }
        }
        return true;
    }

    private boolean isCached(ColumnChunkMetadata chunk) throws IOException {
        return input.isCached(chunk.getByteRange())
                || (allocator.findCache() instanceof BufferCache pageCache
                        && pageCache.contains(new ChunkPageCache.ChunkKey(
                                file, chunk.getByteRange().start())));
    }

    private List<ColumnChunkMetadata> getChunks() {
        return Stream.concat(filterChunks.stream(), outputChunks.stream()).toList();
    }

    /** The offset indexes, which locate the pages of the rows that column indexes select. */
    public List<ByteRange> getOffsetIndexRanges() {
        return flatChunks.stream().map(ColumnChunkMetadata::getOffsetIndexRange).toList();
    }

    /** Whether {@code ranges} arrived with the footer. */
    public boolean isInTail(List<ByteRange> ranges) {
        return ranges.stream().allMatch(range -> range.getLength() == 0 || range.start() >= file.getTailOffset());
    }

    public void requestIndexes(List<ByteRange> ranges, boolean isLookup) throws IOException {
        List<ByteRange> requests = RangeCoalescer.coalesce(ranges, isLookup ? 1 : Integer.MAX_VALUE);
        input.planBatch(ranges, isLookup && !fitsLookup(requests) ? RangeCoalescer.coalesce(ranges) : requests);
        startBatch(ranges);
    }

    /** Saving requests must not exhaust the memory, nor fetch the many columns of a wide table that are not selected. */
    private boolean fitsLookup(List<ByteRange> requests) {
        long maxBytes =
                Math.min(allocator.budget() / 2, 2 * (getFilterBytes() + getOutputBytes()) + MAX_LOOKUP_GAP_BYTES);
        return ByteRange.sumLengths(requests) <= maxBytes
                && requests.stream().allMatch(request -> request.getLength() < Integer.MAX_VALUE);
    }

    private void startBatch(List<ByteRange> ranges) throws IOException {
        for (ByteRange range : ranges) {
            if (range.getLength() > 0) {
                input.startBatch(range.start());
            }
        }
    }

    /**
     * Plans the pages of {@code rows}, or whole chunks unless their offset indexes were requested.
     *
     * @param budgetBytes the memory that one row group may take
     */
    public void requestColumns(RowRanges rows, PrefetchMode mode, long budgetBytes) throws IOException {
        List<ByteRange> ranges = planPages(filterChunks, rows);
        List<ByteRange> outputRanges = planPages(outputChunks, rows);
        List<ByteRange> allRanges =
                Stream.concat(ranges.stream(), outputRanges.stream()).toList();
        if (mode == PrefetchMode.LOOKUP) {
            List<ByteRange> requests =
                    RangeCoalescer.coalesce(allRanges, Math.max(1, MAX_LOOKUP_REQUEST_COUNT - file.getRequestCount()));
            if (fitsLookup(requests)) {
                input.planBatch(allRanges, requests);
                startBatch(allRanges);
                return;
            }
        }
        long limitBytes = Math.min(MAX_PREFETCHED_BYTES, budgetBytes);
        if (ByteRange.sumLengths(allRanges) > limitBytes) {
            isStreamed = true;
            int blockBytes = Math.clamp(
                    limitBytes / (BLOCKS_PER_CHUNK * (long) getChunks().size()), MIN_BLOCK_BYTES, MAX_BLOCK_BYTES);
            allRanges.forEach(range -> input.planSequence(range, blockBytes));
            return;
        }
        if (mode == PrefetchMode.FILTER_COLUMNS) {
            deferredRanges = outputRanges;
            input.planBatch(outputRanges, RangeCoalescer.coalesce(outputRanges));
        } else {
            ranges = allRanges;
        }
        input.planBatch(ranges, RangeCoalescer.coalesce(ranges));
        if (mode != PrefetchMode.ON_DEMAND) {
            startBatch(ranges);
        }
    }

    public boolean hasDeferredColumns() {
        return !deferredRanges.isEmpty();
    }

    public void requestOutputColumns() throws IOException {
        startBatch(deferredRanges);
    }

    /** Returns the ranges to request. A cached chunk is loaded alone, when it is read. */
    private List<ByteRange> planPages(List<ColumnChunkMetadata> chunks, RowRanges rows) throws IOException {
        List<ByteRange> ranges = new ArrayList<>();
        for (ColumnChunkMetadata chunk : chunks) {
            if (isCached(chunk)) {
                input.planSequence(chunk.getByteRange(), 2 * MAX_BLOCK_BYTES);
            } else {
                ranges.addAll(findPageRanges(chunk, rows));
            }
        }
        return ranges;
    }

    /** The dictionary, and the pages that contain any of {@code rows}. */
    private List<ByteRange> findPageRanges(ColumnChunkMetadata chunk, RowRanges rows) throws IOException {
        ByteRange whole = chunk.getByteRange();
        List<PageLocation> pages = flatChunks.contains(chunk) ? chunk.readPageLocations(this) : List.of();
        if (pages.isEmpty()) {
            return List.of(whole);
        }
        List<ByteRange> ranges = new ArrayList<>();
        addRange(ranges, whole.start(), pages.getFirst().offset, whole);
        int rangeIndex = 0;
        for (int index = 0; index < pages.size(); index++) {
            while (rangeIndex < rows.ranges().size()
                    && rows.ranges().get(rangeIndex).to() <= pages.get(index).first_row_index) {
                rangeIndex++;
            }
            boolean isLast = index == pages.size() - 1;
            if (rangeIndex < rows.ranges().size()
                    && (isLast || rows.ranges().get(rangeIndex).from() < pages.get(index + 1).first_row_index)) {
                addRange(ranges, pages.get(index).offset, isLast ? whole.end() : pages.get(index + 1).offset, whole);
            }
        }
        return List.copyOf(ranges);
    }

    /** Appends {@code [start, end)} and the header after it. Offsets from a damaged index are confined to {@code chunk}. */
    private static void addRange(List<ByteRange> ranges, long start, long end, ByteRange chunk) {
        long from = Math.clamp(start, chunk.start(), chunk.end());
        long to = Math.min(Math.clamp(end, from, chunk.end()) + PAGE_HEADER_BYTES, chunk.end());
        if (!ranges.isEmpty() && from <= ranges.getLast().end()) {
            ByteRange last = ranges.removeLast();
            ranges.add(new ByteRange(last.start(), Math.max(last.end(), to)));
        } else {
            ranges.add(new ByteRange(from, to));
        }
    }

    @Override
    public boolean shouldReadIndex(long offset) {
        return isStreamed || input.isPlanned(offset);
    }

    @Override
    public long getReadAheadLimit(long position) {
        return input.getReadAheadLimit(position);
    }

    @Override
    public void read(long position, ByteBuffer target) throws IOException {
        input.read(position, target);
    }

    @Override
    public long findAddress(long position, int byteCount) throws IOException {
        return input.findAddress(position, byteCount);
    }

    @Override
    public void close() {
        input.close();
    }
}
