package dev.sheaf.expression.eval;

import dev.sheaf.columnar.Batch;
import dev.sheaf.columnar.Column;
import dev.sheaf.columnar.Columns;
import dev.sheaf.columnar.ScalarValues;
import dev.sheaf.columnar.memory.Allocator;
import dev.sheaf.columnar.memory.ArenaAllocator;
import dev.sheaf.columnar.memory.MemoryPool;
import dev.sheaf.columnar.type.Type;
import dev.sheaf.expression.Expr;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Computes expressions that use no column, within the limits of the current query. */
public final class ConstantFolder {

    private static final long MAX_FOLDED_HEAP_BYTES = 256 << 10;

    private ConstantFolder() {}

    public static Expr.Literal evaluate(Expr expr) {
        return Objects.requireNonNull(evaluateIfAtMost(expr, Long.MAX_VALUE));
    }

    /** A column with one row for each expression. Large values never pass through the heap. */
    public static Column.Flat evaluateColumn(Type type, List<Expr> expressions, ArenaAllocator arena) {
        List<Column.Flat> chunks = new ArrayList<>();
        List<Integer> rowCounts = new ArrayList<>();
        List<@Nullable Object> smallValues = new ArrayList<>();
        for (Expr expr : expressions) {
            if (evaluateIfSmall(expr) instanceof Expr.Literal literal) {
                smallValues.add(literal.value());
                continue;
            }
            chunks.add(ScalarValues.toColumn(type, smallValues, arena));
            chunks.add(Columns.flatten(evaluateInArena(expr, arena), 1, arena));
            rowCounts.addAll(List.of(smallValues.size(), 1));
            smallValues.clear();
        }
        chunks.add(ScalarValues.toColumn(type, smallValues, arena));
        rowCounts.add(smallValues.size());
        return chunks.size() == 1
                ? chunks.getFirst()
                : Columns.concat(
                        chunks, rowCounts.stream().mapToInt(Integer::intValue).toArray(), arena);
    }

    private static Column evaluateInArena(Expr expr, ArenaAllocator arena) {
        return new ExpressionExecutor(List.of(expr), List.of(), arena.getAllocator())
                .evaluate(new Batch(1, List.of(), 0), arena)
                .getFirst();
    }

    /** The value, or null if it is too large to be kept in a plan. */
    public static Expr.@Nullable Literal evaluateIfSmall(Expr expr) {
        return evaluateIfAtMost(expr, MAX_FOLDED_HEAP_BYTES);
    }

    private static Expr.@Nullable Literal evaluateIfAtMost(Expr expr, long maxHeapBytes) {
        if (expr instanceof Expr.Literal literal) {
            return literal;
        }
        try (Allocator allocator = MemoryPool.createScratchAllocator()) {
            Column value = evaluateInArena(expr, allocator.region());
            return ScalarValues.estimateHeapBytes(value, 0) > maxHeapBytes
                    ? null
                    : new Expr.Literal(expr.type(), ScalarValues.get(expr.type(), value, 0));
        }
    }
}
