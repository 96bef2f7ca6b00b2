package dev.sheaf.sql.binder;

import dev.sheaf.columnar.error.SheafException;
import dev.sheaf.columnar.memory.QueryScope;
import dev.sheaf.columnar.memory.StackGuard;
import dev.sheaf.columnar.type.Type;
import dev.sheaf.connector.VersionSelector;
import dev.sheaf.expression.Expr;
import dev.sheaf.expression.Exprs;
import dev.sheaf.expression.Symbol;
import dev.sheaf.expression.cast.TypeCoercion;
import dev.sheaf.expression.eval.ConstantFolder;
import dev.sheaf.expression.registry.ScalarFunctionRegistry;
import dev.sheaf.planner.plan.LogicalPlan;
import dev.sheaf.planner.plan.Plans;
import dev.sheaf.sql.ast.Expression;
import dev.sheaf.sql.ast.Query;
import dev.sheaf.sql.ast.SourceSpan;
import dev.sheaf.sql.ast.TypeReference;
import dev.sheaf.sql.parser.FragmentParser;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Binds queries: their common table expressions, set operations, VALUES, order and limits. */
public final class Binder {
    private static final int MAX_DEPTH = 150;
    private static final int MAX_NODE_COUNT = 1_000_000;

    private final BindContext context;
    private final IdentityHashMap<SourceSpan, Long> seeds = new IdentityHashMap<>();
    private final Set<Symbol> lambdaParameters = new HashSet<>();
    private final IdentityHashMap<Expression.FunctionCall, Boolean> outerAggregates = new IdentityHashMap<>();
    private final Collations collations = new Collations();
    private final SharedDefinitions sharedDefinitions = new SharedDefinitions(collations);

    /** For each column of a table that FROM names with qualifiers, that name. */
    private final Map<Symbol, Query.TableName> qualifiedTables = new HashMap<>();

    /** Distinguishes the random values of the references to a view. */
    private long viewSeed;

    /** The statement's resolver, or that of the view that is being expanded. */
    private RelationResolver relations;

    /** The macro call whose body is being bound. */
    private @Nullable MacroInvocation invocation;

    private boolean usesVolatileValue;
    private boolean inferringType;
    private int depth;
    private int nodeCount;

    public Binder(BindContext context) {
        this.context = context.withClock(() -> {
            usesVolatileValue = true;
            return context.statementTime();
        });
        relations = context.relations();
    }

    public RelationPlan bind(Query query) {
        return sharedDefinitions.addDefinitions(bind(query, Scope.EMPTY));
    }

    /** Binds a view as it would be bound when it is used. */
    public RelationPlan bind(Query.Cte view) {
        depth++;
        RelationPlan relation = bind(view.query()).withColumnNames(view.columns());
        depth--;
        return relation;
    }

    /** Whether no other query can read the columns of the query that is being bound. */
    boolean isInOutermostQuery() {
        return depth == 1;
    }

    Collations getCollations() {
        return collations;
    }

    SharedDefinitions getSharedDefinitions() {
        return sharedDefinitions;
    }

    /** Runs an uncorrelated query while binding, and returns its first column. */
    List<Expr.Literal> runQuery(RelationPlan query) {
        return context.queryRunner().apply(sharedDefinitions.addDefinitions(query));
    }

    BindContext getContext() {
        return context;
    }

    /** Returns the random seed for {@code span}, which is the same each time that the span is bound. */
    long getRandomSeed(SourceSpan span) {
        usesVolatileValue = true;
        return computeSeed(span);
    }

    long computeSeed(SourceSpan span) {
        return viewSeed
                + (invocation == null ? 0 : invocation.seed())
                + seeds.computeIfAbsent(span, _ -> ThreadLocalRandom.current().nextLong());
    }

    RelationResolver getRelations() {
        return relations;
    }

    Instant getStatementTime() {
        return context.statementTime();
    }

    /** Whether anything that has been bound depends on the time or on random values, and so must not be cached. */
    public boolean isVolatile() {
        return usesVolatileValue;
    }

    RelationPlan expandView(RelationResolver.ResolvedView resolved, SourceSpan reference) {
        Query.Cte view = resolved.view();
        RelationResolver outerRelations = relations;
        relations = resolved.resolver();
        long outerSeed = viewSeed;
        viewSeed = computeSeed(reference);
        RelationPlan relation =
                callInMacro(null, () -> bind(view.query(), Scope.EMPTY)).withColumnNames(view.columns());
        viewSeed = outerSeed;
        relations = outerRelations;
        return relation;
    }

