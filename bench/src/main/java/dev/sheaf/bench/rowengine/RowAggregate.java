package dev.sheaf.bench.rowengine;

import it.unimi.dsi.fastutil.longs.LongOpenHashSet;

/** An aggregate whose state is one long, initially 0. */
public interface RowAggregate {
    long update(long state, int group, BaselineRow row);

    static RowAggregate count() {
        return (state, _, _) -> state + 1;
    }

    static RowAggregate sum(RowExpression value) {
        long columnMask = value.getColumnMask();
        return (state, _, row) ->
                (row.nullMask & columnMask) != 0 ? state : Math.addExact(state, value.evaluateLong(row));
    }

    static RowAggregate doubleSum(RowExpression value) {
        long columnMask = value.getColumnMask();
        return (state, _, row) -> (row.nullMask & columnMask) != 0
                ? state
                : Double.doubleToRawLongBits(Double.longBitsToDouble(state) + value.evaluateDouble(row));
    }

    /** A column that has one value in each group. */
    static RowAggregate anyValue(int column) {
        return (_, _, row) -> row.getLong(column);
    }

    /** The distinct values of a column of 32-bit integers. */
    static RowAggregate countDistinct(int column) {
        LongOpenHashSet seen = new LongOpenHashSet();
        return (state, group, row) ->
                seen.add((long) group << 32 | (row.getLong(column) & 0xFFFF_FFFFL)) ? state + 1 : state;
    }
}
