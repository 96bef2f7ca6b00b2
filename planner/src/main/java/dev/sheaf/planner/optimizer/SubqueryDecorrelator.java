package dev.sheaf.planner.optimizer;

import dev.sheaf.columnar.memory.QueryScope;
import dev.sheaf.expression.Expr;
import dev.sheaf.expression.Exprs;
import dev.sheaf.expression.Symbol;
import dev.sheaf.operators.join.JoinType;
import dev.sheaf.planner.plan.LogicalPlan;
import dev.sheaf.planner.plan.Plans;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Rewrites one {@link LogicalPlan.Apply} to a join. If the subquery references outer columns only in its filters,
 * those are pulled up as join conditions, adding grouping keys to any aggregation in between. All other cases use
 * {@link FlattenDependentJoin}.
 */
final class SubqueryDecorrelator {
    private static final int MAX_COPIED_NODE_COUNT = 40;

    private final Set<Symbol> outerSymbols;

    /** The subquery's result matters only for the left rows that pass these. */
    private final List<Expr> leftFilters;

    /** An uncorrelated plan, and the correlated predicates that were pulled out of it. */
    private record PullUpResult(LogicalPlan plan, List<Expr> predicates) {}

    SubqueryDecorrelator(LogicalPlan left, List<Expr> leftFilters) {

        this.leftFilters = leftFilters;
        outerSymbols = Set.copyOf(left.output());
    }

    private boolean isCorrelated(LogicalPlan plan) {
        return !Collections.disjoint(Plans.getFreeSymbols(plan), outerSymbols);
    }

    private boolean isCorrelated(Collection<? extends Expr> expressions) {
        return !Collections.disjoint(Exprs.getSymbols(expressions), outerSymbols);
    }

    LogicalPlan rewriteToJoin(LogicalPlan.Apply apply, LogicalPlan right) {
        boolean unconditional = apply.condition().equals(Expr.TRUE);
        if (!isCorrelated(right)) {
            return apply.joinType().outputsRight()
                    ? createJoin(apply, right, List.of())
                    : rewriteUncorrelated(apply, right);
        }
        if (ListSubqueryRewriter.rewrite(apply, right) instanceof LogicalPlan rewritten) {
            return rewritten;
        }
        if (new LateralUnnestInliner(apply.left(), this::isCorrelated).inline(apply, right)
                instanceof LogicalPlan inlined) {
            return inlined;
        }
        if (apply.joinType() == JoinType.MARK && unconditional && doesNotAffectExistence(right)) {
            return rewriteToJoin(apply, right.inputs().getFirst());
        }
        if (apply.joinType().outputsRight() && unconditional && CardinalityEstimator.hasOneRow(right)) {
            if (right instanceof LogicalPlan.Project project) {
                List<LogicalPlan.Assignment<Expr>> columns = new ArrayList<>(
                        LogicalPlan.Project.of(apply.left(), apply.left().output())
                                .assignments());
                columns.addAll(project.assignments());
                return new LogicalPlan.Project(rewriteToJoin(apply, project.input()), columns);
            }
            if (right instanceof LogicalPlan.Filter filter) {
                return rewriteToJoin(apply, filter.input());
            }
            if (right instanceof LogicalPlan.Aggregate aggregate
                    && pullUpThroughAggregate(aggregate) instanceof PullUpResult pulled) {
                return FlattenDependentJoin.joinWithEmptyGroupDefaults(
                        apply.left(), (LogicalPlan.Aggregate) pulled.plan, pulled.predicates);
            }
        }
        PullUpResult pulled = pullUpPredicates(right);
        if (pulled != null) {
            return createJoin(apply, pulled.plan, pulled.predicates);
        }
        // A domain is a copy of the left input, so a chain of subqueries would double the plan with each.
        if (Plans.countNodes(apply.left()) > MAX_COPIED_NODE_COUNT) {
            return joinWithSharedLeft(apply, right);
        }
        FlattenDependentJoin.FlattenedPlan pushed =
                new FlattenDependentJoin(PushDownFilter.addFilter(apply.left(), leftFilters), right).push(right);
        return createJoin(apply, pushed.plan(), pushed.createJoinConditions(symbol -> symbol));
    }

    /** Computes the left input once, for both the join and the domain. */
    private LogicalPlan joinWithSharedLeft(LogicalPlan.Apply apply, LogicalPlan right) {
        Map<Symbol, Symbol> renamed = new HashMap<>();
        LogicalPlan definition = Plans.copy(apply.left(), renamed);
        List<Symbol> columns = apply.left().output().stream().distinct().toList();
        long id = Symbol.newId();
        LogicalPlan scan = new LogicalPlan.CteScan(
                id,
                LogicalPlan.Assignment.zip(
                        columns,
                        columns.stream()
                                .map(column -> Objects.requireNonNull(renamed.get(column)))
                                .toList()));
        FlattenDependentJoin.FlattenedPlan pushed =
                new FlattenDependentJoin(PushDownFilter.addFilter(scan, leftFilters), right).push(right);
        LogicalPlan.Apply sharedApply =
                new LogicalPlan.Apply(apply.joinType(), scan, right, apply.condition(), apply.mark());
        return new LogicalPlan.MaterializedCte(
                id, definition, createJoin(sharedApply, pushed.plan(), pushed.createJoinConditions(symbol -> symbol)));
    }

