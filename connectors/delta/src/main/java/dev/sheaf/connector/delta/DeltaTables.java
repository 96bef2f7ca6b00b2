package dev.sheaf.connector.delta;

import dev.sheaf.columnar.error.SheafException;
import dev.sheaf.connector.AttachRequest;
import dev.sheaf.connector.AttachedCatalog;
import dev.sheaf.connector.ConnectorContext;
import dev.sheaf.connector.FormatOptions;
import dev.sheaf.connector.Table;
import dev.sheaf.connector.VersionSelector;
import dev.sheaf.connector.file.lakehouse.LakehouseCatalog;
import dev.sheaf.connector.file.lakehouse.SoftCache;
import dev.sheaf.connector.file.lakehouse.TableFiles;
import dev.sheaf.connector.file.lakehouse.VersionOptions;
import dev.sheaf.connector.file.lakehouse.WarehouseDirectory;
import dev.sheaf.connector.file.parquet.ParquetMetadataCache;
import dev.sheaf.connector.file.parquet.ValueReadOptionsParser;
import dev.sheaf.connector.file.table.GlobExpander;
import dev.sheaf.connector.file.table.TableFormatConnector;
import dev.sheaf.filesystem.FileSystem;
import dev.sheaf.filesystem.Location;
import dev.sheaf.parquet.metadata.ValueReadOptions;
import java.util.List;
import java.util.Optional;

/** Opens Delta tables by path or through a catalog, with the caches of one engine. */
final class DeltaTables implements WarehouseDirectory.TableDirectoryFormat, TableFormatConnector.TableOpener {
    private final ParquetMetadataCache metadataCache = new ParquetMetadataCache();
    private final SoftCache<Location, DeltaSnapshot> snapshotCache = new SoftCache<>();

    @Override
    public AttachedCatalog attach(AttachRequest request, ConnectorContext context) {
        request.options().rejectUnknownOptions();
        return new LakehouseCatalog(WarehouseDirectory.open(request, this, context), metadataCache);
    }

    @Override
    public Table callFunction(String name, List<String> paths, FormatOptions options, ConnectorContext context) {
        if (paths.size() != 1) {
            throw SheafException.semantic("delta_scan takes the directory of one table");
        }
        Optional<VersionSelector> version = VersionOptions.parse(options);
        ValueReadOptions.Utf8Policy utf8Policy = ValueReadOptionsParser.parseUtf8Policy(options);
        options.rejectUnknownOptions();
        DeltaLog log = openLog(GlobExpander.parseLocation(context.fileSystem(), paths.getFirst()), context);
        DeltaSnapshot snapshot = version.isPresent() && isTable(context.fileSystem(), log.getDirectory())
                ? log.loadVersion(version.get())
                : log.loadExisting();
        return new TableFiles(paths.getFirst(), log, snapshot, snapshot.getFiles(), utf8Policy, metadataCache, context)
                .toTable();
    }

    @Override
    public boolean isTable(FileSystem fileSystem, Location directory) {
        return DeltaConnector.isTable(fileSystem, directory);
    }

    @Override
    public DeltaLog openLog(Location directory, ConnectorContext context) {
        return new DeltaLog(directory, snapshotCache, context);
    }

    @Override
    public boolean isRelocatable() {
        return true;
    }
}
