package dev.sheaf.planner.optimizer;

import dev.sheaf.columnar.memory.QueryScope;
import dev.sheaf.columnar.type.Type;
import dev.sheaf.expression.Comparison;
import dev.sheaf.expression.Expr;
import dev.sheaf.expression.Exprs;
import dev.sheaf.expression.Symbol;
import dev.sheaf.expression.cast.Casts;
import dev.sheaf.operators.join.JoinType;
import dev.sheaf.planner.plan.LogicalPlan;
import dev.sheaf.planner.plan.Plans;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Pushes each predicate down as far as possible, ideally into the scan. Also converts outer joins to inner joins, or to
 * anti joins if only their null-padded rows are selected; filtered mark joins to semi and anti joins; and equalities to
 * join keys.
 */
final class PushDownFilter implements OptimizerRule {
    private static final int MAX_FREELY_INLINED_NODE_COUNT = 128;
    private static final int MAX_INLINED_COPY_COUNT = 4;

    @Override
    public LogicalPlan apply(LogicalPlan root) {
        return push(root, List.of());
    }

    static LogicalPlan push(LogicalPlan plan, List<Expr> predicates) {
        QueryScope.checkpoint();
        return switch (plan) {
            case LogicalPlan.Filter filter ->
                push(filter.input(), concat(Exprs.extractConjuncts(filter.predicate()), predicates));
            case LogicalPlan.Scan scan ->
                new LogicalPlan.Scan(
                        scan.table(),
                        scan.columns(),
                        concat(scan.filters(), predicates).stream().distinct().toList(),
                        scan.output());
            case LogicalPlan.Project project -> {
                List<Expr> remaining = new ArrayList<>(predicates);
                List<Expr> pushed = extractInlinedPredicates(remaining, project);
                yield addFilter(
                        new LogicalPlan.Project(push(project.input(), pushed), project.assignments()), remaining);
            }
            case LogicalPlan.Union union ->
                new LogicalPlan.Union(
                        union.inputs().stream()
                                .map(input -> LogicalPlan.Project.ofIfNeeded(
                                        push(input, rewritePredicates(predicates, union.output(), input.output())),
                                        input.output()))
                                .toList(),
                        union.output());
            case LogicalPlan.Join join -> pushIntoJoin(join, predicates);
            case LogicalPlan.MaterializedCte cte -> {
                LogicalPlan body = push(cte.body(), predicates);
                yield new LogicalPlan.MaterializedCte(
                        cte.id(),
                        push(cte.definition(), findCommonFilters(body, cte.id()).orElse(List.of())),
                        body);
            }
            case LogicalPlan.Sort sort -> pushThrough(plan, Set.copyOf(sort.output()), predicates);
            case LogicalPlan.Aggregate aggregate
            when !aggregate.keys().isEmpty() -> pushThrough(plan, Set.copyOf(aggregate.keys()), predicates);
            case LogicalPlan.Unnest unnest ->
                pushThrough(plan, Set.copyOf(unnest.input().output()), predicates);
            case LogicalPlan.Random random ->
                pushThrough(plan, Set.copyOf(random.input().output()), predicates);
            case LogicalPlan.Window window -> pushThrough(plan, Set.copyOf(window.partition()), predicates);
            default -> addFilter(Plans.mapInputs(plan, input -> push(input, List.of())), predicates);
        };
    }

    /**
     * Returns the common prefix of the filters on all scans of CTE {@code id}, over the columns of its definition;
     * empty if the plan has no such scan.
     */
    private static Optional<List<Expr>> findCommonFilters(LogicalPlan plan, long id) {
        return switch (plan) {
            case LogicalPlan.Filter(LogicalPlan.CteScan scan, Expr predicate)
            when scan.id() == id ->
                Optional.of(rewritePredicates(
                        Exprs.extractConjuncts(predicate),
                        scan.output(),
                        LogicalPlan.Assignment.getValues(scan.columns())));
            case LogicalPlan.CteScan scan when scan.id() == id -> Optional.of(List.of());
            default ->
                plan.inputs().stream()
                        .flatMap(input -> findCommonFilters(input, id).stream())
                        .reduce((first, second) -> IntStream.range(0, Math.min(first.size(), second.size()))
                                .takeWhile(i -> first.get(i).equals(second.get(i)))
                                .mapToObj(first::get)
                                .toList());
        };
    }

    /** Pushes the predicates that use only {@code columns}, and keeps the rest above. */
    private static LogicalPlan pushThrough(LogicalPlan plan, Set<Symbol> columns, List<Expr> predicates) {
        List<Expr> remaining = new ArrayList<>(predicates);
        List<Expr> pushed = extractPredicates(remaining, columns);
        return addFilter(Plans.mapInputs(plan, input -> push(input, pushed)), remaining);
    }

