package dev.sheaf.expression.function.string;

import dev.sheaf.columnar.StringViews;
import dev.sheaf.columnar.Utf8;
import dev.sheaf.columnar.memory.Memory;
import dev.sheaf.columnar.type.Int128;

/**
 * Finds runs of non-inlined strings that are contiguous in memory, as in a Parquet PLAIN page, so that one loop can
 * scan a run.
 */
final class ContiguousStringRuns {
    /** Receives the rows {@code [from, to)}, whose non-inlined strings are stored in order within one byte range. */
    interface RunConsumer {
        void accept(int from, int to, long dataAddress, int length);
    }

    private static final int MAX_RUN_BYTES = 1 << 30;

    private ContiguousStringRuns() {}

    /** A gap between two strings is no longer than the padding of the first, so it can be read. */
    static void forEach(long viewsAddress, int rowCount, RunConsumer consumer) {
        for (int from = 0, row = 0; from < rowCount; from = row) {
            while (row < rowCount && StringViews.getLength(viewsAddress, row) <= StringViews.INLINE_BYTES) {
                row++;
            }
            long startAddress = row < rowCount ? Int128.getHigh(viewsAddress, row) : 0;
            long endAddress = startAddress;
            for (; row < rowCount; row++) {
                int length = StringViews.getLength(viewsAddress, row);
                if (length > StringViews.INLINE_BYTES) {
                    long dataAddress = Int128.getHigh(viewsAddress, row);
                    if (Long.compareUnsigned(dataAddress - endAddress, Memory.PADDING / 2) > 0
                            || endAddress - startAddress > MAX_RUN_BYTES) {
                        break;
                    }
                    endAddress = dataAddress + length;
                }
            }
            consumer.accept(from, row, startAddress, (int) (endAddress - startAddress));
        }
    }

    /** Estimates from the first rows whether runs are long. */
    static boolean hasLongRuns(long viewsAddress, int rowCount) {
        int[] countAndBytes = {0, 0};
        forEach(viewsAddress, Math.min(rowCount, 64), (_, _, _, length) -> {
            countAndBytes[0]++;
            countAndBytes[1] += Math.min(length, 1 << 20);
        });
        return countAndBytes[1] >= 512 * countAndBytes[0];
    }

    /** Whether all the strings are ASCII. May return false if only the bytes between them are not. */
    static boolean isAllAscii(long viewsAddress, int rowCount) {
        boolean[] ascii = {true};
        forEach(
                viewsAddress,
                rowCount,
                (_, _, dataAddress, length) -> ascii[0] &= length == 0 || Utf8.isAscii(dataAddress, length));
        long inlineBytes = 0;
        for (int row = 0; row < rowCount; row++) {
            inlineBytes |= (Int128.getLow(viewsAddress, row) >>> 32 | Int128.getHigh(viewsAddress, row))
                    & (StringViews.getLength(viewsAddress, row) - StringViews.INLINE_BYTES - 1L) >> 63;
        }
        return ascii[0] && (inlineBytes & 0x8080_8080_8080_8080L) == 0;
    }
}
