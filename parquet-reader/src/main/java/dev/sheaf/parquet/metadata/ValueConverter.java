package dev.sheaf.parquet.metadata;

import dev.sheaf.columnar.Column;
import dev.sheaf.columnar.memory.ArenaAllocator;

/** Converts non-null values of a Parquet physical type to the physical type of their SQL type. */
public interface ValueConverter {
    ValueConverter NONE = (values, _, _) -> values;

    Column.Flat apply(Column.Flat values, int count, ArenaAllocator arena);
}
