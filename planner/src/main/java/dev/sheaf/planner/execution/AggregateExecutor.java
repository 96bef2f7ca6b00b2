package dev.sheaf.planner.execution;

import dev.sheaf.columnar.SortKeyEncoder;
import dev.sheaf.columnar.memory.Allocator;
import dev.sheaf.columnar.type.Field;
import dev.sheaf.columnar.type.Type;
import dev.sheaf.expression.Expr;
import dev.sheaf.expression.Exprs;
import dev.sheaf.expression.Symbol;
import dev.sheaf.expression.aggregate.AggregateCall;
import dev.sheaf.expression.function.nested.StructConstructor;
import dev.sheaf.expression.function.nested.StructExtract;
import dev.sheaf.expression.kernel.NormalizedKeys;
import dev.sheaf.expression.registry.AggregateFunctionRegistry;
import dev.sheaf.operators.ExecutionContext;
import dev.sheaf.operators.FanOutSink;
import dev.sheaf.operators.Pipeline;
import dev.sheaf.operators.Sink;
import dev.sheaf.operators.Source;
import dev.sheaf.operators.aggregate.AggregateStrategy;
import dev.sheaf.operators.aggregate.GlobalAggregate;
import dev.sheaf.operators.aggregate.HashAggregate;
import dev.sheaf.operators.aggregate.PluggableHashAggregate;
import dev.sheaf.operators.key.KeyField;
import dev.sheaf.planner.plan.LogicalPlan;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;

/**
 * Executes an aggregation as one hash aggregate, or as two if a call has DISTINCT.
 *
 * @param groupLimit the group count at which the remaining input may be skipped
 */
record AggregateExecutor(PlanExecutor executor, LogicalPlan.Aggregate node, long groupLimit) {

    /** Grouping keys and primitive calls without DISTINCT. */
    record Grouping(List<Symbol> keys, List<LogicalPlan.Assignment<AggregateCall>> calls) {}

    /** An aggregation whose sink has not consumed {@code input} yet. It may have added columns to {@code input}. */
    private record PendingAggregation(
            PhysicalOperation input, Sink<Source> sink, Function<Supplier<Source>, PhysicalOperation> outputFactory) {}

    PhysicalOperation build(List<DynamicFilter> dynamicFilters) {
        List<Expr> callExpressions = node.calls().stream()
                .flatMap(call -> call.value().getExpressions().stream())
                .toList();
        PhysicalOperation input = executor.build(
                node.input(),
                Exprs.unionSymbols(node.keys(), callExpressions),
                DynamicFilter.retainForSymbols(node.keys(), dynamicFilters));
        AggregateDecomposer decomposer = new AggregateDecomposer(input, AggregateDecomposer.getMaxRowCount(node));
        List<LogicalPlan.Assignment<Expr>> results = PhysicalOperation.createIdentityAssignments(node.keys());
        for (LogicalPlan.Assignment<AggregateCall> call : node.calls()) {
            Expr expansion = DistinctAggregation.isMode(call.value())
                    ? decomposer.addUnexpandedCall(
                            call.value().withModifiers(true, call.value().filter()))
                    : decomposer.expand(call.value());
            results.add(new LogicalPlan.Assignment<>(
                    call.symbol(),
                    node.keys().isEmpty() ? expansion : decomposer.simplifyForNonEmptyGroups(expansion)));
        }
        List<LogicalPlan.Assignment<AggregateCall>> calls = decomposer.getReferencedCalls(results);
        PhysicalOperation groups = calls.stream().anyMatch(call -> call.value().distinct())
                ? new DistinctAggregation(this, node.keys(), calls).build(input)
                : aggregate(input, node.keys(), calls);
        return groups.project(results, executor.allocator());
    }

    /** The order of the output columns is unspecified. */
    PhysicalOperation aggregate(
            PhysicalOperation input, List<Symbol> keys, List<LogicalPlan.Assignment<AggregateCall>> calls) {
        return aggregateAll(input, List.of(new Grouping(keys, calls))).getFirst();
    }

    /** Computes all {@code groupings} in one pass over {@code input}. */
    List<PhysicalOperation> aggregateAll(PhysicalOperation input, List<Grouping> groupings) {
        List<PendingAggregation> aggregations = new ArrayList<>();
        for (Grouping grouping : groupings) {
            aggregations.add(prepareAggregation(
                    aggregations.isEmpty() ? input : aggregations.getLast().input, grouping.keys, grouping.calls));
        }
        PhysicalOperation finalInput = aggregations.getLast().input;
        FanOutSink<Source> sink = new FanOutSink<>(
                aggregations.stream().map(PendingAggregation::sink).toList());
        PipelineNode<List<Source>> results = executor.addNode(
                finalInput.pipeline().dependencies(),
                () -> executor.createRunner().drain(node, finalInput, sink));
        List<PhysicalOperation> outputs = new ArrayList<>();
        for (PendingAggregation aggregation : aggregations) {
            int index = outputs.size();
            PhysicalOperation output =
                    aggregation.outputFactory.apply(() -> results.getResult().get(index));
            outputs.add(output.withPipeline(output.pipeline().withDependency(results)));
        }
        return outputs;
    }

