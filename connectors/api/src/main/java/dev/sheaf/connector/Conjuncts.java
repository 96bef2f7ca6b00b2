package dev.sheaf.connector;

import dev.sheaf.columnar.statistics.PruningPredicate;
import dev.sheaf.expression.Symbol;
import java.util.stream.Stream;

/** Extracts from a scan's condition the tests that every matching row passes. */
public final class Conjuncts {
    private Conjuncts() {}

    /** The conjuncts of {@code pruningPredicate} that test a column directly, and not an expression over it. */
    public static Stream<PruningPredicate.ComparisonPredicate<PruningPredicateBuilder.Operand>> findColumnTests(
            PruningPredicate<PruningPredicateBuilder.Operand> pruningPredicate) {
        return switch (pruningPredicate) {
            case PruningPredicate.ComparisonPredicate<PruningPredicateBuilder.Operand> test
            when test.operand().value() instanceof Symbol -> Stream.of(test);
            case PruningPredicate.Junction<PruningPredicateBuilder.Operand> junction
            when junction.isConjunction() -> junction.terms().stream().flatMap(Conjuncts::findColumnTests);
            default -> Stream.of();
        };
    }
}
