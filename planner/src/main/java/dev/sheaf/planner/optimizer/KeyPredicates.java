package dev.sheaf.planner.optimizer;

import dev.sheaf.columnar.SortKeyEncoder;
import dev.sheaf.expression.Comparison;
import dev.sheaf.expression.Expr;
import dev.sheaf.expression.Exprs;
import dev.sheaf.expression.ParameterPlaceholder;
import dev.sheaf.expression.Symbol;
import dev.sheaf.planner.plan.LogicalPlan;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Finds the comparisons with constants that every value of a join key or grouping key satisfies. */
final class KeyPredicates {
    private KeyPredicates() {}

    /**
     * Copies the predicates on the keys to the opposite input, where rows that fail them cannot match: to the left input
     * if {@code join} keeps unmatched right rows, and otherwise to the right input.
     */
    static LogicalPlan inferPredicates(LogicalPlan.Join join) {
        boolean toLeft = join.joinType().keepsUnmatchedRight();
        List<Expr> inferred = new ArrayList<>();
        for (LogicalPlan.JoinKey key : join.keys()) {
            if (key.left() instanceof Symbol left && key.right() instanceof Symbol right) {
                collectPredicates(
                        toLeft ? join.right() : join.left(), toLeft ? right : left, toLeft ? left : right, inferred);
            }
        }
        return inferred.isEmpty()
                ? join
                : new LogicalPlan.Join(
                        join.joinType(),
                        toLeft ? PushDownFilter.push(join.left(), inferred) : join.left(),
                        toLeft ? join.right() : PushDownFilter.push(join.right(), inferred),
                        join.keys(),
                        join.conditions(),
                        join.mark());
    }

    /** Returns the non-null constant that filters in {@code plan} require {@code key} to equal, or null if none does. */
    static @Nullable Expr findConstant(LogicalPlan plan, Expr key) {
        List<Expr> predicates = new ArrayList<>();
        // Floats and intervals that compare equal can still differ.
        if (key instanceof Symbol symbol && SortKeyEncoder.isAlwaysLossless(symbol.type())) {
            collectPredicates(plan, symbol, symbol, predicates);
        }
        for (Expr predicate : predicates) {
            if (predicate instanceof Expr.Compare(Comparison comparison, var _, Expr constant)
                    && comparison == Comparison.EQUAL
                    && ParameterPlaceholder.findSample(constant) instanceof Expr.Literal sample
                    && sample.value() != null
                    && constant.type().equals(key.type())) {
                return constant;
            }
        }
        return null;
    }

    /**
     * Adds to {@code inferred} the predicates that every value of {@code key} in {@code plan} satisfies, rewritten for
     * {@code targetKey}.
     */
    private static void collectPredicates(LogicalPlan plan, Symbol key, Symbol targetKey, List<Expr> inferred) {
        switch (plan) {
            case LogicalPlan.Scan scan -> addPredicates(scan.filters(), key, targetKey, inferred);
            case LogicalPlan.Filter filter -> {
                addPredicates(Exprs.extractConjuncts(filter.predicate()), key, targetKey, inferred);
                collectPredicates(filter.input(), key, targetKey, inferred);
            }
            case LogicalPlan.Project project -> {
                for (LogicalPlan.Assignment<Expr> column : project.assignments()) {
                    if (column.symbol().equals(key) && column.value() instanceof Symbol source) {
                        collectPredicates(project.input(), source, targetKey, inferred);
                    }
                }
            }
            case LogicalPlan.Aggregate aggregate
            when aggregate.keys().contains(key) -> collectPredicates(aggregate.input(), key, targetKey, inferred);
            case LogicalPlan.Join join ->
                join.getNonPaddedInputs().forEach(side -> collectPredicates(side, key, targetKey, inferred));
            default -> {}
        }
    }

    private static void addPredicates(List<Expr> predicates, Symbol key, Symbol targetKey, List<Expr> inferred) {
        for (Expr predicate : predicates) {
            if ((predicate instanceof Expr.Compare(var _, Symbol value, Expr constant)
                            && value.equals(key)
                            && ParameterPlaceholder.findSample(constant) != null)
                    || (predicate instanceof Expr.In in && in.input().equals(key))) {
                Expr inferredPredicate = Exprs.substitute(predicate, Map.of(key, targetKey));
                if (!inferred.contains(inferredPredicate)) {
                    inferred.add(inferredPredicate);
                }
            }
        }
    }
}
