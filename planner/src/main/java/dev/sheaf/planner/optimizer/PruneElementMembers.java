package dev.sheaf.planner.optimizer;

import dev.sheaf.columnar.type.Type;
import dev.sheaf.planner.plan.LogicalPlan;
import dev.sheaf.planner.plan.Plans;

/**
 * Makes a scan read only the referenced members of a list of structs, if the plan only unnests, subscripts, transforms
 * or counts the list. It changes the types of symbols, so it runs after every rule that compares scans.
 */
final class PruneElementMembers implements OptimizerRule {
    @Override
    public LogicalPlan apply(LogicalPlan root) {
        return Plans.contains(root, PruneElementMembers::scansListOfStructs)
                ? new ElementMemberPruner().rewritePlan(root)
                : root;
    }

    private static boolean scansListOfStructs(LogicalPlan plan) {
        if (plan instanceof LogicalPlan.Scan scan) {
            for (LogicalPlan.Assignment<Integer> column : scan.columns()) {
                if (column.symbol().type() instanceof Type.ListType(Type.Struct _)) {
                    return true;
                }
            }
        }
        return false;
    }
}
