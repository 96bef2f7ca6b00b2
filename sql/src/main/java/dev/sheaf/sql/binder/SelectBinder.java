package dev.sheaf.sql.binder;

import dev.sheaf.columnar.type.NumericTypes;
import dev.sheaf.columnar.type.Type;
import dev.sheaf.expression.Comparison;
import dev.sheaf.expression.Expr;
import dev.sheaf.expression.Exprs;
import dev.sheaf.expression.Symbol;
import dev.sheaf.operators.sort.SortKey;
import dev.sheaf.planner.plan.LogicalPlan;
import dev.sheaf.planner.plan.ProjectionBuilder;
import dev.sheaf.sql.ast.Expression;
import dev.sheaf.sql.ast.Query;
import dev.sheaf.sql.ast.SourceSpan;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Binds one SELECT, whose clauses run in the order FROM, WHERE, GROUP BY, HAVING, windows, QUALIFY, DISTINCT, ORDER BY. */
final class SelectBinder {
    private final Binder binder;
    private final Query.QuerySpecification select;
    private final Scope scope;
    private final List<Expression> itemExpressions = new ArrayList<>();
    private final List<String> names = new ArrayList<>();
    private final List<Expr> values = new ArrayList<>();
    private final Collations collations;

    private final GeneratedColumns generatedColumns = new GeneratedColumns();
    private final AggregateBinder aggregateBinder;
    private final WindowBinder windowBinder;
    private final SelectAliases aliases;
    private final ExpressionBinder outputBinder;
    private LogicalPlan plan;

    SelectBinder(Binder binder, Query.QuerySpecification select, Scope outer) {
        this(
                binder,
                select,
                select.from() == null
                        ? new FromBinder.BoundFrom(LogicalPlan.Values.ONE_ROW, List.of())
                        : bindFrom(select.from(), select.where(), binder, outer),
                outer);
    }

    private static FromBinder.BoundFrom bindFrom(
            Query.From from, @Nullable Expression where, Binder binder, Scope outer) {
        if (from instanceof Query.JoinRelation join) {
            UrlPrefetcher.prefetch(join, outer, binder);
        }
        return new FromBinder(binder).bind(addPartitionHints(from, where, binder), outer);
    }

    private static Query.From addPartitionHints(Query.From from, @Nullable Expression where, Binder binder) {
        Query.From source = from instanceof Query.AliasedRelation aliased ? aliased.source() : from;
        boolean hasOptions = (source instanceof Query.TableWithVirtualColumns table ? table.source() : source)
                        instanceof Query.TableFunctionCall call
                && call.arguments().size() > 1;
        return hasOptions && where != null ? PartitionHints.addTo(from, where, binder) : from;
    }

    private SelectBinder(Binder binder, Query.QuerySpecification select, FromBinder.BoundFrom from, Scope outer) {
        this.binder = binder;
        this.select = select;
        collations = binder.getCollations();
        plan = from.plan();
        scope = outer.createChild(from.entries());
        aggregateBinder = new AggregateBinder(plan, generatedColumns);
        windowBinder = new WindowBinder(select.windows());
        aliases = new SelectAliases(generatedColumns, aggregateBinder, windowBinder);
        outputBinder = new ExpressionBinder(
                binder, scope, "this clause", aliases, generatedColumns, aggregateBinder, windowBinder, true);
    }

    /** Sorts the rows of a set operation or VALUES, as {@code SELECT * FROM rows ORDER BY} would. */
    static RelationPlan bindOrderBy(Binder binder, RelationPlan relation, List<Query.OrderItem> order, Scope scope) {
        return bindWithSource(
                        binder,
                        FromBinder.BoundFrom.of(relation, ""),
                        Query.QuerySpecification.createSelectStar(
                                null, order.getFirst().key().span()),
                        order,
                        scope)
                .withColumnNames(relation.names());
    }

    /** Binds a SELECT whose FROM clause has been bound already. */
    static RelationPlan bindWithSource(
            Binder binder,
            FromBinder.BoundFrom from,
            Query.QuerySpecification select,
            List<Query.OrderItem> order,
            Scope scope) {
        return new SelectBinder(binder, select, from, scope).bind(order);
    }

