package dev.sheaf.sql.binder;

import dev.sheaf.columnar.error.SheafException;
import dev.sheaf.columnar.type.Type;
import dev.sheaf.expression.Expr;
import dev.sheaf.expression.Exprs;
import dev.sheaf.expression.aggregate.AggregateCall;
import dev.sheaf.expression.cast.TypeCoercion;
import dev.sheaf.expression.eval.ConstantFolder;
import dev.sheaf.expression.kernel.NormalizedKeys;
import dev.sheaf.sql.ast.Expression;
import dev.sheaf.sql.ast.Query;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Binds a call of an aggregate function with its DISTINCT, ORDER BY and FILTER, whether it is over groups or over a window. */
record AggregateCallBinder(ExpressionBinder expressionBinder) {
    AggregateCall bind(Expression.Aggregation call) {
        String originalName = call.call().name();
        boolean isPercentile = call.order().size() == 1
                && (originalName.equals("percentile_cont") || originalName.equals("percentile_disc"));
        String name = isPercentile ? originalName.replace("percentile", "quantile") : originalName;
        if (!expressionBinder.getFunctionResolver().isAggregate(name)) {
            throw expressionBinder.createUnknownFunctionError(call.call());
        }
        if (call.ignoreNulls()) {
            throw call.span().createUnsupportedError("IGNORE NULLS in a call of " + originalName);
        }
        List<Expr> arguments = new ArrayList<>(expressionBinder.bind(call.call().arguments()));
        List<NormalizedKeys.SortTerm> order = new ArrayList<>();
        for (Query.OrderItem key : call.order()) {
            // WITHIN GROUP makes one syntax node both the first argument and the sort key.
            int argumentIndex = call.call().arguments().indexOf(key.key());
            if (argumentIndex < 0) {
                SelectBinder.rejectConstantKey(key.key(), "ORDER BY");
            }
            Expr value = argumentIndex < 0 ? expressionBinder.bind(key.key()) : arguments.get(argumentIndex);
            if (call.distinct() && !arguments.contains(value)) {
                if (call.window() != null) {
                    throw call.span()
                            .createUnsupportedError(
                                    "DISTINCT over a window, with an ORDER BY key that is not an argument,");
                }
                throw call.span().createError("with DISTINCT, the keys of ORDER BY must be among the arguments");
            }
            order.add(new NormalizedKeys.SortTerm(
                    expressionBinder.getCollations().toKey(value), key.descending(), key.nullsFirst()));
        }
        // DuckDB ignores the direction of quantile_cont(... ORDER BY ...) over a window.
        boolean orderedQuantile = isPercentile
                || (order.size() == 1
                        && call.window() == null
                        && (name.equals("quantile_cont") || name.equals("quantile_disc")));
        if (orderedQuantile
                && arguments.size() == 2
                && Exprs.getSymbols(arguments.get(1)).isEmpty()) {
            arguments.set(
                    1,
                    call.span()
                            .withErrorLocation(() -> orientFractions(
                                    arguments.get(1), call.order().getFirst().descending())));
        }
        AggregateCall bound = call.span()
                .withErrorLocation(() -> bindWithCollation(name, List.copyOf(arguments), call.distinct()))
                .withOrderBy(order)
                .withModifiers(
                        call.distinct(),
                        call.filter() == null ? Expr.TRUE : expressionBinder.bindCondition(call.filter()));
        expressionBinder.binder().rejectLambdaParameters(bound.getExpressions(), call.span());
        return bound;
    }

    /** The arguments from which a text result takes its collation. */
    static List<Expr> getResultSources(AggregateCall call) {
        return call.arguments().subList(0, Math.min(call.arguments().size(), 1));
    }

    private AggregateCall bindWithCollation(String name, List<Expr> arguments, boolean isDistinct) {
        Collations collations = expressionBinder.getCollations();
        FunctionResolver functions = expressionBinder.getFunctionResolver();
        if (arguments.stream().allMatch(argument -> collations.findCollation(List.of(argument)) == null)) {
            return functions.bindAggregate(name, arguments);
        }
        if (name.equals("count") || name.equals("approx_count_distinct")) {
            return functions.bindAggregate(name, collations.toKeys(arguments));
        }
        if ((name.equals("min") || name.equals("max")) && arguments.size() == 1) {
            return functions.bindAggregate(
                    "arg_" + name, List.of(arguments.getFirst(), collations.toKey(arguments.getFirst())));
        }
        if (name.matches("arg_?(min|max)|(min|max)_by") && arguments.size() == 2 && !isDistinct) {
            return functions.bindAggregate(name, List.of(arguments.getFirst(), collations.toKey(arguments.getLast())));
        }
        if (isDistinct || !name.matches("first|last|any_value|arbitrary|string_agg|group_concat|listagg")) {
            collations.requireNone(arguments, "in " + name + (isDistinct ? " with DISTINCT" : ""));
        }
        return functions.bindAggregate(name, arguments);
    }

    /** Negates a fraction, or each of a list, if {@code descending}: a negative fraction counts from the largest value. */
    private static Expr orientFractions(Expr fractions, boolean descending) {
        Type type = fractions.type() instanceof Type.ListType
                ? new Type.ListType(Type.Primitive.DOUBLE)
                : Type.Primitive.DOUBLE;
        return new Expr.Literal(
                type,
                orientValue(
                        ConstantFolder.evaluate(TypeCoercion.cast(fractions, type))
                                .value(),
                        descending));
    }

    private static @Nullable Object orientValue(@Nullable Object value, boolean descending) {
        return switch (value) {
            case List<?> list ->
                list.stream().map(item -> orientValue(item, descending)).toList();
            case Double fraction
            when fraction < 0 ->
                throw SheafException.semantic(
                        "with ORDER BY, a quantile's fraction must be from 0 to 1, but is " + fraction);
            case Double fraction -> descending ? -fraction : fraction;
            case null, default -> value;
        };
    }
}
