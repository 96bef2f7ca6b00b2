package dev.sheaf.columnar;

import dev.sheaf.columnar.memory.Allocator;
import java.util.function.IntConsumer;

/** Runs the tasks of a data-parallel loop on the threads of one query. Any thread may call any method. */
public interface TaskRunner {
    /** The maximum number of tasks that run at once, including the one on the calling thread. */
    int getThreadCount();

    /** Throws if the query was cancelled, or has failed on any thread. Long loops call this. */
    void checkCancelled();

    /** Runs {@code task} for each index below {@code count}. When this returns or throws, no task is still running. */
    void forEach(int count, IntConsumer task);

    /** Runs tasks on the calling thread, for a kernel whose only reference to its query is {@code allocator}. */
    static TaskRunner createSequential(Allocator allocator) {
        return new TaskRunner() {
            @Override
            public int getThreadCount() {
                return 1;
            }

            @Override
            public void checkCancelled() {
                allocator.checkCancelled();
            }

            @Override
            public void forEach(int count, IntConsumer task) {
                for (int index = 0; index < count; index++) {
                    checkCancelled();
                    task.accept(index);
                }
            }
        };
    }

    /** Processes the items in {@code [from, to)}, which is range number {@code index}. */
    interface RangeTask {
        void run(int index, int from, int to);
    }

    /** Splits {@code count} items into {@code rangeCount} ranges that start at multiples of 64, and runs them all. */
    default void forEachRange(int count, int rangeCount, RangeTask task) {
        long rangeSize = (Math.ceilDiv(count, rangeCount) + 63L) & -64;
        forEach(
                rangeCount,
                i -> task.run(i, (int) Math.min(count, i * rangeSize), (int) Math.min(count, (i + 1) * rangeSize)));
    }

    /** Like {@link #forEachRange(int, int, RangeTask)}, with the range count from {@link #computeRangeCount}. */
    default void forEachRange(int count, RangeTask task) {
        forEachRange(count, computeRangeCount(count), task);
    }

    /**
     * Returns a range count at which a cheap loop over one range amortizes the task overhead. Small inputs use shorter
     * ranges.
     */
    static int computeRangeCount(int count) {
        return Math.max(Math.clamp(count >>> 14, 1, 8), count >>> 16);
    }
}
