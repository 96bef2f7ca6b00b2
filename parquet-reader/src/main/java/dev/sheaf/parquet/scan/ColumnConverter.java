package dev.sheaf.parquet.scan;

import dev.sheaf.columnar.Column;
import dev.sheaf.columnar.memory.ArenaAllocator;
import dev.sheaf.columnar.statistics.ColumnStatistics;

/** Validates a stored column's decoded values, or casts them to the scan's type. Thread-safe. */
public interface ColumnConverter {
    /** The scan adds the column and file names to any exception. */
    Column convertValues(Column values, int rowCount, ArenaAllocator arena);

    /** The statistics of the converted values, given those of the stored values. */
    ColumnStatistics convertStatistics(ColumnStatistics statistics);

    /** Whether the result differs from the stored values, so that filters cannot use the stored dictionary. */
    boolean changesType();
}