    /**
     * An uncorrelated EXISTS needs only one row, and an inequality with ANY or ALL needs only the minimum and maximum.
     */
    private static LogicalPlan rewriteUncorrelated(LogicalPlan.Apply apply, LogicalPlan right) {
        return apply.condition().equals(Expr.TRUE)
                ? createJoin(apply, new LogicalPlan.Limit(right, 0, 1), List.of())
                : RewriteInequalitySemiJoinToMinMax.rewrite(createJoin(apply, right, List.of()));
    }

    private static boolean doesNotAffectExistence(LogicalPlan plan) {
        return plan instanceof LogicalPlan.Project
                || plan instanceof LogicalPlan.Sort
                || (plan instanceof LogicalPlan.Limit limit && limit.offset() == 0 && limit.count() > 0);
    }

    private static LogicalPlan.Join createJoin(LogicalPlan.Apply apply, LogicalPlan right, List<Expr> predicates) {
        List<Expr> conditions =
                Stream.concat(Stream.of(apply.condition()), predicates.stream()).toList();
        return new LogicalPlan.Join(apply.joinType(), apply.left(), right, List.of(), conditions, apply.mark());
    }

    private @Nullable PullUpResult pullUpPredicates(LogicalPlan plan) {
        QueryScope.checkpoint();
        if (!isCorrelated(plan)) {
            return new PullUpResult(plan, List.of());
        }
        return switch (plan) {
            case LogicalPlan.Filter filter
            when pullUpPredicates(filter.input()) instanceof PullUpResult input ->
                splitByCorrelation(
                        input.plan,
                        Stream.concat(
                                        input.predicates.stream(),
                                        Exprs.extractConjuncts(SimplifyExpressions.simplify(filter.predicate()))
                                                .stream())
                                .toList());
            case LogicalPlan.Project project
            when !isCorrelated(Plans.getExpressions(project))
                    && pullUpPredicates(project.input()) instanceof PullUpResult input -> {
                Set<Symbol> predicateSymbols = Exprs.getSymbols(input.predicates);
                List<LogicalPlan.Assignment<Expr>> columns = new ArrayList<>(project.assignments());
                input.plan.output().stream()
                        .filter(symbol -> predicateSymbols.contains(symbol)
                                && !project.output().contains(symbol))
                        .forEach(symbol -> columns.add(new LogicalPlan.Assignment<>(symbol, symbol)));
                yield new PullUpResult(new LogicalPlan.Project(input.plan, columns), input.predicates);
            }
            case LogicalPlan.Join join
            when join.joinType() == JoinType.INNER
                    && pullUpPredicates(join.left()) instanceof PullUpResult left
                    && pullUpPredicates(join.right()) instanceof PullUpResult right ->
                splitByCorrelation(
                        LogicalPlan.Join.of(JoinType.INNER, left.plan, right.plan, List.of()),
                        Stream.of(
                                        left.predicates,
                                        right.predicates,
                                        Exprs.extractConjuncts(Exprs.and(join.getPredicates())))
                                .flatMap(List::stream)
                                .toList());
            case LogicalPlan.Join join
            when !join.joinType().keepsUnmatchedRight()
                    && !isCorrelated(join.right())
                    && !isCorrelated(join.getPredicates())
                    && pullUpPredicates(join.left()) instanceof PullUpResult left ->
                new PullUpResult(
                        new LogicalPlan.Join(
                                join.joinType(), left.plan, join.right(), join.keys(), join.conditions(), join.mark()),
                        left.predicates);
            case LogicalPlan.Aggregate aggregate when !aggregate.keys().isEmpty() -> pullUpThroughAggregate(aggregate);
            default -> null;
        };
    }

    private PullUpResult splitByCorrelation(LogicalPlan plan, List<Expr> predicates) {
        Map<Boolean, List<Expr>> correlated =
                predicates.stream().collect(Collectors.partitioningBy(predicate -> isCorrelated(List.of(predicate))));
        return new PullUpResult(
                new LogicalPlan.Filter(plan, Exprs.and(correlated.getOrDefault(false, List.of()))),
                correlated.getOrDefault(true, List.of()));
    }

    /** Pulls equalities above an aggregation by adding their inner operands as grouping keys. */
    private @Nullable PullUpResult pullUpThroughAggregate(LogicalPlan.Aggregate aggregate) {
        PullUpResult input = isCorrelated(Plans.getExpressions(aggregate)) ? null : pullUpPredicates(aggregate.input());
        if (input == null) {
            return null;
        }
        List<LogicalPlan.Assignment<Expr>> added = new ArrayList<>();
        List<Expr> predicates = new ArrayList<>();
        for (Expr predicate : input.predicates) {
            LogicalPlan.JoinKey key = JoinPredicates.asKey(predicate, outerSymbols, Set.copyOf(input.plan.output()));
            if (key == null) {
                return null;
            }
            added.add(key.createRightColumn());
            predicates.add(new Expr.Compare(
                    ((Expr.Compare) predicate).comparison(),
                    key.left(),
                    added.getLast().symbol()));
        }
        List<Symbol> keys = Stream.concat(aggregate.keys().stream(), LogicalPlan.Assignment.getSymbols(added).stream())
                .toList();
        return new PullUpResult(
                new LogicalPlan.Aggregate(
                        LogicalPlan.Project.appendColumns(input.plan, added), keys, aggregate.calls()),
                predicates);
    }
}
