package dev.sheaf.columnar.geometry;

import dev.sheaf.columnar.geometry.simd.SimdVertexBounds;
import dev.sheaf.columnar.jit.SimdSupport;
import dev.sheaf.columnar.memory.Memory;

/** Accumulates the range of each ordinate of canonical WKB values, ignoring NaN. It is reusable, and not thread-safe. */
public final class GeometryBounds implements WkbVisitor {
    public static final int X = 0;
    public static final int Y = 1;
    public static final int Z = 2;
    public static final int M = 3;

    /** Covers the rounding error of a computed distance, relative to that distance. */
    private static final double DISTANCE_TOLERANCE = 1e-9;

    private final WkbReader reader = new WkbReader();
    private final double[] minima = new double[4];
    private final double[] maxima = new double[4];

    public GeometryBounds() {
        clear();
    }

    public void clear() {
        for (int axis = X; axis <= M; axis++) {
            minima[axis] = Double.POSITIVE_INFINITY;
            maxima[axis] = Double.NEGATIVE_INFINITY;
        }
    }

    /** Replaces the bounds with those of one value. Returns this object. */
    public GeometryBounds set(long dataAddress, int length) {
        clear();
        add(dataAddress, length);
        return this;
    }

    /** Replaces the bounds with those of {@code other}. Returns this object. */
    public GeometryBounds set(GeometryBounds other) {
        System.arraycopy(other.minima, 0, minima, 0, minima.length);
        System.arraycopy(other.maxima, 0, maxima, 0, maxima.length);
        return this;
    }

    public void add(GeometryBounds other) {
        for (int axis = X; axis <= M; axis++) {
            minima[axis] = Math.min(minima[axis], other.minima[axis]);
            maxima[axis] = Math.max(maxima[axis], other.maxima[axis]);
        }
    }

    public void add(long dataAddress, int length) {
        if (WkbReader.isPoint(dataAddress, length)) {
            addOrdinates(X, dataAddress + WkbReader.HEADER_BYTES, 1, 2);
            addOrdinates(Y, dataAddress + WkbReader.HEADER_BYTES + Double.BYTES, 1, 2);
        } else {
            reader.visit(dataAddress, length, this);
        }
    }

    @Override
    public void visitVertices(GeometryKind kind, int ringIndex, long verticesAddress, int vertexCount, int stride) {
        int simdCount = stride == 2 && SimdSupport.shouldVectorize(vertexCount)
                ? SimdVertexBounds.widen(verticesAddress, vertexCount, minima, maxima)
                : 0;
        for (int index = 0; index < stride; index++) {
            int axis = index == Z && reader.getDimensionFlags() == WkbReader.HAS_M ? M : index;
            addOrdinates(
                    axis, verticesAddress + Double.BYTES * (index + 2L * simdCount), vertexCount - simdCount, stride);
        }
    }

    private void addOrdinates(int axis, long firstAddress, int count, int stride) {
        double min = minima[axis];
        double max = maxima[axis];
        for (int index = 0; index < count; index++) {
            double ordinate = Memory.getDouble(firstAddress, index * stride);
            min = ordinate < min ? ordinate : min;
            max = ordinate > max ? ordinate : max;
        }
        minima[axis] = min;
        maxima[axis] = max;
    }

    /**
     * Widens x and y to cover every point within {@code distance}, which empties the bounds if it is negative or NaN.
     * Returns this object.
     */
    public GeometryBounds expand(double distance) {
        if (distance < 0 || Double.isNaN(distance) || isEmpty()) {
            clear();
        } else if (distance > 0) {
            double margin = Math.min(distance + distance * DISTANCE_TOLERANCE, Double.MAX_VALUE);
            for (int axis = X; axis <= Y; axis++) {
                minima[axis] = Math.nextDown(minima[axis] - margin);
                maxima[axis] = Math.nextUp(maxima[axis] + margin);
            }
        }
        return this;
    }

    public double getMin(int axis) {
        return minima[axis];
    }

    public double getMax(int axis) {
        return maxima[axis];
    }

    public boolean hasAxis(int axis) {
        return minima[axis] <= maxima[axis];
    }

    public boolean isEmpty() {
        return !hasAxis(X) || !hasAxis(Y);
    }

    public boolean contains(double x, double y) {
        return x >= minima[X] && x <= maxima[X] && y >= minima[Y] && y <= maxima[Y];
    }

    public boolean intersects(GeometryBounds other) {
        return minima[X] <= other.maxima[X]
                && other.minima[X] <= maxima[X]
                && minima[Y] <= other.maxima[Y]
                && other.minima[Y] <= maxima[Y]
                && !isEmpty()
                && !other.isEmpty();
    }

    public Extent toExtent() {
        GeometryBounds source = isEmpty() ? new GeometryBounds() : this;
        return new Extent(source.minima[X], source.minima[Y], source.maxima[X], source.maxima[Y]);
    }
}
