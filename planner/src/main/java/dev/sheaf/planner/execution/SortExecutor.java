package dev.sheaf.planner.execution;

import dev.sheaf.columnar.Batch;
import dev.sheaf.columnar.memory.Allocator;
import dev.sheaf.expression.Expr;
import dev.sheaf.expression.Exprs;
import dev.sheaf.expression.Symbol;
import dev.sheaf.expression.aggregate.AggregateCall;
import dev.sheaf.expression.kernel.NormalizedKeys;
import dev.sheaf.operators.Pipeline;
import dev.sheaf.operators.aggregate.GroupedTopNPrefilterOperator;
import dev.sheaf.operators.join.JoinType;
import dev.sheaf.operators.sort.ExternalSorter;
import dev.sheaf.operators.sort.SortKey;
import dev.sheaf.operators.sort.SortOperator;
import dev.sheaf.operators.sort.SortStrategy;
import dev.sheaf.operators.sort.TopNSink;
import dev.sheaf.operators.spill.PartitionedSpiller;
import dev.sheaf.operators.window.WindowCall;
import dev.sheaf.operators.window.WindowFrame;
import dev.sheaf.operators.window.WindowOperator;
import dev.sheaf.planner.plan.LogicalPlan;
import dev.sheaf.planner.plan.Plans;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Runs the nodes that sort their input. */
record SortExecutor(PlanExecutor executor) {

    PhysicalOperation buildSort(
            LogicalPlan.Sort node, Set<Symbol> requiredSymbols, List<DynamicFilter> dynamicFilters) {
        if (node.input() instanceof LogicalPlan.Project project
                && project.input() instanceof LogicalPlan.Join join
                && join.joinType() == JoinType.FULL
                && new PositionalJoinExecutor(executor).tryBuild(node, project, join, requiredSymbols)
                        instanceof PhysicalOperation operation) {
            return operation;
        }
        PhysicalOperation input = executor.buildWithColumns(
                node.input(),
                PlanExecutor.getRequiredColumns(node, Exprs.unionSymbols(requiredSymbols, Plans.getExpressions(node))),
                dynamicFilters);
        return input.withPipeline(executor.addBreaker(input, () -> sortInput(node, input)));
    }

    private Pipeline sortInput(LogicalPlan.Sort node, PhysicalOperation input) {
        Allocator allocator = executor.createSpillingAllocator(node, "sort");
        ExternalSorter sorter = new ExternalSorter(input.layout(), node.keys(), executor.context(), allocator);
        Batch batch =
                executor.createRunner().collect(node, input, sorter, SortOperator.WORKING_BYTES_PER_ROW, allocator);
        SortStrategy strategy = executor.context().getStrategies().get(SortStrategy.class);
        executor.profiler()
                .setStrategy(
                        node,
                        (strategy == null ? "radix" : strategy.name())
                                + (sorter.hasSpilled() ? " sort with external merge" : " sort"));
        if (sorter.hasSpilled()) {
            return sorter.createMergePipeline();
        }
        return Pipeline.of(
                executor.profiler()
                        .measureTime(
                                node,
                                () -> SortOperator.of(
                                        batch, input.layout(), node.keys(), executor.context(), allocator)),
                allocator);
    }

    PhysicalOperation buildTopN(LogicalPlan.TopN node, Set<Symbol> requiredSymbols) {
        List<Symbol> layout =
                PlanExecutor.getRequiredColumns(node, Exprs.unionSymbols(requiredSymbols, Plans.getExpressions(node)));
        Allocator allocator = executor.createSpillingAllocator(node, "top-N");
        TopNSink sink = new TopNSink(layout, node.keys(), node.count(), executor.context(), allocator);
        SortKey firstKey = node.keys().getFirst();
        DynamicFilter threshold = new DynamicFilter(
                firstKey.symbol(),
                (column, _) -> () -> Exprs.substitute(sink.getDynamicFilter(), Map.of(firstKey.symbol(), column)),
                getPreferredOrder(node, firstKey),
                null);
        PhysicalOperation input = executor.buildWithColumns(node.input(), layout, List.of(threshold));
        return input.withPipeline(executor.addBreaker(
                input, () -> Pipeline.of(executor.createRunner().drain(node, input, sink), allocator)));
    }

