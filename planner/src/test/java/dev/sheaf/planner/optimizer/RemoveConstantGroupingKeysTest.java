package dev.sheaf.planner.optimizer;

import static dev.sheaf.operators.join.JoinType.LEFT;
import static dev.sheaf.planner.optimizer.PlanBuilder.scan;
import static dev.sheaf.planner.optimizer.PlanPattern.aggregate;
import static dev.sheaf.planner.optimizer.PlanPattern.project;
import static dev.sheaf.planner.optimizer.PlanPattern.tableScan;
import static dev.sheaf.planner.optimizer.TestingExprs.A;
import static dev.sheaf.planner.optimizer.TestingExprs.B;
import static dev.sheaf.planner.optimizer.TestingExprs.REAL;
import static dev.sheaf.planner.optimizer.TestingExprs.RESULT;
import static dev.sheaf.planner.optimizer.TestingExprs.X;
import static dev.sheaf.planner.optimizer.TestingExprs.aggregateCall;
import static dev.sheaf.planner.optimizer.TestingExprs.equal;
import static dev.sheaf.planner.optimizer.TestingExprs.literal;

import dev.sheaf.expression.Expr;
import java.util.List;
import org.junit.jupiter.api.Test;

class RemoveConstantGroupingKeysTest extends RuleTest {
    private final PlanBuilder input = scan(100, A, B).withFilters(equal(A, 7));

    RemoveConstantGroupingKeysTest() {
        super(new RemoveConstantGroupingKeys());
    }

    @Test
    void projectsConstantAfterAggregation() {
        assertRewrites(
                input.aggregate(RESULT, aggregateCall("count"), A, B),
                project(List.of(literal(7), B, RESULT), aggregate(List.of(B), tableScan(List.of(A, B), equal(A, 7)))));
    }

    @Test
    void doesNotFireOnNullPaddedKey() {
        assertDoesNotFire(scan(100, X).join(LEFT, input, equal(X, B)).distinct(A, B));
    }

    @Test
    void doesNotFireOnFloatKey() {
        assertDoesNotFire(scan(100, REAL, B)
                .withFilters(equal(REAL, new Expr.Literal(REAL.type(), 0.0)))
                .distinct(REAL, B));
    }

    @Test
    void doesNotRemoveAllKeys() {
        assertDoesNotFire(input.filter(equal(B, 1)).distinct(A, B));
    }

    @Test
    void doesNotSeparateDistinctFromLimit() {
        assertDoesNotFire(input.distinct(A, B).limit(0, 5));
    }
}
