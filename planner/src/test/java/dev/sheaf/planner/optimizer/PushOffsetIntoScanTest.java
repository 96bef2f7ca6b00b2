package dev.sheaf.planner.optimizer;

import static dev.sheaf.planner.optimizer.PlanBuilder.scan;
import static dev.sheaf.planner.optimizer.PlanBuilder.scanFile;
import static dev.sheaf.planner.optimizer.PlanPattern.limit;
import static dev.sheaf.planner.optimizer.PlanPattern.tableScan;
import static dev.sheaf.planner.optimizer.TestingExprs.A;
import static dev.sheaf.planner.optimizer.TestingExprs.less;
import static dev.sheaf.planner.optimizer.TestingExprs.literal;
import static dev.sheaf.planner.optimizer.TestingExprs.symbol;

import dev.sheaf.expression.Comparison;
import dev.sheaf.expression.Expr;
import dev.sheaf.expression.Symbol;
import java.util.List;
import org.junit.jupiter.api.Test;

class PushOffsetIntoScanTest extends RuleTest {

    PushOffsetIntoScanTest() {
        super(new PushOffsetIntoScan());
    }

    @Test
    void filtersByRowNumber() {
        Symbol rowNumber = symbol("row");
        Expr lowerBound = new Expr.Compare(Comparison.GREATER_OR_EQUAL, rowNumber, literal(20));
        assertRewrites(
                scanFile(100, A).limit(20, 5), limit(0, 5, tableScan(List.of(A), lowerBound, less(rowNumber, 25))));
    }

    @Test
    void doesNotFireOnFilteredScan() {
        assertDoesNotFire(scanFile(100, A).withFilters(less(A, 50)).limit(20, 5));
    }

    @Test
    void doesNotFireWithoutRowNumbers() {
        assertDoesNotFire(scan(100, A).limit(20, 5));
    }
}
