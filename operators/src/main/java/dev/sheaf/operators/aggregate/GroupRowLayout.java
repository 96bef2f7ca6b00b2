package dev.sheaf.operators.aggregate;

import dev.sheaf.columnar.Column;
import dev.sheaf.columnar.memory.ArenaAllocator;
import dev.sheaf.expression.aggregate.Accumulator;
import dev.sheaf.expression.aggregate.AggregateCall;
import dev.sheaf.expression.aggregate.StateVector;
import java.util.ArrayList;
import java.util.List;

/** The layout of a group row (the key, then the state of each call), and operations on entire rows. */
final class GroupRowLayout {
    private final List<Accumulator> accumulators;
    private final int[] offsets;
    private final boolean[] sharesStates;
    private final int stride;

    GroupRowLayout(int keyBytes, List<AggregateCall> calls) {
        accumulators = calls.stream().map(AggregateCall::createAccumulator).toList();
        offsets = new int[calls.size()];
        sharesStates = new boolean[calls.size()];
        int end = keyBytes;
        for (int callIndex = 0; callIndex < offsets.length; callIndex++) {
            int ownerIndex = findStateOwner(callIndex, calls);
            sharesStates[callIndex] = ownerIndex != callIndex;
            offsets[callIndex] = sharesStates[callIndex] ? offsets[ownerIndex] : end;
            end += sharesStates[callIndex] ? 0 : accumulators.get(callIndex).getStateBytes();
        }
        stride = end;
    }

    /** Returns the index of the first call whose states {@code callIndex} can share. */
    private int findStateOwner(int callIndex, List<AggregateCall> calls) {
        int ownerIndex = 0;
        while (ownerIndex < callIndex
                && !(getAccumulator(callIndex).canShareStates(getAccumulator(ownerIndex))
                        && calls.get(callIndex)
                                .getExpressions()
                                .equals(calls.get(ownerIndex).getExpressions()))) {
            ownerIndex++;
        }
        return ownerIndex;
    }

    /** Whether the call reads the states of an earlier call, and so needs no update. */
    boolean sharesStates(int callIndex) {
        return sharesStates[callIndex];
    }

    int getStride() {
        return stride;
    }

    Accumulator getAccumulator(int callIndex) {
        return accumulators.get(callIndex);
    }

    boolean isHolistic() {
        return accumulators.stream().anyMatch(Accumulator::isHolistic);
    }

    StateVector getStates(long rowsAddress, int callIndex) {
        return new StateVector(rowsAddress + offsets[callIndex], stride);
    }

    void merge(
            long targetRowsAddress,
            long targetsAddress,
            long sourceRowsAddress,
            long sourcesAddress,
            int count,
            ArenaAllocator heap) {
        for (int callIndex = 0; callIndex < offsets.length; callIndex++) {
            if (!sharesStates[callIndex]) {
                getAccumulator(callIndex)
                        .merge(
                                getStates(targetRowsAddress, callIndex),
                                targetsAddress,
                                getStates(sourceRowsAddress, callIndex),
                                sourcesAddress,
                                count,
                                heap);
            }
        }
    }

    List<Column> finish(long rowsAddress, int count, ArenaAllocator arena) {
        List<Column> results = new ArrayList<>();
        for (int callIndex = 0; callIndex < offsets.length; callIndex++) {
            results.add(getAccumulator(callIndex).finish(getStates(rowsAddress, callIndex), count, arena));
        }
        return results;
    }
}
