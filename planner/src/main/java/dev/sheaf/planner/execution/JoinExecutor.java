package dev.sheaf.planner.execution;

import dev.sheaf.expression.Comparison;
import dev.sheaf.expression.Expr;
import dev.sheaf.expression.Exprs;
import dev.sheaf.expression.Symbol;
import dev.sheaf.expression.cast.Casts;
import dev.sheaf.expression.kernel.NormalizedKeys;
import dev.sheaf.operators.Pipeline;
import dev.sheaf.operators.join.JoinSpec;
import dev.sheaf.operators.join.JoinType;
import dev.sheaf.operators.join.NullWildcardJoin;
import dev.sheaf.operators.spatial.SpatialJoinCondition;
import dev.sheaf.planner.plan.LogicalPlan;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.function.LongSupplier;

/**
 * Plans a join. Its right input is a {@link JoinBuild}, whose keys go to the scans of the left input as {@link DynamicFilter}s.
 *
 * @param node the planned join, to which statistics are attributed
 * @param join {@code node}, or its equivalent with swapped inputs
 */
record JoinExecutor(PlanExecutor executor, LogicalPlan.Join node, LogicalPlan.Join join) {
    interface InputPlanner {
        /** Returns an operation that outputs at least those of the input's columns that are in {@code requiredSymbols}. */
        PhysicalOperation plan(PlanExecutor executor, Set<Symbol> requiredSymbols, List<DynamicFilter> dynamicFilters);
    }

    /**
     * @param maxLeftRowCount see {@link #getMaxInputRowCount}; valid after {@code leftCtes} have run
     */
    private record JoinInputs(
            InputPlanner left,
            InputPlanner right,
            LongSupplier maxLeftRowCount,
            Collection<? extends PipelineNode<?>> leftCtes) {}

    PhysicalOperation build(Set<Symbol> requiredSymbols, List<DynamicFilter> dynamicFilters) {
        Map<Long, PipelineNode<PlanExecutor.CteRows>> leftCtes = executor.findCtes(join.left());
        return build(
                requiredSymbols,
                dynamicFilters,
                new JoinInputs(
                        (planner, symbols, filters) -> planner.build(join.left(), symbols, filters),
                        (planner, symbols, filters) -> planner.build(join.right(), symbols, filters),
                        () -> executor.graph().callExclusively(() -> getMaxInputRowCount(join.left(), leftCtes)),
                        leftCtes.values()));
    }

    private PhysicalOperation build(
            Set<Symbol> requiredSymbols, List<DynamicFilter> dynamicFilters, JoinInputs inputs) {
        JoinType joinType = join.joinType();
        List<Symbol> output = PlanExecutor.getRequiredColumns(join, requiredSymbols);
        Set<Symbol> referencedSymbols = Exprs.unionSymbols(output, join.conditions());
        List<LogicalPlan.Assignment<Expr>> buildColumns = PhysicalOperation.createIdentityAssignments(
                PlanExecutor.getRequiredColumns(join.right(), referencedSymbols));
        Function<Expr, Symbol> columnResolver = PhysicalOperation.createColumnResolver(buildColumns);
        List<JoinSpec.EquiJoinKey> keys = new ArrayList<>();
        for (LogicalPlan.JoinKey key : join.keys()) {
            Symbol build = columnResolver.apply(NormalizedKeys.of(key.right()));
            keys.add(new JoinSpec.EquiJoinKey(NormalizedKeys.of(key.left()), build, key.nullsMatch()));
        }
        SpatialJoinCondition spatialCondition = keys.isEmpty() && !joinType.isNullAware()
                ? SpatialJoinPredicates.findCondition(join, columnResolver)
                : null;
        List<JoinSpec.RangeCondition> ranges = spatialCondition == null ? findRanges(columnResolver) : List.of();
        List<NullWildcardJoin.WildcardKey> wildcardKeys = findWildcardKeys(columnResolver);
        PhysicalOperation right = inputs.right
                .plan(
                        executor,
                        Exprs.getSymbols(LogicalPlan.Assignment.getValues(buildColumns)),
                        getFiltersForInput(false, dynamicFilters))
                .project(buildColumns, executor.allocator());
        List<Symbol> probeColumns = PlanExecutor.getRequiredColumns(
                join.left(),
                Exprs.unionSymbols(
                        referencedSymbols,
                        keys.stream().map(JoinSpec.EquiJoinKey::probe).toList()));
        JoinSpec spec = new JoinSpec(joinType, probeColumns, right.layout(), keys, join.conditions(), ranges, output);
        JoinBuild build = new JoinBuild(this, spec, right, wildcardKeys, spatialCondition, inputs.maxLeftRowCount);
        List<PipelineNode<?>> buildDependencies =
                new ArrayList<>(right.pipeline().dependencies());
        buildDependencies.addAll(inputs.leftCtes);
        PipelineNode<JoinBuild.BuildResult> buildNode = executor.addNode(buildDependencies, build::run);

        List<DynamicFilter> probeFilters = getFiltersForInput(true, dynamicFilters);
        PlanExecutor leftExecutor = executor;
        if (!joinType.keepsUnmatchedLeft()) {
            probeFilters.addAll(build.createDynamicFilters(buildNode));
            leftExecutor = executor.abandonWhen(
                    () -> buildNode.findResult() instanceof JoinBuild.BuildResult result && result.rejectsAllRows());
        }
        PhysicalOperation left = inputs.left
                .plan(leftExecutor, Set.copyOf(probeColumns), probeFilters)
                .selectColumns(probeColumns, executor.allocator());
        return new PhysicalOperation(
                new PendingPipeline(
                                () -> buildNode.getResult().probe().apply(left),
                                left.pipeline().dependencies())
                        .withDependency(buildNode),
                output,
                computeDomains(left, right));
    }