    RelationPlan bind(List<Query.OrderItem> order) {
        select.items().forEach(this::addItem);
        if (values.isEmpty()) {
            throw select.items().getFirst().value().span().createError("* expands to no columns");
        }
        if (select.where() != null) {
            GeneratedColumns whereColumns = new GeneratedColumns();
            Expr where = outputBinder.forInputClause("WHERE", whereColumns).bindCondition(select.where());
            correlateRandomValues(whereColumns, List.of(where));
            plan = new LogicalPlan.Filter(whereColumns.applyAll(plan), where);
        }
        Map<Expression, Expr> explicitKeys = bindGroupKeys();
        List<Expr> groupKeys = select.groupByAll() ? findGroupByAllKeys() : List.copyOf(explicitKeys.values());
        Expr having = select.having() == null
                ? Expr.TRUE
                : outputBinder.forHaving(groupKeys).bindCondition(select.having());
        Expr qualify = select.qualify() == null
                ? Expr.TRUE
                : outputBinder.withoutUnnest("QUALIFY").bindCondition(select.qualify());
        List<Expr> distinctOn = select.distinct()
                        && select.distinctOn().isEmpty()
                        && values.stream().anyMatch(this::hasCollation)
                ? values.stream().map(collations::toKey).toList()
                : select.distinctOn().stream()
                        .flatMap(key -> bindOutputKeys(key, "DISTINCT ON").stream())
                        .map(collations::toKey)
                        .toList();
        List<List<Expr>> sortValues =
                order.stream().map(key -> bindSortKey(key.key())).toList();

        plan = aggregateBinder.createPlan(plan, groupKeys, createGroupingSets(groupKeys, explicitKeys));
        correlateRandomValues(
                generatedColumns,
                Stream.concat(sortValues.stream(), Stream.of(values))
                        .flatMap(List::stream)
                        .toList());
        applyFilter(having);
        applySubqueries(windowBinder.getInputs());
        plan = windowBinder.createPlan(plan, aggregateBinder::rewrite);
        applyFilter(qualify);
        applyGeneratedColumns(Stream.concat(Stream.of(values, distinctOn), sortValues.stream())
                .flatMap(List::stream)
                .toList());

        ProjectionBuilder projections = new ProjectionBuilder(plan.output());
        List<Symbol> columns = IntStream.range(0, values.size())
                .mapToObj(i -> projections.addColumn(aggregateBinder.rewrite(values.get(i)), names.get(i)))
                .toList();
        propagateCollations(columns);
        List<SortKey> keys = new ArrayList<>();
        for (int k = 0; k < order.size(); k++) {
            for (Expr value : sortValues.get(k)) {
                keys.add(new SortKey(
                        projections.addColumn(aggregateBinder.rewrite(collations.toKey(value)), "key"),
                        order.get(k).descending(),
                        order.get(k).nullsFirst()));
            }
        }
        List<Symbol> distinctKeys = distinctOn.stream()
                .map(key -> projections.addColumn(aggregateBinder.rewrite(key), "key"))
                .toList();
        LogicalPlan result = select.distinct()
                ? planDistinct(projections.build(plan), columns, distinctKeys.isEmpty() ? columns : distinctKeys, keys)
                : projections.build(plan);
        return new RelationPlan(
                LogicalPlan.Project.of(
                        keys.isEmpty() ? result : new LogicalPlan.Sort(result, keys),
                        columns.stream().distinct().toList()),
                names,
                columns);
    }

    /** In a clause that uses an enclosing query's columns, {@code random()} has new values for each of that query's rows. */
    private void correlateRandomValues(GeneratedColumns columns, List<Expr> expressions) {
        if (columns.getSubqueries().stream().anyMatch(PendingSubquery::isRandomValue)) {
            Set<Symbol> outerColumns = columns.findDependencies(expressions);
            outerColumns.removeIf(symbol -> !scope.isOuterColumn(symbol));
            plan = PendingSubquery.addCorrelation(plan, outerColumns);
        }
    }

    private void applySubqueries(List<? extends Expr> expressions) {
        if (generatedColumns.getSubqueryCount() > 0) {
            plan = generatedColumns.applySubqueries(
                    plan, expressions.stream().map(aggregateBinder::rewrite).toList(), aggregateBinder::rewrite);
        }
    }

