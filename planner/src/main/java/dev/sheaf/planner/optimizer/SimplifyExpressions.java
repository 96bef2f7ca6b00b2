package dev.sheaf.planner.optimizer;

import dev.sheaf.columnar.error.SheafException;
import dev.sheaf.columnar.memory.QueryScope;
import dev.sheaf.columnar.type.Type;
import dev.sheaf.expression.Comparison;
import dev.sheaf.expression.Expr;
import dev.sheaf.expression.Exprs;
import dev.sheaf.expression.ParameterPlaceholder;
import dev.sheaf.expression.Symbol;
import dev.sheaf.expression.cast.Casts;
import dev.sheaf.expression.eval.ConstantFolder;
import dev.sheaf.planner.plan.LogicalPlan;
import dev.sheaf.planner.plan.Plans;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;

/**
 * Folds constants and normalizes predicates to the forms that pushdown, cardinality estimation and pruning recognize.
 */
final class SimplifyExpressions implements OptimizerRule {
    @Override
    public LogicalPlan apply(LogicalPlan root) {
        return Plans.rewriteBottomUp(root, plan -> Plans.mapExpressions(plan, SimplifyExpressions::simplify));
    }

    static Expr simplify(Expr original) {
        if (original instanceof Symbol || original instanceof Expr.Literal) {
            return original;
        }
        Set<Expr> largeConstants = Collections.newSetFromMap(new IdentityHashMap<>(0));
        return Exprs.rewriteBottomUp(original, expr -> switch (expr) {
            case Symbol _, Expr.Literal _, Expr.Call(ParameterPlaceholder _, var _, var _) -> expr;
            default -> isConstant(expr, largeConstants) ? foldConstant(expr, largeConstants) : simplifyNode(expr);
        });
    }

    private static boolean isConstant(Expr expr, Set<Expr> largeConstants) {
        for (Expr child : Exprs.getChildren(expr)) {
            if (!(child instanceof Expr.Literal) && !largeConstants.contains(child)) {
                return false;
            }
        }
        return true;
    }

    /** A large value stays an expression, and is added to {@code largeConstants} so that its parent can still be folded. */
    private static Expr foldConstant(Expr expr, Set<Expr> largeConstants) {
        try {
            if (ConstantFolder.evaluateIfSmall(expr) instanceof Expr.Literal literal) {
                return literal;
            }
            largeConstants.add(expr);
        } catch (SheafException deferredToExecution) {
            QueryScope.checkCancelled();
        }
        return expr;
    }

    private static Expr simplifyNode(Expr expr) {
        return switch (expr) {
            case Expr.Not(Expr.Not(Expr input)) -> input;
            case Expr.Not(Expr.Compare compare) ->
                new Expr.Compare(compare.comparison().negate(), compare.left(), compare.right());
            case Expr.Compare(Comparison comparison, Expr.Literal left, Expr right) ->
                unwrapComparison(comparison.flip(), right, left);
            case Expr.Compare(Comparison comparison, Expr left, Expr.Literal right) ->
                unwrapComparison(comparison, left, right);
            case Expr.Coalesce coalesce -> simplifyCoalesce(coalesce.arguments());
            case Expr.Case caseExpr -> simplifyCase(caseExpr);
            case Expr.And _ -> {
                Set<Expr> conjuncts = new LinkedHashSet<>(Exprs.extractConjuncts(expr));
                yield conjuncts.contains(Expr.FALSE) ? Expr.FALSE : Exprs.and(List.copyOf(conjuncts));
            }
            case Expr.Or or ->
                simplifyDisjunction(or.terms().stream()
                        .flatMap(term -> term instanceof Expr.Or inner ? inner.terms().stream() : Stream.of(term))
                        .distinct()
                        .toList());
            default -> expr;
        };
    }

    private static Expr simplifyCoalesce(List<Expr> values) {
        List<Expr> remaining = values.stream()
                .dropWhile(value -> value instanceof Expr.Literal literal && literal.value() == null)
                .toList();
        return remaining.size() == 1 || remaining.getFirst() instanceof Expr.Literal
                ? remaining.getFirst()
                : new Expr.Coalesce(remaining);
    }

