package dev.sheaf.operators.window;

import dev.sheaf.columnar.type.Type;
import dev.sheaf.expression.Expr;
import dev.sheaf.expression.aggregate.AggregateCall;
import java.util.List;
import java.util.function.UnaryOperator;

/** A function over a window whose partitioning and order are given by the operator. */
public sealed interface WindowCall {
    Type type();

    WindowFrame frame();

    /** Rewrites the arguments, the filter and the frame's bounds. */
    default WindowCall map(UnaryOperator<Expr> rewrite) {
        return switch (this) {
            case Positional call ->
                new Positional(
                        call.function,
                        call.arguments.stream().map(rewrite).toList(),
                        call.frame.map(rewrite),
                        call.ignoreNulls);
            case WindowAggregate aggregate ->
                new WindowAggregate(aggregate.call.mapExpressions(rewrite), aggregate.frame.map(rewrite));
        };
    }

    enum PositionalFunction {
        ROW_NUMBER,
        RANK,
        DENSE_RANK,
        PERCENT_RANK,
        CUME_DIST,
        /** Takes a BIGINT. */
        NTILE,
        /** Takes a value, a BIGINT distance and a default of the value's type: always all three. */
        LAG,
        LEAD,
        FIRST_VALUE,
        LAST_VALUE,
        /** Takes a value and a BIGINT position. */
        NTH_VALUE
    }

    /** A function of a row's position. */
    record Positional(PositionalFunction function, List<Expr> arguments, WindowFrame frame, boolean ignoreNulls)
            implements WindowCall {
        @Override
        public Type type() {
            return switch (function) {
                case ROW_NUMBER, RANK, DENSE_RANK, NTILE -> Type.Primitive.BIGINT;
                case PERCENT_RANK, CUME_DIST -> Type.Primitive.DOUBLE;
                case LAG, LEAD, FIRST_VALUE, LAST_VALUE, NTH_VALUE ->
                    arguments.getFirst().type();
            };
        }
    }

    record WindowAggregate(AggregateCall call, WindowFrame frame) implements WindowCall {
        @Override
        public Type type() {
            return call.type();
        }
    }
}
