package dev.sheaf.columnar.memory;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sheaf.columnar.error.SheafException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class MemoryPoolTest {
    @Test
    void buffersNeverOverlap() {
        Random random = new Random(1);
        try (MemoryPool pool = new MemoryPool();
                Allocator allocator = pool.createAllocator("a test")) {
            List<Buffer> liveBuffers = new ArrayList<>();
            for (int iteration = 0; iteration < 2000; iteration++) {
                if (liveBuffers.size() > random.nextInt(100)) {
                    liveBuffers.remove(random.nextInt(liveBuffers.size())).close();
                } else {
                    liveBuffers.add(allocator.allocate(random.nextInt(2 << random.nextInt(21))));
                }
                liveBuffers.sort(Comparator.comparingLong(Buffer::getAddress));
                for (int b = 1; b < liveBuffers.size(); b++) {
                    assertThat(liveBuffers.get(b).getAddress()
                                    - liveBuffers.get(b - 1).getAddress())
                            .isGreaterThanOrEqualTo(liveBuffers.get(b - 1).getByteCount() + Memory.PADDING);
                }
            }
            liveBuffers.forEach(Buffer::close);
            assertThat(pool.getUsedBytes()).isZero();
        }
    }

    @Test
    void concurrentThreadsShareTheLimitAndNoBuffer() {
        try (MemoryPool pool = new MemoryPool(4)) {
            pool.getConfig().setLimit(16 << 20);
            try (ExecutorService executor = Executors.newFixedThreadPool(8)) {
                assertThat(IntStream.range(0, 8)
                                .mapToObj(seed ->
                                        CompletableFuture.runAsync(() -> allocateRandomly(pool, seed), executor))
                                .toList())
                        .allSatisfy(CompletableFuture::join);
            }
            assertThat(pool.getUsedBytes()).isZero();
            assertThat(pool.getPeakBytes()).isBetween(1L << 20, 16L << 20);
        }
    }

    private static void allocateRandomly(MemoryPool pool, int seed) {
        Random random = new Random(seed);
        try (Allocator allocator = pool.createAllocator("a test")) {
            List<Buffer> liveBuffers = new ArrayList<>();
            for (int iteration = 0; iteration < 1000; iteration++) {
                if (liveBuffers.size() > random.nextInt(20)) {
                    try (Buffer buffer = liveBuffers.removeFirst()) {
                        assertThat(Memory.getLong(buffer.getAddress(), 0)).isEqualTo(seed);
                    }
                } else {
                    try {
                        liveBuffers.add(allocator.allocate(8 + random.nextInt(2 << random.nextInt(22))));
                        Memory.setLong(liveBuffers.getLast().getAddress(), 0, seed);
                    } catch (SheafException e) {
                        assertThat(e).hasMessageContaining("memory_limit");
                    }
                }
            }
        }
    }

    @Test
    void adjacentFreeExtentsCoalesce() {
        Slab slab = Slab.of(3 * Slab.PAGE_BYTES, 0);
        long[] pageAddresses = {
            slab.allocate(Slab.PAGE_BYTES), slab.allocate(Slab.PAGE_BYTES), slab.allocate(Slab.PAGE_BYTES)
        };
        assertThat(slab.allocate(Slab.PAGE_BYTES)).isZero();
        assertThat(slab.tryFree(pageAddresses[0], Slab.PAGE_BYTES)).isTrue();
        assertThat(slab.tryFree(pageAddresses[2], Slab.PAGE_BYTES)).isTrue();
        assertThat(slab.allocate(2 * Slab.PAGE_BYTES)).isZero();
        assertThat(slab.closeIfEmpty()).isFalse();
        assertThat(slab.tryFree(pageAddresses[1], Slab.PAGE_BYTES)).isTrue();
        assertThat(slab.allocate(3 * Slab.PAGE_BYTES)).isEqualTo(pageAddresses[0]);
        assertThat(slab.tryFree(pageAddresses[0], 3 * Slab.PAGE_BYTES)).isTrue();
        assertThat(slab.closeIfEmpty()).isTrue();
        assertThat(slab.allocate(Slab.PAGE_BYTES)).isZero();
    }
}
