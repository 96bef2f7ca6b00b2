package dev.sheaf.operators.sort;

import dev.sheaf.columnar.Batch;
import dev.sheaf.columnar.ScalarValues;
import dev.sheaf.columnar.SelectionVectors;
import dev.sheaf.columnar.memory.Allocator;
import dev.sheaf.columnar.memory.ArenaAllocator;
import dev.sheaf.expression.Comparison;
import dev.sheaf.expression.Expr;
import dev.sheaf.expression.Symbol;
import dev.sheaf.expression.eval.FilterEvaluator;
import dev.sheaf.operators.ExecutionContext;
import dev.sheaf.operators.Sink;
import dev.sheaf.operators.Source;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.jspecify.annotations.Nullable;

/**
 * Returns the first {@code limit} rows in sort order. Each worker buffers candidates and periodically compacts them.
 * Its last retained row is a cutoff for all workers: a row that does not precede the cutoff is dropped without being
 * copied, by the scan if possible.
 */
public final class TopNSink implements Sink<Source> {
    /** Rows that tie with the cutoff on this many keys are kept. */
    private static final int MAX_COMPARED_KEY_COUNT = 4;

    private final List<Symbol> inputSymbols;
    private final List<SortKey> keys;
    private final int limit;
    private final ExecutionContext context;
    private final Allocator allocator;
    private final Queue<CandidateBuffer> workers = new ConcurrentLinkedQueue<>();
    private volatile List<Expr.Literal> cutoff = List.of();

    public TopNSink(
            List<Symbol> inputSymbols, List<SortKey> keys, int limit, ExecutionContext context, Allocator allocator) {
        this.inputSymbols = inputSymbols;
        this.keys = keys;
        this.limit = limit;
        this.context = context;
        this.allocator = allocator;
    }

    /** A predicate on the first key that every row of the result passes. It tightens as rows arrive. */
    public Expr getDynamicFilter() {
        List<Expr.Literal> cutoffRow = cutoff;
        return cutoffRow.isEmpty()
                ? Expr.TRUE
                : createPrecedesPredicate(keys.getFirst(), cutoffRow.getFirst(), keys.size() > 1);
    }

    private static Expr createPrecedesPredicate(SortKey key, Expr.Literal value, boolean orEqual) {
        Expr isNull = new Expr.IsNull(key.symbol());
        if (value.value() == null) {
            return key.nullsFirst() ? (orEqual ? isNull : Expr.FALSE) : orEqual ? Expr.TRUE : new Expr.Not(isNull);
        }
        Comparison less = orEqual ? Comparison.LESS_OR_EQUAL : Comparison.LESS;
        Expr compare = new Expr.Compare(key.descending() ? less.flip() : less, key.symbol(), value);
        return key.nullsFirst() ? new Expr.Or(List.of(isNull, compare)) : compare;
    }

    /** Two steps: the first key alone, which is cheap and drops most rows, then all the compared keys. */
    private List<Expr> createCutoffPredicates(List<Expr.Literal> cutoffRow) {
        int comparedKeyCount = Math.min(keys.size(), MAX_COMPARED_KEY_COUNT);
        Expr predicate = createPrecedesPredicate(
                keys.get(comparedKeyCount - 1), cutoffRow.get(comparedKeyCount - 1), comparedKeyCount < keys.size());
        for (int k = comparedKeyCount - 2; k >= 0; k--) {
            predicate = new Expr.Or(List.of(
                    createPrecedesPredicate(keys.get(k), cutoffRow.get(k), false),
                    new Expr.And(List.of(createPrecedesPredicate(keys.get(k), cutoffRow.get(k), true), predicate))));
        }
        return comparedKeyCount == 1
                ? List.of(predicate)
                : List.of(createPrecedesPredicate(keys.getFirst(), cutoffRow.getFirst(), true), predicate);
    }

    private synchronized void offerCutoff(List<Expr.Literal> row) {
        int order = cutoff.isEmpty() ? -1 : 0;
        for (int k = 0; k < keys.size() && order == 0; k++) {
            Object newValue = row.get(k).value();
            Object cutoffValue = cutoff.get(k).value();
            boolean reversed = (newValue == null || cutoffValue == null)
                    ? keys.get(k).nullsFirst()
                    : keys.get(k).descending();
            order = reversed
                    ? ScalarValues.compare(cutoffValue, newValue)
                    : ScalarValues.compare(newValue, cutoffValue);
        }
        cutoff = order < 0 ? row : cutoff;
    }

    private final class CandidateBuffer implements LocalSink {
        private final ArenaAllocator scratch = allocator.region();
        private final List<Batch> batches = new ArrayList<>();
        private ArenaAllocator arena = allocator.region();
        private Allocator filterAllocator = allocator.child("top-N");
        private List<Expr.Literal> filterCutoff = List.of();
        private @Nullable FilterEvaluator filter;
        private long rowCount;

        @Override
        public void accept(Batch batch) {
            List<Expr.Literal> cutoffRow = cutoff;
            if (!cutoffRow.equals(filterCutoff)) {
                filterAllocator.close();
                filterAllocator = allocator.child("top-N");
                filter = new FilterEvaluator(createCutoffPredicates(cutoffRow), inputSymbols, filterAllocator);
                filterCutoff = cutoffRow;
            }
            scratch.reset();
            long selectionAddress = SelectionVectors.allocate(batch.rowCount(), scratch);
            Batch filteredBatch = filter == null
                    ? batch
                    : batch.select(selectionAddress, filter.select(batch, selectionAddress, scratch), scratch);
            if (filteredBatch.rowCount() > 0) {
                batches.add(filteredBatch.copy(arena));
                rowCount += filteredBatch.rowCount();
                if (rowCount >= 2L * limit + (cutoffRow.isEmpty() ? 0 : 16)) {
                    compact();
                }
            }
        }

        private void compact() {
            try (Allocator temporaryAllocator = allocator.child("top-N")) {
                ArenaAllocator newArena = allocator.region();
                Batch topRows = selectTopRows(batches, context.createSingleThreadedChild(), temporaryAllocator)
                        .copy(newArena);
                arena.close();
                arena = newArena;
                batches.clear();
                batches.add(topRows);
                rowCount = limit;
                offerCutoff(keys.stream()
                        .map(key -> new Expr.Literal(
                                key.symbol().type(),
                                ScalarValues.get(
                                        key.symbol().type(),
                                        topRows.getColumn(inputSymbols.indexOf(key.symbol())),
                                        limit - 1)))
                        .toList());
            }
        }
    }

    private Batch selectTopRows(List<Batch> batches, ExecutionContext sortContext, Allocator sortAllocator) {
        ArenaAllocator arena = sortAllocator.region();
        Batch combinedBatch = Batch.concat(batches, arena);
        return combinedBatch.select(
                BatchSorter.sortRows(combinedBatch, inputSymbols, keys, sortContext, sortAllocator),
                Math.min(limit, combinedBatch.rowCount()),
                arena);
    }

    @Override
    public LocalSink createLocalSink() {
        CandidateBuffer candidates = new CandidateBuffer();
        workers.add(candidates);
        return candidates;
    }

    @Override
    public Source finish() {
        List<Batch> batches =
                workers.stream().flatMap(worker -> worker.batches.stream()).toList();
        return Source.of(
                batches.isEmpty() ? new Batch(0, List.of(), 0) : selectTopRows(batches, context, allocator),
                context,
                allocator);
    }
}
