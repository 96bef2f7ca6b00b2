package dev.sheaf.sql.binder;

import dev.sheaf.expression.Expr;
import dev.sheaf.expression.Exprs;
import dev.sheaf.expression.Symbol;
import dev.sheaf.planner.plan.LogicalPlan;
import java.util.ArrayDeque;
import java.util.Collection;
import java.util.Deque;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;

/**
 * The subqueries and {@code unnest} calls of a clause. The clause's expressions refer to each as a symbol, and the plan must
 * define that symbol before it evaluates them.
 */
final class GeneratedColumns {
    private final Map<Symbol, PendingSubquery> subqueries = new LinkedHashMap<>();
    private final UnnestBinder unnestBinder = new UnnestBinder();

    /** The copy of each symbol that {@link #copyFrom} has imported. */
    private final Map<Symbol, Symbol> copies = new HashMap<>();

    void addSubquery(PendingSubquery subquery) {
        subqueries.put(subquery.getResultSymbol(), subquery);
    }

    /** The subqueries that have not been applied, each after those that it depends on. */
    List<PendingSubquery> getSubqueries() {
        return List.copyOf(subqueries.values());
    }

    int getSubqueryCount() {
        return subqueries.size();
    }

    UnnestBinder getUnnests() {
        return unnestBinder;
    }

    boolean isSubquery(Symbol symbol) {
        return subqueries.containsKey(symbol);
    }

    boolean defines(Symbol symbol) {
        return isSubquery(symbol) || unnestBinder.isElement(symbol);
    }

    /** Whether a copy of the subquery that defines {@code symbol} could give another value for the same row. */
    boolean isVolatile(Symbol symbol) {
        return subqueries.get(symbol) instanceof PendingSubquery subquery && subquery.isVolatile();
    }

    boolean hasCopyOf(Symbol symbol) {
        return copies.containsKey(symbol);
    }

    /** The symbols that {@code expressions} use, directly or through subqueries and {@code unnest} calls. */
    Set<Symbol> findDependencies(Collection<? extends Expr> expressions) {
        Set<Symbol> dependencies = Exprs.getSymbols(expressions);
        Deque<Symbol> queue = new ArrayDeque<>(dependencies);
        while (!queue.isEmpty()) {
            for (Symbol input : getInputs(queue.remove())) {
                if (dependencies.add(input)) {
                    queue.add(input);
                }
            }
        }
        return dependencies;
    }

    private Set<Symbol> getInputs(Symbol symbol) {
        if (subqueries.get(symbol) instanceof PendingSubquery subquery) {
            return subquery.findInputs();
        }
        return unnestBinder.findCall(symbol) instanceof UnnestBinder.UnnestCall call
                ? Exprs.getSymbols(call.list())
                : Set.of();
    }

    /** Rewrites {@code value} to use this clause's own copies of the columns that {@code source} generates. Each is copied once. */
    Expr copyFrom(GeneratedColumns source, Expr value) {
        for (Symbol symbol : Exprs.getSymbols(value)) {
            if (copies.containsKey(symbol)) {
                continue;
            }
            if (source.subqueries.get(symbol) instanceof PendingSubquery subquery) {
                subquery.findInputs().forEach(input -> copyFrom(source, input));
                addSubquery(subquery.copy(copies));
            } else if (source.unnestBinder.findCall(symbol) instanceof UnnestBinder.UnnestCall call) {
                copies.put(symbol, unnestBinder.bind(copyFrom(source, call.list()), call.minLevel()));
            }
        }
        return copies.isEmpty() ? value : Exprs.substitute(value, copies);
    }

    /** Adds every generated column to {@code input}. */
    LogicalPlan applyAll(LogicalPlan input) {
        return PendingSubquery.applyAll(applyUnnests(input, UnaryOperator.identity(), _ -> true), getSubqueries());
    }

    /**
     * Applies the subqueries that {@code expressions} depend on, unless an earlier call did.
     *
     * @param rewrite translates an expression to the columns of {@code input}. It has been applied to {@code expressions}.
     */
    LogicalPlan applySubqueries(
            LogicalPlan input, Collection<? extends Expr> expressions, UnaryOperator<Expr> rewrite) {
        if (subqueries.isEmpty()) {
            return input;
        }
        LogicalPlan plan = input;
        for (Symbol symbol : Exprs.getSymbols(expressions)) {
            if (subqueries.remove(symbol) instanceof PendingSubquery original) {
                PendingSubquery subquery = original.rewriteInputs(rewrite);
                plan = subquery.applyTo(applySubqueries(plan, subquery.findInputs(), rewrite));
            }
        }
        return plan;
    }

    /** Applies the {@code unnest} calls whose elements pass {@code isIncluded}, and the subqueries that their lists depend on. */
    LogicalPlan applyUnnests(LogicalPlan input, UnaryOperator<Expr> rewrite, Predicate<Symbol> isIncluded) {
        LogicalPlan plan = input;
        for (List<LogicalPlan.Assignment<Expr>> level :
                unnestBinder.groupByLevel(list -> findDependencies(List.of(list)))) {
            List<LogicalPlan.Assignment<Expr>> lists = level.stream()
                    .filter(call -> isIncluded.test(call.symbol()))
                    .map(call -> new LogicalPlan.Assignment<>(call.symbol(), rewrite.apply(call.value())))
                    .toList();
            if (!lists.isEmpty()) {
                plan = new LogicalPlan.Unnest(
                        applySubqueries(plan, LogicalPlan.Assignment.getValues(lists), rewrite), lists, null);
            }
        }
        return plan;
    }
}
