package dev.sheaf.operators.aggregate;

import dev.sheaf.columnar.memory.Allocator;
import dev.sheaf.columnar.memory.ArenaAllocator;
import dev.sheaf.operators.spill.PartitionedSpiller;
import java.util.Arrays;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The tables into which workers merge their partitioned rows before the input ends: one per partition, each with a
 * lock. They keep memory proportional to the group count when keys repeat at distances too large for a worker's table.
 */
final class SharedAggregatePartitions {
    private static final class SharedPartition {
        @Nullable
        AggregateHashTable table;

        @Nullable
        ArenaAllocator stringArena;

        long inputRowCount;
    }

    private final Supplier<AggregateHashTable> tableFactory;
    private final Allocator allocator;
    private final SharedPartition[] partitions = new SharedPartition[PartitionedSpiller.PARTITION_COUNT];
    private final AtomicLong bytes = new AtomicLong();

    SharedAggregatePartitions(Supplier<AggregateHashTable> tableFactory, Allocator allocator) {
        this.tableFactory = tableFactory;
        this.allocator = allocator;
        Arrays.setAll(partitions, _ -> new SharedPartition());
    }

    /**
     * Moves partition {@code index} of {@code partitionedRows} into its table, and returns the table's ratio of groups
     * to input rows.
     */
    double mergePartition(
            int index, PartitionedGroupRows partitionedRows, AggregateHashTable.MergeContext mergeContext) {
        SharedPartition partition = partitions[index];
        synchronized (partition) {
            AggregateHashTable table = Objects.requireNonNullElseGet(partition.table, tableFactory);
            ArenaAllocator stringArena =
                    Objects.requireNonNullElseGet(partition.stringArena, () -> allocator.region(64 << 10));
            partition.table = table;
            partition.stringArena = stringArena;
            long bytesBefore = table.getRowBytes() + stringArena.getUsedBytes();
            partition.inputRowCount += partitionedRows.countRows(index);
            table.merge(partitionedRows, index, mergeContext, stringArena);
            bytes.addAndGet(table.getRowBytes() + stringArena.getUsedBytes() - bytesBefore);
            return table.size() / (partition.inputRowCount + 1.0);
        }
    }

    long getUsedBytes() {
        return bytes.get();
    }

    /** Returns the partition's table, or null if nothing was merged into it. Call it after the input has ended. */
    @Nullable
    AggregateHashTable getTable(int index) {
        return partitions[index].table;
    }

    /** Frees a partition whose groups have been read. */
    void release(int index) {
        Optional.ofNullable(partitions[index].table).ifPresent(AggregateHashTable::close);
        Optional.ofNullable(partitions[index].stringArena).ifPresent(ArenaAllocator::close);
    }
}
