package dev.sheaf.spark.expression;

import dev.sheaf.columnar.Batch;
import dev.sheaf.columnar.Column;
import dev.sheaf.columnar.error.SheafException;
import dev.sheaf.columnar.memory.ArenaAllocator;
import dev.sheaf.expression.Expr;
import dev.sheaf.expression.Kernel;
import dev.sheaf.expression.ScalarFunction;
import dev.sheaf.expression.Symbol;
import dev.sheaf.expression.eval.ExpressionExecutor;
import dev.sheaf.spark.convert.ScalaConverters;
import dev.sheaf.spark.convert.SparkTypeConverter;
import java.util.List;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.jspecify.annotations.Nullable;

/**
 * An expression that Spark evaluates row by row over Sheaf columns. If it has a translation, that runs first, and Spark
 * evaluates only the batches for which it throws. An overflow therefore produces Spark's error, null or wrapped value,
 * according to the evaluation mode, and the kernels need not implement the modes.
 */
final class FallbackExpression implements ScalarFunction {
    /** The maximum number of batches for which a repeatedly failing translation is skipped. */
    private static final int MAX_BACKOFF_BATCHES = 64;

    private final Expression expression;
    private final List<Attribute> attributes;
    private final List<Symbol> parameters;
    private final @Nullable Expr translation;

    private FallbackExpression(
            Expression expression, List<Attribute> attributes, List<Symbol> parameters, @Nullable Expr translation) {
        this.expression = expression;
        this.attributes = attributes;
        this.parameters = parameters;
        this.translation = translation;
    }

    static Expr createCall(Expression expression, @Nullable Expr translation, ExpressionTranslator translator) {
        SparkEvaluator.checkSupported(expression);
        List<Attribute> attributes =
                ScalaConverters.toList(expression.references().toSeq());
        List<Expr> arguments = attributes.stream().map(translator::translate).toList();
        return new Expr.Call(
                new FallbackExpression(
                        expression,
                        attributes,
                        arguments.stream().map(Symbol.class::cast).toList(),
                        translation),
                arguments,
                SparkTypeConverter.of(expression.dataType()));
    }

    @Nullable
    Expr getTranslation() {
        return translation;
    }

    @Override
    public String name() {
        return "spark_" + expression.prettyName();
    }

    @Override
    public boolean isStrict() {
        return false;
    }

    @Override
    public boolean canReturnNull() {
        return expression.nullable();
    }

    @Override
    public Kernel createKernel(Expr.Call call) {
        return new Kernel() {

            private @Nullable ExpressionExecutor translationExecutor;
            private @Nullable SparkEvaluator sparkEvaluator;
            private int backoffBatches;
            private int remainingBackoffBatches;

            @Override
            public Column apply(List<Column> arguments, int rowCount, long validityAddress, ArenaAllocator arena) {
                if (translation != null && remainingBackoffBatches-- <= 0) {
                    translationExecutor = translationExecutor != null
                            ? translationExecutor
                            : new ExpressionExecutor(List.of(translation), parameters, arena.getAllocator());
                    try {
                        Column result = translationExecutor
                                .evaluate(new Batch(rowCount, arguments, 0), arena)
                                .getFirst();
                        backoffBatches = 0;
                        return result;
                    } catch (SheafException failure) {
                        if (failure.code() != SheafException.Code.DATA
                                && failure.code() != SheafException.Code.UNSUPPORTED) {
                            throw failure;
                        }
                        remainingBackoffBatches = backoffBatches;
                        backoffBatches = Math.min(2 * backoffBatches + 1, MAX_BACKOFF_BATCHES);
                    }
                }
                sparkEvaluator =
                        sparkEvaluator != null ? sparkEvaluator : new SparkEvaluator(expression, attributes, 0);
                return sparkEvaluator.evaluate(arguments, rowCount, arena);
            }
        };
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof FallbackExpression that
                && expression.equals(that.expression)
                && parameters.equals(that.parameters);
    }

    @Override
    public int hashCode() {
        return expression.hashCode();
    }
}
