package dev.sheaf.expression.function.math;

import dev.sheaf.columnar.Column;
import dev.sheaf.columnar.Columns;
import dev.sheaf.columnar.memory.ArenaAllocator;
import dev.sheaf.columnar.memory.Memory;
import dev.sheaf.columnar.type.PhysicalType;
import dev.sheaf.expression.Kernel;
import java.math.BigInteger;
import java.util.List;

/** Divides integers by a positive constant with a multiplication, as in Granlund and Montgomery's figure 5.2. It cannot fail. */
final class ConstantDivision implements Kernel {
    private final long divisor;
    private final boolean returnsRemainder;
    private final long multiplier;
    private final int shift;

    ConstantDivision(long divisor, boolean returnsRemainder) {
        this.divisor = divisor;
        this.returnsRemainder = returnsRemainder;
        shift = Math.max(Long.SIZE - Long.numberOfLeadingZeros(divisor - 1), 1) - 1;
        multiplier = BigInteger.ONE
                        .shiftLeft(Long.SIZE + shift)
                        .divide(BigInteger.valueOf(divisor))
                        .longValue()
                + 1;
    }

    private long apply(long value) {
        long quotient = ((value + Math.multiplyHigh(multiplier, value)) >> shift) - (value >> 63);
        return returnsRemainder ? value - quotient * divisor : quotient;
    }

    /** The layout has 32 or 64 bits. */
    @Override
    public Column apply(List<Column> arguments, int rowCount, long validityAddress, ArenaAllocator arena) {
        Column.Flat column = Columns.flatten(arguments.getFirst(), rowCount, arena);
        long valuesAddress = column.valuesAddress();
        long resultsAddress = arena.allocate(column.layout().getByteCount(rowCount));
        if (column.layout() == PhysicalType.I64) {
            for (int row = 0; row < rowCount; row++) {
                Memory.setLong(resultsAddress, row, apply(Memory.getLong(valuesAddress, row)));
            }
        } else {
            for (int row = 0; row < rowCount; row++) {
                Memory.setInt(resultsAddress, row, (int) apply(Memory.getInt(valuesAddress, row)));
            }
        }
        return new Column.Flat(column.layout(), resultsAddress, validityAddress);
    }
}
