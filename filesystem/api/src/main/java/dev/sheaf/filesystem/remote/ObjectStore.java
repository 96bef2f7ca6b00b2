package dev.sheaf.filesystem.remote;

import dev.sheaf.filesystem.FileOperationException;
import dev.sheaf.filesystem.Location;
import dev.sheaf.filesystem.UrlLocation;
import java.io.IOException;
import java.io.InputStream;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Storage for objects that are read by range. Only {@link #getInfo} and {@link #openRange} are required. {@link
 * ObjectFileSystem} adds globs, prefetching, caching, timeouts and retries.
 *
 * <p>Methods are called concurrently, on virtual threads, which are interrupted on a timeout or cancellation. An {@link
 * IOException} is retried, unless it is a {@link FileOperationException}.
 */
public interface ObjectStore {
    /** @param info of the whole object, in the version that {@code stream} reads */
    record ObjectContent(ObjectInfo info, InputStream stream) {}

    /**
     * @param objects by key
     * @param prefixes the common prefixes of other keys, each with a trailing slash
     * @param continuationToken null on the last page
     */
    record ListingPage(
            Map<String, ObjectInfo> objects,
            List<String> prefixes,
            @Nullable String continuationToken) {}

    /** Returns null if there is no such object. Throws if the caller may not read it. */
    @Nullable
    ObjectInfo getInfo(UrlLocation location) throws IOException;

    /**
     * The caller compares the version, and closes the stream.
     *
     * @param length -1 for the whole of an object that has no version
     * @param expectedVersion if not null, a store may throw {@link FileOperationException.NotFound} for any other
     */
    ObjectContent openRange(UrlLocation location, long offset, long length, @Nullable String expectedVersion)
            throws IOException;

    default boolean supportsTail() {
        return false;
    }

    /**
     * Returns the last {@code length} bytes of an object, or all of a shorter one, so that one request gives its version
     * and its footer. It is called only if {@link #supportsTail}. After a null result, {@link #getInfo} is called.
     */
    default @Nullable ObjectContent openTail(UrlLocation location, int length) throws IOException {
        return null;
    }

    /**
     * Returns the next keys, in order, that start with {@code keyPrefix} in the bucket of {@code directory}.
     *
     * @param isRecursive if false, keys with a slash after the prefix may be replaced by their common prefixes
     * @param maxCount a hint
     */
    default ListingPage list(
            UrlLocation directory,
            String keyPrefix,
            boolean isRecursive,
            int maxCount,
            @Nullable String continuationToken)
            throws IOException {
        return new ListingPage(Map.of(), List.of(), null);
    }

    /**
     * Creates or replaces an object atomically. It is not retried.
     *
     * @param replaces if false, throws {@link FileOperationException.AlreadyExists} if the object exists
     */
    default void put(UrlLocation location, InputStream content, long length, boolean replaces) throws IOException {
        throw createReadOnlyError(location);
    }

    /** Makes no request. By default a file is held in memory, and passed to {@link #put} on commit. */
    default ObjectUpload startUpload(UrlLocation location, boolean replaces) throws IOException {
        return (content, length) -> {
            try {
                put(location, content.get(), length, replaces);
            } catch (FileOperationException e) {
                throw e;
            } catch (IOException e) {
                throw new FileOperationException.RequestFailed(location.toString(), String.valueOf(e.getMessage()), e);
            }
        };
    }

    /** Does nothing if there is no such object. */
    default void delete(UrlLocation location) throws IOException {
        throw createReadOnlyError(location);
    }

    /** What distinguishes objects with the same URL in the disk cache, such as the server's address. */
    default String getNamespace(UrlLocation location) {
        return getClass().getName();
    }

    /** Returns a store that passes the target of each redirect to {@code accessCheck} before it follows it. */
    default ObjectStore withRedirectCheck(Consumer<Location> accessCheck) {
        return this;
    }

    /** Releases connections. */
    default void shutDown() {}

    static FileOperationException createReadOnlyError(UrlLocation location) {
        return new FileOperationException.RequestFailed(
                location.toString(), location.scheme() + ":// is read-only", null);
    }
}
