package dev.sheaf.operators.window;

import dev.sheaf.columnar.Batch;
import dev.sheaf.columnar.Column;
import dev.sheaf.columnar.Gather;
import dev.sheaf.columnar.SelectionVectors;
import dev.sheaf.columnar.memory.Allocator;
import dev.sheaf.columnar.memory.ArenaAllocator;
import dev.sheaf.expression.Symbol;
import dev.sheaf.expression.aggregate.AggregateCall;
import dev.sheaf.expression.aggregate.ListAggregates;
import dev.sheaf.expression.aggregate.MedianAbsoluteDeviation;
import dev.sheaf.expression.aggregate.Quantile;
import dev.sheaf.operators.ExecutionContext;
import dev.sheaf.operators.Source;
import dev.sheaf.operators.sort.SortKey;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** Window functions that share a partitioning and an order. Workers take runs of rows, whatever the partitions' sizes. */
public final class WindowOperator {
    private WindowOperator() {}

    /**
     * The input's columns, then one for each call.
     *
     * @param batch with flat columns
     * @param calls whose expressions are symbols of the layout or literals, and whose aggregates are primitive
     */
    public static Source of(
            Batch batch,
            List<Symbol> inputSymbols,
            List<Symbol> partitionKeys,
            List<SortKey> order,
            List<WindowCall> calls,
            ExecutionContext context,
            Allocator allocator) {
        WindowInput sortedInput = new WindowInput(batch, inputSymbols, partitionKeys, order, context, allocator);
        List<WindowFunction> functions = calls.stream()
                .map(call -> createFunction(sortedInput, call, context, allocator))
                .toList();
        int morselRowCount = chooseBatchRows(sortedInput, functions, context, allocator);
        int[] uniformColumns = Symbol.indexesOf(
                partitionKeys.stream()
                        .filter(key -> key.type().isBitwiseComparable())
                        .toList(),
                inputSymbols);
        return Source.of(Math.ceilDiv(batch.rowCount(), morselRowCount), context, allocator, () -> (morsel, arena) -> {
            int from = morsel * morselRowCount;
            int count = Math.min(morselRowCount, batch.rowCount() - from);
            List<Column> columns = new ArrayList<>(
                    batch.select(sortedInput.getRowsAddress(from), count, arena).columns());
            PartitionBoundaries.RowSpans partitions = sortedInput.getPartitionSpans(from, count, arena);
            if (uniformColumns.length > 0) {
                // Reading a partition key from the partition's first row saves a cache miss for each other row.
                long firstRowsAddress = SelectionVectors.allocate(count, arena);
                Gather.gatherValues(
                        4, sortedInput.getRowsAddress(0), partitions.startsAddress(), firstRowsAddress, count);
                Batch keys = batch.project(uniformColumns).select(firstRowsAddress, count, arena);
                for (int k = 0; k < uniformColumns.length; k++) {
                    columns.set(uniformColumns[k], keys.getColumn(k));
                }
            }
            functions.forEach(function -> columns.add(function.compute(from, count, partitions, arena)));
            return new Batch(count, columns, 0);
        });
    }

    private static int chooseBatchRows(
            WindowInput sortedInput, List<WindowFunction> functions, ExecutionContext context, Allocator allocator) {
        int fullRowCount = context.getBatchRowCount();
        int rowCount = fullRowCount;
        try (ArenaAllocator scratch = allocator.region()) {
            for (WindowFunction function : functions) {
                for (int from = 0;
                        function.materializesFrames() && from < sortedInput.getRowCount();
                        from += fullRowCount) {
                    context.checkCancelled();
                    scratch.reset();
                    int count = Math.min(fullRowCount, sortedInput.getRowCount() - from);
                    int limit = function.limitBatchRows(
                            from, count, sortedInput.getPartitionSpans(from, count, scratch), scratch);
                    // The last rows alone must not shrink every batch to their number.
                    rowCount = limit < count ? Math.min(rowCount, limit) : rowCount;
                }
            }
        }
        return functions.stream().mapToInt(WindowFunction::getMinBatchRowCount).reduce(rowCount, Math::max);
    }

    /** The order in which a window reads its rows. */
    public static List<SortKey> createSortKeys(List<Symbol> partitionKeys, List<SortKey> order) {
        return Stream.concat(partitionKeys.stream().map(key -> new SortKey(key, false, false)), order.stream())
                .toList();
    }

    /** Whether {@code call} is evaluated directly, although its function is composite. */
    public static boolean supportsWithoutDecomposition(AggregateCall call) {
        return call.function().equals(ListAggregates.MODE) && SlidingFrequencyAggregator.isApplicable(call);
    }

    private static WindowFunction createFunction(
            WindowInput input, WindowCall call, ExecutionContext context, Allocator allocator) {
        return switch (call) {
            case WindowCall.WindowAggregate aggregate
            when SlidingFrequencyAggregator.isApplicable(aggregate.call()) ->
                new SlidingFrequencyAggregator(input, aggregate, context, allocator);
            case WindowCall.WindowAggregate aggregate
            when aggregate.call().distinct() || aggregate.call().function() == ListAggregates.FUNCTION ->
                // A merge of these states consumes its source, so they cannot be shared in a segment tree.
                new NaiveWindowAggregator(input, aggregate, allocator);
            case WindowCall.WindowAggregate aggregate
            when aggregate.call().function() instanceof Quantile
                    || aggregate.call().function() instanceof MedianAbsoluteDeviation ->
                new WaveletQuantileAggregator(input, aggregate, context, allocator);
            case WindowCall.WindowAggregate aggregate ->
                new AggregateWindowFunction(input, aggregate, context, allocator);
            case WindowCall.Positional positional ->
                switch (positional.function()) {
                    case LAG, LEAD, FIRST_VALUE, LAST_VALUE, NTH_VALUE ->
                        new ValueWindowFunctions(input, positional, context, allocator);
                    default -> new RankingWindowFunctions(input, positional);
                };
        };
    }
}
