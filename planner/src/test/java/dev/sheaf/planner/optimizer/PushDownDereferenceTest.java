package dev.sheaf.planner.optimizer;

import static dev.sheaf.planner.optimizer.PlanBuilder.scan;
import static dev.sheaf.planner.optimizer.PlanBuilder.scanFile;
import static dev.sheaf.planner.optimizer.PlanPattern.project;
import static dev.sheaf.planner.optimizer.PlanPattern.tableScan;
import static dev.sheaf.planner.optimizer.TestingExprs.less;
import static dev.sheaf.planner.optimizer.TestingExprs.symbol;

import dev.sheaf.columnar.type.Field;
import dev.sheaf.columnar.type.Type;
import dev.sheaf.expression.Expr;
import dev.sheaf.expression.Symbol;
import dev.sheaf.expression.function.nested.StructExtract;
import java.util.List;
import org.junit.jupiter.api.Test;

class PushDownDereferenceTest extends RuleTest {
    private final Symbol struct = Symbol.create("s", new Type.Struct(List.of(new Field("f", Type.Primitive.BIGINT))));
    private final Expr predicate = less(StructExtract.of(struct, 0), 5);

    PushDownDereferenceTest() {
        super(new PushDownDereference());
    }

    @Test
    void scansStructMemberAsColumn() {
        Symbol member = symbol("s.f");
        assertRewrites(
                scanFile(10, struct).withFilters(predicate),
                project(tableScan(List.of(struct, member), less(member, 5))));
    }

    @Test
    void doesNotFireIfTableCannotScanMembers() {
        assertDoesNotFire(scan(10, struct).withFilters(predicate));
    }
}
