package dev.sheaf.planner.execution;

import dev.sheaf.columnar.memory.QueryScope;
import dev.sheaf.operators.Pipeline;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;

/** A pipeline that can be opened, once, after its {@code dependencies} have run. */
record PendingPipeline(Supplier<Pipeline> factory, List<PipelineNode<?>> dependencies) {
    static PendingPipeline of(Pipeline pipeline) {
        return new PendingPipeline(() -> pipeline, List.of());
    }

    Pipeline open() {
        QueryScope.checkpoint();
        return factory.get();
    }

    PendingPipeline map(UnaryOperator<Pipeline> mapper) {
        return new PendingPipeline(() -> mapper.apply(open()), dependencies);
    }

    PendingPipeline withDependency(PipelineNode<?> node) {
        List<PipelineNode<?>> allDependencies = new ArrayList<>(dependencies);
        allDependencies.add(node);
        return new PendingPipeline(factory, allDependencies);
    }

    /** See {@link Pipeline#concat}. */
    static PendingPipeline concat(List<PendingPipeline> pipelines) {
        List<PipelineNode<?>> dependencies = new ArrayList<>();
        pipelines.forEach(pipeline -> dependencies.addAll(pipeline.dependencies));
        return new PendingPipeline(
                () -> Pipeline.concat(
                        pipelines.stream().map(PendingPipeline::open).toList()),
                dependencies);
    }
}