    /** Returns {@code key}, or null if a node below may depend on the scan order, as some aggregates and windows do. */
    private static @Nullable SortKey getPreferredOrder(LogicalPlan node, SortKey key) {
        return Plans.contains(node, plan -> plan instanceof LogicalPlan.Aggregate || plan instanceof LogicalPlan.Window)
                ? null
                : key;
    }

    /**
     * In a file sorted by time, every row would exceed the running maximum, so the scan is asked to read in key order.
     */
    PhysicalOperation buildGroupedTopNPrefilter(
            LogicalPlan.GroupedTopNPrefilter node, Set<Symbol> requiredSymbols, List<DynamicFilter> dynamicFilters) {
        List<DynamicFilter> inputFilters =
                new ArrayList<>(DynamicFilter.retainForSymbols(node.partition(), dynamicFilters));
        inputFilters.add(new DynamicFilter(
                node.key().symbol(), (_, _) -> () -> Expr.TRUE, getPreferredOrder(node, node.key()), null));
        PhysicalOperation input = executor.build(
                node.input(), Exprs.unionSymbols(requiredSymbols, Plans.getExpressions(node)), inputFilters);
        List<Expr> partitionKeys = node.partition().isEmpty()
                ? List.of(Expr.TRUE)
                : node.partition().stream().map(NormalizedKeys::of).toList();
        GroupedTopNPrefilterOperator.PrefilterSpec spec = new GroupedTopNPrefilterOperator.PrefilterSpec(
                partitionKeys, input.getKeyFields(partitionKeys), node.key(), node.count());
        Allocator allocator = executor.createSpillingAllocator(node, "window");
        return input.withPipeline(input.addOperator(
                allocator, upstream -> new GroupedTopNPrefilterOperator(upstream, spec, input.layout(), allocator)));
    }

    /** Composite aggregates are expanded, and every expression of a call is made a column first. */
    PhysicalOperation buildWindow(
            LogicalPlan.Window node, Set<Symbol> requiredSymbols, List<DynamicFilter> dynamicFilters) {
        PhysicalOperation source = executor.build(
                node.input(),
                Exprs.unionSymbols(requiredSymbols, Plans.getExpressions(node)),
                DynamicFilter.retainForSymbols(node.partition(), dynamicFilters));
        List<Symbol> passThroughSymbols = PlanExecutor.getRequiredColumns(node.input(), requiredSymbols);
        List<LogicalPlan.Assignment<Expr>> results = PhysicalOperation.createIdentityAssignments(passThroughSymbols);
        List<LogicalPlan.Assignment<WindowCall>> calls = new ArrayList<>();
        Map<WindowFrame, AggregateDecomposer> decomposers = new LinkedHashMap<>();
        for (LogicalPlan.Assignment<WindowCall> call : node.calls()) {
            if (call.value() instanceof WindowCall.WindowAggregate(AggregateCall aggregate, WindowFrame frame)
                    && !WindowOperator.supportsWithoutDecomposition(aggregate)) {
                results.add(new LogicalPlan.Assignment<>(
                        call.symbol(),
                        decomposers
                                .computeIfAbsent(
                                        frame,
                                        _ -> new AggregateDecomposer(source, AggregateDecomposer.getMaxRowCount(node)))
                                .expand(aggregate)));
            } else {
                results.add(new LogicalPlan.Assignment<>(call.symbol(), call.symbol()));
                calls.add(call);
            }
        }
        decomposers.forEach((frame, decomposer) -> decomposer
                .getReferencedCalls(results)
                .forEach(primitiveCall -> calls.add(new LogicalPlan.Assignment<>(
                        primitiveCall.symbol(), new WindowCall.WindowAggregate(primitiveCall.value(), frame)))));

        Set<Symbol> retained = new LinkedHashSet<>(passThroughSymbols);
        retained.addAll(node.partition());
        node.order().forEach(key -> retained.add(key.symbol()));
        List<LogicalPlan.Assignment<Expr>> columns = PhysicalOperation.createIdentityAssignments(retained);
        Function<Expr, Symbol> columnResolver = PhysicalOperation.createColumnResolver(columns);
        List<WindowCall> functions = calls.stream()
                .map(call ->
                        call.value().map(value -> value instanceof Expr.Literal ? value : columnResolver.apply(value)))
                .toList();
        PhysicalOperation input = source.project(columns, executor.allocator());
        PendingPipeline output = executor.addBreaker(input, () -> buildWindowPipeline(node, input, functions));
        List<Symbol> layout = Stream.concat(input.layout().stream(), LogicalPlan.Assignment.getSymbols(calls).stream())
                .toList();
        return new PhysicalOperation(output, layout, input.domains()).project(results, executor.allocator());
    }

