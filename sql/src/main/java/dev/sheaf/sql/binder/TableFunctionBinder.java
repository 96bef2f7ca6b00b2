package dev.sheaf.sql.binder;

import dev.sheaf.columnar.type.ByteString;
import dev.sheaf.columnar.type.Field;
import dev.sheaf.columnar.type.NumericTypes;
import dev.sheaf.columnar.type.Type;
import dev.sheaf.columnar.type.ValueFormatter;
import dev.sheaf.connector.FormatOptions;
import dev.sheaf.connector.Table;
import dev.sheaf.connector.TableFunction;
import dev.sheaf.connector.Transaction;
import dev.sheaf.expression.Comparison;
import dev.sheaf.expression.Expr;
import dev.sheaf.expression.Exprs;
import dev.sheaf.expression.Symbol;
import dev.sheaf.expression.cast.ArrayCasts;
import dev.sheaf.expression.function.json.JsonTableColumn;
import dev.sheaf.expression.registry.ScalarFunctionRegistry;
import dev.sheaf.operators.sort.SortKey;
import dev.sheaf.planner.plan.LogicalPlan;
import dev.sheaf.sql.ast.Expression;
import dev.sheaf.sql.ast.Query;
import dev.sheaf.sql.ast.SourceSpan;
import dev.sheaf.sql.parser.FragmentParser;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Binds the table functions of a FROM clause. */
record TableFunctionBinder(Binder binder, Scope scope) {
    RelationPlan bind(Query.TableFunctionCall call) {
        GeneratedColumns subqueries = new GeneratedColumns();
        ExpressionBinder argumentBinder =
                ExpressionBinder.forScalarClause(binder, scope.createChild(List.of()), "a table function", subqueries);
        if (binder.getRelations()
                        .findObject(
                                MacroDefinition.TABLE_KIND,
                                new Query.TableName(call.qualifiers(), call.name(), call.span()))
                instanceof MacroDefinition macro) {
            return addOrdinality(
                    MacroInvocation.create(macro, call.arguments(), argumentBinder, call.span())
                            .bindQuery(),
                    call);
        }
        if (!call.qualifiers().isEmpty()
                && !List.of("main", "system")
                        .contains(call.qualifiers().getLast().toLowerCase(Locale.ROOT))) {
            throw call.span()
                    .createError("no table macro \"" + String.join(".", call.qualifiers()) + "." + call.name() + "\"");
        }
        return switch (call.name()) {
            case "json_each", "json_tree" -> bindJsonTable(call, argumentBinder.bind(call.arguments()), subqueries);
            case "range", "generate_series" -> bindSeries(call, argumentBinder.bind(call.arguments()), subqueries);
            case "unnest" -> {
                if (call.arguments().size() != 1) {
                    throw call.span().createError("unnest takes one list");
                }
                yield unnestList(call, argumentBinder.bind(call.arguments().getFirst()), subqueries);
            }
            case "query", "query_table", "repeat" ->
                addOrdinality(binder.bind(new GeneratedQueries(binder, scope, call).createQuery(), scope), call);
            default -> addOrdinality(bindConnectorFunction(call, Map.of()), call);
        };
    }

    private static RelationPlan addOrdinality(RelationPlan relation, Query.TableFunctionCall call) {
        if (!call.withOrdinality()) {
            return relation;
        }
        LogicalPlan numbered = LogicalPlan.Window.ofRowNumber(relation.plan(), List.of(), List.of());
        Symbol ordinality = numbered.output().getLast();
        return new RelationPlan(
                new LogicalPlan.Sort(numbered, List.of(new SortKey(ordinality, false, false))),
                Stream.concat(relation.names().stream(), Stream.of("ordinality"))
                        .toList(),
                Stream.concat(relation.columns().stream(), Stream.of(ordinality))
                        .toList());
    }

    private Expr.Literal evaluateArgument(Expression argument) {
        return binder.evaluateConstant(argument, null, scope, NameBinder.TEXT_ARGUMENT);
    }

