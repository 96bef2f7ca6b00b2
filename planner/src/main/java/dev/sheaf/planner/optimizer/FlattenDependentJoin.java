package dev.sheaf.planner.optimizer;

import dev.sheaf.columnar.type.Type;
import dev.sheaf.expression.Comparison;
import dev.sheaf.expression.Expr;
import dev.sheaf.expression.Exprs;
import dev.sheaf.expression.Symbol;
import dev.sheaf.expression.aggregate.AggregateCall;
import dev.sheaf.expression.eval.ConstantFolder;
import dev.sheaf.operators.join.JoinType;
import dev.sheaf.planner.plan.LogicalPlan;
import dev.sheaf.planner.plan.Plans;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/**
 * General decorrelation, after Neumann and Kemper, "Unnesting Arbitrary Queries". The subquery is computed once for its
 * domain, the distinct values of the outer columns that it references. Every node in it propagates the domain columns.
 */
final class FlattenDependentJoin {
    private final LogicalPlan left;
    private final List<Symbol> outerSymbols;
    /** For each recursive query or correlated shared subquery that is being pushed into, the columns of its output that hold the domain. */
    private final Map<Long, List<Symbol>> recursiveDomainColumns = new HashMap<>();

    /** The results of {@link #isIndependent}, valid while {@link #recursiveDomainColumns} stays the same. */
    private final Map<LogicalPlan, Boolean> independentNodes = new IdentityHashMap<>();

    /** @param domain maps each outer column to the column of {@code plan} that replaces it */
    record FlattenedPlan(LogicalPlan plan, Map<Symbol, Symbol> domain) {
        List<Expr> createJoinConditions(UnaryOperator<Symbol> symbolMapper) {
            return domain.entrySet().stream()
                    .<Expr>map(entry -> new Expr.Compare(
                            Comparison.NOT_DISTINCT, symbolMapper.apply(entry.getKey()), entry.getValue()))
                    .toList();
        }

        Symbol getDomainColumn(Symbol outerSymbol) {
            return Objects.requireNonNull(domain.get(outerSymbol));
        }

        <T> List<T> appendDomainColumns(List<? extends T> items, Function<Symbol, T> itemFactory) {
            return Stream.concat(items.stream(), domain.values().stream().map(itemFactory))
                    .toList();
        }

        FlattenedPlan withPlan(LogicalPlan replacement) {
            return new FlattenedPlan(replacement, domain);
        }
    }

    FlattenDependentJoin(LogicalPlan left, LogicalPlan subquery) {
        this.left = left;
        this.outerSymbols = Plans.getFreeSymbols(subquery).stream()
                .filter(left.output()::contains)
                .toList();
    }

    /** Joins each left row to its group's results, or to the results for empty input: a count is then 0, not null. */
    static LogicalPlan joinWithEmptyGroupDefaults(
            LogicalPlan left, LogicalPlan.Aggregate aggregate, List<Expr> conditions) {
        List<LogicalPlan.Assignment<AggregateCall>> calls = new ArrayList<>();
        List<LogicalPlan.Assignment<Expr>> results = new ArrayList<>();
        for (LogicalPlan.Assignment<AggregateCall> call : aggregate.calls()) {
            Symbol nullableResult =
                    Symbol.create(call.symbol().name(), call.symbol().type());
            calls.add(new LogicalPlan.Assignment<>(nullableResult, call.value()));

            results.add(new LogicalPlan.Assignment<>(
                    call.symbol(),
                    call.value().function().isZeroForEmptyInput()
                            ? new Expr.Coalesce(List.of(nullableResult, createZero(nullableResult.type())))
                            : nullableResult));
        }
        return LogicalPlan.Project.appendColumns(
                LogicalPlan.Join.of(
                        JoinType.LEFT,
                        left,
                        new LogicalPlan.Aggregate(aggregate.input(), aggregate.keys(), calls),
                        conditions),
                results);
    }

    private static Expr createZero(Type type) {
        Expr zero = new Expr.Literal(Type.Primitive.BIGINT, 0L);
        return type.equals(zero.type()) ? zero : ConstantFolder.evaluate(new Expr.Cast(zero, type, false));
    }

    private FlattenedPlan createDomain() {
        Map<Symbol, Symbol> renamed = new HashMap<>();
        LogicalPlan values = Plans.copy(new LogicalPlan.Aggregate(left, outerSymbols, List.of()), renamed);
        Map<Symbol, Symbol> domain = new LinkedHashMap<>();
        outerSymbols.forEach(symbol -> domain.put(symbol, Objects.requireNonNull(renamed.get(symbol))));
        return new FlattenedPlan(values, domain);
    }

