package dev.sheaf.spark.plan;

import dev.sheaf.columnar.Batch;
import dev.sheaf.spark.convert.FallbackException;
import dev.sheaf.spark.convert.ScalaConverters;
import dev.sheaf.spark.execution.BlockChecksum;
import dev.sheaf.spark.execution.ColumnarToRowRdd;
import dev.sheaf.spark.execution.NodeMetrics;
import dev.sheaf.spark.execution.RangePartitioner;
import dev.sheaf.spark.execution.RoundRobinPartitioner;
import dev.sheaf.spark.execution.ShuffleBatchSerde;
import dev.sheaf.spark.execution.ShufflePartitioner;
import dev.sheaf.spark.expression.ExpressionTranslator;
import dev.sheaf.spark.shim.SparkShim;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.spark.PartitionIdPassthrough;
import org.apache.spark.ShuffleDependency;
import org.apache.spark.SparkContext;
import org.apache.spark.rdd.RDD;
import org.apache.spark.shuffle.ShuffleHandle;
import org.apache.spark.shuffle.ShuffleWriteProcessor;
import org.apache.spark.shuffle.sort.BypassMergeSortShuffleHandle;
import org.apache.spark.shuffle.sort.SerializedShuffleHandle;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.expressions.SortOrder;
import org.apache.spark.sql.catalyst.plans.physical.HashPartitioning;
import org.apache.spark.sql.catalyst.plans.physical.Partitioning;
import org.apache.spark.sql.catalyst.plans.physical.RangePartitioning;
import org.apache.spark.sql.catalyst.plans.physical.RoundRobinPartitioning;
import org.apache.spark.sql.catalyst.plans.physical.SinglePartition$;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.UnsafeRowSerializer;
import org.apache.spark.sql.execution.exchange.ENSURE_REQUIREMENTS$;
import org.apache.spark.sql.execution.exchange.ShuffleExchangeExec;
import org.apache.spark.sql.execution.metric.SQLMetric;
import org.apache.spark.sql.execution.metric.SQLMetrics;
import org.apache.spark.sql.execution.metric.SQLShuffleWriteMetricsReporter;
import org.apache.spark.sql.internal.SQLConf;
import org.apache.spark.sql.types.DataTypes;
import scala.Option;
import scala.Product2;
import scala.jdk.javaapi.CollectionConverters;

/** Shuffles columnar blocks. Each row is assigned to the same partition as by Spark's hash partitioning. */
final class ColumnarShuffle implements ShuffleWork {
    private final ShuffleExchangeExec node;
    private final SQLMetric rowCountMetric;

    private ColumnarShuffle(ShuffleExchangeExec node) {
        this.node = node;
        rowCountMetric = NodeMetrics.createRowCountMetric(node.sparkContext());
    }

    static SparkPlan of(ShuffleExchangeExec exchange) {
        return new SheafShuffle(
                exchange.outputPartitioning(),
                exchange.child(),
                exchange.shuffleOrigin(),
                exchange.advisoryPartitionSize(),
                false,
                ColumnarShuffle::new);
    }

    static SparkPlan createSinglePartitionShuffle(SparkPlan child) {
        return new SheafShuffle(
                SinglePartition$.MODULE$,
                child,
                ENSURE_REQUIREMENTS$.MODULE$,
                Option.empty(),
                false,
                ColumnarShuffle::new);
    }

    static void checkSupported(ShuffleExchangeExec exchange, ExpressionTranslator translator) {
        FallbackException.throwIf(SparkShim.isPipelined(exchange), "a pipelined shuffle");
        FallbackException.throwIf(!exchange.subqueries().isEmpty(), "a subquery in its partitioning");
        switch (exchange.outputPartitioning()) {
            case HashPartitioning hashPartitioning -> translator.translate(hashPartitioning.partitionIdExpression());
            case RangePartitioning rangePartitioning ->
                RangePartitioner.createSortKey(ScalaConverters.toList(rangePartitioning.ordering()), translator);
            case RoundRobinPartitioning _ -> {}
            case Partitioning other ->
                FallbackException.throwIf(
                        other.numPartitions() > 1, other.getClass().getSimpleName());
        }
    }

    @Override
    public long rows() {
        return rowCountMetric.value();
    }

    @Override
    public scala.collection.immutable.Map<String, SQLMetric> metrics() {
        SparkContext sparkContext = node.sparkContext();
        Map<String, SQLMetric> metrics = new HashMap<>(CollectionConverters.asJava(node.readMetrics()));
        metrics.putAll(
                CollectionConverters.asJava(SQLShuffleWriteMetricsReporter.createShuffleWriteMetrics(sparkContext)));
        metrics.put("dataSize", SQLMetrics.createSizeMetric(sparkContext, "data size", -1));
        metrics.put(NodeMetrics.OUTPUT_ROWS, rowCountMetric);
        return ScalaConverters.toScalaMap(metrics);
    }

