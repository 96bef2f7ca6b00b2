package dev.sheaf.planner.optimizer;

import static dev.sheaf.operators.join.JoinType.SINGLE;
import static dev.sheaf.planner.optimizer.PlanBuilder.scan;
import static dev.sheaf.planner.optimizer.PlanBuilder.scanFile;
import static dev.sheaf.planner.optimizer.PlanPattern.aggregate;
import static dev.sheaf.planner.optimizer.PlanPattern.cteScan;
import static dev.sheaf.planner.optimizer.PlanPattern.join;
import static dev.sheaf.planner.optimizer.PlanPattern.materializedCte;
import static dev.sheaf.planner.optimizer.PlanPattern.tableScan;
import static dev.sheaf.planner.optimizer.TestingExprs.A;
import static dev.sheaf.planner.optimizer.TestingExprs.B;
import static dev.sheaf.planner.optimizer.TestingExprs.RESULT;
import static dev.sheaf.planner.optimizer.TestingExprs.aggregateCall;
import static dev.sheaf.planner.optimizer.TestingExprs.notDistinct;

import dev.sheaf.operators.window.WindowCall;
import dev.sheaf.operators.window.WindowFrame;
import java.util.List;
import org.junit.jupiter.api.Test;

class RewriteWindowToAggregateJoinTest extends RuleTest {
    private final WindowCall count = new WindowCall.WindowAggregate(aggregateCall("count", B), WindowFrame.DEFAULT);

    RewriteWindowToAggregateJoinTest() {
        super(new RewriteWindowToAggregateJoin());
    }

    @Test
    void scansFileTwice() {
        assertRewrites(
                scanFile(10, A, B).window(RESULT, count, A),
                join(SINGLE, List.of(notDistinct(A, A)), tableScan(A, B), aggregate(List.of(A), tableScan(A, B))));
    }

    @Test
    void materializesOtherInputs() {
        assertRewrites(
                scan(10, A, B).window(RESULT, count, A),
                materializedCte(tableScan(A, B), join(SINGLE, cteScan(), aggregate(List.of(A), cteScan()))));
    }

    @Test
    void doesNotFireOnRunningAggregate() {
        assertDoesNotFire(scanFile(10, A, B).window(RESULT, count, A, B));
    }
}
