package dev.sheaf.planner.optimizer;

import static dev.sheaf.operators.join.JoinType.INNER;
import static dev.sheaf.planner.optimizer.PlanBuilder.scan;
import static dev.sheaf.planner.optimizer.PlanPattern.join;
import static dev.sheaf.planner.optimizer.PlanPattern.tableScan;
import static dev.sheaf.planner.optimizer.TestingExprs.A;
import static dev.sheaf.planner.optimizer.TestingExprs.B;
import static dev.sheaf.planner.optimizer.TestingExprs.X;
import static dev.sheaf.planner.optimizer.TestingExprs.equal;
import static dev.sheaf.planner.optimizer.TestingExprs.greater;

import java.util.List;
import org.junit.jupiter.api.Test;

class InferBuildSideFiltersTest extends RuleTest {

    InferBuildSideFiltersTest() {
        super(new InferBuildSideFilters());
    }

    @Test
    void filtersBuildSide() {
        assertRewrites(
                scan(10, A).withFilters(greater(A, 2)).join(INNER, scan(10, X), equal(A, X)),
                join(INNER, tableScan(List.of(A), greater(A, 2)), tableScan(List.of(X), greater(X, 2))));
    }

    @Test
    void doesNotFilterProbeSide() {
        assertDoesNotFire(scan(10, A).join(INNER, scan(10, X).withFilters(greater(X, 2)), equal(A, X)));
    }

    @Test
    void doesNotFireOnNonKeyFilter() {
        assertDoesNotFire(scan(10, A, B).withFilters(greater(B, 2)).join(INNER, scan(10, X), equal(A, X)));
    }
}