    /** Removes the predicates that use only {@code columns}, and returns them. */
    static List<Expr> extractPredicates(List<Expr> predicates, Set<Symbol> columns) {
        List<Expr> extracted = predicates.stream()
                .filter(predicate -> columns.containsAll(Exprs.getSymbols(predicate)))
                .toList();
        predicates.removeAll(extracted);
        return extracted;
    }

    /**
     * Removes the predicates that can move below {@code project}, and returns them over its input. A predicate stays if
     * inlining would repeat the definitions many times, as its size would grow exponentially along a chain of projections.
     */
    static List<Expr> extractInlinedPredicates(List<Expr> predicates, LogicalPlan.Project project) {
        List<Expr> inlined = new ArrayList<>();
        if (predicates.isEmpty()) {
            return inlined;
        }
        Map<Symbol, Expr> definitions = new HashMap<>();
        project.assignments().forEach(assignment -> definitions.put(assignment.symbol(), assignment.value()));
        List<Expr> retained = new ArrayList<>();
        for (Expr predicate : predicates) {
            Expr substituted = Exprs.substitute(predicate, definitions);
            // A predicate that can fail must not be reordered before one that may guard it.
            if (exceedsInliningLimit(predicate, substituted, definitions)
                    || (!retained.isEmpty() && Casts.canFail(substituted))) {
                retained.add(predicate);
            } else {
                inlined.addAll(Exprs.extractConjuncts(SimplifyExpressions.simplify(substituted)));
            }
        }
        predicates.clear();
        predicates.addAll(retained);
        return inlined;
    }

    private static boolean exceedsInliningLimit(Expr predicate, Expr substituted, Map<Symbol, Expr> definitions) {
        int nodeCount = Exprs.countTreeNodes(substituted);
        if (nodeCount <= MAX_FREELY_INLINED_NODE_COUNT) {
            return false;
        }
        long maxNodeCount = Exprs.countTreeNodes(predicate);
        for (Symbol symbol : Exprs.getSymbols(predicate)) {
            maxNodeCount +=
                    (long) MAX_INLINED_COPY_COUNT * Exprs.countTreeNodes(definitions.getOrDefault(symbol, symbol));
        }
        return nodeCount > maxNodeCount;
    }

    static List<Expr> rewritePredicates(List<Expr> predicates, List<Symbol> outputs, List<? extends Expr> values) {
        Map<Symbol, Expr> definitions = new HashMap<>();
        for (int i = 0; i < outputs.size() && !predicates.isEmpty(); i++) {
            definitions.put(outputs.get(i), values.get(i));
        }
        return predicates.stream()
                .flatMap(predicate ->
                        Exprs.extractConjuncts(SimplifyExpressions.simplify(Exprs.substitute(predicate, definitions)))
                                .stream())
                .toList();
    }

    static LogicalPlan addFilter(LogicalPlan input, List<Expr> predicates) {
        return predicates.isEmpty() ? input : new LogicalPlan.Filter(input, Exprs.and(predicates));
    }

    static List<Expr> concat(List<Expr> first, List<Expr> second) {
        return Stream.concat(first.stream(), second.stream()).toList();
    }

