package dev.sheaf.planner.optimizer;

import static dev.sheaf.planner.optimizer.PlanBuilder.scan;
import static dev.sheaf.planner.optimizer.PlanPattern.aggregate;
import static dev.sheaf.planner.optimizer.PlanPattern.filter;
import static dev.sheaf.planner.optimizer.PlanPattern.node;
import static dev.sheaf.planner.optimizer.PlanPattern.tableScan;
import static dev.sheaf.planner.optimizer.TestingExprs.A;
import static dev.sheaf.planner.optimizer.TestingExprs.B;
import static dev.sheaf.planner.optimizer.TestingExprs.RESULT;
import static dev.sheaf.planner.optimizer.TestingExprs.X;
import static dev.sheaf.planner.optimizer.TestingExprs.Y;
import static dev.sheaf.planner.optimizer.TestingExprs.aggregateCall;
import static dev.sheaf.planner.optimizer.TestingExprs.call;
import static dev.sheaf.planner.optimizer.TestingExprs.less;
import static dev.sheaf.planner.optimizer.TestingExprs.literal;

import dev.sheaf.columnar.type.Type;
import dev.sheaf.expression.Expr;
import dev.sheaf.planner.plan.LogicalPlan;
import java.util.List;
import org.junit.jupiter.api.Test;

class RewriteUnnestToExpandTest extends RuleTest {
    private final PlanBuilder unnested = scan(10, A, B).unnest(X, call("list_value", A, B));

    RewriteUnnestToExpandTest() {
        super(new RewriteUnnestToExpand());
    }

    @Test
    void expandsListConstructor() {
        assertRewrites(
                unnested.aggregate(RESULT, aggregateCall("max", X)),
                aggregate(
                        List.of(),
                        node(LogicalPlan.Expand.class, tableScan(A, B))
                                .with(LogicalPlan.Expand::projections, List.of(List.of(A, B, A), List.of(A, B, B)))));
    }

    @Test
    void expandsListLiteralInParallel() {
        Expr list = new Expr.Literal(new Type.ListType(Type.Primitive.BIGINT), List.of(1L, 3L));
        assertRewrites(
                unnested.unnest(Y, list).filter(less(X, 5)).distinct(Y),
                aggregate(
                        List.of(Y),
                        filter(node(LogicalPlan.Expand.class, tableScan(A, B))
                                .with(
                                        LogicalPlan.Expand::projections,
                                        List.of(List.of(A, B, A, literal(1)), List.of(A, B, B, literal(3)))))));
    }

    @Test
    void doesNotFireOnListsOfDifferentLengths() {
        assertDoesNotFire(unnested.unnest(Y, call("list_value", A)).distinct(Y));
    }

    @Test
    void doesNotFireBelowOrderDependentAggregate() {
        assertDoesNotFire(unnested.aggregate(RESULT, aggregateCall("list", X)));
    }
}