    @Nullable
    MacroInvocation getInvocation() {
        return invocation;
    }

    /** Runs {@code task} with the parameters of {@code macro} in scope, in place of those of the current macro. */
    <T> T callInMacro(@Nullable MacroInvocation macro, Supplier<T> task) {
        MacroInvocation outer = invocation;
        int outerDepth = depth;
        invocation = macro;
        if (macro != null || outer != null) {
            incrementDepth();
        }
        T result = task.get();
        depth = outerDepth;
        invocation = outer;
        return result;
    }

    /** Records that the statement's result can change although no table does. */
    void markVolatile() {
        usesVolatileValue = true;
    }

    public Type resolveType(TypeReference reference) {
        return reference.type() instanceof Type type
                ? type
                : FragmentParser.parseType(reference.span().getText(), name -> {
                    if (relations.findObject(UserType.KIND, name) instanceof UserType userType) {
                        return userType.type();
                    }
                    throw reference.span().createError("no type \"" + name + "\"");
                });
    }

    /** The type of the expression that {@code bind} returns. The expression is discarded, so only its type has to be right. */
    Type inferType(Supplier<Expr> bind) {
        boolean wasInferringType = inferringType;
        inferringType = true;
        Type type = bind.get().type();
        inferringType = wasInferringType;
        return type;
    }

    boolean isInferringType() {
        return inferringType;
    }

    Map<Symbol, Query.TableName> getQualifiedTables() {
        return qualifiedTables;
    }

    void registerLambdaParameters(List<Symbol> parameters) {
        lambdaParameters.addAll(parameters);
    }

    boolean isLambdaParameter(Symbol symbol) {
        return lambdaParameters.contains(symbol);
    }

    /** An aggregate or window function is computed outside any lambda that contains it, where the parameters have no value. */
    void rejectLambdaParameters(List<Expr> operands, SourceSpan span) {
        if (!lambdaParameters.isEmpty() && !Collections.disjoint(lambdaParameters, Exprs.getSymbols(operands))) {
            throw span.createError("an aggregate or window function cannot use the parameter of a lambda");
        }
    }

    /** Caches {@code test} for each call, as it binds the arguments a second time, which would double at each level of nesting. */
    boolean isOuterAggregate(Expression.FunctionCall call, BooleanSupplier test) {
        IdentityHashMap<Expression.FunctionCall, Boolean> cache =
                invocation == null ? outerAggregates : invocation.outerAggregates();
        Boolean cached = cache.get(call);
        boolean result = cached != null ? cached : test.getAsBoolean();
        cache.put(call, result);
        return result;
    }

    private void incrementDepth() {
        if (++depth > MAX_DEPTH) {
            throw new SheafException(
                    SheafException.Code.LIMIT,
                    "views, macros and common table expressions nest more than " + MAX_DEPTH + " levels deep");
        }
        StackGuard.checkDepth(depth);
    }

    RelationPlan bind(Query query, Scope outer) {
        incrementDepth();
        RelationPlan relation = bindClauses(query, outer);
        depth--;
        return relation;
    }

    /**
     * Counts one expression or table reference against {@link #MAX_NODE_COUNT}. Expansion is exponential if each level
     * references a name twice.
     */
    void countNode() {
        QueryScope.checkpoint();
        if (++nodeCount > MAX_NODE_COUNT) {
            throw new SheafException(
                    SheafException.Code.LIMIT,
                    "after expanding views and aliases, the statement has more than " + MAX_NODE_COUNT
                            + " expressions and table references");
        }
    }

    Scope withCtes(List<Query.Cte> ctes, Scope outer) {
        Scope scope = outer;
        for (Query.Cte cte : ctes) {
            Scope definitionScope = scope;
            MacroInvocation definingMacro = invocation;
            scope = scope.withCte(
                    cte.name(),
                    () -> callInMacro(
                            definingMacro,
                            () -> Objects.requireNonNullElseGet(
                                    bindRecursiveCte(cte, definitionScope),
                                    () -> bind(cte.query(), definitionScope).withColumnNames(cte.columns()))));
        }
        return scope;
    }

