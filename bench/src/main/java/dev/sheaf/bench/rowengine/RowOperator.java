package dev.sheaf.bench.rowengine;

import it.unimi.dsi.fastutil.ints.IntArrayList;
import it.unimi.dsi.fastutil.longs.LongArrayList;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.Iterator;
import java.util.List;
import java.util.PriorityQueue;
import org.jspecify.annotations.Nullable;

/** An iterator of rows, and the operators on it. A row is valid until the next call, so none is allocated to pass it on. */
public interface RowOperator {
    @Nullable
    BaselineRow next();

    /** The rows of a table, which outlive the scan and so are never copied. */
    static RowOperator scan(List<BaselineRow> table) {
        Iterator<BaselineRow> rows = table.iterator();
        return new RowOperator() {
            @Override
            public @Nullable BaselineRow next() {
                return rows.hasNext() ? rows.next() : null;
            }

            @Override
            public BaselineRow retain(BaselineRow row) {
                return row;
            }
        };
    }

    /** Returns {@code row}, which this operator produced, in a form that stays valid. */
    default BaselineRow retain(BaselineRow row) {
        return row.copy();
    }

    default List<BaselineRow> toList() {
        List<BaselineRow> rows = new ArrayList<>();
        for (BaselineRow row = next(); row != null; row = next()) {
            rows.add(retain(row));
        }
        return rows;
    }

    default RowOperator filter(RowExpression condition) {
        long columnMask = condition.getColumnMask();
        return () -> {
            BaselineRow row = next();
            while (row != null && ((row.nullMask & columnMask) != 0 || condition.evaluateLong(row) == 0)) {
                row = next();
            }
            return row;
        };
    }

    /** Outputs each group's aggregate results, followed by the first {@code stringKeyCount} columns. */
    default RowOperator groupBy(RowKeys keys, int stringKeyCount, RowAggregate... calls) {
        LongArrayList states = new LongArrayList();
        List<BaselineRow> firstRows = new ArrayList<>();
        for (BaselineRow row = next(); row != null; row = next()) {
            int group = keys.add(row);
            int stateOffset = group * calls.length;
            if (stateOffset == states.size()) {
                for (int c = 0; c < calls.length; c++) {
                    states.add(0);
                }
                if (stringKeyCount > 0) {
                    firstRows.add(retain(row));
                }
            }
            long[] stateArray = states.elements();
            for (int c = 0; c < calls.length; c++) {
                stateArray[stateOffset + c] = calls[c].update(stateArray[stateOffset + c], group, row);
            }
        }
        BaselineRow outputRow = new BaselineRow(calls.length + stringKeyCount, stringKeyCount > 0);
        int[] nextGroup = {0};
        return () -> {
            int group = nextGroup[0]++;
            if (group * calls.length >= states.size()) {
                return null;
            }
            states.getElements(group * calls.length, outputRow.values, 0, calls.length);
            for (int c = 0; c < stringKeyCount; c++) {
                outputRow.strings[calls.length + c] = firstRows.get(group).getString(c);
            }
            return outputRow;
        };
    }

    /** An inner join. Its rows are this side's {@code columnCount} columns, then the build side's. */
    default RowOperator join(int columnCount, RowOperator build, RowKeys keys) {
        List<BaselineRow> buildRows = build.toList();
        IntArrayList chainHeads = new IntArrayList();
        int[] chainLinks = new int[buildRows.size()];
        for (int r = 0; r < chainLinks.length; r++) {
            int key = keys.add(buildRows.get(r));
            if (key == chainHeads.size()) {
                chainHeads.add(-1);
            }
            chainLinks[r] = chainHeads.set(key, r);
        }
        BaselineRow outputRow =
                new BaselineRow(columnCount + (buildRows.isEmpty() ? 0 : buildRows.getFirst().values.length), true);
        int[] match = {-1};
        return () -> {
            while (match[0] < 0) {
                BaselineRow row = next();
                if (row == null) {
                    return null;
                }
                int key = keys.find(row);
                if (key >= 0) {
                    match[0] = chainHeads.getInt(key);
                    outputRow.set(0, row);
                }
            }
            outputRow.set(columnCount, buildRows.get(match[0]));
            match[0] = chainLinks[match[0]];
            return outputRow;
        };
    }

    default RowOperator sort(Comparator<BaselineRow> order) {
        List<BaselineRow> rows = toList();
        rows.sort(order);
        return scan(rows);
    }

    default RowOperator topN(int count, Comparator<BaselineRow> order) {
        PriorityQueue<BaselineRow> heap = new PriorityQueue<>(order.reversed());
        for (BaselineRow row = next(); row != null; row = next()) {
            if (heap.size() < count) {
                heap.add(retain(row));
            } else if (order.compare(row, heap.element()) < 0) {
                heap.remove();
                heap.add(retain(row));
            }
        }
        return scan(new ArrayList<>(heap)).sort(order);
    }

    default RowOperator skip(int count) {
        for (int r = 0; r < count; r++) {
            next();
        }
        return this;
    }

    /**
     * Requires sorted input. Outputs each row's number in its partition, the double sum of {@code value} over the row
     * and the {@code frameSize - 1} preceding rows, and then its {@code columnCount} columns.
     */
    default RowOperator window(int columnCount, int partitionColumn, RowExpression value, int frameSize) {
        double[] frameValues = new double[frameSize];
        BaselineRow outputRow = new BaselineRow(2 + columnCount, false);
        return () -> {
            BaselineRow row = next();
            if (row == null) {
                return null;
            }
            if (row.getLong(partitionColumn) != outputRow.getLong(2 + partitionColumn)) {
                Arrays.fill(outputRow.values, 0);
            }
            int slot = (int) (outputRow.values[0] % frameSize);
            double evictedValue = outputRow.values[0]++ < frameSize ? 0 : frameValues[slot];
            frameValues[slot] = value.evaluateDouble(row);
            outputRow.values[1] = Double.doubleToRawLongBits(outputRow.getDouble(1) - evictedValue + frameValues[slot]);
            outputRow.set(2, row);
            return outputRow;
        };
    }

    /** The aggregate of all the rows. */
    default long aggregateAll(RowAggregate call) {
        long state = 0;
        for (BaselineRow row = next(); row != null; row = next()) {
            state = call.update(state, 0, row);
        }
        return state;
    }
}
