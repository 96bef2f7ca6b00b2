package dev.sheaf.operators.window;

import dev.sheaf.columnar.Batch;
import dev.sheaf.columnar.Column;
import dev.sheaf.columnar.Columns;
import dev.sheaf.columnar.Dictionary;
import dev.sheaf.columnar.Gather;
import dev.sheaf.columnar.ListColumns;
import dev.sheaf.columnar.SelectionVectors;
import dev.sheaf.columnar.memory.Allocator;
import dev.sheaf.columnar.memory.ArenaAllocator;
import dev.sheaf.columnar.memory.Memory;
import dev.sheaf.columnar.sort.ListSorter;
import dev.sheaf.columnar.type.Field;
import dev.sheaf.columnar.type.PhysicalType;
import dev.sheaf.columnar.type.Type;
import dev.sheaf.expression.aggregate.Accumulator;
import dev.sheaf.expression.aggregate.AggregateCall;
import dev.sheaf.expression.aggregate.StateVector;
import java.util.ArrayList;
import java.util.List;

/**
 * Materializes each frame's values as a list, and computes other aggregates over their distinct values. The cost is
 * linear in the total frame size. Consecutive rows with the same frame share one list.
 */
final class NaiveWindowAggregator implements WindowFunction {
    private static final long MAX_BATCH_ELEMENT_COUNT = 1 << 20;

    private final AggregateCall call;
    private final FilteredWindowInput input;

    NaiveWindowAggregator(WindowInput sortedInput, WindowCall.WindowAggregate window, Allocator allocator) {
        call = window.call();
        input = new FilteredWindowInput(
                sortedInput, window, call.createAccumulator().ignoresNulls(), allocator.region());
    }

    @Override
    public boolean materializesFrames() {
        return true;
    }

    /** Rows with the same frame share a list, so a batch is never cut below one list. */
    @Override
    public int limitBatchRows(int from, int count, PartitionBoundaries.RowSpans partitions, ArenaAllocator scratch) {
        ListSizes sizes = measureLists(input.computeFrames(from, count, partitions, scratch), count);
        return Math.clamp(
                count * MAX_BATCH_ELEMENT_COUNT / Math.max(sizes.elementCount, 1),
                Math.ceilDiv(count, sizes.listCount),
                count);
    }

    private record ListSizes(int listCount, long elementCount) {}

    private static ListSizes measureLists(List<FrameBoundsCalculator.FrameRange> frameRanges, int rowCount) {
        int listCount = 0;
        long elementCount = 0;
        for (int row = 0; row < rowCount; row++) {
            if (!FrameBoundsCalculator.equalsPreviousFrame(frameRanges, row)) {
                listCount++;
                for (FrameBoundsCalculator.FrameRange range : frameRanges) {
                    elementCount += range.getEnd(row) - range.getStart(row);
                }
            }
        }
        return new ListSizes(listCount, elementCount);
    }

    @Override
    public Column compute(int from, int count, PartitionBoundaries.RowSpans partitions, ArenaAllocator arena) {
        List<FrameBoundsCalculator.FrameRange> frameRanges = input.computeFrames(from, count, partitions, arena);
        long codesAddress = SelectionVectors.allocate(count, arena);
        ListSizes sizes = measureLists(frameRanges, count);
        int listCount = sizes.listCount;
        for (int i = 0, code = -1; i < count; i++) {
            code += FrameBoundsCalculator.equalsPreviousFrame(frameRanges, i) ? 0 : 1;
            Memory.setInt(codesAddress, i, code);
        }
        long listRangesAddress = arena.allocate(8L * listCount);
        long positionsAddress = SelectionVectors.allocate(Columns.checkRowCount(sizes.elementCount), arena);
        for (int i = 0, index = 0; i < count; i++) {
            if (!FrameBoundsCalculator.equalsPreviousFrame(frameRanges, i)) {
                arena.getAllocator().checkCancelled();
                int start = index;
                for (FrameBoundsCalculator.FrameRange range : frameRanges) {
                    for (int position = range.getStart(i); position < range.getEnd(i); position++) {
                        Memory.setInt(positionsAddress, index++, position);
                    }
                }
                ListColumns.set(listRangesAddress, Memory.getInt(codesAddress, i), start, index - start);
            }
        }
        Column.Flat frames = new Column.Flat(
                PhysicalType.LIST,
                listRangesAddress,
                0,
                List.of(new Column.Flat(PhysicalType.I32, positionsAddress, 0)));
        return new Column.DictionaryEncoded(
                Dictionary.ofShared(
                        aggregate(
                                call.distinct() ? removeDuplicates(frames, listCount, arena) : frames,
                                listCount,
                                arena),
                        listCount),
                codesAddress);
    }

    private List<Column.Flat> gatherArguments(Column.Flat frames, int listCount, ArenaAllocator arena) {
        int count = ListColumns.getMaxEndOffset(frames.valuesAddress(), listCount);
        return input.getArguments().stream()
                .map(argument ->
                        Gather.gatherRows(argument, frames.children().getFirst().valuesAddress(), count, arena))
                .toList();
    }

    private Column.Flat removeDuplicates(Column.Flat frames, int listCount, ArenaAllocator arena) {
        int keyCount = call.arguments().size() - (call.function().dependsOnOrder() ? 1 : 0);
        Type keyType = new Type.Struct(call.arguments().stream()
                .limit(keyCount)
                .map(argument -> new Field("", argument.type()))
                .toList());
        Column.Flat keys = new Column.Flat(
                PhysicalType.STRUCT,
                0,
                0,
                gatherArguments(frames, listCount, arena).subList(0, keyCount));
        return ListColumns.filter(
                frames,
                listCount,
                new ListSorter(frames, listCount, keyType, keys, false, false, arena).markFirstOccurrences(),
                arena);
    }

    private Column.Flat aggregate(Column.Flat frames, int listCount, ArenaAllocator arena) {
        Accumulator accumulator = call.createAccumulator();
        StateVector states = new StateVector(
                arena.allocateZeroed((long) listCount * accumulator.getStateBytes()), accumulator.getStateBytes());
        int count = ListColumns.getMaxEndOffset(frames.valuesAddress(), listCount);
        long parentsAddress = ListColumns.computeParentRows(frames.valuesAddress(), listCount, count, arena);
        List<Column.Flat> arguments = gatherArguments(frames, listCount, arena);
        for (int start = 0; start < count; start += Batch.DEFAULT_ROW_COUNT) {
            arena.getAllocator().checkCancelled();
            int rowCount = Math.min(Batch.DEFAULT_ROW_COUNT, count - start);
            List<Column.Flat> slices = new ArrayList<>();
            for (Column.Flat argument : arguments) {
                slices.add(Columns.slice(argument, start, rowCount, arena));
            }
            accumulator.update(states, parentsAddress + 4L * start, slices, rowCount, arena);
        }
        return accumulator.finish(states, listCount, arena);
    }
}