    /**
     * Returns null unless {@code cte} is a union under WITH RECURSIVE. If the last operand references {@code cte}, its
     * columns are cast to the anchor's types.
     */
    private @Nullable RelationPlan bindRecursiveCte(Query.Cte cte, Scope outer) {
        Query query = cte.query();
        if (!cte.recursive()
                || !(query.body() instanceof Query.SetOperation union)
                || !union.operator().equals("union")
                || union.byName()) {
            return null;
        }
        Scope scope = withCtes(query.ctes(), outer);
        List<Query> operands = union.operands();
        Query anchorQuery = operands.size() == 2
                ? operands.getFirst()
                : Query.of(new Query.SetOperation(
                        "union", union.all(), false, operands.subList(0, operands.size() - 1), union.span()));
        RelationPlan anchor = bind(anchorQuery, scope);
        List<Symbol> output = anchor.withColumnNames(cte.columns()).getFields().stream()
                .map(field -> Symbol.create(
                        field.name(), field.type() == Type.Primitive.NULL ? Type.Primitive.INTEGER : field.type()))
                .toList();
        long id = Symbol.newId();
        RelationPlan recursiveTerm = bind(
                operands.getLast(),
                scope.withCte(
                        cte.name(),
                        () -> RelationPlan.of(new LogicalPlan.CteScan(
                                id, LogicalPlan.Assignment.zip(Symbol.createCopies(output), output)))));
        if (!Plans.contains(
                recursiveTerm.plan(), node -> node instanceof LogicalPlan.CteScan scan && scan.id() == id)) {
            RelationPlan relation = union.span()
                    .withErrorLocation(
                            () -> SetOperationBinder.bind(union, List.of(anchor, recursiveTerm), collations));
            return new LimitBinder(this, scope)
                    .applyLimit(applyOrderBy(relation, query.order(), scope), query)
                    .withColumnNames(cte.columns());
        }
        if (!query.order().isEmpty() || query.limit() != null || query.offset() != null) {
            throw union.span().createUnsupportedError("ORDER BY or LIMIT in a recursive query");
        }
        Stream.of(anchor, recursiveTerm)
                .forEach(term -> collations.requireNone(term.columns(), "of a recursive query"));
        LogicalPlan base = SetOperationBinder.castColumns(anchor, output);
        LogicalPlan step = union.span().withErrorLocation(() -> SetOperationBinder.castColumns(recursiveTerm, output));
        return RelationPlan.of(
                new LogicalPlan.Recursive(id, base, base.output(), step, step.output(), output, !union.all()));
    }

    private RelationPlan bindClauses(Query query, Scope outer) {
        Scope scope = withCtes(query.ctes(), outer);
        RelationPlan relation = switch (query.body()) {
            case Query.QuerySpecification select -> new SelectBinder(this, select, scope).bind(query.order());
            case Query.ParenthesizedQuery nested -> applyOrderBy(bind(nested.query(), scope), query.order(), scope);
            case Query.ValuesClause values -> applyOrderBy(bindValues(values, scope), query.order(), scope);
            case Query.SetOperation operation -> {
                List<RelationPlan> operands = operation.operands().stream()
                        .map(operand -> bind(operand, scope))
                        .toList();
                yield applyOrderBy(
                        operation
                                .span()
                                .withErrorLocation(() -> SetOperationBinder.bind(operation, operands, collations)),
                        SetOperationBinder.resolveOrder(operation, operands, query.order()),
                        scope);
            }
        };
        return query.limit() == null && query.offset() == null
                ? relation
                : new LimitBinder(this, scope).applyLimit(relation, query);
    }

    private RelationPlan applyOrderBy(RelationPlan relation, List<Query.OrderItem> order, Scope scope) {
        return order.isEmpty() ? relation : SelectBinder.bindOrderBy(this, relation, order, scope);
    }

    /** Returns the options of a COPY with each value that is an {@link Expression} evaluated. */
    public Map<String, Object> evaluateOptions(Map<?, ?> options) {
        Map<String, Object> values = new LinkedHashMap<>();
        options.forEach((name, value) -> values.put(
                name.toString(),
                switch (value) {
                    case Expression expression -> {
                        Expr.Literal constant = evaluate(expression);
                        if (constant.value() == null) {
                            throw expression.span().createError("the option " + name + " cannot be NULL");
                        }
                        yield new TableFunctionBinder(this, Scope.EMPTY)
                                .evaluateOption(new Expression.Bound(constant, expression.span()));
                    }
                    case Map<?, ?> entries -> evaluateOptions(entries);
                    default -> value;
                }));
        return values;
    }

    /** Evaluates the file path of a COPY. */
    public String evaluatePath(Expression path) {
        if (evaluateConstant(path, Type.Primitive.VARCHAR) instanceof Object text) {
            return text.toString();
        }
        throw path.span().createError("the path of COPY cannot be NULL");
    }

