package dev.sheaf.sql.binder;

import dev.sheaf.columnar.error.SheafException;
import dev.sheaf.columnar.type.NumericTypes;
import dev.sheaf.columnar.type.Type;
import dev.sheaf.expression.Expr;
import dev.sheaf.expression.Symbol;
import dev.sheaf.expression.cast.TypeCoercion;
import dev.sheaf.expression.function.string.NameSuggester;
import dev.sheaf.expression.registry.AggregateFunctionRegistry;
import dev.sheaf.expression.registry.ScalarFunctionRegistry;
import dev.sheaf.operators.sort.SortKey;
import dev.sheaf.operators.window.WindowCall;
import dev.sheaf.operators.window.WindowFrame;
import dev.sheaf.planner.plan.LogicalPlan;
import dev.sheaf.planner.plan.ProjectionBuilder;
import dev.sheaf.sql.ast.Expression;
import dev.sheaf.sql.ast.SourceSpan;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The window functions of one SELECT. Those with the same partitioning and order share one sort. */
final class WindowBinder {
    private record OrderKey(Expr value, boolean descending, boolean nullsFirst) {}

    private record BoundWindowSpecification(List<Expr> partition, List<OrderKey> order) {}

    private final Map<String, Expression.WindowSpecification> namedWindows;
    private final Map<BoundWindowSpecification, Map<WindowCall, Symbol>> calls = new LinkedHashMap<>();
    private final Set<Symbol> results = new HashSet<>();
    private final List<Expr> inputs = new ArrayList<>();
    /** The windows that are computed first, because the calls of this one use their results. */
    private @Nullable WindowBinder inner;

    WindowBinder(Map<String, Expression.WindowSpecification> namedWindows) {
        this.namedWindows = namedWindows;
    }

    static WindowCall.@Nullable PositionalFunction findFunction(String name) {
        String canonicalName = name.equals("first") || name.equals("last")
                ? name + "_value"
                : name.replace("rank_dense", "dense_rank");
        return Arrays.stream(WindowCall.PositionalFunction.values())
                .filter(candidate -> candidate.name().equalsIgnoreCase(canonicalName))
                .findFirst()
                .orElse(null);
    }

    boolean isCall(Symbol symbol) {
        return results.contains(symbol) || (inner != null && inner.isCall(symbol));
    }

    /** The arguments, keys and frame bounds of all calls. */
    List<Expr> getInputs() {
        return inner == null
                ? inputs
                : Stream.concat(inner.inputs.stream(), inputs.stream()).toList();
    }

    /** Binds a call whose result the calls of this binder may use. */
    Expr bindInner(Expression.Aggregation call, Expression.WindowSpecification window, ExpressionBinder binder) {
        inner = inner != null ? inner : new WindowBinder(namedWindows);
        return inner.bind(call, window, binder);
    }

