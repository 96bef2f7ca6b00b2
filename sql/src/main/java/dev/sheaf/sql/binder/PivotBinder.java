package dev.sheaf.sql.binder;

import dev.sheaf.columnar.type.ByteString;
import dev.sheaf.columnar.type.NumericTypes;
import dev.sheaf.columnar.type.Type;
import dev.sheaf.columnar.type.ValueFormatter;
import dev.sheaf.expression.Comparison;
import dev.sheaf.expression.Expr;
import dev.sheaf.expression.Exprs;
import dev.sheaf.expression.Symbol;
import dev.sheaf.expression.registry.ScalarFunctionRegistry;
import dev.sheaf.operators.sort.SortKey;
import dev.sheaf.planner.plan.LogicalPlan;
import dev.sheaf.sql.ast.Expression;
import dev.sheaf.sql.ast.Query;
import dev.sheaf.sql.ast.SourceSpan;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.stream.Collectors;

/** Binds UNPIVOT, SUMMARIZE and samples, each as queries over its source. */
record PivotBinder(Binder binder, Scope scope, FromBinder.BoundFrom source, SourceSpan span) {

    private static final Set<Type> AVERAGED_TIME_TYPES = Set.of(
            Type.Primitive.DATE,
            Type.Primitive.TIMESTAMP,
            Type.Primitive.TIMESTAMP_S,
            Type.Primitive.TIMESTAMP_MS,
            Type.Primitive.TIMESTAMP_NS,
            Type.Primitive.TIMESTAMPTZ_NS,
            Type.Primitive.TIMESTAMPTZ);

    private Expression createCall(String name, Expression... arguments) {
        return new Expression.FunctionCall(name, List.of(arguments), span);
    }

    private Expression wrapBound(Expr value) {
        return new Expression.Bound(value, span);
    }

    private Expression castToVarchar(Expression value) {
        return new Expression.CastExpression(value, Type.Primitive.VARCHAR, false, span);
    }

    private Expression createStringLiteral(String value) {
        return wrapBound(new Expr.Literal(Type.Primitive.VARCHAR, ByteString.fromUtf8(value)));
    }

    private RelationPlan bindSelect(List<Query.SelectItem> items) {
        return SelectBinder.bindWithSource(
                binder, source, Query.QuerySpecification.of(items, null, null, List.of()), List.of(), scope);
    }

    /** In the column list of UNPIVOT, a literal is a column's name. */
    private static Expression toColumnReference(Expression entry) {
        return entry instanceof Expression.LiteralExpression(Expr.Literal(Type type, Object value), SourceSpan span)
                ? new Expression.Name(null, ValueFormatter.format(type, value), span)
                : entry;
    }

    /** Builds a list of names and a list of values for each row, and unnests them in parallel. */
    RelationPlan bindUnpivot(Query.Unpivot unpivot) {
        ExpressionBinder expressionBinder =
                ExpressionBinder.forScalarClause(binder, scope.createChild(source.entries()), "UNPIVOT", null);
        List<Expr> names = new ArrayList<>();
        List<List<Expr>> rows = new ArrayList<>();
        for (Query.SelectItem item : unpivot.columns()) {
            List<Expression> entries = item.value() instanceof Expression.FunctionCall tuple
                            && tuple.name().equals("row")
                    ? tuple.arguments()
                    : List.of(item.value());
            List<List<Expr>> tuples = item.value() instanceof Expression.Star
                            || item.value() instanceof Expression.ColumnTemplate
                    ? new ColumnExpander(binder, expressionBinder.scope())
                            .expand(item).stream()
                                    .map(column -> List.of(expressionBinder.bind(column.value())))
                                    .toList()
                    : List.of(expressionBinder.bind(
                            entries.stream().map(PivotBinder::toColumnReference).toList()));
            for (List<Expr> row : tuples) {
                if (row.stream().anyMatch(value -> Exprs.getSymbols(value).isEmpty())) {
                    throw item.value().span().createError("an entry of UNPIVOT must use a column");
                }
                if (row.size() != unpivot.values().size()) {
                    throw item.value()
                            .span()
                            .createError("this must have " + unpivot.values().size() + " columns, one for each value");
                }
                String name = Objects.requireNonNullElseGet(
                        item.alias(),
                        () -> Exprs.getSymbols(row).stream()
                                .flatMap(symbol -> source.entries().stream()
                                        .filter(entry -> entry.symbol().equals(symbol))
                                        .limit(1))
                                .map(Scope.ScopeColumn::name)
                                .collect(Collectors.joining("_")));
                binder.getCollations().requireNone(row, "in UNPIVOT");
                names.add(expressionBinder.bind(createStringLiteral(name)));
                rows.add(row);
            }
        }
        List<LogicalPlan.Assignment<Expr>> lists = new ArrayList<>(List.of(new LogicalPlan.Assignment<>(
                Symbol.create(unpivot.nameColumn(), Type.Primitive.VARCHAR),
                ScalarFunctionRegistry.bindCall("list_value", names))));
        for (String value : unpivot.values()) {
            Expr list = span.withErrorLocation(() -> ScalarFunctionRegistry.bindCall(
                    "list_value",
                    rows.stream().map(row -> row.get(lists.size() - 1)).toList()));
            lists.add(new LogicalPlan.Assignment<>(
                    Symbol.create(value, list.type().children().getFirst()), list));
        }
        List<Symbol> addedColumns = LogicalPlan.Assignment.getSymbols(lists);
        Set<Symbol> usedColumns = Exprs.getSymbols(LogicalPlan.Assignment.getValues(lists));
        List<Scope.ScopeColumn> entries = new ArrayList<>(source.entries().stream()
                .filter(entry -> !usedColumns.contains(entry.symbol()))
                .toList());
        addedColumns.forEach(symbol -> entries.add(new Scope.ScopeColumn("", symbol.name(), symbol, false)));
        Expr notNullFilter = Exprs.and(addedColumns.stream()
                .skip(unpivot.includeNulls() ? addedColumns.size() : 1)
                .map(Exprs::isNotNull)
                .toList());
        return new FromBinder.BoundFrom(
                        new LogicalPlan.Filter(new LogicalPlan.Unnest(source.plan(), lists, null), notNullFilter),
                        entries)
                .toVisibleRelation();
    }

