package dev.sheaf.planner.optimizer;

import dev.sheaf.columnar.error.SheafException;
import dev.sheaf.columnar.memory.QueryScope;
import dev.sheaf.columnar.type.NumericTypes;
import dev.sheaf.expression.Expr;
import dev.sheaf.expression.Exprs;
import dev.sheaf.expression.ParameterPlaceholder;
import dev.sheaf.expression.Symbol;
import dev.sheaf.expression.cast.Casts;
import dev.sheaf.planner.plan.LogicalPlan;
import dev.sheaf.planner.plan.Plans;
import java.util.AbstractList;
import java.util.ArrayList;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * An optimized plan that is valid for any parameter values of the same types. Parameters may occur only in the constant operands
 * of comparisons, each of which the optimizer sees as a {@link ParameterPlaceholder}. Immutable.
 *
 * @param operands for each placeholder of {@code plan}, its value in terms of the statement's parameters
 * @param scanRowCounts the estimates for which the joins were ordered
 */
public record GenericPlan(LogicalPlan plan, List<Expr> operands, List<Double> scanRowCounts) {
    /** The joins are ordered again if a scan's estimate differs by more than this factor, and is not small in both cases. */
    private static final double MAX_ESTIMATE_RATIO = 4;

    private static final double MIN_SIGNIFICANT_ROW_COUNT = 1000;

    /**
     * Returns null if the plan depends on the values.
     *
     * @param binder binds the statement with the given expressions as its parameters
     */
    public static @Nullable GenericPlan create(Function<List<Expr>, LogicalPlan> binder, List<Expr.Literal> values) {
        OperandExtractor extractor = new OperandExtractor(values);
        try {
            LogicalPlan bound = rewriteExpressions(binder.apply(extractor), extractor::extractOperand);
            if (!extractor.hasExtractedAll(bound)) {
                return null;
            }
            LogicalPlan plan = Optimizer.optimize(bound);
            return new GenericPlan(plan, extractor.operands, estimateScans(plan));
        } catch (SheafException needsValue) {
            QueryScope.checkCancelled();
            return null;
        }
    }

    /**
     * Returns null if {@code values} need a plan of their own.
     *
     * @param currentPlan {@link #plan} on the tables of the current statement
     */
    public @Nullable LogicalPlan instantiate(LogicalPlan currentPlan, List<Expr.Literal> values) {
        List<Expr.Literal> constants = new ArrayList<>();
        for (Expr operand : operands) {
            if (!(evaluateOperand(operand, values) instanceof Expr.Literal constant)) {
                return null;
            }
            constants.add(constant);
        }
        LogicalPlan specific = new PrunePartitions()
                .apply(Plans.rewriteBottomUp(
                        currentPlan,
                        node -> Plans.mapExpressions(node, expr -> {
                            Expr substituted = substituteValues(expr, constants);
                            return substituted.equals(expr) ? expr : SimplifyExpressions.simplify(substituted);
                        })));
        List<Double> rowCounts = estimateScans(specific);
        for (int index = 0; index < rowCounts.size(); index++) {
            double ratio = rowCounts.get(index) / scanRowCounts.get(index);
            if (Math.max(ratio, 1 / ratio) > MAX_ESTIMATE_RATIO) {
                return null;
            }
        }
        return specific;
    }

    /** Returns no estimates for a plan without joins. */
    private static List<Double> estimateScans(LogicalPlan plan) {
        List<Double> rowCounts = new ArrayList<>();
        if (Plans.contains(plan, LogicalPlan.Join.class::isInstance)) {
            CardinalityEstimator estimator = new CardinalityEstimator();
            Plans.forEachNode(plan, node -> {
                if (node instanceof LogicalPlan.Scan) {
                    rowCounts.add(Math.max(estimator.estimateRowCount(node), MIN_SIGNIFICANT_ROW_COUNT));
                }
            });
        }
        return rowCounts;
    }

    /** Returns null for a null, and for an error, which a specific plan raises only if a row reaches the comparison. */
    private static Expr.@Nullable Literal evaluateOperand(Expr operand, List<Expr.Literal> values) {
        return SimplifyExpressions.simplify(substituteValues(operand, values)) instanceof Expr.Literal constant
                        && constant.value() != null
                ? constant
                : null;
    }

    private static Expr substituteValues(Expr expr, List<Expr.Literal> values) {
        return Exprs.rewriteBottomUp(
                expr,
                node -> node instanceof Expr.Call(ParameterPlaceholder placeholder, var _, var _)
                        ? values.get(placeholder.index())
                        : node);
    }

    private static LogicalPlan rewriteExpressions(LogicalPlan plan, UnaryOperator<Expr> rewrite) {
        return Plans.rewriteBottomUp(
                plan, node -> Plans.mapExpressions(node, expr -> Exprs.rewriteBottomUp(expr, rewrite)));
    }

    /** Gives the binder a new placeholder for each use of a parameter, so that a use that is not extracted is noticed. */
    private static final class OperandExtractor extends AbstractList<Expr> {
        private final List<Expr.Literal> values;
        private final List<Expr> operands = new ArrayList<>();
        private final Set<ParameterPlaceholder> allUses = Collections.newSetFromMap(new IdentityHashMap<>());
        private final Set<ParameterPlaceholder> extractedUses = Collections.newSetFromMap(new IdentityHashMap<>());

        OperandExtractor(List<Expr.Literal> values) {
            this.values = values;
        }

        @Override
        public Expr get(int index) {
            ParameterPlaceholder use = new ParameterPlaceholder(index, values.get(index));
            allUses.add(use);
            return use.createCall();
        }

        @Override
        public int size() {
            return values.size();
        }

        private boolean isUse(Expr expr) {
            return expr instanceof Expr.Call(ParameterPlaceholder use, var _, var _) && allUses.contains(use);
        }

        private boolean isParameterized(Expr operand) {
            return Exprs.contains(operand, this::isUse)
                    && !Exprs.contains(operand, node -> node instanceof Symbol || node instanceof Expr.Compare);
        }

        Expr extractOperand(Expr expr) {
            if (!(expr instanceof Expr.Compare original)
                    || isParameterized(original.left()) == isParameterized(original.right())) {
                return expr;
            }
            Expr.Compare compare = isParameterized(original.right())
                    ? original
                    : new Expr.Compare(
                            original.comparison().flip(), /* left= */ original.right(), /* right= */ original.left());
            Expr value = compare.left();
            Expr operand = compare.right();
            // A value that does not fit the narrower type fails its cast, and gets a plan of its own.
            if (value instanceof Expr.Cast(Expr input, var type, var _)
                    && NumericTypes.isInteger(type)
                    && NumericTypes.isInteger(input.type())
                    && !Casts.canFail(value)) {
                value = input;
                operand = new Expr.Cast(operand, input.type(), false);
            }
            if (!(evaluateOperand(operand, values) instanceof Expr.Literal sample)) {
                return expr;
            }
            Exprs.forEachNode(operand, node -> {
                if (node instanceof Expr.Call(ParameterPlaceholder use, var _, var _)) {
                    extractedUses.add(use);
                }
            });
            if (!operands.contains(operand)) {
                operands.add(operand);
            }
            return new Expr.Compare(
                    compare.comparison(),
                    value,
                    new ParameterPlaceholder(operands.indexOf(operand), sample).createCall());
        }

        boolean hasExtractedAll(LogicalPlan plan) {
            return extractedUses.size() == allUses.size()
                    && !Plans.contains(
                            plan,
                            node -> Plans.getExpressions(node).stream()
                                    .anyMatch(expr -> Exprs.contains(expr, this::isUse)));
        }
    }
}
