package dev.sheaf.planner.execution;

import dev.sheaf.expression.Expr;
import dev.sheaf.expression.Exprs;
import dev.sheaf.expression.Symbol;
import dev.sheaf.expression.cast.Casts;
import dev.sheaf.operators.sort.SortKey;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * A filter on {@code symbol} that a join or top-N pushes to table scans. A scan may drop rows that fail it. It is
 * pushed down, following renames and functions of one column, through every node where dropping such rows affects no other row.
 *
 * @param preferredOrder the scan order in which the predicate becomes selective earliest
 * @param producer the pipeline that must be complete before a predicate is created
 */
record DynamicFilter(
        Symbol symbol,
        PredicateFactory predicateFactory,
        @Nullable SortKey preferredOrder,
        @Nullable PipelineNode<?> producer) {
    /** A scan evaluates the function again, so it must be small. */
    private static final int MAX_FUNCTION_NODE_COUNT = 8;

    interface PredicateFactory {
        /** Returns the predicate on {@code value}, an expression of one column, for a table of {@code scanRowCount} rows, or null if there is none. */
        @Nullable
        Supplier<Expr> createPredicate(Expr value, long scanRowCount);
    }

    /**
     * Creates a filter on {@code value}, or returns null unless that is a column or a cheap, infallible function of one
     * column, such as a widening cast. The column's equal values must be identical, because the filter moves between
     * equal keys.
     */
    static @Nullable DynamicFilter of(
            Expr value, PredicateFactory predicateFactory, @Nullable PipelineNode<?> producer) {
        if (value instanceof Symbol symbol) {
            return new DynamicFilter(symbol, predicateFactory, null, producer);
        }
        Set<Symbol> symbols = Exprs.getSymbols(value);
        if (symbols.size() != 1
                || Exprs.countTreeNodes(value) > MAX_FUNCTION_NODE_COUNT
                || Exprs.contains(value, node -> !node.type().layout().fitsLong())
                || Casts.canFail(value)) {
            return null;
        }
        Symbol source = symbols.iterator().next();
        return new DynamicFilter(
                source,
                (column, scanRowCount) ->
                        predicateFactory.createPredicate(Exprs.substitute(value, Map.of(source, column)), scanRowCount),
                null,
                producer);
    }

    DynamicFilter withSymbol(Symbol newSymbol) {
        return new DynamicFilter(
                newSymbol,
                predicateFactory,
                preferredOrder == null
                        ? null
                        : new SortKey(newSymbol, preferredOrder.descending(), preferredOrder.nullsFirst()),
                producer);
    }

    /** Returns the filters whose symbol is in {@code symbols}. */
    static List<DynamicFilter> retainForSymbols(Collection<Symbol> symbols, List<DynamicFilter> dynamicFilters) {
        return dynamicFilters.stream()
                .filter(dynamicFilter -> symbols.contains(dynamicFilter.symbol))
                .toList();
    }

    /** Returns the filters that may run before {@code expressions}: none if one of those must see every row. */
    static List<DynamicFilter> retainBelow(List<Expr> expressions, List<DynamicFilter> dynamicFilters) {
        return dynamicFilters.isEmpty() || expressions.stream().noneMatch(Exprs::containsStatefulCall)
                ? dynamicFilters
                : List.of();
    }

    /** Maps the filters to the input of a node that assigns {@code values[i]} to {@code outputs[i]}. */
    static List<DynamicFilter> mapThroughProjection(
            List<Symbol> outputs, List<? extends Expr> values, List<DynamicFilter> dynamicFilters) {
        List<DynamicFilter> renamed = new ArrayList<>();
        for (DynamicFilter dynamicFilter : retainForSymbols(outputs, dynamicFilters)) {
            Expr value = values.get(outputs.indexOf(dynamicFilter.symbol));
            if (value instanceof Symbol source) {
                renamed.add(dynamicFilter.withSymbol(source));
            } else if (of(value, dynamicFilter.predicateFactory, dynamicFilter.producer)
                    instanceof DynamicFilter derived) {
                renamed.add(derived);
            }
        }
        return renamed;
    }
}
