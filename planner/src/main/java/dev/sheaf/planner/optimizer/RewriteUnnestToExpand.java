package dev.sheaf.planner.optimizer;

import dev.sheaf.expression.Expr;
import dev.sheaf.expression.function.nested.ListConstructor;
import dev.sheaf.planner.plan.LogicalPlan;
import dev.sheaf.planner.plan.Plans;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;

/**
 * Below an order-insensitive aggregation, avoids building lists from constructors or literals, such as those of
 * UNPIVOT. Each batch is output once per element index.
 */
final class RewriteUnnestToExpand implements OptimizerRule {
    /** Each element needs a projection, whose setup cost dominates for a long list of constants. */
    private static final int MAX_ELEMENT_COUNT = 200;

    @Override
    public LogicalPlan apply(LogicalPlan root) {
        return Plans.rewriteBottomUp(
                root,
                plan -> plan instanceof LogicalPlan.Aggregate aggregate
                                && aggregate.calls().stream()
                                        .noneMatch(
                                                call -> call.value().function().dependsOnOrder())
                        ? Plans.mapInputs(plan, RewriteUnnestToExpand::rewriteUnordered)
                        : plan);
    }

    private static LogicalPlan rewriteUnordered(LogicalPlan plan) {
        return switch (plan) {
            case LogicalPlan.Project _, LogicalPlan.Filter _ ->
                Plans.mapInputs(plan, RewriteUnnestToExpand::rewriteUnordered);
            case LogicalPlan.Unnest unnest when unnest.ordinality() == null -> toExpand(unnest);
            default -> plan;
        };
    }

    private static LogicalPlan toExpand(LogicalPlan.Unnest unnest) {
        List<List<Expr>> lists =
                unnest.lists().stream().map(list -> getElements(list.value())).toList();
        int length = lists.getFirst().size();
        if (length == 0 || length > MAX_ELEMENT_COUNT || lists.stream().anyMatch(list -> list.size() != length)) {
            return unnest;
        }
        return new LogicalPlan.Expand(
                unnest.input(),
                unnest.output(),
                IntStream.range(0, length)
                        .mapToObj(elementIndex -> {
                            List<Expr> projection =
                                    new ArrayList<>(unnest.input().output());
                            lists.forEach(list -> projection.add(list.get(elementIndex)));
                            return projection;
                        })
                        .toList());
    }

    /** Returns an empty list unless {@code list} is a constructor call or a literal. */
    private static List<Expr> getElements(Expr list) {
        return switch (list) {
            case Expr.Call call when call.function() instanceof ListConstructor -> call.arguments();
            case Expr.Literal(var type, List<?> items) ->
                items.stream()
                        .<Expr>map(item -> new Expr.Literal(type.children().getFirst(), item))
                        .toList();
            default -> List.of();
        };
    }
}
