package dev.sheaf.expression.kernel.simd;

import dev.sheaf.columnar.Column;
import dev.sheaf.columnar.Columns;
import dev.sheaf.columnar.memory.ArenaAllocator;
import dev.sheaf.columnar.simd.SimdSpecies;

/** Lets one vector loop take a flat or a constant operand: a constant is repeated to fill a vector, and never advances. */
final class Operands {
    /** The most rows that a loop takes, so that byte offsets fit an int. */
    static final int MAX_ROW_COUNT = 1 << 27;

    private Operands() {}

    static long getAddress(Column column, ArenaAllocator scratch) {
        return Columns.flatten(
                        column, SimdSpecies.VECTOR_BYTES / column.layout().getWidth(), scratch)
                .valuesAddress();
    }

    /** The mask to AND with a byte offset: 0 for a constant, otherwise -1. */
    static int getOffsetMask(Column column) {
        return column instanceof Column.Constant ? 0 : -1;
    }
}
