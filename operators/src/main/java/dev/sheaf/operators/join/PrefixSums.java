package dev.sheaf.operators.join;

import dev.sheaf.columnar.TaskRunner;
import dev.sheaf.columnar.memory.Memory;
import dev.sheaf.operators.ExecutionContext;

/** Turns counts into offsets, in parallel. */
final class PrefixSums {
    private PrefixSums() {}

    /** Replaces each of {@code count} ints by the sum of those before it, and returns the sum of all. */
    static int computeInPlace(long valuesAddress, int count, ExecutionContext context) {
        int[] starts = new int[TaskRunner.computeRangeCount(count) + 1];
        context.forEachRange(count, (range, from, to) -> starts[range + 1] = sum(valuesAddress, from, to));
        for (int range = 1; range < starts.length; range++) {
            starts[range] += starts[range - 1];
        }
        context.forEachRange(count, (range, from, to) -> accumulate(valuesAddress, from, to, starts[range]));
        return starts[starts.length - 1];
    }

    private static int sum(long valuesAddress, int from, int to) {
        int sum = 0;
        for (int i = from; i < to; i++) {
            sum += Memory.getInt(valuesAddress, i);
        }
        return sum;
    }

    private static void accumulate(long valuesAddress, int from, int to, int start) {
        int sum = start;
        for (int i = from; i < to; i++) {
            int value = Memory.getInt(valuesAddress, i);
            Memory.setInt(valuesAddress, i, sum);
            sum += value;
        }
    }
}
