package dev.sheaf.spark.execution;

import dev.sheaf.columnar.Batch;
import dev.sheaf.spark.convert.BatchRowAdapter;
import dev.sheaf.spark.convert.NullTerminatedIterator;
import dev.sheaf.spark.convert.RowToBatchConverter;
import dev.sheaf.spark.convert.ScalaConverters;
import dev.sheaf.spark.convert.SparkTypeConverter;
import java.util.List;
import org.apache.spark.rdd.RDD;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.execution.SparkPlan;
import org.jspecify.annotations.Nullable;
import scala.collection.Iterator;

/**
 * Converts batches to rows. Every Sheaf node returns this RDD to Spark. A consuming Sheaf node unwraps it, so batches
 * pass through query stages, reused exchanges and shuffle reads without conversion to rows.
 */
public final class ColumnarToRowRdd extends MappedRdd<Batch, InternalRow> {
    private static final long serialVersionUID = 1L;

    public ColumnarToRowRdd(RDD<Batch> batches, List<Attribute> columns) {
        super(batches, InternalRow.class, (input, _) -> new BatchRowIterator(input, columns));
    }

    /** Executes {@code node} and returns its output as batches, converting from rows if it is a Spark operator. */
    public static RDD<Batch> executeAsBatches(SparkPlan node) {
        RDD<InternalRow> rows = node.execute();
        List<Attribute> columns = ScalaConverters.toList(node.output());
        return rows instanceof ColumnarToRowRdd columnarRdd
                ? columnarRdd.getParentRdd()
                : new MappedRdd<>(
                        rows,
                        Batch.class,
                        (input, taskContext) -> RowToBatchConverter.createOperator(
                                input,
                                SparkTypeConverter.of(columns),
                                taskContext.getAllocator().region())::next);
    }

    static final class BatchRowIterator implements NullTerminatedIterator<InternalRow> {
        private final Iterator<Batch> input;
        private final BatchRowAdapter rowAdapter;
        private int rowCount;
        private int nextRow;

        BatchRowIterator(Iterator<Batch> input, List<Attribute> columns) {
            this.input = input;
            rowAdapter = new BatchRowAdapter(columns);
        }

        @Override
        public @Nullable InternalRow next() {
            if (nextRow == rowCount) {
                if (!input.hasNext()) {
                    return null;
                }
                Batch batch = input.next();
                rowAdapter.setColumns(batch.columns());
                rowCount = batch.rowCount();
                nextRow = 0;
            }
            return rowAdapter.getUnsafeRow(nextRow++);
        }
    }
}
