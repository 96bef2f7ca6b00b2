package dev.sheaf.planner.execution;

import dev.sheaf.columnar.memory.Allocator;
import dev.sheaf.columnar.type.Type;
import dev.sheaf.expression.Comparison;
import dev.sheaf.expression.Expr;
import dev.sheaf.expression.Exprs;
import dev.sheaf.expression.Symbol;
import dev.sheaf.expression.aggregate.AggregateCall;
import dev.sheaf.expression.aggregate.AggregateFunction;
import dev.sheaf.expression.aggregate.Count;
import dev.sheaf.expression.aggregate.InputOrderKey;
import dev.sheaf.expression.aggregate.ListAggregates;
import dev.sheaf.expression.kernel.NormalizedKeys;
import dev.sheaf.expression.registry.AggregateFunctionRegistry;
import dev.sheaf.planner.plan.LogicalPlan;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Executes DISTINCT calls as two aggregations: the first also groups by their arguments, so the second receives each
 * distinct value once. Both are regular aggregations, so they run in parallel regardless of the group count.
 *
 * <p>Non-distinct calls are computed in the first. If all DISTINCT calls have the same arguments and the other calls
 * have combiners, the first is a single grouping. Otherwise it has one grouping per argument set and one for the
 * non-distinct calls, and a tag column identifies the grouping of each row.
 *
 * <p>{@code mode} is executed as if it had DISTINCT. The first aggregation counts each value, so no input rows are
 * buffered.
 */
final class DistinctAggregation {

    private final AggregateExecutor aggregateExecutor;
    private final Allocator allocator;
    private final List<Symbol> keys;
    private final List<LogicalPlan.Assignment<AggregateCall>> calls;

    /** For each argument set of a DISTINCT call, the column of each argument. */
    private final Map<Set<Expr>, Map<Expr, Symbol>> argumentSets = new LinkedHashMap<>();

    private final Symbol tag = Symbol.create("grouping", Type.Primitive.INTEGER);
    private final boolean tagged;

    DistinctAggregation(
            AggregateExecutor aggregateExecutor, List<Symbol> keys, List<LogicalPlan.Assignment<AggregateCall>> calls) {
        this.aggregateExecutor = aggregateExecutor;
        this.allocator = aggregateExecutor.executor().allocator();
        this.keys = keys;
        this.calls = calls;
        boolean combinable = true;
        for (AggregateCall call : LogicalPlan.Assignment.getValues(calls)) {
            if (call.distinct()) {
                Map<Expr, Symbol> columns =
                        argumentSets.computeIfAbsent(getDistinctArguments(call), _ -> new LinkedHashMap<>());
                getDistinctArguments(call)
                        .forEach(value -> columns.putIfAbsent(value, Symbol.create("distinct", value.type())));
                if (columns.isEmpty()) {
                    // Without a key, empty input would produce one group.
                    columns.put(Expr.TRUE, Symbol.create("distinct", Type.Primitive.BOOLEAN));
                }
            } else {
                combinable &= getCombiner(call) != null;
            }
        }
        tagged = argumentSets.size() > 1 || !combinable;
    }

    static boolean isMode(AggregateCall call) {
        return call.function().equals(ListAggregates.MODE) && !call.distinct() && InputOrderKey.isUsedBy(call);
    }

    /**
     * Returns a call that selects the most frequent value, breaking ties by input order. Adds the partial calls it
     * needs to {@code innerCalls}.
     */
    private static AggregateCall rewriteMode(
            AggregateCall call, List<LogicalPlan.Assignment<AggregateCall>> innerCalls) {
        List<NormalizedKeys.SortTerm> order = new ArrayList<>();
        for (AggregateCall partialCall :
                List.of(Count.of(List.of()), AggregateFunctionRegistry.bindCall("first", List.of(InputOrderKey.KEY)))) {
            Symbol partial = Symbol.create("partial", partialCall.type());
            innerCalls.add(new LogicalPlan.Assignment<>(partial, partialCall));
            order.add(new NormalizedKeys.SortTerm(partial, order.isEmpty(), false));
        }
        return AggregateFunctionRegistry.bindCall(
                        "min_by", List.of(call.arguments().getFirst(), NormalizedKeys.of(order)))
                .withModifiers(false, call.filter());
    }

    /**
     * Returns the expressions to deduplicate by. Literals are excluded, since a function may require constant
     * arguments.
     */
    private static Set<Expr> getDistinctArguments(AggregateCall call) {
        Set<Expr> values = new LinkedHashSet<>(call.getExpressions());
        values.removeIf(Expr.Literal.class::isInstance);
        return values;
    }

    private static AggregateFunction.@Nullable PrimitiveAggregate getCombiner(AggregateCall call) {
        return ((AggregateFunction.PrimitiveAggregate) call.function()).getCombiner();
    }

