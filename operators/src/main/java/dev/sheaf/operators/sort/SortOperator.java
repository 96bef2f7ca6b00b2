package dev.sheaf.operators.sort;

import dev.sheaf.columnar.Batch;
import dev.sheaf.columnar.memory.Allocator;
import dev.sheaf.columnar.sort.SortPermutation;
import dev.sheaf.expression.Symbol;
import dev.sheaf.operators.ExecutionContext;
import dev.sheaf.operators.Source;
import java.util.List;

/** ORDER BY. Only keys and row numbers are moved; the other columns are read through the order afterwards. */
public final class SortOperator {
    /** The working memory of a {@link SortPermutation} per row. */
    public static final int WORKING_BYTES_PER_ROW = 21;

    private SortOperator() {}

    /** The rows, whose columns are flat, in order. */
    public static Source of(
            Batch batch, List<Symbol> inputSymbols, List<SortKey> keys, ExecutionContext context, Allocator allocator) {
        return ofPermutation(
                BatchSorter.sortRows(batch, inputSymbols, keys, context, allocator),
                batch.rowCount(),
                batch,
                context,
                allocator);
    }

    /** Returns the rows of {@code batch} at the first {@code rowCount} positions of a permutation. */
    static Source ofPermutation(
            long permutationAddress, int rowCount, Batch batch, ExecutionContext context, Allocator allocator) {
        return Source.ofRows(
                rowCount,
                context,
                allocator,
                () -> (from, count, arena) -> batch.select(permutationAddress + 4L * from, count, arena));
    }
}
