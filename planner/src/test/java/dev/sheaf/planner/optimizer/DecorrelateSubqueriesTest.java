package dev.sheaf.planner.optimizer;

import static dev.sheaf.operators.join.JoinType.INNER;
import static dev.sheaf.operators.join.JoinType.LEFT;
import static dev.sheaf.operators.join.JoinType.MARK;
import static dev.sheaf.operators.join.JoinType.SINGLE;
import static dev.sheaf.planner.optimizer.PlanBuilder.scan;
import static dev.sheaf.planner.optimizer.PlanPattern.aggregate;
import static dev.sheaf.planner.optimizer.PlanPattern.filter;
import static dev.sheaf.planner.optimizer.PlanPattern.join;
import static dev.sheaf.planner.optimizer.PlanPattern.limit;
import static dev.sheaf.planner.optimizer.PlanPattern.node;
import static dev.sheaf.planner.optimizer.PlanPattern.project;
import static dev.sheaf.planner.optimizer.PlanPattern.tableScan;
import static dev.sheaf.planner.optimizer.TestingExprs.A;
import static dev.sheaf.planner.optimizer.TestingExprs.RESULT;
import static dev.sheaf.planner.optimizer.TestingExprs.X;
import static dev.sheaf.planner.optimizer.TestingExprs.aggregateCall;
import static dev.sheaf.planner.optimizer.TestingExprs.equal;
import static dev.sheaf.planner.optimizer.TestingExprs.less;
import static dev.sheaf.planner.optimizer.TestingExprs.literal;

import dev.sheaf.expression.Expr;
import dev.sheaf.planner.plan.LogicalPlan;
import java.util.List;
import org.junit.jupiter.api.Test;

class DecorrelateSubqueriesTest extends RuleTest {
    private final PlanBuilder limitedSubquery = scan(100, X).filter(equal(X, A)).limit(1, 1);

    DecorrelateSubqueriesTest() {
        super(new DecorrelateSubqueries(/* filterDomains= */ true));
    }

    @Test
    void pullsCorrelatedFilterIntoJoin() {
        assertRewrites(
                scan(10, A).apply(MARK, scan(100, X).filter(equal(X, A))),
                join(MARK, tableScan(A), filter(Expr.TRUE, tableScan(X)))
                        .with(LogicalPlan.Join::conditions, List.of(Expr.TRUE, equal(X, A))));
    }

    @Test
    void limitsUncorrelatedExistsToOneRow() {
        assertRewrites(scan(10, A).apply(MARK, scan(100, X)), join(MARK, tableScan(A), limit(0, 1, tableScan(X))));
    }

    @Test
    void defaultsCorrelatedCountToZero() {
        Expr countOrZero = new Expr.Coalesce(List.of(RESULT, literal(0)));
        assertRewrites(
                scan(10, A).apply(SINGLE, scan(100, X).filter(equal(X, A)).aggregate(RESULT, aggregateCall("count"))),
                project(
                        List.of(A, X, RESULT, countOrZero),
                        join(LEFT, tableScan(A), aggregate(List.of(X), project(filter(tableScan(X)))))));
    }

    @Test
    void restrictsDomainByOuterFilter() {
        assertRewrites(
                scan(10, A).apply(INNER, limitedSubquery).filter(less(A, 3)),
                filter(joinOverDomain(filter(less(A, 3), tableScan(A)))));
    }

    @Test
    void doesNotRestrictDomainThroughLimit() {
        assertRewrites(
                scan(10, A).apply(INNER, limitedSubquery).limit(0, 5).filter(less(A, 3)),
                filter(limit(0, 5, joinOverDomain(tableScan(A)))));
    }

    @Test
    void doesNotFireWithoutSubquery() {
        assertDoesNotFire(scan(10, A).join(INNER, scan(100, X), equal(A, X)));
    }

    private static PlanPattern<?> joinOverDomain(PlanPattern<?> domainInput) {
        return join(
                INNER,
                tableScan(A),
                filter(node(
                        LogicalPlan.Window.class,
                        filter(join(INNER, tableScan(X), aggregate(List.of(A), domainInput))))));
    }
}
