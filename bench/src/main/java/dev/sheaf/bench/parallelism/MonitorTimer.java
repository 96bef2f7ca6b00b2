package dev.sheaf.bench.parallelism;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.LongAdder;

/** Sums the time under each monitor. {@link MonitorTimingClassLoader} inserts the calls. */
public final class MonitorTimer {
    /** By the name of the class whose code takes the monitor. */
    static final Map<String, MonitorTotals> TOTALS = new ConcurrentHashMap<>();

    private static final ThreadLocal<Deque<HeldMonitor>> HELD_MONITORS = ThreadLocal.withInitial(ArrayDeque::new);

    record MonitorTotals(LongAdder entryCount, LongAdder nanos) {}

    private static final class HeldMonitor {
        final MonitorTotals totals;
        long startNanos = System.nanoTime();

        HeldMonitor(MonitorTotals totals) {
            this.totals = totals;
        }
    }

    private MonitorTimer() {}

    public static void recordEntry(String className) {
        MonitorTotals totals =
                TOTALS.computeIfAbsent(className, _ -> new MonitorTotals(new LongAdder(), new LongAdder()));
        totals.entryCount.increment();
        HELD_MONITORS.get().push(new HeldMonitor(totals));
    }

    public static void recordExit() {
        recordWaitStart();
        HELD_MONITORS.get().pop();
    }

    /** {@link Object#wait} releases the monitor. */
    public static void recordWaitStart() {
        HeldMonitor monitor = HELD_MONITORS.get().getFirst();
        monitor.totals.nanos.add(System.nanoTime() - monitor.startNanos);
    }

    public static void recordWaitEnd() {
        HELD_MONITORS.get().getFirst().startNanos = System.nanoTime();
    }
}
