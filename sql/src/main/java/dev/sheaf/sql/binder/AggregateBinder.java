package dev.sheaf.sql.binder;

import dev.sheaf.columnar.error.SheafException;
import dev.sheaf.columnar.type.Type;
import dev.sheaf.expression.Expr;
import dev.sheaf.expression.ExprMemo;
import dev.sheaf.expression.Exprs;
import dev.sheaf.expression.Symbol;
import dev.sheaf.expression.aggregate.AggregateCall;
import dev.sheaf.expression.registry.AggregateFunctionRegistry;
import dev.sheaf.planner.plan.LogicalPlan;
import dev.sheaf.planner.plan.ProjectionBuilder;
import dev.sheaf.sql.ast.Expression;
import dev.sheaf.sql.ast.SourceSpan;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * The keys and aggregates of one SELECT. Its later clauses are first bound over the ungrouped columns, and then rewritten
 * in terms of the keys.
 */
final class AggregateBinder {
    private static final int MAX_GROUPING_ARGUMENT_COUNT = 63;

    /** The subqueries and {@code unnest} calls of the keys and of the aggregates' arguments. */
    private final GeneratedColumns generatedColumns = new GeneratedColumns();

    private final GeneratedColumns outputColumns;
    private final Set<Symbol> inputColumns;
    private final Set<Symbol> results = new HashSet<>();
    private final Map<AggregateCall, Symbol> calls = new LinkedHashMap<>();
    private final Map<Symbol, List<Expr>> groupingCalls = new LinkedHashMap<>();
    private final Map<Symbol, SourceSpan> referenceSpans = new HashMap<>();
    private final Map<Expr, Symbol> keys = new LinkedHashMap<>();
    private final Map<Expr, Symbol> representatives = new HashMap<>();
    private Set<Symbol> nonKeys = Set.of();
    private boolean isGrouped;

    /** @param outputColumns the subqueries and {@code unnest} calls of the select list, which the keys may use */
    AggregateBinder(LogicalPlan input, GeneratedColumns outputColumns) {
        this.outputColumns = outputColumns;
        inputColumns = Set.copyOf(input.output());
    }

    void recordReference(Symbol symbol, SourceSpan span) {
        referenceSpans.putIfAbsent(symbol, span);
    }

    void setNonKeys(Set<Symbol> columns) {
        nonKeys = columns;
    }

    boolean isNonKey(Symbol column) {
        return nonKeys.contains(column);
    }

    /** Lets later clauses use {@code value}, whose collation key is a grouping key, as its first value in each group. */
    void addRepresentative(Expr value) {
        AggregateCall first =
                AggregateFunctionRegistry.bindCall("first", List.of(generatedColumns.copyFrom(outputColumns, value)));
        representatives.put(value, calls.computeIfAbsent(first, _ -> Symbol.create("first", value.type())));
    }

    boolean hasCalls() {
        return !calls.isEmpty();
    }

    boolean isAggregate(Symbol symbol) {
        return results.contains(symbol);
    }

    boolean isInputColumn(Symbol symbol) {
        return inputColumns.contains(symbol);
    }

    /** Whether a key uses this subquery or {@code unnest} element of the select list, so that it is computed before grouping. */
    boolean isComputedForKey(Symbol symbol) {
        return generatedColumns.hasCopyOf(symbol);
    }

    Map<AggregateCall, Symbol> getCalls() {
        return calls;
    }

    /** The symbols that the aggregates use, directly or through subqueries. */
    Set<Symbol> findCallDependencies() {
        return generatedColumns.findDependencies(calls.keySet().stream()
                .flatMap(call -> call.getExpressions().stream())
                .toList());
    }

    /** @param caller the binder of the clause that contains the call */
    Symbol bind(Expression.Aggregation call, ExpressionBinder caller) {
        Symbol result = isGroupingFunction(call.call().name())
                ? bindGroupingFunction(call, caller)
                : bindAggregate(call, caller);
        results.add(result);
        return result;
    }

    static boolean isGroupingFunction(String name) {
        return name.equals("grouping") || name.equals("grouping_id");
    }

    private Symbol bindGroupingFunction(Expression.Aggregation call, ExpressionBinder caller) {
        if (call.distinct() || call.filter() != null || !call.order().isEmpty()) {
            throw call.span().createError("grouping does not take DISTINCT, ORDER BY or FILTER");
        }
        Symbol symbol = Symbol.create("grouping", Type.Primitive.BIGINT);
        groupingCalls.put(symbol, caller.bind(call.call().arguments()));
        recordReference(symbol, call.span());
        return symbol;
    }

    private Symbol bindAggregate(Expression.Aggregation call, ExpressionBinder caller) {
        AggregateCall bound =
                new AggregateCallBinder(caller.forInputClause("an aggregate", generatedColumns)).bind(call);
        Set<Symbol> referencedSymbols = Exprs.getSymbols(bound.getExpressions());
        if (!referencedSymbols.isEmpty()
                && Collections.disjoint(referencedSymbols, inputColumns)
                && referencedSymbols.stream().noneMatch(generatedColumns::defines)) {
            throw call.span().createUnsupportedError("an aggregate of only the columns to the left of a lateral join");
        }
        Symbol result =
                calls.computeIfAbsent(bound, _ -> Symbol.create(call.call().name(), bound.type()));
        caller.getCollations().propagate(AggregateCallBinder.getResultSources(bound), result);
        return result;
    }

