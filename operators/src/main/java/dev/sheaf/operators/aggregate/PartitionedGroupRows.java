package dev.sheaf.operators.aggregate;

import dev.sheaf.columnar.Batch;
import dev.sheaf.columnar.memory.Allocator;
import dev.sheaf.columnar.memory.ArenaAllocator;
import dev.sheaf.columnar.memory.Memory;
import dev.sheaf.operators.spill.PartitionedSpiller;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** One worker's group rows, in pages by the top bits of their hashes. A key may occur many times. Each
 * partition has its own copy of the keys' long strings, so that merging it stays in cache. */
final class PartitionedGroupRows {
    /** A partition group is a range of partitions whose pages are freed together. */
    static final int PARTITION_GROUP_COUNT = 8;

    static final int PARTITIONS_PER_GROUP = PartitionedSpiller.PARTITION_COUNT / PARTITION_GROUP_COUNT;

    private static final int PARTITION_COUNT = PartitionedSpiller.PARTITION_COUNT;

    private static final int FIRST_PAGE_BYTES = 4 << 10;
    private static final int CHUNK_BYTES = 256 << 10;

    /** Eight fit in a chunk, with their padding. */
    private static final int PAGE_BYTES = 31 << 10;

    private static final int STRING_CHUNK_BYTES = 32 << 10;
    private static final int MAX_PREFETCH_STRIDE = 16;

    /** Receives the rows of one page. */
    interface RowPageConsumer {
        void read(long rowsAddress, int count);
    }

    private record RowPage(long startAddress, long endAddress) {}

    private final int stride;
    private final ArenaAllocator[] pageArenas = new ArenaAllocator[PARTITION_GROUP_COUNT];
    private final List<List<RowPage>> pages = new ArrayList<>();
    private final ArenaAllocator[] stringArenas = new ArenaAllocator[PARTITION_COUNT];
    private final long[] writeAddresses = new long[PARTITION_COUNT];
    private final long[] endAddresses = new long[PARTITION_COUNT];

    PartitionedGroupRows(int stride, Allocator allocator) {
        this.stride = stride;
        Arrays.setAll(pageArenas, _ -> allocator.region(CHUNK_BYTES));
        for (int partition = 0; partition < PARTITION_COUNT; partition++) {
            pages.add(new ArrayList<>());
            stringArenas[partition] = allocator.region(STRING_CHUNK_BYTES);
        }
    }

    ArenaAllocator getStringArena(int partition) {
        return stringArenas[partition];
    }

    /**
     * Appends rows. For narrow rows the likely target cache lines are read first, as read misses overlap better than
     * write misses.
     */
    void add(GroupTableKernels kernels, long rowsAddress, int count) {
        for (int processedCount = 0; processedCount < count; processedCount += Batch.DEFAULT_ROW_COUNT) {
            int batchRowCount = Math.min(Batch.DEFAULT_ROW_COUNT, count - processedCount);
            long expectedBytes = (long) stride * batchRowCount / PARTITION_COUNT * 5 / 4;
            for (int partition = 0; partition < PARTITION_COUNT && stride <= MAX_PREFETCH_STRIDE; partition++) {
                Memory.touch((writeAddresses[partition] + 63) & -64, (int)
                        Math.min(expectedBytes, endAddresses[partition] - writeAddresses[partition]));
            }
            long firstRowAddress = rowsAddress + (long) processedCount * stride;
            kernels.scatter(firstRowAddress, batchRowCount, this);
        }
    }

    /** Returns the address for one more row. {@code rowBytes} is the stride, passed so that it is a JIT constant. */
    long allocateRow(int partition, int rowBytes) {
        if (writeAddresses[partition] == endAddresses[partition]) {
            addPage(partition);
        }
        long rowAddress = writeAddresses[partition];
        writeAddresses[partition] = rowAddress + rowBytes;
        return rowAddress;
    }

    private void addPage(int partition) {
        int targetPageBytes = pages.get(partition).size() < 4 ? FIRST_PAGE_BYTES : PAGE_BYTES;
        long pageBytes = (long) Math.max(1, targetPageBytes / stride) * stride;
        writeAddresses[partition] = pageArenas[partition / PARTITIONS_PER_GROUP].allocate(pageBytes);
        endAddresses[partition] = writeAddresses[partition] + pageBytes;
        pages.get(partition).add(new RowPage(writeAddresses[partition], endAddresses[partition]));
    }

    /** Returns the bytes used by the rows and their strings. */
    long getUsedBytes() {
        long bytes = 0;
        for (ArenaAllocator arena : pageArenas) {
            bytes += arena.getUsedBytes();
        }
        for (ArenaAllocator arena : stringArenas) {
            bytes += arena.getUsedBytes();
        }
        return bytes;
    }

    private int countRows(int partition, RowPage page) {
        return (int) (((page.endAddress == endAddresses[partition] ? writeAddresses[partition] : page.endAddress)
                        - page.startAddress)
                / stride);
    }

    long countRows(int partition) {
        long total = 0;
        for (RowPage page : pages.get(partition)) {
            total += countRows(partition, page);
        }
        return total;
    }

    /** Passes the rows of {@code partition} to {@code consumer} in insertion order, and removes them. */
    void drainPartition(int partition, RowPageConsumer consumer) {
        for (RowPage page : pages.get(partition)) {
            consumer.read(page.startAddress, countRows(partition, page));
        }
        pages.get(partition).clear();
        writeAddresses[partition] = endAddresses[partition];
    }

    /** Frees the memory of {@code partitionGroup}, all of whose partitions must have been drained. */
    void release(int partitionGroup) {
        pageArenas[partitionGroup].close();
        Arrays.stream(stringArenas, partitionGroup * PARTITIONS_PER_GROUP, (partitionGroup + 1) * PARTITIONS_PER_GROUP)
                .forEach(ArenaAllocator::close);
    }
}
