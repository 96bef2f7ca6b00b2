package dev.sheaf.planner.optimizer;

import dev.sheaf.columnar.type.Type;
import dev.sheaf.expression.Expr;
import dev.sheaf.expression.Exprs;
import dev.sheaf.expression.Symbol;
import dev.sheaf.expression.cast.Casts;
import dev.sheaf.operators.join.JoinType;
import dev.sheaf.planner.plan.LogicalPlan;
import dev.sheaf.planner.plan.Plans;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Rewrites a join on {@code a = b OR c = d}, which would otherwise be a nested loop join, to use keys. If the join
 * outputs both sides, each row is expanded once per term, with that term's keys and nulls for the others, and a pair is
 * retained only for the first term that is true for it. Whether a row has any match is computed by one mark join per
 * term.
 */
final class RewriteDisjunctiveJoin implements OptimizerRule {
    /** With fewer build rows, a nested loop is as fast as a hash lookup. */
    private static final int MIN_BUILD_ROW_COUNT = 64;

    /** The threshold if the rewrite makes the larger input the build side. */
    private static final int MIN_MIRRORED_BUILD_ROW_COUNT = 256;

    /** The total key size of the expanded rows is quadratic in the term count. */
    private static final int MAX_TERM_COUNT = 8;

    /** An equality in the term at {@code termIndex}, and the columns of its two operands. */
    private record DisjunctKey(int termIndex, LogicalPlan.Assignment<Expr> left, LogicalPlan.Assignment<Expr> right) {}

    @Override
    public LogicalPlan apply(LogicalPlan root) {
        if (!Plans.contains(root, RewriteDisjunctiveJoin::mayApply)) {
            return root;
        }
        CardinalityEstimator estimator = new CardinalityEstimator();
        estimator.estimateRowCount(root);
        return Plans.rewriteBottomUp(
                root, plan -> mayApply(plan) ? rewriteJoin((LogicalPlan.Join) plan, estimator) : plan);
    }

    private static boolean mayApply(LogicalPlan plan) {
        return plan instanceof LogicalPlan.Join join
                && join.keys().isEmpty()
                && join.conditions().stream().anyMatch(Expr.Or.class::isInstance);
    }

    private static LogicalPlan rewriteJoin(LogicalPlan.Join original, CardinalityEstimator estimator) {
        LogicalPlan.Join join = (original.joinType() == JoinType.RIGHT
                                || !original.joinType().outputsLeft())
                        && original.joinType().flip() instanceof JoinType mirror
                ? LogicalPlan.Join.of(
                        mirror, /* left= */ original.right(), /* right= */ original.left(), original.conditions())
                : original;
        for (Expr condition : join.conditions()) {
            if (condition instanceof Expr.Or disjunction && disjunction.terms().size() <= MAX_TERM_COUNT) {
                DisjunctionRewriter rewriter = new DisjunctionRewriter(join, disjunction);
                if (rewriter.keys.stream()
                                        .map(DisjunctKey::termIndex)
                                        .distinct()
                                        .count()
                                == disjunction.terms().size()
                        && estimator.estimateRowCount(original.right())
                                >= (join.joinType() == original.joinType()
                                        ? MIN_BUILD_ROW_COUNT
                                        : MIN_MIRRORED_BUILD_ROW_COUNT)
                        && rewriter.createRewrittenPlan() instanceof LogicalPlan rewritten) {
                    return LogicalPlan.Project.ofIfNeeded(rewritten, original.output());
                }
            }
        }
        return original;
    }

    private static final class DisjunctionRewriter {
        private final LogicalPlan.Join join;
        private final Expr.Or disjunction;
        private final List<DisjunctKey> keys = new ArrayList<>();
        private final long cteId = Symbol.newId();

        DisjunctionRewriter(LogicalPlan.Join join, Expr.Or disjunction) {
            this.join = join;
            this.disjunction = disjunction;
            Set<Symbol> left = Set.copyOf(join.left().output());
            Set<Symbol> right = Set.copyOf(join.right().output());
            for (int termIndex = 0; termIndex < disjunction.terms().size(); termIndex++) {
                for (Expr conjunct : Exprs.extractConjuncts(disjunction.terms().get(termIndex))) {
                    if (JoinPredicates.asKey(conjunct, left, right) instanceof LogicalPlan.JoinKey key
                            && !key.nullsMatch()
                            && !Casts.canFail(conjunct)) {
                        keys.add(new DisjunctKey(
                                termIndex,
                                LogicalPlan.Assignment.withNewSymbol("key", key.left()),
                                LogicalPlan.Assignment.withNewSymbol("key", key.right())));
                    }
                }
            }
        }

