package dev.sheaf.parquet.encoding;

import dev.sheaf.columnar.Column;
import dev.sheaf.columnar.StringViews;
import dev.sheaf.columnar.Utf8Validator;
import dev.sheaf.columnar.memory.ArenaAllocator;
import dev.sheaf.columnar.memory.Memory;
import dev.sheaf.columnar.type.PhysicalType;
import dev.sheaf.filesystem.CorruptFileException;

/** Plain byte arrays, as views into the page. Each follows its 32-bit length, unless all have one width. */
final class PlainByteArrayDecoder implements ValueDecoder {
    private static final int NON_ASCII_BITS = 0x8080_8080;

    private final int width;
    private final long endAddress;
    private long positionAddress;
    private long lastReadAddress;

    /** The bitwise OR of the lengths in the last read. */
    private int lastReadLengthBits;

    PlainByteArrayDecoder(ByteCursor page, int width) {
        this.width = width;
        int byteCount = page.remaining();
        positionAddress = page.consume(byteCount);
        endAddress = positionAddress + byteCount;
    }

    /**
     * The end address of the value whose length is at {@code address}. The length itself is at worst in the page's
     * padding.
     */
    private static long getValueEnd(long address, long endAddress) {
        long valueEndAddress = address + 4 + Integer.toUnsignedLong(Memory.getInt(address, 0));
        if (valueEndAddress > endAddress) {
            throw createLengthError(address, endAddress);
        }
        return valueEndAddress;
    }

    private static CorruptFileException createLengthError(long address, long endAddress) {
        if (endAddress - address < 4) {
            return new CorruptFileException(
                    "byte array length is truncated: " + (endAddress - address) + " bytes remaining");
        }
        long length = Integer.toUnsignedLong(Memory.getInt(address, 0));
        return new CorruptFileException("byte array of length " + length + " exceeds the page's end by "
                + (address + 4 + length - endAddress) + " bytes");
    }

    @Override
    public Column.Flat read(int count, ArenaAllocator arena) {
        long viewsAddress = arena.allocate(16L * count);
        lastReadAddress = positionAddress;
        positionAddress = width > 0
                ? readFixed(positionAddress, width, viewsAddress, count)
                : readLengthPrefixed(positionAddress, endAddress, viewsAddress, count);
        return new Column.Flat(PhysicalType.STRING, viewsAddress, 0);
    }

    private static long readFixed(long startAddress, int width, long viewsAddress, int count) {
        for (int i = 0; i < count; i++) {
            StringViews.set(viewsAddress, i, startAddress + (long) i * width, width);
        }
        return startAddress + (long) count * width;
    }

    private long readLengthPrefixed(long startAddress, long pageEndAddress, long viewsAddress, int count) {
        long address = startAddress;
        int lengthBits = 0;
        for (int i = 0; i < count; i++) {
            long valueEndAddress = getValueEnd(address, pageEndAddress);
            int length = (int) (valueEndAddress - address - 4);
            StringViews.set(viewsAddress, i, address + 4, length);
            lengthBits |= length;
            address = valueEndAddress;
        }
        lastReadLengthBits = lengthBits;
        return address;
    }

    /**
     * No multi-byte sequence can span a length whose four bytes are ASCII, so a run of values and such lengths is valid
     * exactly if each value is. Any other length ends the run.
     */
    @Override
    public boolean isLastReadValidUtf8() {
        if (width > 0) {
            return Utf8Validator.isAscii(lastReadAddress, positionAddress - lastReadAddress);
        }
        long runAddress = lastReadAddress;
        if ((lastReadLengthBits & NON_ASCII_BITS) != 0) {
            for (long address = runAddress; address < positionAddress; ) {
                int length = Memory.getInt(address, 0);
                if ((length & NON_ASCII_BITS) != 0) {
                    if (!Utf8Validator.isValid(runAddress, (int) (address - runAddress))) {
                        return false;
                    }
                    runAddress = address + 4;
                }
                address += 4L + length;
            }
        }
        return Utf8Validator.isValid(runAddress, (int) (positionAddress - runAddress));
    }

    @Override
    public void skip(int count) {
        long address = positionAddress + (long) count * width;
        for (int i = 0; width == 0 && i < count; i++) {
            address = getValueEnd(address, endAddress);
        }
        positionAddress = address;
    }
}
