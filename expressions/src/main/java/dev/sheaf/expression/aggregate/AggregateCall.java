package dev.sheaf.expression.aggregate;

import dev.sheaf.columnar.type.Type;
import dev.sheaf.expression.Expr;
import dev.sheaf.expression.kernel.NormalizedKeys;
import java.util.ArrayList;
import java.util.List;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/**
 * An aggregate function applied to expressions.
 *
 * @param filter selects the rows to aggregate; {@link Expr#TRUE} for all
 */
public record AggregateCall(
        AggregateFunction function, List<Expr> arguments, Type type, boolean distinct, Expr filter) {

    public AggregateCall(AggregateFunction function, List<Expr> arguments, Type type) {
        this(function, arguments, type, false, Expr.TRUE);
    }

    /** Returns this call with DISTINCT and FILTER replaced. */
    public AggregateCall withModifiers(boolean newDistinct, Expr newFilter) {
        return new AggregateCall(function, arguments, type, newDistinct, newFilter);
    }

    /** Returns this call with an ORDER BY, or unchanged if row order cannot affect the result. */
    public AggregateCall withOrderBy(List<NormalizedKeys.SortTerm> order) {
        if (order.isEmpty()) {
            return this;
        }
        if (!function.dependsOnOrder()) {
            return function.isOrderSensitive(this)
                    ? new AggregateCall(
                                    new SortedInputAggregate(function),
                                    InputOrderKey.appendTo(arguments),
                                    type,
                                    distinct,
                                    filter)
                            .withOrderBy(order)
                    : this;
        }
        List<Expr> keyedArguments = new ArrayList<>(arguments);
        keyedArguments.set(keyedArguments.size() - 1, NormalizedKeys.createCompactKey(order));
        return new AggregateCall(function, keyedArguments, type, distinct, filter);
    }

    /** The arguments, then the filter. */
    public List<Expr> getExpressions() {
        return Stream.concat(arguments.stream(), Stream.of(filter)).toList();
    }

    public AggregateCall mapExpressions(UnaryOperator<Expr> rewrite) {
        return new AggregateCall(
                function, arguments.stream().map(rewrite).toList(), type, distinct, rewrite.apply(filter));
    }

    /** Creates the accumulator of a call of a primitive function. The caller applies DISTINCT and FILTER. */
    public Accumulator createAccumulator() {
        return ((AggregateFunction.PrimitiveAggregate) function).createAccumulator(this);
    }
}