        private @Nullable LogicalPlan createRewrittenPlan() {
            if (join.joinType() == JoinType.INNER) {
                return createEquiJoin(join.left(), join.right(), Expr.TRUE);
            }
            // Evaluated separately, a term would run on pairs from which an earlier term guards it.
            if (Casts.canFail(disjunction)) {
                return null;
            }
            Symbol hasMatch =
                    Objects.requireNonNullElseGet(join.mark(), () -> Symbol.create("found", Type.Primitive.BOOLEAN));
            LogicalPlan body = switch (join.joinType()) {
                case MARK -> createMarkJoins(hasMatch);
                case SEMI -> new LogicalPlan.Filter(createMarkJoins(hasMatch), hasMatch);
                case ANTI -> new LogicalPlan.Filter(createMarkJoins(hasMatch), new Expr.Not(hasMatch));
                case LEFT ->
                    new LogicalPlan.Filter(
                            createEquiJoin(createMarkJoins(hasMatch), createRightCteScan(), hasMatch),
                            Exprs.or(List.of(new Expr.Not(hasMatch), createAnyTermPredicate(DisjunctKey::right))));
                default -> null;
            };
            return body == null ? null : new LogicalPlan.MaterializedCte(cteId, join.right(), body);
        }

        private LogicalPlan createRightCteScan() {
            List<Symbol> columns = join.right().output().stream().distinct().toList();
            return new LogicalPlan.CteScan(cteId, LogicalPlan.Assignment.zip(columns, columns));
        }

        /** Returns the left input with a {@code hasMatch} column. */
        private LogicalPlan createMarkJoins(Symbol hasMatch) {
            LogicalPlan plan = join.left();
            List<Expr> marks = new ArrayList<>();
            for (Expr term : disjunction.terms()) {
                Symbol mark = Symbol.create("found", Type.Primitive.BOOLEAN);
                plan = JoinPredicates.createJoin(
                        JoinType.MARK,
                        plan,
                        createRightCteScan(),
                        Exprs.extractConjuncts(Exprs.and(replaceDisjunction(term))),
                        mark);
                marks.add(mark);
            }
            return LogicalPlan.Project.appendColumns(
                    plan, List.of(new LogicalPlan.Assignment<>(hasMatch, Exprs.or(marks))));
        }

        private List<Expr> replaceDisjunction(Expr replacement) {
            return join.conditions().stream()
                    .map(condition -> condition.equals(disjunction) ? replacement : condition)
                    .toList();
        }

        /** @param hasMatch a left row for which this is false is expanded only once */
        private LogicalPlan createEquiJoin(LogicalPlan left, LogicalPlan right, Expr hasMatch) {
            List<Expr.When> firstTrue = new ArrayList<>();
            for (Expr term : disjunction.terms()) {
                firstTrue.add(new Expr.When(term, createTermPredicate(firstTrue.size(), DisjunctKey::left)));
            }
            return new LogicalPlan.Join(
                    join.joinType(),
                    expandByTerm(left, DisjunctKey::left, hasMatch),
                    expandByTerm(right, DisjunctKey::right, Expr.TRUE),
                    keys.stream()
                            .map(key -> new LogicalPlan.JoinKey(key.left.symbol(), key.right.symbol(), true))
                            .toList(),
                    replaceDisjunction(new Expr.Case(firstTrue, Expr.FALSE)),
                    null);
        }

        /**
         * A row is omitted for a term in which it has a null key. If {@code hasMatch} is false, it is output only for the
         * first term, regardless of its keys.
         */
        private LogicalPlan expandByTerm(
                LogicalPlan input, Function<DisjunctKey, LogicalPlan.Assignment<Expr>> side, Expr hasMatch) {
            List<Symbol> columns = input.output().stream().distinct().toList();
            Symbol isFirstTerm = Symbol.create("first", Type.Primitive.BOOLEAN);
            List<List<Expr>> projections = new ArrayList<>();
            for (int termIndex = 0; termIndex < disjunction.terms().size(); termIndex++) {
                List<Expr> projection = new ArrayList<>(columns);
                for (DisjunctKey key : keys) {
                    Expr value = side.apply(key).value();
                    projection.add(key.termIndex == termIndex ? value : new Expr.Literal(value.type(), null));
                }
                projection.add(termIndex == 0 ? Expr.TRUE : Expr.FALSE);
                projections.add(projection);
            }
            List<Symbol> output = new ArrayList<>(columns);
            keys.forEach(key -> output.add(side.apply(key).symbol()));
            output.add(isFirstTerm);
            return new LogicalPlan.Filter(
                    new LogicalPlan.Expand(input, output, projections),
                    SimplifyExpressions.simplify(new Expr.Case(
                            List.of(new Expr.When(hasMatch, createAnyTermPredicate(side))), isFirstTerm)));
        }

        private Expr createAnyTermPredicate(Function<DisjunctKey, LogicalPlan.Assignment<Expr>> side) {
            return Exprs.or(IntStream.range(0, disjunction.terms().size())
                    .mapToObj(termIndex -> createTermPredicate(termIndex, side))
                    .toList());
        }

        private Expr createTermPredicate(int termIndex, Function<DisjunctKey, LogicalPlan.Assignment<Expr>> side) {
            return Exprs.and(keys.stream()
                    .filter(key -> key.termIndex == termIndex)
                    .map(key -> Exprs.isNotNull(side.apply(key).symbol()))
                    .toList());
        }
    }
}