    /** Binds {@code FROM 'path'}. */
    RelationPlan bindPath(String path, Map<String, Object> options, SourceSpan span) {
        return bindReader(getTransaction().findPathFunction(path), path, createOptions(options), span);
    }

    RelationPlan bindCopySource(Query.CopySource source, List<Field> targetColumns) {
        FormatOptions options = createOptions(binder.evaluateOptions(source.options()));
        String path = binder.evaluatePath(source.path());
        String functionName =
                source.span().withErrorLocation(() -> getTransaction().findCopyFunction(path, options));
        return bindReader(functionName, path, options.withTargetColumns(targetColumns), source.span());
    }

    private RelationPlan bindReader(
            @Nullable String functionName, String path, FormatOptions options, SourceSpan span) {
        if (functionName == null) {
            throw span.createError("no connector reads the path \"" + path + "\"");
        }
        return createScan(getFunction(functionName, span), List.of(path), options, span);
    }

    private Transaction getTransaction() {
        return binder.getContext().transaction();
    }

    private TableFunction getFunction(String name, SourceSpan span) {
        if (getTransaction().findTableFunction(name) instanceof TableFunction function) {
            return function;
        }
        throw span.createUnsupportedError("the table function " + name
                + (name.equalsIgnoreCase("iceberg_scan")
                        ? ", without the dependency dev.sheaf:sheaf-connector-iceberg,"
                        : ""));
    }

    private static FormatOptions createOptions(Map<String, Object> values) {
        return new FormatOptions(values, FragmentParser::parseType);
    }

    private static RelationPlan createScan(
            TableFunction function, List<String> paths, FormatOptions options, SourceSpan span) {
        Table table = span.withErrorLocation(() -> function.open(paths, options));
        if (table == null) {
            throw span.createError("no connector reads the paths " + paths);
        }
        return RelationPlan.createScan(table);
    }

    /** @param versionOptions the option that an AT clause stands for */
    RelationPlan bindConnectorFunction(Query.TableFunctionCall call, Map<String, Object> versionOptions) {
        TableFunction function = getFunction(call.name(), call.span());
        List<Expression> arguments = call.arguments();
        if (arguments.isEmpty()) {
            return createScan(function, List.of(), createOptions(versionOptions), call.span());
        }
        Map<String, Object> options = new HashMap<>();
        for (Expression argument : arguments.subList(1, arguments.size())) {
            Expression.NamedArgument named = toNamedArgument(argument);
            if (named == null) {
                throw argument.span()
                        .createError("an option is written as name = value. Several paths go in one list: ['a', 'b']");
            }
            options.put(named.name().toLowerCase(Locale.ROOT), evaluateOption(named.value()));
        }
        for (Map.Entry<String, Object> option : versionOptions.entrySet()) {
            if (options.put(option.getKey(), option.getValue()) != null) {
                throw call.span().createError("AT cannot be combined with the option " + option.getKey());
            }
        }
        Expr.Literal paths = evaluateArgument(arguments.getFirst());
        Object pathsValue = binder.evaluateConstant(
                new Expression.Bound(paths, arguments.getFirst().span()),
                ArrayCasts.toListType(paths.type()) instanceof Type.ListType
                        ? new Type.ListType(Type.Primitive.VARCHAR)
                        : Type.Primitive.VARCHAR);
        List<String> patterns = (pathsValue instanceof List<?> list ? list : Collections.singletonList(pathsValue))
                .stream().map(String::valueOf).toList();
        return createScan(function, patterns, createOptions(options), call.span());
    }

    /** An option written as {@code name := value} or {@code name = value}; null for any other expression. */
    static Expression.@Nullable NamedArgument toNamedArgument(Expression argument) {
        return switch (argument) {
            case Expression.NamedArgument named -> named;
            case Expression.ComparisonExpression(
                    Comparison comparison,
                    Expression.Name name,
                    Expression value,
                    SourceSpan span)
            when comparison == Comparison.EQUAL -> new Expression.NamedArgument(name.column(), value, span);
            default -> null;
        };
    }

