package dev.sheaf.planner.optimizer;

import static dev.sheaf.operators.join.JoinType.FULL;
import static dev.sheaf.operators.join.JoinType.LEFT;
import static dev.sheaf.operators.join.JoinType.RIGHT;
import static dev.sheaf.planner.optimizer.PlanBuilder.scan;
import static dev.sheaf.planner.optimizer.PlanPattern.aggregate;
import static dev.sheaf.planner.optimizer.PlanPattern.join;
import static dev.sheaf.planner.optimizer.PlanPattern.tableScan;
import static dev.sheaf.planner.optimizer.TestingExprs.A;
import static dev.sheaf.planner.optimizer.TestingExprs.X;
import static dev.sheaf.planner.optimizer.TestingExprs.equal;
import static dev.sheaf.planner.optimizer.TestingExprs.greater;

import java.util.List;
import org.junit.jupiter.api.Test;

class InferOuterJoinFiltersTest extends RuleTest {

    InferOuterJoinFiltersTest() {
        super(new InferOuterJoinFilters());
    }

    @Test
    void filtersNullPaddedSide() {
        assertRewrites(
                scan(10, A).withFilters(greater(A, 5)).join(LEFT, scan(10, X).distinct(X), equal(A, X)),
                join(
                        LEFT,
                        tableScan(List.of(A), greater(A, 5)),
                        aggregate(List.of(X), tableScan(List.of(X), greater(X, 5)))));
        assertRewrites(
                scan(10, A).join(RIGHT, scan(10, X).withFilters(greater(X, 5)), equal(A, X)),
                join(RIGHT, tableScan(List.of(A), greater(A, 5)), tableScan(List.of(X), greater(X, 5))));
    }

    @Test
    void doesNotFilterPreservedSide() {
        assertDoesNotFire(scan(10, A).join(LEFT, scan(10, X).withFilters(greater(X, 5)), equal(A, X)));
        assertDoesNotFire(scan(10, A).withFilters(greater(A, 5)).join(FULL, scan(10, X), equal(A, X)));
    }
}
