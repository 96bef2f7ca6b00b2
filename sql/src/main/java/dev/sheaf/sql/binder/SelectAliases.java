package dev.sheaf.sql.binder;

import dev.sheaf.expression.Expr;
import dev.sheaf.expression.Symbol;
import dev.sheaf.sql.ast.Expression;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** The aliases of a select list. Each item is bound once, and every use of its alias shares that expression. */
final class SelectAliases {
    private final Map<String, Expr> values = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    private final GeneratedColumns generatedColumns;
    private final AggregateBinder aggregateBinder;
    private final WindowBinder windowBinder;

    SelectAliases(GeneratedColumns generatedColumns, AggregateBinder aggregateBinder, WindowBinder windowBinder) {
        this.generatedColumns = generatedColumns;
        this.aggregateBinder = aggregateBinder;
        this.windowBinder = windowBinder;
    }

    /** A later item replaces an earlier one with the same alias. */
    void put(String alias, Expr value) {
        values.put(alias, value);
    }

    @Nullable
    Expr find(String alias) {
        return values.get(alias);
    }

    /** The value of the alias {@code name} in {@code clause}. Throws if the item contains something that the clause does not allow. */
    Expr resolve(Expression.Name name, ExpressionBinder clause) {
        Expr value = Objects.requireNonNull(values.get(name.column()));
        if (clause.allowsUnnest()) {
            // The select list allows everything, so a long chain of aliases there needs no walk over its dependencies.
            return value;
        }
        // WHERE and the arguments of aggregates run before the select list's subqueries, so they get copies of those.
        boolean beforeGrouping = clause.aggregateBinder() == null;
        boolean usesSubquery = false;
        for (Symbol symbol : generatedColumns.findDependencies(List.of(value))) {
            String disallowed = findDisallowedFeature(symbol, clause);
            if (disallowed != null) {
                throw name.span()
                        .createError("the alias \"" + name.column() + "\" contains " + disallowed
                                + ", which is not allowed in " + clause.clause());
            }
            usesSubquery |= generatedColumns.defines(symbol);
        }
        return beforeGrouping && usesSubquery
                ? clause.requireGeneratedColumns("a subquery", name.span()).copyFrom(generatedColumns, value)
                : value;
    }

    private @Nullable String findDisallowedFeature(Symbol symbol, ExpressionBinder clause) {
        if (clause.aggregateBinder() == null && aggregateBinder.isAggregate(symbol)) {
            return "an aggregate";
        }
        if (clause.windowBinder() == null && windowBinder.isCall(symbol)) {
            return "a window function";
        }
        if (!clause.allowsUnnest() && generatedColumns.getUnnests().isElement(symbol)) {
            return "unnest";
        }
        return clause.aggregateBinder() == null && generatedColumns.isVolatile(symbol) ? "a random value" : null;
    }
}