    @Override
    public ShuffleDependency<Object, InternalRow, InternalRow> dependency() {
        RDD<Batch> batches = ColumnarToRowRdd.executeAsBatches(node.child());
        List<Attribute> columns = ScalaConverters.toList(node.output());
        ShufflePartitioner.PartitionFunction partitionFunction = createPartitionFunction(batches, columns);
        if (partitionFunction instanceof RoundRobinPartitioner && !columns.isEmpty()) {
            batches = RoundRobinPartitioner.prepareInput(
                    batches, columns, node.conf().sortBeforeRepartition());
        }
        int partitionCount = partitionFunction instanceof RangePartitioner rangePartitioner
                ? rangePartitioner.getPartitionCount()
                : node.outputPartitioning().numPartitions();
        return new BlockDependency(
                ShufflePartitioner.partitionBatches(
                        batches,
                        columns,
                        partitionFunction,
                        partitionCount,
                        rowCountMetric,
                        node.longMetric("dataSize")),
                partitionCount,
                ShuffleExchangeExec.createShuffleWriteProcessor(node.metrics()),
                node.conf());
    }

    /** A single input partition is sorted by one task, which avoids executing the input a second time for sampling. */
    private ShufflePartitioner.PartitionFunction createPartitionFunction(RDD<Batch> batches, List<Attribute> columns) {
        if (node.outputPartitioning() instanceof RangePartitioning rangePartitioning) {
            List<SortOrder> order = ScalaConverters.toList(rangePartitioning.ordering());
            return batches.getNumPartitions() <= 1 && node.shuffleOrigin() instanceof ENSURE_REQUIREMENTS$
                    ? new RangePartitioner(order, new byte[0][])
                    : RangePartitioner.of(
                            batches,
                            columns,
                            order,
                            rangePartitioning.numPartitions(),
                            node.conf().rangeExchangeSampleSizePerPartition());
        }
        if (node.outputPartitioning() instanceof RoundRobinPartitioning roundRobin && roundRobin.numPartitions() > 1) {
            return new RoundRobinPartitioner(roundRobin.numPartitions());
        }
        Expression partitionId = node.outputPartitioning() instanceof HashPartitioning hashPartitioning
                ? hashPartitioning.partitionIdExpression()
                : new Literal(0, DataTypes.IntegerType);
        return translator -> translator.translate(partitionId);
    }

    @Override
    public RDD<InternalRow> decoded(RDD<InternalRow> blocks) {
        List<Attribute> columns = ScalaConverters.toList(node.output());
        return new ColumnarToRowRdd(ShuffleBatchSerde.decodeBlocks(blocks, columns), columns);
    }

    /** A shuffle of blocks, with the checksums and retry flags that Spark sets on its row shuffle. */
    private static final class BlockDependency extends ShuffleDependency<Object, InternalRow, InternalRow> {
        private static final long serialVersionUID = 1L;

        BlockDependency(
                RDD<Product2<Object, InternalRow>> blocks,
                int partitionCount,
                ShuffleWriteProcessor writer,
                SQLConf sqlConf) {
            super(
                    blocks,
                    new PartitionIdPassthrough(partitionCount),
                    new UnsafeRowSerializer(0, null),
                    Option.empty(),
                    Option.empty(),
                    false,
                    writer,
                    BlockChecksum.createAll(
                            sqlConf.shuffleOrderIndependentChecksumEnabled()
                                            || sqlConf.shuffleChecksumMismatchFullRetryEnabled()
                                    ? partitionCount
                                    : 0),
                    sqlConf.shuffleChecksumMismatchFullRetryEnabled(),
                    SparkShim.isQueryLevelRollbackEnabled(sqlConf),
                    ScalaConverters.getClassTag(int.class),
                    ScalaConverters.getClassTag(InternalRow.class),
                    ScalaConverters.getClassTag(InternalRow.class));
        }

        /** Blocks are few, so sorting them costs less than a file for each partition. */
        @Override
        public ShuffleHandle shuffleHandle() {
            ShuffleHandle handle = super.shuffleHandle();
            return handle instanceof BypassMergeSortShuffleHandle<?, ?>
                            && partitioner().numPartitions() > 1
                    ? new SerializedShuffleHandle<>(shuffleId(), this)
                    : handle;
        }
    }
}
