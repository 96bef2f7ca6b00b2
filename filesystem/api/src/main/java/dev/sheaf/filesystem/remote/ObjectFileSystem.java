package dev.sheaf.filesystem.remote;

import dev.sheaf.columnar.error.SheafException;
import dev.sheaf.columnar.memory.QueryScope;
import dev.sheaf.filesystem.AccessControlledFileSystem;
import dev.sheaf.filesystem.DirectoryEntry;
import dev.sheaf.filesystem.FileExceptions;
import dev.sheaf.filesystem.FileOperationException;
import dev.sheaf.filesystem.FileStatus;
import dev.sheaf.filesystem.FileSystem;
import dev.sheaf.filesystem.LocatedInputFile;
import dev.sheaf.filesystem.Location;
import dev.sheaf.filesystem.PendingFile;
import dev.sheaf.filesystem.PercentEscapes;
import dev.sheaf.filesystem.StorageSettings;
import dev.sheaf.filesystem.UrlLocation;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.net.URISyntaxException;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A {@link FileSystem} on an {@link ObjectStore}. A directory is a common prefix of keys, and exists while it has any. */
public final class ObjectFileSystem implements FileSystem {
    private static final int PAGE_SIZE = 1000;
    private static final int MAX_KNOWN_FILE_COUNT = 4096;

    private static final int CLEANUP_POLL_MILLIS = 10;
    private static final int SHUTDOWN_SECONDS = 5;

    private record ListedObject(Location getLocation, FileStatus getStatus) implements DirectoryEntry {}

    private final ObjectStore store;
    private final StorageSettings settings;
    private final AtomicLong retainedBytes = new AtomicLong();
    private final Set<Thread> runningCleanups;

    /** Large files whose tail was fetched. Their footers are likely to be cached, so that the version suffices. */
    private final Set<Location> knownFiles;

    public static FileSystem create(ObjectStore store, StorageSettings settings) {
        return new ObjectFileSystem(store, settings, ConcurrentHashMap.newKeySet(), ConcurrentHashMap.newKeySet());
    }

    private ObjectFileSystem(
            ObjectStore store, StorageSettings settings, Set<Thread> runningCleanups, Set<Location> knownFiles) {
        this.knownFiles = knownFiles;
        this.store = store;
        this.settings = settings;
        this.runningCleanups = runningCleanups;
    }

    @Override
    public FileSystem confineTo(AccessControlledFileSystem accessControl) {
        return new ObjectFileSystem(
                store.withRedirectCheck(accessControl::checkAccess), settings, runningCleanups, knownFiles);
    }

    <T extends @Nullable Object> RemoteRequest<T> startRequest(
            Location location, RemoteRequest.RemoteOperation<T> operation) {
        return new RemoteRequest<>(settings, location, operation);
    }

    @Override
    public Location parseLocation(String text) {
        return UrlLocation.parse(text);
    }

    @Override
    public String normalizeSeparators(String text) {
        return text;
    }

    @Override
    public URI toUri(Location location) {
        UrlLocation url = (UrlLocation) location;
        if (UrlLocation.isHttp(url.toString())) {
            return URI.create(PercentEscapes.encodeIllegalCharacters(url + url.suffix()));
        }
        try {
            return URI.create(
                    new URI(url.scheme(), url.authority(), "/", null, null) + PercentEscapes.encodePath(url.getKey()));
        } catch (URISyntaxException e) {
            throw new IllegalArgumentException(e);
        }
    }

    @Override
    public Location fromUri(URI uri) {
        return UrlLocation.parse(
                UrlLocation.isHttp(uri.toString()) ? uri.toString() : PercentEscapes.decode(uri.toString()));
    }

    @Override
    public Predicate<Location> compileGlob(Location directory, String glob) {
        Pattern pattern = GlobPattern.compile(glob);
        return entry -> pattern.matcher(entry.getFileName()).matches();
    }

    @Override
    public List<DirectoryEntry> list(Location directory) throws IOException {
        return listPrefix(directory, "", false, Integer.MAX_VALUE);
    }

    @Override
    public List<DirectoryEntry> listRecursively(Location directory) throws IOException {
        return listPrefix(directory, "", true, Integer.MAX_VALUE);
    }

    @Override
    public List<DirectoryEntry> listPrefix(Location directory, String namePrefix, boolean isRecursive, int limit)
            throws IOException {
        UrlLocation url = (UrlLocation) directory;
        String keyPrefix = url.getKeyPrefix() + namePrefix;
        Map<String, DirectoryEntry> entriesByKey = new TreeMap<>();
        String token = null;
        do {
            String pageToken = token;
            ObjectStore.ListingPage page = startRequest(
                            url, _ -> store.list(url, keyPrefix, isRecursive, Math.min(limit, PAGE_SIZE), pageToken))
                    .await();
            Stream.concat(page.objects().keySet().stream(), page.prefixes().stream())
                    .filter(key -> key.startsWith(keyPrefix))
                    .forEach(key -> {
                        int slashIndex = isRecursive ? -1 : key.indexOf('/', keyPrefix.length());
                        if (slashIndex >= 0) {
                            Location child = url.withKey(key.substring(0, slashIndex));
                            entriesByKey.put(
                                    key.substring(0, slashIndex + 1), new ListedObject(child, FileStatus.DIRECTORY));
                        } else if (!key.endsWith("/") && page.objects().get(key) instanceof ObjectInfo info) {
                            Location file = url.withKey(key);
                            entriesByKey.put(key, new ListedObject(file, createStatus(file, info, false, null)));
                        }
                    });
            token = page.continuationToken();
            if (token != null && token.equals(pageToken)) {
                throw new FileOperationException.RequestFailed(
                        url.toString(), "the listing repeats a continuation token", null);
            }
        } while (token != null && entriesByKey.size() < limit);
        return List.copyOf(entriesByKey.values());
    }

