package dev.sheaf.planner.optimizer;

import static dev.sheaf.operators.join.JoinType.INNER;
import static dev.sheaf.operators.join.JoinType.LEFT;
import static dev.sheaf.planner.optimizer.PlanBuilder.scan;
import static dev.sheaf.planner.optimizer.PlanPattern.aggregate;
import static dev.sheaf.planner.optimizer.PlanPattern.cteScan;
import static dev.sheaf.planner.optimizer.PlanPattern.join;
import static dev.sheaf.planner.optimizer.PlanPattern.materializedCte;
import static dev.sheaf.planner.optimizer.PlanPattern.tableScan;
import static dev.sheaf.planner.optimizer.PlanPattern.union;
import static dev.sheaf.planner.optimizer.TestingExprs.A;
import static dev.sheaf.planner.optimizer.TestingExprs.B;
import static dev.sheaf.planner.optimizer.TestingExprs.C;
import static dev.sheaf.planner.optimizer.TestingExprs.OTHER_RESULT;
import static dev.sheaf.planner.optimizer.TestingExprs.RESULT;
import static dev.sheaf.planner.optimizer.TestingExprs.TEXT;
import static dev.sheaf.planner.optimizer.TestingExprs.X;
import static dev.sheaf.planner.optimizer.TestingExprs.Y;
import static dev.sheaf.planner.optimizer.TestingExprs.Z;
import static dev.sheaf.planner.optimizer.TestingExprs.aggregateCall;
import static dev.sheaf.planner.optimizer.TestingExprs.call;
import static dev.sheaf.planner.optimizer.TestingExprs.equal;
import static dev.sheaf.planner.optimizer.TestingExprs.less;

import dev.sheaf.columnar.type.Type;
import dev.sheaf.expression.Expr;
import dev.sheaf.expression.Symbol;
import dev.sheaf.planner.plan.LogicalPlan;
import java.util.List;
import org.junit.jupiter.api.Test;

class MergeCommonAggregateInputsTest extends RuleTest {

    MergeCommonAggregateInputsTest() {
        super(new MergeCommonAggregateInputs());
    }

    @Test
    void mergesGlobalAggregations() {
        assertRewrites(
                scanBelow(700, A, B)
                        .aggregate(RESULT, aggregateCall("max", A))
                        .union(scanBelow(700, X, Y).aggregate(OTHER_RESULT, aggregateCall("min", Y))),
                materializedCte(
                        aggregate(List.of(), tableScan(List.of(A, B), less(A, 700)))
                                .with(LogicalPlan::output, List.of(RESULT, OTHER_RESULT)),
                        union(cteScan(), cteScan())));
    }

    @Test
    void materializesSelectiveScan() {
        assertRewrites(
                scanBelow(9, A, B).distinct(A).union(scanBelow(9, X, Y).distinct(Y)),
                materializedCte(
                        tableScan(List.of(A, B), less(A, 9)),
                        union(aggregate(List.of(A), cteScan()), aggregate(List.of(Y), cteScan()))));
    }

    @Test
    void materializesSelectiveJoin() {
        PlanBuilder first = scanBelow(9, A, B).join(LEFT, scan(1000, C), equal(B, C));
        PlanBuilder second = scanBelow(9, X, Y).join(LEFT, scan(1000, Z), equal(Y, Z));
        assertRewrites(
                first.distinct(B).union(second.distinct(Z)),
                materializedCte(
                        join(LEFT, tableScan(List.of(B), less(A, 9)), tableScan(C)),
                        union(aggregate(List.of(B), cteScan()), aggregate(List.of(Z), cteScan()))));
    }

    @Test
    void materializesJoinInputWithStringFilter() {
        Symbol otherText = Symbol.create("other_text", Type.Primitive.VARCHAR);
        Expr pattern = new Expr.Literal(Type.Primitive.VARCHAR, "ab");
        PlanBuilder right = scan(1000, X, otherText).withFilters(call("contains", otherText, pattern));
        assertRewrites(
                scan(1000, A, TEXT).withFilters(call("contains", TEXT, pattern)).join(INNER, right, equal(A, X)),
                materializedCte(
                        tableScan(List.of(A, TEXT), call("contains", TEXT, pattern)),
                        join(INNER, cteScan(), cteScan())));
    }

    @Test
    void doesNotFireOnDifferentFilters() {
        assertDoesNotFire(scanBelow(700, A, B)
                .aggregate(RESULT, aggregateCall("count"))
                .union(scanBelow(701, X, Y).aggregate(OTHER_RESULT, aggregateCall("count"))));
    }

    @Test
    void doesNotMaterializeUnselectiveScan() {
        assertDoesNotFire(
                scanBelow(700, A, B).distinct(A).union(scanBelow(700, X, Y).distinct(Y)));
    }

    private static PlanBuilder scanBelow(int bound, Symbol filtered, Symbol other) {
        return scan(1000, filtered, other).withFilters(less(filtered, bound));
    }
}
