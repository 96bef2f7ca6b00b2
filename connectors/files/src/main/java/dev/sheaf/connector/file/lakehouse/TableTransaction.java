package dev.sheaf.connector.file.lakehouse;

import dev.sheaf.columnar.error.SheafException;
import dev.sheaf.connector.CatalogTransaction;
import dev.sheaf.connector.ConnectorContext;
import dev.sheaf.connector.QualifiedName;
import dev.sheaf.filesystem.FileSystem;
import dev.sheaf.filesystem.Location;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;

/** One transaction's snapshot of one table, what it has read, and the changes that it has staged. */
final class TableTransaction {
    private static final int MAX_COMMIT_ATTEMPT_COUNT = 1000;
    private static final long MAX_BACKOFF_MILLIS = 100;

    /** A transaction of this age may have lost its uncommitted files to {@code VACUUM}. */
    private static final Duration VACUUM_RISK_AGE = VacuumPlanner.MIN_ORPHAN_AGE.dividedBy(2);

    private final QualifiedName name;
    private final @Nullable TableSnapshot base;
    private final Instant startTime = Instant.now();
    private final ReadSet readSet = new ReadSet();
    private final Set<String> operations = new LinkedHashSet<>();

    /** The staged changes, by path. */
    private final Map<String, DataFile> addedFiles = new LinkedHashMap<>();

    private final Map<String, DataFile> removedFiles = new LinkedHashMap<>();
    private final Map<String, StagedDataFile> updatedFiles = new LinkedHashMap<>();

    /** By path, the written files that no commit may reference. */
    private final Map<String, Location> uncommittedFiles = new HashMap<>();

    /** Null if the table does not exist, or has been dropped. */
    private @Nullable TableSnapshot metadata;

    /** The version from which {@code RESTORE} adds files again. */
    private @Nullable TableSnapshot restoredVersion;

    private boolean changesMetadata;
    private boolean changesData;

    /** @param base null if the table does not exist */
    TableTransaction(QualifiedName name, @Nullable TableSnapshot base) {
        this.name = name;
        this.base = base;
        metadata = base;
    }

    QualifiedName getName() {
        return name;
    }

    ReadSet getReadSet() {
        return readSet;
    }

    boolean hasChanges() {
        return !operations.isEmpty();
    }

    @Nullable
    TableSnapshot getMetadata() {
        return metadata;
    }

    @Nullable
    TableSnapshot getBase() {
        return base;
    }

    TableSnapshot getCommittedSnapshot() {
        if (base == null) {
            throw SheafException.semantic("the table \"" + name + "\" has no committed version yet");
        }
        return base;
    }

    /** The files of the snapshot, with the staged changes. */
    List<? extends DataFile> listFiles() {
        List<? extends DataFile> baseFiles = base == null ? List.of() : base.getFiles();
        if (!hasChanges()) {
            return baseFiles;
        }
        return Stream.concat(
                        baseFiles.stream().filter(file -> !removedFiles.containsKey(file.getPath())),
                        addedFiles.values().stream())
                .map(file -> Objects.<DataFile>requireNonNullElse(updatedFiles.get(file.getPath()), file))
                .toList();
    }

    void stageAppend(NewFiles files) {
        stageRowChanges("INSERT", files, List.of(), List.of());
    }

    void stageRowChanges(String operation, NewFiles files, List<DataFile> removed, List<StagedDataFile> updated) {
        if (files.files().isEmpty() && removed.isEmpty() && updated.isEmpty()) {
            return;
        }
        stageFiles(operation, files, removed);
        updated.forEach(file -> updatedFiles.put(file.getPath(), file));
        changesData = true;
    }

    void stageRewrite(NewFiles files, List<DataFile> removed) {
        stageFiles("OPTIMIZE", files, removed);
    }

    private void stageFiles(String operation, NewFiles files, List<? extends DataFile> removed) {
        operations.add(operation);
        for (DataFile file : removed) {
            updatedFiles.remove(file.getPath());
            if (addedFiles.remove(file.getPath()) == null) {
                removedFiles.put(file.getPath(), StagedDataFile.unwrap(file));
            }
        }
        files.files().forEach(file -> addedFiles.put(file.getPath(), file));
        uncommittedFiles.putAll(files.locationsByPath());
    }

    void stageMetadata(TableSnapshot newMetadata) {
        operations.add("ALTER TABLE");
        metadata = newMetadata;
        changesMetadata = true;
    }

    void stageCreate(TableSnapshot newMetadata, NewFiles files) {
        operations.clear();
        replaceContent(base == null ? "CREATE TABLE" : "REPLACE TABLE", newMetadata, files);
    }

