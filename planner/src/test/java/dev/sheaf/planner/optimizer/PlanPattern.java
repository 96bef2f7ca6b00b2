package dev.sheaf.planner.optimizer;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sheaf.expression.Expr;
import dev.sheaf.expression.Exprs;
import dev.sheaf.expression.Symbol;
import dev.sheaf.operators.join.JoinType;
import dev.sheaf.planner.plan.LogicalPlan;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;

/**
 * The expected structure of a plan: a node type, properties of the node, and a pattern for each input. Symbols in
 * properties are compared by name, so that a pattern can refer to those that a rule creates.
 */
record PlanPattern<T extends LogicalPlan>(
        Class<T> nodeType, List<ExpectedProperty<T>> properties, List<PlanPattern<?>> inputs) {
    record ExpectedProperty<T>(Function<T, ?> accessor, Object value) {}

    static <T extends LogicalPlan> PlanPattern<T> node(Class<T> nodeType, PlanPattern<?>... inputs) {
        return new PlanPattern<>(nodeType, List.of(), List.of(inputs));
    }

    /** Matches a scan with this output and no filters. */
    static PlanPattern<LogicalPlan.Scan> tableScan(Symbol... output) {
        return tableScan(List.of(output));
    }

    static PlanPattern<LogicalPlan.Scan> tableScan(List<Symbol> output, Expr... filters) {
        return node(LogicalPlan.Scan.class)
                .with(LogicalPlan.Scan::output, output)
                .with(LogicalPlan.Scan::filters, List.of(filters));
    }

    static PlanPattern<LogicalPlan.Values> valuesNode(List<List<Expr>> rows) {
        return node(LogicalPlan.Values.class).with(LogicalPlan.Values::rows, rows);
    }

    static PlanPattern<LogicalPlan.Filter> filter(Expr predicate, PlanPattern<?> input) {
        return filter(input).with(LogicalPlan.Filter::predicate, predicate);
    }

    static PlanPattern<LogicalPlan.Filter> filter(PlanPattern<?> input) {
        return node(LogicalPlan.Filter.class, input);
    }

    static PlanPattern<LogicalPlan.Project> project(PlanPattern<?> input) {
        return node(LogicalPlan.Project.class, input);
    }

    static PlanPattern<LogicalPlan.Project> project(List<Expr> values, PlanPattern<?> input) {
        return project(input).with(project -> LogicalPlan.Assignment.getValues(project.assignments()), values);
    }

    static PlanPattern<LogicalPlan.Aggregate> aggregate(List<Symbol> keys, PlanPattern<?> input) {
        return node(LogicalPlan.Aggregate.class, input).with(LogicalPlan.Aggregate::keys, keys);
    }

    static PlanPattern<LogicalPlan.Join> join(JoinType joinType, PlanPattern<?> left, PlanPattern<?> right) {
        return node(LogicalPlan.Join.class, left, right).with(LogicalPlan.Join::joinType, joinType);
    }

    /** Matches a join whose keys are these comparisons. */
    static PlanPattern<LogicalPlan.Join> join(
            JoinType joinType, List<Expr> keys, PlanPattern<?> left, PlanPattern<?> right) {
        return join(joinType, left, right)
                .with(join -> join.getPredicates().subList(0, join.keys().size()), keys);
    }

    static PlanPattern<LogicalPlan.Limit> limit(long offset, long count, PlanPattern<?> input) {
        return node(LogicalPlan.Limit.class, input)
                .with(LogicalPlan.Limit::offset, offset)
                .with(LogicalPlan.Limit::count, count);
    }

    static PlanPattern<LogicalPlan.Union> union(PlanPattern<?>... inputs) {
        return node(LogicalPlan.Union.class, inputs);
    }

    static PlanPattern<LogicalPlan.MaterializedCte> materializedCte(PlanPattern<?> definition, PlanPattern<?> body) {
        return node(LogicalPlan.MaterializedCte.class, definition, body);
    }

    static PlanPattern<LogicalPlan.CteScan> cteScan() {
        return node(LogicalPlan.CteScan.class);
    }

    /** Returns this pattern with one more expected property. */
    PlanPattern<T> with(Function<T, ?> accessor, Object expectedValue) {
        return new PlanPattern<>(
                nodeType,
                Stream.concat(properties.stream(), Stream.of(new ExpectedProperty<>(accessor, expectedValue)))
                        .toList(),
                inputs);
    }

    /** @param path the location of {@code plan} in the whole plan, for failure messages */
    void assertMatches(LogicalPlan plan, String path) {
        assertThat(plan).as(path).isInstanceOf(nodeType);
        String nodePath = path + " " + nodeType.getSimpleName();
        for (ExpectedProperty<T> property : properties) {
            assertThat(eraseSymbolIds(property.accessor.apply(nodeType.cast(plan))))
                    .as(nodePath)
                    .isEqualTo(eraseSymbolIds(property.value));
        }
        assertThat(plan.inputs()).as(nodePath).hasSameSizeAs(inputs);
        for (int i = 0; i < inputs.size(); i++) {
            inputs.get(i).assertMatches(plan.inputs().get(i), nodePath + " > input " + i);
        }
    }

    private static Object eraseSymbolIds(Object value) {
        return switch (value) {
            case List<?> items ->
                items.stream().map(PlanPattern::eraseSymbolIds).toList();
            case Expr expr ->
                Exprs.rewriteBottomUp(
                        expr,
                        node -> node instanceof Symbol symbol
                                ? new Symbol(symbol.name().hashCode(), symbol.name(), symbol.type())
                                : node);
            default -> value;
        };
    }
}
