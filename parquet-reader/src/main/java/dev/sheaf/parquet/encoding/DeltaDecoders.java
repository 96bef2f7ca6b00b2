package dev.sheaf.parquet.encoding;

import dev.sheaf.columnar.StringViews;
import dev.sheaf.columnar.memory.ArenaAllocator;
import dev.sheaf.columnar.memory.Memory;
import dev.sheaf.filesystem.CorruptFileException;
import org.jspecify.annotations.Nullable;

/** The three delta encodings, decoded a page at a time. */
final class DeltaDecoders {
    /** Shared prefixes let a small page expand greatly. This bounds the total size of its strings. */
    private static final long MAX_EXPANDED_BYTES = 1L << 31;

    /** A delta of up to this many bits lies within one unaligned word. */
    private static final int MAX_NARROW_BIT_WIDTH = 57;

    private DeltaDecoders() {}

    /** Integers of {@code width} bytes. Sums wrap around, as the format says. */
    static long decodeIntegers(ByteCursor page, int width, int count, ArenaAllocator arena) {
        long valuesAddress = arena.allocate((long) width * count);
        if (count == 0) {
            return valuesAddress;
        }
        long blockSize = page.readVarint();
        long miniBlockCount = page.readVarint();
        CorruptFileException.require(
                page.readVarint() == count, "delta header's value count differs from the page's count of %d", count);
        CorruptFileException.require(
                miniBlockCount > 0
                        && blockSize > 0
                        && blockSize >>> 24 == 0
                        && miniBlockCount <= blockSize
                        && blockSize % (8 * miniBlockCount) == 0,
                "invalid delta block: blockSize=%d, miniBlockCount=%d",
                blockSize,
                miniBlockCount);
        int valuesPerMiniBlock = (int) (blockSize / miniBlockCount);
        long value = page.readZigZagVarint();
        Memory.setInteger(valuesAddress, 0, width, value);
        for (int decodedCount = 1; decodedCount < count; ) {
            long minDelta = page.readZigZagVarint();
            ByteCursor bitWidths = page.readSection((int) miniBlockCount);
            while (bitWidths.remaining() > 0 && decodedCount < count) {
                int bitWidth = bitWidths.readUnsignedByte();
                if (bitWidth > 64) {
                    throw new CorruptFileException("delta miniblock has bit width " + bitWidth + ", which exceeds 64");
                }
                long packedAddress = page.consume((long) valuesPerMiniBlock / 8 * bitWidth);
                int miniBlockValueCount = Math.min(valuesPerMiniBlock, count - decodedCount);
                long outputAddress = valuesAddress + (long) decodedCount * width;
                value = bitWidth > MAX_NARROW_BIT_WIDTH
                        ? sumWide(packedAddress, bitWidth, minDelta, value, outputAddress, width, miniBlockValueCount)
                        : width == 8
                                ? sumLongs(packedAddress, bitWidth, minDelta, value, outputAddress, miniBlockValueCount)
                                : sumInts(packedAddress, bitWidth, minDelta, value, outputAddress, miniBlockValueCount);
                decodedCount += miniBlockValueCount;
            }
        }
        return valuesAddress;
    }

    /** Each of these writes the running sums of a miniblock's deltas, and returns the last. */
    private static long sumLongs(
            long packedAddress, int bitWidth, long minDelta, long initialValue, long outputAddress, int count) {
        long value = initialValue;
        long mask = ~(-1L << bitWidth);
        for (int i = 0, bitOffset = 0; i < count; i++, bitOffset += bitWidth) {
            value += minDelta + (Memory.readLong(packedAddress, bitOffset >>> 3) >>> (bitOffset & 7) & mask);
            Memory.setLong(outputAddress, i, value);
        }
        return value;
    }

    private static long sumInts(
            long packedAddress, int bitWidth, long minDelta, long initialValue, long outputAddress, int count) {
        long value = initialValue;
        long mask = ~(-1L << bitWidth);
        for (int i = 0, bitOffset = 0; i < count; i++, bitOffset += bitWidth) {
            value += minDelta + (Memory.readLong(packedAddress, bitOffset >>> 3) >>> (bitOffset & 7) & mask);
            Memory.setInt(outputAddress, i, (int) value);
        }
        return value;
    }

    private static long sumWide(
            long packedAddress,
            int bitWidth,
            long minDelta,
            long initialValue,
            long outputAddress,
            int width,
            int count) {
        long value = initialValue;
        for (int i = 0, bitOffset = 0; i < count; i++, bitOffset += bitWidth) {
            value += minDelta + readBits(packedAddress, bitOffset, bitWidth);
            Memory.setInteger(outputAddress, i, width, value);
        }
        return value;
    }

    /** The {@code bitCount} bits, from 1 to 64, that start at {@code bitOffset}. */
    static long readBits(long packedAddress, int bitOffset, int bitCount) {
        long word = Memory.readLong(packedAddress, bitOffset >>> 3) >>> (bitOffset & 7)
                | Memory.readLong(packedAddress + 8, bitOffset >>> 3) << 1 << ~(bitOffset & 7);
        return word & -1L >>> -bitCount;
    }

    /**
     * Views of strings that are stored as lengths and then bytes, after the lengths of shared prefixes if there are any.
     *
     * @param previousValue null unless the first value may share a prefix with the previous page. It is updated.
     */
    static long decodeStrings(
            ByteCursor page,
            boolean hasPrefixes,
            int count,
            @Nullable PreviousPageValue previousValue,
            ArenaAllocator arena) {
        long prefixLengthsAddress = hasPrefixes ? decodeIntegers(page, 4, count, arena) : 0;
        long lengthsAddress = decodeIntegers(page, 4, count, arena);
        // View 0 is the value before the page's first.
        long viewsAddress = arena.allocate(16L * (count + 1));
        StringViews.copy(viewsAddress, 0, previousValue == null ? new byte[0] : previousValue.getBytes(), arena);
        long expandedBytes = 0;
        for (int i = 0; i < count; i++) {
            int prefixLength = hasPrefixes ? Memory.getInt(prefixLengthsAddress, i) : 0;
            int length = Memory.getInt(lengthsAddress, i);
            long dataAddress = page.consume(length);
            if (prefixLength != 0) {
                expandedBytes += (long) prefixLength + length;
                if (prefixLength < 0
                        || prefixLength > StringViews.getLength(viewsAddress, i)
                        || expandedBytes >= MAX_EXPANDED_BYTES) {
                    throw createPrefixError(i, prefixLength, StringViews.getLength(viewsAddress, i));
                }
                long stringAddress = arena.allocatePacked((long) prefixLength + length);
                Memory.copyPadded(StringViews.getDataAddress(viewsAddress, i), stringAddress, prefixLength);
                Memory.copyPadded(dataAddress, stringAddress + prefixLength, length);
                dataAddress = stringAddress;
            }
            StringViews.set(viewsAddress, i + 1, dataAddress, prefixLength + length);
        }
        if (previousValue != null) {
            previousValue.setBytes(StringViews.toArray(viewsAddress, count));
        }
        return viewsAddress + 16;
    }

    private static CorruptFileException createPrefixError(int index, int prefixLength, int previousLength) {
        return new CorruptFileException("byte array " + index + " has prefix length " + prefixLength
                + (prefixLength < 0 || prefixLength > previousLength
                        ? ", but the previous value has length " + previousLength
                        : ", which expands the page to over " + MAX_EXPANDED_BYTES + " bytes"));
    }
}
