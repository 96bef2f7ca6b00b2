package dev.sheaf.planner.optimizer;

import static dev.sheaf.operators.join.JoinType.INNER;
import static dev.sheaf.operators.join.JoinType.LEFT;
import static dev.sheaf.operators.join.JoinType.MARK;
import static dev.sheaf.operators.join.JoinType.RIGHT;
import static dev.sheaf.planner.optimizer.PlanBuilder.scan;
import static dev.sheaf.planner.optimizer.PlanPattern.join;
import static dev.sheaf.planner.optimizer.PlanPattern.tableScan;
import static dev.sheaf.planner.optimizer.TestingExprs.A;
import static dev.sheaf.planner.optimizer.TestingExprs.B;
import static dev.sheaf.planner.optimizer.TestingExprs.X;
import static dev.sheaf.planner.optimizer.TestingExprs.Y;
import static dev.sheaf.planner.optimizer.TestingExprs.equal;
import static dev.sheaf.planner.optimizer.TestingExprs.less;

import java.util.List;
import org.junit.jupiter.api.Test;

class ReorderJoinsTest extends RuleTest {

    ReorderJoinsTest() {
        super(new ReorderJoins());
    }

    @Test
    void buildsOnSmallerInput() {
        assertRewrites(
                scan(10, A).join(INNER, scan(1000, X), equal(A, X)),
                join(INNER, List.of(equal(X, A)), tableScan(X), tableScan(A)));
        assertRewrites(
                scan(10, A).join(LEFT, scan(1000, X), equal(A, X)),
                join(RIGHT, List.of(equal(X, A)), tableScan(X), tableScan(A)));
    }

    @Test
    void avoidsCrossJoinAndJoinsSelectiveInputFirst() {
        PlanBuilder facts = scan(100_000, A, B).withDistinctCount(A, 100).withDistinctCount(B, 1000);
        assertRewrites(
                scan(100, X)
                        .join(INNER, scan(1000, Y).withFilters(less(Y, 10)))
                        .join(INNER, facts, equal(X, A), equal(Y, B)),
                join(
                        INNER,
                        List.of(equal(A, X)),
                        join(INNER, List.of(equal(B, Y)), tableScan(A, B), tableScan(List.of(Y), less(Y, 10))),
                        tableScan(X)));
    }

    @Test
    void doesNotFireOnOptimalOrder() {
        assertDoesNotFire(scan(1000, A).join(INNER, scan(10, X), equal(A, X)));
    }

    @Test
    void doesNotSwapInputsOfMarkJoin() {
        assertDoesNotFire(scan(10, A).join(MARK, scan(1000, X), equal(A, X)));
    }
}