    private boolean isIndependent(LogicalPlan plan) {
        Boolean independent = independentNodes.get(plan);
        if (independent == null) {
            independent = !(plan instanceof LogicalPlan.CteScan scan && recursiveDomainColumns.containsKey(scan.id()))
                    && Collections.disjoint(Exprs.getSymbols(Plans.getExpressions(plan)), outerSymbols);
            for (LogicalPlan input : plan.inputs()) {
                independent = independent && isIndependent(input);
            }
            independentNodes.put(plan, independent);
        }
        return independent;
    }

    FlattenedPlan push(LogicalPlan plan) {
        if (isIndependent(plan)) {
            FlattenedPlan domain = createDomain();
            return domain.withPlan(LogicalPlan.Join.of(JoinType.INNER, plan, domain.plan, List.of()));
        }
        return switch (plan) {
            case LogicalPlan.Join join -> pushIntoJoin(join);
            case LogicalPlan.Union union -> pushIntoUnion(union.inputs(), union.output());
            case LogicalPlan.Values values ->
                pushIntoUnion(
                        values.rows().stream()
                                .<LogicalPlan>map(row -> new LogicalPlan.Project(
                                        LogicalPlan.Values.ONE_ROW,
                                        row.stream()
                                                .map(value -> LogicalPlan.Assignment.withNewSymbol("value", value))
                                                .toList()))
                                .toList(),
                        values.output());
            case LogicalPlan.Limit limit -> pushIntoLimit(limit, limit.input());
            case LogicalPlan.Unary unary -> {
                FlattenedPlan input = push(unary.input());
                yield propagateDomain(Plans.mapExpressions(plan, expr -> Exprs.substitute(expr, input.domain)), input);
            }
            case LogicalPlan.Recursive recursiveCte -> pushIntoRecursive(recursiveCte);
            case LogicalPlan.MaterializedCte cte -> pushIntoWith(cte);
            case LogicalPlan.CteScan scan -> {
                FlattenedPlan flattened = new FlattenedPlan(scan, createDomainSymbols());
                List<LogicalPlan.Assignment<Symbol>> domain = LogicalPlan.Assignment.zip(
                        List.copyOf(flattened.domain.values()),
                        Objects.requireNonNull(recursiveDomainColumns.get(scan.id())));
                yield flattened.withPlan(new LogicalPlan.CteScan(
                        scan.id(),
                        Stream.concat(scan.columns().stream(), domain.stream()).toList()));
            }
            default ->
                throw new IllegalArgumentException(
                        "cannot decorrelate plan node " + plan.getClass().getSimpleName());
        };
    }

    private FlattenedPlan propagateDomain(LogicalPlan node, FlattenedPlan input) {
        return switch (node) {
            case LogicalPlan.Project project ->
                input.withPlan(new LogicalPlan.Project(
                        input.plan,
                        input.appendDomainColumns(
                                project.assignments(), column -> new LogicalPlan.Assignment<>(column, column))));
            case LogicalPlan.Expand expand ->
                input.withPlan(new LogicalPlan.Expand(
                        input.plan,
                        input.appendDomainColumns(expand.output(), column -> column),
                        expand.projections().stream()
                                .map(row -> input.<Expr>appendDomainColumns(row, column -> column))
                                .toList()));
            case LogicalPlan.Window window ->
                input.withPlan(new LogicalPlan.Window(
                        input.plan,
                        input.appendDomainColumns(window.partition(), column -> column),
                        window.order(),
                        window.calls()));
            case LogicalPlan.Aggregate aggregate -> {
                LogicalPlan.Aggregate aggregateByDomain = new LogicalPlan.Aggregate(
                        input.plan, input.appendDomainColumns(aggregate.keys(), column -> column), aggregate.calls());
                if (!aggregate.keys().isEmpty()) {
                    yield input.withPlan(aggregateByDomain);
                }
                FlattenedPlan fullDomain = createDomain();
                yield fullDomain.withPlan(joinWithEmptyGroupDefaults(
                        fullDomain.plan, aggregateByDomain, input.createJoinConditions(fullDomain::getDomainColumn)));
            }
            default -> input.withPlan(Plans.mapInputs(node, _ -> input.plan));
        };
    }

    /** Numbers the rows of each value of the domain, in the order of any sort below. */
    private FlattenedPlan pushIntoLimit(LogicalPlan.Limit limit, LogicalPlan limitInput) {
        LogicalPlan source = limitInput;
        while (source instanceof LogicalPlan.Project project
                && project.output().equals(LogicalPlan.Assignment.getValues(project.assignments()))) {
            source = project.input();
        }
        FlattenedPlan input = push(source instanceof LogicalPlan.Sort sort ? sort.input() : source);
        LogicalPlan numbered = LogicalPlan.Window.ofRowNumber(
                input.plan,
                List.copyOf(input.domain.values()),
                source instanceof LogicalPlan.Sort sort ? sort.keys() : List.of());
        Symbol rowNumber = numbered.output().getLast();
        return input.withPlan(new LogicalPlan.Filter(
                numbered,
                new Expr.And(List.of(
                        new Expr.Compare(
                                Comparison.GREATER, rowNumber, new Expr.Literal(rowNumber.type(), limit.offset())),
                        new Expr.Compare(
                                Comparison.LESS_OR_EQUAL,
                                rowNumber,
                                new Expr.Literal(rowNumber.type(), limit.getEndOffset()))))));
    }

