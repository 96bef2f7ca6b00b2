package dev.sheaf.operators.project;

import dev.sheaf.columnar.Batch;
import dev.sheaf.columnar.memory.Allocator;
import dev.sheaf.columnar.memory.ArenaAllocator;
import dev.sheaf.expression.Expr;
import dev.sheaf.expression.Symbol;
import dev.sheaf.expression.eval.ExpressionExecutor;
import dev.sheaf.operators.Operator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Outputs each input batch once per expression list. Multiple lists produce the rows of grouping sets. */
public final class ProjectOperator implements Operator {
    private final Operator input;
    private final List<ExpressionExecutor> projections;
    private final ArenaAllocator arena;
    private @Nullable Batch batch;
    private int projectionIndex;

    public ProjectOperator(
            Operator input, List<List<Expr>> expressionLists, List<Symbol> inputSymbols, Allocator allocator) {
        this.input = input;
        this.projections = expressionLists.stream()
                .map(expressions -> new ExpressionExecutor(expressions, inputSymbols, allocator))
                .toList();
        this.arena = allocator.region();
    }

    @Override
    public @Nullable Batch next() {
        if (batch == null || projectionIndex == projections.size()) {
            batch = input.next();
            projectionIndex = 0;
        }
        arena.reset();
        return batch == null
                ? null
                : batch.withColumns(projections.get(projectionIndex++).evaluate(batch, arena));
    }

    @Override
    public void close() {
        input.close();
    }
}
