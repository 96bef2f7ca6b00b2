package dev.sheaf.planner.execution;

import dev.sheaf.columnar.Batch;
import dev.sheaf.columnar.Column;
import dev.sheaf.columnar.Columns;
import dev.sheaf.columnar.memory.Allocator;
import dev.sheaf.columnar.memory.ArenaAllocator;
import dev.sheaf.columnar.type.Type;
import dev.sheaf.expression.Comparison;
import dev.sheaf.expression.Expr;
import dev.sheaf.expression.Exprs;
import dev.sheaf.expression.Symbol;
import dev.sheaf.operators.Pipeline;
import dev.sheaf.operators.Source;
import dev.sheaf.operators.sort.SortKey;
import dev.sheaf.operators.window.WindowCall;
import dev.sheaf.operators.window.WindowFrame;
import dev.sheaf.planner.plan.LogicalPlan;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Runs the plan of {@code POSITIONAL JOIN}, a full join on the rows' numbers that is sorted by them, without hashing or
 * sorting: both inputs are collected in order, and read side by side.
 */
record PositionalJoinExecutor(PlanExecutor executor) {
    /** Returns null if the plan has another shape, or if a row number is used for anything but the join and the sort. */
    @Nullable
    PhysicalOperation tryBuild(
            LogicalPlan.Sort sort, LogicalPlan.Project project, LogicalPlan.Join join, Set<Symbol> requiredSymbols) {
        if (!(join.left() instanceof LogicalPlan.Window left && findRowNumber(left) instanceof Symbol leftNumber)
                || !(join.right() instanceof LogicalPlan.Window right
                        && findRowNumber(right) instanceof Symbol rightNumber)) {
            return null;
        }
        List<LogicalPlan.Assignment<Expr>> retained = project.assignments().stream()
                .filter(assignment -> requiredSymbols.contains(assignment.symbol()))
                .toList();
        Set<Symbol> inputSymbols = Exprs.getSymbols(LogicalPlan.Assignment.getValues(retained));
        SortKey key = sort.keys().getFirst();
        if (!join.getPredicates().equals(List.of(new Expr.Compare(Comparison.EQUAL, leftNumber, rightNumber)))
                || key.descending()
                || !(isPosition(project, key.symbol(), leftNumber, rightNumber)
                        || isPosition(project, key.symbol(), rightNumber, leftNumber))
                || inputSymbols.contains(leftNumber)
                || inputSymbols.contains(rightNumber)) {
            return null;
        }
        return buildZip(join, List.of(left.input(), right.input()), inputSymbols)
                .project(retained, executor.allocator());
    }

    /** The result of {@code row_number() OVER ()}, if that is the only call of {@code window}. */
    private static @Nullable Symbol findRowNumber(LogicalPlan.Window window) {
        return window.partition().isEmpty()
                        && window.order().isEmpty()
                        && window.calls().size() == 1
                        && window.calls().getFirst().value() instanceof WindowCall.Positional call
                        && call.function() == WindowCall.PositionalFunction.ROW_NUMBER
                        && call.arguments().isEmpty()
                        && call.frame().equals(WindowFrame.DEFAULT)
                ? window.calls().getFirst().symbol()
                : null;
    }

    private static boolean isPosition(LogicalPlan.Project project, Symbol symbol, Symbol first, Symbol second) {
        return project.assignments()
                .contains(new LogicalPlan.Assignment<Expr>(symbol, new Expr.Coalesce(List.of(first, second))));
    }

    private PhysicalOperation buildZip(LogicalPlan.Join join, List<LogicalPlan> inputs, Set<Symbol> requiredSymbols) {
        Allocator allocator = executor.createSpillingAllocator(join, "positional join");
        List<Symbol> layout = new ArrayList<>();
        List<PipelineNode<Batch>> sides = new ArrayList<>();
        for (LogicalPlan plan : inputs) {
            PhysicalOperation input =
                    executor.buildWithColumns(plan, PlanExecutor.getRequiredColumns(plan, requiredSymbols), List.of());
            layout.addAll(input.layout());
            sides.add(executor.addNode(
                    input.pipeline().dependencies(),
                    () -> executor.createRunner().collect(join, input, allocator)));
        }
        executor.profiler().setStrategy(join, "positional");
        PendingPipeline pipeline = new PendingPipeline(
                () -> {
                    List<Batch> batches =
                            sides.stream().map(PipelineNode::getResult).toList();
                    int rowCount = Math.max(
                            batches.getFirst().rowCount(), batches.getLast().rowCount());
                    return Pipeline.of(
                            Source.ofRows(
                                    rowCount,
                                    executor.context(),
                                    allocator,
                                    () -> (from, count, arena) -> readRows(batches, layout, from, count, arena)),
                            allocator);
                },
                List.copyOf(sides));
        return new PhysicalOperation(pipeline, layout, Map.of());
    }

    /** Reads {@code count} rows of each side. Rows past the end of a side are null. */
    private static Batch readRows(List<Batch> sides, List<Symbol> layout, int from, int count, ArenaAllocator arena) {
        List<Column> columns = new ArrayList<>();
        for (Batch side : sides) {
            int presentCount = Math.clamp(side.rowCount() - from, 0, count);
            int missingCount = count - presentCount;
            for (Column column : side.slice(presentCount == 0 ? 0 : from, presentCount, arena)
                    .columns()) {
                Type type = layout.get(columns.size()).type();
                columns.add(
                        missingCount == 0
                                ? column
                                : Columns.concat(
                                        List.of(
                                                Columns.flatten(column, presentCount, arena),
                                                Columns.createNulls(type, missingCount, arena)),
                                        new int[] {presentCount, missingCount},
                                        arena));
            }
        }
        return new Batch(count, columns, 0);
    }
}
