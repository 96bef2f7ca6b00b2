package dev.sheaf.operators.join;

import dev.sheaf.expression.Comparison;
import dev.sheaf.expression.Expr;
import dev.sheaf.expression.Symbol;
import java.util.List;

/**
 * The specification of a join.
 *
 * @param probeSymbols the columns of the left input
 * @param buildSymbols the columns of the right input
 * @param conditions the residual predicates on a pair of rows with equal keys
 * @param output input columns that the join type can output. A symbol that is in neither input is the mark column.
 */
public record JoinSpec(
        JoinType joinType,
        List<Symbol> probeSymbols,
        List<Symbol> buildSymbols,
        List<EquiJoinKey> keys,
        List<Expr> conditions,
        List<RangeCondition> ranges,
        List<Symbol> output) {
    /**
     * An inequality that follows from the conditions, by which the rows of a key can be searched.
     *
     * @param nullsPass whether the conditions may also hold where a side is null
     */
    public record RangeCondition(Expr probe, Comparison comparison, Symbol build, boolean nullsPass) {}

    /** An equality between an expression over the left input and a column of the right. Their layout is not nested. */
    public record EquiJoinKey(Expr probe, Symbol build, boolean nullsMatch) {}

    boolean outputsPairs() {
        return joinType.outputsLeft() && joinType.outputsRight();
    }

    /** Whether build rows are output after the probe, according to their match flags. */
    boolean tracksBuildRows() {
        return joinType.keepsUnmatchedRight() || joinType == JoinType.RIGHT_SEMI;
    }

    /** Whether it is enough to know that a probe row's key is present. */
    boolean needsOnlyKeys() {
        return !joinType.outputsRight() && conditions.isEmpty();
    }
}
