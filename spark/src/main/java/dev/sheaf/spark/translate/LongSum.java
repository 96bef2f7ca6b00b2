package dev.sheaf.spark.translate;

import dev.sheaf.columnar.Bitmaps;
import dev.sheaf.columnar.Column;
import dev.sheaf.columnar.Columns;
import dev.sheaf.columnar.memory.Memory;
import dev.sheaf.columnar.type.Int128;
import dev.sheaf.columnar.type.PhysicalType;
import dev.sheaf.expression.Expr;
import dev.sheaf.expression.Kernel;
import dev.sheaf.expression.ScalarFunction;
import org.apache.spark.sql.errors.ExecutionErrors$;

/** Narrows an exact integer sum to Spark's 64 bits. Overflow throws in ANSI mode, and otherwise wraps around. */
record LongSum(boolean ansi) implements ScalarFunction {
    @Override
    public String name() {
        return "long_sum";
    }

    @Override
    public Kernel createKernel(Expr.Call call) {
        return (arguments, rowCount, validityAddress, arena) -> {
            long exactSumsAddress =
                    Columns.flatten(arguments.getFirst(), rowCount, arena).valuesAddress();
            long sumsAddress = arena.allocate(8L * rowCount);
            for (int row = 0; row < rowCount; row++) {
                long low = Int128.getLow(exactSumsAddress, row);
                if (ansi
                        && Int128.getHigh(exactSumsAddress, row) != low >> 63
                        && Bitmaps.isValid(validityAddress, row)) {
                    throw ExecutionErrors$.MODULE$.arithmeticOverflowError("long overflow", "try_sum", null);
                }
                Memory.setLong(sumsAddress, row, low);
            }
            return new Column.Flat(PhysicalType.I64, sumsAddress, validityAddress);
        };
    }
}
