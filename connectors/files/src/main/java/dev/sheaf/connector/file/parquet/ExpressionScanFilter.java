package dev.sheaf.connector.file.parquet;

import dev.sheaf.columnar.Batch;
import dev.sheaf.columnar.memory.Allocator;
import dev.sheaf.columnar.memory.ArenaAllocator;
import dev.sheaf.columnar.statistics.PruningPredicate;
import dev.sheaf.connector.PruningPredicateBuilder;
import dev.sheaf.expression.Expr;
import dev.sheaf.expression.Exprs;
import dev.sheaf.expression.Symbol;
import dev.sheaf.expression.cast.Casts;
import dev.sheaf.expression.eval.FilterEvaluator;
import dev.sheaf.parquet.scan.ScanFilter;
import java.util.List;

/** A predicate expression as a filter of one worker's Parquet scan. */
final class ExpressionScanFilter implements ScanFilter<PruningPredicateBuilder.Operand>, AutoCloseable {
    private final Expr predicate;
    private final PruningPredicate<PruningPredicateBuilder.Operand> pruningPredicate;
    private final boolean isDynamic;
    private final boolean canFail;
    private final int[] columnIndexes;
    private final Allocator filterAllocator;
    private final FilterEvaluator evaluator;

    /** @param isDynamic whether it is a dynamic filter, which may be skipped */
    ExpressionScanFilter(Expr predicate, boolean isDynamic, List<Symbol> scanColumns, Allocator allocator) {
        this.predicate = predicate;
        this.isDynamic = isDynamic;
        canFail = Casts.canFail(predicate);
        List<Symbol> referencedSymbols = List.copyOf(Exprs.getSymbols(predicate));
        columnIndexes = Symbol.indexesOf(referencedSymbols, /* layout= */ scanColumns);
        filterAllocator = allocator.child("scan filter");
        pruningPredicate = PruningPredicateBuilder.of(predicate);
        evaluator = new FilterEvaluator(
                List.of(
                        isDynamic && predicate instanceof Expr.And and
                                ? and.terms().getLast()
                                : predicate),
                referencedSymbols,
                filterAllocator);
    }

    Expr getPredicate() {
        return predicate;
    }

    @Override
    public int[] getColumnIndexes() {
        return columnIndexes;
    }

    @Override
    public PruningPredicate<PruningPredicateBuilder.Operand> getPruningPredicate() {
        return pruningPredicate;
    }

    @Override
    public int select(Batch batch, long selectionAddress, ArenaAllocator scratch) {
        return evaluator.select(batch, selectionAddress, scratch);
    }

    @Override
    public boolean canFail() {
        return canFail;
    }

    @Override
    public boolean isOptional() {
        return isDynamic;
    }

    @Override
    public void close() {
        filterAllocator.close();
    }
}
