package dev.sheaf.planner.optimizer;

import static dev.sheaf.planner.optimizer.PlanBuilder.scan;
import static dev.sheaf.planner.optimizer.PlanPattern.limit;
import static dev.sheaf.planner.optimizer.PlanPattern.node;
import static dev.sheaf.planner.optimizer.PlanPattern.tableScan;
import static dev.sheaf.planner.optimizer.TestingExprs.A;

import dev.sheaf.planner.plan.LogicalPlan;
import org.junit.jupiter.api.Test;

class MergeLimitWithSortTest extends RuleTest {

    MergeLimitWithSortTest() {
        super(new MergeLimitWithSort());
    }

    @Test
    void createsTopN() {
        assertRewrites(
                scan(100, A).sort(A).limit(0, 5),
                node(LogicalPlan.TopN.class, tableScan(A)).with(LogicalPlan.TopN::count, 5));
    }

    @Test
    void appliesOffsetAboveTopN() {
        assertRewrites(
                scan(100, A).sort(A).limit(2, 5),
                limit(2, 5, node(LogicalPlan.TopN.class, tableScan(A)).with(LogicalPlan.TopN::count, 7)));
    }

    @Test
    void doesNotFireOnLargeLimit() {
        assertDoesNotFire(scan(100, A).sort(A).limit(2, Long.MAX_VALUE));
    }
}
