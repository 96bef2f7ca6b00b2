package dev.sheaf.expression.aggregate;

import dev.sheaf.columnar.Column;
import dev.sheaf.columnar.error.SheafException;
import dev.sheaf.columnar.jit.SimdSupport;
import dev.sheaf.columnar.memory.ArenaAllocator;
import dev.sheaf.columnar.memory.Memory;
import dev.sheaf.columnar.type.Int128;
import dev.sheaf.columnar.type.PhysicalType;
import dev.sheaf.expression.aggregate.simd.SimdSum;
import java.util.List;

/**
 * Sums integers of up to 64 bits exactly. The state is a signed 64-bit sum followed by its overflow count, so an
 * addition that does not overflow writes one word.
 *
 * @param resultType I128, or I64 if the sum is known to fit, in which case the state has no overflow count
 */
record LongSumAccumulator(PhysicalType addendType, PhysicalType resultType) implements AdditiveAccumulator {
    static void add(long stateAddress, long value, boolean tracksOverflow) {
        long previous = Memory.getLong(stateAddress, 0);
        long sum = previous + value;
        Memory.setLong(stateAddress, 0, sum);
        if (((previous ^ sum) & (value ^ sum)) < 0) {
            addOverflowCount(stateAddress, value >> 63 | 1, tracksOverflow);
        }
    }

    private static void addOverflowCount(long stateAddress, long overflowCount, boolean tracksOverflow) {
        if (tracksOverflow) {
            Memory.setLong(stateAddress, 1, Memory.getLong(stateAddress, 1) + overflowCount);
        } else if (overflowCount != 0) {
            throw createInvalidStatisticsError();
        }
    }

    static SheafException createInvalidStatisticsError() {
        return new SheafException(
                SheafException.Code.FILE,
                "a sum is larger than its file's statistics allow: write the file again, or SET skipping = false");
    }

    private boolean tracksOverflow() {
        return resultType == PhysicalType.I128;
    }

    @Override
    public int getStateBytes() {
        return resultType.getWidth();
    }

    @Override
    public void updateSingleState(
            StateVector state,
            long zeroIndexesAddress,
            List<Column.Flat> arguments,
            int rowCount,
            ArenaAllocator stateArena) {
        long valuesAddress = arguments.getFirst().valuesAddress();
        // The upper and lower 32 bits are summed separately, so neither sum can overflow.
        long[] partialSums = new long[2];
        int processedCount = SimdSupport.shouldVectorize(rowCount)
                ? SimdSum.sumIntegers(addendType, valuesAddress, rowCount, partialSums)
                : 0;
        long low = partialSums[0];
        long high = partialSums[1];
        int width = addendType.getWidth();
        for (int i = processedCount; i < rowCount; i++) {
            long value = Memory.getInteger(valuesAddress, i, width);
            low += value & 0xFFFF_FFFFL;
            high += value >> 32;
        }
        add(state.baseAddress(), low, tracksOverflow());
        add(state.baseAddress(), high << 32, tracksOverflow());
        addOverflowCount(state.baseAddress(), (high >> 32) + (high << 32 >>> 63), tracksOverflow());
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
            add(targetAddress, Memory.getLong(sourceAddress, 0), tracksOverflow());
            addOverflowCount(targetAddress, tracksOverflow() ? Memory.getLong(sourceAddress, 1) : 0, tracksOverflow());
        }
    }

    @Override
    public Column.Flat finish(StateVector states, int stateCount, ArenaAllocator arena) {
        if (resultType == PhysicalType.I64) {
            return new Column.Flat(resultType, states.gatherFirstWords(stateCount, arena), 0);
        }
        long sumsAddress = arena.allocate(16L * stateCount);
        for (int i = 0; i < stateCount; i++) {
            long sum = Memory.getLong(states.getAddress(i), 0);
            Int128.set(sumsAddress, i, sum, Memory.getLong(states.getAddress(i), 1) + (sum >> 63));
        }
        return new Column.Flat(resultType, sumsAddress, 0);
    }
}
