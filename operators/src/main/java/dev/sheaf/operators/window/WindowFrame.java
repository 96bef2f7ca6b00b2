package dev.sheaf.operators.window;

import dev.sheaf.expression.Expr;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** The rows around the current one that a window function sees. */
public record WindowFrame(FrameUnit unit, FrameBound start, FrameBound end, Exclusion exclusion) {
    /** The default frame in SQL. */
    public static final WindowFrame DEFAULT = new WindowFrame(
            FrameUnit.RANGE,
            new FrameBound(BoundType.UNBOUNDED_PRECEDING, null),
            new FrameBound(BoundType.CURRENT_ROW, null),
            Exclusion.NONE);

    public enum FrameUnit {
        ROWS,
        RANGE,
        GROUPS
    }

    public enum Exclusion {
        NONE,
        CURRENT_ROW,
        GROUP,
        TIES
    }

    public enum BoundType {
        UNBOUNDED_PRECEDING,
        PRECEDING,
        CURRENT_ROW,
        FOLLOWING,
        UNBOUNDED_FOLLOWING
    }

    /**
     * @param value only for PRECEDING and FOLLOWING. With ROWS and GROUPS it is the BIGINT distance. With RANGE it is the bounding
     *     value itself, such as {@code day - INTERVAL 7 DAY}, in the type of the one sort key.
     */
    public record FrameBound(BoundType boundType, @Nullable Expr value) {
        FrameBound map(UnaryOperator<Expr> rewrite) {
            return value == null ? this : new FrameBound(boundType, rewrite.apply(value));
        }
    }

    WindowFrame map(UnaryOperator<Expr> rewrite) {
        return new WindowFrame(unit, start.map(rewrite), end.map(rewrite), exclusion);
    }
}
