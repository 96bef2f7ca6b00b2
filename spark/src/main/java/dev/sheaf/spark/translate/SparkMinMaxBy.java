package dev.sheaf.spark.translate;

import dev.sheaf.columnar.Column;
import dev.sheaf.columnar.SortKeyEncoder;
import dev.sheaf.columnar.memory.ArenaAllocator;
import dev.sheaf.columnar.type.Int128;
import dev.sheaf.columnar.type.NumericTypes;
import dev.sheaf.columnar.type.PhysicalType;
import dev.sheaf.columnar.type.Type;
import dev.sheaf.expression.Expr;
import dev.sheaf.expression.aggregate.Accumulator;
import dev.sheaf.expression.aggregate.AggregateCall;
import dev.sheaf.expression.aggregate.AggregateFunction;
import dev.sheaf.expression.aggregate.ArgMinMaxFunction;
import dev.sheaf.expression.aggregate.InputOrderKey;
import dev.sheaf.expression.aggregate.StateVector;
import dev.sheaf.spark.expression.SparkOrderKey;
import java.util.List;

/**
 * Spark's {@code min_by} or {@code max_by}: the value, which may be null, of the last row that has the extreme key. The caller
 * filters out null keys.
 */
record SparkMinMaxBy(boolean isMax) implements AggregateFunction.PrimitiveAggregate {
    AggregateCall createCall(Expr value, Expr key) {
        return new AggregateCall(this, List.of(value, SparkOrderKey.createCall(key), InputOrderKey.KEY), value.type());
    }

    @Override
    public String name() {
        return isMax ? "spark_max_by" : "spark_min_by";
    }

    @Override
    public boolean dependsOnOrder() {
        return true;
    }

    @Override
    public Accumulator createAccumulator(AggregateCall call) {
        Type keyType = call.arguments().get(1).type();
        Expr combinedKey = new Expr.Literal(isWide(keyType) ? Type.Primitive.BLOB : Type.Primitive.HUGEINT, null);
        AggregateCall maxByCombinedKey = new AggregateCall(
                new ArgMinMaxFunction(name(), true, false, false),
                List.of(call.arguments().getFirst(), combinedKey),
                call.type());
        return new CombinedKeyAccumulator(maxByCombinedKey.createAccumulator(), keyType, isMax);
    }

    private static boolean isWide(Type keyType) {
        return keyType.layout().getWidth() > Long.BYTES;
    }

    /** Appends the input order to each key, so that the required row has the unique maximum. */
    private record CombinedKeyAccumulator(Accumulator delegate, Type keyType, boolean isMax) implements Accumulator {
        @Override
        public int getStateBytes() {
            return delegate.getStateBytes();
        }

        @Override
        public boolean ignoresNulls() {
            return false;
        }

        @Override
        public void update(
                StateVector states,
                long groupIdsAddress,
                List<Column.Flat> arguments,
                int rowCount,
                ArenaAllocator stateArena) {
            try (ArenaAllocator scratch = stateArena.getAllocator().region()) {
                Column.Flat keys = isWide(keyType)
                        ? combineWideKeys(arguments.get(1), arguments.getLast(), rowCount, scratch)
                        : combineNarrowKeys(arguments.get(1), arguments.getLast(), rowCount, scratch);
                delegate.update(states, groupIdsAddress, List.of(arguments.getFirst(), keys), rowCount, stateArena);
            }
        }

        /** A task has one worker, so the low word of an {@link InputOrderKey} is the row's number. */
        private Column.Flat combineNarrowKeys(
                Column.Flat keys, Column.Flat inputOrder, int rowCount, ArenaAllocator scratch) {
            long combinedAddress = scratch.allocate(16L * rowCount);
            long orderMask = isMax ? 0 : -1;
            PhysicalType layout = keys.layout();
            for (int row = 0; row < rowCount; row++) {
                Int128.set(
                        combinedAddress,
                        row,
                        Int128.getLow(inputOrder.valuesAddress(), row),
                        NumericTypes.toSortableLong(layout, layout.getWidth(), keys.valuesAddress(), row) ^ orderMask);
            }
            return new Column.Flat(PhysicalType.I128, combinedAddress, 0);
        }

        private Column.Flat combineWideKeys(
                Column.Flat keys, Column.Flat inputOrder, int rowCount, ArenaAllocator scratch) {
            long viewsAddress = scratch.allocate(16L * rowCount);
            SortKeyEncoder encoder = new SortKeyEncoder(false);
            for (int row = 0; row < rowCount; row++) {
                encoder.add(keyType, keys, row, !isMax, false);
                encoder.add(Type.Primitive.HUGEINT, inputOrder, row);
                encoder.flush(viewsAddress, row, scratch);
            }
            return new Column.Flat(PhysicalType.STRING, viewsAddress, 0);
        }

        @Override
        public void merge(
                StateVector targetStates,
                long targetIndexesAddress,
                StateVector sourceStates,
                long sourceIndexesAddress,
                int stateCount,
                ArenaAllocator stateArena) {
            delegate.merge(
                    targetStates, targetIndexesAddress, sourceStates, sourceIndexesAddress, stateCount, stateArena);
        }

        @Override
        public Column.Flat finish(StateVector states, int stateCount, ArenaAllocator arena) {
            return delegate.finish(states, stateCount, arena);
        }
    }
}
