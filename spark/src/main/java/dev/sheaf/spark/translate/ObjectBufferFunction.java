package dev.sheaf.spark.translate;

import dev.sheaf.columnar.Column;
import dev.sheaf.columnar.Columns;
import dev.sheaf.columnar.ListColumns;
import dev.sheaf.columnar.memory.QueryScope;
import dev.sheaf.columnar.type.Type;
import dev.sheaf.expression.Expr;
import dev.sheaf.expression.Kernel;
import dev.sheaf.expression.ScalarFunction;
import dev.sheaf.spark.convert.BatchRowAdapter;
import dev.sheaf.spark.convert.ColumnBuilder;
import dev.sheaf.spark.convert.ScalaConverters;
import dev.sheaf.spark.convert.SparkTypeConverter;
import java.util.ArrayList;
import java.util.List;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.BoundReference;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.sql.catalyst.expressions.aggregate.CollectList;
import org.apache.spark.sql.catalyst.expressions.aggregate.TypedImperativeAggregate;
import org.apache.spark.sql.types.DataTypes;
import org.jspecify.annotations.Nullable;

/**
 * Computes one phase of an aggregate whose Spark buffer is a Java object. Sheaf groups the input into one list per group,
 * off the heap, and this function passes each list through Spark's code, so only one such object exists at a time.
 *
 * @param function reads its argument from field 0 of a row
 * @param mergesBuffers whether the lists hold serialized buffers instead of input values
 * @param outputsResult whether the output is the aggregate's result instead of its serialized buffer
 */
record ObjectBufferFunction(TypedImperativeAggregate<?> function, boolean mergesBuffers, boolean outputsResult)
        implements ScalarFunction {
    /** Returns the serialized buffer of {@code function}. A null list is an empty one. */
    static Expr createBufferCall(TypedImperativeAggregate<?> function, boolean mergesBuffers, Expr list) {
        List<Expression> children =
                new ArrayList<>(ScalaConverters.<Expression>toList(((Expression) function).children()));
        children.set(0, new BoundReference(0, children.getFirst().dataType(), true));
        TypedImperativeAggregate<?> bound =
                (TypedImperativeAggregate<?>) function.withNewChildren(ScalaConverters.toSeq(children));
        return new Expr.Call(new ObjectBufferFunction(bound, mergesBuffers, false), List.of(list), Type.Primitive.BLOB);
    }

    /** Returns the result that belongs to the buffer of {@code list}, without serializing that. */
    Expr createResultCall(Expr list) {
        return function instanceof CollectList && !mergesBuffers
                ? new Expr.Coalesce(List.of(list, new Expr.Literal(list.type(), List.of())))
                : new Expr.Call(
                        new ObjectBufferFunction(function, mergesBuffers, true),
                        List.of(list),
                        SparkTypeConverter.of(function.dataType()));
    }

    @Override
    public String name() {
        return "spark_" + function.prettyName();
    }

    @Override
    public boolean isStrict() {
        return false;
    }

    @Override
    public Kernel createKernel(Expr.Call call) {
        if (function instanceof CollectList) {
            return CollectListBuffers.createKernel(function.dataType(), mergesBuffers, outputsResult);
        }
        BatchRowAdapter elements = new BatchRowAdapter(
                mergesBuffers
                        ? DataTypes.BinaryType
                        : ((Expression) function).children().head().dataType());
        return (arguments, rowCount, _, arena) -> {
            Column.Flat lists = Columns.flatten(arguments.getFirst(), rowCount, arena);
            elements.setColumns(List.copyOf(lists.children()));
            ColumnBuilder results = new ColumnBuilder(call.type(), rowCount, arena);
            GenericInternalRow result = new GenericInternalRow(1);
            for (int row = 0; row < rowCount; row++) {
                result.update(
                        0,
                        aggregateElements(
                                function,
                                elements,
                                ListColumns.getOffset(lists.valuesAddress(), row),
                                ListColumns.getElementCount(lists, row)));
                results.add(result, 0);
            }
            return results.build();
        };
    }

    private <T> @Nullable Object aggregateElements(
            TypedImperativeAggregate<T> aggregate, BatchRowAdapter elements, int offset, int count) {
        T buffer = aggregate.createAggregationBuffer();
        for (int i = offset; i < offset + count; i++) {
            QueryScope.checkCancelledAt(i);
            InternalRow element = elements.getRow(i);
            buffer = mergesBuffers
                    ? aggregate.merge(buffer, aggregate.deserialize(element.getBinary(0)))
                    : aggregate.update(buffer, element);
        }
        return outputsResult ? aggregate.eval(buffer) : aggregate.serialize(buffer);
    }
}
