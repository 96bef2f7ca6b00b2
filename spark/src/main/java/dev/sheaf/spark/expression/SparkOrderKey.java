package dev.sheaf.spark.expression;

import dev.sheaf.columnar.SortKeyEncoder;
import dev.sheaf.columnar.type.Type;
import dev.sheaf.expression.Expr;
import dev.sheaf.expression.Kernel;
import dev.sheaf.expression.ScalarFunction;
import java.util.List;

/**
 * Encodes a struct or array as a BLOB whose byte order is Spark's order. Spark sorts a null field or element first, and
 * Sheaf sorts it last.
 */
public enum SparkOrderKey implements ScalarFunction {
    SPARK_ORDER_KEY;

    /** Returns {@code value} itself if it is not nested. */
    public static Expr createCall(Expr value) {
        return value.type().layout().isNested()
                ? new Expr.Call(SPARK_ORDER_KEY, List.of(value), Type.Primitive.BLOB)
                : value;
    }

    @Override
    public boolean canFail() {
        return false;
    }

    @Override
    public Kernel createKernel(Expr.Call call) {
        Type type = call.arguments().getFirst().type();
        return (arguments, rowCount, _, arena) ->
                SortKeyEncoder.createWithNullsFirst().encodeColumn(type, arguments.getFirst(), rowCount, arena);
    }
}
