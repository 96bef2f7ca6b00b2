package dev.sheaf.bench.engines;

import dev.sheaf.bench.suites.Suite;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.apache.parquet.ParquetReadOptions;
import org.apache.parquet.column.ColumnDescriptor;
import org.apache.parquet.column.ColumnReader;
import org.apache.parquet.column.impl.ColumnReadStoreImpl;
import org.apache.parquet.column.page.PageReadStore;
import org.apache.parquet.conf.PlainParquetConfiguration;
import org.apache.parquet.example.DummyRecordConverter;
import org.apache.parquet.hadoop.ParquetFileReader;
import org.apache.parquet.hadoop.metadata.CompressionCodecName;
import org.apache.parquet.hadoop.metadata.ParquetMetadata;
import org.apache.parquet.io.LocalInputFile;
import org.apache.parquet.schema.MessageType;
import org.jspecify.annotations.Nullable;

/**
 * Scans with parquet-java's column readers, without record assembly. Row groups are distributed across threads, and
 * footers are cached.
 */
final class ParquetJavaRunner implements QueryRunner {
    private final ExecutorService pool;
    private final int threadCount;
    private final Map<Path, ParquetMetadata> footers = new HashMap<>();
    private final ThreadLocal<ParquetReadOptions.Builder> options =
            ThreadLocal.withInitial(() -> ParquetReadOptions.builder(new PlainParquetConfiguration()));
    /** Prevents dead-code elimination of the decoded values. */
    volatile long checksum;

    ParquetJavaRunner(int threadCount) {
        this.threadCount = threadCount;
        pool = Executors.newFixedThreadPool(threadCount);
    }

    @Override
    public @Nullable List<List<@Nullable Object>> fetch(Suite.BenchmarkQuery query) throws IOException {
        Path path = Objects.requireNonNull(query.scannedFile());
        if (!footers.containsKey(path)) {
            try (ParquetFileReader file = ParquetFileReader.open(new LocalInputFile(path))) {
                footers.put(path, file.getFooter());
            }
        }
        ParquetMetadata footer = Objects.requireNonNull(footers.get(path));
        if (footer.getBlocks().getFirst().getColumns().getFirst().getCodec() == CompressionCodecName.BROTLI) {
            return null;
        }
        AtomicInteger nextRowGroup = new AtomicInteger();
        List<CompletableFuture<Long>> futures = Stream.generate(
                        () -> CompletableFuture.supplyAsync(() -> scanRowGroups(path, footer, nextRowGroup), pool))
                .limit(threadCount)
                .toList();
        return List.of(
                List.of(futures.stream().mapToLong(CompletableFuture::join).sum()));
    }

    private long scanRowGroups(Path path, ParquetMetadata footer, AtomicInteger nextRowGroup) {
        LocalInputFile input = new LocalInputFile(path);
        MessageType schema = footer.getFileMetaData().getSchema();
        long valueCount = 0;
        try (ParquetFileReader file =
                ParquetFileReader.open(input, footer, options.get().build(), input.newStream())) {
            for (int rowGroup = nextRowGroup.getAndIncrement();
                    rowGroup < footer.getBlocks().size();
                    rowGroup = nextRowGroup.getAndIncrement()) {
                try (PageReadStore pages = file.readRowGroup(rowGroup)) {
                    var store = new ColumnReadStoreImpl(
                            pages,
                            new DummyRecordConverter(schema).getRootConverter(),
                            schema,
                            footer.getFileMetaData().getCreatedBy());
                    for (ColumnDescriptor column : schema.getColumns()) {
                        valueCount += scanColumn(
                                store.getColumnReader(column),
                                column,
                                pages.getPageReader(column).getTotalValueCount());
                    }
                }
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return valueCount;
    }

    private long scanColumn(ColumnReader reader, ColumnDescriptor column, long entryCount) {
        var type = column.getPrimitiveType().getPrimitiveTypeName();
        int maxDefinitionLevel = column.getMaxDefinitionLevel();
        long valueCount = 0;
        long sum = 0;
        for (long entry = 0; entry < entryCount; entry++) {
            if (reader.getCurrentDefinitionLevel() == maxDefinitionLevel) {
                valueCount++;
                sum += switch (type) {
                    case BOOLEAN -> reader.getBoolean() ? 1 : 0;
                    case INT32 -> reader.getInteger();
                    case INT64 -> reader.getLong();
                    case FLOAT -> Float.floatToRawIntBits(reader.getFloat());
                    case DOUBLE -> Double.doubleToRawLongBits(reader.getDouble());
                    case BINARY, FIXED_LEN_BYTE_ARRAY, INT96 ->
                        reader.getBinary().length();
                };
            }
            reader.consume();
        }
        checksum = sum;
        return valueCount;
    }

    @Override
    public void close() {
        pool.close();
    }
}
