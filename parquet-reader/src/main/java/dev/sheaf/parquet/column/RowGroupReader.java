package dev.sheaf.parquet.column;

import dev.sheaf.columnar.memory.Allocator;
import dev.sheaf.columnar.memory.ArenaAllocator;
import dev.sheaf.columnar.memory.BufferCache;
import dev.sheaf.columnar.statistics.ColumnStatistics;
import dev.sheaf.columnar.statistics.PruningStatistics;
import dev.sheaf.columnar.statistics.ScanMetrics;
import dev.sheaf.filesystem.CoalescingInput;
import dev.sheaf.filesystem.RandomAccessInput;
import dev.sheaf.parquet.metadata.ColumnChunkMetadata;
import dev.sheaf.parquet.metadata.FileColumn;
import dev.sheaf.parquet.metadata.ParquetField;
import dev.sheaf.parquet.metadata.ParquetMetadata;
import dev.sheaf.parquet.pruning.SplitBlockBloomFilter;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Reads a sequence of row groups on one thread. A file is opened lazily. */
public final class RowGroupReader implements AutoCloseable {
    private final Allocator allocator;
    private final ArenaAllocator coalescingArena;
    private final ArenaAllocator scratch;
    private final ScanMetrics metrics = new ScanMetrics();
    private final List<ColumnChunkPageReader.ChunkArenas> chunkArenas = new ArrayList<>();
    private @Nullable ParquetMetadata metadata;
    private @Nullable CoalescingInput input;
    private @Nullable RandomAccessInput prefetchedInput;
    private @Nullable List<ChunkPageCache> pinnedChunks;
    private int rowGroupIndex;
    private int openLeafCount;
    private List<FileColumn> unplannedColumns = List.of();

    public RowGroupReader(Allocator allocator) {
        this.allocator = allocator;
        coalescingArena = allocator.region();
        scratch = allocator.region();
    }

    public ScanMetrics getMetrics() {
        return metrics;
    }

    /**
     * Starts a row group, of which {@code columns} may be read. This invalidates the previous row group's column
     * readers.
     */
    public void start(ParquetMetadata nextMetadata, int nextRowGroupIndex, List<FileColumn> columns) {
        if (!nextMetadata.equals(metadata) || nextMetadata.getFile().isRemote()) {
            close();
        }
        unpinChunks();
        metadata = nextMetadata;
        rowGroupIndex = nextRowGroupIndex;
        openLeafCount = 0;
        unplannedColumns = columns;
    }

    /** Supplies the bytes of the current row group. The caller closes {@code prefetched}. */
    public void setPrefetchedInput(RandomAccessInput prefetched) {
        prefetchedInput = prefetched;
    }

    private RandomAccessInput openFile() throws IOException {
        ParquetMetadata current = Objects.requireNonNull(metadata);
        if (!current.getFile().isRemote()) {
            return current.getFile().open();
        }
        if (prefetchedInput != null) {
            return prefetchedInput;
        }
        return RemoteRowGroupInput.planOnDemand(current, rowGroupIndex, unplannedColumns, allocator);
    }

    private CoalescingInput getInput() throws IOException {
        if (input == null) {
            input = new CoalescingInput(
                    openFile(),
                    coalescingArena,
                    byteCount -> metrics.add(ScanMetrics.ScanCounter.BYTES_READ, byteCount));
        }
        return input;
    }

    private ColumnChunkMetadata getChunkMetadata(ParquetField.PrimitiveField leaf) {
        return new ColumnChunkMetadata(Objects.requireNonNull(metadata), rowGroupIndex, leaf);
    }