    /** Input that exceeds the memory limit is spilled by partition key and processed a few partitions at a time. */
    private Pipeline buildWindowPipeline(LogicalPlan.Window node, PhysicalOperation input, List<WindowCall> functions) {
        Allocator allocator = executor.createSpillingAllocator(node, "window");
        if (node.partition().isEmpty()) {
            return createWindowPipeline(node, input, materializeInput(node, input, allocator), functions, allocator);
        }
        PartitionedSpiller spiller = new PartitionedSpiller(
                input.layout(),
                node.partition().stream().map(NormalizedKeys::of).toList(),
                executor.context(),
                allocator);
        Batch batch =
                executor.createRunner().collect(node, input, spiller, SortOperator.WORKING_BYTES_PER_ROW, allocator);
        return !spiller.hasSpilled()
                ? createWindowPipeline(node, input, batch, functions, allocator)
                : spiller.processPartitions(
                        SortOperator.WORKING_BYTES_PER_ROW,
                        (run, partitionAllocator) -> createWindowPipeline(
                                node,
                                input,
                                materializeInput(
                                        node,
                                        input.withPipeline(PendingPipeline.of(spiller.read(run, partitionAllocator))),
                                        partitionAllocator),
                                functions,
                                partitionAllocator));
    }

    /**
     * Materializes input that cannot be partitioned. If it exceeds the memory limit it is sorted first, so that paged
     * memory is read sequentially.
     */
    private Batch materializeInput(LogicalPlan.Window node, PhysicalOperation input, Allocator allocator) {
        if (node.partition().isEmpty() && node.order().isEmpty()) {
            // OVER () depends on the input order, which sorted runs do not preserve.
            return executor.createRunner().collect(node, input, allocator);
        }
        Allocator sortAllocator = allocator.child(allocator.owner());
        ExternalSorter sorter = new ExternalSorter(
                input.layout(),
                WindowOperator.createSortKeys(node.partition(), node.order()),
                executor.context(),
                sortAllocator);
        Batch batch = executor.createRunner().collect(node, input, sorter, 0, allocator);
        return sorter.hasSpilled()
                ? executor.createRunner()
                        .collect(node, input.withPipeline(PendingPipeline.of(sorter.createMergePipeline())), allocator)
                : batch;
    }

    private Pipeline createWindowPipeline(
            LogicalPlan.Window node,
            PhysicalOperation input,
            Batch batch,
            List<WindowCall> functions,
            Allocator allocator) {
        return Pipeline.of(
                executor.profiler()
                        .measureTime(
                                node,
                                () -> WindowOperator.of(
                                        batch,
                                        input.layout(),
                                        node.partition(),
                                        node.order(),
                                        functions,
                                        executor.context(),
                                        allocator)),
                allocator);
    }
}
