package dev.sheaf.parquet.encoding;

import dev.sheaf.columnar.memory.Memory;
import dev.sheaf.filesystem.CorruptFileException;

/** A bounds-checked cursor over a byte range of a page. */
public final class ByteCursor {
    private long positionAddress;
    private final long endAddress;

    public ByteCursor(long startAddress, int byteCount) {
        this.positionAddress = startAddress;
        this.endAddress = startAddress + byteCount;
    }

    public int remaining() {
        return (int) (endAddress - positionAddress);
    }

    /** Advances by {@code byteCount} bytes, and returns their address. */
    public long consume(long byteCount) {
        if (byteCount < 0 || byteCount > endAddress - positionAddress) {
            throw createTruncationError(byteCount);
        }
        positionAddress += byteCount;
        return positionAddress - byteCount;
    }

    private CorruptFileException createTruncationError(long byteCount) {
        return new CorruptFileException(
                "data is truncated: " + byteCount + " bytes required, " + remaining() + " remaining");
    }

    public ByteCursor readSection(int byteCount) {
        return new ByteCursor(consume(byteCount), byteCount);
    }

    /** The bytes that follow a 32-bit length. */
    public ByteCursor readLengthPrefixedSection() {
        return readSection(Memory.getInt(consume(4), 0));
    }

    public int readUnsignedByte() {
        return Memory.getByte(consume(1), 0) & 0xFF;
    }

    public long readVarint() {
        long value = 0;
        for (int shift = 0, currentByte = 0x80; currentByte >= 0x80; shift += 7) {
            CorruptFileException.require(shift < 64, "varint is longer than 64 bits");
            currentByte = readUnsignedByte();
            value |= (currentByte & 0x7FL) << shift;
        }
        return value;
    }

    public long readZigZagVarint() {
        long value = readVarint();
        return value >>> 1 ^ -(value & 1);
    }
}
