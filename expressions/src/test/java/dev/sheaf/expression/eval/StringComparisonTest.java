package dev.sheaf.expression.eval;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sheaf.columnar.Bitmaps;
import dev.sheaf.columnar.Column;
import dev.sheaf.columnar.ScalarValues;
import dev.sheaf.columnar.memory.Allocator;
import dev.sheaf.columnar.memory.ArenaAllocator;
import dev.sheaf.columnar.memory.MemoryPool;
import dev.sheaf.columnar.type.ByteString;
import dev.sheaf.columnar.type.Type;
import dev.sheaf.expression.Comparison;
import dev.sheaf.expression.kernel.ComparisonKernels;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag("large")
class StringComparisonTest {
    /** The strings share prefixes of every length, and have zero bytes and bytes above 127. */
    @Test
    void ordersStringsAgainstConstantByUnsignedBytes() {
        SplittableRandom random = new SplittableRandom(27);
        List<String> strings = Stream.generate(() -> "k".repeat(random.nextInt(20))
                        + random.ints(random.nextInt(3), 0, 4)
                                .mapToObj(index -> List.of("\0", "a", "k", "é").get(index))
                                .collect(Collectors.joining()))
                .limit(200)
                .toList();
        try (MemoryPool pool = new MemoryPool();
                Allocator allocator = pool.createAllocator("a test")) {
            ArenaAllocator arena = allocator.region();
            Column.Flat column = ScalarValues.toColumn(
                    Type.Primitive.VARCHAR,
                    strings.stream().<Object>map(ByteString::fromUtf8).toList(),
                    arena);
            for (String constant : strings) {
                for (Comparison comparison : List.of(Comparison.LESS, Comparison.LESS_OR_EQUAL)) {
                    long bitmapAddress = ComparisonKernels.createKernel(comparison, Type.Primitive.VARCHAR)
                            .apply(
                                    List.of(
                                            column,
                                            ScalarValues.toConstantColumn(
                                                    Type.Primitive.VARCHAR, ByteString.fromUtf8(constant), arena)),
                                    strings.size(),
                                    0,
                                    arena)
                            .base()
                            .valuesAddress();
                    assertThat(IntStream.range(0, strings.size())
                                    .mapToObj(row -> Bitmaps.getBit(bitmapAddress, row) == 1)
                                    .toList())
                            .isEqualTo(strings.stream()
                                    .map(string -> string.compareTo(constant) < (comparison == Comparison.LESS ? 0 : 1))
                                    .toList());
                }
            }
        }
    }
}
