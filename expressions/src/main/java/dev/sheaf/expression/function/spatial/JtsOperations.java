package dev.sheaf.expression.function.spatial;

import dev.sheaf.columnar.error.SheafException;
import dev.sheaf.columnar.memory.HeapReservation;
import dev.sheaf.columnar.memory.QueryScope;
import dev.sheaf.expression.kernel.RowCursor;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.locationtech.jts.geom.Coordinate;
import org.locationtech.jts.geom.Geometry;
import org.locationtech.jts.geom.GeometryFactory;
import org.locationtech.jts.geom.TopologyException;
import org.locationtech.jts.geom.util.GeometryExtracter;
import org.locationtech.jts.geom.util.GeometryFixer;
import org.locationtech.jts.io.ByteOrderValues;
import org.locationtech.jts.io.ParseException;
import org.locationtech.jts.io.WKBReader;
import org.locationtech.jts.io.WKBWriter;
import org.locationtech.jts.operation.overlayng.OverlayNG;
import org.locationtech.jts.operation.overlayng.OverlayNGRobust;
import org.locationtech.jts.simplify.DouglasPeuckerSimplifier;
import org.locationtech.jts.simplify.TopologyPreservingSimplifier;
import org.locationtech.jts.util.AssertionFailedException;

/** The functions that JTS computes. Their results have no Z or M. */
final class JtsOperations {
    /** An estimate of the heap that JTS needs for one byte of WKB: the coordinates, and their indexes or graph. */
    static final int HEAP_BYTES_PER_WKB_BYTE = 16;

    private static final int DEFAULT_SEGMENT_COUNT = 8;
    private static final int MAX_SEGMENT_COUNT = 10_000;
    private static final GeometryFactory FACTORY = new GeometryFactory();

    private JtsOperations() {}

    static RowCursor.RowFunction createRowFunction(SpatialFunction function) {
        String name = function.getSqlName();
        return switch (function) {
            case IS_VALID -> row -> row.setBoolean(isValid(row));
            case IS_SIMPLE ->
                row -> row.setBoolean(callCharged(
                        name, row.getLength(0), () -> readArgument(row, 0).isSimple()));
            default ->
                row -> row.setText(new WKBWriter(2, ByteOrderValues.LITTLE_ENDIAN)
                        .write(callCharged(
                                name, sumGeometryBytes(function, row), () -> computeGeometry(function, row))));
        };
    }

    private static long sumGeometryBytes(SpatialFunction function, RowCursor row) {
        return switch (function) {
            case UNION, INTERSECTION, DIFFERENCE, SYM_DIFFERENCE -> (long) row.getLength(0) + row.getLength(1);
            default -> row.getLength(0);
        };
    }

    private static Geometry computeGeometry(SpatialFunction function, RowCursor row) {
        Geometry geometry = readArgument(row, 0);
        return switch (function) {
            case CENTROID -> geometry.getCentroid();
            case POINT_ON_SURFACE -> geometry.getInteriorPoint();
            case BOUNDARY -> geometry.getBoundary();
            case CONVEX_HULL -> geometry.convexHull();
            case MAKE_VALID -> GeometryFixer.fix(geometry);
            case NORMALIZE -> geometry.norm();
            case SIMPLIFY -> DouglasPeuckerSimplifier.simplify(geometry, getFiniteDistance(row));
            case SIMPLIFY_PRESERVE_TOPOLOGY -> TopologyPreservingSimplifier.simplify(geometry, getFiniteDistance(row));
            case BUFFER -> computeBuffer(geometry, row);
            case UNARY_UNION -> OverlayNGRobust.union(geometry);
            case UNION -> overlay(geometry, row, OverlayNG.UNION);
            case INTERSECTION -> overlay(geometry, row, OverlayNG.INTERSECTION);
            case DIFFERENCE -> overlay(geometry, row, OverlayNG.DIFFERENCE);
            case SYM_DIFFERENCE -> overlay(geometry, row, OverlayNG.SYMDIFFERENCE);
            default -> throw new IllegalStateException(function + " has no kernel");
        };
    }

    private static boolean isHeterogeneous(Geometry geometry) {
        return geometry.getGeometryType().equals(Geometry.TYPENAME_GEOMETRYCOLLECTION);
    }

    /** An overlay accepts neither overlapping parts nor mixed dimensions. */
    private static List<Geometry> dissolveByDimension(Geometry geometry) {
        return Stream.of(Geometry.TYPENAME_POINT, Geometry.TYPENAME_LINESTRING, Geometry.TYPENAME_POLYGON)
                .map(typeName ->
                        OverlayNGRobust.union(FACTORY.buildGeometry(GeometryExtracter.extract(geometry, typeName))))
                .filter(part -> !part.isEmpty())
                .toList();
    }

