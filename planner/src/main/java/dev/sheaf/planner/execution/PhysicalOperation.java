package dev.sheaf.planner.execution;

import dev.sheaf.columnar.memory.Allocator;
import dev.sheaf.expression.Expr;
import dev.sheaf.expression.Symbol;
import dev.sheaf.operators.Operator;
import dev.sheaf.operators.Pipeline;
import dev.sheaf.operators.key.KeyField;
import dev.sheaf.operators.project.ProjectOperator;
import dev.sheaf.planner.plan.LogicalPlan;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.UnaryOperator;

/**
 * A pipeline that has not run yet, and the layout of its batches.
 *
 * @param layout the symbol of each column
 * @param domains the value domain of each symbol that has one
 */
record PhysicalOperation(PendingPipeline pipeline, List<Symbol> layout, Map<Symbol, ValueDomain> domains) {
    PhysicalOperation withPipeline(PendingPipeline replacement) {
        return new PhysicalOperation(replacement, layout, domains);
    }

    /** @param mapper is applied when the pipeline is opened */
    PhysicalOperation mapPipeline(UnaryOperator<Pipeline> mapper) {
        return withPipeline(pipeline.map(mapper));
    }

    ValueDomain getDomain(Expr expr) {
        return ValueDomain.of(expr, domains);
    }

    List<KeyField> getKeyFields(List<Expr> keys) {
        return keys.stream().map(key -> getDomain(key).toKeyField(key.type())).toList();
    }

    /** Appends an operator to every operator chain. The pipeline takes ownership of {@code allocator}. */
    PendingPipeline addOperator(Allocator allocator, UnaryOperator<Operator> operatorFactory) {
        return pipeline.map(input -> input.addOperator(operatorFactory).withAllocator(allocator));
    }

    PhysicalOperation project(List<LogicalPlan.Assignment<Expr>> assignments, Allocator allocator) {
        List<Symbol> symbols = LogicalPlan.Assignment.getSymbols(assignments);
        List<Expr> expressions = LogicalPlan.Assignment.getValues(assignments);
        Map<Symbol, ValueDomain> derivedDomains = new HashMap<>();
        assignments.forEach(assignment -> derivedDomains.put(assignment.symbol(), getDomain(assignment.value())));
        if (expressions.equals(layout)) {
            return new PhysicalOperation(pipeline, symbols, derivedDomains);
        }
        Allocator operatorAllocator = allocator.child("projection");
        return new PhysicalOperation(
                addOperator(
                        operatorAllocator,
                        input -> new ProjectOperator(input, List.of(expressions), layout, operatorAllocator)),
                symbols,
                derivedDomains);
    }

    /** Projects exactly {@code symbols}. */
    PhysicalOperation selectColumns(Collection<Symbol> symbols, Allocator allocator) {
        return project(createIdentityAssignments(symbols), allocator);
    }

    /** Projects the existing columns followed by {@code assignments}. */
    PhysicalOperation appendColumns(List<LogicalPlan.Assignment<Expr>> assignments, Allocator allocator) {
        List<LogicalPlan.Assignment<Expr>> allAssignments = createIdentityAssignments(layout);
        allAssignments.addAll(assignments);
        return project(allAssignments, allocator);
    }

    /** Outputs each batch once per projection. */
    PhysicalOperation expand(List<Symbol> output, List<List<Expr>> projections, Allocator allocator) {
        Map<Symbol, ValueDomain> derivedDomains = new HashMap<>();
        for (List<Expr> projection : projections) {
            for (int c = 0; c < output.size(); c++) {
                derivedDomains.merge(output.get(c), getDomain(projection.get(c)), ValueDomain::union);
            }
        }
        Allocator operatorAllocator = allocator.child("grouping sets");
        return new PhysicalOperation(
                addOperator(
                        operatorAllocator, input -> new ProjectOperator(input, projections, layout, operatorAllocator)),
                output,
                derivedDomains);
    }

    /** Concatenates operations that have the same layout, in order. */
    static PhysicalOperation concat(List<PhysicalOperation> operations) {
        List<Symbol> layout = operations.getFirst().layout;
        Map<Symbol, ValueDomain> domains = new HashMap<>();
        operations.forEach(operation ->
                layout.forEach(symbol -> domains.merge(symbol, operation.getDomain(symbol), ValueDomain::union)));
        return new PhysicalOperation(
                PendingPipeline.concat(
                        operations.stream().map(PhysicalOperation::pipeline).toList()),
                layout,
                domains);
    }

    /**
     * Returns a function that finds the symbol of an expression in {@code columns}, appending an assignment if there is
     * none.
     */
    static Function<Expr, Symbol> createColumnResolver(List<LogicalPlan.Assignment<Expr>> columns) {
        Map<Expr, Symbol> symbolsByValue = new HashMap<>();
        columns.forEach(column -> symbolsByValue.putIfAbsent(column.value(), column.symbol()));
        return value -> symbolsByValue.computeIfAbsent(value, _ -> {
            columns.add(LogicalPlan.Assignment.withNewSymbol("value", value));
            return columns.getLast().symbol();
        });
    }

    static List<LogicalPlan.Assignment<Expr>> createIdentityAssignments(Collection<Symbol> symbols) {
        List<LogicalPlan.Assignment<Expr>> assignments = new ArrayList<>();
        symbols.forEach(symbol -> assignments.add(new LogicalPlan.Assignment<>(symbol, symbol)));
        return assignments;
    }
}
