package dev.sheaf.operators.sort;

import dev.sheaf.expression.Symbol;

/** One term of an ORDER BY. */
public record SortKey(Symbol symbol, boolean descending, boolean nullsFirst) {}
