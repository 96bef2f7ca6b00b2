package dev.sheaf.operators.window;

import dev.sheaf.columnar.Column;
import dev.sheaf.columnar.SelectionVectors;
import dev.sheaf.columnar.memory.Allocator;
import dev.sheaf.columnar.memory.ArenaAllocator;
import dev.sheaf.expression.aggregate.Accumulator;
import dev.sheaf.expression.aggregate.AdditiveAccumulator;
import dev.sheaf.expression.aggregate.StateVector;
import dev.sheaf.operators.ExecutionContext;
import java.util.List;

/** An aggregate over frames, whose states come from a {@link FrameAggregator}. */
final class AggregateWindowFunction implements WindowFunction {
    private final Accumulator accumulator;
    private final FilteredWindowInput input;
    private final FrameAggregator aggregator;

    AggregateWindowFunction(
            WindowInput sortedInput, WindowCall.WindowAggregate call, ExecutionContext context, Allocator allocator) {
        accumulator = call.call().createAccumulator();
        input = new FilteredWindowInput(sortedInput, call, accumulator.ignoresNulls(), allocator.region());
        List<Column.Flat> arguments = List.copyOf(input.getArguments());
        WindowStrategy strategy = context.getStrategies().get(WindowStrategy.class);
        FrameAggregator selected = strategy == null
                ? null
                : strategy.createAggregator(accumulator, arguments, input.getRowCount(), context, allocator);
        if (selected == null && accumulator instanceof AdditiveAccumulator additive) {
            selected = PrefixSumAggregator.tryCreate(additive, arguments, input.getRowCount(), context, allocator);
        }
        if (selected == null) {
            selected = SparseTableAggregator.tryCreate(call, accumulator, arguments, context.getBatchRowCount());
        }
        aggregator = selected != null
                ? selected
                : new SegmentTreeAggregator(accumulator, arguments, input.getRowCount(), context, allocator);
    }

    @Override
    public Column compute(int from, int count, PartitionBoundaries.RowSpans partitions, ArenaAllocator arena) {
        List<FrameBoundsCalculator.FrameRange> frameRanges = input.computeFrames(from, count, partitions, arena);
        if (frameRanges.size() == 1 && aggregator instanceof PrefixSumAggregator prefixSums) {
            return prefixSums.computeSums(
                    frameRanges.getFirst().startsAddress(),
                    frameRanges.getFirst().endsAddress(),
                    count,
                    arena);
        }
        StateVector states = computeStates(frameRanges.getFirst(), count, arena);
        long identityAddress = frameRanges.size() > 1 ? SelectionVectors.createSequence(0, count, arena) : 0;
        for (FrameBoundsCalculator.FrameRange range : frameRanges.subList(1, frameRanges.size())) {
            accumulator.merge(
                    states, identityAddress, computeStates(range, count, arena), identityAddress, count, arena);
        }
        return accumulator.finish(states, count, arena);
    }

    private StateVector computeStates(FrameBoundsCalculator.FrameRange range, int count, ArenaAllocator arena) {
        return aggregator.computeStates(range.startsAddress(), range.endsAddress(), count, arena);
    }
}
