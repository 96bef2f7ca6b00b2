package dev.sheaf.columnar.sort;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.sheaf.columnar.Column;
import dev.sheaf.columnar.ScalarValues;
import dev.sheaf.columnar.TaskRunner;
import dev.sheaf.columnar.jit.SimdSupport;
import dev.sheaf.columnar.memory.Allocator;
import dev.sheaf.columnar.memory.ArenaAllocator;
import dev.sheaf.columnar.memory.Memory;
import dev.sheaf.columnar.memory.MemoryPool;
import dev.sheaf.columnar.simd.SimdSort;
import dev.sheaf.columnar.type.PhysicalType;
import dev.sheaf.columnar.type.Type;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.SplittableRandom;
import java.util.function.IntToLongFunction;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Compares the sort and its kernels with plain Java, at whichever vector width the test runs. */
class SortKernelsTest {
    private static final int[] ROW_COUNTS = {0, 1, 2, 3, 7, 8, 9, 21, 63, 64, 65, 255, 256, 257, 1000, 9001};
    private static final double[] SPECIAL_DOUBLES = {
        0.0,
        -0.0,
        Double.NaN,
        Double.longBitsToDouble(-1),
        Double.longBitsToDouble(0x7FF0_0000_0000_0001L),
        Double.POSITIVE_INFINITY,
        Double.NEGATIVE_INFINITY,
        Double.MIN_VALUE,
        -Double.MIN_VALUE
    };

    private final MemoryPool pool = new MemoryPool();
    private final Allocator allocator = pool.createAllocator("a test");
    private final ArenaAllocator arena = allocator.region();
    private final SplittableRandom random = new SplittableRandom(27);

    @AfterEach
    void closeMemory() {
        allocator.close();
        pool.close();
    }

    @ParameterizedTest
    @EnumSource(
            value = Type.Primitive.class,
            names = {"SMALLINT", "INTEGER", "BIGINT", "DOUBLE"})
    void sortsAndMarksBoundariesAsComparatorDoes(Type.Primitive type) {
        for (int rowCount : ROW_COUNTS) {
            for (int valueBits : new int[] {3, 14, 64}) {
                SortColumn partition = createKey(Type.Primitive.INTEGER, rowCount, random.nextInt(1, 4));
                SortColumn order = createKey(type, rowCount, valueBits);
                assertSorts(List.of(partition, order), rowCount);
            }
        }
    }

    @Test
    void sortsPresortedInput() {
        int rowCount = 11_001;
        List<IntToLongFunction> generators = List.of(
                row -> row,
                row -> row / 3,
                row -> row / 9000,
                row -> row + random.nextLong(1500),
                row -> (row + random.nextLong(100)) / 50,
                row -> row == rowCount - 1 ? -1 : row,
                row -> row / 2048 % 2 * 1_000_000L + row,
                row -> row % 5600 * 2 + row / 5600);
        for (IntToLongFunction generator : generators) {
            for (boolean descending : new boolean[] {false, true}) {
                Type type = descending || random.nextBoolean() ? Type.Primitive.BIGINT : Type.Primitive.INTEGER;
                long valuesAddress = arena.allocate(type.layout().getByteCount(rowCount));
                for (int row = 0; row < rowCount; row++) {
                    Memory.setInteger(valuesAddress, row, type.layout().getWidth(), generator.applyAsLong(row));
                }
                SortColumn key =
                        new SortColumn(type, new Column.Flat(type.layout(), valuesAddress, 0), descending, false);
                assertSorts(List.of(key), rowCount);
                assertSorts(List.of(key, createKey(Type.Primitive.BIGINT, rowCount, 64)), rowCount);
            }
        }
    }

    @Test
    void countsDescentsAndMergesRuns() {
        for (int leftCount : ROW_COUNTS) {
            int middle = leftCount + 1;
            int count = middle + random.nextInt(1, 2 * middle + 1);
            long[] entries = random.longs(count, 0, Long.MAX_VALUE).toArray();
            long flipMask = random.nextBoolean() ? 0 : -1;
            assertThat(SortedRuns.countDescents(PhysicalType.I64, writeLongs(entries), 0, count - 1, flipMask))
                    .isEqualTo(IntStream.range(1, count)
                            .filter(i -> (entries[i - 1] ^ flipMask) > (entries[i] ^ flipMask))
                            .count());
            Arrays.sort(entries, 0, middle);
            Arrays.sort(entries, middle, count);
            long entriesAddress = writeLongs(entries);
            SortedRuns.merge(entriesAddress, arena.allocate(8L * count), 0, middle, count);
            Arrays.sort(entries);
            assertThat(IntStream.range(0, count)
                            .mapToLong(i -> Memory.getLong(entriesAddress, i))
                            .toArray())
                    .isEqualTo(entries);
        }
    }

    private long writeLongs(long[] values) {
        return ScalarValues.toColumn(
                        Type.Primitive.BIGINT, Arrays.stream(values).boxed().toList(), arena)
                .valuesAddress();
    }

    private static List<Integer> readRows(SortPermutation permutation, int rowCount) {
        return IntStream.range(0, rowCount)
                .mapToObj(i -> Memory.getInt(permutation.getRowsAddress(), i))
                .toList();
    }

