package dev.sheaf.planner.optimizer;

import dev.sheaf.columnar.memory.QueryScope;
import dev.sheaf.columnar.type.Type;
import dev.sheaf.connector.ElementProjection;
import dev.sheaf.connector.Table;
import dev.sheaf.expression.Expr;
import dev.sheaf.expression.ExprMemo;
import dev.sheaf.expression.Exprs;
import dev.sheaf.expression.Symbol;
import dev.sheaf.expression.function.nested.ListElement;
import dev.sheaf.expression.function.nested.ListLambda;
import dev.sheaf.expression.function.nested.ListLength;
import dev.sheaf.expression.function.nested.StructExtract;
import dev.sheaf.planner.plan.LogicalPlan;
import dev.sheaf.planner.plan.Plans;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** The implementation of {@link PruneElementMembers}. An instance rewrites one plan. */
final class ElementMemberPruner {
    /** A scanned list of structs, and the members that the plan references. */
    private record ScannedList(Table table, int fieldIndex, Symbol symbol, SortedSet<Integer> memberIndexes) {}

    /** The replacement of a {@link ScannedList}, which the table offers as {@code fieldIndex}. */
    private record PrunedList(int fieldIndex, List<Integer> memberIndexes, Type.ListType type) {
        Type getElementType() {
            return type.children().getFirst();
        }

        Expr extractMember(Expr element, StructExtract original) {
            return StructExtract.of(element, memberIndexes.indexOf(original.index()));
        }
    }

    /** For each symbol that holds a scanned list or its elements, that list. */
    private final Map<Symbol, ScannedList> sources = new LinkedHashMap<>();

    /** The symbols whose complete value is used. */
    private final Set<Symbol> escapingSymbols = new HashSet<>();

    /** Keyed like {@link #sources}. */
    private final Map<Symbol, PrunedList> prunedLists = new HashMap<>();

    private final Map<Symbol, Symbol> replacements = new HashMap<>();

    LogicalPlan rewritePlan(LogicalPlan root) {
        escapingSymbols.addAll(root.output());
        collectReferences(root);
        Set<ScannedList> escapingLists = new HashSet<>();
        escapingSymbols.forEach(symbol -> escapingLists.add(sources.get(symbol)));
        sources.forEach((symbol, list) -> {
            if (!escapingLists.contains(list) && prune(list) instanceof PrunedList pruned) {
                prunedLists.put(symbol, pruned);
                replacements.put(
                        symbol,
                        Symbol.create(
                                symbol.name(),
                                symbol.type() instanceof Type.Struct ? pruned.getElementType() : pruned.type));
            }
        });
        return prunedLists.isEmpty()
                ? root
                : Plans.rename(
                        Plans.rewriteBottomUp(root, this::rewriteNode),
                        symbol -> replacements.getOrDefault(symbol, symbol));
    }

    private void collectReferences(LogicalPlan plan) {
        QueryScope.checkpoint();
        plan.inputs().forEach(this::collectReferences);
        switch (plan) {
            case LogicalPlan.Scan scan -> {
                for (LogicalPlan.Assignment<Integer> column : scan.columns()) {
                    if (column.symbol().type() instanceof Type.ListType(Type.Struct _)) {
                        sources.putIfAbsent(
                                column.symbol(),
                                new ScannedList(scan.table(), column.value(), column.symbol(), new TreeSet<>()));
                    }
                }
                scan.filters().forEach(this::collectReferences);
            }
            case LogicalPlan.Project project -> project.assignments().forEach(this::collectAssignment);
            case LogicalPlan.Unnest unnest -> unnest.lists().forEach(this::collectAssignment);
            case LogicalPlan.Union union -> union.inputs().forEach(input -> escapingSymbols.addAll(input.output()));
            default -> Plans.getExpressions(plan).forEach(this::collectReferences);
        }
    }

    private void collectAssignment(LogicalPlan.Assignment<Expr> assignment) {
        if (assignment.value() instanceof Symbol value && sources.get(value) instanceof ScannedList list) {
            sources.put(assignment.symbol(), list);
        } else {
            escapingSymbols.add(assignment.symbol());
            collectReferences(assignment.value());
        }
    }

    private void collectReferences(Expr root) {
        var _ = ExprMemo.<Boolean>compute(root, (expr, recursion) -> {
            List<Expr> operands = Exprs.getChildren(expr);
            if (expr instanceof Symbol symbol) {
                escapingSymbols.add(symbol);
            } else if (expr instanceof Expr.Call call
                    && findAccess(call) instanceof Expr.Call access
                    && sources.get(getAccessedSymbol(access)) instanceof ScannedList list
                    && findMemberIndexes(call) instanceof Set<Integer> memberIndexes) {
                list.memberIndexes.addAll(memberIndexes);
                operands = access.arguments().subList(1, access.arguments().size());
            }
            return operands.stream().allMatch(recursion::apply);
        });
    }

