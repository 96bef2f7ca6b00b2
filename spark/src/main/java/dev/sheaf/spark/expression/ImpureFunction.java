package dev.sheaf.spark.expression;

import dev.sheaf.expression.Expr;
import dev.sheaf.expression.Kernel;
import dev.sheaf.expression.ScalarFunction;
import dev.sheaf.spark.convert.ScalaConverters;
import dev.sheaf.spark.convert.SparkTypeConverter;
import java.util.List;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.ScalaUDF;
import org.jspecify.annotations.Nullable;

/**
 * An expression whose invocations are observable, because it has a UDF or is not deterministic. Spark's code evaluates
 * it once for each row, in order, and never on a dictionary entry. An instance belongs to one task.
 */
public final class ImpureFunction implements ScalarFunction {
    /**
     * The index of the RDD partition whose plan is being translated. Below a union or a coalesce, it differs from the
     * task's partition ID.
     */
    public static final ScopedValue<Integer> PARTITION_INDEX = ScopedValue.newInstance();

    private final Expression expression;
    private final List<Attribute> attributes;

    private final int partitionIndex = PARTITION_INDEX.orElse(0);

    /** Shared by all kernels, so that a sequence continues when a spilling operator restarts its downstream pipeline. */
    private @Nullable SparkEvaluator evaluator;

    private ImpureFunction(Expression expression, List<Attribute> attributes) {
        this.expression = expression;
        this.attributes = attributes;
    }

    /** Whether {@code expression} has a UDF or a non-deterministic subexpression. */
    static boolean isImpure(Expression expression) {
        return !expression.deterministic() || containsUdf(expression);
    }

    public static boolean containsUdf(Expression expression) {
        return expression.exists(subexpression -> subexpression instanceof ScalaUDF);
    }

    static Expr createCall(Expression expression, ExpressionTranslator translator) {
        SparkEvaluator.checkSupported(expression);
        List<Attribute> attributes =
                ScalaConverters.toList(expression.references().toSeq());
        List<Expr> arguments = attributes.stream().map(translator::translate).toList();
        return new Expr.Call(
                new ImpureFunction(expression, attributes), arguments, SparkTypeConverter.of(expression.dataType()));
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
    public boolean isCalledPerRow() {
        return true;
    }

    @Override
    public boolean isStateful() {
        return !expression.deterministic();
    }

    @Override
    public Kernel createKernel(Expr.Call call) {
        return (columns, rowCount, _, arena) -> {
            if (evaluator == null) {
                evaluator = new SparkEvaluator(expression, attributes, partitionIndex);
            }
            return evaluator.evaluate(columns, rowCount, arena);
        };
    }
}
