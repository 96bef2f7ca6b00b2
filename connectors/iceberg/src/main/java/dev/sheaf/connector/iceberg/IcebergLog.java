package dev.sheaf.connector.iceberg;

import dev.sheaf.columnar.error.SheafException;
import dev.sheaf.connector.CatalogTransaction;
import dev.sheaf.connector.ConnectorContext;
import dev.sheaf.connector.Table;
import dev.sheaf.connector.TableDefinition;
import dev.sheaf.connector.VersionSelector;
import dev.sheaf.connector.file.lakehouse.ConcurrentCommit;
import dev.sheaf.connector.file.lakehouse.DataFile;
import dev.sheaf.connector.file.lakehouse.SoftCache;
import dev.sheaf.connector.file.lakehouse.TableChangeSet;
import dev.sheaf.connector.file.lakehouse.TableFiles;
import dev.sheaf.connector.file.lakehouse.TableLog;
import dev.sheaf.connector.file.lakehouse.TableSnapshot;
import dev.sheaf.connector.file.lakehouse.VacuumPlanner;
import dev.sheaf.connector.file.parquet.ParquetMetadataCache;
import dev.sheaf.filesystem.FileExceptions;
import dev.sheaf.filesystem.Location;
import dev.sheaf.parquet.metadata.ValueReadOptions;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Supplier;
import org.apache.iceberg.ContentFile;
import org.apache.iceberg.DataOperations;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableProperties;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;

/** The versions of one Iceberg table, as one statement accesses them. */
final class IcebergLog implements TableLog {
    private final TableStore store;
    private final SoftCache<String, IcebergFileList> fileListCache;
    private final ParquetMetadataCache footerCache;
    private final ConnectorContext context;
    private final DeleteReader deleteReader;
    private final IcebergMaintenance maintenance;
    private @Nullable String loadedLocation;

    IcebergLog(
            TableStore store,
            SoftCache<String, IcebergFileList> fileListCache,
            ParquetMetadataCache footerCache,
            ConnectorContext context) {
        this.store = store;
        this.fileListCache = fileListCache;
        this.footerCache = footerCache;
        this.context = context;
        deleteReader = new DeleteReader(this, footerCache, context);
        maintenance = new IcebergMaintenance(this, store, context);
    }

    /** Runs {@code operation}, and reports any failure as a {@link SheafException} that names the table. */
    private <T extends @Nullable Object> T call(Supplier<T> operation) {
        try {
            return operation.get();
        } catch (RuntimeException e) {
            String table = "the Iceberg table \"" + store.getName() + "\"";
            for (Throwable cause = e; cause != null; cause = cause.getCause()) {
                if (cause instanceof SheafException error) {
                    throw error.getMessage().contains(table)
                            ? error
                            : new SheafException(error.code(), "in " + table + ": " + error.getMessage(), error)
                                    .withSqlState(error.getSqlState());
                }
            }
            throw FileExceptions.of(table, e);
        }
    }

    private void run(Runnable operation) {
        var _ = call(() -> {
            operation.run();
            return true;
        });
    }

    /**
     * Runs {@code operation}, which reads manifests of {@code metadata} that a concurrent {@code VACUUM} may delete. Its parallel tasks must use a child context: a failed task cancels its context, and the table could then not be read again.
     */
    private <T> T callUnlessExpired(TableMetadata metadata, Supplier<T> operation) {
        try {
            return operation.get();
        } catch (RuntimeException e) {
            context.executionContext().checkCancelled();
            if (store.loadMetadata() instanceof TableMetadata latest
                    && metadata.snapshots().stream()
                            .anyMatch(snapshot -> latest.snapshot(snapshot.snapshotId()) == null)) {
                throw CatalogTransaction.createConflictError(
                        store.getName(), "expired a version that this statement reads");
            }
            throw e;
        }
    }

    void runUnlessExpired(TableMetadata metadata, Runnable operation) {
        var _ = callUnlessExpired(metadata, () -> {
            operation.run();
            return true;
        });
    }

    IcebergFileIo createIo(String tableLocation) {
        return new IcebergFileIo(context.fileSystem(), tableLocation, store.getDirectory());
    }

    Table toTable(String name, IcebergSnapshot snapshot, List<IcebergDataFile> files) {
        return new TableFiles(name, this, snapshot, files, ValueReadOptions.Utf8Policy.STRICT, footerCache, context)
                .toTable();
    }

