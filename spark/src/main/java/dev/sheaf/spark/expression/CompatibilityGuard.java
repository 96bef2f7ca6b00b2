package dev.sheaf.spark.expression;

import dev.sheaf.columnar.Bitmaps;
import dev.sheaf.columnar.Column;
import dev.sheaf.columnar.Columns;
import dev.sheaf.columnar.StringViews;
import dev.sheaf.columnar.Utf8;
import dev.sheaf.columnar.error.SheafException;
import dev.sheaf.columnar.memory.Memory;
import dev.sheaf.expression.Expr;
import dev.sheaf.expression.Kernel;
import dev.sheaf.expression.ScalarFunction;
import java.util.List;

/**
 * Returns its argument unchanged, but throws unless the entire batch satisfies a precondition under which Sheaf and
 * Spark agree.
 */
enum CompatibilityGuard implements ScalarFunction {
    ASCII,
    UTF_8,
    NOT_NULL;

    Expr wrap(Expr value) {
        return new Expr.Call(this, List.of(value), value.type());
    }

    @Override
    public boolean isStrict() {
        return this != NOT_NULL;
    }

    @Override
    public Kernel createKernel(Expr.Call call) {
        return (arguments, rowCount, _, arena) -> {
            Column.Flat column = Columns.flatten(arguments.getFirst(), rowCount, arena);
            boolean satisfied = switch (this) {
                case ASCII -> isAscii(column, rowCount);
                case UTF_8 -> isAscii(column, rowCount) || isValidUtf8(column, rowCount);
                case NOT_NULL ->
                    !column.mayHaveNulls() || Bitmaps.countSetBits(column.validityAddress(), rowCount) == rowCount;
            };
            if (!satisfied) {
                throw SheafException.data("batch contains a value that violates the precondition " + this);
            }
            return column;
        };
    }

    private static boolean isValidUtf8(Column.Flat text, int rowCount) {
        for (int row = 0; row < rowCount; row++) {
            if (Utf8.findInvalidOffset(
                            StringViews.getDataAddress(text.valuesAddress(), row),
                            0,
                            StringViews.getLength(text.valuesAddress(), row))
                    >= 0) {
                return false;
            }
        }
        return true;
    }

    private static boolean isAscii(Column.Flat text, int rowCount) {
        long combinedBits = 0;
        for (int row = 0; row < rowCount; row++) {
            long dataAddress = StringViews.getDataAddress(text.valuesAddress(), row);
            for (int offset = 0, length = StringViews.getLength(text.valuesAddress(), row);
                    offset < length;
                    offset += 8) {
                combinedBits |= Memory.readLong(dataAddress, offset)
                        & StringViews.getLowBytesMask(Math.min(length - offset, 8));
            }
        }
        return (combinedBits & 0x8080_8080_8080_8080L) == 0;
    }
}
