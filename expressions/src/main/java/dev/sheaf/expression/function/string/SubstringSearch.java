package dev.sheaf.expression.function.string;

import dev.sheaf.columnar.Bitmaps;
import dev.sheaf.columnar.StringViews;
import dev.sheaf.columnar.jit.SimdSupport;
import dev.sheaf.columnar.memory.ArenaAllocator;
import dev.sheaf.columnar.memory.Memory;
import dev.sheaf.columnar.memory.QueryScope;
import dev.sheaf.columnar.type.Int128;
import dev.sheaf.expression.kernel.simd.SimdSubstringSearch;

/** Substring search on bytes. */
final class SubstringSearch {
    private static final int MIN_SIMD_LENGTH = 24;
    private static final int LONG_SCAN_LENGTH = 256;
    private static final long ONES = 0x0101_0101_0101_0101L;

    private SubstringSearch() {}

    /** For each step of a loop whose steps each take time proportional to {@code patternLength}. */
    static void checkCancelledIfLong(int patternLength) {
        if (patternLength > LONG_SCAN_LENGTH) {
            QueryScope.checkCancelled();
        }
    }

    /**
     * A bitmap of the rows that may contain a non-empty pattern, or 0 for all rows. Contiguous strings are searched as
     * one range.
     */
    static long findCandidateRows(
            long viewsAddress, int rowCount, long patternAddress, int patternLength, ArenaAllocator arena) {
        if (!ContiguousStringRuns.hasLongRuns(viewsAddress, rowCount)) {
            return 0;
        }
        long bitmapAddress = Bitmaps.allocateFilled(rowCount, false, arena);
        ContiguousStringRuns.forEach(viewsAddress, rowCount, (from, to, dataAddress, length) -> {
            int matchOffset = find(dataAddress, 0, length, patternAddress, patternLength);
            for (int row = from; row < to; row++) {
                int size = StringViews.getLength(viewsAddress, row);
                long end = Int128.getHigh(viewsAddress, row) - dataAddress + size;
                if (size <= StringViews.INLINE_BYTES ? size >= patternLength : matchOffset >= 0 && matchOffset < end) {
                    Bitmaps.set(bitmapAddress, row);
                    matchOffset = size <= StringViews.INLINE_BYTES
                            ? matchOffset
                            : find(dataAddress, (int) end, length, patternAddress, patternLength);
                }
            }
        });
        return bitmapAddress;
    }

    /** The offset of the first occurrence of the pattern within {@code [from, end)}, or -1. */
    static int find(long dataAddress, int from, int end, long patternAddress, int patternLength) {
        int lastOffset = end - patternLength;
        if (patternLength == 0) {
            return from <= lastOffset ? from : -1;
        }
        byte firstByte = Memory.getByte(patternAddress, 0);
        byte lastByte = Memory.getByte(patternAddress, patternLength - 1);
        boolean useSimd = lastOffset - from >= MIN_SIMD_LENGTH && SimdSupport.isWarm(1);
        for (int offset = from; offset <= lastOffset; offset++) {
            if (useSimd) {
                int scanEnd = lastOffset - offset < LONG_SCAN_LENGTH ? lastOffset : offset + LONG_SCAN_LENGTH;
                offset = SimdSubstringSearch.findCandidate(
                        dataAddress, offset, scanEnd, firstByte, patternLength - 1, lastByte);
                offset = offset > scanEnd && offset < lastOffset
                        ? SimdSubstringSearch.skipNonCandidates(
                                dataAddress, offset, lastOffset, firstByte, patternLength - 1, lastByte)
                        : offset;
            } else {
                offset = findCandidate(dataAddress, offset, lastOffset, firstByte, patternLength - 1, lastByte);
            }
            if (offset <= lastOffset && StringViews.equalBytes(dataAddress + offset, patternAddress, patternLength)) {
                return offset;
            }
            checkCancelledIfLong(patternLength);
        }
        return -1;
    }

    /** Like {@link SimdSubstringSearch#findCandidate}, a word at a time. */
    private static int findCandidate(
            long dataAddress, int from, int to, byte firstByte, int lastByteOffset, byte lastByte) {
        for (int offset = from; offset <= to; offset += 8) {
            long differences = (Memory.readLong(dataAddress, offset) ^ (firstByte & 0xFF) * ONES)
                    | (Memory.readLong(dataAddress, offset + lastByteOffset) ^ (lastByte & 0xFF) * ONES);
            long matchBits = (differences - ONES) & ~differences & ONES << 7;
            if (matchBits != 0) {
                return offset + (Long.numberOfTrailingZeros(matchBits) >>> 3);
            }
        }
        return to + 1;
    }
}
