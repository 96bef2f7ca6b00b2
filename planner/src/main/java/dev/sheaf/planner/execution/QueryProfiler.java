package dev.sheaf.planner.execution;

import dev.sheaf.columnar.Batch;
import dev.sheaf.columnar.memory.Allocator;
import dev.sheaf.connector.ScanRequest;
import dev.sheaf.operators.Operator;
import dev.sheaf.operators.Pipeline;
import dev.sheaf.operators.Sink;
import dev.sheaf.planner.plan.LogicalPlan;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Collects the statistics of each plan node. Counters are always collected; row counts and times only if timed.
 * Thread-safe.
 */
public final class QueryProfiler {
    /** The runtime statistics of one plan node. */
    public static final class OperatorStats {
        private final LongAdder rowCount = new LongAdder();
        private final Map<Thread, LongAdder> nanosByThread = new ConcurrentHashMap<>();
        private final Map<String, LongAdder> counters = new LinkedHashMap<>();
        private final List<Allocator> allocators = new CopyOnWriteArrayList<>();
        private volatile String strategy = "";

        public long getRowCount() {
            return rowCount.sum();
        }

        /** Returns the time summed over threads, excluding the time of the inputs. */
        public long getNanos() {
            return nanosByThread.values().stream().mapToLong(LongAdder::sum).sum();
        }

        public int getThreadCount() {
            return nanosByThread.size();
        }

        /** Returns the ratio of the maximum to the mean time per thread. */
        public double getSkew() {
            return (double) nanosByThread.values().stream()
                            .mapToLong(LongAdder::sum)
                            .max()
                            .orElse(0)
                    * getThreadCount()
                    / Math.max(getNanos(), 1);
        }

        public long getPeakBytes() {
            return allocators.stream().mapToLong(Allocator::peakBytes).max().orElse(0);
        }

        public long getSpilledBytes() {
            return allocators.stream().mapToLong(Allocator::spilledBytes).sum();
        }

        public String getStrategy() {
            return strategy;
        }

        public synchronized Map<String, Long> getCounters() {
            Map<String, Long> sums = new LinkedHashMap<>();
            counters.forEach((name, count) -> sums.put(name, count.sum()));
            return sums;
        }

        public synchronized long getCounter(Object name) {
            return counters.get(name.toString()) instanceof LongAdder count ? count.sum() : 0;
        }

        private synchronized LongAdder getOrCreateCounter(String name) {
            return counters.computeIfAbsent(name, _ -> new LongAdder());
        }
    }

    /** Per thread, the time already attributed to nodes, so that a node can subtract the time of its inputs. */
    private static final ThreadLocal<long[]> ATTRIBUTED_NANOS = ThreadLocal.withInitial(() -> new long[1]);

    private final boolean timed;
    private final Map<LogicalPlan, OperatorStats> statsByNode = new IdentityHashMap<>();

    public QueryProfiler(boolean timed) {
        this.timed = timed;
    }

    public boolean isTimed() {
        return timed;
    }

    private synchronized OperatorStats getOrCreateStats(LogicalPlan node) {
        return statsByNode.computeIfAbsent(node, _ -> new OperatorStats());
    }

    /** Null if the node has not run. */
    public synchronized @Nullable OperatorStats getStats(LogicalPlan node) {
        return statsByNode.get(node);
    }

    /** A counter, summed over all nodes. */
    public synchronized long getCounterTotal(Object counter) {
        long total = 0;
        for (OperatorStats stats : statsByNode.values()) {
            total += stats.getCounter(counter);
        }
        return total;
    }

    /** Returns the fraction of the plan's table rows that its scans have read or skipped. */
    public double getProgress(LogicalPlan plan) {
        return getCounterTotal(ScanRequest.ROWS_SCANNED) / Math.max(1, getTableRowCount(plan));
    }

    private static double getTableRowCount(LogicalPlan plan) {
        return plan instanceof LogicalPlan.Scan scan
                ? (double) scan.table().getRowCount()
                : plan.inputs().stream()
                        .mapToDouble(QueryProfiler::getTableRowCount)
                        .sum();
    }

    Function<String, LongAdder> getCounterFactory(LogicalPlan node) {
        return getOrCreateStats(node)::getOrCreateCounter;
    }

    /** Attributes the memory usage of {@code allocator} to {@code node}, and returns {@code allocator}. */
    Allocator registerAllocator(LogicalPlan node, Allocator allocator) {
        if (timed) {
            getOrCreateStats(node).allocators.add(allocator);
        }
        return allocator;
    }

    void setStrategy(LogicalPlan node, String name) {
        if (timed && !name.isEmpty()) {
            getOrCreateStats(node).strategy = name;
        }
    }

    <T extends @Nullable Object> T measureTime(LogicalPlan node, Supplier<T> task) {
        return timed ? measureTime(getOrCreateStats(node), task) : task.get();
    }

    private static <T extends @Nullable Object> T measureTime(OperatorStats stats, Supplier<T> task) {
        long[] attributedNanos = ATTRIBUTED_NANOS.get();
        long startNanos = System.nanoTime() - attributedNanos[0];
        T result = task.get();
        long selfNanos = System.nanoTime() - attributedNanos[0] - startNanos;
        attributedNanos[0] += selfNanos;
        stats.nanosByThread
                .computeIfAbsent(Thread.currentThread(), _ -> new LongAdder())
                .add(selfNanos);
        return result;
    }

    /** Times {@code task}, which returns the number of rows that {@code node} wrote. */
    long measureWrite(LogicalPlan.Write node, Supplier<Long> task) {
        long rowCount = measureTime(node, task);
        if (timed) {
            getOrCreateStats(node).rowCount.add(rowCount);
        }
        return rowCount;
    }

    /** Counts and times the output batches of {@code node}. */
    Pipeline instrument(LogicalPlan node, Pipeline pipeline) {
        if (!timed) {
            return pipeline;
        }
        OperatorStats stats = getOrCreateStats(node);
        return pipeline.addOperator(input -> new Operator() {
            @Override
            public @Nullable Batch next() {
                Batch batch = QueryProfiler.<@Nullable Batch>measureTime(stats, input::next);
                stats.rowCount.add(batch == null ? 0 : batch.rowCount());
                return batch;
            }

            @Override
            public void close() {
                input.close();
            }
        });
    }

    <R> Sink<R> instrument(LogicalPlan node, Sink<R> sink) {
        if (!timed) {
            return sink;
        }
        OperatorStats stats = getOrCreateStats(node);
        return new Sink<>() {
            @Override
            public LocalSink createLocalSink() {
                LocalSink localSink = sink.createLocalSink();
                return new LocalSink() {
                    @Override
                    public void accept(Batch batch) {
                        runTimed(stats, () -> localSink.accept(batch));
                    }

                    @Override
                    public void finish() {
                        runTimed(stats, localSink::finish);
                    }
                };
            }

            @Override
            public R finish() {
                R result = measureTime(stats, sink::finish);
                QueryProfiler.this.setStrategy(node, sink.describeStrategy());
                return result;
            }
        };
    }

    private static void runTimed(OperatorStats stats, Runnable task) {
        measureTime(stats, () -> {
            task.run();
            return task;
        });
    }
}