    /** A header has only whole seconds, and the status from a listing must equal that from a header. */
    private static FileStatus createStatus(
            Location location, ObjectInfo info, boolean isConfirmed, @Nullable ObjectTail tail) {
        return new FileStatus(
                FileStatus.Kind.FILE,
                info.size(),
                Instant.ofEpochSecond(info.modificationTime().getEpochSecond()),
                new RemoteInputFile.ObjectVersion(location, info.version(), isConfirmed, tail));
    }

    /** Returns null for a directory. */
    @Override
    public @Nullable FileStatus getStatus(Location location) throws IOException {
        UrlLocation url = (UrlLocation) location;
        ObjectInfo info = startRequest(url, _ -> store.getInfo(url)).await();
        if (info == null) {
            return null;
        }
        return info.version() == null || info.size() < 0
                ? new DownloadedFile(store, settings, url).getStatus()
                : createStatus(url, info, true, null);
    }

    @Override
    public @Nullable FileStatus getStatusWithTail(Location location) throws IOException {
        UrlLocation url = (UrlLocation) location;
        if (!store.supportsTail() || settings.findCache() != null || knownFiles.contains(url)) {
            return getStatus(url);
        }
        ObjectTail tail = startRequest(url, _ -> ObjectTail.fetch(store, url)).await();
        if (tail == null) {
            return getStatus(url);
        }
        if (knownFiles.size() >= MAX_KNOWN_FILE_COUNT) {
            knownFiles.clear();
        }
        if (tail.getStartOffset() > 0) {
            knownFiles.add(url);
        }
        return createStatus(url, tail.getInfo(), true, tail);
    }

    /** A failure other than a denied listing throws, as an outage must not make a table look absent. */
    @Override
    public boolean isDirectory(Location location) {
        try {
            return !UrlLocation.isHttp(location.toString())
                    && !listPrefix(location, "", false, 1).isEmpty();
        } catch (FileOperationException.PermissionDenied denied) {
            return false;
        } catch (IOException e) {
            throw FileExceptions.of("\"" + location + "\"", e);
        }
    }

    @Override
    public boolean isFile(Location location) {
        try {
            return startRequest(location, _ -> store.getInfo((UrlLocation) location))
                            .await()
                    != null;
        } catch (IOException e) {
            throw FileExceptions.of("\"" + location + "\"", e);
        }
    }

    /** Makes no request, so {@code location} need not exist. */
    @Override
    public Location getRealLocation(Location location) {
        return location.normalize();
    }

    @Override
    public LocatedInputFile newInputFile(Location location, Location storageLocation, FileStatus status) {
        return status.version() instanceof DownloadedFile file
                ? file
                : new RemoteInputFile(
                        store, settings, location, (UrlLocation) storageLocation.normalize(), status, false);
    }

    @Override
    public LocatedInputFile newInputFile(Location location, long size) {
        if (UrlLocation.isHttp(location.toString())) {
            return newInputFile(location);
        }
        FileStatus status = createStatus(location, new ObjectInfo(size, Instant.EPOCH, null), false, null);
        return new RemoteInputFile(store, settings, location, (UrlLocation) location.normalize(), status, true);
    }

    @Override
    public @Nullable String readText(Location file) throws IOException {
        try {
            return startRequest(file, _ -> {
                        ObjectStore.ObjectContent content = store.openRange((UrlLocation) file, 0, -1, null);
                        try (InputStream stream = content.stream()) {
                            QueryScope.checkHeapAllocation(content.info().size(), "\"" + file + "\"");
                            byte[] bytes = stream.readAllBytes();
                            if (bytes.length < content.info().size()) {
                                throw new EOFException("the response has " + bytes.length + " bytes instead of "
                                        + content.info().size());
                            }
                            return new String(bytes, StandardCharsets.UTF_8);
                        }
                    })
                    .await();
        } catch (FileOperationException.NotFound absent) {
            return null;
        }
    }

    @Override
    public PendingFile createFile(Location file, boolean replaces) throws IOException {
        return new RemotePendingFile(this, (UrlLocation) file, store.startUpload((UrlLocation) file, replaces));
    }

    /** Returns true even if the object was absent, which a store does not report. */
    @Override
    public boolean delete(Location location) throws IOException {
        return startRequest(location, _ -> {
                    store.delete((UrlLocation) location);
                    return true;
                })
                .await();
    }

    /** Returns the new total of the bytes that complete files hold in memory. */
    long addRetainedBytes(long byteCount) {
        return retainedBytes.addAndGet(byteCount);
    }

    @Override
    public void runCleanup(Location location, FileExceptions.IoOperation<?> task) {
        Thread thread = RemoteRequest.THREADS.newThread(() -> {
            try {
                var _ = task.run();
            } catch (IOException | SheafException e) {
                // What remains is invisible to readers, and the statement reports its own outcome.
            }
        });
        thread.start();
        runningCleanups.add(thread);
        runningCleanups.removeIf(cleanup -> !cleanup.isAlive());
        try {
            while (!thread.join(Duration.ofMillis(CLEANUP_POLL_MILLIS))) {
                QueryScope.checkCancelled();
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        } catch (RuntimeException cancelled) {
            // The cleanup continues in the background.
        }
    }

    @Override
    public void shutDown() {
        Instant deadline = Instant.now().plusSeconds(SHUTDOWN_SECONDS);
        try {
            for (Thread cleanup : List.copyOf(runningCleanups)) {
                var _ = cleanup.join(Duration.between(Instant.now(), deadline));
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
        store.shutDown();
    }
}
