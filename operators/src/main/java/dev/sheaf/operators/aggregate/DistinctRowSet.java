package dev.sheaf.operators.aggregate;

import dev.sheaf.columnar.Batch;
import dev.sheaf.columnar.Column;
import dev.sheaf.columnar.SelectionVectors;
import dev.sheaf.columnar.SortKeyEncoder;
import dev.sheaf.columnar.memory.Allocator;
import dev.sheaf.columnar.memory.ArenaAllocator;
import dev.sheaf.columnar.memory.Memory;
import dev.sheaf.columnar.type.Type;
import java.util.ArrayList;
import java.util.List;

/** A set of rows, for one thread. */
public final class DistinctRowSet {
    private final List<Type> types;
    private final AggregateHashTable table;
    private final ArenaAllocator stringArena;
    private final ArenaAllocator scratch;

    public DistinctRowSet(List<Type> types, Allocator allocator) {
        this.types = types;
        table = AggregateHashTable.ofKeys(
                types.stream()
                        .map(type -> SortKeyEncoder.getKeyType(type).layout())
                        .toList(),
                allocator);
        stringArena = allocator.region();
        scratch = allocator.region();
    }

    /**
     * Adds the rows of {@code batch}, and returns a copy of the first occurrence of each new row. Relies on group IDs
     * being assigned in insertion order.
     */
    public Batch addAndSelectNew(Batch batch, ArenaAllocator arena) {
        long newRowsAddress = SelectionVectors.allocate(batch.rowCount(), arena);
        int newRowCount = 0;
        for (int start = 0; start < batch.rowCount(); start += Batch.DEFAULT_ROW_COUNT) {
            scratch.getAllocator().checkCancelled();
            scratch.reset();
            Batch slice = batch.slice(start, Math.min(Batch.DEFAULT_ROW_COUNT, batch.rowCount() - start), scratch);
            List<Column> keys = new ArrayList<>();
            types.forEach(type -> keys.add(
                    SortKeyEncoder.toKeyColumn(type, slice.getColumn(keys.size()), slice.rowCount(), scratch)));
            int maxGroupId = table.size();
            long groupsAddress = table.findOrAddGroups(keys, slice.rowCount(), stringArena, scratch);
            for (int row = 0; row < slice.rowCount(); row++) {
                if (Memory.getInt(groupsAddress, row) > maxGroupId) {
                    maxGroupId = Memory.getInt(groupsAddress, row);
                    Memory.setInt(newRowsAddress, newRowCount++, start + row);
                }
            }
        }
        return batch.select(newRowsAddress, newRowCount, arena).copy(arena);
    }
}
