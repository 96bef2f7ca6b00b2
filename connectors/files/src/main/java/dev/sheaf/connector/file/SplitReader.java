package dev.sheaf.connector.file;

import dev.sheaf.columnar.statistics.ColumnStatistics;
import dev.sheaf.columnar.type.Type;
import dev.sheaf.columnar.variant.VariantPath;
import dev.sheaf.connector.ElementProjection;
import dev.sheaf.connector.ScanRequest;
import dev.sheaf.connector.VariantProjection;
import dev.sheaf.operators.Source;
import org.jspecify.annotations.Nullable;

/**
 * Reads some splits of a {@link FileTable}, including their partition values and without their deleted rows. Each
 * method has the contract of the {@link Table} method with the same name.
 */
public interface SplitReader {
    long getRowCount();

    boolean isRowCountExact();

    default ColumnStatistics getStatistics(int fieldIndex) {
        return ColumnStatistics.ofUnknown(getRowCount());
    }

    default int getMemberFieldIndex(int fieldIndex, int memberIndex) {
        return -1;
    }

    default int getElementFieldIndex(ElementProjection projection) {
        return -1;
    }

    default int getVariantFieldIndex(VariantProjection projection) {
        return -1;
    }

    default @Nullable Type findShreddedType(int fieldIndex, VariantPath path) {
        return null;
    }

    default int getRowNumberFieldIndex() {
        return -1;
    }

    Source scan(ScanRequest request);
}
