package dev.sheaf.spark.plan;

import dev.sheaf.spark.convert.FallbackException;
import dev.sheaf.spark.convert.ScalaConverters;
import dev.sheaf.spark.expression.ImpureFunction;
import org.apache.spark.sql.catalyst.expressions.aggregate.AggregateExpression;
import org.apache.spark.sql.catalyst.expressions.aggregate.Complete$;
import org.apache.spark.sql.catalyst.expressions.aggregate.First;
import org.apache.spark.sql.catalyst.expressions.aggregate.Partial$;
import org.apache.spark.sql.catalyst.plans.ExistenceJoin;
import org.apache.spark.sql.catalyst.plans.LeftAnti$;
import org.apache.spark.sql.catalyst.plans.LeftSemi$;
import org.apache.spark.sql.catalyst.trees.TreeNodeTag;
import org.apache.spark.sql.execution.BaseLimitExec;
import org.apache.spark.sql.execution.CollectLimitExec;
import org.apache.spark.sql.execution.SortExec;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.TakeOrderedAndProjectExec;
import org.apache.spark.sql.execution.aggregate.BaseAggregateExec;
import org.apache.spark.sql.execution.aggregate.HashAggregateExec;
import org.apache.spark.sql.execution.exchange.Exchange;
import org.apache.spark.sql.execution.joins.BaseJoinExec;

/** Keeps an operator in Spark where Sheaf's would call a UDF for more rows. */
final class UdfSupport {
    private static final TreeNodeTag<Boolean> BELOW_LIMIT_TAG = new TreeNodeTag<>("dev.sheaf.udfBelowLimit");

    private UdfSupport() {}

    /**
     * Tags each node between a limit and a UDF that feeds it directly. Spark stops at the limit's last row, and Sheaf
     * would finish the batch.
     */
    static void tagNodesBelowLimits(SparkPlan plan) {
        tagNode(plan, false);
    }

    /** Returns whether {@code node} is tagged. */
    private static boolean tagNode(SparkPlan node, boolean isBelowLimit) {
        boolean isBlocking = node instanceof Exchange
                || node instanceof SortExec
                || node instanceof TakeOrderedAndProjectExec
                || node instanceof HashAggregateExec;
        boolean limitsInput =
                (isBelowLimit && !isBlocking) || node instanceof CollectLimitExec || node instanceof BaseLimitExec;
        boolean hasTaggedChild = false;
        for (SparkPlan child : ScalaConverters.toList(node.children())) {
            hasTaggedChild |= tagNode(child, limitsInput);
        }
        // A scan lists the filters above it, and does not evaluate those that have a UDF.
        boolean isTagged = isBelowLimit
                && !isBlocking
                && (hasTaggedChild
                        || (node.children().nonEmpty() && node.expressions().exists(ImpureFunction::containsUdf)));
        if (isTagged) {
            node.setTagValue(BELOW_LIMIT_TAG, true);
        }
        return isTagged;
    }

    /** @throws FallbackException if {@code node} must run in Spark */
    static void checkSupported(SparkPlan node) {
        FallbackException.throwIf(node.getTagValue(BELOW_LIMIT_TAG).isDefined(), "a limit stops the calls of a UDF");
        FallbackException.throwIf(
                node instanceof BaseJoinExec join
                        && (join.joinType() instanceof LeftSemi$
                                || join.joinType() instanceof LeftAnti$
                                || join.joinType() instanceof ExistenceJoin)
                        && join.condition().exists(ImpureFunction::containsUdf),
                "the first match stops the calls of a UDF");
        FallbackException.throwIf(
                node instanceof BaseAggregateExec aggregate
                        && aggregate.aggregateExpressions().exists(UdfSupport::skipsUdfCalls),
                "an aggregate function skips calls of a UDF");
    }

    /** These calls do not evaluate every argument for every row. A merging phase evaluates none. */
    private static boolean skipsUdfCalls(AggregateExpression call) {
        return (call.mode() instanceof Partial$ || call.mode() instanceof Complete$)
                && (call.filter().isDefined()
                        || call.aggregateFunction() instanceof First
                        || call.aggregateFunction().children().size() > 1)
                && ImpureFunction.containsUdf(call.aggregateFunction());
    }
}
