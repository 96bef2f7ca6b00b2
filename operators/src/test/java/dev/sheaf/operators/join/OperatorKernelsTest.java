package dev.sheaf.operators.join;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sheaf.columnar.Batch;
import dev.sheaf.columnar.Bitmaps;
import dev.sheaf.columnar.Column;
import dev.sheaf.columnar.Columns;
import dev.sheaf.columnar.IntegerRange;
import dev.sheaf.columnar.SelectionVectors;
import dev.sheaf.columnar.memory.Allocator;
import dev.sheaf.columnar.memory.ArenaAllocator;
import dev.sheaf.columnar.memory.Memory;
import dev.sheaf.columnar.sort.SortPermutation;
import dev.sheaf.columnar.type.PhysicalType;
import dev.sheaf.columnar.type.Type;
import dev.sheaf.operators.ExecutionContext;
import dev.sheaf.operators.OperatorTestContext;
import dev.sheaf.operators.aggregate.DistinctRowSet;
import dev.sheaf.operators.key.KeyField;
import dev.sheaf.operators.key.KeyLayout;
import dev.sheaf.operators.window.kernel.WindowKernels;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.function.IntToLongFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Compares the key, join and window kernels with plain Java, at whichever vector width the test runs. */
class OperatorKernelsTest {
    private static final int[] ROW_COUNTS = {0, 1, 3, 15, 16, 17, 63, 64, 65, 255, 256, 257, 1000, 1027};

    private final OperatorTestContext testContext = new OperatorTestContext(1, 4096);
    private final ExecutionContext context = testContext.getExecutionContext();
    private final Allocator allocator = testContext.createAllocator();
    private final ArenaAllocator arena = allocator.region();
    private final SplittableRandom random = new SplittableRandom(27);

    @AfterEach
    void closeContext() {
        testContext.close();
    }

    private Column.Flat createColumn(PhysicalType layout, long[] values) {
        long valuesAddress = arena.allocate(layout.getByteCount(values.length));
        for (int i = 0; i < values.length; i++) {
            Memory.setInteger(valuesAddress, i, layout.getWidth(), values[i]);
        }
        return new Column.Flat(layout, valuesAddress, 0);
    }

    private long writeInts(long[] values) {
        return createColumn(PhysicalType.I32, values).valuesAddress();
    }

    private static long[] readValues(long address, int count, int width) {
        return generateValues(count, i -> Memory.getInteger(address, i, width));
    }

    private static long[] generateValues(int count, IntToLongFunction generator) {
        return IntStream.range(0, count).mapToLong(generator).toArray();
    }

    @ParameterizedTest
    @EnumSource(
            value = PhysicalType.class,
            names = {"I16", "I32", "I64"})
    void packsKeysAndDetectsValuesOutOfRange(PhysicalType layout) {
        for (int count : ROW_COUNTS) {
            KeyField field = new KeyField(layout, true, new IntegerRange(-500, 523));
            KeyLayout keyLayout = new KeyLayout(List.of(field, field));
            long[] left = random.longs(count, -500, 524).toArray();
            long[] right = random.longs(count, -500, 524).toArray();
            long keysAddress =
                    keyLayout.encode(List.of(createColumn(layout, left), createColumn(layout, right)), count, arena);
            assertThat(readValues(keysAddress, count, 8))
                    .isEqualTo(generateValues(count, i -> (left[i] + 500) | (right[i] + 500) << 10 | 3 << 20));
            if (count > 0) {
                right[random.nextInt(count)] = random.nextBoolean() ? 524 : -501;
                assertThatThrownBy(() -> keyLayout.encode(
                                List.of(createColumn(layout, left), createColumn(layout, right)), count, arena))
                        .hasMessageContaining("outside its minimum and maximum");
            }
        }
    }

    @Test
    void findsEachGroupOnce() {
        DistinctRowSet actual = new DistinctRowSet(List.of(Type.Primitive.BIGINT), allocator);
        Set<Long> seenKeys = new HashSet<>();
        for (int count : ROW_COUNTS) {
            long[] keys = generateValues(count, _ -> random.nextLong(-700, 700) << 40);
            Batch newRows =
                    actual.addAndSelectNew(new Batch(count, List.of(createColumn(PhysicalType.I64, keys)), 0), arena);
            assertThat(readValues(
                            Columns.flatten(newRows.getColumn(0), newRows.rowCount(), arena)
                                    .valuesAddress(),
                            newRows.rowCount(),
                            8))
                    .isEqualTo(Arrays.stream(keys).filter(seenKeys::add).toArray());
        }
    }

