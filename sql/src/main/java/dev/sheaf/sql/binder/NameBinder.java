package dev.sheaf.sql.binder;

import dev.sheaf.columnar.type.ByteString;
import dev.sheaf.columnar.type.Type;
import dev.sheaf.expression.Expr;
import dev.sheaf.expression.Symbol;
import dev.sheaf.expression.function.nested.StructConstructor;
import dev.sheaf.expression.registry.ScalarFunctionRegistry;
import dev.sheaf.sql.ast.Expression;
import dev.sheaf.sql.ast.Query;
import dev.sheaf.sql.ast.SourceSpan;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Resolves a name in an expression: a macro's parameter, a column, an alias, a struct's field or a table's row. */
record NameBinder(ExpressionBinder expressionBinder) {
    /** The clause in which a name that denotes nothing stands for its own text. */
    static final String TEXT_ARGUMENT = "an argument of a table function";

    Expr bind(Expression.Name name) {
        Scope scope = expressionBinder.scope();
        if (expressionBinder.binder().getInvocation() instanceof MacroInvocation macro
                && macro.hasParameter(name.getFirstPart(), scope)
                && (name.table() == null
                        || Objects.equals(
                                scope.lookUp(name), macro.caller().scope().lookUp(name)))) {
            Expr argument = macro.bindArgument(name.getFirstPart(), expressionBinder);
            return name.table() == null ? argument : extractField(argument, name);
        }
        Symbol localColumn = scope.findLocal(name);
        if (localColumn == null && name.table() != null) {
            Expression.Name qualifier = new Expression.Name(null, name.table(), name.span());
            boolean isColumnQualifier = scope.lookUp(name) == null
                    ? scope.lookUp(qualifier) != null || hasAlias(qualifier.column())
                    : scope.isColumnNearerThanTable(qualifier);
            if (isColumnQualifier
                    && bind(qualifier) instanceof Expr struct
                    && (struct.type().layout().isNested()
                            || struct.type() == Type.Primitive.JSON
                            || struct.type() instanceof Type.VariantType)) {
                return extractField(struct, name);
            }
        }
        AggregateBinder aggregateBinder = expressionBinder.aggregateBinder();
        boolean prefersAlias = localColumn == null
                || (expressionBinder.clause().equals(ExpressionBinder.HAVING)
                        && aggregateBinder != null
                        && aggregateBinder.isNonKey(localColumn));
        if (prefersAlias
                && hasAlias(name.column())
                && (name.table() == null || (name.table().equalsIgnoreCase("alias") && scope.lookUp(name) == null))) {
            return Objects.requireNonNull(expressionBinder.aliases()).resolve(name, expressionBinder);
        }
        if (localColumn == null && name.table() == null) {
            for (ExpressionBinder outer = scope.enclosingBinder();
                    outer != null;
                    outer = outer.scope().enclosingBinder()) {
                // The enclosing query resolves the name, unless a scope in between has such a column.
                if (new NameBinder(outer).hasAlias(name.column())
                        && Objects.equals(scope.lookUp(name), outer.scope().lookUp(name))) {
                    return outer.bind(name);
                }
            }
        }
        Symbol symbol = localColumn != null ? localColumn : scope.lookUp(name);
        return symbol != null ? recordReference(symbol, name.span()) : bindNonColumn(name);
    }

    private Expr bindNonColumn(Expression.Name name) {
        Scope scope = expressionBinder.scope();
        String keyword = name.span().getText().toLowerCase(Locale.ROOT);
        if (SpecialFormBinder.isCurrentTimeKeyword(keyword)) {
            return expressionBinder.bind(new Expression.FunctionCall(keyword, List.of(), name.span()));
        }
        if (scope.lookUp(new Expression.Name(name.table(), name.column() + Scope.VIRTUAL_SUFFIX, name.span()))
                instanceof Symbol virtualColumn) {
            return recordReference(virtualColumn, name.span());
        }
        List<Scope.ScopeColumn> row = scope.findTableColumns(name.column()).stream()
                .filter(column -> name.table() == null
                        || (expressionBinder.binder().getQualifiedTables().get(column.symbol())
                                        instanceof Query.TableName table
                                && areCompatible(table.qualifiers(), List.of(name.table()))))
                .toList();
        if (!row.isEmpty()) {
            return name.span()
                    .withErrorLocation(() -> StructConstructor.of(
                            row.stream().map(Scope.ScopeColumn::name).toList(),
                            row.stream()
                                    .<Expr>map(column -> recordReference(column.symbol(), name.span()))
                                    .toList()));
        }
        if (expressionBinder.clause().equals(TEXT_ARGUMENT)) {
            return new Expr.Literal(
                    Type.Primitive.VARCHAR,
                    ByteString.fromUtf8(name.table() == null ? name.column() : name.table() + "." + name.column()));
        }
        return scope.resolve(name);
    }

