package dev.sheaf.planner.optimizer;

import static dev.sheaf.planner.optimizer.PlanBuilder.scan;
import static dev.sheaf.planner.optimizer.PlanPattern.valuesNode;
import static dev.sheaf.planner.optimizer.TestingExprs.A;
import static dev.sheaf.planner.optimizer.TestingExprs.RESULT;
import static dev.sheaf.planner.optimizer.TestingExprs.TEXT;
import static dev.sheaf.planner.optimizer.TestingExprs.aggregateCall;
import static dev.sheaf.planner.optimizer.TestingExprs.less;
import static dev.sheaf.planner.optimizer.TestingExprs.literal;

import dev.sheaf.expression.Expr;
import java.util.List;
import org.junit.jupiter.api.Test;

class ComputeAggregateFromStatisticsTest extends RuleTest {
    private final PlanBuilder input = scan(1000, A, TEXT).withDistinctCount(A, 40);

    ComputeAggregateFromStatisticsTest() {
        super(new ComputeAggregateFromStatistics());
    }

    @Test
    void readsCountAndBoundsFromStatistics() {
        assertRewrites(input.aggregate(RESULT, aggregateCall("count")), valuesNode(List.of(List.of(literal(1000)))));
        assertRewrites(input.aggregate(RESULT, aggregateCall("min", A)), valuesNode(List.of(List.of(literal(1)))));
        assertRewrites(input.aggregate(RESULT, aggregateCall("max", A)), valuesNode(List.of(List.of(literal(40)))));
    }

    @Test
    void doesNotFireWithFilterOrGroupingKey() {
        assertDoesNotFire(input.withFilters(less(A, 5)).aggregate(RESULT, aggregateCall("count")));
        assertDoesNotFire(input.aggregate(RESULT, aggregateCall("count"), A));
    }

    @Test
    void doesNotFireWithoutStatistic() {
        assertDoesNotFire(input.aggregate(RESULT, aggregateCall("count", TEXT)));
        assertDoesNotFire(input.aggregate(RESULT, aggregateCall("count", A).withModifiers(true, Expr.TRUE)));
    }
}