    /**
     * Recovers from a cardinality misestimate: {@code left} becomes the build side, and the materialized rows of {@code right}
     * probe it. Returns a pipeline with the output of {@code spec}.
     */
    Pipeline swapSides(
            JoinType mirror, JoinSpec spec, PhysicalOperation left, PhysicalOperation right, int rightRowCount) {
        LogicalPlan.Join mirrored = new LogicalPlan.Join(
                mirror,
                new LogicalPlan.CteScan(Symbol.newId(), LogicalPlan.Assignment.zip(right.layout(), right.layout())),
                join.left(),
                spec.keys().stream()
                        .map(key -> new LogicalPlan.JoinKey(key.build(), key.probe(), key.nullsMatch()))
                        .toList(),
                join.conditions(),
                null);
        JoinInputs inputs = new JoinInputs((_, _, _) -> right, (_, _, _) -> left, () -> rightRowCount, List.of());
        return executor.execute(planner -> new JoinExecutor(planner, node, mirrored)
                        .build(Set.copyOf(spec.output()), List.of(), inputs)
                        .selectColumns(spec.output(), executor.allocator()))
                .pipeline()
                .open();
    }

    @SuppressWarnings("ReferenceEquality")
    void setStrategy(String name) {
        executor.profiler()
                .setStrategy(node, name + (join.left() == node.left() ? "" : ", build and probe sides swapped"));
    }

    /**
     * Returns the row count of the largest table under {@code plan}, or {@code Integer.MAX_VALUE} if unknown. Ignores
     * selectivity estimates.
     */
    private static long getMaxInputRowCount(LogicalPlan plan, Map<Long, PipelineNode<PlanExecutor.CteRows>> ctes) {
        return switch (plan) {
            case LogicalPlan.Scan scan
            when scan.table().isRowCountExact() -> scan.table().getRowCount();
            case LogicalPlan.Values values -> values.rows().size();
            case LogicalPlan.CteScan scan
            when ctes.get(scan.id()) instanceof PipelineNode<PlanExecutor.CteRows> cte
                    && cte.getResult().spool() == null ->
                cte.getResult().batch().rowCount();
            case LogicalPlan.Leaf _, LogicalPlan.Unnest _ -> Integer.MAX_VALUE;
            default ->
                plan.inputs().stream()
                        .mapToLong(input -> getMaxInputRowCount(input, ctes))
                        .max()
                        .orElseThrow();
        };
    }