    @ParameterizedTest
    @EnumSource(
            value = PhysicalType.class,
            names = {"I16", "I32", "I64"})
    void probesDenseAndHashedKeys(PhysicalType layout) {
        int keyCount = 300;
        long layoutMax = Long.MAX_VALUE >> (Long.SIZE - 8 * layout.getWidth());
        for (long min : new long[] {-100, -layoutMax - 1, layoutMax - keyCount + 1}) {
            Column.Flat buildKeys = createColumn(layout, generateValues(keyCount, i -> min + i));
            KeyIndex dense = new PerfectHashKeyIndex(
                    buildKeys, keyCount, new IntegerRange(min, min + keyCount - 1), context, allocator);
            KeyIndex hashed = new HashKeyIndex(
                    new KeyLayout(List.of(new KeyField(layout, false, null))),
                    List.of(buildKeys),
                    0,
                    keyCount,
                    context,
                    allocator);
            for (int count : ROW_COUNTS) {
                for (int margin : new int[] {0, 200}) {
                    long[] offsets =
                            random.longs(count, -margin, keyCount + margin).toArray();
                    long[] expectedRows = LongStream.range(0, count)
                            .filter(i -> offsets[(int) i] >= 0 && offsets[(int) i] < keyCount)
                            .toArray();
                    for (KeyIndex index : List.of(dense, hashed)) {
                        long hitsAddress = SelectionVectors.allocate(count, arena);
                        long ranksAddress = SelectionVectors.allocate(count, arena);
                        int hitCount = index.lookUp(
                                List.of(createColumn(layout, generateValues(count, i -> min + offsets[i]))),
                                count,
                                hitsAddress,
                                ranksAddress,
                                arena);
                        assertThat(readValues(hitsAddress, hitCount, 4)).isEqualTo(expectedRows);
                        assertThat(readValues(ranksAddress, hitCount, 4))
                                .isEqualTo(generateValues(hitCount, i -> offsets[(int) expectedRows[i]]));
                    }
                }
            }
        }
    }

    @ParameterizedTest
    @EnumSource(
            value = PhysicalType.class,
            names = {"I32", "I64"})
    void probesSparseKeysAsMapDoes(PhysicalType layout) {
        int unusedBits = Long.SIZE - 8 * layout.getWidth();
        for (int keyCount : new int[] {1, 2, 255, 1000}) {
            long span = 1L << (layout == PhysicalType.I32 ? 30 : 53);
            for (long min :
                    new long[] {0, -span / 2, Long.MIN_VALUE >> unusedBits, (Long.MAX_VALUE >> unusedBits) - span + 1
                    }) {
                long[] keys = generateValues(keyCount, _ -> min + random.nextLong(3000) * (span / 3000));
                Map<Long, Integer> expectedRanks = new HashMap<>();
                IntStream.range(0, keyCount).forEach(row -> expectedRanks.putIfAbsent(keys[row], row));
                Column.Flat buildKeys = createColumn(layout, keys);
                IntegerRange range = IntegerRange.of(layout, buildKeys.valuesAddress(), keyCount);
                assertThat(PackedKeyIndex.isApplicable(layout, range, keyCount)).isTrue();
                KeyIndex index = new PackedKeyIndex(buildKeys, keyCount, range, context, allocator);
                assertThat(index.isUnique()).isEqualTo(expectedRanks.size() == keyCount);
                int count = ROW_COUNTS[random.nextInt(7, ROW_COUNTS.length)];
                // Half of the probes differ from a key in one bit, which may be above the bits that a slot holds.
                long[] probes = generateValues(
                        count,
                        _ -> (keys[random.nextInt(keyCount)] ^ random.nextLong(2) << random.nextInt(64))
                                << unusedBits
                                >> unusedBits);
                long[] expectedRows = LongStream.range(0, count)
                        .filter(i -> expectedRanks.containsKey(probes[(int) i]))
                        .toArray();
                long hitsAddress = SelectionVectors.allocate(count, arena);
                long ranksAddress = SelectionVectors.allocate(count, arena);
                int hitCount =
                        index.lookUp(List.of(createColumn(layout, probes)), count, hitsAddress, ranksAddress, arena);
                assertThat(readValues(hitsAddress, hitCount, 4)).isEqualTo(expectedRows);
                assertThat(readValues(ranksAddress, hitCount, 4))
                        .isEqualTo(generateValues(hitCount, i -> expectedRanks.get(probes[(int) expectedRows[i]])));
            }
        }
    }

