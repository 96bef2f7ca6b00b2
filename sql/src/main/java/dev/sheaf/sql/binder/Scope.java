package dev.sheaf.sql.binder;

import dev.sheaf.expression.Symbol;
import dev.sheaf.expression.function.string.NameSuggester;
import dev.sheaf.sql.ast.Expression;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * The columns that an expression can reference: those of its FROM clause, then those of enclosing queries.
 *
 * @param ctes the visible common table expressions; each supplier binds a new copy
 * @param enclosingBinder the binder of the expression that contains this subquery, or null
 */
record Scope(
        List<ScopeColumn> entries,
        @Nullable Scope outer,
        Map<String, Supplier<RelationPlan>> ctes,
        @Nullable ExpressionBinder enclosingBinder) {
    static final Scope EMPTY = new Scope(List.of(), null, Map.of(), null);

    /** Ends the name of a virtual column's entry, which a name references only if no other column has that name. */
    static final String VIRTUAL_SUFFIX = "\0";

    /**
     * @param hidden whether a reference must be qualified by {@code table}, as for the second column of a USING pair
     */
    record ScopeColumn(String table, String name, Symbol symbol, boolean hidden) {
        static ScopeColumn forVirtualColumn(String table, String name, Symbol symbol) {
            return new ScopeColumn(table, name + VIRTUAL_SUFFIX, symbol, true);
        }

        /** Whether this is a column such as {@code rowid} or {@code filename}, which no star includes. */
        boolean isVirtual() {
            return name.endsWith(VIRTUAL_SUFFIX);
        }
    }

    Scope createChild(List<ScopeColumn> columns) {
        return new Scope(columns, this, ctes, enclosingBinder);
    }

    /** This scope, for a subquery in an expression that {@code binder} binds. */
    Scope withEnclosingBinder(ExpressionBinder binder) {
        return new Scope(entries, outer, ctes, binder);
    }

    Scope withCte(String name, Supplier<RelationPlan> definition) {
        Map<String, Supplier<RelationPlan>> extendedCtes = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
        extendedCtes.putAll(ctes);
        extendedCtes.put(name, definition);
        return new Scope(entries, outer, extendedCtes, enclosingBinder);
    }

    /** The column of this scope's own FROM clause, if there is one. */
    @Nullable
    Symbol findLocal(Expression.Name name) {
        ScopeColumn match = null;
        for (ScopeColumn entry : entries) {
            if (isSameName(entry.name, name.column())
                    && (name.table() == null
                            ? !entry.hidden || entry.isVirtual()
                            : entry.table.equalsIgnoreCase(name.table()))) {
                if (match != null
                        && (match.table.isEmpty()
                                || entry.table.isEmpty()
                                || match.table.equalsIgnoreCase(entry.table))) {
                    throw name.span()
                            .createError("\"" + name.column().trim()
                                    + "\" is ambiguous. Give each table in FROM its own alias");
                }
                if (match != null) {
                    throw name.span()
                            .createError("\"%1$s\" is ambiguous. Write %2$s.%1$s or %3$s.%1$s"
                                    .formatted(name.column().trim(), match.table, entry.table));
                }
                match = entry;
            }
        }
        return match == null ? null : match.symbol;
    }

    /** The columns of the innermost table named {@code table}; empty if there is none. */
    List<ScopeColumn> findTableColumns(String table) {
        List<ScopeColumn> columns = entries.stream()
                .filter(entry -> !table.isEmpty() && entry.table.equalsIgnoreCase(table) && !entry.isVirtual())
                .toList();
        return !columns.isEmpty() || outer == null ? columns : outer.findTableColumns(table);
    }

    boolean hasTable(String table) {
        return !findTableColumns(table).isEmpty();
    }

    /** Returns the column from the innermost scope that defines {@code name}, or null. */
    @Nullable
    Symbol lookUp(Expression.Name name) {
        Symbol localColumn = findLocal(name);
        return localColumn != null || outer == null ? localColumn : outer.lookUp(name);
    }

    /** Whether an inner scope has a column {@code name}, before any scope has a table of that name. */
    boolean isColumnNearerThanTable(Expression.Name name) {
        return entries.stream().noneMatch(entry -> entry.table.equalsIgnoreCase(name.column()))
                && (findLocal(name) != null || (outer != null && outer.isColumnNearerThanTable(name)));
    }

    /** {@code equalsIgnoreCase} alone also equates the dotted and dotless i, which are distinct in a table's column names. */
    private static boolean isSameName(String first, String second) {
        return first.equalsIgnoreCase(second) && first.toLowerCase(Locale.ROOT).equals(second.toLowerCase(Locale.ROOT));
    }

    boolean isOuterColumn(Symbol symbol) {
        return outer != null
                && (outer.entries.stream().anyMatch(entry -> entry.symbol.equals(symbol))
                        || outer.isOuterColumn(symbol));
    }

    Symbol resolve(Expression.Name name) {
        if (lookUp(name) instanceof Symbol symbol) {
            return symbol;
        }
        List<ScopeColumn> candidates = entries.stream()
                .filter(entry ->
                        !entry.isVirtual() && (name.table() == null || entry.table.equalsIgnoreCase(name.table())))
                .toList();
        if (name.column().toLowerCase(Locale.ROOT).matches("file_(index|row_group_number)")) {
            throw name.span().createUnsupportedError("the virtual column " + name.column());
        }
        if (candidates.isEmpty() && name.table() != null) {
            if (name.table().matches("unnamed_subquery\\d*")) {
                throw name.span().createUnsupportedError("the implicit alias " + name.table());
            }
            throw name.span()
                    .createError("no table \"" + name.table() + "\""
                            + NameSuggester.formatSuggestion(
                                    name.table(),
                                    entries.stream().map(ScopeColumn::table).toList()));
        }
        String tables = candidates.stream()
                .map(ScopeColumn::table)
                .filter(table -> !table.isEmpty())
                .distinct()
                .collect(Collectors.joining("\", \""));
        throw name.span()
                .createError("no column \"" + name.column() + "\"" + (tables.isEmpty() ? "" : " in \"" + tables + "\"")
                        + NameSuggester.formatSuggestion(
                                name.column(),
                                candidates.stream().map(ScopeColumn::name).toList()));
    }
}
