package dev.sheaf.engine.session;

import dev.sheaf.columnar.Batch;
import dev.sheaf.columnar.error.SheafException;
import dev.sheaf.columnar.memory.StackGuard;
import dev.sheaf.columnar.type.Field;
import dev.sheaf.connector.Table;
import dev.sheaf.engine.interop.ParameterValue;
import dev.sheaf.expression.Expr;
import dev.sheaf.planner.execution.PlanExecution;
import dev.sheaf.planner.execution.QueryProfiler;
import dev.sheaf.planner.explain.ExplainNode;
import dev.sheaf.planner.optimizer.CardinalityEstimator;
import dev.sheaf.planner.optimizer.GenericPlan;
import dev.sheaf.planner.plan.LogicalPlan;
import dev.sheaf.planner.plan.Plans;
import dev.sheaf.sql.ast.Query;
import dev.sheaf.sql.binder.Binder;
import dev.sheaf.sql.binder.RelationPlan;
import java.util.ArrayList;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Starts a query through the plan cache of its prepared statement, or through the result cache. */
record CachingQueryExecutor(Engine engine, QueryContext queryContext, Query query, List<ParameterValue> parameters) {
    /** A result that is estimated to have more rows is streamed, and not cached. */
    private static final int MAX_CACHED_ROW_COUNT = 100_000;

    record StartedQuery(List<Field> fields, PlanExecution execution) {}

    /** @param versionTags null if the query must not be cached */
    private record BoundQuery(
            RelationPlan relation,
            BindDependencies dependencies,
            @Nullable List<String> versionTags) {}

    private PlanCache.PlanKey createKey(List<?> valuesOrTypes) {
        return new PlanCache.PlanKey(
                valuesOrTypes,
                queryContext.getSettings().getCurrentSchema(),
                queryContext.getSettings().getVersion());
    }

    private BoundQuery bind(List<? extends Expr> values) {
        BindDependencies dependencies = new BindDependencies();
        Binder binder = queryContext.createRecordingBinder(queryContext.getResolver(), values, dependencies);
        RelationPlan relation = binder.bind(query);
        boolean isCacheable = !binder.isVolatile()
                && !dependencies.callsUserFunction()
                && !queryContext.getTransaction().isSpeculative();
        return new BoundQuery(relation, dependencies, isCacheable ? dependencies.getVersionTags() : null);
    }

    private StartedQuery start(RelationPlan relation) {
        return new StartedQuery(relation.getFields(), queryContext.executeForResult(relation));
    }

    StartedQuery startPrepared(PlanCache cache) {
        PlanCache.PlanKey genericKey =
                createKey(getValues().stream().map(Expr::type).toList());
        if (!mayUseGenericPlan() || !cache.recordUse(genericKey)) {
            return startSpecific(cache, null);
        }
        PlanCache.CachedPlan cached = cache.find(genericKey);
        if (cached == null || !(reusePlan(cached) instanceof LogicalPlan currentPlan)) {
            return startSpecific(cache, cache.recordGenericMiss() ? genericKey : null);
        }
        if (!(Objects.requireNonNull(cached.genericPlan()).instantiate(currentPlan, getValues())
                instanceof LogicalPlan plan)) {
            return startSpecific(cache, null);
        }
        cache.recordGenericHit();
        return new StartedQuery(cached.fields(), queryContext.executeForResult(plan));
    }

    /**
     * Starts the plan for the current values of the parameters.
     *
     * @param genericKey the key under which to cache a generic plan too, or null
     */
    private StartedQuery startSpecific(PlanCache cache, PlanCache.@Nullable PlanKey genericKey) {
        PlanCache.PlanKey key = createKey(parameters);
        if (!cache.recordUse(key) && genericKey == null) {
            return start(queryContext.createBinder().bind(query));
        }
        if (cache.find(key) instanceof PlanCache.CachedPlan cached && reusePlan(cached) instanceof LogicalPlan plan) {
            cache.recordHit();
            return new StartedQuery(cached.fields(), queryContext.executeForResult(plan));
        }
        BoundQuery bound = bind(getValues());
        LogicalPlan plan = queryContext.optimize(bound.relation().toProjectedPlan());
        PlanCache.CachedPlan cached = createCachedPlan(bound, plan, null);
        cache.put(key, cached);
        if (genericKey != null) {
            // Planning without the values would open the files that they have pruned.
            cache.put(genericKey, cached != null && cached.prunedTables().isEmpty() ? createGenericPlan(plan) : null);
        }
        return new StartedQuery(bound.relation().getFields(), queryContext.executeForResult(plan));
    }

    private List<Expr.Literal> getValues() {
        return ParameterValue.getLiterals(parameters);
    }

