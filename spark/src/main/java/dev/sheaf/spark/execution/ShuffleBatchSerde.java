package dev.sheaf.spark.execution;

import dev.sheaf.columnar.Batch;
import dev.sheaf.columnar.memory.Allocator;
import dev.sheaf.columnar.memory.ArenaAllocator;
import dev.sheaf.columnar.memory.GrowableBuffer;
import dev.sheaf.columnar.memory.Memory;
import dev.sheaf.columnar.type.Type;
import dev.sheaf.operators.Operator;
import dev.sheaf.operators.spill.BatchSerde;
import dev.sheaf.spark.convert.NullTerminatedIterator;
import dev.sheaf.spark.convert.ScalaConverters;
import dev.sheaf.spark.convert.SparkTypeConverter;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.apache.spark.rdd.RDD;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.apache.spark.sql.execution.metric.SQLMetric;
import org.apache.spark.unsafe.Platform;
import org.jspecify.annotations.Nullable;
import scala.collection.Iterator;
import scala.jdk.javaapi.CollectionConverters;

/**
 * Serializes batches between stages. Each batch is the payload of a zero-field {@code UnsafeRow} (a block), so Spark's
 * shuffles and broadcasts transfer it with their configured compression and encryption. The first 8 bytes are the
 * block's term of a {@link BlockChecksum}.
 */
public final class ShuffleBatchSerde {
    private final GrowableBuffer buffer;
    private final ArenaAllocator scratch;
    private final SQLMetric rowCountMetric;
    private final @Nullable SQLMetric sizeMetric;

    /** @param sizeMetric accumulates the in-memory size of the rows, in bytes */
    ShuffleBatchSerde(Allocator allocator, SQLMetric rowCountMetric, @Nullable SQLMetric sizeMetric) {
        buffer = new GrowableBuffer(allocator);
        scratch = allocator.region();
        this.rowCountMetric = rowCountMetric;
        this.sizeMetric = sizeMetric;
    }

    public static RDD<InternalRow> encodeBatches(RDD<Batch> batches, SQLMetric rowCountMetric) {
        return new MappedRdd<>(batches, InternalRow.class, (input, taskContext) -> {
            ShuffleBatchSerde serde = new ShuffleBatchSerde(taskContext.getAllocator(), rowCountMetric, null);
            return () -> input.hasNext() ? serde.encode(input.next(), false) : null;
        });
    }

    public static RDD<Batch> decodeBlocks(RDD<InternalRow> blocks, List<Attribute> columns) {
        return new MappedRdd<>(
                blocks,
                Batch.class,
                (input, taskContext) ->
                        createReader(input, SparkTypeConverter.of(columns), taskContext.getAllocator())::next);
    }

    /** Decodes {@code blocks} to rows on the driver. The iterator is valid until {@code allocator} is closed. */
    public static Iterator<InternalRow> decodeRows(InternalRow[] blocks, List<Attribute> columns, Allocator allocator) {
        Operator batches = createReader(
                CollectionConverters.asScala(Arrays.asList(blocks).iterator()),
                SparkTypeConverter.of(columns),
                allocator);
        NullTerminatedIterator<InternalRow> rows =
                new ColumnarToRowRdd.BatchRowIterator(ScalaConverters.<Batch>toScalaIterator(batches::next), columns);
        return ScalaConverters.<InternalRow>toScalaIterator(
                () -> rows.next() instanceof InternalRow row ? row.copy() : null);
    }

    /** @param computeChecksum whether to compute the checksum, which is otherwise 0 */
    InternalRow encode(Batch batch, boolean computeChecksum) {
        buffer.clear();
        scratch.reset();
        buffer.appendWord(computeChecksum ? BlockChecksum.sumRowHashes(batch, scratch) : 0, Long.BYTES);
        long decodedBytes = BatchSerde.encode(batch, buffer, scratch);
        rowCountMetric.add((long) batch.rowCount());
        if (sizeMetric != null) {
            // Spark interprets a size of 0 as an empty relation.
            sizeMetric.add(Math.max(decodedBytes, batch.rowCount()));
        }
        UnsafeRow block = new UnsafeRow(0);
        block.pointTo(Memory.toArray(buffer.getAddress(), Math.toIntExact(buffer.size())), (int) buffer.size());
        return block;
    }

    static long getChecksum(UnsafeRow block) {
        return Platform.getLong(block.getBaseObject(), block.getBaseOffset());
    }

    /** Decodes {@code blocks}, coalescing small ones into one batch. */
    static Operator createReader(Iterator<InternalRow> blocks, List<Type> types, Allocator allocator) {
        ArenaAllocator arena = allocator.region();
        return () -> {
            arena.reset();
            List<Batch> batches = new ArrayList<>();
            for (int rowCount = 0;
                    rowCount < Batch.DEFAULT_ROW_COUNT / 4 && blocks.hasNext();
                    rowCount += batches.getLast().rowCount()) {
                UnsafeRow block = (UnsafeRow) blocks.next();
                long blockAddress = arena.allocate(block.getSizeInBytes());
                block.writeToMemory(null, blockAddress);
                batches.add(BatchSerde.decode(
                        types, blockAddress + Long.BYTES, block.getSizeInBytes() - Long.BYTES, arena));
            }
            return batches.isEmpty() ? null : batches.size() == 1 ? batches.getFirst() : Batch.concat(batches, arena);
        };
    }
}
