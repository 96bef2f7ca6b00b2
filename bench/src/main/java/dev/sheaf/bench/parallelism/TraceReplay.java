package dev.sheaf.bench.parallelism;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.Deque;
import java.util.IdentityHashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.PriorityQueue;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Simulates a recorded query on a number of workers, in the scheduler's order: a task that can resume comes first, and then the
 * newest job. It models the time to wake threads, but not locks, caches or memory bandwidth.
 */
final class TraceReplay {
    private final long wakeNanos;
    private final PriorityQueue<ReplayedTask> computingTasks =
            new PriorityQueue<>(Comparator.comparingLong(task -> task.endNanos));
    private final Deque<ReplayedTask> resumableTasks = new ArrayDeque<>();

    /** The jobs that have unstarted tasks, the newest first. */
    private final Deque<ReplayedJob> openJobs = new ArrayDeque<>();

    private final Set<Object> completedPipelines = Collections.newSetFromMap(new IdentityHashMap<>());
    private final Map<Object, List<ReplayedTask>> waitingTasks = new IdentityHashMap<>();
    private long nowNanos;
    private boolean isComplete;

    private static final class ReplayedTask {
        final List<TraceStep> steps;
        final @Nullable ReplayedJob job;
        int stepIndex;
        long delayNanos;
        long endNanos;

        ReplayedTask(List<TraceStep> steps, @Nullable ReplayedJob job) {
            this.steps = steps;
            this.job = job;
        }
    }

    private static final class ReplayedJob {
        final TraceStep.ForkStep fork;
        final ReplayedTask parent;
        int startedCount;
        int runningCount;
        int peakRunningCount;

        ReplayedJob(TraceStep.ForkStep fork, ReplayedTask parent) {
            this.fork = fork;
            this.parent = parent;
        }
    }

    private TraceReplay(long wakeNanos) {
        this.wakeNanos = wakeNanos;
    }

    /**
     * Returns the elapsed time in nanoseconds.
     *
     * @param wakeNanos the time to wake one thread. The n-th thread of a job starts after log2(n) of those, rounded up, and the
     *     task that waits for a job of several threads resumes after one.
     */
    static long computeElapsedNanos(List<TraceStep> trace, int workerCount, long wakeNanos) {
        TraceReplay replay = new TraceReplay(wakeNanos);
        replay.resumableTasks.add(new ReplayedTask(trace, null));
        while (!replay.isComplete) {
            if (replay.computingTasks.size() < workerCount && replay.takeRunnableTask() instanceof ReplayedTask task) {
                replay.advanceTask(task);
            } else {
                ReplayedTask task = replay.computingTasks.remove();
                replay.nowNanos = task.endNanos;
                replay.advanceTask(task);
            }
        }
        return replay.nowNanos;
    }

    private @Nullable ReplayedTask takeRunnableTask() {
        if (!resumableTasks.isEmpty()) {
            return resumableTasks.remove();
        }
        for (Iterator<ReplayedJob> jobs = openJobs.iterator(); jobs.hasNext(); ) {
            ReplayedJob job = jobs.next();
            if (job.runningCount < job.fork.maxParallelism()) {
                ReplayedTask task = new ReplayedTask(job.fork.tasks().get(job.startedCount++), job);
                if (++job.runningCount > job.peakRunningCount) {
                    task.delayNanos = wakeNanos * (Integer.SIZE - Integer.numberOfLeadingZeros(job.peakRunningCount++));
                }
                if (job.startedCount == job.fork.tasks().size()) {
                    jobs.remove();
                }
                return task;
            }
        }
        return null;
    }

    /** Runs the steps of {@code task} until it computes, waits or ends. */
    private void advanceTask(ReplayedTask task) {
        while (task.stepIndex < task.steps.size()) {
            switch (task.steps.get(task.stepIndex++)) {
                case TraceStep.ComputeStep(long nanos) -> {
                    task.endNanos = nowNanos + task.delayNanos + nanos;
                    task.delayNanos = 0;
                    computingTasks.add(task);
                    return;
                }
                case TraceStep.ForkStep fork -> {
                    if (!fork.tasks().isEmpty()) {
                        openJobs.addFirst(new ReplayedJob(fork, task));
                        return;
                    }
                }
                case TraceStep.CompletionStep(Object pipeline) -> {
                    completedPipelines.add(pipeline);
                    resumableTasks.addAll(waitingTasks.getOrDefault(pipeline, List.of()));
                }
                case TraceStep.DependencyStep(Object pipeline) -> {
                    if (!completedPipelines.contains(pipeline)) {
                        waitingTasks
                                .computeIfAbsent(pipeline, _ -> new ArrayList<>())
                                .add(task);
                        return;
                    }
                }
            }
        }
        ReplayedJob job = task.job;
        if (job == null) {
            isComplete = true;
        } else if (--job.runningCount == 0
                && job.startedCount == job.fork.tasks().size()) {
            job.parent.delayNanos = job.peakRunningCount > 1 ? wakeNanos : 0;
            resumableTasks.add(job.parent);
        }
    }
}
