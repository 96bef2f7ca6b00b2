package dev.sheaf.operators.join;

import dev.sheaf.columnar.Batch;
import dev.sheaf.columnar.Column;
import dev.sheaf.columnar.Columns;
import dev.sheaf.columnar.Dictionary;
import dev.sheaf.columnar.Gather;
import dev.sheaf.columnar.SelectionVectors;
import dev.sheaf.columnar.memory.Allocator;
import dev.sheaf.columnar.memory.ArenaAllocator;
import dev.sheaf.columnar.memory.Memory;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One worker's lookups in a {@link JoinHashTable}. For a dictionary-encoded key, each dictionary entry is looked up
 * once.
 */
final class DictionaryAwareProbe {
    /** A dictionary's entries are looked up once its size is at most this multiple of the rows probed with it. */
    private static final int ENTRIES_PER_ROW = 3;

    private final JoinHashTable table;
    private final ArenaAllocator arena;
    private @Nullable Dictionary dictionary;
    private long inputRowCount;

    /** For each entry, its rank or -1; or 0 until they have been looked up. */
    private long entryRanksAddress;

    DictionaryAwareProbe(JoinHashTable table, Allocator allocator) {
        this.table = table;
        arena = allocator.region();
    }

    /** @param needsValidity whether the result must include the keys' validity bitmap */
    JoinHashTable.ProbeMatches lookUp(List<Column> keys, int rowCount, boolean needsValidity, ArenaAllocator scratch) {
        if (keys.size() != 1
                || !(keys.getFirst() instanceof Column.DictionaryEncoded encodedColumn)
                || !encodedColumn.dictionary().isShared()) {
            return table.lookUp(keys, rowCount, scratch);
        }
        if (encodedColumn.dictionary() != dictionary) {
            dictionary = encodedColumn.dictionary();
            inputRowCount = 0;
            entryRanksAddress = 0;
        }
        inputRowCount += rowCount;
        if (entryRanksAddress == 0 && dictionary.size() <= ENTRIES_PER_ROW * inputRowCount) {
            lookUpEntries(dictionary);
        }
        if (entryRanksAddress == 0) {
            return table.lookUp(keys, rowCount, scratch);
        }
        long ranksAddress = SelectionVectors.allocate(rowCount, scratch);
        long hitsAddress = SelectionVectors.allocate(rowCount, scratch);
        Gather.gatherValues(4, entryRanksAddress, encodedColumn.codesAddress(), ranksAddress, rowCount);
        return new JoinHashTable.ProbeMatches(
                hitsAddress,
                ranksAddress,
                KeyIndex.compact(ranksAddress, rowCount, hitsAddress),
                needsValidity ? Columns.getValidity(encodedColumn, rowCount, scratch) : 0);
    }

    private void lookUpEntries(Dictionary entries) {
        arena.reset();
        entryRanksAddress = SelectionVectors.allocate(entries.size(), arena);
        Memory.fill(entryRanksAddress, 4L * entries.size(), -1);
        try (ArenaAllocator scratch = arena.getAllocator().region()) {
            for (int from = 0; from < entries.size(); from += Batch.DEFAULT_ROW_COUNT) {
                scratch.reset();
                int count = Math.min(Batch.DEFAULT_ROW_COUNT, entries.size() - from);
                JoinHashTable.ProbeMatches matches = table.lookUp(
                        List.of(Columns.slice(entries.getEntries(), from, count, scratch)), count, scratch);
                for (int h = 0; h < matches.count(); h++) {
                    Memory.setInt(
                            entryRanksAddress,
                            from + Memory.getInt(matches.rowsAddress(), h),
                            Memory.getInt(matches.ranksAddress(), h));
                }
            }
        }
    }
}
