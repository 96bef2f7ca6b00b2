package dev.sheaf.planner.optimizer;

import static dev.sheaf.planner.optimizer.PlanBuilder.scan;
import static dev.sheaf.planner.optimizer.PlanPattern.cteScan;
import static dev.sheaf.planner.optimizer.PlanPattern.materializedCte;
import static dev.sheaf.planner.optimizer.PlanPattern.node;
import static dev.sheaf.planner.optimizer.PlanPattern.tableScan;
import static dev.sheaf.planner.optimizer.PlanPattern.union;
import static dev.sheaf.planner.optimizer.TestingExprs.A;
import static dev.sheaf.planner.optimizer.TestingExprs.X;

import dev.sheaf.planner.plan.LogicalPlan;
import org.junit.jupiter.api.Test;

class MaterializeRandomValuesTest extends RuleTest {

    MaterializeRandomValuesTest() {
        super(new MaterializeRandomValues());
    }

    @Test
    void sharesNodesWithEqualSeed() {
        assertRewrites(
                scan(10, A).random(1).union(scan(10, X).random(1)),
                materializedCte(node(LogicalPlan.Random.class, tableScan(A)), union(cteScan(), cteScan())));
    }

    @Test
    void doesNotFireOnDifferentSeeds() {
        assertDoesNotFire(scan(10, A).random(1).union(scan(10, X).random(2)));
    }
}
