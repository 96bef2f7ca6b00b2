package dev.sheaf.expression;

import dev.sheaf.columnar.error.SheafException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A call without arguments that stands for a non-null constant, in a plan that is reused for other values. It cannot be evaluated,
 * so nothing can come to depend on the value unnoticed.
 *
 * @param sample the value for which the plan was made, for estimates only
 */
public record ParameterPlaceholder(int index, Expr.Literal sample) implements ScalarFunction {
    public Expr.Call createCall() {
        return new Expr.Call(this, List.of(), sample.type());
    }

    /** Returns the literal that {@code expr} is, or its sample if it is a placeholder, or else null. */
    public static Expr.@Nullable Literal findSample(Expr expr) {
        return switch (expr) {
            case Expr.Literal literal -> literal;
            case Expr.Call(ParameterPlaceholder placeholder, var _, var _) -> placeholder.sample;
            default -> null;
        };
    }

    @Override
    public String name() {
        return "$" + (index + 1);
    }

    @Override
    public boolean canFail() {
        return false;
    }

    @Override
    public Kernel createKernel(Expr.Call call) {
        throw SheafException.semantic("the value of parameter " + name() + " is needed for planning");
    }
}
