package dev.sheaf.parquet;

import dev.sheaf.columnar.Batch;
import dev.sheaf.columnar.OwnedBatch;
import dev.sheaf.columnar.error.SheafException;
import dev.sheaf.columnar.jit.SimdSupport;
import dev.sheaf.columnar.memory.Allocator;
import dev.sheaf.columnar.memory.MemoryPool;
import dev.sheaf.columnar.statistics.PruningPredicate;
import dev.sheaf.columnar.statistics.PruningStatistics;
import dev.sheaf.parquet.metadata.FileColumn;
import dev.sheaf.parquet.metadata.ParquetMetadata;
import dev.sheaf.parquet.scan.RowGroupPrefetcher;
import dev.sheaf.parquet.scan.RowGroupScanner;
import dev.sheaf.parquet.scan.ScanContext;
import dev.sheaf.parquet.scan.ScanFilter;
import dev.sheaf.parquet.scan.ScanMorsel;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One pass of a {@link ParquetReader} over its file's row groups. */
final class ParquetBatchReader implements ScanContext, AutoCloseable {
    private final ParquetMetadata metadata;
    private final List<FileColumn> scanColumns;
    private final List<ScanFilter<FileColumn>> filters;
    private final MemoryPool pool = new MemoryPool();
    private final Allocator allocator = pool.createAllocator("Parquet reader");
    private final RowGroupScanner<FileColumn> scanner;
    private final RowGroupPrefetcher.@Nullable PrefetchCursor<FileColumn> prefetchCursor;
    private int nextRowGroup;
    private boolean closed;

    ParquetBatchReader(
            ParquetMetadata metadata, List<FileColumn> outputColumns, PruningPredicate<FileColumn> predicate) {
        SimdSupport.startQuery();
        this.metadata = metadata;
        ComparisonScanFilter filter = new ComparisonScanFilter(predicate);
        filters = List.of(filter);
        scanColumns = Stream.concat(filter.getColumns().stream(), outputColumns.stream())
                .distinct()
                .toList();
        int[] outputColumnIndexes =
                outputColumns.stream().mapToInt(scanColumns::indexOf).toArray();
        scanner = new RowGroupScanner<>(scanColumns.size(), outputColumnIndexes, true, this, allocator);
        prefetchCursor = metadata.getFile().isRemote()
                ? new RowGroupPrefetcher(metadata.getRowGroupCount(), 1, allocator)
                .new PrefetchCursor<>(
                        scanner,
                        this::createMorsel,
                        this::getStatistics,
                        morsel -> column -> () -> metadata.getStatistics(morsel.rowGroup(), column.parquetField()))
                : null;
    }

    private ScanMorsel createMorsel(int rowGroup) {
        return ScanMorsel.of(metadata, rowGroup, scanColumns);
    }

    private PruningStatistics getStatistics(FileColumn column) {
        return scanner.getPruningStatistics(scanColumns.indexOf(column));
    }

    /** The next batch, which owns its memory, or null at the end. */
    synchronized @Nullable OwnedBatch readOwnedBatch() {
        if (closed) {
            throw new SheafException(SheafException.Code.CLOSED, "the reader is closed");
        }
        Batch batch = scanner.next();
        while (batch == null && nextRowGroup < metadata.getRowGroupCount()) {
            int rowGroup = nextRowGroup++;
            if (metadata.getRowCount(rowGroup) > 0
                    && (prefetchCursor == null
                            ? scanner.start(createMorsel(rowGroup), filters, this::getStatistics)
                            : prefetchCursor.start(rowGroup, filters))) {
                batch = scanner.next();
            }
        }
        if (batch == null) {
            return null;
        }
        Allocator batchAllocator = allocator.child("batch");
        return new OwnedBatch(batch.copy(batchAllocator.region()), batchAllocator.detach());
    }

    @Override
    public synchronized void close() {
        closed = true;
        try (pool;
                allocator) {
            scanner.close();
        }
    }
}
