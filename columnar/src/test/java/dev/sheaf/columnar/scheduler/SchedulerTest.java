package dev.sheaf.columnar.scheduler;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BooleanSupplier;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** A test that fails here hangs, so each has a timeout. */
@Tag("large")
@Timeout(value = 60, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class SchedulerTest {
    private final Scheduler scheduler = new Scheduler(1);

    @AfterEach
    void closeScheduler() {
        scheduler.close();
    }

    private TaskGroup createGroup(int threadCount) {
        return scheduler.createGroup(threadCount, task -> task);
    }

    private static boolean computeUntil(TaskGroup group, BooleanSupplier condition) {
        while (!condition.getAsBoolean()) {
            group.checkpoint(() -> {});
        }
        return true;
    }

    @Test
    void startsAsManyWorkersAsTheGroupAllows() {
        TaskGroup group = createGroup(16);
        CountDownLatch started = new CountDownLatch(15);
        Semaphore mayEnd = new Semaphore(0);
        AtomicInteger startedCount = new AtomicInteger();
        boolean _ = group.call(() -> {
            ParallelJob job = group.fork(100, () -> {
                startedCount.incrementAndGet();
                started.countDown();
                mayEnd.acquireUninterruptibly();
            });
            while (started.getCount() > 0) {
                Thread.onSpinWait();
            }
            job.withdraw();
            assertThat(group.heldLeaseCount).isEqualTo(16);
            return true;
        });
        mayEnd.release(100);
        assertThat(startedCount).hasValue(15);
    }

    @Test
    void aBlockedTaskYieldsItsProcessor() {
        TaskGroup group = createGroup(1);
        Semaphore hasRun = new Semaphore(0);
        boolean _ = group.call(() -> {
            group.submit(hasRun::release);
            assertThat(group.heldLeaseCount).isEqualTo(1);
            assertThat(hasRun.availablePermits()).isZero();
            TaskGroup.runBlocking(hasRun::acquireUninterruptibly);
            return true;
        });
    }

    @Test
    void everyGroupGetsTurns() throws InterruptedException {
        int groupCount = 4;
        AtomicInteger satisfiedCount = new AtomicInteger();
        List<Thread> threads = new ArrayList<>();
        for (int index = 0; index < groupCount; index++) {
            TaskGroup group = createGroup(1);
            // The first group has the lowest priority throughout.
            group.usedNanos = index == 0 ? TaskGroup.MAX_PRIORITY_NANOS : Long.MIN_VALUE / 2;
            threads.add(Thread.ofPlatform()
                    .daemon()
                    .start(() -> group.call(() -> {
                        for (int turn = 0; turn < 3; turn++) {
                            scheduler.endQuantum(ProcessorLease.CURRENT.get(), () -> {});
                        }
                        satisfiedCount.incrementAndGet();
                        return computeUntil(group, () -> satisfiedCount.get() == groupCount);
                    })));
        }
        for (Thread thread : threads) {
            thread.join();
        }
        assertThat(satisfiedCount).hasValue(groupCount);
    }

    @Test
    void theGroupThatHasRunLeastGoesFirst() throws InterruptedException {
        Map<Long, Long> grantNanosByUsedNanos = new ConcurrentHashMap<>();
        CountDownLatch ended = new CountDownLatch(3);
        // A lease that cannot expire makes all three jobs queue.
        TaskGroup holder = createGroup(1);
        boolean _ = holder.call(() -> {
            ProcessorLease.CURRENT.get().renewalNanos = System.nanoTime() + Long.MAX_VALUE / 2;
            for (long usedNanos : List.of(2_000_000L, 0L, 50_000_000L)) {
                TaskGroup group = createGroup(1);
                group.usedNanos = usedNanos;
                group.submit(() -> {
                    grantNanosByUsedNanos.put(usedNanos, ProcessorLease.CURRENT.get().grantNanos);
                    ended.countDown();
                });
            }
            return true;
        });
        ended.await();
        assertThat(Stream.of(0L, 2_000_000L, 50_000_000L).map(grantNanosByUsedNanos::get))
                .isSorted();
    }

    @Test
    void aHolderThatBlocksUnannouncedLosesItsLease() throws InterruptedException {
        Semaphore isHolding = new Semaphore(0);
        Semaphore mayEnd = new Semaphore(0);
        Thread holder = Thread.ofPlatform()
                .daemon()
                .start(() -> createGroup(1).call(() -> {
                    isHolding.release();
                    mayEnd.acquireUninterruptibly();
                    return true;
                }));
        isHolding.acquire();
        assertThat(createGroup(1).<Boolean>call(() -> {
                    scheduler.endQuantum(ProcessorLease.CURRENT.get(), () -> {});
                    return holder.isAlive();
                }))
                .isTrue();
        mayEnd.release();
        holder.join();
    }

    @Test
    void cancellationEndsTheWaitForALease() {
        AtomicBoolean isCancelled = new AtomicBoolean();
        TaskGroup waiter = createGroup(1);
        boolean _ = createGroup(1).call(() -> {
            ProcessorLease.CURRENT.get().renewalNanos = System.nanoTime() + Long.MAX_VALUE / 2;
            assertThatThrownBy(() -> waiter.call(() -> {
                        scheduler.endQuantum(ProcessorLease.CURRENT.get(), () -> {
                            if (isCancelled.getAndSet(true)) {
                                throw new IllegalStateException("cancelled");
                            }
                        });
                        return true;
                    }))
                    .hasMessage("cancelled");
            return true;
        });
        assertThat(waiter.heldLeaseCount).isZero();
    }
}
