package dev.sheaf.planner.optimizer;

import static dev.sheaf.planner.optimizer.PlanBuilder.scan;
import static dev.sheaf.planner.optimizer.PlanPattern.aggregate;
import static dev.sheaf.planner.optimizer.PlanPattern.project;
import static dev.sheaf.planner.optimizer.PlanPattern.tableScan;
import static dev.sheaf.planner.optimizer.TestingExprs.A;
import static dev.sheaf.planner.optimizer.TestingExprs.B;
import static dev.sheaf.planner.optimizer.TestingExprs.REAL;
import static dev.sheaf.planner.optimizer.TestingExprs.RESULT;
import static dev.sheaf.planner.optimizer.TestingExprs.TEXT;
import static dev.sheaf.planner.optimizer.TestingExprs.aggregateCall;
import static dev.sheaf.planner.optimizer.TestingExprs.call;
import static dev.sheaf.planner.optimizer.TestingExprs.literal;

import dev.sheaf.columnar.type.Type;
import dev.sheaf.expression.Expr;
import java.util.List;
import org.junit.jupiter.api.Test;

class RemoveDependentGroupingKeysTest extends RuleTest {
    private final PlanBuilder input = scan(10, A).appendColumn(B, call("+", A, 1));

    RemoveDependentGroupingKeysTest() {
        super(new RemoveDependentGroupingKeys());
    }

    @Test
    void computesDependentKeyAfterAggregation() {
        assertRewrites(
                input.distinct(A, B),
                project(project(
                        List.of(A, call("+", A, 1)), aggregate(List.of(A), project(List.of(A), tableScan(A))))));
    }

    @Test
    void doesNotFireIfCallReadsKey() {
        assertDoesNotFire(input.aggregate(RESULT, aggregateCall("max", B), A, B));
    }

    @Test
    void doesNotFireOnFunctionOfFloatKey() {
        assertDoesNotFire(scan(10, REAL)
                .appendColumn(TEXT, new Expr.Cast(REAL, Type.Primitive.VARCHAR, false))
                .distinct(REAL, TEXT));
    }

    @Test
    void doesNotRemoveOnlyKey() {
        assertDoesNotFire(scan(10, A).appendColumn(B, literal(1)).distinct(B));
    }
}
