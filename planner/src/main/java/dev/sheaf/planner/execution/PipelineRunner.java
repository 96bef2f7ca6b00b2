package dev.sheaf.planner.execution;

import dev.sheaf.columnar.Batch;
import dev.sheaf.columnar.memory.Allocator;
import dev.sheaf.expression.Symbol;
import dev.sheaf.operators.ExecutionContext;
import dev.sheaf.operators.MaterializingSink;
import dev.sheaf.operators.Pipeline;
import dev.sheaf.operators.Sink;
import dev.sheaf.operators.SpillTarget;
import dev.sheaf.planner.plan.LogicalPlan;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Runs a pipeline whose dependencies are complete, and attributes the sink's time to the plan node that consumes the rows.
 *
 * @param isAbandoned ends the input early; see {@link PlanExecutor}
 */
record PipelineRunner(
        ExecutionContext context,
        QueryProfiler profiler,
        @Nullable BooleanSupplier isAbandoned) {
    /** Runs a pipeline into a sink of {@code node}. */
    <R> R drain(LogicalPlan node, PhysicalOperation input, Sink<R> sink) {
        Pipeline pipeline = input.pipeline().open();
        return context.drain(
                isAbandoned == null ? pipeline : pipeline.addOperator(chain -> chain.takeUntil(isAbandoned)),
                profiler.instrument(node, sink));
    }

    Batch collect(LogicalPlan node, PhysicalOperation input, Allocator operatorAllocator) {
        return drain(node, input, new MaterializingSink(Symbol.getTypes(input.layout()), context, operatorAllocator));
    }

    /** See {@link MaterializingSink#enableSpilling}. */
    Batch collect(
            LogicalPlan node,
            PhysicalOperation input,
            SpillTarget spillTarget,
            int workBytes,
            Allocator operatorAllocator) {
        return drain(
                node,
                input,
                new MaterializingSink(Symbol.getTypes(input.layout()), context, operatorAllocator)
                        .enableSpilling(spillTarget, workBytes));
    }
}
