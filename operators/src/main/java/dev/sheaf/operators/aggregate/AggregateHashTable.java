package dev.sheaf.operators.aggregate;

import dev.sheaf.columnar.Batch;
import dev.sheaf.columnar.Bitmaps;
import dev.sheaf.columnar.Column;
import dev.sheaf.columnar.Columns;
import dev.sheaf.columnar.Gather;
import dev.sheaf.columnar.SelectionVectors;
import dev.sheaf.columnar.jit.SimdSupport;
import dev.sheaf.columnar.memory.Allocator;
import dev.sheaf.columnar.memory.ArenaAllocator;
import dev.sheaf.columnar.memory.Buffer;
import dev.sheaf.columnar.memory.Memory;
import dev.sheaf.columnar.simd.SimdProbes;
import dev.sheaf.columnar.type.PhysicalType;
import dev.sheaf.columnar.type.Type;
import dev.sheaf.expression.kernel.ComparisonKernels;
import dev.sheaf.operators.key.KeyField;
import dev.sheaf.operators.key.KeyLayout;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A hash table of groups. Not thread-safe. Rows are stored densely in insertion order, and linearly probed 32-bit slots
 * hold their indexes. Row 0 is a sentinel, so an empty slot can be dereferenced like any other.
 */
final class AggregateHashTable implements AutoCloseable {
    private static final int MERGE_BATCH_ROW_COUNT = 512;
    private static final int RUN_SAMPLE_ROW_COUNT = 64;
    private static final int CACHE_RESIDENT_BYTES = 1 << 20;

    /** Keys of at most this many bits are direct-mapped, regardless of the row count. */
    private static final int MAX_DIRECT_KEY_BITS = 17;

    /** A table gets a {@link GroupTagCache} after this many probes, which repay filling it and compiling its loops. */
    private static final int TAG_CACHE_PROBE_COUNT = 1 << 16;

    enum TableKind {
        /** It has a slot for every possible key. */
        DIRECT,
        HASHED,
        /**
         * One of many infrequently accessed tables. It is not cache-resident, and spare capacity is multiplied by the
         * table count.
         */
        COLD;

        static TableKind of(boolean directMapped) {
            return directMapped ? DIRECT : HASHED;
        }
    }

    private final Allocator allocator;
    private final KeyLayout keyLayout;
    private final GroupRowLayout rowLayout;
    private final GroupTableKernels kernels;
    private final boolean directMapped;
    private final boolean cold;
    private Buffer slotBuffer;
    private Buffer rowBuffer;
    private int slotMask;
    private int groupCount;
    private boolean streaming;
    private long probeCount;
    private boolean allowsTagCache;
    private @Nullable GroupTagCache tagCache;

    AggregateHashTable(KeyLayout keyLayout, GroupRowLayout rowLayout, TableKind tableKind, Allocator allocator) {
        this.allocator = allocator;
        this.keyLayout = keyLayout;
        this.rowLayout = rowLayout;
        directMapped = tableKind == TableKind.DIRECT;
        cold = tableKind == TableKind.COLD;
        allowsTagCache = tableKind == TableKind.HASHED && keyLayout.bytes() == Long.BYTES;
        kernels = GroupTableKernels.SPECIALIZER.get(new GroupTableKernels.GroupTableSpecialization(
                keyLayout.shape(), rowLayout.getStride() / 8, directMapped));
        slotMask = directMapped ? (1 << keyLayout.getBitWidth()) - 1 : 0;
        slotBuffer = allocator.allocateZeroed(4 * (slotMask + 1L));
        rowBuffer = allocator.allocateZeroed(rowLayout.getStride());
    }

    /** Creates a table without aggregate states, which only assigns group IDs. */
    static AggregateHashTable ofKeys(List<PhysicalType> physicalTypes, Allocator allocator) {
        KeyLayout keyLayout = new KeyLayout(physicalTypes.stream()
                .map(physicalType -> new KeyField(physicalType, true, null))
                .toList());
        return new AggregateHashTable(
                keyLayout, new GroupRowLayout(keyLayout.bytes(), List.of()), TableKind.HASHED, allocator);
    }

