package dev.sheaf.operators.aggregate;

import dev.sheaf.columnar.Batch;
import dev.sheaf.columnar.Bitmaps;
import dev.sheaf.columnar.Column;
import dev.sheaf.columnar.Columns;
import dev.sheaf.columnar.Gather;
import dev.sheaf.columnar.SelectionVectors;
import dev.sheaf.columnar.memory.Allocator;
import dev.sheaf.columnar.memory.ArenaAllocator;
import dev.sheaf.columnar.type.Type;
import dev.sheaf.expression.Expr;
import dev.sheaf.expression.Symbol;
import dev.sheaf.expression.aggregate.Accumulator;
import dev.sheaf.expression.aggregate.AdditiveAccumulator;
import dev.sheaf.expression.aggregate.AggregateCall;
import dev.sheaf.expression.aggregate.Count;
import dev.sheaf.expression.aggregate.FusedSumUpdater;
import dev.sheaf.expression.aggregate.InputOrderKey;
import dev.sheaf.expression.aggregate.StateVector;
import dev.sheaf.expression.eval.ExpressionExecutor;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** Evaluates the keys and arguments of one worker's batches, and adds the rows to their groups' states. */
final class AggregateUpdater {
    private static final int NO_FILTER = -1;
    private static final long UNKNOWN_MASK = -1;

    /** The input rows of a call: those that pass {@code filterColumn} and are non-null in {@code nonNullColumns}. */
    private record RowFilter(int filterColumn, List<Integer> nonNullColumns) {}

    /** Column references are indexes into the evaluator's output. */
    private record BoundCall(int callIndex, Accumulator accumulator, List<Integer> arguments, int rowFilterIndex) {}

    private final GroupRowLayout rowLayout;
    private final int keyCount;
    private final List<BoundCall> calls = new ArrayList<>();
    private final ExpressionExecutor evaluator;
    private final List<Type> types;
    private final ArenaAllocator scratch;
    private final ArenaAllocator heap;
    private final List<RowFilter> rowFilters = new ArrayList<>();

    /** For each of {@link #rowFilters}, its bitmap for the loaded batch, 0 if every row passes, or {@link #UNKNOWN_MASK}. */
    private final long[] maskAddresses;

    private List<Column> columns = List.of();
    private int rowCount;
    private final InputOrderKey inputOrderKey = new InputOrderKey();
    private int inputOrderColumn = -1;

    AggregateUpdater(
            List<Expr> keys,
            List<AggregateCall> aggregates,
            GroupRowLayout rowLayout,
            List<Symbol> inputSymbols,
            Allocator allocator) {
        this.rowLayout = rowLayout;
        this.keyCount = keys.size();
        List<Expr> expressions = new ArrayList<>(keys);
        for (int c = 0; c < aggregates.size(); c++) {
            if (rowLayout.sharesStates(c)) {
                continue;
            }
            AggregateCall call = aggregates.get(c);
            Accumulator accumulator = rowLayout.getAccumulator(c);
            List<Integer> arguments = call.arguments().stream()
                    .map(expr -> addIfAbsent(expr, expressions))
                    .toList();
            inputOrderColumn = InputOrderKey.isUsedBy(call) ? expressions.indexOf(InputOrderKey.KEY) : inputOrderColumn;
            int filterColumn = call.filter().equals(Expr.TRUE) ? NO_FILTER : addIfAbsent(call.filter(), expressions);
            RowFilter rowFilter = new RowFilter(filterColumn, accumulator.ignoresNulls() ? arguments : List.of());
            calls.add(new BoundCall(
                    c,
                    accumulator,
                    accumulator == Count.FUNCTION ? List.of() : arguments,
                    addIfAbsent(rowFilter, rowFilters)));
        }
        maskAddresses = new long[rowFilters.size()];
        evaluator = new ExpressionExecutor(expressions, inputSymbols, allocator);
        types = expressions.stream().map(Expr::type).toList();
        scratch = allocator.region();
        heap = allocator.region();
    }

    /** Returns the index of {@code element}. */
    private static <T> int addIfAbsent(T element, List<T> elements) {
        if (!elements.contains(element)) {
            elements.add(element);
        }
        return elements.indexOf(element);
    }

    /** Returns an arena that is reset for each batch. */
    ArenaAllocator getScratchArena() {
        return scratch;
    }

    /** Evaluates the keys and arguments of {@code batch}, and returns the key columns. */
    List<Column> loadBatch(Batch batch) {
        scratch.reset();
        List<Column> values = new ArrayList<>(evaluator.evaluate(batch, scratch));
        if (inputOrderColumn >= 0) {
            values.set(inputOrderColumn, inputOrderKey.next(batch.ordinal(), batch.rowCount(), scratch));
        }
        return setColumns(values, batch.rowCount());
    }

    /** The keys and arguments of the batch that was loaded, the keys first. */
    Batch getLoadedBatch() {
        return new Batch(rowCount, columns, 0);
    }

    List<Type> getTypes() {
        return types;
    }

    /** Like {@link #loadBatch}, for a batch returned by {@link #getLoadedBatch}. */
    List<Column> loadEvaluatedBatch(Batch batch) {
        scratch.reset();
        return setColumns(new ArrayList<>(batch.columns()), batch.rowCount());
    }

