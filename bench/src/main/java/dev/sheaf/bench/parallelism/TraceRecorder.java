package dev.sheaf.bench.parallelism;

import dev.sheaf.columnar.scheduler.ExecutionTracer;
import java.lang.management.ManagementFactory;
import java.lang.management.ThreadMXBean;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * Records the tasks of a query, with each morsel as a task of its own. Durations are each thread's processor time, so a query can
 * be recorded on more threads than there are processors.
 */
final class TraceRecorder implements ExecutionTracer {
    private static final ThreadMXBean THREADS = ManagementFactory.getThreadMXBean();

    private static final ThreadLocal<@Nullable RunningTask> CURRENT_TASK = new ThreadLocal<>();

    private static final class RunningTask {
        /** Null for the task of the query's caller. */
        final TraceStep.@Nullable ForkStep fork;

        List<TraceStep> steps;
        long startNanos = THREADS.getCurrentThreadCpuTime();

        RunningTask(TraceStep.@Nullable ForkStep fork, List<TraceStep> steps) {
            this.fork = fork;
            this.steps = steps;
        }

        void endCompute() {
            long nowNanos = THREADS.getCurrentThreadCpuTime();
            steps.add(new TraceStep.ComputeStep(nowNanos - startNanos));
            startNanos = nowNanos;
        }
    }

    /** Returns the steps of the calling thread, which contain all others. */
    List<TraceStep> recordQuery(Runnable query) {
        return runAsTask(new RunningTask(null, new ArrayList<>()), query);
    }

    private List<TraceStep> runAsTask(RunningTask task, Runnable body) {
        RunningTask enclosingTask = CURRENT_TASK.get();
        if (enclosingTask != null) {
            enclosingTask.endCompute();
        }
        CURRENT_TASK.set(task);
        try {
            body.run();
        } finally {
            task.endCompute();
            CURRENT_TASK.set(enclosingTask);
            if (enclosingTask != null) {
                enclosingTask.startNanos = task.startNanos;
            }
        }
        return task.steps;
    }

    private static List<TraceStep> addTask(TraceStep.ForkStep fork) {
        List<TraceStep> steps = new ArrayList<>();
        fork.tasks().add(steps);
        return steps;
    }

    private void addStep(TraceStep step) {
        if (CURRENT_TASK.get() instanceof RunningTask task) {
            task.endCompute();
            task.steps.add(step);
        }
    }

    @Override
    public TracedJob startJob(int taskCount) {
        TraceStep.ForkStep fork = new TraceStep.ForkStep(taskCount, Collections.synchronizedList(new ArrayList<>()));
        addStep(fork);
        Map<Integer, List<TraceStep>> stepsByIndex = new ConcurrentHashMap<>();
        return (taskIndex, body) -> stepsByIndex.put(
                taskIndex,
                runAsTask(new RunningTask(fork, stepsByIndex.computeIfAbsent(taskIndex, _ -> addTask(fork))), body));
    }

    @Override
    public void startMorsel() {
        if (CURRENT_TASK.get() instanceof RunningTask task && task.fork != null) {
            task.endCompute();
            task.steps = addTask(task.fork);
        }
    }

    @Override
    public void recordCompletion(Object pipeline) {
        addStep(new TraceStep.CompletionStep(pipeline));
    }

    @Override
    public void recordDependency(Object pipeline) {
        addStep(new TraceStep.DependencyStep(pipeline));
    }
}
