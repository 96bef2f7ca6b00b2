package dev.sheaf.connector.file.parquet;

import dev.sheaf.columnar.error.SheafException;
import dev.sheaf.columnar.statistics.ColumnStatistics;
import dev.sheaf.connector.ElementProjection;
import dev.sheaf.connector.file.FileSplit;
import dev.sheaf.parquet.metadata.FileColumn;
import dev.sheaf.parquet.metadata.ParquetMetadata;
import dev.sheaf.parquet.scan.ScanColumn;
import org.jspecify.annotations.Nullable;

/** Maps each field of a table to its source in one file. */
final class FileColumnMapping {
    private final ParquetTableSchema schema;
    private final FileSplit split;
    private final ParquetMetadata metadata;
    private final int[] fileColumnIndexes;
    private final long precedingRowCount;
    private long @Nullable [] deletedRowNumbers;

    /** @param fileColumnIndexes for each of the table's stored fields, the index of the file's column, or -1 */
    FileColumnMapping(
            ParquetTableSchema schema,
            FileSplit split,
            ParquetMetadata metadata,
            int[] fileColumnIndexes,
            long precedingRowCount) {
        this.precedingRowCount = precedingRowCount;
        this.schema = schema;
        this.split = split;
        this.metadata = metadata;
        this.fileColumnIndexes = fileColumnIndexes;
    }

    ParquetMetadata getMetadata() {
        return metadata;
    }

    /** The row numbers of the deleted rows, ascending. */
    synchronized long[] getDeletedRowNumbers() {
        if (deletedRowNumbers == null) {
            deletedRowNumbers = split.deleteFilter().rowNumberLoader().get();
        }
        return deletedRowNumbers;
    }

    ScanColumn getScanColumn(int fieldIndex) {
        if (fieldIndex >= ElementProjections.FIRST_FIELD_INDEX) {
            ElementProjection projection = schema.getElementProjections().getProjection(fieldIndex);
            return ElementProjectionConverter.createScanColumn(
                    getScanColumn(projection.fieldIndex()), schema.getType(projection.fieldIndex()), projection);
        }
        if (fieldIndex == schema.getTableRowNumberFieldIndex()) {
            return new ScanColumn.RowNumber(precedingRowCount);
        }
        if (fieldIndex == schema.getRowIdFieldIndex()) {
            if (metadata.getFirstRow(metadata.getRowGroupCount()) > 1L << Integer.SIZE) {
                throw SheafException.unsupported(
                        "changing \"" + metadata.getFile().getName() + "\", which has over 2^32 rows,");
            }
            return new ScanColumn.RowNumber((long) split.fileIndex() << Integer.SIZE);
        }
        if (findFileColumn(fieldIndex) instanceof FileColumn column) {
            return CastingColumnConverter.createScanColumn(column, schema.getType(fieldIndex));
        }
        return schema.isRowNumber(fieldIndex)
                ? new ScanColumn.RowNumber(0)
                : new ScanColumn.ConstantScanColumn(
                        schema.getType(fieldIndex), split.partitionValues().get(fieldIndex));
    }

    private @Nullable FileColumn findFileColumn(int fieldIndex) {
        if (schema.findMember(fieldIndex) instanceof ParquetTableSchema.StructMember member) {
            return findFileColumn(member.parentFieldIndex()) instanceof FileColumn parent
                    ? parent.findMember(member.field().name())
                    : null;
        }
        return fieldIndex < fileColumnIndexes.length && fileColumnIndexes[fieldIndex] >= 0
                ? metadata.getColumns().get(fileColumnIndexes[fieldIndex])
                : null;
    }

    /** The statistics of a field in a row group, converted to the table's type. */
    ColumnStatistics getStatistics(int rowGroup, int fieldIndex) {
        return getScanColumn(fieldIndex).getStatistics(metadata, rowGroup);
    }
}