    private List<Column> setColumns(List<Column> values, int count) {
        Arrays.fill(maskAddresses, UNKNOWN_MASK);
        rowCount = count;
        columns = values;
        return keyCount == 0 ? List.of() : List.copyOf(columns.subList(0, keyCount));
    }

    /** Adds each row of the batch to the row of states at its index in {@code groupsAddress}. */
    void update(long tableAddress, long groupsAddress) {
        update(tableAddress, groupsAddress, Integer.MAX_VALUE);
    }

    /** @param groupCount the maximum group ID, of which the first is 1, or {@link Integer#MAX_VALUE} if the IDs are arbitrary */
    void update(long tableAddress, long groupsAddress, int groupCount) {
        List<FusedSumUpdater.SumTerm> terms = new ArrayList<>();
        for (BoundCall call : calls) {
            StateVector states = rowLayout.getStates(tableAddress, call.callIndex);
            if (call.accumulator instanceof AdditiveAccumulator additive) {
                long valuesAddress = call.arguments.isEmpty()
                        ? 0
                        : flattenColumn(call.arguments.getFirst()).valuesAddress();
                terms.add(additive.createTerm(states, valuesAddress, getMaskAddress(call.rowFilterIndex)));
            } else if (getMaskAddress(call.rowFilterIndex) == 0) {
                call.accumulator.update(states, groupsAddress, gatherArguments(call, 0, rowCount), rowCount, heap);
            } else {
                long selectionAddress = SelectionVectors.allocate(rowCount, scratch);
                int count =
                        SelectionVectors.fromBitmap(getMaskAddress(call.rowFilterIndex), rowCount, selectionAddress);
                List<Column.Flat> arguments = gatherArguments(call, selectionAddress, count);
                Gather.gatherValues(4, groupsAddress, selectionAddress, selectionAddress, count);
                call.accumulator.update(states, selectionAddress, arguments, count, heap);
            }
        }
        LaneAccumulator.add(terms, rowLayout.getStride(), groupsAddress, rowCount, groupCount, scratch);
    }

    /** Adds the whole batch to one row of states. {@code zerosAddress} holds a zero index for each row. */
    void updateSingleGroup(long rowAddress, long zerosAddress) {
        for (BoundCall call : calls) {
            long maskAddress = getMaskAddress(call.rowFilterIndex);
            long selectionAddress =
                    maskAddress == 0 || call.arguments.isEmpty() ? 0 : SelectionVectors.allocate(rowCount, scratch);
            int count = maskAddress == 0
                    ? rowCount
                    : selectionAddress == 0
                            ? Bitmaps.countSetBits(maskAddress, rowCount)
                            : SelectionVectors.fromBitmap(maskAddress, rowCount, selectionAddress);
            if (count > 0) {
                call.accumulator.updateSingleState(
                        rowLayout.getStates(rowAddress, call.callIndex),
                        zerosAddress,
                        gatherArguments(call, selectionAddress, count),
                        count,
                        heap);
            }
        }
    }

    private List<Column.Flat> gatherArguments(BoundCall call, long selectionAddress, int count) {
        List<Column.Flat> arguments = new ArrayList<>();
        for (int index : call.arguments) {
            Column column = selectionAddress == 0 ? flattenColumn(index) : columns.get(index);
            Column.Flat values = call.accumulator.ignoresNulls() ? column.base().withValidity(0) : column.base();
            arguments.add(
                    selectionAddress == 0
                            ? values
                            : Gather.gatherRows(
                                    values, resolveValueIndices(column, selectionAddress, count), count, scratch));
        }
        return arguments;
    }

    /** Maps the selected rows of {@code column} to indexes into its base values. */
    private long resolveValueIndices(Column column, long selectionAddress, int count) {
        if (!(column instanceof Column.DictionaryEncoded encodedColumn)) {
            return column instanceof Column.Flat ? selectionAddress : scratch.allocateZeroed(4L * count);
        }
        long codesAddress = SelectionVectors.allocate(count, scratch);
        Gather.gatherValues(4, encodedColumn.codesAddress(), selectionAddress, codesAddress, count);
        return codesAddress;
    }

    private long getMaskAddress(int rowFilterIndex) {
        if (maskAddresses[rowFilterIndex] != UNKNOWN_MASK) {
            return maskAddresses[rowFilterIndex];
        }
        RowFilter rowFilter = rowFilters.get(rowFilterIndex);
        long maskAddress = 0;
        if (rowFilter.filterColumn != NO_FILTER) {
            maskAddress = Bitmaps.and(
                    flattenColumn(rowFilter.filterColumn).valuesAddress(),
                    flattenColumn(rowFilter.filterColumn).validityAddress(),
                    rowCount,
                    scratch);
        }
        for (int index : rowFilter.nonNullColumns) {
            maskAddress = Bitmaps.and(
                    maskAddress, Columns.getValidity(columns.get(index), rowCount, scratch), rowCount, scratch);
        }
        maskAddress = maskAddress != 0 && Bitmaps.countSetBits(maskAddress, rowCount) == rowCount ? 0 : maskAddress;
        maskAddresses[rowFilterIndex] = maskAddress;
        return maskAddress;
    }

    private Column.Flat flattenColumn(int index) {
        Column.Flat flat = Columns.flatten(columns.get(index), rowCount, scratch);
        columns.set(index, flat);
        return flat;
    }
}
