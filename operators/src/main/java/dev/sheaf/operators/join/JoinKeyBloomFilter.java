package dev.sheaf.operators.join;

import dev.sheaf.columnar.Column;
import dev.sheaf.columnar.Columns;
import dev.sheaf.columnar.jit.NoInline;
import dev.sheaf.columnar.jit.SimdSupport;
import dev.sheaf.columnar.memory.Allocator;
import dev.sheaf.columnar.memory.ArenaAllocator;
import dev.sheaf.columnar.memory.Memory;
import dev.sheaf.columnar.simd.SimdBitProbes;
import dev.sheaf.columnar.simd.SimdKernel;
import dev.sheaf.operators.ExecutionContext;
import dev.sheaf.operators.key.KeyField;
import dev.sheaf.operators.key.KeyLayout;
import java.util.List;

/** A register-blocked Bloom filter (Lang et al., "Performance-Optimal Filtering"): up to four bits of one word for each key. */
final class JoinKeyBloomFilter implements JoinKeyDynamicFilter {
    private static final int PATTERN_FACTOR = 0x85EB_CA77;

    /** A table lookup takes a third of the instructions of computing a key's bits. No pattern sets the sign bit. */
    private static final long[] PATTERNS = createPatterns();

    private final KeyLayout keyLayout;
    private final int mask;
    private final long wordsAddress;

    JoinKeyBloomFilter(Column.Flat column, int rowCount, ExecutionContext context, Allocator allocator) {
        keyLayout = new KeyLayout(List.of(new KeyField(column.layout(), false, null)));
        mask = Integer.highestOneBit(Math.max(rowCount / 2, 256)) - 1;
        wordsAddress = ParallelBitmapBuilder.build(
                mask + 1,
                rowCount,
                (filterAddress, from, to) -> {
                    try (ArenaAllocator scratch = allocator.region()) {
                        Column.Flat slice = Columns.slice(column.withValidity(0), from, to - from, scratch);
                        add(filterAddress, computeHashes(slice, to - from, scratch), to - from);
                    }
                },
                context,
                allocator);
    }

    private long computeHashes(Column.Flat keys, int count, ArenaAllocator scratch) {
        return keyLayout.hash(keyLayout.encode(List.of(keys), count, scratch), keyLayout.bytes(), count, scratch);
    }

    private static long getPattern(long hash) {
        return PATTERNS[(int) hash >>> 22];
    }

    /** Four 5-bit fields of a product select two bits in each half of the word. The vector probe computes the same. */
    private static long[] createPatterns() {
        long[] patterns = new long[1 << 10];
        for (int index = 0; index < patterns.length; index++) {
            for (int field = 0; field < 4; field++) {
                patterns[index] |= 1L << ((((index * PATTERN_FACTOR) >>> (12 + 5 * field)) & 31) + 31 * (field % 2));
            }
        }
        return patterns;
    }

    private void add(long filterAddress, long hashesAddress, int count) {
        for (int i = 0; i < count; i++) {
            long hash = Memory.getLong(hashesAddress, i);
            int word = (int) (hash >>> 32) & mask;
            Memory.setLong(filterAddress, word, Memory.getLong(filterAddress, word) | getPattern(hash));
        }
    }

    @Override
    public void test(Column.Flat keys, int count, long resultAddress, ArenaAllocator scratch) {
        long hashesAddress = computeHashes(keys, count, scratch);
        int simdCount = 0;
        if (SimdSupport.shouldVectorize(count) && SimdKernel.JOIN_BLOOM_PROBE.isEnabled()) {
            long loadedAddress = scratch.allocate(8L * count);
            simdCount = SimdBitProbes.probeBloomFilter(
                    rowCount -> loadWords(hashesAddress, rowCount, loadedAddress),
                    loadedAddress,
                    hashesAddress,
                    count,
                    PATTERN_FACTOR,
                    resultAddress);
        }
        testHashes(hashesAddress + 8L * simdCount, count - simdCount, resultAddress + simdCount / Byte.SIZE);
    }

    private void loadWords(long hashesAddress, int count, long outputAddress) {
        for (int i = 0; i < count; i++) {
            Memory.setLong(
                    outputAddress,
                    i,
                    Memory.getLong(wordsAddress, (int) (Memory.getLong(hashesAddress, i) >>> 32) & mask));
        }
    }

    @NoInline
    private void testHashes(long hashesAddress, int count, long resultAddress) {
        // The last block of eight may extend into the padding, whose hashes are safe to test.
        for (int group = 0; group < (count + 7) >>> 3; group++) {
            long blockAddress = hashesAddress + 64L * group;
            long presentBits = 0;
            for (int i = 0; i < 8; i++) {
                long hash = Memory.getLong(blockAddress, i);
                long absentBits = getPattern(hash) & ~Memory.getLong(wordsAddress, (int) (hash >>> 32) & mask);
                presentBits |= (absentBits - 1) >>> 63 << i;
            }
            Memory.setByte(resultAddress, group, (byte) presentBits);
        }
    }
}
