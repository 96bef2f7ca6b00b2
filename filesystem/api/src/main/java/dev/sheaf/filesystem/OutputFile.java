package dev.sheaf.filesystem;

import java.io.IOException;
import java.nio.channels.WritableByteChannel;
import org.jspecify.annotations.Nullable;

/** A file that is to be written. Nothing is created until it is opened. */
public interface OutputFile {
    /**
     * Creates the file, atomically with the check that it does not exist. The caller closes the channel.
     *
     * @param template a file whose permissions the new file has before any byte is written, if it exists
     * @throws FileOperationException.AlreadyExists if the location is taken
     */
    WritableByteChannel createExclusive(@Nullable Location template) throws IOException;
}
