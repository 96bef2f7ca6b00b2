package dev.sheaf.filesystem;

import java.io.Closeable;
import java.io.IOException;
import java.nio.ByteBuffer;

/** Reads a file by position. */
public interface RandomAccessInput extends Closeable {
    /** Fills {@code target} with the bytes from {@code position} on. */
    void read(long position, ByteBuffer target) throws IOException;

    /**
     * Returns the address of {@code byteCount} bytes from {@code position} on, if this input holds them in one buffer
     * until it is closed, and otherwise 0. The caller must not write to them.
     */
    default long findAddress(long position, int byteCount) throws IOException {
        return 0;
    }

    /** Whether an index at {@code offset} is worth reading. It is not if that would take a round trip of its own. */
    default boolean shouldReadIndex(long offset) {
        return true;
    }

    /** The offset at which a read from {@code position} should stop, as the bytes beyond it would take a request. */
    default long getReadAheadLimit(long position) {
        return Long.MAX_VALUE;
    }
}