    private FlattenedPlan pushIntoJoin(LogicalPlan.Join join) {
        if (join.joinType() == JoinType.INNER && isIndependent(join.left()) && !isIndependent(join.right())) {
            // Joining the domain to both sides would double the plan at each level of nested subqueries.
            return pushIntoJoin(LogicalPlan.Join.of(
                    JoinType.INNER, /* left= */ join.right(), /* right= */ join.left(), join.getPredicates()));
        }
        FlattenedPlan first = push(join.left());
        List<Expr> conditions = new ArrayList<>(join.conditions().stream()
                .map(condition -> Exprs.substitute(condition, first.domain))
                .toList());
        if (!join.joinType().keepsUnmatchedRight() && isIndependent(join.right())) {
            return first.withPlan(new LogicalPlan.Join(
                    join.joinType(), first.plan, join.right(), List.of(), conditions, join.mark()));
        }
        FlattenedPlan second = push(join.right());
        conditions.addAll(second.createJoinConditions(first::getDomainColumn));
        LogicalPlan flattenedJoin =
                new LogicalPlan.Join(join.joinType(), first.plan, second.plan, List.of(), conditions, join.mark());
        if (!join.joinType().keepsUnmatchedRight()) {
            return first.withPlan(flattenedJoin);
        }
        Map<Symbol, Symbol> domain = createDomainSymbols();
        List<Expr> coalescedColumns = outerSymbols.stream()
                .<Expr>map(symbol ->
                        new Expr.Coalesce(List.of(first.getDomainColumn(symbol), second.getDomainColumn(symbol))))
                .toList();
        return new FlattenedPlan(
                LogicalPlan.Project.appendColumns(
                        flattenedJoin, LogicalPlan.Assignment.zip(List.copyOf(domain.values()), coalescedColumns)),
                domain);
    }

    private FlattenedPlan pushIntoUnion(List<LogicalPlan> inputs, List<Symbol> output) {
        List<LogicalPlan> branches = new ArrayList<>();
        for (LogicalPlan input : inputs) {
            FlattenedPlan branch = push(input);
            branches.add(
                    LogicalPlan.Project.of(branch.plan, branch.appendDomainColumns(input.output(), column -> column)));
        }
        Map<Symbol, Symbol> domain = createDomainSymbols();
        return new FlattenedPlan(
                new LogicalPlan.Union(
                        branches,
                        Stream.concat(output.stream(), domain.values().stream()).toList()),
                domain);
    }

    /** A correlated definition is computed for the whole domain, whose columns its scans then read too. */
    private FlattenedPlan pushIntoWith(LogicalPlan.MaterializedCte cte) {
        LogicalPlan definition = cte.definition();
        if (!isIndependent(definition)) {
            FlattenedPlan pushed = push(definition);
            recursiveDomainColumns.put(cte.id(), List.copyOf(pushed.domain.values()));
            independentNodes.clear();
            definition = pushed.plan;
        }
        FlattenedPlan body = push(cte.body());
        if (recursiveDomainColumns.remove(cte.id()) != null) {
            independentNodes.clear();
        }
        return body.withPlan(new LogicalPlan.MaterializedCte(cte.id(), definition, body.plan));
    }

    private FlattenedPlan pushIntoRecursive(LogicalPlan.Recursive recursiveCte) {
        FlattenedPlan flattened = new FlattenedPlan(recursiveCte, createDomainSymbols());
        recursiveDomainColumns.put(recursiveCte.id(), List.copyOf(flattened.domain.values()));
        independentNodes.clear();
        FlattenedPlan first = push(recursiveCte.first());
        FlattenedPlan next = push(recursiveCte.next());
        UnaryOperator<Symbol> identity = column -> column;
        return flattened.withPlan(new LogicalPlan.Recursive(
                recursiveCte.id(),
                first.plan,
                first.appendDomainColumns(recursiveCte.firstColumns(), identity),
                next.plan,
                next.appendDomainColumns(recursiveCte.nextColumns(), identity),
                flattened.appendDomainColumns(recursiveCte.output(), identity),
                recursiveCte.distinct()));
    }

    private Map<Symbol, Symbol> createDomainSymbols() {
        Map<Symbol, Symbol> domain = new LinkedHashMap<>();
        outerSymbols.forEach(symbol -> domain.put(symbol, Symbol.create(symbol.name(), symbol.type())));
        return domain;
    }
}
