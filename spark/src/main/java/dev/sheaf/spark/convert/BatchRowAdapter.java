package dev.sheaf.spark.convert;

import dev.sheaf.columnar.Column;
import java.util.List;
import java.util.stream.Stream;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.UnsafeProjection;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.vectorized.ColumnarBatchRow;
import org.jspecify.annotations.Nullable;

/** Exposes the rows of a batch to Spark as {@link InternalRow}s. */
public final class BatchRowAdapter {
    private final SheafVector[] vectors;
    private final ColumnarBatchRow row;
    private final boolean hasNestedColumn;
    private @Nullable UnsafeProjection unsafeProjection;

    public BatchRowAdapter(List<? extends Expression> columns) {
        this(columns.stream().map(Expression::dataType).toArray(DataType[]::new));
    }

    public BatchRowAdapter(DataType... types) {
        vectors = Stream.of(types).map(SheafVector::new).toArray(SheafVector[]::new);
        row = new ColumnarBatchRow(vectors);
        hasNestedColumn = Stream.of(types).anyMatch(SparkTypeConverter::isNested);
    }

    public void setColumns(List<Column> columns) {
        for (int c = 0; c < vectors.length; c++) {
            vectors[c].setColumn(columns.get(c));
        }
    }

    /** The returned row is reused. It is valid until the next call, and only while the columns are valid. */
    public InternalRow getRow(int rowIndex) {
        // Spark's interpreted expressions expect get() to return null for a null element, which ColumnarArray does not.
        if (hasNestedColumn) {
            return getUnsafeRow(rowIndex);
        }
        row.rowId = rowIndex;
        return row;
    }

    /** Returns a copy of a row, which is valid until the next call. */
    public UnsafeRow getUnsafeRow(int rowIndex) {
        if (unsafeProjection == null) {
            unsafeProjection = UnsafeProjection.create(
                    Stream.of(vectors).map(SheafVector::dataType).toArray(DataType[]::new));
        }
        row.rowId = rowIndex;
        return unsafeProjection.apply(row);
    }
}
