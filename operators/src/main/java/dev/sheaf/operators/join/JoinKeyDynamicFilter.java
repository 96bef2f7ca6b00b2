package dev.sheaf.operators.join;

import dev.sheaf.columnar.Bitmaps;
import dev.sheaf.columnar.Column;
import dev.sheaf.columnar.Columns;
import dev.sheaf.columnar.memory.ArenaAllocator;
import dev.sheaf.columnar.type.PhysicalType;
import dev.sheaf.expression.Expr;
import dev.sheaf.expression.Kernel;
import dev.sheaf.expression.ScalarFunction;

/** The values of one build-side key column, as a predicate for a scan. It may have false positives. */
interface JoinKeyDynamicFilter extends ScalarFunction {
    /** Writes a bitmap of the rows whose values may be present. */
    void test(Column.Flat keys, int count, long resultAddress, ArenaAllocator scratch);

    @Override
    default String name() {
        return "in_join_keys";
    }

    @Override
    default boolean canFail() {
        return false;
    }

    @Override
    default Kernel createKernel(Expr.Call call) {
        return (arguments, rowCount, validityAddress, arena) -> {
            long resultAddress = Bitmaps.allocate(rowCount, arena);
            test(
                    Columns.flatten(arguments.getFirst(), rowCount, arena).withValidity(0),
                    rowCount,
                    resultAddress,
                    arena);
            return new Column.Flat(PhysicalType.BIT, resultAddress, validityAddress);
        };
    }
}
