package dev.sheaf.sql.binder;

import dev.sheaf.columnar.type.Type;
import dev.sheaf.expression.Expr;
import dev.sheaf.expression.Symbol;
import dev.sheaf.expression.function.nested.StructExtract;
import dev.sheaf.expression.function.string.NameSuggester;
import dev.sheaf.sql.ast.Expression;
import dev.sheaf.sql.ast.Query;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Expands {@code *}, {@code table.*} and {@code struct.*}, with their EXCLUDE, REPLACE and RENAME lists. */
final class StarExpansion {
    private record StarColumn(String table, String name, Expr value) {
        boolean matches(Expression.Name reference) {
            return name.equalsIgnoreCase(reference.column())
                    && (reference.table() == null || table.equalsIgnoreCase(reference.table()));
        }
    }

    private StarExpansion() {}

    /** An item with an alias for each column. Its value is an {@link Expression.Bound}, unless REPLACE gives one. */
    static List<Query.SelectItem> expand(Expression.Star star, Scope scope) {
        List<StarColumn> columns = findColumns(star, scope);
        Stream.concat(
                        star.excluded().stream(),
                        star.replaced().stream()
                                .map(item ->
                                        new Expression.Name(null, Objects.requireNonNull(item.alias()), star.span())))
                .forEach(name -> {
                    if ((name.table() == null || scope.findLocal(name) == null)
                            && columns.stream().noneMatch(column -> column.matches(name))) {
                        throw star.span()
                                .createError("no column \"" + name.column() + "\""
                                        + NameSuggester.formatSuggestion(
                                                name.column(),
                                                columns.stream()
                                                        .map(StarColumn::name)
                                                        .toList()));
                    }
                });
        Map<String, Query.SelectItem> replacements = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
        star.replaced().forEach(item -> replacements.put(Objects.requireNonNull(item.alias()), item));
        List<Query.SelectItem> items = new ArrayList<>();
        for (StarColumn column : columns) {
            String name = column.name;
            for (Expression.Renaming renaming : star.renamed()) {
                // The merged column of a USING pair has no table.
                boolean isMerged = column.table.isEmpty()
                        && column.name.equalsIgnoreCase(renaming.column().column())
                        && scope.findLocal(renaming.column()) != null;
                name = isMerged || column.matches(renaming.column()) ? renaming.newName() : name;
            }
            if (star.excluded().isEmpty() || star.excluded().stream().noneMatch(column::matches)) {
                items.add(replacements.getOrDefault(
                        column.name, new Query.SelectItem(new Expression.Bound(column.value, star.span()), name)));
            }
        }
        if (columns.isEmpty()) {
            throw star.span().createError("* expands to no columns");
        }
        return items;
    }

    private static List<StarColumn> findColumns(Expression.Star star, Scope scope) {
        List<StarColumn> columns = (star.table() == null
                        ? scope.entries().stream().filter(entry -> !entry.hidden())
                        : scope.findTableColumns(star.table()).stream())
                .map(entry -> new StarColumn(entry.table(), entry.name(), entry.symbol()))
                .toList();
        if (star.table() != null
                && (columns.isEmpty()
                        || scope.isColumnNearerThanTable(new Expression.Name(null, star.table(), star.span())))
                && scope.lookUp(new Expression.Name(null, star.table(), star.span())) instanceof Symbol column
                && column.type() instanceof Type.Struct struct) {
            return IntStream.range(0, struct.fields().size())
                    .mapToObj(f ->
                            new StarColumn(column.name(), struct.fields().get(f).name(), StructExtract.of(column, f)))
                    .toList();
        }
        return columns;
    }
}
