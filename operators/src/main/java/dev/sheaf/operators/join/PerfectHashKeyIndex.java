package dev.sheaf.operators.join;

import dev.sheaf.columnar.Bitmaps;
import dev.sheaf.columnar.Column;
import dev.sheaf.columnar.Gather;
import dev.sheaf.columnar.IntegerRange;
import dev.sheaf.columnar.SelectionVectors;
import dev.sheaf.columnar.jit.SimdSupport;
import dev.sheaf.columnar.memory.Allocator;
import dev.sheaf.columnar.memory.ArenaAllocator;
import dev.sheaf.columnar.memory.Memory;
import dev.sheaf.columnar.simd.SimdBitProbes;
import dev.sheaf.columnar.simd.SimdKernel;
import dev.sheaf.columnar.simd.SimdProbes;
import dev.sheaf.columnar.type.PhysicalType;
import dev.sheaf.operators.ExecutionContext;
import java.util.List;

/**
 * Integer keys as a bitmap over their range. It needs no hashing or comparison, a miss reads one bit, and sorted probes
 * read sequentially. A key's rank is its offset in the range or, for a large sparse range, the number of set bits
 * before it.
 */
final class PerfectHashKeyIndex implements KeyIndex, JoinKeyDynamicFilter {
    private static final long MIN_RANGE_LIMIT = 1 << 20;
    private static final int CACHE_RESIDENT_RANGE = 1 << 15;
    private static final long BITS_PER_ROW = 1024;
    private static final long MAX_RANGE_LIMIT = 1L << 30;

    private final Column.Flat column;
    private final int rowCount;
    private final int validRowCount;
    private final ExecutionContext context;
    private final Allocator allocator;
    private final PerfectHashKernels kernels;
    private final long min;

    /** The number of values in the range. The bit at this position is zero, and represents all out-of-range keys. */
    private final long span;

    private final long bitmapAddress;

    /** For each word of the bitmap, the number of bits set before it; or 0 if ranks are offsets. */
    private final long wordRanksAddress;

    private final int distinctCount;

    static boolean isApplicable(IntegerRange range, int rowCount) {
        long limit = Math.clamp(BITS_PER_ROW * rowCount, MIN_RANGE_LIMIT, MAX_RANGE_LIMIT);
        return Long.compareUnsigned(range.max() - range.min(), limit) < 0;
    }

    PerfectHashKeyIndex(
            Column.Flat column, int rowCount, IntegerRange range, ExecutionContext context, Allocator allocator) {
        this.column = column;
        this.rowCount = rowCount;
        this.context = context;
        this.allocator = allocator;
        validRowCount = column.mayHaveNulls() ? Bitmaps.countSetBits(column.validityAddress(), rowCount) : rowCount;
        kernels = PerfectHashKernels.SPECIALIZER.get(column.layout().getWidth());
        min = range.min();
        span = range.max() - range.min() + 1;
        int wordCount = Bitmaps.getWordCount((int) span + 1);
        bitmapAddress = ParallelBitmapBuilder.build(
                wordCount,
                rowCount,
                (localBitmapAddress, from, to) -> kernels.addKeys(column, from, to, min, localBitmapAddress),
                context,
                allocator);
        long countsAddress = allocator.allocate(4L * wordCount).getAddress();
        context.forEachRange(wordCount, (_, from, to) -> {
            for (int w = from; w < to; w++) {
                Memory.setInt(countsAddress, w, Long.bitCount(Memory.getLong(bitmapAddress, w)));
            }
        });
        distinctCount = PrefixSums.computeInPlace(countsAddress, wordCount, context);
        wordRanksAddress = span <= Math.max(2L * distinctCount, Math.min(CACHE_RESIDENT_RANGE, 64L * distinctCount))
                ? 0
                : countsAddress;
    }

    @Override
    public int ranks() {
        return wordRanksAddress == 0 ? (int) span : distinctCount;
    }

    @Override
    public boolean isUnique() {
        return distinctCount == validRowCount;
    }

    @Override
    public long rankOfRows() {
        if (ranks() == rowCount
                && distinctCount == rowCount
                && IntegerRange.isNonDecreasing(column.layout(), column.valuesAddress(), 0, rowCount)) {
            return 0;
        }
        long ranksAddress = allocator.allocate(4L * rowCount).getAddress();
        context.forEachRange(
                rowCount,
                (_, from, to) ->
                        kernels.rankBuildKeys(column, from, to, min, bitmapAddress, wordRanksAddress, ranksAddress));
        return ranksAddress;
    }

    @Override
    public int lookUp(List<Column.Flat> keys, int count, long hitsAddress, long ranksAddress, ArenaAllocator scratch) {
        long presentBitmapAddress = Bitmaps.allocate(count, scratch);
        test(keys.getFirst(), count, presentBitmapAddress, scratch);
        int foundCount = SelectionVectors.fromBitmap(presentBitmapAddress, count, hitsAddress);
        if (foundCount == count && wordRanksAddress == 0 && column.layout() == PhysicalType.I64) {
            SelectionVectors.narrow(keys.getFirst().valuesAddress(), count, (int) min, -1, ranksAddress);
            return count;
        }
        kernels.computeRank(
                keys.getFirst().valuesAddress(),
                hitsAddress,
                foundCount,
                min,
                bitmapAddress,
                wordRanksAddress,
                ranksAddress);
        return foundCount;
    }

    @Override
    public void test(Column.Flat keys, int count, long resultAddress, ArenaAllocator scratch) {
        int simdCount = SimdSupport.shouldVectorize(count)
                ? testVectors(keys.valuesAddress(), count, resultAddress, scratch)
                : 0;
        kernels.test(
                keys.valuesAddress() + column.layout().getByteCount(simdCount),
                count - simdCount,
                min,
                span,
                bitmapAddress,
                resultAddress + simdCount / Byte.SIZE);
    }

    private int testVectors(long keysAddress, int count, long resultAddress, ArenaAllocator scratch) {
        if (distinctCount == span) {
            return SimdProbes.markInRange(column.layout(), keysAddress, count, min, span, resultAddress);
        }
        if (!SimdKernel.JOIN_BITMAP_PROBE.isEnabled()) {
            return 0;
        }
        long wordsAddress = SelectionVectors.allocate(count, scratch);
        return SimdBitProbes.probeBitmap(
                column.layout(),
                keysAddress,
                count,
                min,
                (int) span,
                rowCount -> Gather.gatherValues(4, bitmapAddress, wordsAddress, wordsAddress, rowCount),
                wordsAddress,
                SelectionVectors.allocate(count, scratch),
                resultAddress);
    }
}
