package dev.sheaf.planner.optimizer;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sheaf.expression.Expr;
import dev.sheaf.expression.Exprs;
import dev.sheaf.expression.Symbol;
import dev.sheaf.planner.plan.LogicalPlan;
import dev.sheaf.planner.plan.Plans;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** The base of each rule's test class. Every assertion also checks the contract of {@link OptimizerRule}. */
abstract class RuleTest {
    private final OptimizerRule rule;

    RuleTest(OptimizerRule rule) {
        this.rule = rule;
    }

    final void assertRewrites(PlanBuilder input, PlanPattern<?> expected) {
        LogicalPlan rewritten = rule.apply(input.plan());
        expected.assertMatches(rewritten, "root");
        assertThat(rewritten).isNotEqualTo(input.plan());
        assertThat(rewritten.output()).containsAll(input.plan().output());
        Plans.forEachNode(rewritten, RuleTest::assertInputsProvideSymbols);
    }

    final void assertDoesNotFire(PlanBuilder input) {
        assertThat(rule.apply(input.plan())).isEqualTo(input.plan());
    }

    private static void assertInputsProvideSymbols(LogicalPlan node) {
        Set<Symbol> availableSymbols = new HashSet<>();
        node.inputs().forEach(input -> availableSymbols.addAll(input.output()));
        List<Expr> references = new ArrayList<>();
        Plans.mapExpressions(node, expr -> {
            references.add(expr);
            return expr;
        });
        switch (node) {
            case LogicalPlan.Scan scan -> availableSymbols.addAll(LogicalPlan.Assignment.getSymbols(scan.columns()));
            case LogicalPlan.Aggregate aggregate -> references.addAll(aggregate.keys());
            case LogicalPlan.Sort _, LogicalPlan.TopN _, LogicalPlan.GroupedTopNPrefilter _ ->
                references.addAll(Plans.getExpressions(node));
            case LogicalPlan.Union union ->
                assertThat(union.inputs())
                        .allSatisfy(input -> assertThat(input.output()).hasSameSizeAs(union.output()));
            default -> {}
        }
        assertThat(Exprs.getSymbols(references))
                .as("symbols that %s references", node)
                .isSubsetOf(availableSymbols);
    }
}
