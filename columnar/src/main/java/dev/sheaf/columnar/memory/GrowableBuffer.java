package dev.sheaf.columnar.memory;

import java.io.OutputStream;

/** An append-only off-heap byte buffer. Its address changes as it grows, and it lives as long as the allocator. */
public final class GrowableBuffer extends OutputStream {
    private Buffer buffer;
    private long size;

    public GrowableBuffer(Allocator allocator) {
        buffer = allocator.allocate(0);
    }

    public long getAddress() {
        return buffer.getAddress();
    }

    public long size() {
        return size;
    }

    public void clear() {
        size = 0;
    }

    /**
     * Reserves {@code byteCount} bytes plus padding and returns their address. Call {@link #setEndAddress} to commit
     * what was written there.
     */
    public long reserve(long byteCount) {
        buffer = buffer.ensureCapacity(size + byteCount, size);
        return buffer.getAddress() + size;
    }

    public void setEndAddress(long address) {
        size = address - buffer.getAddress();
    }

    /** Appends {@code byteCount} uninitialized bytes, and returns their address. */
    public long extend(long byteCount) {
        long startAddress = reserve(byteCount);
        size += byteCount;
        return startAddress;
    }

    public void append(long sourceAddress, long byteCount) {
        Memory.copy(sourceAddress, extend(byteCount), byteCount);
    }

    /** Adds the low bytes of a word. */
    public void appendWord(long word, int byteCount) {
        Memory.setLong(extend(byteCount), 0, word);
    }

    public void appendVarint(long value) {
        long remaining = value;
        for (; remaining >>> 7 != 0; remaining >>>= 7) {
            write((int) remaining | 0x80);
        }
        write((int) remaining);
    }

    @Override
    public void write(int value) {
        appendWord(value, 1);
    }

    @Override
    public void write(byte[] bytes) {
        write(bytes, 0, bytes.length);
    }

    @Override
    public void write(byte[] bytes, int offset, int length) {
        Memory.copyFromArray(bytes, offset, extend(length), length);
    }
}
