package dev.sheaf.connector.delta;

import dev.sheaf.columnar.error.SheafException;
import dev.sheaf.connector.CatalogTransaction;
import dev.sheaf.connector.ConnectorContext;
import dev.sheaf.connector.Table;
import dev.sheaf.connector.TableDefinition;
import dev.sheaf.connector.VersionSelector;
import dev.sheaf.connector.file.lakehouse.ConcurrentCommit;
import dev.sheaf.connector.file.lakehouse.DataFile;
import dev.sheaf.connector.file.lakehouse.SoftCache;
import dev.sheaf.connector.file.lakehouse.StorageOperations;
import dev.sheaf.connector.file.lakehouse.TableChangeSet;
import dev.sheaf.connector.file.lakehouse.TableLog;
import dev.sheaf.connector.file.lakehouse.TableSnapshot;
import dev.sheaf.connector.file.lakehouse.VacuumPlanner;
import dev.sheaf.filesystem.CorruptFileException;
import dev.sheaf.filesystem.FileExceptions;
import dev.sheaf.filesystem.FileSystem;
import dev.sheaf.filesystem.Location;
import io.delta.kernel.Operation;
import io.delta.kernel.data.Row;
import io.delta.kernel.internal.DeltaHistoryManager;
import io.delta.kernel.internal.SnapshotImpl;
import io.delta.kernel.internal.TableConfig;
import io.delta.kernel.internal.TransactionImpl;
import io.delta.kernel.internal.actions.DeletionVectorDescriptor;
import io.delta.kernel.internal.deletionvectors.DeletionVectorUtils;
import io.delta.kernel.internal.fs.Path;
import io.delta.kernel.internal.util.Utils;
import io.delta.kernel.utils.CloseableIterable;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;

/** The transaction log of one table, which Delta Kernel reads and writes. */
final class DeltaLog implements TableLog {
    /** After this time, a drop that has not finished is assumed to have crashed. */
    private static final Duration DROP_TIMEOUT = Duration.ofMinutes(10);

    private final Location directory;
    private final ConnectorContext context;
    private final FileSystem fileSystem;
    private final DeltaKernelEngine engine;
    private final SnapshotLoader loader;

    DeltaLog(Location directory, SoftCache<Location, DeltaSnapshot> cache, ConnectorContext context) {
        this.directory = directory.toAbsolute();
        this.context = context;
        fileSystem = context.fileSystem();
        fileSystem.checkAccess(directory);
        engine = new DeltaKernelEngine(
                new DeltaFileSystemClient(fileSystem, context.executionContext()::checkCancelled));
        loader = new SnapshotLoader(engine, this.directory, cache);
    }

    private <T extends @Nullable Object> T accessLog(FileExceptions.IoOperation<T> operation) {
        return KernelErrors.accessLog(directory, operation);
    }

    @Override
    public Location getDirectory() {
        return directory;
    }

    @Override
    public @Nullable DeltaSnapshot loadLatest() {
        return this.<@Nullable DeltaSnapshot>accessLog(loader::loadLatest) instanceof DeltaSnapshot snapshot
                        && !snapshot.isDropped()
                ? snapshot
                : null;
    }

    DeltaSnapshot loadExisting() {
        if (loadLatest() instanceof DeltaSnapshot snapshot) {
            return snapshot;
        }
        throw new SheafException(
                SheafException.Code.FILE,
                "\"" + directory + "\" is not a Delta table: it has no commit in a directory "
                        + DeltaConnector.LOG_DIRECTORY);
    }

    @Override
    public DeltaSnapshot loadVersion(VersionSelector selector) {
        return accessLog(() -> loader.loadVersion(
                switch (selector) {
                    case VersionSelector.AtVersion(long version) -> version;
                    case VersionSelector.AtTimestamp(Instant timestamp) -> {
                        SnapshotImpl latest = loader.loadLatestKernelSnapshot();
                        yield DeltaHistoryManager.getVersionBeforeOrAtTimestamp(
                                engine, latest.getLogPath(), timestamp.toEpochMilli(), latest, List.of());
                    }
                }));
    }

