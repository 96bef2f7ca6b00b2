package dev.sheaf.planner.optimizer;

import dev.sheaf.columnar.memory.QueryScope;
import dev.sheaf.columnar.type.Type;
import dev.sheaf.expression.Comparison;
import dev.sheaf.expression.Expr;
import dev.sheaf.expression.Exprs;
import dev.sheaf.expression.ParameterPlaceholder;
import dev.sheaf.expression.Symbol;
import dev.sheaf.expression.aggregate.AggregateCall;
import dev.sheaf.expression.aggregate.AggregateFunction;
import dev.sheaf.expression.aggregate.Count;
import dev.sheaf.expression.aggregate.ListAggregation;
import dev.sheaf.expression.function.nested.ListLambda;
import dev.sheaf.expression.function.nested.ListLength;
import dev.sheaf.operators.join.JoinType;
import dev.sheaf.planner.plan.LogicalPlan;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Rewrites EXISTS, IN and aggregate subqueries over the elements of the outer row's list to list functions. A domain
 * join would group and join the outer rows by their lists.
 */
final class ListSubqueryRewriter {
    /**
     * The rows of a subquery: the elements of {@code list} that satisfy {@code predicate}.
     *
     * @param columns each projected column, in terms of {@code element} and the outer columns
     */
    private record ElementRows(Expr list, Symbol element, Expr predicate, Map<Symbol, Expr> columns) {
        ElementRows filter(Expr condition) {
            return new ElementRows(list, element, evaluateIfSelected(condition), columns);
        }

        ElementRows project(List<LogicalPlan.Assignment<Expr>> assignments) {
            Map<Symbol, Expr> projected = new HashMap<>();
            assignments.forEach(column -> projected.put(column.symbol(), Exprs.substitute(column.value(), columns)));
            return new ElementRows(list, element, predicate, projected);
        }

        /** Null for an element that fails the predicate, on which {@code value} is not evaluated. */
        Expr evaluateIfSelected(Expr value) {
            Expr inlined = Exprs.substitute(value, columns);
            return predicate.equals(Expr.TRUE)
                    ? inlined
                    : new Expr.Case(List.of(new Expr.When(predicate, inlined)), new Expr.Literal(value.type(), null));
        }

        /** A lambda's body is opaque to later rewrites, so it is simplified here, and captures the parameter placeholders. */
        Expr transform(Expr body) {
            Map<Symbol, Expr> placeholders = new HashMap<>();
            Expr capturingBody = Exprs.rewriteBottomUp(SimplifyExpressions.simplify(body), node -> {
                if (node instanceof Expr.Call(ParameterPlaceholder _, var _, Type type)) {
                    Symbol captured = Symbol.create("parameter", type);
                    placeholders.put(captured, node);
                    return captured;
                }
                return node;
            });
            Expr values = ListLambda.createCall(ListLambda.LambdaKind.TRANSFORM, list, List.of(element), capturingBody);
            return new Expr.Coalesce(
                    List.of(Exprs.substitute(values, placeholders), new Expr.Literal(values.type(), List.of())));
        }

        Expr count() {
            Symbol isSelected = Symbol.create("selected", Type.Primitive.BOOLEAN);
            return ListLength.of(ListLambda.createCall(
                    ListLambda.LambdaKind.FILTER, transform(predicate), List.of(isSelected), isSelected));
        }

        Expr exists() {
            return new Expr.Compare(Comparison.GREATER, count(), new Expr.Literal(Type.Primitive.BIGINT, 0L));
        }
    }

    private ListSubqueryRewriter() {}

    /** Returns the equivalent of {@code apply} with {@code right} as its subquery, or null. */
    static @Nullable LogicalPlan rewrite(LogicalPlan.Apply apply, LogicalPlan right) {
        if (apply.mark() instanceof Symbol mark && findElementRows(right) instanceof ElementRows rows) {
            Expr exists = rows.filter(apply.condition()).exists();
            Expr value = apply.joinType() == JoinType.MARK
                    ? exists
                    : new Expr.Case(
                            List.of(
                                    new Expr.When(exists, Expr.TRUE),
                                    new Expr.When(
                                            rows.filter(new Expr.IsNull(apply.condition()))
                                                    .exists(),
                                            new Expr.Literal(Type.Primitive.BOOLEAN, null))),
                            Expr.FALSE);
            return LogicalPlan.Project.appendColumns(apply.left(), List.of(new LogicalPlan.Assignment<>(mark, value)));
        }
        if (!(apply.joinType().outputsRight()
                && apply.condition().equals(Expr.TRUE)
                && right instanceof LogicalPlan.Aggregate aggregate
                && aggregate.keys().isEmpty()
                && findElementRows(aggregate.input()) instanceof ElementRows rows)) {
            return null;
        }
        List<LogicalPlan.Assignment<Expr>> results = new ArrayList<>();
        for (LogicalPlan.Assignment<AggregateCall> call : aggregate.calls()) {
            if (!(aggregateElements(call.value(), rows) instanceof Expr result)) {
                return null;
            }
            results.add(new LogicalPlan.Assignment<>(call.symbol(), result));
        }
        return LogicalPlan.Project.appendColumns(apply.left(), results);
    }

    private static @Nullable Expr aggregateElements(AggregateCall call, ElementRows input) {
        ElementRows rows = call.filter().equals(Expr.TRUE) ? input : input.filter(call.filter());
        if (call.withModifiers(call.distinct(), Expr.TRUE).equals(Count.of(List.of()))) {
            return rows.count();
        }
        if (call.distinct()) {
            return null;
        }
        if (call.function() instanceof AggregateFunction.CompositeAggregate composite) {
            List<AggregateCall> unsupportedCalls = new ArrayList<>();
            Expr result = composite.expand(call.withModifiers(false, Expr.TRUE), part -> {
                if (aggregateElements(part, rows) instanceof Expr partResult) {
                    return partResult;
                }
                unsupportedCalls.add(part);
                return Symbol.create("unsupported", part.type());
            });
            return unsupportedCalls.isEmpty() ? result : null;
        }
        if (call.arguments().size() != 1 || !call.function().skipsNullRows()) {
            return null;
        }
        Symbol value = Symbol.create("value", call.arguments().getFirst().type());
        return ListAggregation.applyToElements(
                new AggregateCall(call.function(), List.of(value), call.type()),
                rows.transform(rows.evaluateIfSelected(call.arguments().getFirst())),
                value);
    }

    /** Returns null unless {@code plan} only filters and projects the elements of one list. */
    private static @Nullable ElementRows findElementRows(LogicalPlan plan) {
        QueryScope.checkpoint();
        return switch (plan) {
            case LogicalPlan.Unnest unnest
            when unnest.lists().size() == 1
                    && unnest.ordinality() == null
                    && unnest.lists().getFirst().value().type() instanceof Type.ListType
                    && isSingleEmptyRow(unnest.input()) ->
                new ElementRows(
                        unnest.lists().getFirst().value(),
                        unnest.lists().getFirst().symbol(),
                        Expr.TRUE,
                        Map.of());
            case LogicalPlan.Filter filter
            when findElementRows(filter.input()) instanceof ElementRows rows ->
                filter.predicate().equals(Expr.TRUE) ? rows : rows.filter(filter.predicate());
            case LogicalPlan.Project project
            when findElementRows(project.input()) instanceof ElementRows rows -> rows.project(project.assignments());
            default -> null;
        };
    }

    private static boolean isSingleEmptyRow(LogicalPlan plan) {
        return plan.output().isEmpty() && CardinalityEstimator.hasOneRow(plan);
    }
}