    private void applyFilter(Expr predicate) {
        applySubqueries(List.of(predicate));
        plan = new LogicalPlan.Filter(plan, aggregateBinder.rewrite(predicate));
    }

    /** A subquery runs before {@code unnest} multiplies the rows, unless it uses an element or has a random value for each row. */
    private void applyGeneratedColumns(List<Expr> expressions) {
        UnnestBinder unnestBinder = generatedColumns.getUnnests();
        if (!unnestBinder.isEmpty()) {
            applySubqueries(Exprs.getSymbols(
                            expressions.stream().map(aggregateBinder::rewrite).toList())
                    .stream()
                    .filter(symbol -> generatedColumns.defines(symbol)
                            && generatedColumns.findDependencies(List.of(symbol)).stream()
                                    .noneMatch(input ->
                                            unnestBinder.isElement(input) || generatedColumns.isVolatile(input)))
                    .toList());
            plan = generatedColumns.applyUnnests(
                    plan, aggregateBinder::rewrite, element -> !aggregateBinder.isComputedForKey(element));
        }
        applySubqueries(expressions);
    }

    /** Keeps one row for each value of {@code keys}: the first by {@code order}, if other columns are required too. */
    private static LogicalPlan planDistinct(
            LogicalPlan input, List<Symbol> columns, List<Symbol> keys, List<SortKey> order) {
        if (keys.containsAll(columns) && order.stream().allMatch(key -> keys.contains(key.symbol()))) {
            return new LogicalPlan.Aggregate(input, keys.stream().distinct().toList(), List.of());
        }
        LogicalPlan numbered = LogicalPlan.Window.ofRowNumber(
                input,
                keys,
                order.stream().filter(key -> !keys.contains(key.symbol())).toList());
        return new LogicalPlan.Filter(
                numbered,
                new Expr.Compare(
                        Comparison.EQUAL, numbered.output().getLast(), new Expr.Literal(Type.Primitive.BIGINT, 1L)));
    }

    private void addItem(Query.SelectItem item) {
        if (item.value() instanceof Expression.ColumnTemplate template) {
            new ColumnExpander(binder, scope).expand(template, item.alias()).forEach(this::addItem);
            return;
        }
        if (item.value() instanceof Expression.FunctionCall call
                && call.name().equals("unnest")
                && !call.arguments().isEmpty()) {
            new UnnestItemExpander(binder, outputBinder, generatedColumns, this::addOutputColumn).expand(item, call);
            return;
        }
        if (item.value() instanceof Expression.Star star) {
            for (Query.SelectItem column : StarExpansion.expand(star, scope)) {
                if (column.value() instanceof Expression.Bound(Expr value, SourceSpan span)) {
                    Exprs.getSymbols(value).forEach(symbol -> aggregateBinder.recordReference(symbol, span));
                    addOutputColumn(
                            new Query.SelectItem(star, null),
                            item.alias() != null ? item.alias() : Objects.requireNonNull(column.alias()),
                            value);
                } else {
                    addItem(column);
                }
            }
            return;
        }

        Expr value = outputBinder.bind(item.value());
        addOutputColumn(item, item.alias() != null ? item.alias() : deriveColumnName(item.value(), value), value);
    }

    /** A column reference keeps the letter case of the column's definition. */
    private String deriveColumnName(Expression expression, Expr value) {
        for (Scope.ScopeColumn entry :
                expression instanceof Expression.Name ? scope.entries() : List.<Scope.ScopeColumn>of()) {
            if (entry.symbol().equals(value) && entry.name().equalsIgnoreCase(ColumnNameDeriver.of(expression))) {
                return entry.name();
            }
        }
        return ColumnNameDeriver.of(expression);
    }

    private void addOutputColumn(Query.SelectItem item, String name, Expr bound) {
        // A literal is never replaced by a key, but an item that some grouping set leaves out must be null there.
        Expr value =
                bound instanceof Expr.Literal && isGroupingSetKey(item) ? new Expr.Coalesce(List.of(bound)) : bound;
        itemExpressions.add(item.value());
        names.add(name);
        values.add(value);
        if (item.alias() != null) {
            aliases.put(item.alias(), value);
        }
    }

