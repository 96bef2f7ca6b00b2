package dev.sheaf.expression.aggregate;

import dev.sheaf.columnar.Column;
import dev.sheaf.columnar.jit.SimdSupport;
import dev.sheaf.columnar.memory.ArenaAllocator;
import dev.sheaf.columnar.memory.Memory;
import dev.sheaf.columnar.type.PhysicalType;
import dev.sheaf.expression.aggregate.simd.SimdSum;
import java.util.List;

/** Sums doubles. Rounding depends on the order of the additions, which varies with threads and SIMD lanes. */
final class DoubleSumAccumulator implements AdditiveAccumulator {
    @Override
    public PhysicalType addendType() {
        return PhysicalType.F64;
    }

    @Override
    public int getStateBytes() {
        return 8;
    }

    @Override
    public void updateSingleState(
            StateVector state,
            long zeroIndexesAddress,
            List<Column.Flat> arguments,
            int rowCount,
            ArenaAllocator stateArena) {
        long valuesAddress = arguments.getFirst().valuesAddress();
        int processedCount = SimdSupport.shouldVectorize(rowCount)
                ? SimdSum.sumDoubles(valuesAddress, rowCount, state.baseAddress())
                : 0;
        double sum = Memory.getDouble(state.baseAddress(), 0);
        for (int i = processedCount; i < rowCount; i++) {
            sum += Memory.getDouble(valuesAddress, i);
        }
        Memory.setDouble(state.baseAddress(), 0, sum);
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
            double partialSum = Memory.getDouble(sourceStates.getAddress(Memory.getInt(sourceIndexesAddress, i)), 0);
            Memory.setDouble(targetAddress, 0, Memory.getDouble(targetAddress, 0) + partialSum);
        }
    }

    @Override
    public Column.Flat finish(StateVector states, int stateCount, ArenaAllocator arena) {
        return new Column.Flat(PhysicalType.F64, states.gatherFirstWords(stateCount, arena), 0);
    }
}
