package dev.sheaf.parquet.column;

import dev.sheaf.columnar.jit.KernelSpecializer;
import dev.sheaf.columnar.memory.Memory;
import dev.sheaf.columnar.type.Int128;
import java.lang.invoke.MethodHandles;

/**
 * The template of {@link NullExpander}, specialized for each width. It processes up to eight rows per iteration, and
 * may write into the padding.
 */
final class NullExpanderTemplate extends NullExpander {
    private static final int WIDTH = KernelSpecializer.getSpecification(MethodHandles.lookup(), Integer.class);
    private static final int ROWS_PER_ITERATION = WIDTH == 16 ? 4 : 8;

    @Override
    void expandValues(long valuesAddress, long validityAddress, int rowCount, long nullValue, long outputAddress) {
        long sourceAddress = valuesAddress;
        for (int firstRow = 0; firstRow < rowCount; firstRow += ROWS_PER_ITERATION) {
            long validityBits = Memory.getByte(validityAddress, firstRow >>> 3) >> (firstRow & 7);
            long targetAddress = outputAddress + (long) firstRow * WIDTH;
            for (int i = 0; i < ROWS_PER_ITERATION; i++) {
                long validMask = validityBits << ~i >> 63;
                if (WIDTH == 16) {
                    Int128.set(
                            targetAddress,
                            i,
                            Int128.getLow(sourceAddress, 0) & validMask,
                            Int128.getHigh(sourceAddress, 0) & validMask);
                } else {
                    Memory.setInteger(
                            targetAddress,
                            i,
                            WIDTH,
                            nullValue ^ ((Memory.getInteger(sourceAddress, 0, WIDTH) ^ nullValue) & validMask));
                }
                sourceAddress += validMask & WIDTH;
            }
        }
    }
}
