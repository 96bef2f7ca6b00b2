package dev.sheaf.engine.session;

import dev.sheaf.columnar.type.Field;
import dev.sheaf.connector.ScanSpec;
import dev.sheaf.connector.Table;
import dev.sheaf.planner.optimizer.GenericPlan;
import dev.sheaf.planner.plan.LogicalPlan;
import dev.sheaf.planner.plan.Plans;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Objects;
import java.util.SequencedMap;
import org.jspecify.annotations.Nullable;

/**
 * The optimized plans of one prepared query: a {@link GenericPlan} for each list of parameter types that has one, and otherwise
 * a plan for each list of values. A plan is stored when its key occurs a second time. Thread-safe.
 */
public final class PlanCache {
    private static final int MAX_ENTRY_COUNT = 16;

    /**
     * @param parameters the values, or for a generic plan the types
     * @param settingsVersion see {@link SessionSettings#getVersion}
     */
    record PlanKey(List<?> parameters, SchemaPath currentSchema, long settingsVersion) {}

    /** How partition pruning derived {@code pruned} from {@code origin}, the result of a lookup. */
    record PrunedTable(Table pruned, Table origin, ScanSpec spec, long rowCount) {
        /** Returns the equivalent of {@code pruned} within {@code table}, or null if pruning gives other rows. */
        @Nullable
        Table repeatOn(Table table) {
            Table result = table.prunePartitions(spec);
            return result.getRowCount() == rowCount ? result : null;
        }
    }

    /**
     * @param versionTags the version of each of {@code dependencies} for which {@code plan} was optimized
     * @param genericPlan null unless {@code plan} has placeholders
     */
    record CachedPlan(
            LogicalPlan plan,
            List<Field> fields,
            List<BindDependencies.Dependency> dependencies,
            List<String> versionTags,
            List<PrunedTable> prunedTables,
            @Nullable GenericPlan genericPlan) {
        /** Returns the plan on the tables of {@code queryContext}, or null if any lookup now gives another version. */
        @Nullable
        LogicalPlan reuse(QueryContext queryContext) {
            IdentityHashMap<Object, Table> currentTables = new IdentityHashMap<>();
            for (int d = 0; d < dependencies.size(); d++) {
                Object current = dependencies.get(d).lookup().apply(queryContext);
                if (!versionTags.get(d).equals(BindDependencies.getVersionTag(current))) {
                    return null;
                }
                if (current instanceof Table table) {
                    currentTables.put(dependencies.get(d).result(), table);
                }
            }
            for (PrunedTable derived : prunedTables) {
                if (!(derived.repeatOn(Objects.requireNonNull(currentTables.get(derived.origin())))
                        instanceof Table table)) {
                    return null;
                }
                currentTables.put(derived.pruned(), table);
            }
            return Plans.rewriteBottomUp(
                    plan,
                    node -> node instanceof LogicalPlan.Scan scan
                            ? new LogicalPlan.Scan(
                                    Objects.requireNonNull(currentTables.get(scan.table())),
                                    scan.columns(),
                                    scan.filters(),
                                    scan.output())
                            : node);
        }
    }

    /** In order of use. A null value marks a key that has occurred, but has no plan. */
    private final SequencedMap<PlanKey, @Nullable CachedPlan> plans = new LinkedHashMap<>(MAX_ENTRY_COUNT, 0.75f, true);

    private long hitCount;

    /** The executions since the last hit of a generic plan. */
    private long genericMissCount;

    /**
     * Records a miss, and returns whether to make a generic plan. The intervals double, so a statement that has none, or whose
     * tables always change, is seldom planned twice.
     */
    synchronized boolean recordGenericMiss() {
        return Long.bitCount(++genericMissCount) == 1;
    }

    synchronized void recordGenericHit() {
        genericMissCount = 0;
        hitCount++;
    }

    /** Records that {@code key} occurred, and returns whether it has before. */
    synchronized boolean recordUse(PlanKey key) {
        if (plans.containsKey(key)) {
            return true;
        }
        put(key, null);
        return false;
    }

    synchronized @Nullable CachedPlan find(PlanKey key) {
        return plans.get(key);
    }

    synchronized void put(PlanKey key, @Nullable CachedPlan plan) {
        plans.put(key, plan);
        if (plans.size() > MAX_ENTRY_COUNT) {
            plans.pollFirstEntry();
        }
    }

    synchronized void recordHit() {
        hitCount++;
    }

    /** The number of executions that were not planned again. */
    public synchronized long getHitCount() {
        return hitCount;
    }
}