    @Override
    public Location resolveFile(DataFile file) {
        return DeltaPaths.resolve(fileSystem, directory, ((DeltaDataFile) file).getUri());
    }

    @Override
    public RoaringBitmap readDeletedPositions(DataFile file) {
        DeletionVectorDescriptor vector = Objects.requireNonNull(((DeltaDataFile) file).getDeletionVector());
        return accessLog(() -> {
            long[] positions = DeletionVectorUtils.loadNewDvAndBitmap(engine, loader.getTablePath(), vector)
                    ._2
                    .toArray();
            CorruptFileException.require(
                    positions.length == vector.getCardinality(),
                    "a deletion vector has %d rows, but its cardinality in the log is %d",
                    positions.length,
                    vector.getCardinality());
            if (positions.length > 0 && positions[positions.length - 1] >>> Integer.SIZE != 0) {
                throw SheafException.unsupported("a deletion vector for a file with over 2^32 rows");
            }
            return RoaringBitmap.bitmapOf(LongStream.of(positions)
                    .mapToInt(position -> (int) position)
                    .toArray());
        });
    }

    @Override
    public TableSnapshot define(TableDefinition definition, @Nullable TableSnapshot replaced) {
        if (replaced == null
                && this.<@Nullable DeltaSnapshot>accessLog(loader::loadLatest) instanceof DeltaSnapshot dropped
                && dropped.isDropped()) {
            if (Objects.requireNonNull(dropped.getCommitStatus())
                    .modificationTime()
                    .plus(DROP_TIMEOUT)
                    .isAfter(Instant.now())) {
                throw CatalogTransaction.createConflictError(definition.name(), "is dropping a table of that name");
            }
            StorageOperations.deleteTree(fileSystem, directory, loader.getCommitLocation(dropped.getVersion()));
        }
        return DeltaSnapshot.ofStagedMetadata(DeltaMetadataEditor.create(
                definition, replaced instanceof DeltaSnapshot snapshot ? snapshot.getMetadata() : null));
    }

    @Override
    public @Nullable List<ConcurrentCommit> listCommits(TableSnapshot base, TableSnapshot latest) {
        DeltaSnapshot first = (DeltaSnapshot) base;
        DeltaSnapshot last = (DeltaSnapshot) latest;
        boolean isSameTable = first.getMetadata()
                .getMetadata()
                .getId()
                .equals(last.getMetadata().getMetadata().getId());
        return isSameTable && last.getVersion() >= first.getVersion()
                ? accessLog(() -> loader.listCommits(first, last.getVersion()))
                : null;
    }

    @Override
    public boolean tryCommit(@Nullable TableSnapshot parent, TableChangeSet changes) {
        DeltaSnapshot previous = (DeltaSnapshot) parent;
        DeltaMetadata newMetadata = changes.metadata() instanceof DeltaSnapshot staged ? staged.getMetadata() : null;
        DeletionVectorWriter vectorWriter = new DeletionVectorWriter(fileSystem, directory);
        List<Row> actions = createFileActions(changes, vectorWriter);
        vectorWriter.flush();
        DeltaCommitter committer = new DeltaCommitter(
                engine.fileSystemClient(), changes.operation(), changes.isBlindAppend(), getMetrics(changes));
        if (!tryCommit(previous, newMetadata, actions, committer)) {
            vectorWriter.deleteFiles();
            return false;
        }
        if (previous != null) {
            writeCheckpointIfDue(
                    previous.getVersion() + 1, Objects.requireNonNullElse(newMetadata, previous.getMetadata()));
        }
        return true;
    }

    private static List<Row> createFileActions(TableChangeSet changes, DeletionVectorWriter vectorWriter) {
        List<Row> actions = new ArrayList<>();
        Stream.concat(changes.updatedFiles().stream(), changes.removedFiles().stream())
                .forEach(file -> actions.add(((DeltaDataFile) file).toRemoveAction(changes.isDataChange())));
        Stream.concat(changes.updatedFiles().stream(), changes.addedFiles().stream())
                .map(DeltaDataFile.class::cast)
                .forEach(file -> actions.add(
                        changes.deletedPositions().get(file.getPath()) instanceof RoaringBitmap positions
                                ? file.toAddAction(vectorWriter.add(positions))
                                : file.toAddAction(changes.isDataChange())));
        return actions;
    }

