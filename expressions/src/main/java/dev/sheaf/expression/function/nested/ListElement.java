package dev.sheaf.expression.function.nested;

import dev.sheaf.expression.Expr;
import dev.sheaf.expression.Kernel;
import dev.sheaf.expression.ScalarFunction;
import java.util.List;

/** The function that returns the element of a list or an array at a BIGINT position, or null if there is none. */
public record ListElement() implements ScalarFunction {
    public static Expr of(Expr list, Expr position) {
        return new Expr.Call(
                new ListElement(),
                List.of(list, position),
                list.type().children().getFirst());
    }

    @Override
    public String name() {
        return "list_extract";
    }

    @Override
    public Kernel createKernel(Expr.Call call) {
        return ElementAtKernels.createListSubscriptKernel(call.type());
    }

    @Override
    public boolean isStrict() {
        return false;
    }

    @Override
    public boolean canFail() {
        return false;
    }
}
