package dev.sheaf.filesystem;

import java.io.Closeable;
import java.io.IOException;
import java.net.URI;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** The base of file system decorators, which override the operations that they change. */
public abstract class ForwardingFileSystem implements PosixFileSystem {
    /** The file system that an operation on a location with this scheme is forwarded to. */
    protected abstract FileSystem getDelegate(String scheme);

    private PosixFileSystem getPosixDelegate(Location location) {
        return Objects.requireNonNull(
                getDelegate(location.getScheme()).asPosix(location), "location is in an object store");
    }

    /** The scheme of a path or URL. A single letter before the colon is a Windows drive. */
    public static String parseScheme(String text) {
        int length = text.indexOf("://");
        return length > 1 && text.substring(0, length).matches("\\p{Alpha}[\\p{Alnum}+.-]*")
                ? text.substring(0, length).toLowerCase(Locale.ROOT)
                : FileSystemProvider.LOCAL_SCHEME;
    }

    @Override
    public Location parseLocation(String text) {
        return getDelegate(parseScheme(text)).parseLocation(text);
    }

    @Override
    public String normalizeSeparators(String text) {
        return getDelegate(parseScheme(text)).normalizeSeparators(text);
    }

    @Override
    public URI toUri(Location location) {
        return getDelegate(location.getScheme()).toUri(location);
    }

    @Override
    public Location fromUri(URI uri) {
        return getDelegate(Objects.requireNonNullElse(uri.getScheme(), FileSystemProvider.LOCAL_SCHEME))
                .fromUri(uri);
    }

    @Override
    public Predicate<Location> compileGlob(Location directory, String glob) {
        return getDelegate(directory.getScheme()).compileGlob(directory, glob);
    }

    @Override
    public void checkAccess(Location location) {
        getDelegate(location.getScheme()).checkAccess(location);
    }

    @Override
    public List<DirectoryEntry> list(Location directory) throws IOException {
        return getDelegate(directory.getScheme()).list(directory);
    }

    @Override
    public @Nullable FileStatus getStatus(Location location) throws IOException {
        return getDelegate(location.getScheme()).getStatus(location);
    }

    @Override
    public @Nullable FileStatus getStatusWithTail(Location location) throws IOException {
        return getDelegate(location.getScheme()).getStatusWithTail(location);
    }

    @Override
    public @Nullable FileStatus getLinkStatus(Location location) throws IOException {
        return getPosixDelegate(location).getLinkStatus(location);
    }

    @Override
    public boolean isDirectory(Location location) {
        return getDelegate(location.getScheme()).isDirectory(location);
    }

    @Override
    public boolean isFile(Location location) {
        return getDelegate(location.getScheme()).isFile(location);
    }

    @Override
    public boolean isWritable(Location location) {
        return getPosixDelegate(location).isWritable(location);
    }

    @Override
    public Location getRealLocation(Location location) throws IOException {
        return getDelegate(location.getScheme()).getRealLocation(location);
    }

    @Override
    public boolean isSameVolume(Location first, Location second) throws IOException {
        return getPosixDelegate(first).isSameVolume(first, second);
    }

    @Override
    public LocatedInputFile newInputFile(Location location, Location storageLocation, FileStatus status) {
        return getDelegate(location.getScheme()).newInputFile(location, storageLocation, status);
    }

    @Override
    public OutputFile newOutputFile(Location location) {
        return getPosixDelegate(location).newOutputFile(location);
    }

    @Override
    public @Nullable String readText(Location file) throws IOException {
        return getDelegate(file.getScheme()).readText(file);
    }

    @Override
    public boolean createDirectory(Location directory) throws IOException {
        return getPosixDelegate(directory).createDirectory(directory);
    }

    @Override
    public void rename(Location source, Location target) throws IOException {
        getPosixDelegate(source).rename(source, target);
    }

    @Override
    public boolean delete(Location location) throws IOException {
        return getDelegate(location.getScheme()).delete(location);
    }

    @Override
    public void sync(Location location) throws IOException {
        getPosixDelegate(location).sync(location);
    }

    @Override
    public void copyPermissions(Location source, Location target) throws IOException {
        getPosixDelegate(source).copyPermissions(source, target);
    }

    @Override
    public void inheritPermissions(Location source, Location target) throws IOException {
        getPosixDelegate(source).inheritPermissions(source, target);
    }

    @Override
    public @Nullable Closeable tryLock(Location file) throws IOException {
        return getPosixDelegate(file).tryLock(file);
    }

    @Override
    public void link(Location source, Location target) throws IOException {
        getPosixDelegate(source).link(source, target);
    }

    @Override
    public @Nullable PosixFileSystem asPosix(Location location) {
        return getDelegate(location.getScheme()).asPosix(location) == null ? null : this;
    }

    @Override
    public List<DirectoryEntry> listRecursively(Location directory) throws IOException {
        return getDelegate(directory.getScheme()).listRecursively(directory);
    }

    @Override
    public List<DirectoryEntry> listPrefix(Location directory, String namePrefix, boolean isRecursive, int limit)
            throws IOException {
        return getDelegate(directory.getScheme()).listPrefix(directory, namePrefix, isRecursive, limit);
    }

    @Override
    public LocatedInputFile newInputFile(Location location, long size) {
        if (asPosix(location) != null) {
            return newInputFile(location);
        }
        checkAccess(location);
        return getDelegate(location.getScheme()).newInputFile(location, size);
    }

    @Override
    public PendingFile createFile(Location file, boolean replaces) throws IOException {
        return getDelegate(file.getScheme()).createFile(file, replaces);
    }

    @Override
    public void runCleanup(Location location, FileExceptions.IoOperation<?> task) {
        getDelegate(location.getScheme()).runCleanup(location, task);
    }
}
