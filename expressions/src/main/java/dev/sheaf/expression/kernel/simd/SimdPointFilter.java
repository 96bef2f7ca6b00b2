package dev.sheaf.expression.kernel.simd;

import dev.sheaf.columnar.Bitmaps;
import dev.sheaf.columnar.StringViews;
import dev.sheaf.columnar.geometry.Extent;
import dev.sheaf.columnar.geometry.WkbReader;
import dev.sheaf.columnar.jit.SimdWarmupThrottle;
import dev.sheaf.columnar.memory.Memory;
import dev.sheaf.columnar.simd.SimdSpecies;
import jdk.incubator.vector.DoubleVector;
import jdk.incubator.vector.VectorOperators;
import jdk.incubator.vector.VectorSpecies;

/** Tests WKB points in place against a box. A point's x and y are one 128-bit vector. */
public final class SimdPointFilter {
    private static final VectorSpecies<Double> SPECIES = DoubleVector.SPECIES_128;
    private static final SimdWarmupThrottle THROTTLE = new SimdWarmupThrottle();

    private SimdPointFilter() {}

    /** Clears the bits of leading rows that are two-dimensional points outside {@code box}. A row whose bit is clear is not read. */
    public static void clearPointsOutside(long viewsAddress, int rowCount, Extent box, long bitmapAddress) {
        double[] corners = {box.minX(), box.minY(), box.maxX(), box.maxY()};
        var _ = THROTTLE.run(rowCount, limit -> testPoints(viewsAddress, limit, corners, bitmapAddress));
    }

    private static int testPoints(long viewsAddress, int rowCount, double[] corners, long bitmapAddress) {
        DoubleVector min = DoubleVector.fromArray(SPECIES, corners, 0);
        DoubleVector max = DoubleVector.fromArray(SPECIES, corners, 2);
        for (int row = 0; row < rowCount; row++) {
            if (Bitmaps.isValid(bitmapAddress, row)) {
                long dataAddress = StringViews.getDataAddress(viewsAddress, row);
                if (WkbReader.isPoint(dataAddress, StringViews.getLength(viewsAddress, row))) {
                    DoubleVector point = DoubleVector.fromMemorySegment(
                            SPECIES,
                            Memory.ALL,
                            Memory.span(dataAddress, WkbReader.HEADER_BYTES, 2 * Double.BYTES),
                            SimdSpecies.BYTE_ORDER);
                    // x86 has no masks of two lanes. A NaN distance keeps the row.
                    if (min.sub(point).max(point.sub(max)).reduceLanes(VectorOperators.MAX) > 0) {
                        Bitmaps.clear(bitmapAddress, row);
                    }
                }
            }
        }
        return rowCount;
    }
}