    /**
     * Plans the aggregation of {@code input}. {@code sets} has one set for a simple GROUP BY, one empty set for a
     * global aggregation, and no set if the query does not aggregate.
     *
     * @param allKeys the keys of all sets, in source order
     */
    LogicalPlan createPlan(LogicalPlan input, List<Expr> allKeys, List<List<Expr>> sets) {
        if (allKeys.isEmpty() && !groupingCalls.isEmpty()) {
            throw Objects.requireNonNull(
                            referenceSpans.get(groupingCalls.keySet().iterator().next()))
                    .createError("grouping requires a GROUP BY clause with a key");
        }
        if (sets.isEmpty()) {
            return input;
        }
        isGrouped = true;
        List<Expr> inputKeys = allKeys.stream()
                .map(key -> generatedColumns.copyFrom(outputColumns, key))
                .toList();
        LogicalPlan source = generatedColumns.applyAll(input);
        ProjectionBuilder projections = new ProjectionBuilder(source.output());
        for (int k = 0; k < allKeys.size(); k++) {
            keys.putIfAbsent(allKeys.get(k), projections.addColumn(inputKeys.get(k), "key"));
        }
        List<LogicalPlan.Assignment<AggregateCall>> assignments = new ArrayList<>();
        calls.forEach((call, symbol) -> assignments.add(new LogicalPlan.Assignment<>(symbol, call)));
        if (sets.size() == 1 && groupingCalls.isEmpty()) {
            return new LogicalPlan.Aggregate(projections.build(source), List.copyOf(keys.values()), assignments);
        }
        return planGroupingSets(projections.build(source), sets);
    }

    private LogicalPlan planGroupingSets(LogicalPlan input, List<List<Expr>> sets) {
        List<Symbol> sources = List.copyOf(keys.values());
        List<Set<Symbol>> keySets = sets.stream()
                .map(set -> set.stream()
                        .map(key -> Objects.requireNonNull(keys.get(key)))
                        .collect(Collectors.toSet()))
                .toList();
        keys.replaceAll((_, source) -> Symbol.create(source.name(), source.type()));
        List<List<Expr>> labels = new ArrayList<>();
        for (List<Expr> set : sets) {
            List<Expr> values = new ArrayList<>();
            groupingCalls.forEach((symbol, arguments) -> values.add(computeGroupingMask(symbol, arguments, set)));
            values.add(new Expr.Literal(Type.Primitive.INTEGER, (long) labels.size()));
            labels.add(values);
        }
        List<Symbol> output = Stream.of(
                        keys.values(),
                        groupingCalls.keySet(),
                        List.of(Symbol.create("set", Type.Primitive.INTEGER)),
                        calls.values())
                .flatMap(Collection::stream)
                .toList();
        return new GroupingSetsPlanner(input, sources, keySets, labels, List.copyOf(calls.keySet()), output)
                .createPlan();
    }

    /**
     * The value of {@code grouping(...)}: one bit per argument, 1 if {@code set} does not contain it. No arguments
     * means all keys.
     */
    private Expr computeGroupingMask(Symbol call, List<Expr> explicitArguments, List<Expr> set) {
        List<Expr> arguments = explicitArguments.isEmpty() ? List.copyOf(keys.keySet()) : explicitArguments;
        if (arguments.size() > MAX_GROUPING_ARGUMENT_COUNT) {
            throw Objects.requireNonNull(referenceSpans.get(call))
                    .createError("grouping takes at most " + MAX_GROUPING_ARGUMENT_COUNT + " keys, but has "
                            + arguments.size());
        }
        if (!keys.keySet().containsAll(arguments)) {
            throw Objects.requireNonNull(referenceSpans.get(call))
                    .createError("the arguments of grouping must be keys of GROUP BY");
        }
        return new Expr.Literal(
                Type.Primitive.BIGINT,
                arguments.stream()
                        .mapToLong(key -> set.contains(key) ? 0 : 1)
                        .reduce(0, (bits, bit) -> 2 * bits + bit));
    }

    /**
     * Rewrites {@code expr} in terms of the aggregation's output. Returns it unchanged if the query does not aggregate.
     */
    Expr rewrite(Expr expr) {
        return isGrouped ? ExprMemo.compute(expr, this::rewriteNode) : expr;
    }

    private Expr rewriteNode(Expr expr, Function<Expr, Expr> rewriteChild) {
        if (expr instanceof Expr.Literal) {
            return expr;
        }
        if (keys.get(expr) instanceof Symbol key) {
            return key;
        }
        if (!representatives.isEmpty() && representatives.get(expr) instanceof Symbol representative) {
            return representative;
        }
        if (expr instanceof Symbol symbol && (inputColumns.contains(symbol) || hasValuePerInputRow(symbol))) {
            String message = "\"" + symbol.name() + "\" must be in GROUP BY, or inside an aggregate such as any_value";
            SourceSpan referenceSpan = referenceSpans.get(symbol);
            throw referenceSpan == null ? SheafException.semantic(message) : referenceSpan.createError(message);
        }
        return Exprs.mapChildren(expr, rewriteChild::apply);
    }

    /** An {@code unnest} element or a random value inside a key cannot be computed again for each group. */
    private boolean hasValuePerInputRow(Symbol symbol) {
        return isComputedForKey(symbol)
                && (outputColumns.getUnnests().isElement(symbol) || outputColumns.isVolatile(symbol));
    }
}
