package dev.sheaf.planner.optimizer;

import static dev.sheaf.operators.join.JoinType.LEFT;
import static dev.sheaf.planner.optimizer.PlanBuilder.scan;
import static dev.sheaf.planner.optimizer.PlanPattern.aggregate;
import static dev.sheaf.planner.optimizer.PlanPattern.filter;
import static dev.sheaf.planner.optimizer.PlanPattern.tableScan;
import static dev.sheaf.planner.optimizer.TestingExprs.A;
import static dev.sheaf.planner.optimizer.TestingExprs.B;
import static dev.sheaf.planner.optimizer.TestingExprs.C;
import static dev.sheaf.planner.optimizer.TestingExprs.RESULT;
import static dev.sheaf.planner.optimizer.TestingExprs.X;
import static dev.sheaf.planner.optimizer.TestingExprs.aggregateCall;
import static dev.sheaf.planner.optimizer.TestingExprs.equal;
import static dev.sheaf.planner.optimizer.TestingExprs.less;

import dev.sheaf.planner.plan.LogicalPlan;
import java.util.List;
import org.junit.jupiter.api.Test;

class PruneColumnsTest extends RuleTest {

    PruneColumnsTest() {
        super(new PruneColumns());
    }

    @Test
    void removesUnreferencedColumns() {
        assertRewrites(scan(10, A, B, C).filter(less(B, 5)).select(A), filter(less(B, 5), tableScan(A, B)));
    }

    @Test
    void removesUnreferencedAggregateCall() {
        assertRewrites(
                scan(10, A, B).aggregate(RESULT, aggregateCall("max", B), A).select(A),
                aggregate(List.of(A), tableScan(A)).with(LogicalPlan.Aggregate::calls, List.of()));
    }

    @Test
    void removesLeftJoinOnUniqueKey() {
        assertRewrites(
                scan(10, A).join(LEFT, scan(10, X).distinct(X), equal(A, X)).select(A), tableScan(A));
    }

    @Test
    void retainsLeftJoinThatMayDuplicateRows() {
        assertDoesNotFire(scan(10, A).join(LEFT, scan(10, X), equal(A, X)).aggregate(RESULT, aggregateCall("count")));
    }
}
