package dev.sheaf.planner.optimizer;

import static dev.sheaf.operators.join.JoinType.ANTI;
import static dev.sheaf.operators.join.JoinType.INNER;
import static dev.sheaf.planner.optimizer.PlanBuilder.scan;
import static dev.sheaf.planner.optimizer.PlanPattern.join;
import static dev.sheaf.planner.optimizer.PlanPattern.tableScan;
import static dev.sheaf.planner.optimizer.TestingExprs.A;
import static dev.sheaf.planner.optimizer.TestingExprs.B;
import static dev.sheaf.planner.optimizer.TestingExprs.X;
import static dev.sheaf.planner.optimizer.TestingExprs.Y;
import static dev.sheaf.planner.optimizer.TestingExprs.equal;
import static dev.sheaf.planner.optimizer.TestingExprs.notDistinct;

import java.util.List;
import org.junit.jupiter.api.Test;

class RemoveConstantJoinKeysTest extends RuleTest {
    private final PlanBuilder left = scan(100, A, B).withFilters(equal(A, 7));

    RemoveConstantJoinKeysTest() {
        super(new RemoveConstantJoinKeys());
    }

    @Test
    void removesKeyWithEqualConstants() {
        assertRewrites(
                left.join(ANTI, scan(100, X, Y).withFilters(equal(X, 7)), notDistinct(A, X), equal(B, Y)),
                join(
                        ANTI,
                        List.of(equal(B, Y)),
                        tableScan(List.of(A, B), equal(A, 7)),
                        tableScan(List.of(X, Y), equal(X, 7))));
    }

    @Test
    void doesNotFireUnlessBothSidesHaveSameConstant() {
        assertDoesNotFire(left.join(INNER, scan(100, X, Y).withFilters(equal(X, 8)), equal(A, X), equal(B, Y)));
        assertDoesNotFire(left.join(INNER, scan(100, X, Y), equal(A, X), equal(B, Y)));
    }

    @Test
    void doesNotRemoveAllKeys() {
        assertDoesNotFire(scan(100, A, B)
                .withFilters(equal(A, 7), equal(B, 1))
                .join(INNER, scan(100, X, Y).withFilters(equal(X, 7), equal(Y, 1)), equal(A, X), equal(B, Y)));
    }
}
