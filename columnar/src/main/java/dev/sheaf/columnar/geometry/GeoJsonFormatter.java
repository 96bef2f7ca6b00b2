package dev.sheaf.columnar.geometry;

import dev.sheaf.columnar.error.SheafException;
import dev.sheaf.columnar.memory.Memory;
import dev.sheaf.columnar.memory.QueryScope;
import java.util.function.DoubleFunction;
import org.jspecify.annotations.Nullable;

/** Formats canonical WKB as a GeoJSON geometry (RFC 7946), which has no M ordinate. */
public final class GeoJsonFormatter extends GeometryTextFormatter {

    /** For each enclosing geometry, the innermost in the lowest bit, whether it is written as an object. */
    private int objectBits;

    /** Whether the current geometry is an empty point of a MULTIPOINT, for which GeoJSON has no position. */
    private boolean isOmitted;

    public GeoJsonFormatter(DoubleFunction<String> numberFormatter) {
        super(numberFormatter);
    }

    @Override
    public void beginGeometry(GeometryKind kind, int itemCount, @Nullable GeometryKind parent, int partIndex) {
        boolean isObject = parent == null || parent == GeometryKind.GEOMETRYCOLLECTION;
        isOmitted = parent == GeometryKind.MULTIPOINT && itemCount == 0;
        if (isOmitted) {
            return;
        }
        objectBits = objectBits << 1 | (isObject ? 1 : 0);
        text.append(partIndex > 0 && text.charAt(text.length() - 1) != '[' ? "," : "");
        if (isObject) {
            text.append("{\"type\":\"")
                    .append(kind.getJsonName())
                    .append(kind == GeometryKind.GEOMETRYCOLLECTION ? "\",\"geometries\":" : "\",\"coordinates\":");
        }
        text.append('[');
    }

    @Override
    public void visitVertices(GeometryKind kind, int ringIndex, long verticesAddress, int vertexCount, int stride) {
        int ordinateCount = WkbReader.getStride(reader.getDimensionFlags() & WkbReader.HAS_Z);
        text.append(ringIndex > 0 ? "," : "").append(kind == GeometryKind.POLYGON ? "[" : "");
        for (int vertex = 0; vertex < vertexCount; vertex++) {
            QueryScope.checkCancelledAt(vertex);
            text.append(vertex > 0 ? "," : "").append(kind == GeometryKind.POINT ? "" : "[");
            for (int axis = 0; axis < ordinateCount; axis++) {
                double ordinate = Memory.getDouble(verticesAddress, vertex * stride + axis);
                if (!Double.isFinite(ordinate)) {
                    throw SheafException.data("GeoJSON cannot represent the coordinate " + ordinate);
                }
                text.append(axis > 0 ? "," : "").append(numberFormatter.apply(ordinate));
            }
            text.append(kind == GeometryKind.POINT ? "" : "]");
        }
        text.append(kind == GeometryKind.POLYGON ? "]" : "");
    }

    @Override
    public void endGeometry(GeometryKind kind, int itemCount) {
        if (isOmitted) {
            isOmitted = false;
            return;
        }
        text.append((objectBits & 1) != 0 ? "]}" : "]");
        objectBits >>>= 1;
    }
}
