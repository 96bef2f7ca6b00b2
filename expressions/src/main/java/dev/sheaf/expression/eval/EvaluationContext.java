package dev.sheaf.expression.eval;

import dev.sheaf.columnar.Bitmaps;
import dev.sheaf.columnar.Column;
import dev.sheaf.columnar.Columns;
import dev.sheaf.columnar.memory.ArenaAllocator;
import java.util.IdentityHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A set of rows and the values computed for them. A branch of CASE, AND or OR uses a child context with a subset of the
 * rows.
 */
final class EvaluationContext {
    /** Up to this many values are found by a linear search, which is faster than creating and probing a map. */
    private static final int MAX_LISTED_COUNT = 8;

    private final int rowCount;
    private final ArenaAllocator arena;

    /** Evaluators alternate with their values. A store into an array of an interface type would need a type check. */
    private final Object[] listedEntries = new Object[2 * MAX_LISTED_COUNT];

    private int listedCount;
    private @Nullable Map<ExpressionEvaluator, Column> otherValues;
    private @Nullable Map<Column, Column> flattenedColumns;
    private final @Nullable EvaluationContext parent;
    private final long selectionAddress;

    EvaluationContext(int rowCount, ArenaAllocator arena) {
        this(rowCount, arena, null, 0);
    }

    private EvaluationContext(
            int rowCount, ArenaAllocator arena, @Nullable EvaluationContext parent, long selectionAddress) {
        this.rowCount = rowCount;
        this.arena = arena;
        this.parent = parent;
        this.selectionAddress = selectionAddress;
    }

    int getRowCount() {
        return rowCount;
    }

    ArenaAllocator getArena() {
        return arena;
    }

    /** Returns a context for the rows at the ascending indices. */
    EvaluationContext narrow(long indicesAddress, int count) {
        arena.getAllocator().checkCancelled();
        return count == rowCount ? this : new EvaluationContext(count, arena, this, indicesAddress);
    }

    boolean isNarrowed() {
        return parent != null;
    }

    /** Like {@link #get}, but also computes the value for the unselected rows. */
    Column getFromFullBatch(ExpressionEvaluator evaluator) {
        if (parent != null) {
            parent.getFromFullBatch(evaluator);
        }
        return get(evaluator);
    }

    /** {@code evaluator} has no value in this context yet. */
    void put(ExpressionEvaluator evaluator, Column value) {
        if (listedCount < MAX_LISTED_COUNT) {
            listedEntries[2 * listedCount] = evaluator;
            listedEntries[2 * listedCount++ + 1] = value;
        } else {
            otherValues = otherValues != null ? otherValues : new IdentityHashMap<>();
            otherValues.put(evaluator, value);
        }
    }

    @SuppressWarnings("ReferenceEquality")
    private @Nullable Column findOwnValue(ExpressionEvaluator evaluator) {
        for (int i = 0; i < listedCount; i++) {
            if (listedEntries[2 * i] == evaluator) {
                return (Column) listedEntries[2 * i + 1];
            }
        }
        return otherValues == null ? null : otherValues.get(evaluator);
    }

    Column get(ExpressionEvaluator evaluator) {
        Column value = getCached(evaluator);
        if (value == null) {
            value = evaluator.compute(this);
            put(evaluator, value);
        }
        return value;
    }

    private @Nullable Column getCached(ExpressionEvaluator evaluator) {
        Column value = findOwnValue(evaluator);
        if (value == null && parent != null && parent.getCached(evaluator) instanceof Column parentValue) {
            value = Columns.select(parentValue, parent.rowCount, selectionAddress, rowCount, arena);
            put(evaluator, value);
        }
        return value;
    }

    /** The value, flat or constant. */
    Column getOperand(ExpressionEvaluator evaluator) {
        Column value = get(evaluator);
        if (!(value instanceof Column.DictionaryEncoded)) {
            return value;
        }
        flattenedColumns = flattenedColumns != null ? flattenedColumns : new IdentityHashMap<>(2);
        return flattenedColumns.computeIfAbsent(value, coded -> Columns.flatten(coded, rowCount, arena));
    }

    Column.Flat getFlat(ExpressionEvaluator evaluator) {
        return Columns.flatten(getOperand(evaluator), rowCount, arena);
    }

    /** A bitmap of the rows in which a boolean is true. */
    long getTrueBitmap(ExpressionEvaluator evaluator) {
        Column.Flat value = getFlat(evaluator);
        return Bitmaps.and(value.valuesAddress(), value.validityAddress(), rowCount, arena);
    }
}
