package dev.sheaf.operators.aggregate;

import dev.sheaf.columnar.Batch;
import dev.sheaf.columnar.Column;
import dev.sheaf.columnar.DictionaryIndexCombiner;
import dev.sheaf.columnar.Gather;
import dev.sheaf.columnar.SelectionVectors;
import dev.sheaf.columnar.memory.Allocator;
import dev.sheaf.columnar.memory.ArenaAllocator;
import dev.sheaf.columnar.memory.Buffer;
import dev.sheaf.columnar.memory.Memory;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Caches the group ID of each combination of dictionary indexes while the keys' dictionaries are unchanged. Only the
 * first row of each combination is packed, hashed and compared, regardless of key types and lengths.
 */
final class DictionaryGroupCache {
    private static final int MAX_REMAPPED_ENTRY_COUNT = 1 << 15;

    private final int maxCombinationCount;
    private final Allocator allocator;
    private final ArenaAllocator remapArena;
    private Buffer groupsByCombination;
    private @Nullable DictionaryIndexCombiner currentCombiner;
    private long inputRowCount;
    private int combinationCount;
    private boolean invalidated;

    /** @param maxCombinationCount the maximum number of combinations for which caching is profitable */
    DictionaryGroupCache(int maxCombinationCount, Allocator allocator) {
        this.maxCombinationCount = maxCombinationCount;
        this.allocator = allocator;
        remapArena = allocator.region();
        groupsByCombination = allocator.allocate(0);
    }

    /** Invalidates all entries. Call it after clearing the table. */
    void clear() {
        invalidated = true;
    }

    /** Returns the maximum group count for the last batch's dictionaries, or 0 if that batch bypassed the cache. */
    int getCombinationCount() {
        return combinationCount;
    }

    /** Like {@link AggregateHashTable#findOrAddGroups}. If the table has no states, keys are only added, and the result is unspecified. */
    long findOrAddGroups(
            AggregateHashTable table, List<Column> keys, int rowCount, ArenaAllocator heap, ArenaAllocator scratch) {
        long combinedIndicesAddress = combineIndices(keys, rowCount, scratch);
        if (combinedIndicesAddress == 0) {
            return table.findOrAddGroups(keys, rowCount, heap, scratch);
        }
        long cacheAddress = groupsByCombination.getAddress();
        long groupsAddress = SelectionVectors.allocate(rowCount, scratch);
        Gather.gatherValues(4, cacheAddress, combinedIndicesAddress, groupsAddress, rowCount);
        long missesAddress = SelectionVectors.allocate(rowCount, scratch);
        int missCount = AggregateHashTable.selectUnresolvedRows(groupsAddress, rowCount, missesAddress, scratch);
        if (missCount == 0) {
            return groupsAddress;
        }
        long firstRowsAddress = SelectionVectors.allocate(missCount, scratch);
        int count = selectFirstMisses(cacheAddress, combinedIndicesAddress, missesAddress, missCount, firstRowsAddress);
        long newGroupsAddress = table.findOrAddGroups(
                new Batch(rowCount, keys, 0)
                        .select(firstRowsAddress, count, scratch)
                        .columns(),
                count,
                heap,
                scratch);
        if (!table.hasStates()) {
            return groupsAddress;
        }
        storeGroups(cacheAddress, combinedIndicesAddress, firstRowsAddress, newGroupsAddress, count);
        if (missCount > rowCount / 4) {
            Gather.gatherValues(4, cacheAddress, combinedIndicesAddress, groupsAddress, rowCount);
        } else {
            loadGroups(cacheAddress, combinedIndicesAddress, missesAddress, missCount, groupsAddress);
        }
        return groupsAddress;
    }

    private static void storeGroups(
            long cacheAddress, long combinedIndicesAddress, long rowsAddress, long groupsAddress, int count) {
        for (int i = 0; i < count; i++) {
            Memory.setInt(
                    cacheAddress,
                    Memory.getInt(combinedIndicesAddress, Memory.getInt(rowsAddress, i)),
                    Memory.getInt(groupsAddress, i));
        }
    }

    private static void loadGroups(
            long cacheAddress, long combinedIndicesAddress, long rowsAddress, int count, long groupsAddress) {
        for (int i = 0; i < count; i++) {
            int row = Memory.getInt(rowsAddress, i);
            Memory.setInt(groupsAddress, row, Memory.getInt(cacheAddress, Memory.getInt(combinedIndicesAddress, row)));
        }
    }

    /** Returns the address of one combined index per row, or 0 if the keys are not cacheable. */
    private long combineIndices(List<Column> keys, int rowCount, ArenaAllocator scratch) {
        combinationCount = 0;
        DictionaryIndexCombiner combiner = DictionaryIndexCombiner.of(keys, currentCombiner);
        if (combiner == null) {
            return 0;
        }
        if (!combiner.equals(currentCombiner)) {
            currentCombiner = combiner;
            invalidated = true;
            inputRowCount = 0;
            remapArena.reset();
        }
        inputRowCount += rowCount;
        for (DictionaryIndexCombiner.MixedRadixDigit digit : combiner.getDigits()) {
            if (combiner.getCombinationCount() > maxCombinationCount
                    && combiner.getDigits().size() > 1
                    && !digit.isRemapped()
                    && digit.getRadix() <= Math.min(MAX_REMAPPED_ENTRY_COUNT, inputRowCount / 2)) {
                deduplicateEntries(digit);
            }
        }
        if (combiner.getCombinationCount() > maxCombinationCount) {
            return 0;
        }
        combinationCount = (int) combiner.getCombinationCount();
        if (invalidated) {
            invalidated = false;
            groupsByCombination = groupsByCombination.ensureCapacity(4L * combinationCount, 0);
            Memory.fill(groupsByCombination.getAddress(), 4L * combinationCount, 0);
        }
        return combiner.combineIndices(keys, rowCount, scratch);
    }

    /**
     * Join output dictionaries contain duplicates (such as the year of a date dimension), so there may be far fewer
     * distinct values than entries.
     */
    private void deduplicateEntries(DictionaryIndexCombiner.MixedRadixDigit digit) {
        try (Allocator temporaryAllocator = allocator.child(allocator.owner())) {
            AggregateHashTable distinctEntries = AggregateHashTable.ofKeys(
                    digit.getEntries().stream().map(Column::layout).toList(), temporaryAllocator);
            long groupsAddress = distinctEntries.findOrAddGroups(
                    digit.getEntries(), digit.getRadix(), temporaryAllocator.region(), temporaryAllocator.region());
            digit.remap(
                    SelectionVectors.addOffset(groupsAddress, digit.getRadix(), -1, remapArena),
                    distinctEntries.size());
        }
    }

    /** Selects the first missed row of each combination. */
    private static int selectFirstMisses(
            long cacheAddress, long combinedIndicesAddress, long missesAddress, int missCount, long firstRowsAddress) {
        int count = 0;
        for (int m = 0; m < missCount; m++) {
            int i = Memory.getInt(missesAddress, m);
            int combination = Memory.getInt(combinedIndicesAddress, i);
            int group = Memory.getInt(cacheAddress, combination);
            int isNew = (group - 1) >>> 31;
            Memory.setInt(cacheAddress, combination, group | isNew);
            Memory.setInt(firstRowsAddress, count, i);
            count += isNew;
        }
        return count;
    }
}