    @Override
    public synchronized Location getDirectory() {
        if (store.getDirectory() instanceof Location directory) {
            return directory;
        }
        String location = loadedLocation == null ? loadExistingMetadata().location() : loadedLocation;
        return createIo(location).resolve(location);
    }

    @Override
    public Location getDataDirectory(TableSnapshot snapshot) {
        TableMetadata metadata = ((IcebergSnapshot) snapshot).getMetadata();
        return createIo(metadata.location()).resolve(IcebergSnapshot.getDataPath(metadata));
    }

    private synchronized @Nullable TableMetadata loadMetadata() {
        TableMetadata metadata = store.loadMetadata();
        if (metadata != null) {
            if (metadata.formatVersion() > IcebergSnapshot.MAX_FORMAT_VERSION) {
                throw SheafException.unsupported("format version " + metadata.formatVersion());
            }
            if (metadata.properties().containsKey(TableProperties.ENCRYPTION_TABLE_KEY)
                    || !metadata.encryptionKeys().isEmpty()) {
                throw SheafException.unsupported("table encryption");
            }
            loadedLocation = metadata.location();
        }
        return metadata;
    }

    TableMetadata loadExistingMetadata() {
        if (this.<@Nullable TableMetadata>call(this::loadMetadata) instanceof TableMetadata metadata) {
            return metadata;
        }
        throw new SheafException(
                SheafException.Code.FILE,
                "\"" + store.getName() + "\" is not an Iceberg table: it has no current metadata file");
    }

    @Override
    public @Nullable IcebergSnapshot loadLatest() {
        return this.<@Nullable IcebergSnapshot>call(
                () -> loadMetadata() instanceof TableMetadata metadata ? loadCurrentSnapshot(metadata) : null);
    }

    IcebergSnapshot loadExisting() {
        TableMetadata metadata = loadExistingMetadata();
        return call(() -> loadCurrentSnapshot(metadata));
    }

    private IcebergSnapshot loadCurrentSnapshot(TableMetadata metadata) {
        return loadSnapshot(metadata, metadata.currentSnapshot(), metadata.schema())
                .checkStore(store);
    }

    @Override
    public IcebergSnapshot loadVersion(VersionSelector version) {
        TableMetadata metadata = loadExistingMetadata();
        return call(() -> {
            Snapshot snapshot = SnapshotHistory.selectSnapshot(metadata, version);
            return loadSnapshot(
                    metadata,
                    snapshot,
                    snapshot.schemaId() == null
                            ? metadata.schema()
                            : metadata.schemasById().getOrDefault(snapshot.schemaId(), metadata.schema()));
        });
    }

    private IcebergSnapshot loadSnapshot(TableMetadata metadata, @Nullable Snapshot snapshot, Schema schema) {
        if (snapshot == null) {
            return new IcebergSnapshot(metadata, null, schema, List.of());
        }
        IcebergFileIo io = createIo(metadata.location());
        String key = io.resolve(metadata.location()) + ":" + metadata.location() + ":" + metadata.uuid() + ":"
                + metadata.property(TableProperties.DEFAULT_NAME_MAPPING, "");
        IcebergFileList files = fileListCache.get(key);
        if (files == null || !files.isOf(snapshot, schema)) {
            IcebergFileList cached = files;
            files = callUnlessExpired(
                    metadata,
                    () -> new IcebergFileList(
                            metadata,
                            snapshot,
                            schema,
                            cached,
                            io,
                            context.executionContext().createChild()));
            // Time travel does not displace the current version.
            if (cached == null || snapshot.equals(metadata.currentSnapshot())) {
                fileListCache.put(key, files);
            }
        }
        return new IcebergSnapshot(metadata, snapshot, schema, files.getFiles());
    }

    @Override
    public Location resolveFile(DataFile file) {
        IcebergDataFile dataFile = (IcebergDataFile) file;
        return resolveEntry(dataFile.getEntry(), dataFile.getTableLocation());
    }

    /** Throws if the file cannot be read. */
    Location resolveEntry(ContentFile<?> entry, String tableLocation) {
        return call(() -> {
            if (entry.keyMetadata() != null) {
                throw SheafException.unsupported("the encrypted file \"" + entry.location() + "\"");
            }
            if (entry.format() != org.apache.iceberg.FileFormat.PARQUET
                    && entry.format() != org.apache.iceberg.FileFormat.PUFFIN) {
                throw SheafException.unsupported("the format " + entry.format() + " of \"" + entry.location() + "\"");
            }
            return createIo(tableLocation).resolve(entry.location());
        });
    }

