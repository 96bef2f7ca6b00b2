package dev.sheaf.operators.window;

import dev.sheaf.columnar.Batch;
import dev.sheaf.columnar.Bitmaps;
import dev.sheaf.columnar.Column;
import dev.sheaf.columnar.Columns;
import dev.sheaf.columnar.Gather;
import dev.sheaf.columnar.SelectionVectors;
import dev.sheaf.columnar.memory.Allocator;
import dev.sheaf.columnar.memory.ArenaAllocator;
import dev.sheaf.columnar.memory.Buffer;
import dev.sheaf.columnar.memory.Memory;
import dev.sheaf.columnar.type.Type;
import dev.sheaf.expression.Expr;
import dev.sheaf.operators.ExecutionContext;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The functions that take a value from another row: lag, lead, and the first, last and nth of a frame. */
final class ValueWindowFunctions implements WindowFunction {
    private final WindowInput input;
    private final WindowCall.PositionalFunction function;
    private final boolean isLagOrLead;
    private final Column values;
    private final Column offsets;
    private final Column defaults;
    private final @Nullable FrameBoundsCalculator boundsCalculator;

    /** With IGNORE NULLS, runs that each start at a non-null position; the first run may start at a null. */
    private final @Nullable PartitionBoundaries nonNullRuns;

    private final int leadingNullRunCount;

    ValueWindowFunctions(WindowInput input, WindowCall.Positional call, ExecutionContext context, Allocator allocator) {
        this.input = input;
        function = call.function();
        isLagOrLead = function == WindowCall.PositionalFunction.LAG || function == WindowCall.PositionalFunction.LEAD;
        List<Expr> arguments = call.arguments();
        values = input.getColumn(arguments.getFirst());
        offsets =
                input.getColumn(arguments.size() > 1 ? arguments.get(1) : new Expr.Literal(Type.Primitive.BIGINT, 1L));
        defaults = input.getColumn(isLagOrLead ? arguments.get(2) : new Expr.Literal(call.type(), null));
        boundsCalculator = isLagOrLead ? null : new FrameBoundsCalculator(input, call.frame());
        long validityAddress =
                call.ignoreNulls() && input.getRowCount() > 0 ? input.getSortedValidity(arguments.getFirst()) : 0;
        leadingNullRunCount = Bitmaps.isValid(validityAddress, 0) ? 0 : 1;
        nonNullRuns = validityAddress == 0 ? null : findNonNullRuns(validityAddress, context, allocator);
    }

    private PartitionBoundaries findNonNullRuns(long validityAddress, ExecutionContext context, Allocator allocator) {
        try (Buffer flags = allocator.allocate(input.getRowCount())) {
            for (int position = 0; position < input.getRowCount(); position++) {
                Memory.setByte(flags.getAddress(), position, (byte)
                        (position == 0 ? 1 : Bitmaps.getBit(validityAddress, position)));
            }
            return new PartitionBoundaries(flags.getAddress(), input.getRowCount(), (byte) 1, context, allocator);
        }
    }

    /**
     * Returns the number of eligible positions before {@code position}: all, or the non-null ones with IGNORE NULLS.
     */
    private long countEligibleBefore(int position) {
        return nonNullRuns == null || position == 0
                ? position
                : nonNullRuns.findRunIndex(position - 1) + 1L - leadingNullRunCount;
    }

    @Override
    public Column compute(int from, int count, PartitionBoundaries.RowSpans partitions, ArenaAllocator arena) {
        List<FrameBoundsCalculator.FrameRange> frameRanges = boundsCalculator == null
                ? List.of(new FrameBoundsCalculator.FrameRange(partitions.startsAddress(), partitions.endsAddress()))
                : boundsCalculator.computeFrames(from, count, partitions, arena);
        Column.Flat offsetValues = Columns.flatten(input.getSortedView(offsets, from, arena), count, arena);
        long positionsAddress = SelectionVectors.allocate(count, arena);
        long indicesAddress = SelectionVectors.allocate(count, arena);
        resolvePositions(from, count, frameRanges, offsetValues.valuesAddress(), positionsAddress, indicesAddress);
        Gather.gatherValues(4, input.getRowsAddress(0), positionsAddress, positionsAddress, count);
        Column found = new Batch(input.getRowCount(), List.of(values), 0)
                .select(positionsAddress, count, arena)
                .getColumn(0);
        List<Column.Flat> valuesAndDefaults = List.of(
                Columns.flatten(found, count, arena),
                Columns.flatten(input.getSortedView(defaults, from, arena), count, arena));
        Column.Flat result = Gather.gatherRows(
                Columns.concat(valuesAndDefaults, new int[] {count, count}, arena), indicesAddress, count, arena);
        return result.withValidity(Bitmaps.and(result.validityAddress(), offsetValues.validityAddress(), count, arena));
    }

    /**
     * Writes the position that each row reads, and an index that selects its value (below {@code count}) or its
     * default.
     */
    private void resolvePositions(
            int from,
            int count,
            List<FrameBoundsCalculator.FrameRange> frameRanges,
            long offsetsAddress,
            long positionsAddress,
            long indicesAddress) {
        FrameBoundsCalculator.FrameRange partition = frameRanges.getFirst();
        for (int i = 0; i < count; i++) {
            long offset = Math.max(Math.min(Memory.getLong(offsetsAddress, i), Integer.MAX_VALUE), Integer.MIN_VALUE);
            long signedOffset = function == WindowCall.PositionalFunction.LAG ? -offset : offset;
            long target = !isLagOrLead
                    ? findRankInFrame(frameRanges, i, offset)
                    : signedOffset > 0
                            ? countEligibleBefore(from + i + 1) + signedOffset - 1
                            : countEligibleBefore(from + i) + signedOffset;
            boolean isCurrentRow = isLagOrLead && offset == 0;
            boolean found = isCurrentRow
                    || (isLagOrLead
                            ? target >= countEligibleBefore(partition.getStart(i))
                                    && target < countEligibleBefore(partition.getEnd(i))
                            : target >= 0);
            Memory.setInt(
                    positionsAddress,
                    i,
                    isCurrentRow || !found
                            ? from + i
                            : nonNullRuns == null
                                    ? (int) target
                                    : nonNullRuns.getStart((int) target + leadingNullRunCount));
            Memory.setInt(indicesAddress, i, found ? i : count + i);
        }
    }

    /** Returns the rank of the frame's last or {@code nth} eligible row, or -1. */
    private long findRankInFrame(List<FrameBoundsCalculator.FrameRange> frameRanges, int i, long nth) {
        long target = -1;
        long remainingCount = nth;
        for (int r = 0; r < frameRanges.size(); r++) {
            long first = countEligibleBefore(frameRanges.get(r).getStart(i));
            long size = countEligibleBefore(frameRanges.get(r).getEnd(i)) - first;
            long requested = function == WindowCall.PositionalFunction.LAST_VALUE ? size : remainingCount;
            target = requested > 0 && requested <= size ? first + requested - 1 : target;
            remainingCount -= size;
        }
        return target;
    }
}
