package dev.sheaf.spark.expression;

import dev.sheaf.columnar.type.PhysicalType;
import dev.sheaf.columnar.type.Type;
import dev.sheaf.expression.Expr;
import dev.sheaf.expression.Kernel;
import dev.sheaf.expression.ScalarFunction;
import dev.sheaf.expression.cast.NumberCodec;
import dev.sheaf.expression.kernel.RowCursor;
import dev.sheaf.spark.convert.ScalaConverters;
import dev.sheaf.spark.convert.SparkTypeConverter;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.List;
import org.apache.spark.sql.catalyst.expressions.BoundReference;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.unsafe.types.UTF8String;
import org.jspecify.annotations.Nullable;

/**
 * Converts text to another type. A fast parser handles the common notation, and Spark's interpreter each remaining row,
 * so malformed values do not cause their whole batch to fall back.
 *
 * @param boundExpression the Catalyst expression, bound to a row whose only field is the text
 */
record TextParseFunction(Expression boundExpression, FastParser parser) implements ScalarFunction {
    interface FastParser {
        /** Returns the value in 64 bits (a double's bits, 0 or 1 for a boolean), or {@link NumberCodec#NOT_PARSED}. */
        long parse(long dataAddress, int length);
    }

    /** The first child of {@code expression} is the text, and any others are constants. */
    static Expr createCall(Expression expression, ExpressionTranslator translator, FastParser parser) {
        List<Expression> children = new ArrayList<>(ScalaConverters.<Expression>toList(expression.children()));
        Expression text = children.set(0, new BoundReference(0, DataTypes.StringType, true));
        Type type = SparkTypeConverter.of(expression.dataType());
        return new Expr.Call(
                new TextParseFunction(expression.withNewChildren(ScalaConverters.toSeq(children)), parser),
                List.of(translator.translate(text)),
                type == Type.Primitive.TINYINT || type == Type.Primitive.SMALLINT ? Type.Primitive.INTEGER : type);
    }

    @Override
    public String name() {
        return "spark_" + boundExpression.prettyName();
    }

    @Override
    public boolean canReturnNull() {
        return true;
    }

    @Override
    public Kernel createKernel(Expr.Call call) {
        PhysicalType layout = call.type().layout();
        return RowCursor.createKernel(call.type(), row -> {
            long value = parser.parse(row.getDataAddress(0), row.getLength(0));
            if (value == NumberCodec.NOT_PARSED) {
                Object result = SparkTypeConverter.convertValue(parseWithSpark(row), call.type());
                if (result == null) {
                    row.setNull();
                    return;
                }
                value = toBits(result);
            }
            switch (layout) {
                case BIT -> row.setBoolean(value != 0);
                case I32 -> row.setInt(value);
                case I128 -> row.setInt128(value);
                default -> row.setLong(value);
            }
        });
    }

    private @Nullable Object parseWithSpark(RowCursor row) {
        try {
            return boundExpression.eval(new GenericInternalRow(new Object[] {UTF8String.fromBytes(row.getBytes(0))}));
        } catch (Exception failure) {
            throw SparkEvaluator.wrap(failure);
        }
    }

    private static long toBits(Object value) {
        return switch (value) {
            case Boolean flag -> flag ? 1 : 0;
            case Double number -> Double.doubleToRawLongBits(number);
            case BigInteger number -> number.longValueExact();
            default -> (Long) value;
        };
    }
}
