package dev.sheaf.spark.scan;

import dev.sheaf.filesystem.FileExceptions;
import dev.sheaf.filesystem.FileSystem;
import dev.sheaf.filesystem.InputFile;
import dev.sheaf.filesystem.StorageSettings;
import dev.sheaf.filesystem.UrlLocation;
import dev.sheaf.filesystem.remote.ObjectFileSystem;
import dev.sheaf.filesystem.remote.ObjectInfo;
import dev.sheaf.filesystem.remote.ObjectStore;
import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.time.Instant;
import java.util.List;
import java.util.Objects;
import org.apache.commons.io.IOUtils;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FSDataInputStream;
import org.apache.hadoop.fs.Options.OpenFileOptions;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.StreamCapabilities;
import org.apache.hadoop.util.functional.FutureIO;
import org.apache.spark.sql.execution.datasources.PartitionedFile;
import org.jspecify.annotations.Nullable;

/**
 * One file that another library reads, as an {@link ObjectStore}, so that Sheaf coalesces and prefetches its ranges. Its
 * size and modification time come from the scan's plan, and cost no request.
 */
record RemoteObject(ObjectInfo info, StreamOpener opener) implements ObjectStore {
    /** The other library has its own timeouts and retries. */
    private static final StorageSettings SETTINGS = new StorageSettings();

    static {
        SETTINGS.setTimeoutSeconds(Integer.MAX_VALUE);
        SETTINGS.setRetryCount(0);
    }

    /** Called concurrently, on virtual threads. */
    interface StreamOpener {
        /** Returns a stream at {@code offset}, from which {@code length} bytes will be read. */
        InputStream open(long offset, long length) throws IOException;
    }

    static InputFile createInputFile(URI uri, long size, long modificationTime, StreamOpener opener) {
        ObjectInfo info = new ObjectInfo(size, Instant.ofEpochMilli(modificationTime), Long.toString(modificationTime));
        FileSystem fileSystem = ObjectFileSystem.create(new RemoteObject(info, opener), SETTINGS);
        UrlLocation location = new UrlLocation(
                Objects.requireNonNullElse(uri.getScheme(), "hadoop"),
                Objects.requireNonNullElse(uri.getAuthority(), "localhost"),
                List.of(uri.getPath().replaceFirst("^/", "").split("/", -1)),
                "");
        try {
            return fileSystem.newInputFile(location, location, Objects.requireNonNull(fileSystem.getStatus(location)));
        } catch (IOException e) {
            throw FileExceptions.of("\"" + location + "\"", e);
        }
    }

    /** Must be called on the task's thread, whose user selects the Hadoop file system. */
    static InputFile createHadoopFile(PartitionedFile file, Configuration hadoopConf) {
        Path path = file.toPath();
        try {
            var fileSystem = path.getFileSystem(hadoopConf);
            return createInputFile(
                    path.toUri(),
                    file.fileSize(),
                    file.modificationTime(),
                    (offset, length) -> positionStream(
                            FutureIO.awaitFuture(fileSystem
                                    .openFile(path)
                                    .optLong(OpenFileOptions.FS_OPTION_OPENFILE_LENGTH, file.fileSize())
                                    .opt(
                                            OpenFileOptions.FS_OPTION_OPENFILE_READ_POLICY,
                                            OpenFileOptions.FS_OPTION_OPENFILE_READ_POLICY_RANDOM)
                                    .build()),
                            offset,
                            length));
        } catch (IOException e) {
            throw FileExceptions.of("\"" + path + "\"", e);
        }
    }

    /** Under the random read policy, a store's client requests as many bytes as the read-ahead. */
    private static InputStream positionStream(FSDataInputStream stream, long offset, long length) throws IOException {
        try {
            if (stream.hasCapability(StreamCapabilities.READAHEAD)) {
                stream.setReadahead(length);
            }
            stream.seek(offset);
            return stream;
        } catch (IOException | RuntimeException e) {
            IOUtils.closeQuietly(stream);
            throw e;
        }
    }

    @Override
    public ObjectInfo getInfo(UrlLocation location) {
        return info;
    }

    @Override
    public ObjectContent openRange(UrlLocation location, long offset, long length, @Nullable String expectedVersion)
            throws IOException {
        return new ObjectContent(info, opener.open(offset, length));
    }
}