    private static Geometry overlay(Geometry geometry, RowCursor row, int operationCode) {
        Geometry other = readArgument(row, 1);
        if (!isHeterogeneous(geometry) && !isHeterogeneous(other)) {
            return OverlayNGRobust.overlay(geometry, other, operationCode);
        }
        List<Geometry> left = dissolveByDimension(geometry);
        List<Geometry> right = dissolveByDimension(other);
        Stream<Geometry> pieces = switch (operationCode) {
            case OverlayNG.UNION -> Stream.concat(left.stream(), right.stream());
            case OverlayNG.INTERSECTION ->
                left.stream().flatMap(a -> right.stream().map(b -> OverlayNGRobust.overlay(a, b, operationCode)));
            case OverlayNG.DIFFERENCE -> subtractAll(left, right);
            default -> Stream.concat(subtractAll(left, right), subtractAll(right, left));
        };
        return OverlayNGRobust.union(pieces.toList(), FACTORY);
    }

    private static Stream<Geometry> subtractAll(List<Geometry> minuends, List<Geometry> subtrahends) {
        return minuends.stream()
                .map(minuend -> subtrahends.stream()
                        .reduce(minuend, (a, b) -> OverlayNGRobust.overlay(a, b, OverlayNG.DIFFERENCE)));
    }

    private static Geometry computeBuffer(Geometry geometry, RowCursor row) {
        long segmentCount = row.getArgumentCount() > 2 ? row.getLong(2) : DEFAULT_SEGMENT_COUNT;
        if (segmentCount < 1 || segmentCount > MAX_SEGMENT_COUNT) {
            throw SheafException.data(
                    "the segment_count of st_buffer is " + segmentCount + ", expected 1 to " + MAX_SEGMENT_COUNT);
        }
        return geometry.buffer(getFiniteDistance(row), (int) segmentCount);
    }

    private static double getFiniteDistance(RowCursor row) {
        if (!Double.isFinite(row.getDouble(1))) {
            throw new IllegalArgumentException("the distance " + row.getDouble(1) + " is not finite");
        }
        return row.getDouble(1);
    }

    private static boolean isValid(RowCursor row) {
        // The reader repairs open rings and lines of one vertex, which changes the number of vertices.
        double vertexCount =
                new GeometryMeasure(SpatialFunction.NUM_POINTS).compute(row.getDataAddress(0), row.getLength(0));
        return callCharged("st_isvalid", row.getLength(0), () -> {
            Geometry geometry = parse(row.getBytes(0));
            return geometry.getNumPoints() == vertexCount && geometry.isValid();
        });
    }

    /** The distance between the row's two arguments, or NaN if either is empty. */
    static double computeDistance(RowCursor row) {
        return callCharged("st_distance", (long) row.getLength(0) + row.getLength(1), () -> {
            Geometry left = readArgument(row, 0);
            Geometry right = readArgument(row, 1);
            return left.isEmpty() || right.isEmpty() ? Double.NaN : left.distance(right);
        });
    }

    private static Geometry readArgument(RowCursor row, int argumentIndex) {
        return read(row.getBytes(argumentIndex));
    }

    /** Rejects coordinates that are not finite, for which the algorithms of JTS are undefined. */
    static Geometry read(byte[] wkb) {
        Geometry geometry = parse(wkb);
        geometry.apply((Coordinate coordinate) -> {
            if (!coordinate.isValid()) {
                throw new IllegalArgumentException(
                        "the coordinate (" + coordinate.x + " " + coordinate.y + ") is not finite");
            }
        });
        return geometry;
    }

    private static Geometry parse(byte[] wkb) {
        QueryScope.checkCancelled();

        try {
            return new WKBReader(FACTORY).read(wkb);
        } catch (ParseException e) {
            throw new IllegalArgumentException(e.getMessage(), e);
        }
    }

    /**
     * Charges the objects for {@code wkbBytes} of input to the query while {@code operation} runs, and converts the exceptions with
     * which JTS rejects a geometry to data errors.
     */
    static <T> T callCharged(String functionName, long wkbBytes, Supplier<T> operation) {
        try (HeapReservation reservation = new HeapReservation(functionName)) {
            reservation.grow(HEAP_BYTES_PER_WKB_BYTE * wkbBytes);
            return operation.get();
        } catch (TopologyException | IllegalArgumentException | IllegalStateException | AssertionFailedException e) {
            throw new SheafException(
                    SheafException.Code.DATA, functionName + " cannot process its input: " + e.getMessage(), e);
        }
    }
}