    /** A table with rows of {@code stride} bytes, whose states start as zeros and are the caller's to use. */
    static AggregateHashTable ofKeys(KeyLayout keyLayout, int stride, Allocator allocator) {
        return new AggregateHashTable(
                keyLayout,
                new GroupRowLayout(stride, List.of()),
                TableKind.of(keyLayout.getBitWidth() <= MAX_DIRECT_KEY_BITS),
                allocator);
    }

    long getSlotsAddress() {
        return slotBuffer.getAddress();
    }

    int getSlotMask() {
        return slotMask;
    }

    /** The address of row 0. It changes as the table grows. */
    long getRowsAddress() {
        return rowBuffer.getAddress();
    }

    int size() {
        return groupCount;
    }

    long getRowBytes() {
        return (long) groupCount * rowLayout.getStride();
    }

    boolean hasStates() {
        return rowLayout.getStride() > keyLayout.bytes();
    }

    GroupTableKernels getKernels() {
        return kernels;
    }

    /** The group of each row, added if it is new. The strings of new keys are copied to {@code heap}. */
    long findOrAddGroups(List<Column> columns, int count, ArenaAllocator heap, ArenaAllocator scratch) {
        long encodedKeysAddress = keyLayout.encode(columns, count, scratch);
        streaming = false;
        if (directMapped || count < RUN_SAMPLE_ROW_COUNT) {
            return findOrAddGroups(encodedKeysAddress, count, heap, scratch);
        }
        long headsAddress = scratch.allocate((long) keyLayout.bytes() * count);
        long runsAddress = SelectionVectors.allocate(count, scratch);
        if (kernels.findRuns(encodedKeysAddress, RUN_SAMPLE_ROW_COUNT, headsAddress, runsAddress)
                > RUN_SAMPLE_ROW_COUNT / 2) {
            return findOrAddGroups(encodedKeysAddress, count, heap, scratch);
        }
        int runCount = kernels.findRuns(encodedKeysAddress, count, headsAddress, runsAddress);
        int previousGroupCount = groupCount;
        Gather.gatherValues(4, findOrAddGroups(headsAddress, runCount, heap, scratch), runsAddress, runsAddress, count);
        streaming = groupCount - previousGroupCount >= runCount - 1;
        return runsAddress;
    }

    /**
     * Whether the last batch consisted of runs of new keys, as from input sorted by key. Retaining old groups then has
     * no benefit.
     */
    boolean isStreaming() {
        return streaming;
    }

    private long findOrAddGroups(long encodedKeysAddress, int count, ArenaAllocator heap, ArenaAllocator scratch) {

        long groupsAddress = SelectionVectors.allocate(count, scratch);
        long missesAddress = SelectionVectors.allocate(count, scratch);
        if (findOrAddCachedGroups(encodedKeysAddress, count, groupsAddress, missesAddress, heap, scratch)) {
            return groupsAddress;
        }
        boolean exceedsCache = getRowBytes() > CACHE_RESIDENT_BYTES;
        boolean hasLongKeys = keyLayout.shape().hasMostlyLongStrings(encodedKeysAddress, count);
        if (hasLongKeys) {
            if (exceedsCache) {
                kernels.prefetch(this, encodedKeysAddress, keyLayout.bytes(), count, groupsAddress);
            }
            kernels.search(this, encodedKeysAddress, count, groupsAddress);
        } else {
            kernels.probe(this, encodedKeysAddress, count, groupsAddress);
        }
        int missCount = hasLongKeys || directMapped
                ? selectUnresolvedRows(groupsAddress, count, missesAddress, scratch)
                : selectMisses(encodedKeysAddress, groupsAddress, count, missesAddress, scratch);
        resolveMisses(encodedKeysAddress, missesAddress, missCount, groupsAddress, heap);
        if (exceedsCache && hasStates()) {
            prefetch(getRowsAddress(), rowLayout.getStride(), groupsAddress, count, missesAddress);
        }
        return groupsAddress;
    }