    private List<NullWildcardJoin.WildcardKey> findWildcardKeys(Function<Expr, Symbol> columnResolver) {
        List<NullWildcardJoin.WildcardKey> keys = new ArrayList<>();
        for (Expr condition : join.conditions()) {
            if (join.asWildcardKey(condition) instanceof LogicalPlan.JoinKey key
                    && keys.size() < NullWildcardJoin.MAX_WILDCARD_KEY_COUNT) {
                Symbol build = columnResolver.apply(NormalizedKeys.of(key.right()));
                keys.add(new NullWildcardJoin.WildcardKey(
                        new JoinSpec.EquiJoinKey(NormalizedKeys.of(key.left()), build, false), condition));
            }
        }
        return keys;
    }

    /**
     * Finds the inequalities between the two sides: simple ones, {@code a < b OR b IS NULL}, and
     * {@link BandJoinPredicates}. Their right operands become build columns.
     */
    private List<JoinSpec.RangeCondition> findRanges(Function<Expr, Symbol> columnResolver) {
        List<JoinSpec.RangeCondition> ranges = new ArrayList<>();
        Set<Symbol> buildSymbols = Set.copyOf(join.right().output());
        for (Expr condition : join.conditions()) {
            boolean nullsPass = condition instanceof Expr.Or(List<Expr> terms)
                    && terms.size() == 2
                    && terms.get(1) instanceof Expr.IsNull(Expr operand)
                    && Exprs.getChildren(terms.get(0)).contains(operand);
            if ((nullsPass ? Exprs.getChildren(condition).getFirst() : condition) instanceof Expr.Compare original
                    && original.orientTo(buildSymbols)
                            instanceof Expr.Compare(Comparison comparison, Expr probe, Expr build)
                    && comparison.isOrdering()
                    && // A condition that can fail must not be evaluated before an earlier non-range condition that may
                    // guard it.
                    (!Casts.canFail(condition)
                            || ranges.size() == join.conditions().indexOf(condition))) {
                ranges.add(new JoinSpec.RangeCondition(
                        NormalizedKeys.of(probe),
                        comparison,
                        columnResolver.apply(NormalizedKeys.of(build)),
                        nullsPass));
            }
        }
        for (Expr condition : join.conditions()) {
            BandJoinPredicates.deriveComparisons(condition, buildSymbols)
                    .forEach(bound -> ranges.add(new JoinSpec.RangeCondition(
                            bound.left(), bound.comparison(), columnResolver.apply(bound.right()), false)));
        }
        return ranges;
    }

    /**
     * Returns the dynamic filters that apply to one input. A filter on a null-padded side applies to neither input,
     * since dropping that side's rows would null-pad others. A filter on a key also applies to the opposite key, whose
     * rows could only match discarded rows, unless those would then be output as unmatched.
     */
    private List<DynamicFilter> getFiltersForInput(boolean isLeft, List<DynamicFilter> dynamicFilters) {
        LogicalPlan input = isLeft ? join.left() : join.right();
        List<DynamicFilter> result = new ArrayList<>(
                isNullPadded(isLeft) ? List.of() : DynamicFilter.retainForSymbols(input.output(), dynamicFilters));

        if (!isNullPadded(!isLeft) && !join.joinType().isNullAware()) {
            for (LogicalPlan.JoinKey key : join.keys()) {
                if ((isLeft ? key.right() : key.left()) instanceof Symbol other) {
                    result.addAll(DynamicFilter.mapThroughProjection(
                            List.of(other), List.of(isLeft ? key.left() : key.right()), dynamicFilters));
                }
            }
        }
        return result;
    }

    private boolean isNullPadded(boolean isLeft) {
        JoinType joinType = join.joinType();
        return joinType.outputsLeft()
                && joinType.outputsRight()
                && (isLeft ? joinType.keepsUnmatchedRight() : joinType.keepsUnmatchedLeft());
    }

    private Map<Symbol, ValueDomain> computeDomains(PhysicalOperation left, PhysicalOperation right) {
        Map<Symbol, ValueDomain> domains = new HashMap<>();
        left.domains()
                .forEach((symbol, domain) -> domains.put(symbol, isNullPadded(true) ? domain.asNullable() : domain));
        right.domains()
                .forEach((symbol, domain) -> domains.put(symbol, isNullPadded(false) ? domain.asNullable() : domain));
        return domains;
    }
}
