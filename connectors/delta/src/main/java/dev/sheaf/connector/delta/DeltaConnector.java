package dev.sheaf.connector.delta;

import dev.sheaf.connector.file.table.TableFormatConnector;
import dev.sheaf.filesystem.FileSystem;
import dev.sheaf.filesystem.Location;
import java.util.Set;

/** The connector of Delta tables. */
public final class DeltaConnector extends TableFormatConnector {
    static final String LOG_DIRECTORY = "_delta_log";

    public DeltaConnector() {
        super("delta", Set.of("delta_scan"));
    }

    @Override
    protected TableOpener createOpener() {
        return new DeltaTables();
    }

    @Override
    protected boolean isTableDirectory(FileSystem fileSystem, Location directory) {
        return isTable(fileSystem, directory);
    }

    static boolean isTable(FileSystem fileSystem, Location directory) {
        return fileSystem.isDirectory(directory.resolve(LOG_DIRECTORY));
    }
}
