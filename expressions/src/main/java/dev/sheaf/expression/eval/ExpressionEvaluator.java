package dev.sheaf.expression.eval;

import dev.sheaf.columnar.Column;

/** A compiled expression, for one worker. */
interface ExpressionEvaluator {
    /** Computes the value. Inputs are read through {@code context}, which computes each at most once. */
    Column compute(EvaluationContext context);
}
