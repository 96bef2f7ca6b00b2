package dev.sheaf.operators.project;

import dev.sheaf.columnar.Batch;
import dev.sheaf.columnar.SelectionVectors;
import dev.sheaf.columnar.memory.Allocator;
import dev.sheaf.columnar.memory.ArenaAllocator;
import dev.sheaf.expression.Expr;
import dev.sheaf.expression.Exprs;
import dev.sheaf.expression.Symbol;
import dev.sheaf.expression.eval.FilterEvaluator;
import dev.sheaf.operators.Operator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Keeps the rows for which a predicate is true. It copies no value: its columns are selections of its input's. */
public final class FilterOperator implements Operator {
    private final Operator input;
    private final FilterEvaluator filterEvaluator;
    private final ArenaAllocator arena;

    public FilterOperator(Operator input, Expr predicate, List<Symbol> inputSymbols, Allocator allocator) {
        this.input = input;
        this.filterEvaluator = new FilterEvaluator(Exprs.extractConjuncts(predicate), inputSymbols, allocator);
        this.arena = allocator.region();
    }

    @Override
    public @Nullable Batch next() {
        for (Batch batch = input.next(); batch != null; batch = input.next()) {
            arena.reset();
            long selectionAddress = SelectionVectors.allocate(batch.rowCount(), arena);
            int count = filterEvaluator.select(batch, selectionAddress, arena);
            if (count > 0) {
                return count == batch.rowCount() ? batch : batch.select(selectionAddress, count, arena);
            }
        }
        return null;
    }

    @Override
    public void close() {
        input.close();
    }
}