    @ParameterizedTest
    @EnumSource(
            value = PhysicalType.class,
            names = {"I16", "I32", "I64"})
    void probesBitmapAndBloomFilter(PhysicalType layout) {
        int unusedBits = Long.SIZE - 8 * layout.getWidth();
        for (long min : new long[] {-100, Long.MIN_VALUE >> unusedBits, (Long.MAX_VALUE >> unusedBits) - 4999}) {
            long[] keys = generateValues(1000, _ -> min + random.nextInt(5000));
            Set<Long> keySet = Arrays.stream(keys).boxed().collect(Collectors.toSet());
            Column.Flat buildKeys = createColumn(layout, keys);
            JoinKeyDynamicFilter bitmap = new PerfectHashKeyIndex(
                    buildKeys,
                    keys.length,
                    IntegerRange.of(layout, buildKeys.valuesAddress(), keys.length),
                    context,
                    allocator);
            JoinKeyDynamicFilter bloomFilter = new JoinKeyBloomFilter(buildKeys, keys.length, context, allocator);
            long[] probes = generateValues(
                    1027,
                    i -> (min + random.nextInt(-500, 5500) + (i % 8 == 0 ? 1L << 32 : 0)) << unusedBits >> unusedBits);
            long[] expected = generateValues(probes.length, i -> keySet.contains(probes[i]) ? 1 : 0);
            assertThat(applyFilter(bitmap, layout, probes)).isEqualTo(expected);
            long[] actual = applyFilter(bloomFilter, layout, probes);
            // A single row always takes the scalar loop.
            assertThat(actual)
                    .isEqualTo(generateValues(
                            probes.length,
                            i -> expected[i] | applyFilter(bloomFilter, layout, new long[] {probes[i]})[0]));
            assertThat(IntStream.range(0, probes.length).filter(i -> actual[i] < expected[i]))
                    .isEmpty();
            assertThat(LongStream.of(actual).sum() - LongStream.of(expected).sum())
                    .as("false positives")
                    .isLessThan(30);
        }
    }

    private long[] applyFilter(JoinKeyDynamicFilter filter, PhysicalType layout, long[] keys) {
        long resultAddress = Bitmaps.allocate(keys.length, arena);
        filter.test(createColumn(layout, keys), keys.length, resultAddress, arena);
        return generateValues(keys.length, i -> Bitmaps.getBit(resultAddress, i));
    }

    @Test
    void compactsMatches() {
        for (int count : ROW_COUNTS) {
            long[] ranks = random.longs(count, -1, 2).toArray();
            long ranksAddress = writeInts(ranks);
            long hitsAddress = SelectionVectors.allocate(count, arena);
            int hitCount = KeyIndex.compact(ranksAddress, count, hitsAddress);
            assertThat(readValues(ranksAddress, hitCount, 4))
                    .isEqualTo(Arrays.stream(ranks).filter(rank -> rank >= 0).toArray());
            assertThat(readValues(hitsAddress, hitCount, 4))
                    .isEqualTo(LongStream.range(0, count)
                            .filter(i -> ranks[(int) i] >= 0)
                            .toArray());
        }
    }

    @Test
    void computesWindowPositions() {
        for (int count : ROW_COUNTS) {
            int first = random.nextBoolean() ? 50 : Integer.MAX_VALUE - 2000;
            long[] starts = generateValues(count, i -> first + i - random.nextLong(50));
            long[] ends = generateValues(count, i -> first + i + random.nextLong(1, 50));
            long startsAddress = writeInts(starts);
            long endsAddress = writeInts(ends);
            assertThat(readValues(SelectionVectors.createSequence(first, count, arena), count, 4))
                    .isEqualTo(generateValues(count, i -> (long) first + i));
            assertThat(readValues(WindowKernels.subtract(startsAddress, endsAddress, 1, count, arena), count, 8))
                    .isEqualTo(generateValues(count, i -> starts[i] - ends[i] + 1));
            for (int offset : new int[] {-Integer.MAX_VALUE, -20, 0, 20, Integer.MAX_VALUE}) {
                assertThat(readValues(
                                WindowKernels.clampOffsets(first, offset, startsAddress, endsAddress, count, arena),
                                count,
                                4))
                        .isEqualTo(
                                generateValues(count, i -> Math.clamp((long) first + i + offset, starts[i], ends[i])));
            }
            long[] otherStarts = generateValues(count, i -> starts[i] + random.nextLong(-1, 80));
            long[] otherEnds = generateValues(count, i -> otherStarts[i] + random.nextLong(80));
            long outputStartsAddress = SelectionVectors.allocate(count, arena);
            long outputEndsAddress = SelectionVectors.allocate(count, arena);
            WindowKernels.intersect(
                    startsAddress,
                    endsAddress,
                    writeInts(otherStarts),
                    writeInts(otherEnds),
                    count,
                    outputStartsAddress,
                    outputEndsAddress);
            long[] expectedStarts = generateValues(count, i -> Math.max(starts[i], otherStarts[i]));
            assertThat(readValues(outputStartsAddress, count, 4)).isEqualTo(expectedStarts);
            assertThat(readValues(outputEndsAddress, count, 4))
                    .isEqualTo(generateValues(
                            count, i -> Math.max(expectedStarts[i], Math.min(ends[i], otherEnds[i]))));
        }
    }

