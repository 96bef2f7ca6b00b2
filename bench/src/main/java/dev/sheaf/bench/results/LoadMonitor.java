package dev.sheaf.bench.results;

import com.sun.management.OperatingSystemMXBean;
import java.lang.management.ManagementFactory;
import java.time.Duration;
import java.util.DoubleSummaryStatistics;
import java.util.Locale;
import java.util.Optional;
import java.util.concurrent.locks.LockSupport;

/** Samples the CPU use of other processes during a run, which would make its results unreliable. */
public final class LoadMonitor {
    private static final Duration IDLE_SAMPLE_DURATION = Duration.ofMillis(100);

    /** The machine is busy if other processes use more than both of these on average. */
    private static final double BUSY_CORE_COUNT = 0.25;

    private static final double BUSY_CORE_FRACTION = 0.05;

    private final OperatingSystemMXBean system = ManagementFactory.getPlatformMXBean(OperatingSystemMXBean.class);
    private final DoubleSummaryStatistics backgroundCores = new DoubleSummaryStatistics();

    /** Starts a sample. No child process of the benchmark may work until {@link #endSample}. */
    public void startSample() {
        var _ = readBackgroundLoad();
    }

    public void endSample() {
        backgroundCores.accept(readBackgroundLoad() * system.getAvailableProcessors());
    }

    /** Blocks for the duration of one sample. */
    public void sampleWhileIdle() {
        startSample();
        LockSupport.parkNanos(IDLE_SAMPLE_DURATION.toNanos());
        endSample();
    }

    /** Both loads are fractions of all cores since the previous call, or negative if unavailable. */
    private double readBackgroundLoad() {
        return Math.max(0, system.getCpuLoad() - Math.max(0, system.getProcessCpuLoad()));
    }

    public Optional<String> getWarning() {
        return getWarning(backgroundCores.getAverage(), system.getAvailableProcessors());
    }

    static Optional<String> getWarning(double backgroundCoreCount, int coreCount) {
        return backgroundCoreCount <= Math.max(BUSY_CORE_COUNT, BUSY_CORE_FRACTION * coreCount)
                ? Optional.empty()
                : Optional.of(String.format(
                        Locale.ROOT,
                        "BUSY MACHINE: other processes used %.1f of %d cores, so the results are unreliable",
                        backgroundCoreCount,
                        coreCount));
    }
}
