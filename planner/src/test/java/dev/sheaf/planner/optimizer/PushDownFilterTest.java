package dev.sheaf.planner.optimizer;

import static dev.sheaf.operators.join.JoinType.ANTI;
import static dev.sheaf.operators.join.JoinType.FULL;
import static dev.sheaf.operators.join.JoinType.INNER;
import static dev.sheaf.operators.join.JoinType.LEFT;
import static dev.sheaf.operators.join.JoinType.MARK;
import static dev.sheaf.operators.join.JoinType.SEMI;
import static dev.sheaf.planner.optimizer.PlanBuilder.scan;
import static dev.sheaf.planner.optimizer.PlanPattern.aggregate;
import static dev.sheaf.planner.optimizer.PlanPattern.filter;
import static dev.sheaf.planner.optimizer.PlanPattern.join;
import static dev.sheaf.planner.optimizer.PlanPattern.project;
import static dev.sheaf.planner.optimizer.PlanPattern.tableScan;
import static dev.sheaf.planner.optimizer.PlanPattern.union;
import static dev.sheaf.planner.optimizer.TestingExprs.A;
import static dev.sheaf.planner.optimizer.TestingExprs.B;
import static dev.sheaf.planner.optimizer.TestingExprs.MARK_COLUMN;
import static dev.sheaf.planner.optimizer.TestingExprs.RESULT;
import static dev.sheaf.planner.optimizer.TestingExprs.X;
import static dev.sheaf.planner.optimizer.TestingExprs.Y;
import static dev.sheaf.planner.optimizer.TestingExprs.aggregateCall;
import static dev.sheaf.planner.optimizer.TestingExprs.and;
import static dev.sheaf.planner.optimizer.TestingExprs.call;
import static dev.sheaf.planner.optimizer.TestingExprs.equal;
import static dev.sheaf.planner.optimizer.TestingExprs.greater;
import static dev.sheaf.planner.optimizer.TestingExprs.less;
import static dev.sheaf.planner.optimizer.TestingExprs.literal;
import static dev.sheaf.planner.optimizer.TestingExprs.notDistinct;

import dev.sheaf.expression.Expr;
import java.util.List;
import org.junit.jupiter.api.Test;

class PushDownFilterTest extends RuleTest {
    private final PlanBuilder leftJoin = scan(10, A, B).join(LEFT, scan(10, X, Y), equal(A, X));

    PushDownFilterTest() {
        super(new PushDownFilter());
    }

    @Test
    void splitsPredicateIntoScanFiltersAndJoinKey() {
        assertRewrites(
                scan(10, A).join(INNER, scan(10, X)).filter(and(equal(A, X), less(A, 5), greater(X, 2))),
                join(
                        INNER,
                        List.of(equal(A, X)),
                        tableScan(List.of(A), less(A, 5)),
                        tableScan(List.of(X), greater(X, 2))));
    }

    @Test
    void pushesOnlyKeyPredicateThroughAggregation() {
        assertRewrites(
                scan(10, A).aggregate(RESULT, aggregateCall("count"), A).filter(and(less(A, 5), less(RESULT, 2))),
                filter(less(RESULT, 2), aggregate(List.of(A), tableScan(List.of(A), less(A, 5)))));
    }

    @Test
    void foldsPredicateOnConstantPerUnionBranch() {
        PlanBuilder branches =
                scan(10, A).appendColumn(B, literal(1)).union(scan(10, X).appendColumn(Y, literal(2)));
        assertRewrites(
                branches.filter(equal(branches.plan().output().getLast(), 1)),
                union(project(tableScan(A)), project(tableScan(List.of(X), Expr.FALSE))));
    }

    @Test
    void convertsOuterJoinToInnerJoin() {
        assertRewrites(leftJoin.filter(less(Y, 5)), join(INNER, tableScan(A, B), tableScan(List.of(X, Y), less(Y, 5))));
    }

    @Test
    void convertsOuterJoinToAntiJoin() {
        assertRewrites(
                leftJoin.filter(new Expr.IsNull(X)),
                project(join(ANTI, List.of(equal(A, X)), tableScan(A, B), tableScan(X, Y))));
    }

    @Test
    void convertsMarkJoinToSemiJoin() {
        assertRewrites(
                scan(10, A).join(MARK, scan(10, X), equal(A, X)).filter(MARK_COLUMN),
                project(List.of(A, Expr.TRUE), join(SEMI, tableScan(A), tableScan(X))));
    }

    @Test
    void copiesArithmeticFilterToBothOperandsOfIntersection() {
        assertRewrites(
                scan(10, A).join(SEMI, scan(10, X), notDistinct(A, X)).filter(less(call("abs", A), 5)),
                join(
                        SEMI,
                        tableScan(List.of(A), less(call("abs", A), 5)),
                        tableScan(List.of(X), less(call("abs", X), 5))));
    }

    @Test
    void doesNotCopyFilterThatCanFail() {
        Expr predicate = new Expr.IsNull(call("ln", A));
        assertRewrites(
                scan(10, A).join(SEMI, scan(10, X), notDistinct(A, X)).filter(predicate),
                join(SEMI, tableScan(List.of(A), predicate), tableScan(X)));
    }

    @Test
    void doesNotFireOnNullTestOfNullableColumn() {
        assertDoesNotFire(leftJoin.filter(new Expr.IsNull(Y)));
        assertDoesNotFire(scan(10, A).join(LEFT, scan(10, X), notDistinct(A, X)).filter(new Expr.IsNull(X)));
        assertDoesNotFire(scan(10, A).join(FULL, scan(10, X), equal(A, X)).filter(new Expr.IsNull(X)));
    }

    @Test
    void doesNotFireThroughLimit() {
        assertDoesNotFire(scan(10, A).limit(0, 5).filter(less(A, 3)));
    }
}
