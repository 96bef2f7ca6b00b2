package dev.sheaf.sql.binder;

import dev.sheaf.expression.Comparison;
import dev.sheaf.expression.Expr;
import dev.sheaf.expression.Exprs;
import dev.sheaf.expression.Symbol;
import dev.sheaf.expression.cast.TypeCoercion;
import dev.sheaf.expression.function.nested.StructConstructor;
import java.util.List;
import java.util.stream.IntStream;

/**
 * Rewrites a comparison of row constructors into comparisons of their fields, which can be join keys and can prune row
 * groups.
 */
final class RowComparisonRewriter {
    /** Each field of an ordering comparison adds a level of nesting to the expression. */
    private static final int MAX_ORDERED_FIELD_COUNT = 8;

    private RowComparisonRewriter() {}

    /** @param fieldEquality the comparison applied to each pair of fields when rows are compared for equality */
    static Expr rewriteComparison(Comparison comparison, Comparison fieldEquality, Expr left, Expr right) {
        List<Expr> leftFields = StructConstructor.getRowArguments(left);
        List<Expr> rightFields = StructConstructor.getRowArguments(right);
        if (!leftFields.isEmpty() && leftFields.size() == rightFields.size()) {
            if (comparison == Comparison.EQUAL) {
                return Exprs.and(IntStream.range(0, leftFields.size())
                        .mapToObj(
                                i -> TypeCoercion.bindComparison(fieldEquality, leftFields.get(i), rightFields.get(i)))
                        .toList());
            }
            if (comparison == Comparison.NOT_EQUAL && fieldEquality == Comparison.EQUAL) {
                return Exprs.or(IntStream.range(0, leftFields.size())
                        .mapToObj(i -> TypeCoercion.bindComparison(
                                Comparison.NOT_EQUAL, leftFields.get(i), rightFields.get(i)))
                        .toList());
            }
            if (comparison.isOrdering()
                    && leftFields.size() <= MAX_ORDERED_FIELD_COUNT
                    && leftFields.stream().allMatch(Symbol.class::isInstance)
                    && Exprs.getSymbols(rightFields).isEmpty()) {
                boolean orEqual = comparison == Comparison.LESS_OR_EQUAL || comparison == Comparison.GREATER_OR_EQUAL;
                return comparison.isLess()
                        ? createLexicographicLess(leftFields, rightFields, orEqual)
                        : createLexicographicLess(/* first= */ rightFields, /* second= */ leftFields, orEqual);
            }
        }
        return TypeCoercion.bindComparison(comparison, left, right);
    }

    /** Nulls come last, and equal each other. */
    private static Expr createLexicographicLess(List<Expr> first, List<Expr> second, boolean orEqual) {
        Expr suffixComparison = orEqual ? Expr.TRUE : Expr.FALSE;
        for (int i = first.size() - 1; i >= 0; i--) {
            Expr x = first.get(i);
            Expr y = second.get(i);
            Expr less = new Expr.Or(List.of(new Expr.IsNull(y), TypeCoercion.bindComparison(Comparison.LESS, x, y)));
            suffixComparison = new Expr.Or(List.of(
                    new Expr.And(List.of(Exprs.isNotNull(x), less)),
                    new Expr.And(
                            List.of(TypeCoercion.bindComparison(Comparison.NOT_DISTINCT, x, y), suffixComparison))));
        }
        return suffixComparison;
    }
}
