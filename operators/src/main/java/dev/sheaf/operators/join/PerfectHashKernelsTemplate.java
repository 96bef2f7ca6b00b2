package dev.sheaf.operators.join;

import dev.sheaf.columnar.Bitmaps;
import dev.sheaf.columnar.Column;
import dev.sheaf.columnar.jit.KernelSpecializer;
import dev.sheaf.columnar.memory.Memory;
import java.lang.invoke.MethodHandles;

/** The template of {@link PerfectHashKernels}. */
final class PerfectHashKernelsTemplate extends PerfectHashKernels {
    private static final int WIDTH = KernelSpecializer.getSpecification(MethodHandles.lookup(), Integer.class);

    private static long getKey(long keysAddress, int row) {
        return Memory.getInteger(keysAddress, row, WIDTH);
    }

    /** Returns 1 if the key is present. An out-of-range key is clamped to the zero bit at {@code span}. */
    private static int testKey(long keysAddress, int row, long min, long span, long bitmapAddress) {
        // With their top bits flipped, the signed minimum is the unsigned one, and takes no branch.
        return (int) Bitmaps.getBit(bitmapAddress, (int)
                Math.min(getKey(keysAddress, row) - (min ^ Long.MIN_VALUE), span ^ Long.MIN_VALUE));
    }

    private static int computeRank(int offset, long bitmapAddress, long wordRanksAddress) {
        return wordRanksAddress == 0
                ? offset
                : Memory.getInt(wordRanksAddress, offset >>> 6)
                        + Long.bitCount(Memory.getLong(bitmapAddress, offset >>> 6) & ~(-1L << offset));
    }

    @Override
    void addKeys(Column.Flat keys, int from, int to, long min, long bitmapAddress) {
        long valuesAddress = keys.valuesAddress();
        long validityAddress = keys.validityAddress();
        for (int i = from; i < to; i++) {
            if (Bitmaps.isValid(validityAddress, i)) {
                Bitmaps.set(bitmapAddress, (int) (getKey(valuesAddress, i) - min));
            }
        }
    }

    @Override
    void rankBuildKeys(
            Column.Flat keys,
            int from,
            int to,
            long min,
            long bitmapAddress,
            long wordRanksAddress,
            long ranksAddress) {
        long valuesAddress = keys.valuesAddress();
        long validityAddress = keys.validityAddress();
        for (int i = from; i < to; i++) {
            Memory.setInt(
                    ranksAddress,
                    i,
                    Bitmaps.isValid(validityAddress, i)
                            ? computeRank((int) (getKey(valuesAddress, i) - min), bitmapAddress, wordRanksAddress)
                            : -1);
        }
    }

    @Override
    void computeRank(
            long keysAddress,
            long hitsAddress,
            int count,
            long min,
            long bitmapAddress,
            long wordRanksAddress,
            long ranksAddress) {
        for (int i = 0; i < count; i++) {
            Memory.setInt(
                    ranksAddress,
                    i,
                    computeRank(
                            (int) (getKey(keysAddress, Memory.getInt(hitsAddress, i)) - min),
                            bitmapAddress,
                            wordRanksAddress));
        }
    }

    @Override
    void test(long keysAddress, int count, long min, long span, long bitmapAddress, long resultAddress) {
        // The last block of eight may extend into the padding, whose keys are safe to test.
        for (int group = 0; group < (count + 7) >>> 3; group++) {
            long blockAddress = keysAddress + (long) group * (8L * WIDTH);
            int resultBits = 0;
            for (int i = 0; i < 8; i++) {
                resultBits |= testKey(blockAddress, i, min, span, bitmapAddress) << i;
            }
            Memory.setByte(resultAddress, group, (byte) resultBits);
        }
    }
}
