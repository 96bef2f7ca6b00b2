package dev.sheaf.spark.expression;

import dev.sheaf.expression.Expr;
import dev.sheaf.expression.registry.ScalarFunctionRegistry;
import java.util.function.BiFunction;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.jspecify.annotations.Nullable;

/**
 * Translates one class of Catalyst expressions to Sheaf kernels. The translation must return Spark's value or throw;
 * {@link FallbackExpression} then has Spark re-evaluate the batch.
 *
 * @param note for docs/spark.md: the supported forms, or empty if all are
 * @param translation returns null for a form that Spark must evaluate
 */
public record ExpressionRule<E extends Expression>(
        Class<E> type, String note, BiFunction<E, ExpressionTranslator, @Nullable Expr> translation) {
    static <E extends Expression> ExpressionRule<E> of(
            Class<E> type, BiFunction<E, ExpressionTranslator, @Nullable Expr> translation) {
        return new ExpressionRule<>(type, "", translation);
    }

    /** A rule that calls the Sheaf function {@code functionName} with the same arguments. */
    static <E extends Expression> ExpressionRule<E> createCallRule(Class<E> type, String functionName) {
        return of(
                type,
                (call, translator) ->
                        ScalarFunctionRegistry.bindCall(functionName, translator.translateChildren(call)));
    }

    @Nullable
    Expr apply(Expression expression, ExpressionTranslator translator) {
        return translation.apply(type.cast(expression), translator);
    }
}
