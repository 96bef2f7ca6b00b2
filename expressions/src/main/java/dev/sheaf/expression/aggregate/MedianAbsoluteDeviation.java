package dev.sheaf.expression.aggregate;

import dev.sheaf.columnar.Column;
import dev.sheaf.columnar.error.SheafException;
import dev.sheaf.columnar.memory.ArenaAllocator;
import dev.sheaf.columnar.memory.Memory;
import dev.sheaf.columnar.type.NumericTypes;
import dev.sheaf.columnar.type.PhysicalType;
import dev.sheaf.columnar.type.Type;
import java.util.List;

/** The median of the distances from the median, of values of up to 64 bits. The result has the argument's type. */
public record MedianAbsoluteDeviation() implements AggregateFunction.PrimitiveAggregate {
    private static final Quantile MEDIAN = new Quantile("median", 0.5, true);

    @Override
    public String name() {
        return "mad";
    }

    @Override
    public Accumulator createAccumulator(AggregateCall call) {
        return new DeviationAccumulator(new QuantileAccumulator(call.type(), MEDIAN));
    }

    /** Computes the deviation of one or more sorted values, of which it reads O(log size). */
    public static Object compute(Type type, Quantile.SortedValues values, int size) {
        Object median = MEDIAN.compute(type, values, size);
        if (median instanceof Double number && !Double.isFinite(number)) {
            return Double.NaN;
        }
        long center = toSortableLong(type.layout(), median);
        return MEDIAN.compute(
                type,
                rank -> {
                    long distance = selectDistance(type.layout(), values, size, center, rank);
                    return type.layout().isFloat()
                            ? (Object) NumericTypes.fromSortableLong(distance)
                            : (Object) distance;
                },
                size);
    }

    /** The {@code rank + 1} values nearest to {@code center} are adjacent, so a binary search finds the first of them. */
    private static long selectDistance(
            PhysicalType layout, Quantile.SortedValues values, int size, long center, int rank) {
        int low = 0;
        for (int high = size - rank - 1; low < high; ) {
            int middle = (low + high) >>> 1;
            long first = toSortableLong(layout, values.get(middle));
            long next = toSortableLong(layout, values.get(middle + rank + 1));
            if (first < center
                    && (next <= center
                            || computeDistance(layout, first, center) > computeDistance(layout, next, center))) {
                low = middle + 1;
            } else {
                high = middle;
            }
        }
        return Math.max(
                computeDistance(layout, toSortableLong(layout, values.get(low)), center),
                computeDistance(layout, toSortableLong(layout, values.get(low + rank)), center));
    }

    private static long toSortableLong(PhysicalType layout, Object value) {
        return value instanceof Double number
                ? NumericTypes.toSortableLong(layout == PhysicalType.F32 ? number.floatValue() : number)
                : (Long) value;
    }

    private record DeviationAccumulator(QuantileAccumulator median) implements Accumulator {
        @Override
        public int getStateBytes() {
            return median.getStateBytes();
        }

        @Override
        public boolean isHolistic() {
            return true;
        }

        @Override
        public void update(
                StateVector states,
                long groupIdsAddress,
                List<Column.Flat> arguments,
                int rowCount,
                ArenaAllocator stateArena) {
            median.update(states, groupIdsAddress, arguments, rowCount, stateArena);
        }

        @Override
        public void merge(
                StateVector targetStates,
                long targetIndexesAddress,
                StateVector sourceStates,
                long sourceIndexesAddress,
                int stateCount,
                ArenaAllocator stateArena) {
            median.merge(
                    targetStates, targetIndexesAddress, sourceStates, sourceIndexesAddress, stateCount, stateArena);
        }

        /** The distances go to new states, as a window may finish a state and then add to it. */
        @Override
        public Column.Flat finish(StateVector states, int stateCount, ArenaAllocator arena) {
            Column.Flat medians = median.finish(states, stateCount, arena);
            try (ArenaAllocator scratch = arena.getAllocator().region()) {
                StateVector distances =
                        new StateVector(scratch.allocateZeroed((long) stateCount * getStateBytes()), getStateBytes());
                PhysicalType layout = medians.layout();
                for (int i = 0; i < stateCount; i++) {
                    long center = NumericTypes.toSortableLong(layout, layout.getWidth(), medians.valuesAddress(), i);
                    long distancesAddress = distances.getAddress(i);
                    QuantileAccumulator.ENTRIES.forEach(states.getAddress(i), (entriesAddress, entryCount, _) -> {
                        arena.getAllocator().checkCancelled();
                        for (int entry = 0; entry < entryCount; entry++) {
                            Memory.setLong(
                                    QuantileAccumulator.ENTRIES.allocateEntry(distancesAddress, scratch),
                                    0,
                                    computeDistance(layout, Memory.getLong(entriesAddress, entry), center));
                        }
                    });
                }
                return median.finish(distances, stateCount, arena);
            }
        }
    }

    /** Takes and returns order-preserving longs. */
    private static long computeDistance(PhysicalType layout, long value, long center) {
        if (layout.isFloat()) {
            double distance = Math.abs(NumericTypes.fromSortableLong(value) - NumericTypes.fromSortableLong(center));
            return NumericTypes.toSortableLong(layout == PhysicalType.F32 ? (float) distance : distance);
        }
        long distance = Math.max(value, center) - Math.min(value, center);
        if (distance < 0) {
            throw SheafException.data("a deviation in mad is out of range");
        }
        return distance;
    }
}
