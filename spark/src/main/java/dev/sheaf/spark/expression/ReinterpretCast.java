package dev.sheaf.spark.expression;

import dev.sheaf.columnar.type.Type;
import dev.sheaf.expression.Expr;
import dev.sheaf.expression.Kernel;
import dev.sheaf.expression.ScalarFunction;
import java.util.List;

/** Changes a value's type without changing its bits. */
public enum ReinterpretCast implements ScalarFunction {
    REINTERPRET_CAST;

    public static Expr createCall(Expr value, Type type) {
        return new Expr.Call(REINTERPRET_CAST, List.of(value), type);
    }

    @Override
    public boolean canFail() {
        return false;
    }

    @Override
    public Kernel createKernel(Expr.Call call) {
        return (arguments, _, _, _) -> arguments.getFirst();
    }
}