    private boolean mayUseGenericPlan() {
        return !parameters.isEmpty()
                && queryContext.getSettings().isOptimizerEnabled()
                && parameters.stream()
                        .noneMatch(parameter -> parameter.hasAlternatives()
                                || parameter.literal().value() == null);
    }

    /** Returns null unless there is a generic plan that gives {@code specificPlan} for the current values. */
    private PlanCache.@Nullable CachedPlan createGenericPlan(LogicalPlan specificPlan) {
        List<BoundQuery> bindings = new ArrayList<>();
        GenericPlan generic = GenericPlan.create(
                placeholders -> {
                    bindings.add(bind(placeholders));
                    return queryContext.resolveSessionState(
                            bindings.getFirst().relation().toProjectedPlan());
                },
                getValues());
        return generic != null
                        && generic.instantiate(generic.plan(), getValues()) instanceof LogicalPlan plan
                        && formatPlan(plan).equals(formatPlan(specificPlan))
                ? createCachedPlan(bindings.getFirst(), generic.plan(), generic)
                : null;
    }

    private static String formatPlan(LogicalPlan plan) {
        return ExplainNode.of(plan, new QueryProfiler(false)).toText(false);
    }

    /** Returns null if {@code plan} must not be cached. */
    private static PlanCache.@Nullable CachedPlan createCachedPlan(
            BoundQuery bound, LogicalPlan plan, @Nullable GenericPlan generic) {
        List<BindDependencies.Dependency> dependencies = bound.dependencies().getDependencies();
        return bound.versionTags() instanceof List<String> versionTags
                        && !StackGuard.mayOverflow(maxDepth -> Plans.exceedsDepth(plan, maxDepth))
                        && tracePrunedTables(plan, dependencies) instanceof List<PlanCache.PrunedTable> prunedTables
                ? new PlanCache.CachedPlan(
                        plan, bound.relation().getFields(), dependencies, versionTags, prunedTables, generic)
                : null;
    }

    /** If a lookup fails, the query is bound again, which reports the error with its position. */
    private @Nullable LogicalPlan reusePlan(PlanCache.CachedPlan cached) {
        try {
            LogicalPlan plan = cached.reuse(queryContext);
            return queryContext.getTransaction().isSpeculative() ? null : plan;
        } catch (SheafException e) {
            return null;
        }
    }

    /** Finds the origin of each scanned table that no lookup returned. Returns null if one has none. */
    private static @Nullable List<PlanCache.PrunedTable> tracePrunedTables(
            LogicalPlan plan, List<BindDependencies.Dependency> dependencies) {
        Set<Table> knownTables = Collections.newSetFromMap(new IdentityHashMap<>());
        for (BindDependencies.Dependency dependency : dependencies) {
            if (dependency.result() instanceof Table table) {
                knownTables.add(table);
            }
        }
        List<Table> origins = List.copyOf(knownTables);
        List<PlanCache.PrunedTable> prunedTables = new ArrayList<>();
        Plans.forEachNode(plan, node -> {
            if (node instanceof LogicalPlan.Scan scan && !knownTables.contains(scan.table())) {
                Table table = scan.table();
                List<Table> matches = origins.stream()
                        .filter(origin -> table.getName().startsWith(origin.getName())
                                && origin.getFields().equals(table.getFields()))
                        .toList();
                if (matches.size() == 1) {
                    PlanCache.PrunedTable candidate =
                            new PlanCache.PrunedTable(table, matches.getFirst(), scan.toSpec(), table.getRowCount());
                    if (candidate.repeatOn(candidate.origin()) != null) {
                        knownTables.add(table);
                        prunedTables.add(candidate);
                    }
                }
            }
        });
        return Plans.contains(
                        plan, node -> node instanceof LogicalPlan.Scan scan && !knownTables.contains(scan.table()))
                ? null
                : prunedTables;
    }

    StartedQuery startWithResultCache(String text) {
        BoundQuery bound = bind(getValues());
        if (bound.versionTags() == null) {
            return start(bound.relation());
        }
        List<Field> fields = bound.relation().getFields();
        ResultCache.ResultKey key = new ResultCache.ResultKey(
                text,
                new PlanCache.PlanKey(parameters, queryContext.getSettings().getCurrentSchema(), 0),
                queryContext.getSettings().getZone(),
                bound.versionTags());
        Batch rows =
                engine.getResultCache().find(key, queryContext.getAllocator().region());
        if (rows == null) {
            LogicalPlan plan = queryContext.optimize(bound.relation().toProjectedPlan());
            if (new CardinalityEstimator().estimateRowCount(plan) > MAX_CACHED_ROW_COUNT) {
                return new StartedQuery(fields, queryContext.executeForResult(plan));
            }
            rows = queryContext.collect(plan);
            engine.getResultCache().put(key, rows);
        }
        return start(RelationPlan.createScan(new MaterializedTable("cached result", fields, rows)));
    }
}
