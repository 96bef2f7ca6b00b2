package dev.sheaf.operators;

import dev.sheaf.columnar.Batch;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/**
 * Feeds a pipeline into a sink on all threads. A worker that runs out of morsels goes on to the next independent stage,
 * such as the next branch of a union, without waiting for the others.
 */
final class SinkDriver {
    /** The left shift of the stage index in the batch ordinals passed to the sink. */
    private static final int STAGE_SHIFT = 40;

    /** @param vacancyCount how many more workers the source can use */
    private record PendingStage(Source source, long baseOrdinal, AtomicInteger vacancyCount) {}

    private final ExecutionContext context;
    private final Sink<?> sink;
    private final Sink.@Nullable LocalSink[] localSinks;
    private final List<PendingStage> pendingStages = new ArrayList<>();
    private long stageCount;

    SinkDriver(ExecutionContext context, Sink<?> sink) {
        this.context = context;
        this.sink = sink;
        localSinks = new Sink.LocalSink[context.getThreadCount()];
    }

    /** Finishes the local sinks, but not the sink. */
    void consume(Pipeline pipeline) {
        for (Pipeline.StageSequence sequence : pipeline.sequences()) {
            if (!sequence.isIndependent()) {
                runPendingStages();
            }
            while (sequence.stages().next() instanceof Source source) {
                pendingStages.add(new PendingStage(
                        source, stageCount++ << STAGE_SHIFT, new AtomicInteger(context.getWorkerCount(source))));
                if (!sequence.isIndependent()) {
                    runPendingStages();
                }
            }
        }
        runPendingStages();
        List<Sink.LocalSink> usedSinks = new ArrayList<>();
        for (Sink.LocalSink localSink : localSinks) {
            if (localSink != null) {
                usedSinks.add(localSink);
            }
        }
        context.forEach(usedSinks.size(), index -> usedSinks.get(index).finish());
    }

    private void runPendingStages() {
        int workerCount = 0;
        for (PendingStage stage : pendingStages) {
            workerCount = Math.min(localSinks.length, workerCount + stage.vacancyCount.get());
        }
        if (workerCount > 0) {
            context.forEach(workerCount, worker -> {
                for (PendingStage stage : pendingStages) {
                    if (stage.vacancyCount.getAndDecrement() > 0) {
                        runStage(stage, worker);
                    }
                }
            });
        }
        pendingStages.clear();
    }

    private void runStage(PendingStage stage, int worker) {
        try (Operator operator = stage.source.operatorFactory().get()) {
            for (Batch batch = operator.next(); batch != null; batch = operator.next()) {
                Sink.LocalSink localSink = localSinks[worker];
                if (localSink == null) {
                    localSink = sink.createLocalSink();
                    localSinks[worker] = localSink;
                }
                localSink.accept(new Batch(batch.rowCount(), batch.columns(), stage.baseOrdinal + batch.ordinal()));
                context.checkCancelled();
            }
            // Every morsel has been claimed.
            stage.vacancyCount.set(0);
        }
    }
}
