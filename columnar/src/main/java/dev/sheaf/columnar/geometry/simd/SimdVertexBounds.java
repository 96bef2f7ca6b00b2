package dev.sheaf.columnar.geometry.simd;

import dev.sheaf.columnar.jit.SimdWarmupThrottle;
import dev.sheaf.columnar.memory.Memory;
import java.nio.ByteOrder;
import jdk.incubator.vector.DoubleVector;
import jdk.incubator.vector.VectorSpecies;

/** Computes the bounding box of two-dimensional vertices in WKB. A vertex's x and y are one 128-bit vector. */
public final class SimdVertexBounds {
    private static final VectorSpecies<Double> SPECIES = DoubleVector.SPECIES_128;
    private static final int VERTEX_BYTES = 2 * Double.BYTES;
    private static final SimdWarmupThrottle THROTTLE = new SimdWarmupThrottle();

    private SimdVertexBounds() {}

    /** Widens the first two elements of {@code minima} and {@code maxima} by leading vertices, and returns their count. The count is 0 if one has a NaN. */
    public static int widen(long verticesAddress, int vertexCount, double[] minima, double[] maxima) {
        return THROTTLE.run(vertexCount, limit -> addVertices(verticesAddress, limit, minima, maxima));
    }

    private static int addVertices(long verticesAddress, int vertexCount, double[] minima, double[] maxima) {
        DoubleVector min = DoubleVector.fromArray(SPECIES, minima, 0);
        DoubleVector max = DoubleVector.fromArray(SPECIES, maxima, 0);
        for (int offset = 0; offset < vertexCount * VERTEX_BYTES; offset += VERTEX_BYTES) {
            DoubleVector vertex = DoubleVector.fromMemorySegment(
                    SPECIES, Memory.ALL, Memory.span(verticesAddress, offset, VERTEX_BYTES), ByteOrder.LITTLE_ENDIAN);
            min = min.min(vertex);
            max = max.max(vertex);
        }
        // x86 has no masks of two lanes with which to skip NaN, so the scalar loop takes such vertices.
        if (Double.isNaN(min.lane(0)) || Double.isNaN(min.lane(1))) {
            return 0;
        }
        // On x86, C2 does not compile intoArray to an instruction here.
        minima[0] = min.lane(0);
        minima[1] = min.lane(1);
        maxima[0] = max.lane(0);
        maxima[1] = max.lane(1);
        return vertexCount;
    }
}