    /** Evaluates the value of {@code clause} as a query, so that a timestamp is read in the session's time zone. */
    public VersionSelector evaluateVersion(Query.VersionClause clause) {
        SourceSpan span = clause.value().span();
        Type type = clause.isTimestamp() ? Type.Primitive.TIMESTAMPTZ : Type.Primitive.BIGINT;
        if (!(evaluate(new Expression.CastExpression(clause.value(), type, false, span))
                        .value()
                instanceof Long value)) {
            throw span.createError("a version or timestamp must be a single value that is not null");
        }
        return clause.isTimestamp()
                ? new VersionSelector.AtTimestamp(Instant.EPOCH.plus(value, ChronoUnit.MICROS))
                : new VersionSelector.AtVersion(value);
    }

    /** Evaluates {@code expression} as a query, and so in the session's time zone. */
    public Expr.Literal evaluate(Expression expression) {
        if (expression instanceof Expression.LiteralExpression literal) {
            return literal.value();
        }
        GeneratedColumns subqueries = new GeneratedColumns();
        return runScalar(
                ExpressionBinder.forScalarClause(this, Scope.EMPTY, "a constant", subqueries)
                        .bind(expression),
                subqueries);
    }

    private Expr.Literal runScalar(Expr value, GeneratedColumns subqueries) {
        LogicalPlan row = new LogicalPlan.Project(
                subqueries.applyAll(LogicalPlan.Values.ONE_ROW),
                List.of(LogicalPlan.Assignment.withNewSymbol("value", value)));
        if (sharedDefinitions.isCorrelated(row)) {
            throw SheafException.unsupported("a column in place of a constant");
        }
        return runQuery(RelationPlan.of(row)).getFirst();
    }

    /** Evaluates an expression that references no column, cast to {@code type}. */
    @Nullable
    Object evaluateConstant(Expression expression, Type type) {
        return evaluateConstant(expression, type, Scope.EMPTY, "a constant").value();
    }

    /**
     * @param type null for the expression's own type
     * @param scope supplies common table expressions
     */
    Expr.Literal evaluateConstant(Expression expression, @Nullable Type type, Scope scope, String clause) {
        GeneratedColumns subqueries = new GeneratedColumns();
        Expr boundValue = ExpressionBinder.forScalarClause(
                        this, new Scope(List.of(), null, scope.ctes(), null), clause, subqueries)
                .bind(expression);
        return expression.span().withErrorLocation(() -> {
            Expr value = type == null ? boundValue : TypeCoercion.cast(boundValue, type);
            return Exprs.getSymbols(value).isEmpty() ? ConstantFolder.evaluate(value) : runScalar(value, subqueries);
        });
    }

    private RelationPlan bindValues(Query.ValuesClause values, Scope scope) {
        GeneratedColumns subqueries = new GeneratedColumns();
        ExpressionBinder binder =
                ExpressionBinder.forScalarClause(this, scope.createChild(List.of()), "VALUES", subqueries);
        int columnCount = values.rows().getFirst().size();
        if (columnCount == 0 || values.rows().stream().anyMatch(row -> row.size() != columnCount)) {
            throw values.span().createError("all the rows of VALUES must have the same number of columns");
        }
        List<Symbol> symbols = new ArrayList<>();
        List<List<Expr>> rows =
                values.rows().stream().<List<Expr>>map(_ -> new ArrayList<>()).toList();
        for (int c = 0; c < columnCount; c++) {
            List<Expr> boundValues = values.rows().stream()
                    .map(row -> binder.bind(row.get(symbols.size())))
                    .toList();
            List<Expr> column = values.span().withErrorLocation(() -> TypeCoercion.unify(boundValues));
            symbols.add(Symbol.create("col" + c, column.getFirst().type()));
            collations.propagate(column, symbols.getLast());
            for (int r = 0; r < rows.size(); r++) {
                rows.get(r).add(column.get(r));
            }
        }
        if (subqueries.getSubqueryCount() == 0) {
            return RelationPlan.of(new LogicalPlan.Values(symbols, rows));
        }
        // The subqueries run once, and each column is produced by unnesting a list of its values.
        List<Expr> lists = IntStream.range(0, columnCount)
                .mapToObj(c -> ScalarFunctionRegistry.bindCall(
                        "list_value", rows.stream().map(row -> row.get(c)).toList()))
                .toList();
        return RelationPlan.of(LogicalPlan.Project.of(
                new LogicalPlan.Unnest(
                        subqueries.applyAll(LogicalPlan.Values.ONE_ROW),
                        LogicalPlan.Assignment.zip(symbols, lists),
                        null),
                symbols));
    }
}
