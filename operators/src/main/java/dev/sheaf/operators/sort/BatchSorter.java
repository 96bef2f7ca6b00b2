package dev.sheaf.operators.sort;

import dev.sheaf.columnar.Batch;
import dev.sheaf.columnar.memory.Allocator;
import dev.sheaf.columnar.sort.SortColumn;
import dev.sheaf.columnar.sort.SortPermutation;
import dev.sheaf.expression.Symbol;
import dev.sheaf.operators.ExecutionContext;
import java.util.List;

/** Sorts a materialized batch by {@link SortKey}s, with the query's threads and {@link SortStrategy}. */
public final class BatchSorter {
    private BatchSorter() {}

    /** Returns the address of the 32-bit row indexes, in sort order. */
    public static long sortRows(
            Batch batch, List<Symbol> inputSymbols, List<SortKey> keys, ExecutionContext context, Allocator allocator) {
        return sort(batch, inputSymbols, keys, SortPermutation.NO_BOUNDARIES, context, allocator)
                .getRowsAddress();
    }

    /** @param partitionKeyCount the number of leading keys that define a partition */
    public static SortPermutation sort(
            Batch batch,
            List<Symbol> inputSymbols,
            List<SortKey> keys,
            int partitionKeyCount,
            ExecutionContext context,
            Allocator allocator) {
        List<SortColumn> columns = keys.stream()
                .map(key -> new SortColumn(
                        key.symbol().type(),
                        batch.getColumn(inputSymbols.indexOf(key.symbol())).base(),
                        key.descending(),
                        key.nullsFirst()))
                .toList();
        return new SortPermutation(
                columns,
                batch.rowCount(),
                partitionKeyCount,
                context.getStrategies().get(SortStrategy.class),
                context,
                allocator);
    }
}
