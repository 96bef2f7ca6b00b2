package dev.sheaf.parquet.scan;

import dev.sheaf.parquet.metadata.FileColumn;
import dev.sheaf.parquet.metadata.ParquetMetadata;
import java.util.List;
import java.util.function.Supplier;

/**
 * The rows {@code [startRow, endRow)} of a row group, and the columns to read from them.
 *
 * @param deletedRowNumbers supplies the file's row numbers to omit, ascending. It is not called for a pruned morsel.
 * @param ordinal of the output batches
 */
public record ScanMorsel(
        ParquetMetadata metadata,
        int rowGroup,
        int startRow,
        int endRow,
        List<ScanColumn> columns,
        Supplier<long[]> deletedRowNumbers,
        long ordinal) {
    /** All rows of a row group, with {@code columns} in their stored types. */
    public static ScanMorsel of(ParquetMetadata metadata, int rowGroup, List<FileColumn> columns) {
        return new ScanMorsel(
                metadata,
                rowGroup,
                0,
                metadata.getRowCount(rowGroup),
                columns.stream()
                        .<ScanColumn>map(column -> new ScanColumn.Stored(column, null))
                        .toList(),
                () -> new long[0],
                0);
    }
}
