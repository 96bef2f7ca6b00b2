package dev.sheaf.connector.file.text;

import dev.sheaf.filesystem.CorruptFileException;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.util.zip.CRC32;
import java.util.zip.DataFormatException;
import java.util.zip.Inflater;
import java.util.zip.ZipException;

/**
 * Decompresses concatenated gzip members (RFC 1952), and fails unless every input byte belongs to a complete one.
 * {@link java.util.zip.GZIPInputStream} reports a damaged header of a later member as the end of the stream.
 */
final class GzipMemberInputStream extends InputStream {
    /** The magic number and the compression method, little-endian. */
    private static final int SIGNATURE = 0x08_8B1F;

    private static final int HEADER_CRC_FLAG = 2;
    private static final int EXTRA_FLAG = 4;
    private static final int NAME_FLAG = 8;
    private static final int COMMENT_FLAG = 16;
    private static final int RESERVED_FLAGS = 0xE0;

    private final InputStream input;
    private final Inflater inflater = new Inflater(true);
    private final CRC32 checksum = new CRC32();
    private final byte[] buffer = new byte[1 << 16];
    private int position;
    private int limit;

    /** The file offset of the start of {@link #buffer}. */
    private long bufferOffset;

    private long memberOffset;
    private long memberCount;
    private boolean inMember;

    GzipMemberInputStream(InputStream input) {
        this.input = input;
    }

    @Override
    public int read(byte[] target, int offset, int length) throws IOException {
        int count = 0;
        while (count == 0 && length > 0) {
            if (!inMember) {
                if (memberCount > 0 && !fillBuffer()) {
                    return -1;
                }
                readHeader();
            }
            count = inflate(target, offset, length);
            if (inflater.finished()) {
                readTrailer();
            }
        }
        return count;
    }

    private int inflate(byte[] target, int offset, int length) throws IOException {
        // A member's trailer follows its data, so there is always more input.
        requireInput();
        inflater.setInput(buffer, position, limit - position);
        try {
            int count = inflater.inflate(target, offset, length);
            position = limit - inflater.getRemaining();
            checksum.update(target, offset, count);
            return count;
        } catch (DataFormatException e) {
            throw new ZipException(describeMember() + " is corrupt: " + e.getMessage());
        }
    }

    private void readHeader() throws IOException {
        memberCount++;
        memberOffset = bufferOffset + position;
        long signature = readLittleEndian(3);
        long flags = readLittleEndian(1);
        if (signature != SIGNATURE || (flags & RESERVED_FLAGS) != 0) {
            throw new CorruptFileException(describeMember()
                    + " has an invalid header, which starts with 0x%08X"
                            .formatted(Integer.reverseBytes((int) (flags << 24 | signature))));
        }
        skipInput(6);
        skipInput((flags & EXTRA_FLAG) == 0 ? 0 : readLittleEndian(2));
        for (int stringCount = Long.bitCount(flags & (NAME_FLAG | COMMENT_FLAG)); stringCount > 0; ) {
            stringCount -= readLittleEndian(1) == 0 ? 1 : 0;
        }
        skipInput((flags & HEADER_CRC_FLAG) == 0 ? 0 : 2);
        inflater.reset();
        checksum.reset();
        inMember = true;
    }

    private void readTrailer() throws IOException {
        long storedChecksum = readLittleEndian(4);
        long storedLength = readLittleEndian(4);
        // The trailer has the length modulo 2^32.
        long length = inflater.getBytesWritten() & 0xFFFF_FFFFL;
        if (storedChecksum != checksum.getValue() || storedLength != length) {
            throw new CorruptFileException(describeMember()
                    + " has checksum 0x%08X and length ".formatted(checksum.getValue())
                    + length
                    + ", but its trailer has 0x%08X and ".formatted(storedChecksum)
                    + storedLength);
        }
        inMember = false;
    }

    private String describeMember() {
        return "gzip member " + memberCount + " at offset " + memberOffset;
    }

    private void skipInput(long byteCount) throws IOException {
        for (long index = 0; index < byteCount; index++) {
            readLittleEndian(1);
        }
    }

    private long readLittleEndian(int byteCount) throws IOException {
        long value = 0;
        for (int index = 0; index < byteCount; index++) {
            requireInput();
            value |= (buffer[position++] & 0xFFL) << (8 * index);
        }
        return value;
    }

    private void requireInput() throws IOException {
        if (!fillBuffer()) {
            throw new EOFException(describeMember() + " is truncated at offset " + bufferOffset);
        }
    }

    /** Returns whether the buffer has an unread byte. */
    private boolean fillBuffer() throws IOException {
        if (position == limit) {
            bufferOffset += limit;
            position = 0;
            limit = input.readNBytes(buffer, 0, buffer.length);
        }
        return position < limit;
    }

    @Override
    public int read() throws IOException {
        byte[] single = new byte[1];
        return read(single, 0, 1) < 0 ? -1 : single[0] & 0xFF;
    }

    @Override
    public void close() throws IOException {
        inflater.end();
        input.close();
    }
}
