package dev.sheaf.operators.window;

import dev.sheaf.columnar.Column;
import dev.sheaf.columnar.TaskRunner;
import dev.sheaf.columnar.memory.Allocator;
import dev.sheaf.columnar.memory.ArenaAllocator;
import dev.sheaf.columnar.memory.Memory;
import dev.sheaf.columnar.type.Int128;
import dev.sheaf.columnar.type.PhysicalType;
import dev.sheaf.expression.aggregate.AdditiveAccumulator;
import dev.sheaf.expression.aggregate.StateVector;
import dev.sheaf.operators.ExecutionContext;
import dev.sheaf.operators.window.kernel.WindowKernels;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Integer sums over frames, each the difference of two prefix sums. Floating-point sums would lose precision, so they
 * use a {@link SegmentTreeAggregator}.
 */
final class PrefixSumAggregator implements FrameAggregator {
    /** For each position and the end, the sum of the values before it. */
    private final long prefixSumsAddress;

    private final int stateBytes;

    private PrefixSumAggregator(long prefixSumsAddress, int stateBytes) {
        this.prefixSumsAddress = prefixSumsAddress;
        this.stateBytes = stateBytes;
    }

    /** Returns null unless {@code accumulator} is a count, or a sum of integers that fits in 64 bits for every frame. */
    static @Nullable FrameAggregator tryCreate(
            AdditiveAccumulator accumulator,
            List<Column.Flat> arguments,
            int rowCount,
            ExecutionContext context,
            Allocator allocator) {
        PhysicalType type = accumulator.addendType();
        if (type == PhysicalType.BIT) {
            return (startsAddress, endsAddress, frameCount, arena) -> new StateVector(
                    WindowKernels.subtract(endsAddress, startsAddress, 0, frameCount, arena), Long.BYTES);
        }
        if (type.isFloat()) {
            return null;
        }
        long valuesAddress = arguments.getFirst().valuesAddress();
        int width = type.getWidth();
        long[] rangeSums = new long[TaskRunner.computeRangeCount(rowCount) + 1];
        long[] magnitudes = new long[rangeSums.length];
        context.forEachRange(rowCount, (taskIndex, from, to) -> {
            long sum = 0;
            long magnitudeBits = 0;
            for (int row = from; row < to; row++) {
                long value = Memory.getInteger(valuesAddress, row, width);
                sum += value;
                magnitudeBits |= value ^ value >> 63;
            }
            rangeSums[taskIndex + 1] = sum;
            magnitudes[taskIndex] = magnitudeBits;
        });
        long magnitudeBits = 0;
        for (int i = 1; i < rangeSums.length; i++) {
            rangeSums[i] += rangeSums[i - 1];
            magnitudeBits |= magnitudes[i - 1];
        }
        if (magnitudeBits >= Long.MAX_VALUE / Math.max(rowCount, 1)) {
            return null;
        }
        long prefixSumsAddress = allocator.allocate(8 * (rowCount + 1L)).getAddress();
        Memory.setLong(prefixSumsAddress, 0, 0);
        context.forEachRange(
                rowCount,
                (taskIndex, from, to) -> WindowKernels.computePrefixSums(
                        valuesAddress + (long) width * from,
                        width,
                        to - from,
                        rangeSums[taskIndex],
                        prefixSumsAddress + 8L * from + 8));
        return new PrefixSumAggregator(prefixSumsAddress, accumulator.getStateBytes());
    }

    @Override
    public StateVector computeStates(long startsAddress, long endsAddress, int frameCount, ArenaAllocator arena) {
        // A state's second word, if it has one, is its overflow count.
        long byteCount = (long) frameCount * stateBytes;
        StateVector states = new StateVector(
                stateBytes > Long.BYTES ? arena.allocateZeroed(byteCount) : arena.allocate(byteCount), stateBytes);
        WindowKernels.sumFrames(
                prefixSumsAddress, startsAddress, endsAddress, frameCount, states.baseAddress(), stateBytes);
        return states;
    }

    /** Returns the results of frames that have one range each, without creating states. A result is as wide as a state. */
    Column.Flat computeSums(long startsAddress, long endsAddress, int frameCount, ArenaAllocator arena) {
        long sumsAddress = arena.allocate(8L * frameCount);
        WindowKernels.sumFrames(prefixSumsAddress, startsAddress, endsAddress, frameCount, sumsAddress, Long.BYTES);
        if (stateBytes == Long.BYTES) {
            return new Column.Flat(PhysicalType.I64, sumsAddress, 0);
        }
        long wideSumsAddress = arena.allocate(16L * frameCount);
        for (int i = 0; i < frameCount; i++) {
            long sum = Memory.getLong(sumsAddress, i);
            Int128.set(wideSumsAddress, i, sum, sum >> 63);
        }
        return new Column.Flat(PhysicalType.I128, wideSumsAddress, 0);
    }
}
