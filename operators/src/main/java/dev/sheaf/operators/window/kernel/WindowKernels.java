package dev.sheaf.operators.window.kernel;

import dev.sheaf.columnar.Gather;
import dev.sheaf.columnar.SelectionVectors;
import dev.sheaf.columnar.jit.NoInline;
import dev.sheaf.columnar.jit.SimdSupport;
import dev.sheaf.columnar.memory.ArenaAllocator;
import dev.sheaf.columnar.memory.Memory;
import dev.sheaf.columnar.simd.SimdWindow;

/** The loops of a window that have vector forms. Positions have 32 bits. */
public final class WindowKernels {
    /** With shorter runs, filling one run at a time mispredicts too many branches. */
    private static final int MIN_SIMD_RUN_LENGTH = 8;

    private WindowKernels() {}

    /** Returns the run that contains {@code position}, given the first position of each run. */
    public static int findRunIndex(long runStartsAddress, int runCount, int position) {
        return SelectionVectors.countBelow(runStartsAddress, runCount, position + 1) - 1;
    }

    /**
     * Writes the index, start and end of the run of each of {@code count} positions.
     *
     * @param runStartsAddress the positions whose boundary flag is at least {@code minFlag}, followed by the total row count
     */
    public static void fillSpans(
            long flagsAddress,
            byte minFlag,
            long runStartsAddress,
            int runCount,
            int firstPosition,
            int count,
            long runsAddress,
            long startsAddress,
            long endsAddress) {
        int firstRun = findRunIndex(runStartsAddress, runCount, firstPosition);
        int simdCount = SimdSupport.shouldVectorize(count)
                        && findRunIndex(runStartsAddress, runCount, firstPosition + count - 1) - firstRun
                                < count / MIN_SIMD_RUN_LENGTH
                ? SimdWindow.fillSpans(
                        runStartsAddress, firstRun, firstPosition, count, runsAddress, startsAddress, endsAddress)
                : 0;
        int run = simdCount == 0 ? firstRun : findRunIndex(runStartsAddress, runCount, firstPosition + simdCount);
        for (int i = simdCount; i < count; i++) {
            Memory.setInt(runsAddress, i, run);
            run += (minFlag - 1 - Memory.getByte(flagsAddress, firstPosition + i + 1)) >>> 31;
        }
        long offset = 4L * simdCount;
        Gather.gatherValues(4, runStartsAddress, runsAddress + offset, startsAddress + offset, count - simdCount);
        Gather.gatherValues(4, runStartsAddress + 4, runsAddress + offset, endsAddress + offset, count - simdCount);
    }

    /** Returns the address of the larger of each 64-bit value and the one {@code distance} after it. */
    public static long computePairMaximums(long valuesAddress, int distance, int count, ArenaAllocator arena) {
        long outputAddress = arena.allocate(8L * count);
        int simdCount = SimdSupport.shouldVectorize(count)
                ? SimdWindow.computePairMaximums(valuesAddress, distance, count, outputAddress)
                : 0;
        for (int i = simdCount; i < count; i++) {
            Memory.setLong(
                    outputAddress,
                    i,
                    Math.max(Memory.getLong(valuesAddress, i), Memory.getLong(valuesAddress, i + distance)));
        }
        return outputAddress;
    }

    /** Returns the address of the 64-bit values {@code left[i] - right[i] + addend}. */
    public static long subtract(long leftAddress, long rightAddress, int addend, int count, ArenaAllocator arena) {
        long outputAddress = arena.allocate(8L * count);
        int simdCount = SimdSupport.shouldVectorize(count)
                ? SimdWindow.subtract(leftAddress, rightAddress, addend, count, outputAddress)
                : 0;
        for (int i = simdCount; i < count; i++) {
            Memory.setLong(outputAddress, i, Memory.getInt(leftAddress, i) - Memory.getInt(rightAddress, i) + addend);
        }
        return outputAddress;
    }

