package dev.sheaf.expression.aggregate;

import dev.sheaf.columnar.Column;
import dev.sheaf.columnar.memory.ArenaAllocator;
import dev.sheaf.columnar.type.PhysicalType;
import java.util.List;

/** An accumulator whose update is one addition, so that {@link FusedSumUpdater} can do several in one pass. */
public interface AdditiveAccumulator extends Accumulator {
    /** The physical type of the values that are added, or {@link PhysicalType#BIT} to add one for each row. */
    PhysicalType addendType();

    default FusedSumUpdater.SumTerm createTerm(StateVector states, long valuesAddress, long maskAddress) {
        return new FusedSumUpdater.SumTerm(
                addendType(), getStateBytes() > Long.BYTES, states.baseAddress(), valuesAddress, maskAddress);
    }

    @Override
    default void update(
            StateVector states,
            long groupIdsAddress,
            List<Column.Flat> arguments,
            int rowCount,
            ArenaAllocator stateArena) {
        long valuesAddress =
                addendType() == PhysicalType.BIT ? 0 : arguments.getFirst().valuesAddress();
        FusedSumUpdater.add(List.of(createTerm(states, valuesAddress, 0)), states.stride(), groupIdsAddress, rowCount);
    }
}
