package dev.sheaf.expression.eval;

import dev.sheaf.columnar.Bitmaps;
import dev.sheaf.columnar.Column;
import dev.sheaf.columnar.Gather;
import dev.sheaf.columnar.SelectionVectors;
import dev.sheaf.columnar.memory.ArenaAllocator;
import dev.sheaf.columnar.memory.Memory;
import dev.sheaf.columnar.type.PhysicalType;
import dev.sheaf.expression.Expr;
import dev.sheaf.expression.Exprs;
import dev.sheaf.expression.cast.Casts;
import java.util.List;
import java.util.function.Function;

/**
 * Evaluates AND or OR in three-valued logic. A term that can fail or is expensive is evaluated only on undecided rows.
 */
final class ConjunctionEvaluator implements ExpressionEvaluator {
    private final boolean conjunction;
    private final List<ExpressionEvaluator> terms;
    private final List<Boolean> guarded;

    ConjunctionEvaluator(boolean conjunction, List<Expr> terms, Function<Expr, ExpressionEvaluator> compiler) {
        this.conjunction = conjunction;
        this.terms = terms.stream().map(compiler).toList();
        this.guarded = terms.stream()
                .map(term -> Casts.canFail(term) || Exprs.contains(term, Expr.Call.class::isInstance))
                .toList();
    }

    @Override
    public Column compute(EvaluationContext context) {
        int rowCount = context.getRowCount();
        ArenaAllocator arena = context.getArena();
        // A row is pending until a term decides it: false for AND, true for OR. It is non-null while no term was null.
        long pendingBitmapAddress = 0;
        long nonNullBitmapAddress = 0;
        for (int t = 0; t < terms.size(); t++) {
            Column.Flat term = t > 0 && guarded.get(t)
                    ? evaluateOnPendingRows(context, terms.get(t), pendingBitmapAddress)
                    : context.getFlat(terms.get(t));
            long undecidedAddress =
                    conjunction ? term.valuesAddress() : Bitmaps.not(term.valuesAddress(), rowCount, arena);
            if (term.mayHaveNulls()) {
                undecidedAddress = Bitmaps.or(
                        undecidedAddress, Bitmaps.not(term.validityAddress(), rowCount, arena), rowCount, arena);
                nonNullBitmapAddress = Bitmaps.and(nonNullBitmapAddress, term.validityAddress(), rowCount, arena);
            }
            pendingBitmapAddress = Bitmaps.and(pendingBitmapAddress, undecidedAddress, rowCount, arena);
        }
        long decidedAddress = Bitmaps.not(pendingBitmapAddress, rowCount, arena);
        return new Column.Flat(
                PhysicalType.BIT,
                conjunction ? pendingBitmapAddress : decidedAddress,
                nonNullBitmapAddress == 0 ? 0 : Bitmaps.or(nonNullBitmapAddress, decidedAddress, rowCount, arena));
    }

    /** Returns the term's value for the pending rows. The other rows are unspecified. */
    private static Column.Flat evaluateOnPendingRows(
            EvaluationContext context, ExpressionEvaluator term, long pendingBitmapAddress) {
        long selectionAddress = SelectionVectors.allocate(context.getRowCount(), context.getArena());
        int count = SelectionVectors.fromBitmap(pendingBitmapAddress, context.getRowCount(), selectionAddress);
        if (count == 0 || count == context.getRowCount()) {
            return count == 0 ? new Column.Flat(PhysicalType.BIT, pendingBitmapAddress, 0) : context.getFlat(term);
        }
        Column.Flat selectedValues = context.narrow(selectionAddress, count).getFlat(term);
        long positionsAddress = context.getArena().allocateZeroed(4L * context.getRowCount());
        for (int i = 0; i < count; i++) {
            Memory.setInt(positionsAddress, Memory.getInt(selectionAddress, i), i);
        }
        return Gather.gatherRows(selectedValues, positionsAddress, context.getRowCount(), context.getArena());
    }
}
