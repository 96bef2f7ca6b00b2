package dev.sheaf.spark.expression;

import dev.sheaf.columnar.Column;
import dev.sheaf.columnar.Columns;
import dev.sheaf.columnar.memory.Memory;
import dev.sheaf.columnar.type.PhysicalType;
import dev.sheaf.expression.Expr;
import dev.sheaf.expression.Kernel;
import dev.sheaf.expression.ScalarFunction;

/** {@code pmod} of an INTEGER by a constant, without a division (Lemire et al., "Faster Remainder by Direct Computation"). */
record ConstantPmod(int divisor) implements ScalarFunction {
    @Override
    public String name() {
        return "pmod";
    }

    @Override
    public boolean canFail() {
        return false;
    }

    @Override
    public Kernel createKernel(Expr.Call call) {
        long inverse = Long.divideUnsigned(-1, divisor) + 1;
        // The algorithm is for unsigned values, and a negative value read as unsigned is 2^32 too large.
        int negativeCorrection = (int) ((1L << 32) % divisor);
        return (arguments, rowCount, validityAddress, arena) -> {
            long valuesAddress =
                    Columns.flatten(arguments.getFirst(), rowCount, arena).valuesAddress();
            long resultsAddress = arena.allocate(4L * rowCount);
            for (int row = 0; row < rowCount; row++) {
                int value = Memory.getInt(valuesAddress, row);
                int remainder = (int) Math.unsignedMultiplyHigh(inverse * Integer.toUnsignedLong(value), divisor)
                        - (negativeCorrection & value >> 31);
                Memory.setInt(resultsAddress, row, remainder + (divisor & remainder >> 31));
            }
            return new Column.Flat(PhysicalType.I32, resultsAddress, validityAddress);
        };
    }
}
