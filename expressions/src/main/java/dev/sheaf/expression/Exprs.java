package dev.sheaf.expression;

import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;

/** Walks, rewrites and combines expressions. */
public final class Exprs {
    private Exprs() {}

    public static List<Expr> getChildren(Expr expr) {
        return switch (expr) {
            case Symbol _, Expr.Literal _ -> List.of();
            case Expr.Call call -> call.arguments();
            case Expr.Cast cast -> List.of(cast.input());
            case Expr.Coalesce coalesce -> coalesce.arguments();
            case Expr.Compare compare -> List.of(compare.left(), compare.right());
            case Expr.In in -> List.of(in.input());
            case Expr.IsNull isNull -> List.of(isNull.input());
            case Expr.Not not -> List.of(not.input());
            case Expr.And and -> and.terms();
            case Expr.Or or -> or.terms();
            case Expr.Case caseExpr -> {
                List<Expr> children = new ArrayList<>();
                for (Expr.When branch : caseExpr.branches()) {
                    children.add(branch.condition());
                    children.add(branch.result());
                }
                children.add(caseExpr.otherwise());
                yield children;
            }
        };
    }

    /** The expression with {@code rewrite} applied to each direct child; the same object if none changed. */
    @SuppressWarnings("ReferenceEquality") // Comparing whole trees at each level would be quadratic.
    public static Expr mapChildren(Expr expr, UnaryOperator<Expr> rewrite) {
        if (expr instanceof Symbol || expr instanceof Expr.Literal) {
            return expr;
        }
        List<Expr> children = new ArrayList<>(2);
        boolean changed = false;
        for (Expr child : getChildren(expr)) {
            children.add(rewrite.apply(child));
            changed |= children.getLast() != child;
        }
        return changed ? withChildren(expr, children) : expr;
    }

    private static Expr withChildren(Expr expr, List<Expr> children) {
        return switch (expr) {
            case Symbol _, Expr.Literal _ -> expr;
            case Expr.Call call -> new Expr.Call(call.function(), children, call.type());
            case Expr.Cast cast -> new Expr.Cast(children.getFirst(), cast.type(), cast.lenient());
            case Expr.Coalesce _ -> new Expr.Coalesce(children);
            case Expr.Compare compare -> new Expr.Compare(compare.comparison(), children.get(0), children.get(1));
            case Expr.In in -> new Expr.In(children.getFirst(), in.items());
            case Expr.IsNull _ -> new Expr.IsNull(children.getFirst());
            case Expr.Not _ -> new Expr.Not(children.getFirst());
            case Expr.And _ -> new Expr.And(children);
            case Expr.Or _ -> new Expr.Or(children);
            case Expr.Case _ -> {
                List<Expr.When> branches = new ArrayList<>();
                for (int i = 0; i + 1 < children.size(); i += 2) {
                    branches.add(new Expr.When(children.get(i), children.get(i + 1)));
                }
                yield new Expr.Case(branches, children.getLast());
            }
        };
    }

    public static Expr substitute(Expr expr, Map<Symbol, ? extends Expr> replacements) {
        return rewriteBottomUp(
                expr,
                node -> node instanceof Symbol symbol && replacements.get(symbol) instanceof Expr replacement
                        ? replacement
                        : node);
    }

    /** Applies {@code rewrite} to every node, children first. */
    public static Expr rewriteBottomUp(Expr expr, UnaryOperator<Expr> rewrite) {
        return ExprMemo.<Expr>compute(expr, (node, recursion) -> rewrite.apply(mapChildren(node, recursion::apply)));
    }

    /** Whether some path from {@code expr} to a leaf has more than {@code maxDepth} edges. */
    public static boolean exceedsDepth(Expr expr, int maxDepth) {
        List<Expr> level = getChildren(expr);
        for (int depth = 0; depth < maxDepth && !level.isEmpty(); depth++) {
            Set<Expr> nextLevel = Collections.newSetFromMap(new IdentityHashMap<>(4));
            for (Expr node : level) {
                nextLevel.addAll(getChildren(node));
            }
            level = new ArrayList<>(nextLevel);
        }
        return !level.isEmpty();
    }

