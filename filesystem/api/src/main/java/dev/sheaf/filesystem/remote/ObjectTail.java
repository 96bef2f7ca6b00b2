package dev.sheaf.filesystem.remote;

import dev.sheaf.columnar.memory.QueryScope;
import dev.sheaf.filesystem.UrlLocation;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.lang.ref.SoftReference;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/**
 * The last bytes of an object, which arrived with its version. They are softly referenced, because the caches of footers
 * and pages keep a file's handle beyond its statement.
 */
final class ObjectTail {
    /** Enough for nearly any Parquet footer. It takes less time to transfer than a request takes to process. */
    private static final int MAX_BYTES = 512 << 10;

    private final ObjectInfo info;
    private final SoftReference<byte[]> bytes;

    private ObjectTail(ObjectInfo info, byte[] bytes) {
        this.info = info;
        this.bytes = new SoftReference<>(bytes);
    }

    /** Returns null if the server does not support it, or if the object is absent or has no version. */
    static @Nullable ObjectTail fetch(ObjectStore store, UrlLocation url) throws IOException {
        ObjectStore.ObjectContent content = store.openTail(url, MAX_BYTES);
        if (content == null) {
            return null;
        }
        try (InputStream stream = content.stream()) {
            if (content.info().version() == null || content.info().size() < 0) {
                return null;
            }
            byte[] bytes = new byte[(int) Math.min(MAX_BYTES, content.info().size())];
            int count = stream.readNBytes(bytes, 0, bytes.length);
            if (count < bytes.length) {
                throw new EOFException("the response has " + count + " bytes instead of " + bytes.length);
            }
            QueryScope.getCurrentRemoteIoMetrics().byteCount().add(count);
            return new ObjectTail(content.info(), bytes);
        }
    }

    ObjectInfo getInfo() {
        return info;
    }

    /** The object's size if the bytes have been collected. */
    long getStartOffset() {
        return info.size() - (bytes.get() instanceof byte[] content ? content.length : 0);
    }

    /** Fills the part of {@code target}, which is for the bytes from {@code start} on, that is in the tail. Lowers its limit to exclude that part. */
    void fillSuffix(long start, ByteBuffer target) {
        if (bytes.get() instanceof byte[] content) {
            long tailStart = info.size() - content.length;
            int index = Math.clamp(tailStart - start, 0, target.limit());
            if (index < target.limit()) {
                target.put(index, content, (int) (start + index - tailStart), target.limit() - index)
                        .limit(index);
            }
        }
    }
}
