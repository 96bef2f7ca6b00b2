package dev.sheaf.planner.execution;

import dev.sheaf.columnar.Batch;
import dev.sheaf.columnar.OwnedBatch;
import dev.sheaf.columnar.memory.Allocator;
import dev.sheaf.operators.ExecutionContext;
import dev.sheaf.operators.Operator;
import dev.sheaf.operators.OrderPreservingExchange;
import dev.sheaf.planner.optimizer.CardinalityEstimator;
import dev.sheaf.planner.plan.LogicalPlan;
import dev.sheaf.planner.plan.Plans;
import java.util.HashMap;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Executes an optimized plan as an operator. The last pipeline is streamed. */
public final class PlanExecution implements Operator {
    /** With less memory, pipelines that ran together would make each other spill. */
    private static final long MIN_CONCURRENT_BUDGET_BYTES = 256L << 20;

    private final LogicalPlan plan;
    private final ExecutionContext context;
    private final Allocator allocator;
    private final QueryProfiler profiler;
    private @Nullable OrderPreservingExchange exchange;
    private @Nullable Runnable endListener;

    /** Close {@code allocator} after this. */
    public PlanExecution(LogicalPlan plan, ExecutionContext context, Allocator allocator, QueryProfiler profiler) {
        this.plan = plan;
        this.context = context.createChild();
        this.allocator = allocator;
        this.profiler = profiler;
    }

    /** See {@link OrderPreservingExchange#setEndListener}. Call it before the plan starts. */
    public PlanExecution withEndListener(Runnable listener) {
        endListener = listener;
        return this;
    }

    /** The next batch of the plan's output, in order. */
    @Override
    public @Nullable Batch next() {
        return start().next();
    }

    /** Runs every pipeline except the last. Idempotent. */
    public OrderPreservingExchange start() {
        if (exchange == null) {
            CardinalityEstimator estimator = new CardinalityEstimator();
            estimator.estimateRowCount(plan);
            PlanExecutor executor = new PlanExecutor(
                    context,
                    allocator,
                    profiler,
                    estimator,
                    new HashMap<>(),
                    0,
                    new PipelineGraph(allowsConcurrency()),
                    null);
            PhysicalOperation root =
                    executor.execute(planner -> planner.buildWithColumns(plan, plan.output(), List.of()));
            exchange = new OrderPreservingExchange(root.pipeline().open(), context, allocator);
            exchange.setEndListener(endListener);
        }
        return exchange;
    }

    /** The host's tables expect one thread at a time, and a sequence's values follow the order of the plan. */
    private boolean allowsConcurrency() {
        return context.getThreadCount() > 1
                && allocator.budget() >= MIN_CONCURRENT_BUDGET_BYTES
                && !Plans.contains(
                        plan,
                        node -> (node instanceof LogicalPlan.Scan scan
                                        && !scan.table().allowsConcurrentScans())
                                || (node instanceof LogicalPlan.Random random && random.generator() != null));
    }

    /** See {@link OrderPreservingExchange#retainBatch}. */
    public OwnedBatch retainBatch(Batch lastBatch) {
        return Objects.requireNonNull(exchange).retainBatch(lastBatch);
    }

    @Override
    public void close() {
        if (exchange != null) {
            exchange.close();
        }
    }
}
