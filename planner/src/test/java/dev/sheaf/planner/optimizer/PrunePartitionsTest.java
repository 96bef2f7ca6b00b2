package dev.sheaf.planner.optimizer;

import static dev.sheaf.planner.optimizer.PlanBuilder.scanFile;
import static dev.sheaf.planner.optimizer.PlanPattern.tableScan;
import static dev.sheaf.planner.optimizer.TestingExprs.A;
import static dev.sheaf.planner.optimizer.TestingExprs.less;

import java.util.List;
import org.junit.jupiter.api.Test;

class PrunePartitionsTest extends RuleTest {

    PrunePartitionsTest() {
        super(new PrunePartitions());
    }

    @Test
    void replacesTableAndRetainsFilters() {
        assertRewrites(
                scanFile(1000, A).withFilters(less(A, 5)),
                tableScan(List.of(A), less(A, 5)).with(scan -> scan.table().getRowCount(), 500L));
    }

    @Test
    void doesNotFireWithoutPushedDownFilter() {
        assertDoesNotFire(scanFile(1000, A).filter(less(A, 5)));
    }
}
