package dev.sheaf.spark.plan;

import dev.sheaf.spark.convert.ScalaConverters;
import dev.sheaf.spark.execution.ColumnarToRowRdd;
import dev.sheaf.spark.execution.NodeMetrics;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.spark.rdd.RDD;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.AttributeSet;
import org.apache.spark.sql.catalyst.expressions.SortOrder;
import org.apache.spark.sql.catalyst.plans.physical.Partitioning;
import org.apache.spark.sql.connector.read.streaming.SparkDataStream;
import org.apache.spark.sql.execution.FileSourceScanExec;
import org.apache.spark.sql.execution.SortExec;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.StreamSourceAwareSparkPlan;
import org.apache.spark.sql.execution.TakeOrderedAndProjectExec;
import org.apache.spark.sql.execution.UnionExec;
import org.apache.spark.sql.execution.aggregate.BaseAggregateExec;
import org.apache.spark.sql.execution.joins.BaseJoinExec;
import org.apache.spark.sql.execution.metric.SQLMetric;
import org.apache.spark.sql.execution.window.WindowExec;
import org.apache.spark.sql.execution.window.WindowGroupLimitExec;
import org.jspecify.annotations.Nullable;
import scala.Option;
import scala.collection.immutable.IndexedSeq;
import scala.collection.immutable.Seq;
import scala.jdk.javaapi.CollectionConverters;

/**
 * A Spark operator executed by Sheaf. It exposes the arguments, children and canonical form of the original, so
 * Catalyst plans subqueries and reuses exchanges as it would without Sheaf.
 */
public final class SheafExec extends SparkPlan implements SheafNode, StreamSourceAwareSparkPlan {
    private static final long serialVersionUID = 1L;

    private final SparkPlan original;
    private @Nullable NodeMetrics metrics;

    SheafExec(SparkPlan original) {
        this.original = original;
    }

    /** Whether Sheaf's implementation of {@code node} neither requires an input order nor preserves it. */
    static boolean reordersRows(SparkPlan node) {
        return node instanceof BaseJoinExec
                || node instanceof BaseAggregateExec
                || node instanceof WindowExec
                || node instanceof WindowGroupLimitExec;
    }

    SparkPlan getOriginal() {
        return original;
    }

    /** A streaming query reports the output rows of this node as the input rows of the source. */
    @Override
    public Option<SparkDataStream> getStream() {
        return original instanceof StreamSourceAwareSparkPlan scan ? scan.getStream() : Option.empty();
    }

    @Override
    public RDD<InternalRow> doExecute() {
        return new ColumnarToRowRdd(PlanFragmenter.createRdd(this), ScalaConverters.toList(output()));
    }

    synchronized NodeMetrics getNodeMetrics() {
        if (metrics == null) {
            metrics = NodeMetrics.of(
                    sparkContext(),
                    ScanSupport.isScan(original),
                    reordersRows(original)
                            || original instanceof SortExec
                            || original instanceof TakeOrderedAndProjectExec);
        }
        return metrics;
    }

    @Override
    public scala.collection.immutable.Map<String, SQLMetric> metrics() {
        Map<String, SQLMetric> allMetrics = new HashMap<>(
                original instanceof UnionExec ? Map.of() : getNodeMetrics().byName());
        if (original instanceof FileSourceScanExec scan) {
            allMetrics.putAll(CollectionConverters.asJava(scan.driverMetrics()));
        }
        return ScalaConverters.toScalaMap(allMetrics);
    }

    @Override
    public Seq<Attribute> output() {
        return original.output();
    }

    @Override
    public Partitioning outputPartitioning() {
        return original.outputPartitioning();
    }

    @Override
    public Seq<SortOrder> outputOrdering() {
        return reordersRows(original) ? ScalaConverters.toSeq(List.of()) : original.outputOrdering();
    }

    @Override
    public AttributeSet producedAttributes() {
        return original.producedAttributes();
    }

    @Override
    public AttributeSet references() {
        return original.references();
    }

    @Override
    public String nodeName() {
        return "Sheaf" + original.nodeName();
    }

    @Override
    public String simpleString(int maxFields) {
        return "Sheaf" + original.simpleString(maxFields);
    }

    @Override
    public String verboseStringWithOperatorId() {
        return formattedNodeName() + original.verboseStringWithOperatorId().replaceFirst("^\\s*[^\n]*", "");
    }

    @Override
    public Seq<SparkPlan> children() {
        return original.children();
    }

    @Override
    public SparkPlan withNewChildrenInternal(IndexedSeq<SparkPlan> children) {
        return new SheafExec(original.withNewChildren(children));
    }

    @Override
    public SparkPlan makeCopy(Object[] arguments) {
        return new SheafExec(original.makeCopy(arguments));
    }

    @Override
    public SparkPlan clone() {
        return new SheafExec(original.clone());
    }

    @Override
    public SparkPlan doCanonicalize() {
        return original.canonicalized();
    }

    @Override
    public int productArity() {
        return original.productArity();
    }

    @Override
    public Object productElement(int index) {
        return original.productElement(index);
    }

    @Override
    public boolean canEqual(Object other) {
        return other instanceof SheafExec;
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof SheafExec that && original.equals(that.original);
    }

    @Override
    public int hashCode() {
        return original.hashCode();
    }
}