    private static Map<String, String> getMetrics(TableChangeSet changes) {
        return new TreeMap<>(Map.of(
                "numAddedFiles", Integer.toString(changes.addedFiles().size()),
                "numRemovedFiles", Integer.toString(changes.removedFiles().size()),
                "numDeletionVectorsAdded",
                        Integer.toString(changes.deletedPositions().size()),
                "numOutputRows",
                        Long.toString(changes.addedFiles().stream()
                                .mapToLong(file -> Math.max(file.getRowCount(), 0))
                                .sum()),
                "numOutputBytes",
                        Long.toString(changes.addedFiles().stream()
                                .mapToLong(DataFile::getSize)
                                .sum())));
    }

    /** Kernel makes one attempt, as its own retries would not check what the transaction has read. */
    private boolean tryCommit(
            @Nullable DeltaSnapshot parent,
            @Nullable DeltaMetadata newMetadata,
            List<Row> actions,
            DeltaCommitter committer) {
        Optional<DeltaMetadata> update = Optional.ofNullable(newMetadata);
        // After an attempt, Kernel replays the log for a report that is not used. Cancelling that saves a request for
        // each commit.
        DeltaKernelEngine commitEngine = new DeltaKernelEngine(new DeltaFileSystemClient(fileSystem, () -> {
            context.executionContext().checkCancelled();
            if (committer.getOutcome() != DeltaCommitter.CommitOutcome.UNKNOWN) {
                throw SheafException.cancelled();
            }
        }));
        try {
            var _ = accessLog(() -> new TransactionImpl(
                            parent == null,
                            new Path(loader.getTablePath()),
                            Optional.ofNullable(parent)
                                    .map(snapshot -> loader.toKernelSnapshot(snapshot, commitEngine)),
                            "Sheaf",
                            parent == null ? Operation.CREATE_TABLE : Operation.WRITE,
                            update.map(DeltaMetadata::getProtocol),
                            update.map(DeltaMetadata::getMetadata),
                            committer,
                            Optional.empty(),
                            update.map(DeltaMetadata::getClusteringColumns)
                                    .filter(columns -> !columns.equals(
                                            parent == null
                                                    ? List.of()
                                                    : parent.getMetadata().getClusteringColumns())),
                            Optional.of(0),
                            0,
                            System::currentTimeMillis)
                    .commit(
                            commitEngine,
                            CloseableIterable.inMemoryIterable(Utils.toCloseableIterator(actions.iterator()))));
        } catch (SheafException e) {
            if (committer.getOutcome() == DeltaCommitter.CommitOutcome.UNKNOWN) {
                throw e;
            }
        }
        return committer.getOutcome() == DeltaCommitter.CommitOutcome.COMMITTED;
    }

    private void writeCheckpointIfDue(long version, DeltaMetadata metadata) {
        try {
            if (version % metadata.getProperty(TableConfig.CHECKPOINT_INTERVAL) == 0) {
                writeCheckpoint(DeltaSnapshot.ofStagedMetadata(metadata));
            }
        } catch (SheafException _) {
            // The commit has succeeded. Without this checkpoint, readers replay the commits since the previous one.
        }
    }

    /** A drop is a commit, which excludes concurrent writers. It is deleted last, so that a crash leaves no damaged table. */
    @Override
    public boolean tryDrop(TableSnapshot latest) {
        DeltaSnapshot parent = (DeltaSnapshot) latest;
        DeltaMetadata current = parent.getMetadata();
        DeltaMetadata dropped = new DeltaMetadata(
                current.getProtocol(),
                current.getMetadata().withMergedConfiguration(Map.of(DeltaMetadata.DROPPED, "true")),
                current.getClusteringColumns());
        if (!tryCommit(
                parent,
                dropped,
                List.of(),
                new DeltaCommitter(engine.fileSystemClient(), "DROP TABLE", false, Map.of()))) {
            return false;
        }
        StorageOperations.deleteTree(fileSystem, directory, loader.getCommitLocation(parent.getVersion() + 1));
        return true;
    }

