package dev.sheaf.sql.binder;

import dev.sheaf.columnar.error.SheafException;
import dev.sheaf.columnar.type.Type;
import dev.sheaf.expression.Comparison;
import dev.sheaf.expression.Expr;
import dev.sheaf.expression.Exprs;
import dev.sheaf.expression.Symbol;
import dev.sheaf.expression.cast.TypeCoercion;
import dev.sheaf.expression.function.nested.StructConstructor;
import dev.sheaf.expression.function.nested.TryFunction;
import dev.sheaf.expression.function.string.NameSuggester;
import dev.sheaf.operators.join.JoinType;
import dev.sheaf.planner.plan.LogicalPlan;
import dev.sheaf.sql.ast.Expression;
import dev.sheaf.sql.ast.Query;
import dev.sheaf.sql.ast.SourceSpan;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Binds the expressions of one clause. A component is null if the clause does not allow that feature.
 *
 * @param clause the clause's name, for error messages
 * @param aliases the select list aliases, which are resolved after local columns and before the columns of enclosing
 *     queries
 * @param generatedColumns receives the subqueries and the calls of {@code unnest}
 */
record ExpressionBinder(
        Binder binder,
        Scope scope,
        String clause,
        @Nullable SelectAliases aliases,
        @Nullable GeneratedColumns generatedColumns,
        @Nullable AggregateBinder aggregateBinder,
        @Nullable WindowBinder windowBinder,
        boolean allowsUnnest) {
    static final String HAVING = "HAVING";

    static ExpressionBinder forScalarClause(
            Binder binder, Scope scope, String clause, @Nullable GeneratedColumns generatedColumns) {
        return new ExpressionBinder(binder, scope, clause, null, generatedColumns, null, null, false);
    }

    /** A binder with the same names in scope, for a clause that runs before grouping. */
    ExpressionBinder forInputClause(String name, GeneratedColumns columns) {
        return new ExpressionBinder(binder, scope, name, aliases, columns, null, null, false);
    }

    ExpressionBinder withoutUnnest(String name) {
        return new ExpressionBinder(
                binder, scope, name, aliases, generatedColumns, aggregateBinder, windowBinder, false);
    }

    ExpressionBinder withoutWindows(String name) {
        return new ExpressionBinder(binder, scope, name, aliases, generatedColumns, aggregateBinder, null, false);
    }

    /** Binds HAVING, where an alias hides a column of its name unless the column is a key. */
    ExpressionBinder forHaving(List<Expr> groupKeys) {
        Set<Expr> keys = Set.copyOf(groupKeys);
        Objects.requireNonNull(aggregateBinder)
                .setNonKeys(scope.entries().stream()
                        .map(Scope.ScopeColumn::symbol)
                        .filter(column -> !keys.contains(column))
                        .collect(Collectors.toSet()));
        return withoutWindows(HAVING);
    }

    /** Binds the body of a lambda, whose parameters hide columns of their names. */
    ExpressionBinder forLambda(List<Symbol> parameters) {
        binder.registerLambdaParameters(parameters);
        List<Scope.ScopeColumn> entries = new ArrayList<>();
        parameters.forEach(parameter -> entries.add(new Scope.ScopeColumn("", parameter.name(), parameter, false)));
        for (Scope.ScopeColumn entry : scope.entries()) {
            boolean hidden = entry.hidden()
                    || parameters.stream()
                            .anyMatch(parameter -> parameter.name().equalsIgnoreCase(entry.name()));
            entries.add(new Scope.ScopeColumn(entry.table(), entry.name(), entry.symbol(), hidden));
        }
        return new ExpressionBinder(
                binder,
                new Scope(entries, scope.outer(), scope.ctes(), scope.enclosingBinder()),
                "a lambda",
                aliases,
                null,
                aggregateBinder,
                windowBinder,
                false);
    }

    List<Expr> bind(List<Expression> expressions) {
        return expressions.stream().map(this::bind).toList();
    }

    /** A condition with COLUMNS must hold for each column. */
    Expr bindCondition(Expression expression) {
        if (expression instanceof Expression.ColumnTemplate template) {
            return Exprs.and(new ColumnExpander(binder, scope)
                    .expand(template, null).stream()
                            .map(item -> bindCondition(item.value()))
                            .toList());
        }
        Expr value = bind(expression);
        return expression.span().withErrorLocation(() -> TypeCoercion.cast(value, Type.Primitive.BOOLEAN));
    }

    Expr bind(Expression expression) {
        binder.countNode();
        SourceSpan span = expression.span();
        return switch (expression) {
            case Expression.LiteralExpression constant -> constant.value();
            case Expression.Name name -> new NameBinder(this).bind(name);
            case Expression.ColumnPosition position -> new NameBinder(this).bind(position);
            case Expression.QualifiedCall call -> new CatalogCallBinder(this).bind(call);
            case Expression.UserTypeCast cast ->
                bind(new Expression.CastExpression(
                        cast.input(), binder.resolveType(cast.type()), cast.lenient(), span));
            case Expression.ColumnTemplate template ->
                bind(new ColumnExpander(binder, scope).unpack(template.template()));
            case Expression.ColumnsExpression _ ->
                throw span.createError(
                        "COLUMNS is allowed only in a select list, WHERE, ORDER BY, DISTINCT ON and UNPIVOT");
            case Expression.Unpack _ ->
                throw span.createError(
                        "only COLUMNS can be unpacked, and only into the arguments of a function, a list or IN");
            case Expression.Collated collated -> getCollations().declare(bind(collated.value()), collated);
            case Expression.Parameter(int index, var _) -> {
                if (index >= binder.getContext().parameters().size()) {
                    throw span.createError("this parameter has no value. A view or a default cannot have one");
                }
                yield binder.getContext().parameters().get(index);
            }
            case Expression.Bound bound -> bound.value();
            case Expression.Lambda _ ->
                throw span.createError("a lambda is allowed only as the second argument of a list function");
            case Expression.NamedArgument named ->
                throw span.createUnsupportedError("the named argument \"" + named.name() + "\" in this call");
            case Expression.Star _ -> throw span.createError("* is allowed only as an item of a select list");
            case Expression.FunctionCall call -> bindCall(call);
            case Expression.Aggregation aggregation ->
                Objects.requireNonNullElseGet(
                        new CatalogCallBinder(this).bind(aggregation), () -> bindAggregation(aggregation));
            case Expression.ComparisonExpression compare ->
                bindComparison(compare.comparison(), bind(compare.left()), bind(compare.right()), span);
            case Expression.CastExpression cast -> {
                Expr input = bind(cast.input());
                // An explicitly cast literal must not be coerced to the type of its context.
                yield input instanceof Expr.Literal && input.type().equals(cast.type())
                        ? new Expr.Coalesce(List.of(input))
                        : span.withErrorLocation(() -> TypeCoercion.cast(input, cast.type(), cast.lenient()));
            }
            case Expression.CaseExpression caseExpression -> bindCase(caseExpression);
            case Expression.Subquery subquery ->
                addScalarSubquery(bindSingleColumnSubquery(subquery.query(), span), span);
            case Expression.ArraySubquery array ->
                addScalarSubquery(collectList(bindSingleColumnSubquery(array.query(), span), span), span);
            case Expression.Exists exists ->
                addMarkSubquery(JoinType.MARK, bindSubquery(exists.query()).plan(), Expr.TRUE, span);
            case Expression.Any any -> {
                Expr value = bind(any.value());
                RelationPlan relation = StructConstructor.getRowArguments(value).size() > 1
                        ? bindSubquery(any.query())
                        : bindSingleColumnSubquery(any.query(), span);
                Expr item = relation.columns().size() == 1
                                && (StructConstructor.getRowArguments(value).size() != 1
                                        || relation.columns().getFirst().type() instanceof Type.Struct)
                        ? relation.columns().getFirst()
                        : getCollations().bindCall("row", List.copyOf(relation.columns()), getFunctionResolver());
                List<Expr> keys = getCollations().toKeys(List.of(value, item));
                yield addMarkSubquery(
                        JoinType.NULL_AWARE_MARK,
                        relation.plan(),
                        span.withErrorLocation(() -> RowComparisonRewriter.rewriteComparison(
                                any.comparison(), Comparison.EQUAL, keys.getFirst(), keys.getLast())),
                        span);
            }
        };
    }

    private Expr bindComparison(Comparison comparison, Expr left, Expr right, SourceSpan span) {
        List<Expr> keys = getCollations().toKeys(List.of(left, right));
        return compareKeys(comparison, keys.getFirst(), keys.getLast(), span);
    }

    private static Expr compareKeys(Comparison comparison, Expr left, Expr right, SourceSpan span) {
        return span.withErrorLocation(
                () -> RowComparisonRewriter.rewriteComparison(comparison, Comparison.NOT_DISTINCT, left, right));
    }

    private Expr bindCall(Expression.FunctionCall call) {
        String name = call.name();
        if (new CatalogCallBinder(this).bind(call) instanceof Expr value) {
            return value;
        }
        if (call.arguments().isEmpty() && (name.equals("row") || name.equals("struct_pack"))) {
            throw call.span().createUnsupportedError("a struct without fields");
        }
        if (getFunctionResolver().isAggregate(name) || AggregateBinder.isGroupingFunction(name)) {
            return bindAggregation(new Expression.Aggregation(call, false, List.of(), false, null, null, call.span()));
        }
        return switch (name) {
            case "and" ->
                new Expr.And(call.arguments().stream().map(this::bindCondition).toList());
            case "or" ->
                new Expr.Or(call.arguments().stream().map(this::bindCondition).toList());
            case "not" -> new Expr.Not(bindCondition(call.arguments().getFirst()));
            case "isnull" -> new Expr.IsNull(bind(call.arguments().getFirst()));
            case "between" -> {
                List<Expr> arguments = getCollations().toKeys(bind(call.arguments()));
                // A string literal takes one type for both comparisons.
                List<Expr> operands =
                        arguments.getFirst() instanceof Expr.Literal && TypeCoercion.findCommonType(arguments) != null
                                ? TypeCoercion.unify(arguments)
                                : arguments;
                yield new Expr.And(List.of(
                        compareKeys(Comparison.GREATER_OR_EQUAL, operands.get(0), operands.get(1), call.span()),
                        compareKeys(Comparison.LESS_OR_EQUAL, operands.get(0), operands.get(2), call.span())));
            }
            case "in" -> {
                List<Expr> operands = getCollations().toKeys(bind(call.arguments()));
                yield call.span().withErrorLocation(() -> bindInList(operands));
            }
            case "try" -> {
                if (call.arguments().size() != 1) {
                    throw call.span().createError("TRY takes one expression");
                }
                yield TryFunction.createCall(
                        new ExpressionBinder(binder, scope, "TRY", aliases, null, null, null, false)
                                .bind(call.arguments().getFirst()));
            }
            case "unnest" -> {
                if (!allowsUnnest || call.arguments().size() != 1) {
                    throw call.span()
                            .createError(
                                    allowsUnnest
                                            ? "inside an expression, unnest takes only a list"
                                            : "unnest is not allowed in " + clause);
                }
                Expr list = bind(call.arguments().getFirst());
                UnnestBinder unnestBinder =
                        requireGeneratedColumns("unnest", call.span()).getUnnests();
                yield call.span().withErrorLocation(() -> unnestBinder.bind(list, 0));
            }
            default -> {
                if (name.equals("struct_extract")
                        && new NameBinder(this).bindQualifiedColumn(call) instanceof Expr column) {
                    yield column;
                }
                if (new SpecialFormBinder(this).bind(call) instanceof Expr special) {
                    yield special;
                }
                if (!getFunctionResolver().isScalar(name)) {
                    throw createUnknownFunctionError(call);
                }
                List<Expr> arguments = bind(call.arguments());
                yield call.span()
                        .withErrorLocation(() -> getCollations().bindCall(name, arguments, getFunctionResolver()));
            }
        };
    }

    Collations getCollations() {
        return binder.getCollations();
    }

    FunctionResolver getFunctionResolver() {
        return binder.getContext().functions();
    }

    SheafException createUnknownFunctionError(Expression.FunctionCall call) {
        if (WindowBinder.findFunction(call.name()) != null) {
            return call.span().createError(call.name() + " needs an OVER clause");
        }
        if (!getFunctionResolver().isScalar(call.name()) && UnsupportedFunctions.contains(call.name())) {
            return call.span().createUnsupportedError("the function " + call.name());
        }
        List<String> knownNames = getFunctionResolver().getFunctionNames();
        return call.span()
                .createError(
                        getFunctionResolver().isScalar(call.name())
                                ? call.name() + " is not an aggregate or window function"
                                : "no function \"" + call.name() + "\""
                                        + NameSuggester.formatSuggestion(call.name(), knownNames));
    }

    /** Binds IN as a disjunction of equalities. The optimizer merges those with constants into one IN list. */
    private static Expr bindInList(List<Expr> arguments) {
        List<Expr> operands =
                StructConstructor.getRowArguments(arguments.getFirst()).isEmpty()
                        ? TypeCoercion.unifyForComparison(arguments, true)
                        : arguments;
        return Exprs.or(operands.stream()
                .skip(1)
                .<Expr>map(item -> RowComparisonRewriter.rewriteComparison(
                        Comparison.EQUAL, Comparison.NOT_DISTINCT, operands.getFirst(), item))
                .toList());
    }

    Expr bindAggregation(Expression.Aggregation call) {
        if (call.window() != null && windowBinder != null) {
            return windowBinder.bind(call, call.window(), withoutWindows("a window function"));
        }
        if (call.window() == null
                && scope.enclosingBinder() instanceof ExpressionBinder outer
                && belongsToOuterQuery(call)) {
            return outer.bindAggregation(call);
        }
        if (call.window() != null || aggregateBinder == null) {
            throw call.span()
                    .createError((call.window() != null ? "a window function" : "an aggregate") + " is not allowed in "
                            + clause);
        }
        return aggregateBinder.bind(call, this);
    }

    /** An aggregate that references columns, but none of its own query, belongs to the enclosing query. */
    private boolean belongsToOuterQuery(Expression.Aggregation call) {
        return binder.isOuterAggregate(call.call(), () -> {
            List<Expression> operands = new ArrayList<>(call.call().arguments());
            call.order().forEach(key -> operands.add(key.key()));
            if (call.filter() != null) {
                operands.add(call.filter());
            }
            GeneratedColumns inner = new GeneratedColumns();
            List<Expr> values = forInputClause("an aggregate", inner).bind(operands);
            Set<Symbol> dependencies = inner.findDependencies(values);
            return !Exprs.getSymbols(values).stream().allMatch(inner::defines)
                    && scope.entries().stream().noneMatch(entry -> dependencies.contains(entry.symbol()));
        });
    }

    private Expr bindCase(Expression.CaseExpression caseExpression) {
        Expr operand = caseExpression.operand() == null ? null : bind(caseExpression.operand());
        List<Expr> boundResults = new ArrayList<>(bind(caseExpression.results()));
        boundResults.add(
                caseExpression.elseResult() == null
                        ? new Expr.Literal(Type.Primitive.NULL, null)
                        : bind(caseExpression.elseResult()));
        List<Expr> results = caseExpression.span().withErrorLocation(() -> TypeCoercion.unify(boundResults));
        List<Expr.When> branches = new ArrayList<>();
        for (Expression test : caseExpression.conditions()) {
            Expr condition = operand == null
                    ? bindCondition(test)
                    : bindComparison(Comparison.EQUAL, operand, bind(test), test.span());
            branches.add(new Expr.When(condition, results.get(branches.size())));
        }
        return new Expr.Case(branches, results.getLast());
    }

    private RelationPlan bindSubquery(Query query) {
        return binder.bind(query, scope.withEnclosingBinder(this));
    }

    private RelationPlan bindSingleColumnSubquery(Query query, SourceSpan span) {
        RelationPlan relation = bindSubquery(query);
        if (relation.columns().size() != 1) {
            throw span.createError("this subquery must have one column, and has "
                    + relation.columns().size());
        }
        return relation;
    }

    private Symbol addMarkSubquery(JoinType joinType, LogicalPlan subqueryPlan, Expr condition, SourceSpan span) {
        Symbol mark = Symbol.create("found", Type.Primitive.BOOLEAN);
        requireGeneratedColumns("a subquery", span)
                .addSubquery(new PendingSubquery(joinType, subqueryPlan, condition, mark, span));
        return mark;
    }

    private Symbol addScalarSubquery(RelationPlan relation, SourceSpan span) {
        Symbol column = relation.columns().getFirst();
        Symbol value = Symbol.create(relation.names().getFirst(), column.type());
        getCollations().propagate(List.of(column), value);
        LogicalPlan plan =
                new LogicalPlan.Project(relation.plan(), List.of(new LogicalPlan.Assignment<>(value, column)));
        requireGeneratedColumns("a subquery", span)
                .addSubquery(new PendingSubquery(JoinType.SINGLE, plan, Expr.TRUE, null, span));
        return value;
    }

    /** One row with the list of the values of {@code relation}, which is empty if there are none. */
    private RelationPlan collectList(RelationPlan relation, SourceSpan span) {
        Expression list = new Expression.FunctionCall(
                "list", List.of(new Expression.Bound(relation.columns().getFirst(), span)), span);
        Expression empty = new Expression.FunctionCall("list_value", List.of(), span);
        Query.SelectItem item =
                new Query.SelectItem(new Expression.FunctionCall("coalesce", List.of(list, empty), span), null);
        return SelectBinder.bindWithSource(
                binder,
                FromBinder.BoundFrom.of(relation, ""),
                Query.QuerySpecification.of(List.of(item), null, null, List.of()),
                List.of(),
                Scope.EMPTY);
    }

    /** Throws an error that names {@code feature} if this clause cannot generate columns. */
    GeneratedColumns requireGeneratedColumns(String feature, SourceSpan span) {
        if (generatedColumns == null) {
            throw span.createUnsupportedError(feature + " in " + clause);
        }
        return generatedColumns;
    }
}
