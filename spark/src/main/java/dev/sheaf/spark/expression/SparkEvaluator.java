package dev.sheaf.spark.expression;

import dev.sheaf.columnar.Column;
import dev.sheaf.columnar.error.SheafException;
import dev.sheaf.columnar.memory.ArenaAllocator;
import dev.sheaf.columnar.type.Type;
import dev.sheaf.spark.convert.BatchRowAdapter;
import dev.sheaf.spark.convert.FallbackException;
import dev.sheaf.spark.convert.RowToBatchConverter;
import dev.sheaf.spark.convert.ScalaConverters;
import dev.sheaf.spark.convert.SparkTypeConverter;
import java.util.List;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.InputFileBlockLength;
import org.apache.spark.sql.catalyst.expressions.InputFileBlockStart;
import org.apache.spark.sql.catalyst.expressions.InputFileName;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.expressions.MutableProjection;
import org.apache.spark.sql.catalyst.expressions.MutableProjection$;
import org.apache.spark.sql.catalyst.expressions.PlanExpression;
import org.apache.spark.sql.catalyst.expressions.ScalaUDF;
import org.apache.spark.sql.catalyst.expressions.UserDefinedExpression;
import org.apache.spark.sql.catalyst.expressions.objects.StaticInvoke;
import org.apache.spark.sql.types.ObjectType;
import org.apache.spark.unsafe.Platform;

/** Evaluates a Catalyst expression on Sheaf columns, row by row, with Spark's generated code. Not thread-safe. */
public final class SparkEvaluator {
    private final Type resultType;
    private final BatchRowAdapter rowAdapter;
    private final MutableProjection projection;

    /** @param partitionIndex the seed of the non-deterministic subexpressions */
    SparkEvaluator(Expression expression, List<Attribute> attributes, int partitionIndex) {
        resultType = SparkTypeConverter.of(expression.dataType());
        rowAdapter = new BatchRowAdapter(attributes);
        projection = MutableProjection$.MODULE$.create(
                ScalaConverters.toSeq(List.of(expression)), ScalaConverters.toSeq(attributes));
        projection.initialize(partitionIndex);
    }

    /** Wraps errors in {@link SheafException}, because the failing value may be an unreferenced dictionary entry. */
    Column evaluate(List<Column> columns, int rowCount, ArenaAllocator arena) {
        rowAdapter.setColumns(columns);
        RowToBatchConverter results = new RowToBatchConverter(List.of(resultType), rowCount, arena);
        for (int row = 0; row < rowCount; row++) {
            results.add(evaluateRow(rowAdapter.getRow(row)));
        }
        return results.build().getColumn(0);
    }

    private InternalRow evaluateRow(InternalRow row) {
        try {
            return projection.apply(row);
        } catch (Exception failure) {
            throw wrap(failure);
        }
    }

    static SheafException wrap(Exception sparkError) {
        return new SheafException(
                SheafException.Code.DATA, String.valueOf(sparkError.getMessage()), new SparkErrorWrapper(sparkError));
    }

    /** Throws the Spark exception that {@code failure} wraps, which may be a checked one. Otherwise returns {@code failure}. */
    public static SheafException rethrowSparkError(SheafException failure) {
        if (failure.getCause() instanceof SparkErrorWrapper wrapper) {
            Platform.throwException(wrapper.getCause());
        }
        return failure;
    }

    /** Marks a cause as thrown by Spark. */
    private static final class SparkErrorWrapper extends Exception {
        private static final long serialVersionUID = 1L;

        SparkErrorWrapper(Exception error) {
            super(error);
        }
    }

    /** @throws FallbackException if {@code expression} cannot be evaluated inside a Sheaf operator */
    static void checkSupported(Expression expression) {
        Class<?> implementationClass =
                expression instanceof StaticInvoke invoke ? invoke.staticObject() : expression.getClass();
        // Only a ScalaUDF is known to copy its arguments. Other user code could retain a string that points into a
        // batch.
        FallbackException.throwIf(
                (expression instanceof UserDefinedExpression && !(expression instanceof ScalaUDF))
                        || !implementationClass.getName().startsWith("org.apache.spark."),
                "the user's function "
                        + (expression instanceof UserDefinedExpression udf
                                ? udf.name()
                                : implementationClass.getSimpleName()));
        FallbackException.throwIf(expression instanceof PlanExpression<?>, "a subquery that returns multiple rows");
        FallbackException.throwIf(
                expression.dataType() instanceof ObjectType && !(expression instanceof Literal), "the user's objects");
        FallbackException.throwIf(
                expression instanceof InputFileName
                        || expression instanceof InputFileBlockStart
                        || expression instanceof InputFileBlockLength,
                expression.prettyName() + " reads the state of Spark's scan");
        ScalaConverters.toList(expression.children()).forEach(SparkEvaluator::checkSupported);
    }
}
