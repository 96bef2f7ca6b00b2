package dev.sheaf.expression.function.nested;

import dev.sheaf.columnar.type.Type;
import dev.sheaf.expression.Expr;
import dev.sheaf.expression.Kernel;
import dev.sheaf.expression.ScalarFunction;
import dev.sheaf.expression.kernel.PrimitiveKernel;
import java.util.List;
import java.util.function.Function;

/** The function that counts the elements of a list, an array or a map. It reads none of them. */
public record ListLength() implements ScalarFunction {
    private static final Function<Expr.Call, Kernel> KERNEL_FACTORY =
            PrimitiveKernel.of((offsetAndLength, _) -> offsetAndLength >>> 32);

    public static Expr of(Expr list) {
        return new Expr.Call(new ListLength(), List.of(list), Type.Primitive.BIGINT);
    }

    @Override
    public String name() {
        return "len";
    }

    @Override
    public Kernel createKernel(Expr.Call call) {
        return KERNEL_FACTORY.apply(call);
    }

    @Override
    public boolean canFail() {
        return false;
    }
}
