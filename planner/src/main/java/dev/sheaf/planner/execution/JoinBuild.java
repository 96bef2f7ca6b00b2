package dev.sheaf.planner.execution;

import dev.sheaf.columnar.Batch;
import dev.sheaf.columnar.Column;
import dev.sheaf.columnar.ScalarValues;
import dev.sheaf.columnar.memory.Allocator;
import dev.sheaf.expression.Expr;
import dev.sheaf.expression.Symbol;
import dev.sheaf.operators.ExecutionContext;
import dev.sheaf.operators.MaterializingSink;
import dev.sheaf.operators.Pipeline;
import dev.sheaf.operators.Source;
import dev.sheaf.operators.join.HashJoin;
import dev.sheaf.operators.join.JoinSpec;
import dev.sheaf.operators.join.JoinType;
import dev.sheaf.operators.join.NullWildcardJoin;
import dev.sheaf.operators.spatial.SpatialJoinCondition;
import dev.sheaf.operators.spatial.SpatialJoinIndex;
import dev.sheaf.operators.spill.PartitionedSpiller;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * The pipeline that collects a join's build side, and then chooses the algorithm by what it has collected.
 *
 * @param maxProbeRowCount the row count of the largest table on the probe side
 */
record JoinBuild(
        JoinExecutor join,
        JoinSpec spec,
        PhysicalOperation input,
        List<NullWildcardJoin.WildcardKey> wildcardKeys,
        @Nullable SpatialJoinCondition spatialCondition,
        LongSupplier maxProbeRowCount) {
    /** A build side with fewer rows is never swapped, regardless of the probe side's size. */
    private static final int MIN_SWAP_ROW_COUNT = 1 << 14;

    /** The maximum build row count for which an inequality produces a dynamic filter. */
    private static final int MAX_RANGE_FILTER_ROW_COUNT = 4096;

    /**
     * @param probe returns the join's output for a probe side
     * @param hashJoin null unless {@code rows} are indexed in one table, which can then provide dynamic filters
     * @param rejectsAllRows whether the join has no output, so that {@code probe} ignores its argument
     */
    record BuildResult(
            Function<PhysicalOperation, Pipeline> probe,
            Batch rows,
            @Nullable HashJoin hashJoin,
            boolean rejectsAllRows) {}

    BuildResult run() {
        PlanExecutor executor = join.executor();
        ExecutionContext context = executor.context();
        Allocator allocator = executor.createSpillingAllocator(join.node(), "hash join");
        PartitionedSpiller spiller = spec.keys().isEmpty()
                ? null
                : new PartitionedSpiller(
                        input.layout(),
                        spec.keys().stream().map(JoinSpec.EquiJoinKey::build).toList(),
                        context,
                        allocator);
        Batch rows = spiller == null
                ? executor.createRunner().collect(join.node(), input, allocator)
                : executor.createRunner()
                        .collect(join.node(), input, spiller, HashJoin.WORKING_BYTES_PER_ROW, allocator);
        if (spiller != null && spiller.hasSpilled()) {
            return new BuildResult(left -> joinPartitions(left, spiller, allocator), rows, null, false);
        }
        if (rows.rowCount() == 0 && !spec.joinType().keepsUnmatchedLeft()) {
            return new BuildResult(_ -> Pipeline.empty(allocator), rows, null, true);
        }
        if (!wildcardKeys.isEmpty()) {
            NullWildcardJoin wildcardJoin = executor.profiler()
                    .measureTime(join.node(), () -> new NullWildcardJoin(spec, wildcardKeys, rows, context, allocator));
            join.setStrategy("hash table per null mask");
            return new BuildResult(
                    left -> left.addOperator(allocator, wildcardJoin::createProbe)
                            .open(),
                    rows,
                    null,
                    false);
        }
        if (!spec.keys().isEmpty()
                && spec.joinType().flip() instanceof JoinType mirror
                && rows.rowCount() >= MIN_SWAP_ROW_COUNT
                && rows.rowCount() > 2 * maxProbeRowCount.getAsLong()) {
            PhysicalOperation right =
                    input.withPipeline(PendingPipeline.of(Pipeline.of(Source.of(rows, context, allocator), allocator)));
            return new BuildResult(
                    left -> join.swapSides(mirror, spec, left, right, rows.rowCount())
                            .withAllocator(allocator),
                    rows,
                    null,
                    false);
        }
        HashJoin hashJoin = executor.profiler()
                .measureTime(
                        join.node(),
                        () -> new HashJoin(
                                spec,
                                rows,
                                spatialCondition == null
                                        ? null
                                        : new SpatialJoinIndex(
                                                spatialCondition, input.layout(), rows, context, allocator),
                                context,
                                allocator));
        join.setStrategy(hashJoin.describeStrategy());
        return new BuildResult(left -> hashJoin.createPipeline(left.pipeline().open()), rows, hashJoin, false);
    }

    private Pipeline joinPartitions(PhysicalOperation left, PartitionedSpiller buildSpiller, Allocator allocator) {
        ExecutionContext context = join.executor().context();
        PartitionedSpiller probeSpiller = new PartitionedSpiller(
                left.layout(),
                spec.keys().stream().map(JoinSpec.EquiJoinKey::probe).toList(),
                context,
                allocator);
        join.setStrategy("Grace hash join");
        join.executor()
                .createRunner()
                .drain(
                        join.node(),
                        left,
                        new MaterializingSink(Symbol.getTypes(left.layout()), context, allocator)
                                .forceSpilling(probeSpiller));
        return wildcardKeys.isEmpty()
                ? HashJoin.joinSpilledPartitions(spec, buildSpiller, probeSpiller, context)
                : NullWildcardJoin.joinPartitions(spec, wildcardKeys, buildSpiller, probeSpiller, context);
    }

    /** Derives a predicate on a probe value from the indexed build side. Returns null if there is none. */
    private interface BuildPredicateFactory {
        @Nullable
        Expr createPredicate(HashJoin hashJoin, Batch rows, Expr value, long scanRowCount);
    }

    /** For a join that drops unmatched probe rows. {@code producer} is the node that calls {@link #run}. */
    List<DynamicFilter> createDynamicFilters(PipelineNode<BuildResult> producer) {
        List<DynamicFilter> filters = new ArrayList<>();
        if (!wildcardKeys.isEmpty()) {
            return filters;
        }
        for (JoinSpec.RangeCondition range : spec.ranges()) {
            if (range.probe() instanceof Symbol && !range.nullsPass()) {
                addFilter(
                        filters,
                        range.probe(),
                        producer,
                        (_, rows, value, _) -> createRangePredicate(range, rows, value));
            }
        }
        if (spatialCondition != null
                && spatialCondition.probe() instanceof Symbol
                && spatialCondition.probeDistance() == null) {
            addFilter(
                    filters,
                    spatialCondition.probe(),
                    producer,
                    (hashJoin, _, value, _) -> hashJoin.getSpatialIndex() instanceof SpatialJoinIndex index
                            ? index.createDynamicFilter(value)
                            : null);
        }
        for (int k = 0; k < spec.keys().size(); k++) {
            int keyIndex = k;
            JoinSpec.EquiJoinKey key = spec.keys().get(k);
            addFilter(
                    filters,
                    key.probe(),
                    producer,
                    (hashJoin, rows, value, scanRowCount) ->
                            key.nullsMatch() && getColumn(rows, key.build()).mayHaveNulls()
                                    ? null
                                    : hashJoin.createDynamicFilter(keyIndex, value, scanRowCount));
        }
        return filters;
    }

    private static void addFilter(
            List<DynamicFilter> filters,
            Expr probeValue,
            PipelineNode<BuildResult> producer,
            BuildPredicateFactory factory) {
        DynamicFilter.PredicateFactory predicateFactory = (value, scanRowCount) -> {
            BuildResult result = producer.getResult();
            return result.hashJoin != null
                            && factory.createPredicate(result.hashJoin, result.rows, value, scanRowCount)
                                    instanceof Expr predicate
                    ? () -> predicate
                    : null;
        };
        if (DynamicFilter.of(probeValue, predicateFactory, producer) instanceof DynamicFilter filter) {
            filters.add(filter);
        }
    }

    private Column getColumn(Batch rows, Symbol symbol) {
        return rows.getColumn(input.layout().indexOf(symbol));
    }

    /** A value that satisfies the inequality for any build row also satisfies it for the least restrictive one. */
    private @Nullable Expr createRangePredicate(JoinSpec.RangeCondition range, Batch rows, Expr value) {
        if (rows.rowCount() > MAX_RANGE_FILTER_ROW_COUNT) {
            return null;
        }
        Column bounds = getColumn(rows, range.build());
        int direction = range.comparison().isLess() ? 1 : -1;
        Object widestBound = null;
        for (int row = 0; row < rows.rowCount(); row++) {
            Object bound = ScalarValues.get(value.type(), bounds, row);
            widestBound =
                    bound != null && (widestBound == null || direction * ScalarValues.compare(bound, widestBound) > 0)
                            ? bound
                            : widestBound;
        }
        return widestBound == null
                ? Expr.FALSE
                : new Expr.Compare(range.comparison(), value, new Expr.Literal(value.type(), widestBound));
    }
}
