package dev.sheaf.spark.expression;

import dev.sheaf.expression.Expr;
import dev.sheaf.expression.Exprs;

/** Lets a test see the kernel errors that would otherwise make Spark compute the batch. */
public final class FallbackRemover {
    private FallbackRemover() {}

    public static Expr removeFallbacks(Expr expr) {
        return Exprs.rewriteBottomUp(
                expr,
                node -> node instanceof Expr.Call call
                                && call.function() instanceof FallbackExpression fallback
                                && fallback.getTranslation() instanceof Expr translation
                        ? translation
                        : node);
    }
}
