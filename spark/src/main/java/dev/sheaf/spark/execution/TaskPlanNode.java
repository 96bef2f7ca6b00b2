package dev.sheaf.spark.execution;

import dev.sheaf.spark.translate.OperatorTranslators;
import java.io.Serializable;
import java.util.List;
import org.apache.spark.broadcast.Broadcast;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.execution.SparkPlan;

/** A node of one task's plan, serialized to the executor. It has no references to upstream stages. */
@SuppressWarnings("serial") // The lists are all serializable.
public sealed interface TaskPlanNode extends Serializable {
    /** One of the operators that {@link OperatorTranslators} translates. */
    record OperatorNode(SparkPlan node, List<TaskPlanNode> inputs, NodeMetrics metrics) implements TaskPlanNode {}

    /** The task's partition of an RDD of batches. */
    record RddInput(int rddIndex, List<Attribute> columns, long estimatedRowCount) implements TaskPlanNode {}

    /** All the blocks of a broadcast. */
    record BroadcastInput(Broadcast<InternalRow[]> blocks, List<Attribute> columns, long estimatedRowCount)
            implements TaskPlanNode {}

    /**
     * The files in the task's partition of Spark's file scan.
     *
     * @param filters predicates that may be used for pruning; a parent node applies them regardless
     */
    record FileScanNode(int rddIndex, TaskScanSpec scanSpec, List<Expression> filters, NodeMetrics metrics)
            implements TaskPlanNode {}
}
