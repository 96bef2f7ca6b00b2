package dev.sheaf.operators.join;

import org.jspecify.annotations.Nullable;

/** The semantics of a join. The right input is the build side, which is held in memory. */
public enum JoinType {
    INNER,
    LEFT,
    RIGHT,
    FULL,
    /** Like LEFT, but a second match is an error: a scalar subquery. */
    SINGLE,
    /** The left rows that have a match. */
    SEMI,
    /** The left rows that have none. */
    ANTI,
    RIGHT_SEMI,
    RIGHT_ANTI,
    /** Each left row, and whether it has a match: EXISTS as a value. */
    MARK,
    /** Like MARK, but null where there is no match and some comparison was null: IN and ANY as values. */
    NULL_AWARE_MARK,
    /** The left rows whose null-aware mark would be false: NOT IN. */
    NULL_AWARE_ANTI;

    public boolean outputsLeft() {
        return this != RIGHT_SEMI && this != RIGHT_ANTI;
    }

    public boolean outputsRight() {
        return switch (this) {
            case INNER, LEFT, RIGHT, FULL, SINGLE, RIGHT_SEMI, RIGHT_ANTI -> true;
            default -> false;
        };
    }

    /** Whether a left row without a match can show in the output. */
    public boolean keepsUnmatchedLeft() {
        return switch (this) {
            case INNER, RIGHT, SEMI, RIGHT_SEMI, RIGHT_ANTI -> false;
            default -> true;
        };
    }

    /** Returns the equivalent join type with the inputs swapped, or null if there is none. */
    public @Nullable JoinType flip() {
        return switch (this) {
            case INNER, FULL -> this;
            case LEFT -> RIGHT;
            case RIGHT -> LEFT;
            case SEMI -> RIGHT_SEMI;
            case RIGHT_SEMI -> SEMI;
            case ANTI -> RIGHT_ANTI;
            case RIGHT_ANTI -> ANTI;
            case SINGLE, MARK, NULL_AWARE_MARK, NULL_AWARE_ANTI -> null;
        };
    }

    public boolean isNullAware() {
        return this == NULL_AWARE_MARK || this == NULL_AWARE_ANTI;
    }

    public boolean keepsUnmatchedRight() {
        return this == RIGHT || this == FULL || this == RIGHT_ANTI;
    }
}
