package dev.sheaf.expression.kernel;

import dev.sheaf.columnar.Column;
import dev.sheaf.columnar.SelectionVectors;
import dev.sheaf.columnar.StringViews;
import dev.sheaf.columnar.jit.NoInline;
import dev.sheaf.columnar.memory.ArenaAllocator;
import dev.sheaf.columnar.memory.Memory;
import dev.sheaf.columnar.memory.QueryScope;
import dev.sheaf.columnar.type.Int128;
import dev.sheaf.columnar.type.PhysicalType;
import dev.sheaf.expression.Kernel;
import java.util.List;

/**
 * Concatenates flat or constant strings one argument at a time, so that the branches of a loop see the lengths of one
 * column. Until the last step, each result is a pair of its length so far and its address.
 */
final class ConcatKernel implements Kernel {
    /** The bytes between two results, which {@link Memory#copyPadded} may overwrite. */
    private static final int GAP_BYTES = 16;

    private static final int MIN_CANCELLATION_CHECK_BYTES = 16 << 10;

    @Override
    public Column apply(List<Column> arguments, int rowCount, long validityAddress, ArenaAllocator arena) {
        long rowsAddress = validityAddress == 0 ? 0 : SelectionVectors.allocate(rowCount, arena);
        int count =
                validityAddress == 0 ? rowCount : SelectionVectors.fromBitmap(validityAddress, rowCount, rowsAddress);
        long pairsAddress = arena.allocateZeroed(16L * rowCount);
        for (Column argument : arguments) {
            addLengths(argument.base().valuesAddress(), getIndexMask(argument), rowsAddress, count, pairsAddress);
        }
        allocateResults(rowsAddress, count, pairsAddress, arena);
        for (Column argument : arguments) {
            appendStrings(argument.base().valuesAddress(), getIndexMask(argument), rowsAddress, count, pairsAddress);
        }
        StringViews.fromPairs(pairsAddress, pairsAddress, rowCount);
        return new Column.Flat(PhysicalType.STRING, pairsAddress, validityAddress);
    }

    private static int getIndexMask(Column argument) {
        return argument instanceof Column.Constant ? 0 : -1;
    }

    /** @param rowsAddress the non-null rows, or 0 if no row is null */
    private static int getRow(long rowsAddress, int index) {
        return rowsAddress == 0 ? index : Memory.getInt(rowsAddress, index);
    }

    @NoInline
    private static void addLengths(long viewsAddress, int indexMask, long rowsAddress, int count, long pairsAddress) {
        for (int i = 0; i < count; i++) {
            int row = getRow(rowsAddress, i);
            Memory.setWord(
                    pairsAddress,
                    row,
                    2,
                    0,
                    Int128.getLow(pairsAddress, row) + StringViews.getLength(viewsAddress, row & indexMask));
        }
    }

    /** Replaces each total length by an empty result of that capacity. */
    @NoInline
    private static void allocateResults(long rowsAddress, int count, long pairsAddress, ArenaAllocator arena) {
        for (int i = 0; i < count; i++) {
            int row = getRow(rowsAddress, i);
            long capacity = (long) TextKernels.checkLength(Int128.getLow(pairsAddress, row)) + GAP_BYTES;
            Int128.set(pairsAddress, row, 0, arena.allocatePacked(capacity));
        }
    }

    @NoInline
    private static void appendStrings(
            long viewsAddress, int indexMask, long rowsAddress, int count, long pairsAddress) {
        for (int i = 0; i < count; i++) {
            int row = getRow(rowsAddress, i);
            int length = StringViews.getLength(viewsAddress, row & indexMask);
            long resultLength = Int128.getLow(pairsAddress, row);
            if (length >= MIN_CANCELLATION_CHECK_BYTES) {
                QueryScope.checkCancelled();
            }
            Memory.copyPadded(
                    StringViews.getDataAddress(viewsAddress, row & indexMask),
                    Int128.getHigh(pairsAddress, row) + resultLength,
                    length);
            Memory.setWord(pairsAddress, row, 2, 0, resultLength + length);
        }
    }
}
