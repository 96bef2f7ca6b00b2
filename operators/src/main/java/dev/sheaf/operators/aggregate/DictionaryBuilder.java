package dev.sheaf.operators.aggregate;

import dev.sheaf.columnar.Column;
import dev.sheaf.columnar.memory.Allocator;
import dev.sheaf.columnar.memory.ArenaAllocator;
import dev.sheaf.columnar.memory.Memory;
import dev.sheaf.operators.key.KeyField;
import dev.sheaf.operators.key.KeyLayout;
import java.util.List;

/** Assigns dictionary indexes, from 0 in insertion order, to the distinct values of a column. Not thread-safe. */
public final class DictionaryBuilder {

    private final AggregateHashTable table;
    private final ArenaAllocator stringArena;
    private final ArenaAllocator scratch;

    public DictionaryBuilder(KeyField field, Allocator allocator) {
        KeyLayout keyLayout = new KeyLayout(List.of(field));
        table = AggregateHashTable.ofKeys(keyLayout, keyLayout.bytes(), allocator);
        stringArena = allocator.region();
        scratch = allocator.region();
    }

    /** Writes the 32-bit dictionary index of each value. */
    public void add(Column values, int count, long indicesAddress) {
        scratch.reset();
        long groupsAddress = table.findOrAddGroups(List.of(values), count, stringArena, scratch);
        for (int i = 0; i < count; i++) {
            Memory.setInt(indicesAddress, i, Memory.getInt(groupsAddress, i) - 1);
        }
    }

    public int size() {
        return table.size();
    }

    /** Returns the distinct values in index order. */
    public Column.Flat buildValues(ArenaAllocator arena) {
        return table.readGroups(0, table.size(), 0, arena).getColumn(0).base();
    }
}
