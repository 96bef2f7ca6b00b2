package dev.sheaf.expression.kernel;

import dev.sheaf.columnar.Bitmaps;
import dev.sheaf.columnar.Column;
import dev.sheaf.columnar.Columns;
import dev.sheaf.columnar.ListColumns;
import dev.sheaf.columnar.StringViews;
import dev.sheaf.columnar.error.SheafException;
import dev.sheaf.columnar.jit.NoInline;
import dev.sheaf.columnar.memory.ArenaAllocator;
import dev.sheaf.columnar.memory.Memory;
import dev.sheaf.columnar.type.Int128;
import dev.sheaf.columnar.type.PhysicalType;
import dev.sheaf.expression.Kernel;

/** Kernels that concatenate strings, and the limit on the length of a result. */
public final class TextKernels {
    /** The maximum length of a function's string result, in bytes. */
    private static final int MAX_BYTES = 1 << 29;

    private TextKernels() {}

    /** For a length whose computation could overflow a long. */
    public static int checkLength(double byteCount) {
        return checkLength((long) byteCount);
    }

    public static int checkLength(long byteCount) {
        if (byteCount > MAX_BYTES) {
            throw new SheafException(SheafException.Code.LIMIT, "a string would be longer than the limit of 512 MB");
        }
        return (int) byteCount;
    }

    public static Kernel createConcatKernel() {
        return new ConcatKernel();
    }

    /** Takes lists of text and a separator, and leaves null elements out. */
    public static Kernel join(boolean nullIfEmpty) {
        return (arguments, rowCount, validityAddress, arena) -> {
            Column.Flat lists = Columns.flatten(arguments.get(0), rowCount, arena);
            long separatorsAddress =
                    Columns.flatten(arguments.get(1), rowCount, arena).valuesAddress();
            long viewsAddress = arena.allocate(16L * rowCount);
            long nonEmptyBitsAddress = Bitmaps.allocateFilled(rowCount, true, arena);
            joinRows(lists, separatorsAddress, rowCount, viewsAddress, nonEmptyBitsAddress, arena);
            StringViews.fromPairs(viewsAddress, viewsAddress, rowCount);
            return new Column.Flat(
                    PhysicalType.STRING,
                    viewsAddress,
                    nullIfEmpty ? Bitmaps.and(validityAddress, nonEmptyBitsAddress, rowCount, arena) : validityAddress);
        };
    }

    /**
     * Writes each result's length and address, and clears the bit in {@code nonEmptyBitsAddress} of a list without an
     * element to join.
     */
    @NoInline
    private static void joinRows(
            Column.Flat lists,
            long separatorsAddress,
            int rowCount,
            long pairsAddress,
            long nonEmptyBitsAddress,
            ArenaAllocator arena) {
        long itemViewsAddress = lists.children().getFirst().valuesAddress();
        long itemValidityAddress = lists.children().getFirst().validityAddress();
        for (int row = 0; row < rowCount; row++) {
            int startIndex = ListColumns.getOffset(lists.valuesAddress(), row);
            int end = startIndex + ListColumns.getElementCount(lists, row);
            int separatorLength = StringViews.getLength(separatorsAddress, row);
            long maxLength = 0;
            for (int i = startIndex; i < end; i++) {
                maxLength += (long) StringViews.getLength(itemViewsAddress, i) + separatorLength;
            }
            // Each element is followed by a separator, and the last one is cut off.
            long textAddress = arena.allocatePacked(checkLength(maxLength));
            long outputAddress = textAddress;
            boolean hasElement = false;
            for (int i = startIndex; i < end; i++) {
                if (Bitmaps.isValid(itemValidityAddress, i)) {
                    outputAddress =
                            appendString(separatorsAddress, row, appendString(itemViewsAddress, i, outputAddress));
                    hasElement = true;
                }
            }
            Int128.set(pairsAddress, row, hasElement ? outputAddress - textAddress - separatorLength : 0, textAddress);
            if (!hasElement) {
                Bitmaps.clear(nonEmptyBitsAddress, row);
            }
        }
    }

    /** Copies a string, possibly with trailing padding bytes, and returns its end address. */
    private static long appendString(long viewsAddress, int row, long outputAddress) {
        int length = StringViews.getLength(viewsAddress, row);
        if (length <= Long.BYTES) {
            Memory.setLong(outputAddress, 0, Memory.readLong(viewsAddress + 16L * row, 4));
        } else {
            Memory.copyPadded(StringViews.getDataAddress(viewsAddress, row), outputAddress, length);
        }
        return outputAddress + length;
    }
}
