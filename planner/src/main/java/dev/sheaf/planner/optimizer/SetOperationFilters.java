package dev.sheaf.planner.optimizer;

import dev.sheaf.columnar.type.Type;
import dev.sheaf.expression.ArithmeticOperator;
import dev.sheaf.expression.Expr;
import dev.sheaf.expression.Exprs;
import dev.sheaf.expression.Symbol;
import dev.sheaf.expression.cast.Casts;
import dev.sheaf.planner.plan.LogicalPlan;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** A filter on the result of INTERSECT or EXCEPT also applies to the right operand, whose other rows cannot match. */
final class SetOperationFilters {
    private SetOperationFilters() {}

    /** The {@code predicates} that use only the null-matching keys among a semi or anti join's {@code conditions}, over its right input. */
    static List<Expr> copyToRight(
            List<Expr> predicates, List<Expr> conditions, Set<Symbol> leftColumns, Set<Symbol> rightColumns) {
        Map<Symbol, Expr> rightKeys = new HashMap<>();
        for (Expr condition : predicates.isEmpty() ? List.<Expr>of() : conditions) {
            if (JoinPredicates.asKey(condition, leftColumns, rightColumns) instanceof LogicalPlan.JoinKey key
                    && key.nullsMatch()
                    && key.left() instanceof Symbol column
                    && key.right() instanceof Symbol) {
                rightKeys.put(column, key.right());
            }
        }
        return predicates.stream()
                .filter(predicate -> !rightKeys.isEmpty()
                        && rightKeys.keySet().containsAll(Exprs.getSymbols(predicate))
                        && !Exprs.contains(predicate, SetOperationFilters::preventsCopy))
                .map(predicate -> Exprs.substitute(predicate, rightKeys))
                .toList();
    }

    /** A call that can fail other than by overflow is not run on rows that the left operand may lack. */
    private static boolean preventsCopy(Expr node) {
        return switch (node) {
            case Expr.Call call
            when call.function().getOperator() instanceof ArithmeticOperator operator
                    && operator.failsOnlyOnOverflow() ->
                call.arguments().stream()
                        .anyMatch(argument ->
                                !(argument instanceof Expr.Literal) && argument.type() == Type.Primitive.INTERVAL);
            case Expr.Call call ->
                call.function().canFail() || call.arguments().stream().anyMatch(SetOperationFilters::isAmbiguous);
            case Expr.Cast cast ->
                isAmbiguous(cast.input())
                        || Casts.canFail(new Expr.Cast(
                                new Expr.Literal(cast.input().type(), null), cast.type(), cast.lenient()));
            default -> false;
        };
    }

    /** Whether a function could distinguish two values that are equal, such as 0.0 and -0.0, or 1 month and 30 days. */
    private static boolean isAmbiguous(Expr value) {
        return !(value instanceof Expr.Literal) && !value.type().isBitwiseComparable();
    }
}
