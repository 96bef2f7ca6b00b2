package dev.sheaf.spark.execution;

import dev.sheaf.spark.convert.NullTerminatedIterator;
import dev.sheaf.spark.convert.ScalaConverters;
import java.io.Serializable;
import org.apache.spark.Partition;
import org.apache.spark.TaskContext;
import org.apache.spark.rdd.RDD;
import scala.collection.Iterator;

/** Applies a {@link PartitionMapper} to each partition of the parent RDD. */
class MappedRdd<T, U> extends RDD<U> {
    private static final long serialVersionUID = 1L;

    interface PartitionMapper<T, U> extends Serializable {

        NullTerminatedIterator<U> open(Iterator<T> input, SheafTaskContext taskContext);
    }

    private final PartitionMapper<T, U> mapper;

    MappedRdd(RDD<T> parent, Class<?> type, PartitionMapper<T, U> mapper) {
        super(parent, ScalaConverters.getClassTag(type));
        this.mapper = mapper;
    }

    RDD<T> getParentRdd() {
        return firstParent(ScalaConverters.<T>getClassTag(Object.class));
    }

    @Override
    public Partition[] getPartitions() {
        return getParentRdd().partitions();
    }

    @Override
    public Iterator<U> compute(Partition partition, TaskContext context) {
        SheafTaskContext taskContext = SheafTaskContext.of(context);
        return taskContext.<U>toSparkIterator(mapper.open(getParentRdd().iterator(partition, context), taskContext));
    }
}
