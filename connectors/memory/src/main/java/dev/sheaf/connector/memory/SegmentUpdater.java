package dev.sheaf.connector.memory;

import dev.sheaf.columnar.Batch;
import dev.sheaf.columnar.Column;
import dev.sheaf.columnar.Columns;
import dev.sheaf.columnar.Gather;
import dev.sheaf.columnar.SelectionVectors;
import dev.sheaf.columnar.jit.NoInline;
import dev.sheaf.columnar.memory.Allocator;
import dev.sheaf.columnar.memory.ArenaAllocator;
import dev.sheaf.columnar.memory.Memory;
import dev.sheaf.operators.ExecutionContext;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Applies updates and deletes to the segments of {@code table}. Each row number occurs at most once.
 *
 * @param updates the row number, then the new value of each of {@code columns}
 * @param deletes the row number
 */
record SegmentUpdater(
        MemoryTransaction transaction, MemoryTable table, List<Integer> columns, Batch updates, Batch deletes) {
    /** The source of a position is the index of its update, or one of these. */
    private static final int UNCHANGED = -1;

    private static final int DELETED = -2;

    MemoryTable apply(ExecutionContext context, Allocator allocator) {
        List<Segment> segments = table.getSegments();
        int[] changeCounts = new int[segments.size()];
        for (Batch changes : List.of(updates, deletes)) {
            forEachRun(changes, (s, from, to) -> changeCounts[s] += to - from);
        }
        // The source of each position: in a map for a segment whose delta has capacity, and otherwise in an array.
        Map<Integer, Map<Integer, Integer>> sparseSources = new HashMap<>();
        long[] sourceAddresses = new long[segments.size()];
        try (ArenaAllocator arena = allocator.region();
                ArenaAllocator scratch = allocator.region()) {
            for (int s = 0; s < segments.size(); s++) {
                if (changeCounts[s] > 0 && !segments.get(s).hasDeltaCapacity(changeCounts[s])) {
                    sourceAddresses[s] =
                            SelectionVectors.allocate(segments.get(s).getPositionCount(), arena);
                    Memory.fill(sourceAddresses[s], 4L * segments.get(s).getPositionCount(), UNCHANGED);
                }
            }
            storeSources(updates, false, sourceAddresses, sparseSources);
            storeSources(deletes, true, sourceAddresses, sparseSources);
            @Nullable Segment[] results = segments.toArray(Segment[]::new);
            sparseSources.forEach((s, sources) -> {
                scratch.reset();
                results[s] = extendDelta(segments.get(s), sources, scratch);
            });
            int[] rewrittenIndexes = IntStream.range(0, segments.size())
                    .filter(s -> sourceAddresses[s] != 0)
                    .toArray();
            if (rewrittenIndexes.length > 0) {
                context.forEach(rewrittenIndexes.length, task -> {
                    int s = rewrittenIndexes[task];
                    results[s] = rewriteSegment(segments.get(s), sourceAddresses[s], allocator);
                });
            }
            return table.withSegments(
                    Arrays.stream(results).filter(Objects::nonNull).toList());
        }
    }

    /** Returns null if no row remains. */
    private @Nullable Segment rewriteSegment(Segment segment, long sourcesAddress, Allocator allocator) {
        try (ArenaAllocator scratch = allocator.region()) {
            Batch batch = rewriteRows(segment, sourcesAddress, scratch);
            return batch.rowCount() == 0 ? null : transaction.createSegment(table.getDefinition(), List.of(batch));
        }
    }

    private interface ChangeRunConsumer {
        void accept(int segmentIndex, int from, int to);
    }

    private static long getRowNumbersAddress(Batch changes) {
        return changes.getColumn(0).base().valuesAddress();
    }

    /** Splits {@code changes} into runs within one segment. They are long, as a scan produces row numbers in order. */
    private void forEachRun(Batch changes, ChangeRunConsumer consumer) {
        for (int from = 0; from < changes.rowCount(); ) {
            long rowNumbersAddress = getRowNumbersAddress(changes);
            long rowNumber = Memory.getLong(rowNumbersAddress, from);
            int s = table.findSegment(rowNumber);
            int to = findRunEnd(
                    rowNumbersAddress,
                    from + 1,
                    changes.rowCount(),
                    rowNumber - table.getPosition(s, rowNumber),
                    table.getSegments().get(s).getPositionCount());
            consumer.accept(s, from, to);
            from = to;
        }
    }

    @NoInline
    private static int findRunEnd(long rowNumbersAddress, int from, int to, long firstRowNumber, int positionCount) {
        int end = from;
        while (end < to
                && Long.compareUnsigned(Memory.getLong(rowNumbersAddress, end) - firstRowNumber, positionCount) < 0) {
            end++;
        }
        return end;
    }

    private void storeSources(
            Batch changes,
            boolean isDelete,
            long[] sourceAddresses,
            Map<Integer, Map<Integer, Integer>> sparseSources) {
        forEachRun(changes, (s, from, to) -> {
            long rowNumbersAddress = getRowNumbersAddress(changes);
            for (int change = from; change < to; change++) {
                int position = table.getPosition(s, Memory.getLong(rowNumbersAddress, change));
                int source = isDelete ? DELETED : change;
                if (sourceAddresses[s] != 0) {
                    Memory.setInt(sourceAddresses[s], position, source);
                } else {
                    sparseSources.computeIfAbsent(s, _ -> new HashMap<>()).put(position, source);
                }
            }
        });
    }

    private Segment extendDelta(Segment segment, Map<Integer, Integer> sources, ArenaAllocator scratch) {
        List<Integer> deletedPositions = sources.keySet().stream()
                .filter(position -> sources.getOrDefault(position, UNCHANGED) == DELETED)
                .toList();
        deletedPositions.forEach(sources::remove);
        Segment updated = segment;
        if (!sources.isEmpty()) {
            int[] positions = segment.getUpdatedPositionsWith(sources.keySet());
            long sourcesAddress = Segment.copyIndexes(
                    Arrays.stream(positions)
                            .map(position -> sources.getOrDefault(position, UNCHANGED))
                            .toArray(),
                    scratch);
            Batch batch = updateRows(segment.readRows(positions, scratch), sourcesAddress, scratch);
            updated = segment.withUpdates(
                    positions, transaction.createBlock(table.getDefinition(), List.of(batch)), columns);
        }
        return deletedPositions.isEmpty() ? updated : updated.withDeletes(deletedPositions);
    }

    private Batch rewriteRows(Segment segment, long sourcesAddress, ArenaAllocator arena) {
        int[] positions = segment.selectPositions(0, segment.getPositionCount());
        if (positions != null) {
            Gather.gatherValues(
                    4, sourcesAddress, Segment.copyIndexes(positions, arena), sourcesAddress, positions.length);
        }
        Batch batch = segment.readRows(positions, arena);
        batch = deletes.rowCount() == 0 ? batch : deleteRows(batch, sourcesAddress, arena);
        return updates.rowCount() == 0 || batch.rowCount() == 0 ? batch : updateRows(batch, sourcesAddress, arena);
    }

    /** Also removes the deleted rows from the array at {@code sourcesAddress}. */
    private static Batch deleteRows(Batch batch, long sourcesAddress, ArenaAllocator arena) {
        long selectionAddress = SelectionVectors.allocate(batch.rowCount(), arena);
        int rowCount = 0;
        for (int row = 0; row < batch.rowCount(); row++) {
            int source = Memory.getInt(sourcesAddress, row);
            Memory.setInt(selectionAddress, rowCount, row);
            Memory.setInt(sourcesAddress, rowCount, source);
            rowCount += source == DELETED ? 0 : 1;
        }
        return batch.select(selectionAddress, rowCount, arena).copy(arena);
    }

    private Batch updateRows(Batch batch, long sourcesAddress, ArenaAllocator arena) {
        long indexesAddress = SelectionVectors.allocate(batch.rowCount(), arena);
        int rowCount = 0;
        for (int row = 0; row < batch.rowCount(); row++) {
            int source = Memory.getInt(sourcesAddress, row);
            Memory.setInt(indexesAddress, row, source < 0 ? row : batch.rowCount() + rowCount);
            Memory.setInt(sourcesAddress, rowCount, source);
            rowCount += ~source >>> 31;
        }
        List<Column> result = new ArrayList<>(batch.columns());
        for (int c = 0; c < columns.size(); c++) {
            List<Column.Flat> oldAndNewValues = List.of(
                    batch.getColumn(columns.get(c)).base(),
                    Gather.gatherRows(updates.getColumn(c + 1).base(), sourcesAddress, rowCount, arena));
            result.set(
                    columns.get(c),
                    Gather.gatherRows(
                            Columns.concat(oldAndNewValues, new int[] {batch.rowCount(), rowCount}, arena),
                            indexesAddress,
                            batch.rowCount(),
                            arena));
        }
        return batch.withColumns(result);
    }
}
