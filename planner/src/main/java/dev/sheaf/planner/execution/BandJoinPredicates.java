package dev.sheaf.planner.execution;

import dev.sheaf.columnar.type.NumericTypes;
import dev.sheaf.columnar.type.Type;
import dev.sheaf.expression.ArithmeticOperator;
import dev.sheaf.expression.Comparison;
import dev.sheaf.expression.Expr;
import dev.sheaf.expression.Symbol;
import dev.sheaf.expression.cast.Casts;
import dev.sheaf.expression.eval.ConstantFolder;
import dev.sheaf.expression.registry.ScalarFunctionRegistry;
import java.util.List;
import java.util.Set;

/** Derives two inequalities from {@code abs(a - b) < c}, which a join can use for a range search of its build side. */
final class BandJoinPredicates {
    /**
     * The bounds are doubles, which cannot overflow. They are widened by this fraction of {@code a} to cover its
     * rounding error.
     */
    private static final double VALUE_TOLERANCE = 1e-12;

    /** The relative tolerance for {@code c}, which also covers a difference rounded to FLOAT. */
    private static final double WIDTH_TOLERANCE = 1e-6;

    private BandJoinPredicates() {}

    /** Returns comparisons implied by {@code condition}, each with {@code buildSymbols} in its right operand. */
    static List<Expr.Compare> deriveComparisons(Expr condition, Set<Symbol> buildSymbols) {
        if (condition instanceof Expr.Compare(Comparison comparison, Expr.Call distance, Expr.Literal limit)
                && comparison.isLess()
                && distance.function().getOperator() == ArithmeticOperator.ABS
                && distance.arguments().getFirst() instanceof Expr.Call difference
                && difference.function().getOperator() == ArithmeticOperator.SUBTRACT
                && difference.arguments() instanceof List<Expr> operands
                && operands.size() == 2
                && operands.stream()
                        .allMatch(operand -> NumericTypes.isNumeric(operand.type()) && !Casts.canFail(operand))
                && new Expr.Compare(Comparison.EQUAL, asDouble(operands.getFirst()), asDouble(operands.getLast()))
                                .orientTo(buildSymbols)
                        instanceof Expr.Compare(var _, Expr center, Expr value)
                && ConstantFolder.evaluate(asDouble(limit)).value() instanceof Double width
                && Double.isFinite(width)) {
            Expr radius = createCall(
                    "+",
                    createCall("*", createCall("abs", center), createLiteral(VALUE_TOLERANCE)),
                    createLiteral(width + Math.abs(width) * WIDTH_TOLERANCE));
            return List.of(
                    new Expr.Compare(Comparison.LESS_OR_EQUAL, createCall("-", center, radius), value),
                    new Expr.Compare(Comparison.GREATER_OR_EQUAL, createCall("+", center, radius), value));
        }
        return List.of();
    }

    private static Expr asDouble(Expr value) {
        return value.type() == Type.Primitive.DOUBLE ? value : new Expr.Cast(value, Type.Primitive.DOUBLE, false);
    }

    private static Expr createLiteral(double value) {
        return new Expr.Literal(Type.Primitive.DOUBLE, value);
    }

    private static Expr createCall(String name, Expr... arguments) {
        return ScalarFunctionRegistry.bindCall(name, List.of(arguments));
    }
}
