package dev.sheaf.operators.window;

import dev.sheaf.columnar.Batch;
import dev.sheaf.columnar.Column;
import dev.sheaf.columnar.ScalarValues;
import dev.sheaf.columnar.SelectionVectors;
import dev.sheaf.columnar.memory.Allocator;
import dev.sheaf.columnar.memory.ArenaAllocator;
import dev.sheaf.columnar.memory.Memory;
import dev.sheaf.columnar.type.Type;
import dev.sheaf.expression.aggregate.AggregateFunction;
import dev.sheaf.expression.aggregate.MedianAbsoluteDeviation;
import dev.sheaf.expression.aggregate.Quantile;
import dev.sheaf.operators.ExecutionContext;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Quantiles and {@code mad} over frames of any width, through a wavelet matrix of the values' ranks (Claude et al., "The Wavelet Matrix").
 * Each level holds one bit of every rank, with the rows ordered by the bits above, so the nth smallest takes a step a bit.
 */
final class WaveletQuantileAggregator implements WindowFunction {
    private final AggregateFunction function;
    private final Type type;
    private final FilteredWindowInput input;
    private final long permutationAddress;
    /** For each level and each 32 rows, a word of their bits and, above those, the number of ones before. */
    private final long[] levelAddresses;

    WaveletQuantileAggregator(
            WindowInput sortedInput, WindowCall.WindowAggregate call, ExecutionContext context, Allocator allocator) {
        function = call.call().function();
        type = call.type();
        ArenaAllocator arena = allocator.region();
        input = new FilteredWindowInput(sortedInput, call, true, arena);
        int count = input.getRowCount();
        permutationAddress = input.sortByValue(type, context, allocator).getRowsAddress();
        levelAddresses = new long[Integer.SIZE - Integer.numberOfLeadingZeros(count)];
        try (ArenaAllocator scratch = allocator.region()) {
            long[] rankAddresses = {SelectionVectors.allocate(count, scratch), SelectionVectors.allocate(count, scratch)
            };
            context.forEachRange(count, (_, from, to) -> {
                for (int rank = from; rank < to; rank++) {
                    Memory.setInt(rankAddresses[0], Memory.getInt(permutationAddress, rank), rank);
                }
            });
            for (int l = 0; l < levelAddresses.length; l++) {
                levelAddresses[l] = arena.allocateZeroed(8L * (count / 32 + 1));
                buildLevel(
                        levelAddresses[l],
                        levelAddresses.length - 1 - l,
                        rankAddresses[l & 1],
                        rankAddresses[~l & 1],
                        context);
            }
        }
    }

    private void buildLevel(
            long levelAddress, int bit, long ranksAddress, long nextRanksAddress, ExecutionContext context) {
        int count = input.getRowCount();
        context.forEachRange(count, (_, from, to) -> {
            for (int first = from; first < to; first += 32) {
                int word = 0;
                for (int i = first; i < Math.min(first + 32, to); i++) {
                    word |= (Memory.getInt(ranksAddress, i) >>> bit & 1) << i;
                }
                Memory.setInt(levelAddress, first / 16, word);
            }
        });
        for (int w = 0, ones = 0; w <= count / 32; ones += Integer.bitCount(Memory.getInt(levelAddress, 2 * w++))) {
            Memory.setInt(levelAddress, 2 * w + 1, ones);
        }
        context.forEachRange(count, (_, from, to) -> {
            int zeroPosition = from - countOnesBefore(levelAddress, from);
            int onePosition = count - countOnesBefore(levelAddress, count) + countOnesBefore(levelAddress, from);
            for (int i = from; i < to; i++) {
                int bitValue = Memory.getInt(ranksAddress, i) >>> bit & 1;
                Memory.setInt(
                        nextRanksAddress,
                        zeroPosition + ((onePosition - zeroPosition) & -bitValue),
                        Memory.getInt(ranksAddress, i));
                onePosition += bitValue;
                zeroPosition += 1 - bitValue;
            }
        });
    }

    private static int countOnesBefore(long levelAddress, int position) {
        long word = Memory.getLong(levelAddress, position >>> 5);
        return (int) (word >>> 32) + Integer.bitCount((int) word & ~(-1 << position));
    }

    /** The value at an index of the frame's sorted values. {@code frame} has the start and end of each run. */
    private Object selectNth(int[] frame, int index) {
        int[] bounds = frame.clone();
        int[] ones = new int[bounds.length];
        int remainingCount = index;
        int rank = 0;
        for (long levelAddress : levelAddresses) {
            int zeros = 0;
            for (int e = 0; e < bounds.length; e += 2) {
                ones[e] = countOnesBefore(levelAddress, bounds[e]);
                ones[e + 1] = countOnesBefore(levelAddress, bounds[e + 1]);
                zeros += bounds[e + 1] - ones[e + 1] - bounds[e] + ones[e];
            }
            int bitValue = (zeros - 1 - remainingCount) >> 31;
            int allZeros = input.getRowCount() - countOnesBefore(levelAddress, input.getRowCount());
            for (int e = 0; e < bounds.length; e++) {
                bounds[e] = ((allZeros + ones[e]) & bitValue) | ((bounds[e] - ones[e]) & ~bitValue);
            }
            remainingCount -= zeros & bitValue;
            rank = 2 * rank - bitValue;
        }
        return Objects.requireNonNull(
                ScalarValues.get(type, input.getArguments().getFirst(), Memory.getInt(permutationAddress, rank)));
    }

    @Override
    public Column compute(int from, int count, PartitionBoundaries.RowSpans partitions, ArenaAllocator arena) {
        List<FrameBoundsCalculator.FrameRange> frameRanges = input.computeFrames(from, count, partitions, arena);
        List<@Nullable Object> results = new ArrayList<>(count);
        int[] frame = new int[2 * frameRanges.size()];
        for (int i = 0; i < count; i++) {
            if (i % Batch.DEFAULT_ROW_COUNT == 0) {
                arena.getAllocator().checkCancelled();
            }
            int size = 0;
            for (int r = 0; r < frameRanges.size(); r++) {
                frame[2 * r] = frameRanges.get(r).getStart(i);
                frame[2 * r + 1] = frameRanges.get(r).getEnd(i);
                size += frame[2 * r + 1] - frame[2 * r];
            }
            results.add(
                    size == 0
                            ? null
                            : FrameBoundsCalculator.equalsPreviousFrame(frameRanges, i)
                                    ? results.getLast()
                                    : computeStatistic(index -> selectNth(frame, index), size));
        }
        return ScalarValues.toColumn(type, results, arena);
    }

    private Object computeStatistic(Quantile.SortedValues values, int size) {
        return function instanceof Quantile quantile
                ? quantile.compute(type, values, size)
                : MedianAbsoluteDeviation.compute(type, values, size);
    }
}