    /** Returns false, without having changed the table, if the tag cache does not apply. */
    private boolean findOrAddCachedGroups(
            long encodedKeysAddress,
            int count,
            long groupsAddress,
            long missesAddress,
            ArenaAllocator heap,
            ArenaAllocator scratch) {
        probeCount += count;
        if (!allowsTagCache || probeCount <= TAG_CACHE_PROBE_COUNT || groupCount == 0) {
            return false;
        }
        GroupTagCache cache =
                tagCache != null ? tagCache : new GroupTagCache(Memory.getLong(getRowAddress(0), 0), allocator);
        tagCache = cache;
        int missCount = groupCount > GroupTagCache.MAX_GROUP_COUNT
                ? -1
                : cache.probe(encodedKeysAddress, count, groupCount, groupsAddress, missesAddress, scratch);
        if (missCount < 0) {
            allowsTagCache = false;
            closeTagCache();
            return false;
        }
        resolveMisses(encodedKeysAddress, missesAddress, missCount, groupsAddress, heap);
        cache.addGroups(encodedKeysAddress, missesAddress, missCount, groupsAddress);
        return true;
    }

    private void resolveMisses(
            long encodedKeysAddress, long missesAddress, int missCount, long groupsAddress, ArenaAllocator heap) {
        if (missCount > 0) {
            reserve(missCount);
            groupCount = kernels.resolveMisses(this, encodedKeysAddress, missesAddress, missCount, groupsAddress, heap);
        }
    }

    private int selectMisses(
            long encodedKeysAddress, long groupsAddress, int count, long missesAddress, ArenaAllocator scratch) {
        long bitmapAddress = Bitmaps.allocate(count, scratch);
        int simdCount = 0;
        if (SimdSupport.shouldVectorize(count)) {
            long differencesAddress = scratch.allocate(8L * count);
            simdCount = SimdProbes.markKeyDifferences(
                    rowCount -> kernels.computeDifferences(
                            getRowsAddress(), encodedKeysAddress, rowCount, groupsAddress, differencesAddress),
                    differencesAddress,
                    count,
                    bitmapAddress);
        }
        kernels.markMisses(
                getRowsAddress(),
                encodedKeysAddress + (long) simdCount * keyLayout.bytes(),
                count - simdCount,
                groupsAddress + 4L * simdCount,
                bitmapAddress + simdCount / Byte.SIZE);
        return SelectionVectors.fromBitmap(bitmapAddress, count, missesAddress);
    }

    /** Writes the rows whose group ID is 0 to {@code rowsAddress}, and returns their count. */
    static int selectUnresolvedRows(long groupsAddress, int count, long rowsAddress, ArenaAllocator scratch) {
        return SelectionVectors.fromBitmap(
                ComparisonKernels.compareEqual(Type.Primitive.INTEGER, groupsAddress, 0, count, scratch),
                count,
                rowsAddress);
    }

    /**
     * Reads both ends of each row in a tight loop so that cache misses overlap, which they cannot in an update loop.
     */
    private static void prefetch(long rowsAddress, int stride, long groupsAddress, int count, long scratchAddress) {
        int sum = 0;
        for (int i = 0; i < count; i++) {
            long rowAddress = rowsAddress + (long) Memory.getInt(groupsAddress, i) * stride;
            sum += Memory.getInt(rowAddress, 0) + Memory.readInt(rowAddress, stride - 4);
        }
        Memory.setInt(scratchAddress, 0, sum);
    }

    /** One thread's working memory for merging. */
    static final class MergeContext {
        private final ArenaAllocator stateArena;
        private final long targetsAddress;
        private final long sourcesAddress;

        MergeContext(Allocator allocator) {
            stateArena = allocator.region();
            targetsAddress = SelectionVectors.allocate(MERGE_BATCH_ROW_COUNT, stateArena);
            sourcesAddress = SelectionVectors.allocate(MERGE_BATCH_ROW_COUNT, stateArena);
        }
    }

    /** Merges the groups of {@code other} without copying their strings. */
    void merge(AggregateHashTable other, MergeContext mergeContext) {
        merge(other.getRowAddress(0), other.groupCount, false, mergeContext, null);
    }

