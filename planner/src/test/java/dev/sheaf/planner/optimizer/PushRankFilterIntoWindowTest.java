package dev.sheaf.planner.optimizer;

import static dev.sheaf.planner.optimizer.PlanBuilder.scan;
import static dev.sheaf.planner.optimizer.PlanPattern.aggregate;
import static dev.sheaf.planner.optimizer.PlanPattern.filter;
import static dev.sheaf.planner.optimizer.PlanPattern.node;
import static dev.sheaf.planner.optimizer.PlanPattern.tableScan;
import static dev.sheaf.planner.optimizer.TestingExprs.A;
import static dev.sheaf.planner.optimizer.TestingExprs.B;
import static dev.sheaf.planner.optimizer.TestingExprs.OTHER_RESULT;
import static dev.sheaf.planner.optimizer.TestingExprs.REAL;
import static dev.sheaf.planner.optimizer.TestingExprs.RESULT;
import static dev.sheaf.planner.optimizer.TestingExprs.TEXT;
import static dev.sheaf.planner.optimizer.TestingExprs.aggregateCall;
import static dev.sheaf.planner.optimizer.TestingExprs.equal;
import static dev.sheaf.planner.optimizer.TestingExprs.greater;
import static dev.sheaf.planner.optimizer.TestingExprs.less;

import dev.sheaf.columnar.type.Type;
import dev.sheaf.expression.Symbol;
import dev.sheaf.operators.window.WindowCall;
import dev.sheaf.operators.window.WindowFrame;
import dev.sheaf.planner.plan.LogicalPlan;
import java.util.List;
import org.junit.jupiter.api.Test;

class PushRankFilterIntoWindowTest extends RuleTest {
    private final PlanBuilder largePartitions = scan(10_000, A, B, TEXT).withDistinctCount(A, 10);
    private final WindowCall rank = createCall(WindowCall.PositionalFunction.RANK);

    PushRankFilterIntoWindowTest() {
        super(new PushRankFilterIntoWindow());
    }

    @Test
    void prefiltersByMaximumRank() {
        assertRewrites(
                largePartitions.window(RESULT, rank, A, B).filter(less(RESULT, 4)),
                prefilter(B, 3, tableScan(A, B, TEXT)));
        assertRewrites(
                largePartitions
                        .window(RESULT, createCall(WindowCall.PositionalFunction.ROW_NUMBER), A, TEXT, B)
                        .filter(equal(RESULT, 40)),
                prefilter(TEXT, 40, tableScan(A, B, TEXT)));
    }

    @Test
    void prefiltersByFloatAndWideIntegerKeys() {
        for (Symbol key : List.of(REAL, Symbol.create("wide", Type.Primitive.HUGEINT))) {
            assertRewrites(
                    scan(10_000, A, key)
                            .withDistinctCount(A, 10)
                            .window(RESULT, rank, A, key)
                            .filter(less(RESULT, 4)),
                    prefilter(key, 3, tableScan(A, key)));
        }
    }

    @Test
    void prefiltersAggregationResult() {
        assertRewrites(
                largePartitions
                        .aggregate(OTHER_RESULT, aggregateCall("count"), A, B)
                        .window(RESULT, rank, A, OTHER_RESULT)
                        .filter(less(RESULT, 6)),
                prefilter(OTHER_RESULT, 5, aggregate(List.of(A, B), tableScan(A, B, TEXT))));
    }

    @Test
    void doesNotFireOnSmallPartitions() {
        assertDoesNotFire(scan(10_000, A, B)
                .withDistinctCount(A, 500)
                .window(RESULT, rank, A, B)
                .filter(less(RESULT, 4)));
    }

    @Test
    void doesNotFireOnLowerBound() {
        assertDoesNotFire(largePartitions.window(RESULT, rank, A, B).filter(greater(RESULT, 4)));
    }

    @Test
    void doesNotFireOnDenseRank() {
        assertDoesNotFire(largePartitions
                .window(RESULT, createCall(WindowCall.PositionalFunction.DENSE_RANK), A, B)
                .filter(less(RESULT, 4)));
    }

    private static WindowCall createCall(WindowCall.PositionalFunction function) {
        return new WindowCall.Positional(function, List.of(), WindowFrame.DEFAULT, false);
    }

    private static PlanPattern<?> prefilter(Symbol key, int count, PlanPattern<?> input) {
        return filter(node(
                LogicalPlan.Window.class,
                node(LogicalPlan.GroupedTopNPrefilter.class, input)
                        .with(node -> node.key().symbol(), key)
                        .with(LogicalPlan.GroupedTopNPrefilter::count, count)));
    }
}
