package dev.sheaf.planner.optimizer;

import dev.sheaf.columnar.memory.QueryScope;
import dev.sheaf.columnar.type.Type;
import dev.sheaf.expression.Expr;
import dev.sheaf.expression.Symbol;
import dev.sheaf.operators.join.JoinType;
import dev.sheaf.planner.plan.LogicalPlan;
import dev.sheaf.planner.plan.Plans;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Rewrites a lateral subquery that unnests the outer row's lists, and then only filters, projects or joins their
 * elements, to the same operators over the outer rows. A domain join would group and join the outer rows by their lists.
 */
record LateralUnnestInliner(LogicalPlan left, Predicate<LogicalPlan> isCorrelated) {
    /** Returns the equivalent of {@code apply} with {@code right} as its subquery, or null. */
    @Nullable
    LogicalPlan inline(LogicalPlan.Apply apply, LogicalPlan right) {
        if (apply.joinType() == JoinType.INNER) {
            return replaceSource(right) instanceof LogicalPlan inlined
                    ? new LogicalPlan.Filter(inlined, apply.condition())
                    : null;
        }
        return apply.joinType() == JoinType.LEFT
                        && apply.condition().equals(Expr.TRUE)
                        && right instanceof LogicalPlan.Unnest unnest
                        && unnest.input().equals(LogicalPlan.Values.ONE_ROW)
                        && unnest.ordinality() == null
                ? unnestWithPadding(unnest)
                : null;
    }

    /** Unnesting pads shorter lists with nulls, so a further list of one element keeps a row whose lists are empty. */
    private LogicalPlan unnestWithPadding(LogicalPlan.Unnest unnest) {
        List<LogicalPlan.Assignment<Expr>> lists = new ArrayList<>(unnest.lists());
        lists.add(new LogicalPlan.Assignment<>(
                Symbol.create("padding", Type.Primitive.BOOLEAN),
                new Expr.Literal(new Type.ListType(Type.Primitive.BOOLEAN), List.of(true))));
        return LogicalPlan.Project.of(
                new LogicalPlan.Unnest(left, lists, null),
                Stream.concat(left.output().stream(), unnest.output().stream()).toList());
    }

    /** Returns {@code plan} with {@link #left} in place of the single row that it starts from, or null if it has another form. */
    private @Nullable LogicalPlan replaceSource(LogicalPlan plan) {
        QueryScope.checkpoint();
        return switch (plan) {
            case LogicalPlan.Values values when values.equals(LogicalPlan.Values.ONE_ROW) -> left;
            case LogicalPlan.Unnest _, LogicalPlan.Filter _ ->
                replaceSource(plan.inputs().getFirst()) instanceof LogicalPlan input
                        ? Plans.mapInputs(plan, _ -> input)
                        : null;
            case LogicalPlan.Project project
            when replaceSource(project.input()) instanceof LogicalPlan input -> {
                List<LogicalPlan.Assignment<Expr>> columns = new ArrayList<>(
                        LogicalPlan.Project.of(left, left.output()).assignments());
                columns.addAll(project.assignments());
                yield new LogicalPlan.Project(input, columns);
            }
            case LogicalPlan.Join join
            when !join.joinType().keepsUnmatchedRight()
                    && join.joinType().outputsLeft()
                    && join.keys().isEmpty()
                    && !isCorrelated.test(join.right())
                    && replaceSource(join.left()) instanceof LogicalPlan input ->
                new LogicalPlan.Join(join.joinType(), input, join.right(), List.of(), join.conditions(), join.mark());
            default -> null;
        };
    }
}
