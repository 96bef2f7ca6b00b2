package dev.sheaf.planner.execution;

import dev.sheaf.columnar.Batch;
import dev.sheaf.columnar.Column;
import dev.sheaf.columnar.Hashes;
import dev.sheaf.columnar.memory.Allocator;
import dev.sheaf.columnar.memory.ArenaAllocator;
import dev.sheaf.columnar.memory.QueryScope;
import dev.sheaf.connector.ScanRequest;
import dev.sheaf.expression.Expr;
import dev.sheaf.expression.Exprs;
import dev.sheaf.expression.Symbol;
import dev.sheaf.expression.eval.ConstantFolder;
import dev.sheaf.operators.ExecutionContext;
import dev.sheaf.operators.LimitOperator;
import dev.sheaf.operators.OrderPreservingExchange;
import dev.sheaf.operators.Pipeline;
import dev.sheaf.operators.Source;
import dev.sheaf.operators.project.FilterOperator;
import dev.sheaf.operators.project.RandomOperator;
import dev.sheaf.operators.project.UnnestOperator;
import dev.sheaf.operators.sort.SortKey;
import dev.sheaf.operators.spill.SpooledBatches;
import dev.sheaf.planner.optimizer.CardinalityEstimator;
import dev.sheaf.planner.plan.LogicalPlan;
import dev.sheaf.planner.plan.Plans;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.function.BooleanSupplier;
import java.util.function.Function;
import java.util.function.LongSupplier;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Translates a plan into a {@link PipelineGraph}, and runs that. Nothing is read while a plan is being built.
 *
 * @param cteBuffers the rows of each {@link LogicalPlan.MaterializedCte} in scope, by id
 * @param isAbandoned becomes true if an enclosing join finds that it will not read the subplan, as its build side is empty
 */