    /** Returns the address of the positions {@code firstPosition + i + offset}, each clamped to {@code [starts[i], ends[i]]}. */
    public static long clampOffsets(
            int firstPosition, int offset, long startsAddress, long endsAddress, int count, ArenaAllocator arena) {
        long outputAddress = SelectionVectors.allocate(count, arena);
        int simdCount = SimdSupport.shouldVectorize(count)
                ? SimdWindow.clampOffsets(firstPosition, offset, startsAddress, endsAddress, count, outputAddress)
                : 0;
        for (int i = simdCount; i < count; i++) {
            Memory.setInt(outputAddress, i, (int) Math.max(
                    Memory.getInt(startsAddress, i),
                    Math.min(Memory.getInt(endsAddress, i), (long) firstPosition + i + offset)));
        }
        return outputAddress;
    }

    /** Intersects two ranges for each row. An empty result ends at its start. */
    public static void intersect(
            long leftStartsAddress,
            long leftEndsAddress,
            long rightStartsAddress,
            long rightEndsAddress,
            int count,
            long startsAddress,
            long endsAddress) {
        int simdCount = SimdSupport.shouldVectorize(count)
                ? SimdWindow.intersect(
                        leftStartsAddress,
                        leftEndsAddress,
                        rightStartsAddress,
                        rightEndsAddress,
                        count,
                        startsAddress,
                        endsAddress)
                : 0;
        for (int i = simdCount; i < count; i++) {
            int start = Math.max(Memory.getInt(leftStartsAddress, i), Memory.getInt(rightStartsAddress, i));
            Memory.setInt(startsAddress, i, start);
            Memory.setInt(
                    endsAddress,
                    i,
                    Math.max(start, Math.min(Memory.getInt(leftEndsAddress, i), Memory.getInt(rightEndsAddress, i))));
        }
    }

    /** Writes {@code initialSum} plus the wrapping sum of the values up to each of {@code count} integers of {@code width} bytes. */
    public static void computePrefixSums(long valuesAddress, int width, int count, long initialSum, long sumsAddress) {
        int from = Math.min(count, SimdWindow.MAX_LANE_COUNT);
        addPrefixSums(valuesAddress, width, 0, from, initialSum, sumsAddress);
        if (from < count) {
            from += width == Long.BYTES && SimdSupport.shouldVectorize(count)
                    ? SimdWindow.computePrefixSums(valuesAddress + 8L * from, count - from, sumsAddress + 8L * from)
                    : 0;
            addPrefixSums(valuesAddress, width, from, count, Memory.getLong(sumsAddress, from - 1), sumsAddress);
        }
    }

    private static void addPrefixSums(
            long valuesAddress, int width, int from, int to, long initialSum, long sumsAddress) {
        long sum = initialSum;
        for (int i = from; i < to; i++) {
            sum += Memory.getInteger(valuesAddress, i, width);
            Memory.setLong(sumsAddress, i, sum);
        }
    }

    /** Writes {@code prefixSums[ends[i]] - prefixSums[starts[i]]} for each of {@code count} frames, {@code stride} bytes apart. */
    public static void sumFrames(
            long prefixSumsAddress, long startsAddress, long endsAddress, int count, long outputAddress, int stride) {
        int simdCount = stride == Long.BYTES && SimdSupport.shouldVectorize(count)
                ? SimdWindow.sumFrames(
                        prefixSumsAddress,
                        startsAddress,
                        endsAddress,
                        count,
                        outputAddress,
                        first -> subtractPrefixSums(
                                prefixSumsAddress,
                                startsAddress,
                                endsAddress,
                                first,
                                first + SimdWindow.FRAME_BLOCK_SIZE,
                                outputAddress,
                                stride))
                : 0;
        subtractPrefixSums(prefixSumsAddress, startsAddress, endsAddress, simdCount, count, outputAddress, stride);
    }

    @NoInline
    private static void subtractPrefixSums(
            long prefixSumsAddress,
            long startsAddress,
            long endsAddress,
            int from,
            int to,
            long outputAddress,
            int stride) {
        for (int i = from; i < to; i++) {
            Memory.setLong(
                    outputAddress + (long) stride * i,
                    0,
                    Memory.getLong(prefixSumsAddress, Memory.getInt(endsAddress, i))
                            - Memory.getLong(prefixSumsAddress, Memory.getInt(startsAddress, i)));
        }
    }
}