    private static Expr simplifyCase(Expr.Case caseExpr) {
        List<Expr.When> remaining = caseExpr.branches().stream()
                .filter(branch -> !(branch.condition() instanceof Expr.Literal literal) || literal.equals(Expr.TRUE))
                .toList();
        return remaining.isEmpty()
                ? caseExpr.otherwise()
                : remaining.getFirst().condition().equals(Expr.TRUE)
                        ? remaining.getFirst().result()
                        : new Expr.Case(remaining, caseExpr.otherwise());
    }

    /**
     * Unwraps the column in a comparison: removes a cast if {@code constant} is exactly representable in the column's
     * type, and removes a COALESCE default.
     */
    private static Expr unwrapComparison(Comparison comparison, Expr value, Expr.Literal constant) {
        if (constant.value() == null && comparison != Comparison.DISTINCT && comparison != Comparison.NOT_DISTINCT) {
            return new Expr.Literal(Type.Primitive.BOOLEAN, null);
        }
        if (value instanceof Expr.Cast(Expr input, Type targetType, var _)
                && (Casts.isLossless(input.type(), targetType)
                        // The text of a UUID has the same order as the UUID.
                        || (input.type() == Type.Primitive.UUID && targetType == Type.Primitive.VARCHAR))) {
            Expr.Literal narrowedConstant = ConstantFolder.evaluate(new Expr.Cast(constant, input.type(), true));
            if (ConstantFolder.evaluate(new Expr.Cast(narrowedConstant, targetType, true))
                    .equals(constant)) {
                return unwrapComparison(comparison, input, narrowedConstant);
            }
        }
        if (value instanceof Expr.Coalesce(List<Expr> values)
                && values.size() == 2
                && values.getFirst() instanceof Symbol column
                && values.getLast() instanceof Expr.Literal fallback
                && fallback.value() != null) {
            Expr compare = new Expr.Compare(comparison, column, constant);
            return ConstantFolder.evaluate(new Expr.Compare(comparison, fallback, constant))
                            .equals(Expr.TRUE)
                    ? new Expr.Or(List.of(compare, new Expr.IsNull(column)))
                    : new Expr.And(List.of(compare, Exprs.isNotNull(column)));
        }
        return new Expr.Compare(comparison, value, constant);
    }

    /** Factors out the conjuncts common to all terms, and merges equalities with constants into IN lists. */
    private static Expr simplifyDisjunction(List<Expr> terms) {
        List<Expr> common = new ArrayList<>(Exprs.extractConjuncts(terms.getFirst()));
        terms.forEach(term -> common.retainAll(Exprs.extractConjuncts(term)));
        if (terms.contains(Expr.TRUE)) {
            return Expr.TRUE;
        }
        if (!common.isEmpty() && common.stream().noneMatch(Casts::canFail)) {
            List<Expr> residualTerms = terms.stream()
                    .map(term -> Exprs.and(Exprs.extractConjuncts(term).stream()
                            .filter(conjunct -> !common.contains(conjunct))
                            .toList()))
                    .toList();
            common.addAll(Exprs.extractConjuncts(simplifyDisjunction(residualTerms)));
            return Exprs.and(common);
        }
        Map<Object, List<Expr.Literal>> inLists = new HashMap<>();
        List<Expr> retained = new ArrayList<>();
        for (Expr term : terms) {
            if (term instanceof Expr.Compare(Comparison comparison, Expr value, Expr.Literal item)
                    && comparison == Comparison.EQUAL) {
                if (inLists.putIfAbsent(value, new ArrayList<>()) == null) {
                    retained.add(new Expr.In(value, Objects.requireNonNull(inLists.get(value))));
                }
                Objects.requireNonNull(inLists.get(value)).add(item);
            } else if (!term.equals(Expr.FALSE)) {
                retained.add(term);
            }
        }
        return Exprs.or(retained);
    }
}
