package dev.sheaf.spark.plan;

import dev.sheaf.columnar.memory.Allocator;
import dev.sheaf.columnar.memory.MemoryPool;
import dev.sheaf.spark.convert.ScalaConverters;
import dev.sheaf.spark.execution.ColumnarToRowRdd;
import dev.sheaf.spark.execution.NodeMetrics;
import dev.sheaf.spark.execution.ShuffleBatchSerde;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.spark.broadcast.Broadcast;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.plans.physical.IdentityBroadcastMode$;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.exchange.BroadcastExchangeExec;
import org.apache.spark.sql.execution.metric.SQLMetric;
import org.jspecify.annotations.Nullable;
import scala.Option;
import scala.jdk.javaapi.CollectionConverters;

/**
 * Broadcasts columnar blocks, from which each task builds its own hash table. If a Spark node also consumes the
 * broadcast, as dynamic partition pruning does, Spark's relation is built from the same blocks.
 */
final class ColumnarBroadcast implements BroadcastWork {
    private final BroadcastExchangeExec node;
    private final SQLMetric rowCountMetric;
    private final BroadcastExchangeExec blockExchange;
    private @Nullable Broadcast<?> relation;

    ColumnarBroadcast(BroadcastExchangeExec node) {
        this.node = node;
        SQLMetric metric = NodeMetrics.createRowCountMetric(node.sparkContext());
        rowCountMetric = metric;
        blockExchange = new BroadcastExchangeExec(
                IdentityBroadcastMode$.MODULE$,
                new InputPlaceholderExec(
                        ScalaConverters.toSeq(List.of()),
                        () -> ShuffleBatchSerde.encodeBatches(
                                ColumnarToRowRdd.executeAsBatches(node.child()), metric)));
    }

    static SparkPlan of(BroadcastExchangeExec exchange) {
        return new SheafBroadcast(exchange.mode(), exchange.child(), ColumnarBroadcast::new);
    }

    /**
     * The Spark exchange that broadcasts the blocks as rows. It handles threads, timeouts, size limits and
     * cancellation.
     */
    @Override
    public BroadcastExchangeExec carrier() {
        return blockExchange;
    }

    @Override
    public long rows() {
        return rowCountMetric.value();
    }

    @Override
    public synchronized Broadcast<?> relation() {
        if (relation == null) {
            InternalRow[] blocks =
                    blockExchange.<InternalRow[]>executeBroadcast().value();
            try (Allocator allocator = MemoryPool.createScratchAllocator()) {
                relation = node.sparkContext()
                        .broadcast(
                                node.mode()
                                        .transform(
                                                ShuffleBatchSerde.decodeRows(
                                                        blocks, ScalaConverters.toList(node.output()), allocator),
                                                Option.apply(rows())),
                                ScalaConverters.getClassTag(Object.class));
            }
        }
        return relation;
    }

    @Override
    public scala.collection.immutable.Map<String, SQLMetric> metrics() {
        Map<String, SQLMetric> metrics = new HashMap<>(CollectionConverters.asJava(blockExchange.metrics()));
        metrics.put(NodeMetrics.OUTPUT_ROWS, rowCountMetric);
        return ScalaConverters.toScalaMap(metrics);
    }
}
