package dev.sheaf.planner.optimizer;

import static dev.sheaf.planner.optimizer.PlanBuilder.scan;
import static dev.sheaf.planner.optimizer.PlanBuilder.scanFile;
import static dev.sheaf.planner.optimizer.TestingExprs.A;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sheaf.columnar.type.Field;
import dev.sheaf.columnar.type.Type;
import dev.sheaf.expression.Expr;
import dev.sheaf.expression.Symbol;
import dev.sheaf.expression.function.nested.ListElement;
import dev.sheaf.expression.function.nested.ListLength;
import dev.sheaf.expression.function.nested.StructExtract;
import dev.sheaf.planner.plan.LogicalPlan;
import java.util.List;
import org.junit.jupiter.api.Test;

class PruneElementMembersTest extends RuleTest {
    private final Field name = new Field("name", Type.Primitive.VARCHAR);
    private final Field quantity = new Field("quantity", Type.Primitive.BIGINT);
    private final Symbol item = Symbol.create("item", new Type.Struct(List.of(name, quantity)));
    private final Symbol items = Symbol.create("items", new Type.ListType(item.type()));

    PruneElementMembersTest() {
        super(new PruneElementMembers());
    }

    private void assertScansOnlyQuantity(PlanBuilder input, Expr value) {
        LogicalPlan plan = new PruneElementMembers()
                .apply(input.appendColumn(A, value).select(A).plan());
        while (!plan.inputs().isEmpty()) {
            plan = plan.inputs().getFirst();
        }
        assertThat(Symbol.getTypes(plan.output()))
                .containsExactly(new Type.ListType(new Type.Struct(List.of(quantity))));
    }

    @Test
    void prunesUnnestedElements() {
        assertScansOnlyQuantity(scanFile(10, items).unnest(item, items), StructExtract.of(item, 1));
    }

    @Test
    void prunesSubscriptedElements() {
        assertScansOnlyQuantity(
                scanFile(10, items), StructExtract.of(ListElement.of(items, TestingExprs.literal(1)), 1));
    }

    @Test
    void readsNumericMemberForLength() {
        assertScansOnlyQuantity(scanFile(10, items), ListLength.of(items));
    }

    @Test
    void doesNotFireIfElementIsOutput() {
        assertDoesNotFire(scanFile(10, items)
                .unnest(item, items)
                .appendColumn(A, StructExtract.of(item, 1))
                .select(A, item));
    }

    @Test
    void doesNotFireIfTableCannotOmitMembers() {
        assertDoesNotFire(scan(10, items).appendColumn(A, ListLength.of(items)).select(A));
    }
}