    private static LogicalPlan pushIntoJoin(LogicalPlan.Join join, List<Expr> predicates) {
        Symbol mark = join.mark();
        if (mark != null && (predicates.contains(mark) || predicates.contains(new Expr.Not(mark)))) {
            boolean isMarkTrue = predicates.contains(mark);
            JoinType joinType = isMarkTrue
                    ? JoinType.SEMI
                    : join.joinType() == JoinType.MARK ? JoinType.ANTI : JoinType.NULL_AWARE_ANTI;
            LogicalPlan filteringJoin =
                    new LogicalPlan.Join(joinType, join.left(), join.right(), join.keys(), join.conditions(), null);
            return push(
                    LogicalPlan.Project.appendColumns(
                            filteringJoin,
                            List.of(new LogicalPlan.Assignment<>(mark, isMarkTrue ? Expr.TRUE : Expr.FALSE))),
                    predicates);
        }
        for (Expr predicate : predicates) {
            if (predicate instanceof Expr.IsNull(Symbol nullTestedSymbol)
                    && asAntiJoin(join, nullTestedSymbol) instanceof LogicalPlan unmatched) {
                return push(unmatched, predicates);
            }
        }
        if (join.joinType() == JoinType.SINGLE
                && isUnconditional(join)
                && !CardinalityEstimator.hasOneRow(join.left())
                && !CardinalityEstimator.hasOneRow(join.right())) {
            // A scalar subquery that has been reduced to its one row can be joined at any point.
            LogicalPlan value =
                    LogicalPlan.Join.of(JoinType.SINGLE, LogicalPlan.Values.ONE_ROW, join.right(), List.of());
            return pushIntoJoin(LogicalPlan.Join.of(JoinType.INNER, join.left(), value, List.of()), predicates);
        }
        Set<Symbol> leftSymbols = Set.copyOf(join.left().output());
        Set<Symbol> rightSymbols = Set.copyOf(join.right().output());
        JoinType joinType = simplifyJoinType(join, predicates);
        List<Expr> conditions = new ArrayList<>(Exprs.extractConjuncts(Exprs.and(join.getPredicates())));
        if (joinType.isNullAware()) {
            Expr comparison = join.getPredicates().getFirst();
            conditions = new ArrayList<>(Exprs.extractConjuncts(Exprs.and(
                    join.getPredicates().subList(1, join.getPredicates().size()))));
            if (JoinPredicates.asKey(comparison, leftSymbols, rightSymbols) == null
                    || !rightSymbols.containsAll(Exprs.getSymbols(conditions))) {
                return push(rewriteNullAwareJoin(join, comparison, conditions), predicates);
            }
            List<Expr> remaining = new ArrayList<>(predicates);
            LogicalPlan probe = push(join.left(), extractPredicates(remaining, leftSymbols));
            return addFilter(
                    JoinPredicates.createJoin(
                            joinType, probe, push(join.right(), conditions), List.of(comparison), mark),
                    remaining);
        }
        List<Expr> remaining = new ArrayList<>(predicates);
        if (joinType == JoinType.INNER) {
            conditions.addAll(remaining);
            remaining.clear();
        }
        List<Expr> leftPredicates =
                new ArrayList<>(joinType.keepsUnmatchedRight() ? List.of() : extractPredicates(remaining, leftSymbols));
        List<Expr> rightPredicates =
                new ArrayList<>(joinType.keepsUnmatchedLeft() ? List.of() : extractPredicates(remaining, rightSymbols));
        if (joinType == JoinType.SEMI || joinType == JoinType.ANTI) {
            rightPredicates.addAll(
                    SetOperationFilters.copyToRight(leftPredicates, conditions, leftSymbols, rightSymbols));
        }
        if (!joinType.keepsUnmatchedLeft()) {
            leftPredicates.addAll(extractWithImpliedPredicates(conditions, leftSymbols));
        }
        if (!joinType.keepsUnmatchedRight()) {
            rightPredicates.addAll(extractWithImpliedPredicates(conditions, rightSymbols));
        }
        LogicalPlan probe = joinType.keepsUnmatchedLeft() ? join.left() : simplifyOuterJoins(join.left(), conditions);
        LogicalPlan build =
                joinType.keepsUnmatchedRight() ? join.right() : simplifyOuterJoins(join.right(), conditions);
        return addFilter(
                JoinPredicates.createJoin(
                        joinType, push(probe, leftPredicates), push(build, rightPredicates), conditions, mark),
                remaining);
    }

    /**
     * Rewrites an outer join to an anti join if {@code nullTestedSymbol} is null in exactly its null-padded rows;
     * otherwise returns null.
     */
    private static @Nullable LogicalPlan asAntiJoin(LogicalPlan.Join join, Symbol nullTestedSymbol) {
        boolean isLeftJoin = join.joinType() == JoinType.LEFT;
        LogicalPlan padded = isLeftJoin ? join.right() : join.left();
        if (!(isLeftJoin || join.joinType() == JoinType.RIGHT)
                || !padded.output().contains(nullTestedSymbol)
                || !JoinPredicates.rejectsNulls(Exprs.and(join.getPredicates()), Set.of(nullTestedSymbol))) {
            return null;
        }
        return LogicalPlan.Project.appendColumns(
                LogicalPlan.Join.of(
                        JoinType.ANTI, isLeftJoin ? join.left() : join.right(), padded, join.getPredicates()),
                padded.output().stream()
                        .distinct()
                        .map(column -> new LogicalPlan.Assignment<Expr>(column, new Expr.Literal(column.type(), null)))
                        .toList());
    }

    /**
     * Simplifies the outer joins of an input whose rows are output only if they satisfy the {@code conditions} of a
     * parent join.
     */
    private static LogicalPlan simplifyOuterJoins(LogicalPlan input, List<Expr> conditions) {
        if (conditions.isEmpty() || !(input instanceof LogicalPlan.Join join)) {
            return input;
        }
        JoinType joinType = simplifyJoinType(join, conditions);
        return new LogicalPlan.Join(
                joinType,
                simplifyOuterJoins(join.left(), conditions),
                joinType == JoinType.INNER ? simplifyOuterJoins(join.right(), conditions) : join.right(),
                join.keys(),
                join.conditions(),
                join.mark());
    }

