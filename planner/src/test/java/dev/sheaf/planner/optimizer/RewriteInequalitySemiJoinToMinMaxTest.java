package dev.sheaf.planner.optimizer;

import static dev.sheaf.operators.join.JoinType.INNER;
import static dev.sheaf.operators.join.JoinType.SEMI;
import static dev.sheaf.planner.optimizer.PlanBuilder.scan;
import static dev.sheaf.planner.optimizer.PlanPattern.aggregate;
import static dev.sheaf.planner.optimizer.PlanPattern.join;
import static dev.sheaf.planner.optimizer.PlanPattern.project;
import static dev.sheaf.planner.optimizer.PlanPattern.tableScan;
import static dev.sheaf.planner.optimizer.TestingExprs.A;
import static dev.sheaf.planner.optimizer.TestingExprs.B;
import static dev.sheaf.planner.optimizer.TestingExprs.X;
import static dev.sheaf.planner.optimizer.TestingExprs.Y;
import static dev.sheaf.planner.optimizer.TestingExprs.equal;
import static dev.sheaf.planner.optimizer.TestingExprs.less;
import static dev.sheaf.planner.optimizer.TestingExprs.symbol;

import dev.sheaf.planner.plan.LogicalPlan;
import java.util.List;
import org.junit.jupiter.api.Test;

class RewriteInequalitySemiJoinToMinMaxTest extends RuleTest {
    private final PlanBuilder repeatedKeys = scan(1000, X, Y).withDistinctCount(X, 10);

    RewriteInequalitySemiJoinToMinMaxTest() {
        super(new RewriteInequalitySemiJoinToMinMax());
    }

    @Test
    void comparesWithMaximumPerKey() {
        assertRewrites(
                scan(10, A, B).join(SEMI, repeatedKeys, equal(A, X), less(B, Y)),
                join(SEMI, List.of(equal(A, X)), tableScan(A, B), aggregate(List.of(X), project(tableScan(X, Y))))
                        .with(LogicalPlan.Join::conditions, List.of(less(B, symbol("max")))));
    }

    @Test
    void doesNotFireOnUniqueKeys() {
        assertDoesNotFire(scan(10, A, B).join(SEMI, scan(1000, X, Y), equal(A, X), less(B, Y)));
    }

    @Test
    void doesNotFireOnInnerJoin() {
        assertDoesNotFire(scan(10, A, B).join(INNER, repeatedKeys, equal(A, X), less(B, Y)));
    }
}