    public ColumnReader open(FileColumn column) {
        ParquetMetadata currentMetadata = Objects.requireNonNull(metadata);
        return currentMetadata.runWithErrorContext(column, () -> {
            CoalescingInput coalescingInput = getInput();
            if (!unplannedColumns.isEmpty() && !currentMetadata.getFile().isRemote()) {
                List<CoalescingInput.ByteRange> ranges = new ArrayList<>();
                unplannedColumns.forEach(unplannedColumn -> unplannedColumn
                        .parquetField()
                        .getLeaves()
                        .forEach(leaf -> ranges.add(getChunkMetadata(leaf).getByteRange())));
                coalescingInput.planReads(ranges);
                unplannedColumns = List.of();
            }
            NestedDecoder.LeafOpener opener = (leaf, slotLevel) -> new ColumnChunkPageReader(
                    coalescingInput, getChunkMetadata(leaf), slotLevel, acquireChunkArenas(), metrics, pinChunk(leaf));
            return new ColumnReader(
                    currentMetadata,
                    column,
                    column.parquetField() instanceof ParquetField.PrimitiveField leaf
                            ? new FlatDecoder(opener.open(leaf, DataPage.FLAT))
                            : new NestedDecoder(column.parquetField(), opener));
        });
    }

    /** Returns null without a page cache. A chunk stays pinned for as long as a batch may refer to its pages. */
    private @Nullable ChunkPageCache pinChunk(ParquetField.PrimitiveField leaf) {
        BufferCache cache = allocator.findCache();
        if (cache == null || !Objects.requireNonNull(metadata).getFile().identifiesContent()) {
            return null;
        }
        if (pinnedChunks == null) {
            allocator.child("the page cache").setCloseListener(this::unpinChunks);
            pinnedChunks = new ArrayList<>();
        }
        pinnedChunks.add(new ChunkPageCache(cache, getChunkMetadata(leaf)));
        return pinnedChunks.getLast();
    }

    private void unpinChunks() {
        while (pinnedChunks != null && !pinnedChunks.isEmpty()) {
            pinnedChunks.removeLast().unpin();
        }
    }

    private ColumnChunkPageReader.ChunkArenas acquireChunkArenas() {
        if (openLeafCount == chunkArenas.size()) {
            chunkArenas.add(new ColumnChunkPageReader.ChunkArenas(allocator));
        }
        return chunkArenas.get(openLeafCount++);
    }

    /** The statistics of {@code column} in the current row group. */
    public PruningStatistics getPruningStatistics(FileColumn column) {
        ParquetMetadata currentMetadata = Objects.requireNonNull(metadata);
        ColumnStatistics chunkStatistics = currentMetadata.getStatistics(rowGroupIndex, column.parquetField());
        if (!(column.parquetField() instanceof ParquetField.PrimitiveField leaf)) {
            return () -> chunkStatistics;
        }
        ColumnChunkMetadata chunk = getChunkMetadata(leaf);
        return new PruningStatistics() {
            @Override
            public ColumnStatistics getChunkStatistics() {
                return chunkStatistics;
            }

            @Override
            public boolean mayContain(Collection<Object> values) {
                return !chunk.hasBloomFilter()
                        || currentMetadata.runWithErrorContext(
                                column,
                                () -> !getInput().shouldReadIndex(chunk.getColumnMetadata().bloom_filter_offset)
                                        || SplitBlockBloomFilter.mayContain(getInput(), chunk, values));
            }

            @Override
            public List<ColumnStatistics> getPageStatistics() {
                scratch.reset();
                return chunk.hasPageBounds()
                        ? currentMetadata.runWithErrorContext(
                                column,
                                () -> !getInput()
                                                        .shouldReadIndex(chunk.getColumnIndexRange()
                                                                .start())
                                                || !getInput()
                                                        .shouldReadIndex(chunk.getOffsetIndexRange()
                                                                .start())
                                        ? List.of(chunkStatistics)
                                        : chunk.readPageStatistics(getInput(), scratch))
                        : List.of(chunkStatistics);
            }
        };
    }

    /** Closes the file. The reader can be started again. */
    @Override
    public void close() {
        try (RandomAccessInput _ = prefetchedInput == null ? input : null) {
            prefetchedInput = null;
            input = null;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