    private static List<Expr> extractWithImpliedPredicates(List<Expr> conditions, Set<Symbol> side) {
        List<Expr> extracted = extractPredicates(conditions, side);
        return concat(
                extracted,
                conditions.stream()
                        .flatMap(predicate ->
                                Exprs.extractConjuncts(JoinPredicates.deriveImpliedPredicate(predicate, side)).stream())
                        .toList());
    }

    /** Returns the join type without the outer sides whose null-padded rows {@code predicates} reject. */
    private static JoinType simplifyJoinType(LogicalPlan.Join join, List<Expr> predicates) {
        JoinType joinType = join.joinType() == JoinType.SINGLE && CardinalityEstimator.hasOneRow(join.right())
                ? JoinType.LEFT
                : join.joinType();
        if (joinType != JoinType.LEFT && joinType != JoinType.RIGHT && joinType != JoinType.FULL) {
            return joinType;
        }
        boolean alwaysMatches = CardinalityEstimator.hasOneRow(join.right()) && isUnconditional(join);
        boolean keepsLeft = joinType.keepsUnmatchedLeft()
                && !alwaysMatches
                && !JoinPredicates.rejectsNulls(
                        Exprs.and(predicates), Set.copyOf(join.right().output()));
        boolean keepsRight = joinType.keepsUnmatchedRight()
                && !JoinPredicates.rejectsNulls(
                        Exprs.and(predicates), Set.copyOf(join.left().output()));
        return keepsLeft ? (keepsRight ? JoinType.FULL : JoinType.LEFT) : keepsRight ? JoinType.RIGHT : JoinType.INNER;
    }

    /**
     * The mark is true if {@code comparison} is true for some row, and otherwise null if it is not false for some row.
     */
    private static LogicalPlan rewriteNullAwareJoin(LogicalPlan.Join join, Expr comparison, List<Expr> conditions) {
        List<Expr> notFalseConditions = new ArrayList<>(conditions);
        Exprs.extractConjuncts(comparison)
                .forEach(term -> notFalseConditions.add(new Expr.Compare(Comparison.DISTINCT, term, Expr.FALSE)));
        Symbol mark = join.mark();
        if (mark == null) {
            return LogicalPlan.Join.of(JoinType.ANTI, join.left(), join.right(), notFalseConditions);
        }
        Symbol trueMark = Symbol.create("found", Type.Primitive.BOOLEAN);
        Symbol notFalseMark = Symbol.create("maybe", Type.Primitive.BOOLEAN);
        Map<Symbol, Symbol> renamed = new HashMap<>();
        // Copies of nested null-aware joins would double at each level.
        boolean useCte = Plans.contains(
                join.right(),
                plan -> plan instanceof LogicalPlan.Join nested
                        && nested.joinType().isNullAware());
        long id = Symbol.newId();
        List<Symbol> columns = join.right().output().stream().distinct().toList();
        LogicalPlan right = useCte
                ? new LogicalPlan.CteScan(id, LogicalPlan.Assignment.zip(Symbol.createCopies(columns), columns))
                : join.right();
        Map<Symbol, Symbol> firstMapping = new HashMap<>();
        LogicalPlan rightCopy = useCte
                ? new LogicalPlan.CteScan(id, LogicalPlan.Assignment.zip(Symbol.createCopies(columns), columns))
                : Plans.copy(right, renamed);
        for (int i = 0; useCte && i < columns.size(); i++) {
            firstMapping.put(columns.get(i), right.output().get(i));
            renamed.put(columns.get(i), rightCopy.output().get(i));
        }
        LogicalPlan first = new LogicalPlan.Join(
                JoinType.MARK,
                join.left(),
                right,
                List.of(),
                concat(conditions, List.of(comparison)).stream()
                        .map(predicate -> Exprs.substitute(predicate, firstMapping))
                        .toList(),
                trueMark);
        LogicalPlan second = new LogicalPlan.Join(
                JoinType.MARK,
                first,
                rightCopy,
                List.of(),
                notFalseConditions.stream()
                        .map(predicate -> Exprs.substitute(predicate, renamed))
                        .toList(),
                notFalseMark);
        Expr value = new Expr.Or(List.of(
                trueMark, new Expr.And(List.of(notFalseMark, new Expr.Literal(Type.Primitive.BOOLEAN, null)))));
        LogicalPlan marked =
                LogicalPlan.Project.appendColumns(second, List.of(new LogicalPlan.Assignment<>(mark, value)));
        return useCte ? new LogicalPlan.MaterializedCte(id, join.right(), marked) : marked;
    }

    private static boolean isUnconditional(LogicalPlan.Join join) {
        return Exprs.extractConjuncts(Exprs.and(join.getPredicates())).isEmpty();
    }
}
