package dev.sheaf.filesystem.remote;

import dev.sheaf.columnar.memory.QueryScope;
import dev.sheaf.filesystem.RangeCache;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/** An asynchronous read of one range of an object, through the disk cache. A retry resumes where the response broke off. */
final class RangeRead {
    private static final int CHUNK_BYTES = 8 * RangeCache.BLOCK_BYTES;

    private final RemoteInputFile file;
    private final RangeCache.@Nullable CachedObject cachedObject;
    private final RevocableBuffer target;
    private final long start;
    private final long end;
    private final @Nullable RemoteRequest<Boolean> request;

    /** The next byte to request. Only the request's thread uses it. */
    private long position;

    /** Starts to fill the remaining bytes of {@code buffer}, whose position is unchanged. */
    RangeRead(RemoteInputFile file, long start, ByteBuffer buffer) throws IOException {
        this.file = file;
        this.start = start;
        if (start < 0 || buffer.remaining() > file.getSize() - start) {
            throw new EOFException("the range [" + start + ", " + (start + buffer.remaining()) + ") lies outside its "
                    + file.getSize() + " bytes");
        }
        ByteBuffer missing = buffer.slice();
        if (file.getTail() instanceof ObjectTail tail) {
            tail.fillSuffix(start, missing);
        }
        end = start + missing.remaining();
        target = new RevocableBuffer(buffer.slice());
        cachedObject = file.findCachedObject();
        if (cachedObject != null) {
            cachedObject.read(start, missing);
            QueryScope.getCurrentRemoteIoMetrics().cacheHitCount().add(missing.position() > 0 ? 1 : 0);
        }
        position = end - missing.remaining();
        position -= cachedObject == null ? 0 : position % RangeCache.BLOCK_BYTES;
        request = missing.hasRemaining() ? file.startRequest(this::fetch) : null;
    }

    private boolean fetch(Runnable reportProgress) throws IOException {
        long fetchEnd = cachedObject == null
                ? end
                : Math.min(file.getSize(), Math.ceilDiv(end, RangeCache.BLOCK_BYTES) * RangeCache.BLOCK_BYTES);
        if (position == fetchEnd) {
            return true;
        }
        byte[] chunk = new byte[(int) Math.min(CHUNK_BYTES, fetchEnd - position)];
        try (InputStream stream = file.openRange(position, fetchEnd - position)) {
            while (position < fetchEnd) {
                int length = (int) Math.min(chunk.length, fetchEnd - position);
                for (int filled = 0, count; filled < length; filled += count) {
                    reportProgress.run();
                    count = stream.read(chunk, filled, length - filled);
                    if (count < 0) {
                        throw new EOFException(
                                "the response ended at offset " + (position + filled) + " instead of " + fetchEnd);
                    }
                }
                QueryScope.getCurrentRemoteIoMetrics().byteCount().add(length);
                long from = Math.max(start, position);
                target.put((int) (from - start), chunk, (int) (from - position), (int)
                        (Math.min(end, position + length) - from));
                if (cachedObject != null) {
                    cachedObject.write(position, chunk, length);
                }
                position += length;
            }
        }
        return true;
    }

    /** When it returns or throws, the buffer is no longer written. */
    void await() throws IOException {
        try {
            if (request != null) {
                var _ = request.await();
            }
        } finally {
            target.revoke();
        }
    }

    /** When it returns, the buffer is no longer written. */
    void cancel() {
        if (request != null) {
            request.cancel();
        }
        target.revoke();
    }
}