    Expr bind(Expression.Aggregation call, Expression.WindowSpecification definition, ExpressionBinder binder) {
        Expression.WindowSpecification window = resolve(definition, call.span());
        if (!call.order().isEmpty()
                && !call.distinct()
                && call.filter() == null
                && (call.ignoreNulls()
                        || !binder.getFunctionResolver().isAggregate(call.call().name()))
                && findFunction(call.call().name()) instanceof WindowCall.PositionalFunction ordered) {
            return new OrderedWindowCalls(this, binder, call, window).bind(ordered);
        }
        List<OrderKey> order = new ArrayList<>();
        window.order()
                .forEach(key -> order.add(new OrderKey(
                        binder.getCollations().toKey(binder.bind(key.key())), key.descending(), key.nullsFirst())));
        WindowFrame frame =
                window.frame() == null ? WindowFrame.DEFAULT : bindFrame(window.frame(), order, binder, call.span());
        boolean hasModifiers = call.distinct() || !call.order().isEmpty() || call.filter() != null;
        WindowCall.PositionalFunction function = hasModifiers
                        && AggregateFunctionRegistry.getNames()
                                .contains(call.call().name())
                ? null
                : findFunction(call.call().name());
        if (function != null && hasModifiers) {
            throw call.span()
                    .createUnsupportedError(
                            (call.distinct() ? "DISTINCT" : call.order().isEmpty() ? "FILTER" : "ORDER BY")
                                    + " in this window function");
        }
        List<Expr> arguments =
                function == null ? List.of() : binder.bind(call.call().arguments());
        WindowCall bound = function == null
                ? new WindowCall.WindowAggregate(new AggregateCallBinder(binder).bind(call), frame)
                : new WindowCall.Positional(
                        function,
                        call.span().withErrorLocation(() -> coerceArguments(function, arguments)),
                        frame,
                        call.ignoreNulls());
        BoundWindowSpecification specification = new BoundWindowSpecification(
                binder.bind(window.partition()).stream()
                        .map(binder.getCollations()::toKey)
                        .toList(),
                order);
        List<Expr> operands = new ArrayList<>(specification.partition);
        order.forEach(key -> operands.add(key.value));
        WindowCall _ = bound.map(operand -> {
            operands.add(operand);
            return operand;
        });
        binder.binder().rejectLambdaParameters(operands, call.span());
        inputs.addAll(operands);
        Symbol result = calls.computeIfAbsent(specification, _ -> new LinkedHashMap<>())
                .computeIfAbsent(bound, _ -> Symbol.create(call.call().name(), bound.type()));
        results.add(result);
        binder.getCollations()
                .propagate(
                        bound instanceof WindowCall.WindowAggregate aggregate
                                ? AggregateCallBinder.getResultSources(aggregate.call())
                                : arguments,
                        result);
        return result;
    }

    private Expression.WindowSpecification resolve(Expression.WindowSpecification definition, SourceSpan span) {
        Expression.WindowSpecification window = definition;
        for (int depth = 0; window.base() != null; depth++) {
            Expression.WindowSpecification base = namedWindows.get(window.base());
            if (base == null || depth > namedWindows.size()) {
                throw span.createError("no window \"" + window.base() + "\""
                        + NameSuggester.formatSuggestion(window.base(), namedWindows.keySet()));
            }
            if (findOverriddenClause(window, base) instanceof String clause) {
                throw span.createError("cannot override the " + clause + " clause of window \"" + window.base() + "\"");
            }
            window = new Expression.WindowSpecification(
                    base.base(),
                    window.partition().isEmpty() ? base.partition() : window.partition(),
                    window.order().isEmpty() ? base.order() : window.order(),
                    window.frame() == null ? base.frame() : window.frame());
        }
        return window;
    }

    private static @Nullable String findOverriddenClause(
            Expression.WindowSpecification window, Expression.WindowSpecification base) {
        if (!window.partition().isEmpty() && !base.partition().isEmpty()) {
            return "PARTITION BY";
        }
        if (!window.order().isEmpty() && !base.order().isEmpty()) {
            return "ORDER BY";
        }
        return window.frame() != null && base.frame() != null ? "frame" : null;
    }

    static List<Expr> coerceArguments(WindowCall.PositionalFunction function, List<Expr> originalArguments) {
        boolean hasOffset =
                function == WindowCall.PositionalFunction.LAG || function == WindowCall.PositionalFunction.LEAD;
        int maxArgumentCount = switch (function) {
            case LAG, LEAD -> 3;
            case NTH_VALUE -> 2;
            case NTILE, FIRST_VALUE, LAST_VALUE -> 1;
            default -> 0;
        };
        if (originalArguments.size() > maxArgumentCount
                || originalArguments.size() < (hasOffset ? 1 : maxArgumentCount)) {
            throw SheafException.semantic(function.name().toLowerCase(Locale.ROOT) + " takes "
                    + (hasOffset ? "1 to " : "") + maxArgumentCount + " arguments");
        }
        List<Expr> arguments = new ArrayList<>(originalArguments);
        if (hasOffset) {
            Expr offset = originalArguments.size() < 2
                    ? new Expr.Literal(Type.Primitive.BIGINT, 1L)
                    : originalArguments.get(1);
            Type type = originalArguments.getFirst().type();
            arguments = new ArrayList<>(List.of(
                    originalArguments.getFirst(),
                    offset,
                    originalArguments.size() < 3
                            ? new Expr.Literal(type, null)
                            : TypeCoercion.cast(originalArguments.get(2), type)));
        }
        if (maxArgumentCount > 1 || function == WindowCall.PositionalFunction.NTILE) {
            arguments.set(
                    Math.min(1, maxArgumentCount - 1),
                    TypeCoercion.cast(arguments.get(Math.min(1, maxArgumentCount - 1)), Type.Primitive.BIGINT));
        }
        return arguments;
    }

