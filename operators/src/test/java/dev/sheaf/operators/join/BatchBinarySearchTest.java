package dev.sheaf.operators.join;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sheaf.columnar.memory.ArenaAllocator;
import dev.sheaf.columnar.memory.Memory;
import dev.sheaf.operators.OperatorTestContext;
import java.util.Arrays;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class BatchBinarySearchTest {
    /** Lengths around the multiples of the fan-out, so that runs start and end on and between samples. */
    private static final int[] RUN_LENGTHS = {0, 1, 15, 16, 17, 255, 256, 257, 4096, 9001};

    enum SearchOrder {
        RANDOM,
        ASCENDING_DENSE,
        ASCENDING_SPARSE
    }

    @ParameterizedTest
    @EnumSource
    void findsTheSamePositionsAsALinearScan(SearchOrder order) {
        Random random = new Random(1);
        long[] keys = Arrays.stream(RUN_LENGTHS)
                .boxed()
                .flatMapToLong(length -> IntStream.range(0, length)
                        .mapToLong(_ -> generateKey(random, length))
                        .sorted())
                .toArray();
        try (OperatorTestContext context = new OperatorTestContext(1, 256)) {
            ArenaAllocator arena = context.createAllocator().region();
            long keysAddress = arena.allocate(8 * (keys.length + 1L));
            IntStream.range(0, keys.length).forEach(i -> Memory.setLong(keysAddress, i, keys[i]));
            BatchBinarySearch.Block block =
                    new BatchBinarySearch(keysAddress, keys.length, 9001, context.getExecutionContext(), arena)
                    .new Block();
            for (int iteration = 0; iteration < 100; iteration++) {
                int[] expected = new int[1 + random.nextInt(BatchBinarySearch.BLOCK_SIZE)];
                for (int i = 0; i < expected.length; i++) {
                    int run = order == SearchOrder.RANDOM
                            ? random.nextInt(RUN_LENGTHS.length)
                            : iteration % RUN_LENGTHS.length;
                    int runStart = Arrays.stream(RUN_LENGTHS, 0, run).sum();
                    int to = runStart + RUN_LENGTHS[run];
                    int from = Math.min(
                            to, runStart + (order == SearchOrder.RANDOM ? random.nextInt(RUN_LENGTHS[run] + 1) : i));
                    long bound = switch (order) {
                        case RANDOM -> generateKey(random, RUN_LENGTHS[run]);
                        case ASCENDING_DENSE -> i;
                        case ASCENDING_SPARSE -> 30L * i;
                    };
                    block.set(i, from, to, bound);
                    expected[i] = IntStream.range(from, to)
                            .filter(position -> keys[position] > bound)
                            .findFirst()
                            .orElse(to);
                }
                block.search(expected.length, random.nextBoolean());
                assertThat(IntStream.range(0, expected.length)
                                .map(block::getResult)
                                .toArray())
                        .isEqualTo(expected);
            }
        }
    }

    private static long generateKey(Random random, int runLength) {
        return switch (random.nextInt(50)) {
            case 0 -> Long.MIN_VALUE;
            case 1 -> Long.MAX_VALUE;
            default -> random.nextInt(runLength + 1);
        };
    }
}
