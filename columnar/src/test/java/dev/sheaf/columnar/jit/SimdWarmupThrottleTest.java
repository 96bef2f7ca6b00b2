package dev.sheaf.columnar.jit;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.IntUnaryOperator;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class SimdWarmupThrottleTest {
    private static final int ROW_COUNT = 4096;

    private final SimdWarmupThrottle throttle = new SimdWarmupThrottle(false, 0);
    private volatile byte[] garbage;

    private int runAllocatingLoop(int rowCount) {
        garbage = new byte[8 * rowCount];
        return garbage.length / 8;
    }

    private List<Integer> collectRowCounts(int callCount, IntUnaryOperator loop) {
        return Stream.generate(() -> throttle.run(ROW_COUNT, loop))
                .limit(callCount)
                .toList();
    }

    @Test
    void throttlesLoopOnlyWhileItAllocates() {
        assertThat(collectRowCounts(100, this::runAllocatingLoop)).containsOnly(SimdWarmupThrottle.WARMUP_ROW_COUNT);
        assertThat(collectRowCounts(1000, rowCount -> rowCount).subList(500, 1000))
                .filteredOn(rows -> rows == ROW_COUNT)
                .hasSizeGreaterThan(490);
        assertThat(collectRowCounts(1000, this::runAllocatingLoop).subList(500, 1000))
                .containsOnly(0, SimdWarmupThrottle.WARMUP_ROW_COUNT);
    }

    @Test
    void allocatingLoopBacksOffAndRecovers() {
        collectRowCounts(100 * SimdWarmupThrottle.BACKOFF_CALL_COUNT, this::runAllocatingLoop);
        assertThat(collectRowCounts(10_000, this::runAllocatingLoop))
                .filteredOn(rows -> rows > 0)
                .hasSizeBetween(1, 500);
        assertThat(collectRowCounts(10_000, rowCount -> rowCount)).contains(ROW_COUNT);
    }

    @Test
    void leavesFirstRowsToScalarLoop() {
        SimdWarmupThrottle delayed = new SimdWarmupThrottle(false, 3 * ROW_COUNT);
        assertThat(Stream.generate(() -> delayed.run(ROW_COUNT, this::runAllocatingLoop))
                        .limit(4))
                .containsExactly(0, 0, 0, SimdWarmupThrottle.WARMUP_ROW_COUNT);
    }

    @Test
    void doesNotThrottleVirtualThread() {
        assertThat(CompletableFuture.supplyAsync(
                                () -> collectRowCounts(10, rowCount -> rowCount), Thread::startVirtualThread)
                        .join())
                .containsOnly(ROW_COUNT);
    }
}
