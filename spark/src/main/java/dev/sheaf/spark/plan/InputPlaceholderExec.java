package dev.sheaf.spark.plan;

import dev.sheaf.spark.convert.ScalaConverters;
import java.util.List;
import java.util.Objects;
import java.util.function.Supplier;
import org.apache.spark.rdd.RDD;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.execution.SparkPlan;
import org.jspecify.annotations.Nullable;
import scala.collection.immutable.IndexedSeq;
import scala.collection.immutable.Seq;

/**
 * A leaf that replaces a node's child, either in a copy that is serialized to executors or to supply an RDD to a Spark
 * node.
 */
public final class InputPlaceholderExec extends SparkPlan {
    private static final long serialVersionUID = 1L;

    @SuppressWarnings("serial") // Scala's lists are serializable.
    private final Seq<Attribute> output;

    private final transient @Nullable Supplier<RDD<InternalRow>> rddSupplier;

    InputPlaceholderExec(Seq<Attribute> output, @Nullable Supplier<RDD<InternalRow>> rddSupplier) {
        this.output = output;
        this.rddSupplier = rddSupplier;
    }

    @Override
    public Seq<Attribute> output() {
        return output;
    }

    @Override
    public RDD<InternalRow> doExecute() {
        return Objects.requireNonNull(rddSupplier).get();
    }

    @Override
    public Seq<SparkPlan> children() {
        return ScalaConverters.toSeq(List.of());
    }

    @Override
    public SparkPlan withNewChildrenInternal(IndexedSeq<SparkPlan> children) {
        return this;
    }

    @Override
    public int productArity() {
        return 0;
    }

    @Override
    public Object productElement(int index) {
        throw new IndexOutOfBoundsException(index);
    }

    @Override
    public boolean canEqual(Object other) {
        return other instanceof InputPlaceholderExec;
    }
}