    @Override
    public Table readHistory(TableSnapshot latest) {
        return accessLog(() -> DeltaHistory.createTable(
                engine, loader.toKernelSnapshot((DeltaSnapshot) latest, engine), context.executionContext()));
    }

    /** Kernel deletes expired commits only after a checkpoint of a snapshot that it has loaded as the latest. */
    @Override
    public void writeCheckpoint(TableSnapshot latest) {
        if (((DeltaSnapshot) latest).getMetadata().getProperty(TableConfig.CHECKPOINT_WRITE_STATS_AS_STRUCT)) {
            throw SheafException.unsupported(
                    "writing a checkpoint with the property " + TableConfig.CHECKPOINT_WRITE_STATS_AS_STRUCT.getKey());
        }
        var _ = accessLog(() -> {
            SnapshotImpl snapshot = loader.loadLatestKernelSnapshot();
            snapshot.writeCheckpoint(engine);
            return snapshot;
        });
    }

    @Override
    public void collectFileReferences(TableSnapshot latest, VacuumPlanner planner) {
        DeltaSnapshot snapshot = (DeltaSnapshot) latest;
        var _ = accessLog(() -> {
            snapshot.getFiles()
                    .forEach(file -> listLocations(file.getUri(), file.getDeletionVector())
                            .forEach(planner::addLiveFile));
            DeltaHistory.forEachTombstone(
                    engine,
                    loader.toKernelSnapshot(snapshot, engine),
                    planner.getOrphanCutoff(),
                    (tombstone, time) -> listLocations(
                                    tombstone.getPath(),
                                    tombstone.getDeletionVector().orElse(null))
                            .forEach(location -> planner.addRemovedFile(location, time)));
            return snapshot;
        });
    }

    /** The commit orders this {@code VACUUM} and any {@code RESTORE}: whichever commits second sees the other. */
    @Override
    public void expireVersions(TableSnapshot latest, Instant cutoff, Set<Location> files) {
        if (files.isEmpty()) {
            return;
        }
        Map<String, String> metrics = new TreeMap<>(Map.of(
                "numFilesToDelete",
                Integer.toString(files.size()),
                DeltaHistory.CUTOFF_METRIC,
                Long.toString(cutoff.toEpochMilli())));
        DeltaSnapshot parent = (DeltaSnapshot) latest;
        while (!tryCommit(
                parent,
                null,
                List.of(),
                new DeltaCommitter(engine.fileSystemClient(), "VACUUM START", true, metrics))) {
            parent = loadExisting();
            if (listCommits(latest, parent) == null
                    || parent.getFiles().stream()
                            .flatMap(file -> listLocations(file.getUri(), file.getDeletionVector()).stream())
                            .anyMatch(file -> files.contains(file.toAbsolute().normalize()))) {
                throw CatalogTransaction.createConflictError(
                        directory.toString(), "restored a version that was to expire");
            }
        }
    }

    @Override
    public void requireUnexpired(TableSnapshot version, TableSnapshot latest) {
        long number = ((DeltaSnapshot) version).getVersion();
        if (accessLog(() -> DeltaHistory.isExpired(
                engine, loader.toKernelSnapshot((DeltaSnapshot) latest, engine), number, context.executionContext()))) {
            throw new SheafException(
                    SheafException.Code.FILE,
                    "cannot restore \"" + directory + "\": VACUUM has expired version " + number);
        }
    }

    private List<Location> listLocations(String uri, @Nullable DeletionVectorDescriptor vector) {
        Location dataFile = DeltaPaths.resolve(fileSystem, directory, uri);
        return vector == null || vector.isInline()
                ? List.of(dataFile)
                : List.of(
                        dataFile, engine.fileSystemClient().toLocation(vector.getAbsolutePath(loader.getTablePath())));
    }
}
