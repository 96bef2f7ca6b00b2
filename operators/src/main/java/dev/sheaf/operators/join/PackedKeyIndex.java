package dev.sheaf.operators.join;

import dev.sheaf.columnar.Batch;
import dev.sheaf.columnar.Bitmaps;
import dev.sheaf.columnar.Column;
import dev.sheaf.columnar.Hashes;
import dev.sheaf.columnar.IntegerRange;
import dev.sheaf.columnar.SelectionVectors;
import dev.sheaf.columnar.jit.NoInline;
import dev.sheaf.columnar.jit.SimdSupport;
import dev.sheaf.columnar.memory.Allocator;
import dev.sheaf.columnar.memory.ArenaAllocator;
import dev.sheaf.columnar.memory.Memory;
import dev.sheaf.columnar.simd.SimdProbes;
import dev.sheaf.columnar.type.PhysicalType;
import dev.sheaf.operators.ExecutionContext;
import dev.sheaf.operators.key.KeyField;
import dev.sheaf.operators.key.KeyLayout;
import java.util.List;

/**
 * An open-addressing table for one sparse integer key, whose slots hold the keys, so that a probe reads one cache line. From
 * the most significant bit, a slot has an overflow flag, one plus the index of the first row inserted with its key, and the
 * key's offset from the minimum. That row index is the key's rank. The flag says that a key which hashes to the slot is in a
 * later one; without it, the first slot decides the probe.
 *
 * <p>An empty slot is zero, and so has the offset of the minimum. It never matches, as the minimum's first slot is occupied.
 */
final class PackedKeyIndex implements KeyIndex {
    private static final long OVERFLOW_FLAG = Long.MIN_VALUE;

    /** Widens each key to a word. */
    private final KeyLayout keyLayout;

    private final int rowCount;
    private final long minWord;
    private final int keyBits;
    private final long keyMask;
    private final int slotMask;
    private final int hashShift;
    private final long slotsAddress;
    private final long rankOfRowsAddress;

    /** @param range the exact range of the keys that are not null */
    PackedKeyIndex(
            Column.Flat column, int rowCount, IntegerRange range, ExecutionContext context, Allocator allocator) {
        this.rowCount = rowCount;
        IntegerRange layoutRange =
                column.layout() == PhysicalType.I32 ? new IntegerRange(Integer.MIN_VALUE, Integer.MAX_VALUE) : null;
        keyLayout = new KeyLayout(List.of(new KeyField(column.layout(), false, layoutRange)));
        minWord = range.min() - (layoutRange == null ? 0 : layoutRange.min());
        keyBits = computeKeyBits(rowCount);
        keyMask = (1L << keyBits) - 1;
        slotMask = HashKeyIndex.computeSlotMask(rowCount);
        hashShift = Integer.numberOfLeadingZeros(slotMask);
        slotsAddress = HashKeyIndex.allocateSlots(slotMask, context, allocator);
        rankOfRowsAddress = HashKeyIndex.insertAll(
                new Batch(rowCount, List.of(column.withValidity(0)), 0),
                (batch, firstRow, ranksAddress, scratch) ->
                        insert(batch, firstRow, column.validityAddress(), ranksAddress, scratch),
                context,
                allocator);
    }

    static boolean isApplicable(PhysicalType layout, IntegerRange range, int rowCount) {
        return (layout == PhysicalType.I32 || layout == PhysicalType.I64)
                && !range.isEmpty()
                && range.getBitWidth() <= computeKeyBits(rowCount);
    }

    private static int computeKeyBits(int rowCount) {
        return Long.numberOfLeadingZeros(rowCount) - 1;
    }

    private int getRank(long entry) {
        return (int) ((entry & ~OVERFLOW_FLAG) >>> keyBits) - 1;
    }

    private long loadFirstSlots(long wordsAddress, int count, ArenaAllocator scratch) {
        long entriesAddress = scratch.allocate(8L * count);
        Hashes.loadSlots(wordsAddress, count, hashShift, slotsAddress, entriesAddress, scratch);
        return entriesAddress;
    }

    private boolean insert(Batch batch, int firstRow, long validityAddress, long ranksAddress, ArenaAllocator scratch) {
        long wordsAddress = keyLayout.encode(batch.columns(), batch.rowCount(), scratch);
        // An atomic operation stalls on its cache miss, so ordinary loads prefetch the lines with overlapping misses.
        var _ = loadFirstSlots(wordsAddress, batch.rowCount(), scratch);
        return insertWords(wordsAddress, firstRow, batch.rowCount(), validityAddress, ranksAddress);
    }

    @NoInline
    private boolean insertWords(long wordsAddress, int firstRow, int count, long validityAddress, long ranksAddress) {
        boolean hasDuplicates = false;
        for (int row = firstRow; row < firstRow + count; row++) {
            int rank = Bitmaps.isValid(validityAddress, row)
                    ? insertWord(Memory.getLong(wordsAddress, row - firstRow), row)
                    : -1;
            Memory.setInt(ranksAddress, row, rank);
            hasDuplicates |= rank >= 0 && rank != row;
        }
        return hasDuplicates;
    }

