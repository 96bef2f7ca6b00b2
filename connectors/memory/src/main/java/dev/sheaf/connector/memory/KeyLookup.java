package dev.sheaf.connector.memory;

import dev.sheaf.columnar.statistics.PruningPredicate;
import dev.sheaf.connector.Conjuncts;
import dev.sheaf.connector.PruningPredicateBuilder;
import dev.sheaf.connector.TableDefinition;
import dev.sheaf.expression.Symbol;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.ToIntFunction;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The equality filters of a scan that a {@link BlockHashIndex} can serve: each row that passes has one of {@code keys} in {@code columns}. */
record KeyLookup(List<Integer> columns, List<List<Object>> keys) {
    /** Above this number of keys, or of matches in a segment, a vectorized scan is faster. */
    private static final int MAX_COUNT = 64;

    /**
     * Returns the lookup for {@code pruningPredicate}, or null if there is none.
     *
     * @param allowsAnyColumn whether columns without a declared key or index may be indexed
     */
    static @Nullable KeyLookup find(
            PruningPredicate<PruningPredicateBuilder.Operand> pruningPredicate,
            ToIntFunction<Symbol> fieldOfSymbol,
            TableDefinition table,
            boolean allowsAnyColumn) {
        if (table.keys().isEmpty() && table.indexes().isEmpty() && !allowsAnyColumn) {
            return null;
        }
        Map<Integer, Collection<Object>> equalities = new TreeMap<>();
        Conjuncts.findColumnTests(pruningPredicate)
                .filter(test -> test.operator() == PruningPredicate.ComparisonOperator.IN)
                .forEach(test ->
                        equalities.put(fieldOfSymbol.applyAsInt(test.operand().column()), test.values()));
        equalities.remove(table.columns().size());
        List<List<Integer>> candidates = new ArrayList<>(table.getUniqueKeys());
        table.indexes().values().forEach(index -> candidates.add(index.columns()));
        if (allowsAnyColumn && !equalities.isEmpty()) {
            candidates.add(List.copyOf(equalities.keySet()));
        }
        for (List<Integer> columns : candidates) {
            if (equalities.keySet().containsAll(columns)
                    && enumerateKeys(columns, equalities) instanceof List<List<Object>> keys) {
                return new KeyLookup(columns, keys);
            }
        }
        return null;
    }

    /** The Cartesian product of the columns' values, or null if it exceeds {@link #MAX_COUNT}. */
    private static @Nullable List<List<Object>> enumerateKeys(
            List<Integer> columns, Map<Integer, Collection<Object>> equalities) {
        List<List<Object>> keys = List.of(List.of());
        for (int column : columns) {
            Collection<Object> values = equalities.getOrDefault(column, List.of());
            if ((long) keys.size() * values.size() > MAX_COUNT) {
                return null;
            }
            keys = keys.stream()
                    .flatMap(prefix -> values.stream()
                            .map(value -> Stream.concat(prefix.stream(), Stream.of(value))
                                    .toList()))
                    .toList();
        }
        return keys;
    }

    /** The ascending positions of the matching rows, or null if {@code segment} should be scanned instead. */
    int @Nullable [] findPositions(Segment segment) {
        if (!segment.prepareIndexForScan(columns)) {
            return null;
        }
        TreeSet<Integer> positions = new TreeSet<>();
        for (List<Object> key : keys) {
            if (!segment.visitMatches(
                    columns, key, position -> positions.add(position) && positions.size() <= MAX_COUNT)) {
                return null;
            }
        }
        return positions.stream().mapToInt(Integer::intValue).toArray();
    }
}
