package dev.sheaf.expression;

/** The arguments whose order a function preserves or reverses while its other arguments are constant. */
public enum Monotonicity {
    NONE,
    FIRST_ARGUMENT,
    ALL_ARGUMENTS
}