    @Override
    public RoaringBitmap readDeletedPositions(DataFile file) {
        IcebergDataFile dataFile = (IcebergDataFile) file;
        return dataFile.getDeletedPositions(() -> call(() -> deleteReader.readPositions(dataFile)));
    }

    @Override
    public TableSnapshot define(TableDefinition definition, @Nullable TableSnapshot replaced) {
        return call(() -> IcebergMetadataEditor.define(definition, (IcebergSnapshot) replaced, store));
    }

    /** Returns the net effect of the commits as one, which also covers a rollback and expired snapshots. */
    @Override
    public @Nullable List<ConcurrentCommit> listCommits(TableSnapshot base, TableSnapshot latest) {
        TableMetadata first = ((IcebergSnapshot) base).getMetadata();
        TableMetadata last = ((IcebergSnapshot) latest).getMetadata();
        // Version 1 needs no UUID, and a commit assigns one.
        if (first.uuid() != null && !first.uuid().equals(last.uuid())) {
            return null;
        }
        if (Objects.equals(first.metadataFileLocation(), last.metadataFileLocation())
                && Objects.equals(first.currentSnapshot(), last.currentSnapshot())) {
            return List.of();
        }
        Map<String, DataFile> addedFiles = new HashMap<>();
        latest.getFiles().forEach(file -> addedFiles.put(file.getPath(), file));
        List<DataFile> removedFiles = new ArrayList<>();
        for (DataFile file : base.getFiles()) {
            DataFile successor = addedFiles.remove(file.getPath());
            if (!file.equals(successor)) {
                removedFiles.add(file);
            }
        }
        boolean isOnlyRewritten = first.currentSnapshot() != null
                && SnapshotHistory.listAncestors(last).stream()
                        .filter(snapshot -> snapshot.equals(first.currentSnapshot())
                                || !DataOperations.REPLACE.equals(snapshot.operation()))
                        .findFirst()
                        .filter(first.currentSnapshot()::equals)
                        .isPresent();
        boolean changesMetadata = first.currentSchemaId() != last.currentSchemaId()
                || first.lastColumnId() != last.lastColumnId()
                || first.defaultSpecId() != last.defaultSpecId()
                || first.specs().size() != last.specs().size()
                || first.formatVersion() != last.formatVersion()
                || !first.location().equals(last.location())
                || !first.properties().equals(last.properties());
        return List.of(new ConcurrentCommit(
                List.copyOf(addedFiles.values()), removedFiles, !isOnlyRewritten, changesMetadata));
    }

    @Override
    public boolean tryCommit(@Nullable TableSnapshot parent, TableChangeSet changes) {
        return call(() -> {
            IcebergSnapshot previous = (IcebergSnapshot) parent;
            IcebergCommit commit = new IcebergCommit(previous, changes, this::createIo, context);
            TableMetadata updated;
            try {
                updated = previous == null
                        ? commit.writeFiles()
                        : callUnlessExpired(previous.getMetadata(), commit::writeFiles);
                store.requireCommittable(updated);
            } catch (RuntimeException e) {
                commit.deleteFiles();
                throw e;
            }
            TableStore.MetadataCommitter committer =
                    changes.metadata() instanceof IcebergSnapshot staged && staged.getCreationCommitter() != null
                            ? staged.getCreationCommitter()
                            : store::tryCommit;
            boolean isCommitted = committer.tryCommit(previous == null ? null : previous.getMetadata(), updated);
            if (!isCommitted) {
                commit.deleteFiles();
            }
            return isCommitted;
        });
    }

    @Override
    public boolean tryDrop(TableSnapshot latest) {
        latest.requireWritable(TableSnapshot.WriteKind.OVERWRITE);
        return call(() -> store.tryDrop(((IcebergSnapshot) latest).getMetadata()));
    }

    @Override
    public Table readHistory(TableSnapshot latest) {
        return SnapshotHistory.toTable(((IcebergSnapshot) latest).getMetadata());
    }

    @Override
    public void writeCheckpoint(TableSnapshot latest) {
        run(maintenance::mergeManifests);
    }

    @Override
    public void collectFileReferences(TableSnapshot latest, VacuumPlanner planner) {
        run(() -> maintenance.collectFileReferences(((IcebergSnapshot) latest).getMetadata(), planner));
    }

    @Override
    public void expireVersions(TableSnapshot latest, Instant cutoff, Set<Location> files) {
        run(() -> maintenance.expireSnapshots(((IcebergSnapshot) latest).getMetadata(), cutoff));
    }
}
