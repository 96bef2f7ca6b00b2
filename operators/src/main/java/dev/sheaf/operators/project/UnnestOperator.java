package dev.sheaf.operators.project;

import dev.sheaf.columnar.Batch;
import dev.sheaf.columnar.Column;
import dev.sheaf.columnar.Columns;
import dev.sheaf.columnar.Gather;
import dev.sheaf.columnar.ListColumns;
import dev.sheaf.columnar.SelectionVectors;
import dev.sheaf.columnar.memory.Allocator;
import dev.sheaf.columnar.memory.ArenaAllocator;
import dev.sheaf.columnar.memory.Memory;
import dev.sheaf.columnar.type.PhysicalType;
import dev.sheaf.columnar.type.Type;
import dev.sheaf.expression.Expr;
import dev.sheaf.expression.Symbol;
import dev.sheaf.expression.eval.ExpressionExecutor;
import dev.sheaf.operators.ExecutionContext;
import dev.sheaf.operators.Operator;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Outputs each row once per element of its lists, which are zipped. Shorter lists are padded with nulls. */
public final class UnnestOperator implements Operator {
    private final Operator input;
    private final List<Type> elementTypes;
    private final ExpressionExecutor listExecutor;
    private final int[] replicatedColumns;
    private final boolean withOrdinality;
    private final ExecutionContext context;
    private final ArenaAllocator inputArena;
    private final ArenaAllocator outputArena;
    private Batch replicatedBatch = new Batch(0, List.of(), 0);
    private Batch elements = replicatedBatch;
    /** For each input row, its range of {@link #elements}. The next field holds the input row of each element. */
    private long rangesAddress;

    private long parentRowsAddress;
    private int position;

    /**
     * The output is {@code replicatedColumns}, one element of each list, and its 1-based ordinal if
     * {@code withOrdinality}.
     *
     * @param inputSymbols the symbol of each input column
     */
    public UnnestOperator(
            Operator input,
            List<Expr> lists,
            List<Symbol> inputSymbols,
            int[] replicatedColumns,
            boolean withOrdinality,
            ExecutionContext context,
            Allocator allocator) {
        this.input = input;
        this.elementTypes =
                lists.stream().map(list -> list.type().children().getFirst()).toList();
        this.listExecutor = new ExpressionExecutor(lists, inputSymbols, allocator);
        this.replicatedColumns = replicatedColumns;
        this.withOrdinality = withOrdinality;
        this.context = context;
        inputArena = allocator.region();
        outputArena = allocator.region();
    }

    @Override
    public @Nullable Batch next() {
        while (position == elements.rowCount()) {
            Batch batch = input.next();
            if (batch == null) {
                return null;
            }
            loadBatch(batch);
        }
        context.checkCancelled();
        outputArena.reset();
        int count = Math.min(context.getBatchRowCount(), elements.rowCount() - position);
        long rowsAddress = parentRowsAddress + 4L * position;
        List<Column> columns = new ArrayList<>(
                replicatedBatch.select(rowsAddress, count, outputArena).columns());
        columns.addAll(elements.slice(position, count, outputArena).columns());
        if (withOrdinality) {
            long ordinalsAddress = outputArena.allocate(8L * count);
            for (int i = 0; i < count; i++) {
                Memory.setLong(
                        ordinalsAddress,
                        i,
                        position + i + 1L - ListColumns.getOffset(rangesAddress, Memory.getInt(rowsAddress, i)));
            }
            columns.add(new Column.Flat(PhysicalType.I64, ordinalsAddress, 0));
        }
        position += count;
        return new Batch(count, columns, replicatedBatch.ordinal());
    }

    private void loadBatch(Batch batch) {
        inputArena.reset();
        int rowCount = batch.rowCount();
        List<Column.Flat> columns = listExecutor.evaluate(batch, inputArena).stream()
                .map(list -> ListColumns.pack(Columns.flatten(list, rowCount, inputArena), rowCount, inputArena))
                .toList();
        rangesAddress =
                columns.size() == 1 ? columns.getFirst().valuesAddress() : computeMaxLengthRanges(columns, rowCount);
        int count =
                ListColumns.getOffset(rangesAddress, rowCount - 1) + ListColumns.getLength(rangesAddress, rowCount - 1);
        List<Column> aligned = new ArrayList<>();
        for (Column.Flat list : columns) {
            aligned.add(
                    ListColumns.getOffset(list.valuesAddress(), rowCount - 1)
                                            + ListColumns.getLength(list.valuesAddress(), rowCount - 1)
                                    == count
                            ? list.children().getFirst()
                            : padWithNulls(list, elementTypes.get(aligned.size()), rowCount, count));
        }
        parentRowsAddress = replicatedColumns.length > 0 || withOrdinality
                ? ListColumns.computeParentRows(rangesAddress, rowCount, count, inputArena)
                : 0;
        replicatedBatch = batch.project(replicatedColumns);
        elements = new Batch(count, aligned, 0);
        position = 0;
    }

    /** Computes contiguous ranges, each with the maximum length of its row's lists. */
    private long computeMaxLengthRanges(List<Column.Flat> columns, int rowCount) {
        long maxRangesAddress = inputArena.allocate(8L * rowCount);
        for (int row = 0, total = 0; row < rowCount; row++) {
            int length = 0;
            for (Column.Flat list : columns) {
                length = Math.max(length, ListColumns.getElementCount(list, row));
            }
            ListColumns.set(maxRangesAddress, row, total, length);
            total = Columns.checkRowCount((long) total + length);
        }
        return maxRangesAddress;
    }

    private Column.Flat padWithNulls(Column.Flat list, Type type, int rowCount, int count) {
        long positionsAddress = SelectionVectors.allocate(count, inputArena);
        for (int row = 0; row < rowCount; row++) {
            for (int i = 0; i < ListColumns.getLength(rangesAddress, row); i++) {
                Memory.setInt(
                        positionsAddress,
                        ListColumns.getOffset(rangesAddress, row) + i,
                        i < ListColumns.getElementCount(list, row)
                                ? ListColumns.getOffset(list.valuesAddress(), row) + i
                                : -1);
            }
        }
        return Gather.gatherRowsOrNull(type, list.children().getFirst(), positionsAddress, count, inputArena);
    }

    @Override
    public void close() {
        input.close();
    }
}
