package dev.sheaf.columnar.jit;

import java.util.function.LongSupplier;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Chooses between the generic and the specialized loop, for one method of one specification (see {@link Tiered}).
 *
 * <p>The generic loop runs until the threshold. The specialization then gets enough rows to be profiled, and the generic
 * loop takes most of the rest while the JIT compiles it. The counters are updated without synchronization: a lost update
 * only delays the switch.
 */
public final class KernelTier {
    private static final int PROFILED_ROW_COUNT = 40_000;
    private static final long COMPILATION_NANOS = 50_000_000;

    /** While the specialization waits for the JIT, it gets one call in this many, in case it needs more rows. */
    private static final int SAMPLING_INTERVAL = 16;

    private final Supplier<?> specializationSupplier;
    private final int thresholdRowCount;
    private final LongSupplier nanoClock;

    /** For tests: with memory checks or {@code -Dsheaf.alternateTiers=true}, calls alternate between the two loops. */
    private final boolean alternates;

    private long processedRowCount;
    private int callCount;
    private long switchNanos;
    private @Nullable Object specialization;

    public KernelTier(Supplier<?> specializationSupplier, int thresholdRowCount) {
        this(
                specializationSupplier,
                thresholdRowCount,
                Boolean.getBoolean("sheaf.checkMemory") || Boolean.getBoolean("sheaf.alternateTiers"),
                System::nanoTime);
    }

    KernelTier(Supplier<?> specializationSupplier, int thresholdRowCount, boolean alternates, LongSupplier nanoClock) {
        this.alternates = alternates;
        this.nanoClock = nanoClock;
        this.specializationSupplier = specializationSupplier;
        this.thresholdRowCount = thresholdRowCount;
    }

    /** Returns the kernel that should process the next {@code rowCount} rows, or null for the generic loop. */
    public @Nullable Object findSpecialization(int rowCount) {
        Object kernel = specialization;
        return kernel != null ? kernel : selectWhileCold(rowCount);
    }

    @NoInline
    private @Nullable Object selectWhileCold(int rowCount) {
        if (alternates) {
            return callCount++ % 2 == 0 ? null : specializationSupplier.get();
        }
        long excessRowCount = processedRowCount - thresholdRowCount;
        processedRowCount += rowCount;
        if (excessRowCount < 0) {
            return null;
        }
        if (excessRowCount < PROFILED_ROW_COUNT) {
            switchNanos = nanoClock.getAsLong() + COMPILATION_NANOS;
        } else if (nanoClock.getAsLong() - switchNanos >= 0) {
            specialization = specializationSupplier.get();
        } else if (++callCount % SAMPLING_INTERVAL != 0) {
            return null;
        }
        return specializationSupplier.get();
    }
}
