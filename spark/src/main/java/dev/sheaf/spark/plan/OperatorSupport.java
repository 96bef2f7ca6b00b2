package dev.sheaf.spark.plan;

import dev.sheaf.spark.convert.FallbackException;
import dev.sheaf.spark.convert.ScalaConverters;
import dev.sheaf.spark.convert.SparkTypeConverter;
import dev.sheaf.spark.expression.ExpressionTranslator;
import dev.sheaf.spark.translate.OperatorTranslators;
import dev.sheaf.spark.translate.TranslatedPlan;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Supplier;
import org.apache.spark.sql.catalyst.expressions.objects.StaticInvoke;
import org.apache.spark.sql.execution.FileSourceScanExec;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.UnionExec;
import org.apache.spark.sql.execution.datasources.WriteFilesExec;
import org.apache.spark.sql.execution.datasources.v2.BatchScanExec;
import org.apache.spark.sql.execution.exchange.BroadcastExchangeExec;
import org.apache.spark.sql.execution.exchange.ShuffleExchangeExec;

/** Checks whether Sheaf supports a node, independently of its children. */
public final class OperatorSupport {
    private OperatorSupport() {}

    /** The names of the expressions in the Sheaf node {@code node} that Spark evaluates. */
    public static List<String> findFallbackExpressions(SparkPlan node) {
        Set<String> names = new TreeSet<>();
        checkSupported(node, (subexpression, isFallback) -> {
            if (isFallback) {
                names.add(
                        subexpression instanceof StaticInvoke invoke
                                ? invoke.functionName()
                                : subexpression.prettyName());
            }
        });
        return List.copyOf(names);
    }

    /** @throws FallbackException if {@code plan} must run in Spark */
    public static void checkSupported(SparkPlan plan, ExpressionTranslator.TranslationListener listener) {
        SparkPlan node = plan instanceof SheafExec sheafNode ? sheafNode.getOriginal() : plan;
        Supplier<List<TranslatedPlan>> inputs = () -> ScalaConverters.toList(node.children()).stream()
                .map(child -> TranslatedPlan.createEmpty(ScalaConverters.toList(child.output()), listener))
                .toList();
        switch (node) {
            case FileSourceScanExec _, BatchScanExec _ -> ScanSupport.checkSupported(node);
            case ShuffleExchangeExec exchange ->
                ColumnarShuffle.checkSupported(exchange, inputs.get().getFirst().createTranslator());
            case BroadcastExchangeExec _, UnionExec _ -> SparkTypeConverter.of(ScalaConverters.toList(node.output()));
            case WriteFilesExec write -> WriteSupport.checkSupported(write);
            default ->
                OperatorTranslators.getRule(node)
                        .apply(
                                node.subqueries().isEmpty() ? node : ScalarSubqueryRewriter.inlineResults(node, false),
                                inputs.get());
        }
    }
}
