package dev.sheaf.parquet.scan;

import dev.sheaf.columnar.statistics.ColumnStatistics;
import dev.sheaf.columnar.type.Type;
import dev.sheaf.parquet.metadata.FileColumn;
import dev.sheaf.parquet.metadata.ParquetMetadata;
import org.jspecify.annotations.Nullable;

/** The source of a scan column's values in one file. */
public sealed interface ScanColumn {
    /** @param converter null if the stored values are returned as they are */
    record Stored(FileColumn column, @Nullable ColumnConverter converter) implements ScanColumn {}

    /** A partition value, or null for a column that the file lacks. */
    record ConstantScanColumn(Type type, @Nullable Object value) implements ScanColumn {}

    /** Row numbers as BIGINT, where the file's first row has {@code firstRowNumber}. */
    record RowNumber(long firstRowNumber) implements ScanColumn {}

    /** The column's statistics in a row group, from the footer alone. */
    default ColumnStatistics getStatistics(ParquetMetadata metadata, int rowGroup) {
        int rowCount = metadata.getRowCount(rowGroup);
        if (this instanceof Stored(FileColumn column, var converter)) {
            ColumnStatistics statistics = metadata.getStatistics(rowGroup, column.parquetField());
            return converter == null ? statistics : converter.convertStatistics(statistics);
        }
        if (this instanceof RowNumber(long firstRowNumber)) {
            long min = firstRowNumber + metadata.getFirstRow(rowGroup);
            return new ColumnStatistics(rowCount, min, min + rowCount - 1, true, 0, rowCount);
        }
        return ColumnStatistics.ofConstant(rowCount, ((ConstantScanColumn) this).value);
    }
}
