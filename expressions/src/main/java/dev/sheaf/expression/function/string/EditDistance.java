package dev.sheaf.expression.function.string;

import dev.sheaf.columnar.error.SheafException;
import dev.sheaf.columnar.memory.QueryScope;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;

/**
 * Levenshtein distance in code points, by Myers's bit-vector algorithm (1999). Adjacent cells of the distance matrix
 * differ by at most one, so 64 rows of a column are two words: the positive and the negative vertical deltas.
 */
public final class EditDistance {
    /** About a second's work. */
    private static final long MAX_CELL_COUNT = 1L << 34;

    private static final int ASCII_SIZE = 128;

    private EditDistance() {}

    public static int computeDistance(String left, String right) {
        QueryScope.checkHeapAllocation(8L * left.length() + 8L * right.length(), "levenshtein");
        Map<Integer, Integer> nonAsciiIds = new HashMap<>();
        int[] rows = toSymbolIds(left, nonAsciiIds);
        int[] columns = toSymbolIds(right, nonAsciiIds);
        int start = Arrays.mismatch(rows, columns);
        if (start < 0) {
            return 0;
        }
        int height = rows.length - start;
        int width = columns.length - start;
        while (height > 0 && width > 0 && rows[start + height - 1] == columns[start + width - 1]) {
            height--;
            width--;
        }
        if ((long) height * width > MAX_CELL_COUNT) {
            throw new SheafException(
                    SheafException.Code.LIMIT,
                    "levenshtein: the strings differ over " + height + " and " + width
                            + " characters, and the product of the two may be at most 2^34");
        }
        // The difference between each cell and its left neighbor, in the last computed row.
        byte[] horizontalDeltas = new byte[width];
        Arrays.fill(horizontalDeltas, (byte) 1);
        long[] matchMasks = new long[ASCII_SIZE + nonAsciiIds.size()];
        for (int row = start; row < start + height; row += Long.SIZE) {
            int rowCount = Math.min(Long.SIZE, start + height - row);
            SubstringSearch.checkCancelledIfLong(width);
            for (int i = 0; i < rowCount; i++) {
                matchMasks[rows[row + i]] |= 1L << i;
            }
            advanceBlock(matchMasks, rowCount, columns, start, horizontalDeltas);
            for (int i = 0; i < rowCount; i++) {
                matchMasks[rows[row + i]] = 0;
            }
        }
        int distance = height;
        for (byte delta : horizontalDeltas) {
            distance += delta;
        }
        return distance;
    }

    /** Maps each code point to a dense ID. Non-ASCII code points are numbered in order of first occurrence. */
    private static int[] toSymbolIds(String text, Map<Integer, Integer> nonAsciiIds) {
        int[] symbolIds = new int[text.codePointCount(0, text.length())];
        for (int i = 0, offset = 0; i < symbolIds.length; i++) {
            int codePoint = text.codePointAt(offset);
            offset += Character.charCount(codePoint);
            symbolIds[i] = codePoint < ASCII_SIZE
                    ? codePoint
                    : nonAsciiIds.computeIfAbsent(codePoint, _ -> ASCII_SIZE + nonAsciiIds.size());
        }
        return symbolIds;
    }

    /**
     * Advances {@code horizontalDeltas} by {@code rowCount} rows. {@code matchMasks} has, per symbol ID, a bit for each
     * of those rows with that symbol.
     */
    private static void advanceBlock(
            long[] matchMasks, int rowCount, int[] columns, int firstColumn, byte[] horizontalDeltas) {
        long verticalPositive = -1;
        long verticalNegative = 0;
        for (int i = 0; i < horizontalDeltas.length; i++) {
            long delta = horizontalDeltas[i];
            long negativeCarry = delta >>> 63;
            long positiveCarry = -delta >>> 63;
            long matchMask = matchMasks[columns[firstColumn + i]];
            long verticalX = matchMask | verticalNegative;
            matchMask |= negativeCarry;
            long horizontalX = (((matchMask & verticalPositive) + verticalPositive) ^ verticalPositive) | matchMask;
            long horizontalPositive = verticalNegative | ~(horizontalX | verticalPositive);
            long horizontalNegative = verticalPositive & horizontalX;
            horizontalDeltas[i] =
                    (byte) ((horizontalPositive >>> (rowCount - 1) & 1) - (horizontalNegative >>> (rowCount - 1) & 1));
            horizontalPositive = horizontalPositive << 1 | positiveCarry;
            verticalPositive = horizontalNegative << 1 | negativeCarry | ~(verticalX | horizontalPositive);
            verticalNegative = horizontalPositive & verticalX;
        }
    }
}
