package dev.sheaf.spark.translate;

import dev.sheaf.expression.Expr;
import dev.sheaf.expression.Symbol;
import dev.sheaf.expression.aggregate.AggregateCall;
import dev.sheaf.planner.plan.LogicalPlan;
import dev.sheaf.planner.plan.ProjectionBuilder;
import dev.sheaf.spark.convert.FallbackException;
import dev.sheaf.spark.convert.ScalaConverters;
import dev.sheaf.spark.expression.ExpressionTranslator;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.NamedExpression;
import org.apache.spark.sql.catalyst.expressions.aggregate.AggregateExpression;
import org.apache.spark.sql.catalyst.expressions.aggregate.AggregateFunction;
import org.apache.spark.sql.catalyst.expressions.aggregate.ApproximatePercentile;
import org.apache.spark.sql.catalyst.expressions.aggregate.CollectList;
import org.apache.spark.sql.catalyst.expressions.aggregate.Final$;
import org.apache.spark.sql.catalyst.expressions.aggregate.First;
import org.apache.spark.sql.catalyst.expressions.aggregate.Last;
import org.apache.spark.sql.catalyst.expressions.aggregate.MaxMinBy;
import org.apache.spark.sql.catalyst.expressions.aggregate.Partial$;
import org.apache.spark.sql.catalyst.expressions.aggregate.PartialMerge$;
import org.apache.spark.sql.execution.aggregate.BaseAggregateExec;

/**
 * Translates one phase of an aggregation. It uses Spark's buffer layout, so the previous or next phase may run in
 * Spark.
 */
public final class AggregateTranslator {
    private AggregateTranslator() {}

    /** Whether the result depends on the order of the rows. */
    public static boolean dependsOnOrder(BaseAggregateExec node) {
        return ScalaConverters.toList(node.aggregateExpressions()).stream()
                .map(AggregateExpression::aggregateFunction)
                .anyMatch(function -> function instanceof First
                        || function instanceof Last
                        || function instanceof MaxMinBy
                        || function instanceof CollectList
                        || function instanceof ApproximatePercentile);
    }

    private static boolean isMergeMode(AggregateExpression call) {
        return call.mode() instanceof Final$ || call.mode() instanceof PartialMerge$;
    }

    static TranslatedPlan translate(BaseAggregateExec node, TranslatedPlan input) {
        FallbackException.throwIf(node.isStreaming(), "a streaming aggregate");
        ExpressionTranslator translator = input.createTranslator();
        ProjectionBuilder projection = new ProjectionBuilder();
        List<Symbol> keys =
                translator.translateAll(OperatorTranslators.toExpressions(node.groupingExpressions())).stream()
                        .map(projection::addColumn)
                        .toList();
        List<AggregateExpression> calls = ScalaConverters.toList(node.aggregateExpressions());
        int nextBufferIndex = input.symbols().size()
                - calls.stream()
                        .filter(AggregateTranslator::isMergeMode)
                        .mapToInt(call ->
                                call.aggregateFunction().aggBufferAttributes().size())
                        .sum();
        Map<AggregateCall, Symbol> aggregateColumns = new LinkedHashMap<>();
        List<List<Expr>> buffers = new ArrayList<>();
        for (AggregateExpression call : calls) {
            AggregateFunction function = call.aggregateFunction();
            int bufferSize = function.aggBufferAttributes().size();
            AggregateBufferTranslator bufferTranslator = new AggregateBufferTranslator(
                    function,
                    isMergeMode(call)
                            ? Expr.TRUE
                            : ScalaConverters.toOptional(call.filter())
                                    .map(translator::translate)
                                    .orElse(Expr.TRUE),
                    aggregateCall -> aggregateColumns.computeIfAbsent(
                            aggregateCall,
                            _ -> Symbol.create(aggregateCall.function().name(), aggregateCall.type())));
            buffers.add(
                    isMergeMode(call)
                            ? bufferTranslator.translateMerge(
                                    input.symbols().subList(nextBufferIndex, nextBufferIndex + bufferSize))
                            : bufferTranslator.translateUpdate(translator));
            nextBufferIndex += isMergeMode(call) ? bufferSize : 0;
        }
        TranslatedPlan aggregated = input.withPlan(new LogicalPlan.Aggregate(
                projection.build(input.plan()),
                keys.stream().distinct().toList(),
                LogicalPlan.Assignment.zip(
                        List.copyOf(aggregateColumns.values()), List.copyOf(aggregateColumns.keySet()))));
        if (!calls.isEmpty()
                && calls.stream()
                        .allMatch(call -> call.mode() instanceof Partial$ || call.mode() instanceof PartialMerge$)) {
            return aggregated.project(
                    node.output(),
                    Stream.<Expr>concat(keys.stream(), buffers.stream().flatMap(List::stream))
                            .toList());
        }
        return translateResults(node, keys, buffers, aggregated);
    }

    private static TranslatedPlan translateResults(
            BaseAggregateExec node, List<Symbol> keys, List<List<Expr>> buffers, TranslatedPlan aggregated) {
        ProjectionBuilder stateProjection = new ProjectionBuilder();
        ProjectionBuilder resultProjection = new ProjectionBuilder();
        List<Symbol> values = new ArrayList<>(keys);
        for (int c = 0; c < buffers.size(); c++) {
            AggregateFunction function = node.aggregateExpressions().apply(c).aggregateFunction();
            values.add(resultProjection.addColumn(AggregateBufferTranslator.translateResult(
                    function, buffers.get(c), stateProjection, aggregated.listener())));
        }
        List<Attribute> attributes = Stream.concat(
                        ScalaConverters.toList(node.groupingExpressions()).stream()
                                .map(NamedExpression::toAttribute),
                        ScalaConverters.toList(node.aggregateAttributes()).stream())
                .toList();
        TranslatedPlan finalized = new TranslatedPlan(
                resultProjection.build(stateProjection.build(aggregated.plan())),
                attributes,
                values,
                aggregated.listener());
        return finalized.project(
                node.output(),
                finalized.createTranslator().translateAll(OperatorTranslators.toExpressions(node.resultExpressions())));
    }
}
