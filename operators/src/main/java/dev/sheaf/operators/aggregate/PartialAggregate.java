package dev.sheaf.operators.aggregate;

import dev.sheaf.columnar.Batch;
import dev.sheaf.columnar.Column;
import dev.sheaf.columnar.SelectionVectors;
import dev.sheaf.columnar.memory.Allocator;
import dev.sheaf.columnar.memory.ArenaAllocator;
import dev.sheaf.columnar.memory.Memory;
import dev.sheaf.operators.Sink;
import dev.sheaf.operators.key.KeyLayout;
import java.util.List;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * One worker's pre-aggregation for a {@link HashAggregate}. It aggregates into a cache-sized table, which is flushed to
 * partitions when full. If the reduction factor is low, the table is bypassed with exponential backoff.
 */
final class PartialAggregate implements Sink.LocalSink {
    private static final int MAX_TABLE_GROUP_COUNT = 1 << 18;
    private static final long MAX_TABLE_BYTES = 2 << 20;
    private static final double MIN_REDUCTION_FACTOR = 1.5;
    private static final long MERGE_THRESHOLD_BYTES = 24 << 20;
    private static final double MAX_DISTINCT_RATIO = 0.7;

    /** All workers sample the same partition, to detect keys that repeat across workers. */
    private static final int SAMPLE_PARTITION = 0;

    private final KeyLayout keyLayout;
    private final GroupRowLayout rowLayout;
    private final AggregateUpdater updater;
    private final AggregateHashTable table;
    private final boolean bounded;
    private final DictionaryGroupCache cache;
    private final @Nullable SmallDomainKeyEncoder smallDomainEncoder;
    private final SharedAggregatePartitions sharedPartitions;
    private final Allocator allocator;
    private final ArenaAllocator stringArena;
    private final Supplier<Sink.LocalSink> spillSinkFactory;
    private final long initialMergeThresholdBytes;

    /** Randomized per worker to reduce lock contention on partitions. */
    private final int firstPartitionGroup =
            ThreadLocalRandom.current().nextInt(PartitionedGroupRows.PARTITION_GROUP_COUNT);

    private int partitionGroup = firstPartitionGroup;
    private Sink.@Nullable LocalSink spillSink;
    private @Nullable PartitionedGroupRows partitions;
    private AggregateHashTable.@Nullable MergeContext mergeContext;
    private volatile int peakGroupCount;
    private long aggregatedRowCount;
    private long remainingBypassRowCount;
    private long nextBypassRowCount = 8L * MAX_TABLE_GROUP_COUNT;
    private long mergeThresholdBytes;

    PartialAggregate(
            KeyLayout keyLayout,
            GroupRowLayout rowLayout,
            AggregateUpdater updater,
            boolean directMapped,
            SharedAggregatePartitions sharedPartitions,
            Supplier<Sink.LocalSink> spillSinkFactory,
            Allocator allocator) {
        this.spillSinkFactory = spillSinkFactory;
        this.keyLayout = keyLayout;
        this.rowLayout = rowLayout;
        this.updater = updater;
        this.sharedPartitions = sharedPartitions;
        this.allocator = allocator;
        table = new AggregateHashTable(keyLayout, rowLayout, AggregateHashTable.TableKind.of(directMapped), allocator);
        bounded = !directMapped && !rowLayout.isHolistic();
        cache = new DictionaryGroupCache(directMapped ? 1 << 11 : 1 << 19, allocator);
        stringArena = allocator.region();
        smallDomainEncoder = keyLayout.shape().stringCount() > 0
                        && keyLayout.shape().stringCount()
                                < keyLayout.getFields().size()
                ? new SmallDomainKeyEncoder(keyLayout.getFields(), allocator.region())
                : null;
        initialMergeThresholdBytes =
                Math.clamp(allocator.budget() / 8, MERGE_THRESHOLD_BYTES / 3, MERGE_THRESHOLD_BYTES);
        mergeThresholdBytes = initialMergeThresholdBytes;
    }

