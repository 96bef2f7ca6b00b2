package dev.sheaf.operators.join;

import dev.sheaf.columnar.Batch;
import dev.sheaf.columnar.Column;
import dev.sheaf.columnar.Columns;
import dev.sheaf.columnar.Dictionary;
import dev.sheaf.columnar.ScalarValues;
import dev.sheaf.columnar.memory.ArenaAllocator;
import dev.sheaf.columnar.memory.Memory;
import dev.sheaf.expression.Symbol;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Combines columns from both sides of a join without copying values. A build column is output dictionary-encoded, with
 * the matching rows as indexes, so it is read only when a downstream operator needs it.
 */
final class JoinOutputBuilder {
    private final List<Symbol> symbols;
    private final int[] probeColumns;

    /** For each symbol, its index in {@link #probeColumns} or in the build side, or -1. */
    private final int[] probeIndexes;

    private final int[] buildIndexes;
    private final Batch buildBatch;
    private final List<Dictionary> dictionaries;
    private final List<Column> nullColumns;

    JoinOutputBuilder(List<Symbol> symbols, JoinSpec spec, Batch buildBatch, ArenaAllocator arena) {
        this.symbols = symbols;
        this.buildBatch = buildBatch;
        List<Symbol> probeSymbols = symbols.stream()
                .filter(Set.copyOf(spec.probeSymbols())::contains)
                .toList();
        probeColumns = Symbol.indexesOf(probeSymbols, spec.probeSymbols());
        probeIndexes = Symbol.indexesOf(symbols, probeSymbols);
        buildIndexes = Symbol.indexesOf(symbols, spec.buildSymbols());
        dictionaries = buildBatch.columns().stream()
                .map(column -> Dictionary.ofShared(column.base(), buildBatch.rowCount()))
                .toList();
        nullColumns = symbols.stream()
                .<Column>map(symbol -> ScalarValues.toConstantColumn(symbol.type(), null, arena))
                .toList();
    }

    List<Symbol> getSymbols() {
        return symbols;
    }

    /**
     * @param probeBatch null to make the probe columns null
     * @param probeRowsAddress 0 for all of them, in order
     * @param buildRowsAddress 0 to make the build columns null
     * @param singleBuildRow whether the build rows are all one
     */
    Batch build(
            @Nullable Batch probeBatch,
            long probeRowsAddress,
            long buildRowsAddress,
            boolean singleBuildRow,
            int count,
            @Nullable Column mark,
            ArenaAllocator arena) {
        Batch left = probeBatch == null ? null : probeBatch.project(probeColumns);
        left = left == null || probeRowsAddress == 0 ? left : left.select(probeRowsAddress, count, arena);
        List<Column> columns = new ArrayList<>(symbols.size());
        for (int c = 0; c < symbols.size(); c++) {
            if (probeIndexes[c] >= 0) {
                columns.add(left == null ? nullColumns.get(c) : left.getColumn(probeIndexes[c]));
            } else if (buildIndexes[c] >= 0) {
                columns.add(
                        buildRowsAddress == 0
                                ? nullColumns.get(c)
                                : createBuildColumn(buildIndexes[c], buildRowsAddress, singleBuildRow, arena));
            } else {
                columns.add(Objects.requireNonNull(mark));
            }
        }
        return new Batch(count, columns, probeBatch == null ? 0 : probeBatch.ordinal());
    }

    private Column createBuildColumn(int index, long rowsAddress, boolean singleBuildRow, ArenaAllocator arena) {
        Dictionary dictionary = dictionaries.get(index);
        return singleBuildRow || buildBatch.rowCount() == 1
                ? new Column.Constant(Columns.slice(
                        dictionary.getEntries(), singleBuildRow ? Memory.getInt(rowsAddress, 0) : 0, 1, arena))
                : new Column.DictionaryEncoded(dictionary, rowsAddress);
    }
}
