package dev.sheaf.sql.binder;

import dev.sheaf.expression.Comparison;
import dev.sheaf.expression.Expr;
import dev.sheaf.expression.Exprs;
import dev.sheaf.expression.Symbol;
import dev.sheaf.expression.cast.TypeCoercion;
import dev.sheaf.operators.join.JoinType;
import dev.sheaf.planner.plan.LogicalPlan;
import dev.sheaf.planner.plan.Plans;
import dev.sheaf.sql.ast.Expression;
import dev.sheaf.sql.ast.Query;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Stream;

/** Binds one join. Its right side may use the columns of its left, with or without LATERAL. */
record JoinBinder(Binder binder, Query.JoinRelation join, Scope scope) {
    FromBinder.BoundFrom bind(FromBinder.BoundFrom left, FromBinder.BoundFrom right) {
        JoinType joinType = getJoinType();
        List<Expr> conditions = new ArrayList<>();
        List<LogicalPlan.Assignment<Expr>> mergedColumns = new ArrayList<>();
        List<String> using = join.natural() ? findCommonColumnNames(left, right) : join.using();
        if (join.natural() && using.isEmpty()) {
            throw join.span()
                    .createError(
                            "the two sides of this NATURAL JOIN have no column name in common. Write CROSS JOIN for a cross product");
        }
        // A USING column is hidden. In a right or full join, a merged column is inserted before it.
        Map<String, Set<Symbol>> hiddenColumns = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
        Map<Symbol, List<Scope.ScopeColumn>> mergedEntries = new HashMap<>();
        for (String name : using) {
            Expression.Name column = new Expression.Name(null, name, join.span());
            Symbol leftColumn = Scope.EMPTY.createChild(left.entries()).resolve(column);
            Symbol rightColumn = Scope.EMPTY.createChild(right.entries()).resolve(column);
            Comparison comparison = join.asOf() && conditions.size() == using.size() - 1
                    ? Comparison.GREATER_OR_EQUAL
                    : Comparison.EQUAL;
            List<Expr> keys = binder.getCollations().toKeys(List.of(leftColumn, rightColumn));
            conditions.add(join.span()
                    .withErrorLocation(() -> TypeCoercion.bindComparison(comparison, keys.getFirst(), keys.getLast())));
            hiddenColumns.put(
                    name,
                    Set.copyOf(
                            joinType.keepsUnmatchedRight() ? List.of(leftColumn, rightColumn) : List.of(rightColumn)));
            if (joinType.keepsUnmatchedRight()) {
                Expr value = joinType == JoinType.RIGHT
                        ? rightColumn
                        : new Expr.Coalesce(TypeCoercion.unify(List.of(leftColumn, rightColumn)));
                mergedColumns.add(LogicalPlan.Assignment.withNewSymbol(name, value));
                binder.getCollations()
                        .propagate(List.of(value), mergedColumns.getLast().symbol());
                mergedEntries
                        .computeIfAbsent(leftColumn, _ -> new ArrayList<>())
                        .add(new Scope.ScopeColumn(
                                "", name, mergedColumns.getLast().symbol(), false));
            }
        }
        List<Scope.ScopeColumn> entries = new ArrayList<>();
        for (Scope.ScopeColumn entry :
                Stream.concat(left.entries().stream(), right.entries().stream()).toList()) {
            entries.addAll(Objects.requireNonNullElse(mergedEntries.remove(entry.symbol()), List.of()));
            entries.add(
                    hiddenColumns.getOrDefault(entry.name(), Set.of()).contains(entry.symbol())
                            ? new Scope.ScopeColumn(entry.table(), entry.name(), entry.symbol(), true)
                            : entry);
        }
        GeneratedColumns generatedColumns = new GeneratedColumns();
        if (join.on() != null) {
            conditions.add(ExpressionBinder.forScalarClause(binder, scope.createChild(entries), "ON", generatedColumns)
                    .bindCondition(join.on()));
        }
        AsOfJoinBinder rewritten = join.asOf()
                ? join.span()
                        .withErrorLocation(() -> AsOfJoinBinder.of(joinType, left.plan(), right.plan(), conditions))
                : new AsOfJoinBinder(right.plan(), conditions);
        LogicalPlan plan = planJoinWithSubqueries(
                left.plan(), rewritten.right(), Exprs.and(rewritten.conditions()), generatedColumns.getSubqueries());
        return new FromBinder.BoundFrom(
                LogicalPlan.Project.appendColumns(plan, mergedColumns),
                joinType.outputsRight() ? entries : left.entries());
    }

    private JoinType getJoinType() {
        return switch (join.kind()) {
            case INNER -> JoinType.INNER;
            case LEFT -> JoinType.LEFT;
            case RIGHT -> JoinType.RIGHT;
            case FULL -> JoinType.FULL;
            case SEMI -> JoinType.SEMI;
            case ANTI -> JoinType.ANTI;
        };
    }

