package dev.sheaf.planner.optimizer;

import static dev.sheaf.planner.optimizer.PlanBuilder.scan;
import static dev.sheaf.planner.optimizer.PlanPattern.filter;
import static dev.sheaf.planner.optimizer.PlanPattern.tableScan;
import static dev.sheaf.planner.optimizer.TestingExprs.A;
import static dev.sheaf.planner.optimizer.TestingExprs.B;
import static dev.sheaf.planner.optimizer.TestingExprs.and;
import static dev.sheaf.planner.optimizer.TestingExprs.call;
import static dev.sheaf.planner.optimizer.TestingExprs.greater;
import static dev.sheaf.planner.optimizer.TestingExprs.less;
import static dev.sheaf.planner.optimizer.TestingExprs.literal;
import static dev.sheaf.planner.optimizer.TestingExprs.or;

import dev.sheaf.expression.Expr;
import dev.sheaf.expression.Exprs;
import java.util.List;
import org.junit.jupiter.api.Test;

class SimplifyExpressionsTest extends RuleTest {

    SimplifyExpressionsTest() {
        super(new SimplifyExpressions());
    }

    @Test
    void foldsConstantAndMovesItRight() {
        assertRewrites(scan(10, A).filter(less(call("+", 1, 2), A)), filter(greater(A, 3), tableScan(A)));
    }

    @Test
    void factorsCommonConjunctOutOfDisjunction() {
        assertRewrites(
                scan(10, A, B).filter(or(and(less(A, 5), less(B, 2)), and(less(A, 5), greater(B, 8)))),
                filter(and(less(A, 5), or(less(B, 2), greater(B, 8))), tableScan(A, B)));
    }

    @Test
    void removesCoalesceFromComparison() {
        Expr value = new Expr.Coalesce(List.of(A, literal(5)));
        assertRewrites(scan(10, A).filter(less(value, 7)), filter(or(less(A, 7), new Expr.IsNull(A)), tableScan(A)));
        assertRewrites(
                scan(10, A).filter(greater(value, 7)), filter(and(greater(A, 7), Exprs.isNotNull(A)), tableScan(A)));
    }

    @Test
    void doesNotFoldConstantThatFails() {
        assertDoesNotFire(scan(10, A).filter(less(A, call("+", literal(Long.MAX_VALUE), 1))));
    }
}
