package dev.sheaf.columnar.statistics;

/** Whether a predicate is true for no row, possibly some rows, or all rows. */
public enum PruningResult {
    NEVER,
    MAYBE,
    ALWAYS
}
