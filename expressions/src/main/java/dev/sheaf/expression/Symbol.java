package dev.sheaf.expression;

import dev.sheaf.columnar.type.Type;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.ToIntFunction;
import org.jspecify.annotations.Nullable;

/** A column in a plan, identified by a unique ID. Its name is for display only. */
public record Symbol(long id, String name, Type type) implements Expr {
    private static final AtomicLong IDS = new AtomicLong();

    /** Returns an ID that is unique across all plans. */
    public static long newId() {
        return IDS.incrementAndGet();
    }

    public static Symbol create(String name, Type type) {
        return new Symbol(newId(), name, type);
    }

    /** New symbols with the names and types of these. */
    public static List<Symbol> createCopies(List<Symbol> symbols) {
        return symbols.stream().map(symbol -> create(symbol.name, symbol.type)).toList();
    }

    /** Returns a function from a symbol to its first index in {@code layout}, or -1. Long lists use a hash map. */
    public static ToIntFunction<Symbol> createIndexLookup(List<Symbol> layout) {
        if (layout.size() <= 16) {
            return layout::indexOf;
        }
        Map<Symbol, Integer> indexes = HashMap.newHashMap(layout.size());
        for (int index = 0; index < layout.size(); index++) {
            indexes.putIfAbsent(layout.get(index), index);
        }
        return symbol -> indexes.getOrDefault(symbol, -1);
    }

    public static int[] indexesOf(List<Symbol> symbols, List<Symbol> layout) {
        return symbols.stream().mapToInt(createIndexLookup(layout)).toArray();
    }

    public static List<Type> getTypes(List<? extends Expr> expressions) {
        return expressions.stream().map(Expr::type).toList();
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof Symbol that && id == that.id;
    }

    @Override
    public int hashCode() {
        return Long.hashCode(id);
    }
}
