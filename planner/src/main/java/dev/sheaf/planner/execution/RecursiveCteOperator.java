package dev.sheaf.planner.execution;

import dev.sheaf.columnar.Batch;
import dev.sheaf.columnar.memory.Allocator;
import dev.sheaf.columnar.memory.ArenaAllocator;
import dev.sheaf.expression.Symbol;
import dev.sheaf.operators.Operator;
import dev.sheaf.operators.Pipeline;
import dev.sheaf.operators.aggregate.DistinctRowSet;
import dev.sheaf.planner.plan.LogicalPlan;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Executes a recursive query one iteration at a time, on demand. Each iteration reads the output of the previous one.
 */
final class RecursiveCteOperator implements Operator {
    private final PlanExecutor executor;
    private final LogicalPlan.Recursive node;
    private final Allocator allocator;
    private final ArenaAllocator arena;
    private final @Nullable DistinctRowSet distinctRows;
    private @Nullable Allocator iterationAllocator;
    private Batch workingTable = new Batch(0, List.of(), 0);
    private int position;
    private long iterationCount;

    RecursiveCteOperator(PlanExecutor executor, LogicalPlan.Recursive node, Allocator allocator) {
        this.executor = executor;
        this.node = node;
        this.allocator = allocator;
        arena = allocator.region();
        distinctRows = node.distinct() ? new DistinctRowSet(Symbol.getTypes(node.output()), allocator) : null;
    }

    @Override
    public @Nullable Batch next() {
        if (position == workingTable.rowCount() && (iterationAllocator == null || workingTable.rowCount() > 0)) {
            runIteration();
        }
        int rowCount =
                Math.min(workingTable.rowCount() - position, executor.context().getBatchRowCount());
        position += rowCount;
        arena.reset();
        return rowCount == 0 ? null : workingTable.slice(position - rowCount, rowCount, arena);
    }

    private void runIteration() {
        Allocator nextAllocator = allocator.child("recursive CTE");
        PlanExecutor iterationExecutor = executor.forIteration(++iterationCount)
                .withCteBuffer(
                        node.id(),
                        new PlanExecutor.CteBuffer(
                                PipelineNode.ofResult(new PlanExecutor.CteRows(workingTable, null)),
                                new PhysicalOperation(
                                        PendingPipeline.of(Pipeline.empty(nextAllocator)), node.output(), Map.of())),
                        nextAllocator);
        PhysicalOperation operation = iterationExecutor.execute(planner -> iterationAllocator == null
                ? planner.buildWithColumns(node.first(), node.firstColumns(), List.of())
                : planner.buildWithColumns(node.next(), node.nextColumns(), List.of()));
        workingTable = iterationExecutor.createRunner().collect(node, operation, nextAllocator);
        workingTable = distinctRows == null || workingTable.rowCount() == 0
                ? workingTable
                : distinctRows.addAndSelectNew(workingTable, nextAllocator.region());
        position = 0;
        Optional.ofNullable(iterationAllocator).ifPresent(Allocator::close);
        iterationAllocator = nextAllocator;
    }
}