    Expr bind(Expression.ColumnPosition position) {
        List<Scope.ScopeColumn> columns = expressionBinder.scope().entries().stream()
                .filter(entry -> !entry.hidden() && !expressionBinder.binder().isLambdaParameter(entry.symbol()))
                .toList();
        if (position.position() > columns.size()) {
            throw position.span()
                    .createError("there is no column " + position.position() + ": FROM has " + columns.size());
        }
        return recordReference(columns.get(position.position() - 1).symbol(), position.span());
    }

    /** Binds {@code [catalog.]schema.table.column}, which is parsed as the extraction of fields. Returns null for any other call. */
    @Nullable
    Expr bindQualifiedColumn(Expression.FunctionCall call) {
        List<String> parts = new ArrayList<>();
        Expression base = call;
        while (base instanceof Expression.FunctionCall(String function, List<Expression> arguments, var _)
                && function.equals("struct_extract")
                && arguments.size() == 2
                && arguments.getLast() instanceof Expression.LiteralExpression field
                && parts.size() < 2) {
            parts.addFirst(String.valueOf(field.value().value()));
            base = arguments.getFirst();
        }
        if (!(base instanceof Expression.Name name) || name.table() == null || parts.isEmpty()) {
            return null;
        }
        parts.addAll(0, List.of(name.table(), name.column()));
        Expression.Name column = new Expression.Name(parts.get(parts.size() - 2), parts.getLast(), call.span());
        List<String> qualifiers = parts.subList(0, parts.size() - 2);
        boolean isVisible = isVisible(name);
        for (Scope scope = expressionBinder.scope(); scope != null; scope = scope.outer()) {
            List<Scope.ScopeColumn> candidates = scope.entries().stream()
                    .filter(entry ->
                            expressionBinder.binder().getQualifiedTables().get(entry.symbol())
                                            instanceof Query.TableName table
                                    ? areCompatible(table.qualifiers(), qualifiers)
                                    : !isVisible)
                    .toList();
            if (Scope.EMPTY.createChild(candidates).findLocal(column) instanceof Symbol symbol) {
                return recordReference(symbol, call.span());
            }
        }
        return null;
    }

    /** Whether two lists of qualifiers can denote one schema. A single qualifier is either a catalog or a schema. */
    private static boolean areCompatible(List<String> table, List<String> reference) {
        return reference.size() == 1
                ? table.stream().anyMatch(reference.getFirst()::equalsIgnoreCase)
                : table.size() == 1
                        ? reference.stream()
                                        .filter(table.getFirst()::equalsIgnoreCase)
                                        .count()
                                == 1
                        : table.getFirst().equalsIgnoreCase(reference.getFirst())
                                && table.getLast().equalsIgnoreCase(reference.getLast());
    }

    /** Whether the first part of {@code name} denotes anything that has a value. */
    boolean isVisible(Expression.Name name) {
        String first = name.getFirstPart();
        for (ExpressionBinder level = expressionBinder;
                level != null;
                level = level.scope().enclosingBinder()) {
            if (new NameBinder(level).hasAlias(first.equalsIgnoreCase("alias") ? name.column() : first)) {
                return true;
            }
        }
        Scope scope = expressionBinder.scope();
        return (expressionBinder.binder().getInvocation() instanceof MacroInvocation macro
                        && macro.hasParameter(first, scope))
                || scope.hasTable(first)
                || scope.lookUp(new Expression.Name(null, first, name.span())) != null
                || scope.lookUp(new Expression.Name(null, first + Scope.VIRTUAL_SUFFIX, name.span())) != null
                || SpecialFormBinder.isCurrentTimeKeyword(first.toLowerCase(Locale.ROOT));
    }

    private Symbol recordReference(Symbol symbol, SourceSpan span) {
        if (expressionBinder.aggregateBinder() instanceof AggregateBinder aggregateBinder) {
            aggregateBinder.recordReference(symbol, span);
        }
        return symbol;
    }

    private static Expr extractField(Expr struct, Expression.Name name) {
        Expr field = new Expr.Literal(Type.Primitive.VARCHAR, ByteString.fromUtf8(name.column()));
        return name.span()
                .withErrorLocation(() -> ScalarFunctionRegistry.bindCall("list_extract", List.of(struct, field)));
    }

    private boolean hasAlias(String name) {
        return expressionBinder.aliases() instanceof SelectAliases aliases && aliases.find(name) != null;
    }
}