    /** Returns {@code call}, or its subscript if it is {@code list[i].member}, if the first argument of that is a symbol. */
    private static Expr.@Nullable Call findAccess(Expr.Call call) {
        Expr.Call access = call.function() instanceof StructExtract
                        && call.arguments().getFirst() instanceof Expr.Call subscript
                        && subscript.function() instanceof ListElement
                ? subscript
                : call;
        return !access.arguments().isEmpty() && access.arguments().getFirst() instanceof Symbol ? access : null;
    }

    private static Symbol getAccessedSymbol(Expr.Call access) {
        return (Symbol) access.arguments().getFirst();
    }

    /** Returns the members that {@code call} reads of its first argument's structs, or null if it may use them whole. */
    private static @Nullable Set<Integer> findMemberIndexes(Expr.Call call) {
        return switch (call.function()) {
            case StructExtract extract -> Set.of(extract.index());
            case ListLength _ -> Set.of();
            case ListLambda lambda
            when lambda.kind() == ListLambda.LambdaKind.TRANSFORM -> {
                Symbol element = lambda.symbols().getFirst();
                Set<Integer> memberIndexes = new HashSet<>();
                Expr otherReferences = Exprs.rewriteBottomUp(lambda.body(), node -> {
                    if (findExtract(node, element) instanceof StructExtract extract) {
                        memberIndexes.add(extract.index());
                        return new Expr.Literal(node.type(), null);
                    }
                    return node;
                });
                yield Exprs.getSymbols(otherReferences).contains(element) ? null : memberIndexes;
            }
            default -> null;
        };
    }

    private static @Nullable StructExtract findExtract(Expr expr, Symbol struct) {
        return expr instanceof Expr.Call(StructExtract extract, List<Expr> arguments, var _)
                        && arguments.getFirst().equals(struct)
                ? extract
                : null;
    }

    /** Returns null if every member is referenced, or if the table cannot omit any. */
    private static @Nullable PrunedList prune(ScannedList list) {
        List<Type> memberTypes = list.symbol.type().children().getFirst().children();
        // The lengths of a list come from the levels of any one member, and a number is the cheapest to decode.
        List<Integer> memberIndexes = list.memberIndexes.isEmpty()
                ? List.of(IntStream.range(0, memberTypes.size())
                        .filter(index -> memberTypes.get(index).layout().fitsLong())
                        .findFirst()
                        .orElse(0))
                : List.copyOf(list.memberIndexes);
        ElementProjection projection = new ElementProjection(list.fieldIndex, memberIndexes);
        int fieldIndex = memberIndexes.size() < memberTypes.size() ? list.table.getElementFieldIndex(projection) : -1;
        return fieldIndex < 0
                ? null
                : new PrunedList(fieldIndex, memberIndexes, projection.projectType(list.symbol.type()));
    }

    private LogicalPlan rewriteNode(LogicalPlan plan) {
        LogicalPlan rewritten = Plans.mapExpressions(plan, root -> Exprs.rewriteBottomUp(root, this::rewriteAccess));
        return rewritten instanceof LogicalPlan.Scan scan
                ? new LogicalPlan.Scan(
                        scan.table(),
                        scan.columns().stream()
                                .map(column -> prunedLists.get(column.symbol()) instanceof PrunedList pruned
                                        ? new LogicalPlan.Assignment<>(column.symbol(), pruned.fieldIndex)
                                        : column)
                                .toList(),
                        scan.filters(),
                        scan.output())
                : rewritten;
    }

    private Expr rewriteAccess(Expr expr) {
        if (!(expr instanceof Expr.Call call
                && findAccess(call) instanceof Expr.Call access
                && prunedLists.get(getAccessedSymbol(access)) instanceof PrunedList pruned)) {
            return expr;
        }
        Symbol replacement = Objects.requireNonNull(replacements.get(getAccessedSymbol(access)));
        return switch (call.function()) {
            case StructExtract extract ->
                pruned.extractMember(
                        access.function() instanceof ListElement
                                ? ListElement.of(replacement, access.arguments().getLast())
                                : replacement,
                        extract);
            case ListLambda lambda -> new Expr.Call(rewriteLambda(lambda, pruned), call.arguments(), call.type());
            default -> expr;
        };
    }

    private static ListLambda rewriteLambda(ListLambda lambda, PrunedList pruned) {
        Symbol element = lambda.symbols().getFirst();
        List<Symbol> symbols = new ArrayList<>(lambda.symbols());
        symbols.set(0, new Symbol(element.id(), element.name(), pruned.getElementType()));
        Expr body = Exprs.rewriteBottomUp(
                lambda.body(),
                node -> findExtract(node, element) instanceof StructExtract extract
                        ? pruned.extractMember(symbols.getFirst(), extract)
                        : node);
        return new ListLambda(lambda.kind(), body, lambda.parameterCount(), symbols);
    }
}
