package dev.sheaf.planner.optimizer;

import dev.sheaf.planner.plan.LogicalPlan;
import java.util.List;

/** Lists each {@link OptimizerRule}, in the order in which they run. */
public final class Optimizer {
    static final List<OptimizerRule> RULES = List.of(
            new DecorrelateSubqueries(/* filterDomains= */ true),
            new MaterializeRandomValues(),
            new PruneColumns(),
            new SimplifyExpressions(),
            new PushDownFilter(),
            new PropagateEmptyRelation(),
            new RewriteInequalitySemiJoinToMinMax(),
            new PushDownDereference(),
            new EliminateCommonSubplans(),
            new RewriteWindowToAggregateJoin(),
            new RewriteUnnestToExpand(),
            new PruneColumns(),
            new RemoveDependentGroupingKeys(),
            new PrunePartitions(),
            new PushDownVariantPath(),
            new ComputeAggregateFromStatistics(),
            new MergeCommonAggregateInputs(),
            new MergeFilteredAggregates(),
            new InferOuterJoinFilters(),
            new ReorderJoins(),
            new InferBuildSideFilters(),
            new InferJoinKeyRanges(),
            new TransferJoinPredicates(),
            new RewriteDisjunctiveJoin(),
            new PushRankFilterIntoWindow(),
            new RemoveConstantJoinKeys(),
            new RemoveConstantGroupingKeys(),
            new MergeLimitWithSort(),
            new PushOffsetIntoScan(),
            new RewriteTopNToLateMaterialization(),
            new PruneElementMembers());

    private Optimizer() {}

    /** The result has the same output, and no {@link LogicalPlan.Apply}. */
    public static LogicalPlan optimize(LogicalPlan plan) {
        return applyRules(RULES, plan);
    }

    /** Like {@link #optimize}, but applies only the rules required for execution. */
    public static LogicalPlan lower(LogicalPlan plan) {
        return applyRules(createRequiredRules(), plan);
    }

    /** The plan with only the columns that it references, before any expression is folded. */
    public static LogicalPlan pruneColumns(LogicalPlan plan) {
        return applyRules(List.of(new DecorrelateSubqueries(/* filterDomains= */ true), new PruneColumns()), plan);
    }

    static List<OptimizerRule> createRequiredRules() {
        return List.of(
                new DecorrelateSubqueries(/* filterDomains= */ false),
                new MaterializeRandomValues(),
                new ExtractJoinKeys());
    }

    private static LogicalPlan applyRules(List<OptimizerRule> rules, LogicalPlan plan) {
        LogicalPlan rewritten = plan;
        for (OptimizerRule rule : rules) {
            rewritten = rule.apply(rewritten);
        }
        return LogicalPlan.Project.ofIfNeeded(rewritten, plan.output());
    }
}
