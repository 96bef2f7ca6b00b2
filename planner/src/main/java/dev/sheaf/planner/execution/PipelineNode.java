package dev.sheaf.planner.execution;

import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * A pipeline that ends in a sink, as a node of a {@link PipelineGraph}.
 *
 * @param <T> what it leaves for its dependents, such as a hash table
 */
final class PipelineNode<T> {
    private final Supplier<@Nullable T> task;
    private final List<PipelineNode<?>> dependencies = new ArrayList<>();
    private final List<PipelineNode<?>> dependents = new ArrayList<>();
    private final AtomicInteger pendingDependencyCount = new AtomicInteger();
    private volatile @Nullable T result;
    private volatile boolean isComplete;

    /** @param task returns null if nothing will read its result */
    PipelineNode(Supplier<@Nullable T> task) {
        this.task = task;
    }

    static <T> PipelineNode<T> ofResult(T result) {
        PipelineNode<T> node = new PipelineNode<>(() -> result);
        node.run();
        return node;
    }

    /** Call it before the graph runs. A node of an enclosing graph is complete, and is ignored. */
    void addDependency(PipelineNode<?> dependency) {
        if (!dependency.isComplete) {
            dependencies.add(dependency);
            dependency.dependents.add(this);
            pendingDependencyCount.incrementAndGet();
        }
    }

    List<PipelineNode<?>> getDependencies() {
        return dependencies;
    }

    void run() {
        result = task.get();
        isComplete = true;
    }

    /** Call it once, after {@link #run}. Returns the dependents of which this was the last pending dependency. */
    List<PipelineNode<?>> releaseDependents() {
        List<PipelineNode<?>> readyNodes = new ArrayList<>();
        for (PipelineNode<?> dependent : dependents) {
            if (dependent.pendingDependencyCount.decrementAndGet() == 0) {
                readyNodes.add(dependent);
            }
        }
        return readyNodes;
    }

    /** Returns null before the node has run, and if it was skipped. */
    @Nullable
    T findResult() {
        return result;
    }

    T getResult() {
        return Objects.requireNonNull(result, "a pipeline was read before it ran");
    }
}
