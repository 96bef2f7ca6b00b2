package dev.sheaf.spark.execution;

import dev.sheaf.columnar.Batch;
import dev.sheaf.operators.Operator;
import dev.sheaf.spark.convert.ScalaConverters;
import dev.sheaf.spark.expression.ImpureFunction;
import java.util.List;
import org.apache.spark.Partition;
import org.apache.spark.SparkContext;
import org.apache.spark.TaskContext;
import org.apache.spark.rdd.RDD;
import org.apache.spark.rdd.ZippedPartitionsBaseRDD;
import org.apache.spark.rdd.ZippedPartitionsPartition;
import scala.collection.Iterator;

/** Executes a Sheaf plan whose inputs are the partitions with the same index in each input RDD. */
public final class PlanRdd extends ZippedPartitionsBaseRDD<Batch> {
    private static final long serialVersionUID = 1L;

    private final TaskPlanNode root;

    public PlanRdd(SparkContext sparkContext, TaskPlanNode root, List<RDD<?>> inputs) {
        super(sparkContext, ScalaConverters.toSeq(inputs), false, ScalaConverters.getClassTag(Batch.class));
        this.root = root;
    }

    @Override
    public Iterator<Batch> compute(Partition partition, TaskContext context) {
        SheafTaskContext taskContext = SheafTaskContext.of(context);
        Operator plan = ScopedValue.where(ImpureFunction.PARTITION_INDEX, partition.index())
                .call(() -> new TaskPlan(
                        root,
                        ScalaConverters.toList(rdds()),
                        ScalaConverters.toList(((ZippedPartitionsPartition) partition).partitions()),
                        taskContext));
        taskContext.closeOnCompletion(plan);
        return taskContext.<Batch>toSparkIterator(plan::next);
    }
}
