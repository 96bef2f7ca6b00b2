package dev.sheaf.operators.window;

import dev.sheaf.columnar.Column;
import dev.sheaf.columnar.IntegerRange;
import dev.sheaf.columnar.ScalarValues;
import dev.sheaf.columnar.SelectionVectors;
import dev.sheaf.columnar.memory.Allocator;
import dev.sheaf.columnar.memory.ArenaAllocator;
import dev.sheaf.columnar.memory.Memory;
import dev.sheaf.columnar.sort.SortPermutation;
import dev.sheaf.columnar.type.NumericTypes;
import dev.sheaf.columnar.type.PhysicalType;
import dev.sheaf.columnar.type.Type;
import dev.sheaf.expression.aggregate.AggregateCall;
import dev.sheaf.expression.aggregate.AggregateFunction;
import dev.sheaf.expression.aggregate.ApproxCountDistinct;
import dev.sheaf.expression.aggregate.Count;
import dev.sheaf.expression.aggregate.InputOrderKey;
import dev.sheaf.expression.aggregate.ListAggregates;
import dev.sheaf.expression.aggregate.SumOrZeroFunction;
import dev.sheaf.operators.ExecutionContext;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Computes the mode, and the distinct count and sum, from value frequencies in a sliding frame. A segment tree over the
 * values holds the mode, or the sum of doubles, for which subtraction would be inexact.
 */
final class SlidingFrequencyAggregator implements WindowFunction {
    private final AggregateFunction function;
    private final Type type;
    private final Type resultType;
    private final FilteredWindowInput input;
    /** For each row, the last one before it with its value, or -1. */
    private final long previousOccurrencesAddress;

    static boolean isApplicable(AggregateCall call) {
        return call.function() instanceof ApproxCountDistinct
                || (call.distinct()
                        ? call.function().equals(Count.FUNCTION)
                                || call.function().equals(SumOrZeroFunction.FUNCTION)
                        : call.function().equals(ListAggregates.MODE) && InputOrderKey.isUsedBy(call));
    }

    SlidingFrequencyAggregator(
            WindowInput sortedInput, WindowCall.WindowAggregate call, ExecutionContext context, Allocator allocator) {
        function = call.call().function();
        type = call.call().arguments().getFirst().type();
        resultType = call.type();
        ArenaAllocator arena = allocator.region();
        input = new FilteredWindowInput(sortedInput, call, true, arena);
        previousOccurrencesAddress = SelectionVectors.allocate(input.getRowCount(), arena);
        try (Allocator temporaryAllocator = allocator.child("window")) {
            SortPermutation order = input.sortByValue(type, context, temporaryAllocator);
            context.forEachRange(input.getRowCount(), (_, from, to) -> {
                for (int position = from; position < to; position++) {
                    Memory.setInt(
                            previousOccurrencesAddress,
                            Memory.getInt(order.getRowsAddress(), position),
                            Memory.getByte(order.getBoundaryFlagsAddress(), position) != 0
                                    ? -1
                                    : Memory.getInt(order.getRowsAddress(), position - 1));
                }
            });
        }
    }

    /** Each batch rebuilds its frequencies, so it should be about as long as its frames. */
    @Override
    public int getMinBatchRowCount() {
        return Math.min(input.getRowCount() / 16, 1 << 18);
    }

    @Override
    public Column compute(int from, int count, PartitionBoundaries.RowSpans partitions, ArenaAllocator arena) {
        List<FrameBoundsCalculator.FrameRange> frameRanges = input.computeFrames(from, count, partitions, arena);
        IntegerRange span = frameRanges.stream()
                .map(range -> IntegerRange.of(PhysicalType.I32, range.startsAddress(), count)
                        .union(IntegerRange.of(PhysicalType.I32, range.endsAddress(), count)))
                .reduce(IntegerRange.EMPTY, IntegerRange::union);
        FrequencyTable frequencies = new FrequencyTable(frameRanges, (int) span.min(), (int) span.max(), arena);
        List<@Nullable Object> results = new ArrayList<>(count);
        for (int i = 0; i < count; i++) {
            frequencies.frameIndex = i;
            for (FrameBoundsCalculator.FrameRange range : frameRanges) {
                int start = i == 0 ? range.getStart(0) : range.getStart(i - 1);
                int end = i == 0 ? start : range.getEnd(i - 1);
                frequencies.updateCounts(start, Math.min(end, range.getStart(i)), -1);
                frequencies.updateCounts(Math.max(start, range.getEnd(i)), end, -1);
                frequencies.updateCounts(range.getStart(i), Math.min(range.getEnd(i), start), 1);
                frequencies.updateCounts(Math.max(range.getStart(i), end), range.getEnd(i), 1);
            }
            results.add(frequencies.getResult());
        }
        return ScalarValues.toColumn(resultType, results, arena);
    }