    @Override
    public void accept(Batch batch) {
        List<Column> columns = updater.loadBatch(batch);
        if (spillSink != null) {
            spillSink.accept(updater.getLoadedBatch());
            return;
        }
        if (aggregatedRowCount + (partitions == null ? 0 : 1) > 0 && allocator.usedBytes() > allocator.budget()) {
            spillSink = spillSinkFactory.get();
        }
        if (remainingBypassRowCount > 0) {
            remainingBypassRowCount -= batch.rowCount();
            bypassTable(columns, batch.rowCount());
            mergePartitionsIfNeeded();
            return;
        }

        aggregate(columns, batch.rowCount());
        aggregatedRowCount += batch.rowCount();
        peakGroupCount = Math.max(table.size(), getPeakGroupCount());

        // While the dictionary cache resolves the groups, a larger table is cheaper than rehashing their keys.
        if (bounded
                && table.size() > cache.getCombinationCount()
                && (table.size() >= (table.isStreaming() ? MAX_TABLE_GROUP_COUNT / 16 : MAX_TABLE_GROUP_COUNT)
                        || table.getRowBytes() >= MAX_TABLE_BYTES)) {
            if (aggregatedRowCount < MIN_REDUCTION_FACTOR * table.size()) {
                remainingBypassRowCount = nextBypassRowCount;
                nextBypassRowCount *= 2;
            }
            flushTableToPartitions();
            table.clear();
            stringArena.reset();
            cache.clear();
            aggregatedRowCount = 0;
            mergePartitionsIfNeeded();
        }
    }

    @Override
    public void finish() {
        if (spillSink != null) {
            spillSink.finish();
        }
    }

    /** Keys that are constant in a batch, such as a file's partition columns, are looked up once. */
    private void aggregate(List<Column> columns, int count) {
        ArenaAllocator scratch = updater.getScratchArena();
        if (areConstant(columns)) {
            int group = Memory.getInt(table.findOrAddGroups(columns, 1, stringArena, scratch), 0);
            updater.updateSingleGroup(table.getRowAddress(group - 1), scratch.allocateZeroed(4L * count));
        } else {
            long groupsAddress = cache.findOrAddGroups(
                    table,
                    smallDomainEncoder == null ? columns : smallDomainEncoder.encode(columns, count, scratch),
                    count,
                    stringArena,
                    scratch);
            updater.update(table.getRowsAddress(), groupsAddress, table.size());
        }
    }

    private static boolean areConstant(List<Column> columns) {
        for (Column column : columns) {
            if (!(column instanceof Column.Constant)) {
                return false;
            }
        }
        return true;
    }

    /** Makes each row a group of its own. */
    private void bypassTable(List<Column> columns, int count) {
        ArenaAllocator scratch = updater.getScratchArena();
        int stride = rowLayout.getStride();
        long rowsAddress = scratch.allocateZeroed((long) count * stride);
        keyLayout.encode(columns, count, rowsAddress, stride, scratch);

        updater.update(rowsAddress, SelectionVectors.createSequence(0, count, scratch));
        getPartitions().add(table.getKernels(), rowsAddress, count);
    }

    /**
     * Merges the next partition group into the shared tables. The order is round-robin, so groups are half full on
     * average. Each round first merges a sample partition, and is deferred unless that reduces the row count.
     */
    private void mergePartitionsIfNeeded() {
        PartitionedGroupRows partitionedRows = getPartitions();
        if (partitionedRows.getUsedBytes() < mergeThresholdBytes
                || allocator.usedBytes() + partitionedRows.getUsedBytes() > allocator.budget()) {
            return;
        }
        mergeContext = mergeContext != null ? mergeContext : new AggregateHashTable.MergeContext(allocator);
        if (partitionGroup == firstPartitionGroup
                && sharedPartitions.mergePartition(SAMPLE_PARTITION, partitionedRows, mergeContext)
                        > MAX_DISTINCT_RATIO) {
            mergeThresholdBytes += mergeThresholdBytes / 4;
            return;
        }
        for (int i = 0; i < PartitionedGroupRows.PARTITIONS_PER_GROUP; i++) {
            allocator.checkCancelled();
            sharedPartitions.mergePartition(
                    partitionGroup * PartitionedGroupRows.PARTITIONS_PER_GROUP + i, partitionedRows, mergeContext);
        }
        partitionedRows.release(partitionGroup);
        partitionGroup = (partitionGroup + 1) % PartitionedGroupRows.PARTITION_GROUP_COUNT;
        mergeThresholdBytes = Math.max(initialMergeThresholdBytes, sharedPartitions.getUsedBytes() / 8) / 2;
    }

    AggregateHashTable getTable() {
        return table;
    }

    /** Returns the maximum size that the table has reached. */
    int getPeakGroupCount() {
        return peakGroupCount;
    }

    boolean hasPartitioned() {
        return partitions != null;
    }

    /** Copies the table's rows to the partitions. */
    void flushTableToPartitions() {
        getPartitions().add(table.getKernels(), table.getRowAddress(0), table.size());
    }

    PartitionedGroupRows getPartitions() {
        if (partitions == null) {
            partitions = new PartitionedGroupRows(rowLayout.getStride(), allocator);
        }
        return partitions;
    }
}