    /** Whether one of several grouping sets refers to {@code item}, which is about to be added. */
    private boolean isGroupingSetKey(Query.SelectItem item) {
        return select.groupingSets().size() > 1
                && select.groupingSets().stream().flatMap(List::stream).anyMatch(key -> switch (key) {
                    case Expression.LiteralExpression(Expr.Literal(Type type, Long number), var _)
                    when NumericTypes.isInteger(type) -> number == values.size() + 1;
                    case Expression.Name name ->
                        name.column().equalsIgnoreCase(item.alias()) && scope.findLocal(name) == null;
                    default -> hasSameText(key, item.value());
                });
    }

    private static boolean hasSameText(Expression first, Expression second) {
        return first.span().getText().equals(second.span().getText());
    }

    /** Returns the index of the select item that an integer literal references, or -1 for any other {@code key}. */
    private int resolveOrdinal(Expression key) {
        if (!(key instanceof Expression.LiteralExpression(Expr.Literal(Type type, Long number), SourceSpan span))
                || !NumericTypes.isInteger(type)) {
            return -1;
        }
        if (number < 1 || number > values.size()) {
            throw span.createError("there is no column " + number + ": the select list has " + values.size());
        }
        return (int) (number - 1);
    }

    /** Rejects a literal other than an integer, or a parameter, which would be equal in all rows although it may look like a name. */
    static void rejectConstantKey(Expression key, String clause) {
        if (key instanceof Expression.Parameter
                || (key instanceof Expression.LiteralExpression(Expr.Literal(Type type, Object value), var _)
                        && !(NumericTypes.isInteger(type) && value instanceof Long))) {
            throw key.span()
                    .createError("a constant in " + clause + " has no effect. Write a column's name or position");
        }
    }

    /** A star without EXCLUDE or REPLACE means ORDER BY ALL. */
    private List<Expr> bindSortKey(Expression key) {
        if (!(key instanceof Expression.Star star)) {
            return bindOutputKeys(key, "ORDER BY");
        }
        return star.excluded().isEmpty() && star.replaced().isEmpty()
                ? values
                : StarExpansion.expand(star, scope).stream()
                        .map(column -> outputBinder.bind(column.value()))
                        .toList();
    }

    private List<Expr> bindOutputKeys(Expression key, String clause) {
        return key instanceof Expression.ColumnTemplate template
                ? new ColumnExpander(binder, scope)
                        .expand(template, null).stream()
                                .map(column -> bindOutputKey(column.value(), clause))
                                .toList()
                : List.of(bindOutputKey(key, clause));
    }

    private boolean hasCollation(Expr value) {
        return collations.findCollation(List.of(value)) != null;
    }

    private void propagateCollations(List<Symbol> columns) {
        for (int c = 0; c < columns.size(); c++) {
            if (hasCollation(values.get(c))) {
                if (Collections.frequency(columns, columns.get(c)) == 1) {
                    collations.propagate(values.subList(c, c + 1), columns.get(c));
                } else if (!binder.isInOutermostQuery()) {
                    collations.requireNone(values.subList(c, c + 1), "that a subquery selects twice");
                }
            }
        }
    }

    /** The grouping key for {@code text}, which has {@code collation} unless that is null. */
    private Expr createGroupKey(Expr text, Expression.@Nullable Collated collation) {
        if (collation == null) {
            return text;
        }
        if (select.groupingSets().size() > 1) {
            throw collation.span().createUnsupportedError("COLLATE in grouping sets");
        }
        aggregateBinder.addRepresentative(text);
        return collations.createKey(text, collation);
    }

    private Expr createGroupKey(Expr value) {
        return createGroupKey(value, collations.findCollation(List.of(value)));
    }

