package dev.sheaf.planner.optimizer;

import static dev.sheaf.operators.join.JoinType.INNER;
import static dev.sheaf.operators.join.JoinType.MARK;
import static dev.sheaf.operators.join.JoinType.SEMI;
import static dev.sheaf.planner.optimizer.PlanBuilder.scan;
import static dev.sheaf.planner.optimizer.PlanPattern.cteScan;
import static dev.sheaf.planner.optimizer.PlanPattern.filter;
import static dev.sheaf.planner.optimizer.PlanPattern.join;
import static dev.sheaf.planner.optimizer.PlanPattern.materializedCte;
import static dev.sheaf.planner.optimizer.PlanPattern.node;
import static dev.sheaf.planner.optimizer.PlanPattern.project;
import static dev.sheaf.planner.optimizer.PlanPattern.tableScan;
import static dev.sheaf.planner.optimizer.TestingExprs.A;
import static dev.sheaf.planner.optimizer.TestingExprs.B;
import static dev.sheaf.planner.optimizer.TestingExprs.X;
import static dev.sheaf.planner.optimizer.TestingExprs.Y;
import static dev.sheaf.planner.optimizer.TestingExprs.equal;
import static dev.sheaf.planner.optimizer.TestingExprs.less;
import static dev.sheaf.planner.optimizer.TestingExprs.or;

import dev.sheaf.expression.Expr;
import dev.sheaf.planner.plan.LogicalPlan;
import java.util.List;
import org.junit.jupiter.api.Test;

class RewriteDisjunctiveJoinTest extends RuleTest {
    private final Expr disjunction = or(equal(A, X), equal(B, Y));

    RewriteDisjunctiveJoinTest() {
        super(new RewriteDisjunctiveJoin());
    }

    @Test
    void expandsBothInputsOfInnerJoin() {
        assertRewrites(
                scan(1000, A, B).join(INNER, scan(100, X, Y), disjunction),
                project(join(
                                INNER,
                                filter(node(LogicalPlan.Expand.class, tableScan(A, B))),
                                filter(node(LogicalPlan.Expand.class, tableScan(X, Y))))
                        .with(join -> join.keys().size(), 2)));
    }

    @Test
    void rewritesSemiJoinToMarkJoins() {
        PlanPattern<?> firstTerm = join(MARK, List.of(equal(A, X)), tableScan(A, B), cteScan());
        assertRewrites(
                scan(1000, A, B).join(SEMI, scan(100, X, Y), disjunction),
                project(materializedCte(
                        tableScan(X, Y), filter(project(join(MARK, List.of(equal(B, Y)), firstTerm, cteScan()))))));
    }

    @Test
    void doesNotFireOnSmallBuildSide() {
        assertDoesNotFire(scan(1000, A, B).join(INNER, scan(10, X, Y), disjunction));
    }

    @Test
    void doesNotFireOnTermWithoutEquality() {
        assertDoesNotFire(scan(1000, A, B).join(INNER, scan(100, X, Y), or(equal(A, X), less(B, Y))));
    }
}
