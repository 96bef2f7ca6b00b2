package dev.sheaf.planner.execution;

import dev.sheaf.columnar.scheduler.ExecutionTracer;
import dev.sheaf.operators.ExecutionContext;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The physical plan: all pipelines but the last, which is streamed. An edge is a hash table that is probed, a dynamic filter
 * that a scan applies, or materialized rows. One thread adds the nodes, and {@link #run} runs those that are ready together.
 */
final class PipelineGraph {
    /** In topological order. */
    private final List<PipelineNode<?>> nodes = new ArrayList<>();

    private final boolean isConcurrent;
    private final Object tableLock;

    /** @param isConcurrent false to run one pipeline at a time, in the order in which they are added */
    PipelineGraph(boolean isConcurrent) {
        this(isConcurrent, new Object());
    }

    private PipelineGraph(boolean isConcurrent, Object tableLock) {
        this.isConcurrent = isConcurrent;
        this.tableLock = tableLock;
    }

    /** Creates the graph of a subplan that is planned while this graph runs. */
    PipelineGraph createChild() {
        return new PipelineGraph(isConcurrent, tableLock);
    }

    boolean isConcurrent() {
        return isConcurrent;
    }

    /** Runs {@code task}, which calls tables or creates dynamic filters. Neither is thread-safe. */
    <T> T callExclusively(Supplier<T> task) {
        synchronized (tableLock) {
            return task.get();
        }
    }

    <T> PipelineNode<T> addNode(List<PipelineNode<?>> dependencies, Supplier<@Nullable T> task) {
        PipelineNode<T> node = new PipelineNode<>(task);
        dependencies.forEach(node::addDependency);
        nodes.add(node);
        return node;
    }

    /** When this returns or throws, no node is running. */
    void run(ExecutionContext context) {
        if (!isConcurrent) {
            nodes.forEach(PipelineNode::run);
            return;
        }
        List<PipelineNode<?>> readyNodes = new ArrayList<>();
        for (PipelineNode<?> node : nodes) {
            if (node.getDependencies().isEmpty()) {
                readyNodes.add(node);
            }
        }
        runWithDependents(readyNodes, context);
    }

    /** The thread that completes a node's last dependency runs it, so no thread waits for a node to become ready. */
    private static void runWithDependents(List<PipelineNode<?>> nodes, ExecutionContext context) {
        List<PipelineNode<?>> readyNodes = nodes;
        while (readyNodes.size() == 1) {
            readyNodes = runNode(readyNodes.getFirst(), context);
        }
        List<PipelineNode<?>> forkedNodes = readyNodes;
        if (!forkedNodes.isEmpty()) {
            context.forEach(
                    forkedNodes.size(), index -> runWithDependents(runNode(forkedNodes.get(index), context), context));
        }
    }

    /** Returns the nodes that have become ready. */
    private static List<PipelineNode<?>> runNode(PipelineNode<?> node, ExecutionContext context) {
        ExecutionTracer tracer = context.findTracer();
        if (tracer != null) {
            node.getDependencies().forEach(tracer::recordDependency);
        }
        node.run();
        if (tracer != null) {
            tracer.recordCompletion(node);
        }
        return node.releaseDependents();
    }
}