    /**
     * A RANGE bound is the sort key plus or minus the offset. The key in {@code order} is replaced by one cast to the
     * bounds' type.
     */
    private static WindowFrame bindFrame(
            Expression.FrameClause clause, List<OrderKey> order, ExpressionBinder binder, SourceSpan span) {
        List<Expression.FrameBoundClause> boundClauses = List.of(clause.start(), clause.end());
        List<Expr> values = new ArrayList<>();
        for (Expression.FrameBoundClause bound : boundClauses) {
            if (bound.offset() != null) {
                Expr offset = binder.bind(bound.offset());
                values.add(span.withErrorLocation(() -> clause.mode() != Expression.FrameMode.RANGE
                        ? TypeCoercion.cast(offset, Type.Primitive.BIGINT)
                        : createRangeBound(order, bound.kind(), offset)));
            }
        }
        List<Expr> bounds = values;
        if (clause.mode() == Expression.FrameMode.RANGE && !values.isEmpty()) {
            values.add(order.getFirst().value);
            bounds = span.withErrorLocation(() -> TypeCoercion.unify(values));
            order.set(0, new OrderKey(bounds.getLast(), order.getFirst().descending, order.getFirst().nullsFirst));
        }
        Iterator<Expr> boundValues = bounds.iterator();
        List<WindowFrame.FrameBound> frameBounds = boundClauses.stream()
                .map(bound -> new WindowFrame.FrameBound(
                        WindowFrame.BoundType.valueOf(bound.kind().name()),
                        bound.offset() == null ? null : boundValues.next()))
                .toList();
        return new WindowFrame(
                WindowFrame.FrameUnit.valueOf(clause.mode().name()),
                frameBounds.get(0),
                frameBounds.get(1),
                WindowFrame.Exclusion.valueOf(clause.exclusion().name()));
    }

    private static Expr createRangeBound(List<OrderKey> order, Expression.FrameBoundKind bound, Expr offset) {
        if (order.size() != 1) {
            throw SheafException.semantic("a RANGE frame with a distance needs exactly one key in ORDER BY");
        }
        Expr key = order.getFirst().value;
        Expr widenedKey =
                NumericTypes.isInteger(key.type()) && key.type().layout().fitsLong()
                        ? TypeCoercion.cast(key, Type.Primitive.BIGINT)
                        : key;
        return ScalarFunctionRegistry.bindCall(
                (bound == Expression.FrameBoundKind.PRECEDING) == order.getFirst().descending ? "+" : "-",
                List.of(widenedKey, offset));
    }

    LogicalPlan createPlan(LogicalPlan input, UnaryOperator<Expr> rewrite) {
        LogicalPlan plan = inner == null ? input : inner.createPlan(input, rewrite);
        for (Map.Entry<BoundWindowSpecification, Map<WindowCall, Symbol>> entry : calls.entrySet()) {
            ProjectionBuilder projections = new ProjectionBuilder(plan.output());
            List<Symbol> partition = entry.getKey().partition.stream()
                    .map(key -> projections.addColumn(rewrite.apply(key), "key"))
                    .toList();
            List<SortKey> order = entry.getKey().order.stream()
                    .map(key -> new SortKey(
                            projections.addColumn(rewrite.apply(key.value), "key"), key.descending, key.nullsFirst))
                    .toList();
            List<LogicalPlan.Assignment<WindowCall>> functions = new ArrayList<>();
            entry.getValue()
                    .forEach((call, symbol) -> functions.add(new LogicalPlan.Assignment<>(symbol, call.map(rewrite))));
            plan = new LogicalPlan.Window(projections.build(plan), partition, order, functions);
        }
        return plan;
    }
}
