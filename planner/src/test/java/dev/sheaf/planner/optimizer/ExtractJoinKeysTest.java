package dev.sheaf.planner.optimizer;

import static dev.sheaf.operators.join.JoinType.INNER;
import static dev.sheaf.operators.join.JoinType.LEFT;
import static dev.sheaf.planner.optimizer.PlanBuilder.scan;
import static dev.sheaf.planner.optimizer.PlanPattern.join;
import static dev.sheaf.planner.optimizer.PlanPattern.tableScan;
import static dev.sheaf.planner.optimizer.TestingExprs.A;
import static dev.sheaf.planner.optimizer.TestingExprs.X;
import static dev.sheaf.planner.optimizer.TestingExprs.and;
import static dev.sheaf.planner.optimizer.TestingExprs.equal;
import static dev.sheaf.planner.optimizer.TestingExprs.less;

import dev.sheaf.planner.plan.LogicalPlan;
import java.util.List;
import org.junit.jupiter.api.Test;

class ExtractJoinKeysTest extends RuleTest {

    ExtractJoinKeysTest() {
        super(new ExtractJoinKeys());
    }

    @Test
    void separatesKeysFromConditions() {
        assertRewrites(
                scan(10, A).joinOnCondition(LEFT, scan(10, X), and(equal(X, A), less(X, 5))),
                join(LEFT, List.of(equal(A, X)), tableScan(A), tableScan(X))
                        .with(LogicalPlan.Join::conditions, List.of(less(X, 5))));
    }

    @Test
    void extractsKeyFromFilterAboveCrossJoin() {
        assertRewrites(
                scan(10, A).join(INNER, scan(10, X)).filter(equal(A, X)),
                join(INNER, List.of(equal(A, X)), tableScan(A), tableScan(X)));
    }

    @Test
    void doesNotPushOtherFilters() {
        assertDoesNotFire(scan(10, A).join(INNER, scan(10, X), equal(A, X)).filter(less(A, 5)));
    }
}
