package dev.sheaf.spark.plan;

import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.GetStructField;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.execution.ScalarSubquery;
import org.apache.spark.sql.execution.SparkPlan;

/** Replaces scalar subqueries with literals of their results. */
final class ScalarSubqueryRewriter {
    private ScalarSubqueryRewriter() {}

    /** @param executed whether the subqueries have run. If not, they are replaced with null literals. */
    static SparkPlan inlineResults(SparkPlan node, boolean executed) {
        return node.mapExpressions(expression -> inlineResults(expression, executed));
    }

    /** Catalyst merges subqueries over the same input into one that returns a struct. */
    static Expression inlineResults(Expression expression, boolean executed) {
        return (expression instanceof GetStructField field ? field.child() : expression) instanceof ScalarSubquery
                ? new Literal(executed ? expression.eval(null) : null, expression.dataType())
                : expression.mapChildren(child -> inlineResults(child, executed));
    }
}