    /** A key of ORDER BY or DISTINCT ON. A name is the last item with that alias, else an output column, else an input column. */
    private Expr bindOutputKey(Expression key, String clause) {
        if (key instanceof Expression.Collated collated) {
            return collations.declare(bindOutputKey(collated.value(), clause), collated);
        }
        if (key instanceof Expression.ColumnPosition(int position, SourceSpan span)) {
            return bindOutputKey(
                    new Expression.LiteralExpression(new Expr.Literal(Type.Primitive.INTEGER, (long) position), span),
                    clause);
        }
        rejectConstantKey(key, clause);
        int index = resolveOrdinal(key);
        if (index >= 0) {
            return values.get(index);
        }
        if (key instanceof Expression.Name name && name.table() == null) {
            if (aliases.find(name.column()) instanceof Expr aliased) {
                return aliased;
            }
            List<Expr> matches = IntStream.range(0, names.size())
                    .filter(i -> names.get(i).equalsIgnoreCase(name.column()))
                    .mapToObj(values::get)
                    .distinct()
                    .toList();
            if (matches.size() == 1) {
                return matches.getFirst();
            }
        }
        return outputBinder.bind(key);
    }

    /** The value of each key of GROUP BY, in the order in which they are written. A key that several sets share is bound once. */
    private Map<Expression, Expr> bindGroupKeys() {
        Map<Expression, Expr> keys = new LinkedHashMap<>();
        select.groupingSets().stream()
                .flatMap(List::stream)
                .distinct()
                .sorted(Comparator.comparingInt(key -> key.span().start()))
                .forEach(key -> keys.put(key, bindGroupKey(key)));
        return keys;
    }

    private Expr bindGroupKey(Expression key) {
        return key instanceof Expression.Collated collated
                ? createGroupKey(bindGroupValue(collated.value()), collated)
                : createGroupKey(bindGroupValue(key));
    }

    private Expr bindGroupValue(Expression key) {
        int index = resolveOrdinal(key);
        Expr value = index >= 0
                ? values.get(index)
                : findItemWithSameText(key) instanceof Expr item ? item : outputBinder.bind(key);
        if (!isUngrouped(generatedColumns.findDependencies(List.of(value)))) {
            throw key.span().createError("an aggregate or window function is not allowed in GROUP BY");
        }
        return value;
    }

    /** An item that would not be equal to {@code key} if that were bound again: a constant key, or one with a subquery. */
    private @Nullable Expr findItemWithSameText(Expression key) {
        for (int i = 0; i < values.size(); i++) {
            Expr value = values.get(i);
            if (!(key instanceof Expression.Bound)
                    && !(itemExpressions.get(i) instanceof Expression.Star)
                    && hasSameText(key, itemExpressions.get(i))
                    && (value instanceof Expr.Coalesce
                            || Exprs.getSymbols(value).stream().anyMatch(generatedColumns::isSubquery))) {
                return value;
            }
        }
        return null;
    }

    private boolean isUngrouped(Set<Symbol> dependencies) {
        return dependencies.stream()
                .noneMatch(symbol -> aggregateBinder.isAggregate(symbol) || windowBinder.isCall(symbol));
    }

    /** The items that use an input column, and no aggregate or window function. */
    private List<Expr> findGroupByAllKeys() {
        List<Expr> keys = new ArrayList<>();
        for (int i = 0; i < values.size(); i++) {
            Set<Symbol> dependencies = generatedColumns.findDependencies(List.of(values.get(i)));
            if (dependencies.stream().anyMatch(generatedColumns.getUnnests()::isElement)) {
                throw itemExpressions
                        .get(i)
                        .span()
                        .createError("unnest is not allowed with GROUP BY ALL. List the keys");
            }
            if (isUngrouped(dependencies) && dependencies.stream().anyMatch(aggregateBinder::isInputColumn)) {
                keys.add(createGroupKey(values.get(i)));
            }
        }
        return keys;
    }

    /** None if the rows are not grouped. */
    private List<List<Expr>> createGroupingSets(List<Expr> groupKeys, Map<Expression, Expr> explicitKeys) {
        if (select.groupingSets().isEmpty()) {
            return !groupKeys.isEmpty() || aggregateBinder.hasCalls() || select.having() != null
                    ? List.of(groupKeys)
                    : List.of();
        }
        return select.groupingSets().stream()
                .map(set -> set.stream()
                        .map(key -> Objects.requireNonNull(explicitKeys.get(key)))
                        .toList())
                .toList();
    }
}
