package dev.sheaf.expression.eval;

import dev.sheaf.columnar.Bitmaps;
import dev.sheaf.columnar.Column;
import dev.sheaf.columnar.Columns;
import dev.sheaf.columnar.Dictionary;
import dev.sheaf.columnar.Gather;
import dev.sheaf.columnar.SelectionVectors;
import dev.sheaf.columnar.memory.ArenaAllocator;
import dev.sheaf.columnar.memory.Memory;
import dev.sheaf.expression.Expr;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Function;

/** Evaluates CASE. Each branch is computed only for its rows, and the result indexes the concatenated branch values. */
final class CaseEvaluator implements ExpressionEvaluator {
    private final List<ExpressionEvaluator> conditions;
    private final List<ExpressionEvaluator> results = new ArrayList<>();

    CaseEvaluator(Expr.Case caseExpr, Function<Expr, ExpressionEvaluator> compiler) {
        conditions = caseExpr.branches().stream()
                .map(branch -> compiler.apply(branch.condition()))
                .toList();
        caseExpr.branches().forEach(branch -> results.add(compiler.apply(branch.result())));
        results.add(compiler.apply(caseExpr.otherwise()));
    }

    @Override
    public Column compute(EvaluationContext context) {
        ArenaAllocator arena = context.getArena();
        List<Column.Flat> branchValues = new ArrayList<>();
        int[] valueCounts = new int[results.size()];
        long positionsAddress = SelectionVectors.allocate(context.getRowCount(), arena);
        int totalValueCount = 0;
        long pendingRowsAddress = 0;
        int remainingCount = context.getRowCount();
        for (int b = 0; remainingCount > 0; b++) {
            EvaluationContext remaining = context.narrow(pendingRowsAddress, remainingCount);
            long truthAddress = b < conditions.size()
                    ? remaining.getTrueBitmap(conditions.get(b))
                    : Bitmaps.allocateFilled(remainingCount, true, arena);
            int count = Bitmaps.countSetBits(truthAddress, remainingCount);
            if (count == context.getRowCount()) {
                return context.get(results.get(b));
            }
            if (count > 0) {
                long branchRowsAddress = selectRows(truthAddress, pendingRowsAddress, remainingCount, arena);
                Column value = context.narrow(branchRowsAddress, count).getOperand(results.get(b));
                int stride = value instanceof Column.Constant ? 0 : 1;
                for (int i = 0; i < count; i++) {
                    Memory.setInt(positionsAddress, Memory.getInt(branchRowsAddress, i), totalValueCount + i * stride);
                }
                valueCounts[branchValues.size()] = stride == 0 ? 1 : count;
                totalValueCount += valueCounts[branchValues.size()];
                branchValues.add(value.base());
                pendingRowsAddress = selectRows(
                        Bitmaps.not(truthAddress, remainingCount, arena), pendingRowsAddress, remainingCount, arena);
                remainingCount -= count;
            }
        }
        return new Column.DictionaryEncoded(
                Dictionary.ofBatch(
                        Columns.concat(branchValues, Arrays.copyOf(valueCounts, branchValues.size()), arena),
                        totalValueCount),
                positionsAddress);
    }

    /**
     * Selects those of the {@code count} pending rows whose bits are set. A {@code pendingRowsAddress} of 0 means all
     * rows.
     */
    private static long selectRows(long bitmapAddress, long pendingRowsAddress, int count, ArenaAllocator arena) {
        long rowsAddress = SelectionVectors.allocate(count, arena);
        int foundCount = SelectionVectors.fromBitmap(bitmapAddress, count, rowsAddress);
        if (pendingRowsAddress != 0) {
            Gather.gatherValues(4, pendingRowsAddress, rowsAddress, rowsAddress, foundCount);
        }
        return rowsAddress;
    }
}
