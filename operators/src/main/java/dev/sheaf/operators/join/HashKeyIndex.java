package dev.sheaf.operators.join;

import dev.sheaf.columnar.Batch;
import dev.sheaf.columnar.Bitmaps;
import dev.sheaf.columnar.Column;
import dev.sheaf.columnar.Gather;
import dev.sheaf.columnar.SelectionVectors;
import dev.sheaf.columnar.memory.Allocator;
import dev.sheaf.columnar.memory.ArenaAllocator;
import dev.sheaf.columnar.memory.Buffer;
import dev.sheaf.columnar.memory.Memory;
import dev.sheaf.columnar.type.Type;
import dev.sheaf.expression.kernel.ComparisonKernels;
import dev.sheaf.operators.ExecutionContext;
import dev.sheaf.operators.key.KeyLayout;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;

/**
 * An open-addressing table for keys of any type, built concurrently with compare-and-swap. A slot holds 32 bits of the
 * hash and one plus the index of the first row inserted with its key. That row index is the key's rank.
 */
final class HashKeyIndex implements KeyIndex {
    private final KeyLayout keyLayout;
    private final HashProbeKernels kernels;
    private final int rowCount;
    private final long keysAddress;
    private final long slotsAddress;
    private final int mask;
    private final long rankOfRowsAddress;

    /**
     * @param columns the key columns. Where a field is not nullable, they carry no validity.
     * @param validityAddress the rows to enter, or 0 for all
     */
    HashKeyIndex(
            KeyLayout keyLayout,
            List<Column> columns,
            long validityAddress,
            int rowCount,
            ExecutionContext context,
            Allocator allocator) {
        this.keyLayout = keyLayout;
        this.rowCount = rowCount;
        kernels = HashProbeKernels.SPECIALIZER.get(keyLayout.shape());
        keysAddress = allocator.allocate((long) rowCount * keyLayout.bytes()).getAddress();
        mask = computeSlotMask(rowCount);
        slotsAddress = allocateSlots(mask, context, allocator);
        rankOfRowsAddress = insertAll(
                new Batch(rowCount, columns, 0),
                (batch, firstRow, ranksAddress, scratch) ->
                        insert(batch, firstRow, validityAddress, ranksAddress, scratch),
                context,
                allocator);
    }

    static int computeSlotMask(int rowCount) {
        return (int)
                Math.min(Integer.MAX_VALUE, (rowCount < 1 << 15 ? 8L : 4L) * Integer.highestOneBit(rowCount | 1) - 1);
    }

    /** Returns the address of {@code slotMask + 1} empty 64-bit slots. */
    static long allocateSlots(int slotMask, ExecutionContext context, Allocator allocator) {
        long slotsAddress = allocator.allocate(8 * (slotMask + 1L)).getAddress();
        context.forEachRange(
                slotMask / 2 + 1, (_, from, to) -> Memory.fill(slotsAddress + 16L * from, 16L * (to - from), 0));
        return slotsAddress;
    }

    /** Is called concurrently for disjoint slices of the build side. */
    interface BatchInserter {
        /** Writes each row's rank at its index in the build side, and returns whether any key was a duplicate. */
        boolean insert(Batch batch, int firstRow, long ranksAddress, ArenaAllocator scratch);
    }

    /** Inserts {@code keys} on all threads. Returns the address of the rows' ranks, or 0 if no key was a duplicate. */
    static long insertAll(Batch keys, BatchInserter inserter, ExecutionContext context, Allocator allocator) {
        Buffer ranks = allocator.allocate(4L * keys.rowCount());
        AtomicBoolean hasDuplicates = new AtomicBoolean();
        context.forEachRange(keys.rowCount(), (_, from, to) -> {
            try (ArenaAllocator scratch = allocator.region()) {
                for (int start = from; start < to; start += Batch.DEFAULT_ROW_COUNT) {
                    scratch.reset();
                    Batch batch = keys.slice(start, Math.min(Batch.DEFAULT_ROW_COUNT, to - start), scratch);
                    if (inserter.insert(batch, start, ranks.getAddress(), scratch)) {
                        hasDuplicates.set(true);
                    }
                }
            }
        });
        if (hasDuplicates.get()) {
            return ranks.getAddress();
        }
        ranks.close();
        return 0;
    }

    /** Returns whether any key was a duplicate. */
    private boolean insert(Batch batch, int firstRow, long validityAddress, long ranksAddress, ArenaAllocator scratch) {
        long encodedKeysAddress = keysAddress + (long) firstRow * keyLayout.bytes();
        keyLayout.encode(batch.columns(), batch.rowCount(), encodedKeysAddress, keyLayout.bytes(), scratch);
        long hashesAddress = keyLayout.hash(encodedKeysAddress, keyLayout.bytes(), batch.rowCount(), scratch);
        // An atomic operation stalls on its cache miss, so ordinary loads prefetch the lines with overlapping misses.
        kernels.loadFirstSlots(this, hashesAddress, batch.rowCount(), scratch.allocate(8L * batch.rowCount()));
        return kernels.insert(this, hashesAddress, firstRow, batch.rowCount(), validityAddress, ranksAddress);
    }

    long getKeysAddress() {
        return keysAddress;
    }

    long getSlotsAddress() {
        return slotsAddress;
    }

    int getSlotMask() {
        return mask;
    }

    @Override
    public int ranks() {
        return rowCount;
    }

    @Override
    public boolean isUnique() {
        return rankOfRowsAddress == 0;
    }

    @Override
    public long rankOfRows() {
        return rankOfRowsAddress;
    }

    @Override
    public int lookUp(
            List<Column.Flat> columns, int count, long hitsAddress, long ranksAddress, ArenaAllocator scratch) {
        long probesAddress = keyLayout.encode(List.copyOf(columns), count, scratch);
        long hashesAddress = keyLayout.hash(probesAddress, keyLayout.bytes(), count, scratch);
        long entriesAddress = scratch.allocate(8L * count);
        kernels.loadFirstSlots(this, hashesAddress, count, entriesAddress);
        kernels.resolveCollisions(this, hashesAddress, count, entriesAddress, scratch);
        long occupiedBitmapAddress = Bitmaps.not(
                ComparisonKernels.compareEqual(Type.Primitive.BIGINT, entriesAddress, 0, count, scratch),
                count,
                scratch);
        int foundCount = SelectionVectors.fromBitmap(occupiedBitmapAddress, count, hitsAddress);
        kernels.rankHits(keysAddress, entriesAddress, hitsAddress, foundCount, ranksAddress);
        boolean hasMisses =
                kernels.verifyHits(this, probesAddress, hashesAddress, hitsAddress, foundCount, ranksAddress);
        return hasMisses ? removeMisses(hitsAddress, ranksAddress, foundCount, scratch) : foundCount;
    }

    private static int removeMisses(long hitsAddress, long ranksAddress, int count, ArenaAllocator scratch) {
        long positionsAddress = SelectionVectors.allocate(count, scratch);
        int selectedCount = KeyIndex.compact(ranksAddress, count, positionsAddress);
        Gather.gatherValues(4, hitsAddress, positionsAddress, hitsAddress, selectedCount);
        return selectedCount;
    }
}
