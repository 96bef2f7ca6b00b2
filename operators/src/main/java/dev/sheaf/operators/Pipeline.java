package dev.sheaf.operators;

import dev.sheaf.columnar.memory.Allocator;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * A single-use stream of batches that is ready to run.
 *
 * @param sequences the stages in output order, such as the branches of a UNION, or an outer join's probe and its
 *     unmatched rows
 * @param allocators own the memory that the stages read, and are closed after the stages have run
 */
public record Pipeline(List<StageSequence> sequences, List<Allocator> allocators) implements AutoCloseable {
    /** Sources that run one after another. */
    public interface StageIterator {
        /**
         * Returns the next stage, or null at the end. Called after the previous stage has finished, and may use all
         * threads.
         */
        @Nullable
        Source next();
    }

    /** @param isIndependent whether the stages may be created and run while earlier stages of the pipeline are running */
    public record StageSequence(StageIterator stages, boolean isIndependent) {}

    public static Pipeline empty(Allocator allocator) {
        return new Pipeline(List.of(), List.of(allocator));
    }

    public static Pipeline of(Source source, Allocator allocator) {
        Deque<Source> sources = new ArrayDeque<>(List.of(source));
        return new Pipeline(List.of(new StageSequence(sources::poll, true)), List.of(allocator));
    }

    /** Concatenates pipelines that may run at the same time. */
    public static Pipeline concat(List<Pipeline> pipelines) {
        List<StageSequence> sequences = new ArrayList<>();
        List<Allocator> allocators = new ArrayList<>();
        for (Pipeline pipeline : pipelines) {
            sequences.addAll(pipeline.sequences);
            allocators.addAll(pipeline.allocators);
        }
        return new Pipeline(sequences, allocators);
    }

    /** Returns a pipeline in which no stage starts before all earlier ones have ended, also those of a concatenation. */
    public Pipeline toSequential() {
        return new Pipeline(List.of(new StageSequence(iterateStages(), false)), allocators);
    }

    /**
     * Concatenates the pipelines from {@code pipelineSupplier} until it returns null. Each is closed before the next is
     * created.
     */
    public static Pipeline concatLazily(Supplier<@Nullable Pipeline> pipelineSupplier, Allocator allocator) {
        StageIterator stages = new StageIterator() {
            private @Nullable Pipeline currentPipeline = new Pipeline(List.of(), List.of());
            private StageIterator currentStages = () -> null;

            @Override
            public @Nullable Source next() {
                Source source = currentStages.next();
                while (source == null && currentPipeline != null) {
                    currentPipeline.close();
                    currentPipeline = pipelineSupplier.get();
                    currentStages = currentPipeline == null ? () -> null : currentPipeline.iterateStages();
                    source = currentStages.next();
                }
                return source;
            }
        };
        return new Pipeline(List.of(new StageSequence(stages, false)), List.of(allocator));
    }

    StageIterator iterateStages() {
        Deque<StageSequence> remaining = new ArrayDeque<>(sequences);
        return () -> {
            for (; !remaining.isEmpty(); remaining.removeFirst()) {
                if (remaining.getFirst().stages.next() instanceof Source source) {
                    return source;
                }
            }
            return null;
        };
    }

    /** Applies {@code mapper} lazily to each stage. */
    public Pipeline map(UnaryOperator<Source> mapper) {
        List<StageSequence> mapped = new ArrayList<>(sequences.size());
        for (StageSequence sequence : sequences) {
            mapped.add(new StageSequence(
                    () -> sequence.stages.next() instanceof Source source ? mapper.apply(source) : null,
                    sequence.isIndependent));
        }
        return new Pipeline(mapped, allocators);
    }

    /** Adds an operator to every chain. */
    public Pipeline addOperator(UnaryOperator<Operator> operatorFactory) {
        return map(stage -> stage.addOperator(operatorFactory));
    }

    public Pipeline withAllocator(Allocator allocator) {
        return concat(List.of(this, empty(allocator)));
    }

    /** Appends {@code next}, which starts after this pipeline has ended. */
    public Pipeline followedBy(Pipeline next) {
        return concat(List.of(this, next.toSequential()));
    }

    @Override
    public void close() {
        allocators.forEach(Allocator::close);
    }
}
