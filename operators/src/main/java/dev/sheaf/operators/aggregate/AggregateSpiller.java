package dev.sheaf.operators.aggregate;

import dev.sheaf.columnar.memory.Allocator;
import dev.sheaf.columnar.memory.ArenaAllocator;
import dev.sheaf.columnar.type.Type;
import dev.sheaf.expression.Symbol;
import dev.sheaf.operators.ExecutionContext;
import dev.sheaf.operators.MaterializingSink;
import dev.sheaf.operators.Sink;
import dev.sheaf.operators.key.KeyLayout;
import dev.sheaf.operators.spill.PartitionedSpiller;
import java.util.List;

/**
 * Spills the keys and arguments of rows that arrive after an aggregation exceeds its memory budget, partitioned like
 * the in-memory groups. States are never spilled, so aggregate functions need no serialization code.
 */
final class AggregateSpiller {
    private final PartitionedSpiller spiller;
    private final MaterializingSink sink;

    /** @param types of the columns that {@link AggregateUpdater} computes, the keys first */
    AggregateSpiller(
            List<Type> types, int keyCount, KeyLayout keyLayout, ExecutionContext context, Allocator allocator) {
        List<Symbol> symbols =
                types.stream().map(type -> Symbol.create("value", type)).toList();
        spiller = new PartitionedSpiller(symbols, symbols.subList(0, keyCount), keyLayout, context, allocator);
        sink = new MaterializingSink(types, context, allocator).forceSpilling(spiller);
    }

    Sink.LocalSink createLocalSink() {
        return sink.createLocalSink();
    }

    /**
     * Adds the spilled rows of {@code partition} to their groups, which then reference memory in {@code updater} and
     * {@code allocator}.
     */
    void replayPartition(int partition, AggregateHashTable table, AggregateUpdater updater, Allocator allocator) {
        ArenaAllocator stringArena = allocator.region();
        spiller.forEach(partition, allocator.region(), batch -> {
            long groupsAddress = table.findOrAddGroups(
                    updater.loadEvaluatedBatch(batch), batch.rowCount(), stringArena, updater.getScratchArena());
            updater.update(table.getRowsAddress(), groupsAddress);
        });
    }
}
