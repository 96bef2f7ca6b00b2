package dev.sheaf.planner.optimizer;

import dev.sheaf.expression.Comparison;
import dev.sheaf.expression.Expr;
import dev.sheaf.expression.ExprMemo;
import dev.sheaf.expression.Exprs;
import dev.sheaf.expression.Symbol;
import dev.sheaf.expression.cast.Casts;
import dev.sheaf.operators.join.JoinType;
import dev.sheaf.planner.plan.LogicalPlan;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Join predicate analysis shared by the optimizer rules. */
final class JoinPredicates {
    private JoinPredicates() {}

    /**
     * Returns the predicate as a key if it equates an expression of {@code left} with one of {@code right}; otherwise
     * null.
     */
    static LogicalPlan.@Nullable JoinKey asKey(Expr predicate, Set<Symbol> left, Set<Symbol> right) {
        if (!(predicate instanceof Expr.Compare(Comparison comparison, Expr a, Expr b))
                || (comparison != Comparison.EQUAL && comparison != Comparison.NOT_DISTINCT)) {
            return null;
        }
        boolean nullsMatch = comparison == Comparison.NOT_DISTINCT;
        return referencesOnly(a, left) && referencesOnly(b, right)
                ? new LogicalPlan.JoinKey(a, b, nullsMatch)
                : referencesOnly(b, left) && referencesOnly(a, right)
                        ? new LogicalPlan.JoinKey(b, a, nullsMatch)
                        : null;
    }

    private static boolean referencesOnly(Expr expr, Set<Symbol> columns) {
        Set<Symbol> referencedSymbols = Exprs.getSymbols(expr);
        return !referencedSymbols.isEmpty() && columns.containsAll(referencedSymbols);
    }

    /** Creates a join with {@code predicates} partitioned into keys and conditions. */
    static LogicalPlan.Join createJoin(
            JoinType joinType, LogicalPlan left, LogicalPlan right, List<Expr> predicates, @Nullable Symbol mark) {
        Set<Symbol> leftColumns = Set.copyOf(left.output());
        Set<Symbol> rightColumns = Set.copyOf(right.output());
        List<LogicalPlan.JoinKey> keys = new ArrayList<>();
        List<Expr> conditions = new ArrayList<>();
        for (Expr predicate : new LinkedHashSet<>(predicates)) {
            LogicalPlan.JoinKey key = asKey(predicate, leftColumns, rightColumns);
            boolean _ = key != null ? keys.add(key) : conditions.add(predicate);
        }
        return new LogicalPlan.Join(joinType, left, right, keys, conditions, mark);
    }

    /** Whether the predicate cannot be true in a row where all these columns are null. */
    static boolean rejectsNulls(Expr predicate, Set<Symbol> columns) {
        return ExprMemo.<Boolean>compute(predicate, (node, recursion) -> switch (node) {
            case Expr.And and -> and.terms().stream().anyMatch(recursion::apply);
            case Expr.Or or -> or.terms().stream().allMatch(recursion::apply);
            case Expr.Not(Expr.IsNull(Expr input)) -> isNull(input, columns);
            default -> isNull(node, columns);
        });
    }

    private static boolean isNull(Expr expr, Set<Symbol> nullSymbols) {
        return ExprMemo.<Boolean>compute(
                expr,
                (node, recursion) -> node instanceof Symbol symbol
                        ? nullSymbols.contains(symbol)
                        : isStrict(node) && Exprs.getChildren(node).stream().anyMatch(recursion::apply));
    }

    private static boolean isStrict(Expr expr) {
        return switch (expr) {
            case Expr.Call call -> call.function().isStrict();
            case Expr.Compare compare ->
                compare.comparison() != Comparison.DISTINCT && compare.comparison() != Comparison.NOT_DISTINCT;
            case Expr.Cast _, Expr.In _, Expr.Not _ -> true;
            default -> false;
        };
    }

    /** Returns the predicate on only {@code columns} that an OR implies, or TRUE if there is none. */
    static Expr deriveImpliedPredicate(Expr predicate, Set<Symbol> columns) {
        if (!(predicate instanceof Expr.Or or)) {
            return Expr.TRUE;
        }
        List<Expr> terms = or.terms().stream()
                .map(term -> Exprs.and(Exprs.extractConjuncts(term).stream()
                        .filter(conjunct -> referencesOnly(conjunct, columns) && !Casts.canFail(conjunct))
                        .toList()))
                .toList();
        return SimplifyExpressions.simplify(Exprs.or(terms));
    }
}
