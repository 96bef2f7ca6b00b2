package dev.sheaf.sql.binder;

import dev.sheaf.expression.Symbol;
import dev.sheaf.planner.plan.LogicalPlan;
import dev.sheaf.planner.plan.Plans;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Set;
import java.util.function.Supplier;

/**
 * Bounds the expansion of views and common table expressions. Each reference normally gets its own copy of the definition, so
 * that filters and column pruning reach its scans. A chain in which each definition reads the previous one twice would double
 * at every link, so a definition that contains many such copies is materialized once for all of its references.
 */
final class SharedDefinitions {
    private static final int MAX_COPY_COUNT = 64;

    private record SharedDefinition(long id, RelationPlan relation) {}

    private final Set<Object> expanded = Collections.newSetFromMap(new IdentityHashMap<>());
    private final IdentityHashMap<Object, SharedDefinition> sharedByDefinition = new IdentityHashMap<>();

    /** Each comes after those that it reads. */
    private final List<SharedDefinition> sharedInOrder = new ArrayList<>();

    private final Set<Symbol> sharedColumns = new HashSet<>();
    private final Collations collations;

    /** The number of times that a definition was expanded again, outside shared definitions. */
    private int copyCount;

    SharedDefinitions(Collations collations) {
        this.collations = collations;
    }

    /**
     * The rows of one reference.
     *
     * @param definition identifies the view or common table expression
     * @param expand binds a new copy of it
     */
    RelationPlan bindReference(Object definition, Supplier<RelationPlan> expand) {
        if (sharedByDefinition.get(definition) instanceof SharedDefinition shared) {
            return createScan(shared);
        }
        int initialCopyCount = copyCount;
        RelationPlan relation = expand.get();
        if (copyCount - initialCopyCount <= MAX_COPY_COUNT || isCorrelated(relation.plan())) {
            copyCount += expanded.add(definition) ? 0 : 1;
            return relation;
        }
        copyCount = initialCopyCount;
        SharedDefinition shared = new SharedDefinition(Symbol.newId(), relation);
        sharedByDefinition.put(definition, shared);
        sharedInOrder.add(shared);
        sharedColumns.addAll(relation.columns());
        return createScan(shared);
    }

    /** Whether {@code plan} uses columns of an enclosing query. */
    boolean isCorrelated(LogicalPlan plan) {
        return !sharedColumns.containsAll(Plans.getFreeSymbols(plan));
    }

    private RelationPlan createScan(SharedDefinition shared) {
        List<Symbol> columns = Symbol.createCopies(shared.relation.columns());
        for (int c = 0; c < columns.size(); c++) {
            collations.propagate(shared.relation.columns().subList(c, c + 1), columns.get(c));
        }
        LogicalPlan scan =
                new LogicalPlan.CteScan(shared.id, LogicalPlan.Assignment.zip(columns, shared.relation.columns()));
        return new RelationPlan(scan, shared.relation.names(), columns);
    }

    /** Makes {@code query} self-contained, by adding the shared definitions that it reads. */
    RelationPlan addDefinitions(RelationPlan query) {
        LogicalPlan plan = query.plan();
        for (SharedDefinition shared : sharedInOrder.reversed()) {
            if (Plans.contains(plan, node -> node instanceof LogicalPlan.CteScan scan && scan.id() == shared.id)) {
                plan = new LogicalPlan.MaterializedCte(shared.id, shared.relation.plan(), plan);
            }
        }
        return query.withPlan(plan);
    }
}
