package dev.sheaf.engine;

import dev.sheaf.filesystem.FileOperationException;
import dev.sheaf.filesystem.UrlLocation;
import dev.sheaf.filesystem.remote.ObjectInfo;
import dev.sheaf.filesystem.remote.ObjectStore;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;

/** A writable store in memory, which counts its reads. */
final class MemoryObjectStore implements ObjectStore {
    final NavigableMap<String, byte[]> objects = new ConcurrentSkipListMap<>();

    /** Once it reaches 0, every change fails, as if the writer had been killed. */
    final AtomicInteger remainingChangeCount = new AtomicInteger(Integer.MAX_VALUE);

    final AtomicInteger requestCount = new AtomicInteger();
    final AtomicLong byteCount = new AtomicLong();

    /** Runs before each look-up of an object's tail. */
    volatile Runnable tailListener = () -> {};

    private void countChange() throws IOException {
        if (remainingChangeCount.getAndDecrement() <= 0) {
            throw new IOException("injected failure");
        }
    }

    private static ObjectInfo describe(byte[] content) {
        return new ObjectInfo(content.length, Instant.EPOCH, Integer.toString(System.identityHashCode(content)));
    }

    @Override
    public ObjectInfo getInfo(UrlLocation location) {
        requestCount.incrementAndGet();
        return objects.get(location.getKey()) instanceof byte[] content ? describe(content) : null;
    }

    @Override
    public ObjectContent openRange(UrlLocation location, long offset, long length, String expectedVersion)
            throws IOException {
        if (!(objects.get(location.getKey()) instanceof byte[] content)) {
            throw new FileOperationException.NotFound(location.toString(), null);
        }
        requestCount.incrementAndGet();
        byteCount.addAndGet(length < 0 ? content.length : length);
        return new ObjectContent(describe(content), new ByteArrayInputStream(content, (int) offset, content.length));
    }

    @Override
    public boolean supportsTail() {
        return true;
    }

    @Override
    public ObjectContent openTail(UrlLocation location, int length) throws IOException {
        tailListener.run();
        return objects.get(location.getKey()) instanceof byte[] content
                ? openRange(location, Math.max(0, content.length - length), Math.min(content.length, length), null)
                : null;
    }

    @Override
    public ListingPage list(UrlLocation directory, String keyPrefix, boolean isRecursive, int maxCount, String token) {
        Map<String, ObjectInfo> page = new HashMap<>();
        objects.subMap(keyPrefix, keyPrefix + Character.MAX_VALUE)
                .forEach((key, content) -> page.put(key, describe(content)));
        return new ListingPage(page, List.of(), null);
    }

    @Override
    public void put(UrlLocation location, InputStream content, long length, boolean replaces) throws IOException {
        countChange();
        if (replaces) {
            objects.put(location.getKey(), content.readAllBytes());
        } else if (objects.putIfAbsent(location.getKey(), content.readAllBytes()) != null) {
            throw new FileOperationException.AlreadyExists(location.toString(), null);
        }
    }

    @Override
    public void delete(UrlLocation location) throws IOException {
        countChange();
        objects.remove(location.getKey());
    }
}