    /** Sorts by one or two keys, of which the first defines partitions. */
    private void assertSorts(List<SortColumn> keys, int rowCount) {
        Comparator<Integer> byPartition = createComparator(keys.getFirst(), rowCount);
        Comparator<Integer> byKeys = byPartition.thenComparing(createComparator(keys.getLast(), rowCount));
        List<Integer> expectedRows =
                IntStream.range(0, rowCount).boxed().sorted(byKeys).toList();
        SortPermutation actual =
                new SortPermutation(keys, rowCount, 1, null, TaskRunner.createSequential(allocator), allocator);
        assertThat(readRows(actual, rowCount)).isEqualTo(expectedRows);
        assertThat(readRows(
                        new SortPermutation(
                                keys,
                                rowCount,
                                SortPermutation.NO_BOUNDARIES,
                                null,
                                TaskRunner.createSequential(allocator),
                                allocator),
                        rowCount))
                .isEqualTo(expectedRows);
        byte[] expectedFlags = new byte[rowCount];
        for (int i = 0; i < rowCount; i++) {
            if (i == 0 || byPartition.compare(expectedRows.get(i - 1), expectedRows.get(i)) != 0) {
                expectedFlags[i] = SortPermutation.NEW_PARTITION;
            } else if (byKeys.compare(expectedRows.get(i - 1), expectedRows.get(i)) != 0) {
                expectedFlags[i] = SortPermutation.NEW_PEERS;
            }
        }
        assertThat(Memory.toArray(actual.getBoundaryFlagsAddress(), rowCount)).isEqualTo(expectedFlags);
    }

    private SortColumn createKey(Type type, int rowCount, int valueBits) {
        long valuesAddress = arena.allocate(type.layout().getByteCount(rowCount));
        for (int row = 0; row < rowCount; row++) {
            long value = random.nextLong() >> (Long.SIZE - valueBits);
            if (type == Type.Primitive.DOUBLE) {
                value = Double.doubleToRawLongBits(
                        random.nextInt(8) == 0 ? SPECIAL_DOUBLES[random.nextInt(SPECIAL_DOUBLES.length)] : value / 4.0);
            }
            Memory.setInteger(valuesAddress, row, type.layout().getWidth(), value);
        }
        return new SortColumn(type, new Column.Flat(type.layout(), valuesAddress, 0), random.nextBoolean(), false);
    }

    private static Comparator<Integer> createComparator(SortColumn key, int rowCount) {
        PhysicalType layout = key.type().layout();
        long[] bits = IntStream.range(0, rowCount)
                .mapToLong(row -> Memory.getInteger(key.values().valuesAddress(), row, layout.getWidth()))
                .toArray();
        Comparator<Integer> ascending = layout.isFloat()
                ? Comparator.comparingDouble(row -> Double.longBitsToDouble(bits[row]) + 0.0)
                : Comparator.comparingLong(row -> bits[row]);
        return key.descending() ? ascending.reversed() : ascending;
    }

    @Test
    void networkMatchesThreeTranspositionStages() {
        assumeTrue(SimdSupport.shouldVectorize(1 << 10), "SIMD is not enabled");
        for (int count : ROW_COUNTS) {
            long[] entries = random.longs(count, 0, Long.MAX_VALUE).toArray();
            long sourceAddress = writeLongs(entries);
            long targetAddress = arena.allocate(8L * count);
            int processedCount = SimdSort.applyNetwork(sourceAddress, targetAddress, count);
            assertThat(processedCount).isBetween(Math.min(count, 256), count);
            for (int stage = 0; stage < 3; stage++) {
                for (int i = stage % 2; i + 1 < processedCount; i += 2) {
                    Arrays.sort(entries, i, i + 2);
                }
            }
            assertThat(IntStream.range(0, processedCount)
                            .mapToLong(i -> Memory.getLong(targetAddress, i))
                            .toArray())
                    .isEqualTo(Arrays.copyOf(entries, processedCount));
        }
    }

    @Test
    void countsAndCollectsFlagsInRange() {
        int flagCount = 100;
        long flagsAddress = arena.allocate(flagCount);
        IntStream.range(0, flagCount).forEach(i -> Memory.setByte(flagsAddress, i, (byte) random.nextInt(3)));
        for (int trial = 0; trial < 200; trial++) {
            int from = random.nextInt(flagCount);
            int to = random.nextInt(from, flagCount + 1);
            byte minFlag = random.nextBoolean() ? SortPermutation.NEW_PEERS : SortPermutation.NEW_PARTITION;
            int[] expected = IntStream.range(from, to)
                    .filter(i -> Memory.getByte(flagsAddress, i) >= minFlag)
                    .toArray();
            long positionsAddress = arena.allocateZeroed(4L * (expected.length + 1));
            BoundaryFlags.collect(flagsAddress, from, to, minFlag, positionsAddress);
            assertThat(BoundaryFlags.count(flagsAddress, from, to, minFlag)).isEqualTo(expected.length);
            assertThat(IntStream.rangeClosed(0, expected.length)
                            .map(i -> Memory.getInt(positionsAddress, i))
                            .toArray())
                    .isEqualTo(Arrays.copyOf(expected, expected.length + 1));
        }
    }
}
