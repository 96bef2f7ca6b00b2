package dev.sheaf.expression.aggregate;

import dev.sheaf.columnar.Column;
import dev.sheaf.columnar.Gather;
import dev.sheaf.columnar.SelectionVectors;
import dev.sheaf.columnar.jit.NoInline;
import dev.sheaf.columnar.memory.ArenaAllocator;
import dev.sheaf.columnar.memory.Memory;
import dev.sheaf.columnar.type.Int128;
import dev.sheaf.columnar.type.NumericTypes;
import dev.sheaf.columnar.type.PhysicalType;
import dev.sheaf.columnar.type.Type;
import dev.sheaf.expression.Expr;
import dev.sheaf.expression.kernel.NormalizedKeys;
import java.util.List;

/**
 * The value of the row with the minimum or maximum key: {@code min_by}, {@code max_by}, {@code first}, {@code last} and
 * {@code any_value}.
 */
public record ArgMinMaxFunction(String name, boolean isMax, boolean ignoresNulls, boolean dependsOnOrder)
        implements AggregateFunction.PrimitiveAggregate {
    public static final List<AggregateDefinition> DEFINITIONS = List.of(
            defineByInputOrder("first arbitrary", "The first value, which may be null.", false, false),
            defineByInputOrder("last", "The last value, which may be null.", true, false),
            defineByInputOrder("any_value", "The first value that is not null.", false, true),
            defineByKey(
                    "min_by arg_min argmin", "The value at the smallest key. Rows with a null are left out.", false),
            defineByKey("max_by arg_max argmax", "The value at the largest key. Rows with a null are left out.", true));

    public static List<AggregateDefinition> getDefinitions() {
        return DEFINITIONS;
    }

    private static AggregateDefinition defineByInputOrder(
            String names, String description, boolean isMax, boolean ignoresNulls) {
        List<String> nameList = List.of(names.split(" ", -1));
        ArgMinMaxFunction function = new ArgMinMaxFunction(nameList.getFirst(), isMax, ignoresNulls, true);
        return new AggregateDefinition(
                nameList,
                "value",
                description,
                arguments -> arguments.size() == 1
                        ? new AggregateCall(
                                function,
                                InputOrderKey.appendTo(arguments),
                                arguments.getFirst().type())
                        : null);
    }

    private static AggregateDefinition defineByKey(String names, String description, boolean isMax) {
        return new AggregateDefinition(
                List.of(names.split(" ", -1)),
                "value, key",
                description,
                arguments -> arguments.size() == 2 ? createCall(arguments.get(0), arguments.get(1), isMax) : null);
    }

    static AggregateCall createCall(Expr value, Expr key, boolean isMax) {
        return new AggregateCall(
                new ArgMinMaxFunction(isMax ? "max_by" : "min_by", isMax, true, false),
                List.of(value, NormalizedKeys.of(key)),
                value.type());
    }

    @Override
    public boolean isOrderSensitive(AggregateCall call) {
        return true;
    }

    @Override
    public Accumulator createAccumulator(AggregateCall call) {
        Type keyType = call.arguments().getLast().type();
        return new ArgMinMaxAccumulator(
                new ValueState(call.type()),
                new ValueState(keyType.layout().getWidth() == 16 ? keyType : Type.Primitive.BIGINT),
                isMax,
                ignoresNulls);
    }

    /** The state is the key, then the value. A key of up to 64 bits is stored as an order-preserving long. */
    private record ArgMinMaxAccumulator(ValueState valueState, ValueState keyState, boolean isMax, boolean ignoresNulls)
            implements Accumulator {
        @Override
        public int getStateBytes() {
            return 2 * ValueState.STATE_BYTES;
        }

        private boolean shouldReplace(Column.Flat keys, int row, long stateAddress) {
            return ValueState.isEmpty(stateAddress)
                    || (isMax
                            ? keyState.compare(keys, row, stateAddress) > 0
                            : keyState.compare(keys, row, stateAddress) < 0);
        }

        @Override
        public void update(
                StateVector states,
                long groupIdsAddress,
                List<Column.Flat> arguments,
                int rowCount,
                ArenaAllocator stateArena) {
            try (ArenaAllocator scratch = stateArena.getAllocator().region()) {
                Column.Flat keys = widenKeys(arguments.getLast(), rowCount, scratch);
                long updatedRowsAddress = SelectionVectors.allocate(rowCount, scratch);
                int updatedCount = keys.layout() == PhysicalType.I64
                        ? updateLongKeys(states, groupIdsAddress, keys.valuesAddress(), rowCount, updatedRowsAddress)
                        : keys.layout() == PhysicalType.I128
                                ? updateInt128Keys(
                                        states, groupIdsAddress, keys, rowCount, updatedRowsAddress, stateArena)
                                : updateKeys(states, groupIdsAddress, keys, rowCount, updatedRowsAddress, stateArena);
                storeValues(
                        states,
                        groupIdsAddress,
                        keys,
                        arguments.getFirst(),
                        updatedRowsAddress,
                        updatedCount,
                        stateArena,
                        scratch);
            }
        }

        @NoInline
        private void storeValues(
                StateVector states,
                long groupIdsAddress,
                Column.Flat keys,
                Column.Flat values,
                long updatedRowsAddress,
                int updatedCount,
                ArenaAllocator stateArena,
                ArenaAllocator scratch) {
            int storedCount = valueState.isString()
                    ? retainCurrentRows(states, groupIdsAddress, keys, updatedRowsAddress, updatedCount)
                    : updatedCount;
            boolean isNested = values.layout().isNested();
            Column.Flat prepared = isNested
                    ? valueState.encode(
                            Gather.gatherRows(values, updatedRowsAddress, storedCount, scratch), storedCount, scratch)
                    : values;
            for (int w = 0; w < storedCount; w++) {
                int i = Memory.getInt(updatedRowsAddress, w);
                long stateAddress = states.getAddress(Memory.getInt(groupIdsAddress, i));
                valueState.set(stateAddress + ValueState.STATE_BYTES, prepared, isNested ? w : i, stateArena);
            }
        }

        /** Keeps the rows whose key is still their state's key, so that no other is copied or encoded. Returns their count. */
        @NoInline
        private int retainCurrentRows(
                StateVector states, long groupIdsAddress, Column.Flat keys, long rowsAddress, int rowCount) {
            int retainedCount = 0;
            for (int w = 0; w < rowCount; w++) {
                int i = Memory.getInt(rowsAddress, w);
                if (keyState.compare(keys, i, states.getAddress(Memory.getInt(groupIdsAddress, i))) == 0) {
                    Memory.setInt(rowsAddress, retainedCount++, i);
                }
            }
            return retainedCount;
        }

        private Column.Flat widenKeys(Column.Flat keys, int rowCount, ArenaAllocator arena) {
            PhysicalType physicalType = keys.layout();
            if (physicalType == keyState.type().layout()) {
                return keys;
            }
            long wordsAddress = arena.allocate(8L * rowCount);
            for (int row = 0, width = physicalType.getWidth(); row < rowCount; row++) {
                Memory.setLong(
                        wordsAddress, row, NumericTypes.toSortableLong(physicalType, width, keys.valuesAddress(), row));
            }
            return new Column.Flat(PhysicalType.I64, wordsAddress, 0);
        }

        /** {@link #updateKeys} for keys that are longs. */
        @NoInline
        private int updateLongKeys(
                StateVector states, long groupIdsAddress, long keysAddress, int rowCount, long updatedRowsAddress) {
            int updatedCount = 0;
            long orderMask = isMax ? 0 : -1;
            for (int i = 0; i < rowCount; i++) {
                long stateAddress = states.getAddress(Memory.getInt(groupIdsAddress, i));
                long keyValue = Memory.getLong(keysAddress, i);
                if ((keyValue ^ orderMask) > (Memory.getLong(stateAddress, 0) ^ orderMask)
                        || ValueState.isEmpty(stateAddress)) {
                    ValueState.setLong(stateAddress, keyValue);
                    Memory.setInt(updatedRowsAddress, updatedCount++, i);
                }
            }
            return updatedCount;
        }

        /** {@link #updateKeys} for keys of 128 bits. Complementing both sides reverses their order. */
        @NoInline
        @SuppressWarnings("ShortCircuitBoolean")
        private int updateInt128Keys(
                StateVector states,
                long groupIdsAddress,
                Column.Flat keys,
                int rowCount,
                long updatedRowsAddress,
                ArenaAllocator stateArena) {
            int updatedCount = 0;
            long orderMask = isMax ? 0 : -1;
            long keysAddress = keys.valuesAddress();
            for (int i = 0; i < rowCount; i++) {
                long stateAddress = states.getAddress(Memory.getInt(groupIdsAddress, i));
                long high = Int128.getHigh(keysAddress, i) ^ orderMask;
                long stateHigh = Int128.getHigh(stateAddress, 0) ^ orderMask;
                long lowOrderMask = orderMask ^ Long.MIN_VALUE;
                // Both words are always compared, as the high ones of a nullable key differ unpredictably.
                boolean isBetter = (high > stateHigh)
                        | ((high == stateHigh)
                                & (Int128.getLow(keysAddress, i) ^ lowOrderMask)
                                        > (Int128.getLow(stateAddress, 0) ^ lowOrderMask));
                if (isBetter || ValueState.isEmpty(stateAddress)) {
                    keyState.set(stateAddress, keys, i, stateArena);
                    Memory.setInt(updatedRowsAddress, updatedCount++, i);
                }
            }
            return updatedCount;
        }

        /**
         * Replaces a state's key with each better key, writes those rows' indexes to {@code updatedRowsAddress}, and
         * returns their count.
         */
        @NoInline
        private int updateKeys(
                StateVector states,
                long groupIdsAddress,
                Column.Flat keys,
                int rowCount,
                long updatedRowsAddress,
                ArenaAllocator stateArena) {
            int updatedCount = 0;
            for (int i = 0; i < rowCount; i++) {
                long stateAddress = states.getAddress(Memory.getInt(groupIdsAddress, i));
                if (shouldReplace(keys, i, stateAddress)) {
                    keyState.set(stateAddress, keys, i, stateArena);
                    Memory.setInt(updatedRowsAddress, updatedCount++, i);
                }
            }
            return updatedCount;
        }

        @Override
        public void merge(
                StateVector targetStates,
                long targetIndexesAddress,
                StateVector sourceStates,
                long sourceIndexesAddress,
                int stateCount,
                ArenaAllocator stateArena) {
            for (int i = 0; i < stateCount; i++) {
                long targetAddress = targetStates.getAddress(Memory.getInt(targetIndexesAddress, i));
                long sourceAddress = sourceStates.getAddress(Memory.getInt(sourceIndexesAddress, i));
                if (!ValueState.isEmpty(sourceAddress)
                        && shouldReplace(
                                new Column.Flat(keyState.type().layout(), sourceAddress, 0), 0, targetAddress)) {
                    keyState.copy(targetAddress, sourceAddress, stateArena);
                    valueState.copy(
                            targetAddress + ValueState.STATE_BYTES, sourceAddress + ValueState.STATE_BYTES, stateArena);
                }
            }
        }

        @Override
        public Column.Flat finish(StateVector states, int stateCount, ArenaAllocator arena) {
            return valueState.toColumn(i -> states.getAddress(i) + ValueState.STATE_BYTES, stateCount, arena);
        }
    }
}
