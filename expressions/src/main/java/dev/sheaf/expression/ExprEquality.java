package dev.sheaf.expression;

import dev.sheaf.columnar.memory.QueryScope;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Structural equality and hashing in linear time. A record's own methods would visit a shared node once for each path to it. */
final class ExprEquality {

    /** A union-find forest of the nodes that were found equal. */
    private @Nullable Map<Expr, Expr> parents;

    private int nodeCount;

    private ExprEquality() {}

    static boolean areEqual(Expr expr, @Nullable Object other) {
        return other instanceof Expr that
                && expr.getClass() == that.getClass()
                && new ExprEquality().compareNodes(expr, that);
    }

    static int computeHash(Expr expr) {
        return ExprMemo.<Integer>compute(expr, (node, recursion) -> {
            // A function's own hash may cover a whole lambda body.
            int hash = (node instanceof Expr.Call call ? call.function().name() : getAttributes(node)).hashCode();
            for (Expr child : Exprs.getChildren(node)) {
                hash = Integer.rotateLeft(hash * 0x9E3779B1, 13) + recursion.apply(child);
            }
            return hash;
        });
    }

    @SuppressWarnings("ReferenceEquality")
    private boolean compareNodes(Expr left, Expr right) {
        if (findRoot(left) == findRoot(right)) {
            return true;
        }
        if (left.getClass() != right.getClass() || !getAttributes(left).equals(getAttributes(right))) {
            return false;
        }
        List<Expr> leftChildren = Exprs.getChildren(left);
        List<Expr> rightChildren = Exprs.getChildren(right);
        if (leftChildren.size() != rightChildren.size()) {
            return false;
        }
        if (!leftChildren.isEmpty() && ++nodeCount > 1) {
            QueryScope.checkpoint();
            parents = parents == null ? new IdentityHashMap<>(4) : parents;
        }
        for (int i = 0; i < leftChildren.size(); i++) {
            if (!compareNodes(leftChildren.get(i), rightChildren.get(i))) {
                return false;
            }
        }
        if (parents != null && findRoot(left) != findRoot(right)) {
            parents.put(findRoot(left), findRoot(right));
        }
        return true;
    }

    private Expr findRoot(Expr node) {
        Expr root = node;
        while (parents != null && parents.get(root) instanceof Expr parent) {
            root = parent;
        }
        return root;
    }

    /** The components of a node other than its children. */
    private static Object getAttributes(Expr node) {
        return switch (node) {
            case Symbol _, Expr.Literal _ -> node;
            case Expr.Call call -> List.of(call.function(), call.type());
            case Expr.Cast cast -> List.of(cast.type(), cast.lenient());
            case Expr.Compare compare -> compare.comparison();
            case Expr.In in -> in.items();
            case Expr.Case _, Expr.Coalesce _, Expr.IsNull _, Expr.Not _, Expr.And _, Expr.Or _ -> node.getClass();
        };
    }
}
