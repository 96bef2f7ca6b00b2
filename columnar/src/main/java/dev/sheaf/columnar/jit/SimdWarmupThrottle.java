package dev.sheaf.columnar.jit;

import com.sun.management.ThreadMXBean;
import java.lang.management.ManagementFactory;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.IntUnaryOperator;

/**
 * Limits the rows passed to one vector loop. Until C2 has compiled it, the loop boxes every vector and is far slower
 * than the scalar loop. While it allocates, it receives just enough rows to trigger compilation, with exponential
 * backoff. That also covers a loop that is deoptimized, and one that the host's JIT never compiles to vector
 * instructions.
 */
public final class SimdWarmupThrottle {
    /** Warming a loop up takes about 100 ms of processor time, which a loop that is seldom used would never repay. */
    private static final int SCALAR_ROW_COUNT = 8_000_000;

    /** A multiple of every loop's stride. */
    static final int WARMUP_ROW_COUNT = 256;

    /**
     * With the empty calls that the build adds, about C2's invocation threshold. After each such number of boxing
     * calls, the loop is called half as often.
     */
    static final int BACKOFF_CALL_COUNT = 128;

    private static final int MAX_BACKOFF_EXPONENT = 8;

    /** A loop that boxes allocates many times more than this. */
    private static final int MAX_ALLOCATED_BYTES_PER_ROW = 2;

    /** Once the loop has stopped boxing, allocation is measured for one call in this many. */
    private static final int SAMPLING_INTERVAL = 16;

    private static final ThreadMXBean THREAD_BEAN = (ThreadMXBean) ManagementFactory.getThreadMXBean();

    /**
     * With memory checks, as in tests, the loop always runs. Every fourth call is throttled, to exercise the scalar
     * tail.
     */
    private final boolean checkedMode;

    /** The number of consecutive measured calls that boxed. Updated without synchronization, so updates may be lost. */
    private int boxingCallCount = 1;

    private int checkedCallCount;

    /** The rows that are still left to the scalar loop. Updated without synchronization, and only while it is positive. */
    private int remainingScalarRowCount;

    public SimdWarmupThrottle() {
        this(Boolean.getBoolean("sheaf.checkMemory"), SimdSupport.IS_ADAPTIVE ? SCALAR_ROW_COUNT : 0);
    }

    SimdWarmupThrottle(boolean checkedMode, int scalarRowCount) {
        remainingScalarRowCount = scalarRowCount;
        this.checkedMode = checkedMode;
    }

    /**
     * Runs {@code loop} on a prefix of {@code rowCount} rows, compiled separately from the caller.
     *
     * @param loop takes the maximum row count and returns the number of rows that it processed with vectors
     * @return the result of {@code loop}, or 0 if it was not called
     */
    public int run(int rowCount, IntUnaryOperator loop) {
        if (checkedMode) {
            return invokeLoop(rowCount, ++checkedCallCount % 4 == 0, loop);
        }
        int remainingRowCount = remainingScalarRowCount;
        if (remainingRowCount > 0) {
            remainingScalarRowCount = remainingRowCount - rowCount;
            return 0;
        }
        int boxingCount = boxingCallCount;
        if (ThreadLocalRandom.current()
                        .nextInt(boxingCount == 0 ? SAMPLING_INTERVAL : 1 << (boxingCount / BACKOFF_CALL_COUNT))
                != 0) {
            return boxingCount == 0 ? invokeLoop(rowCount, false, loop) : 0;
        }
        long allocatedBytesBefore = THREAD_BEAN.getCurrentThreadAllocatedBytes();
        // The JVM does not measure allocation on a virtual thread.
        boolean isAllocationMeasured = allocatedBytesBefore >= 0;
        int processedRowCount = invokeLoop(rowCount, isAllocationMeasured && boxingCount > 0, loop);
        if (isAllocationMeasured && processedRowCount >= WARMUP_ROW_COUNT / 2) {
            if (THREAD_BEAN.getCurrentThreadAllocatedBytes() - allocatedBytesBefore
                    > (long) MAX_ALLOCATED_BYTES_PER_ROW * processedRowCount) {
                boxingCallCount = Math.min(boxingCount + 1, MAX_BACKOFF_EXPONENT * BACKOFF_CALL_COUNT);
            } else if (boxingCount > 0) {
                boxingCallCount = 0;
            }
        }
        return processedRowCount;
    }

    @NoInline
    private static int invokeLoop(int rowCount, boolean throttled, IntUnaryOperator loop) {
        return loop.applyAsInt(throttled ? Math.min(rowCount, WARMUP_ROW_COUNT) : rowCount);
    }
}
