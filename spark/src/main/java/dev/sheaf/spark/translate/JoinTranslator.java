package dev.sheaf.spark.translate;

import dev.sheaf.columnar.type.Type;
import dev.sheaf.expression.Expr;
import dev.sheaf.expression.Exprs;
import dev.sheaf.expression.Symbol;
import dev.sheaf.operators.join.JoinType;
import dev.sheaf.planner.optimizer.CardinalityEstimator;
import dev.sheaf.planner.plan.LogicalPlan;
import dev.sheaf.spark.convert.FallbackException;
import dev.sheaf.spark.convert.ScalaConverters;
import dev.sheaf.spark.expression.ExpressionTranslator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.spark.sql.catalyst.optimizer.BuildLeft$;
import org.apache.spark.sql.catalyst.plans.Cross$;
import org.apache.spark.sql.catalyst.plans.ExistenceJoin;
import org.apache.spark.sql.catalyst.plans.FullOuter$;
import org.apache.spark.sql.catalyst.plans.Inner$;
import org.apache.spark.sql.catalyst.plans.LeftAnti$;
import org.apache.spark.sql.catalyst.plans.LeftOuter$;
import org.apache.spark.sql.catalyst.plans.LeftSemi$;
import org.apache.spark.sql.catalyst.plans.RightOuter$;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.joins.BaseJoinExec;
import org.apache.spark.sql.execution.joins.BroadcastHashJoinExec;
import org.apache.spark.sql.execution.joins.BroadcastNestedLoopJoinExec;
import org.apache.spark.sql.execution.joins.ShuffledHashJoinExec;
import org.apache.spark.sql.execution.joins.SortMergeJoinExec;

/** Translates Spark joins to Sheaf's hash join, which builds on its right input. */
final class JoinTranslator {
    private static final Map<org.apache.spark.sql.catalyst.plans.JoinType, JoinType> JOIN_TYPES = Map.of(
            Inner$.MODULE$, JoinType.INNER,
            Cross$.MODULE$, JoinType.INNER,
            LeftOuter$.MODULE$, JoinType.LEFT,
            RightOuter$.MODULE$, JoinType.RIGHT,
            FullOuter$.MODULE$, JoinType.FULL,
            LeftSemi$.MODULE$, JoinType.SEMI,
            LeftAnti$.MODULE$, JoinType.ANTI);

    private JoinTranslator() {}

    static TranslatedPlan translateBroadcastHashJoin(BroadcastHashJoinExec node, List<TranslatedPlan> inputs) {
        return translateJoin(
                node,
                node.isNullAwareAntiJoin() ? JoinType.NULL_AWARE_ANTI : getJoinType(node),
                node.buildSide() instanceof BuildLeft$,
                inputs);
    }

    static TranslatedPlan translateNestedLoopJoin(BroadcastNestedLoopJoinExec node, List<TranslatedPlan> inputs) {
        boolean buildLeft = node.buildSide() instanceof BuildLeft$;
        JoinType kind = buildLeft ? swapSides(getJoinType(node)) : getJoinType(node);
        FallbackException.throwIf(
                kind.keepsUnmatchedRight() || !kind.outputsLeft(),
                "its result depends on which broadcast rows matched in any task");
        return translateJoin(node, getJoinType(node), buildLeft, inputs);
    }

    static TranslatedPlan translateShuffledHashJoin(ShuffledHashJoinExec node, List<TranslatedPlan> inputs) {
        return translateJoin(node, getJoinType(node), node.buildSide() instanceof BuildLeft$, inputs);
    }

    static TranslatedPlan translateSortMergeJoin(SortMergeJoinExec node, List<TranslatedPlan> inputs) {
        CardinalityEstimator estimator = new CardinalityEstimator();
        boolean buildLeft = estimator.estimateRowCount(inputs.getFirst().plan())
                < estimator.estimateRowCount(inputs.getLast().plan());
        return translateJoin(node, getJoinType(node), buildLeft && getJoinType(node) != JoinType.MARK, inputs);
    }

    private static JoinType getJoinType(BaseJoinExec node) {
        return node.joinType() instanceof ExistenceJoin
                ? JoinType.MARK
                : Optional.ofNullable(JOIN_TYPES.get(node.joinType()))
                        .orElseThrow(() -> new FallbackException("the join type " + node.joinType()));
    }

    private static JoinType swapSides(JoinType kind) {
        return Optional.ofNullable(kind.flip())
                .orElseThrow(() -> new FallbackException("an existence join that builds on its left side"));
    }

    private static TranslatedPlan translateJoin(
            BaseJoinExec node, JoinType kind, boolean buildLeft, List<TranslatedPlan> inputs) {
        TranslatedPlan left = inputs.getFirst();
        TranslatedPlan right = inputs.getLast();
        TranslatedPlan probe = buildLeft ? right : left;
        TranslatedPlan build = buildLeft ? left : right;
        List<Expr> probeKeys = probe.createTranslator().translateAll(buildLeft ? node.rightKeys() : node.leftKeys());
        List<Expr> buildKeys = build.createTranslator().translateAll(buildLeft ? node.leftKeys() : node.rightKeys());
        List<LogicalPlan.JoinKey> keys = IntStream.range(0, probeKeys.size())
                .mapToObj(k -> new LogicalPlan.JoinKey(probeKeys.get(k), buildKeys.get(k), false))
                .toList();
        List<Symbol> joinedSymbols =
                Stream.concat(left.symbols().stream(), right.symbols().stream()).toList();
        ExpressionTranslator conditionTranslator = new ExpressionTranslator(
                Stream.concat(left.attributes().stream(), right.attributes().stream())
                        .toList(),
                joinedSymbols,
                left.listener());
        List<Expr> conditions = ScalaConverters.toOptional(node.condition())
                .map(conditionTranslator::translateJoinCondition)
                .map(Exprs::extractConjuncts)
                .orElse(List.of());
        Symbol mark = kind == JoinType.MARK ? Symbol.create("exists", Type.Primitive.BOOLEAN) : null;
        return new TranslatedPlan(
                new LogicalPlan.Join(
                        buildLeft ? swapSides(kind) : kind, probe.plan(), build.plan(), keys, conditions, mark),
                ScalaConverters.toList(((SparkPlan) node).output()),
                kind.outputsRight()
                        ? joinedSymbols
                        : Stream.concat(left.symbols().stream(), Stream.ofNullable(mark))
                                .toList(),
                left.listener());
    }
}