    void stageDrop() {
        replaceContent("DROP TABLE", null, new NewFiles(List.of(), Map.of()));
    }

    void stageRestore(TableSnapshot target) {
        TableSnapshot current = getCommittedSnapshot();
        replaceContent("RESTORE", current.restore(target), new NewFiles(List.copyOf(target.getFiles()), Map.of()));
        for (DataFile file : current.getFiles()) {
            if (addedFiles.remove(file.getPath(), file)) {
                removedFiles.remove(file.getPath());
            }
        }
        restoredVersion = addedFiles.isEmpty() ? null : target;
    }

    private void replaceContent(String operation, @Nullable TableSnapshot newMetadata, NewFiles files) {
        addedFiles.clear();
        updatedFiles.clear();
        stageFiles(operation, files, base == null ? List.of() : base.getFiles());
        readSet.addAllRows();
        metadata = newMetadata;
        changesMetadata = true;
        changesData = true;
    }

    /** Commits on top of the latest version, for as long as the commits that follow the snapshot do not conflict. */
    void commit(TableLog log, ConnectorContext context) {
        if (base == null && metadata == null) {
            return;
        }
        TableChangeSet changes = createChangeSet();
        TableSnapshot parent = base;
        for (int attempt = 0; attempt < MAX_COMMIT_ATTEMPT_COUNT; attempt++) {
            parent = rebase(log, parent);
            requireUncommittedFiles(context.fileSystem());
            if (restoredVersion != null) {
                log.requireUnexpired(restoredVersion, Objects.requireNonNull(parent));
            }
            context.executionContext().checkCancelled();
            Map<String, Location> candidates = new HashMap<>(uncommittedFiles);
            uncommittedFiles.keySet().removeAll(addedFiles.keySet());
            if (metadata == null ? log.tryDrop(Objects.requireNonNull(parent)) : log.tryCommit(parent, changes)) {
                return;
            }
            uncommittedFiles.putAll(candidates);
            LockSupport.parkNanos(ThreadLocalRandom.current()
                    .nextLong(TimeUnit.MILLISECONDS.toNanos(Math.min(1L + attempt, MAX_BACKOFF_MILLIS))));
        }
        throw createConflictError("took the next version in each of " + MAX_COMMIT_ATTEMPT_COUNT + " attempts");
    }

    private TableChangeSet createChangeSet() {
        Map<String, RoaringBitmap> deletedPositions = new HashMap<>();
        updatedFiles.forEach((path, file) -> deletedPositions.put(path, file.deletedPositions()));
        return new TableChangeSet(
                operations.size() == 1 ? operations.iterator().next() : "TRANSACTION",
                changesMetadata ? metadata : null,
                List.copyOf(addedFiles.values()),
                List.copyOf(removedFiles.values()),
                updatedFiles.values().stream()
                        .map(StagedDataFile::file)
                        .filter(file -> !addedFiles.containsKey(file.getPath()))
                        .toList(),
                deletedPositions,
                changesData,
                readSet.isEmpty() && removedFiles.isEmpty() && updatedFiles.isEmpty() && !changesMetadata);
    }

    /** Validates the commits after {@code parent}, and returns the latest version. */
    private @Nullable TableSnapshot rebase(TableLog log, @Nullable TableSnapshot parent) {
        TableSnapshot latest = log.loadLatest();
        if (parent == null) {
            if (latest != null) {
                throw createConflictError("created the table");
            }
            return null;
        }
        if (latest == null || !(log.listCommits(parent, latest) instanceof List<ConcurrentCommit> commits)) {
            throw createConflictError("dropped or renamed the table");
        }
        Set<String> changedPaths = new HashSet<>(removedFiles.keySet());
        changedPaths.addAll(updatedFiles.keySet());
        for (ConcurrentCommit commit : commits) {
            if (readSet.findConflict(commit, changedPaths) instanceof String reason) {
                throw createConflictError(reason);
            }
        }
        return latest;
    }

    private void requireUncommittedFiles(FileSystem fileSystem) {
        // A table of the same name may have been created and dropped since the files of a new table were written.
        boolean isAtRisk = base == null || startTime.plus(VACUUM_RISK_AGE).isBefore(Instant.now());
        if (isAtRisk && !uncommittedFiles.values().stream().allMatch(fileSystem::isFile)) {
            throw createConflictError("deleted a file that this transaction wrote");
        }
    }

    private SheafException createConflictError(String reason) {
        return CatalogTransaction.createConflictError(name.toString(), reason);
    }

    /** Deletes the files that were written and not committed. */
    void close(FileSystem fileSystem) {
        StorageOperations.deleteUnreferencedFiles(fileSystem, uncommittedFiles.values());
        uncommittedFiles.clear();
    }
}
