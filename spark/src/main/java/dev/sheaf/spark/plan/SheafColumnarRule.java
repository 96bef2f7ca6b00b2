package dev.sheaf.spark.plan;

import dev.sheaf.spark.convert.FallbackException;
import dev.sheaf.spark.convert.ScalaConverters;
import dev.sheaf.spark.expression.ExpressionTranslator;
import dev.sheaf.spark.shim.SparkShim;
import dev.sheaf.spark.translate.AggregateTranslator;
import java.lang.invoke.MethodHandles;
import java.util.ArrayList;
import java.util.List;
import org.apache.spark.SparkEnv;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.rules.Rule;
import org.apache.spark.sql.catalyst.trees.TreeNodeTag;
import org.apache.spark.sql.execution.BaseLimitExec;
import org.apache.spark.sql.execution.BaseSubqueryExec;
import org.apache.spark.sql.execution.ExpandExec;
import org.apache.spark.sql.execution.FilterExec;
import org.apache.spark.sql.execution.GenerateExec;
import org.apache.spark.sql.execution.InSubqueryExec;
import org.apache.spark.sql.execution.ProjectExec;
import org.apache.spark.sql.execution.SortExec;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.UnionExec;
import org.apache.spark.sql.execution.adaptive.AQEShuffleReadExec;
import org.apache.spark.sql.execution.adaptive.QueryStageExec;
import org.apache.spark.sql.execution.aggregate.BaseAggregateExec;
import org.apache.spark.sql.execution.datasources.WriteFilesExec;
import org.apache.spark.sql.execution.datasources.v2.ContinuousScanExec;
import org.apache.spark.sql.execution.datasources.v2.RealTimeStreamScanExec;
import org.apache.spark.sql.execution.exchange.BroadcastExchangeExec;
import org.apache.spark.sql.execution.exchange.Exchange;
import org.apache.spark.sql.execution.exchange.ReusedExchangeExec;
import org.apache.spark.sql.execution.exchange.ShuffleExchangeExec;
import org.jspecify.annotations.Nullable;

/** Replaces supported Spark nodes with Sheaf nodes, and tags each remaining node with its fallback reason. */
public final class SheafColumnarRule extends Rule<SparkPlan> {
    public static final String ENABLED_KEY = "spark.sheaf.enabled";

    private static final TreeNodeTag<String> FALLBACK_REASON_TAG = new TreeNodeTag<>("dev.sheaf.reason");

    static {
        SparkShim.adaptSubclasses(MethodHandles.lookup());
    }

    /** Returns the reason that {@code node} runs in Spark. */
    public static String getFallbackReason(SparkPlan node) {
        return ScalaConverters.toOptional(node.getTagValue(FALLBACK_REASON_TAG)).orElse("it was planned without Sheaf");
    }

    @Override
    public SparkPlan apply(SparkPlan plan) {
        String fallbackReason = findSessionFallbackReason();
        if (fallbackReason != null) {
            return tagPlan(plan, fallbackReason);
        }
        if (plan.exists(node -> node instanceof ContinuousScanExec || node instanceof RealTimeStreamScanExec)) {
            return tagPlan(plan, "a continuous or real-time stream cannot wait for a batch to fill");
        }
        SparkPlan rewritten = InputFileRewriter.rewrite(plan);
        if (rewritten.exists(InputFileRewriter::usesInputFile)) {
            return tagPlan(
                    plan,
                    "the stage uses input_file_name or a function like it, but not directly on a scan of Sheaf's");
        }
        UdfSupport.tagNodesBelowLimits(rewritten);
        return replaceNode(rewritten, true);
    }

    private static SparkPlan tagPlan(SparkPlan plan, String reason) {
        ScalaConverters.toList(plan.map(node -> node)).forEach(node -> tagFallback(node, reason));
        return plan;
    }

    private @Nullable String findSessionFallbackReason() {
        if (conf().getConfString(ENABLED_KEY, "true").strip().equalsIgnoreCase("false")) {
            return ENABLED_KEY + " is false";
        }
        if (SparkEnv.get().securityManager().getIOEncryptionKey().isDefined()) {
            return "spark.io.encryption.enabled is set, and Sheaf does not encrypt spill files";
        }
        return null;
    }