record PlanExecutor(
        ExecutionContext context,
        Allocator allocator,
        QueryProfiler profiler,
        CardinalityEstimator estimator,
        Map<Long, CteBuffer> cteBuffers,
        long iterationSeed,
        PipelineGraph graph,
        @Nullable BooleanSupplier isAbandoned) {

    /** @param spool holds the rows instead of {@code batch} if they exceeded the memory limit */
    record CteRows(Batch batch, @Nullable SpooledBatches spool) {}

    /** @param source describes the columns of {@code rows} */
    record CteBuffer(PipelineNode<CteRows> rows, PhysicalOperation source) {}

    /** Builds an operation with {@code planner}, and runs all that its pipeline depends on. */
    PhysicalOperation execute(Function<PlanExecutor, PhysicalOperation> planner) {
        PipelineGraph subgraph = graph.createChild();
        PhysicalOperation operation = graph.callExclusively(() -> planner.apply(new PlanExecutor(
                context, allocator, profiler, estimator, cteBuffers, iterationSeed, subgraph, isAbandoned)));
        subgraph.run(context);
        return operation;
    }

    /** Adds a node that runs {@code task} after {@code dependencies}, unless the subplan is abandoned by then. */
    <T> PipelineNode<T> addNode(List<PipelineNode<?>> dependencies, Supplier<T> task) {
        return graph.addNode(dependencies, () -> isAbandoned != null && isAbandoned.getAsBoolean() ? null : task.get());
    }

    /** Adds a node in which {@code task} consumes {@code input}, and returns the pipeline that it produces. */
    PendingPipeline addBreaker(PhysicalOperation input, Supplier<Pipeline> task) {
        PipelineNode<Pipeline> node = addNode(input.pipeline().dependencies(), task);
        return new PendingPipeline(node::getResult, List.of(node));
    }

    /** Returns an executor whose pipelines are also abandoned once {@code condition} is true, which it must then stay. */
    PlanExecutor abandonWhen(BooleanSupplier condition) {
        return new PlanExecutor(
                context,
                allocator,
                profiler,
                estimator,
                cteBuffers,
                iterationSeed,
                graph,
                isAbandoned == null ? condition : () -> condition.getAsBoolean() || isAbandoned.getAsBoolean());
    }

    /** The materialized CTEs in scope that {@code plan} reads, by id. */
    Map<Long, PipelineNode<CteRows>> findCtes(LogicalPlan plan) {
        Map<Long, PipelineNode<CteRows>> nodes = new HashMap<>();
        if (!cteBuffers.isEmpty()) {
            Plans.forEachNode(plan, node -> {
                if (node instanceof LogicalPlan.CteScan scan && cteBuffers.get(scan.id()) instanceof CteBuffer buffer) {
                    nodes.put(scan.id(), buffer.rows);
                }
            });
        }
        return nodes;
    }

    /** Builds an operation that outputs at least the columns of {@code plan} that are in {@code requiredSymbols}. */
    PhysicalOperation build(LogicalPlan plan, Set<Symbol> requiredSymbols, List<DynamicFilter> dynamicFilters) {
        context.checkCancelled();
        QueryScope.checkpoint();
        PhysicalOperation operation = switch (plan) {
            case LogicalPlan.Scan scan -> buildScan(scan, dynamicFilters);
            case LogicalPlan.Values values ->
                new PhysicalOperation(
                        new PendingPipeline(() -> openValues(values), List.of()), values.output(), Map.of());
            case LogicalPlan.Filter filter -> buildFilter(filter, requiredSymbols, dynamicFilters);
            case LogicalPlan.Project project -> buildProject(project, requiredSymbols, dynamicFilters);
            case LogicalPlan.Expand expand ->
                build(expand.input(), Set.copyOf(expand.input().output()), List.of())
                        .expand(expand.output(), expand.projections(), allocator);
            case LogicalPlan.Unnest unnest -> buildUnnest(unnest, requiredSymbols, dynamicFilters);
            case LogicalPlan.Aggregate aggregate ->
                new AggregateExecutor(this, aggregate, Long.MAX_VALUE).build(dynamicFilters);
            case LogicalPlan.Join join -> new JoinExecutor(this, join, join).build(requiredSymbols, dynamicFilters);
            case LogicalPlan.Sort sort -> new SortExecutor(this).buildSort(sort, requiredSymbols, dynamicFilters);
            case LogicalPlan.TopN topN -> new SortExecutor(this).buildTopN(topN, requiredSymbols);
            case LogicalPlan.GroupedTopNPrefilter prefilter ->
                new SortExecutor(this).buildGroupedTopNPrefilter(prefilter, requiredSymbols, dynamicFilters);
            case LogicalPlan.Window window ->
                new SortExecutor(this).buildWindow(window, requiredSymbols, dynamicFilters);
            case LogicalPlan.Limit limit -> buildLimit(limit, requiredSymbols);
            case LogicalPlan.Union union -> buildUnion(union, dynamicFilters);
            case LogicalPlan.MaterializedCte cte -> buildMaterializedCte(cte, requiredSymbols, dynamicFilters);
            case LogicalPlan.CteScan scan -> buildCteScan(scan);
            case LogicalPlan.Random random -> buildRandom(random, requiredSymbols);
            case LogicalPlan.Recursive recursiveCte -> {
                Allocator operatorAllocator = allocator.spilling("recursive CTE");
                yield new PhysicalOperation(
                        new PendingPipeline(
                                () -> Pipeline.of(
                                        new Source(
                                                1,
                                                () -> new RecursiveCteOperator(this, recursiveCte, operatorAllocator)),
                                        operatorAllocator),
                                List.copyOf(findCtes(recursiveCte).values())),
                        recursiveCte.output(),
                        Map.of());
            }
            case LogicalPlan.Apply _ -> throw new IllegalArgumentException("a plan must be optimized before it runs");
            case LogicalPlan.Write _ -> throw new IllegalArgumentException("a write node must run in a WriteExecution");
        };
        return instrument(plan, operation);
    }

    /** Returns an executor that also has {@code buffer} in scope under {@code id}. */
    PlanExecutor withCteBuffer(long id, CteBuffer buffer, Allocator newAllocator) {
        Map<Long, CteBuffer> buffers = new HashMap<>(cteBuffers);
        buffers.put(id, buffer);
        return new PlanExecutor(context, newAllocator, profiler, estimator, buffers, iterationSeed, graph, isAbandoned);
    }

    /** The executor of one iteration of a recursive query, which draws its own random numbers. */
    PlanExecutor forIteration(long iteration) {
        return new PlanExecutor(
                context,
                allocator,
                profiler,
                estimator,
                cteBuffers,
                Hashes.mix(31 * iterationSeed + iteration),
                graph,
                isAbandoned);
    }

    private PhysicalOperation instrument(LogicalPlan node, PhysicalOperation operation) {
        return profiler.isTimed() ? operation.mapPipeline(pipeline -> profiler.instrument(node, pipeline)) : operation;
    }

    /** Builds an operation that outputs exactly {@code columns}. */
    PhysicalOperation buildWithColumns(
            LogicalPlan plan, Collection<Symbol> columns, List<DynamicFilter> dynamicFilters) {
        return build(plan, Set.copyOf(columns), dynamicFilters).selectColumns(columns, allocator);
    }

    /** Creates the allocator of a node that buffers its input. */
    Allocator createSpillingAllocator(LogicalPlan node, String owner) {
        return profiler.registerAllocator(node, allocator.spilling(owner));
    }

    PipelineRunner createRunner() {
        return new PipelineRunner(context, profiler, graph.isConcurrent() ? isAbandoned : null);
    }

    /** Returns the output columns of {@code plan} that are in {@code requiredSymbols}, in output order. */
    static List<Symbol> getRequiredColumns(LogicalPlan plan, Set<Symbol> requiredSymbols) {
        return plan.output().stream()
                .filter(requiredSymbols::contains)
                .distinct()
                .toList();
    }

    private PhysicalOperation buildScan(LogicalPlan.Scan scan, List<DynamicFilter> dynamicFilters) {
        Set<DynamicFilter> scanFilters =
                new LinkedHashSet<>(DynamicFilter.retainForSymbols(scan.output(), dynamicFilters));
        List<PipelineNode<?>> producers = new ArrayList<>();
        for (DynamicFilter dynamicFilter : scanFilters) {
            if (dynamicFilter.producer() != null) {
                producers.add(dynamicFilter.producer());
            }
        }
        Map<Symbol, ValueDomain> domains = new HashMap<>();
        scan.columns()
                .forEach(column ->
                        domains.put(column.symbol(), ValueDomain.of(scan.table().getStatistics(column.value()))));
        return new PhysicalOperation(
                new PendingPipeline(() -> graph.callExclusively(() -> openScan(scan, scanFilters)), producers),
                scan.output(),
                domains);
    }

    private Pipeline openScan(LogicalPlan.Scan scan, Set<DynamicFilter> dynamicFilters) {
        List<Supplier<Expr>> predicates = new ArrayList<>();
        SortKey preferredOrder = null;
        for (DynamicFilter dynamicFilter : dynamicFilters) {
            preferredOrder = preferredOrder != null ? preferredOrder : dynamicFilter.preferredOrder();
            if (dynamicFilter
                            .predicateFactory()
                            .createPredicate(
                                    dynamicFilter.symbol(), scan.table().getRowCount())
                    instanceof Supplier<Expr> predicate) {
                predicates.add(predicate);
            }
        }
        Allocator operatorAllocator = profiler.registerAllocator(
                scan, allocator.child("scan of " + scan.table().getName()));
        Source source = scan.table()
                .scan(new ScanRequest(
                        scan.toSpec(),
                        predicates,
                        preferredOrder,
                        context,
                        operatorAllocator,
                        profiler.getCounterFactory(scan)));
        return Pipeline.of(source, operatorAllocator);
    }

    private Pipeline openValues(LogicalPlan.Values values) {
        Allocator operatorAllocator = allocator.child("VALUES");
        ArenaAllocator arena = operatorAllocator.region();
        List<Column> columns = new ArrayList<>();
        for (Symbol symbol : values.output()) {
            List<Expr> cells =
                    values.rows().stream().map(row -> row.get(columns.size())).toList();
            columns.add(ConstantFolder.evaluateColumn(symbol.type(), cells, arena));
        }
        return Pipeline.of(
                Source.of(new Batch(values.rows().size(), columns, 0), context, operatorAllocator), operatorAllocator);
    }

    private PhysicalOperation buildFilter(
            LogicalPlan.Filter filter, Set<Symbol> requiredSymbols, List<DynamicFilter> dynamicFilters) {
        PhysicalOperation input = build(
                filter.input(),
                Exprs.unionSymbols(requiredSymbols, List.of(filter.predicate())),
                DynamicFilter.retainBelow(List.of(filter.predicate()), dynamicFilters));
        Allocator operatorAllocator = allocator.child("filter");
        return input.withPipeline(input.addOperator(
                operatorAllocator,
                upstream -> new FilterOperator(upstream, filter.predicate(), input.layout(), operatorAllocator)));
    }

    private PhysicalOperation buildProject(
            LogicalPlan.Project project, Set<Symbol> requiredSymbols, List<DynamicFilter> dynamicFilters) {
        List<LogicalPlan.Assignment<Expr>> retained = project.assignments().stream()
                .filter(assignment -> requiredSymbols.contains(assignment.symbol()))
                .toList();
        List<Expr> values = LogicalPlan.Assignment.getValues(retained);
        return build(
                        project.input(),
                        Exprs.getSymbols(values),
                        DynamicFilter.mapThroughProjection(
                                LogicalPlan.Assignment.getSymbols(retained),
                                values,
                                DynamicFilter.retainBelow(values, dynamicFilters)))
                .project(retained, allocator);
    }

    /** Each stage numbers its morsels from 0, so each needs a separate seed. */
    private PhysicalOperation buildRandom(LogicalPlan.Random random, Set<Symbol> requiredSymbols) {
        PhysicalOperation input = build(random.input(), requiredSymbols, List.of());
        Allocator operatorAllocator = allocator.child("random()");
        SplittableRandom seeds = new SplittableRandom(random.seed() ^ iterationSeed);
        UnaryOperator<Source> addRandomColumn = stage -> {
            long seed = seeds.nextLong();
            return stage.addOperator(upstream -> random.generator() instanceof LongSupplier generator
                    ? new SequenceOperator(upstream, generator, operatorAllocator.region())
                    : new RandomOperator(upstream, seed, operatorAllocator));
        };
        return new PhysicalOperation(
                input.pipeline().map(pipeline -> pipeline.map(addRandomColumn).withAllocator(operatorAllocator)),
                Stream.concat(input.layout().stream(), Stream.of(random.value()))
                        .toList(),
                input.domains());
    }

    private PhysicalOperation buildUnnest(
            LogicalPlan.Unnest unnest, Set<Symbol> requiredSymbols, List<DynamicFilter> dynamicFilters) {
        List<Expr> lists = LogicalPlan.Assignment.getValues(unnest.lists());
        List<Symbol> layout = new ArrayList<>(getRequiredColumns(unnest.input(), requiredSymbols));
        PhysicalOperation input = build(
                unnest.input(),
                Exprs.unionSymbols(layout, lists),
                DynamicFilter.retainForSymbols(layout, dynamicFilters));
        int[] passThroughIndexes = Symbol.indexesOf(layout, input.layout());
        layout.addAll(unnest.output()
                .subList(unnest.input().output().size(), unnest.output().size()));
        Allocator operatorAllocator = allocator.child("unnest");
        return new PhysicalOperation(
                input.addOperator(
                        operatorAllocator,
                        upstream -> new UnnestOperator(
                                upstream,
                                lists,
                                input.layout(),
                                passThroughIndexes,
                                unnest.ordinality() != null,
                                context,
                                operatorAllocator)),
                layout,
                input.domains());
    }

    /** The input runs on all threads, and is cancelled when the limit is reached. */
    private PhysicalOperation buildLimit(LogicalPlan.Limit limit, Set<Symbol> requiredSymbols) {
        ExecutionContext childContext = context.createChild();
        Allocator operatorAllocator = allocator.child("LIMIT");
        PlanExecutor childExecutor = new PlanExecutor(
                childContext, operatorAllocator, profiler, estimator, cteBuffers, iterationSeed, graph, isAbandoned);
        PhysicalOperation source = limit.input() instanceof LogicalPlan.Aggregate distinct
                        && distinct.calls().isEmpty()
                        && limit.offset() == 0
                ? instrument(distinct, new AggregateExecutor(childExecutor, distinct, limit.count()).build(List.of()))
                : childExecutor.build(limit.input(), requiredSymbols, List.of());
        PhysicalOperation input = source.selectColumns(getRequiredColumns(limit, requiredSymbols), operatorAllocator);
        return input.mapPipeline(pipeline -> Pipeline.of(
                new Source(
                        1,
                        () -> new LimitOperator(
                                new OrderPreservingExchange(pipeline, childContext, operatorAllocator),
                                limit.offset(),
                                limit.count(),
                                operatorAllocator)),
                operatorAllocator));
    }

    private PhysicalOperation buildUnion(LogicalPlan.Union union, List<DynamicFilter> dynamicFilters) {
        List<PhysicalOperation> branches = new ArrayList<>();
        for (LogicalPlan input : union.inputs()) {
            branches.add(buildWithColumns(
                            input,
                            input.output(),
                            DynamicFilter.mapThroughProjection(union.output(), input.output(), dynamicFilters))
                    .project(LogicalPlan.Assignment.zip(union.output(), input.output()), allocator));
        }
        PhysicalOperation concatenation = PhysicalOperation.concat(branches);
        return graph.isConcurrent() ? concatenation : concatenation.mapPipeline(Pipeline::toSequential);
    }

    private PhysicalOperation buildMaterializedCte(
            LogicalPlan.MaterializedCte cte, Set<Symbol> requiredSymbols, List<DynamicFilter> dynamicFilters) {
        PhysicalOperation definition =
                buildWithColumns(cte.definition(), cte.definition().output(), List.of());
        Allocator operatorAllocator = createSpillingAllocator(cte, "materialized CTE");
        PipelineNode<CteRows> rows = addNode(definition.pipeline().dependencies(), () -> {
            SpooledBatches spool = new SpooledBatches(Symbol.getTypes(definition.layout()), operatorAllocator);
            Batch batch = createRunner().collect(cte, definition, spool, 0, operatorAllocator);
            return new CteRows(batch, spool.hasSpilled() ? spool : null);
        });
        cteBuffers.put(cte.id(), new CteBuffer(rows, definition));
        PhysicalOperation body = build(cte.body(), requiredSymbols, dynamicFilters);
        return body.withPipeline(body.pipeline().withDependency(rows))
                .mapPipeline(pipeline -> pipeline.withAllocator(operatorAllocator));
    }

    private PhysicalOperation buildCteScan(LogicalPlan.CteScan scan) {
        CteBuffer definition = Objects.requireNonNull(cteBuffers.get(scan.id()));
        List<Symbol> sources = LogicalPlan.Assignment.getValues(scan.columns());
        int[] columns = Symbol.indexesOf(sources, definition.source.layout());
        Map<Symbol, ValueDomain> domains = new HashMap<>();
        scan.columns().forEach(column -> domains.put(column.symbol(), definition.source.getDomain(column.value())));
        return new PhysicalOperation(
                new PendingPipeline(() -> openCteRows(definition.rows.getResult(), columns), List.of(definition.rows)),
                scan.output(),
                domains);
    }

    private Pipeline openCteRows(CteRows rows, int[] columns) {
        Allocator operatorAllocator = allocator.child("materialized CTE");
        Source source = rows.spool == null
                ? Source.of(rows.batch.project(columns), context, operatorAllocator)
                : rows.spool
                        .read(context, operatorAllocator)
                        .addOperator(reader -> reader.map(batch -> batch.project(columns)));
        return Pipeline.of(source, operatorAllocator);
    }
}
