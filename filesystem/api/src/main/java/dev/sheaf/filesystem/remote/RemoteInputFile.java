package dev.sheaf.filesystem.remote;

import dev.sheaf.filesystem.CorruptFileException;
import dev.sheaf.filesystem.FileOperationException;
import dev.sheaf.filesystem.FileStatus;
import dev.sheaf.filesystem.LocatedInputFile;
import dev.sheaf.filesystem.Location;
import dev.sheaf.filesystem.RandomAccessInput;
import dev.sheaf.filesystem.RangeCache;
import dev.sheaf.filesystem.StorageSettings;
import dev.sheaf.filesystem.UrlLocation;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.util.Objects;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/**
 * One version of an object. Every response is compared with that version; if the listing or the table's metadata gave
 * none, with that of the first response. Thread-safe.
 */
public final class RemoteInputFile implements LocatedInputFile {
    /** The {@link FileStatus#version} of an object. Two files with the same content have different ones. */
    static final class ObjectVersion {
        private final Location location;
        private final @Nullable String tag;

        /** Whether the store has confirmed that the caller may read the object. A listing does not. */
        private final boolean isConfirmed;

        private final @Nullable ObjectTail tail;

        ObjectVersion(Location location, @Nullable String tag, boolean isConfirmed, @Nullable ObjectTail tail) {
            this.tail = tail;
            this.location = location;
            this.tag = tag;
            this.isConfirmed = isConfirmed;
        }

        @Override
        public boolean equals(@Nullable Object other) {
            return other instanceof ObjectVersion that
                    && location.equals(that.location)
                    && Objects.equals(tag, that.tag);
        }

        @Override
        public int hashCode() {
            return Objects.hash(location, tag);
        }

        /** URLs that differ only in their query have the same name, so a hash of the query is part of the version. */
        @Override
        public String toString() {
            String suffix = ((UrlLocation) location).suffix();
            return tag
                    + (suffix.isEmpty() ? "" : " " + UUID.nameUUIDFromBytes(suffix.getBytes(StandardCharsets.UTF_8)));
        }
    }

    private final ObjectStore store;
    private final StorageSettings settings;
    private final Location location;
    private final UrlLocation url;
    private final FileStatus status;
    private final boolean identifiesContent;
    private final long secretGeneration;
    private final AtomicReference<@Nullable String> version;
    private final @Nullable RangeCache cache;
    private final @Nullable ObjectTail tail;
    private final AtomicInteger requestCount = new AtomicInteger(1);
    private volatile boolean isConfirmed;
    private volatile RangeCache.@Nullable CachedObject cachedObject;

    /** @param isImmutable whether the object is never replaced */
    RemoteInputFile(
            ObjectStore store,
            StorageSettings settings,
            Location location,
            UrlLocation url,
            FileStatus status,
            boolean isImmutable) {
        this.store = store;
        this.settings = settings;
        this.location = location;
        this.url = url;
        this.status = status;
        ObjectVersion knownVersion = (ObjectVersion) status.version();
        identifiesContent = isImmutable || knownVersion.tag != null;
        version = new AtomicReference<>(knownVersion.tag);
        isConfirmed = knownVersion.isConfirmed;
        tail = knownVersion.tail;
        secretGeneration = settings.getSecretGeneration();
        cache = settings.findCache();
    }

    @Override
    public Location getLocation() {
        return location;
    }

    @Override
    public FileStatus getStatus() {
        return status;
    }

    @Override
    public boolean isRemote() {
        return true;
    }

    @Override
    public boolean identifiesContent() {
        return identifiesContent;
    }

    @Override
    public RandomAccessInput open() {
        return new WindowedInput(this);
    }

    @Override
    public InputStream openStream() {
        return new ReadAheadInputStream(this);
    }

    @Override
    public void requireUnchanged() throws IOException {
        ObjectInfo info = startRequest(_ -> store.getInfo(url)).await();
        CorruptFileException.require(info != null, "it changed during the query: it was moved or deleted");
        requireSameVersion(Objects.requireNonNull(info));
        isConfirmed = true;
    }

    private void requireSameVersion(ObjectInfo info) {
        version.compareAndSet(null, info.version());
        CorruptFileException.require(
                info.size() == getSize() && Objects.equals(info.version(), version.get()),
                "it changed during the query");
    }

    /** Makes the request that the disk cache needs before it serves this file, so that several can run in parallel. */
    public void prepareCache() throws IOException {
        var _ = findCachedObject();
    }

    /** The disk cache is used only once the store has confirmed the version, and the caller's permission to read it. */
    RangeCache.@Nullable CachedObject findCachedObject() throws IOException {
        if (cache != null && cachedObject == null) {
            if (!isConfirmed) {
                requireUnchanged();
            }
            if (version.get() instanceof String tag) {
                cachedObject = cache.open(store.getNamespace(url) + " " + tag + " " + url + url.suffix(), getSize());
            }
        }
        return cachedObject;
    }

    <T extends @Nullable Object> RemoteRequest<T> startRequest(RemoteRequest.RemoteOperation<T> operation) {
        requestCount.incrementAndGet();
        return new RemoteRequest<>(settings, location, operation);
    }

    /** The requests that this handle has made, and the one that found the file. Retries are not counted. */
    public int getRequestCount() {
        return requestCount.get();
    }

    /** The offset from which the file is in memory already, or else its size. */
    public long getTailOffset() {
        return tail == null ? getSize() : tail.getStartOffset();
    }

    @Nullable
    ObjectTail getTail() {
        return tail;
    }

    InputStream openRange(long offset, long length) throws IOException {
        ObjectStore.ObjectContent content;
        try {
            content = store.openRange(url, offset, length, version.get());
        } catch (FileOperationException.NotFound replaced) {
            if (version.get() == null) {
                throw replaced;
            }
            throw new CorruptFileException("it changed during the query");
        }
        try {
            requireSameVersion(content.info());
            return content.stream();
        } catch (CorruptFileException e) {
            content.stream().close();
            throw e;
        }
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof RemoteInputFile that
                && location.equals(that.location)
                && status.equals(that.status)
                && secretGeneration == that.secretGeneration;
    }

    @Override
    public int hashCode() {
        return status.hashCode();
    }
}