    /** The frequencies of the values in a row range. Value IDs are assigned in order of first occurrence. */
    private final class FrequencyTable {
        private final int startRow;
        private final long valueIdsAddress;
        private final List<FrameBoundsCalculator.FrameRange> frameRanges;
        private final Allocator allocator;

        /** For the mode: the rows of each value, and for each value its first row in the current frame. */
        private final @Nullable ValueOccurrences occurrences;

        private final long firstRowsAddress;
        private final long countsAddress;
        private final int leafCount;
        private final long treeAddress;
        private int frameIndex;
        private long distinctCount;
        private BigInteger sum = BigInteger.ZERO;

        FrequencyTable(
                List<FrameBoundsCalculator.FrameRange> frameRanges, int startRow, int end, ArenaAllocator arena) {
            this.frameRanges = frameRanges;
            allocator = arena.getAllocator();
            this.startRow = startRow;
            valueIdsAddress = SelectionVectors.allocate(end - startRow, arena);

            int valueCount = 0;
            for (int row = startRow; row < end; row++) {
                int previousRow = Memory.getInt(previousOccurrencesAddress, row);

                Memory.setInt(
                        valueIdsAddress,
                        row - startRow,
                        previousRow < startRow ? valueCount++ : Memory.getInt(valueIdsAddress, previousRow - startRow));
            }
            occurrences = function.equals(ListAggregates.MODE)
                    ? new ValueOccurrences(valueIdsAddress, startRow, end, valueCount, arena)
                    : null;
            firstRowsAddress = SelectionVectors.allocate(valueCount, arena);
            countsAddress = arena.allocateZeroed(4L * valueCount);
            leafCount = Math.max(valueCount, 1);
            treeAddress = arena.allocateZeroed(16L * leafCount);
        }

        void updateCounts(int from, int to, int delta) {
            for (int row = from; row < to; row++) {
                if ((row & 0xFFF) == 0) {
                    allocator.checkCancelled();
                }
                int valueId = Memory.getInt(valueIdsAddress, row - startRow);
                int count = Memory.getInt(countsAddress, valueId) + delta;
                Memory.setInt(countsAddress, valueId, count);
                if (occurrences != null) {
                    if (count > 0 && (count == delta || row <= Memory.getInt(firstRowsAddress, valueId))) {
                        Memory.setInt(
                                firstRowsAddress, valueId, occurrences.findFirstRow(valueId, frameRanges, frameIndex));
                    }
                    // Among equal counts, the earliest first row is the maximum.
                    setLeaf(
                            valueId,
                            count == 0
                                    ? 0
                                    : (long) count << 32
                                            | (Integer.MAX_VALUE - Memory.getInt(firstRowsAddress, valueId)));
                } else if (count == Math.max(delta, 0)) {
                    distinctCount += delta;
                    if (function == SumOrZeroFunction.FUNCTION && type == Type.Primitive.DOUBLE) {
                        setLeaf(
                                valueId,
                                count == 0
                                        ? 0
                                        : Memory.getLong(
                                                input.getArguments().getFirst().valuesAddress(), row));
                    } else if (function == SumOrZeroFunction.FUNCTION) {
                        sum = sum.add(NumericTypes.toUnscaled(Objects.requireNonNull(getValue(row)))
                                .multiply(BigInteger.valueOf(delta)));
                    }
                }
            }
        }

        private @Nullable Object getValue(int row) {
            return ScalarValues.get(type, input.getArguments().getFirst(), row);
        }

        private void setLeaf(int valueId, long word) {
            Memory.setLong(treeAddress, leafCount + valueId, word);
            for (int node = (leafCount + valueId) >>> 1; node > 0; node >>>= 1) {
                if (function.equals(ListAggregates.MODE)) {
                    Memory.setLong(
                            treeAddress,
                            node,
                            Math.max(Memory.getLong(treeAddress, 2 * node), Memory.getLong(treeAddress, 2 * node + 1)));
                } else {
                    Memory.setDouble(
                            treeAddress,
                            node,
                            Memory.getDouble(treeAddress, 2 * node) + Memory.getDouble(treeAddress, 2 * node + 1));
                }
            }
        }

        @Nullable
        Object getResult() {
            long root = Memory.getLong(treeAddress, 1);
            if (function.equals(ListAggregates.MODE)) {
                return root == 0 ? null : getValue(Integer.MAX_VALUE - (int) root);
            }
            return function != SumOrZeroFunction.FUNCTION
                    ? (Object) distinctCount
                    : type == Type.Primitive.DOUBLE
                            ? (Object) Double.longBitsToDouble(root)
                            : NumericTypes.toPhysicalValue(
                                    new BigDecimal(sum, NumericTypes.getScale(resultType)), resultType);
        }
    }
}