    /** Merges the rows of {@code partition}. The strings of new keys are copied only if {@code heap} is not null. */
    void merge(
            PartitionedGroupRows partitionedRows,
            int partition,
            MergeContext mergeContext,
            @Nullable ArenaAllocator heap) {
        // A sequential prefetch is faster if the table fits in the cache and most of its cache lines will be accessed.
        boolean prefetchEntireTable = cold
                && keyLayout.shape().stringCount() == 0
                && getRowBytes() <= CACHE_RESIDENT_BYTES
                && 64 * partitionedRows.countRows(partition) > getRowBytes();
        if (prefetchEntireTable) {
            Memory.touch(getRowsAddress(), (int) getRowBytes());
            Memory.touch(getSlotsAddress(), 4 * slotMask);
        }
        partitionedRows.drainPartition(
                partition,
                (pageAddress, count) -> merge(pageAddress, count, cold && !prefetchEntireTable, mergeContext, heap));
    }

    private void merge(
            long sourceAddress, int count, boolean prefetch, MergeContext mergeContext, @Nullable ArenaAllocator heap) {
        for (int processedCount = 0; processedCount < count; processedCount += MERGE_BATCH_ROW_COUNT) {
            mergeContext.stateArena.getAllocator().checkCancelled();
            int batchRowCount = Math.min(MERGE_BATCH_ROW_COUNT, count - processedCount);
            long sourceRowsAddress = sourceAddress + (long) processedCount * rowLayout.getStride();
            reserve(batchRowCount);
            if (prefetch) {
                kernels.prefetch(
                        this, sourceRowsAddress, rowLayout.getStride(), batchRowCount, mergeContext.targetsAddress);
            }
            int previousGroupCount = groupCount;
            groupCount = kernels.mergeRows(
                    this,
                    sourceRowsAddress,
                    batchRowCount,
                    mergeContext.targetsAddress,
                    mergeContext.sourcesAddress,
                    heap);
            rowLayout.merge(
                    getRowsAddress(),
                    mergeContext.targetsAddress,
                    sourceRowsAddress,
                    mergeContext.sourcesAddress,
                    batchRowCount - (groupCount - previousGroupCount),
                    mergeContext.stateArena);
        }
    }

    /** Returns the address of the group at the zero-based insertion {@code index}. */
    long getRowAddress(int index) {
        return getRowsAddress() + (index + 1L) * rowLayout.getStride();
    }

    /** The keys and results of some groups. */
    Batch readGroups(int from, int count, long ordinal, ArenaAllocator arena) {
        List<Column> columns = keyLayout.decode(getRowAddress(from), rowLayout.getStride(), count, arena);
        columns.addAll(rowLayout.finish(getRowAddress(from), count, arena));
        return new Batch(count, columns, ordinal);
    }

    void clear() {
        groupCount = 0;
        probeCount = 0;
        closeTagCache();
        Memory.fill(getSlotsAddress(), 4 * (slotMask + 1L), 0);
    }

    /**
     * Keeps the load factor at most 1/2, and lower while the slots fit in the cache so that first probes hit. Cold
     * tables omit the extra capacity to save memory.
     */
    private void reserve(int additionalCount) {
        int requiredCount = Columns.checkRowCount(2L * (groupCount + additionalCount)) / 2;
        rowBuffer = rowBuffer.ensureCapacity(
                (requiredCount + 1L) * rowLayout.getStride(),
                (groupCount + 1L) * rowLayout.getStride(),
                cold ? 1.25 : 2);
        long slotsPerGroup = !cold && requiredCount < 1 << 16 ? 4 : 2;
        if (!directMapped && slotsPerGroup * requiredCount > slotMask) {
            slotMask = (int) Math.min(Integer.MAX_VALUE, 2 * slotsPerGroup * Integer.highestOneBit(requiredCount) - 1);
            slotBuffer = slotBuffer.ensureCapacity(4 * (slotMask + 1L), 0);
            Memory.fill(getSlotsAddress(), 4 * (slotMask + 1L), 0);
            for (int start = 1; start <= groupCount; start += Batch.DEFAULT_ROW_COUNT) {
                allocator.checkCancelled();
                kernels.rebuildSlots(this, start, Math.min(groupCount + 1, start + Batch.DEFAULT_ROW_COUNT));
            }
        }
    }

    @Override
    public void close() {
        slotBuffer.close();
        rowBuffer.close();
        closeTagCache();
    }

    private void closeTagCache() {
        if (tagCache != null) {
            tagCache.close();
            tagCache = null;
        }
    }
}
