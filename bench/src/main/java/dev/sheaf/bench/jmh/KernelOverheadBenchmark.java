package dev.sheaf.bench.jmh;

import dev.sheaf.columnar.Batch;
import dev.sheaf.columnar.Gather;
import dev.sheaf.columnar.Hashes;
import dev.sheaf.columnar.memory.Memory;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.util.SplittableRandom;
import java.util.function.IntSupplier;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.TearDown;

/**
 * Measures the cost of bounds checks in a hash probe, and of a specialized loop against a hand-written one. All data is
 * in cache.
 */
@State(Scope.Benchmark)
public class KernelOverheadBenchmark extends BaseBenchmark {
    private static final int BATCH_SIZE = Batch.DEFAULT_ROW_COUNT;
    private static final int SHIFT = Long.SIZE - 13;

    @SuppressWarnings("MustBeClosedChecker") // In tearDown.
    private final Arena arena = Arena.ofShared();

    private final MemorySegment keys = arena.allocate(8L * BATCH_SIZE);
    private final MemorySegment slots = arena.allocate(4L << (Long.SIZE - SHIFT));
    private final MemorySegment output = arena.allocate(8L * BATCH_SIZE);

    @Setup
    public void setUp() {
        SplittableRandom random = new SplittableRandom(1);
        for (int i = 0; i < BATCH_SIZE; i++) {
            long key = random.nextLong();
            keys.setAtIndex(ValueLayout.JAVA_LONG, i, key);
            slots.setAtIndex(ValueLayout.JAVA_INT, Hashes.mix(key) >>> SHIFT, i);
        }
        InMemoryFixture.requireEqual(probeChecked(), probeByAddress());
    }

    private static long runBatches(IntSupplier batch) {
        long total = 0;
        for (int b = 0; b < ROW_COUNT / BATCH_SIZE; b++) {
            total += batch.getAsInt();
        }
        return total;
    }

    private static int isZero(long word) {
        return (int) (~(word | -word) >>> 63);
    }

    @Benchmark
    public long probeChecked() {
        return runBatches(() -> {
            int matchCount = 0;
            for (int i = 0; i < BATCH_SIZE; i++) {
                long key = keys.getAtIndex(ValueLayout.JAVA_LONG_UNALIGNED, i);
                int row = slots.getAtIndex(ValueLayout.JAVA_INT_UNALIGNED, Hashes.mix(key) >>> SHIFT);
                output.setAtIndex(ValueLayout.JAVA_INT_UNALIGNED, matchCount, row);
                matchCount += isZero(key ^ keys.getAtIndex(ValueLayout.JAVA_LONG_UNALIGNED, row));
            }
            return matchCount;
        });
    }

    @Benchmark
    public long probeByAddress() {
        return runBatches(() -> probe(keys.address(), slots.address(), output.address()));
    }

    private static int probe(long keysAddress, long slotsAddress, long outputAddress) {
        int matchCount = 0;
        for (int i = 0; i < BATCH_SIZE; i++) {
            long key = Memory.getLong(keysAddress, i);
            int row = Memory.getInt(slotsAddress, (int) (Hashes.mix(key) >>> SHIFT));
            Memory.setInt(outputAddress, matchCount, row);
            matchCount += isZero(key ^ Memory.getLong(keysAddress, row));
        }
        return matchCount;
    }

    @Benchmark
    public long gatherChecked() {
        return runBatches(() -> {
            for (int i = 0; i < BATCH_SIZE; i++) {
                int index = slots.getAtIndex(ValueLayout.JAVA_INT_UNALIGNED, i);
                output.setAtIndex(
                        ValueLayout.JAVA_LONG_UNALIGNED, i, keys.getAtIndex(ValueLayout.JAVA_LONG_UNALIGNED, index));
            }
            return Memory.getInt(output.address(), 0);
        });
    }

    @Benchmark
    public long gatherCloned() {
        return runBatches(() -> {
            Gather.gatherValues(8, keys.address(), slots.address(), output.address(), BATCH_SIZE);
            return Memory.getInt(output.address(), 0);
        });
    }

    @Benchmark
    public long gatherHandWritten() {
        return runBatches(() -> gather(keys.address(), slots.address(), output.address(), BATCH_SIZE));
    }

    private static int gather(long valuesAddress, long indicesAddress, long outputAddress, int count) {
        for (int i = 0; i < count; i++) {
            Memory.setLong(outputAddress, i, Memory.getLong(valuesAddress, Memory.getInt(indicesAddress, i)));
        }
        return Memory.getInt(outputAddress, 0);
    }

    @TearDown
    public void tearDown() {
        arena.close();
    }
}
