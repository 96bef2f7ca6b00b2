package dev.sheaf.columnar;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sheaf.columnar.error.SheafException;
import dev.sheaf.columnar.memory.Allocator;
import dev.sheaf.columnar.memory.ArenaAllocator;
import dev.sheaf.columnar.memory.Buffer;
import dev.sheaf.columnar.memory.Memory;
import dev.sheaf.columnar.memory.MemoryPool;
import dev.sheaf.columnar.type.ByteString;
import dev.sheaf.columnar.type.Type;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class ColumnsTest {
    private final MemoryPool pool = new MemoryPool();
    private final Allocator allocator = pool.createAllocator("a test");
    private final ArenaAllocator arena = allocator.region();
    private final Random random = new Random(1);

    @AfterEach
    void assertNoLeaks() {
        allocator.close();
        assertThat(pool.getUsedBytes()).isZero();
    }

    @Test
    void selectionVectorContainsSetBitIndices() {
        for (int iteration = 0; iteration < 200; iteration++) {
            int bitCount = random.nextInt(700);
            double density = random.nextDouble();
            long bitmapAddress = Bitmaps.allocateFilled(bitCount, true, arena);
            int[] expectedIndices = IntStream.range(0, bitCount)
                    .filter(_ -> random.nextDouble() < density)
                    .toArray();
            IntStream.range(0, bitCount)
                    .filter(bit -> Arrays.binarySearch(expectedIndices, bit) < 0)
                    .forEach(bit -> Bitmaps.clear(bitmapAddress, bit));
            long indicesAddress = SelectionVectors.allocate(bitCount, arena);
            assertThat(IntStream.range(0, SelectionVectors.fromBitmap(bitmapAddress, bitCount, indicesAddress))
                            .map(i -> Memory.getInt(indicesAddress, i))
                            .toArray())
                    .isEqualTo(expectedIndices);
        }
    }

    @Test
    void stringsCompareAsUnsignedBytes() {
        List<Object> strings = Stream.generate(() -> generateValue(Type.Primitive.BLOB))
                .filter(Objects::nonNull)
                .limit(200)
                .toList();
        long viewsAddress =
                ScalarValues.toColumn(Type.Primitive.BLOB, strings, arena).valuesAddress();
        for (int i = 0; i < strings.size(); i++) {
            for (int j = 0; j < strings.size(); j++) {
                int order = Integer.signum(ScalarValues.compare(strings.get(i), strings.get(j)));
                assertThat(Integer.signum(StringViews.compare(viewsAddress, i, viewsAddress, j)))
                        .isEqualTo(order);
                assertThat(StringViews.equal(viewsAddress, i, viewsAddress, j)).isEqualTo(order == 0);
            }
        }
    }

    @Test
    void copyOfConcatenatedSlicesOutlivesSource() {
        Type nested = new Type.MapType(Type.Primitive.BLOB, new Type.ListType(Type.Primitive.BOOLEAN));
        for (Type type : List.of(Type.Primitive.BOOLEAN, Type.Primitive.SMALLINT, Type.Primitive.BLOB, nested)) {
            List<Object> values =
                    Stream.generate(() -> generateValue(type)).limit(300).toList();
            Column.Flat copy;
            try (ArenaAllocator source = allocator.region()) {
                Column.Flat column = ScalarValues.toColumn(type, values, source);
                List<Column.Flat> parts =
                        List.of(Columns.slice(column, 0, 77, source), Columns.slice(column, 77, 223, source));
                copy = Columns.copy(Columns.concat(parts, new int[] {77, 223}, source), 300, arena);
            }
            assertThat(IntStream.range(0, 300)
                            .mapToObj(row -> ScalarValues.get(type, copy, row))
                            .toList())
                    .isEqualTo(values);
        }
    }

    private Object generateValue(Type type) {
        return random.nextInt(6) == 0
                ? null
                : switch (type.layout()) {
                    case BIT -> random.nextBoolean();
                    case STRING ->
                        ByteString.fromUtf8("a".repeat(random.nextInt(18))
                                + List.of("", "\0", "é", "b").get(random.nextInt(4)));
                    case LIST ->
                        Stream.generate(() -> generateValue(type.children().getFirst()))
                                .limit(random.nextInt(4))
                                .toList();
                    case STRUCT ->
                        type.children().stream().map(this::generateValue).toList();
                    default -> (long) random.nextInt(100);
                };
    }

    @Test
    void memoryCheckDetectsInvalidAccess() {
        Buffer buffer = allocator.allocate(100);
        assertThatThrownBy(() -> Memory.getByte(buffer.getAddress(), 100 + Memory.PADDING))
                .isInstanceOf(AssertionError.class);
        buffer.close();
        assertThatThrownBy(() -> Memory.getByte(buffer.getAddress(), 0)).isInstanceOf(AssertionError.class);
    }

    @Test
    void poolEnforcesLimit() {
        try (MemoryPool limitedPool = new MemoryPool();
                Allocator sortAllocator = limitedPool.createAllocator("a sort")) {
            limitedPool.getConfig().setLimit(1 << 20);
            assertThatThrownBy(() -> sortAllocator.allocate(2 << 20))
                    .isInstanceOf(SheafException.class)
                    .hasMessageContaining("a sort");
        }
    }
}
