package dev.sheaf.operators;

/**
 * An alternative core algorithm for an operator, selected by a setting. A class implements one of the subinterfaces and
 * is listed in {@code META-INF/services/dev.sheaf.operators.Strategy}. All queries and threads share one instance.
 */
public interface Strategy {
    /** The setting value that selects this strategy. */
    String name();
}
