package dev.sheaf.expression.aggregate;

import dev.sheaf.expression.Expr;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** An aggregate function: either primitive, with a state, or composite, an expression over other aggregates. */
public sealed interface AggregateFunction {
    String name();

    /** Whether the order of the rows can change the result. If so, the last argument is their key: see {@link InputOrderKey}. */
    default boolean dependsOnOrder() {
        return false;
    }

    /** Whether a function without an order key can still give another result in another row order, by rounding or by a tie. */
    default boolean isOrderSensitive(AggregateCall call) {
        return false;
    }

    /** Whether repeating an input row never changes the result, so that DISTINCT has no effect. */
    default boolean isDuplicateInsensitive() {
        return false;
    }

    /** Whether a row with a null argument never changes the result, so that a FILTER may exclude it. */
    default boolean skipsNullRows() {
        return false;
    }

    /** Whether the result is never null, and is 0 over no rows. */
    default boolean isZeroForEmptyInput() {
        return false;
    }

    /** A function with a state of its own. */
    non-sealed interface PrimitiveAggregate extends AggregateFunction {
        Accumulator createAccumulator(AggregateCall call);

        /**
         * The function that combines this function's partial results into the final result, or null if there is none.
         */
        default @Nullable PrimitiveAggregate getCombiner() {
            return null;
        }
    }

    /**
     * A function such as {@code avg}, which is a sum divided by a count. Calls share their primitive aggregates: TPC-H
     * Q1's eight aggregates need six states.
     */
    non-sealed interface CompositeAggregate extends AggregateFunction {
        /**
         * @param resolveCall returns the result of a call of another aggregate over the same rows: DISTINCT and FILTER
         *     are inherited
         */
        Expr expand(AggregateCall call, Function<AggregateCall, Expr> resolveCall);
    }
}