    /** The number of nodes with each shared subexpression counted once for each use, capped at {@code Integer.MAX_VALUE}. */
    public static int countTreeNodes(Expr expr) {
        return ExprMemo.<Integer>compute(expr, (node, recursion) -> {
            long nodeCount = 1;
            for (Expr child : getChildren(node)) {
                nodeCount += recursion.apply(child);
            }
            return (int) Math.min(nodeCount, Integer.MAX_VALUE);
        });
    }

    /** The symbols that the expressions use, in order of first use. */
    public static Set<Symbol> getSymbols(Collection<? extends Expr> expressions) {
        Set<Symbol> symbols = new LinkedHashSet<>();
        expressions.forEach(expr -> addSymbols(expr, symbols));
        return symbols;
    }

    /** Some symbols, and those that the expressions use. */
    public static Set<Symbol> unionSymbols(Collection<Symbol> initialSymbols, Collection<? extends Expr> expressions) {
        Set<Symbol> symbols = new LinkedHashSet<>(initialSymbols);
        expressions.forEach(expr -> addSymbols(expr, symbols));
        return symbols;
    }

    public static Set<Symbol> getSymbols(Expr expr) {
        return getSymbols(List.of(expr));
    }

    private static void addSymbols(Expr expr, Set<Symbol> symbols) {
        if (expr instanceof Symbol symbol) {
            symbols.add(symbol);
            return;
        }
        forEachNode(expr, node -> {
            if (node instanceof Symbol symbol) {
                symbols.add(symbol);
            }
        });
    }

    /** Visits each node in pre-order. A shared node may be visited more than once. */
    public static void forEachNode(Expr expr, Consumer<Expr> action) {
        contains(expr, node -> {
            action.accept(node);
            return false;
        });
    }

    /** Whether {@code predicate} holds for the expression or anything in it. */
    public static boolean contains(Expr expr, Predicate<Expr> predicate) {
        return ExprMemo.<Boolean>compute(expr, (node, recursion) -> {
            if (predicate.test(node)) {
                return true;
            }
            for (Expr child : getChildren(node)) {
                if (recursion.apply(child)) {
                    return true;
                }
            }
            return false;
        });
    }

    /** Whether the expression calls a function that is {@link ScalarFunction#isCalledPerRow called per row}. */
    public static boolean containsPerRowCall(Expr expr) {
        return contains(
                expr, node -> node instanceof Expr.Call call && call.function().isCalledPerRow());
    }

    /** Whether the expression calls a {@link ScalarFunction#isStateful stateful} function. */
    public static boolean containsStatefulCall(Expr expr) {
        return contains(
                expr, node -> node instanceof Expr.Call call && call.function().isStateful());
    }

    /** The terms that must all be true for the predicate to be true. */
    public static List<Expr> extractConjuncts(Expr predicate) {
        if (predicate instanceof Expr.And and) {
            List<Expr> terms = new ArrayList<>();
            addConjuncts(and, terms, Collections.newSetFromMap(new IdentityHashMap<>(2)));
            return Collections.unmodifiableList(terms);
        }
        return predicate.equals(Expr.TRUE) ? List.of() : List.of(predicate);
    }

    private static void addConjuncts(Expr.And and, List<Expr> terms, Set<Expr> visited) {
        for (Expr term : and.terms()) {
            if (term instanceof Expr.And nested) {
                if (visited.add(nested)) {
                    addConjuncts(nested, terms, visited);
                }
            } else if (!term.equals(Expr.TRUE)) {
                terms.add(term);
            }
        }
    }

    public static Expr and(List<Expr> terms) {
        return terms.isEmpty() ? Expr.TRUE : terms.size() == 1 ? terms.getFirst() : new Expr.And(terms);
    }

    public static Expr or(List<Expr> terms) {
        return terms.isEmpty() ? Expr.FALSE : terms.size() == 1 ? terms.getFirst() : new Expr.Or(terms);
    }

    public static Expr isNotNull(Expr input) {
        return new Expr.Not(new Expr.IsNull(input));
    }
}