    PhysicalOperation build(PhysicalOperation input) {
        List<LogicalPlan.Assignment<Expr>> added = new ArrayList<>();
        List<AggregateExecutor.Grouping> innerGroupings = new ArrayList<>();
        for (Map<Expr, Symbol> columns : argumentSets.values()) {
            columns.forEach((value, column) -> added.add(new LogicalPlan.Assignment<>(column, value)));
            innerGroupings.add(new AggregateExecutor.Grouping(
                    Stream.concat(keys.stream(), columns.values().stream()).toList(), new ArrayList<>()));
        }
        int nonDistinctIndex = tagged ? innerGroupings.size() : 0;
        if (tagged && calls.stream().anyMatch(call -> !call.value().distinct())) {
            innerGroupings.add(new AggregateExecutor.Grouping(keys, new ArrayList<>()));
        }
        List<LogicalPlan.Assignment<AggregateCall>> outerCalls = new ArrayList<>();
        for (LogicalPlan.Assignment<AggregateCall> assignment : calls) {
            AggregateCall call = assignment.value();
            if (call.distinct()) {
                Map<Expr, Symbol> columns = Objects.requireNonNull(argumentSets.get(getDistinctArguments(call)));
                AggregateCall rewrittenCall = call.mapExpressions(
                        value -> value instanceof Expr.Literal ? value : Objects.requireNonNull(columns.get(value)));
                int setIndex = List.copyOf(argumentSets.keySet()).indexOf(getDistinctArguments(call));
                outerCalls.add(new LogicalPlan.Assignment<>(
                        assignment.symbol(),
                        restrictToGrouping(
                                call.function().equals(ListAggregates.MODE)
                                        ? rewriteMode(
                                                rewrittenCall,
                                                innerGroupings.get(setIndex).calls())
                                        : rewrittenCall,
                                setIndex)));
            } else {
                Symbol partial = Symbol.create("partial", call.type());
                innerGroupings.get(nonDistinctIndex).calls().add(new LogicalPlan.Assignment<>(partial, call));
                outerCalls.add(new LogicalPlan.Assignment<>(
                        assignment.symbol(), restrictToGrouping(createFinalCall(call, partial), nonDistinctIndex)));
            }
        }
        List<PhysicalOperation> groups =
                aggregateExecutor.aggregateAll(input.appendColumns(added, allocator), innerGroupings);
        return aggregateExecutor.aggregate(
                tagged ? concat(groups, innerGroupings) : groups.getFirst(), keys, outerCalls);
    }

    /**
     * Returns the call that combines the partial results of a non-distinct call. In a dedicated grouping there is only
     * one partial result.
     */
    private static AggregateCall createFinalCall(AggregateCall call, Symbol partial) {
        AggregateFunction.PrimitiveAggregate combiner = getCombiner(call);
        return combiner != null
                ? new AggregateCall(combiner, List.of(partial), call.type())
                : AggregateFunctionRegistry.bindCall("first", List.of(partial));
    }

    /** Returns the call without DISTINCT, filtered to the rows tagged {@code groupingIndex}. */
    private AggregateCall restrictToGrouping(AggregateCall call, long groupingIndex) {
        List<Expr> filters = new ArrayList<>(Exprs.extractConjuncts(call.filter()));
        if (tagged) {
            filters.addFirst(new Expr.Compare(Comparison.EQUAL, tag, new Expr.Literal(tag.type(), groupingIndex)));
        }
        return call.withModifiers(false, Exprs.and(filters));
    }

    /**
     * Concatenates the outputs of all groupings, each with its tag and with nulls in the columns of the other
     * groupings.
     */
    private PhysicalOperation concat(List<PhysicalOperation> groups, List<AggregateExecutor.Grouping> groupings) {
        Set<Symbol> allColumns = new LinkedHashSet<>();
        for (AggregateExecutor.Grouping grouping : groupings) {
            allColumns.addAll(grouping.keys());
            allColumns.addAll(LogicalPlan.Assignment.getSymbols(grouping.calls()));
        }
        List<PhysicalOperation> padded = new ArrayList<>();
        for (PhysicalOperation groupingOutput : groups) {
            List<LogicalPlan.Assignment<Expr>> columns = new ArrayList<>();
            allColumns.forEach(column -> columns.add(new LogicalPlan.Assignment<>(
                    column,
                    groupingOutput.layout().contains(column) ? column : new Expr.Literal(column.type(), null))));
            columns.add(new LogicalPlan.Assignment<>(tag, new Expr.Literal(tag.type(), (long) padded.size())));
            padded.add(groupingOutput.project(columns, allocator));
        }
        return PhysicalOperation.concat(padded);
    }
}