    private static List<String> findCommonColumnNames(FromBinder.BoundFrom left, FromBinder.BoundFrom right) {
        Set<String> names = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
        names.addAll(right.toVisibleRelation().names());
        return left.toVisibleRelation().names().stream().filter(names::contains).toList();
    }

    /** In an outer join, a subquery runs on the side whose columns it uses. One that uses both, or a random value, makes the join lateral. */
    private LogicalPlan planJoinWithSubqueries(
            LogicalPlan left, LogicalPlan right, Expr condition, List<PendingSubquery> subqueries) {
        JoinType joinType = getJoinType();
        if (joinType == JoinType.INNER && !subqueries.isEmpty()) {
            return new LogicalPlan.Filter(
                    PendingSubquery.applyAll(createJoin(joinType, left, right, Expr.TRUE), subqueries), condition);
        }
        LogicalPlan leftPlan = left;
        LogicalPlan rightPlan = right;
        for (int s = 0; s < subqueries.size(); s++) {
            Set<Symbol> inputs = subqueries.get(s).findInputs();
            boolean isRandom = subqueries.get(s).isRandomValue();
            if (!isRandom && Collections.disjoint(inputs, rightPlan.output())) {
                leftPlan = PendingSubquery.applyAll(leftPlan, subqueries.subList(s, s + 1));
            } else if (!isRandom && Collections.disjoint(inputs, leftPlan.output())) {
                rightPlan = PendingSubquery.applyAll(rightPlan, subqueries.subList(s, s + 1));
            } else if (joinType == JoinType.FULL
                    && subqueries.stream().noneMatch(PendingSubquery::isVolatile)
                    && Collections.disjoint(Plans.getFreeSymbols(right), left.output())) {
                return planFullJoin(leftPlan, rightPlan, condition, subqueries.subList(s, subqueries.size()));
            } else {
                boolean swapped = joinType == JoinType.RIGHT;
                LogicalPlan outer = swapped ? rightPlan : leftPlan;
                LogicalPlan inner = PendingSubquery.addCorrelation(
                        swapped ? leftPlan : rightPlan, isRandom ? outer.output() : List.of());
                LogicalPlan filtered = new LogicalPlan.Filter(
                        PendingSubquery.applyAll(inner, subqueries.subList(s, subqueries.size())), condition);
                return createJoin(swapped ? JoinType.LEFT : joinType, outer, filtered, Expr.TRUE);
            }
        }
        return createJoin(joinType, leftPlan, rightPlan, condition);
    }

    /** A full join whose condition has subqueries over both sides is the union of a left join and the unmatched right rows. */
    private static LogicalPlan planFullJoin(
            LogicalPlan left, LogicalPlan right, Expr condition, List<PendingSubquery> subqueries) {
        List<Symbol> output =
                Stream.concat(left.output().stream(), right.output().stream()).toList();
        LogicalPlan leftRows = new LogicalPlan.Apply(
                JoinType.LEFT,
                left,
                new LogicalPlan.Filter(PendingSubquery.applyAll(right, subqueries), condition),
                Expr.TRUE,
                null);
        LogicalPlan unmatchedRows = new LogicalPlan.Apply(
                JoinType.ANTI,
                right,
                new LogicalPlan.Filter(PendingSubquery.applyAll(left, subqueries), condition),
                Expr.TRUE,
                null);
        List<LogicalPlan.Assignment<Expr>> padded = output.stream()
                .map(column -> LogicalPlan.Assignment.withNewSymbol(
                        column.name(), left.output().contains(column) ? new Expr.Literal(column.type(), null) : column))
                .toList();
        return new LogicalPlan.Union(
                List.of(
                        Plans.copy(LogicalPlan.Project.of(leftRows, output), new HashMap<>()),
                        Plans.copy(new LogicalPlan.Project(unmatchedRows, padded), new HashMap<>())),
                output);
    }

    private LogicalPlan createJoin(JoinType joinType, LogicalPlan left, LogicalPlan right, Expr condition) {
        Set<Symbol> freeSymbols = Plans.getFreeSymbols(right);
        if (freeSymbols.isEmpty() || Collections.disjoint(freeSymbols, left.output())) {
            return LogicalPlan.Join.of(joinType, left, right, Exprs.extractConjuncts(condition));
        }
        if (joinType.keepsUnmatchedRight()) {
            throw join.span()
                    .createUnsupportedError(
                            "a " + joinType + " JOIN that is lateral, or has a random value in its condition,");
        }
        return new LogicalPlan.Apply(joinType, left, right, condition, null);
    }
}
