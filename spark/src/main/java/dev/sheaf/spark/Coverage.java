package dev.sheaf.spark;

import dev.sheaf.spark.convert.ScalaConverters;
import dev.sheaf.spark.plan.OperatorSupport;
import dev.sheaf.spark.plan.SheafColumnarRule;
import dev.sheaf.spark.plan.SheafNode;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.execution.BaseSubqueryExec;
import org.apache.spark.sql.execution.ColumnarToRowExec;
import org.apache.spark.sql.execution.CommandResultExec;
import org.apache.spark.sql.execution.EmptyRelationExec;
import org.apache.spark.sql.execution.InputAdapter;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.WholeStageCodegenExec;
import org.apache.spark.sql.execution.adaptive.AQEShuffleReadExec;
import org.apache.spark.sql.execution.adaptive.AdaptiveSparkPlanExec;
import org.apache.spark.sql.execution.adaptive.QueryStageExec;
import org.apache.spark.sql.execution.command.DataWritingCommandExec;
import org.apache.spark.sql.execution.command.ExecutedCommandExec;
import org.apache.spark.sql.execution.datasources.v2.LeafV2CommandExec;
import org.apache.spark.sql.execution.exchange.ReusedExchangeExec;

/**
 * Reports which operators of a query's physical plan, including subqueries, run in Sheaf.
 *
 * @param inSheaf the names of the operators that run in Sheaf
 * @param fallbacks the operators that fall back to Spark
 * @param computedBySpark the expressions in Sheaf operators that Spark evaluates row by row
 */
public record Coverage(List<String> inSheaf, List<Fallback> fallbacks, List<String> computedBySpark) {
    /** An operator that runs in Spark, and why. */
    public record Fallback(String operator, String reason) {}

    /** Adaptive execution replans at run time, so the result is an estimate until {@code query} has run. */
    public static Coverage of(Dataset<?> query) {
        return of(query.queryExecution().executedPlan());
    }

    /** Reports on {@code plan}. For a write, obtain the plan from a {@code QueryExecutionListener}. */
    public static Coverage of(SparkPlan plan) {
        Coverage coverage = new Coverage(new ArrayList<>(), new ArrayList<>(), new ArrayList<>());
        coverage.collectNode(plan);
        return new Coverage(
                List.copyOf(coverage.inSheaf),
                List.copyOf(coverage.fallbacks),
                coverage.computedBySpark.stream().distinct().sorted().toList());
    }

    /** Wrapper, reuse and commit nodes are not counted. */
    private void collectNode(SparkPlan node) {
        switch (node) {
            case AdaptiveSparkPlanExec adaptive ->
                collectNode(
                        adaptive.isFinalPlan()
                                ? adaptive.executedPlan()
                                : adaptive.session()
                                        .withActive(() -> new SheafColumnarRule().apply(adaptive.executedPlan())));
            case QueryStageExec stage -> collectNode(stage.plan());
            case CommandResultExec command -> collectNode(command.commandPhysicalPlan());
            case SheafNode _ -> {
                inSheaf.add(node.nodeName().strip());
                computedBySpark.addAll(OperatorSupport.findFallbackExpressions(node));
            }
            case WholeStageCodegenExec _,
                    InputAdapter _,
                    ColumnarToRowExec _,
                    AQEShuffleReadExec _,
                    ReusedExchangeExec _,
                    BaseSubqueryExec _,
                    EmptyRelationExec _,
                    ExecutedCommandExec _,
                    LeafV2CommandExec _,
                    DataWritingCommandExec _ -> {}
            default -> fallbacks.add(new Fallback(node.nodeName().strip(), SheafColumnarRule.getFallbackReason(node)));
        }
        ScalaConverters.toList(node.children()).forEach(this::collectNode);
        ScalaConverters.toList(node.subqueries()).forEach(this::collectNode);
    }

    /** The fraction of the operators that run in Sheaf, from 0 to 1. */
    public double share() {
        return fallbacks.isEmpty() ? 1 : (double) inSheaf.size() / (inSheaf.size() + fallbacks.size());
    }

    @Override
    public String toString() {
        StringBuilder text = new StringBuilder(String.format(
                Locale.ROOT,
                "%d of %d operators run in Sheaf (%.0f%%)",
                inSheaf.size(),
                inSheaf.size() + fallbacks.size(),
                Math.floor(100 * share())));
        fallbacks.forEach(fallback -> text.append("\n  ")
                .append(fallback.operator)
                .append(" runs in Spark: ")
                .append(fallback.reason));
        if (!computedBySpark.isEmpty()) {
            text.append("\n  Spark's code computes: ").append(String.join(", ", computedBySpark));
        }
        return text.toString();
    }
}
