package dev.sheaf.columnar.arrow;

import dev.sheaf.columnar.OwnedBatch;
import dev.sheaf.columnar.error.SheafException;
import dev.sheaf.columnar.logging.Slf4jFallback;
import dev.sheaf.columnar.memory.ResourceCleaner;
import dev.sheaf.columnar.type.Field;
import java.io.IOException;
import java.lang.ref.Cleaner;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;
import org.apache.arrow.memory.ArrowBuf;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.ForeignAllocation;
import org.apache.arrow.memory.RootAllocator;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.apache.arrow.vector.ipc.message.ArrowRecordBatch;
import org.apache.arrow.vector.types.pojo.Schema;
import org.jspecify.annotations.Nullable;

/**
 * A stream of batches as an {@link ArrowReader}. Values that already have Arrow's layout are exported without a copy,
 * and their batch is freed when the caller releases the last buffer. Other values are converted.
 */
public final class BatchArrowReader extends ArrowReader {
    private final List<Field> fields;
    private final Supplier<@Nullable OwnedBatch> source;
    private final Runnable onClose;

    private BatchArrowReader(
            List<Field> fields, BufferAllocator allocator, Supplier<@Nullable OwnedBatch> source, Runnable onClose) {
        super(allocator);
        this.fields = fields;
        this.source = source;
        this.onClose = onClose;
    }

    /** Throws an error that names the required JVM flags if they are missing. */
    public static BufferAllocator newAllocator() {
        Slf4jFallback.selectIfNoProvider();
        try {
            return new RootAllocator();
        } catch (LinkageError | RuntimeException e) {
            throw new SheafException(
                    SheafException.Code.UNSUPPORTED,
                    "Arrow needs the JVM flags --add-opens=java.base/java.nio=ALL-UNNAMED --sun-misc-unsafe-memory-access=allow",
                    e);
        }
    }

    /** @param source returns the next batch, or null at the end */
    public static ArrowReader create(
            List<Field> fields, BufferAllocator allocator, Supplier<@Nullable OwnedBatch> source, Runnable onClose) {
        return new BatchArrowReader(fields, allocator, source, onClose);
    }

    @Override
    protected Schema readSchema() {
        return ArrowTypes.toArrowSchema(fields);
    }

    @Override
    public boolean loadNextBatch() throws IOException {
        prepareLoadNextBatch();
        OwnedBatch ownedBatch = source.get();
        if (ownedBatch == null) {
            return false;
        }
        AtomicInteger referenceCount = new AtomicInteger(1);
        Runnable release = () -> {
            if (referenceCount.decrementAndGet() == 0) {
                ownedBatch.allocator().close();
            }
        };
        List<ArrowBuf> buffers = new ArrayList<>();
        try {
            ArrowBatchExporter exporter = ArrowBatchExporter.of(
                    fields, ownedBatch.batch(), ownedBatch.allocator().region());
            exporter.buffers().forEach(range -> buffers.add(wrapBuffer(range, referenceCount, release)));
            loadRecordBatch(new ArrowRecordBatch(ownedBatch.batch().rowCount(), exporter.nodes(), buffers));
        } finally {
            buffers.forEach(ArrowBuf::close);
            release.run();
        }
        return true;
    }

    private ArrowBuf wrapBuffer(ArrowBatchExporter.BufferRange range, AtomicInteger referenceCount, Runnable release) {
        if (range.byteCount() == 0) {
            return allocator.getEmpty();
        }
        referenceCount.incrementAndGet();
        BatchAllocation allocation = new BatchAllocation(range.byteCount(), range.address(), release);
        try {
            return allocator.wrapForeignAllocation(allocation).writerIndex(range.byteCount());
        } catch (RuntimeException e) {
            allocation.release0();
            throw e;
        }
    }

    /** One buffer of a batch. It runs {@code release} once: when Arrow releases it, or when it becomes unreachable. */
    private static final class BatchAllocation extends ForeignAllocation {
        private final Cleaner.Cleanable cleanable;

        BatchAllocation(long byteCount, long address, Runnable release) {
            super(byteCount, address);
            cleanable = ResourceCleaner.register(this, release);
        }

        @Override
        protected void release0() {
            cleanable.clean();
        }
    }

    @Override
    public long bytesRead() {
        return 0;
    }

    @Override
    protected void closeReadSource() {
        onClose.run();
    }
}
