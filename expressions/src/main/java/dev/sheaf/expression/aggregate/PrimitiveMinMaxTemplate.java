package dev.sheaf.expression.aggregate;

import dev.sheaf.columnar.Bitmaps;
import dev.sheaf.columnar.Column;
import dev.sheaf.columnar.IntegerRange;
import dev.sheaf.columnar.jit.KernelSpecializer;
import dev.sheaf.columnar.memory.ArenaAllocator;
import dev.sheaf.columnar.memory.Memory;
import dev.sheaf.columnar.type.Int128;
import dev.sheaf.columnar.type.NumericTypes;
import dev.sheaf.columnar.type.PhysicalType;
import java.lang.invoke.MethodHandles;
import java.util.List;

/**
 * The template of min and max over values of up to 8 bytes. Each value is mapped to an unsigned rank, ascending for max
 * and descending for min, so that a zero state is the identity. The state is the maximum rank, then a has-value flag.
 */
final class PrimitiveMinMaxTemplate implements Accumulator {
    private static final MinMaxFunction.MinMaxSpecialization SPECIALIZATION =
            KernelSpecializer.getSpecification(MethodHandles.lookup(), MinMaxFunction.MinMaxSpecialization.class);
    private static final PhysicalType PHYSICAL_TYPE = SPECIALIZATION.physicalType();
    private static final int WIDTH = PHYSICAL_TYPE.getWidth();
    private static final long RANK_XOR_MASK = SPECIALIZATION.isMax() ? Long.MIN_VALUE : Long.MAX_VALUE;

    private static long computeRank(long valuesAddress, int row) {
        if (PHYSICAL_TYPE == PhysicalType.F32 || PHYSICAL_TYPE == PhysicalType.F64) {
            double value = PHYSICAL_TYPE == PhysicalType.F32
                    ? Memory.getFloat(valuesAddress, row)
                    : Memory.getDouble(valuesAddress, row);
            return NumericTypes.toSortableLong(value) ^ RANK_XOR_MASK;
        }
        return (PHYSICAL_TYPE == PhysicalType.BIT
                        ? Bitmaps.getBit(valuesAddress, row)
                        : Memory.getInteger(valuesAddress, row, WIDTH))
                ^ RANK_XOR_MASK;
    }

    private static long maxUnsigned(long left, long right) {
        return Math.max(left ^ Long.MIN_VALUE, right ^ Long.MIN_VALUE) ^ Long.MIN_VALUE;
    }

    /** Ties are compared by their bits, as the two zeros have different ranks. */
    private static boolean mayImprove(double value, double bound) {
        return !(SPECIALIZATION.isMax() ? value < bound : value > bound)
                && Double.doubleToRawLongBits(value) != Double.doubleToRawLongBits(bound);
    }

    private static void updateState(long stateAddress, long rank, long hasValue) {
        Int128.set(
                stateAddress,
                0,
                maxUnsigned(Memory.getLong(stateAddress, 0), rank),
                Memory.getLong(stateAddress, 1) | hasValue);
    }

    @Override
    public int getStateBytes() {
        return 16;
    }

    @Override
    public void update(
            StateVector states,
            long groupIdsAddress,
            List<Column.Flat> arguments,
            int rowCount,
            ArenaAllocator stateArena) {
        long valuesAddress = arguments.getFirst().valuesAddress();
        for (int i = 0; i < rowCount; i++) {
            updateState(states.getAddress(Memory.getInt(groupIdsAddress, i)), computeRank(valuesAddress, i), 1);
        }
    }

    @Override
    public void updateSingleState(
            StateVector state,
            long zeroIndexesAddress,
            List<Column.Flat> arguments,
            int rowCount,
            ArenaAllocator stateArena) {
        long valuesAddress = arguments.getFirst().valuesAddress();
        long maxRank = 0;
        if (PHYSICAL_TYPE.fitsLong()) {
            IntegerRange range = IntegerRange.of(PHYSICAL_TYPE, valuesAddress, rowCount);
            maxRank = (SPECIALIZATION.isMax() ? range.max() : range.min()) ^ RANK_XOR_MASK;
        } else {
            // Most values fail the comparison with {@code bound}, so their rank is not computed.
            double bound = Double.NaN;
            for (int i = 0; i < rowCount; i++) {
                if (PHYSICAL_TYPE != PhysicalType.F64
                        || i == 0
                        || mayImprove(Memory.getDouble(valuesAddress, i), bound)) {
                    maxRank = maxUnsigned(maxRank, computeRank(valuesAddress, i));
                    bound = NumericTypes.fromSortableLong(maxRank ^ RANK_XOR_MASK);
                }
            }
        }
        updateState(state.baseAddress(), maxRank, Math.min(rowCount, 1));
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
            long sourceAddress = sourceStates.getAddress(Memory.getInt(sourceIndexesAddress, i));
            updateState(
                    targetStates.getAddress(Memory.getInt(targetIndexesAddress, i)),
                    Memory.getLong(sourceAddress, 0),
                    Memory.getLong(sourceAddress, 1));
        }
    }

    @Override
    public Column.Flat finish(StateVector states, int stateCount, ArenaAllocator arena) {
        long valuesAddress = arena.allocateZeroed(PHYSICAL_TYPE.getByteCount(stateCount));
        for (int i = 0; i < stateCount; i++) {
            long value = Memory.getLong(states.getAddress(i), 0) ^ RANK_XOR_MASK;
            if (PHYSICAL_TYPE == PhysicalType.F64) {
                Memory.setDouble(valuesAddress, i, NumericTypes.fromSortableLong(value));
            } else if (PHYSICAL_TYPE == PhysicalType.F32) {
                Memory.setFloat(valuesAddress, i, (float) NumericTypes.fromSortableLong(value));
            } else if (PHYSICAL_TYPE != PhysicalType.BIT) {
                Memory.setInteger(valuesAddress, i, WIDTH, value);
            } else {
                Memory.setLong(valuesAddress, i >>> 6, Memory.getLong(valuesAddress, i >>> 6) | (value & 1) << i);
            }
        }
        return new Column.Flat(PHYSICAL_TYPE, valuesAddress, states.computeNonZeroBitmap(1, stateCount, arena));
    }
}
