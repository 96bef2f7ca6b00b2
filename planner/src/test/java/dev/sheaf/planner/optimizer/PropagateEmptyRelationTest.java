package dev.sheaf.planner.optimizer;

import static dev.sheaf.operators.join.JoinType.INNER;
import static dev.sheaf.operators.join.JoinType.LEFT;
import static dev.sheaf.planner.optimizer.PlanBuilder.scan;
import static dev.sheaf.planner.optimizer.PlanPattern.aggregate;
import static dev.sheaf.planner.optimizer.PlanPattern.join;
import static dev.sheaf.planner.optimizer.PlanPattern.tableScan;
import static dev.sheaf.planner.optimizer.PlanPattern.union;
import static dev.sheaf.planner.optimizer.PlanPattern.valuesNode;
import static dev.sheaf.planner.optimizer.TestingExprs.A;
import static dev.sheaf.planner.optimizer.TestingExprs.RESULT;
import static dev.sheaf.planner.optimizer.TestingExprs.X;
import static dev.sheaf.planner.optimizer.TestingExprs.aggregateCall;
import static dev.sheaf.planner.optimizer.TestingExprs.equal;
import static dev.sheaf.planner.optimizer.TestingExprs.less;

import dev.sheaf.expression.Expr;
import java.util.List;
import org.junit.jupiter.api.Test;

class PropagateEmptyRelationTest extends RuleTest {
    private final PlanBuilder empty = scan(10, X).withFilters(Expr.FALSE);

    PropagateEmptyRelationTest() {
        super(new PropagateEmptyRelation());
    }

    @Test
    void replacesInnerJoinWithEmptyInput() {
        assertRewrites(scan(10, A).join(INNER, empty, equal(A, X)).sort(A), valuesNode(List.of()));
    }

    @Test
    void removesEmptyUnionBranch() {
        assertRewrites(scan(10, A).union(empty.distinct(X)), union(tableScan(A)));
    }

    @Test
    void retainsGlobalAggregationAndOuterJoin() {
        assertRewrites(empty.aggregate(RESULT, aggregateCall("count")), aggregate(List.of(), valuesNode(List.of())));
        assertRewrites(scan(10, A).join(LEFT, empty, equal(A, X)), join(LEFT, tableScan(A), valuesNode(List.of())));
    }

    @Test
    void doesNotFireOnSatisfiableFilter() {
        assertDoesNotFire(scan(10, A).filter(less(A, 5)));
    }
}