    @ParameterizedTest
    @EnumSource(
            value = PhysicalType.class,
            names = {"I32", "I64"})
    void sumsFramesThroughPrefixSums(PhysicalType layout) {
        for (int count : ROW_COUNTS) {
            long[] values = generateValues(count, _ -> random.nextLong() >> (Long.SIZE - 8 * layout.getWidth()));
            long prefixSumsAddress = arena.allocate(8L * (count + 1));
            Memory.setLong(prefixSumsAddress, 0, 27);
            WindowKernels.computePrefixSums(
                    createColumn(layout, values).valuesAddress(), layout.getWidth(), count, 27, prefixSumsAddress + 8);
            for (int precedingCount : new int[] {0, 6, 200}) {
                int partitionSize = random.nextInt(100, 600);
                long[] starts = generateValues(count, i -> Math.max(i - precedingCount, i - i % partitionSize));
                long[] ends = generateValues(count, i -> i + (random.nextInt(300) == 0 ? 0 : 1));
                long outputAddress = arena.allocate(8L * count);
                WindowKernels.sumFrames(prefixSumsAddress, writeInts(starts), writeInts(ends), count, outputAddress, 8);
                assertThat(readValues(outputAddress, count, 8))
                        .isEqualTo(generateValues(
                                count,
                                i -> Arrays.stream(values, (int) starts[i], (int) ends[i])
                                        .sum()));
            }
        }
    }

    @Test
    void computesPairMaximums() {
        for (int count : ROW_COUNTS) {
            int distance = random.nextInt(1, 20);
            long[] values = random.longs(count + distance).toArray();
            assertThat(readValues(
                            WindowKernels.computePairMaximums(
                                    createColumn(PhysicalType.I64, values).valuesAddress(), distance, count, arena),
                            count,
                            8))
                    .isEqualTo(generateValues(count, i -> Math.max(values[i], values[i + distance])));
        }
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 3, 20, 5000})
    void fillsRunSpans(int meanRunLength) {
        for (int count : ROW_COUNTS) {
            int first = random.nextInt(100);
            int rowCount = first + count + 1;
            long[] flags = generateValues(
                    rowCount,
                    i -> i == 0 || random.nextInt(meanRunLength) == 0
                            ? SortPermutation.NEW_PARTITION
                            : random.nextInt(2));
            long[] runStarts = LongStream.rangeClosed(0, rowCount)
                    .filter(i -> i == rowCount || flags[(int) i] == SortPermutation.NEW_PARTITION)
                    .toArray();
            long[] outputAddresses = generateValues(3, _ -> SelectionVectors.allocate(count, arena));
            WindowKernels.fillSpans(
                    createColumn(PhysicalType.I8, flags).valuesAddress(),
                    SortPermutation.NEW_PARTITION,
                    writeInts(runStarts),
                    runStarts.length - 1,
                    first,
                    count,
                    outputAddresses[0],
                    outputAddresses[1],
                    outputAddresses[2]);
            long[] expectedRuns = generateValues(
                    count,
                    i -> Arrays.stream(runStarts)
                                    .filter(start -> start <= first + i)
                                    .count()
                            - 1);
            assertThat(readValues(outputAddresses[0], count, 4)).isEqualTo(expectedRuns);
            assertThat(readValues(outputAddresses[1], count, 4))
                    .isEqualTo(generateValues(count, i -> runStarts[(int) expectedRuns[i]]));
            assertThat(readValues(outputAddresses[2], count, 4))
                    .isEqualTo(generateValues(count, i -> runStarts[(int) expectedRuns[i] + 1]));
        }
    }
}
