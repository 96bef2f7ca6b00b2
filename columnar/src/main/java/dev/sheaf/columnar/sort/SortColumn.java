package dev.sheaf.columnar.sort;

import dev.sheaf.columnar.Column;
import dev.sheaf.columnar.type.Type;

/** The values of one sort key, and their order. */
public record SortColumn(Type type, Column.Flat values, boolean descending, boolean nullsFirst) {}
