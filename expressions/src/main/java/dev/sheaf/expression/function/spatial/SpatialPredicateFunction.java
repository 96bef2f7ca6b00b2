package dev.sheaf.expression.function.spatial;

import dev.sheaf.columnar.Bitmaps;
import dev.sheaf.columnar.Column;
import dev.sheaf.columnar.StringViews;
import dev.sheaf.columnar.geometry.Extent;
import dev.sheaf.columnar.geometry.GeometryBounds;
import dev.sheaf.columnar.geometry.WkbReader;
import dev.sheaf.columnar.jit.SimdSupport;
import dev.sheaf.columnar.memory.ArenaAllocator;
import dev.sheaf.columnar.memory.Memory;
import dev.sheaf.columnar.type.ByteString;
import dev.sheaf.columnar.type.PhysicalType;
import dev.sheaf.columnar.type.Type;
import dev.sheaf.expression.Expr;
import dev.sheaf.expression.Exprs;
import dev.sheaf.expression.Kernel;
import dev.sheaf.expression.ScalarFunction;
import dev.sheaf.expression.Symbol;
import dev.sheaf.expression.kernel.RowCursor;
import dev.sheaf.expression.kernel.simd.SimdPointFilter;
import java.util.List;
import java.util.stream.IntStream;

/** The scalar function of a {@link SpatialPredicate}, by which joins and scans recognize it. */
public record SpatialPredicateFunction(SpatialPredicate predicate) implements ScalarFunction {
    /** A larger constant's box would take longer to compute for each batch than the filter saves. */
    private static final int MAX_CONSTANT_BYTES_PER_ROW = 16;

    @Override
    public String name() {
        return predicate.getSqlName();
    }

    @Override
    public boolean canFail() {
        return predicate != SpatialPredicate.INTERSECTS_EXTENT;
    }

    @Override
    public Kernel createKernel(Expr.Call call) {
        SpatialPredicateEvaluator evaluator = new SpatialPredicateEvaluator(
                predicate,
                IntStream.range(0, 2)
                        .filter(side ->
                                Exprs.getSymbols(call.arguments().get(side)).isEmpty())
                        .findFirst()
                        .orElse(SpatialPredicateEvaluator.NO_SIDE));
        Kernel kernel = RowCursor.createKernel(
                call.type(),
                row -> row.setBoolean(evaluator.test(
                        row.getDataAddress(0),
                        row.getLength(0),
                        row.getDataAddress(1),
                        row.getLength(1),
                        row.getArgumentCount() > 2 ? row.getDouble(2) : 0)));
        return (arguments, rowCount, validityAddress, arena) -> {
            evaluator.beginBatch(arena);
            long candidatesAddress = SimdSupport.shouldVectorize(rowCount)
                    ? findCandidates(arguments, rowCount, validityAddress, arena)
                    : 0;
            if (candidatesAddress == 0) {
                return kernel.apply(arguments, rowCount, validityAddress, arena);
            }
            long resultAddress = kernel.apply(arguments, rowCount, candidatesAddress, arena)
                    .base()
                    .valuesAddress();
            return new Column.Flat(
                    PhysicalType.BIT, Bitmaps.and(resultAddress, candidatesAddress, rowCount, arena), validityAddress);
        };
    }

    /** Returns the valid rows, without points outside the box of a constant operand. Returns 0 unless one operand is constant. */
    private long findCandidates(List<Column> arguments, int rowCount, long validityAddress, ArenaAllocator arena) {
        int constantIndex = arguments.getFirst() instanceof Column.Constant ? 0 : 1;
        if (!predicate.requiresOverlap()
                || StringViews.getLength(arguments.get(constantIndex).base().valuesAddress(), 0)
                        > (long) MAX_CONSTANT_BYTES_PER_ROW * rowCount
                || !(arguments.get(1 - constantIndex) instanceof Column.Flat points)
                || !IntStream.range(0, arguments.size())
                        .allMatch(index -> index == 1 - constantIndex
                                || (arguments.get(index) instanceof Column.Constant constant && !constant.isNull(0)))) {
            return 0;
        }
        long viewAddress = arguments.get(constantIndex).base().valuesAddress();
        Extent box = new GeometryBounds()
                .set(StringViews.getDataAddress(viewAddress, 0), StringViews.getLength(viewAddress, 0))
                .expand(
                        arguments.size() > 2
                                ? Memory.getDouble(arguments.get(2).base().valuesAddress(), 0)
                                : 0)
                .toExtent();
        long candidatesAddress =
                Bitmaps.and(Bitmaps.allocateFilled(rowCount, true, arena), validityAddress, rowCount, arena);
        SimdPointFilter.clearPointsOutside(points.valuesAddress(), rowCount, box, candidatesAddress);
        return candidatesAddress;
    }

    /** Whether {@code value} is a predicate between {@code column} and constants that is false for all values in {@code extent}. */
    public static boolean isFalseWithin(Expr value, Symbol column, Extent extent) {
        if (!(value
                        instanceof
                        Expr.Call(SpatialPredicateFunction(SpatialPredicate predicate), List<Expr> arguments, var _))
                || !predicate.requiresOverlap()) {
            return false;
        }
        int columnIndex = isColumn(arguments.get(0), column) ? 0 : 1;
        Expr distanceArgument = arguments.size() > 2 ? arguments.get(2) : new Expr.Literal(Type.Primitive.DOUBLE, 0.0);
        return isColumn(arguments.get(columnIndex), column)
                && arguments.get(1 - columnIndex) instanceof Expr.Literal(var _, ByteString wkb)
                && distanceArgument instanceof Expr.Literal(var _, Double distance)
                && !extent.intersects(WkbReader.applyOffHeap(
                        wkb.getBytes(),
                        dataAddress -> new GeometryBounds()
                                .set(dataAddress, wkb.getBytes().length)
                                .expand(distance)
                                .toExtent()));
    }

    /** A cast between geometry types changes no byte. */
    private static boolean isColumn(Expr value, Symbol column) {
        return value.equals(column)
                || (value instanceof Expr.Cast cast
                        && cast.type() instanceof Type.GeometryType
                        && cast.input().type() instanceof Type.GeometryType
                        && isColumn(cast.input(), column));
    }
}
