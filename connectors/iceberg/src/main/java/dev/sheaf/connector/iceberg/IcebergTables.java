package dev.sheaf.connector.iceberg;

import dev.sheaf.columnar.error.SheafException;
import dev.sheaf.connector.AttachRequest;
import dev.sheaf.connector.AttachedCatalog;
import dev.sheaf.connector.ConnectorContext;
import dev.sheaf.connector.FormatOptions;
import dev.sheaf.connector.Table;
import dev.sheaf.connector.VersionSelector;
import dev.sheaf.connector.file.lakehouse.LakehouseCatalog;
import dev.sheaf.connector.file.lakehouse.SoftCache;
import dev.sheaf.connector.file.lakehouse.VersionOptions;
import dev.sheaf.connector.file.lakehouse.WarehouseDirectory;
import dev.sheaf.connector.file.parquet.ParquetMetadataCache;
import dev.sheaf.connector.file.table.GlobExpander;
import dev.sheaf.connector.file.table.TableFormatConnector;
import dev.sheaf.filesystem.FileSystem;
import dev.sheaf.filesystem.Location;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Opens Iceberg tables by path or through a catalog, with the caches of one engine. */
final class IcebergTables implements WarehouseDirectory.TableDirectoryFormat, TableFormatConnector.TableOpener {
    private static final Pattern STAGED_METADATA_NAME =
            Pattern.compile("(snap-\\d+-\\d+-)?[\\p{XDigit}-]{36}(-m\\d+)?\\.avro|.*\\.sheaf\\.puffin");

    private final ParquetMetadataCache footerCache = new ParquetMetadataCache();
    private final SoftCache<Location, DirectoryTableStore.ParsedVersion> versionCache = new SoftCache<>();
    private final SoftCache<String, IcebergFileList> fileListCache = new SoftCache<>();

    @Override
    public AttachedCatalog attach(AttachRequest request, ConnectorContext context) {
        if (request.options().getString("endpoint").isPresent()) {
            return new RestMetastore(new RestSession(request, context), this).toCatalog(footerCache);
        }
        request.options().rejectUnknownOptions();
        return new LakehouseCatalog(WarehouseDirectory.open(request, this, context), footerCache);
    }

    @Override
    public Table callFunction(String name, List<String> paths, FormatOptions options, ConnectorContext context) {
        if (name.equals("iceberg_snapshots")) {
            return SnapshotHistory.toTable(openPath(paths, options, context).loadExistingMetadata());
        }
        List<VersionSelector> selectors = Stream.concat(
                        VersionOptions.parse(options, "snapshot_from_id", "snapshot_from_timestamp").stream(),
                        VersionOptions.parse(options, "version", "timestamp").stream())
                .toList();
        if (selectors.size() > 1) {
            throw SheafException.semantic("iceberg_scan takes one snapshot id or one timestamp");
        }
        // DuckDB needs this option for a moved table, which is always detected here.
        var _ = options.getBoolean("allow_moved_paths");
        IcebergLog log = openPath(paths, options, context);
        IcebergSnapshot snapshot = selectors.isEmpty() ? log.loadExisting() : log.loadVersion(selectors.getFirst());
        return log.toTable(paths.getFirst(), snapshot, snapshot.getFiles());
    }

    private IcebergLog openPath(List<String> paths, FormatOptions options, ConnectorContext context) {
        if (paths.size() != 1) {
            throw SheafException.semantic("expected the directory or the metadata file of one Iceberg table");
        }
        options.rejectUnknownOptions();
        Location location = GlobExpander.parseLocation(context.fileSystem(), paths.getFirst())
                .toAbsolute()
                .normalize();
        return DirectoryTableStore.isMetadataFile(location)
                        && location.getParent() instanceof Location parent
                        && parent.getParent() instanceof Location directory
                ? createLog(new DirectoryTableStore(directory, location, versionCache, context.fileSystem()), context)
                : openLog(location, context);
    }

    IcebergLog createLog(TableStore store, ConnectorContext context) {
        return new IcebergLog(store, fileListCache, footerCache, context);
    }

    @Override
    public boolean isTable(FileSystem fileSystem, Location directory) {
        return IcebergConnector.isTable(fileSystem, directory);
    }

    @Override
    public IcebergLog openLog(Location directory, ConnectorContext context) {
        return createLog(
                new DirectoryTableStore(directory.toAbsolute().normalize(), null, versionCache, context.fileSystem()),
                context);
    }

    @Override
    public boolean isRelocatable() {
        return false;
    }

    @Override
    public boolean isStagedMetadata(Location file) {
        return STAGED_METADATA_NAME.matcher(file.getFileName()).matches();
    }
}
