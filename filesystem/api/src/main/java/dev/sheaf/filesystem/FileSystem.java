package dev.sheaf.filesystem;

import java.io.IOException;
import java.net.URI;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Storage for files: the operations that a disk and an object store both have. Thread-safe.
 *
 * <p>An operation that the storage refuses throws {@link FileOperationException}, and one that access control forbids
 * throws a {@code SheafException} with the code {@code FORBIDDEN}. A <em>real</em> location is absolute and has no
 * symbolic link.
 */
public interface FileSystem {
    /** @throws IllegalArgumentException if {@code text} is not a valid path or URL */
    Location parseLocation(String text);

    /** Replaces each name separator in a path or glob with {@code /}. */
    String normalizeSeparators(String text);

    /** An absolute URI that preserves the bytes of each name. That of an existing directory may end with a slash. */
    URI toUri(Location location);

    /** The inverse of {@link #toUri}. Throws {@link IllegalArgumentException} if {@code uri} is not a valid location. */
    Location fromUri(URI uri);

    /** Compiles a glob for the file names of the entries of {@code directory}. */
    Predicate<Location> compileGlob(Location directory, String glob);

    /** Throws if access control forbids {@code location}. Call it on a user's path before reading any metadata of it. */
    default void checkAccess(Location location) {}

    /** Returns no entries if {@code directory} does not exist. The order is unspecified. */
    List<DirectoryEntry> list(Location directory) throws IOException;

    /** Follows symbolic links. Returns null if {@code location} does not exist. */
    @Nullable
    FileStatus getStatus(Location location) throws IOException;

    /** {@link #getStatus} of a file whose footer is read next. An object store fetches both in one request. */
    default @Nullable FileStatus getStatusWithTail(Location location) throws IOException {
        return getStatus(location);
    }

    /** Follows symbolic links. False if the status cannot be read. */
    boolean isDirectory(Location location);

    /** Follows symbolic links. False if the status cannot be read. */
    boolean isFile(Location location);

    /** Resolves symbolic links and letter case. The location must exist. */
    Location getRealLocation(Location location) throws IOException;

    /** The current version of a file. Throws a user-facing error if its status cannot be read. */
    default LocatedInputFile newInputFile(Location location) {
        checkAccess(location);
        try {
            if (getStatus(location) instanceof FileStatus status) {
                return newInputFile(location, location, status);
            }
            throw new FileOperationException.NotFound(location.toString(), null);
        } catch (IOException e) {
            throw FileExceptions.of("\"" + location + "\"", e);
        }
    }

    /**
     * The version of a file whose status is known, as from a listing.
     *
     * @param storageLocation where the bytes are: {@code location}, unless a commit has moved the file
     */
    LocatedInputFile newInputFile(Location location, Location storageLocation, FileStatus status);

    /** Reads a small UTF-8 file of commit metadata, in whichever version it has. Returns null if it does not exist. */
    @Nullable
    String readText(Location file) throws IOException;

    /** Deletes a file or an empty directory. Returns false if {@code location} is absent or has entries. */
    boolean delete(Location location) throws IOException;

    /** The files at any depth below {@code directory}, in unspecified order. Symbolic links are not followed. */
    default List<DirectoryEntry> listRecursively(Location directory) throws IOException {
        List<DirectoryEntry> files = new ArrayList<>();
        for (DirectoryEntry entry : list(directory)) {
            if (entry.getStatus() instanceof FileStatus status) {
                files.addAll(status.isDirectory() ? listRecursively(entry.getLocation()) : List.of(entry));
            }
        }
        return files;
    }

    /**
     * Lists the entries of {@code directory} whose names start with {@code namePrefix}, in order of name.
     *
     * @param isRecursive whether a directory is replaced by the files below it
     * @param limit the result may end after this many entries
     */
    default List<DirectoryEntry> listPrefix(Location directory, String namePrefix, boolean isRecursive, int limit)
            throws IOException {
        return (isRecursive ? listRecursively(directory) : list(directory))
                .stream()
                        .filter(entry -> directory
                                .relativize(entry.getLocation())
                                .toString()
                                .startsWith(namePrefix))
                        .sorted(Comparator.comparing(DirectoryEntry::getLocation))
                        .toList();
    }

    /** A file that is never replaced, and whose size is known from a table's metadata. An object store makes no request. */
    default LocatedInputFile newInputFile(Location location, long size) {
        return newInputFile(location);
    }

    /**
     * Starts a file that appears whole when it is committed, or not at all. Missing parents are created.
     *
     * @param replaces if false, the commit throws {@link FileOperationException.AlreadyExists} if the location is taken
     */
    PendingFile createFile(Location file, boolean replaces) throws IOException;

    /**
     * The commit primitive: creates a file atomically and durably. Of all concurrent callers one succeeds, and the
     * others get {@link FileOperationException.AlreadyExists}. After any other exception the file may or may not exist.
     */
    default void createExclusive(Location file, byte[] content) throws IOException {
        try (PendingFile pending = createFile(file, false)) {
            for (ByteBuffer bytes = ByteBuffer.wrap(content); bytes.hasRemaining(); ) {
                pending.getChannel().write(bytes);
            }
            pending.commit();
        }
    }

    /** Returns null if {@code location} is in an object store. */
    default @Nullable PosixFileSystem asPosix(Location location) {
        return null;
    }

    /** Returns a view that follows no symbolic link or redirect out of the directories of {@code accessControl}. */
    default FileSystem confineTo(AccessControlledFileSystem accessControl) {
        return this;
    }

    /** Releases connections. The owner calls it once no operation is running. */
    default void shutDown() {}

    /**
     * Runs {@code task}, which removes what a write has left behind, even if the query is cancelled. A failure is ignored.
     * An object store lets it finish in the background after a cancellation.
     */
    default void runCleanup(Location location, FileExceptions.IoOperation<?> task) {
        try {
            var _ = task.run();
        } catch (IOException e) {
            // The statement reports its own outcome.
        }
    }
}
