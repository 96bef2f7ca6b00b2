package dev.sheaf.columnar.statistics;

import dev.sheaf.columnar.ScalarValues;
import dev.sheaf.columnar.type.ByteString;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.NavigableSet;
import java.util.TreeSet;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * A predicate that can be evaluated on statistics. Negations are pushed to the leaves, so that three-valued logic is
 * not needed.
 *
 * @param <C> the operand: a column, or an expression over one
 */
public sealed interface PruningPredicate<C> {
    /** In pairs of negations. A null satisfies only {@link #NULL}. */
    enum ComparisonOperator {
        LESS,
        AT_LEAST,
        GREATER,
        AT_MOST,
        IN,
        NOT_IN,
        NULL,
        NOT_NULL;

        private static final List<ComparisonOperator> ALL = List.of(values());

        ComparisonOperator negate() {
            return ALL.get(ordinal() ^ 1);
        }
    }

    /** @param values in the form that {@link ScalarValues} describes: one for a comparison, none for a null test */
    record ComparisonPredicate<C>(C operand, ComparisonOperator operator, NavigableSet<Object> values)
            implements PruningPredicate<C> {
        public PruningResult evaluate(ColumnStatistics statistics) {
            boolean alwaysMatches = !mayMatch(operator.negate(), statistics)
                    && (statistics.nullCount() == 0 || operator == ComparisonOperator.NULL);
            return !mayMatch(operator, statistics)
                    ? PruningResult.NEVER
                    : alwaysMatches ? PruningResult.ALWAYS : PruningResult.MAYBE;
        }

        /** Whether {@code value} satisfies this comparison. */
        public boolean matches(@Nullable Object value) {
            return mayMatch(operator, ColumnStatistics.ofConstant(1, value));
        }

        private boolean mayMatch(ComparisonOperator testedOperator, ColumnStatistics statistics) {
            Object min = statistics.min();
            Object max = statistics.max();
            if (testedOperator == ComparisonOperator.NULL || statistics.isAllNull()) {
                return testedOperator == ComparisonOperator.NULL && statistics.nullCount() != 0;
            }
            return min == null
                    || max == null
                    || switch (testedOperator) {
                        case LESS -> ScalarValues.compare(min, values.first()) < 0;
                        case AT_MOST -> ScalarValues.compare(min, values.first()) <= 0;
                        case GREATER -> ScalarValues.compare(max, values.first()) > 0;
                        case AT_LEAST -> ScalarValues.compare(max, values.first()) >= 0;
                        case IN -> ScalarValues.compare(values.ceiling(min), max) <= 0;
                        case NOT_IN -> ScalarValues.compare(min, max) != 0 || !values.contains(min);
                        case NULL, NOT_NULL -> true;
                    };
        }
    }

    /** AND if {@code isConjunction}, else OR. */
    record Junction<C>(boolean isConjunction, List<PruningPredicate<C>> terms) implements PruningPredicate<C> {}

    /** A predicate that statistics cannot evaluate. */
    record UnknownPredicate<C>() implements PruningPredicate<C> {}

    static <C> PruningPredicate<C> createComparison(C operand, ComparisonOperator operator, Collection<?> values) {
        NavigableSet<Object> sorted = new TreeSet<>(ScalarValues::compare);
        sorted.addAll(values);
        return new ComparisonPredicate<>(operand, operator, sorted);
    }

    static <C> PruningPredicate<C> and(List<PruningPredicate<C>> terms) {
        return new Junction<>(true, terms);
    }

    static <C> PruningPredicate<C> or(List<PruningPredicate<C>> terms) {
        return new Junction<>(false, terms);
    }

    /** The range from {@code prefix}, inclusive, to the smallest string above all that start with it, exclusive. */
    static <C> PruningPredicate<C> startsWith(C operand, byte[] prefix) {
        PruningPredicate<C> lowerBound =
                createComparison(operand, ComparisonOperator.AT_LEAST, List.of(new ByteString(prefix)));
        int length = prefix.length;
        while (length > 0 && prefix[length - 1] == -1) {
            length--;
        }
        if (length == 0) {
            return lowerBound;
        }
        byte[] upperBoundBytes = Arrays.copyOf(prefix, length);
        upperBoundBytes[length - 1]++;
        return and(List.of(
                lowerBound,
                createComparison(operand, ComparisonOperator.LESS, List.of(new ByteString(upperBoundBytes)))));
    }

    /** The logical negation. */
    default PruningPredicate<C> negate() {
        return switch (this) {
            case ComparisonPredicate<C> comparison ->
                new ComparisonPredicate<>(comparison.operand, comparison.operator.negate(), comparison.values);
            case Junction<C> junction ->
                new Junction<>(
                        !junction.isConjunction,
                        junction.terms.stream().map(PruningPredicate::negate).toList());
            case UnknownPredicate<C> _ -> this;
        };
    }

    /** Combines the results of the comparisons, with short-circuit evaluation. */
    default PruningResult evaluateWith(Function<ComparisonPredicate<C>, PruningResult> comparisonEvaluator) {
        if (!(this instanceof Junction<C> junction)) {
            return this instanceof ComparisonPredicate<C> comparison
                    ? comparisonEvaluator.apply(comparison)
                    : PruningResult.MAYBE;
        }
        PruningResult shortCircuitResult = junction.isConjunction ? PruningResult.NEVER : PruningResult.ALWAYS;
        PruningResult result = junction.isConjunction ? PruningResult.ALWAYS : PruningResult.NEVER;
        for (PruningPredicate<C> term : junction.terms) {
            PruningResult termResult = term.evaluateWith(comparisonEvaluator);
            if (termResult == shortCircuitResult) {
                return termResult;
            }
            result = termResult == PruningResult.MAYBE ? termResult : result;
        }
        return result;
    }

    default PruningResult evaluateBounds(Function<C, PruningStatistics> statisticsProvider) {
        return evaluateWith(comparison ->
                comparison.evaluate(statisticsProvider.apply(comparison.operand).getChunkStatistics()));
    }
}
