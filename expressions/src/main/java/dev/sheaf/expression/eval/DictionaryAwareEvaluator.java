package dev.sheaf.expression.eval;

import dev.sheaf.columnar.Bitmaps;
import dev.sheaf.columnar.Column;
import dev.sheaf.columnar.Dictionary;
import dev.sheaf.columnar.DictionaryIndexCombiner;
import dev.sheaf.columnar.error.SheafException;
import dev.sheaf.columnar.memory.Allocator;
import dev.sheaf.columnar.memory.ArenaAllocator;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Evaluates an expression once per combination of dictionary entries, if its inputs have dictionaries that persist
 * across batches.
 */
final class DictionaryAwareEvaluator implements ExpressionEvaluator {
    /** A dictionary is evaluated once its size is at most this multiple of the rows seen with it. */
    private static final int ENTRIES_PER_ROW = 8;

    /**
     * Most combinations of several dictionaries may never occur, so their count must not exceed the rows seen or this
     * limit.
     */
    private static final int MAX_COMBINATION_COUNT = 1 << 14;

    private final List<ExpressionEvaluator> inputs;
    private final List<ExpressionEvaluator> encodedInputs;
    private final ExpressionEvaluator body;
    private final ExpressionEvaluator fallback;
    private final ArenaAllocator arena;
    private final List<Column> columns;
    private @Nullable DictionaryIndexCombiner currentCombiner;
    private @Nullable Dictionary results;
    private long inputRowCount;
    private boolean failed;

    /**
     * @param encodedInputs computes each input, or values that are equivalent for {@code body}
     * @param fallback computes the same result as {@code body} when no dictionary is usable
     */
    DictionaryAwareEvaluator(
            List<ExpressionEvaluator> inputs,
            List<ExpressionEvaluator> encodedInputs,
            ExpressionEvaluator body,
            ExpressionEvaluator fallback,
            Allocator allocator) {
        this.inputs = inputs;
        this.encodedInputs = encodedInputs;
        this.fallback = fallback;
        this.body = body;
        this.arena = allocator.region();
        columns = new ArrayList<>(encodedInputs.size());
    }

    @Override
    public Column compute(EvaluationContext context) {
        columns.clear();
        for (int c = 0; c < encodedInputs.size(); c++) {
            columns.add(context.get(encodedInputs.get(c)));
            if (!(columns.get(c) instanceof Column.DictionaryEncoded)) {
                return context.get(fallback);
            }
        }
        if (DictionaryIndexCombiner.of(columns, currentCombiner) instanceof DictionaryIndexCombiner combiner) {
            if (!combiner.equals(currentCombiner)) {
                currentCombiner = combiner;
                results = null;
                inputRowCount = 0;
                failed = false;
            }
            inputRowCount += context.getRowCount();
            if (results == null && !failed && isProfitable(combiner)) {
                computeEntries(combiner);
            }
            if (results != null) {
                return new Column.DictionaryEncoded(
                        results, combiner.combineIndices(columns, context.getRowCount(), context.getArena()));
            }
        }
        return context.get(fallback);
    }

    private boolean isProfitable(DictionaryIndexCombiner combiner) {
        return combiner.getCombinationCount() > 0
                && combiner.getCombinationCount()
                        <= (combiner.getDigits().size() == 1
                                ? ENTRIES_PER_ROW * inputRowCount
                                : Math.min(inputRowCount, MAX_COMBINATION_COUNT));
    }

    private void computeEntries(DictionaryIndexCombiner combiner) {
        arena.reset();
        int count = (int) combiner.getCombinationCount();
        EvaluationContext entryContext = new EvaluationContext(count, arena);
        List<Column> values = combiner.enumerateValues(arena);
        for (int c = 0; c < inputs.size(); c++) {
            entryContext.put(inputs.get(c), values.get(c));
        }
        try {
            Column.Flat entryResults = entryContext.getFlat(body);
            boolean noNulls =
                    entryResults.mayHaveNulls() && Bitmaps.countSetBits(entryResults.validityAddress(), count) == count;
            results = Dictionary.ofShared(noNulls ? entryResults.withValidity(0) : entryResults, count);
        } catch (SheafException maybeUnusedEntry) {
            failed = true;
        }
    }
}