    private PendingAggregation prepareAggregation(
            PhysicalOperation input, List<Symbol> keys, List<LogicalPlan.Assignment<AggregateCall>> calls) {
        return keys.stream()
                .filter(key -> key.type() instanceof Type.Struct)
                .findFirst()
                .map(struct -> groupByStructFields(input, struct, keys, calls))
                .orElseGet(() -> groupByValues(input, keys, calls));
    }

    /** A struct's fields and null flag pack into a much more compact key than its serialized form. */
    private PendingAggregation groupByStructFields(
            PhysicalOperation input,
            Symbol struct,
            List<Symbol> keys,
            List<LogicalPlan.Assignment<AggregateCall>> calls) {
        List<Field> fields = ((Type.Struct) struct.type()).fields();
        List<LogicalPlan.Assignment<Expr>> fieldColumns = new ArrayList<>();
        for (Field field : fields) {
            fieldColumns.add(new LogicalPlan.Assignment<>(
                    Symbol.create(field.name(), field.type()), StructExtract.of(struct, fieldColumns.size())));
        }
        Expr structValue = StructConstructor.of(
                fields.stream().map(Field::name).toList(),
                List.copyOf(LogicalPlan.Assignment.getSymbols(fieldColumns)));
        Symbol present = Symbol.create("present", Type.Primitive.BOOLEAN);
        fieldColumns.add(new LogicalPlan.Assignment<>(present, Exprs.isNotNull(struct)));
        List<Symbol> flattenedKeys = Stream.concat(
                        keys.stream().filter(key -> !key.equals(struct)),
                        LogicalPlan.Assignment.getSymbols(fieldColumns).stream())
                .toList();
        Expr restored =
                new Expr.Case(List.of(new Expr.When(present, structValue)), new Expr.Literal(struct.type(), null));
        PendingAggregation flattened =
                prepareAggregation(input.appendColumns(fieldColumns, executor.allocator()), flattenedKeys, calls);
        return new PendingAggregation(
                flattened.input,
                flattened.sink,
                flattened.outputFactory.andThen(groups -> groups.appendColumns(
                        List.of(new LogicalPlan.Assignment<>(struct, restored)), executor.allocator())));
    }

    private PendingAggregation groupByValues(
            PhysicalOperation input, List<Symbol> keys, List<LogicalPlan.Assignment<AggregateCall>> requestedCalls) {
        List<LogicalPlan.Assignment<AggregateCall>> assignments = new ArrayList<>(requestedCalls);
        List<Expr> keyValues = new ArrayList<>();
        List<LogicalPlan.Assignment<Expr>> restored = new ArrayList<>();
        List<Symbol> layout = new ArrayList<>();
        Map<Symbol, ValueDomain> domains = new HashMap<>();
        for (Symbol key : new LinkedHashSet<>(keys)) {
            keyValues.add(NormalizedKeys.of(key));
            domains.put(key, input.getDomain(key));
            Symbol physicalKey = NormalizedKeys.isNeeded(key.type())
                    ? Symbol.create("key", keyValues.getLast().type())
                    : key;
            layout.add(physicalKey);
            if (!physicalKey.equals(key) && SortKeyEncoder.isAlwaysLossless(key.type())) {
                restored.add(new LogicalPlan.Assignment<>(key, NormalizedKeys.decodeKey(physicalKey, key.type())));
            } else if (!physicalKey.equals(key)) {
                assignments.add(
                        new LogicalPlan.Assignment<>(key, AggregateFunctionRegistry.bindCall("first", List.of(key))));
            }
        }
        for (LogicalPlan.Assignment<AggregateCall> call : assignments) {
            layout.add(call.symbol());
            if (call.value().function().isZeroForEmptyInput()) {
                domains.put(call.symbol(), ValueDomain.NOT_NULL);
            }
        }
        List<AggregateCall> calls = LogicalPlan.Assignment.getValues(assignments);
        List<KeyField> fields = input.getKeyFields(keyValues);
        ExecutionContext context = executor.context();
        double rowCount = executor.estimator().estimateRowCount(node.input());
        AggregateStrategy strategy = context.getStrategies().get(AggregateStrategy.class);
        Allocator allocator = executor.createSpillingAllocator(node, "aggregation");
        Sink<Source> sink = keys.isEmpty()
                ? new GlobalAggregate(calls, input.layout(), context, allocator)
                : strategy != null
                        ? new PluggableHashAggregate(
                                strategy, keyValues, fields, calls, input.layout(), context, allocator)
                        : new HashAggregate(keyValues, fields, calls, input.layout(), rowCount, context, allocator);
        return new PendingAggregation(
                sink instanceof HashAggregate table && groupLimit < Long.MAX_VALUE
                        ? input.mapPipeline(pipeline -> pipeline.addOperator(
                                chain -> chain.takeUntil(() -> table.hasAtLeastGroups(groupLimit))))
                        : input,
                sink,
                groups -> new PhysicalOperation(
                                new PendingPipeline(() -> Pipeline.of(groups.get(), allocator), List.of()),
                                layout,
                                domains)
                        .appendColumns(restored, executor.allocator()));
    }
}
