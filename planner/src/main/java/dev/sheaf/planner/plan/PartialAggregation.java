package dev.sheaf.planner.plan;

import dev.sheaf.expression.Expr;
import dev.sheaf.expression.Exprs;
import dev.sheaf.expression.Symbol;
import dev.sheaf.expression.aggregate.AggregateCall;
import dev.sheaf.expression.aggregate.AggregateFunction;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Aggregate calls decomposed so that partial results can be combined into larger groups.
 *
 * @param partialCalls the calls to run on input rows
 * @param combiners for each partial call, the function that combines its results
 * @param results the value of each original call, over the symbols of the partial calls
 */
public record PartialAggregation(
        List<LogicalPlan.Assignment<AggregateCall>> partialCalls,
        List<AggregateFunction> combiners,
        List<Expr> results) {

    /** Returns null if a call cannot be computed from partial results. */
    public static @Nullable PartialAggregation of(List<AggregateCall> calls) {
        Map<AggregateCall, Symbol> partialCalls = new LinkedHashMap<>();
        List<Expr> results = Plans.map(calls, call -> expand(call, partialCalls));
        List<AggregateFunction> combiners = new ArrayList<>();
        for (AggregateCall partialCall : partialCalls.keySet()) {
            AggregateFunction combiner = ((AggregateFunction.PrimitiveAggregate) partialCall.function()).getCombiner();
            if (combiner == null || partialCall.distinct()) {
                return null;
            }
            combiners.add(combiner);
        }
        return new PartialAggregation(
                LogicalPlan.Assignment.zip(List.copyOf(partialCalls.values()), List.copyOf(partialCalls.keySet())),
                combiners,
                results);
    }

    private static Expr expand(AggregateCall call, Map<AggregateCall, Symbol> partialCalls) {
        return call.function() instanceof AggregateFunction.CompositeAggregate composite
                ? composite.expand(
                        call,
                        partialCall -> expand(partialCall.withModifiers(call.distinct(), call.filter()), partialCalls))
                : partialCalls.computeIfAbsent(
                        call, _ -> Symbol.create(call.function().name(), call.type()));
    }

    /**
     * Aggregates {@code input}, whose last columns are the partial results. The output also ends in those columns,
     * under new symbols.
     */
    public LogicalPlan.Aggregate combine(LogicalPlan input, List<Symbol> keys) {
        List<LogicalPlan.Assignment<AggregateCall>> calls = new ArrayList<>();
        for (Symbol partialColumn : getPartialColumns(input)) {
            calls.add(new LogicalPlan.Assignment<>(
                    Symbol.create(partialColumn.name(), partialColumn.type()),
                    new AggregateCall(combiners.get(calls.size()), List.of(partialColumn), partialColumn.type())));
        }
        return new LogicalPlan.Aggregate(input, keys, calls);
    }

    /** Returns the final result expressions over {@code input}, whose last columns are the partial results. */
    public List<Expr> getResultExpressions(LogicalPlan input) {
        Map<Symbol, Symbol> symbolMapping = new HashMap<>();
        getPartialColumns(input)
                .forEach(column ->
                        symbolMapping.put(partialCalls.get(symbolMapping.size()).symbol(), column));
        return Plans.map(results, result -> Exprs.substitute(result, symbolMapping));
    }

    private List<Symbol> getPartialColumns(LogicalPlan input) {
        List<Symbol> columns = input.output();
        return columns.subList(columns.size() - partialCalls.size(), columns.size());
    }
}
