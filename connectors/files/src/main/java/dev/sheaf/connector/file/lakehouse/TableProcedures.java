package dev.sheaf.connector.file.lakehouse;

import dev.sheaf.columnar.error.SheafException;
import dev.sheaf.connector.SystemTable;
import dev.sheaf.connector.Table;
import dev.sheaf.connector.TableProcedure;
import dev.sheaf.connector.VersionSelector;
import dev.sheaf.filesystem.DirectoryEntry;
import dev.sheaf.filesystem.FileSystem;
import dev.sheaf.filesystem.Location;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;

/** Runs the maintenance statements of a table. */
final class TableProcedures {
    private record DeletedFile(Location location, long size) {}

    private TableProcedures() {}

    static Table execute(TableProcedure procedure, TableFiles table, TableTransaction transaction) {
        TableLog log = table.getLog();
        return switch (procedure) {
            case TableProcedure.History _ -> log.readHistory(transaction.getCommittedSnapshot());
            case TableProcedure.Vacuum vacuum -> vacuum(vacuum, table);
            case TableProcedure.Checkpoint _ -> {
                table.getSnapshot().requireWritable(TableSnapshot.WriteKind.MAINTENANCE);
                log.writeCheckpoint(table.getSnapshot());
                yield describeFiles(table.getFiles());
            }
            case TableProcedure.Restore(VersionSelector version) -> {
                table.getSnapshot().requireWritable(TableSnapshot.WriteKind.OVERWRITE);
                TableSnapshot target = log.loadVersion(version);
                requireFiles(table, target);
                transaction.stageRestore(target);
                yield describeFiles(target.getFiles());
            }
        };
    }

    private static Table describeFiles(List<? extends DataFile> files) {
        return new SystemTable<>("files", List.of(files))
                .addBigintColumn("file_count", List::size)
                .addBigintColumn(
                        "size_bytes",
                        list -> list.stream().mapToLong(DataFile::getSize).sum());
    }

    /** Throws if {@code VACUUM} has deleted a file of {@code target}. */
    private static void requireFiles(TableFiles table, TableSnapshot target) {
        Set<DataFile> currentFiles = new HashSet<>(table.getFiles());
        List<? extends DataFile> files = target.getFiles().stream()
                .filter(file -> !currentFiles.contains(file))
                .toList();
        table.getContext().executionContext().forEach(files.size(), index -> {
            Location location = table.getLog().resolveFile(files.get(index));
            if (!table.getContext().fileSystem().isFile(location)) {
                throw new SheafException(
                        SheafException.Code.FILE,
                        "cannot restore \"" + table.getName() + "\": the file \"" + location
                                + "\" of that version no longer exists");
            }
            var _ = table.readDeletedPositions(files.get(index));
        });
    }

    private static Table vacuum(TableProcedure.Vacuum vacuum, TableFiles table) {
        TableSnapshot snapshot = table.getSnapshot();
        snapshot.requireWritable(TableSnapshot.WriteKind.MAINTENANCE);
        Duration retention = Objects.requireNonNullElse(vacuum.retention(), snapshot.getRetention());
        if (retention.compareTo(snapshot.getRetention()) < 0) {
            throw SheafException.semantic("a retention of " + retention.toHours()
                    + " hours could delete files that readers of \"" + table.getName()
                    + "\" still use. The table's retention is "
                    + snapshot.getRetention().toHours() + " hours. To shorten it, set the property "
                    + snapshot.getRetentionProperty());
        }
        Instant now = Instant.now();
        VacuumPlanner planner =
                new VacuumPlanner(Collections.min(List.of(retention, Duration.between(Instant.EPOCH, now))), now);
        TableLog log = table.getLog();
        // A version that was committed before the retention period began must be in the snapshot.
        TableSnapshot latest = Objects.requireNonNullElse(log.loadLatest(), snapshot);
        log.collectFileReferences(latest, planner);
        FileSystem fileSystem = table.getContext().fileSystem();
        List<DeletedFile> files = new ArrayList<>();
        StorageOperations.write(log.getDirectory(), () -> {
            for (DirectoryEntry entry : planner.selectFiles(fileSystem, log.getDirectory())) {
                files.add(new DeletedFile(
                        entry.getLocation(),
                        Objects.requireNonNull(entry.getStatus()).size()));
            }
        });
        if (!vacuum.dryRun()) {
            log.expireVersions(
                    latest,
                    planner.getCutoff(),
                    files.stream().map(DeletedFile::location).collect(Collectors.toSet()));
            StorageOperations.write(
                    log.getDirectory(),
                    () -> StorageOperations.deleteFiles(
                            fileSystem,
                            files.stream().map(DeletedFile::location).toList()));
        }
        return new SystemTable<>("vacuum", files)
                .addVarcharColumn("path", DeletedFile::location)
                .addBigintColumn("size_bytes", DeletedFile::size);
    }
}
