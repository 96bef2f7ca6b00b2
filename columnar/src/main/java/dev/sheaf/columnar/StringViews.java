package dev.sheaf.columnar;

import dev.sheaf.columnar.memory.ArenaAllocator;
import dev.sheaf.columnar.memory.Memory;
import dev.sheaf.columnar.memory.QueryScope;
import dev.sheaf.columnar.type.Int128;

/**
 * String views, as in Arrow and in Neumann and Freitag's Umbra, 16 bytes a row:
 *
 * <pre>
 * up to 12 bytes:  length (4) | the bytes, padded with zeros (12)
 * longer:          length (4) | the first 4 bytes | the address of all the bytes (8)
 * </pre>
 *
 * Arrow has a buffer number and an offset in place of the address. An address lets a view move between batches, hash
 * tables and sorts as two plain words. The bytes of a string are always followed by readable padding.
 */
public final class StringViews {
    public static final int INLINE_BYTES = 12;

    private StringViews() {}

    public static int getLength(long viewsAddress, int row) {
        return (int) Int128.getLow(viewsAddress, row);
    }

    public static long getTotalLength(long viewsAddress, int rowCount) {
        long totalLength = 0;
        for (int row = 0; row < rowCount; row++) {
            totalLength += getLength(viewsAddress, row);
        }
        return totalLength;
    }

    /** The address of the bytes, which for a short string is inside the view. */
    public static long getDataAddress(long viewsAddress, int row) {
        return getLength(viewsAddress, row) <= INLINE_BYTES
                ? viewsAddress + 16L * row + 4
                : Int128.getHigh(viewsAddress, row);
    }

    /** Sets the view to reference the bytes at {@code dataAddress}, which must outlive it. */
    public static void set(long viewsAddress, int row, long dataAddress, int length) {
        long low = Integer.toUnsignedLong(length) | (long) Memory.getInt(dataAddress, 0) << 32;
        if (length > INLINE_BYTES) {
            Int128.set(viewsAddress, row, low, dataAddress);
        } else {
            long high = Memory.readLong(dataAddress, 4) & getLowBytesMask(Math.max(length - 4, 0));
            Int128.set(viewsAddress, row, low & getLowBytesMask(Math.min(length + 4, 8)), high);
        }
    }

    /**
     * Converts (length, address) pairs to views. {@code viewsAddress} may equal {@code pairsAddress}. Loading bytes
     * that were just stored is slow, so a kernel that produces strings calls this after its loop.
     */
    public static void fromPairs(long pairsAddress, long viewsAddress, int rowCount) {
        for (int row = 0; row < rowCount; row++) {
            int length = getLength(pairsAddress, row);
            set(viewsAddress, row, length == 0 ? pairsAddress : Int128.getHigh(pairsAddress, row), length);
        }
    }

    /** Sets the view to a copy of the bytes. */
    public static void copy(long viewsAddress, int row, long dataAddress, int length, ArenaAllocator arena) {
        long copyAddress = dataAddress;
        if (length > INLINE_BYTES) {
            copyAddress = arena.allocatePacked(length);
            Memory.copyPadded(dataAddress, copyAddress, length);
        }
        set(viewsAddress, row, copyAddress, length);
    }

    public static void copy(long viewsAddress, int row, byte[] bytes, ArenaAllocator arena) {
        long dataAddress = arena.allocatePacked(bytes.length);
        Memory.copyFromArray(bytes, 0, dataAddress, bytes.length);
        set(viewsAddress, row, dataAddress, bytes.length);
    }

    /** Copies the bytes of a non-inlined string to {@code arena}, so that the view outlives its source batch. */
    public static void retain(long viewsAddress, int row, ArenaAllocator arena) {
        int length = getLength(viewsAddress, row);
        if (length > INLINE_BYTES) {
            long copyAddress = arena.allocatePacked(length);
            Memory.copyPadded(Int128.getHigh(viewsAddress, row), copyAddress, length);
            Memory.setWord(viewsAddress, row, 2, 1, copyAddress);
        }
    }

    public static byte[] toArray(long viewsAddress, int row) {
        QueryScope.checkHeapAllocation(getLength(viewsAddress, row), "a string");
        return Memory.toArray(getDataAddress(viewsAddress, row), getLength(viewsAddress, row));
    }

    public static boolean equal(long leftAddress, int leftRow, long rightAddress, int rightRow) {
        long lengthAndPrefix = Int128.getLow(leftAddress, leftRow);
        if (lengthAndPrefix != Int128.getLow(rightAddress, rightRow)) {
            return false;
        }
        long leftTail = Int128.getHigh(leftAddress, leftRow);
        long rightTail = Int128.getHigh(rightAddress, rightRow);
        return leftTail == rightTail
                || ((int) lengthAndPrefix > INLINE_BYTES && equalBytes(leftTail, rightTail, (int) lengthAndPrefix));
    }

    public static boolean equalBytes(long leftAddress, long rightAddress, int length) {
        int offset = 0;
        for (; length - offset > 8; offset += 8) {
            if (Memory.readLong(leftAddress, offset) != Memory.readLong(rightAddress, offset)) {
                return false;
            }
        }
        return ((Memory.readLong(leftAddress, offset) ^ Memory.readLong(rightAddress, offset))
                        & getLowBytesMask(length - offset))
                == 0;
    }

    /** Orders by unsigned bytes. */
    public static int compare(long leftAddress, int leftRow, long rightAddress, int rightRow) {
        int leftPrefix = Memory.getInt(leftAddress, 4 * leftRow + 1);
        int rightPrefix = Memory.getInt(rightAddress, 4 * rightRow + 1);
        if (leftPrefix != rightPrefix) {
            return Integer.compareUnsigned(Integer.reverseBytes(leftPrefix), Integer.reverseBytes(rightPrefix));
        }
        return compareBytes(
                getDataAddress(leftAddress, leftRow),
                getLength(leftAddress, leftRow),
                getDataAddress(rightAddress, rightRow),
                getLength(rightAddress, rightRow));
    }

    public static int compareBytes(long leftAddress, int leftLength, long rightAddress, int rightLength) {
        int commonLength = Math.min(leftLength, rightLength);
        int offset = findMismatchWordOffset(leftAddress, rightAddress, commonLength);
        long mask = getLowBytesMask(Math.min(commonLength - offset, 8));
        long a = Memory.readLong(leftAddress, offset) & mask;
        long b = Memory.readLong(rightAddress, offset) & mask;
        return a != b
                ? Long.compareUnsigned(Long.reverseBytes(a), Long.reverseBytes(b))
                : Integer.compare(leftLength, rightLength);
    }

    /** The length of the common prefix of two byte ranges, at most {@code maxLength}. */
    public static int getCommonPrefixLength(long leftAddress, long rightAddress, int maxLength) {
        int offset = findMismatchWordOffset(leftAddress, rightAddress, maxLength);
        return Math.min(
                maxLength,
                offset
                        + (Long.numberOfTrailingZeros(
                                        Memory.readLong(leftAddress, offset) ^ Memory.readLong(rightAddress, offset))
                                >>> 3));
    }

    /** The offset of the first word in which two byte ranges differ, or else of their last word. */
    private static int findMismatchWordOffset(long leftAddress, long rightAddress, int length) {
        int offset = 0;
        while (length - offset > 8 && Memory.readLong(leftAddress, offset) == Memory.readLong(rightAddress, offset)) {
            offset += 8;
        }
        return offset;
    }

    /** A mask of the low {@code count} bytes of a word, for a count from 0 to 8. */
    public static long getLowBytesMask(int count) {
        return ~(-1L << (4 * count) << (4 * count));
    }
}
