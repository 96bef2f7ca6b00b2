package dev.sheaf.expression.function.string;

import dev.sheaf.columnar.StringViews;
import dev.sheaf.columnar.Utf8;
import dev.sheaf.columnar.error.SheafException;
import dev.sheaf.columnar.memory.ArenaAllocator;
import dev.sheaf.columnar.memory.Memory;
import dev.sheaf.columnar.memory.QueryScope;
import java.util.stream.IntStream;

/**
 * A LIKE pattern, split into the segments between its {@code %} signs. The first segment is anchored to the start and
 * the last to the end; each other matches at its leftmost position, so there is no backtracking.
 */
final class LikePattern {
    /** Represents {@code _} in a segment. This byte never occurs in UTF-8. */
    private static final byte ANY_CHARACTER = (byte) 0xFF;

    /** The offset of each segment at {@link #patternAddress}, followed by the end offset. */
    private final int[] segmentOffsets;

    private final long patternAddress;
    /** For each segment, the number of bytes before its first {@code _}. */
    private final int[] literalPrefixLengths;

    /** @param escape the byte that makes the next one literal, or -1 */
    LikePattern(byte[] pattern, int escape, ArenaAllocator arena) {
        QueryScope.checkHeapAllocation(12L * pattern.length, "a LIKE pattern");
        patternAddress = arena.allocate(pattern.length);
        IntStream.Builder offsets = IntStream.builder().add(0);
        int length = 0;

        for (int i = 0; i < pattern.length; i++) {
            byte b = pattern[i];
            if (Byte.toUnsignedInt(b) == escape) {
                if (++i == pattern.length) {
                    throw SheafException.data("a LIKE pattern must not end with its escape character");
                }
                Memory.setByte(patternAddress, length++, pattern[i]);
            } else if (b == '%') {
                offsets.add(length);
            } else {

                Memory.setByte(patternAddress, length++, b == '_' ? ANY_CHARACTER : b);
            }
        }
        segmentOffsets = offsets.add(length).build().toArray();
        literalPrefixLengths = new int[segmentOffsets.length - 1];
        for (int segment = 0; segment < literalPrefixLengths.length; segment++) {
            while (literalPrefixLengths[segment] < getSegmentLength(segment)
                    && Memory.getByte(patternAddress, segmentOffsets[segment] + literalPrefixLengths[segment])
                            != ANY_CHARACTER) {
                literalPrefixLengths[segment]++;
            }
        }
    }

    private int getSegmentLength(int segment) {
        return segmentOffsets[segment + 1] - segmentOffsets[segment];
    }

    /** A bitmap of the rows that contain the longest literal prefix of an unanchored segment, or 0 for all rows. */
    long findCandidates(long viewsAddress, int rowCount, ArenaAllocator arena) {
        int bestSegment = 0;
        int size = 0;
        for (int segment = 1; segment < segmentOffsets.length - 2; segment++) {
            if (literalPrefixLengths[segment] > size) {
                bestSegment = segment;
                size = literalPrefixLengths[segment];
            }
        }
        return segmentOffsets[1] > 0 || size < 2
                ? 0
                : SubstringSearch.findCandidateRows(
                        viewsAddress, rowCount, patternAddress + segmentOffsets[bestSegment], size, arena);
    }

    boolean matches(long dataAddress, int length) {
        int lastSegment = segmentOffsets.length - 2;
        int offset = segmentOffsets[1] == 0 ? 0 : matchAt(0, dataAddress, 0, length);
        if (lastSegment == 0 || offset < 0) {
            return offset == length;
        }
        for (int segment = 1; segment < lastSegment && offset >= 0; segment++) {
            offset = matchFrom(segment, dataAddress, offset, length);
        }
        return offset >= 0
                && (getSegmentLength(lastSegment) == 0 || endsWith(lastSegment, dataAddress, offset, length));
    }

    private boolean endsWith(int segment, long dataAddress, int from, int length) {
        int start = length - getSegmentLength(segment);
        if (literalPrefixLengths[segment] < getSegmentLength(segment)) {
            start = length;
            for (int remaining =
                            Utf8.countCodePoints(patternAddress + segmentOffsets[segment], getSegmentLength(segment));
                    remaining > 0 && start > from;
                    remaining--) {
                start = Utf8.findPreviousCodePointOffset(dataAddress, from, start);
            }
        }
        return start >= from && matchAt(segment, dataAddress, start, length) == length;
    }

    /** The end offset of the segment's first match at or after {@code from}, or -1. */
    private int matchFrom(int segment, long dataAddress, int from, int length) {
        for (int offset = from; ; offset = Utf8.advance(dataAddress, length, offset, 1)) {
            offset = SubstringSearch.find(
                    dataAddress,
                    offset,
                    length,
                    patternAddress + segmentOffsets[segment],
                    literalPrefixLengths[segment]);
            int end = offset < 0
                    ? -1
                    : literalPrefixLengths[segment] == getSegmentLength(segment)
                            ? offset + getSegmentLength(segment)
                            : matchAt(segment, dataAddress, offset, length);
            if (offset < 0 || end >= 0 || offset == length) {
                return end;
            }
            SubstringSearch.checkCancelledIfLong(getSegmentLength(segment));
        }
    }

    private int matchAt(int segment, long dataAddress, int from, int length) {
        int size = getSegmentLength(segment);
        if (literalPrefixLengths[segment] == size) {
            return size <= length - from
                            && StringViews.equalBytes(
                                    dataAddress + from, patternAddress + segmentOffsets[segment], size)
                    ? from + size
                    : -1;
        }
        int offset = from;
        for (int i = segmentOffsets[segment]; i < segmentOffsets[segment + 1]; i++) {
            byte expected = Memory.getByte(patternAddress, i);
            if (offset == length || (expected != ANY_CHARACTER && expected != Memory.getByte(dataAddress, offset))) {
                return -1;
            }
            offset = expected == ANY_CHARACTER ? Utf8.advance(dataAddress, length, offset, 1) : offset + 1;
        }
        return offset;
    }
}
