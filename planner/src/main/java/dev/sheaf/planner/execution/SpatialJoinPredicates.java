package dev.sheaf.planner.execution;

import dev.sheaf.columnar.type.Type;
import dev.sheaf.expression.Comparison;
import dev.sheaf.expression.Expr;
import dev.sheaf.expression.Exprs;
import dev.sheaf.expression.Symbol;
import dev.sheaf.expression.cast.Casts;
import dev.sheaf.expression.function.spatial.SpatialDistanceFunction;
import dev.sheaf.expression.function.spatial.SpatialPredicate;
import dev.sheaf.expression.function.spatial.SpatialPredicateFunction;
import dev.sheaf.operators.spatial.SpatialJoinCondition;
import dev.sheaf.planner.plan.LogicalPlan;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Finds the condition of a join that an R-tree over its build side can evaluate. */
final class SpatialJoinPredicates {
    private SpatialJoinPredicates() {}

    /**
     * Returns the first spatial predicate between the two sides, or null.
     *
     * @param columnResolver makes an expression a column of the build side
     */
    static @Nullable SpatialJoinCondition findCondition(LogicalPlan.Join join, Function<Expr, Symbol> columnResolver) {
        Set<Symbol> probeSymbols = Set.copyOf(join.left().output());
        Set<Symbol> buildSymbols = Set.copyOf(join.right().output());
        for (Expr original : join.conditions()) {
            Expr condition = toImpliedPredicate(original);
            if (!(condition
                            instanceof
                            Expr.Call(
                                    SpatialPredicateFunction(SpatialPredicate predicate),
                                    List<Expr> arguments,
                                    var _))
                    || !predicate.requiresOverlap()
                    // An operand that can fail must not be evaluated before an earlier condition that may guard it.
                    || (join.conditions().indexOf(original) > 0
                            && arguments.stream().anyMatch(Casts::canFail))) {
                continue;
            }
            int buildIndex = isOver(buildSymbols, arguments.get(1)) ? 1 : 0;
            Expr probe = arguments.get(1 - buildIndex);
            Expr distance = arguments.size() > 2 ? arguments.get(2) : null;
            boolean isBuildDistance = distance != null && isOver(buildSymbols, distance);
            if (isOver(buildSymbols, arguments.get(buildIndex))
                    && isOver(probeSymbols, probe)
                    && (distance == null || isBuildDistance || isOver(probeSymbols, distance))) {
                return new SpatialJoinCondition(
                        condition,
                        buildIndex == 1 ? predicate : predicate.flip(),
                        probe,
                        columnResolver.apply(arguments.get(buildIndex)),
                        isBuildDistance ? null : distance,
                        distance != null && isBuildDistance ? columnResolver.apply(distance) : null);
            }
        }
        return null;
    }

    /** Maps an upper bound on {@code ST_Distance} to {@code ST_DWithin}. The join still tests the comparison itself. */
    private static Expr toImpliedPredicate(Expr condition) {
        if (condition instanceof Expr.Compare(Comparison comparison, Expr left, Expr right)
                && comparison.isOrdering()
                && (comparison.isLess() ? left : right)
                        instanceof Expr.Call(SpatialDistanceFunction _, List<Expr> geometries, var _)
                // NaN is greater than every distance in a comparison, and ST_DWithin is false for it.
                && (comparison.isLess() ? right : left) instanceof Expr.Literal(Type type, Double limit)
                && !limit.isNaN()) {
            return SpatialPredicate.DWITHIN.createCall(
                    List.of(geometries.getFirst(), geometries.getLast(), new Expr.Literal(type, limit)));
        }
        return condition;
    }

    private static boolean isOver(Set<Symbol> symbols, Expr value) {
        return symbols.containsAll(Exprs.getSymbols(value));
    }
}
