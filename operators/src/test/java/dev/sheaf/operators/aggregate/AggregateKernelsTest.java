package dev.sheaf.operators.aggregate;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sheaf.columnar.Column;
import dev.sheaf.columnar.memory.Allocator;
import dev.sheaf.columnar.memory.ArenaAllocator;
import dev.sheaf.columnar.memory.Memory;
import dev.sheaf.columnar.type.PhysicalType;
import dev.sheaf.expression.aggregate.FusedSumUpdater;
import dev.sheaf.operators.OperatorTestContext;
import dev.sheaf.operators.key.KeyField;
import dev.sheaf.operators.key.KeyLayout;
import java.math.BigInteger;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Compares the kernels of a grouping with plain Java, at whichever vector width the test runs. */
class AggregateKernelsTest {
    private final OperatorTestContext testContext = new OperatorTestContext(1, 4096);
    private final Allocator allocator = testContext.createAllocator();
    private final ArenaAllocator arena = allocator.region();
    private final SplittableRandom random = new SplittableRandom(27);

    @AfterEach
    void closeContext() {
        testContext.close();
    }

    private long writeValues(long[] values, int width) {
        long valuesAddress = arena.allocate((long) width * values.length);
        for (int i = 0; i < values.length; i++) {
            Memory.setInteger(valuesAddress, i, width, values[i]);
        }
        return valuesAddress;
    }

    /** The last batches have keys that differ from cached ones only in their upper halves. */
    @ParameterizedTest
    @ValueSource(longs = {0, -5_000_000_000L, Long.MAX_VALUE - 1_000_000})
    void assignsGroupIdsThroughTagCache(long minKey) {
        KeyLayout keyLayout = new KeyLayout(List.of(new KeyField(PhysicalType.I64, false, null)));
        Map<Long, Integer> expectedGroups = new HashMap<>();
        try (AggregateHashTable table = AggregateHashTable.ofKeys(keyLayout, keyLayout.bytes(), allocator)) {
            for (int batch = 0; batch < 24; batch++) {
                arena.reset();
                int keyCount = batch < 18 ? 10 : 2000;
                int upperHalfCount = batch < 22 ? 1 : 2;
                long[] keys = LongStream.generate(() ->
                                minKey + 7919L * random.nextInt(keyCount) + (random.nextLong(upperHalfCount) << 32))
                        .limit(4000 + batch)
                        .toArray();
                long groupsAddress = table.findOrAddGroups(
                        List.of(new Column.Flat(PhysicalType.I64, writeValues(keys, 8), 0)), keys.length, arena, arena);
                assertThat(IntStream.range(0, keys.length)
                                .map(i -> Memory.getInt(groupsAddress, i))
                                .toArray())
                        .isEqualTo(Arrays.stream(keys)
                                .mapToInt(key -> expectedGroups.computeIfAbsent(key, _ -> expectedGroups.size() + 1))
                                .toArray());
            }
        }
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 2, 4, 8, 9})
    void addsCountsAndSumsOfFewGroups(int groupCount) {
        for (int rowCount : new int[] {0, 1, 15, 64, 257, 1027}) {
            for (int unusedBits : new int[] {0, 9, 11, 60}) {
                long[] values =
                        random.longs(rowCount).map(value -> value >> unusedBits).toArray();
                long[] groups = random.longs(rowCount, 1, groupCount + 1).toArray();
                // A row has a count, a sum and the sum's overflow count.
                long rowsAddress = arena.allocateZeroed(24L * (groupCount + 1));
                LaneAccumulator.add(
                        List.of(
                                new FusedSumUpdater.SumTerm(PhysicalType.BIT, false, rowsAddress, 0, 0),
                                new FusedSumUpdater.SumTerm(
                                        PhysicalType.I64, true, rowsAddress + 8, writeValues(values, 8), 0)),
                        24,
                        writeValues(groups, 4),
                        rowCount,
                        groupCount,
                        arena);
                for (int group : IntStream.rangeClosed(0, groupCount).toArray()) {
                    List<BigInteger> addends = IntStream.range(0, rowCount)
                            .filter(i -> groups[i] == group)
                            .mapToObj(i -> BigInteger.valueOf(values[i]))
                            .toList();
                    assertThat(Memory.getWord(rowsAddress, group, 3, 0)).isEqualTo(addends.size());
                    assertThat(BigInteger.valueOf(Memory.getWord(rowsAddress, group, 3, 2))
                                    .shiftLeft(Long.SIZE)
                                    .add(BigInteger.valueOf(Memory.getWord(rowsAddress, group, 3, 1))))
                            .isEqualTo(addends.stream().reduce(BigInteger.ZERO, BigInteger::add));
                }
            }
        }
    }
}
