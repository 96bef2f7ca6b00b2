package dev.sheaf.connector.file.writer;

import dev.sheaf.connector.file.PositionOutputStream;
import dev.sheaf.filesystem.FileOperationException;
import dev.sheaf.filesystem.FileStatus;
import dev.sheaf.filesystem.FileSystem;
import dev.sheaf.filesystem.Location;
import dev.sheaf.filesystem.PendingFile;
import dev.sheaf.filesystem.PosixFileSystem;
import java.io.IOException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Writes one file, which replaces any earlier one when it is complete. */
public final class SingleFileCommitter implements OutputCommitter {
    private final FileSystem fileSystem;
    private final Location target;
    private @Nullable PendingFile file;

    /** @param target a real location */
    public SingleFileCommitter(FileSystem fileSystem, Location target) throws IOException {
        this.fileSystem = fileSystem;
        this.target = target;
        if (fileSystem.asPosix(target) instanceof PosixFileSystem posix
                && posix.getStatus(target) instanceof FileStatus status) {
            if (!status.isFile()) {
                throw new IOException(
                        status.isDirectory()
                                ? "it is a directory. Name a file, or give PARTITION_BY"
                                : "it is not a regular file");
            }
            if (!posix.isWritable(target)) {
                throw new FileOperationException.PermissionDenied(target.toString(), null);
            }
        }
    }

    @Override
    public PositionOutputStream createFile(List<String> partitionNames) throws IOException {
        file = fileSystem.createFile(target, true);
        return new PositionOutputStream(file.getChannel());
    }

    @Override
    public void commit() throws IOException {
        if (file != null) {
            file.commit();
        }
    }

    @Override
    public void close() throws IOException {
        if (file != null) {
            file.close();
        }
    }
}
