package dev.sheaf.expression;

/** A comparison operator. The last two treat null as a value, and never give null. */
public enum Comparison {
    EQUAL("="),
    NOT_EQUAL("<>"),
    LESS("<"),
    LESS_OR_EQUAL("<="),
    GREATER(">"),
    GREATER_OR_EQUAL(">="),
    NOT_DISTINCT("IS NOT DISTINCT FROM"),
    DISTINCT("IS DISTINCT FROM");

    private final String sql;

    Comparison(String sql) {
        this.sql = sql;
    }

    /** The operator that gives the same result with its operands exchanged. */
    public Comparison flip() {
        return switch (this) {
            case LESS -> GREATER;
            case LESS_OR_EQUAL -> GREATER_OR_EQUAL;
            case GREATER -> LESS;
            case GREATER_OR_EQUAL -> LESS_OR_EQUAL;
            default -> this;
        };
    }

    /** Whether it is one of the four that depend on order. */
    public boolean isOrdering() {
        return this != flip();
    }

    public boolean isLess() {
        return this == LESS || this == LESS_OR_EQUAL;
    }

    public Comparison negate() {
        return switch (this) {
            case EQUAL -> NOT_EQUAL;
            case NOT_EQUAL -> EQUAL;
            case LESS -> GREATER_OR_EQUAL;
            case LESS_OR_EQUAL -> GREATER;
            case GREATER -> LESS_OR_EQUAL;
            case GREATER_OR_EQUAL -> LESS;
            case NOT_DISTINCT -> DISTINCT;
            case DISTINCT -> NOT_DISTINCT;
        };
    }

    @Override
    public String toString() {
        return sql;
    }
}
