package dev.sheaf.connector.iceberg;

import dev.sheaf.connector.file.table.TableFormatConnector;
import dev.sheaf.filesystem.FileSystem;
import dev.sheaf.filesystem.Location;
import java.util.Set;

/** The connector of Iceberg tables. */
public final class IcebergConnector extends TableFormatConnector {
    static final String METADATA_DIRECTORY = "metadata";

    public IcebergConnector() {
        super("iceberg", Set.of("iceberg_scan", "iceberg_snapshots"));
    }

    @Override
    protected TableOpener createOpener() {
        return new IcebergTables();
    }

    @Override
    protected boolean isTableDirectory(FileSystem fileSystem, Location directory) {
        return isTable(fileSystem, directory);
    }

    static boolean isTable(FileSystem fileSystem, Location directory) {
        Location metadataDirectory = directory.resolve(METADATA_DIRECTORY);
        return fileSystem.isDirectory(metadataDirectory)
                && DirectoryTableStore.hasMetadataFile(fileSystem, metadataDirectory);
    }
}
