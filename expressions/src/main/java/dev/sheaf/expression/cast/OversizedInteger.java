package dev.sheaf.expression.cast;

import dev.sheaf.columnar.error.SheafException;
import dev.sheaf.columnar.type.ByteString;
import dev.sheaf.columnar.type.Type;
import dev.sheaf.expression.Expr;
import dev.sheaf.expression.Kernel;
import dev.sheaf.expression.ScalarFunction;
import dev.sheaf.expression.kernel.BoxedKernel;
import java.util.List;

/**
 * An integer literal outside the range of HUGEINT. Evaluating it is an error, so it is never rounded silently. A cast to a
 * floating-point or text type replaces it with a cast of its digits.
 */
public record OversizedInteger() implements ScalarFunction {
    public static Expr of(String digits) {
        return new Expr.Call(
                new OversizedInteger(),
                List.of(new Expr.Literal(Type.Primitive.VARCHAR, ByteString.fromUtf8(digits))),
                Type.Primitive.HUGEINT);
    }

    @Override
    public String name() {
        return "oversized_integer";
    }

    @Override
    public Kernel createKernel(Expr.Call call) {
        return new BoxedKernel(List.of(Type.Primitive.VARCHAR), call.type(), false, values -> {
            throw SheafException.data("the integer literal " + values.getFirst()
                    + " is out of range for HUGEINT, the widest integer type. Cast it to DOUBLE to round it");
        });
    }
}
