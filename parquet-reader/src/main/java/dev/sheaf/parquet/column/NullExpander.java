package dev.sheaf.parquet.column;

import dev.sheaf.columnar.Bitmaps;
import dev.sheaf.columnar.Column;
import dev.sheaf.columnar.jit.KernelSpecializer;
import dev.sheaf.columnar.jit.SimdSupport;
import dev.sheaf.columnar.memory.ArenaAllocator;
import dev.sheaf.columnar.memory.Memory;
import dev.sheaf.columnar.type.PhysicalType;
import dev.sheaf.parquet.encoding.simd.SimdNullExpander;
import java.lang.invoke.MethodHandles;

/** Expands densely stored non-null values to one value per row. */
public abstract class NullExpander {
    private static final KernelSpecializer<Integer, NullExpander> KERNELS =
            new KernelSpecializer<>(MethodHandles.lookup(), NullExpander.class, NullExpanderTemplate.class);

    NullExpander() {}

    abstract void expandValues(
            long valuesAddress, long validityAddress, int rowCount, long nullValue, long outputAddress);

    /** One value per row. A null row gets {@code nullValue}, which must be 0 unless the values are dictionary codes. */
    public static Column.Flat expand(
            Column.Flat dense, long validityAddress, int rowCount, int nullValue, ArenaAllocator arena) {
        PhysicalType layout = dense.layout();
        long valuesAddress = arena.allocate(layout.getByteCount(rowCount));
        if (layout == PhysicalType.BIT) {
            for (int w = 0, denseIndex = 0; w < Bitmaps.getWordCount(rowCount); w++) {
                long validityWord = Bitmaps.getWord(validityAddress, w, rowCount);
                long word = Memory.getLong(dense.valuesAddress(), denseIndex >>> 6) >>> denseIndex
                        | Memory.getLong(dense.valuesAddress(), (denseIndex >>> 6) + 1) << 1 << ~denseIndex;
                Memory.setLong(valuesAddress, w, Long.expand(word, validityWord));
                denseIndex += Long.bitCount(validityWord);
            }
        } else {
            int width = layout.getWidth();
            int simdRowCount = width == 4 && SimdSupport.shouldVectorize(rowCount)
                    ? SimdNullExpander.expand(
                            dense.valuesAddress(), validityAddress, rowCount, nullValue, valuesAddress)
                    : 0;
            if (simdRowCount < rowCount) {
                long remainingValuesAddress =
                        dense.valuesAddress() + (long) width * Bitmaps.countSetBits(validityAddress, simdRowCount);
                KERNELS.get(width)
                        .expandValues(
                                remainingValuesAddress,
                                validityAddress + simdRowCount / 8,
                                rowCount - simdRowCount,
                                nullValue,
                                valuesAddress + (long) width * simdRowCount);
            }
        }
        return new Column.Flat(layout, valuesAddress, validityAddress);
    }
}
