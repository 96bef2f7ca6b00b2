package dev.sheaf.expression;

import dev.sheaf.columnar.memory.QueryScope;
import java.util.IdentityHashMap;
import java.util.Map;
import java.util.function.BiFunction;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** A recursion over an expression DAG that is memoized by node identity, so that it takes linear time. It can be cancelled. */
public final class ExprMemo<T extends @Nullable Object> implements Function<Expr, T> {

    private final BiFunction<Expr, Function<Expr, T>, T> step;
    private @Nullable Map<Expr, T> results;

    private ExprMemo(BiFunction<Expr, Function<Expr, T>, T> step) {
        this.step = step;
    }

    /** @param step computes a node's result, given the node and the function to call for its children */
    public static <T extends @Nullable Object> T compute(Expr root, BiFunction<Expr, Function<Expr, T>, T> step) {
        return step.apply(root, new ExprMemo<T>(step));
    }

    @Override
    @SuppressWarnings("NullAway") // A stored result is null only if T is nullable.
    public T apply(Expr node) {
        if (node instanceof Symbol || node instanceof Expr.Literal) {
            return step.apply(node, this);
        }
        if (results == null) {
            results = new IdentityHashMap<>(4);
        }
        if (results.containsKey(node)) {
            return results.get(node);
        }
        QueryScope.checkpoint();
        T result = step.apply(node, this);
        results.put(node, result);
        return result;
    }
}
