package dev.sheaf.parquet.encoding;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sheaf.columnar.memory.Allocator;
import dev.sheaf.columnar.memory.ArenaAllocator;
import dev.sheaf.columnar.memory.Memory;
import dev.sheaf.columnar.memory.MemoryPool;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Random;
import org.junit.jupiter.api.Test;

class RleBitPackedDecoderTest {
    private static final int GROUP_COUNT = 40;

    private final Random random = new Random(3);

    /** One bit-packed run. */
    private static ByteCursor encode(int[] values, int bitWidth, ArenaAllocator arena) {
        BitSet bits = new BitSet();
        for (int bit = 0; bit < values.length * bitWidth; bit++) {
            bits.set(bit, (values[bit / bitWidth] >>> (bit % bitWidth) & 1) == 1);
        }
        byte[] packed = Arrays.copyOf(bits.toByteArray(), GROUP_COUNT * bitWidth);
        long runAddress = arena.allocate(1 + packed.length);
        Memory.setByte(runAddress, 0, (byte) (GROUP_COUNT << 1 | 1));
        Memory.copyFromArray(packed, 0, runAddress + 1, packed.length);
        return new ByteCursor(runAddress, 1 + packed.length);
    }

    @Test
    void decodesEveryWidthAndDetectsValueAtLimit() {
        try (MemoryPool pool = new MemoryPool();
                Allocator allocator = pool.createAllocator("the test")) {
            ArenaAllocator arena = allocator.region();
            for (int trial = 0; trial < 20 * 30; trial++) {
                arena.reset();
                int bitWidth = 1 + trial / 20;
                int limit = 1 + random.nextInt((1 << bitWidth) - 1);
                int[] values = random.ints(8 * GROUP_COUNT, 0, limit).toArray();
                boolean isBelowLimit = trial % 2 == 0;
                values[random.nextInt(values.length)] = isBelowLimit ? limit - 1 : limit;
                RleBitPackedDecoder decoder = new RleBitPackedDecoder(bitWidth, encode(values, bitWidth, arena), limit);
                int[] decoded = new int[values.length];
                for (int position = 0; position < values.length; ) {
                    int count = 1 + random.nextInt(values.length - position);
                    long valuesAddress = decoder.read(count, arena).valuesAddress();
                    for (int i = 0; i < count; i++) {
                        decoded[position++] = Memory.getInt(valuesAddress, i);
                    }
                }
                assertThat(decoded).as("bitWidth=%d", bitWidth).isEqualTo(values);
                assertThat(decoder.isBelowLimit()).as("bitWidth=%d", bitWidth).isEqualTo(isBelowLimit);
            }
        }
    }
}
