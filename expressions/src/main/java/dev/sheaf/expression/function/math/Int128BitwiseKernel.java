package dev.sheaf.expression.function.math;

import dev.sheaf.columnar.Column;
import dev.sheaf.columnar.Columns;
import dev.sheaf.columnar.memory.ArenaAllocator;
import dev.sheaf.columnar.type.Int128;
import dev.sheaf.columnar.type.PhysicalType;
import dev.sheaf.expression.Kernel;
import java.util.List;

/** The bitwise operators on 128-bit integers whose result is always in range. */
enum Int128BitwiseKernel implements Kernel {
    AND,
    OR,
    XOR,
    /** An arithmetic shift. A count outside {@code [0, 128)} gives 0. */
    SHIFT_RIGHT;

    @Override
    public Column apply(List<Column> arguments, int rowCount, long validityAddress, ArenaAllocator arena) {
        long leftAddress = Columns.flatten(arguments.get(0), rowCount, arena).valuesAddress();
        long rightAddress = Columns.flatten(arguments.get(1), rowCount, arena).valuesAddress();
        long resultsAddress = arena.allocate(16L * rowCount);
        if (this == SHIFT_RIGHT) {
            shiftRight(leftAddress, rightAddress, resultsAddress, rowCount);
        } else {
            for (int row = 0; row < rowCount; row++) {
                Int128.set(
                        resultsAddress,
                        row,
                        combineWords(Int128.getLow(leftAddress, row), Int128.getLow(rightAddress, row)),
                        combineWords(Int128.getHigh(leftAddress, row), Int128.getHigh(rightAddress, row)));
            }
        }
        return new Column.Flat(PhysicalType.I128, resultsAddress, validityAddress);
    }

    private long combineWords(long left, long right) {
        return this == AND ? left & right : this == OR ? left | right : left ^ right;
    }

    private static void shiftRight(long valuesAddress, long countsAddress, long resultsAddress, int rowCount) {
        for (int row = 0; row < rowCount; row++) {
            long low = Int128.getLow(valuesAddress, row);
            long high = Int128.getHigh(valuesAddress, row);
            long count = Int128.getLow(countsAddress, row);
            if (Int128.getHigh(countsAddress, row) != 0 || count < 0 || count >= 2 * Long.SIZE) {
                Int128.set(resultsAddress, row, 0, 0);
            } else if (count >= Long.SIZE) {
                Int128.set(resultsAddress, row, high >> (count - Long.SIZE), high >> 63);
            } else {
                Int128.set(resultsAddress, row, low >>> count | high << 1 << (63 - count), high >> count);
            }
        }
    }
}
