package dev.sheaf.connector.delta;

import dev.sheaf.columnar.type.ByteString;
import dev.sheaf.columnar.type.Type;
import dev.sheaf.connector.SystemTable;
import dev.sheaf.connector.Table;
import dev.sheaf.operators.ExecutionContext;
import io.delta.kernel.data.Row;
import io.delta.kernel.internal.DeltaLogActionUtils.DeltaAction;
import io.delta.kernel.internal.SnapshotImpl;
import io.delta.kernel.internal.actions.Metadata;
import io.delta.kernel.internal.actions.Protocol;
import io.delta.kernel.internal.actions.RemoveFile;
import io.delta.kernel.internal.replay.ActionWrapper;
import io.delta.kernel.internal.replay.ActionsIterator;
import io.delta.kernel.internal.util.FileNames;
import io.delta.kernel.types.StructType;
import io.delta.kernel.utils.FileStatus;
import java.io.IOException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.BiConsumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reads from the commits that a log still has: their descriptions and their tombstones. */
final class DeltaHistory {
    /** In the commit of a {@code VACUUM}: it deletes the files that were removed by this time, in epoch milliseconds. */
    static final String CUTOFF_METRIC = "sheafRetentionCutoff";

    private record HistoryEntry(long version, long timestamp, Map<String, Object> commitInfo) {}

    private DeltaHistory() {}

    private static Optional<Row> findAction(List<Row> rows, DeltaAction action) {
        return rows.stream()
                .flatMap(row -> Stream.ofNullable(KernelRows.findStruct(row, action.colName)))
                .findFirst();
    }

    /** Returns the metadata of a commit that drops its table, or null for any other commit. */
    static @Nullable DeltaMetadata findDropMetadata(DeltaKernelEngine engine, FileStatus file) {
        List<Row> rows = KernelRows.readCommit(engine, file, DeltaAction.METADATA, DeltaAction.PROTOCOL);
        return findAction(rows, DeltaAction.METADATA)
                .map(Metadata::fromRow)
                .filter(metadata -> metadata.getConfiguration().containsKey(DeltaMetadata.DROPPED))
                .flatMap(metadata -> findAction(rows, DeltaAction.PROTOCOL)
                        .map(row -> new DeltaMetadata(Protocol.fromRow(row), metadata, List.of())))
                .orElse(null);
    }

    private static List<FileStatus> listCommits(DeltaKernelEngine engine, SnapshotImpl snapshot) throws IOException {
        return engine.fileSystemClient()
                .listFrom(FileNames.listingPrefix(snapshot.getLogPath(), 0))
                .filter(file -> FileNames.isCommitFile(file.getPath())
                        && FileNames.deltaVersion(file.getPath()) <= snapshot.getVersion())
                .toInMemoryList();
    }

    /** A commit's time is raised where needed to increase with the version, as it is for time travel. */
    static Table createTable(DeltaKernelEngine engine, SnapshotImpl snapshot, ExecutionContext context)
            throws IOException {
        List<FileStatus> files = listCommits(engine, snapshot);
        HistoryEntry[] entries = new HistoryEntry[files.size()];
        context.forEach(entries.length, index -> {
            FileStatus file = files.get(index);
            Map<String, Object> commitInfo = readCommitInfo(engine, file);
            entries[index] = new HistoryEntry(
                    FileNames.deltaVersion(file.getPath()),
                    (Long) commitInfo.getOrDefault("inCommitTimestamp", file.getModificationTime()),
                    commitInfo);
        });
        for (int index = 1; index < entries.length; index++) {
            entries[index] = new HistoryEntry(
                    entries[index].version,
                    Math.max(entries[index].timestamp, entries[index - 1].timestamp + 1),
                    entries[index].commitInfo);
        }
        return new SystemTable<>("history", List.of(entries).reversed())
                .addBigintColumn("version", HistoryEntry::version)
                .addEncodedColumn(
                        "timestamp",
                        Type.Primitive.TIMESTAMPTZ,
                        entry -> TimeUnit.MILLISECONDS.toMicros(entry.timestamp))
                .addVarcharColumn("operation", entry -> entry.commitInfo.get("operation"))
                .addEncodedColumn(
                        "parameters", Type.Primitive.JSON, entry -> toJson(entry.commitInfo.get("operationParameters")))
                .addEncodedColumn(
                        "metrics", Type.Primitive.JSON, entry -> toJson(entry.commitInfo.get("operationMetrics")))
                .addVarcharColumn("engine", entry -> entry.commitInfo.get("engineInfo"));
    }

    private static Map<String, Object> readCommitInfo(DeltaKernelEngine engine, FileStatus file) {
        return findAction(KernelRows.readCommit(engine, file, DeltaAction.COMMITINFO), DeltaAction.COMMITINFO)
                .map(KernelRows::toJsonObject)
                .orElse(Map.of());
    }

    /** Whether a {@code VACUUM} up to {@code latest} has a cutoff by which {@code version} had been superseded. */
    static boolean isExpired(DeltaKernelEngine engine, SnapshotImpl latest, long version, ExecutionContext context)
            throws IOException {
        List<FileStatus> files = listCommits(engine, latest).stream()
                .filter(file -> FileNames.deltaVersion(file.getPath()) > version)
                .toList();
        AtomicBoolean isExpired = new AtomicBoolean();
        context.forEach(files.size(), index -> {
            if (readCommitInfo(engine, files.get(index)).get("operationMetrics") instanceof Map<?, ?> metrics
                    && metrics.get(CUTOFF_METRIC) instanceof String cutoff
                    && files.getFirst().getModificationTime() <= Long.parseLong(cutoff)) {
                isExpired.set(true);
            }
        });
        return isExpired.get();
    }

    private static @Nullable ByteString toJson(@Nullable Object value) {
        return value == null ? null : ByteString.fromUtf8(DeltaKernelEngine.formatJson(value));
    }

    /**
     * Passes to {@code consumer} each tombstone of the commits after {@code cutoff} and of the last checkpoint, with its time.
     * Neither source is complete by itself: commits expire, and Kernel's checkpoints omit the previous checkpoint's tombstones.
     */
    static void forEachTombstone(
            DeltaKernelEngine engine, SnapshotImpl snapshot, Instant cutoff, BiConsumer<RemoveFile, Instant> consumer)
            throws IOException {
        List<FileStatus> files = new ArrayList<>(listCommits(engine, snapshot));
        files.removeIf(file -> file.getModificationTime() < cutoff.toEpochMilli());
        files.addAll(snapshot.getLogSegment().getCheckpoints());
        try (ActionsIterator actions = new ActionsIterator(
                engine,
                files,
                new StructType().add(DeltaAction.REMOVE.colName, RemoveFile.FULL_SCHEMA),
                Optional.empty())) {
            while (actions.hasNext()) {
                ActionWrapper batch = actions.next();
                batch.getColumnarBatch().getRows().forEachRemaining(row -> {
                    if (KernelRows.findStruct(row, DeltaAction.REMOVE.colName) instanceof Row remove) {
                        RemoveFile tombstone = new RemoveFile(remove);
                        // The file stays in the table until the commit, which may be much later than the action's own
                        // time.
                        consumer.accept(
                                tombstone,
                                Instant.ofEpochMilli(Math.max(
                                        tombstone.getDeletionTimestamp().orElse(0L),
                                        batch.getTimestamp().orElse(0L))));
                    }
                });
            }
        }
    }
}