    /** The value of an option, in the form that {@link FormatOptions} takes. */
    Object evaluateOption(Expression expression) {
        Expr.Literal literal = evaluateArgument(expression);
        Type type = ArrayCasts.toListType(literal.type());
        Object value = literal.value();
        if (!(value instanceof List<?> elements)) {
            return ValueFormatter.format(type, value);
        }
        if (type instanceof Type.ListType(Type element)) {
            return elements.stream()
                    .map(item -> ValueFormatter.format(element, item))
                    .toList();
        }
        Map<String, String> entries = new LinkedHashMap<>();
        for (Field field : type instanceof Type.Struct struct ? struct.fields() : List.<Field>of()) {
            entries.put(field.name(), ValueFormatter.format(field.type(), elements.get(entries.size())));
        }
        return entries.isEmpty() ? ValueFormatter.format(type, value) : entries;
    }

    /**
     * A series with constant integer arguments is a {@link GenerateSeriesTable}. Any other series is an unnested list.
     */
    private RelationPlan bindSeries(Query.TableFunctionCall call, List<Expr> arguments, GeneratedColumns subqueries) {
        if (!Exprs.getSymbols(arguments).isEmpty()
                || !arguments.stream().allMatch(argument -> NumericTypes.isInteger(argument.type()))) {
            return unnestList(
                    call,
                    call.span().withErrorLocation(() -> ScalarFunctionRegistry.bindCall(call.name(), arguments)),
                    subqueries);
        }
        long[] values = call.arguments().stream()
                .map(argument -> binder.evaluateConstant(argument, Type.Primitive.BIGINT))
                .filter(Objects::nonNull)
                .mapToLong(Long.class::cast)
                .toArray();
        if (values.length != call.arguments().size()
                || values.length < 1
                || values.length > 3
                || (values.length == 3 && values[2] == 0)) {
            throw call.span()
                    .createError(call.name() + " takes ([start,] end [, step]), with no null and no step of 0");
        }
        return addOrdinality(
                RelationPlan.createScan(
                        call.span().withErrorLocation(() -> GenerateSeriesTable.of(call.name(), values))),
                call);
    }

    private RelationPlan bindJsonTable(
            Query.TableFunctionCall call, List<Expr> arguments, GeneratedColumns subqueries) {
        if (arguments.isEmpty() || arguments.size() > 2) {
            throw call.span().createError(call.name() + " takes (json[, path])");
        }
        Expr path = arguments.size() == 2
                ? arguments.get(1)
                : new Expr.Literal(Type.Primitive.VARCHAR, ByteString.fromUtf8("$"));
        List<LogicalPlan.Assignment<Expr>> lists = new ArrayList<>();
        for (JsonTableColumn column : JsonTableColumn.values()) {
            Expr list = call.span()
                    .withErrorLocation(() -> column.bindList(
                            arguments.getFirst(), path, call.name().equals("json_tree")));
            lists.add(new LogicalPlan.Assignment<>(
                    Symbol.create(
                            column.name().toLowerCase(Locale.ROOT),
                            list.type().children().getFirst()),
                    list));
        }
        return unnestLists(call, lists, subqueries);
    }

    private static RelationPlan unnestList(Query.TableFunctionCall call, Expr argument, GeneratedColumns subqueries) {
        Expr list = call.span().withErrorLocation(() -> UnnestBinder.asList(argument));
        Symbol element = Symbol.create(call.name(), list.type().children().getFirst());
        return unnestLists(call, List.of(new LogicalPlan.Assignment<>(element, list)), subqueries);
    }

    private static RelationPlan unnestLists(
            Query.TableFunctionCall call, List<LogicalPlan.Assignment<Expr>> lists, GeneratedColumns subqueries) {
        LogicalPlan input = subqueries.applyAll(LogicalPlan.Values.ONE_ROW);
        LogicalPlan plan = new LogicalPlan.Unnest(
                input, lists, call.withOrdinality() ? Symbol.create("ordinality", Type.Primitive.BIGINT) : null);
        return RelationPlan.of(
                input.output().isEmpty()
                        ? plan
                        : LogicalPlan.Project.of(
                                plan,
                                plan.output().stream()
                                        .filter(column -> !input.output().contains(column))
                                        .toList()));
    }
}
