package dev.sheaf.filesystem.local;

import dev.sheaf.filesystem.CorruptFileException;
import dev.sheaf.filesystem.FileStatus;
import dev.sheaf.filesystem.LocatedInputFile;
import dev.sheaf.filesystem.Location;
import dev.sheaf.filesystem.RandomAccessInput;
import java.io.IOException;
import java.io.InputStream;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/**
 * One version of a local file. Opening it fails if the file has been modified or replaced since.
 *
 * @param path the name in results and error messages
 * @param storagePath where the bytes are: {@code path}, unless a commit has moved the file or links were resolved
 * @param trustedDirectory if not null, no symbolic link is followed between it and {@code storagePath}
 */
public record LocalInputFile(
        Path path, Path storagePath, @Nullable Path trustedDirectory, FileStatus status) implements LocatedInputFile {
    /** The current version of {@code path}. Throws a user-facing error if its status cannot be read. */
    public static LocalInputFile of(Path path) {
        return (LocalInputFile) new LocalFileSystem(path.getFileSystem()).newInputFile(LocalLocation.of(path));
    }

    @Override
    public String getName() {
        return PathEncoding.toText(path);
    }

    @Override
    public Location getLocation() {
        return LocalLocation.of(path);
    }

    @Override
    public FileStatus getStatus() {
        return status;
    }

    @Override
    public boolean identifiesContent() {
        return ((LocalFileVersion) status.version()).identifiesContent();
    }

    @Override
    public LocatedInputFile withTrustedDirectory(Location directory) {
        return new LocalInputFile(path, storagePath, LocalLocation.toPath(directory), status);
    }

    @Override
    public RandomAccessInput open() throws IOException {
        return new LocalRandomAccessInput(openChannel());
    }

    @Override
    public InputStream openStream() throws IOException {
        return Channels.newInputStream(openChannel());
    }

    private FileChannel openChannel() throws IOException {
        FileChannel channel;
        try {
            channel = trustedDirectory == null
                    ? FileChannel.open(storagePath)
                    : NoFollowOpener.openFile(trustedDirectory, storagePath);
        } catch (IOException e) {
            requireUnchanged();
            throw LocalExceptions.translate(e);
        }
        try {
            requireUnchanged();
            return channel;
        } catch (IOException | RuntimeException e) {
            channel.close();
            throw e;
        }
    }

    @Override
    public void requireUnchanged() throws IOException {
        FileStatus current = LocalFileVersion.readStatus(storagePath);
        CorruptFileException.require(current != null, "it changed during the query: it was moved or deleted");
        CorruptFileException.require(status.equals(current), "it changed during the query");
    }
}
