package dev.sheaf.spark.plan;

import dev.sheaf.columnar.Batch;
import dev.sheaf.spark.convert.ScalaConverters;
import dev.sheaf.spark.execution.ColumnarToRowRdd;
import dev.sheaf.spark.execution.PlanRdd;
import dev.sheaf.spark.execution.TaskPlanNode;
import java.util.ArrayList;
import java.util.List;
import org.apache.spark.broadcast.Broadcast;
import org.apache.spark.rdd.RDD;
import org.apache.spark.rdd.SQLPartitioningAwareUnionRDD;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.plans.physical.UnknownPartitioning;
import org.apache.spark.sql.execution.FilterExec;
import org.apache.spark.sql.execution.LocalLimitExec;
import org.apache.spark.sql.execution.SortExec;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.TakeOrderedAndProjectExec;
import org.apache.spark.sql.execution.UnionExec;
import org.apache.spark.sql.execution.adaptive.AQEShuffleReadExec;
import org.apache.spark.sql.execution.adaptive.QueryStageExec;
import org.apache.spark.sql.execution.exchange.BroadcastExchangeExec;
import org.apache.spark.sql.execution.exchange.Exchange;
import org.apache.spark.sql.execution.exchange.ReusedExchangeExec;
import scala.collection.immutable.Seq;

/** Fuses adjacent Sheaf nodes into one plan per task. */
final class PlanFragmenter {
    private final List<RDD<?>> inputs = new ArrayList<>();

    private PlanFragmenter() {}

    static RDD<Batch> createRdd(SheafExec root) {
        if (root.getOriginal() instanceof UnionExec union) {
            Seq<RDD<Batch>> childRdds = ScalaConverters.toSeq(ScalaConverters.toList(union.children()).stream()
                    .map(ColumnarToRowRdd::executeAsBatches)
                    .filter(childRdd -> childRdd.getNumPartitions() > 0)
                    .toList());
            return union.outputPartitioning() instanceof UnknownPartitioning || childRdds.isEmpty()
                    ? root.sparkContext().union(childRdds, ScalaConverters.getClassTag(Batch.class))
                    : new SQLPartitioningAwareUnionRDD<>(
                            root.sparkContext(),
                            childRdds,
                            union.outputPartitioning().numPartitions(),
                            ScalaConverters.getClassTag(Batch.class));
        }
        PlanFragmenter fragmenter = new PlanFragmenter();
        return new PlanRdd(root.sparkContext(), fragmenter.createTaskNode(root, false), fragmenter.inputs);
    }

    /** @param hasParentFilter whether the parent of {@code node} is a Sheaf filter */
    private TaskPlanNode createTaskNode(SheafExec node, boolean hasParentFilter) {
        SparkPlan original = node.getOriginal();
        if (ScanSupport.isScan(original)) {
            inputs.add(ScanSupport.getInputRdd(original));
            return new TaskPlanNode.FileScanNode(
                    inputs.size() - 1,
                    ScanSupport.createScanSpec(original, inputs.getLast()),
                    hasParentFilter || node.getStream().isDefined()
                            ? List.of()
                            : ScanSupport.getSupportedFilters(original),
                    node.getNodeMetrics());
        }
        List<SparkPlan> children = ScalaConverters.toList(node.children());
        List<TaskPlanNode> inputNodes = new ArrayList<>();
        for (SparkPlan child : children) {
            inputNodes.add(
                    original instanceof TakeOrderedAndProjectExec topN
                            ? createRddInput(createPartialTopN(topN))
                            : createInputNode(child, original instanceof FilterExec));
        }
        SparkPlan detached = original.withNewChildren(ScalaConverters.toSeq(children.stream()
                .map(child -> new InputPlaceholderExec(child.output(), null))
                .toList()));
        return new TaskPlanNode.OperatorNode(
                ScalarSubqueryRewriter.inlineResults(detached, true), inputNodes, node.getNodeMetrics());
    }

    private TaskPlanNode createInputNode(SparkPlan child, boolean hasParentFilter) {
        // A stream's scan is a plan of its own, so that no filter is pushed into it and it counts every input row.
        if (child instanceof SheafExec sheafNode
                && !(sheafNode.getOriginal() instanceof UnionExec)
                && sheafNode.getStream().isEmpty()) {
            return sheafNode.executeQuery(() -> createTaskNode(sheafNode, hasParentFilter));
        }
        return unwrap(child) instanceof BroadcastExchangeExec exchange
                ? createBroadcastInput(child, exchange)
                : createRddInput(child);
    }

    /** Computes the top rows of each partition and shuffles them to a single partition. */
    private static SparkPlan createPartialTopN(TakeOrderedAndProjectExec topN) {
        SparkPlan sorted = new SheafExec(new LocalLimitExec(
                topN.limit(), new SheafExec(new SortExec(topN.sortOrder(), false, topN.child(), 0))));
        return topN.child().execute().getNumPartitions() == 1
                ? topN.child()
                : ColumnarShuffle.createSinglePartitionShuffle(sorted);
    }

    /** Returns the node below any query stage, reused exchange or shuffle read wrappers. */
    static SparkPlan unwrap(SparkPlan node) {
        return switch (node) {
            case QueryStageExec stage -> unwrap(stage.plan());
            case ReusedExchangeExec reused -> unwrap(reused.child());
            case AQEShuffleReadExec read -> unwrap(read.child());
            default -> node;
        };
    }

    /** Exchange reuse may have substituted a broadcast that was planned without Sheaf. */
    private static TaskPlanNode createBroadcastInput(SparkPlan node, BroadcastExchangeExec exchange) {
        BroadcastWork broadcast = exchange instanceof SheafBroadcast sheafBroadcast
                ? sheafBroadcast.work()
                : new ColumnarBroadcast(exchange);
        Broadcast<InternalRow[]> blocks = broadcast.carrier().executeBroadcast();
        return new TaskPlanNode.BroadcastInput(blocks, ScalaConverters.toList(node.output()), broadcast.rows());
    }

    private TaskPlanNode createRddInput(SparkPlan node) {
        RDD<Batch> batches = ColumnarToRowRdd.executeAsBatches(node);
        inputs.add(batches);
        return new TaskPlanNode.RddInput(
                inputs.size() - 1,
                ScalaConverters.toList(node.output()),
                estimateRowCount(node) / Math.max(batches.getNumPartitions(), 1));
    }

    /** The runtime row count of a materialized stage, or else Catalyst's estimate. */
    private static long estimateRowCount(SparkPlan node) {
        return switch (node) {
            case QueryStageExec stage
            when stage.isMaterialized()
                    && stage.getRuntimeStatistics().rowCount().isDefined() ->
                stage.getRuntimeStatistics().rowCount().get().longValue();
            case AQEShuffleReadExec read -> estimateRowCount(read.child());
            case ReusedExchangeExec reused -> estimateRowCount(reused.child());
            case SparkPlan _
            when node.logicalLink().isDefined() && !(node instanceof Exchange) ->
                (long) (node.logicalLink().get().stats().sizeInBytes().doubleValue()
                        / (8 + node.schema().defaultSize()));
            default ->
                ScalaConverters.toList(node.children()).stream()
                        .mapToLong(PlanFragmenter::estimateRowCount)
                        .max()
                        .orElse(Batch.DEFAULT_ROW_COUNT);
        };
    }
}
