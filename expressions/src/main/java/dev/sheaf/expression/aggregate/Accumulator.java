package dev.sheaf.expression.aggregate;

import dev.sheaf.columnar.Column;
import dev.sheaf.columnar.memory.ArenaAllocator;
import java.util.List;

/**
 * The update, merge and finish kernels of an aggregate function. An accumulator is stateless, so workers share it.
 *
 * <p>A state is a fixed-size, relocatable byte range, and all zeros is the empty state. Variable-size data is allocated
 * in {@code stateArena}, which outlives every state. Index arrays hold 32-bit integers.
 */
public interface Accumulator {
    /** The size of a state in bytes, a multiple of 8. */
    int getStateBytes();

    /** Whether rows with a null argument are dropped before {@link #update}. If so, it may ignore validity. */
    default boolean ignoresNulls() {
        return true;
    }

    /**
     * Whether the state grows with its input, as for a median. {@link #merge} may then take ownership of the source
     * state's memory, which invalidates that state.
     */
    default boolean isHolistic() {
        return false;
    }

    /**
     * Whether this accumulator can compute its results from the states that {@code other} builds from the same rows.
     */
    default boolean canShareStates(Accumulator other) {
        return false;
    }

    /**
     * Adds row {@code i} of {@code arguments} to the state whose index is element {@code i} of {@code groupIdsAddress}.
     */
    void update(
            StateVector states,
            long groupIdsAddress,
            List<Column.Flat> arguments,
            int rowCount,
            ArenaAllocator stateArena);

    /** Adds all rows to the first state. {@code zeroIndexesAddress} holds a zero index for each row. */
    default void updateSingleState(
            StateVector state,
            long zeroIndexesAddress,
            List<Column.Flat> arguments,
            int rowCount,
            ArenaAllocator stateArena) {
        update(state, zeroIndexesAddress, arguments, rowCount, stateArena);
    }

    /**
     * For each {@code i} in order, merges the state at source index {@code i} into the state at target index {@code i}.
     */
    void merge(
            StateVector targetStates,
            long targetIndexesAddress,
            StateVector sourceStates,
            long sourceIndexesAddress,
            int stateCount,
            ArenaAllocator stateArena);

    /** Returns the results of the first {@code stateCount} states. Strings may still point into the state arena. */
    Column.Flat finish(StateVector states, int stateCount, ArenaAllocator arena);
}