    private int insertWord(long word, int row) {
        long offset = word - minWord;
        int firstSlot = Hashes.mixToInt(word) >>> hashShift;
        for (int slot = firstSlot; ; slot = (slot + 1) & slotMask) {
            long entry = Memory.getLong(slotsAddress, slot);
            if (entry == 0 && (entry = Memory.setLongIfZero(slotsAddress, slot, (row + 1L) << keyBits | offset)) == 0) {
                return row;
            }
            if ((entry & keyMask) == offset) {
                return getRank(entry);
            }
            if (slot == firstSlot && entry > 0) {
                // Nothing else changes an occupied slot, so threads that race here store the same value.
                Memory.setLong(slotsAddress, slot, entry | OVERFLOW_FLAG);
            }
        }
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
    public int lookUp(List<Column.Flat> keys, int count, long hitsAddress, long ranksAddress, ArenaAllocator scratch) {
        long wordsAddress = keyLayout.encode(List.copyOf(keys), count, scratch);
        long entriesAddress = loadFirstSlots(wordsAddress, count, scratch);
        long matchesAddress = Bitmaps.allocate(count, scratch);
        long displacedAddress = Bitmaps.allocate(count, scratch);
        int simdCount = SimdSupport.shouldVectorize(count)
                ? SimdProbes.markPackedMatches(
                        entriesAddress, wordsAddress, count, keyMask, minWord, matchesAddress, displacedAddress)
                : 0;
        markMatches(entriesAddress, wordsAddress, simdCount, count, matchesAddress, displacedAddress);
        int pendingCount = SelectionVectors.fromBitmap(displacedAddress, count, hitsAddress);
        for (int distance = 1; pendingCount > 0; distance++) {
            pendingCount =
                    advanceProbes(wordsAddress, distance, hitsAddress, pendingCount, entriesAddress, matchesAddress);
        }
        int hitCount = SelectionVectors.fromBitmap(matchesAddress, count, hitsAddress);
        writeRanks(entriesAddress, hitsAddress, hitCount, ranksAddress);
        return hitCount;
    }

    /** Returns 1 if {@code entry} has the offset of {@code word}, else 0. */
    private static long testKey(long entry, long word, long keyMask, long minWord) {
        long difference = ((entry & keyMask) + minWord) ^ word;
        return ((difference - 1) & ~difference) >>> 63;
    }

    /** The scalar form of {@link SimdProbes#markPackedMatches}. {@code from} is a multiple of 64. */
    @NoInline
    private void markMatches(
            long entriesAddress, long wordsAddress, int from, int to, long matchesAddress, long displacedAddress) {
        long mask = keyMask;
        long min = minWord;
        for (int first = from; first < to; first += Long.SIZE) {
            long matchBits = 0;
            long flagBits = 0;
            for (int i = Math.min(to, first + Long.SIZE) - 1; i >= first; i--) {
                long entry = Memory.getLong(entriesAddress, i);
                matchBits = matchBits << 1 | testKey(entry, Memory.getLong(wordsAddress, i), mask, min);
                flagBits = flagBits << 1 | entry >>> 63;
            }
            Memory.setLong(matchesAddress, first >>> 6, matchBits);
            Memory.setLong(displacedAddress, first >>> 6, flagBits & ~matchBits);
        }
    }

    /** Tests the slot at {@code distance} from each pending row's first, without a branch, and retains the rows that need the next one. */
    @NoInline
    private int advanceProbes(
            long wordsAddress, int distance, long pendingAddress, int count, long entriesAddress, long matchesAddress) {
        int remainingCount = 0;
        for (int p = 0; p < count; p++) {
            int row = Memory.getInt(pendingAddress, p);
            long word = Memory.getLong(wordsAddress, row);
            long entry = Memory.getLong(slotsAddress, ((Hashes.mixToInt(word) >>> hashShift) + distance) & slotMask);
            long isMatch = testKey(entry, word, keyMask, minWord);
            Memory.setLong(entriesAddress, row, entry);
            Memory.setLong(matchesAddress, row >>> 6, Memory.getLong(matchesAddress, row >>> 6) | isMatch << row);
            Memory.setInt(pendingAddress, remainingCount, row);
            remainingCount += (int) ((entry | -entry) >>> 63 & ~isMatch);
        }
        return remainingCount;
    }

    @NoInline
    private void writeRanks(long entriesAddress, long hitsAddress, int count, long ranksAddress) {
        for (int h = 0; h < count; h++) {
            Memory.setInt(ranksAddress, h, getRank(Memory.getLong(entriesAddress, Memory.getInt(hitsAddress, h))));
        }
    }
}