    /** One aggregation computes each statistic as a list with one element per column. */
    RelationPlan bindSummarize() {
        binder.getContext().transaction().requireExactTypes();
        Map<String, List<Expression>> statistics = new LinkedHashMap<>();
        BiConsumer<String, Expression> addStatistic = (name, value) ->
                statistics.computeIfAbsent(name, _ -> new ArrayList<>()).add(value);
        Expression nullLiteral = wrapBound(new Expr.Literal(Type.Primitive.VARCHAR, null));
        for (Scope.ScopeColumn entry : source.entries()) {
            Type type = entry.symbol().type();
            Expression column = wrapBound(entry.symbol());
            addStatistic.accept("column_name", createStringLiteral(entry.name()));
            addStatistic.accept("column_type", createStringLiteral(type.toString()));
            addStatistic.accept("min", castToVarchar(createCall("min", column)));
            addStatistic.accept("max", castToVarchar(createCall("max", column)));
            addStatistic.accept("approx_unique", createCall("approx_count_distinct", column));
            addStatistic.accept(
                    "avg",
                    NumericTypes.isNumeric(type) || AVERAGED_TIME_TYPES.contains(type)
                            ? castToVarchar(createCall("avg", column))
                            : nullLiteral);
            addStatistic.accept(
                    "std", NumericTypes.isNumeric(type) ? castToVarchar(createCall("stddev", column)) : nullLiteral);
            for (int percent = 25; percent < 100; percent += 25) {
                Expression.FunctionCall estimate = new Expression.FunctionCall(
                        "approx_quantile",
                        List.of(column, wrapBound(new Expr.Literal(Type.Primitive.DOUBLE, percent / 100.0))),
                        span);
                Expression quantile = type.layout().isFloat()
                        ? new Expression.Aggregation(
                                estimate, false, List.of(), false, createCall("isfinite", column), null, span)
                        : estimate;
                addStatistic.accept(
                        "q" + percent,
                        NumericTypes.isNumeric(type) || type.layout().fitsLong()
                                ? castToVarchar(quantile)
                                : nullLiteral);
            }
            addStatistic.accept("count", createCall("count"));
            Expression isNull =
                    new Expression.CastExpression(createCall("isnull", column), Type.Primitive.INTEGER, false, span);
            Expression percentage = createCall(
                    "*", createCall("avg", isNull), wrapBound(new Expr.Literal(Type.Primitive.INTEGER, 100L)));
            addStatistic.accept(
                    "null_percentage", new Expression.CastExpression(percentage, new Type.Decimal(9, 2), false, span));
        }
        List<Query.SelectItem> items = new ArrayList<>();
        statistics.forEach((name, values) -> items.add(new Query.SelectItem(
                createCall("unnest", new Expression.FunctionCall("list_value", values, span)), name)));
        return bindSelect(items);
    }

    /**
     * Assigns each row a random number. The sample is the rows below the sampling fraction, or the requested number of
     * rows with the smallest numbers.
     */
    FromBinder.BoundFrom bindSample(Query.Sample sample) {
        Symbol randomValue = Symbol.create("random", Type.Primitive.DOUBLE);
        LogicalPlan plan = new LogicalPlan.Random(
                source.plan(),
                randomValue,
                Objects.requireNonNullElseGet(sample.seed(), () -> binder.getRandomSeed(span)));
        return new FromBinder.BoundFrom(
                sample.isPercentage()
                        ? new LogicalPlan.Filter(
                                plan,
                                new Expr.Compare(
                                        Comparison.LESS,
                                        randomValue,
                                        new Expr.Literal(randomValue.type(), sample.size() / 100)))
                        : new LogicalPlan.Limit(
                                new LogicalPlan.Sort(plan, List.of(new SortKey(randomValue, false, false))), 0, (long)
                                        sample.size()),
                source.entries());
    }
}
