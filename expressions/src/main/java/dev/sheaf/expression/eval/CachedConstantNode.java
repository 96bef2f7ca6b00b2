package dev.sheaf.expression.eval;

import dev.sheaf.columnar.Column;
import dev.sheaf.columnar.memory.ArenaAllocator;
import org.jspecify.annotations.Nullable;

/** A constant that was too large to fold. It is computed when a row first needs it, and kept for later batches. */
final class CachedConstantNode implements ExpressionEvaluator {
    private final ExpressionEvaluator body;
    private final ArenaAllocator arena;
    private @Nullable Column value;

    CachedConstantNode(ExpressionEvaluator body, ArenaAllocator arena) {
        this.body = body;
        this.arena = arena;
    }

    @Override
    public Column compute(EvaluationContext context) {
        if (value == null) {
            value = new Column.Constant(new EvaluationContext(1, arena).getFlat(body));
        }
        return value;
    }
}
