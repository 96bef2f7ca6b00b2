package dev.sheaf.connector;

import dev.sheaf.expression.Expr;
import dev.sheaf.expression.Symbol;
import java.util.List;

/**
 * The columns and filters that a plan pushes down to a {@link Table}.
 *
 * @param symbols each column that {@code filters} or {@code output} references
 * @param fieldIndexes for each of {@code symbols}, the index of its field in the table
 * @param filters conjuncts that every returned row must satisfy
 * @param output the columns to return, in order
 */
public record ScanSpec(List<Symbol> symbols, List<Integer> fieldIndexes, List<Expr> filters, List<Symbol> output) {
    /** Returns the index of the table's field for {@code symbol}, which must be one of {@link #symbols}. */
    public int getFieldIndex(Symbol symbol) {
        return fieldIndexes.get(symbols.indexOf(symbol));
    }
}
