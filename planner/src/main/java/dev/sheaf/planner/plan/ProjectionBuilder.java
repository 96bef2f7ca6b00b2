package dev.sheaf.planner.plan;

import dev.sheaf.expression.Expr;
import dev.sheaf.expression.Symbol;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Assigns symbols to expressions, for plan nodes that require a column and not an expression. */
public final class ProjectionBuilder {
    private final Map<Expr, Symbol> symbols = new LinkedHashMap<>();
    private final @Nullable Set<Symbol> inputColumns;

    /** Creates a builder for expressions that have no correlated references. */
    public ProjectionBuilder() {
        inputColumns = null;
    }

    /** Creates a builder that treats any symbol outside {@code inputColumns} as a correlated reference to project. */
    public ProjectionBuilder(List<Symbol> inputColumns) {
        this.inputColumns = new HashSet<>(inputColumns);
    }

    public Symbol addColumn(Expr value) {
        return addColumn(value, "value");
    }

    /** Returns the column that holds {@code value}. Equal expressions share a column, which keeps its first name. */
    public Symbol addColumn(Expr value, String name) {
        return value instanceof Symbol symbol && (inputColumns == null || inputColumns.contains(symbol))
                ? symbol
                : symbols.computeIfAbsent(value, _ -> Symbol.create(name, value.type()));
    }

    /** Returns the expression over the input that computes {@code column}. */
    public Expr getExpression(Symbol column) {
        return symbols.entrySet().stream()
                .filter(entry -> entry.getValue().equals(column))
                .map(Map.Entry::getKey)
                .findFirst()
                .orElse(column);
    }

    /** Projects the columns of {@code input} and the added columns. */
    public LogicalPlan build(LogicalPlan input) {
        return LogicalPlan.Project.appendColumns(
                input, LogicalPlan.Assignment.zip(List.copyOf(symbols.values()), List.copyOf(symbols.keySet())));
    }
}
