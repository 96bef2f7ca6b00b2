package dev.sheaf.spark.execution;

import dev.sheaf.columnar.Batch;
import dev.sheaf.columnar.Column;
import dev.sheaf.columnar.Columns;
import dev.sheaf.columnar.memory.Allocator;
import dev.sheaf.columnar.memory.ArenaAllocator;
import dev.sheaf.columnar.memory.Memory;
import dev.sheaf.expression.Expr;
import dev.sheaf.expression.Symbol;
import dev.sheaf.expression.eval.ExpressionExecutor;
import dev.sheaf.spark.convert.NullTerminatedIterator;
import dev.sheaf.spark.expression.ExpressionTranslator;
import dev.sheaf.spark.translate.TranslatedPlan;
import java.io.Serializable;
import java.util.List;
import org.apache.spark.rdd.RDD;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.execution.metric.SQLMetric;
import org.jspecify.annotations.Nullable;
import scala.Product2;
import scala.Tuple2;
import scala.collection.Iterator;

/**
 * Converts a map task's batches to (partition ID, block) pairs. A block is emitted when its partition's buffer is full.
 */
public final class ShufflePartitioner implements NullTerminatedIterator<Product2<Object, InternalRow>> {
    private static final long MAX_BUFFER_BYTES = 16 << 20;

    /** Creates the INTEGER expression that computes each row's partition ID. */
    public interface PartitionFunction extends Serializable {
        Expr createPartitionIdExpression(ExpressionTranslator translator);
    }

    private final Iterator<Batch> input;
    private final ExpressionExecutor routing;
    private final ArenaAllocator scratch;
    private final ShuffleBatchSerde serde;
    private final long maxBufferBytes;
    private final PartitionBuffers buffers;
    private final int partitionCount;

    /** Partitions with this index or higher remain to be flushed. */
    private int nextPartitionToFlush;

    private Batch batch = new Batch(0, List.of(), 0);
    private long partitionIdsAddress;
    private int position;

    private ShufflePartitioner(
            Iterator<Batch> input,
            TranslatedPlan inputPlan,
            PartitionFunction partitionFunction,
            int partitionCount,
            Allocator allocator,
            ShuffleBatchSerde serde) {
        this.input = input;
        this.partitionCount = partitionCount;
        this.serde = serde;
        nextPartitionToFlush = partitionCount;
        routing = new ExpressionExecutor(
                List.of(partitionFunction.createPartitionIdExpression(inputPlan.createTranslator())),
                inputPlan.symbols(),
                allocator);
        scratch = allocator.region();
        maxBufferBytes = Math.min(allocator.budget() / 8, MAX_BUFFER_BYTES);
        buffers = new PartitionBuffers(Symbol.getTypes(inputPlan.symbols()), partitionCount, maxBufferBytes, allocator);
    }

    public static RDD<Product2<Object, InternalRow>> partitionBatches(
            RDD<Batch> batches,
            List<Attribute> columns,
            PartitionFunction partitionFunction,
            int partitionCount,
            SQLMetric rowCountMetric,
            SQLMetric sizeMetric) {
        return new MappedRdd<Batch, Product2<Object, InternalRow>>(batches, Product2.class, (input, taskContext) -> {
            Allocator allocator = taskContext.getAllocator().spilling("a shuffle");
            ShuffleBatchSerde serde = new ShuffleBatchSerde(allocator, rowCountMetric, sizeMetric);
            return partitionCount == 1
                    ? () -> input.hasNext() ? new Tuple2<>(0, serde.encode(input.next(), true)) : null
                    : new ShufflePartitioner(
                            input,
                            TranslatedPlan.createEmpty(columns, ExpressionTranslator.TranslationListener.NONE),
                            partitionFunction,
                            partitionCount,
                            allocator,
                            serde);
        });
    }

    @Override
    public @Nullable Product2<Object, InternalRow> next() {
        while (true) {
            while (nextPartitionToFlush < partitionCount) {
                if (buffers.getRowCount(nextPartitionToFlush++) > 0) {
                    return encodePartition(nextPartitionToFlush - 1);
                }
            }
            if (position < batch.rowCount()) {
                position = buffers.add(batch, partitionIdsAddress, position);
                int lastPartition = Memory.getInt(partitionIdsAddress, position - 1);
                if (buffers.isFull(lastPartition)) {
                    return encodePartition(lastPartition);
                }
            } else if (buffers.getVariableBytes() <= maxBufferBytes && input.hasNext()) {
                loadBatch(input.next());
            } else if (buffers.isEmpty()) {
                return null;
            } else {
                nextPartitionToFlush = 0;
            }
        }
    }

    private void loadBatch(Batch inputBatch) {
        scratch.reset();
        int rowCount = inputBatch.rowCount();
        partitionIdsAddress = Columns.flatten(
                        routing.evaluate(inputBatch, scratch).getFirst(), rowCount, scratch)
                .valuesAddress();
        batch = inputBatch.withColumns(inputBatch.columns().stream()
                .<Column>map(column -> Columns.flatten(column, rowCount, scratch))
                .toList());
        position = 0;
    }

    private Product2<Object, InternalRow> encodePartition(int partition) {
        return new Tuple2<>(partition, serde.encode(buffers.drainPartition(partition), true));
    }
}
