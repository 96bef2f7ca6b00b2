package dev.sheaf.filesystem;

import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** One result of {@link FileSystem#list}. For one thread at a time. */
public interface DirectoryEntry {
    Location getLocation();

    /**
     * The status of the entry itself, and not of a link's target. It comes with the listing or is read once, on the
     * first call, and is null if the entry was deleted before that.
     */
    @Nullable
    FileStatus getStatus() throws IOException;
}
