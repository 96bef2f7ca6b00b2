package dev.sheaf.filesystem;

import java.io.IOException;
import java.io.InputStream;

/**
 * An {@link InputFile} of a {@link FileSystem}. Opening it throws {@link CorruptFileException} if the file is no longer
 * the version that {@link #getStatus} describes. Immutable.
 */
public interface LocatedInputFile extends InputFile {
    Location getLocation();

    FileStatus getStatus();

    @Override
    default String getName() {
        return getLocation().toString();
    }

    @Override
    default long getSize() {
        return getStatus().size();
    }

    InputStream openStream() throws IOException;

    /** Throws {@link CorruptFileException} if the file has been modified, replaced or deleted. */
    void requireUnchanged() throws IOException;

    /** The same version, opened without following any symbolic link below the real location {@code directory}. Only a local file system has links. */
    default LocatedInputFile withTrustedDirectory(Location directory) {
        return this;
    }
}