    private static SparkPlan tagFallback(SparkPlan node, String reason) {
        node.setTagValue(FALLBACK_REASON_TAG, reason);
        return node;
    }

    /** @param orderRequired whether an ancestor may rely on the output ordering of {@code original} */
    private static SparkPlan replaceNode(SparkPlan original, boolean orderRequired) {
        if (original instanceof SheafNode
                || original instanceof QueryStageExec
                || original instanceof AQEShuffleReadExec
                || original instanceof ReusedExchangeExec) {
            return original;
        }
        SparkPlan node = original.subqueries().isEmpty()
                ? original
                : original.mapExpressions(SheafColumnarRule::replacePruningBroadcasts);
        try {
            UdfSupport.checkSupported(node);
            OperatorSupport.checkSupported(node, ExpressionTranslator.TranslationListener.NONE);
        } catch (FallbackException unsupported) {
            boolean childOrderRequired = !(node instanceof Exchange || node instanceof SortExec);
            return tagFallback(
                    node.mapChildren(child -> replaceNode(child, childOrderRequired)), unsupported.getReason());
        }
        List<SparkPlan> children = new ArrayList<>();
        for (SparkPlan child : ScalaConverters.toList(node.children())) {
            children.add(replaceNode(
                    removeRedundantSort(node, children.size(), child), requiresInputOrder(node, orderRequired)));
        }
        SparkPlan rebuilt = node.withNewChildren(ScalaConverters.toSeq(children));
        if (!justifiesRowConversion(node)
                && children.stream().noneMatch(child -> PlanFragmenter.unwrap(child) instanceof SheafNode)) {
            return tagFallback(
                    rebuilt, "its input is row-based, and conversion to columns would cost more than it saves");
        }
        SparkPlan sheafNode = switch (rebuilt) {
            case ShuffleExchangeExec exchange -> ColumnarShuffle.of(exchange);
            case BroadcastExchangeExec exchange -> ColumnarBroadcast.of(exchange);
            case WriteFilesExec write -> WriteSupport.of(write);
            default -> new SheafExec(rebuilt);
        };
        sheafNode.copyTagsFrom(node);
        return orderRequired
                        && SheafExec.reordersRows(node)
                        && !node.outputOrdering().isEmpty()
                ? replaceNode(new SortExec(node.outputOrdering(), false, sheafNode, 0), false)
                : sheafNode;
    }

    /**
     * Without adaptive execution, no rule visits the broadcast that dynamic partition pruning adds and a join then
     * reuses.
     */
    private static Expression replacePruningBroadcasts(Expression expression) {
        return expression instanceof InSubqueryExec in && in.plan().child() instanceof BroadcastExchangeExec
                ? in.withNewPlan((BaseSubqueryExec) in.plan().mapChildren(exchange -> replaceNode(exchange, false)))
                : expression.mapChildren(SheafColumnarRule::replacePruningBroadcasts);
    }

    private static boolean justifiesRowConversion(SparkPlan node) {
        return SheafExec.reordersRows(node)
                || ScanSupport.isScan(node)
                || node instanceof SortExec
                || node instanceof BroadcastExchangeExec
                || node instanceof WriteFilesExec;
    }

    private static boolean requiresInputOrder(SparkPlan node, boolean orderRequired) {
        return switch (node) {
            case BaseAggregateExec aggregate -> AggregateTranslator.dependsOnOrder(aggregate);
            case ProjectExec _, FilterExec _, ExpandExec _, GenerateExec _, UnionExec _ -> orderRequired;
            case BaseLimitExec _, WriteFilesExec _ -> true;
            default -> false;
        };
    }

    /**
     * Removes a local sort that only satisfies the required child ordering of Spark's operator, which Sheaf's does not
     * need.
     */
    private static SparkPlan removeRedundantSort(SparkPlan parent, int childIndex, SparkPlan child) {
        return SheafExec.reordersRows(parent)
                        && child instanceof SortExec sort
                        && !sort.global()
                        && sort.sortOrder().size()
                                == parent.requiredChildOrdering()
                                        .apply(childIndex)
                                        .size()
                ? sort.child()
                : child;
    }
}
