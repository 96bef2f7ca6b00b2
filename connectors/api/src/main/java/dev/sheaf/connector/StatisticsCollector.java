package dev.sheaf.connector;

import dev.sheaf.columnar.Bitmaps;
import dev.sheaf.columnar.Column;
import dev.sheaf.columnar.Columns;
import dev.sheaf.columnar.IntegerRange;
import dev.sheaf.columnar.ScalarValues;
import dev.sheaf.columnar.memory.ArenaAllocator;
import dev.sheaf.columnar.statistics.ColumnStatistics;
import dev.sheaf.columnar.type.Type;
import dev.sheaf.expression.Expr;
import dev.sheaf.expression.aggregate.Accumulator;
import dev.sheaf.expression.aggregate.StateVector;
import dev.sheaf.expression.registry.AggregateFunctionRegistry;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Computes the min, max and null count of a column. */
public final class StatisticsCollector {
    private StatisticsCollector() {}

    public static ColumnStatistics of(Type type, Column.Flat column, int rowCount, ArenaAllocator scratch) {
        int nonNullCount = column.mayHaveNulls() ? Bitmaps.countSetBits(column.validityAddress(), rowCount) : rowCount;
        if (nonNullCount == 0 || !type.isPhysicallyOrderable()) {
            return new ColumnStatistics(rowCount, null, null, false, rowCount - nonNullCount, 0);
        }
        Column.Flat values = Columns.withoutNulls(column, rowCount, scratch);
        if (type.layout().fitsLong()) {
            IntegerRange range = IntegerRange.of(type.layout(), values.valuesAddress(), nonNullCount);
            return new ColumnStatistics(rowCount, range.min(), range.max(), true, rowCount - nonNullCount, 0);
        }
        return new ColumnStatistics(
                rowCount,
                computeMinOrMax("min", type, values, nonNullCount, scratch),
                computeMinOrMax("max", type, values, nonNullCount, scratch),
                true,
                rowCount - nonNullCount,
                0);
    }

    private static @Nullable Object computeMinOrMax(
            String function, Type type, Column.Flat values, int count, ArenaAllocator scratch) {
        Accumulator accumulator = AggregateFunctionRegistry.bindCall(function, List.of(new Expr.Literal(type, null)))
                .createAccumulator();
        StateVector state =
                new StateVector(scratch.allocateZeroed(accumulator.getStateBytes()), accumulator.getStateBytes());
        accumulator.updateSingleState(state, scratch.allocateZeroed(4L * count), List.of(values), count, scratch);
        return ScalarValues.get(type, accumulator.finish(state, 1, scratch), 0);
    }
}
